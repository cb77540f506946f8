//! Runs a project's build with the user's arguments, to learn its modules.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::config::Config;
use super::request::Request;
use crate::merge::header;
use crate::project::build::{Builder, Module, Project, Stage};
use crate::project::text::{read_lenient, read_text};
use crate::{Error, Result, runner};

pub(super) fn builder(config: &Config, project: &Project) -> Result<Builder> {
    let mut arguments = config.build_args.clone();
    arguments.extend(config.offline.then(|| "--offline".into()));
    Ok(Builder {
        project: project.clone(),
        arguments,
        jars: runner::jvm::build_jars()?,
    })
}

pub(super) fn run(request: &Request, project: &Project, stage: Stage) -> Result<Vec<Module>> {
    run_with(&builder(&request.config, project)?, stage)
}

pub(super) fn run_with(builder: &Builder, stage: Stage) -> Result<Vec<Module>> {
    let project = &builder.project;
    let doing = if matches!(stage, Stage::Tests(_)) {
        "running the tests of"
    } else {
        "building"
    };
    eprintln!(
        "{doing} {} with {}",
        project.root.display(),
        project.tool.name()
    );
    builder.build(stage, &|file| {
        read_lenient(file).is_ok_and(|text| header::is_untouched(&text))
    })
}

/// Reads what the run that submitted this shard has learnt from its build.
pub(super) fn handed<T: DeserializeOwned>(file: &Path) -> Result<T> {
    serde_json::from_str(&read_text(file)?).map_err(Error::cannot("read", file))
}
