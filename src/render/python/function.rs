//! A test function, which may stand for several tests that differ only in their values.

use std::collections::BTreeSet;

use super::body::{Body, Code};
use super::imports::{Imports, RESERVED, has};
use super::literals::is_identifier;
use super::wrap::{can_wrap, has_operator, wrapped};

const INDENT: &str = "    ";
/// Fewer tests than this read better apart, each with its own name.
const MIN_ROWS: usize = 3;
const MAX_COLUMNS: usize = 5;
/// A row with more than this would take several lines.
const MAX_ROW_WIDTH: usize = 76;

pub(in crate::render) struct Function {
    /// The numbers of the draft's tests that it stands for.
    pub entries: Vec<usize>,
    pub name: String,
    bodies: Vec<Body>,
}

impl Function {
    pub(super) fn new(entry: usize, name: String, body: Body) -> Self {
        Self {
            entries: vec![entry],
            name,
            bodies: vec![body],
        }
    }

    /// Joins those functions that `may_fold` allows and that differ only in their cells.
    pub fn fold(functions: Vec<Self>, may_fold: impl Fn(usize) -> bool) -> Vec<Self> {
        let mut groups: Vec<Vec<Self>> = Vec::new();
        let is_fit = |it: &Self| {
            let cells = it.bodies[0]
                .cells
                .iter()
                .map(|cell| super::expressions::width(&cell.source) + 2);
            may_fold(it.entries[0]) && cells.sum::<usize>() <= MAX_ROW_WIDTH
        };
        for function in functions {
            let is_alike = |group: &&mut Vec<Self>| {
                is_fit(&group[0])
                    && is_fit(&function)
                    && group[0].bodies[0].is_like(&function.bodies[0])
            };
            match groups.iter_mut().find(is_alike) {
                Some(group) => group.push(function),
                None => groups.push(vec![function]),
            }
        }
        let mut folded: Vec<_> = groups.into_iter().flat_map(Self::joined).collect();
        folded.sort_by_key(|it| it.entries[0]);
        folded
    }

    fn joined(group: Vec<Self>) -> Vec<Self> {
        let whole = Self {
            entries: group.iter().map(|it| it.entries[0]).collect(),
            name: String::new(),
            bodies: group.iter().map(|it| it.bodies[0].clone()).collect(),
        };
        match group.len() >= MIN_ROWS && (1..=MAX_COLUMNS).contains(&whole.columns().len()) {
            true => vec![whole],
            false => group,
        }
    }

    /// The numbers of the cells that differ between its rows.
    fn columns(&self) -> Vec<usize> {
        let first = &self.bodies[0].cells;
        let varies = |&at: &usize| {
            self.bodies
                .iter()
                .any(|it| it.cells[at].source != first[at].source)
        };
        (0..first.len()).filter(varies).collect()
    }

    /// The names of its columns, by the numbers of their cells.
    fn column_names(&self, taken: &[String]) -> Vec<(usize, String)> {
        let code = format!(
            "{:?}",
            Vec::from_iter(self.bodies[0].lines.iter().map(|it| it.0.texts()))
        );
        let mut named: Vec<(usize, String)> = Vec::new();
        for at in self.columns() {
            let own = self.bodies[0].cells[at].name.trim_matches('_');
            let wishes = [own.to_owned(), format!("{own}_value")]
                .into_iter()
                .chain((2..).map(|it| format!("value_{it}")));
            let is_free = |name: &String| {
                is_identifier(name)
                    && name != "l"
                    && !has(RESERVED, name)
                    && !taken.contains(name)
                    && named.iter().all(|it| it.1 != *name)
                    && !code.contains(&format!("\"{name} = "))
            };
            let name = wishes.into_iter().find(is_free).unwrap_or_default();
            named.push((at, name));
        }
        named
    }

    /// Its source, each line with the check that it stands for.
    pub(super) fn lines(
        &self,
        imports: &mut Imports,
        taken: &[String],
        width: usize,
    ) -> Vec<(String, Option<usize>)> {
        let (body, columns) = (&self.bodies[0], self.column_names(taken));
        let mut fixtures = BTreeSet::new();
        let mut resolve = |code: &str| {
            let mut code = code.to_owned();
            for (at, cell) in body.cells.iter().enumerate() {
                let source = columns
                    .iter()
                    .find(|it| it.0 == at)
                    .map_or(&cell.source, |it| &it.1);
                code = code.replace(&format!("⟦{at}⟧"), source);
            }
            fixtures.extend(
                ["monkeypatch", "tmp_path"]
                    .into_iter()
                    .filter(|it| code.contains(&format!("«:{it}»"))),
            );
            imports.resolve(&code)
        };
        let mut heading: Vec<_> = body
            .decorators
            .iter()
            .flat_map(|it| wrapped(&resolve(it), "", width))
            .collect();
        let mut statements = Vec::new();
        let mut variables = Variables(format!(
            "{:?} {columns:?}",
            Vec::from_iter(body.lines.iter().map(|it| it.0.texts()))
        ));
        for (code, check) in &body.lines {
            let own = code.resolved(&mut resolve).laid_out(&mut variables, width);
            statements.extend(own.into_iter().map(|it| (it, *check)));
        }
        if !columns.is_empty() {
            heading.extend(self.rows(&columns, &mut resolve, width));
        }
        let parameters: Vec<_> = columns.iter().map(|it| &*it.1).chain(fixtures).collect();
        heading.extend(wrapped(
            &format!("def {}({}):", self.name, parameters.join(", ")),
            "",
            width,
        ));
        heading
            .into_iter()
            .map(|it| (it, None))
            .chain(statements)
            .collect()
    }

