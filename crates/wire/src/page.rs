use crate::{Result, invalid};

/// Gives a count that was left at zero its default, and refuses one over `most`.
pub fn bounded(field: &str, value: u32, default: usize, most: usize) -> Result<usize> {
    match value as usize {
        0 => Ok(default),
        value if value > most => Err(invalid(field, format!("is {value}, and at most {most} is allowed"))),
        value => Ok(value),
    }
}

/// One page of a list, which starts after the position that the previous page's token holds.
pub struct Page<P> {
    pub size: usize,
    pub after: Option<P>,
}

impl<P: std::str::FromStr + ToString> Page<P> {
    pub fn new(page_size: u32, page_token: &str) -> Result<Self> {
        let unknown = || invalid("page_token", "is not one that this list gave out");
        let parse = |token: &str| token.parse().ok().filter(|_| !token.contains('\0')).ok_or_else(unknown);
        let after = Some(page_token).filter(|token| !token.is_empty()).map(parse).transpose()?;
        Ok(Self { size: if page_size == 0 { 100 } else { page_size.min(1000) as usize }, after })
    }

    /// Cuts `items` to the page's size, and returns the next page's token if that left any out.
    pub fn cut<T>(&self, items: &mut Vec<T>, position: impl FnOnce(&T) -> P) -> String {
        let more = items.len() > self.size;
        items.truncate(self.size);
        items.last().filter(|_| more).map(|last| position(last).to_string()).unwrap_or_default()
    }
}
