//! Finds the subjects in a Maven or Gradle project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{ModuleSubjects, Subjects, history};
use crate::plan::build;
use crate::plan::environment::{self, Environment};
use crate::plan::request::Request;
use crate::plan::suite_files::has_tests;
use crate::project::build::{Module, Project, Stage};
use crate::project::bytecode::Bytecode;
use crate::project::git::Revision;
use crate::project::{ClassPath, Index};
use crate::report::files;
use crate::selection::{self, Criteria, Selection, Skip, Sources};
use crate::{Error, Result, paths};

/// A project's modules, and the classes chosen among theirs.
pub(crate) struct Chosen {
    /// Only those that were asked for.
    pub modules: Vec<(Module, Environment)>,
    pub bytecode: Bytecode,
    pub selection: Selection,
}

/// The modules that a build describes, and any `jacoco.exec` files of its tests.
#[derive(Serialize, Deserialize)]
struct BuildOutput {
    modules: Vec<Module>,
    records: Vec<PathBuf>,
}

impl BuildOutput {
    /// Shards that share a folder must not each build in it, so they are handed one build.
    fn obtain(request: &Request, project: &Project) -> Result<Self> {
        let handed = request.slurm_folder().join("build.json");
        if request.flags.task.is_some() {
            return build::handed(&handed);
        }
        let mut records = environment::given_exec_files(request)?;
        let own_record = paths::absolute(&request.store().join("existing.exec"));
        let stage = if request.config.only_missing && records.is_empty() && !request.flags.dry_run {
            request.create_own_folder()?;
            // JaCoCo adds to the file.
            files::write_atomically(&own_record, "")?;
            records.push(own_record.clone());
            Stage::Tests(&own_record)
        } else if request.needs_test_classes() {
            Stage::TestClasses
        } else {
            Stage::Classes
        };
        let built = Self {
            modules: build::run(request, project, stage)?,
            records,
        };
        if request.flags.slurm.is_some() {
            request.create_own_folder()?;
            files::write_json(&handed, &built, false)?;
        }
        Ok(built)
    }
}

pub(super) fn find(request: &Request, project: &Project) -> Result<Subjects> {
    let since = request.flags.changed_since.as_deref();
    let revision = since
        .map(|reference| Revision::since(&project.root, reference))
        .transpose()?;
    let BuildOutput {
        modules: all,
        records,
    } = BuildOutput::obtain(request, project)?;
    let Chosen {
        modules,
        mut selection,
        ..
    } = choose(request, project, &all, |criteria, bytecode, sources| {
        let changes = |revision| {
            history::changes_in_project(request, (project, &all), revision, bytecode, sources)
        };
        criteria.changes = revision.as_ref().map(changes).transpose()?;
        Ok(())
    })?;

    let (mut found, mut skipped) = (Vec::new(), selection.skipped.clone());
    let is_whole = request.patterns.is_empty()
        && request.places.is_empty()
        && request.flags.methods.is_empty();
    let seeks_orphans = is_whole
        && request.config.out.is_none()
        && request.flags.shard.is_none_or(|it| it.index == 1);
    for (module, environment) in modules {
        let mut subjects = ModuleSubjects::new(
            environment,
            selection
                .chosen
                .extract_if(.., |it| module.has(&it.class))
                .collect(),
        );
        // Generated code is nobody's to test, so it does not count toward the totals either.
        let bystanders = skipped.extract_if(.., |(choice, skip)| {
            *skip == Skip::Trivial && module.has(&choice.class)
        });
        subjects.bystanders = bystanders.map(|(choice, _)| choice).collect();
        subjects.seeks_orphans = seeks_orphans;
        found.push(subjects);
    }
    Ok(Subjects {
        modules: found,
        recorded: request.config.only_missing.then_some(records),
        build: Some((build::builder(&request.config, project)?, all)),
        folder: project.root.clone(),
        selection,
        ..Subjects::default()
    })
}

