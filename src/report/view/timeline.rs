//! How coverage grew during the searches of some classes.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::report::ClassReport;

const MAX_POINTS: usize = 300;

#[derive(Serialize)]
pub(crate) struct Timeline {
    /// Each point is a time since the start of the searches, and the branches that they had covered
    /// by then.
    points: Vec<(f64, usize)>,
    seconds: f64,
    total: usize,
}

impl Timeline {
    pub fn of(classes: &[ClassReport]) -> Self {
        let searched = || classes.iter().filter(|it| !it.timeline.is_empty());
        let mut gains = Vec::new();
        for class in searched() {
            // Branches that earlier tests cover are not searched for, so they count from the start.
            let kept = class.suite.tests.iter().filter(|it| it.is_kept);
            let kept: BTreeSet<_> = kept.flat_map(|it| &it.branches).collect();
            gains.extend((!kept.is_empty()).then_some((class.timeline[0].seconds, kept.len())));
            let before = [0]
                .into_iter()
                .chain(class.timeline.iter().map(|it| it.branches));
            let moments = class.timeline.iter().zip(before);
            gains.extend(
                moments.map(|(it, before)| (it.seconds, it.branches.saturating_sub(before))),
            );
        }
        gains.sort_by(|left, right| left.0.total_cmp(&right.0));
        let mut covered = 0;
        let points = gains
            .chunks(gains.len().div_ceil(MAX_POINTS).max(1))
            .map(|gains| {
                covered = gains
                    .iter()
                    .map(|it| it.1)
                    .fold(covered, usize::saturating_add);
                (gains[gains.len() - 1].0, covered)
            });
        Self {
            points: points.collect(),
            seconds: searched().map(|it| it.search_seconds).fold(0.0, f64::max),
            total: searched()
                .map(|it| it.branches.total)
                .fold(0, usize::saturating_add),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::TimelinePoint;

    #[test]
    fn the_searches_of_all_classes_add_up() {
        let class = |moments: &[(f64, usize)]| ClassReport {
            timeline: moments
                .iter()
                .map(|&(seconds, branches)| TimelinePoint {
                    seconds,
                    branches,
                    evaluations: 0,
                })
                .collect(),
            ..ClassReport::default()
        };

        let timeline = Timeline::of(&[class(&[(0.1, 2), (0.3, 5)]), class(&[(0.2, 10)])]);

        assert_eq!(timeline.points, [(0.1, 2), (0.2, 12), (0.3, 15)]);

        let mut again = class(&[(0.1, 1)]);
        let kept = serde_json::json!({"name": "", "file": "", "author": "search", "is_kept": true, "result": "passed",
            "rationale": "", "source": "", "lines": [], "branches": [0, 3], "kills": []});
        again
            .suite
            .tests
            .push(serde_json::from_value(kept).unwrap());
        assert_eq!(Timeline::of(&[again]).points.last(), Some(&(0.1, 3)));
    }
}
