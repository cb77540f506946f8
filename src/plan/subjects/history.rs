//! Builds the code as it was at an earlier revision, so that what has changed since can be told.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::plan::build;
use crate::plan::environment::Environment;
use crate::plan::request::Request;
use crate::project::build::{Module, Project, Stage};
use crate::project::bytecode::Bytecode;
use crate::project::git::Revision;
use crate::project::jvm_command;
use crate::project::text::{files_in, is_source};
use crate::report::files;
use crate::selection::{Changes, Compiled, Sources};
use crate::{Error, Result, paths};

/// A project as it was at a revision, after its build has run.
pub(super) struct EarlierBuild {
    revision: Revision,
    /// The folder that holds the revision's files.
    export: PathBuf,
    pub modules: Vec<Module>,
    pub bytecode: Bytecode,
}

impl EarlierBuild {
    pub fn build(request: &Request, project: &Project, revision: Revision) -> Result<Self> {
        let folder = request.own_folder().join("revision");
        let export = folder.join(&revision.commit);
        // Shards that share a folder must not each build in it, so they are handed one build.
        let handed = request.slurm_folder().join("revision.json");
        let modules: Vec<Module> = if request.flags.task.is_some() {
            build::handed(&handed)?
        } else {
            drop(std::fs::remove_file(&handed));
            request.create_own_folder()?;
            files::create_ignored_folder(&folder)?;
            export_once(&revision, &folder)?;
            let old = Project {
                root: revision.counterpart(&project.root, &export),
                ..project.clone()
            };
            build::run(request, &old, Stage::Classes)?
        };
        if request.flags.slurm.is_some() && request.flags.task.is_none() {
            files::write_json(&handed, &modules, false)?;
        }
        let classes: Vec<_> = modules
            .iter()
            .flat_map(|module| module.classes.clone())
            .collect();
        Ok(Self {
            bytecode: Bytecode::read(&classes, |_| true)?,
            export: paths::canonical(&export),
            revision,
            modules,
        })
    }

    /// What a module of today's was at the revision.
    pub fn counterpart(&self, module: &Module) -> Option<&Module> {
        let folder = self.revision.counterpart(&module.folder, &self.export);
        self.modules.iter().find(|old| old.folder == folder)
    }

    pub fn changes(
        &self,
        modules: &[Module],
        bytecode: &Bytecode,
        sources: &Sources,
    ) -> Result<Changes> {
        let pairs = modules
            .iter()
            .filter_map(|new| Some((self.counterpart(new)?, new)));
        let (old, new): (Vec<_>, Vec<_>) = pairs.unzip();
        Changes::between(
            &compiled(&self.bytecode, &self.modules, &old),
            &compiled(bytecode, modules, &new),
            &self.revision.changed_files()?,
            sources,
        )
    }
}

/// `shared` are the modules that both builds have.
pub(super) fn compiled<'a>(
    bytecode: &'a Bytecode,
    all: &[Module],
    shared: &[&Module],
) -> Compiled<'a> {
    let entries = |module: &Module| -> Vec<PathBuf> {
        let entries = module.classes.iter().chain(&module.class_path);
        entries
            .filter(|entry| !module.test_only.contains(entry))
            .cloned()
            .collect()
    };
    let is_output = |entry: &PathBuf| {
        all.iter()
            .any(|module| module.classes.contains(entry) || module.is_generated(entry))
    };
    let is_library = |entry: &PathBuf| {
        !is_output(entry) && entry.extension().is_none_or(|extension| extension != "pom")
    };
    Compiled {
        bytecode,
        outputs: all.iter().flat_map(entries).filter(is_output).collect(),
        libraries: shared
            .iter()
            .map(|module| entries(module).into_iter().filter(is_library).collect())
            .collect(),
    }
}

/// What has changed in a project since a reference.
pub(super) fn changes_in_project(
    request: &Request,
    (project, modules): (&Project, &[Module]),
    revision: &Revision,
    bytecode: &Bytecode,
    sources: &Sources,
) -> Result<Changes> {
    compare_if_changed(revision, bytecode, sources, |_| {
        EarlierBuild::build(request, project, revision.clone())?.changes(modules, bytecode, sources)
    })
}

