//! A query in SMT-LIB, and the reading of the solver's reply.

use super::arithmetic::{self, Arithmetic};
use super::bounds::Bounds;
use super::{Number, Query, Solution, bits};
use crate::runner::{Part, Sort, Term, TermId, Variable};

/// The largest number, and the most digits after a point, that a plain input has.
const PLAIN_NUMBER: i64 = 100_000;
const PLAIN_SCALE: i64 = 2;
const MAX_SCALE: i64 = 12;
/// How much longer a readable text or array may become.
const MAX_GROWTH: i64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    /// Integers that must not overflow, and reals for floating-point numbers.
    Arithmetic,
    /// The same, for the procedure that is made for polynomials.
    Polynomial,
    /// Integers that wrap around, and reals for floating-point numbers.
    Modular,
    Bits,
}

/// How far a solution may be from what a person would write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Freedom {
    /// As the next, but a digit stays a digit, a letter keeps its case, and no integer is negative.
    Similar,
    /// Lengths and scales stay, numbers are small, and characters are letters and digits.
    Plain,
    /// Lengths and scales are modest, numbers are finite, and characters are printable.
    Readable,
    Any,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Reply {
    Satisfied(Solution),
    Unsatisfiable,
    Unknown,
}

pub(super) struct Script<'a> {
    pub query: &'a Query<'a>,
    pub encoding: Encoding,
    pub freedom: Freedom,
    /// The one statement whose values may change, if the others are to stay.
    pub only: Option<usize>,
    /// Whether to use Z3's older procedure for arithmetic, which solves some that the newer cannot.
    pub is_older: bool,
}

