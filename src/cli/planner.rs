//! Plans the runs that the review page and the editor ask for, from the flags that started them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::acceptance::Acceptance;
use super::args::Generate;
use super::plan::{Against, plan_unless_stopped};
use super::request::Request;
use super::{in_project, units};
use crate::generate::proposal::{Inventory, Listed, Planner, Proposal, Watch, Wish};
use crate::project::build::Stage;
use crate::project::lock::{Locks, WhenBusy};
use crate::project::survey::Survey;
use crate::selection::{self, Place};
use crate::{Error, Result};

pub(super) struct FromFlags(pub Generate);

impl FromFlags {
    fn with(&self, wish: &Wish) -> Generate {
        let mut flags = self.0.clone();
        if !wish.classes.is_empty() {
            flags.classes = wish.classes.clone();
        }
        if let Some(place) = &wish.place {
            point_at(place, &mut flags);
        }
        if wish.budget.is_some() || wish.total_budget.is_some() || wish.evaluations.is_some() {
            // No class needs more than the whole, and a configured budget must not cut it short.
            flags.budget = wish.budget.or(wish.total_budget);
            flags.evaluations = wish.evaluations;
        }
        Generate {
            methods: wish.methods.clone(),
            changed_since: wish.changed_since.clone(),
            total_budget: wish.total_budget.or(flags.total_budget),
            seed: wish.seed.or(flags.seed),
            algorithm: wish.algorithm.or(flags.algorithm),
            junit: wish.junit.or(flags.junit),
            only_missing: wish.only_missing || flags.only_missing,
            no_mutants: wish.no_mutants || flags.no_mutants,
            accept: wish.accept,
            llm: wish.llm && flags.llm,
            ..flags
        }
    }
}

fn point_at(Place { file, line }: &Place, flags: &mut Generate) {
    let named = line.map_or_else(
        || file.display().to_string(),
        |line| format!("{}:{line}", file.display()),
    );
    flags.classes = Vec::new();
    match (&flags.classpath, line) {
        (None, _) => flags.project = Some(named.into()),
        (Some(_), Some(_)) => flags.classes.push(named),
        (Some(_), None) => flags.classes.push(class_in(file)),
    }
    // On a class path, nothing else says where the source is.
    if flags.classpath.is_some() {
        flags.source_path.extend(file.parent().map(PathBuf::from));
    }
}

/// The class that a source file is named after.
fn class_in(file: &Path) -> String {
    let text = crate::project::text::read_lenient(file).unwrap_or_default();
    let package = text
        .lines()
        .find_map(|it| it.trim().strip_prefix("package "));
    let package = package.and_then(|it| it.split([';', '/']).next());
    let stem = file.file_stem().unwrap_or_default().display();
    package.map_or(stem.to_string(), |it| format!("{}.{stem}", it.trim()))
}

fn listed(class: &str, module: &str, is_skipped: bool, survey: &Survey) -> Listed {
    let own = survey.0.get(class).into_iter().flat_map(|it| &it.methods);
    let names = own.filter(|it| !it.is_synthetic).map(|it| it.name());
    let names: BTreeSet<_> = names.filter(|it| !it.starts_with('<')).collect();
    Listed {
        class: class.into(),
        module: module.into(),
        methods: names.into_iter().map(String::from).collect(),
        is_skipped,
    }
}

/// The classes in a class path's folders or, if it has none, in its first jar.
fn on_class_path(request: &Request, spec: &str) -> Result<Inventory> {
    let class_path = units::class_path(spec)?;
    let all = class_path.entries().iter().cloned();
    let folders: Vec<_> = all.clone().filter(|it| it.is_dir()).collect();
    let own: Vec<_> = match (request.patterns.is_empty(), folders.is_empty()) {
        (false, _) => all.collect(),
        (true, true) => all.take(1).collect(),
        (true, false) => folders.clone(),
    };
    let is_among = |patterns: &[String], class: &str| {
        let outer = class.split('$').next().unwrap_or(class);
        patterns.iter().any(|it| selection::names(it, outer))
    };
    let survey = Survey::read(&own, |it| {
        (request.patterns.is_empty() || is_among(&request.patterns, it))
            && !is_among(&request.excludes, it)
    })?;
    let classes = survey.subjects().map(|it| listed(it, "", false, &survey));
    Ok(Inventory {
        classes: classes.collect(),
        folders,
    })
}

