//! A class of tests that a model wrote, kept as source.

use std::collections::BTreeSet;

use crate::render::Junit;
use crate::render::file::{Rendered, ascii, path_of, qualified, stem};
use crate::source::Language;
use crate::source::tokens::words;
use crate::subject::Subject;

const INFIX: &str = "GeneratedModel";
const JUPITER_TYPES: [&str; 8] = [
    "AfterAll",
    "AfterEach",
    "Assertions",
    "BeforeAll",
    "BeforeEach",
    "DisplayName",
    "Test",
    "io.TempDir",
];
const VINTAGE_TYPES: [&str; 4] = ["After", "Assert", "Before", "Test"];

#[derive(Clone)]
pub(crate) struct ModelSuite {
    subject: Subject,
    junit: Junit,
    /// Tells the files of one subject apart. The first is 1.
    pub number: usize,
    pub imports: Vec<String>,
    support: Vec<String>,
    /// Each name with its source.
    pub tests: Vec<(String, String)>,
}

impl ModelSuite {
    pub fn new(
        subject: &Subject,
        junit: Junit,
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
            junit,
            imports,
            support,
            tests,
        }
    }

    /// Where a subject's file of this number goes, below the root of the test sources.
    pub fn path(subject: &Subject, number: usize) -> std::path::PathBuf {
        let empty = Self {
            number,
            ..Self::new(subject, Junit::Five, Vec::new(), Vec::new(), Vec::new())
        };
        path_of(&qualified(subject, &empty.simple_name()), Language::Java)
    }

    /// Whether a file of ours is one of these.
    pub fn is_at(path: &std::path::Path) -> bool {
        path.file_stem()
            .is_some_and(|it| it.to_string_lossy().contains(INFIX))
    }

    /// The imports that the code uses. Those of JUnit are ours, for the version that was asked for.
    fn declarations(&self) -> Vec<String> {
        let code = self.support.iter().chain(self.tests.iter().map(|it| &it.1));
        let used: BTreeSet<_> = code.flat_map(|it| words(it)).collect();
        let (package, types, assertions) = match self.junit {
            Junit::Five => ("org.junit.jupiter.api", &JUPITER_TYPES[..], "Assertions"),
            Junit::Four => ("org.junit", &VINTAGE_TYPES[..], "Assert"),
        };
        let all = types
            .iter()
            .map(|it| format!("{package}.{it}"))
            .chain([format!("static {package}.{assertions}.*")]);
        let is_used = |it: &String| {
            it.rsplit('.')
                .next()
                .is_some_and(|it| it == "*" || used.contains(it))
        };
        let all: BTreeSet<_> = all
            .chain(self.imports.iter().cloned())
            .filter(is_used)
            .map(|it| (!it.starts_with("static "), it))
            .collect();
        all.into_iter()
            .map(|it| format!("import {};", it.1))
            .collect()
    }
}

impl ModelSuite {
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    pub fn simple_name(&self) -> String {
        let number = if self.number == 1 {
            String::new()
        } else {
            self.number.to_string()
        };
        let name = &self.subject.suite_name;
        format!(
            "{}{}{INFIX}{number}{}",
            name.prefix,
            stem(&self.subject),
            name.ending()
        )
    }

    pub fn render(&self) -> Rendered {
        let package = &self.subject.test_package;
        let mut head: Vec<_> = (!package.is_empty())
            .then(|| format!("package {package};\n"))
            .into_iter()
            .collect();
        head.extend(self.declarations());
        head.push("\n/** A language model wrote these tests. Each was compiled and run before it was kept. */".into());
        head.push(format!(
            "{}class {} {{",
            if self.junit == Junit::Four {
                "public "
            } else {
                ""
            },
            self.simple_name()
        ));
        let member = |text: &String| {
            text.lines()
                .map(|it| format!("\n    {it}").trim_end_matches(' ').to_owned())
                .collect::<String>()
        };
        let tests = self
            .tests
            .iter()
            .enumerate()
            .map(|(number, it)| (member(&it.1), Some((number, None))));
        let parts = [(head.join("\n"), None)]
            .into_iter()
            .chain(self.support.iter().map(|it| (member(it), None)))
            .chain(tests)
            .chain([("}".into(), None)]);
        let lines = parts.flat_map(|(text, origin)| {
            ascii(&text)
                .split('\n')
                .map(|it| (it.to_owned(), origin))
                .collect::<Vec<_>>()
        });
        Rendered::new(lines, self.tests.iter().map(|it| it.0.clone()).collect())
    }
}
