//! Writes suites for pytest. `body` makes each test's lines from the templates of its operations,
//! `function` joins alike tests and lays them out, and `imports` resolves the names in them.

mod body;
mod expressions;
mod function;
mod imports;
mod literals;
mod wrap;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

pub(super) use self::function::Function;
use self::imports::{Imports, PLACEHOLDER};
use super::purpose::{CONSTRUCTOR, Purpose};
use super::words::words;
use super::{PytestStyle, Rendered};
use crate::catalog::{Operation, OperationKind, Role};
use crate::runner::Isolation;
use crate::search::Problem;
use crate::suite::Scenario;

/// What a suite defines if one of its tests needs it.
const HELPERS: [(&str, &str); 2] = [
    (
        "collect",
        "async def collect(items):\n    return [item async for item in items]",
    ),
    (
        "enter",
        "async def enter(manager):\n    async with manager as value:\n        return value",
    ),
];
/// The words of a purpose that Python has its own for.
const WORDS: [(&str, &str); 3] = [("throws", "raises"), ("throw", "raise"), ("null", "none")];
/// A word of a purpose, and the number that follows it.
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("([A-Za-z])([0-9])").expect("a valid pattern"));
const MAX_NAME: usize = 76;

pub(super) struct Writer<'a> {
    problem: &'a Problem,
    style: PytestStyle,
    /// The names that the file may import, which no variable takes.
    taken: Vec<String>,
    has_several_classes: bool,
}

impl<'a> Writer<'a> {
    pub fn new(problem: &'a Problem, style: Option<&PytestStyle>) -> Self {
        let catalog = &problem.catalog;
        let operations = || catalog.operation_ids().map(|id| &catalog[id]);
        let plans = operations().filter_map(|it| it.python.as_deref());
        let names = plans
            .flat_map(|it| [&it.template, &it.callee])
            .flat_map(|it| PLACEHOLDER.captures_iter(it));
        let mut taken: BTreeSet<_> = names.map(|it| it[2].to_owned()).collect();
        taken.extend("asyncio call copy date datetime deque io math pytest raised re sys time timedelta timezone".split(' ').map(String::from));
        let own = operations().filter(|it| it.role == Role::Target && it.is_declared_in_subject);
        let owners: BTreeSet<_> = own
            .map(|it| &catalog.members[it.member].owner)
            .filter(|it| it.contains('$'))
            .collect();
        Self {
            style: style.cloned().unwrap_or(PytestStyle {
                line_length: 88,
                first_party: Vec::new(),
                avoids_private: false,
            }),
            taken: taken.into_iter().collect(),
            has_several_classes: owners.len() > 1,
            problem,
        }
    }

    /// `may_fold` says which scenarios may become rows of a parametrised test.
    pub fn functions(
        &self,
        scenarios: &[&Scenario],
        purposes: &[Purpose],
        may_fold: impl Fn(usize) -> bool,
    ) -> Vec<Function> {
        let shared: Vec<_> = scenarios
            .iter()
            .flat_map(|it| &it.details.isolation)
            .collect();
        let function = |(at, scenario): (usize, &&Scenario)| {
            let body = body::body(
                scenario,
                self.problem,
                &self.isolation(scenario, &shared),
                &self.taken,
            );
            Function::new(at, String::new(), body)
        };
        let mut functions = Function::fold(
            scenarios.iter().enumerate().map(function).collect(),
            may_fold,
        );
        let mut names = BTreeSet::new();
        for function in &mut functions {
            let own: Vec<_> = function.entries.iter().map(|&it| &purposes[it]).collect();
            let name = self.name(scenarios[function.entries[0]], &own);
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            function.name = [name.clone()]
                .into_iter()
                .chain(numbered)
                .find(|it| names.insert(it.clone()))
                .unwrap_or_default();
        }
        functions
    }

    /// A test also resets what it only reads, if any other may change that. A person's test may too.
    fn isolation(&self, scenario: &Scenario, shared: &[&Isolation]) -> Vec<Isolation> {
        let Problem {
            catalog,
            code,
            hints,
        } = self.problem;
        let reads = |name: &String| {
            let mut run = scenario
                .test
                .operations()
                .flat_map(|id| &hints.reach[catalog[id].member]);
            run.any(|it| code.methods[it.0].fields_read.contains(name))
        };
        let mut all = scenario.details.isolation.clone();
        for &other in shared {
            if matches!(other, Isolation::Attribute(_, name, _) if reads(name))
                && !all.iter().any(|it| it.is_like(other))
            {
                all.push(other.clone());
            }
        }
        all
    }

