//! Terms as integers and reals. This is far quicker to solve than bits where code calculates, but
//! it knows few operations on bits, and nothing of how floating-point numbers are rounded.

use std::collections::{BTreeMap, BTreeSet};

use super::bounds::Bounds;
use crate::runner::{Operator, Sort, Term, TermId};

/// Sums and products can be reduced to their width at the end, and not after each step. So a term
/// has two names: `u` and its number before that, and `t` and its number after.
pub(super) struct Arithmetic<'a> {
    terms: &'a [Term],
    bounds: Bounds,
    /// Whether integers wrap around. Otherwise a solution must be one in which none does.
    wraps: bool,
    unreduced: BTreeSet<TermId>,
    /// What must hold for the terms to mean what the code does.
    pub provisos: BTreeSet<String>,
    pub declarations: String,
}

impl<'a> Arithmetic<'a> {
    pub fn new(terms: &'a [Term], bounds: Bounds, wraps: bool) -> Self {
        Self {
            terms,
            bounds,
            wraps,
            unreduced: BTreeSet::new(),
            provisos: BTreeSet::new(),
            declarations: String::new(),
        }
    }

    /// Opens the `let`s that name a term. None if it has no meaning in arithmetic.
    pub fn bind(&mut self, id: TermId) -> Option<Vec<String>> {
        let sort = self.terms[id].sort;
        let may_overflow = sort.wraps() && !self.bounds.fits(id);
        let is_choice = self.terms[id].operator == Operator::Ite;
        let Some(sum) = (may_overflow || is_choice)
            .then(|| self.before_reducing(id))
            .flatten()
        else {
            return Some(vec![format!("(t{id} {})", self.expression(id)?)]);
        };
        self.unreduced.insert(id);
        let half = 1_u128 << (sort.bits() - 1);
        let reduced = match self.wraps {
            true => format!("(- (mod (+ u{id} {half}) {}) {half})", 2 * half),
            false => format!("u{id}"),
        };
        Some(vec![format!("(u{id} {sum})"), format!("(t{id} {reduced})")])
    }

    fn value(&mut self, id: TermId) -> String {
        if !self.wraps && self.unreduced.contains(&id) {
            self.must_fit(&format!("u{id}"), self.terms[id].sort);
        }
        format!("t{id}")
    }

    fn must_fit(&mut self, number: &str, sort: Sort) {
        let half = 1_u128 << (sort.bits() - 1);
        self.provisos
            .insert(format!("(<= (- {half}) {number} {})", half - 1));
    }

    /// A number with the same low bits as the term.
    fn congruent(&self, id: TermId) -> String {
        let letter = if self.unreduced.contains(&id) {
            'u'
        } else {
            't'
        };
        format!("{letter}{id}")
    }

    fn two_to(&self, power: TermId) -> Option<u128> {
        1_u128.checked_shl(self.bounds.constant(power)?.try_into().ok()?)
    }

    /// The remainder of a term that is not negative. A checksum takes one at every step, and the
    /// solver copes only when they are all merged into one.
    fn remainder(&mut self, dividend: TermId, modulus: i128) -> String {
        let (mut weights, mut summands) = (BTreeMap::from([(dividend, 1)]), String::new());
        while let Some((id, weight)) = weights.pop_last() {
            let Some(parts) = self.summands(id, modulus) else {
                summands += &format!(" (* {weight} {})", self.value(id));
                continue;
            };
            for (part, factor) in parts {
                let sum = weights.entry(part).or_default();
                *sum = (*sum + weight * factor).rem_euclid(modulus);
            }
        }
        format!("(mod (+ 0{summands}) {modulus})")
    }

    /// Operands, each with a factor, whose sum leaves the same remainder as the term.
    fn summands(&self, id: TermId, modulus: i128) -> Option<Vec<(TermId, i128)>> {
        let term = Some(&self.terms[id]).filter(|_| self.bounds.fits(id))?;
        let constant = |id| self.bounds.constant(id);
        Some(match (term.operator, &term.operands[..]) {
            (Operator::Add, &[a, b]) => vec![(a, 1), (b, 1)],
            (Operator::Sub, &[a, b]) => vec![(a, 1), (b, -1)],
            (Operator::Mul, &[a, b]) => vec![
                constant(b)
                    .map(|it| (a, it))
                    .or(constant(a).map(|it| (b, it)))?,
            ],
            (Operator::Convert, &[a]) => vec![(a, 1)],
            (Operator::Rem, &[a, b]) if constant(b) == Some(modulus) => vec![(a, 1)],
            _ => vec![(self.bounds.chosen(term)?, 1)],
        })
    }

    /// For the operations whose result may be too wide: that result.
    fn before_reducing(&mut self, id: TermId) -> Option<String> {
        let Term {
            operator,
            sort,
            operands,
            ..
        } = &self.terms[id];
        let [a, b, c] = [0, 1, 2].map(|at| {
            operands
                .get(at)
                .map(|&it| self.congruent(it))
                .unwrap_or_default()
        });
        Some(match operator {
            Operator::Add => format!("(+ {a} {b})"),
            Operator::Sub => format!("(- {a} {b})"),
            Operator::Mul => format!("(* {a} {b})"),
            Operator::Neg => format!("(- {a})"),
            Operator::Shl => format!("(* {a} {})", self.two_to(operands[1])?),
            Operator::Ushr => {
                let unit = self.two_to(operands[1])?;
                format!("(div (mod {a} {}) {unit})", 1_u128 << sort.bits())
            }
            // Only the least number over -1 is too wide.
            Operator::Div => self.expression(id)?,
            Operator::Ite if operands.iter().any(|it| self.unreduced.contains(it)) => {
                format!("(ite {a} {b} {c})")
            }
            Operator::Convert => match (self.terms[operands[0]].sort, sort) {
                (Sort::Whole, _) | (Sort::I64, Sort::I32) => a,
                _ => return None,
            },
            _ => return None,
        })
    }

