//! Turns an experiment's entries into classes or modules, with the paths that they load from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde::Deserialize;

use super::definition::{Definition, Sample, Scope, Subjects, expanded};
use super::library::{Library, sha256};
use super::platform::Platform;
use super::sheet;
use crate::project::bytecode::Bytecode;
use crate::project::python::{Interpreter, is_module_name, modules_in, path_of};
use crate::project::{ClassPath, Index, Jdk};
use crate::{Error, Result, paths};

#[derive(Clone)]
pub(super) struct Subject {
    /// The name in results. It is the class's name unless the definition gives another.
    pub name: String,
    pub class: String,
    /// The class and, if they count, those nested in it.
    pub measured: Vec<String>,
    pub artifact: Option<String>,
    pub class_path: Vec<PathBuf>,
    /// The class path entry that holds the class, and whether it is signed or sealed. For a
    /// module, its source.
    pub home: (PathBuf, bool),
    pub buggy: Option<Vec<PathBuf>>,
    pub sources: Option<PathBuf>,
    /// The checksum of each entry of both class paths.
    pub checksums: Vec<(String, String)>,
}

/// A line of a table of subjects.
#[derive(Deserialize)]
struct TableRow {
    #[serde(alias = "module")]
    class: String,
    name: Option<String>,
    artifact: Option<String>,
    classpath: Option<String>,
    buggy_artifact: Option<String>,
    buggy_classpath: Option<String>,
    scope: Option<String>,
}

impl Subject {
    /// A name for its folders.
    pub fn slug(&self) -> String {
        let plain: String = self
            .name
            .trim_start_matches('.')
            .chars()
            .filter(|it| it.is_ascii_alphanumeric() || "._-".contains(*it))
            .take(150)
            .collect();
        if plain == self.name {
            plain
        } else {
            format!("{plain}_{}", &sha256(&self.name)[..8])
        }
    }
}

pub(super) fn resolve(
    definition: &Definition,
    library: &Library,
    platform: &Platform,
) -> Result<Vec<Subject>> {
    let mut all = Vec::new();
    for entry in &definition.subjects {
        let (entries, folder) = match (&entry.table, &entry.sample) {
            (Some(table), _) => {
                let path = definition.existing(table)?;
                (listed(entry, &path)?, path.with_file_name(""))
            }
            (None, Some(sample)) => (drawn(entry, sample, library)?, definition.folder.clone()),
            (None, None) => (vec![entry.clone()], definition.folder.clone()),
        };
        for entry in entries.iter().take(entry.first.unwrap_or(usize::MAX)) {
            all.extend(match platform {
                Platform::Jvm(jdk) => classes_of(entry, &folder, library, jdk)?,
                Platform::Python(interpreter) => modules_of(entry, &folder, library, interpreter)?,
            });
        }
    }
    let mut seen = BTreeSet::new();
    match all.iter().find(|it| !seen.insert(it.slug().to_lowercase())) {
        Some(twice) => Err(Error::Usage(format!(
            "{} is a subject twice\n  give each a name of its own",
            twice.name
        ))),
        None if all.is_empty() => Err(Error::Usage("the experiment has no subject".into())),
        None => Ok(all),
    }
}

fn listed(entry: &Subjects, table: &Path) -> Result<Vec<Subjects>> {
    let one = |line: TableRow| {
        let scope = match line.scope.as_deref().map(str::to_lowercase).as_deref() {
            None => entry.scope,
            Some("nested") => Scope::Nested,
            Some("class") => Scope::Class,
            Some(other) => {
                return Err(Error::Usage(format!(
                    "{}: a scope is nested or class, not {other}",
                    table.display()
                )));
            }
        };
        Ok(Subjects {
            name: line.name,
            artifact: line.artifact.or(entry.artifact.clone()),
            classpath: line.classpath.or(entry.classpath.clone()),
            buggy_artifact: line.buggy_artifact,
            buggy_classpath: line.buggy_classpath,
            classes: vec![line.class],
            libraries: entry.libraries.clone(),
            scope,
            ..Subjects::default()
        })
    };
    sheet::read(table, &["class", "module"])?
        .into_iter()
        .map(one)
        .collect()
}

/// Takes a class from each artifact in turn, so that a smaller sample is the start of a larger.
fn drawn(entry: &Subjects, sample: &Sample, library: &Library) -> Result<Vec<Subjects>> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(sample.seed);
    let mut ranked = Vec::new();
    for artifact in &sample.artifacts {
        let jars = library.resolve(artifact)?;
        let bytecode = Bytecode::read(&jars[..jars.len().min(1)], |_| true)?;
        let is_large = |class: &&str| {
            bytecode
                .methods(class)
                .map(|it| it.1.branches)
                .sum::<usize>()
                >= sample.min_branches.max(1)
        };
        let mut classes: Vec<_> = bytecode
            .subjects()
            .filter(is_large)
            .filter(|&it| !sample.injected || bytecode.0[it].is_injected)
            .map(String::from)
            .collect();
        classes.shuffle(&mut random);
        let of = |class| Subjects {
            artifact: Some(artifact.clone()),
            classes: vec![class],
            libraries: entry.libraries.clone(),
            scope: entry.scope,
            ..Subjects::default()
        };
        ranked.extend(classes.into_iter().take(sample.count).map(of).enumerate());
    }
    ranked.sort_by_key(|it| it.0);
    Ok(ranked
        .into_iter()
        .take(sample.count)
        .map(|it| it.1)
        .collect())
}

