//! Simulated sessions, for the figures that can't be derived.

use super::{SessionPlan, player::RoundPlayer, stakes::WinRounder};
use crate::engines::usage;
use crate::{Engines, Stream};
use parsheet_model::Fault;
use parsheet_play::Rng;
use parsheet_stats::Figure;
use parsheet_stats::session::{FanPoint, MoneyLimits, PERCENTILES, SessionFigures, SessionTerms, SurvivalPoint};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// One simulated session. Money is counted in the step that `play_sessions` returns.
#[derive(Default)]
pub(crate) struct PlayedSession {
    /// The net result at each checkpoint, with unlimited funds.
    pub results: Vec<f64>,
    /// The largest net loss at the start of any round, with unlimited funds.
    pub deepest_fall: i128,
    pub longest_streak: u64,
    /// The rounds that were played before ruin, the stop-loss or the take-profit. It is one more than the plan's rounds
    /// if the player could have gone on after them.
    pub rounds: u64,
    pub ruined: bool,
    stopped: bool,
    took_profit: bool,
}

/// Simulates `count` sessions. Returns their figures and the number that were played, which is less if the run was
/// interrupted.
pub(super) fn sample_sessions(
    engines: &Engines,
    mode: usize,
    plan: &SessionPlan,
    terms: &SessionTerms,
    rounder: Option<&WinRounder>,
    count: u64,
) -> Result<(SessionFigures, u64), Fault> {
    let (sessions, step) = play_sessions(engines, mode, plan, rounder, count)?;
    let figures = (!sessions.is_empty()).then(|| summary(&sessions, plan, terms, step));
    Ok((figures.unwrap_or_default(), sessions.len() as u64))
}

/// Plays `count` sessions. Returns them with the step that their money is counted in, in bets.
pub(crate) fn play_sessions(
    engines: &Engines,
    mode: usize,
    plan: &SessionPlan,
    rounder: Option<&WinRounder>,
    count: u64,
) -> Result<(Vec<PlayedSession>, f64), Fault> {
    let terms = plan.terms(engines.cost(mode))?;
    let (ticks_per_bet, checkpoints) =
        (RoundPlayer::new(engines.model, mode, engines.kernels(mode)).1, terms.checkpoints());
    let unit = rounder.map_or((1, ticks_per_bet), WinRounder::unit);
    let (step, scale) = terms.common_step(unit).ok_or_else(|| usage("the cost is too finely divided", "round it"))?;
    let (task, done) = (format!("sessions of {}", engines.name(mode)), AtomicU64::new(0));
    let (run, control) = engines.run(mode, Stream::Sessions, &task, count * plan.rounds);
    let (model, kernels) = (engines.model, &**engines.kernels(mode));
    let players = || (RoundPlayer::new(model, mode, kernels).0, FxHashMap::default());
    let sessions = (0..count).into_par_iter().map_init(players, |(rounds, rounded), session| {
        let mut rng = Rng::new(run.seed, run.stream, session);
        if let RoundPlayer::Slot(player, _) = rounds {
            player.start_batch();
        }
        let mut win = || {
            let ticks = if control.is_cancelled() { return Ok(None) } else { rounds.play(&mut rng)? };
            let units = rounder.map_or(ticks, |rounder| {
                *rounded.entry(ticks).or_insert_with(|| rounder.units(ticks, (1, ticks_per_bet)))
            });
            Ok(Some(i128::from(units) * i128::from(scale)))
        };
        let played = play(&mut win, terms.limits(step), &checkpoints);
        control.report(done.fetch_add(plan.rounds, Relaxed) + plan.rounds, run.rounds);
        played
    });
    let sessions: Vec<PlayedSession> =
        sessions.collect::<Vec<_>>().into_iter().filter_map(Result::transpose).collect::<Result<_, _>>()?;
    Ok((sessions, step.0 as f64 / step.1 as f64))
}

/// Plays one session, taking each round's win from `win`. Returns `None` if `win` does, as it does on cancelling.
fn play(
    win: &mut impl FnMut() -> Result<Option<i128>, Fault>,
    limits: MoneyLimits,
    checkpoints: &[u64],
) -> Result<Option<PlayedSession>, Fault> {
    let (mut played, mut result, mut streak, mut round) = (PlayedSession::default(), 0i128, 0, 0);
    for &checkpoint in checkpoints {
        while round < checkpoint {
            let Some(win) = win()? else { return Ok(None) };
            played.deepest_fall = played.deepest_fall.max(-result);
            played.ruined |=
                played.rounds == round && !played.took_profit && result < (limits.cost - limits.bankroll).into();
            (result, streak, round) =
                (result + win - i128::from(limits.cost), if win == 0 { streak + 1 } else { 0 }, round + 1);
            played.longest_streak = played.longest_streak.max(streak);
            if !(played.ruined || played.stopped || played.took_profit) {
                played.rounds = round;
                played.stopped = limits.stop_loss.is_some_and(|loss| -result >= loss.into());
                played.took_profit = limits.take_profit.is_some_and(|profit| result >= profit.into());
            }
        }
        played.results.push(result as f64);
    }
    let has_ended = played.ruined || played.stopped || played.took_profit;
    if !has_ended && result >= (limits.cost - limits.bankroll).into() {
        played.rounds += 1;
    }
    Ok(Some(played))
}

