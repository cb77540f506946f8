//! What a model is told about a subject.

use std::collections::BTreeSet;

use super::Variables;
use super::excerpt::{Source, fitting, tokens_in};
use super::prompts::framework_variables;
use crate::catalog::{Catalog, Operation, OperationKind, TypeId};
use crate::java::source::{ClassName, SourceType};
use crate::java::types::STRING;
use crate::project::Index;
use crate::render::Framework;
use crate::search::Problem;
use crate::source::syntax::last_part;
use crate::subject::Subject;

const MAX_MAKERS: usize = 3;
const MAX_SUBTYPES: usize = 6;
/// More methods than this in one request get one test each, whatever the budget.
const MAX_METHODS: usize = 12;

pub(crate) struct Context {
    pub source: Option<Source>,
    facts: Variables,
    methods: Vec<Method>,
    examples: Vec<String>,
}

/// One method or constructor that a test can call.
struct Method {
    name: String,
    signature: String,
    makers: Vec<String>,
    subtypes: Vec<String>,
    call_start: Option<CallStart>,
}

/// The start of a call, for a model to finish.
#[derive(Clone)]
pub(crate) struct CallStart {
    pub method: String,
    pub call: String,
    /// Declares the call's receiver, which the reader then makes up.
    pub declaration: String,
}

impl Context {
    /// `examples` are test methods of the project.
    pub fn new(
        subject: &Subject,
        problem: &Problem,
        index: &Index,
        framework: Framework,
        source: Option<&str>,
        examples: Vec<String>,
    ) -> Self {
        let catalog = &problem.catalog;
        let writer = SignatureWriter {
            problem,
            package: format!("{}.", subject.test_package),
        };
        let mut seen = BTreeSet::new();
        let own = catalog
            .targets
            .iter()
            .map(|&id| &catalog[id])
            .filter(|it| it.is_declared_in_subject && seen.insert(it.member));
        let method = |operation: &Operation| {
            let needed = || {
                operation.inputs.iter().copied().filter(|&ty| {
                    catalog[ty]
                        .java
                        .class_name()
                        .is_some_and(|it| !it.starts_with("java."))
                })
            };
            Method {
                name: operation.name.clone(),
                signature: writer.signature(operation),
                makers: needed().flat_map(|it| writer.makers(it)).collect(),
                subtypes: needed()
                    .filter_map(|it| writer.subtypes(it, index))
                    .collect(),
                call_start: writer.call_start(operation),
            }
        };
        let facts = [
            ("class", writer.class(&subject.name)),
            ("package", subject.test_package.clone()),
            ("java", subject.release.to_string()),
        ];
        Self {
            source: source.and_then(Source::new),
            facts: facts
                .into_iter()
                .chain(framework_variables(framework))
                .collect(),
            methods: own.map(method).collect(),
            examples,
        }
    }

    /// A module's source says all that a test needs, so nothing is added to it but its functions' names.
    pub fn of_python(
        subject: &Subject,
        problem: &Problem,
        version: &str,
        source: Option<&str>,
    ) -> Self {
        let catalog = &problem.catalog;
        let own = catalog
            .targets
            .iter()
            .map(|&id| &catalog[id])
            .filter(|it| it.is_declared_in_subject && !it.has_better_route);
        let method = |operation: &Operation| {
            let member = &catalog.members[operation.member];
            let parameters = operation
                .python
                .iter()
                .flat_map(|it| &it.parameters)
                .map(|it| &*it.name);
            Method {
                name: member.name.clone(),
                signature: format!(
                    "{}.{}({})",
                    member.owner.replace('$', "."),
                    member.name,
                    Vec::from_iter(parameters).join(", ")
                ),
                makers: Vec::new(),
                subtypes: Vec::new(),
                call_start: None,
            }
        };
        let facts = [
            ("class", subject.name.clone()),
            ("python", version.into()),
            ("framework", "pytest".into()),
        ];
        Self {
            source: source.map(Source::in_python),
            facts: facts.into(),
            methods: own.map(method).collect(),
            examples: Vec::new(),
        }
    }

