//! Assembles a suite's source file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::application::{Fixture, REFLECTS, STATIC};
use super::assertions::ASSERTION;
use super::calls::TEMP_DIR;
use super::imports::Imports;
use super::kotlin::SUSPENDING;
use super::literals::REPEAT;
use super::syntax::{self, Outline, Syntax};
use super::{Assertions, Junit, Style, body, names, wrap};
use crate::catalog::spelling::{CLOSE, mark};
use crate::search::Problem;
use crate::source::Language;
use crate::subject::Subject;
use crate::suite::Scenario;

const GLOBAL_KEY: &str =
    "org.junit.platform.engine.support.hierarchical.ExclusiveResource.GLOBAL_KEY";

/// A suite that has yet to pass the final check.
pub(crate) struct Draft {
    pub subject: Subject,
    pub problem: Problem,
    pub(crate) tests: Vec<Entry>,
    /// Each test makes its own mocks and subject, as the class that it joins has another set-up.
    pub(crate) is_standalone: bool,
    style: Style,
    neighbours: Vec<String>,
    /// The compiler's warnings about the fields and the set-up that the tests share.
    suppressed: BTreeSet<String>,
}

pub(crate) struct Entry {
    pub scenario: Scenario,
    pub explicit: bool,
    /// The compiler's warnings that this test cannot avoid.
    suppressed: BTreeSet<String>,
}

/// A draft's source.
pub(crate) struct Rendered {
    pub text: String,
    pub names: Vec<String>,
    /// Tests in the same class that are not being checked, and are not run.
    pub others: Vec<String>,
    /// For each line, the test that it belongs to and the check that it makes.
    origins: Vec<Origin>,
}

pub(crate) type Origin = Option<(usize, Option<usize>)>;

impl Rendered {
    pub(crate) fn new(
        lines: impl IntoIterator<Item = (String, Origin)>,
        names: Vec<String>,
    ) -> Self {
        let mut origins = Vec::new();
        let mut text = String::new();
        for (line, origin) in lines {
            text = text + &line + "\n";
            origins.push(origin);
        }
        Self {
            text,
            names,
            others: Vec::new(),
            origins,
        }
    }

    /// Counted from 1.
    pub fn line(&self, number: usize) -> &str {
        self.text
            .lines()
            .nth(number.wrapping_sub(1))
            .unwrap_or_default()
    }

    pub fn source_of(&self, test: usize) -> String {
        let lines = self.text.lines().zip(&self.origins);
        lines
            .filter(|(_, origin)| origin.is_some_and(|(own, _)| own == test))
            .map(|(line, _)| line)
            .collect()
    }

    /// Each test's lines, without the indentation of its first.
    pub(crate) fn sources(&self) -> Vec<String> {
        let mut tests = vec![(None, String::new()); self.names.len()];
        for (line, origin) in self.text.lines().zip(&self.origins) {
            let Some((indent, text)) = origin.and_then(|it| tests.get_mut(it.0)) else {
                continue;
            };
            if indent.is_some() || !line.trim().is_empty() {
                let indent = indent.get_or_insert(&line[..line.len() - line.trim_start().len()]);
                *text += line.strip_prefix(*indent).unwrap_or(line);
                text.push('\n');
            }
        }
        tests.into_iter().map(|it| it.1).collect()
    }

    pub fn origin(&self, line: usize) -> Origin {
        *self.origins.get(line.checked_sub(1)?)?
    }
}

impl Draft {
    /// `neighbours` are the simple names of the classes in the test's package.
    pub fn new(
        subject: Subject,
        problem: Problem,
        mut scenarios: Vec<Scenario>,
        style: Style,
        neighbours: Vec<String>,
    ) -> Self {
        // Grouped by method, in the subject's own order, with the ordinary cases first.
        let position = |name: &str| {
            problem
                .code
                .methods
                .iter()
                .position(|it| it.name == name)
                .unwrap_or(usize::MAX)
        };
        scenarios.sort_by_cached_key(|it| {
            let method = names::method(it, &problem);
            (
                method != "constructor",
                position(&method),
                method,
                it.thrown.is_some(),
                it.focus,
            )
        });
        let tests = scenarios
            .into_iter()
            .map(|scenario| Entry {
                scenario,
                explicit: false,
                suppressed: BTreeSet::new(),
            })
            .collect();
        Self {
            subject,
            problem,
            tests,
            is_standalone: false,
            style,
            neighbours,
            suppressed: BTreeSet::new(),
        }
    }

    /// Silences a compiler's warning on one test, or on the class. Gives whether it was new.
    pub(crate) fn suppress_warning(&mut self, test: Option<usize>, lint: &str) -> bool {
        match test.and_then(|test| self.tests.get_mut(test)) {
            Some(entry) => entry.suppressed.insert(lint.into()),
            None => self.suppressed.insert(lint.into()),
        }
    }

