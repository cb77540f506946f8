//! LCOV's tracefile. Probes tell only whether code ran, so every count is 0 or 1.

use super::slashed;
use crate::report::coverage::{SourceFile, lines_run, source_files};
use crate::report::{Count, Report};

pub(super) const OPENING: &str = "TN:testsmith\n";

/// The most branches that a class file can put on one line.
const MAX_BRANCHES: usize = 1 << 16;

pub(super) fn render(report: &Report) -> String {
    source_files(&report.coverage).iter().map(record).collect()
}

fn record(file: &SourceFile) -> String {
    let methods = file.classes.iter().flat_map(|class| {
        class.methods.iter().map(move |method| {
            let name = format!("{}::{}{}", class.class, method.name, method.descriptor)
                .replace(|it: char| it.is_control() || it == ',', "?");
            (name, method.line, method.instructions.covered > 0)
        })
    });
    let methods: Vec<_> = methods.collect();
    let mut text = format!("{OPENING}SF:{}\n", slashed(&file.classes[0].path()));
    text.extend(
        methods
            .iter()
            .map(|(name, line, _)| format!("FN:{line},{name}\n")),
    );
    text.extend(
        methods
            .iter()
            .map(|(name, _, ran)| format!("FNDA:{},{name}\n", u8::from(*ran))),
    );
    text += &totals("FN", Count::of(methods.iter().map(|it| it.2)));
    for line in file.lines.values() {
        let taken = |branch: usize| {
            if branch < line.branches.covered {
                "1"
            } else if line.instructions.covered > 0 {
                "0"
            } else {
                "-"
            }
        };
        text.extend(
            (0..line.branches.total.min(MAX_BRANCHES))
                .map(|it| format!("BRDA:{},0,{it},{}\n", line.number, taken(it))),
        );
    }
    text += &totals("BR", file.lines.values().map(|it| it.branches).sum());
    text.extend(
        file.lines
            .values()
            .map(|it| format!("DA:{},{}\n", it.number, it.instructions.covered.min(1))),
    );
    text + &totals("L", lines_run(file.lines.values())) + "end_of_record\n"
}

fn totals(kind: &str, count: Count) -> String {
    format!("{kind}F:{}\n{kind}H:{}\n", count.total, count.covered)
}
