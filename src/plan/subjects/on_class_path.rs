//! Finds the subjects on a class path that the user has given.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{ModuleSubjects, Subjects, history};
use crate::plan::NewBuild;
use crate::plan::environment::{self, Environment};
use crate::plan::request::Request;
use crate::plan::suite_files::has_tests;
use crate::project::bytecode::Bytecode;
use crate::project::git::Revision;
use crate::project::{ClassPath, Index};
use crate::selection::{self, Criteria, Sources};
use crate::{Error, Result, paths};

/// `new` is the class path to compare with.
pub(super) fn find(request: &Request, spec: &str, new: Option<&str>) -> Result<Subjects> {
    if !request.flags.modules.is_empty() {
        return Err(Error::Usage(
            "a class path has no modules\n  give --class, or --python if they are Python's".into(),
        ));
    }
    if request.patterns.is_empty() && request.places.is_empty() {
        return Err(Error::Usage("no class to test: give --class\n  for example: testsmith generate --classpath target/classes --class com.acme.Ledger".into()));
    }
    let records = environment::given_exec_files(request)?;
    if request.config.only_missing && records.is_empty() && new.is_none() {
        return Err(Error::Usage("there is no build that would run the existing tests\n  give their coverage with --jacoco-exec".into()));
    }
    let class_path = environment::class_path(spec)?;
    let mut environment = Environment::on_class_path(request, &class_path)?;
    let index = Index::build(&class_path, environment.runtime.jdk()?)?;
    let named = index.select(&request.patterns, environment.runtime.jdk()?)?;
    let files: Vec<_> = request
        .places
        .iter()
        .map(|it| format!("**.{}*", paths::stem(&it.file)))
        .collect();
    let classes = [
        named.clone(),
        index.select(&files, environment.runtime.jdk()?)?,
    ]
    .concat();
    let (bytecode, homes) = read_bytecode(&classes, &index, &class_path)?;
    environment
        .settings
        .kotlin
        .iter_mut()
        .for_each(|it| it.friends = homes.clone());
    let roots = [&request.config.source_path[..], &environment.sources].concat();
    let sources = Sources::in_folders(roots.iter())?;
    let candidates: BTreeMap<_, _> = classes.iter().map(|it| (it.clone(), true)).collect();
    let mut criteria = Criteria {
        skips_generated: false,
        skips_trivial: false,
        ..request.criteria(named)
    };
    if let Some(reference) = &request.flags.changed_since {
        let revision = Revision::since(&request.folder, reference)?;
        let output = request.output()?;
        let is_tested = |class: &&String| {
            new.is_none() && has_tests(class, &index, &environment.settings, &output)
        };
        criteria.tested = classes.iter().filter(is_tested).cloned().collect();
        criteria.changes = Some(history::changes_on_class_path(
            &revision,
            &environment,
            &roots,
            &bytecode,
            &sources,
        )?);
    }
    let mut selection = selection::select(candidates, &criteria, &bytecode, &sources)?;

    let mut subjects = ModuleSubjects::new(environment, std::mem::take(&mut selection.chosen));
    let mut found = Subjects {
        folder: request.folder.clone(),
        selection,
        ..Subjects::default()
    };
    if let Some(spec) = new {
        let (build, renewed) = new_build(
            environment::class_path(spec)?,
            &classes,
            &subjects.environment,
        )?;
        found.not_compared = bytecode.lost_in(&renewed, |class| {
            build.index.get(bytecode.top_level(class)).is_some()
        });
        subjects.new_build = Some(build);
    } else if request.config.only_missing {
        found.recorded = Some(records);
    }
    subjects.index = index;
    found.modules.push(subjects);
    Ok(found)
}

/// Reads some classes and those nested in them. Also gives the entries that hold them.
pub(super) fn read_bytecode(
    classes: &[String],
    index: &Index,
    class_path: &ClassPath,
) -> Result<(Bytecode, Vec<PathBuf>)> {
    let homes: BTreeSet<_> = classes
        .iter()
        .filter_map(|it| Some(index.get(it)?.entry))
        .collect();
    let homes: Vec<_> = homes
        .into_iter()
        .map(|it| class_path.entries()[it].clone())
        .collect();
    let wanted: BTreeSet<_> = classes
        .iter()
        .flat_map(|it| index.nested(it).into_iter().chain([it.as_str()]))
        .collect();
    Ok((Bytecode::read(&homes, |it| wanted.contains(it))?, homes))
}

/// Also gives the bytecode of the entries that hold the classes, as a method may have moved to a supertype.
pub(super) fn new_build(
    class_path: ClassPath,
    classes: &[String],
    environment: &Environment,
) -> Result<(NewBuild, Bytecode)> {
    let index = Index::build(&class_path, environment.runtime.jdk()?)?;
    let friends = read_bytecode(classes, &index, &class_path)?.1;
    let bytecode = Bytecode::read(&friends, |_| true)?;
    Ok((
        NewBuild {
            class_path,
            index,
            friends,
        },
        bytecode,
    ))
}
