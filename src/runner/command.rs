//! What the agent can be asked besides running tests. These are rare, and travel as JSON.

use std::path::PathBuf;

use serde::Serialize;

use crate::catalog::Member;
use crate::subject::Subject;

#[derive(Serialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum Command<'a> {
    Open {
        class_path: &'a [PathBuf],
        junit: PathBuf,
    },
    Describe {
        class: &'a str,
        release: u32,
    },
    /// Instruments a subject in a new class loader, and answers with its `Code`.
    Load(Build<'a>),
    Define {
        build: u8,
        members: &'a [Member],
    },
    WarmUp,
    Compile {
        release: u32,
        sources: Vec<Source<'a>>,
    },
    /// Runs compiled suites under JUnit, on the original classes.
    Check(Round<'a>),
    /// Runs one under JaCoCo's probes.
    Cover {
        subject: Build<'a>,
        #[serde(flatten)]
        round: Round<'a>,
    },
}

#[derive(Serialize)]
pub(crate) struct Build<'a> {
    build: u8,
    classes: &'a [String],
    test_package: &'a str,
    distances: bool,
}

impl<'a> Build<'a> {
    /// The number of the build that tests run on. A worker can hold others beside it.
    pub const CURRENT: u8 = 0;

    pub fn new(subject: &'a Subject, distances: bool) -> Self {
        Self {
            build: Self::CURRENT,
            classes: &subject.classes,
            test_package: &subject.test_package,
            distances,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Source<'a> {
    pub class: &'a str,
    pub text: &'a str,
}

#[derive(Serialize)]
pub(crate) struct Round<'a> {
    pub classes: Vec<&'a str>,
    /// `together` in one class loader, or each test `alone` in its own.
    pub mode: &'static str,
    /// 0 is as declared, 1 is reversed, and any other number seeds a shuffle.
    pub order: u32,
    pub world: u16,
    pub skip: Vec<String>,
}

impl Command<'_> {
    pub(super) fn encode(&self) -> crate::Result<Vec<u8>> {
        let mut bytes = vec![super::wire::COMMAND];
        let unencodable =
            |error| crate::Error::Usage(format!("a path cannot be given to Java: {error}"));
        serde_json::to_writer(&mut bytes, self).map_err(unencodable)?;
        Ok(bytes)
    }
}
