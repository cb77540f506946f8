//! Plans the runs that the review page, the editor and a coding agent ask for, from the options that started them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::acceptance::Acceptance;
use super::request::Request;
use super::subjects::{in_project, python};
use super::{Against, Options, Plan, build, environment, plan_unless_stopped};
use crate::project::build::Stage;
use crate::project::bytecode::Bytecode;
use crate::project::lock::{Locks, WhenBusy};
use crate::render::Framework;
use crate::search::Algorithm;
use crate::selection::{self, SourceLocation};
use crate::{Error, Result, paths};

/// What a person asks for, on top of the flags and the configuration.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Overrides {
    /// A source file or one of its lines, in place of classes.
    pub place: Option<SourceLocation>,
    pub classes: Vec<String>,
    pub methods: Vec<String>,
    pub budget: Option<Duration>,
    pub total_budget: Option<Duration>,
    pub evaluations: Option<u64>,
    pub seed: Option<u64>,
    pub algorithm: Option<Algorithm>,
    pub framework: Option<Framework>,
    pub changed_since: Option<String>,
    /// The git reference to compare the project with, in place of generating regression tests.
    pub compare_since: Option<String>,
    pub only_missing: bool,
    pub no_mutants: bool,
    pub llm: bool,
    pub accept: bool,
}

/// The classes that can be asked for.
#[derive(Default)]
pub(crate) struct Inventory {
    pub classes: Vec<ListedClass>,
    /// It holds for as long as nothing in these changes.
    pub folders: Vec<PathBuf>,
}

#[derive(Default)]
pub(crate) struct ListedClass {
    pub class: String,
    pub module: String,
    pub methods: Vec<String>,
    /// It gets tests only if it is named.
    pub is_skipped: bool,
}

/// Holds the options that a server was started with, and plans each run that it is asked for.
pub(crate) struct Planner(pub Options);

impl Planner {
    fn with(&self, overrides: &Overrides) -> Options {
        let mut flags = self.0.clone();
        if !overrides.classes.is_empty() {
            flags.classes = overrides.classes.clone();
            if Request::read(&self.0, None).is_ok_and(|it| it.is_python()) {
                flags.modules.clear();
            }
        }
        if let Some(place) = &overrides.place {
            select_location(place, &mut flags);
        }
        if overrides.budget.is_some()
            || overrides.total_budget.is_some()
            || overrides.evaluations.is_some()
        {
            // No class needs more than the whole, and a configured budget must not cut it short.
            flags.budget = overrides.budget.or(overrides.total_budget);
            flags.evaluations = overrides.evaluations;
        }
        Options {
            methods: overrides.methods.clone(),
            changed_since: overrides.changed_since.clone(),
            total_budget: overrides.total_budget.or(flags.total_budget),
            seed: overrides.seed.or(flags.seed),
            algorithm: overrides.algorithm.or(flags.algorithm),
            framework: overrides.framework.or(flags.framework),
            testng: flags.testng && overrides.framework.is_none(),
            only_missing: overrides.only_missing || flags.only_missing,
            no_mutants: overrides.no_mutants || flags.no_mutants,
            accept: overrides.accept,
            llm: overrides.llm && flags.llm,
            ..flags
        }
    }

