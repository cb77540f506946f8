//! The part of a subject that a run is about: some methods, or some lines.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{ChosenClass, Criteria};
use crate::project::bytecode::{Bytecode, Method};
use crate::source::Language;
use crate::subject::class::is_local;
use crate::subject::code;
use crate::{Error, Result, paths};

/// How many lines may lie between a method's first statement and the start of its declaration.
const MAX_HEADING: u32 = 12;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Scope {
    /// The methods to search, each written as `a.B.name(I)V`.
    pub methods: BTreeSet<String>,
    pub lines: BTreeSet<u32>,
    /// The code has changed, so a test that already runs it is not enough.
    pub is_change: bool,
}

/// A source file, or one line of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SourceLocation {
    pub file: PathBuf,
    pub line: Option<u32>,
}

impl Scope {
    /// Whether there is no code to search, and so only earlier tests to rerun.
    pub fn is_empty(&self) -> bool {
        self.methods.is_empty() && self.lines.is_empty()
    }

    pub fn has(&self, method: &code::Method, line: u32) -> bool {
        self.lines.contains(&line)
            || (!self.methods.is_empty() && self.methods.contains(&method.key()))
    }

    /// Aims at a line or, if that has no code, at the statement or the declaration that it is part of.
    fn add_line(&mut self, line: u32, methods: &[(&str, &Method)]) -> bool {
        if methods.iter().any(|it| it.1.lines.contains(&line)) {
            self.lines.insert(line);
            return true;
        }
        // A constructor's lines include those of the fields, wherever they stand.
        let spans = methods.iter().filter(|it| !it.1.signature.starts_with('<'));
        let around = spans
            .filter(|it| it.1.lines.last() > Some(&line))
            .filter_map(|it| it.1.lines.range(..line).next_back());
        if let Some(&before) = around.max() {
            self.lines.insert(before);
            return true;
        }
        let following = methods
            .iter()
            .filter(|it| !it.1.is_synthetic)
            .filter_map(|it| Some((*it.1.lines.range(line..=line + MAX_HEADING).next()?, it)));
        following
            .min_by_key(|it| it.0)
            .map(|(_, it)| self.methods.insert(key(it.0, it.1)))
            .is_some()
    }

    /// Adds the code that a test can reach only through the chosen methods: lambdas, private
    /// methods and local classes.
    fn add_helpers(&mut self, methods: &[(&str, &Method)]) {
        let mut open: Vec<_> = methods
            .iter()
            .filter(|it| self.methods.contains(&key(it.0, it.1)))
            .collect();
        while let Some((_, caller)) = open.pop() {
            for helper @ (class, method) in methods {
                let is_called = caller.calls.iter().any(|call| {
                    call.owner == *class
                        && (is_local(class)
                            || call.signature == method.signature
                                && (method.is_private || method.is_synthetic))
                });
                open.extend(
                    (is_called && self.methods.insert(key(class, method))).then_some(helper),
                );
            }
        }
    }
}

pub(super) fn key(class: &str, method: &Method) -> String {
    format!("{class}.{}", method.signature)
}

impl SourceLocation {
    /// None unless the text names a source file, as in `Ledger.java:42`.
    pub fn parse(text: &str) -> Option<Self> {
        let numbered = text
            .trim()
            .rsplit_once(':')
            .and_then(|(file, line)| Some((file, Some(line.parse().ok()?))));
        let (file, line) = numbered.unwrap_or((text.trim(), None));
        Language::of(file.as_ref()).map(|_| Self {
            file: paths::canonical(file.as_ref()),
            line,
        })
    }

    fn holds(&self, choice: &ChosenClass, bytecode: &Bytecode) -> bool {
        let implied = || {
            let package = crate::subject::class::package_of(&choice.class).replace('.', "/");
            Some(PathBuf::from(package).join(bytecode.0.get(&choice.class)?.source_name.as_ref()?))
        };
        match &choice.source {
            Some(source) => source.ends_with(&self.file),
            None => implied().is_some_and(|it| it.ends_with(&self.file) || self.file.ends_with(it)),
        }
    }
}

