//! Dates as people write them, which a table stores in ISO 8601.

use super::numbers::is_missing;
use chrono::{Datelike, NaiveDate, NaiveTime};

const FORMS: [&str; 10] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
];
const TIMES: [&str; 4] = [" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p"];

/// The date in ISO 8601, if `cell` is one in the given form.
pub(crate) fn read(cell: &str, form: &str) -> Option<String> {
    if form == FORMS[0] && exnav_index::dates::days(cell).is_some() {
        return Some(cell.into());
    }
    // A year of two digits could as well be a day.
    let (date, rest) = NaiveDate::parse_and_remainder(cell, form)
        .ok()
        .filter(|(date, _)| date.year() >= 1000)?;
    if rest.is_empty() {
        return Some(date.to_string());
    }
    Some(format!(
        "{date} {}",
        TIMES
            .iter()
            .find_map(|form| NaiveTime::parse_from_str(rest, form).ok())?
    ))
}

/// The forms that all of a column's cells have. `None` until one is seen.
#[derive(Default)]
pub(crate) struct Forms(Option<Vec<&'static str>>);

impl Forms {
    pub fn see(&mut self, cell: &str) {
        if !is_missing(cell) {
            self.0
                .get_or_insert_with(|| FORMS.into())
                .retain(|form| read(cell, form).is_some());
        }
    }

    pub fn settled(&self) -> Option<&'static str> {
        if let Some([only]) = self.0.as_deref() {
            Some(only)
        } else {
            None
        }
    }

    /// Whether no cell tells the days from the months.
    pub fn is_ambiguous(&self) -> bool {
        self.0.as_ref().is_some_and(|forms| forms.len() > 1)
    }
}
