//! Builds the search's problem for a subject: its instrumented code, its catalog and its hints.

use std::cell::RefCell;
use std::sync::Arc;

use super::handlers;
use crate::Result;
use crate::catalog::{self, Hints};
use crate::project::Index;
use crate::runner::jvm::{Command, Pool};
use crate::search::Problem;
use crate::subject::classes::Classes;
use crate::subject::code::Code;
use crate::subject::{OLDEST_RELEASE, Subject};

const COMPILER_API: [&str; 3] = [
    "com.sun.source.doctree",
    "com.sun.source.tree",
    "com.sun.source.util",
];

/// Has the workers instrument a subject, and resolves what its tests can do.
pub(crate) fn prepare(subject: &Subject, index: &Index, pool: &mut Pool) -> Result<Problem> {
    let problem = prepare_calling(&[], subject, index, pool)?;
    match &handlers::unreached(&problem, &**pool)?[..] {
        [] => Ok(problem),
        unreached => prepare_calling(unreached, subject, index, pool),
    }
}

/// Tests will call these handlers directly, each given by its name and descriptor.
fn prepare_calling(
    handlers: &[String],
    subject: &Subject,
    index: &Index,
    pool: &mut Pool,
) -> Result<Problem> {
    let mut code = pool.load(subject, true)?;
    code.controller.take_if(|controller| {
        controller
            .handlers
            .retain(|it| !handlers.contains(&it.key()));
        controller.handlers.is_empty()
    });
    code.spare_lombok();
    let code = Arc::new(code);
    let problem = with_classes(subject, pool, |classes| {
        let catalog = Arc::new(catalog::resolve(subject, &code, classes, index));
        Problem {
            hints: Hints::new(&catalog, &code, classes),
            catalog,
            code,
        }
    })?;
    pool.define(&problem.catalog)?;
    Ok(problem)
}

/// The same tests, on another build's code.
pub(super) fn rebased(
    problem: &Problem,
    code: Code,
    subject: &Subject,
    pool: &Pool,
) -> Result<Problem> {
    with_classes(subject, pool, |classes| Problem {
        hints: Hints::new(&problem.catalog, &code, classes),
        catalog: problem.catalog.clone(),
        code: Arc::new(code),
    })
}

/// Lets `work` look up classes, which a worker describes on demand.
pub(super) fn with_classes<T>(
    subject: &Subject,
    pool: &Pool,
    work: impl FnOnce(&Classes) -> T,
) -> Result<T> {
    let failure = RefCell::new(None);
    let describe = |class: &str| {
        let answer = pool.ask(&Command::Describe {
            class,
            release: subject.release,
            language: subject.language,
        });
        answer.unwrap_or_else(|error| failure.replace(Some(error)).and(None))
    };
    let mut classes = Classes::new(&describe, &subject.test_package);
    classes.exports.clone_from(&pool.exports);
    // javac hides its API behind `--release 8`, which it does not allow together with exports.
    if subject.release > OLDEST_RELEASE || !pool.exports.is_empty() {
        classes.exports.extend(COMPILER_API.map(String::from));
    }
    let result = work(&classes);
    failure.take().map_or(Ok(result), Err)
}
