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
/// Z3 does not count setting itself up, reading or building circuits. This is about what they cost.
const SCRIPT_COST: u64 = 15_000;
const BYTE_COST: u64 = 4;
const ADDER_COST: u64 = 50;
/// That may be this many times the limit.
const MAX_UNCOUNTED: u64 = 3;
/// Nor does it count arithmetic on long fractions, which takes over in polynomials of high degree.
const MAX_NONLINEAR_TERMS: usize = 8;
/// How many of a hard query's statements are tried alone.
const MAX_ALONE: usize = 3;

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
    /// A higher `level` tries for longer, and in other ways.
    pub fn solve(&mut self, query: &Query, level: u32, run: Run) -> Result<Answer, Failure> {
        let mut attempt = Attempt {
            solver: self,
            run,
            query,
            level,
            only: None,
            was_hard: false,
        };
        let answer = attempt.solve()?;
        let mut statements: Vec<_> = query.variables().map(|(_, it)| it.statement).collect();
        statements.sort_unstable();
        statements.dedup();
        if answer != Answer::Unknown || !attempt.was_hard || statements.len() < 2 {
            return Ok(answer);
        }
        // A product or a hash is easy to match once all but one of the values are known.
        attempt.level = level.saturating_sub(1);
        for &statement in statements.iter().rev().take(MAX_ALONE) {
            attempt.only = Some(statement);
            if let solved @ Answer::Solved(_) = attempt.solve()? {
                return Ok(solved);
            }
        }
        Ok(Answer::Unknown)
    }
}

struct Attempt<'a> {
    solver: &'a mut Solver,
    run: Run<'a>,
    query: &'a Query<'a>,
    level: u32,
    only: Option<usize>,
    /// Some script reached its limit.
    was_hard: bool,
}

impl Attempt<'_> {
    fn solve(&mut self) -> Result<Answer, Failure> {
        let has_floats = self.query.has_sort(Sort::is_float);
        let quick: &[_] = match self.query.nonlinear_terms() > 0 {
            // What holds of reals may fail once it is rounded, so some later tries go without them.
            _ if has_floats && self.level % 2 == 1 => &[],
            true => &[Encoding::Arithmetic, Encoding::Polynomial],
            false => &[Encoding::Arithmetic],
        };
        if let Some(solution) = self.plainest(quick, Freedom::Readable)? {
            return Ok(Answer::Solved(solution));
        }
        let exact: &[_] = match self.query.has_sort(Sort::is_unbounded) {
            _ if has_floats => &[Encoding::Bits],
            true => &[Encoding::Modular, Encoding::Bits],
            false => &[Encoding::Bits, Encoding::Modular],
        };
        // Most queries that come this far have no solution, which one script can show.
        let solution = match self.first_reply(exact, Freedom::Any)? {
            Reply::Unsatisfiable if self.query.is_exact() => return Ok(Answer::Infeasible),
            Reply::Unsatisfiable => None,
            Reply::Satisfied(any) => self.plainest(exact, Freedom::Readable)?.or(Some(any)),
            Reply::Unknown => self.plainest(exact, Freedom::Plain)?,
        };
        Ok(solution.map_or(Answer::Unknown, Answer::Solved))
    }

    fn plainest(
        &mut self,
        encodings: &[Encoding],
        most: Freedom,
    ) -> Result<Option<Solution>, Failure> {
        let mut freedom = Freedom::Similar;
        while freedom <= most {
            freedom = match (self.first_reply(encodings, freedom)?, freedom) {
                (Reply::Satisfied(solution), _) => return Ok(Some(solution)),
                // `Plain` is no easier than `Similar`, so it follows only where that has no solution.
                (Reply::Unsatisfiable, Freedom::Similar) => Freedom::Plain,
                (_, Freedom::Readable) => break,
                _ => Freedom::Readable,
            };
        }
        Ok(None)
    }

    fn first_reply(&mut self, encodings: &[Encoding], freedom: Freedom) -> Result<Reply, Failure> {
        for &encoding in encodings {
            let script = Script {
                query: self.query,
                encoding,
                freedom,
                only: self.only,
                is_older: self.level % 2 == 1,
            };
            let is_tame = || self.query.nonlinear_terms() <= MAX_NONLINEAR_TERMS;
            let Some(text) = (encoding == Encoding::Bits || is_tame())
                .then(|| script.text())
                .flatten()
            else {
                continue;
            };
            match self.ask(&script, &text)? {
                Reply::Unknown => self.was_hard = true,
                reply => return Ok(reply),
            }
        }
        Ok(Reply::Unknown)
    }

    fn ask(&mut self, script: &Script, text: &str) -> Result<Reply, Failure> {
        let usual = FIRST_LIMIT << (2 * self.level.min(LAST_LEVEL));
        let adders = if script.encoding == Encoding::Bits {
            self.query.adders()
        } else {
            0
        };
        let uncounted = SCRIPT_COST + BYTE_COST * text.len() as u64 + ADDER_COST * adders;
        if uncounted > MAX_UNCOUNTED * usual {
            // Writing the script took time too.
            self.solver.spent += text.len() as u64 / 8;
            return Ok(Reply::Unknown);
        }
        // The newer procedure for arithmetic takes longer for each resource, and ever more so.
        // Circuits for floats take longer too.
        let (limit, weight) = match script.tactic() {
            "smt" => (FIRST_LIMIT << (self.level / 2).min(1), 4),
            _ if adders > 0 && self.query.has_sort(Sort::is_float) => (usual, 3),
            _ => (usual, 1),
        };
        let hash = xxh3_64(text.as_bytes());
        if let Some((output, earlier_limit)) = self.solver.outputs.get(&hash) {
            let (reply, _) = script.read(output);
            if reply != Reply::Unknown || *earlier_limit >= limit {
                return Ok(reply);
            }
        }
        let output = (self.run)(text, limit)?;
        let (reply, spent) = script.read(&output);
        self.solver.spent += uncounted + weight * spent.unwrap_or(limit);
        self.solver.scripts += 1;
        self.solver.outputs.insert(hash, (output, limit));
        Ok(reply)
    }
}
