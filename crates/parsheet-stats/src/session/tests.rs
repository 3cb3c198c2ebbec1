use super::*;

/// Asserts that the figure is there, and that the truth lies within its error.
fn holds(figure: &Option<Figure>, truth: f64) {
    let figure = figure.as_ref().unwrap();
    assert!((figure.value - truth).abs() <= figure.error() + 1e-9 * truth.abs() + 1e-15, "{figure:?} for {truth}");
}

fn terms(rounds: u64) -> SessionTerms {
    SessionTerms {
        rounds,
        cost: (1, 1),
        bankroll: (7, 2),
        stop_loss: None,
        take_profit: None,
        risk: 0.1,
        confidence: 0.9,
    }
}

#[test]
fn every_figure_matches_all_the_sessions_written_out() {
    let atoms = [(0, 0.55), (1, 0.2), (5, 0.21), (16, 0.04)];
    let wins = Distribution { step: (1, 2), atoms: atoms.into(), tail: None };
    let mean = Figure::exact(atoms.iter().map(|&(steps, chance)| steps as f64 / 2.0 * chance).sum());
    for (stop_loss, take_profit) in
        [(None, None), (Some((9, 4)), None), (Some((5, 1)), Some((7, 4))), (None, Some((3, 1)))]
    {
        let terms = SessionTerms { stop_loss, take_profit, ..terms(8) };
        let reaches =
            |limit: Option<Bets>, amount: f64| limit.is_some_and(|limit| amount >= limit.0 as f64 / limit.1 as f64);
        // Each session has its chance, its result, its deepest fall before a round, its length, and how it ended.
        let sessions = (0..4usize.pow(8)).map(|code| {
            let (mut chance, mut result, mut deepest, mut played, mut end) = (1.0, 0.0f64, 0.0f64, 0.0, [false; 3]);
            for round in 0..8 {
                let (steps, of_round) = atoms[code >> (2 * round) & 3];
                end[0] |= played == f64::from(round) && !end[2] && 3.5 + result < 1.0;
                deepest = deepest.max(-result);
                (chance, result) = (chance * of_round, result + steps as f64 / 2.0 - 1.0);
                if end == [false; 3] {
                    (played, end) = (played + 1.0, [false, reaches(stop_loss, -result), reaches(take_profit, result)]);
                }
            }
            (chance, [result, deepest, played], end)
        });
        let sessions: Vec<_> = sessions.collect();
        let mean_of = |of: &dyn Fn([f64; 3], [bool; 3]) -> f64| {
            sessions.iter().map(|&(chance, a, b)| chance * of(a, b)).sum::<f64>()
        };
        let quantile = |which: usize, level: f64| {
            let mut halves = (-16..200).map(|half| f64::from(half) / 2.0);
            halves.find(|&x| mean_of(&|a, _| (a[which] <= x).into()) >= level).unwrap()
        };
        let found = derive(&wins, Some(&mean), &terms, 1.0);
        let ahead = mean_of(&|a, _| (a[0] > 0.0).into());
        holds(&found.profit_probability, ahead);
        holds(&found.mean_house_loss, mean_of(&|a, _| a[0].max(0.0)) / ahead);
        holds(&found.house_reserve, quantile(0, 0.9));
        found.percentiles.iter().for_each(|row| holds(&Some(row.result.clone()), quantile(0, row.level)));
        holds(&found.ruin_probability, mean_of(&|_, end| end[0].into()));
        stop_loss.inspect(|_| holds(&found.stop_loss_probability, mean_of(&|_, end| end[1].into())));
        take_profit.inspect(|_| holds(&found.take_profit_probability, mean_of(&|_, end| end[2].into())));
        holds(&found.median_rounds, quantile(2, 0.5));
        assert!(!found.median_rounds.as_ref().unwrap().is_cut_off);
        holds(&found.bankroll_needed, 1.0 + quantile(1, 0.9));
        assert_eq!((found.survival.len(), found.percentiles.len()), (8, 7));
        found
            .survival
            .iter()
            .for_each(|at| holds(&Some(at.probability.clone()), mean_of(&|a, _| (a[2] >= at.rounds as f64).into())));
    }
}

#[test]
fn long_sessions_are_bounded_around_the_binomial() {
    use statrs::distribution::{Binomial, DiscreteCDF};
    // The odd pay makes the lattice fine, so that it is coarsened and transformed.
    let wins = Distribution { step: (1, 100), atoms: vec![(0, 0.5), (201, 0.5)], tail: None };
    for rounds in [1_000, 123_457, 5_000_000] {
        let (law, found) = (Binomial::new(0.5, rounds).unwrap(), derive(&wins, None, &terms(rounds), 0.01));
        let ahead = found.profit_probability.unwrap();
        assert!((ahead.value - law.sf(rounds * 100 / 201)).abs() <= ahead.error() + 1e-8, "{ahead:?} in {rounds}");
        let level = &found.percentiles[1];
        holds(&Some(level.result.clone()), law.inverse_cdf(level.level) as f64 * 2.01 - rounds as f64);
    }
}

#[test]
fn a_tail_that_is_not_known_widens_the_bounds() {
    let whole = Distribution { step: (1, 1), atoms: vec![(0, 0.55), (2, 0.449_999), (300, 1e-6)], tail: None };
    let cut = Distribution { atoms: whole.atoms[..2].into(), tail: Some((10, 1e-6)), ..whole.clone() };
    let [whole, cut] = [whole, cut].map(|wins| derive(&wins, None, &terms(200), 1.0));
    assert!(cut.profit_probability.as_ref().unwrap().error() > 1e-6);
    holds(&cut.profit_probability, whole.profit_probability.unwrap().value);
    holds(&cut.ruin_probability, whole.ruin_probability.unwrap().value);
}

#[test]
fn streaks_match_a_chain_over_the_run_so_far() {
    assert!((streak_probability(0.5, 1000, 10) - 0.38545).abs() < 5e-6);
    for (hit_rate, rounds, length) in [
        (0.3, 12, 1),
        (0.3, 12, 7),
        (0.3, 12, 12),
        (0.2, 90_000, 45),
        (0.999, 50_000, 2),
        (0.01, 3000, 5),
        (0.25, 700, 3),
    ] {
        let mut by_run = vec![0.0; length + 1];
        by_run[0] = 1.0;
        for _ in 0..rounds {
            let open: f64 = by_run[..length].iter().sum();
            by_run[length] += by_run[length - 1] * (1.0 - hit_rate);
            (1..length).rev().for_each(|run| by_run[run] = by_run[run - 1] * (1.0 - hit_rate));
            by_run[0] = open * hit_rate;
        }
        holds(&Some(Figure::exact(streak_probability(hit_rate, rounds, length as u64))), by_run[length]);
    }
    assert_eq!(median_longest_streak(0.5, 1000), 9);
    assert_eq!(median_longest_streak(1.0, 1000), 0);
}
