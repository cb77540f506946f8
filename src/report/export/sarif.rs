//! Exports findings as SARIF 2.1.0, which code scanning tools read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::slashed;
use crate::findings::Severity;
use crate::report::{ClassReport, FindingReport, Regression, Report};

pub(super) fn render(report: &Report) -> Value {
    let mut results = Vec::new();
    for class in &report.classes {
        results.extend(class.findings.iter().map(|it| finding(it, class, report)));
        results.extend(
            class
                .regressions
                .iter()
                .filter(|_| class.error.is_some())
                .map(|it| regression(it, class, report)),
        );
    }
    let rules: BTreeSet<_> = results
        .iter()
        .filter_map(|it| it["ruleId"].as_str())
        .collect();
    let rule = |id: &str| {
        let text = match id {
            "regression" => "A generated test no longer passes".into(),
            kind => format!("Likely bug: {}", kind.replace('_', " ")),
        };
        json!({"id": id, "shortDescription": {"text": text}})
    };
    let driver = json!({"name": "testsmith", "version": report.version, "rules": rules.into_iter().map(rule).collect::<Vec<_>>()});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    })
}

fn finding(finding: &FindingReport, class: &ClassReport, report: &Report) -> Value {
    let level = match finding.severity {
        Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Info => "note",
    };
    let top = finding.class.split('$').next().unwrap_or_default();
    let measured = report
        .coverage
        .iter()
        .find(|it| it.class == finding.class)
        .map(|it| it.path());
    let path = measured.unwrap_or_else(|| PathBuf::from(format!("{}.java", top.replace('.', "/"))));
    let identity = format!(
        "{} {} {} {}",
        class.class,
        finding.summary,
        finding.method,
        finding.exception.as_deref().unwrap_or_default()
    );
    result(
        json!(finding.kind),
        level,
        &format!("{}. To reproduce:\n{}", finding.summary, finding.reproducer),
        &path,
        finding.line,
        &identity,
    )
}

fn regression(regression: &Regression, class: &ClassReport, report: &Report) -> Value {
    let text = format!(
        "{}, a test of {}, {}: {}",
        regression.test,
        class.class,
        regression.verb(),
        regression.failure
    );
    result(
        json!("regression"),
        "error",
        &text,
        &report.relative(&regression.file),
        1,
        &format!("{} {}", class.class, regression.test),
    )
}

fn result(rule: Value, level: &str, text: &str, path: &Path, line: u32, identity: &str) -> Value {
    // In a message, braces are placeholders and brackets are links.
    let text = text
        .replace('{', "{{")
        .replace('}', "}}")
        .replace("](", "]\\(");
    json!({
        "ruleId": rule,
        "level": level,
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri(path)}, "region": {"startLine": line.max(1)}}}],
        "partialFingerprints": {"cause/v1": format!("{:016x}", xxhash_rust::xxh3::xxh3_64(identity.as_bytes()))},
    })
}

fn uri(path: &Path) -> String {
    let spell = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    slashed(path).bytes().map(spell).collect()
}
