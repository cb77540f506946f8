//! The moment at which some workers stop, whatever they are doing.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use crate::{Error, Result};

/// Its clones share one moment. At first there is none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cutoff(Arc<Mutex<Option<Instant>>>);

impl Cutoff {
    /// The error that every request then ends in.
    pub const PASSED: &str = "the run's time is over";

    pub fn set(&self, moment: Option<Instant>) {
        *self.0.lock() = moment;
    }

    pub(super) fn has_passed(&self) -> bool {
        self.0.lock().is_some_and(|moment| Instant::now() >= moment)
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.has_passed() {
            true => Err(Error::Failed(Self::PASSED.into())),
            false => Ok(()),
        }
    }
}
