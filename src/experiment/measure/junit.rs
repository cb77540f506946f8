//! Runs a compiled suite under JUnit's own launcher, and reads its reports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use quick_xml::events::{BytesStart, Event};

use super::{Attempt, Measurer, Run, Verdict, failure};
use crate::experiment::workspace::{self, words};
use crate::paths::{joined, text};
use crate::project::text::{files_in, read_lenient};

/// The messages that Java gives when the kernel's sandbox refuses a call.
const REFUSALS: [&str; 4] = [
    "Permission denied",
    "AccessDeniedException",
    "Operation not permitted",
    "Network is unreachable",
];
const LINKAGE: [&str; 6] = [
    "NoSuchMethodError",
    "NoSuchFieldError",
    "NoClassDefFoundError",
    "AbstractMethodError",
    "IllegalAccessError",
    "IncompatibleClassChangeError",
];

impl Measurer<'_> {
    pub(super) fn run_junit(
        &self,
        is_recorded: bool,
        build: &[PathBuf],
        excluded: &BTreeSet<String>,
    ) -> Attempt<Run> {
        let (reports, mut class_path) = (self.scratch("reports"), vec![self.scratch("classes")]);
        workspace::remove(&reports)?;
        let mut command = words([&self.workspace.program("java"), "-ea"]);
        command.extend(self.mockito_agent());
        if is_recorded {
            // The classes were instrumented beforehand, as a suite's own loader would hide them from the agent.
            command.push(format!(
                "-javaagent:{}=excludes=*,append=false,destfile=jacoco.exec",
                text(&self.measuring_tools.recorder)
            ));
            class_path.push(self.target.instrumented());
        }
        class_path.extend(self.class_path(build));
        command.extend(words([
            "-cp",
            &joined(&class_path),
            "org.junit.platform.console.ConsoleLauncher",
            "execute",
            "--scan-classpath=classes",
            "--include-classname=.*",
            "--reports-dir=reports",
            "--details=none",
            "--disable-banner",
        ]));
        command.extend(
            excluded
                .iter()
                .map(|it| format!("--exclude-methodname=\\Q{it}\\E")),
        );
        let usage = self.run(command)?;
        let files = files_in(&reports).unwrap_or_default();
        if !files
            .iter()
            .any(|it| it.ends_with("TEST-junit-vintage.xml"))
            || !files
                .iter()
                .any(|it| it.ends_with("TEST-junit-jupiter.xml"))
        {
            return failure("JUnit", &usage.ending);
        }
        let mut verdicts = BTreeMap::new();
        for file in files {
            read_report(&read_lenient(&file)?, &mut verdicts);
        }
        Ok(Ok(Run {
            verdicts,
            sandbox: usage.sandbox,
        }))
    }
}

pub(super) fn attribute(element: &BytesStart, name: &str) -> String {
    let value = element.try_get_attribute(name).ok().flatten();
    value
        .map(|it| it.value.as_ref().to_owned())
        .unwrap_or_default()
}

/// Reads one XML report. A method that ran several times gets its worst verdict.
fn read_report(xml: &str, verdicts: &mut BTreeMap<String, Verdict>) {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut test, mut verdict) = (String::new(), None);
    loop {
        match reader.read_event() {
            Ok(Event::Start(element)) => match element.name().as_ref() {
                "testcase" => {
                    let name = attribute(&element, "name");
                    test = format!(
                        "{}#{}",
                        attribute(&element, "classname"),
                        name.split(['(', '[']).next().unwrap_or_default()
                    );
                    verdict = Some(Verdict::Passed);
                }
                "skipped" => verdict = None,
                "failure" | "error" => {
                    let trace = reader
                        .read_text(element.name())
                        .map(|it| it.as_ref().to_owned())
                        .unwrap_or_default();
                    let has = |signs: &[&str]| signs.iter().any(|it| trace.contains(it));
                    verdict = Some(if has(&REFUSALS) {
                        Verdict::Refused
                    } else if has(&LINKAGE) {
                        Verdict::Unlinked
                    } else {
                        Verdict::Failed
                    });
                }
                _ => {}
            },
            Ok(Event::End(element)) if element.name().as_ref() == "testcase" => {
                if let Some(verdict) = verdict {
                    let worst = verdicts.entry(test.clone()).or_insert(verdict);
                    *worst = verdict.max(*worst);
                }
            }
            Ok(Event::Eof) | Err(_) => return,
            Ok(_) => {}
        }
    }
}