    /// The names of the methods, in groups that each fit one request. Those with most branches come first.
    pub fn method_groups(&self, tokens: usize, problem: &Problem) -> Vec<Vec<String>> {
        let code = &problem.code;
        let mut seen = BTreeSet::new();
        let mut names: Vec<_> = self
            .methods
            .iter()
            .map(|it| it.name.clone())
            .filter(|it| seen.insert(it.clone()))
            .collect();
        names.sort_by_cached_key(|name| {
            std::cmp::Reverse(
                code.goals
                    .iter()
                    .filter(|it| code.methods[it.method].name == *name)
                    .count(),
            )
        });
        let source = self
            .source
            .as_ref()
            .filter(|it| !it.fits_whole(source_share(tokens)));
        let mut parts: Vec<(usize, Vec<String>)> = Vec::new();
        for name in names {
            let cost = source.map_or(0, |it| it.cost_of(&name));
            match parts.last_mut() {
                Some((used, part))
                    if *used + cost <= source_share(tokens) * 2 / 3 && part.len() < MAX_METHODS =>
                {
                    *used += cost;
                    part.push(name);
                }
                _ => parts.push((cost, vec![name])),
            }
        }
        parts.into_iter().map(|it| it.1).collect()
    }

    pub fn call_starts(&self) -> Vec<CallStart> {
        self.methods
            .iter()
            .filter_map(|it| it.call_start.clone())
            .collect()
    }

    /// What to say about some methods. It leaves a quarter of the tokens for the question.
    pub fn about(&self, names: &[String], tokens: usize, is_numbered: bool) -> Variables {
        let (chosen, others): (Vec<_>, Vec<_>) =
            self.methods.iter().partition(|it| names.contains(&it.name));
        let source = self
            .source
            .as_ref()
            .map(|it| it.excerpt(names, source_share(tokens), is_numbered))
            .unwrap_or_default();
        let is_whole = self
            .source
            .as_ref()
            .is_some_and(|it| it.fits_whole(source_share(tokens)));
        let mut left = (tokens * 3 / 4).saturating_sub(tokens_in(&source));
        let mut take = |items: Vec<&String>, share: usize| {
            let mut seen = BTreeSet::new();
            let text = fitting(
                items.into_iter().filter(|it| seen.insert(*it)),
                left / share,
            );
            left -= tokens_in(&text).min(left);
            text
        };
        let signatures = chosen
            .iter()
            .chain(&others)
            .filter(|_| !is_whole)
            .map(|it| &it.signature);
        let shown: Vec<_> = names
            .iter()
            .map(|name| {
                if name == "<init>" {
                    "the constructors"
                } else {
                    name
                }
            })
            .collect();
        let mut variables = self.facts.clone();
        variables.extend([
            ("methods", shown.join(", ")),
            ("signatures", take(signatures.collect(), 2)),
            (
                "makers",
                take(chosen.iter().flat_map(|it| &it.makers).collect(), 2),
            ),
            (
                "subtypes",
                take(chosen.iter().flat_map(|it| &it.subtypes).collect(), 3),
            ),
            ("examples", take(self.examples_for(names), 1)),
            ("source", source),
        ]);
        variables
    }

    fn examples_for(&self, names: &[String]) -> Vec<&String> {
        let mut examples: Vec<_> = self.examples.iter().collect();
        examples.sort_by_key(|it| !names.iter().any(|name| it.contains(name)));
        examples.truncate(3);
        examples
    }

    /// Fits the lines of a question into its share of the tokens.
    pub fn question<T: AsRef<str>>(items: impl IntoIterator<Item = T>, tokens: usize) -> String {
        fitting(items, tokens / 8)
    }
}

fn source_share(tokens: usize) -> usize {
    tokens / 2
}

/// Writes types and members briefly.
struct SignatureWriter<'a> {
    problem: &'a Problem,
    package: String,
}

