//! Puts some tests of a class through the final check, and says what went wrong instead of mending it.

use super::final_check::{Checked, Fault, Ran, verify};
use crate::Result;
use crate::merge::Existing;
use crate::render::file::Rendered;
use crate::runner::Pool;
use crate::subject::Subject;

const MAX_MISHAPS: usize = 10;

/// Why a test did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mishap {
    /// None for the compiler's errors.
    pub test: Option<String>,
    /// The line at fault. Empty if that is not known.
    pub code: String,
    pub message: String,
    /// That line is in one of the tests that were tried.
    pub is_in_tried: bool,
}

struct Tryout<'a> {
    class: &'a Existing,
    tests: Vec<String>,
    mishaps: Vec<Mishap>,
}

/// What each test hits, if they all pass. The class's other tests are only compiled.
pub(crate) fn try_out(
    class: &Existing,
    tests: Vec<String>,
    pool: &Pool,
) -> Result<std::result::Result<Vec<Ran>, Vec<Mishap>>> {
    let mut tryout = Tryout {
        class,
        tests,
        mishaps: Vec::new(),
    };
    let verified = verify(&mut [&mut tryout], pool, class.subject().release)?;
    Ok(match tryout.mishaps.is_empty() {
        true => Ok(verified.into_iter().flat_map(|it| it.runs).collect()),
        false => Err(tryout.mishaps),
    })
}

impl std::fmt::Display for Mishap {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.test {
            Some(test) => write!(out, "{test} fails: {}", self.message)?,
            None => write!(out, "it does not compile: {}", self.message)?,
        }
        match self.code.as_str() {
            "" => Ok(()),
            code => write!(out, "\n    {code}"),
        }
    }
}

impl Checked for Tryout<'_> {
    fn subject(&self) -> &Subject {
        self.class.subject()
    }

    fn simple_name(&self) -> String {
        self.class.simple_name()
    }

    fn render(&self) -> Rendered {
        let mut file = self.class.render();
        let all = std::mem::take(&mut file.names).into_iter();
        (file.names, file.others) = all.partition(|it| self.tests.contains(it));
        file
    }

    fn mend(&mut self, file: &Rendered, faults: &[&Fault], _: bool) -> Vec<String> {
        let all = self.class.tests();
        for fault in faults {
            let around = file.origin(fault.line).and_then(|it| all.get(it.0));
            let mishap = Mishap {
                test: fault.method.clone(),
                is_in_tried: around.is_some_and(|it| self.tests.contains(it)),
                code: file.line(fault.line).trim().into(),
                message: match &fault.refused {
                    Some(deed) => format!("the sandbox stopped it: {deed}"),
                    None => fault.message.clone().unwrap_or_else(|| fault.describe()),
                },
            };
            if !self.mishaps.contains(&mishap) && self.mishaps.len() < MAX_MISHAPS {
                self.mishaps.push(mishap);
            }
        }
        self.tests.clear();
        Vec::new()
    }
}
