//! The tests of a session's derived figures, against sessions that were really played.

use super::claims::{Claim, Pointer, RunTests, Share, ends};
use crate::Session;
use crate::session::PlayedSession;
use parsheet_stats::session::PERCENTILES;
use parsheet_stats::significance::{MeanClaim, Sample};
use parsheet_stats::{Extent, Figure};

/// Tests a session's figures. `step` is the unit of the sessions' money in bets, and `win` holds the limits of one
/// round's win.
pub(super) fn test_session(
    tests: &mut RunTests,
    place: &Pointer,
    session: &Session,
    (played, step): (&[PlayedSession], f64),
    win: Extent,
) {
    let (figures, plan, count) = (&session.figures, &session.plan, played.len() as u64);
    let share = |is_counted: &dyn Fn(&PlayedSession) -> bool| {
        Share::new(played.iter().filter(|one| is_counted(one)).count() as u64, count)
    };
    let result = |one: &PlayedSession| one.results.last().map_or(0.0, |steps| steps * step);
    let mut chance = |key: &str, words: &str, figure: &Option<Figure>, seen: Share| {
        tests.share(place.claim(key, words, figure), seen);
    };
    chance("profit_probability", "ahead at the end", &figures.profit_probability, share(&|one| result(one) > 0.0));
    chance("ruin_probability", "ruined", &figures.ruin_probability, share(&|one| one.ruined));
    let streaks = share(&|one| one.longest_streak >= plan.streak);
    chance("streak_probability", "a losing streak", &figures.streak_probability, streaks);
    for (row, point) in figures.survival.iter().enumerate() {
        let claim = place.row("survival", row).claim(
            "probability",
            format!("lasts {} rounds", point.rounds),
            &point.probability,
        );
        tests.share(claim, share(&|one| one.rounds >= point.rounds));
    }

    let mut quantile = |claim: Option<Claim>, level: f64, of: &dyn Fn(&PlayedSession) -> f64| {
        let mut sorted: Vec<f64> = played.iter().map(of).collect();
        sorted.sort_by(f64::total_cmp);
        let observed = sorted.get((level * count as f64) as usize).copied().unwrap_or(0.0);
        let up_to = |most: f64| Share::new(sorted.partition_point(|&amount| amount <= most) as u64, count);
        tests.quantile(claim, level, observed, up_to);
    };
    for (row, percentile) in figures.percentiles.iter().enumerate() {
        let quantity = format!("result at {}%", 100.0 * percentile.level);
        quantile(
            place.row("percentiles", row).claim("result", quantity, &percentile.result),
            percentile.level,
            &result,
        );
    }
    for (row, point) in figures.fan.iter().enumerate() {
        for (at, (figure, &level)) in point.results.iter().zip(&PERCENTILES[1..]).enumerate() {
            let quantity = format!("result at {}% after {} rounds", 100.0 * level, point.rounds);
            let claim = place.row("fan", row).at(&["results"]).claim(&at.to_string(), quantity, figure);
            quantile(claim, level, &|one| one.results[row] * step);
        }
    }
    let reserve = place.claim("house_reserve", "the house's reserve", &figures.house_reserve);
    quantile(reserve, plan.confidence, &|one| result(one).max(0.0));
    let needed = place.claim("bankroll_needed", "bankroll needed", &figures.bankroll_needed);
    quantile(needed, 1.0 - plan.risk, &|one| one.deepest_fall as f64 * step + session.cost);
    quantile(place.claim("median_rounds", "median rounds", &figures.median_rounds), 0.5, &|one| one.rounds as f64);
    let streak = place.claim("median_longest_streak", "median longest streak", &figures.median_longest_streak);
    quantile(streak, 0.5, &|one| one.longest_streak as f64);

    let claim = place.claim("mean_house_loss", "the house's mean loss", &figures.mean_house_loss);
    if let Some((claim, chance)) =
        claim.zip(figures.profit_probability.as_ref().filter(|chance| !chance.is_simulated()))
    {
        let gains: Vec<f64> = played.iter().map(result).filter(|&gain| gain > 0.0).collect();
        let sample = Sample::new(count, gains.iter().sum(), gains.iter().map(|gain| gain * gain).sum());
        let claimed = (claim.ends().0.max(0.0) * ends(chance).0.max(0.0), claim.ends().1 * ends(chance).1);
        // The mean square of a result is its variance and its squared mean, and that of a gain is no more.
        let mean = figures.mean_result.as_ref().map_or(f64::INFINITY, |mean| mean.value.abs() + mean.error());
        let rounds = plan.rounds as f64;
        let extent = Extent::new(rounds * win.most, rounds * win.mean_square + mean * mean);
        let observed = sample.sum.0 / (gains.len() as f64).max(1.0);
        tests.through_mean(claim, observed, &MeanClaim::new(claimed, extent), &sample);
    }
}
