//! Preference sorting: the best test for each objective first, then fronts by dominance.

/// One candidate's distances, by objective number and sorted. It is unboundedly far from the rest.
pub(crate) struct Scores {
    pub distances: Vec<(usize, f64)>,
    pub cost: u32,
}

impl Scores {
    fn dominates(&self, other: &Self) -> bool {
        let mut own = self.distances.iter();
        let mut is_better = self.distances.len() > other.distances.len();
        let is_no_worse = self.distances.len() >= other.distances.len()
            && other.distances.iter().all(|&(objective, theirs)| {
                own.find(|(own, _)| *own >= objective)
                    .is_some_and(|&(own, distance)| {
                        is_better |= distance < theirs;
                        own == objective && distance <= theirs
                    })
            });
        is_no_worse && is_better
    }
}

/// The positions of the survivors, best first. The whole preferred front survives, however large.
pub(crate) fn survivors(candidates: &[Scores], objectives: usize, size: usize) -> Vec<usize> {
    let mut best: Vec<Option<(f64, u32, usize)>> = vec![None; objectives];
    for (position, candidate) in candidates.iter().enumerate() {
        for &(objective, distance) in &candidate.distances {
            if best[objective]
                .is_none_or(|(least, cost, _)| (distance, candidate.cost) < (least, cost))
            {
                best[objective] = Some((distance, candidate.cost, position));
            }
        }
    }
    let mut chosen: Vec<usize> = best
        .iter()
        .flatten()
        .map(|&(.., position)| position)
        .collect();
    chosen.sort_unstable();
    chosen.dedup();
    let mut rest: Vec<usize> = (0..candidates.len())
        .filter(|it| chosen.binary_search(it).is_err())
        .collect();
    // Dominance costs the square of the number compared, so only the simplest are.
    rest.sort_by_key(|&position| candidates[position].cost);
    rest.truncate(2 * size);
    while chosen.len() < size && !rest.is_empty() {
        let is_free = |&position: &usize| {
            !rest
                .iter()
                .any(|&other| candidates[other].dominates(&candidates[position]))
        };
        let (front, later): (Vec<usize>, Vec<usize>) = rest.iter().partition(|it| is_free(it));

        chosen.extend(front.into_iter().take(size - chosen.len()));
        rest = later;
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(distances: &[(usize, f64)], cost: u32) -> Scores {
        Scores {
            distances: distances.to_vec(),
            cost,
        }
    }

    #[test]
    fn the_nearest_test_for_each_objective_survives_even_past_the_size() {
        let all = [
            scores(&[(0, 5.0), (1, 5.0)], 1),
            scores(&[(0, 1.0)], 9),
            scores(&[(1, 2.0)], 9),
        ];

        assert_eq!(survivors(&all, 2, 1), [1, 2]);
    }

    #[test]
    fn of_two_equally_near_tests_the_simpler_is_preferred() {
        assert_eq!(
            survivors(&[scores(&[(0, 1.0)], 9), scores(&[(0, 1.0)], 3)], 1, 1),
            [1]
        );
    }

    #[test]
    fn a_dominated_test_comes_after_one_that_is_not() {
        let all = [
            scores(&[(0, 1.0), (1, 1.0)], 1),
            scores(&[(1, 3.0)], 1),
            scores(&[(0, 2.0), (1, 3.0)], 9),
            scores(&[], 0),
        ];

        assert_eq!(survivors(&all, 2, 4), [0, 2, 1, 3]);
    }
}
