//! Which of a table's columns are exported as numbers.

use super::writer::Type;
use exnav_index::table::{Domain, Table};
use exnav_store::{Result, Store};
use std::collections::HashMap;

/// From here on, the index's floats no longer hold every whole number.
const FIRST_INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// The narrowest type that holds both a column of type `so_far` and `cell`, with every digit of a whole number.
fn widen(so_far: Type, cell: &str) -> Type {
    let is_whole = cell
        .trim_prefix('-')
        .bytes()
        .all(|byte| byte.is_ascii_digit());
    match so_far {
        _ if cell.is_empty() || cell.parse::<i64>().is_ok() => so_far,
        Type::Text => so_far,
        _ if is_whole => Type::Text,
        _ => Type::Real,
    }
}

/// The types of the numeric columns, by name.
pub(crate) async fn column_types(
    store: &Store,
    corpus: i64,
    table: &Table,
) -> Result<HashMap<String, Type>> {
    let mut types = HashMap::new();
    let mut huge = Vec::new();
    for (at, field) in table.fields.iter().enumerate() {
        if !matches!(field.domain, Domain::Numbers { dates: None, .. }) {
            continue;
        }
        let mut values = table.column(at).iter().filter(|value| !value.is_nan());
        if values.clone().any(|value| value.abs() >= FIRST_INEXACT) {
            huge.push((field.name.clone(), Type::Integer));
        } else if values.all(|value| value.fract() == 0.0) {
            types.insert(field.name.clone(), Type::Integer);
        } else {
            types.insert(field.name.clone(), Type::Real);
        }
    }
    if !huge.is_empty() {
        let see = |item: exnav_store::Item| {
            for (name, holds) in &mut huge {
                *holds = widen(
                    *holds,
                    item.metadata.get(name).map_or_default(String::as_str),
                );
            }
        };
        store.scan(corpus, see).await?;
    }
    types.extend(huge);
    Ok(types)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_whole_number_keeps_every_digit() {
        let of = |cells: &[&str]| {
            cells
                .iter()
                .fold(Type::Integer, |so_far, cell| widen(so_far, cell))
        };
        assert_eq!(of(&["9007199254740993", "", "-4"]), Type::Integer);
        assert_eq!(of(&["5.97e24", "12"]), Type::Real);
        assert_eq!(of(&["89014103211118510720", "0.5"]), Type::Text);
    }
}
