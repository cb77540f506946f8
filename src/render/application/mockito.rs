//! Spells mocks, the calls that they receive, and the verifying of those.

use super::static_name;
use crate::catalog::application::{MockedMethod, Part, Purpose};
use crate::catalog::spelling::mark;
use crate::catalog::{Catalog, Operation, Throws, TypeId};
use crate::java::types::{STRING, Type};
use crate::render::Junit;
use crate::render::assertions::{expression, java_text};
use crate::render::body::Body;
use crate::render::literals::string;
use crate::render::variables::{camel_case, capitalised, noun, words};
use crate::runner::Value;
use crate::suite::{Need, Scenario, TextPattern};

/// What stands for one argument of a mocked method.
enum Argument {
    Exact(String),
    Matcher(String),
}

pub(super) fn mock_declaration(
    catalog: &Catalog,
    ty: TypeId,
    modifiers: &str,
    name: &str,
) -> String {
    let (source, erased) = (
        catalog[ty].source.as_deref().unwrap_or_default(),
        catalog[ty].erased_source.as_deref().unwrap_or_default(),
    );
    let is_inferred = source != erased
        && catalog
            .application
            .as_ref()
            .is_some_and(|it| it.toolkit.is_five);
    let (permission, class) = match is_inferred {
        true => (String::new(), String::new()),
        false => (permission(catalog, ty), format!("{erased}.class")),
    };
    format!(
        "{permission}{modifiers}{source} {name} = {}({class});",
        static_name("mock")
    )
}

/// For each class whose construction is mocked: the type and the name of a variable, and its value.
pub(super) fn mocked_constructions(catalog: &Catalog) -> Vec<[String; 3]> {
    let classes = catalog
        .application
        .iter()
        .flat_map(|it| &it.toolkit.schedulers);
    let declaration = |class: &String| {
        let (simple, class) = (class.rsplit('.').next().unwrap_or_default(), mark(class));
        [
            format!("{}<{class}>", mark("org.mockito.MockedConstruction")),
            format!("mocked{simple}s"),
            format!("{}({class}.class)", static_name("mockConstruction")),
        ]
    };
    classes.map(declaration).collect()
}

/// What lets a class literal stand for a generic type, where warnings are errors.
fn permission(catalog: &Catalog, ty: TypeId) -> String {
    match catalog[ty].source == catalog[ty].erased_source {
        true => String::new(),
        false => format!("@{}(\"unchecked\")\n", mark("java.lang.SuppressWarnings")),
    }
}

/// What a test must declare for the mocked methods that it names.
pub(in crate::render) fn declared_by_mocks(scenario: &Scenario, catalog: &Catalog) -> Throws {
    let mut declared = Throws::Nothing;
    for (position, statement) in scenario.test.statements.iter().enumerate() {
        let part = statement.operation().and_then(|id| catalog[id].part());
        let stubbed = statement.filled(catalog).filter_map(|it| it.1.method());
        let verified = scenario
            .checks
            .iter()
            .filter_map(|check| match check.value {
                Value::Verified(method) if check.statement == position => Some(method),
                _ => None,
            });
        let looks = scenario
            .test
            .statements
            .iter()
            .filter(|it| it.uses().next() == Some(position));
        let captured = looks.filter_map(|it| Some(catalog[it.operation()?].getters()?.captured?.0));
        for method in stubbed.chain(verified).chain(captured) {
            let named = part
                .map(|it| (&it.methods[method], it))
                .filter(|(method, part)| !part.mocks[method.mock].is_static);
            declared = declared.max(named.map_or(Throws::Nothing, |it| it.0.throws));
        }
    }
    declared
}

