//! Compiles and runs the tests under review, in a worker like that of the final check.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::session::Snapshot;
use super::suite::Outcome;
use crate::Result;
use crate::check::python::Pytest;
use crate::check::{Checker, TestFailure, TestRun, try_tests};
use crate::generate::jvm::Role;
use crate::generate::{Items, python};
use crate::merge::ExistingClass;
use crate::plan::Planner;
use crate::plan::suite_files::python_subject;
use crate::project::python::Interpreter;
use crate::project::{ClassPath, Index, Jdk};
use crate::report::{Author, ModuleSettings};
use crate::runner::Cutoff;
use crate::runner::jvm::Pool;
use crate::source::Language;
use crate::subject::Subject;
use crate::subject::code::Code;

pub(super) struct Sandbox {
    pub planner: Arc<Planner>,
    kernel_sandbox: bool,
    cutoff: Cutoff,
    /// The worker of the module that was last used. It is kept because its compiler has warmed up.
    worker: Option<Worker>,
    /// The folders of each module's compiled tests, which are built only once a person's test class
    /// needs them.
    test_classes: BTreeMap<String, Vec<PathBuf>>,
}

struct Worker {
    module: String,
    /// Empty for Python.
    index: Index,
    checker: Runtime,
}

enum Runtime {
    Jvm(Pool),
    Python(Pytest),
}

impl Worker {
    /// Gives a subject's goals, and what checks its tests.
    fn load(&mut self, subject: &Subject) -> Result<(Code, &dyn Checker)> {
        Ok(match &mut self.checker {
            Runtime::Jvm(pool) => (pool.load(subject, false)?, pool),
            Runtime::Python(pytest) => (pytest.load(subject)?, pytest),
        })
    }
}

type Verdict = std::result::Result<Vec<TestRun>, Vec<TestFailure>>;

impl Sandbox {
    pub fn new(planner: Arc<Planner>, kernel_sandbox: bool, cutoff: Cutoff) -> Self {
        Self {
            planner,
            kernel_sandbox,
            cutoff,
            worker: None,
            test_classes: BTreeMap::new(),
        }
    }

    /// Drops the worker and what it knew. This is needed after the project has been built again.
    pub fn close(&mut self) {
        self.worker = None;
        self.test_classes.clear();
    }

    fn worker(&mut self, module: &ModuleSettings) -> Result<&mut Worker> {
        if let Some(worker) = self.worker.take().filter(|it| it.module == module.name) {
            return Ok(self.worker.insert(worker));
        }
        if let Some(settings) = &module.python {
            let named = self.planner.0.python.as_deref();
            let interpreter = Interpreter::of_report(named, Some(&settings.interpreter))?;
            let mut launch = python::launch(module, &interpreter, self.kernel_sandbox);
            launch.cutoff = self.cutoff.clone();
            return Ok(self.worker.insert(Worker {
                module: module.name.clone(),
                index: Index::default(),
                checker: Runtime::Python(Pytest::new(&launch)),
            }));
        }
        let jdk = Jdk::locate(Some(&*module.java_home).filter(|it| it.exists()))?;

        let mut launch = Role::Check.launch(module, &jdk, self.kernel_sandbox)?;
        launch.cutoff = self.cutoff.clone();
        launch.class_path.extend(
            self.test_classes
                .get(&module.name)
                .into_iter()
                .flatten()
                .cloned(),
        );
        Ok(self.worker.insert(Worker {
            module: module.name.clone(),
            checker: Runtime::Jvm(Pool::start(&launch, 1)?),
            index: Index::build(&ClassPath::from_entries(module.main_class_path()), &jdk)?,
        }))
    }

    pub fn subject(
        &mut self,
        module: &ModuleSettings,
        class: &str,
        language: Language,
    ) -> Result<Subject> {
        if language == Language::Python {
            return Ok(python_subject(class, module));
        }
        let index = &self.worker(module)?.index;
        if index.get(class).is_none() {
            self.close();
            return Err(crate::Error::Usage(format!(
                "{class} is no longer compiled\n  build the project, or ask for its tests again"
            )));
        }
        Ok(Subject {
            language,
            ..Subject::new(class, &self.worker(module)?.index)
        })
    }

    /// Puts some of a class's tests through the final check.
    pub fn check(
        &mut self,
        module: &ModuleSettings,
        class: &ExistingClass,
        tests: &[String],
    ) -> Result<Verdict> {
        let attempt = |sandbox: &mut Self, tests: &[String]| {
            let (_, checker) = sandbox.worker(module)?.load(class.subject())?;
            try_tests(checker, class, tests.to_vec())
        };
        let outcome = attempt(self, tests)?;
        // A person's test class may use the project's other test code.
        let is_foreign = |it: &TestFailure| it.test.is_none() && !it.is_in_tried;
        if outcome.as_ref().is_err_and(|it| it.iter().any(is_foreign))
            && !self.test_classes.contains_key(&module.name)
        {
            // If they cannot be built, the compiler's error here says as much.
            let folders = self.planner.test_classes(&module.name).unwrap_or_default();
            self.test_classes.insert(module.name.clone(), folders);
            self.worker = None;
            return attempt(self, tests);
        }
        Ok(outcome)
    }

    /// Runs the tests of a suite whose outcome is not known.
    pub fn measure(&mut self, snapshot: &mut Snapshot) -> Result<()> {
        let Snapshot { suite, module, .. } = snapshot;
        if suite.tests.iter().all(|it| it.outcome.is_some()) {
            return Ok(());
        }
        let subject = self.subject(module, &snapshot.class, suite.language)?;
        let (code, _) = self.worker(module)?.load(&subject)?;
        let branch_lines = Items::new(&code).finish().branch_lines;
        if branch_lines != snapshot.branch_lines {
            snapshot.branch_lines = branch_lines;
            suite.forget_outcomes();
        }
        let items = Items::new(&code);
        let unknown = (0..suite.tests.len()).filter(|&it| suite.tests[it].outcome.is_none());
        let mut groups = vec![unknown.collect::<Vec<_>>()];
        while let Some(group) = groups.pop() {
            let (source, names) = suite.with_only(&subject, |it| group.contains(&it))?;
            match (self.check(module, &source, &names)?, &group[..]) {
                (Ok(runs), _) => {
                    for ran in runs {
                        let outcome = Outcome::of(&items.test(&suite.path, &ran, Author::Person));
                        let test = suite
                            .tests
                            .iter_mut()
                            .find(|it| it.current_name() == ran.name);
                        test.into_iter()
                            .for_each(|it| it.outcome = Some(outcome.clone()));
                    }
                }
                (Err(failures), &[only]) => {
                    suite.tests[only].outcome = Some(Outcome::Failed(failures))
                }
                (Err(_), _) => groups.extend(group.chunks(group.len().div_ceil(2)).map(Vec::from)),
            }
        }
        Ok(())
    }
}