/// A class path comes with no build, so javac compiles its sources as they were and as they are.
pub(super) fn changes_on_class_path(
    revision: &Revision,
    environment: &Environment,
    roots: &[PathBuf],
    bytecode: &Bytecode,
    sources: &Sources,
) -> Result<Changes> {
    compare_if_changed(revision, bytecode, sources, |files| {
        if files
            .iter()
            .any(|file| sources.has(file) && !is_source(file))
        {
            return Err(Error::Failed("only its build can compile Kotlin".into()));
        }
        let scratch = tempfile::tempdir()
            .map_err(|error| Error::Failed(format!("cannot make a temporary folder: {error}")))?;
        let export = scratch.path().join("revision");
        revision.export(&export)?;
        let roots: Vec<_> = roots
            .iter()
            .filter_map(|root| paths::real(root).ok())
            .collect();
        let old_roots: Vec<_> = roots
            .iter()
            .map(|root| revision.counterpart(root, &export))
            .collect();
        let old = javac(environment, &old_roots, &scratch.path().join("old"))?;
        let new = javac(environment, &roots, &scratch.path().join("new"))?;
        let [old, new] = [&old, &new].map(|bytecode| compiled(bytecode, &[], &[]));
        Changes::between(&old, &new, files, sources)
    })
}

/// Has `compare` build both revisions, unless no file differs.
pub(super) fn compare_if_changed(
    revision: &Revision,
    bytecode: &Bytecode,
    sources: &Sources,
    compare: impl FnOnce(&BTreeSet<PathBuf>) -> Result<Changes>,
) -> Result<Changes> {
    let files = revision.changed_files()?;
    if files.is_empty() {
        return Ok(Changes::default());
    }
    let cause = match compare(&files) {
        Ok(changes) => return Ok(changes),
        Err(error) => error.to_string(),
    };
    let mut changes = Changes::in_files(bytecode, &files, sources);
    changes.warnings.push(format!(
        "the earlier revision could not be compiled, so all code in the changed files counts as changed: {}",
        cause.lines().next().unwrap_or_default() ));
    Ok(changes)
}

/// Compiles the Java sources below some folders into a new one.
fn javac(environment: &Environment, roots: &[PathBuf], folder: &Path) -> Result<Bytecode> {
    let failed = |cause: &dyn std::fmt::Display| Error::Failed(format!("javac failed: {cause}"));
    let mut sources = BTreeSet::new();
    for root in roots.iter().filter(|root| root.is_dir()) {
        let is_class = |file: &PathBuf| is_source(file) && !file.ends_with("module-info.java");
        sources.extend(files_in(root)?.into_iter().filter(is_class));
    }
    if sources.is_empty() {
        return Err(Error::Failed("no Java source was found".into()));
    }
    let class_path =
        std::env::join_paths(&environment.settings.class_path).map_err(|error| failed(&error))?;
    let words = ["-cp".into(), class_path.into()].into_iter().chain(sources);
    let quoted = words.map(|word: PathBuf| {
        let word = word
            .to_string_lossy()
            .replace('\\', "\\\\")
            .replace('"', "\\\"");
        format!("\"{word}\"\n")
    });
    let arguments = folder.join("arguments");
    files::write_atomically(&arguments, quoted.collect::<String>())?;
    let mut javac = jvm_command(environment.runtime.jdk()?.home.join("bin").join("javac"));
    javac
        .args([
            "-proc:none",
            "-implicit:none",
            "-nowarn",
            "-encoding",
            &String::from(environment.settings.java.encoding),
            "-d",
            ".",
            "@arguments",
        ])
        .current_dir(folder);
    let output = crate::spawn::output(&mut javac, std::process::Stdio::null())
        .map_err(|error| failed(&error))?;
    if !output.status.success() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr)));
    }
    Bytecode::read(&[folder.into()], |_| true)
}

/// The commit's files are kept, with what was built from them, until another commit is wanted.
pub(super) fn export_once(revision: &Revision, folder: &Path) -> Result<()> {
    let (copy, draft) = (
        folder.join(&revision.commit),
        folder.join("0".repeat(revision.commit.len())),
    );
    if copy.is_dir() {
        return Ok(());
    }
    let failed = Error::cannot("write", &copy);
    let is_commit =
        |name: &[u8]| name.len() == revision.commit.len() && name.iter().all(u8::is_ascii_hexdigit);
    for entry in folder.read_dir().map_err(failed)?.flatten() {
        if is_commit(entry.file_name().as_encoded_bytes()) {
            std::fs::remove_dir_all(entry.path()).map_err(failed)?;
        }
    }
    revision.export(&draft)?;
    std::fs::rename(&draft, &copy).map_err(failed)
}