    fn expression(&mut self, id: TermId) -> Option<String> {
        let term = &self.terms[id];
        let Term {
            operator,
            sort,
            operands,
            ..
        } = term;
        if *operator == Operator::And && sort.wraps() {
            let [left, right] = [operands[0], operands[1]];
            let (number, mask) = match self.bounds.constant(right) {
                Some(mask) => (left, mask),
                None => (right, self.bounds.constant(left)?),
            };
            let size = u64::try_from(mask).ok()? + 1;
            return size
                .is_power_of_two()
                .then(|| format!("(mod {} {size})", self.congruent(number)));
        }
        if let (Operator::Rem, &[dividend, divisor]) = (operator, &operands[..])
            && let Some(modulus @ 1..) = self.bounds.constant(divisor)
            && self.bounds.is_natural(dividend)
        {
            return Some(self.remainder(dividend, modulus));
        }
        if let Some(chosen) = self.bounds.chosen(term) {
            return Some(self.value(chosen));
        }
        let names: Vec<_> = operands.iter().map(|&it| self.value(it)).collect();
        let [a, b] = [0, 1].map(|at| names.get(at).map_or("", String::as_str));
        Some(match operator {
            Operator::Shl => format!("(* {a} {})", self.two_to(operands[1])?),
            Operator::Shr | Operator::Ushr => format!("(div {a} {})", self.two_to(operands[1])?),
            Operator::Div if self.bounds.is_natural(operands[0]) => format!("(div {a} {b})"),
            Operator::Div | Operator::Rem if sort.is_float() => {
                self.provisos.insert(format!("(not (= {b} 0.0))"));
                unbounded(term, self.terms, &names)?
            }
            Operator::Sqrt => {
                self.declarations += &format!("(declare-const r{id} Real)");
                self.provisos
                    .insert(format!("(and (>= r{id} 0.0) (= (* r{id} r{id}) {a}))"));
                format!("r{id}")
            }
            Operator::Convert if sort.wraps() && self.terms[operands[0]].sort.is_float() => {
                let whole = truncated(a);
                self.must_fit(&whole, *sort);
                whole
            }
            _ => unbounded(term, self.terms, &names)?,
        })
    }
}

/// A term on numbers of any size, or on conditions. `names` stand for its operands.
pub(super) fn unbounded(term: &Term, terms: &[Term], names: &[String]) -> Option<String> {
    let [a, b, c] = [0, 1, 2].map(|at| names.get(at).map_or("", String::as_str));
    let is_real = |sort: Sort| sort.is_float() || sort == Sort::Real;
    let toward_zero = |name| format!("(ite (>= {a} 0) ({name} {a} {b}) (- ({name} (- {a}) {b})))");
    Some(match term.operator {
        Operator::Constant | Operator::Observed | Operator::Input => {
            literal(term.sort, &term.value)?
        }
        Operator::Approximate => a.into(),
        Operator::Add => format!("(+ {a} {b})"),
        Operator::Sub => format!("(- {a} {b})"),
        Operator::Mul => format!("(* {a} {b})"),
        Operator::Div if is_real(term.sort) => format!("(/ {a} {b})"),
        Operator::Rem if is_real(term.sort) => {
            format!(
                "(- {a} (* {b} (to_real {})))",
                truncated(&format!("(/ {a} {b})"))
            )
        }
        Operator::Div => toward_zero("div"),
        Operator::Rem => toward_zero("mod"),
        Operator::Mod => format!("(mod {a} {b})"),
        Operator::Neg => format!("(- {a})"),
        Operator::Abs => format!("(ite (< {a} 0.0) (- {a}) {a})"),
        Operator::Floor => format!("(to_real (to_int {a}))"),
        Operator::And if term.sort == Sort::Bool => format!("(and {a} {b})"),
        Operator::Or if term.sort == Sort::Bool => format!("(or {a} {b})"),
        Operator::Not => format!("(not {a})"),
        Operator::Equal => format!("(= {a} {b})"),
        Operator::Less => format!("(< {a} {b})"),
        Operator::Ite => format!("(ite {a} {b} {c})"),
        Operator::Convert => match (is_real(terms[term.operands[0]].sort), is_real(term.sort)) {
            (false, true) => format!("(to_real {a})"),
            (true, false) => format!("(to_int {a})"),
            _ => a.into(),
        },
        _ => return None,
    })
}

fn truncated(real: &str) -> String {
    format!("(ite (< {real} 0.0) (- (to_int (- {real}))) (to_int {real}))")
}

/// None for NaN.
pub(super) fn literal(sort: Sort, value: &str) -> Option<String> {
    let mut digits = value.to_owned();
    if sort == Sort::Bool {
        return Some((value == "1").to_string());
    } else if sort.is_float() {
        let number = value.parse::<f64>().ok().filter(|it| !it.is_nan())?;
        digits = match number.is_finite() {
            true => number.to_string(),
            false => format!("{}0", f64::MAX.copysign(number)),
        };
    }
    if (sort.is_float() || sort == Sort::Real) && !digits.contains('.') {
        digits += ".0";
    }
    Some(match digits.strip_prefix('-') {
        Some(magnitude) => format!("(- {magnitude})"),
        None => digits,
    })
}
