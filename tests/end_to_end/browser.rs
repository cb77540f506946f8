//! Drives pages in the Chromium that `TESTSMITH_TEST_CHROMIUM` names. It takes `npm ci` first.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use crate::workspace::{succeeded, tool_named_by};

/// Runs a script of `tests/browser`, which fails by throwing.
pub fn drive(script: &str, arguments: &[&OsStr]) {
    tool_named_by("TESTSMITH_TEST_CHROMIUM");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser");
    succeeded(
        Command::new("node")
            .arg(folder.join(script))
            .args(arguments),
    );
}