    /// `test_`, then the function, the situation and the outcome, as far as all rows share them.
    fn name(&self, scenario: &Scenario, purposes: &[&Purpose]) -> String {
        let call = scenario
            .test
            .operation_at(scenario.focus)
            .map(|id| &self.problem.catalog[id]);
        let parts: Vec<_> = purposes.iter().map(|it| it.parts()).collect();
        let shared = |part: usize| {
            Some(&*parts[0][part]).filter(|&own| parts.iter().all(|it| it[part] == own))
        };
        let method = if parts[0][0] == CONSTRUCTOR {
            "init"
        } else {
            &parts[0][0]
        };
        let mut start = [
            words("test"),
            call.map(|it| self.class_of(it)).unwrap_or_default(),
            words(method),
        ]
        .concat();
        let translated = |part: Option<&str>| {
            let word = |own: String| {
                WORDS
                    .iter()
                    .find(|it| it.0 == own)
                    .map_or(own, |it| it.1.into())
            };
            let spaced = NUMBER.replace_all(part.unwrap_or_default(), "${1}_$2");
            Vec::from_iter(words(&spaced).into_iter().map(word))
        };
        let (mut situation, mut outcome) = (translated(shared(1)), translated(shared(2)));
        let room = MAX_NAME.min(self.style.line_length - 12);
        let length = |parts: [&Vec<String>; 3]| {
            parts
                .iter()
                .flat_map(|it| it.iter())
                .map(|it| it.len() + 1)
                .sum::<usize>()
        };
        while length([&start, &situation, &outcome]) > room {
            let longest = if situation.len() + 1 >= outcome.len() && !situation.is_empty() {
                &mut situation
            } else {
                &mut outcome
            };
            if longest.pop().is_none() {
                start.truncate(start.len() - 1);
            }
            longest.pop_if(|it| ["and", "with", "not", "of", "is"].contains(&&**it));
        }
        [start, situation, outcome].concat().join("_")
    }

    fn class_of(&self, call: &Operation) -> Vec<String> {
        let owner = &self.problem.catalog.members[call.member].owner;
        match call.kind {
            OperationKind::Constructor => words(&call.name),
            _ if self.has_several_classes => owner
                .rsplit_once('$')
                .map(|it| words(it.1))
                .unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    /// `host` is the file that the tests join. The imports are then its own and the tests' together.
    pub fn file(&self, module: &str, functions: &[Function], host: Option<&str>) -> Rendered {
        let (mut imports, mut lines) = (Imports::new(host), Vec::new());
        let blanks = || [(String::new(), None), (String::new(), None)];
        for (number, function) in functions.iter().enumerate() {
            let own = function
                .lines(&mut imports, &self.taken, self.style.line_length)
                .into_iter();
            lines.extend(
                blanks()
                    .into_iter()
                    .chain(own.map(|(line, check)| (line, Some((number, check))))),
            );
        }
        let mut head = format!(
            "\"\"\"Regression tests of {module}.\"\"\"\n\n{}",
            imports.block(&self.style)
        );
        for (name, source) in HELPERS {
            if lines.iter().any(|it| {
                it.0.trim_start().starts_with(&format!("{name}("))
                    || it.0.contains(&format!("run({name}("))
            }) {
                head += &format!("\n\n\n{source}");
            }
        }
        let head = head.trim_end().lines().map(|it| (it.to_owned(), None));
        Rendered::new(
            head.chain(lines),
            functions.iter().map(|it| it.name.clone()).collect(),
        )
    }

    fn alone(&self, scenario: &Scenario, name: &str) -> Function {
        let body = body::body(
            scenario,
            self.problem,
            &scenario.details.isolation,
            &self.taken,
        );
        Function::new(0, [words("test"), words(name)].concat().join("_"), body)
    }

    /// One test that is no part of the suite, after its imports.
    pub fn snippet(&self, scenario: &Scenario, name: &str) -> String {
        let file = self.file("", &[self.alone(scenario, name)], None);
        file.text
            .lines()
            .skip(2)
            .map(|it| format!("{it}\n"))
            .collect()
    }

    pub fn statements(&self, scenario: &Scenario) -> String {
        self.alone(scenario, "").statements(self.style.line_length)
    }
}