impl<'a> Body<'a> {
    pub(super) fn part_at(&self, position: usize) -> Option<&'a Part> {
        self.operation(position).and_then(Operation::part)
    }

    pub(super) fn add_mock(&mut self, position: usize) -> String {
        let name = self.claim(position);
        self.push(mock_declaration(
            self.catalog,
            self.statements[position].ty(self.catalog),
            "",
            &name,
        ));
        self.add_stubs(position, std::slice::from_ref(&name));
        name
    }

    /// Says how often a method was called, and with what. Empty if its captors or a strict stub say so.
    pub(in crate::render) fn verification(&self, position: usize, number: usize) -> String {
        let is_subject = self.statements[position].operation() == self.catalog.bean();
        let is_captured = is_subject && self.staging.captors.keys().any(|it| it.0 == number);
        match is_captured || self.is_said_by_stub(position, number) {
            true => String::new(),
            false => self.verifying(position, number, &[]),
        }
    }

    /// A strict stub fails a test that does not make the query, or makes it with other arguments.
    fn is_said_by_stub(&self, position: usize, number: usize) -> bool {
        let is_strict = self.has_fixture
            && (self.junit == Junit::Four
                || self
                    .catalog
                    .application
                    .as_ref()
                    .is_some_and(|it| it.toolkit.has_extension));
        let is_stubbed = self.statements[position]
            .stub(Purpose::Answer(number), self.catalog)
            .is_some();
        let is_query = self.part_at(position).is_some_and(|it| {
            !it.methods[number].is_command && !it.mocks[it.methods[number].mock].is_static
        });
        let has_other_check = self.scenario.thrown.is_some()
            || self
                .scenario
                .checks
                .iter()
                .any(|it| it.need == Need::Always);
        is_strict
            && is_stubbed
            && is_query
            && has_other_check
            && self.statements[position].operation() == self.catalog.bean()
            && self
                .scenario
                .details
                .received(position, number)
                .is_some_and(|it| it.count == 1)
    }

    fn verifying(&self, position: usize, number: usize, captors: &[(usize, String)]) -> String {
        let Some(part) = self.part_at(position) else {
            return String::new();
        };
        let (call, at) = (
            self.mocked_call(position, number, captors),
            part.methods[number].mock,
        );
        let times = match self
            .scenario
            .details
            .received(position, number)
            .map(|it| it.count)
        {
            None => format!(", {}()", static_name("never")),
            Some(0) => format!(", {}()", static_name("atLeastOnce")),
            Some(1) => String::new(),
            Some(count) => format!(", {}({count})", static_name("times")),
        };
        let mock = match self.statements[position].operation() == self.catalog.bean() {
            true => &self.staging.cast.mocks[at],
            false => &self.expressions[position],
        };
        match self.catalog[part.mocks[at].ty]
            .erased_source
            .as_ref()
            .filter(|_| part.mocks[at].is_static)
        {
            Some(class) => format!("{mock}.verify(() -> {class}.{call}{times});"),
            None => format!("{}({mock}{times}).{call};", static_name("verify")),
        }
    }

    /// Captures every argument of one of the subject's mocked methods that a check looks into.
    pub(super) fn add_captors(&mut self, subject: usize, number: usize) {
        if self.staging.captors.keys().any(|it| it.0 == number) {
            return;
        }
        let looks = self
            .scenario
            .test
            .operations()
            .filter_map(|id| self.catalog[id].getters()?.captured);
        let mut captured: Vec<_> = looks.filter(|it| it.0 == number).collect();
        captured.sort_unstable();
        captured.dedup_by_key(|it| it.1);
        let mut captors = Vec::new();
        for (_, argument, ty) in captured {
            let verb = self
                .part_at(subject)
                .and_then(|it| words(&it.methods[number].name).into_iter().next());
            let (own, class) = (&self.catalog[ty], mark("org.mockito.ArgumentCaptor"));
            let named = |first: Option<String>| {
                camel_case(&Vec::from_iter(
                    first.into_iter().chain([noun(own), "captor".into()]),
                ))
            };
            let name = self.variables.claim(&[named(None), named(verb)]);
            let (source, erased) = (
                own.source.as_deref().unwrap_or_default(),
                own.erased_source.as_deref().unwrap_or_default(),
            );
            self.push(format!(
                "{}{class}<{source}> {name} = {class}.forClass({erased}.class);",
                permission(self.catalog, ty)
            ));
            self.staging
                .captors
                .insert((number, argument), name.clone());
            captors.push((argument, name));
        }
        self.push(self.verifying(subject, number, &captors));
    }

    /// The method's name and its arguments, as exact as the test can give them here.
    pub(super) fn mocked_call(
        &self,
        position: usize,
        number: usize,
        captors: &[(usize, String)],
    ) -> String {
        let Some(method) = self.part_at(position).map(|it| &it.methods[number]) else {
            return String::new();
        };
        let received = self.scenario.details.received(position, number);
        let argument = |at: usize| match (captors.iter().find(|it| it.0 == at), &method.selector) {
            (Some((_, captor)), _) => Argument::Matcher(format!("{captor}.capture()")),
            (_, Some((own, class))) if *own == at => Argument::Exact(format!("{class}.class")),
            _ => {
                let variation = self
                    .scenario
                    .details
                    .variations
                    .get(&(position, number, at));
                let pattern = variation.and_then(|it| it.pattern.as_ref());
                self.argument(
                    method,
                    at,
                    received.and_then(|it| it.arguments.get(at)),
                    pattern,
                )
            }
        };
        let arguments: Vec<_> = (0..method.parameters.len()).map(argument).collect();
        let is_exact = arguments.iter().all(|it| matches!(it, Argument::Exact(_)));
        let spell = |(argument, ty): (Argument, &Option<TypeId>)| {
            let (text, needs_type) = match argument {
                Argument::Matcher(text) => return text,
                Argument::Exact(text) if text == "null" && !is_exact => {
                    (format!("{}()", static_name("isNull")), true)
                }
                Argument::Exact(text) => {
                    // Another overload may suit an argument better than one that takes anything.
                    let needs_type = text == "null"
                        || ty.is_some_and(|it| self.catalog[it].java.is("java.lang.Object"));
                    (
                        if is_exact {
                            text
                        } else {
                            format!("{}({text})", static_name("eq"))
                        },
                        needs_type,
                    )
                }
            };
            match ty
                .and_then(|it| self.catalog[it].source.as_ref())
                .filter(|_| needs_type && method.is_overloaded)
            {
                Some(source) if text.starts_with('-') => format!("({source}) ({text})"),
                Some(source) => format!("({source}) {text}"),
                None => text,
            }
        };
        let spelled: Vec<_> = arguments
            .into_iter()
            .zip(&method.parameters)
            .map(spell)
            .collect();
        format!("{}({})", method.name, spelled.join(", "))
    }

    fn argument(
        &self,
        method: &MockedMethod,
        at: usize,
        seen: Option<&Value>,
        pattern: Option<&TextPattern>,
    ) -> Argument {
        let any = |name: &str, of: &str| Argument::Matcher(format!("{}({of})", static_name(name)));
        let Some((id, ty)) = method.parameters[at].map(|it| (it, &self.catalog[it])) else {
            return any("any", "");
        };
        let (source, erased) = (
            ty.source.as_deref().unwrap_or_default(),
            ty.erased_source.as_deref().unwrap_or_default(),
        );
        let typed_any = || Argument::Matcher(format!("({source}) {}()", static_name("any")));
        if method.is_varargs && at + 1 == method.parameters.len() {
            let is_five = self
                .catalog
                .application
                .as_ref()
                .is_some_and(|it| it.toolkit.is_five);
            return if is_five {
                any("any", &format!("{erased}.class"))
            } else {
                typed_any()
            };
        }
        let takes_list = [
            "java.util.List",
            "java.util.Collection",
            "java.lang.Iterable",
        ]
        .iter()
        .any(|it| ty.java.is(it));
        let exact = match seen {
            Some(Value::Text(_)) if pattern.is_some() => match pattern {
                Some(TextPattern::Whole(pieces)) => Some(java_text(pieces)),
                Some(TextPattern::Ends { start, end }) if ty.java.is(STRING) => {
                    return match start.len() >= end.len() {
                        true => any("startsWith", &string(start)),
                        false => any("endsWith", &string(end)),
                    };
                }
                _ => None,
            },
            Some(&Value::Same(earlier)) => {
                let is_fit = self.is_named.get(earlier) == Some(&true)
                    && self
                        .catalog
                        .accepts(id, self.statements[earlier].ty(self.catalog));
                self.expressions.get(earlier).filter(|_| is_fit).cloned()
            }
            Some(Value::List(..)) if !takes_list || self.explicit => None,
            Some(value) if value.is_literal() => expression(value),
            _ => None,
        };
        match (exact, &ty.java, seen) {
            (Some(exact), ..) => Argument::Exact(exact),
            (_, Type::Primitive(primitive), _) => {
                any(&format!("any{}", capitalised(primitive.keyword())), "")
            }
            _ if !method.is_overloaded && !self.explicit => any("any", ""),
            (_, _, Some(value)) if *value != Value::Unknown && source == erased => {
                any("any", &format!("{erased}.class"))
            }
            _ => typed_any(),
        }
    }
}
