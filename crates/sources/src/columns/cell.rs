//! One value in a file with columns.

use crate::stream::tidy;

const SHORTEST_VECTOR: usize = 2;
/// A shorter list of numbers is more likely a position or some tags than an embedding.
pub(crate) const SHORTEST_UNNAMED_VECTOR: usize = 8;

#[derive(Debug)]
pub(crate) enum Cell {
    /// As it was typed.
    Text(String),
    /// From a format with types, so never in a local notation.
    Number(String),
    List(Vec<f32>),
}

impl Cell {
    /// A text cell may hold a list too, as pandas and NumPy write one.
    pub fn list(&self) -> Option<Vec<f32>> {
        match self {
            Self::List(values) => Some(values.clone()),
            Self::Text(text) => {
                let inside = text.trim().strip_circumfix('[', ']')?;
                let values = inside
                    .split([',', ' ', '\n', '\r'])
                    .filter(|value| !value.is_empty());
                let values: Vec<_> = values
                    .map(|value| value.parse().ok())
                    .collect::<Option<_>>()?;
                (values.len() >= SHORTEST_VECTOR).then_some(values)
            }
            Self::Number(_) => None,
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Text(text) | Self::Number(text) => tidy(text),
            Self::List(values) => format!("{values:?}"),
        }
    }
}
