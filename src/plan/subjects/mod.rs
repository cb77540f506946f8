//! Finds the subjects of a run: its modules, and the classes to test in each. There is one file for
//! each way to name them.

mod history;
pub(super) mod in_project;
mod on_class_path;
pub(super) mod python;
pub(super) mod replay;
mod revisions;

use std::path::PathBuf;

use super::environment::Environment;
use super::request::Request;
use super::{Against, NewBuild, Task};
use crate::project::Index;
use crate::project::build::{Builder, Module};
use crate::report::Report;
use crate::selection::{ChosenClass, Selection};
use crate::{Error, Result};

/// The subjects of a whole run, and what the report says of their selection.
#[derive(Default)]
pub(super) struct Subjects {
    pub modules: Vec<ModuleSubjects>,
    /// `jacoco.exec` files of the existing tests, if only the gaps in their coverage are wanted.
    pub recorded: Option<Vec<PathBuf>>,
    /// Members of the old build that the new one lacks.
    pub not_compared: Vec<String>,
    pub is_comparison: bool,
    /// The build that is to accept the new tests, with all its modules.
    pub build: Option<(Builder, Vec<Module>)>,
    pub folder: PathBuf,
    /// What is left of the selection once the modules have taken their classes.
    pub selection: Selection,
}

/// The subjects in one module.
pub(super) struct ModuleSubjects {
    pub environment: Environment,
    pub index: Index,
    pub choices: Vec<ChosenClass>,
    /// In a replay, the tasks as the report has them, in place of `choices`.
    pub replayed: Vec<Task>,
    pub bystanders: Vec<ChosenClass>,
    pub seeks_orphans: bool,
    pub new_build: Option<NewBuild>,
}

impl ModuleSubjects {
    pub fn new(environment: Environment, choices: Vec<ChosenClass>) -> Self {
        Self {
            environment,
            choices,
            index: Index::default(),
            replayed: Vec::new(),
            bystanders: Vec::new(),
            seeks_orphans: false,
            new_build: None,
        }
    }
}

pub(super) fn find(
    request: &Request,
    earlier: Option<&Report>,
    against: Against,
) -> Result<Subjects> {
    let new = match against {
        Against::ClassPath(new) => new,
        _ => None,
    };
    match (earlier, &request.project, against) {
        (Some(earlier), _, Against::ClassPath(None)) if earlier.compared_with.is_none() => {
            Err(Error::Usage(
                "that report is not of a comparison\n  replay it with testsmith generate".into(),
            ))
        }
        (Some(earlier), ..) => replay::find(request, earlier, new),
        (None, _, against) if request.is_python() => python::find(request, against),
        (None, Some(project), Against::Since(reference)) => {
            revisions::find(request, project, reference)
        }
        (None, Some(project), _) => in_project::find(request, project),
        (None, None, _) => on_class_path::find(
            request,
            request.flags.classpath.as_deref().unwrap_or_default(),
            new,
        ),
    }
}
