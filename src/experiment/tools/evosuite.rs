//! EvoSuite, from its command line.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{Invocation, Outcome, version_after};
use crate::Result;
use crate::experiment::sheet;
use crate::experiment::workspace::words;
use crate::paths::{joined, text};

/// How many times during a search EvoSuite reports its coverage.
const READINGS: u64 = 20;

pub(super) fn generate(invocation: &Invocation) -> Result<Outcome> {
    let interval = (invocation.seconds() * 1000 / READINGS).max(100);
    let mut outcome = invocation.run(invocation.task(words([
        &invocation.workspace.program("java"),
        "-jar",
        &text(invocation.path),
        "-class",
        &invocation.subject.class,
        "-projectCP",
        &joined(&invocation.subject.class_path),
        "-seed",
        &invocation.seed.to_string(),
        "-mem",
        &invocation.workspace.heap_mb().to_string(),
        &format!("-Dsearch_budget={}", invocation.seconds()),
        "-Dtest_dir=tests",
        "-Dreport_dir=report",
        "-Dshow_progress=false",
        "-Doutput_variables=TARGET_CLASS,BranchCoverage,Tests_Executed,BranchCoverageTimeline",
        &format!("-Dtimeline_interval={interval}"),
    ])))?;
    invocation.collect("tests")?;
    outcome.version = version_after("* EvoSuite ", &invocation.logged());
    outcome.claims.runtime = vec![invocation.path.into()];
    let rows: Vec<BTreeMap<String, String>> = sheet::read(
        &invocation.workspace.folder.join("report/statistics.csv"),
        &["branchcoverage"],
    )
    .unwrap_or_default();
    if let Some(row) = rows.last() {
        let percent = |key: &str| {
            row.get(key)?
                .parse::<f64>()
                .ok()
                .filter(|it| it.is_finite())
                .map(|it| 100.0 * it)
        };
        let reading = |number: u64| {
            Some((
                (number * interval) as f64 / 1000.0,
                percent(&format!("branchcoveragetimeline_t{number}"))?,
            ))
        };
        outcome.claims.branch_coverage = percent("branchcoverage");
        outcome.claims.evaluations = row.get("tests_executed").and_then(|it| it.parse().ok());
        outcome.claims.timeline = (1..).map_while(reading).collect();
    }
    Ok(outcome)
}

/// A source for plain JUnit. EvoSuite's runner loads the subject where PIT cannot mutate it. The set-up
/// in its scaffolding makes PIT treat all tests as one, so that a single failure discards them all.
pub(in crate::experiment) fn without_runner(source: &str) -> String {
    static RUNNER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^@RunWith\(EvoRunner\.class\).*$").expect("a valid pattern")
    });
    static SET_UP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"@((Before|After)(Class)?|org\.junit\.Rule)\b").expect("a valid pattern")
    });
    let unwanted = match source.contains("@EvoSuiteClassExclude") {
        true => &SET_UP,
        false => &RUNNER,
    };
    unwanted.replace_all(source, "").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_runner_is_taken_out_of_a_suite() {
        let source = "import a.B;\n@RunWith(EvoRunner.class) @EvoRunnerParameters(useVFS = true) \npublic class B_ESTest { @Before void a() {} }\n";

        assert_eq!(
            without_runner(source),
            "import a.B;\n\npublic class B_ESTest { @Before void a() {} }\n"
        );
    }

    #[test]
    fn a_scaffolding_keeps_its_members_and_runs_none() {
        let source =
            "@EvoSuiteClassExclude class S { @BeforeClass static void a() {} @After void b() {} }";

        assert_eq!(
            without_runner(source),
            "@EvoSuiteClassExclude class S {  static void a() {}  void b() {} }"
        );
    }
}
