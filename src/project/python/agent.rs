//! The Python agent inside the binary, and the questions that it answers without importing a subject.

use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use crate::unpack::{create_own_folder, in_cache, write_unless_whole};
use crate::{Error, Result};

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/python_agent.rs"));

/// The script that starts the agent.
pub(crate) fn main() -> Result<PathBuf> {
    static FOLDER: OnceLock<Result<PathBuf>> = OnceLock::new();
    let folder = FOLDER.get_or_init(|| in_cache("the Python agent", unpack));
    Ok(folder.clone()?.join("main.py"))
}

fn unpack(root: &Path) -> io::Result<PathBuf> {
    let mut digest = Xxh3::new();
    FILES
        .iter()
        .for_each(|(_, text)| digest.update(text.as_bytes()));
    let folder = std::path::absolute(root)?.join(format!("python-{:016x}", digest.digest()));
    create_own_folder(root)?;
    for (name, text) in FILES {
        let path = folder.join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        let is_intact = || fs::read(&path).is_ok_and(|found| found == text.as_bytes());
        write_unless_whole(&path, is_intact, |file| file.write_all(text.as_bytes()))?;
    }
    Ok(folder)
}

pub(super) fn ask<T: DeserializeOwned>(python: &Path, question: &serde_json::Value) -> Result<T> {
    let main = main()?;
    let run = || {
        let mut input = tempfile::tempfile()?;
        input.write_all(question.to_string().as_bytes())?;
        input.rewind()?;
        crate::spawn::output(
            Command::new(python).arg(&main).arg("ask"),
            Stdio::from(input),
        )
    };
    let unusable = |why: &dyn std::fmt::Display| {
        Error::Usage(format!(
            "cannot use {} as the interpreter: {why}\n  name CPython 3.10 or later with --python",
            python.display()
        ))
    };
    let output = run().map_err(|it| unusable(&it))?;
    let last_line = |bytes: &[u8]| {
        String::from_utf8_lossy(bytes)
            .lines()
            .last()
            .unwrap_or("it gave no answer")
            .to_owned()
    };
    serde_json::from_str(&last_line(&output.stdout))
        .map_err(|_| unusable(&last_line(&output.stderr)))
}
