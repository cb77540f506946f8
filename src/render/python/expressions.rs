//! The source of each statement of a test, and the choice of those that are written in place.

use super::imports::{PLACEHOLDER, RESERVED, has};
use super::literals::{self, display, is_identifier};
use super::wrap::has_operator;
use crate::catalog::python::{Form, Passing, Plan};
use crate::catalog::{Catalog, Operation, OperationKind, Role};
use crate::render::words::words;
use crate::runner::Value;
use crate::suite::Scenario;
use crate::testcase::{Input, Literal, Statement};

/// A longer object gets a line and a name of its own.
const MAX_INLINE_OBJECT: usize = 44;
/// So does a longer operand, as such a line cannot be broken well.
const MAX_INLINE_OPERAND: usize = 24;

/// A part of a test that may differ between the rows of a parametrised one.
#[derive(Clone, PartialEq)]
pub(super) struct Cell {
    pub name: String,
    pub source: String,
}

pub(super) struct Expressions<'a> {
    catalog: &'a Catalog,
    statements: &'a [Statement],
    /// By statement: how often its value is mentioned after it, and its variable if it has one.
    pub uses: Vec<usize>,
    pub variables: Vec<Option<String>>,
    /// By statement: its source, if that is written in place of a variable.
    inlined: Vec<Option<String>>,
    /// Where `⟦` and `⟧` enclose a number, the code has the cell of that number.
    pub cells: Vec<Cell>,
    taken: Vec<String>,
}

/// The width of some code once its names are imported.
pub(super) fn width(code: &str) -> usize {
    PLACEHOLDER.replace_all(code, "$2$3").len()
}

impl<'a> Expressions<'a> {
    /// `taken` are the names that the file may import.
    pub fn new(scenario: &'a Scenario, catalog: &'a Catalog, taken: &[String]) -> Self {
        let statements = &scenario.test.statements[..];
        let mut own = Self {
            uses: scenario.test.use_counts(),
            variables: vec![None; statements.len()],
            inlined: vec![None; statements.len()],
            cells: Vec::new(),
            taken: taken.to_vec(),
            catalog,
            statements,
        };
        let mut is_named = vec![false; statements.len()];
        for check in &scenario.checks {
            let mut pending = vec![&check.value];
            while let Some(value) = pending.pop() {
                pending.extend(value.elements());
                if let Value::Same(earlier) = value {
                    (own.uses[*earlier], is_named[*earlier]) = (own.uses[*earlier] + 1, true);
                }
            }
            own.uses[check.statement] += usize::from(check.at_end && check.value != Value::Message);
            is_named[check.statement] = true;
        }
        for statement in statements
            .iter()
            .filter(|it| it.operation().is_some_and(|id| catalog[id].has_receiver))
        {
            statement
                .uses()
                .take(1)
                .for_each(|receiver| is_named[receiver] = true);
        }
        for (at, is_named) in is_named.into_iter().enumerate() {
            own.inlined[at] = own.in_place(at, is_named || at >= scenario.focus);
        }
        own
    }

    pub fn operation(&self, at: usize) -> Option<(&'a Operation, &'a Plan)> {
        let operation = &self.catalog[self.statements[at].operation()?];
        Some((operation, operation.python.as_deref()?))
    }

    pub fn is_inlined(&self, at: usize) -> bool {
        self.inlined[at].is_some()
    }

    fn in_place(&self, at: usize, is_named: bool) -> Option<String> {
        let Some((operation, plan)) = self.operation(at) else {
            let kind = self.catalog[self.statements[at].ty(self.catalog)].literal;
            return Some(literals::input(kind, self.statements[at].literal()?));
        };
        let is_constant = matches!(operation.kind, OperationKind::Read { is_constant: true });
        let must_be = plan.template.starts_with("lambda")
            || plan.name == "entry"
            || plan.template == "«:tmp_path»";
        let is_splat = || {
            self.users(at).any(|(user, slot)| {
                user.parameters
                    .get(slot)
                    .is_some_and(|it| matches!(it.passing, Passing::Star | Passing::Stars))
            })
        };
        let is_maker =
            operation.role == Role::Maker || matches!(operation.kind, OperationKind::Constructor);
        let may_be = is_maker
            && !is_named
            && self.uses[at] == 1
            && !matches!(plan.form, Form::Statement | Form::Mock);
        if !(must_be || may_be || (is_constant && self.uses[at] > 0)) {
            return None;
        }
        // A variable's name is not known yet, so a mark stands for it.
        let source = self.source(at, &mut |input, _| {
            self.inlined[input]
                .clone()
                .unwrap_or_else(|| format!("‹{input}›"))
        });
        let is_object = !self.catalog[operation.result].java.is_standard();
        let is_operand = self
            .users(at)
            .any(|(user, _)| user.has_receiver && user.callee.is_empty());
        let is_fit = match (is_operand, is_object) {
            (true, _) => width(&source) <= MAX_INLINE_OPERAND,
            // An object may copy what another holds at that moment.
            (false, true) => width(&source) <= MAX_INLINE_OBJECT && !source.contains('‹'),
            (false, false) => true,
        };
        (must_be || is_constant || is_fit || is_splat()).then_some(source)
    }

