//! Limits on what one call asks for and gets.

use crate::{Result, invalid};
use prost::Message;

/// Leaves room below the 4 MiB that gRPC clients accept by default.
pub const RESPONSE_BYTES: usize = 3 << 20;

/// Gives a count that was left at zero its default, and refuses one over `most`.
pub fn bounded(field: &str, value: u32, default: usize, most: usize) -> Result<usize> {
    match value as usize {
        0 => Ok(default),
        value if value > most => Err(invalid(
            field,
            format!("is {value}, and at most {most} is allowed"),
        )),
        value => Ok(value),
    }
}

/// Refuses a repeated field with more than `most` entries.
pub fn at_most<T>(field: &str, entries: &[T], most: usize) -> Result<()> {
    match entries.len() {
        count if count > most => Err(invalid(
            field,
            format!("has {count}, and at most {most} are allowed"),
        )),
        _ => Ok(()),
    }
}

/// How many of `messages` fit in one response; at least one, so that paging goes on.
pub fn fitting<'a, M: Message + 'a>(messages: impl IntoIterator<Item = &'a M>) -> usize {
    let totals = messages.into_iter().scan(0, |total, message| {
        *total += message.encoded_len();
        Some(*total)
    });
    totals
        .take_while(|&total| total <= RESPONSE_BYTES)
        .count()
        .max(1)
}

/// One page of a list, which starts after the position that the previous page's token holds.
pub struct Page<P> {
    size: usize,
    pub after: Option<P>,
}

impl<P: std::str::FromStr + ToString> Page<P> {
    pub fn new(page_size: u32, page_token: &str) -> Result<Self> {
        let unknown = || invalid("page_token", "is not one that this list gave out");
        let parse = |token: &str| {
            token
                .parse()
                .ok()
                .filter(|_| !token.contains('\0'))
                .ok_or_else(unknown)
        };
        let after = Some(page_token)
            .filter(|token| !token.is_empty())
            .map(parse)
            .transpose()?;
        Ok(Self {
            size: if page_size == 0 {
                100
            } else {
                page_size.min(1000) as usize
            },
            after,
        })
    }

    /// How many entries to read: one more than are shown, which tells whether there is another page.
    pub fn to_read(&self) -> usize {
        self.size + 1
    }

    /// The entries that fit, from those read with their positions, and the next page's token if any are left out.
    pub fn cut<M: Message>(&self, read: impl IntoIterator<Item = (P, M)>) -> (Vec<M>, String) {
        let (positions, mut entries): (Vec<_>, Vec<_>) =
            read.into_iter().take(self.to_read()).unzip();
        let shown = fitting(&entries).min(self.size);
        entries.truncate(shown);
        (
            entries,
            if positions.len() > shown {
                positions[shown - 1].to_string()
            } else {
                String::new()
            },
        )
    }
}
