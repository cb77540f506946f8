//! Reads a failed build's output: which step failed, for which files, and what a person needs to see.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

use super::secrets::PrivateValues;
use crate::paths;
use crate::source::Language;

const MAX_LINES: usize = 60;

/// After one of these lines, a build tool only gives advice about its own flags.
const ENDINGS: [&str; 3] = [
    "[ERROR] -> [Help 1]",
    "[ERROR] To see the full stack trace",
    "* Try:",
];

/// How Maven and Gradle name the step that failed.
const FAILED_STEP: &str = r"Failed to execute goal [^: ]+:([^: ]+):[^: ]+(:\S+ \([^)]*\))|Execution failed for task '([^']+)'";

const CHECKER_WORDS: [&str; 11] = [
    "checkstyle",
    "pmd",
    "spotless",
    "format",
    "fmt",
    "impsort",
    "licens",
    "-rat-",
    "lint",
    "detekt",
    "editorconfig",
];

/// The whole log may hold secrets, so it cannot be printed and only the excerpt is public.
pub(crate) struct Failure {
    pub excerpt: String,
    step: Option<String>,
    /// The names of the sources that the errors mention.
    blamed: BTreeSet<String>,
}

pub(super) enum Step {
    MainCompiler,
    TestCompiler,
    /// A step that only checks the sources, so the classes are the same without it.
    Checker,
    Other,
}

impl Failure {
    pub(super) fn new(log: String, private: PrivateValues) -> Self {
        let step = Regex::new(FAILED_STEP).ok().and_then(|pattern| {
            let found = pattern.captures(&log)?;
            Some(
                found
                    .iter()
                    .skip(1)
                    .flatten()
                    .map(|part| part.as_str())
                    .collect(),
            )
        });
        let errors = log.lines().filter(|line| !is_remark(line));
        let words = errors.flat_map(|line| {
            line.split(|letter: char| !letter.is_alphanumeric() && !"._$".contains(letter))
        });
        Self {
            blamed: words
                .filter(|word| Language::of(word.as_ref()).is_some())
                .map(String::from)
                .collect(),
            excerpt: excerpt(&private.hide_in(&log)),
            step,
        }
    }

    /// Such as `maven-checkstyle-plugin:check (default)` or `:app:checkstyleTest`.
    pub fn step(&self) -> Option<String> {
        self.step.clone()
    }

    pub fn blames(&self, file: &Path) -> bool {
        self.blamed.contains(&*paths::file_name(file))
    }

    pub(super) fn kind_of_step(&self) -> Step {
        let step = self.step.as_deref().unwrap_or_default().to_lowercase();
        // The user chooses the names of Gradle projects and Maven executions, so they do not show
        // what a step does.
        let name = match step.split_once(" (") {
            Some((plugin_and_goal, _)) => plugin_and_goal,
            None => step.rsplit(':').next().unwrap_or_default(),
        };
        match name.contains("compile") {
            true if name.contains("test") => Step::TestCompiler,
            true => Step::MainCompiler,
            false if CHECKER_WORDS.iter().any(|word| name.contains(word)) => Step::Checker,
            false => Step::Other,
        }
    }
}

/// A line that does not say why the build failed.
fn is_remark(line: &str) -> bool {
    ["[INFO]", "[WARNING]", "Note: ", "w: "]
        .iter()
        .any(|start| line.starts_with(start))
}

fn excerpt(log: &str) -> String {
    let useful = log
        .lines()
        .take_while(|line| !ENDINGS.iter().any(|it| line.starts_with(it)));
    let mut lines: Vec<_> = useful
        .map(|it| it.trim_end().replace("\u{1b}[0m", ""))
        .filter(|line| {
            !line.is_empty()
                && !["[INFO]", "Picked up "]
                    .iter()
                    .any(|noise| line.starts_with(noise))
        })
        .collect();
    // Maven lists the compiler's errors twice.
    if let Some(again) = lines
        .iter()
        .position(|line| {
            line.starts_with("[ERROR] Failed to execute goal")
                && line.contains("Compilation failure")
        })
        .filter(|&it| it > 1)
    {
        lines.truncate(again);
    }
    let first_error = lines.iter().position(|line| {
        line.starts_with("[ERROR]")
            || line.starts_with("e: ")
            || line.contains("error:")
            || line.starts_with("FAILURE")
    });
    let last_page = lines.len().saturating_sub(MAX_LINES);
    let shown = lines
        .iter()
        .skip(first_error.unwrap_or(last_page).min(last_page))
        .take(MAX_LINES);
    let text: Vec<_> = shown
        .map(|it| format!("  {it}").replace(|it: char| it.is_control() && it != '\t', ""))
        .collect();
    text.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_failed_step_and_the_files_in_its_errors_are_found() {
        let read = |log: &str| Failure::new(log.into(), PrivateValues::of_environment());
        let maven = read(
            "[WARNING] /p/Old.java uses a deprecated API\n[ERROR] /p/ATest.java:[3,1] no symbol\n\
             [ERROR] Failed to execute goal org.a:maven-compiler-plugin:3.1:testCompile (default-testCompile) on project p",
        );
        let gradle = read("Execution failed for task ':compiler:spotlessJavaCheck'.");

        assert_eq!(
            maven.step().unwrap(),
            "maven-compiler-plugin:testCompile (default-testCompile)"
        );
        assert!(
            maven.blames(Path::new("/p/ATest.java")) && !maven.blames(Path::new("/p/Old.java"))
        );
        assert!(matches!(maven.kind_of_step(), Step::TestCompiler));
        assert!(matches!(gradle.kind_of_step(), Step::Checker));
    }

    #[test]
    fn the_first_error_is_shown_without_the_noise_before_or_the_advice_after() {
        let log = format!(
            "{}A.java:3: error: ';' expected\n{}* Try:\n> Run with --scan",
            "noise\n".repeat(100),
            "more\n".repeat(100)
        );

        let shown = excerpt(&log);

        assert!(shown.starts_with("  A.java:3: error: ';' expected\n  more"));
        assert_eq!(shown.lines().count(), MAX_LINES);
        assert_eq!(excerpt("oops\n\n* Try:\n> Run with --scan"), "  oops");
    }
}