    /// Where a subject's suite goes, below the root of the test sources.
    pub fn path(subject: &Subject) -> PathBuf {
        path_of(&qualified(subject, &simple_name(subject)), subject.language)
    }

    pub(crate) fn source(&self) -> Rendered {
        let scenarios: Vec<_> = self.tests.iter().map(|it| &it.scenario).collect();
        let names = names::names(&scenarios, &self.problem);
        let mut lines: Vec<(String, Origin)> = Vec::new();
        for (number, name) in names.iter().enumerate() {
            let Entry {
                scenario,
                explicit,
                suppressed,
            } = &self.tests[number];
            self.add_test(
                scenario,
                (*explicit, !self.is_standalone),
                (number, name),
                suppressed,
                &mut lines,
            );
        }
        let catalog = (!self.is_standalone).then_some(&*self.problem.catalog);
        let fixture = Fixture::new(&self.subject, catalog, self.style.junit);
        let tests = lines.iter().map(|(text, _)| text.as_str());
        let tests: String = tests.chain([fixture.members.as_str()]).collect();
        let (fields, helpers) = self.syntax().support(&tests, &self.style);
        let fields = fields + &fixture.members;
        let package = &self.subject.test_package;
        let own_name = simple_name(&self.subject);
        let tag = self.tag() + &fixture.annotations + &suppression(&self.suppressed, "");
        let imports = Imports::new(
            &format!("{tag}{tests}{fields}{helpers}"),
            self.subject.language,
            package,
            &own_name,
            &self.neighbours,
        );
        let outline = Outline {
            package,
            imports: imports.declared(),
            annotations: &tag,
            name: &own_name,
            tests: &tests,
        };
        let sections = self.syntax().file_head(&outline, &self.style);
        let head: Vec<_> = sections
            .iter()
            .filter(|it| !it.is_empty())
            .map(|it| it.join("\n"))
            .collect();
        lines.insert(0, (head.join("\n\n") + &fields, None));
        lines.push((format!("{helpers}}}"), None));

        let resolved = lines.iter().flat_map(|(marked, origin)| {
            plain(marked, &imports).into_iter().map(|it| (it, *origin))
        });
        Rendered::new(resolved, names)
    }

    pub fn scenarios(&self) -> impl Iterator<Item = &Scenario> {
        self.tests.iter().map(|it| &it.scenario)
    }

    /// The source of one test method that is no part of the suite.
    pub fn snippet(&self, scenario: &Scenario, name: &str) -> String {
        let mut lines = Vec::new();
        self.add_test(
            scenario,
            (false, false),
            (0, name),
            &BTreeSet::new(),
            &mut lines,
        );
        let marked: Vec<_> = lines.into_iter().map(|it| it.0).collect();
        let marked = marked.join("\n");
        let imports = Imports::new(
            &marked,
            self.subject.language,
            &self.subject.test_package,
            "",
            &self.neighbours,
        );
        let lines = plain(&marked, &imports);
        let lines = lines
            .iter()
            .skip(1)
            .map(|it| it.strip_prefix("    ").unwrap_or(it));
        lines.map(|it| format!("{it}\n")).collect()
    }

    fn add_test(
        &self,
        scenario: &Scenario,
        (explicit, has_fixture): (bool, bool),
        (number, name): (usize, &str),
        suppressed: &BTreeSet<String>,
        lines: &mut Vec<(String, Origin)>,
    ) {
        let body = body::write(
            scenario,
            &self.problem,
            self.subject.language,
            &self.style,
            explicit,
            has_fixture,
        );
        let head =
            self.syntax()
                .test_head(scenario, &self.problem.catalog, &self.style, name, explicit);
        let annotation = mark(if self.style.junit == Junit::Five {
            "org.junit.jupiter.api.Test"
        } else {
            "org.junit.Test"
        });
        let disabled = mark(if self.style.junit == Junit::Five {
            "org.junit.jupiter.api.Disabled"
        } else {
            "org.junit.Ignore"
        });
        let lock = match self.style.junit == Junit::Five && scenario.changes_shared_state() {
            true => format!("\n    {}", self.global_lock(explicit)),
            false => String::new(),
        };
        let warning = match &scenario.bug {
            Some(bug) if bug.is_disabled => {
                format!("\n    @{disabled}({})", self.syntax().string(&bug.label))
            }
            Some(bug) => format!("\n    // {}", bug.label),
            None => String::new(),
        };
        let suppression = suppression(suppressed, "    ");
        lines.push((
            format!("{warning}\n    @{annotation}{lock}\n{suppression}    {head}"),
            Some((number, None)),
        ));
        let indented = |text: &str| format!("        {}", text.replace('\n', "\n        "));
        lines.extend(
            body.iter()
                .map(|line| (indented(&line.text), Some((number, line.check)))),
        );
        lines.push(("    }".into(), Some((number, None))));
    }

