//! Exports coverage as JaCoCo's XML, following its `report.dtd` 1.1.

use quick_xml::escape::escape;

use crate::report::coverage::{ClassCoverage, MethodCoverage, SourceFile, lines_run, source_files};
use crate::report::{Count, Report};
use crate::subject::class::package_of;

pub(super) const OPENING: &str = r#"<report name="testsmith">"#;
const PROLOGUE: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">"#;

pub(super) fn render(report: &Report) -> String {
    let files = source_files(&report.coverage);
    let package = |file: &SourceFile| package_of(&file.classes[0].class).replace('.', "/");
    let mut xml = format!("{PROLOGUE}\n{OPENING}\n");
    for files in files.chunk_by(|left, right| package(left) == package(right)) {
        xml += &format!("<package name=\"{}\">\n", attribute(&package(&files[0])));
        xml.extend(files.iter().flat_map(|it| &it.classes).map(|it| class(it)));
        xml.extend(files.iter().map(source_file));
        xml += &format!("{}</package>\n", counters_of(files));
    }
    xml + &counters_of(&files) + "</report>\n"
}

fn class(class: &ClassCoverage) -> String {
    let method = |method: &MethodCoverage| {
        let line = if method.line > 0 {
            format!(" line=\"{}\"", method.line)
        } else {
            String::new()
        };
        format!(
            "<method name=\"{}\" desc=\"{}\"{line}>\n{}</method>\n",
            attribute(&method.name),
            attribute(&method.descriptor),
            counters(&[method], method.lines, Count::default())
        )
    };
    format!(
        "<class name=\"{}\" sourcefilename=\"{}\">\n{}{}</class>\n",
        attribute(&class.class.replace('.', "/")),
        attribute(&class.file_name()),
        class.methods.iter().map(method).collect::<String>(),
        counters(
            &class.methods.iter().collect::<Vec<_>>(),
            lines_run(&class.lines),
            classes_run([class].into_iter())
        ),
    )
}

fn source_file(file: &SourceFile) -> String {
    let lines = file.lines.values().map(|line| {
        format!(
            "<line nr=\"{}\" mi=\"{}\" ci=\"{}\" mb=\"{}\" cb=\"{}\"/>\n",
            line.number,
            missed(line.instructions),
            line.instructions.covered,
            missed(line.branches),
            line.branches.covered
        )
    });
    format!(
        "<sourcefile name=\"{}\">\n{}{}</sourcefile>\n",
        attribute(&file.classes[0].file_name()),
        lines.collect::<String>(),
        counters_of(std::slice::from_ref(file))
    )
}

fn counters_of(files: &[SourceFile]) -> String {
    let classes = || files.iter().flat_map(|it| it.classes.iter().copied());
    let methods: Vec<_> = classes().flat_map(|it| &it.methods).collect();
    counters(
        &methods,
        files.iter().map(|it| lines_run(it.lines.values())).sum(),
        classes_run(classes()),
    )
}

fn classes_run<'a>(classes: impl Iterator<Item = &'a ClassCoverage>) -> Count {
    Count::of(classes.map(|it| it.methods.iter().any(|it| it.instructions.covered > 0)))
}

fn counters(methods: &[&MethodCoverage], lines: Count, classes: Count) -> String {
    let all = [
        (
            "INSTRUCTION",
            methods.iter().map(|it| it.instructions).sum(),
        ),
        ("BRANCH", methods.iter().map(|it| it.branches).sum()),
        ("LINE", lines),
        ("COMPLEXITY", methods.iter().map(|it| it.complexity).sum()),
        (
            "METHOD",
            Count::of(methods.iter().map(|it| it.instructions.covered > 0)),
        ),
        ("CLASS", classes),
    ];
    let present = all.into_iter().filter(|it| it.1.total > 0);
    present
        .map(|(kind, count)| {
            format!(
                "<counter type=\"{kind}\" missed=\"{}\" covered=\"{}\"/>\n",
                missed(count),
                count.covered
            )
        })
        .collect()
}

fn missed(count: Count) -> usize {
    count.total.saturating_sub(count.covered)
}

/// XML has no way to spell most control characters.
fn attribute(text: &str) -> String {
    escape(text.replace(
        |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'),
        "?",
    ))
    .into_owned()
}