/// `refine` adds to the criteria what only the compiled classes can tell.
pub(crate) fn choose(
    request: &Request,
    project: &Project,
    all: &[Module],
    refine: impl FnOnce(&mut Criteria, &Bytecode, &Sources) -> Result<()>,
) -> Result<Chosen> {
    let is_by_name = !request.flags.classes.is_empty()
        || !request.places.is_empty()
        || !request.flags.modules.is_empty();
    let (wanted, folder) = match is_by_name {
        true => (named(all, &request.flags.modules, &project.root)?, None),
        false => below(all, &request.folder),
    };
    let wanted = wanted.into_iter().filter(|it| !it.classes.is_empty());
    let modules: Vec<_> = wanted
        .map(|module| {
            Ok((
                module.clone(),
                Environment::of_module(request, module, project.tool)?,
            ))
        })
        .collect::<Result<_>>()?;
    let own: Vec<PathBuf> = modules.iter().flat_map(|it| it.0.classes.clone()).collect();
    // The other modules count, as their changes have callers here.
    let others = all
        .iter()
        .flat_map(|it| it.classes.clone())
        .filter(|it| !own.contains(it));
    let bytecode = Bytecode::read(&[own.clone(), others.collect()].concat(), |_| true)?;
    let newest = modules
        .iter()
        .filter_map(|it| it.1.runtime.jdk().ok())
        .max_by_key(|it| it.version);
    let Some(jdk) = newest.filter(|_| !bytecode.0.is_empty()) else {
        return Err(Error::Usage(format!(
            "the build compiled no main class in {}",
            request.folder.display()
        )));
    };

    let index = Index::build(&ClassPath::from_entries(own), jdk)?;
    let patterns: Vec<_> = request
        .patterns
        .iter()
        .map(|pattern| in_full(pattern, &bytecode, &index))
        .collect();
    let (globs, exact): (Vec<_>, Vec<_>) = patterns.into_iter().partition(|it| it.contains('*'));
    let (matched, exact) = (index.select(&globs, jdk)?, index.select(&exact, jdk)?);
    let mut candidates: BTreeMap<_, _> = matched.iter().map(|it| (it.clone(), false)).collect();
    if request.patterns.is_empty() || !request.places.is_empty() {
        candidates.extend(
            index
                .select(&["**".into()], jdk)?
                .into_iter()
                .map(|it| (it, false)),
        );
    }
    candidates.extend(exact.iter().map(|it| (it.clone(), true)));
    let sources = Sources::new(all)?;
    let is_below = |class: &str| {
        folder.is_none_or(|folder| {
            sources
                .of(class, &bytecode)
                .is_some_and(|it| it.starts_with(folder))
        })
    };
    candidates.retain(|class, _| {
        // A class whose bytecode could not be read stays, so that the run reports what is wrong with it.
        match bytecode.0.contains_key(class) {
            true => is_below(class),
            false => !class.contains('-'),
        }
    });

    let mut criteria = request.criteria([matched, exact].concat());
    let output = request.output()?;
    let is_tested = |class: &&String| {
        let mut homes = modules.iter().filter(|(module, _)| module.has(class));
        homes.any(|(_, environment)| has_tests(class, &index, &environment.settings, &output))
    };
    criteria.tested = candidates.keys().filter(is_tested).cloned().collect();
    refine(&mut criteria, &bytecode, &sources)?;
    let selection = selection::select(candidates, &criteria, &bytecode, &sources)?;
    Ok(Chosen {
        modules,
        bytecode,
        selection,
    })
}

/// All modules, if there are no names.
fn named<'m>(all: &'m [Module], names: &[String], root: &Path) -> Result<Vec<&'m Module>> {
    let is_called = |module: &Module, name: &str| {
        let is_in = |base: &Path| {
            paths::real(base.join(name)).is_ok_and(|it| module.folder.starts_with(it))
        };
        module.name == name.trim_start_matches(':') || is_in(root) || is_in(Path::new(""))
    };
    if let Some(name) = names
        .iter()
        .find(|name| !all.iter().any(|it| is_called(it, name)))
    {
        let known: Vec<_> = all.iter().map(|it| it.name.as_str()).collect();
        return Err(Error::Usage(format!(
            "the project has no module {name}\n  its modules are {}",
            known.join(", ")
        )));
    }
    Ok(all
        .iter()
        .filter(|it| names.is_empty() || names.iter().any(|name| is_called(it, name)))
        .collect())
}

/// The modules in a folder or else the one around it, and the folder itself if it is one of sources.
fn below<'a>(all: &'a [Module], folder: &'a Path) -> (Vec<&'a Module>, Option<&'a Path>) {
    let inside: Vec<_> = all
        .iter()
        .filter(|it| it.folder.starts_with(folder))
        .collect();
    let around = all
        .iter()
        .filter(|it| folder.starts_with(&it.folder))
        .max_by_key(|it| it.folder.components().count());
    match around {
        _ if !inside.is_empty() => (inside, None),
        Some(module) => (
            vec![module],
            Some(folder).filter(|_| module.sources.iter().any(|it| folder.starts_with(it))),
        ),
        None => (all.iter().collect(), None),
    }
}

/// A simple name will do where only one class has it.
fn in_full(pattern: &str, bytecode: &Bytecode, index: &Index) -> String {
    let mut same = bytecode
        .subjects()
        .filter(|class| class.rsplit('.').next() == Some(pattern) && index.get(class).is_some());
    match (same.next(), same.next()) {
        (Some(only), None) => only.into(),
        _ => pattern.into(),
    }
}
