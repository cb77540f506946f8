//! Takes the subjects, and every setting that decided their tests, from the report of an earlier run.

use std::path::Path;

use super::{ModuleSubjects, Subjects, on_class_path, python};
use crate::plan::config::Config;
use crate::plan::environment::{self, Environment};
use crate::plan::request::Request;
use crate::plan::{Runtime, Task, build, secrets};
use crate::project::build::{Builder, Module, Stage, SuiteName, Tool};
use crate::project::bytecode::Bytecode;
use crate::project::{ClassPath, Index, Jdk};
use crate::report::{ClassReport, ModuleSettings, Note, Report};
use crate::search::Budget;
use crate::selection::{ChosenClass, Sources};
use crate::{Error, Result, paths};

/// Takes from an earlier run every setting that decided its tests.
pub(crate) fn adopt(earlier: &Report, config: &mut Config) {
    *config = Config {
        seed: Some(earlier.seed),
        bug_tests: Some(earlier.bug_tests),
        search: earlier.search.clone(),
        seed_tests: earlier.seed_tests.clone(),
        seed_values: earlier.seed_values.clone(),
        source_path: earlier.source_path.clone(),
        suffix: earlier.suffix.clone(),
        header: earlier.header.clone(),
        // A report names no program to run.
        formatter: config.formatter.take(),
        jobs: config.jobs,
        fail_on: config.fail_on,
        java_home: config
            .java_home
            .take()
            .filter(|_| !earlier.java_home.exists()),
        ..Config::default()
    };
}

/// `new` is the class path to compare with.
pub(super) fn find(request: &Request, earlier: &Report, new: Option<&str>) -> Result<Subjects> {
    let mut found = Subjects {
        folder: request.folder.clone(),
        is_comparison: earlier.compared_with.is_some(),
        not_compared: earlier.not_compared.clone(),
        ..Subjects::default()
    };
    found.selection.unread = earlier.unread_resources.clone();
    let all_settings = earlier.modules.clone();
    let arguments = arguments(request, earlier, &all_settings)?;
    let build = ask_build(request, earlier, &arguments)?;
    for mut settings in all_settings {
        let mut modules = build.iter().flat_map(|(_, modules)| modules);
        settings.build = modules
            .find(|module| module.name == settings.name)
            .map(Module::situation);
        secrets::add_options(&mut settings, &arguments);
        let was_done = |class: &&ClassReport| {
            class.module == settings.name
                && !matches!(class.note, Some(Note::Postponed | Note::Edited))
                && (class.regressions.is_empty() || (class.error.is_none() && class.file.is_some()))
        };
        let classes: Vec<_> = earlier.classes.iter().filter(was_done).collect();
        if !classes.is_empty() && settings.python.is_some() {
            found
                .modules
                .push(python::replayed(request, earlier, settings, &classes)?);
        } else if !classes.is_empty() {
            found
                .modules
                .push(subjects(request, earlier, settings, &classes, new)?);
        }
    }
    let is_other_jdk = found.modules.first().is_some_and(|it| {
        it.environment
            .runtime
            .jdk()
            .is_ok_and(|it| it.version != earlier.java_version)
    });
    if is_other_jdk || earlier.version != env!("CARGO_PKG_VERSION") {
        eprintln!(
            "warning: the report is from testsmith {} on JDK {}, so the tests may differ",
            earlier.version, earlier.java_version
        );
    }
    found.build = build.filter(|_| !found.is_comparison);
    Ok(found)
}

/// The arguments for the JVM and the build, of which the report has only the names.
fn arguments(
    request: &Request,
    earlier: &Report,
    all_settings: &[ModuleSettings],
) -> Result<Config> {
    let root = earlier
        .project
        .as_ref()
        .map(|project| project.root.as_path());
    let folders: Vec<_> = root.into_iter().chain([Path::new("")]).collect();
    let configured = Config::load(request.flags.config.as_deref(), &folders)?;
    let withheld = all_settings
        .first()
        .map(|settings| settings.withheld.clone())
        .unwrap_or_default();
    secrets::arguments_for_replay(&withheld, &request.config, &configured)
}

/// Only the build knows the private options and variables that it gives its tests.
fn ask_build(
    request: &Request,
    earlier: &Report,
    arguments: &Config,
) -> Result<Option<(Builder, Vec<Module>)>> {
    let Some(project) = earlier
        .project
        .as_ref()
        .filter(|it| request.flags.classpath.is_none() && it.tool != Tool::Python)
    else {
        return Ok(None);
    };
    if !project.root.is_dir() {
        return Err(Error::Usage(format!(
            "the report's project is no longer in {}\n  give its classes with --classpath",
            project.root.display()
        )));
    }
    let builder = build::builder(arguments, project)?;
    let modules = build::run_with(&builder, Stage::Classes)?;
    Ok(Some((builder, modules)))
}

fn subjects(
    request: &Request,
    earlier: &Report,
    mut settings: ModuleSettings,
    classes: &[&ClassReport],
    new: Option<&str>,
) -> Result<ModuleSubjects> {
    let config = &request.config;
    let given = |spec: Option<&str>, recorded: Option<Vec<_>>| match spec {
        Some(spec) => environment::class_path(spec).map(Some),
        None => Ok(recorded.map(|it| environment::warned(ClassPath::from_entries(it)))),
    };
    let class_path = given(
        request.flags.classpath.as_deref(),
        Some(settings.class_path.clone()),
    )?
    .unwrap_or_default();
    let new = given(new, settings.compared_with.take())?;
    let jdk = Jdk::locate(
        config
            .java_home
            .as_deref()
            .or(Some(&*settings.java_home).filter(|it| it.exists())),
    )?;
    (settings.class_path, settings.java_home) = (class_path.entries().to_vec(), jdk.home.clone());
    if let Some(suffix) = &config.suffix {
        settings.suite_name = SuiteName::ending_in(suffix);
    }
    if let Some(out) = config.out.as_deref().map(paths::absolute) {
        settings.write_to(&out);
    }
    let index = Index::build(&class_path, &jdk)?;
    let names: Vec<_> = classes.iter().map(|it| it.class.clone()).collect();
    index.select(&names, &jdk)?;
    let bytecode = on_class_path::read_bytecode(&names, &index, &class_path)?.0;
    let environment = Environment::new(settings, Runtime::Jvm(jdk));
    Ok(ModuleSubjects {
        new_build: new
            .map(|it| on_class_path::new_build(it, &names, &environment))
            .transpose()?
            .map(|it| it.0),
        replayed: classes
            .iter()
            .map(|it| task(it, earlier, &bytecode))
            .collect(),
        index,
        ..ModuleSubjects::new(environment, Vec::new())
    })
}

pub(super) fn task(class: &ClassReport, earlier: &Report, bytecode: &Bytecode) -> Task {
    Task {
        choice: ChosenClass {
            scope: class.inputs.as_ref().and_then(|it| it.scope.clone()),
            is_named: class.note.is_none(),
            source: class.source.as_ref().map(|it| earlier.source_root.join(it)),
            ..ChosenClass::new(&class.class, bytecode, &Sources::default())
        },
        budget: Budget::Evaluations(class.evaluations),
        replayed: Some(class.inputs.clone().unwrap_or_default()),
    }
}
