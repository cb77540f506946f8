//! What surrounds the statements of tests: imports, annotations, fields and helper functions.

use std::collections::BTreeSet;

use super::names::{identifier, path};
use crate::catalog::Catalog;
use crate::catalog::spelling::{CLOSE, mark};
use crate::render::assertions::ASSERTION;
use crate::render::calls::TEMP_DIR;
use crate::render::imports::{TOP_LEVEL, marked};
use crate::render::syntax::Outline;
use crate::render::{Junit, Style};
use crate::suite::Scenario;

/// Comes before each call of the suite's `runSuspending`, so that a file can tell whether it needs it.
pub(in crate::render) const SUSPENDING: char = '\u{6}';

/// The warnings that a test whose types are all spelled out may cause.
const CASTS: [&str; 2] = ["UNCHECKED_CAST", "USELESS_CAST"];

pub(super) fn head(file: &Outline, style: &Style) -> Vec<Vec<String>> {
    let owner = |assertion: &str| match style.junit {
        Junit::Five if assertion.ends_with("Throws") || assertion.ends_with("Throw") => {
            "org.junit.jupiter.api"
        }
        Junit::Five => "org.junit.jupiter.api.Assertions",
        Junit::Four => "org.junit.Assert",
    };
    let assertions = marked(file.tests, ASSERTION).filter(|it| !style.lacks(it));
    let imports = assertions
        .map(|it| format!("{}.{it}", owner(it)))
        .chain(file.imports.iter().map(|it| path(it)));
    // The order in which IntelliJ keeps them.
    let rank = |name: &str| {
        ["java.", "javax.", "kotlin."]
            .iter()
            .position(|it| name.starts_with(it))
    };
    let imports: BTreeSet<_> = imports.map(|it| (rank(&it), it)).collect();
    vec![
        Vec::from_iter(
            (!file.package.is_empty()).then(|| format!("package {}", path(file.package))),
        ),
        imports
            .iter()
            .map(|it| format!("import {}", it.1))
            .collect(),
        vec![format!(
            "{}class {} {{",
            file.annotations,
            identifier(file.name)
        )],
    ]
}

/// The annotations that let a test compile, even where warnings are errors.
pub(super) fn permissions(scenario: &Scenario, catalog: &Catalog, explicit: bool) -> String {
    let calls = || {
        scenario
            .test
            .operations()
            .filter_map(|id| catalog[id].kotlin.as_ref())
    };
    let markers: BTreeSet<_> = calls()
        .flat_map(|it| &it.markers)
        .map(|it| format!("{it}::class"))
        .collect();
    let warnings = calls()
        .any(|it| it.is_deprecated)
        .then_some("DEPRECATION")
        .into_iter()
        .chain(CASTS.into_iter().filter(|_| explicit));
    let annotations = [
        ("kotlin.OptIn", Vec::from_iter(markers)),
        (
            "kotlin.Suppress",
            warnings.map(|it| format!("\"{it}\"")).collect(),
        ),
    ];
    let needed = annotations.into_iter().filter(|it| !it.1.is_empty());
    needed
        .map(|(name, values)| format!("@{}({})\n    ", mark(name), values.join(", ")))
        .collect()
}

pub(super) fn fields(tests: &str, style: &Style) -> String {
    match style.junit {
        _ if !tests.contains(TEMP_DIR) => String::new(),
        Junit::Five => format!(
            "\n\n    @{}\n    lateinit var tempDir: {}",
            mark("org.junit.jupiter.api.io.TempDir"),
            mark("java.nio.file.Path")
        ),
        Junit::Four => format!(
            "\n\n    @get:{}\n    val tempDir = {}()",
            mark("org.junit.Rule"),
            mark("org.junit.rules.TemporaryFolder")
        ),
    }
}

pub(super) fn helpers(tests: &str, style: &Style) -> String {
    let needs = |name: &str| style.lacks(name) && marked(tests, ASSERTION).any(|it| it == name);
    let [throwable, error, class, unit, result] = [
        "kotlin.Throwable",
        "java.lang.AssertionError",
        "java.lang.Class",
        "kotlin.Unit",
        "kotlin.Result",
    ]
    .map(mark);
    let mut helpers = String::new();
    if needs("assertThrows") {
        helpers += &format!(
            "
    private fun assertThrows(expected: {class}<out {throwable}>, action: () -> {unit}): {throwable} {{
        val thrown = runCatching(action).exceptionOrNull()
        if (thrown == null || !expected.isInstance(thrown)) {{
            throw {error}(\"expected ${{expected.name}}\", thrown)
        }}
        return thrown
    }}
"
        );
    }
    if needs("assertDoesNotThrow") {
        helpers += &format!(
            "
    private fun assertDoesNotThrow(action: () -> {unit}) {{
        runCatching(action).onFailure {{ throw {error}(\"unexpected exception\", it) }}
    }}
"
        );
    }
    if tests.contains(SUSPENDING) {
        let start = format!("{TOP_LEVEL}kotlin.coroutines.startCoroutine{CLOSE}");
        let [continuation, context] = ["Continuation", "EmptyCoroutineContext"]
            .map(|it| mark(&format!("kotlin.coroutines.{it}")));
        helpers += &format!(
            "
    private fun <T> runSuspending(block: suspend () -> T): T {{
        var outcome: {result}<T>? = null
        block.{start}({continuation}({context}) {{ outcome = it }})
        return checkNotNull(outcome) {{ \"the call suspended\" }}.getOrThrow()
    }}
"
        );
    }
    helpers
}
