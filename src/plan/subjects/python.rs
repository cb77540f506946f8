//! Finds the subjects in a Python project, or among the modules that an interpreter can import.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{ModuleSubjects, Subjects, history, replay};
use crate::plan::environment::Environment;
use crate::plan::request::Request;
use crate::plan::suite_files::{has_tests, short_name};
use crate::plan::{Against, NewBuild, Runtime};
use crate::project::build::SuiteName;
use crate::project::bytecode::Bytecode;
use crate::project::git::Revision;
use crate::project::python::{Interpreter, Layout, is_module_name, modules_in, outline, path_of};
use crate::project::{ClassPath, Index};
use crate::render::{PytestStyle, Style};
use crate::report::{ClassReport, ModuleSettings, PythonSettings, Report, files};
use crate::search::Algorithm;
use crate::selection::{self, Changes, Selection, Sources};
use crate::{Error, Result, paths};

type Modules = BTreeMap<String, PathBuf>;

/// One version of the code that a run is about.
pub(crate) struct Code {
    interpreter: Interpreter,
    layout: Option<Layout>,
    pub roots: Vec<PathBuf>,
    modules: Modules,
    pub bytecode: Bytecode,
    /// The modules that were asked for, each with whether it was named outright.
    candidates: BTreeMap<String, bool>,
    /// The top-level names of the project's own code.
    own: BTreeSet<String>,
}

fn top(module: &str) -> &str {
    module.split('.').next().unwrap_or_default()
}

fn folders(spec: &str) -> Result<Vec<PathBuf>> {
    let real = |folder: PathBuf| paths::real(&folder).map_err(Error::cannot_use("open", &folder));
    std::env::split_paths(spec).map(real).collect()
}

/// The modules of some packages, from the first root that has each.
fn modules_of(packages: &BTreeSet<String>, roots: &[PathBuf]) -> Modules {
    roots
        .iter()
        .rev()
        .flat_map(|root| packages.iter().flat_map(|it| modules_in(root, Some(it))))
        .collect()
}

impl Code {
    pub fn read(request: &Request) -> Result<Self> {
        let (flags, root) = (request.flags, request.project.as_ref().map(|it| &*it.root));
        let layout = root.map(Layout::of).transpose()?;
        let mut roots = match (&flags.classpath, &layout) {
            (Some(spec), _) => folders(spec)?,
            (None, Some(layout)) => layout.roots.clone(),
            (None, None) => vec![request.folder.clone()],
        };
        let names: Vec<_> = flags
            .modules
            .iter()
            .chain(&request.patterns)
            .map(|it| it.trim().to_owned())
            .collect();
        let is_whole = layout.is_some() || flags.classpath.is_some() || !request.places.is_empty();
        let mut modules: Modules = roots
            .iter()
            .rev()
            .filter(|_| is_whole)
            .flat_map(|it| modules_in(it, None))
            .collect();
        let mut own: BTreeSet<_> = modules.keys().map(|it| top(it).to_owned()).collect();
        let named: BTreeSet<_> = names
            .iter()
            .map(|it| top(it).to_owned())
            .filter(|it| is_module_name(it))
            .collect();
        let interpreter = Interpreter::locate(
            flags.python.as_deref(),
            root,
            &Vec::from_iter(&own | &named),
        )?;
        interpreter.require_pytest()?;
        for package in &named - &own {
            let mut found = modules_of(&[package.clone()].into(), &roots);
            own.extend((!found.is_empty()).then(|| package.clone()));
            if let Some(homes) = interpreter.roots.get(&package).filter(|_| found.is_empty()) {
                found = modules_of(&[package].into(), homes);
                roots.extend(
                    homes
                        .iter()
                        .filter(|it| !roots.contains(it))
                        .cloned()
                        .collect::<Vec<_>>(),
                );
            }
            modules.extend(found);
        }
        // A module that is named is taken even where it lies among scripts or tests.
        let outright = names.iter().filter(|it| is_module_name(it));
        modules.extend(outright.filter_map(|it| Some((it.clone(), path_of(it, &roots)?))));
        roots.retain(|root| modules.values().any(|it| it.starts_with(root)));
        let candidates = candidates(request, &names, &modules, &interpreter)?;
        // Callers matter only where changes are followed.
        let mut outlined = modules.clone();
        outlined.retain(|name, _| own.contains(top(name)) || candidates.contains_key(name));
        Ok(Self {
            bytecode: outline(&interpreter, &outlined)?,
            interpreter,
            layout,
            roots,
            modules,
            candidates,
            own,
        })
    }

