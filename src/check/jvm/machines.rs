//! Runs written tests as other machines would: in other worlds, under each answer to what they ask
//! of the machine, and at last with the real variables and properties of the build.

use std::ops::RangeInclusive;

use super::batch::Batch;
use crate::Result;
use crate::check::{Fault, TestClass};
use crate::runner::Marks;
use crate::runner::jvm::{Command, Hooks, Round};

/// The world with Windows' separators and the lowest random draws.
const WINDOWS: u16 = 1;
/// The world with the highest random draws.
const LEAP_DAY: u16 = 2;
/// Together with [`WINDOWS`], these worlds give every kind of answer about a variable, a property and a file.
/// They also run each task early, late and at random.
const ANSWERING: RangeInclusive<u16> = 2..=8;
/// A world in which the files that are asked for exist.
const WITH_FILES: u16 = 4;

/// Adds the faults of suites that have just been run in the search's world.
pub(super) fn run_on_other_machines(
    batch: &Batch,
    suites: &[&mut dyn TestClass],
    faults: &mut Vec<Fault>,
) -> Result<()> {
    let mut all = batch.all();
    all.retain(|&at| suites[at].must_be_portable());
    let run = |round: Round, chosen: &[usize], faults: &mut Vec<Fault>| match batch.is_lost() {
        false if !chosen.is_empty() => batch.run(&Command::Check(round), chosen, faults).map(drop),
        _ => Ok(()),
    };
    run(
        batch.round(&all, "together", Some(1), WINDOWS),
        &all,
        faults,
    )?;

    // Where the team's set-up assigns static state, every test changes it and the next resets it.
    let mut changing = all.clone();
    changing.retain(|&at| {
        suites[at].may_mark(Marks::LEFT_CHANGED)
            && suites[at].subject().rules.before_each.is_empty()
    });
    let watched = Round {
        hooks: Hooks::StaticState,
        ..batch.round(&changing, "together", Some(0), LEAP_DAY)
    };
    run(watched, &changing, faults)?;

    if batch.was_asked() || batch.has_threads() {
        for world in ANSWERING {
            run(batch.round(&all, "together", None, world), &all, faults)?;
        }
        for constant in batch.constants() {
            let answered = Round {
                answer: Some(&constant),
                ..batch.round(&all, "together", None, WITH_FILES)
            };
            let mut found = Vec::new();
            run(answered, &all, &mut found)?;
            found.retain(|fault| fault.refused.is_some() || !is_given_by(batch, fault, &constant));
            faults.extend(found);
        }
    }

    let situation = batch.situation();
    if faults.is_empty() && (batch.was_asked() || situation.has_private_properties) {
        let real = Round {
            situation: Some(situation),
            ..batch.round(&all, "together", None, 0)
        };
        run(real, &all, faults)?;
    }
    Ok(())
}

/// Whether the test itself passed in the text that a variable was compared with, as a test of a
/// password check does. No machine's variable will hold just that.
fn is_given_by(batch: &Batch, fault: &Fault, constant: &str) -> bool {
    let suite = batch.classes.iter().position(|class| *class == fault.class);
    let literal = crate::render::literals::string(&constant.encode_utf16().collect::<Vec<_>>());
    suite.is_some_and(|at| {
        let file = &batch.files[at];
        fault
            .test_in(file)
            .is_some_and(|test| file.source_of(test).contains(&literal))
    })
}