impl SignatureWriter<'_> {
    fn catalog(&self) -> &Catalog {
        &self.problem.catalog
    }

    /// A type as a test in the subject's package would write it without imports.
    fn plain(&self, ty: Option<&SourceType>) -> String {
        let shortened = |class: &ClassName| match class.package() {
            package if package == "java.lang" || package == self.package.trim_end_matches('.') => {
                class.path().to_owned()
            }
            _ => class.to_string(),
        };
        ty.map(|ty| ty.to_java(&shortened)).unwrap_or_default()
    }

    fn class(&self, binary_name: &str) -> String {
        let name = ClassName::top_level(binary_name);
        self.plain(Some(
            &ClassName::new(name.package(), &name.path().replace('$', ".")).into(),
        ))
    }

    fn ty(&self, id: TypeId) -> String {
        let ty = &self.catalog()[id];
        match &ty.source_type {
            Some(source) => self.plain(Some(source)),
            None => ty.simple_name.clone(),
        }
    }

    fn signature(&self, operation: &Operation) -> String {
        let Problem { hints, code, .. } = self.problem;
        let parameter = |(slot, &ty): (usize, &TypeId)| match hints
            .parameter(operation, slot, code)
            .and_then(|it| it.name.as_ref())
        {
            Some(name) => format!("{} {name}", self.ty(ty)),
            None => self.ty(ty),
        };
        let parameters: Vec<_> = operation
            .inputs
            .iter()
            .enumerate()
            .skip(operation.has_receiver.into())
            .map(parameter)
            .collect();
        let (owner, result, name) = (
            self.plain(operation.owner_type.as_ref()),
            self.ty(operation.result),
            &operation.name,
        );
        let modifier = if operation.has_receiver {
            ""
        } else {
            "static "
        };
        match operation.kind {
            OperationKind::Constructor => format!("new {owner}({})", parameters.join(", ")),
            OperationKind::Method => format!(
                "{modifier}{result} {owner}.{name}({})",
                parameters.join(", ")
            ),
            _ => format!("{modifier}{result} {owner}.{name}"),
        }
    }

    fn makers(&self, ty: TypeId) -> Vec<String> {
        let catalog = self.catalog();
        let mut makers: Vec<_> = catalog[ty].makers.iter().map(|it| &catalog[it.0]).collect();
        makers.retain(|maker| {
            matches!(
                maker.kind,
                OperationKind::Constructor | OperationKind::Method | OperationKind::Read { .. }
            )
        });
        makers.sort_by_key(|it| (it.is_internal, it.height));
        makers
            .into_iter()
            .take(MAX_MAKERS)
            .map(|it| self.signature(it))
            .collect()
    }

    fn subtypes(&self, ty: TypeId, index: &Index) -> Option<String> {
        let mut names = index.subtypes(self.catalog()[ty].java.class_name()?);
        names.retain(|name| {
            index.get(name).is_some_and(|it| it.is_public)
                && !last_part(name).starts_with(char::is_numeric)
        });
        let names: Vec<_> = names
            .iter()
            .take(MAX_SUBTYPES)
            .map(|it| self.class(it))
            .collect();
        (!names.is_empty()).then(|| format!("{}: {}", self.ty(ty), names.join(", ")))
    }

    /// Only text is worth asking a small model for. The search finds numbers by itself.
    fn call_start(&self, operation: &Operation) -> Option<CallStart> {
        let first =
            &self.catalog()[*operation.inputs.get(usize::from(operation.has_receiver))?].java;
        let (owner, name) = (self.plain(operation.owner_type.as_ref()), &operation.name);
        let variable = last_part(&owner).to_lowercase() + "1";
        let call = match (&operation.kind, operation.has_receiver) {
            _ if !first.is(STRING) && !first.is("java.lang.CharSequence") => return None,
            (OperationKind::Constructor, false) => format!("new {owner}"),
            (OperationKind::Method, false) => format!("{owner}.{name}"),
            (OperationKind::Method, true) => format!("{variable}.{name}"),
            _ => return None,
        };
        let check = match self.ty(operation.result).as_str() {
            "void" => "",
            "boolean" => "assertTrue(",
            _ => "assertNotNull(",
        };
        Some(CallStart {
            method: name.clone(),
            call: format!("{check}{call}(\""),
            declaration: format!("{owner} {variable};"),
        })
    }
}