    fn packages(&self) -> BTreeSet<String> {
        self.modules.keys().map(|it| top(it).to_owned()).collect()
    }

    fn settings(&self, request: &Request) -> ModuleSettings {
        let tests = self
            .layout
            .as_ref()
            .map_or_else(|| request.own_folder().join("tests"), |it| it.tests.clone());
        let out = paths::absolute(request.config.out.as_ref().unwrap_or(&tests));
        let mut counts = BTreeMap::new();
        self.modules
            .keys()
            .for_each(|it| *counts.entry(short_name(it).to_lowercase()).or_insert(0) += 1);
        let suffix = request
            .config
            .suffix
            .as_deref()
            .unwrap_or("generated")
            .trim_start_matches('_');
        ModuleSettings {
            class_path: self.roots.clone(),
            kotlin_out: out.clone(),
            style: Style {
                has_params: true,
                pytest: Some(PytestStyle {
                    line_length: self.layout.as_ref().map_or(88, |it| it.line_length),
                    first_party: self.own.iter().cloned().collect(),
                    avoids_private: self.layout.as_ref().is_some_and(|it| it.avoids_private),
                }),
                ..Style::default()
            },
            suite_name: SuiteName {
                prefix: "test_".into(),
                suffix: format!("_{suffix}"),
            },
            python: Some(PythonSettings {
                interpreter: self.interpreter.executable.clone(),
                version: self.interpreter.release(),
                packages: self.packages().into_iter().collect(),
                named_in_full: self
                    .modules
                    .keys()
                    .filter(|it| counts[&short_name(it).to_lowercase()] > 1)
                    .cloned()
                    .collect(),
            }),
            out,
            ..ModuleSettings::default()
        }
    }

    /// `refine` adds to the criteria.
    pub fn select(
        &self,
        request: &Request,
        refine: impl FnOnce(&mut selection::Criteria, &Sources) -> Result<()>,
    ) -> Result<Selection> {
        let sources = Sources::of_modules(&self.modules);
        let is_named = !request.patterns.is_empty() || !request.flags.modules.is_empty();
        let mut criteria = request.criteria(
            self.candidates
                .keys()
                .filter(|_| is_named)
                .cloned()
                .collect(),
        );
        refine(&mut criteria, &sources)?;
        selection::select(self.candidates.clone(), &criteria, &self.bytecode, &sources)
    }

    /// The roots of the project as it was at a revision.
    fn roots_at(&self, revision: &Revision, request: &Request) -> Result<Vec<PathBuf>> {
        // pytest does not look for tests in a folder whose name starts with a dot.
        let folder = paths::absolute(&request.own_folder().join(".revision"));
        request.create_own_folder()?;
        files::create_ignored_folder(&folder)?;
        history::export_once(revision, &folder)?;
        Ok(self
            .roots
            .iter()
            .map(|it| revision.counterpart(it, &folder.join(&revision.commit)))
            .collect())
    }

    fn outline_in(&self, roots: &[PathBuf]) -> Result<Bytecode> {
        outline(&self.interpreter, &modules_of(&self.packages(), roots))
    }

    fn changes(
        &self,
        revision: &Revision,
        request: &Request,
        sources: &Sources,
    ) -> Result<Changes> {
        history::compare_if_changed(revision, &self.bytecode, sources, |files| {
            let old = self.outline_in(&self.roots_at(revision, request)?)?;
            let [old, new] = [&old, &self.bytecode].map(|it| history::compiled(it, &[], &[]));
            Changes::between(&old, &new, files, sources)
        })
    }

