//! A test class that is already in a file: one that we wrote earlier, or a person's.

use std::ops::Range;

use super::insert::MERGED_COMMENT;
use super::layout::{Layout, Member};
use crate::render::literals::ascii;
use crate::render::{Framework, Rendered};
use crate::source::tokens::words;
use crate::subject::Subject;

#[derive(Clone)]
pub(crate) struct ExistingClass {
    subject: Subject,
    simple_name: String,
    /// What is left of the source, once failing tests are taken out.
    pub text: String,
    /// A person wrote the class, or has edited it.
    pub is_persons: bool,
    pub failures: Vec<RemovedTest>,
    /// The imports that were taken out because they no longer compile.
    pub broken_imports: Vec<String>,
}

/// A test that was taken out of a class because it failed.
#[derive(Clone)]
pub(crate) struct RemovedTest {
    pub test: String,
    pub failure: Failure,
    /// It carries the comment that merging leaves.
    pub is_merged: bool,
}

#[derive(Clone)]
pub(crate) struct Failure {
    pub why: String,
    pub compiles: bool,
    /// The test would fail in the build too, and not only by the rules of the final check.
    pub is_conclusive: bool,
}

impl ExistingClass {
    /// None if the source does not declare the class.
    pub fn new(subject: &Subject, simple_name: &str, text: &str) -> Option<Self> {
        Layout::of(text, simple_name, subject.language)?;
        Some(Self {
            subject: subject.clone(),
            simple_name: simple_name.into(),
            is_persons: false,
            text: text.into(),
            failures: Vec::new(),
            broken_imports: Vec::new(),
        })
    }

    /// The same class with another source.
    pub fn with_text(&self, text: &str) -> Self {
        Self {
            text: text.into(),
            failures: Vec::new(),
            broken_imports: Vec::new(),
            ..self.clone()
        }
    }

    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    pub fn simple_name(&self) -> String {
        self.simple_name.clone()
    }

    pub(super) fn layout(&self) -> Option<Layout> {
        Layout::of(&self.text, &self.simple_name, self.subject.language)
    }

    pub(super) fn test_members(&self) -> Vec<Member> {
        let members = self.layout().into_iter().flat_map(|layout| layout.members);
        members.filter(|member| member.is_test).collect()
    }

    pub fn tests(&self) -> Vec<String> {
        self.test_members()
            .into_iter()
            .map(|test| test.name)
            .collect()
    }

    /// How many of its tests another source of the class does not have, under whatever name.
    pub fn tests_missing_from(&self, source: &str) -> usize {
        let others = self.with_text(source).test_members();
        let is_missing = |test: &Member| others.iter().all(|other| other.checksum != test.checksum);
        self.test_members().into_iter().filter(is_missing).count()
    }

    /// The source up to the end of the package declaration.
    fn head(&self) -> &str {
        &self.text[..self.layout().map_or(0, |layout| layout.after_package)]
    }

    /// The source of the class without its imports and members.
    pub fn emptied(&self) -> String {
        if self.is_python() {
            return format!("\"\"\"Regression tests of {}.\"\"\"\n", self.subject.name);
        }
        let source = format!("{}\nclass {} {{}}\n", self.head(), ascii(&self.simple_name));
        source.trim_start().into()
    }

    pub fn package(&self) -> String {
        let parts = words(self.head()).skip_while(|&word| word != "package");
        parts.skip(1).collect::<Vec<_>>().join(".")
    }

    /// Whether the class calls `assertThrows` without defining it, so the project's JUnit has it.
    pub fn uses_junits_assert_throws(&self) -> bool {
        words(&self.text).any(|word| word == "assertThrows")
            && !self.layout().is_some_and(|it| it.declares("assertThrows"))
    }

    pub fn merged_tests(&self) -> usize {
        self.cases().iter().filter(|it| it.is_merged).count()
    }

    /// None for a class that uses no test framework yet.
    pub fn framework(&self) -> Option<Framework> {
        let imports = self.layout()?.imports;
        let uses = |package: &str| imports.iter().any(|it| it.path.starts_with(package));
        // A class may take only its assertions from another framework.
        [Framework::TestNg, Framework::Junit5, Framework::Junit4]
            .into_iter()
            .find(|it| uses(&it.annotation("")))
    }