    /// The plan of each statement that takes a value, with the slot.
    fn users(&self, value: usize) -> impl Iterator<Item = (&'a Plan, usize)> {
        (value..self.statements.len()).flat_map(move |at| {
            let slots = self.statements[at]
                .inputs()
                .iter()
                .enumerate()
                .filter(move |it| *it.1 == Input::of(value));
            slots.filter_map(move |(slot, _)| Some((self.operation(at)?.1, slot)))
        })
    }

    /// The variable of a statement, or its source.
    pub fn mention(&self, at: usize) -> String {
        let mut source = self.inlined[at]
            .clone()
            .or(self.variables[at].clone())
            .unwrap_or_default();
        for (earlier, variable) in self.variables[..at].iter().enumerate() {
            source = source.replace(
                &format!("‹{earlier}›"),
                variable.as_deref().unwrap_or_default(),
            );
        }
        source
    }

    /// The source of a statement that has a line of its own. Its plain inputs become cells.
    pub fn statement(&mut self, at: usize) -> String {
        let mut cells = std::mem::take(&mut self.cells);
        let source = self.source(at, &mut |input, name| match &self.inlined[input] {
            Some(source)
                if !name.is_empty() && !source.contains('‹') && !source.contains(":tmp_path") =>
            {
                cell(&mut cells, name, source)
            }
            _ => self.mention(input),
        });
        self.cells = cells;
        source
    }

    pub fn cell(&mut self, name: &str, source: &str) -> String {
        cell(&mut self.cells, name, source)
    }

