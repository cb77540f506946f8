//! Finds the interpreter of a project, and asks it what it can import.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use super::agent;
use crate::{Error, Result, paths};

const ENVIRONMENTS: [&str; 4] = [".venv", "venv", "env", ".env"];
const PROGRAMS: [&str; 3] = ["bin/python", "Scripts/python.exe", "python.exe"];

#[derive(Clone, Deserialize)]
pub(crate) struct Interpreter {
    /// In a virtual environment this is a link, and its target would not see the environment.
    pub executable: PathBuf,
    pub version: [u32; 2],
    /// Where it imports from.
    pub path: Vec<PathBuf>,
    has_pytest: bool,
    /// For each package that was asked about, the folders that it is imported from.
    pub roots: BTreeMap<String, Vec<PathBuf>>,
}

impl Interpreter {
    /// The one that is named, else that of the project's virtual environment, else that of the
    /// active environment, else the one on `PATH`.
    pub fn locate(
        named: Option<&Path>,
        project: Option<&Path>,
        packages: &[String],
    ) -> Result<Self> {
        let within = |folder: PathBuf| {
            PROGRAMS
                .map(|it| folder.join(it))
                .into_iter()
                .find(|it| it.is_file())
        };
        let own = project
            .into_iter()
            .flat_map(|root| ENVIRONMENTS.map(|it| root.join(it)));
        let active = ["VIRTUAL_ENV", "CONDA_PREFIX"]
            .into_iter()
            .filter_map(std::env::var_os);
        let python = match named {
            Some(named) => within(named.into()).unwrap_or_else(|| named.into()),
            None => own
                .chain(active.map(PathBuf::from))
                .find_map(within)
                .unwrap_or_else(|| if cfg!(windows) { "python" } else { "python3" }.into()),
        };
        let mut found: Self =
            agent::ask(&python, &json!({"do": "describe", "packages": packages}))?;
        found.path = found.path.iter().map(|it| paths::absolute(it)).collect();
        Ok(found)
    }

    /// The one that is named, else the one that a report has recorded. A report may come from
    /// anywhere, and so may not name just any program.
    pub fn of_report(named: Option<&Path>, recorded: Option<&Path>) -> Result<Self> {
        let recorded = recorded.filter(|path| paths::stem(path).starts_with("python"));
        Self::locate(named.or(recorded), None, &[])
    }

    /// The final check runs the project's own pytest, as its tests will.
    pub fn require_pytest(&self) -> Result<()> {
        let python = self.executable.display();
        self.has_pytest.then_some(()).ok_or_else(|| {
            Error::Usage(format!("{python} has no pytest, which checks the tests\n  run {python} -m pip install pytest, or name another interpreter with --python"))
        })
    }

    pub fn release(&self) -> String {
        format!("{}.{}", self.version[0], self.version[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_cannot_name_another_program_as_its_interpreter() {
        let is_tried = |recorded: &str| {
            Interpreter::of_report(None, Some(Path::new(recorded)))
                .is_err_and(|it| it.to_string().contains(recorded))
        };

        assert!(is_tried("/missing/bin/python3"));
        assert!(!is_tried("/missing/bin/deploy"));
    }
}