impl Planner for FromFlags {
    fn inventory(&self) -> Result<Inventory> {
        let request = Request::read(&self.0, None)?;
        let Some(project) = &request.project else {
            return on_class_path(&request, self.0.classpath.as_deref().unwrap_or_default());
        };
        let _turn = Locks::on([&*project.root], WhenBusy::Refuse)?;
        let modules = units::build(&request, project, Stage::Classes)?;
        let found = in_project::choose(&request, project, &modules, |wishes, _, _| {
            wishes.tested.clear();
            Ok(())
        })?;
        let chosen = found.selection.chosen.iter().map(|it| (it, false));
        let skipped = found.selection.skipped.iter().map(|it| (&it.0, true));
        let classes = chosen.chain(skipped).map(|(choice, is_skipped)| {
            let module = modules.iter().find(|it| it.has(&choice.class));
            let module = module.map_or("", |it| &it.name);
            listed(&choice.class, module, is_skipped, &found.survey)
        });
        let folders = modules.iter().flat_map(|module| {
            let own = module.sources.iter().filter(|it| !module.is_generated(it));
            own.cloned()
        });
        Ok(Inventory {
            classes: classes.collect(),
            folders: folders.collect(),
        })
    }

    fn propose(&self, wish: &Wish, watch: &Arc<Watch>) -> Result<Proposal> {
        let flags = self.with(wish);
        let total_budget = Request::read(&flags, None)?.config.total_budget;
        let plan = plan_unless_stopped(&flags, Against::Nothing, &watch.is_stopped)?;
        Proposal::make(plan.jobs, plan.report, total_budget.map(|it| it.0), watch)
    }

    fn test_classes(&self, module: &str) -> Result<Vec<PathBuf>> {
        let request = Request::read(&self.0, None)?;
        let Some(project) = &request.project else {
            return Ok(Vec::new());
        };
        let _turn = Locks::on([&*project.root], WhenBusy::Refuse)?;
        let modules = units::build(&request, project, Stage::TestClasses)?;
        let own = modules.into_iter().filter(|it| it.name == module);
        Ok(own
            .flat_map(|module| module.test_classes)
            .filter(|folder| folder.is_dir())
            .collect())
    }

    fn write_accepted(
        &self,
        files: &[PathBuf],
        write: &dyn Fn() -> Result<()>,
    ) -> Result<Vec<String>> {
        let request = Request::read(&self.0, None)?;
        let Some(project) = &request.project else {
            return write().map(|()| Vec::new());
        };
        let _turn = Locks::on([&*project.root], WhenBusy::Refuse)?;
        let builder = units::builder(&request.config, project)?;
        let modules = units::build_with(&builder, Stage::Classes)?;
        request.claim_own_folder()?;
        let acceptance = Acceptance::new(&request, builder, modules);
        // What an interrupted run left unsettled is no part of this change.
        acceptance.journal.clear();
        acceptance.journal.record(files, write)?;
        let verdict = acceptance.settle()?;
        verdict
            .rejection
            .map_or(Ok(verdict.warnings), |why| Err(Error::Usage(why)))
    }

    fn report_for(&self, source: &Path) -> Option<PathBuf> {
        let mut flags = self.0.clone();
        if flags.classpath.is_none() {
            flags.project = Some(source.parent()?.into());
        }
        let path = Request::read(&flags, None).ok()?.report_path();
        Some(units::absolute(&path))
    }
}