    fn rows(
        &self,
        columns: &[(usize, String)],
        resolve: &mut dyn FnMut(&str) -> String,
        width: usize,
    ) -> Vec<String> {
        let tuple = |parts: Vec<String>| {
            if parts.len() == 1 {
                parts.concat()
            } else {
                format!("({})", parts.join(", "))
            }
        };
        let mut lines = vec![resolve("@«pytest:mark».parametrize(")];
        let names = tuple(columns.iter().map(|it| format!("\"{}\"", it.1)).collect());
        lines.extend(wrapped(&format!("{names},"), INDENT, width));
        lines.push(format!("{INDENT}["));
        let mut seen = BTreeSet::new();
        for body in &self.bodies {
            let row = resolve(&tuple(
                columns
                    .iter()
                    .map(|it| body.cells[it.0].source.clone())
                    .collect(),
            ));
            if seen.insert(row.clone()) {
                lines.extend(wrapped(&format!("{row},"), &INDENT.repeat(2), width));
            }
        }
        lines.extend([format!("{INDENT}],"), ")".into()]);
        lines
    }

    /// The statements alone.
    pub fn statements(&self, width: usize) -> String {
        let lines = self.lines(&mut Imports::new(None), &[], width).into_iter();
        lines
            .filter_map(|(line, _)| Some(format!("{}\n", line.strip_prefix(INDENT)?)))
            .collect()
    }
}

/// Hands out names for the parts of long lines. It holds all the words that the test has.
struct Variables(String);

impl Variables {
    fn claim(&mut self, wishes: [&str; 2]) -> String {
        let all = wishes
            .map(String::from)
            .into_iter()
            .chain((2..).map(|it| format!("{}_{it}", wishes[0])));
        let is_free = |name: &String| {
            !self
                .0
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(|it| it == name)
        };
        let name = all.into_iter().find(is_free).unwrap_or_default();
        self.0 += &format!(" {name}");
        name
    }
}

impl Body {
    fn is_like(&self, other: &Self) -> bool {
        let codes = |body: &Self| Vec::from_iter(body.lines.iter().map(|it| it.0.clone()));
        self.decorators == other.decorators
            && self.cells.len() == other.cells.len()
            && codes(self) == codes(other)
    }
}

impl Code {
    fn texts(&self) -> Vec<&str> {
        match self {
            Self::Blank => Vec::new(),
            Self::Plain(_, code) => vec![code],
            Self::Assert {
                value, expected, ..
            } => vec![value, expected],
            Self::Raises { rest, .. } => vec![rest],
        }
    }

    fn resolved(&self, resolve: &mut dyn FnMut(&str) -> String) -> Self {
        match self {
            Self::Blank => Self::Blank,
            Self::Plain(level, code) => Self::Plain(*level, resolve(code)),
            Self::Assert {
                before,
                value,
                relation,
                expected,
            } => Self::Assert {
                before: resolve(before),
                value: resolve(value),
                relation: relation.clone(),
                expected: resolve(expected),
            },
            Self::Raises {
                exception,
                pattern,
                rest,
            } => Self::Raises {
                exception: resolve(&format!("«pytest:raises»({exception}")),
                pattern: pattern.as_deref().map(&mut *resolve),
                rest: resolve(rest),
            },
        }
    }

    fn laid_out(self, variables: &mut Variables, width: usize) -> Vec<String> {
        let fits = |code: &str| INDENT.len() + code.len() <= width;
        let mut lines = Vec::new();
        let mut hoist = |source: &str, wishes| {
            let name = variables.claim(wishes);
            lines.extend(wrapped(&format!("{name} = {source}"), INDENT, width));
            name
        };
        let (level, code) = match self {
            Self::Blank => return vec![String::new()],
            Self::Plain(level, code) => (level, code),
            Self::Raises {
                exception,
                mut pattern,
                mut rest,
            } => {
                let line = |pattern: &Option<String>, rest: &str| {
                    format!(
                        "with {exception}{}){rest}:",
                        pattern
                            .as_ref()
                            .map_or(String::new(), |it| format!(", match={it}"))
                    )
                };
                if !fits(&line(&pattern, &rest)) {
                    pattern = pattern.map(|it| hoist(&it, ["message", "pattern"]));
                }
                if let Some((start, manager)) = rest
                    .split_once(", ")
                    .filter(|_| !fits(&line(&pattern, &rest)))
                {
                    rest = format!("{start}, {}", hoist(manager, ["manager", "context"]));
                }
                (0, line(&pattern, &rest))
            }
            Self::Assert {
                before,
                mut value,
                relation,
                mut expected,
            } => {
                let line = |value: &str, expected: &str| {
                    format!("assert {before}{value}{relation}{expected}")
                };
                let is_variable = is_identifier(&value)
                    || (value.len() < 30 && !value.contains('(') && !has_operator(&value));
                if !fits(&line(&value, &expected)) && !is_variable {
                    value = hoist(&value, ["result", "actual"]);
                }
                if relation == " == " && !can_wrap(&line(&value, &expected), INDENT.len(), width) {
                    expected = hoist(&expected, ["expected", "wanted"]);
                }
                (
                    0,
                    line(&value, &expected).replace(
                        &format!("assert ({value}) is"),
                        &if is_identifier(&value) {
                            format!("assert {value} is")
                        } else {
                            format!("assert ({value}) is")
                        },
                    ),
                )
            }
        };
        lines.extend(wrapped(&code, &INDENT.repeat(level + 1), width));
        lines
    }
}
