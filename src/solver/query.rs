//! The part of a path condition that bears on one condition. The other inputs stay as they are.

use rustc_hash::FxHashMap;

use crate::runner::{ConditionKind, Operator, Part, PathCondition, Sort, Term, TermId, Variable};

pub(crate) struct Query<'a> {
    pub(super) path: &'a PathCondition,
    /// Each term, and whether it is to be true. The goal comes first.
    pub(super) conditions: Vec<(TermId, bool)>,
    /// All the terms that those are made of, in order.
    pub(super) used: Vec<TermId>,
    pub(super) follows_assumption: bool,
}

impl<'a> Query<'a> {
    /// Asks that `goal` be as `wanted`, on the way that the first `after` conditions describe.
    /// None if the goal does not depend on any input.
    pub fn new(path: &'a PathCondition, after: usize, goal: TermId, wanted: bool) -> Option<Self> {
        Self::among(path, path.conditions.get(..after)?, (goal, wanted))
    }

    /// The same, but earlier decisions may go either way. Often they do not matter to the goal.
    pub fn optimistic(path: &'a PathCondition, after: usize, goal: TermId) -> Option<Self> {
        let mut earlier = path.conditions.get(..after)?.to_vec();
        earlier.retain(|&(kind, _)| kind != ConditionKind::Decision);
        Self::among(path, &earlier, (goal, true))
    }

    fn among(
        path: &'a PathCondition,
        earlier: &[(ConditionKind, TermId)],
        goal: (TermId, bool),
    ) -> Option<Self> {
        let all = earlier.iter().map(|&(_, term)| (term, true));
        let mut conditions: Vec<_> = [goal].into_iter().chain(all).collect();
        let groups = groups(path, &terms_of(path, &conditions));
        let group = groups[goal.0]?;
        conditions.retain(|&(term, _)| groups[term] == Some(group));
        Some(Self {
            path,
            used: terms_of(path, &conditions),
            conditions,
            follows_assumption: earlier.iter().any(|it| it.0 == ConditionKind::Assumption),
        })
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = (TermId, &'a Term)> {
        self.used.iter().map(|&id| (id, &self.path.terms[id]))
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = (TermId, Variable)> {
        self.terms()
            .filter_map(|(id, term)| Some((id, term.input?)))
    }

    pub(super) fn has_sort(&self, is_wanted: impl Fn(Sort) -> bool) -> bool {
        self.terms().any(|(_, term)| is_wanted(term.sort))
    }

    /// Whether the terms say all that the code does, so that having no solution proves something.
    pub(super) fn is_exact(&self) -> bool {
        let is_inexact = |term: &Term| match term.operator {
            Operator::Observed | Operator::Approximate => true,
            Operator::Rem => term.sort.is_float(),
            _ => false,
        };
        !self.follows_assumption && !self.terms().any(|(_, term)| is_inexact(term))
    }

    fn varies(&self, id: TermId) -> bool {
        let term = &self.path.terms[id];
        match term.operator {
            Operator::Convert => self.varies(term.operands[0]),
            operator => !matches!(operator, Operator::Constant | Operator::Observed),
        }
    }

    /// How many products, divisors and roots make it nonlinear.
    pub(super) fn nonlinear_terms(&self) -> usize {
        let is_nonlinear = |(_, term): &(_, &Term)| match term.operator {
            Operator::Mul => term.operands.iter().all(|&it| self.varies(it)),
            Operator::Div | Operator::Rem | Operator::Mod => self.varies(term.operands[1]),
            operator => operator == Operator::Sqrt,
        };
        self.terms().filter(is_nonlinear).count()
    }

    /// Roughly how many one-bit adders its circuit has.
    pub(super) fn adders(&self) -> u64 {
        let adders = |(_, term): (_, &Term)| {
            let bits = u64::from(term.sort.bits());
            match term.operator {
                _ if term.sort.is_unbounded() => 0,
                Operator::Div | Operator::Rem | Operator::Sqrt => 2 * bits * bits,
                Operator::Mul if term.sort.is_float() => bits * bits,
                Operator::Mul if term.operands.iter().all(|&it| self.varies(it)) => bits * bits / 2,
                Operator::Mul => bits * bits / 4,
                Operator::Add | Operator::Sub | Operator::Convert | Operator::Floor
                    if term.sort.is_float() =>
                {
                    16 * bits
                }
                Operator::Add | Operator::Sub => bits,
                _ => 0,
            }
        };
        self.terms().map(adders).sum()
    }
}

pub(super) fn terms_of(path: &PathCondition, conditions: &[(TermId, bool)]) -> Vec<TermId> {
    let mut is_used = vec![false; path.terms.len()];
    conditions.iter().for_each(|it| is_used[it.0] = true);
    for (id, term) in path.terms.iter().enumerate().rev() {
        if is_used[id] {
            term.operands.iter().for_each(|&it| is_used[it] = true);
        }
    }
    (0..is_used.len()).filter(|&id| is_used[id]).collect()
}

/// By term: its group, if it depends on any input. Terms that share an input are in one group.
fn groups(path: &PathCondition, used: &[TermId]) -> Vec<Option<TermId>> {
    fn root(parents: &mut [Option<TermId>], mut id: TermId) -> Option<TermId> {
        while parents[id]? != id {
            parents[id] = parents[parents[id]?];
            id = parents[id]?;
        }
        Some(id)
    }

    let mut parents = vec![None; path.terms.len()];
    let mut numbers = FxHashMap::default();
    for &id in used {
        let term = &path.terms[id];
        // A decimal's scale limits its value.
        let twin = match term.input {
            Some(Variable {
                statement,
                part: Part::Value | Part::Scale,
                ..
            }) => numbers.insert(statement, id),
            _ => None,
        };
        parents[id] = term.input.map(|_| id);
        for &other in term.operands.iter().chain(&twin) {
            if let Some(root) = root(&mut parents, other) {
                (parents[root], parents[id]) = (Some(id), Some(id));
            }
        }
    }
    (0..parents.len())
        .map(|id| root(&mut parents, id))
        .collect()
}