/// Returns a quantile of a sample. Its standard error is read off the neighbours that lie one standard error away in
/// rank.
fn quantile(sorted: &[f64], level: f64) -> Figure {
    let count = sorted.len() as f64;
    let at = |level: f64| sorted[((level * count).ceil() as usize).clamp(1, sorted.len()) - 1];
    let error = (level * (1.0 - level) / count).sqrt().max(1.0 / count);
    Figure::simulated(at(level), (at(level + error) - at(level - error)) / 2.0)
}

/// Returns the median of a sample in which the counts from `horizon` up were cut off.
///
/// If those come within one standard error of the median in rank, only a lower bound is given. It comes from the count
/// that is two standard errors lower in rank.
fn median_below(sorted: &[f64], horizon: u64) -> Figure {
    let (median, error) = (quantile(sorted, 0.5), 0.5 / (sorted.len() as f64).sqrt());
    if quantile(sorted, 0.5 + error).value < horizon as f64 {
        return median;
    }
    let least = quantile(sorted, (0.5 - 2.0 * error).max(0.0)).value;
    median.cut_off_at((least - 1.0).max(0.0))
}

fn summary(sessions: &[PlayedSession], plan: &SessionPlan, terms: &SessionTerms, step: f64) -> SessionFigures {
    let (count, checkpoints) = (sessions.len() as u64, terms.checkpoints());
    let share = |of: &dyn Fn(&PlayedSession) -> bool| {
        Figure::sample_share(sessions.iter().filter(|played| of(played)).count() as u64, count)
    };
    let sorted = |of: &dyn Fn(&PlayedSession) -> f64| {
        let mut values: Vec<f64> = sessions.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let mean = |values: &[f64]| {
        Figure::sample_mean(values.iter().sum(), values.iter().map(|value| value * value).sum(), values.len() as u64)
    };
    // A quantile needs some sessions beyond it.
    let far_quantile =
        |sorted: &[f64], level: f64| (level.min(1.0 - level) * count as f64 >= 2.0).then(|| quantile(sorted, level));
    let results = sorted(&|played| played.results[checkpoints.len() - 1] * step);
    let gains = &results[results.partition_point(|&result| result <= 0.0)..];
    let fan_point = |(point, &rounds): (usize, &u64)| {
        let results = sorted(&|played| played.results[point] * step);
        FanPoint { rounds, results: PERCENTILES[1..6].iter().map(|&level| quantile(&results, level)).collect() }
    };
    let cost = terms.cost.0 as f64 / terms.cost.1 as f64;
    SessionFigures {
        mean_result: Some(mean(&results)),
        profit_probability: Some(Figure::sample_share(gains.len() as u64, count)),
        mean_house_loss: (gains.len() > 1).then(|| mean(gains)),
        house_reserve: far_quantile(&results, plan.confidence)
            .map(|most| Figure { value: most.value.max(0.0), ..most }),
        percentiles: PERCENTILES
            .iter()
            .filter_map(|&level| Some(terms.percentile(level, far_quantile(&results, level)?)))
            .collect(),
        fan: checkpoints.iter().enumerate().map(fan_point).collect(),
        ruin_probability: Some(share(&|played| played.ruined)),
        stop_loss_probability: plan.stop_loss.map(|_| share(&|played| played.stopped)),
        take_profit_probability: plan.take_profit.map(|_| share(&|played| played.took_profit)),
        median_rounds: Some(median_below(&sorted(&|played| played.rounds as f64), plan.rounds + 1)),
        survival: checkpoints
            .iter()
            .map(|&rounds| SurvivalPoint { rounds, probability: share(&|played| played.rounds >= rounds) })
            .collect(),
        bankroll_needed: far_quantile(&sorted(&|played| played.deepest_fall as f64 * step + cost), 1.0 - plan.risk),
        streak_probability: Some(share(&|played| played.longest_streak >= plan.streak)),
        median_longest_streak: Some(median_below(&sorted(&|played| played.longest_streak as f64), plan.rounds)),
    }
}
