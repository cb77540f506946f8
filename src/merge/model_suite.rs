//! A class of tests that a model wrote, kept as source.

use std::collections::BTreeSet;

use crate::render::file::{path_of, qualified, stem};
use crate::render::literals::ascii;
use crate::render::{Framework, Origin, Rendered};
use crate::source::Language;
use crate::source::tokens::words;
use crate::subject::Subject;

const INFIX: &str = "GeneratedModel";
const CLASS_COMMENT: &str =
    "/** A language model wrote these tests. Each was compiled and run before it was kept. */";
const JUPITER_TYPES: [&str; 7] = [
    "AfterAll",
    "AfterEach",
    "BeforeAll",
    "BeforeEach",
    "DisplayName",
    "Test",
    "io.TempDir",
];
const VINTAGE_TYPES: [&str; 3] = ["After", "Before", "Test"];
const TESTNG_TYPES: [&str; 3] = ["AfterMethod", "BeforeMethod", "Test"];

#[derive(Clone)]
pub(crate) struct ModelSuite {
    subject: Subject,
    framework: Framework,
    /// Tells the files of one subject apart. The first is 1.
    pub number: usize,
    imports: Vec<String>,
    /// The fields and helpers that the tests use.
    support: Vec<String>,
    /// Each test's name and source.
    pub tests: Vec<(String, String)>,
}

impl ModelSuite {
    pub fn new(
        subject: &Subject,
        framework: Framework,
        mut imports: Vec<String>,
        support: Vec<String>,
        mut tests: Vec<(String, String)>,
    ) -> Self {
        let package = crate::subject::class::package_of(&subject.name);
        imports.extend((package != subject.test_package).then(|| format!("{package}.*")));
        let mut seen = BTreeSet::new();
        tests.retain(|it| seen.insert(it.0.clone()));
        Self {
            subject: Subject {
                language: Language::Java,
                ..subject.clone()
            },
            number: 1,
            framework,
            imports,
            support,
            tests,
        }
    }

    /// Where a subject's file of this number goes, below the root of the test sources.
    pub fn path(subject: &Subject, number: usize) -> std::path::PathBuf {
        path_of(
            &qualified(subject, &class_name(subject, number)),
            Language::Java,
        )
    }

    /// Whether a generated file holds a model's tests.
    pub fn is_at(path: &std::path::Path) -> bool {
        path.file_stem()
            .is_some_and(|it| it.to_string_lossy().contains(INFIX))
    }

    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    pub fn simple_name(&self) -> String {
        class_name(&self.subject, self.number)
    }

    pub fn render(&self) -> Rendered {
        let mut head = Vec::new();
        if !self.subject.test_package.is_empty() {
            head.push(format!("package {};\n", self.subject.test_package));
        }
        head.extend(self.import_declarations());
        head.push(format!("\n{CLASS_COMMENT}"));
        let access = if self.framework.needs_public() {
            "public "
        } else {
            ""
        };
        head.push(format!("{access}class {} {{", self.simple_name()));

        let mut lines = Vec::new();
        let mut add = |text: &str, origin: Origin| {
            lines.extend(
                ascii(text)
                    .split('\n')
                    .map(|line| (line.to_owned(), origin)),
            );
        };
        add(&head.join("\n"), None);
        for member in &self.support {
            add(&indented(member), None);
        }
        for (number, (_, source)) in self.tests.iter().enumerate() {
            add(&indented(source), Some((number, None)));
        }
        add("}", None);
        Rendered::new(
            lines,
            self.tests.iter().map(|(name, _)| name.clone()).collect(),
        )
    }

    /// Removes the imports that are declared by some lines. Gives whether there were any.
    pub fn remove_imports(&mut self, lines: &[&str]) -> bool {
        let before = self.imports.len();
        self.imports
            .retain(|path| !lines.contains(&format!("import {path};").as_str()));
        self.imports.len() < before
    }

    /// The imports that the code uses, static ones first. The framework's are those of the project's.
    fn import_declarations(&self) -> Vec<String> {
        let code = self
            .support
            .iter()
            .chain(self.tests.iter().map(|(_, source)| source));
        let used: BTreeSet<_> = code.flat_map(|source| words(source)).chain(["*"]).collect();
        let types = match self.framework {
            Framework::Junit5 => &JUPITER_TYPES[..],
            Framework::Junit4 => &VINTAGE_TYPES,
            Framework::TestNg => &TESTNG_TYPES,
        };
        let assertions = self.framework.assertions();
        let sorted: BTreeSet<_> = types
            .iter()
            .map(|name| self.framework.annotation(name))
            .chain([assertions.into(), format!("static {assertions}.*")])
            .chain(self.imports.iter().cloned())
            .filter(|path| used.contains(path.rsplit('.').next().unwrap_or_default()))
            .map(|path| (!path.starts_with("static "), path))
            .collect();
        sorted
            .into_iter()
            .map(|(_, path)| format!("import {path};"))
            .collect()
    }
}

fn class_name(subject: &Subject, number: usize) -> String {
    let number = if number == 1 {
        String::new()
    } else {
        number.to_string()
    };
    let name = &subject.suite_name;
    format!(
        "{}{}{INFIX}{number}{}",
        name.prefix,
        stem(subject),
        name.ending()
    )
}

/// A member as it stands in a class, after a blank line.
fn indented(member: &str) -> String {
    let indent = |line| format!("\n    {line}").trim_end_matches(' ').to_owned();
    member.lines().map(indent).collect()
}