impl Script<'_> {
    /// One line of commands. None if the encoding cannot state the query.
    pub fn text(&self) -> Option<String> {
        let terms = &self.query.path.terms;
        let bounds = Bounds::new(self.query, |input| {
            let ranges = self.ranges(input.input?, input.value.parse().ok()?);
            Some(ranges.iter().map(|it| it.0).min()?..=ranges.iter().map(|it| it.1).max()?)
        });
        let mut arithmetic = Arithmetic::new(terms, bounds, self.encoding == Encoding::Modular);
        let (mut declarations, mut bindings, mut facts) = (String::new(), Vec::new(), Vec::new());
        for (id, term) in self.query.terms() {
            if let Some(variable) = term.input.filter(|it| !self.is_fixed(it)) {
                let (sort, value) = self.declaration(id, term.sort);
                declarations += &format!("(declare-const v{id} {sort})");
                bindings.push(format!("(t{id} {value})"));
                facts.push(self.limits(id, term, variable)?);
            } else if self.encoding == Encoding::Bits {
                bindings.push(format!("(t{id} {})", bits::expression(term, terms)?));
            } else {
                bindings.extend(arithmetic.bind(id)?);
            }
        }
        facts.extend(
            self.query
                .conditions
                .iter()
                .map(|&(id, holds)| match holds {
                    true => format!("t{id}"),
                    false => format!("(not t{id})"),
                }),
        );
        facts.extend(arithmetic.provisos);
        let lets: String = bindings.iter().map(|it| format!("(let ({it})")).collect();
        let values = self
            .chosen()
            .map(|(id, _)| format!("(eval v{id} :completion true)"));
        Some(format!(
            "{declarations}{}(assert {lets}(and {}){})\
             (check-sat-using (then simplify propagate-values solve-eqs {}))(get-info :rlimit){}",
            arithmetic.declarations,
            facts.join(" "),
            ")".repeat(bindings.len()),
            self.tactic(),
            values.collect::<String>()
        ))
    }

    /// Z3's own choices of tactic give their parts time limits, and so would not replay.
    pub fn tactic(&self) -> &'static str {
        let has_big_numbers = self.query.has_sort(Sort::is_unbounded);
        match self.encoding {
            Encoding::Polynomial => "qfnra-nlsat",
            Encoding::Bits if !has_big_numbers => {
                "fpa2bv simplify solve-eqs max-bv-sharing bit-blast sat"
            }
            _ if self.is_older => "(using-params smt :arith.solver 2)",
            _ => "smt",
        }
    }

    fn is_fixed(&self, variable: &Variable) -> bool {
        self.only.is_some_and(|only| only != variable.statement)
            || (self.freedom <= Freedom::Plain
                && matches!(variable.part, Part::Length | Part::Scale))
    }

    fn chosen(&self) -> impl Iterator<Item = (TermId, Variable)> {
        self.query.variables().filter(|(_, it)| !self.is_fixed(it))
    }

    /// A variable's sort, and the term that it stands for.
    fn declaration(&self, id: TermId, sort: Sort) -> (String, String) {
        let (vector, name) = (format!("(_ BitVec {})", sort.bits()), format!("v{id}"));
        match (self.encoding, sort) {
            (Encoding::Bits, Sort::F32 | Sort::F64) => {
                (vector, format!("({} {name})", bits::float_of(sort)))
            }
            (Encoding::Bits, Sort::I32 | Sort::I64) => (vector, name),
            (_, Sort::I32 | Sort::I64 | Sort::Whole) => ("Int".into(), name),
            _ => ("Real".into(), name),
        }
    }

    fn between(&self, id: TermId, least: impl ToString, most: impl ToString) -> Option<String> {
        let sort = self.query.path.terms[id].sort;
        let (literal, at_most): (fn(Sort, &str) -> _, _) = match self.encoding {
            Encoding::Bits if sort.wraps() => (bits::literal, "bvsle"),
            Encoding::Bits if sort.is_float() => (bits::literal, "fp.leq"),
            _ => (arithmetic::literal, "<="),
        };
        let [least, most] = [least.to_string(), most.to_string()].map(|it| literal(sort, &it));
        Some(format!(
            "(and ({at_most} {} t{id}) ({at_most} t{id} {}))",
            least?, most?
        ))
    }

    /// What an input may be.
    fn limits(&self, id: TermId, term: &Term, variable: Variable) -> Option<String> {
        let plain = || self.between(id, -PLAIN_NUMBER, PLAIN_NUMBER);
        match (term.sort, self.freedom.max(Freedom::Plain)) {
            (Sort::I32 | Sort::I64, _) => {
                let ranges = self.ranges(variable, term.value.parse().ok()?).into_iter();
                let ranges: Option<Vec<_>> = ranges
                    .map(|(least, most)| self.between(id, least, most))
                    .collect();
                Some(format!("(or {})", ranges?.join(" ")))
            }
            (_, Freedom::Any) | (Sort::Whole, Freedom::Readable) => Some("true".into()),
            (Sort::Real, Freedom::Plain) => Some(format!(
                "(and {} {})",
                plain()?,
                self.fits_scale(id, variable)?
            )),
            (Sort::Real, Freedom::Readable) => self.fits_scale(id, variable),
            (_, Freedom::Plain) => plain(),
            (Sort::F32, _) => self.between(id, f32::MIN, f32::MAX),
            _ => self.between(id, f64::MIN, f64::MAX),
        }
    }

    fn ranges(&self, variable: Variable, now: i64) -> Vec<(i64, i64)> {
        let Variable {
            part, least, most, ..
        } = variable;
        let is_character = (least, most) == (0, 0xffff);
        let range = |[first, last]: &[u8; 2]| (i64::from(*first), i64::from(*last));
        let plain = [range(b"09"), range(b"AZ"), range(b"az"), (now, now)];
        match (self.freedom, part) {
            _ if self.is_fixed(&variable) => vec![(now, now)],
            (Freedom::Any, _) => vec![(least, most)],
            (Freedom::Readable, Part::Length) => vec![(0, now + MAX_GROWTH)],
            (Freedom::Readable, Part::Scale) => vec![(0, MAX_SCALE)],
            (Freedom::Readable, _) if is_character => vec![range(b" ~"), (now, now)],
            (Freedom::Readable, _) => vec![(least, most)],
            (Freedom::Plain, _) if is_character => plain.into(),
            (Freedom::Plain, _) => vec![(least.max(-PLAIN_NUMBER), most.min(PLAIN_NUMBER))],
            (Freedom::Similar, _) if is_character => {
                Vec::from_iter(plain.into_iter().find(|it| (it.0..=it.1).contains(&now)))
            }
            (Freedom::Similar, _) => vec![(0, most.min(PLAIN_NUMBER))],
        }
    }

    /// That a decimal has no more digits after its point than its scale, if the code reads that.
    fn fits_scale(&self, id: TermId, value: Variable) -> Option<String> {
        let has_digits = |digits: i64| {
            format!(
                "(is_int (* t{id} 1{}.0))",
                "0".repeat(digits.max(0) as usize)
            )
        };
        let is_scale =
            |(_, it): &(_, Variable)| it.statement == value.statement && it.part == Part::Scale;
        let Some((scale, _)) = self.query.variables().find(is_scale) else {
            return Some(has_digits(if self.freedom <= Freedom::Plain {
                PLAIN_SCALE
            } else {
                MAX_SCALE
            }));
        };
        if self.freedom <= Freedom::Plain {
            return Some(has_digits(self.query.path.terms[scale].value.parse().ok()?));
        }
        let case = |digits| {
            Some(format!(
                "(and {} {})",
                self.between(scale, digits, digits)?,
                has_digits(digits)
            ))
        };
        let cases: Option<Vec<_>> = (0..=MAX_SCALE).map(case).collect();
        Some(format!("(or {})", cases?.join(" ")))
    }

    /// The reply, and the resources that it took if the solver said.
    pub fn read(&self, output: &str) -> (Reply, Option<u64>) {
        let mut lines = output.lines();
        let verdict = lines.next();
        let spent = lines.next().and_then(|it| {
            it.strip_prefix("(:rlimit ")?
                .strip_suffix(')')?
                .parse()
                .ok()
        });
        let mut value = |(id, variable): (TermId, Variable)| {
            let term = &self.query.path.terms[id];
            let text = if self.is_fixed(&variable) {
                &term.value
            } else {
                lines.next()?
            };
            Some((variable, number(term.sort, text)?))
        };
        let reply = match verdict {
            Some("sat") => self
                .query
                .variables()
                .map(&mut value)
                .collect::<Option<_>>()
                .map_or(Reply::Unknown, Reply::Satisfied),
            Some("unsat") => Reply::Unsatisfiable,
            _ => Reply::Unknown,
        };
        (reply, spent)
    }
}

fn number(sort: Sort, text: &str) -> Option<Number> {
    if let Some(hexadecimal) = text.strip_prefix("#x") {
        let bits = u64::from_str_radix(hexadecimal, 16).ok()?;
        return Some(match sort {
            Sort::I32 => Number::Integer((bits as i32).into()),
            Sort::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Sort::F64 => Number::Float(f64::from_bits(bits)),
            _ => Number::Integer(bits as i64),
        });
    }
    // A negative number is `(- 1)`, and one whose digits were cut off ends in `?`.
    let digits = text.replace(['(', ')', ' ', '?'], "");
    let approximately: f64 = digits.parse().ok()?;
    Some(match sort {
        Sort::I32 | Sort::I64 => Number::Integer(digits.parse().ok()?),
        Sort::F32 | Sort::F64 => Number::Float(approximately),
        _ => Number::Digits(digits),
    })
}
