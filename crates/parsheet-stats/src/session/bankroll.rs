//! Follows the distribution of a player's bankroll round by round.

use super::window::{Convolver, MassWindow};
use super::{LatticeRound, MoneyLimits, SessionFigures, SessionTerms, SurvivalPoint, chance_between};
use crate::Figure;

/// The multiplications that one calculation may take at an effort of 1, which is a second or two of work.
const BUDGET: f64 = 1.2e10;
const MOST_ROUNDS: u64 = 1_000_000;

/// Returns the distribution of a round's win less its cost. The tail's mass lies where the tail starts.
fn round_result(game: &LatticeRound) -> MassWindow {
    MassWindow { first: -game.limits.cost, masses: game.wins.clone(), error: 0.0 }
}

/// Whether the work stays within the budget if each round that is left costs half as much as the latest. `before` is
/// the work that was done before the latest round.
fn is_affordable(convolver: &Convolver, before: f64, rounds_left: u64, effort: f64) -> bool {
    convolver.work + (convolver.work - before) * rounds_left as f64 / 2.0 <= BUDGET * effort
}

/// Updates the earliest and the latest that the median length can be, given that a share `ended` of the sessions has
/// ended within `played` rounds.
fn median_bounds([earliest, latest]: [Option<u64>; 2], played: u64, ended: f64, error: f64) -> [Option<u64>; 2] {
    [earliest.or((ended + error >= 0.5).then_some(played)), latest.or((ended - error >= 0.5).then_some(played))]
}

/// Derives how sessions end and how long they last, or returns `None` if that is too costly or too imprecise.
///
/// `results` holds the chance of each result among the sessions that can still end early. Before each round, the mass
/// that is ruined or has reached the stop-loss is taken out. The rest is convolved with the round's result, and the
/// mass that reaches the take-profit is taken out too.
pub(super) fn survival(game: &LatticeRound, terms: &SessionTerms, effort: f64) -> Option<SessionFigures> {
    let (MoneyLimits { cost, bankroll, stop_loss, take_profit }, round) = (game.limits, round_result(game));
    let (ruined_below, stopped_below) = (cost - bankroll, stop_loss.map_or(i64::MIN, |loss| 1 - loss));
    let floor = ruined_below.max(stopped_below);
    let (mut convolver, mut results, checkpoints) = (Convolver::new(&round), MassWindow::at(0), terms.checkpoints());
    let (mut ruined, mut stopped, mut taken, mut ended, mut extra_error) = (0.0, 0.0, 0.0, 0.0, 0.0);
    let (mut curve, mut median) = (Vec::new(), [None; 2]);
    for played in (0..terms.rounds).take_while(|_| terms.rounds <= MOST_ROUNDS) {
        ruined += results.below(ruined_below);
        ended += results.below(floor);
        results.drop_below(floor);
        let error = results.error + extra_error;
        median = median_bounds(median, played, ended, error);
        if checkpoints.contains(&(played + 1)) {
            curve.push(SurvivalPoint {
                rounds: played + 1,
                probability: chance_between(1.0 - ended - error, 1.0 - ended + error)?,
            });
        }
        // From this result up, no run of losses can end the session.
        let safe = floor + (terms.rounds - played - 1) as i64 * cost;
        let (end, playing, before) = (take_profit.unwrap_or(safe), results.total(), convolver.work);
        extra_error += game.tail * results.below(end - round.end() + 1);
        results = convolver.convolve(&results, end, 0.0);
        is_affordable(&convolver, before, terms.rounds - played, effort).then_some(())?;
        if take_profit.is_some() {
            let reached = (playing - results.total()).max(0.0);
            (taken, ended, extra_error) = (taken + reached, ended + reached, extra_error + f64::EPSILON);
        }
        stopped += results.below(stopped_below);
    }
    let error = results.error + extra_error;
    let chance = |chance: f64| chance_between(chance - error, chance + error);
    // A session that can't go on after the last round has lasted just that long. All others last longer.
    ended += results.below(floor);
    let median_rounds = match median_bounds(median, terms.rounds, ended, error) {
        [Some(earliest), Some(latest)] => Figure::between(earliest as f64, latest as f64),
        [earliest, _] => {
            let passed = earliest.map_or(terms.rounds, |earliest| earliest.saturating_sub(1)) as f64;
            Figure::exact(passed).cut_off_at(passed)
        }
    };
    (terms.rounds <= MOST_ROUNDS).then_some(SessionFigures {
        ruin_probability: chance(ruined),
        stop_loss_probability: stop_loss.and_then(|_| chance(stopped)),
        take_profit_probability: take_profit.and_then(|_| chance(taken)),
        median_rounds: Some(median_rounds),
        survival: curve,
        ..SessionFigures::default()
    })
}

/// Returns the least bankroll that keeps the chance of ruin within the risk.
///
/// By Lindley's recursion, the lowest result within `n` rounds has the law of `min(0, result + lowest within n − 1)`.
/// The bankroll must cover that fall over all the rounds but the last, and still pay for a round.
pub(super) fn needed(game: &LatticeRound, terms: &SessionTerms, effort: f64) -> Option<Figure> {
    let (round, mut lowest, mut extra_error) = (round_result(game), MassWindow::at(0), 0.0);
    let mut convolver = Convolver::new(&round);
    (terms.rounds <= MOST_ROUNDS).then_some(())?;
    for played in 1..terms.rounds {
        let before = convolver.work;
        extra_error += game.tail * lowest.below(1 - round.end()) + f64::EPSILON;
        lowest = convolver.convolve(&lowest, 0, 0.0);
        is_affordable(&convolver, before, terms.rounds - played, effort).then_some(())?;
        let never_behind = (1.0 - lowest.total()).max(0.0);
        lowest.first = if lowest.masses.is_empty() { 0 } else { lowest.first };
        lowest.masses.resize(-lowest.first as usize, 0.0);
        lowest.masses.push(never_behind);
    }
    // What was lost below 0 has been put at 0, so it is wrong in two places.
    let error = 2.0 * lowest.error + extra_error;
    let covering = |risk: f64| {
        let running = lowest.masses.iter().scan(0.0, |sum, mass| Some(*sum + mass).inspect(|next| *sum = *next));
        let deepest_covered = lowest.first + running.take_while(|&sum| sum <= risk).count() as i64;
        (game.limits.cost - deepest_covered.min(0)) as f64 * game.step
    };
    (error < terms.risk / 20.0).then(|| Figure::between(covering(terms.risk + error), covering(terms.risk - error)))
}
