//! Changes weights as little as gives their mixture a wanted mean.

/// Returns the shares with mean `wanted` that are nearest to the given weights by relative entropy, or `None` if
/// `wanted` lies outside their means. Each choice is a weight and a mean. The solution has the form
///
/// ```text
/// share[i] ∝ weight[i] × exp(λ × mean[i])
/// ```
///
/// The mean of that mixture rises with `λ`, so `λ` is found by bisection.
pub fn shares_with_mean(choices: &[(f64, f64)], wanted: f64) -> Option<Vec<f64>> {
    let means = || choices.iter().map(|&(_, mean)| mean);
    let (least, most) = (means().fold(f64::INFINITY, f64::min), means().fold(0.0, f64::max));
    if !(least * (1.0 - 1e-12)..=most * (1.0 + 1e-12)).contains(&wanted) {
        return None;
    }
    let shares = |slope: f64| {
        let (top, width) = (if slope > 0.0 { most } else { least }, (most - least).max(1e-300));
        let tilted = |&(weight, mean): &(f64, f64)| weight * (slope * (mean - top) / width).exp();
        let total: f64 = choices.iter().map(tilted).sum();
        choices.iter().map(|choice| tilted(choice) / total).collect::<Vec<_>>()
    };
    let (mut low, mut high) = (-1e9, 1e9);
    for _ in 0..200 {
        let middle = (low + high) / 2.0;
        let mean: f64 = shares(middle).iter().zip(means()).map(|(share, mean)| share * mean).sum();
        *(if mean < wanted { &mut low } else { &mut high }) = middle;
    }
    Some(shares(high))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_other_weights_with_the_wanted_mean_are_nearer() {
        let choices = [(6.0, 50.0), (3.0, 100.0), (1.0, 300.0)];
        let distance = |shares: &[f64]| {
            shares.iter().zip(&choices).map(|(share, old)| share * (share * 10.0 / old.0).ln()).sum::<f64>()
        };
        let found = shares_with_mean(&choices, 120.0).unwrap();
        assert!((found.iter().zip(&choices).map(|(share, choice)| share * choice.1).sum::<f64>() - 120.0).abs() < 1e-9);
        for third in (101..280).map(|step| f64::from(step) / 1000.0) {
            let second = (70.0 - 250.0 * third) / 50.0;
            assert!(
                second + third >= 1.0 || distance(&[1.0 - second - third, second, third]) >= distance(&found) - 1e-12
            );
        }
        assert_eq!(shares_with_mean(&choices, 301.0), None);
    }
}
