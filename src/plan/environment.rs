//! The environment of one module, or of a plain class path: its JDK, its class path, the style of its
//! tests and where they go.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::PathBuf;

use super::request::Request;
use super::{Runtime, conventions, secrets};
use crate::paths::absolute;
use crate::project::build::junit::{Frameworks, Libraries};
use crate::project::build::{JavaOptions, Module, SuiteName, TestFilter, Tool};
use crate::project::jvm_options::normalised;
use crate::project::text::usual_sources;
use crate::project::{ClassPath, Jdk, Kotlin};
use crate::render::{Framework, Style};
use crate::report::ModuleSettings;
use crate::source::Language;
use crate::subject::OLDEST_RELEASE;
use crate::{Error, Result};

/// How a file of JaCoCo's execution data starts.
const EXEC_MAGIC: [u8; 3] = [0x01, 0xc0, 0xc0];

pub(super) struct Environment {
    pub settings: ModuleSettings,
    pub runtime: Runtime,
    /// Where a model's context comes from.
    pub sources: Vec<PathBuf>,
    pub test_sources: Vec<PathBuf>,
    /// Why its build would not run our tests.
    pub problem: Option<String>,
    /// Which tests its build runs. None for a class path.
    pub filter: Option<TestFilter>,
}

impl Environment {
    pub fn new(settings: ModuleSettings, runtime: Runtime) -> Self {
        Self {
            sources: usual_sources(&settings.class_path, "main"),
            test_sources: usual_sources(&settings.class_path, "test"),
            problem: None,
            filter: None,
            settings,
            runtime,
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
        let framework = config.framework.unwrap_or(Framework::Junit5);
        let libraries = Libraries::on(class_path.entries());
        if let Some(problem) = lacking(framework, libraries) {
            return Err(Error::Usage(problem));
        }
        let mut settings = ModuleSettings {
            class_path: class_path.entries().to_vec(),
            kotlin_out: out.clone(),
            style: Style {
                framework,
                is_before_4_13: request.flags.is_before_4_13
                    || (framework == Framework::Junit4 && libraries.has_four_before_4_13()),
                has_params: libraries.params || framework == Framework::TestNg,
                assertions: config.assertions.unwrap_or_default(),
                tag: config.tag.clone(),
                pytest: None,
            },
            java_home: jdk.home.clone(),
            java: JavaOptions {
                encoding: request.encoding()?.unwrap_or_default(),
                // With no build to ask, tests are compiled against the packages that they run with.
                compiler_args: (normalised(&config.jvm_args).into_iter())
                    .filter(|it| it.starts_with("--add-exports="))
                    .collect(),
                ..JavaOptions::default()
            },
            suite_name: config
                .suffix
                .as_deref()
                .map(SuiteName::ending_in)
                .unwrap_or_default(),
            application: config.application.clone(),
            kotlin: config
                .kotlin_home
                .as_deref()
                .map(|it| Kotlin::at(it, Vec::new()))
                .transpose()?,
            out,
            ..ModuleSettings::default()
        };
        secrets::add_options(&mut settings, config);
        Ok(Self::new(settings, Runtime::Jvm(jdk)))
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
        let run = module.framework(tool);
        let framework = config.framework.unwrap_or(match run {
            _ if run.is_testng => Framework::TestNg,
            _ if run.has_four && !run.has_five => Framework::Junit4,
            _ => Framework::Junit5,
        });
        let compiled_against = module
            .class_path
            .iter()
            .filter(|it| !module.java.runtime_only.contains(it));
        let libraries = Libraries::on(compiled_against);
        let problem = match module.level() {
            Some(level) if level < OLDEST_RELEASE => Some(format!(
                "the tests of {} are compiled as Java {level}, and ours use lambdas\n  set their language level to {OLDEST_RELEASE} or later",
                module.name
            )),
            _ => {
                why_not_run(module, tool, framework, run).or_else(|| lacking(framework, libraries))
            }
        };

        // The tests' resources hide the main ones, so their folders come first.
        let helpers = module
            .test_classes
            .iter()
            .filter(|folder| folder.is_dir())
            .cloned();
        let stand_ins = module.java.stand_ins.iter().cloned();
        let main = module.classes.iter().chain(&module.class_path).cloned();
        let class_path = ClassPath::from_entries(
            helpers
                .clone()
                .chain(main)
                .chain(stand_ins.clone())
                .collect(),
        );
        // A test cannot name a class that it is not compiled against.
        let unnameable = module
            .test_only
            .iter()
            .chain(&module.java.runtime_only)
            .cloned();
        let test_only: BTreeSet<_> = unnameable.chain(helpers).chain(stand_ins).collect();
        let filter = module.filter(tool);
        let tag = config
            .tag
            .clone()
            .or_else(|| filter.needed_tag().filter(|_| framework.has_tags()));
        let suite_name = match &config.suffix {
            Some(suffix) => SuiteName::ending_in(suffix),
            None => filter.best_name(&module.class_names(), tag.as_deref()),
        };
        let root = |language| {
            config
                .out
                .as_deref()
                .map_or_else(|| module.test_root(language), absolute)
        };
        let kotlin = Kotlin::of_module(module, config.kotlin_home.as_deref())?;
        let mut environment = Self {
            settings: ModuleSettings {
                name: module.name.clone(),
                class_path: class_path.entries().to_vec(),
                test_only: test_only.into_iter().collect(),
                out: root(Language::Java),
                kotlin_out: root(Language::Kotlin),
                style: Style {
                    framework,
                    is_before_4_13: run.has_four
                        && run.is_before_4_13
                        && framework == Framework::Junit4,
                    has_params: libraries.params || framework == Framework::TestNg,
                    assertions: config
                        .assertions
                        .unwrap_or_else(|| conventions::assertions(module)),
                    tag,
                    pytest: None,
                },
                java_home: jdk.home.clone(),
                jvm_args: module.public.options.clone(),

                java: JavaOptions {
                    encoding: request.encoding()?.unwrap_or(module.java.encoding),
                    ..module.java.clone()
                },
                suite_name,
                environment: module.public.environment.clone(),
                build: Some(module.situation()),
                application: config.application.clone(),
                kotlin,
                ..ModuleSettings::default()
            },
            sources: module.sources.clone(),
            test_sources: Vec::from_iter(
                Some(module.test_root(Language::Java)).filter(|it| it.is_dir()),
            ),
            runtime: Runtime::Jvm(jdk),
            problem,
            filter: Some(filter),
        };
        secrets::add_options(&mut environment.settings, config);
        if request.flags.task.is_some() {
            secrets::Handover::receive()?.restore_site(&mut environment.settings);
        }
        Ok(environment)
    }
}

fn why_not_run(module: &Module, tool: Tool, wanted: Framework, run: Frameworks) -> Option<String> {
    let advice = match wanted {
        Framework::Junit5 if run.has_five => return None,
        Framework::Junit4 if run.has_four => return None,
        Framework::TestNg if run.is_testng => return None,
        Framework::TestNg => "leave out --testng".into(),
        _ if run.is_testng => {
            "leave out --junit: with JUnit added, this build would stop running its TestNG tests"
                .into()
        }
        Framework::Junit5 => module.advice(tool, 5),
        Framework::Junit4 => module.advice(tool, 4),
    };
    Some(format!(
        "the build of {} does not run {wanted}\n  {advice}",
        module.name
    ))
}

/// The final check brings its own JUnit, but takes TestNG's assertions from the project.
fn lacking(framework: Framework, libraries: Libraries) -> Option<String> {
    (framework == Framework::TestNg && !libraries.testng_6_9_5).then(|| {
        "tests for TestNG need its version 6.9.5 or later\n  put that on their class path".into()
    })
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

/// The files that `--jacoco-exec` names.
pub(super) fn given_exec_files(request: &Request) -> Result<Vec<PathBuf>> {
    let one = |path: &PathBuf| {
        let mut start = Vec::new();
        let read = std::fs::File::open(path).and_then(|it| it.take(3).read_to_end(&mut start));
        read.map_err(Error::cannot_use("read", path))?;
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
