//! The one rule by which column names are compared.

/// A name as it is compared: in lower case, with underscores between its words. `" Unit-Price"` is `unit_price`.
pub fn plain(name: &str) -> String {
    let lower = name.trim().trim_matches('"').to_lowercase();
    let words: Vec<_> = lower
        .split([' ', '-', '_', '\u{a0}'])
        .filter(|word| !word.is_empty())
        .collect();
    words.join("_")
}

/// The one of `columns` that `name` means: itself, or else another spelling of it.
pub fn find_column<'a>(
    columns: impl IntoIterator<Item = &'a String> + Copy,
    name: &str,
) -> Option<&'a String> {
    let exact = columns.into_iter().find(|column| *column == name);
    exact.or_else(|| {
        let wanted = plain(name);
        columns.into_iter().find(|column| plain(column) == wanted)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_is_found_however_it_is_spelled_and_its_own_spelling_wins() {
        let columns = ["Unit Price", "unit_price", "Tag"].map(String::from);
        let found = |name| find_column(&columns, name).map(String::as_str);
        assert_eq!(found("unit_price"), Some("unit_price"));
        assert_eq!(found(" UNIT-PRICE "), Some("Unit Price"));
        assert_eq!(found("\"tag\""), Some("Tag"));
        assert_eq!(found("unitprice"), None);
    }
}