    /// `input` gives the source of an input. Its name is empty if the source must be looked into.
    fn source(&self, at: usize, input: &mut dyn FnMut(usize, &str) -> String) -> String {
        let Some((_, plan)) = self.operation(at) else {
            return String::new();
        };
        let inputs = self.statements[at].inputs();
        let given = || {
            plan.parameters
                .iter()
                .zip(inputs)
                .filter_map(|(it, value)| Some((it, value.position()?)))
        };
        match plan.form {
            Form::Elements => {
                let parts: Vec<_> = self.statements[at].uses().map(|it| input(it, "")).collect();
                return elements(plan, parts);
            }
            Form::Record => {
                let parts =
                    given().flat_map(|(key, value)| [literals::text(&key.name), input(value, "")]);
                return display("dict", &Vec::from_iter(parts));
            }
            _ if plan.name == "entry" && !plan.has_receiver => {
                return Vec::from_iter(given().map(|it| input(it.1, ""))).join(": ");
            }
            _ => {}
        }
        let template = plan.template.replace("$c", &format!("{}($a)", plan.callee));
        let mut parts = template.split('$');
        let mut source = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (hole, rest) = part.split_at(1 + usize::from(part.starts_with('s')));
            let slot = hole.trim_start_matches('s').parse::<usize>().ok();
            source += &match slot
                .and_then(|it| Some((&plan.parameters[it].name, inputs[it].position()?)))
            {
                Some((_, value)) if hole.starts_with('s') => self.as_text(value, input),
                Some((_, value)) if source.ends_with('[') && self.is_slice(value) => {
                    self.slice(value)
                }
                Some((name, value)) => {
                    let is_enclosed = source.ends_with(['(', '[', '='])
                        || source.ends_with(", ")
                        || source.ends_with(": ");
                    match self.inlined[value].as_deref() {
                        Some(own) if !is_enclosed && has_operator(own) => {
                            format!("({})", input(value, ""))
                        }
                        _ => input(value, if name.is_empty() { "value" } else { name }),
                    }
                }
                None if hole == "a" => self.arguments(plan, inputs, input),
                None => format!("${hole}").replace("$r", "‹result›"),
            };
            source += rest;
        }
        match &*source {
            "lambda: []" => "list".into(),
            "lambda: {}" => "dict".into(),
            _ => source,
        }
    }

    fn as_text(&self, value: usize, input: &mut dyn FnMut(usize, &str) -> String) -> String {
        match self.statements[value].literal() {
            Some(Literal::Float(number)) if number.is_finite() => format!("\"{number:?}\""),
            _ => format!("str({})", input(value, "")),
        }
    }

    fn is_slice(&self, at: usize) -> bool {
        let is_plain = self.statements[at]
            .uses()
            .all(|it| self.statements[it].literal().is_some());
        self.is_inlined(at)
            && is_plain
            && self
                .operation(at)
                .is_some_and(|it| it.1.template.starts_with("slice("))
    }

    fn slice(&self, at: usize) -> String {
        let bounds: Vec<_> = self.statements[at]
            .uses()
            .map(|it| self.mention(it))
            .collect();
        match bounds.iter().any(|it| it.contains('«')) {
            true => self.mention(at),
            false => bounds.join(":").replace("None", ""),
        }
    }

    fn arguments(
        &self,
        plan: &Plan,
        inputs: &[Input],
        input: &mut dyn FnMut(usize, &str) -> String,
    ) -> String {
        let (mut positional, mut keywords, mut has_gap) = (Vec::new(), Vec::new(), false);
        for (parameter, given) in plan.parameters.iter().zip(inputs) {
            let (name, is_positional) = (
                &parameter.name,
                matches!(parameter.passing, Passing::Position | Passing::Star),
            );
            has_gap |= is_positional && given.position().is_none();
            let Some(value) = given.position().filter(|_| !(is_positional && has_gap)) else {
                continue;
            };
            let is_display = self.is_inlined(value)
                && self
                    .operation(value)
                    .is_some_and(|it| it.1.form == Form::Elements);
            let parts = || self.statements[value].uses();
            match parameter.passing {
                Passing::Position => positional.push(input(value, name)),
                Passing::Keyword => keywords.push(format!("{name}={}", input(value, name))),
                Passing::Star if is_display => {
                    positional.extend(parts().map(|it| input(it, "value")))
                }
                Passing::Star => positional.push(format!("*{}", input(value, ""))),
                Passing::Stars => keywords.extend(
                    match parts()
                        .map(|it| self.keyword(it))
                        .collect::<Option<Vec<_>>>()
                    {
                        Some(pairs) if is_display => Vec::from_iter(
                            pairs
                                .into_iter()
                                .map(|(key, it)| format!("{key}={}", input(it, &key))),
                        ),
                        _ => vec![format!("**{}", input(value, ""))],
                    },
                ),
                Passing::Hole | Passing::Attribute | Passing::Answer => {}
            }
        }
        [positional, keywords].concat().join(", ")
    }

    /// The key and the value of a dictionary's entry, if the key could be written as a keyword.
    fn keyword(&self, entry: usize) -> Option<(String, usize)> {
        let mut parts = self.statements[entry].uses();
        let Literal::Text(key) = self.statements[parts.next()?].literal()? else {
            return None;
        };
        Some((String::from_utf16_lossy(key), parts.next()?)).filter(|it| is_identifier(&it.0))
    }

    /// Gives a statement a variable, which is named for its role or else for its class.
    pub fn name(&mut self, at: usize, is_focus: bool) -> String {
        let Some((operation, _)) = self.operation(at) else {
            return String::new();
        };
        let ty = &self.catalog[operation.result];
        let role = self.users(at).find_map(|(user, slot)| {
            Some(user.parameters.get(slot)?.name.trim_matches('_'))
                .filter(|it| it.len() > 2 && *it != "self")
        });
        let mut own = words(&ty.simple_name);
        own.drain(..own.len().saturating_sub(2));
        let is_made = matches!(operation.kind, OperationKind::Constructor);
        let wishes = [
            (is_focus && !is_made).then(|| "result".to_owned()),
            role.filter(|_| ty.java.is_standard() || operation.is_stub())
                .map(String::from),
            Some(own.join("_")),
            role.map(String::from),
            Some(format!("other_{}", own.last().map_or("value", |it| it)))
                .filter(|_| self.variables.contains(&Some(own.join("_")))),
        ];
        let name = self.claim(&Vec::from_iter(wishes.into_iter().flatten()));
        self.variables[at].insert(name).clone()
    }

    /// The first of some names that is free, or else the first with a number.
    pub fn claim(&mut self, wishes: &[String]) -> String {
        let stem = wishes
            .iter()
            .find(|it| is_identifier(it))
            .map_or("value", |it| it);
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let is_free = |it: &String| {
            is_identifier(it) && it.len() > 1 && !has(RESERVED, it) && !self.taken.contains(it)
        };
        let name = wishes
            .iter()
            .cloned()
            .chain(
                [format!("the_{stem}")]
                    .into_iter()
                    .filter(|_| !self.variables.contains(&Some(stem.into()))),
            )
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default();
        self.taken.push(name.clone());
        name
    }
}

fn cell(cells: &mut Vec<Cell>, name: &str, source: &str) -> String {
    cells.push(Cell {
        name: name.into(),
        source: source.into(),
    });
    format!("⟦{}⟧", cells.len() - 1)
}

fn elements(plan: &Plan, mut parts: Vec<String>) -> String {
    // Linters object to an element or a key that a display repeats. The last entry for a key wins.
    let key = |part: &String| {
        if plan.name == "dict" {
            part.split(": ").next().map(String::from)
        } else {
            Some(part.clone())
        }
    };
    if ["set", "frozenset", "dict"].contains(&&*plan.name) {
        for at in (0..parts.len()).rev() {
            if let Some(first) = parts[..at].iter().position(|it| key(it) == key(&parts[at])) {
                parts[first] = parts.remove(at);
            }
        }
    }
    match &*plan.name {
        "set" | "tuple" => display(&plan.name, &parts),
        "frozenset" | "deque" if parts.is_empty() => plan.template.replace("[$*]", ""),
        _ => plan.template.replace("$*", &parts.join(", ")),
    }
}
