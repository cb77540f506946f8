//! The statistics that Arcuri and Briand recommend for randomised algorithms. Every test is two-sided.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

/// Up to these sample sizes the exact distribution is computed. Beyond them the normal
/// approximation is used.
const EXACT_SMALLER_SAMPLE: usize = 8;
const EXACT_POOLED: usize = 200;
const EXACT_PAIRS: usize = 50;

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

pub(super) fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub(super) fn median(values: &[f64]) -> Option<f64> {
    let sorted = sorted(values);
    Some((sorted.get(sorted.len() / 2)? + sorted[(sorted.len() - 1) / 2]) / 2.0)
}

/// The two order statistics that hold the median with 95% confidence. It takes six values.
pub(super) fn median_interval(values: &[f64]) -> Option<(f64, f64)> {
    let (sorted, below) = (
        sorted(values),
        Binomial::new(0.5, values.len() as u64).ok()?,
    );
    let outside = (0..sorted.len())
        .take_while(|&it| below.cdf(it as u64) <= 0.025)
        .last()?;
    Some((sorted[outside], sorted[sorted.len() - 1 - outside]))
}

/// Ranks from 1, where tied values get their mean rank. Also returns the sum of t³ − t over the
/// groups of t ties.
fn ranks(values: &[f64]) -> (Vec<f64>, f64) {
    let sorted = sorted(values);
    let rank = |value: &f64| {
        (1 + sorted.partition_point(|it| it < value) + sorted.partition_point(|it| it <= value))
            as f64
            / 2.0
    };
    let ties = sorted
        .chunk_by(|left, right| left == right)
        .map(|it| (it.len() as f64).powi(3) - it.len() as f64);
    (values.iter().map(rank).collect(), ties.sum())
}

fn normal_tails(deviation: f64, variance: f64) -> f64 {
    if variance > 0.0 {
        (2.0 * Normal::standard().sf(deviation / variance.sqrt())).min(1.0)
    } else {
        1.0
    }
}

/// The two-sided p-value from an exact distribution: twice the share of the outcomes up to a sum.
fn counted_tails(counts: &[f64], sum: usize) -> f64 {
    (2.0 * counts[..=sum].iter().sum::<f64>() / counts.iter().sum::<f64>()).min(1.0)
}

pub(super) struct MannWhitney {
    pub u: f64,
    pub p: f64,
    /// Vargha and Delaney's chance that a value of the first sample beats one of the second.
    pub a12: f64,
}

/// statrs has this test, but its exact tail is wrong unless the first sample is the larger.
pub(super) fn mann_whitney(first: &[f64], second: &[f64]) -> MannWhitney {
    let (ranks, ties) = ranks(&[first, second].concat());
    let (pairs, pooled, smaller) = (
        first.len() * second.len(),
        ranks.len() as f64,
        first.len().min(second.len()),
    );
    let u = ranks[..first.len()].iter().sum::<f64>() - (first.len() * (first.len() + 1) / 2) as f64;
    let least = u.min(pairs as f64 - u);
    let p = if ties == 0.0 && smaller <= EXACT_SMALLER_SAMPLE && ranks.len() <= EXACT_POOLED {
        // The counts of U are the coefficients of a Gaussian binomial.
        let mut counts = vec![0.0; pairs + 1];
        counts[0] = 1.0;
        for step in 1..=smaller {
            let far = ranks.len() - smaller + step;
            (far..=pairs)
                .rev()
                .for_each(|at| counts[at] -= counts[at - far]);
            (step..=pairs).for_each(|at| counts[at] += counts[at - step]);
        }
        counted_tails(&counts, least as usize)
    } else {
        normal_tails(
            pairs as f64 / 2.0 - least - 0.5,
            pairs as f64 / 12.0 * (pooled + 1.0 - ties / (pooled * (pooled - 1.0))),
        )
    };
    MannWhitney {
        u,
        p,
        a12: u / pairs as f64,
    }
}

/// The p-value of the signed-rank test. Differences of zero are left out.
pub(super) fn wilcoxon(differences: &[f64]) -> f64 {
    let signed: Vec<_> = differences.iter().filter(|it| **it != 0.0).collect();
    let (ranks, ties) = ranks(&signed.iter().map(|it| it.abs()).collect::<Vec<_>>());
    let (size, whole) = (ranks.len() as f64, ranks.iter().sum::<f64>());
    let positive: f64 = ranks
        .iter()
        .zip(signed)
        .filter(|it| *it.1 > 0.0)
        .map(|it| it.0)
        .sum();
    let least = positive.min(whole - positive);
    if ranks.len() > EXACT_PAIRS {
        return normal_tails(
            whole / 2.0 - least,
            (size * (size + 1.0) * (2.0 * size + 1.0) - ties / 2.0) / 24.0,
        );
    }
    // Ranks are doubled, so that tied ranks are whole numbers too.
    let mut counts = vec![0.0; (2.0 * whole) as usize + 1];
    counts[0] = 1.0;
    for rank in ranks.iter().map(|it| (2.0 * it) as usize) {
        (rank..counts.len())
            .rev()
            .for_each(|at| counts[at] += counts[at - rank]);
    }
    counted_tails(&counts, (2.0 * least) as usize)
}

