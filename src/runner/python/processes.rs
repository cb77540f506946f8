//! A runner whose worlds differ in what only a new process can change: the hash seed, the default
//! encoding, and the clock and the variables that importing saw.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::{Launch, Pool, Surroundings};
use crate::catalog::Catalog;
use crate::runner::{Execution, Marks, Mode, Outcome, Pending, Purpose, Runner, Trace};
use crate::{Error, Result};

/// The order of a set of two texts is the same in all of these once in two thousand times.
const OTHER_PROCESSES: u16 = 10;
const USUAL: u16 = 1;

pub(crate) struct Processes {
    launch: Launch,
    module: String,
    catalog: Arc<Catalog>,
    /// By number. Each starts when it is first needed. The error says why importing failed in it.
    started: RefCell<BTreeMap<u16, std::result::Result<Pool, String>>>,
}

impl Processes {
    pub fn new(launch: &Launch, module: &str, catalog: &Arc<Catalog>) -> Self {
        Self {
            launch: launch.clone(),
            module: module.into(),
            catalog: catalog.clone(),
            started: RefCell::default(),
        }
    }

    fn start(&self, number: u16) -> Result<std::result::Result<Pool, String>> {
        let surroundings = match number % 4 {
            0 => Surroundings::MadeUp,
            _ => Surroundings::Empty,
        };
        let mut pool = Pool::start(&self.launch.numbered(number, surroundings), 1)?;
        match pool
            .load(&self.module)
            .and_then(|_| pool.define(&self.catalog))
        {
            Err(Error::Failed(why)) if number != USUAL => Ok(Err(why)),
            other => other.map(|()| Ok(pool)),
        }
    }

    fn run_apart(&self, mode: &Mode, executions: &[Execution]) -> Result<Vec<Trace>> {
        let mut shares: BTreeMap<u16, Vec<usize>> = BTreeMap::new();
        for (at, Execution { world, .. }) in executions.iter().enumerate() {
            let number = match world.varied.has_any(Marks::INHERITED) {
                true => USUAL + 1 + world.number % OTHER_PROCESSES,
                false => USUAL,
            };
            shares.entry(number).or_default().push(at);
        }
        let (mut traces, mut started) = (
            vec![Trace::default(); executions.len()],
            self.started.borrow_mut(),
        );
        for (number, positions) in shares {
            let pool = match started.entry(number) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(self.start(number)?),
            };
            let share: Vec<_> = positions.iter().map(|&at| executions[at].clone()).collect();
            let own = match pool {
                Ok(pool) => pool.run(mode.clone(), &share)?,
                Err(why) => vec![
                    Trace {
                        outcome: Outcome::Unlinked(why.clone()),
                        ..Trace::default()
                    };
                    share.len()
                ],
            };
            positions
                .into_iter()
                .zip(own)
                .for_each(|(at, trace)| traces[at] = trace);
        }
        Ok(traces)
    }
}

impl Runner for Processes {
    fn submit(&self, mode: Mode, executions: &[Execution], _: Purpose, _: usize) -> Pending {
        let traces = self.run_apart(&mode, executions);
        Pending::new(move || traces)
    }
}
