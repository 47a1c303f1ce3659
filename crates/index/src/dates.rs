//! A table's dates, as days since 1970. Only ISO 8601 is read: it alone is unambiguous, and sorts as text.

use chrono::{DateTime, NaiveDate, NaiveTime};
use serde::{Deserialize, Serialize};

const DAY: f64 = 86_400.0;
const DATE_LENGTH: usize = "2024-01-31".len();

/// How a column writes its dates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notation {
    /// What comes before the time, if any cell has one.
    separator: Option<char>,
}

/// Fractions of a second and any zone are passed over, as a comparison of texts would.
pub fn days(cell: &str) -> Option<f64> {
    let (date, rest) = cell.split_at_checked(DATE_LENGTH)?;
    let time = match rest.strip_prefix([' ', 'T']) {
        Some(time) => {
            ["%H:%M:%S", "%H:%M"]
                .iter()
                .find_map(|form| NaiveTime::parse_and_remainder(time, form).ok())?
                .0
        }
        None => rest.is_empty().then_some(NaiveTime::MIN)?,
    };
    Some(
        NaiveDate::parse_from_str(date, "%Y-%m-%d")
            .ok()?
            .and_time(time)
            .and_utc()
            .timestamp() as f64
            / DAY,
    )
}

impl Notation {
    pub fn of<'a>(mut cells: impl Iterator<Item = &'a str>) -> Self {
        Self {
            separator: cells.find_map(|cell| cell.chars().nth(DATE_LENGTH)),
        }
    }

    /// Without a time of midnight or seconds of zero, so that it sorts no later than the same moment however written.
    pub fn write(self, days: f64) -> String {
        let moment = DateTime::from_timestamp((days * DAY).round() as i64, 0).unwrap_or_default();
        match self.separator.filter(|_| moment.time() != NaiveTime::MIN) {
            Some(separator) => {
                let time = moment.time().to_string();
                format!(
                    "{}{separator}{}",
                    moment.date_naive(),
                    time.trim_suffix(":00")
                )
            }
            None => moment.date_naive().to_string(),
        }
    }

    /// The comparison of texts that says `sign * days <= limit`.
    pub fn compare(self, sign: f64, limit: f64) -> String {
        let ticks = if self.separator.is_some() { DAY } else { 1.0 };
        let last = (limit * ticks + 1e-3).floor();
        match sign > 0.0 {
            true => format!("< '{}'", self.write((last + 1.0) / ticks)),
            false => format!(">= '{}'", self.write(-last / ticks)),
        }
    }
}
