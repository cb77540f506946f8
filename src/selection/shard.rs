//! Splits a selection over the jobs of a CI matrix.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Selection;

const MAX_SHARDS: usize = 10_000;

/// One of the parts that a run is split into, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.split_once('/').and_then(|(index, count)| {
            Some(Self {
                index: index.trim().parse().ok()?,
                count: count.trim().parse().ok()?,
            })
        });
        parsed
            .filter(|it| (1..=it.count).contains(&it.index) && it.count <= MAX_SHARDS)
            .ok_or_else(|| {
                format!("expected I/N, such as 2/4, with I from 1 to N and N at most {MAX_SHARDS}")
            })
    }
}

impl Shard {
    /// Keeps this shard's classes. Each class, largest first, goes to the shard with the least work
    /// so far. The first shard reports the skipped classes.
    pub(super) fn keep(self, selection: &mut Selection) {
        let mut loads = vec![0; self.count];
        selection
            .chosen
            .sort_by_key(|it| std::cmp::Reverse(it.weight));
        selection.chosen.retain(|choice| {
            let lightest = (0..loads.len()).min_by_key(|&it| loads[it]).unwrap_or(0);
            loads[lightest] += choice.weight;
            lightest + 1 == self.index
        });
        selection
            .chosen
            .sort_by(|left, right| left.class.cmp(&right.class));
        selection.skipped.retain(|_| self.index == 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selection::ChosenClass;

    #[test]
    fn shards_share_the_classes_evenly_and_have_none_in_common() {
        let weights_in = |shard: &str| {
            let chosen = [10, 90, 30, 40, 30]
                .into_iter()
                .zip('a'..)
                .map(|(weight, name)| ChosenClass {
                    class: name.into(),
                    weight,
                    ..ChosenClass::default()
                });
            let mut selection = Selection {
                chosen: chosen.collect(),
                ..Selection::default()
            };
            shard.parse::<Shard>().unwrap().keep(&mut selection);
            selection
                .chosen
                .iter()
                .map(|it| it.weight)
                .collect::<Vec<_>>()
        };

        assert_eq!(
            [weights_in("1/2"), weights_in("2/2")],
            [vec![10, 90], vec![30, 40, 30]]
        );
        assert!(
            ["0/2", "3/2", "2", "1/0"]
                .iter()
                .all(|it| it.parse::<Shard>().is_err())
        );
    }
}