    /// Builds the project, and lists the classes that can be asked for.
    pub fn inventory(&self) -> Result<Inventory> {
        let request = Request::read(&self.0, None)?;
        if request.is_python() {
            return in_python(&request);
        }
        let Some(project) = &request.project else {
            return on_class_path(&request, self.0.classpath.as_deref().unwrap_or_default());
        };
        let _turn = Locks::on([&*project.root], WhenBusy::Refuse)?;
        let modules = build::run(&request, project, Stage::Classes)?;
        let found = in_project::choose(&request, project, &modules, |criteria, _, _| {
            criteria.tested.clear();
            Ok(())
        })?;
        let chosen = found.selection.chosen.iter().map(|it| (it, false));
        let skipped = found.selection.skipped.iter().map(|it| (&it.0, true));
        let classes = chosen.chain(skipped).map(|(choice, is_skipped)| {
            let module = modules.iter().find(|it| it.has(&choice.class));
            let module = module.map_or("", |it| &it.name);
            listed(&choice.class, module, is_skipped, &found.bytecode)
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

    /// Waits for any other run in the same project, until `is_stopped` is set.
    pub fn plan(&self, overrides: &Overrides, is_stopped: &AtomicBool) -> Result<Plan> {
        let against = overrides
            .compare_since
            .as_deref()
            .map_or(Against::Nothing, Against::Since);
        plan_unless_stopped(&self.with(overrides), against, is_stopped)
    }

    /// Compiles a module's own tests, and gives the folders of their classes.
    pub fn test_classes(&self, module: &str) -> Result<Vec<PathBuf>> {
        let request = Request::read(&self.0, None)?;
        let Some(project) = request.project.as_ref().filter(|_| !request.is_python()) else {
            return Ok(Vec::new());
        };
        let _turn = Locks::on([&*project.root], WhenBusy::Refuse)?;
        let modules = build::run(&request, project, Stage::TestClasses)?;
        let own = modules.into_iter().filter(|it| it.name == module);
        Ok(own
            .flat_map(|module| module.test_classes)
            .filter(|folder| folder.is_dir())
            .collect())
    }

    /// Has `write` change these test sources, then formats them and asks the build to accept them.
    /// If it does not, they are put back and the error says why. Gives any warnings.
    pub fn write_accepted(
        &self,
        files: &[PathBuf],
        write: &dyn Fn() -> Result<()>,
    ) -> Result<Vec<String>> {
        let request = Request::read(&self.0, None)?;
        let Some(project) = &request.project else {
            return write().map(|()| Vec::new());
        };
        let _turn = Locks::on([&*project.root], WhenBusy::Refuse)?;
        if request.is_python() {
            return write().map(|()| Vec::new());
        }
        let builder = build::builder(&request.config, project)?;
        let modules = build::run_with(&builder, Stage::Classes)?;
        request.create_own_folder()?;
        let acceptance = Acceptance::new(&request, builder, modules);
        // What an interrupted run left unsettled is no part of this change.
        acceptance.journal.clear();
        acceptance.journal.record(files, write)?;
        let verdict = acceptance.settle()?;
        verdict
            .rejection
            .map_or(Ok(verdict.warnings), |why| Err(Error::Usage(why)))
    }

    /// Where `generate` leaves its report for a source. None if it could not test that.
    pub fn report_for(&self, source: &Path) -> Option<PathBuf> {
        let mut flags = self.0.clone();
        if flags.classpath.is_none() {
            flags.project = Some(source.parent()?.into());
        }
        let path = Request::read(&flags, None).ok()?.report_path();
        Some(paths::absolute(&path))
    }
}

fn select_location(SourceLocation { file, line }: &SourceLocation, flags: &mut Options) {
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
    let stem = paths::stem(file);
    package.map_or(stem.to_string(), |it| format!("{}.{stem}", it.trim()))
}

fn listed(class: &str, module: &str, is_skipped: bool, bytecode: &Bytecode) -> ListedClass {
    // A module's methods are in its classes, while a class's nested ones are not asked for by name.
    let is_module = bytecode
        .0
        .get(class)
        .and_then(|it| it.source_name.as_ref())
        .is_some_and(|it| it.ends_with(".py"));
    let own = bytecode
        .methods(class)
        .filter(|it| is_module || it.0 == class)
        .map(|it| it.1);
    let names = own.filter(|it| !it.is_synthetic).map(|it| it.name());
    let names: BTreeSet<_> = names.filter(|it| !it.starts_with('<')).collect();
    ListedClass {
        class: class.into(),
        module: module.into(),
        methods: names.into_iter().map(String::from).collect(),
        is_skipped,
    }
}

fn in_python(request: &Request) -> Result<Inventory> {
    let code = python::Code::read(request)?;
    let selection = code.select(request, |_, _| Ok(()))?;
    let chosen = selection.chosen.iter().map(|it| (it, false));
    let all: Vec<_> = chosen
        .chain(selection.skipped.iter().map(|it| (&it.0, true)))
        .collect();
    let folders: BTreeSet<_> = all
        .iter()
        .filter_map(|it| Some(it.0.source.as_ref()?.parent()?.to_owned()))
        .collect();
    Ok(Inventory {
        classes: all
            .iter()
            .map(|(choice, is_skipped)| listed(&choice.class, "", *is_skipped, &code.bytecode))
            .collect(),
        folders: folders.into_iter().collect(),
    })
}

/// The classes in a class path's folders or, if it has none, in its first jar.
fn on_class_path(request: &Request, spec: &str) -> Result<Inventory> {
    let class_path = environment::class_path(spec)?;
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
    let bytecode = Bytecode::read(&own, |class| {
        (request.patterns.is_empty() || is_among(&request.patterns, class))
            && !is_among(&request.excludes, class)
    })?;
    let classes = bytecode
        .subjects()
        .map(|it| listed(it, "", false, &bytecode));
    Ok(Inventory {
        classes: classes.collect(),
        folders,
    })
}