    pub fn render(&self) -> Rendered {
        let tests = self.test_members();
        let with_origin = |(start, line): (usize, &str)| {
            let test = tests.iter().position(|test| test.range.contains(&start));
            (
                line.trim_start_matches('\u{feff}').to_owned(),
                test.map(|test| (test, None)),
            )
        };
        let names = tests.iter().map(|test| test.name.clone()).collect();
        Rendered::new(lines(&self.text).map(with_origin), names)
    }

    /// Removes the imports on some lines, counted from 1. Gives whether there were any.
    pub fn remove_imports_on(&mut self, line_numbers: &[usize]) -> bool {
        let starts = self.starts_of(line_numbers);
        let mut broken = self.layout().map_or(Vec::new(), |layout| layout.imports);
        broken.retain(|import| starts.iter().any(|start| import.range.contains(start)));
        self.broken_imports
            .extend(broken.iter().map(|import| import.path.clone()));
        self.cut(broken.iter().map(|import| import.range.clone()));
        !broken.is_empty()
    }

    /// In Python, removes the imports of some names. Gives whether there were any.
    pub fn remove_imports_of(&mut self, names: &[&str]) -> bool {
        let is_broken = |it: &crate::source::python::Import| {
            names.contains(&&**it.member.as_ref().unwrap_or(&it.module))
                || names.contains(&&*it.module)
        };
        let text = super::python::without_imports(&self.text, is_broken);
        std::mem::replace(&mut self.text, text) != self.text
    }

    /// Removes the private static methods that have some lines. Gives whether there were any.
    pub fn remove_helpers_on(&mut self, line_numbers: &[usize]) -> bool {
        let starts = self.starts_of(line_numbers);
        let mut broken = self.layout().map_or(Vec::new(), |layout| layout.members);
        broken.retain(|member| {
            let head = &self.text[member.range.start..member.name_at];
            !member.is_field
                && head.contains("private static")
                && starts.iter().any(|it| member.range.contains(it))
        });
        self.cut(broken.iter().map(|member| member.range.clone()));
        !broken.is_empty()
    }

    fn starts_of(&self, line_numbers: &[usize]) -> Vec<usize> {
        lines(&self.text)
            .zip(1..)
            .filter_map(|((start, _), number)| line_numbers.contains(&number).then_some(start))
            .collect()
    }

    /// Removes failing tests, and then the helpers and the imports that are not used. Given a test's position,
    /// `failure` says why it fails.
    pub fn remove_tests(&mut self, failure: impl Fn(usize) -> Option<Failure>) -> &[RemovedTest] {
        let (before, mut ranges) = (self.failures.len(), Vec::new());
        for (number, test) in self.test_members().into_iter().enumerate() {
            if let Some(failure) = failure(number) {
                self.failures.push(RemovedTest {
                    is_merged: self.text[test.range.clone()].contains(MERGED_COMMENT),
                    test: test.name,
                    failure,
                });
                ranges.push(test.range);
            }
        }
        let earlier = self.clone();
        self.cut(ranges.into_iter());
        self.remove_newly_unused(&earlier);
        self.remove_unused_imports();
        &self.failures[before..]
    }

    fn remove_unused_imports(&mut self) {
        let Some(layout) = self.layout() else { return };
        let used: Vec<_> = words(&self.text[layout.after_imports()..])
            .chain(["*"])
            .collect();
        let mut unused = layout.imports;
        // An escaped or quoted name is not one word, so its uses cannot be found.
        unused.retain(|import| {
            import.path.is_ascii()
                && !import.path.contains(['\\', '`'])
                && !used.contains(&import.name())
        });
        self.cut(unused.into_iter().map(|import| import.range));
    }

    /// Deletes ranges of the text, which must be in order.
    fn cut(&mut self, ranges: impl DoubleEndedIterator<Item = Range<usize>>) {
        for range in ranges.rev() {
            self.text.replace_range(range, "");
        }
    }
}

/// Each line of a text, with the offset at which it starts. A carriage return stays in its line.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line.strip_suffix('\n').unwrap_or(line)))
    })
}