    /// Keeps other tests from running at the same time in JUnit's parallel mode. A test that did not
    /// compile spells the key out, since JUnit has had a constant for it only since 5.8.
    fn global_lock(&self, explicit: bool) -> String {
        let key = match explicit {
            true => self.syntax().string(GLOBAL_KEY),
            false => mark("org.junit.jupiter.api.parallel.Resources") + ".GLOBAL",
        };
        format!(
            "@{}({key})",
            mark("org.junit.jupiter.api.parallel.ResourceLock")
        )
    }

    fn syntax(&self) -> &'static dyn Syntax {
        syntax::of(self.subject.language)
    }

    /// JUnit 4 has categories instead, which would need a class of the project's.
    fn tag(&self) -> String {
        match self
            .style
            .tag
            .as_ref()
            .filter(|_| self.style.junit == Junit::Five)
        {
            Some(tag) => format!(
                "@{}({})\n",
                mark("org.junit.jupiter.api.Tag"),
                self.syntax().string(tag)
            ),
            None => String::new(),
        }
    }
}

/// The line that silences these warnings of javac's, or nothing if there are none.
fn suppression(warnings: &BTreeSet<String>, indent: &str) -> String {
    let names: Vec<_> = warnings.iter().map(|name| format!("\"{name}\"")).collect();
    let value = match &names[..] {
        [] => return String::new(),
        [only] => only.clone(),
        several => format!("{{{}}}", several.join(", ")),
    };
    format!("{indent}@{}({value})\n", mark("java.lang.SuppressWarnings"))
}

/// The lines of source that a text with marks stands for.
fn plain(marked: &str, imports: &Imports) -> Vec<String> {
    let text = imports
        .resolve(marked)
        .replace(REPEAT, "repeat")
        .replace(TEMP_DIR, "")
        .replace([ASSERTION, SUSPENDING, STATIC, REFLECTS, CLOSE], "");
    let wrapped = |line: &str| match line.trim_start().starts_with("//") {
        true => vec![line.to_owned()],
        false => wrap::wrap(line, imports.language)
            .into_iter()
            .map(|it| it.trim_end().to_owned())
            .collect(),
    };
    // Kotlin has no escapes in names, and its source is always UTF-8.
    let text = if imports.language == Language::Java {
        ascii(&text)
    } else {
        text
    };
    text.split('\n').flat_map(wrapped).collect()
}

/// The statements of a test, for a model to read.
pub(crate) fn statements(
    scenario: &Scenario,
    subject: &Subject,
    problem: &Problem,
    junit: Junit,
) -> String {
    let style = Style {
        junit,
        is_before_4_13: false,
        tag: None,
        assertions: Assertions::Junit,
    };
    let lines: Vec<_> = body::write(scenario, problem, subject.language, &style, false, false)
        .into_iter()
        .map(|it| it.text)
        .collect();
    let marked = lines.join("\n");
    plain(
        &marked,
        &Imports::new(&marked, subject.language, &subject.test_package, "", &[]),
    )
    .join("\n")
        + "\n"
}

pub(crate) fn qualified(subject: &Subject, simple_name: &str) -> String {
    let dot = if subject.test_package.is_empty() {
        ""
    } else {
        "."
    };
    format!("{}{dot}{simple_name}", subject.test_package)
}

pub(crate) fn path_of(class: &str, language: Language) -> PathBuf {
    class
        .split('.')
        .collect::<PathBuf>()
        .with_extension(language.extension())
}

/// How the names of a subject's test classes start.
pub(crate) fn stem(subject: &Subject) -> String {
    subject
        .name
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .trim_start_matches('-')
        .replace('$', "_")
}

pub(crate) fn simple_name(subject: &Subject) -> String {
    subject.suite_name.around(&stem(subject))
}

/// Names outside ASCII become Unicode escapes, so that the file reads alike in any encoding.
pub(crate) fn ascii(text: &str) -> String {
    let spell = |unit: u16| {
        if unit < 0x80 {
            char::from(unit as u8).to_string()
        } else {
            format!("\\u{unit:04x}")
        }
    };
    if text.is_ascii() {
        text.to_owned()
    } else {
        text.encode_utf16().map(spell).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_outside_ascii_are_escaped() {
        assert_eq!(ascii("größe(𝒳)"), r"gr\u00f6\u00dfe(\ud835\udcb3)");
    }
}