/// Keeps the classes that have one of the requested methods or locations, and sets their scopes to
/// those.
pub(super) fn narrow(
    mut choices: Vec<ChosenClass>,
    criteria: &Criteria,
    bytecode: &Bytecode,
) -> Result<Vec<ChosenClass>> {
    let mut whole = criteria.beside_places.clone();
    for place in &criteria.places {
        let mut found = false;
        let mut own: Vec<_> = choices
            .iter_mut()
            .filter(|it| place.holds(it, bytecode))
            .collect();
        let name = place.file.display();
        if own.is_empty() {
            return Err(Error::Usage(format!(
                "no class was compiled from {name}\n  name a source file of the main code"
            )));
        }
        // A file may hold several classes, and one with code on the very line is the one meant.
        let has_line = |choice: &ChosenClass| {
            place.line.is_some_and(|line| {
                bytecode
                    .methods(&choice.class)
                    .any(|it| it.1.lines.contains(&line))
            })
        };
        if own.iter().any(|it| has_line(it)) {
            own.retain(|it| has_line(it));
        }
        for choice in own {
            let mut scope = choice.scope.clone().unwrap_or_default();
            match place.line {
                Some(line)
                    if scope
                        .add_line(line, &bytecode.methods(&choice.class).collect::<Vec<_>>()) =>
                {
                    (choice.scope, choice.is_named) = (Some(scope), true)
                }
                Some(_) => continue,
                None => drop(whole.insert(choice.class.clone())),
            }
            found = true;
        }
        if !found {
            return Err(Error::Usage(format!(
                "line {} of {name} is in no method\n  give a line of a method's body, in classes compiled with line numbers",
                place.line.unwrap_or(0)
            )));
        }
    }
    if !criteria.places.is_empty() {
        choices.retain(|it| it.scope.is_some() || whole.contains(&it.class));
    }
    for requested in &criteria.methods {
        add_method(requested.trim(), &mut choices, bytecode)?;
    }
    choices.retain(|it| it.scope.is_some() || criteria.methods.is_empty());
    for choice in &mut choices {
        let methods: Vec<_> = bytecode.methods(&choice.class).collect();
        choice
            .scope
            .iter_mut()
            .for_each(|it| it.add_helpers(&methods));
    }
    Ok(choices)
}

/// Adds every overload of a method to the scopes. `requested` is `name`, `Class#name` or
/// `Class.name`.
fn add_method(requested: &str, choices: &mut [ChosenClass], bytecode: &Bytecode) -> Result<()> {
    let bare = requested
        .split('(')
        .next()
        .unwrap_or_default()
        .replace("::", "#");
    let (owner, name) = bare.rsplit_once(['#', '.']).unwrap_or(("", &bare));
    let (mut names, mut found) = (BTreeSet::new(), false);
    for choice in choices {
        for (class, method) in bytecode.methods(&choice.class) {
            let dotted = format!(".{}", class.replace('$', "."));
            if !owner.is_empty() && !dotted.ends_with(&format!(".{}", owner.replace('$', "."))) {
                continue;
            }
            names.insert(method.name());
            if method.name() == name
                || (method.name() == "<init>" && dotted.ends_with(&format!(".{name}")))
            {
                choice
                    .scope
                    .get_or_insert_default()
                    .methods
                    .insert(key(class, method));
                (choice.is_named, found) = (true, true);
            }
        }
    }
    let nearest = names
        .into_iter()
        .map(|it| (strsim::osa_distance(it, name), it))
        .min()
        .filter(|it| it.0 <= 1 + name.len() / 3);
    let next_step = nearest.map_or("give a name, or Class#name".into(), |nearest| {
        format!("did you mean {}?", nearest.1)
    });
    found.then_some(()).ok_or_else(|| {
        Error::Usage(format!(
            "none of the chosen classes has a method {requested}\n  {next_step}"
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_without_code_stands_for_its_statement_or_for_the_method_that_it_declares() {
        let method = |signature: &str, lines: &[u32]| Method {
            signature: signature.into(),
            lines: lines.iter().copied().collect(),
            ..Method::default()
        };
        let (constructor, first, second) = (
            method("<init>()V", &[2, 90]),
            method("a()V", &[10, 14]),
            method("b()V", &[20]),
        );
        let mut scope = Scope::default();

        let found = [12, 19, 50].map(|line| {
            scope.add_line(line, &[("C", &constructor), ("C", &first), ("C", &second)])
        });

        assert_eq!(found, [true, true, false]);
        assert_eq!(
            (scope.lines, scope.methods),
            ([10].into(), ["C.b()V".into()].into())
        );
    }
}
