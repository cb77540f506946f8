//! The Kotlin compiler that checks tests written in Kotlin.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::build::Module;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Kotlin {
    /// The compiler's own class path.
    pub compiler: Vec<PathBuf>,
    /// The class path entries whose `internal` members a test may use.
    pub friends: Vec<PathBuf>,
}

impl Kotlin {
    /// The compiler that the user has named, or else the module's own, if it has one.
    pub fn of_module(module: &Module, home: Option<&Path>) -> Result<Option<Self>> {
        let (compiler, friends) = (module.kotlin_compiler.clone(), module.classes.clone());
        match home {
            Some(home) => Self::at(home, friends).map(Some),
            None => Ok((!compiler.is_empty()).then_some(Self { compiler, friends })),
        }
    }

    /// The compiler of a `kotlinc` installation.
    pub fn at(home: &Path, friends: Vec<PathBuf>) -> Result<Self> {
        let jar = ["lib", "libexec/lib", "libexec/kotlin/lib"]
            .iter()
            .find_map(|lib| crate::paths::real(home.join(lib).join("kotlin-compiler.jar")).ok());
        let jar = jar.ok_or_else(|| Error::Usage(format!(
            "{} has no lib/kotlin-compiler.jar\n  give --kotlin-home the folder that kotlinc was installed in", home.display())))?;
        Ok(Self {
            compiler: super::ClassPath::from_entries(vec![jar]).entries().to_vec(),
            friends,
        })
    }
}
