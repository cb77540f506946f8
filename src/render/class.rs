//! Builds the tree of a suite's class: its test methods, its fixture and the helpers that they use.

use std::collections::BTreeSet;

use super::body::body;
use super::dialect::Dialect;
use super::fixture::Fixture;
use super::print::Document;
use super::tree::{Annotation, Body, Class, Expr, Helper, Member, Method, Symbol, Type};
use super::usage::Usage;
use super::{Junit, Style, mockito, proxy};
use crate::catalog::Throws;
use crate::testcase::units;

const GLOBAL_KEY: &str =
    "org.junit.platform.engine.support.hierarchical.ExclusiveResource.GLOBAL_KEY";

pub(super) const JUPITER_TEST: &str = "org.junit.jupiter.api.Test";

/// `warnings` are those of javac's that the class must suppress.
pub(super) fn class(
    name: String,
    fixture: Fixture,
    tests: Vec<Member>,
    warnings: &BTreeSet<String>,
    style: &Style,
    dialect: &dyn Dialect,
) -> Class {
    let mut members = fixture.members;
    members.extend(tests);
    let mut document = Document::default();
    dialect.printer().members(&mut document, &members);
    let used = helpers_used(&document);
    if used.contains(&Helper::TempDir) {
        members.insert(0, dialect.temp_dir(style));
    }
    members.extend(dialect.helper_methods(&used, style));
    if used.contains(&Helper::Stub) {
        members.extend(proxy::members(|word| document.has_word(word)));
    }

    // JUnit 4 has categories instead of tags, and they would need a class of the project's.
    let tag = style.tag.as_ref().filter(|_| style.junit == Junit::Five);
    let tag =
        tag.map(|it| Annotation::new("org.junit.jupiter.api.Tag", [dialect.string(&units(it))]));
    Class {
        annotations: tag
            .into_iter()
            .chain(fixture.annotations)
            .chain(suppression(warnings))
            .collect(),
        is_public: style.junit == Junit::Four,
        name,
        members,
    }
}

pub(super) fn test(
    name: &str,
    usage: &Usage,
    warnings: &BTreeSet<String>,
    dialect: &'static dyn Dialect,
) -> Method {
    let (scenario, junit) = (usage.scenario, usage.options.style.junit);
    let (test, disabled) = match junit {
        Junit::Five => (JUPITER_TEST, "org.junit.jupiter.api.Disabled"),
        Junit::Four => ("org.junit.Test", "org.junit.Ignore"),
    };
    let mut method = Method::new(name, Body::Lines(body(usage, dialect)));
    match &scenario.bug {
        Some(bug) if bug.is_disabled => {
            method.annotations.push(Annotation::new(
                disabled,
                [dialect.string(&units(&bug.label))],
            ));
        }
        Some(bug) => method.comment = Some(bug.label.clone()),
        None => {}
    }
    method.annotations.push(Annotation::new(test, []));
    if junit == Junit::Five && scenario.changes_shared_state() {
        method
            .annotations
            .push(global_lock(usage.options.explicit, dialect));
    }
    method.annotations.extend(suppression(warnings));
    method.annotations.extend(dialect.test_annotations(usage));
    method.is_public = junit == Junit::Four;
    method.throws = match declared_exceptions(usage) {
        Throws::Nothing => None,
        Throws::Exception => Some(Type::named("java.lang.Exception")),
        Throws::Throwable => Some(Type::named("java.lang.Throwable")),
    };
    method
}

fn helpers_used(document: &Document) -> BTreeSet<Helper> {
    let helpers = document.symbols().filter_map(|symbol| match symbol {
        Symbol::Helper(helper) => Some(*helper),
        _ => None,
    });
    helpers.collect()
}

/// Keeps other tests from running at the same time in JUnit's parallel mode. JUnit has had a constant
/// for the key only since 5.8, so a test that failed to compile writes the key out.
fn global_lock(explicit: bool, dialect: &dyn Dialect) -> Annotation {
    let key = match explicit {
        true => dialect.string(&units(GLOBAL_KEY)),
        false => Expr::class("org.junit.jupiter.api.parallel.Resources").field("GLOBAL"),
    };
    Annotation::new("org.junit.jupiter.api.parallel.ResourceLock", [key])
}

fn suppression(warnings: &BTreeSet<String>) -> Option<Annotation> {
    let mut names: Vec<_> = warnings
        .iter()
        .map(|it| Expr::Literal(format!("\"{it}\"")))
        .collect();
    let value = if names.len() > 1 {
        Expr::Initializer(names)
    } else {
        names.pop()?
    };
    Some(Annotation::new("java.lang.SuppressWarnings", [value]))
}

/// A call inside `assertThrows` needs no declaration.
fn declared_exceptions(usage: &Usage) -> Throws {
    let statements = usage.statements.iter().enumerate();
    let direct = statements.filter(|(at, _)| *at != usage.scenario.focus || !usage.defers_focus());
    let restoring = usage
        .scenario
        .restorers
        .iter()
        .flat_map(|it| [Some(it.setter), it.getter()]);
    let operations = direct
        .map(|(_, statement)| statement.operation())
        .chain(restoring)
        .flatten();
    let awaiting = usage.scenario.posting_events.first();
    let closing = usage.scenario.resources.iter().map(|_| Throws::Exception);
    operations
        .map(|id| usage.catalog[id].throws)
        .chain(closing)
        .chain(awaiting.map(|_| Throws::Exception))
        .fold(mockito::declared_exceptions(usage), Ord::max)
}
