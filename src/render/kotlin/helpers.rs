//! The members that a suite in Kotlin defines for itself, so that it needs no library but JUnit.

use std::collections::BTreeSet;

use crate::render::tree::{Helper, Member};
use crate::render::{Framework, Style, templates};

const ASSERT_THROWS: &str = r#"private fun assertThrows(expected: {java.lang.Class}<out {kotlin.Throwable}>, action: () -> {kotlin.Unit}): {kotlin.Throwable} {
    val thrown = runCatching(action).exceptionOrNull()
    if (thrown == null || !expected.isInstance(thrown)) {
        throw {java.lang.AssertionError}("expected ${expected.name}", thrown)
    }
    return thrown
}"#;

const ASSERT_DOES_NOT_THROW: &str = r#"private fun assertDoesNotThrow(action: () -> {kotlin.Unit}) {
    runCatching(action).onFailure { throw {java.lang.AssertionError}("unexpected exception", it) }
}"#;

const RUN_SUSPENDING: &str = r#"private fun <T> runSuspending(block: suspend () -> T): T {
    var outcome: {kotlin.Result}<T>? = null
    block.{kotlin.coroutines.startCoroutine}({kotlin.coroutines.Continuation}({kotlin.coroutines.EmptyCoroutineContext}) { outcome = it })
    return checkNotNull(outcome) { "the call suspended" }.getOrThrow()
}"#;

const TESTNG_TEMP_DIR: &str = r#"@{org.testng.annotations.BeforeMethod}(alwaysRun = true)
fun createTempDir() {
    tempDir = {java.nio.file.Files}.createTempDirectory("test")
}

@{org.testng.annotations.AfterMethod}(alwaysRun = true)
fun deleteTempDir() {
    tempDir.toFile().deleteRecursively()
}"#;

pub(super) fn temp_dir(style: &Style) -> Member {
    templates::member(match style.framework {
        Framework::Junit5 => {
            "@{org.junit.jupiter.api.io.TempDir}\nlateinit var tempDir: {java.nio.file.Path}"
        }
        Framework::Junit4 => {
            "@get:{org.junit.Rule}\nval tempDir = {org.junit.rules.TemporaryFolder}()"
        }
        Framework::TestNg => "private lateinit var tempDir: {java.nio.file.Path}",
    })
}

pub(super) fn functions(used: &BTreeSet<Helper>, style: &Style) -> Vec<Member> {
    let source = |helper: &Helper| match helper {
        Helper::TempDir if style.framework == Framework::TestNg => Some(TESTNG_TEMP_DIR),
        Helper::AssertThrows => Some(ASSERT_THROWS),
        Helper::AssertDoesNotThrow => Some(ASSERT_DOES_NOT_THROW),
        Helper::RunSuspending => Some(RUN_SUSPENDING),
        _ => None,
    };
    used.iter()
        .filter_map(source)
        .map(templates::member)
        .collect()
}