    /// What to say if pytest would not find the project's packages.
    fn import_warning(&self) -> Option<String> {
        let is_missing = |name: &&String| {
            self.interpreter.roots.get(*name).is_none_or(|homes| {
                homes
                    .iter()
                    .all(|it| !self.roots.contains(&paths::canonical(it)))
            })
        };
        let wanted = self
            .own
            .iter()
            .filter(|own| self.candidates.keys().any(|it| top(it) == *own));
        let package = wanted.into_iter().find(is_missing).filter(|_| {
            self.layout
                .as_ref()
                .is_some_and(|it| !it.is_on_pytests_path)
        })?;
        Some(format!(
            "pytest will not import {package} from this folder until it is installed from here\n  run pip install -e ., or set pytest's pythonpath"
        ))
    }
}

/// A name stands for that module alone, unless that is only a folder or a package's empty start.
fn candidates(
    request: &Request,
    names: &[String],
    modules: &Modules,
    interpreter: &Interpreter,
) -> Result<BTreeMap<String, bool>> {
    let mut found = BTreeMap::new();
    for name in names {
        let has_code = |path: &PathBuf| {
            !path.ends_with("__init__.py")
                || crate::project::text::read_lenient(path).is_ok_and(|it| it.contains("def "))
        };
        if modules.get(name).is_some_and(has_code) {
            found.insert(name.clone(), true);
            continue;
        }
        let matching: Vec<_> = modules
            .keys()
            .filter(|it| selection::names(name, it))
            .collect();
        if matching.is_empty() {
            let nearest = modules
                .keys()
                .map(|it| (strsim::osa_distance(it, name), it))
                .min()
                .filter(|it| it.0 <= 1 + name.len() / 4);
            let next_step = nearest.map_or(
                "name a module that it can import, such as shop.ledger".into(),
                |it| format!("did you mean {}?", it.1),
            );
            return Err(Error::Usage(format!(
                "{} finds no Python source for {name}\n  {next_step}",
                interpreter.executable.display()
            )));
        }
        matching
            .iter()
            .for_each(|&it| *found.entry(it.clone()).or_default() |= matching.len() == 1);
    }
    if names.is_empty() || !request.places.is_empty() {
        let is_inside =
            modules.values().any(|it| it.starts_with(&request.folder)) && request.places.is_empty();
        let wanted = modules
            .iter()
            .filter(|it| !is_inside || it.1.starts_with(&request.folder));
        for (name, _) in wanted {
            found.entry(name.clone()).or_default();
        }
    }
    match found.is_empty() {
        true => Err(Error::Usage(format!(
            "{} has no Python module to test\n  name one with --module",
            request.folder.display()
        ))),
        false => Ok(found),
    }
}

fn refuse_unfit_flags(request: &Request) -> Result<()> {
    let (flags, config) = (request.flags, &request.config);
    let unfit = [
        ("--only-missing", config.only_missing),
        ("--jacoco-exec", !flags.jacoco_exec.is_empty()),
        (
            "--junit and --testng",
            flags.framework.is_some() || flags.testng,
        ),
        ("--tag", flags.tag.is_some()),
        ("--algorithm llm", config.search.algorithm == Algorithm::Llm),
    ];
    match unfit.iter().find(|it| it.1) {
        Some((flag, _)) => Err(Error::Usage(format!("Python subjects do not take {flag}"))),
        None => Ok(()),
    }
}

