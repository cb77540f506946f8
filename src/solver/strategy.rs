//! Chooses the scripts to try for a query: quick encodings before exact ones, and plain values
//! before any others.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::script::{Encoding, Freedom, Reply, Script};
use super::{Failure, Query, Solution};
use crate::runner::Sort;

/// The resources that one script may take at the first level. Z3 counts about 5 million a second.
const FIRST_LIMIT: u64 = 150_000;
/// Each level has four times the limit of the one before, up to this level.
const LAST_LEVEL: u32 = 3;
/// Z3 does not count setting itself up, or reading. This is about what they are worth.
const SCRIPT_COST: u64 = 15_000;
const BYTE_COST: u64 = 2;
const MAX_SCRIPT: usize = 1 << 20;

#[derive(Debug, PartialEq)]
pub(crate) enum Answer {
    Solved(Solution),
    /// No inputs lead along this path to the goal.
    Infeasible,
    Unknown,
}

/// Runs a script within a limit of resources, and gives the output.
pub(crate) type Run<'a> = &'a mut dyn FnMut(&str, u64) -> Result<String, Failure>;

#[derive(Default)]
pub(crate) struct Solver {
    /// The resources used so far, in Z3's own unit.
    pub spent: u64,
    pub scripts: u64,
    /// By a script's hash: its output, and the limit that it had.
    outputs: FxHashMap<u64, (String, u64)>,
}

impl Solver {
    /// A higher `level` tries for longer.
    pub fn solve(&mut self, query: &Query, level: u32, run: Run) -> Result<Answer, Failure> {
        let limit = FIRST_LIMIT << (2 * level.min(LAST_LEVEL));
        let has_floats = query.has_sort(Sort::is_float);
        let mut ask = |encoding, freedom| self.ask(&Script { query, encoding, freedom }, limit, run);
        let mut quick = vec![Encoding::Arithmetic];
        quick.extend(query.is_nonlinear().then_some(Encoding::Polynomial));
        // What holds of reals may fail once it is rounded, so some later tries go without them.
        let skips_reals = has_floats && level >= 2 && level.is_multiple_of(2);
        for freedom in [Freedom::Plain, Freedom::Readable].into_iter().filter(|_| !skips_reals) {
            for &encoding in &quick {
                match ask(encoding, freedom)? {
                    Some(Reply::Satisfied(solution)) => return Ok(Answer::Solved(solution)),
                    Some(Reply::Unknown) => {}
                    _ => break,
                }
            }
        }

        let exact = [Encoding::Modular, Encoding::Bits].into_iter().skip(has_floats.into());
        let mut answer = Answer::Unknown;
        for encoding in exact {
            // Most queries that come this far have no solution, which one script can show.
            match ask(encoding, Freedom::Any)? {
                Some(Reply::Unsatisfiable) if query.is_exact() => return Ok(Answer::Infeasible),
                Some(Reply::Unsatisfiable) => break,
                Some(Reply::Satisfied(solution)) => answer = Answer::Solved(solution),
                _ => {}
            }
            for freedom in [Freedom::Plain, Freedom::Readable] {
                if let Some(Reply::Satisfied(solution)) = ask(encoding, freedom)? {
                    return Ok(Answer::Solved(solution));
                }
            }
            if answer != Answer::Unknown {
                break;
            }
        }
        Ok(answer)
    }

    /// None if the script's encoding cannot state its query.
    fn ask(&mut self, script: &Script, limit: u64, run: Run) -> Result<Option<Reply>, Failure> {
        let Some(text) = script.text().filter(|it| it.len() <= MAX_SCRIPT) else {
            return Ok(None);
        };
        let hash = xxh3_64(text.as_bytes());
        if let Some((output, earlier_limit)) = self.outputs.get(&hash) {
            let (reply, _) = script.read(output);
            if reply != Reply::Unknown || *earlier_limit >= limit {
                return Ok(Some(reply));
            }
        }
        let output = run(&text, limit)?;
        let (reply, spent) = script.read(&output);
        self.spent += SCRIPT_COST + BYTE_COST * text.len() as u64 + spent.unwrap_or(limit);
        self.scripts += 1;
        self.outputs.insert(hash, (output, limit));
        Ok(Some(reply))
    }
}
