//! The places where tests will run: a project's modules, or one class path.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::house;
use super::request::Request;
use crate::junit::{Junit, Style};
use crate::project::build::{Module, Project, Stage, Tool};
use crate::project::text::usual_sources;
use crate::project::{ClassPath, Jdk, Kotlin};
use crate::report::Site;
use crate::subject::{Language, OLDEST_RELEASE};
use crate::{Error, Result, runner};

/// How a file of JaCoCo's execution data starts.
const EXEC_MAGIC: [u8; 3] = [0x01, 0xc0, 0xc0];

pub(super) struct Unit {
    pub site: Site,
    pub jdk: Jdk,
    /// Where a model's context comes from.
    pub sources: Vec<PathBuf>,
    pub test_sources: Vec<PathBuf>,
    /// Why its build would not run our tests.
    pub problem: Option<String>,
}

impl Unit {
    pub fn new(site: Site, jdk: Jdk) -> Self {
        Self {
            sources: usual_sources(&site.class_path, "main"),
            test_sources: usual_sources(&site.class_path, "test"),
            problem: None,
            site,
            jdk,
        }
    }

    pub fn on_class_path(request: &Request, class_path: &ClassPath) -> Result<Self> {
        let config = &request.config;
        let jdk = Jdk::locate(config.java_home.as_deref())?;
        let out = absolute(
            &config
                .out
                .clone()
                .unwrap_or_else(|| request.own_folder().join("tests")),
        );
        let site = Site {
            name: String::new(),
            class_path: class_path.entries().to_vec(),
            test_only: Vec::new(),
            kotlin_out: out.clone(),
            style: Style {
                junit: config.junit.unwrap_or(Junit::Five),
                is_before_4_13: request.flags.is_before_4_13,
                assertions: config.assertions.unwrap_or_default(),
                tag: config.tag.clone(),
            },
            java_home: jdk.home.clone(),
            jvm_args: config.jvm_args.clone(),
            environment: Default::default(),
            build: None,
            application: config.application.clone(),
            compared_with: None,
            kotlin: config
                .kotlin_home
                .as_deref()
                .map(|it| Kotlin::at(it, Vec::new()))
                .transpose()?,
            out,
        };
        Ok(Self::new(site, jdk))
    }

    pub fn of_module(request: &Request, module: &Module, tool: Tool) -> Result<Self> {
        let config = &request.config;
        let toolchain = module
            .java_home
            .as_deref()
            .filter(|_| config.java_home.is_none());
        let jdk = match toolchain.and_then(|it| Jdk::locate(Some(it)).ok()) {
            Some(jdk) => jdk,
            None => Jdk::locate(config.java_home.as_deref())?,
        };
        let framework = module.framework(tool);
        let junit = config
            .junit
            .unwrap_or(if framework.has_four && !framework.has_five {
                Junit::Four
            } else {
                Junit::Five
            });
        let is_run = if junit == Junit::Five {
            framework.has_five
        } else {
            framework.has_four
        };
        let problem = match module.level() {
            Some(level) if level < OLDEST_RELEASE => Some(format!(
                "the tests of {} are compiled as Java {level}, and ours use lambdas\n  set their language level to {OLDEST_RELEASE} or later",
                module.name
            )),
            _ if is_run => None,
            _ => Some(format!(
                "the build of {} does not run JUnit {}\n  {}",
                module.name,
                junit as u8,
                module.advice(tool, junit as u8)
            )),
        };

        let helpers = module
            .test_classes
            .iter()
            .filter(|_| request.needs_test_classes())
            .cloned();
        let class_path = ClassPath::from_entries(
            module
                .classes
                .iter()
                .chain(&module.class_path)
                .cloned()
                .chain(helpers.clone())
                .collect(),
        );
        let root = |language| {
            config
                .out
                .as_deref()
                .map_or_else(|| module.test_root(language), absolute)
        };
        let kotlin = match &config.kotlin_home {
            Some(home) => Some(Kotlin::at(home, module.classes.clone())?),
            None if module.kotlin_compiler.is_empty() => None,
            None => Some(Kotlin {
                compiler: module.kotlin_compiler.clone(),
                friends: module.classes.clone(),
            }),
        };
        Ok(Self {
            site: Site {
                name: module.name.clone(),
                class_path: class_path.entries().to_vec(),
                test_only: module.test_only.iter().cloned().chain(helpers).collect(),
                out: root(Language::Java),
                kotlin_out: root(Language::Kotlin),
                style: Style {
                    junit,
                    is_before_4_13: framework.has_four
                        && framework.is_before_4_13
                        && junit == Junit::Four,
                    assertions: config
                        .assertions
                        .unwrap_or_else(|| house::assertions(module)),
                    tag: config.tag.clone(),
                },
                java_home: jdk.home.clone(),
                jvm_args: [&module.public.options[..], &config.jvm_args].concat(),
                environment: module.public.environment.clone(),
                build: Some(module.situation()),
                application: config.application.clone(),
                compared_with: None,
                kotlin,
            },
            sources: module.sources.clone(),
            test_sources: Vec::from_iter(
                Some(module.test_root(Language::Java)).filter(|it| it.is_dir()),
            ),
            jdk,
            problem,
        })
    }
}

pub(super) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

pub(super) fn class_path(spec: &str) -> Result<ClassPath> {
    ClassPath::parse(spec).map(warned)
}

pub(super) fn warned(class_path: ClassPath) -> ClassPath {
    class_path
        .warnings()
        .iter()
        .for_each(|it| eprintln!("warning: {it}"));
    class_path
}

pub(super) fn build(request: &Request, project: &Project, stage: Stage) -> Result<Vec<Module>> {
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
    let mut extra = request.config.build_args.clone();
    extra.extend(request.config.offline.then(|| "--offline".into()));
    project.build(stage, &extra, &runner::build_jars()?)
}

/// The files that `--jacoco-exec` names.
pub(super) fn given_records(request: &Request) -> Result<Vec<PathBuf>> {
    let one = |path: &PathBuf| {
        let mut start = Vec::new();
        let read = std::fs::File::open(path).and_then(|it| it.take(3).read_to_end(&mut start));
        read.map_err(|it| Error::Usage(format!("cannot read {}: {it}", path.display())))?;
        (start.is_empty() || start == EXEC_MAGIC)
            .then(|| absolute(path))
            .ok_or_else(|| {
                Error::Usage(format!(
                    "{} is not JaCoCo's execution data\n  give the jacoco.exec file, not a report",
                    path.display()
                ))
            })
    };
    request.flags.jacoco_exec.iter().map(one).collect()
}