pub(super) fn find(request: &Request, against: Against) -> Result<Subjects> {
    refuse_unfit_flags(request)?;
    let code = Code::read(request)?;
    let mut settings = code.settings(request);
    let folder = request
        .project
        .as_ref()
        .map_or(&request.folder, |it| &it.root);
    let reference = match against {
        Against::Since(reference) => Some(reference),
        _ => request.flags.changed_since.as_deref(),
    };
    let revision = reference
        .map(|it| Revision::since(folder, it))
        .transpose()?;
    let is_comparison = !matches!(against, Against::Nothing);
    let mut selection = code.select(request, |criteria, sources| {
        let (output, index) = (request.output()?, Index::default());
        let is_tested =
            |module: &&String| !is_comparison && has_tests(module, &index, &settings, &output);
        criteria.tested = code.candidates.keys().filter(is_tested).cloned().collect();
        // Modules that were named are compared whether or not they changed.
        let is_by_change = !is_comparison || !code.candidates.values().any(|it| *it);
        criteria.changes = revision
            .as_ref()
            .filter(|_| is_by_change)
            .map(|it| code.changes(it, request, sources))
            .transpose()?;
        criteria.skips_trivial &= !is_comparison;
        criteria.max_callers = request.config.max_callers.unwrap_or(if is_comparison {
            usize::MAX
        } else {
            criteria.max_callers
        });
        Ok(())
    })?;
    let mut found = Subjects {
        folder: folder.clone(),
        is_comparison,
        ..Subjects::default()
    };
    let versions = match (against, &revision) {
        (Against::ClassPath(Some(new)), _) => Some((code.roots.clone(), folders(new)?)),
        (Against::Since(_), Some(revision)) => {
            Some((code.roots_at(revision, request)?, code.roots.clone()))
        }
        _ => None,
    };
    if let Some((old, new)) = &versions {
        let is_wanted = |owner: &str| {
            request.flags.modules.is_empty()
                || code
                    .candidates
                    .contains_key(owner.split('$').next().unwrap_or_default())
        };
        found.not_compared = code
            .outline_in(old)?
            .lost_in(&code.outline_in(new)?, is_wanted);
        selection.chosen.retain(|it| {
            [old, new]
                .iter()
                .all(|roots| path_of(&it.class, roots).is_some())
        });
        settings.class_path.clone_from(old);
        settings.suite_name.suffix = "_difference".into();
        if request.config.out.is_none() {
            // These tests fail by design, so pytest is not to find them by itself.
            settings.write_to(&paths::absolute(&request.own_folder().join("tests")));
            settings.suite_name.prefix.clear();
        }
    }
    selection
        .warnings
        .extend(code.import_warning().filter(|_| !is_comparison));
    let mut environment = Environment::new(settings, Runtime::Python(code.interpreter.clone()));
    environment.sources.clone_from(&code.roots);
    let is_whole = request.patterns.is_empty()
        && request.places.is_empty()
        && request.flags.modules.is_empty()
        && request.flags.methods.is_empty();
    found.modules.push(ModuleSubjects {
        seeks_orphans: is_whole
            && !is_comparison
            && request.config.out.is_none()
            && request.flags.shard.is_none_or(|it| it.index == 1),
        new_build: versions.map(|(_, new)| new_build(new)),
        ..ModuleSubjects::new(environment, std::mem::take(&mut selection.chosen))
    });
    Ok(Subjects { selection, ..found })
}

fn new_build(roots: Vec<PathBuf>) -> NewBuild {
    NewBuild {
        class_path: ClassPath::from_entries(roots),
        index: Index::default(),
        friends: Vec::new(),
    }
}

/// The subjects of an earlier run, with its interpreter unless the user has named another.
pub(super) fn replayed(
    request: &Request,
    earlier: &Report,
    mut settings: ModuleSettings,
    classes: &[&ClassReport],
) -> Result<ModuleSubjects> {
    let recorded = settings.python.as_ref().map(|it| &*it.interpreter);
    let interpreter = Interpreter::of_report(request.flags.python.as_deref(), recorded)?;
    interpreter.require_pytest()?;
    if let Some(out) = request.config.out.as_deref().map(paths::absolute) {
        settings.write_to(&out);
    }
    let modules = classes
        .iter()
        .filter_map(|it| Some((it.class.clone(), path_of(&it.class, &settings.class_path)?)));
    let bytecode = outline(&interpreter, &modules.collect())?;
    Ok(ModuleSubjects {
        new_build: settings.compared_with.take().map(new_build),
        replayed: classes
            .iter()
            .map(|it| replay::task(it, earlier, &bytecode))
            .collect(),
        ..ModuleSubjects::new(
            Environment::new(settings, Runtime::Python(interpreter)),
            Vec::new(),
        )
    })
}
