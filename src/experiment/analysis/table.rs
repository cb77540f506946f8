//! One table, as CSV, Markdown and LaTeX.

use crate::experiment::results::escape_formula;
use crate::report::export::markdown;

pub(super) struct Table {
    /// The name that the table's files are given.
    pub name: String,
    pub title: String,
    pub note: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// `columns` holds the titles of the columns, separated by `|`.
    pub fn new(name: &str, title: &str, note: &str, columns: &str, rows: Vec<Vec<String>>) -> Self {
        Self {
            name: name.into(),
            title: title.into(),
            note: note.into(),
            columns: columns.split('|').map(String::from).collect(),
            rows,
        }
    }

    /// Takes out the columns that have nothing in them.
    pub fn trimmed(mut self) -> Self {
        for at in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|it| it[at].is_empty()) {
                self.columns.remove(at);
                self.rows.iter_mut().for_each(|it| drop(it.remove(at)));
            }
        }
        self
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        [&self.columns].into_iter().chain(&self.rows)
    }

    /// The heading and each row, as escaped cells with `gap` between them.
    fn joined(&self, escape: fn(&str) -> String, gap: &str) -> impl Iterator<Item = String> {
        let cells = move |line: &Vec<String>| line.iter().map(|it| escape(it)).collect::<Vec<_>>();
        self.lines().map(move |line| cells(line).join(gap))
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().all(|row| {
            row[column].is_empty() || row[column].trim_start_matches('<').parse::<f64>().is_ok()
        })
    }

    pub fn csv(&self) -> csv::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        self.lines()
            .try_for_each(|line| writer.write_record(line.iter().map(|it| escape_formula(it))))?;
        writer.into_inner().map_err(|it| it.into_error().into())
    }

    pub fn markdown(&self) -> String {
        let rows = self.joined(markdown::escaped, " | ");
        let mut lines: Vec<_> = rows.map(|it| format!("| {it} |\n")).collect();
        let rule: String = (0..self.columns.len())
            .map(|it| if self.is_numeric(it) { "--:|" } else { "---|" })
            .collect();
        lines.insert(1, format!("|{rule}\n"));
        format!("{}\n{}\n", lines.concat(), markdown::escaped(&self.note))
    }

    /// The table as LaTeX, which needs the `booktabs` package.
    pub fn latex(&self) -> String {
        // The braces keep a cell's opening bracket from being read as part of the line break.
        let rows = self.joined(latex, " & ");
        let mut lines: Vec<_> = rows.map(|it| format!("{{}}{it} \\\\\n")).collect();
        lines.insert(1, "\\midrule\n".into());
        let alignment: String = (0..self.columns.len())
            .map(|it| if self.is_numeric(it) { 'r' } else { 'l' })
            .collect();
        format!(
            "\\begin{{table*}}\n\\centering\\footnotesize\n\\caption{{{}. {}}}\n\\label{{tab:{}}}\n\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{}\\bottomrule\n\\end{{tabular}}\n\\end{{table*}}\n",
            latex(&self.title),
            latex(&self.note),
            self.name,
            lines.concat()
        )
    }
}

fn latex(text: &str) -> String {
    let spell = |letter: char| match letter {
        _ if letter.is_control() => " ".into(),
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        _ => letter.to_string(),
    };
    text.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_stays_text_in_every_format() {
        let table = Table::new(
            "t",
            "T",
            "",
            "Name|Value",
            vec![vec![r"=a|b_$\input{x}".into(), "-1.5".into()]],
        );

        assert_eq!(
            table.csv().unwrap(),
            b"Name,Value\n'=a|b_$\\input{x},-1.5\n"
        );
        assert!(table.markdown().contains(r"| =a\|b\_\$\\input{x} | -1.5 |"));
        assert!(
            table
                .latex()
                .contains(r"=a\textbar{}b\_\$\textbackslash{}input\{x\} & -1.5 \\")
        );
    }
}
