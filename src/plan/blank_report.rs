//! The report that a run starts from: its settings and the classes that it skips, and no result yet.

use std::path::PathBuf;

use super::request::Request;
use super::subjects::Subjects;
use super::{DEFAULT_SEED, Job};
use crate::project::git;
use crate::render::Framework;
use crate::report::{FORMAT, Report, Skipped};

pub(super) fn blank_report(request: &Request, jobs: &[Job], found: Subjects) -> Report {
    let (config, selection) = (&request.config, found.selection);
    let first = jobs.iter().find(|it| !it.tasks.is_empty()).or(jobs.first());
    let settings = first.map(|it| &it.module);
    let jdk = first.and_then(|it| it.runtime.jdk().ok());
    let source_root = git::top(&found.folder).unwrap_or(found.folder);
    let relative = |path: &PathBuf| {
        path.strip_prefix(&source_root)
            .unwrap_or(path)
            .to_path_buf()
    };
    let mut source_path = Vec::new();
    for path in jobs.iter().flat_map(|it| &it.seeds.source_path) {
        source_path.extend((!source_path.contains(path)).then(|| path.clone()));
    }
    Report {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        seed: config.seed.unwrap_or(DEFAULT_SEED),
        framework: settings.map_or(Framework::Junit5, |it| it.style.framework),
        java_home: jdk.map(|it| it.home.clone()).unwrap_or_default(),
        java_version: jdk.map_or(0, |it| it.version),
        jvm_args: settings.map(|it| it.jvm_args.clone()).unwrap_or_default(),
        class_path: settings.map(|it| it.class_path.clone()).unwrap_or_default(),
        compared_with: settings
            .and_then(|it| it.compared_with.clone())
            .or(found.is_comparison.then(Vec::new)),
        bug_tests: config.bug_tests.unwrap_or_default(),
        out: settings.map(|it| it.out.clone()).unwrap_or_default(),
        search: config.search.clone(),
        seed_tests: first
            .map(|it| it.seeds.test_paths.clone())
            .unwrap_or_default(),
        seed_values: first
            .map(|it| it.seeds.value_paths.clone())
            .unwrap_or_default(),
        source_path,
        llm: first.and_then(|it| Some(it.llm.as_ref()?.settings.clone())),
        project: request.project.clone(),
        modules: jobs
            .iter()
            .filter(|it| !it.tasks.is_empty())
            .map(|it| it.module.clone())
            .collect(),
        suffix: config.suffix.clone(),
        header: config.header.clone(),
        shard: request.flags.shard,
        warnings: Vec::new(),
        errors: Vec::new(),
        classes: Vec::new(),
        skipped: selection
            .skipped
            .into_iter()
            .map(|(choice, reason)| Skipped {
                class: choice.class,
                reason,
            })
            .collect(),
        harmless_changes: selection.harmless.iter().map(relative).collect(),
        not_compared: found.not_compared,
        unread_resources: selection.unread,
        coverage_before: None,
        coverage: Vec::new(),
        source_root,
    }
}
