//! Reads a CSV file as a spreadsheet saves it, with any usual separator and with titles on top.
//!
//! The header is found by the names of its columns. CSV sniffers do not know those names, and
//! `csv-sniffer` and `csv-nose` both take a title for the header.

use std::path::Path;

use csv::StringRecord;
use serde::de::DeserializeOwned;

use crate::project::text::read_text;
use crate::{Error, Result};

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// The rows below the header, which is the first row that names one of the `keys` columns.
pub(super) fn read<T: DeserializeOwned>(path: &Path, keys: &[&str]) -> Result<Vec<T>> {
    parse(&read_text(path)?, keys).map_err(|why| Error::Usage(format!("{}: {why}", path.display())))
}

fn parse<T: DeserializeOwned>(text: &str, keys: &[&str]) -> std::result::Result<Vec<T>, String> {
    let with_delimiter = |delimiter| {
        let mut records = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.trim_start_matches('\u{feff}').as_bytes())
            .into_records();
        // A title, a note or a line such as `sep=;` may stand above the header.
        let names = records.by_ref().flatten().find_map(|record| {
            let names = record
                .iter()
                .map(|name| cell(name).to_lowercase().replace(' ', "_"));
            let names: StringRecord = names.collect();
            names
                .iter()
                .any(|name| keys.contains(&name))
                .then_some(names)
        })?;
        Some((delimiter, names, records))
    };
    let readings = DELIMITERS.into_iter().filter_map(with_delimiter);
    let (delimiter, names, records) = readings
        .min_by_key(|(_, names, _)| std::cmp::Reverse(names.len()))
        .ok_or_else(|| format!("no row names the column {}", keys.join(" or ")))?;
    rows(records, &names, delimiter).map_err(|error| error.to_string())
}

fn cell(text: &str) -> String {
    text.trim().trim_matches('"').to_owned()
}

fn rows<T: DeserializeOwned>(
    records: impl Iterator<Item = csv::Result<StringRecord>>,
    names: &StringRecord,
    delimiter: u8,
) -> csv::Result<Vec<T>> {
    let mut rows = Vec::new();
    for record in records {
        let record = record?;
        // In files that separate cells with semicolons, a comma is the decimal mark.
        let is_decimal =
            |it: &str| delimiter == b';' && it.replacen(',', ".", 1).parse::<f64>().is_ok();
        let cells = record.iter().map(cell).map(|value| {
            if is_decimal(&value) {
                value.replace(',', ".")
            } else {
                value
            }
        });
        let mut padded: csv::StringRecord = cells
            .chain(std::iter::repeat(String::new()))
            .take(names.len())
            .collect();
        padded.set_position(record.position().cloned());
        if padded.iter().any(|it| !it.is_empty()) {
            rows.push(padded.deserialize(Some(names))?);
        }
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Row {
        class: String,
        branch_coverage: Option<f64>,
    }

    #[test]
    fn semicolons_decimal_commas_capitals_and_blank_rows_read_as_usual() {
        let plain: Vec<Row> = parse("class,branch_coverage\na.B,12.5\na.C,\n", &["class"]).unwrap();

        assert_eq!(
            parse::<Row>(
                "sep=;\r\n Class ;Branch Coverage\r\na.B; 12,5\r\n;\r\n\"a.C\"\r\n",
                &["class"]
            )
            .unwrap(),
            plain
        );
        assert_eq!(plain[0].branch_coverage, Some(12.5));
    }

    #[test]
    fn title_rows_are_passed_over_and_a_missing_header_is_named() {
        let table = "Coverage, by class, in 2024;\n;\nclass;branch_coverage\na.B;12,5\n";

        let rows: Vec<Row> = parse(table, &["class"]).unwrap();

        assert_eq!(
            (&*rows[0].class, rows[0].branch_coverage),
            ("a.B", Some(12.5))
        );
        assert_eq!(
            parse::<Row>("a.B,12.5\n", &["class"]).unwrap_err(),
            "no row names the column class"
        );
    }
}
