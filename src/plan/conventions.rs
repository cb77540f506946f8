//! Fits tests to a team: its choice of assertions, and the rules in its `testsmith.toml`.

use std::collections::BTreeSet;

use super::subjects::ModuleSubjects;
use crate::merge::header;
use crate::project::build::Module;
use crate::project::bytecode::Bytecode;
use crate::project::text::{files_in, read_lenient};
use crate::render::Assertions;
use crate::source::Language;
use crate::subject::rules::{Rules, split};
use crate::{Error, Result};

/// So many of a module's test sources show its style.
const MAX_SOURCES: usize = 200;
const MOCKED_STATIC: &str = "org.mockito.MockedStatic";

/// AssertJ if the module has it, unless its own tests mostly do without.
pub(super) fn assertions(module: &Module) -> Assertions {
    let mut jars = module
        .class_path
        .iter()
        .filter_map(|it| it.file_name()?.to_str());
    if !jars.any(|it| it.starts_with("assertj-core")) {
        return Assertions::Junit;
    }
    let files = files_in(&module.test_root(Language::Java)).unwrap_or_default();
    let sources = files
        .iter()
        .filter(|it| it.extension() == Some("java".as_ref()));
    let sources = sources.filter_map(|it| read_lenient(it).ok());
    preferred(
        sources
            .filter(|it| header::read(it).is_none())
            .take(MAX_SOURCES),
    )
}

fn preferred(sources: impl Iterator<Item = String>) -> Assertions {
    let lead = |source: String| {
        let is_plain = [
            "org.junit.Assert",
            "org.junit.jupiter.api.Assertions",
            "org.testng.Assert",
        ]
        .iter()
        .any(|it| source.contains(it));
        i32::from(source.contains("org.assertj.")) - i32::from(is_plain)
    };
    match sources.map(lead).sum() {
        0.. => Assertions::Assertj,
        _ => Assertions::Junit,
    }
}

/// Gives each module those entries of `[application]` whose class it has. An entry whose class no
/// module has is an error.
pub(super) fn apply_rules(rules: &Rules, modules: &mut [ModuleSubjects]) -> Result<()> {
    let entries = || {
        let all = rules
            .lists()
            .into_iter()
            .flat_map(|(key, list)| list.iter().map(move |it| (key, it)));
        all.filter(|it| !is_in_jdk(it.1))
    };
    let mut classes: BTreeSet<_> = entries().map(|it| split(it.1).0).collect();
    if classes.is_empty() || modules.is_empty() {
        return Ok(());
    }
    classes.insert(MOCKED_STATIC);
    let mut lacks_mockito = !rules.mock_static.is_empty();
    let mut found = BTreeSet::new();
    for settings in modules.iter_mut().map(|it| &mut it.environment.settings) {
        let bytecode = Bytecode::read(&settings.class_path, |it| classes.contains(it))?;
        lacks_mockito &= !bytecode.0.contains_key(MOCKED_STATIC);
        for (key, entry) in entries().filter(|it| bytecode.0.contains_key(split(it.1).0)) {
            check_method(key, entry, &bytecode)?;
            found.insert(entry);
        }
        settings
            .application
            .retain(|it| is_in_jdk(it) || bytecode.0.contains_key(split(it).0));
    }
    match entries().find(|it| !found.contains(it.1)) {
        Some((key, entry)) => Err(Error::Usage(format!(
            "application.{key} has {entry}, and that class is not on the tests' class path\n  \
             give its full name, with $ before a nested class"
        ))),
        None if lacks_mockito => Err(Error::Usage("application.mock_static needs Mockito\n  add Mockito 5, or mockito-inline, to the tests' dependencies".into())),
None => Ok(()), }
}

fn is_in_jdk(entry: &str) -> bool {
    entry.starts_with("java.") || entry.starts_with("javax.")
}

fn check_method(key: &str, entry: &str, bytecode: &Bytecode) -> Result<()> {
    let (class, Some(name)) = split(entry) else {
        return Ok(());
    };
    let is_routine = key.ends_with("_each");
    let mut named = bytecode.0[class]
        .methods
        .iter()
        .filter(|it| it.name() == name);
    let (is_there, wanted) = match key {
        "never_call" => (named.next().is_some(), "method of that name"),
        _ if is_routine => (
            named.any(|it| it.is_static && !it.is_private && it.signature.contains("()")),
            "static method of that name that a test can call without arguments",
        ),
        _ => (named.any(|it| it.is_static), "static method of that name"),
    };
    is_there.then_some(()).ok_or_else(|| {
        Error::Usage(format!(
            "application.{key} has {entry}, and {class} declares no {wanted}"
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn assertj_is_preferred_unless_most_tests_do_without() {
        let fluent = "import static org.assertj.core.api.Assertions.assertThat;";
        let plain = "import static org.junit.jupiter.api.Assertions.assertEquals;";
        let of = |sources: &[&str]| preferred(sources.iter().map(|it| it.to_string()));

        assert_eq!(of(&[]), Assertions::Assertj);
        assert_eq!(of(&[fluent, plain]), Assertions::Assertj);
        assert_eq!(of(&[fluent, plain, plain]), Assertions::Junit);
    }
}
