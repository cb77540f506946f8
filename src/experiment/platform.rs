//! What an experiment's subjects run on.

use std::path::PathBuf;

use super::definition::Definition;
use crate::project::Jdk;
use crate::project::python::Interpreter;
use crate::source::Language;
use crate::{Error, Result};

#[derive(Clone)]
pub(super) enum Platform {
    Jvm(Jdk),
    Python(Interpreter),
}

impl Platform {
    pub fn of(definition: &Definition) -> Result<Self> {
        let path =
            |text: &Option<String>| text.as_deref().map(|it| definition.path(it)).transpose();
        let Some(python) = path(&definition.python)? else {
            return Jdk::locate(path(&definition.java_home)?.as_deref()).map(Self::Jvm);
        };
        let mut needed = vec!["pytest".to_owned(), "coverage".into()];
        needed.extend(definition.measure.mutation.then(|| "cosmic_ray".into()));
        let interpreter = Interpreter::locate(Some(&python), None, &needed)?;
        needed.retain(|it| interpreter.roots.get(it).is_none_or(Vec::is_empty));
        if needed.is_empty() {
            return Ok(Self::Python(interpreter));
        }
        Err(Error::Usage(format!(
            "{0} cannot measure the suites\n  run {0} -m pip install {1}",
            interpreter.executable.display(),
            needed.join(" ").replace('_', "-")
        )))
    }

    pub fn language(&self) -> Language {
        match self {
            Self::Jvm(_) => Language::Java,
            Self::Python(_) => Language::Python,
        }
    }

    /// The JDK's folder, or the interpreter.
    pub fn home(&self) -> PathBuf {
        match self {
            Self::Jvm(jdk) => jdk.home.clone(),
            Self::Python(interpreter) => interpreter.executable.clone(),
        }
    }

    pub fn program(&self, name: &str) -> PathBuf {
        match self {
            Self::Jvm(jdk) => jdk.home.join("bin").join(name),
            Self::Python(interpreter) if name == "python" => interpreter.executable.clone(),
            Self::Python(interpreter) => interpreter.executable.with_file_name(name),
        }
    }

    pub fn version(&self) -> String {
        match self {
            Self::Jvm(jdk) => jdk.full_version(),
            Self::Python(interpreter) => format!("Python {}", interpreter.release()),
        }
    }
}
