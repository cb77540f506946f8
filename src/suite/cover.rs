//! Greedy set cover.

/// Chooses sets until their union is covered, each time the one with the most new items for its
/// cost. Gives each chosen set's position, and the items that it must go on covering.
pub(super) fn cover(sets: &[(Vec<usize>, u32)], items: usize) -> Vec<(usize, Vec<usize>)> {
    let mut is_covered = vec![false; items];
    let mut chosen = Vec::new();
    loop {
        let gain = |set: usize| {
            sets[set]
                .0
                .iter()
                .filter(|&&item| !is_covered[item])
                .count() as f64
                / f64::from(sets[set].1.max(1))
        };
        let gains = (0..sets.len())
            .rev()
            .map(|set| (gain(set), set))
            .filter(|(gain, _)| *gain > 0.0);
        let Some((_, best)) = gains.max_by(|left, right| left.0.total_cmp(&right.0)) else {
            break;
        };
        sets[best]
            .0
            .iter()
            .for_each(|&item| is_covered[item] = true);
        chosen.push(best);
    }
    // An early choice may have been made redundant by later ones.
    let mut counts = vec![0; items];
    chosen
        .iter()
        .flat_map(|&set| &sets[set].0)
        .for_each(|&item| counts[item] += 1);
    chosen.sort_by_key(|&set| std::cmp::Reverse(sets[set].1));
    chosen.retain(|&set| {
        let is_needed = sets[set].0.iter().any(|&item| counts[item] == 1);
        sets[set]
            .0
            .iter()
            .for_each(|&item| counts[item] -= usize::from(!is_needed));
        is_needed
    });
    // An item goes to the cheapest set that has it, which leaves the long tests free to shrink.
    let assign = |&set: &usize| {
        (
            set,
            sets[set]
                .0
                .iter()
                .copied()
                .filter(|&item| std::mem::take(&mut is_covered[item]))
                .collect(),
        )
    };
    chosen.iter().rev().map(assign).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn one_cheap_set_is_preferred_to_several() {
        let sets = [(vec![0], 10), (vec![1], 10), (vec![0, 1], 12)];

        assert_eq!(cover(&sets, 2), [(2, vec![0, 1])]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_item_is_assigned_once_and_no_set_is_idle(sets in vec((btree_set(0..20_usize, 0..8), 1..50_u32), 0..12)) {
            let sets: Vec<_> = sets.into_iter().map(|(set, cost)| (Vec::from_iter(set), cost)).collect();

            let chosen = cover(&sets, 20);

            let mut assigned: Vec<_> = chosen.iter().flat_map(|(_, items)| items.clone()).collect();
            assigned.sort_unstable();
            let union: BTreeSet<_> = sets.iter().flat_map(|(set, _)| set.clone()).collect();
            prop_assert_eq!(assigned, Vec::from_iter(union));
            prop_assert!(chosen.iter().all(|(set, items)| !items.is_empty() && items.iter().all(|it| sets[*set].0.contains(it))));
        }
    }
}
