//! Builds the tree of a suite's class: its test methods, its fixture and the helpers that they use.

use std::collections::BTreeSet;

use super::body::body;
use super::dialect::Dialect;
use super::fixture::Fixture;
use super::print::Document;
use super::tree::{Annotation, Body, Class, Expr, Helper, Member, Method, Symbol, Type};
use super::usage::Usage;
use super::{Framework, Style, mockito, proxy};
use crate::catalog::Throws;
use crate::testcase::units;

const LEAVES_FILE_OPEN: &str =
    "The code leaves a file open, so Windows could not delete the folder.";
const GLOBAL_KEY: &str =
    "org.junit.platform.engine.support.hierarchical.ExclusiveResource.GLOBAL_KEY";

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

    let has_state =
        used.contains(&Helper::TempDir) || members.iter().any(|it| matches!(it, Member::Field(_)));
    Class {
        annotations: class_annotation(style, has_state, dialect)
            .into_iter()
            .chain(fixture.annotations)
            .chain(suppression(warnings))
            .collect(),
        is_public: style.framework.needs_public(),
        name,
        members,
    }
}

/// Gives the suite its tag. TestNG has one instance for all tests, so those that share its fields
/// must also take turns in a build that runs methods in parallel.
fn class_annotation(style: &Style, has_state: bool, dialect: &dyn Dialect) -> Option<Annotation> {
    let tag = style.tag.as_ref().map(|it| dialect.string(&units(it)));
    let (name, arguments) = match style.framework {
        Framework::Junit5 => ("Tag", Vec::from_iter(tag)),
        Framework::Junit4 => return None,
        Framework::TestNg => {
            let groups = tag.map(|it| dialect.annotation_array(it).named("groups"));
            let serial = has_state.then(|| Expr::literal(true).named("singleThreaded"));
            ("Test", groups.into_iter().chain(serial).collect())
        }
    };
    (!arguments.is_empty()).then(|| Annotation::new(&style.framework.annotation(name), arguments))
}

pub(super) fn test(
    name: &str,
    usage: &Usage,
    warnings: &BTreeSet<String>,
    dialect: &'static dyn Dialect,
) -> Method {
    let (scenario, framework) = (usage.scenario, usage.options.style.framework);
    let mut method = Method::new(name, Body::Lines(body(usage, dialect)));
    let bug = scenario.bug.as_ref();
    method.comment = bug.filter(|it| !it.is_disabled).map(|it| it.label.clone());
    let reason = bug.filter(|it| it.is_disabled);
    method.annotations = test_annotations(
        framework,
        reason.map(|it| dialect.string(&units(&it.label))),
    );
    if framework == Framework::Junit5 && scenario.changes_shared_state() {
        method
            .annotations
            .push(global_lock(usage.options.explicit, dialect));
    }
    if scenario.leaves_file_open {
        let windows = Expr::class("org.junit.jupiter.api.condition.OS").field("WINDOWS");
        let annotation = "org.junit.jupiter.api.condition.DisabledOnOs";
        method
            .annotations
            .push(Annotation::new(annotation, [windows]));
        method.comment.get_or_insert(LEAVES_FILE_OPEN.into());
    }
    method.annotations.extend(suppression(warnings));
    method.annotations.extend(dialect.test_annotations(usage));
    method.is_public = framework.needs_public();
    method.throws = match declared_exceptions(usage) {
        Throws::Nothing => None,
        Throws::Exception => Some(Type::named("java.lang.Exception")),
        Throws::Throwable => Some(Type::named("java.lang.Throwable")),
    };
    method
}

/// What marks a method as a test. With a reason, the test is disabled.
pub(super) fn test_annotations(framework: Framework, reason: Option<Expr>) -> Vec<Annotation> {
    let annotation =
        |name, arguments: Vec<Expr>| Annotation::new(&framework.annotation(name), arguments);
    let test = annotation("Test", Vec::new());
    match (framework, reason) {
        (_, None) => vec![test],
        (Framework::Junit5, Some(reason)) => vec![annotation("Disabled", vec![reason]), test],
        (Framework::Junit4, Some(reason)) => vec![annotation("Ignore", vec![reason]), test],
        (Framework::TestNg, Some(reason)) => {
            let disabled = Expr::literal(false).named("enabled");
            vec![annotation(
                "Test",
                vec![disabled, reason.named("description")],
            )]
        }
    }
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
