//! A test class that is already in a file: one that we wrote earlier, or a person's.

use std::ops::Range;

use super::layout::Layout;
use crate::render::Junit;
use crate::render::file::Rendered;
use crate::source::tokens::words;
use crate::subject::Subject;

#[derive(Clone)]
pub(crate) struct ExistingClass {
    subject: Subject,
    simple_name: String,
    /// What is left of the source, once failing tests are taken out.
    pub text: String,
    pub failures: Vec<Failed>,
    /// The imports that were taken out because they no longer compile.
    pub broken_imports: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Failed {
    pub test: String,
    pub why: String,
    pub compiles: bool,
    /// It carries the comment that merging leaves.
    pub is_merged: bool,
}

impl ExistingClass {
    /// None if the source does not declare the class.
    pub fn new(subject: &Subject, simple_name: &str, text: &str) -> Option<Self> {
        Layout::of(text, simple_name, subject.language)?;
        Some(Self {
            subject: subject.clone(),
            simple_name: simple_name.into(),
            text: text.into(),
            failures: Vec::new(),
            broken_imports: Vec::new(),
        })
    }

    pub(crate) fn layout(&self) -> Option<Layout> {
        Layout::of(&self.text, &self.simple_name, self.subject.language)
    }

    pub fn tests(&self) -> Vec<String> {
        self.layout()
            .iter()
            .flat_map(Layout::tests)
            .map(|it| it.name.clone())
            .collect()
    }

    /// How many of its tests another source of the class does not have, under whatever name.
    pub fn tests_missing_from(&self, source: &str) -> usize {
        let bodies = |layout: Option<Layout>| -> Vec<_> {
            layout
                .iter()
                .flat_map(Layout::tests)
                .map(|test| test.checksum)
                .collect()
        };
        let others = bodies(self.with_text(source).layout());
        bodies(self.layout())
            .iter()
            .filter(|body| !others.contains(body))
            .count()
    }

    /// The source of the class without its imports and members.
    pub fn emptied(&self) -> String {
        let package = &self.text[..self.layout().map_or(0, |layout| layout.after_package)];
        let name = crate::render::file::ascii(&self.simple_name);
        format!("{package}\nclass {name} {{}}\n")
            .trim_start()
            .into()
    }

    /// Whether it shows that the project's JUnit has `assertThrows`, by using that without defining it.
    pub fn uses_junits_assert_throws(&self) -> bool {
        let layout = self.layout();
        let mut members = layout.iter().flat_map(|layout| &layout.members);
        words(&self.text).any(|word| word == "assertThrows")
            && !members.any(|member| member.name == "assertThrows")
    }

    pub fn merged_tests(&self) -> usize {
        self.text.matches(super::insert::MERGED_COMMENT).count()
    }

    /// None for a class that uses no JUnit yet.
    pub fn junit(&self) -> Option<Junit> {
        let uses = |package: &str| {
            self.layout()
                .is_some_and(|it| it.imports.iter().any(|it| it.path.starts_with(package)))
        };
        let is_five = uses("org.junit.jupiter.");
        (is_five || uses("org.junit.")).then_some(if is_five { Junit::Five } else { Junit::Four })
    }

    pub fn package(&self) -> String {
        let head = &self.text[..self.layout().map_or(0, |it| it.after_package)];
        words(head)
            .skip_while(|&it| it != "package")
            .skip(1)
            .collect::<Vec<_>>()
            .join(".")
    }

    /// The same class, as another source has it.
    pub fn with_text(&self, text: &str) -> Self {
        Self {
            text: text.into(),
            failures: Vec::new(),
            broken_imports: Vec::new(),
            ..self.clone()
        }
    }

    /// The ranges are in order.
    pub fn cut(&mut self, ranges: impl DoubleEndedIterator<Item = Range<usize>>) {
        ranges.rev().for_each(|it| self.text.replace_range(it, ""));
    }

    pub fn drop_unused_imports(&mut self) {
        let Some(layout) = self.layout() else { return };
        let code = &self.text[layout.imports.last().map_or(0, |it| it.range.end)..];
        let used: Vec<_> = words(code).chain(["*"]).collect();
        let unused = layout.imports.iter().filter(|it| {
            it.path.is_ascii() && !it.path.contains(['\\', '`']) && !used.contains(&it.parts().1)
        });
        let unused: Vec<_> = unused.map(|it| it.range.clone()).collect();
        self.cut(unused.into_iter());
    }
}

/// Where each line of a text starts, with the line.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        Some((
            std::mem::replace(next, *next + line.len()),
            line.strip_suffix('\n').unwrap_or(line),
        ))
    })
}

impl ExistingClass {
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    pub fn simple_name(&self) -> String {
        self.simple_name.clone()
    }

    pub fn render(&self) -> Rendered {
        let ranges: Vec<_> = self
            .layout()
            .iter()
            .flat_map(Layout::tests)
            .map(|it| it.range.clone())
            .collect();
        let origin = |start: usize| {
            ranges
                .iter()
                .position(|it| it.contains(&start))
                .map(|test| (test, None))
        };
        Rendered::new(
            lines(&self.text).map(|(start, line)| {
                (
                    line.trim_start_matches('\u{feff}').to_owned(),
                    origin(start),
                )
            }),
            self.tests(),
        )
    }
}
