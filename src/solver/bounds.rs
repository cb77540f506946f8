//! The range of each integer term of a query. Knowing that a sum cannot overflow or that a dividend
//! is not negative spares the solver the cases that it is slowest at.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::Query;
use crate::runner::{Operator, Sort, Term, TermId};

type Range = (i128, i128);

/// A condition's range is within 0 to 1.
pub(super) struct Bounds {
    ranges: Vec<Option<Range>>,
    /// By term: it is computed without overflow.
    fits: Vec<bool>,
}

impl Bounds {
    /// They hold wherever the query's conditions do, and each input is within `of_input`.
    pub fn new(query: &Query, of_input: impl Fn(&Term) -> Option<RangeInclusive<i64>>) -> Self {
        let size = query.path.terms.len();
        let mut bounds = Self {
            ranges: vec![None; size],
            fits: vec![false; size],
        };
        let stated = stated_limits(query);
        for (id, term) in query
            .terms()
            .filter(|it| it.1.sort.wraps() || it.1.sort == Sort::Bool)
        {
            let half = 1 << (term.sort.bits() - 1);
            let whole = if term.sort == Sort::Bool {
                (0, 1)
            } else {
                (-half, half - 1)
            };
            let computed = match term.input {
                Some(_) => of_input(term).map(|it| ((*it.start()).into(), (*it.end()).into())),
                None => bounds.compute(term),
            };
            let fitting = computed.filter(|it| whole.0 <= it.0 && it.1 <= whole.1);
            let range = fitting.unwrap_or(whole);
            let narrowed = stated
                .get(&id)
                .map(|it| (range.0.max(it.0), range.1.min(it.1)));
            bounds.fits[id] = fitting.is_some();
            bounds.ranges[id] = narrowed.filter(|it| it.0 <= it.1).or(Some(range));
        }
        bounds
    }

    pub fn fits(&self, id: TermId) -> bool {
        self.fits[id]
    }

    pub fn constant(&self, id: TermId) -> Option<i128> {
        self.ranges[id].filter(|it| it.0 == it.1).map(|it| it.0)
    }

    pub fn is_natural(&self, id: TermId) -> bool {
        self.ranges[id].is_some_and(|it| it.0 >= 0)
    }

    /// The operand that a choice always gives.
    pub fn chosen(&self, choice: &Term) -> Option<TermId> {
        let holds = self.constant(*choice.operands.first()?);
        holds
            .filter(|_| choice.operator == Operator::Ite)
            .map(|it| choice.operands[2 - it as usize])
    }

    fn compute(&self, term: &Term) -> Option<Range> {
        if let Some(chosen) = self.chosen(term) {
            return self.ranges[chosen];
        }
        let Some(&first) = term.operands.first() else {
            return term.value.parse().ok().map(|it| (it, it));
        };
        let a = self.ranges[first]?;
        let [b, c] = [1, 2].map(|at| term.operands.get(at).map_or(Some(a), |&it| self.ranges[it]));
        let (b, c) = (b?, c?);
        let corners = |apply: fn(i128, i128) -> i128| {
            let all = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].map(|(a, b)| apply(a, b));
            Some((*all.iter().min()?, *all.iter().max()?))
        };
        let is_distance = b.0 >= 0 && b.1 < 64;
        match term.operator {
            Operator::Approximate | Operator::Convert => Some(a),
            Operator::Add => corners(|a, b| a + b),
            Operator::Sub => corners(|a, b| a - b),
            Operator::Mul => corners(|a, b| a * b),
            Operator::Neg => corners(|a, _| -a),
            Operator::Div if b.0 > 0 => corners(|a, b| a / b),
            Operator::Rem if b.0 > 0 => Some((a.0.clamp(1 - b.1, 0), a.1.clamp(0, b.1 - 1))),
            Operator::Shl if is_distance => corners(|a, b| a << b),
            Operator::Shr if is_distance => corners(|a, b| a >> b),
            Operator::Ushr if is_distance && a.0 >= 0 => corners(|a, b| a >> b),
            Operator::And if term.sort == Sort::Bool => corners(i128::min),
            Operator::Or if term.sort == Sort::Bool => corners(i128::max),
            Operator::And => [a, b]
                .iter()
                .filter(|it| it.0 >= 0)
                .map(|it| (0, it.1))
                .min(),
            Operator::Not => corners(|a, _| 1 - a),
            Operator::Less => corners(|a, b| (a < b).into()),
            Operator::Equal if a.1 < b.0 || b.1 < a.0 => Some((0, 0)),
            Operator::Equal if a == b && a.0 == a.1 => Some((1, 1)),
            Operator::Ite => Some((b.0.min(c.0), b.1.max(c.1))),
            _ => None,
        }
    }
}

/// The limits that the conditions put on terms by comparing them with constants.
fn stated_limits(query: &Query) -> FxHashMap<TermId, Range> {
    let terms = &query.path.terms;
    let constant = |id: TermId| {
        let is_constant = terms[id].operator == Operator::Constant && terms[id].sort.wraps();
        terms[id].value.parse::<i128>().ok().filter(|_| is_constant)
    };
    let mut limits = FxHashMap::default();
    let mut facts = query.conditions.clone();
    while let Some((id, holds)) = facts.pop() {
        let Term {
            operator, operands, ..
        } = &terms[id];
        let values = [0, 1].map(|at| operands.get(at).and_then(|&it| constant(it)));
        let (limited, least, most) = match (operator, holds, values) {
            (Operator::Not, ..) | (Operator::And, true, _) | (Operator::Or, false, _) => {
                facts.extend(
                    operands
                        .iter()
                        .map(|&it| (it, holds != (*operator == Operator::Not))),
                );
                continue;
            }
            (Operator::Equal, true, [_, Some(value)]) => (0, value, value),
            (Operator::Less, true, [_, Some(value)]) => (0, i128::MIN, value - 1),
            (Operator::Less, false, [_, Some(value)]) => (0, value, i128::MAX),
            (Operator::Less, true, [Some(value), _]) => (1, value + 1, i128::MAX),
            (Operator::Less, false, [Some(value), _]) => (1, i128::MIN, value),
            _ => continue,
        };
        let limit = limits.entry(operands[limited]).or_insert((least, most));
        *limit = (least.max(limit.0), most.min(limit.1));
    }
    limits
}