fn classes_of(
    entry: &Subjects,
    folder: &Path,
    library: &Library,
    jdk: &Jdk,
) -> Result<Vec<Subject>> {
    let with_libraries = |mut own: Vec<PathBuf>| {
        for artifact in &entry.libraries {
            own.extend(library.resolve(artifact)?);
        }
        Ok(Some(own))
    };
    let build = |artifact: &Option<String>, spec: &Option<String>| match (artifact, spec) {
        (Some(_), Some(_)) => Err(Error::Usage(
            "a subject has either an artifact or a class path".into(),
        )),
        (Some(artifact), None) => with_libraries(library.resolve(artifact)?),
        (None, Some(spec)) => with_libraries(class_path(spec, folder)?),
        (None, None) => Ok(None),
    };
    let class_path =
        build(&entry.artifact, &entry.classpath)?.filter(|_| !entry.classes.is_empty());
    let class_path = ClassPath::from_entries(class_path.ok_or_else(|| Error::Usage("a subject needs classes, and an artifact or a classpath\n  or else a table or a sample".into()))?);
    let buggy = build(&entry.buggy_artifact, &entry.buggy_classpath)?;
    let index = Index::build(&class_path, jdk)?;
    let named = |path: &PathBuf| Ok((paths::file_name(path), library.checksum(path)?));
    let checksums: Vec<_> = class_path
        .entries()
        .iter()
        .chain(buggy.iter().flatten())
        .map(named)
        .collect::<Result<_>>()?;
    let sources = entry
        .sources
        .as_deref()
        .map(expanded)
        .transpose()?
        .map(|it| folder.join(it));
    let classes = index.select(&entry.classes, jdk)?;
    let one = |class: &String| {
        let (found, nested) = (
            index.get(class)?,
            index
                .nested(class)
                .into_iter()
                .filter(|_| entry.scope == Scope::Nested),
        );
        Some(Subject {
            name: match &entry.name {
                Some(name) if classes.len() > 1 => format!("{name}.{class}"),
                name => name.as_ref().unwrap_or(class).clone(),
            },
            measured: [class.as_str()]
                .into_iter()
                .chain(nested)
                .map(String::from)
                .collect(),
            class: class.clone(),
            artifact: entry.artifact.clone(),
            class_path: class_path.entries().to_vec(),
            home: (
                class_path.entries()[found.entry].clone(),
                found.closed_package,
            ),
            buggy: buggy.clone(),
            sources: sources.clone(),
            checksums: checksums.clone(),
        })
    };
    Ok(classes.iter().filter_map(one).collect())
}

fn modules_of(
    entry: &Subjects,
    folder: &Path,
    library: &Library,
    interpreter: &Interpreter,
) -> Result<Vec<Subject>> {
    if entry.artifact.is_some() || entry.buggy_artifact.is_some() || !entry.libraries.is_empty() {
        return Err(Error::Usage("a Python subject has no Maven artifacts\n  install it for the interpreter, or give its folder as classpath".into()));
    }
    let folders = |spec: &Option<String>| -> Result<_> {
        let spec = spec.as_deref().map(expanded).transpose()?;
        Ok(spec.map(|it| {
            Vec::from_iter(std::env::split_paths(&it).map(|it| paths::canonical(&folder.join(it))))
        }))
    };
    let (own, buggy) = (folders(&entry.classpath)?, folders(&entry.buggy_classpath)?);
    let one = |module: &String| {
        let has_it =
            |root: &&PathBuf| is_module_name(module) && path_of(module, &[root.into()]).is_some();
        let roots = own
            .clone()
            .unwrap_or_else(|| Vec::from_iter(interpreter.path.iter().find(has_it).cloned()));
        let source = path_of(module, &roots).ok_or_else(|| {
            Error::Usage(format!("{} finds no Python source for {module}\n  install it there, or give its folder as classpath", interpreter.executable.display()))
        })?;
        let package = module.split('.').next();
        let modules = roots
            .iter()
            .chain(buggy.iter().flatten())
            .flat_map(|it| modules_in(it, package));
        Ok(Subject {
            name: match &entry.name {
                Some(name) if entry.classes.len() > 1 => format!("{name}.{module}"),
                name => name.as_ref().unwrap_or(module).clone(),
            },
            checksums: modules
                .map(|(name, path)| Ok((name, library.checksum(&path)?)))
                .collect::<Result<_>>()?,
            class: module.clone(),
            measured: vec![module.clone()],
            artifact: None,
            class_path: roots,
            home: (source, false),
            buggy: buggy.clone(),
            sources: None,
        })
    };
    entry.classes.iter().map(one).collect()
}

fn class_path(spec: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    let spec = expanded(spec)?;
    let whole = match spec.strip_prefix('@') {
        Some(file) => format!("@{}", folder.join(file).display()),
        None => std::env::split_paths(&spec)
            .map(|it| format!("{}\n", folder.join(it).display()))
            .collect(),
    };
    let parsed = ClassPath::parse(&whole)?;
    match parsed.warnings().first() {
        Some(warning) => Err(Error::Usage(warning.clone())),
        None => Ok(parsed.entries().to_vec()),
    }
}