/// Holm's correction of a family of p-values, in their order.
pub(super) fn holm(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_by(|&left, &right| values[left].total_cmp(&values[right]));
    let (mut corrected, mut highest) = (values.to_vec(), 0.0_f64);
    for (rank, at) in order.into_iter().enumerate() {
        highest = highest
            .max((values.len() - rank) as f64 * values[at])
            .min(1.0);
        corrected[at] = highest;
    }
    corrected
}

/// Spearman's ρ and its p-value. None for under three pairs, or if one side is constant.
pub(super) fn spearman(first: &[f64], second: &[f64]) -> Option<(f64, f64)> {
    let centre = (first.len() + 1) as f64 / 2.0;
    let [first, second] = [first, second].map(|it| ranks(it).0);
    let product = |left: &[f64], right: &[f64]| {
        left.iter()
            .zip(right)
            .map(|it| (it.0 - centre) * (it.1 - centre))
            .sum::<f64>()
    };
    let rho = Some(
        product(&first, &second) / (product(&first, &first) * product(&second, &second)).sqrt(),
    )
    .filter(|it| it.is_finite())?;
    let freedom = first.len() as f64 - 2.0;
    let t = rho.abs() * (freedom / (1.0 - rho * rho).max(f64::MIN_POSITIVE)).sqrt();
    Some((
        rho,
        2.0 * StudentsT::new(0.0, 1.0, freedom).ok()?.sf(t.min(1e100)),
    ))
}

/// The expected values are those of SciPy 1.17.1 and, for Holm's correction, statsmodels.
#[cfg(test)]
mod tests {
    use super::*;

    const A: [f64; 10] = [91.2, 88.4, 93.0, 90.1, 89.7, 94.5, 87.3, 92.8, 90.9, 95.1];
    const B: [f64; 10] = [85.0, 89.9, 84.2, 88.0, 86.6, 91.0, 83.5, 87.1, 90.3, 82.9];
    const TIED_A: [f64; 10] = [100., 100., 98., 100., 96., 98., 100., 100., 94., 100.];
    const TIED_B: [f64; 10] = [98., 96., 100., 94., 94., 96., 98., 92., 100., 96.];

    #[track_caller]
    fn assert_near(actual: f64, expected: f64) {
        assert!(
            (actual - expected).abs() < 1e-8,
            "{actual} is not {expected}"
        );
    }

    fn long(step: u32, modulus: u32) -> Vec<f64> {
        (0..60).map(|it| f64::from(it * step % modulus)).collect()
    }

    #[test]
    fn mann_whitney_agrees_with_scipy_on_small_large_uneven_and_tied_samples() {
        let cases: [(&[f64], &[f64], f64, f64); 7] = [
            (&A, &B, 87.0, 0.005795358544),
            (&TIED_A, &TIED_B, 74.5, 0.058397397882),
            (&A[..3], &B[..3], 8.0, 0.2),
            (&A[..4], &B[..7], 25.0, 0.042424242424),
            (&B[..7], &A[..4], 3.0, 0.042424242424),
            (&[3.0, 4.0, 5.0], &[0.0, 1.0, 2.0], 9.0, 0.1),
            (&[7.0; 3], &[7.0; 3], 4.5, 1.0),
        ];
        for (first, second, u, p) in cases {
            let test = mann_whitney(first, second);
            assert_eq!(test.u, u);
            assert_near(test.p, p);
        }
        assert_near(mann_whitney(&A, &B).a12, 0.87);
    }

    #[test]
    fn wilcoxon_agrees_with_scipy() {
        let test = |first: &[f64], second: &[f64]| {
            wilcoxon(
                &first
                    .iter()
                    .zip(second)
                    .map(|it| it.0 - it.1)
                    .collect::<Vec<_>>(),
            )
        };
        let shifted: Vec<_> = long(53, 97).iter().map(|it| it * 0.9 + 0.25).collect();

        assert_near(test(&A, &B), 0.005859375);
        assert_near(test(&TIED_A, &TIED_B), 0.099609375);
        assert_near(test(&A[..6], &B[..6]), 0.0625);
        assert_near(test(&long(37, 101), &shifted), 0.221697757777);
        assert_near(test(&A, &A), 1.0);
    }

    #[test]
    fn spearman_agrees_with_scipy() {
        for (first, second, rho, p) in [
            (A, B, -0.078787878788, 0.828717394697),
            (TIED_A, TIED_B, -0.329211091987, 0.352956026736),
            (A, A, 1.0, 0.0),
        ] {
            let found = spearman(&first, &second).unwrap();
            assert_near(found.0, rho);
            assert_near(found.1, p);
        }
        assert_eq!(spearman(&A, &[1.0; 10]), None);
    }

    #[test]
    fn the_medians_interval_is_that_of_scipys_quantile_test() {
        assert_near(median(&A).unwrap(), 91.05);
        assert_eq!(median_interval(&A), Some((88.4, 94.5)));
        assert_eq!(median_interval(&A[..6]), Some((88.4, 94.5)));
        assert_eq!(median_interval(&A[..5]), None);
        assert_eq!(median_interval(&long(37, 101)), Some((36.0, 63.0)));
    }

    #[test]
    fn holm_agrees_with_statsmodels() {
        holm(&[0.01, 0.04, 0.03, 0.005, 0.5])
            .into_iter()
            .zip([0.04, 0.09, 0.09, 0.025, 0.5])
            .for_each(|it| assert_near(it.0, it.1));
    }
}
