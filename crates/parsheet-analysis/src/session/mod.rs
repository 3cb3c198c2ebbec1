//! The figures of a session of many rounds, for the player and for the house.
//!
//! They are derived from the win distribution of one round where that is possible, and else sessions are simulated.

mod plan;
mod player;
mod sample;
mod stakes;
mod wallet;

pub use plan::SessionPlan;
pub(crate) use sample::{PlayedSession, play_sessions};
pub use stakes::{StakeRounding, WalletFigures};
pub use wallet::{Ledger, Wallet, WalletRefusal};

use crate::analyze::FALLBACK_SPINS;
use crate::gaps::{Effort, fill_by_sampling};
use crate::session::sample::sample_sessions;
use crate::session::stakes::wallet_figures;
use crate::{Engines, Identity};
use indexmap::IndexMap;
use parsheet_exact::Wanted;
use parsheet_model::Fault;
use parsheet_stats::session::{self, LONGEST_MEDIAN_STREAK, SessionFigures, median_longest_streak, streak_probability};
use parsheet_stats::{Figure, Gaps, ModeFigures};
use serde::Serialize;
use stakes::WinRounder;

/// The fewest and the most sessions that are simulated, where the plan doesn't give a number.
const FEWEST_SESSIONS: u64 = 200;
const MOST_SESSIONS: u64 = 200_000;

/// The figures of a session of one mode.
#[derive(Clone, Debug, Serialize)]
pub struct Session {
    /// The identity is absent inside a PAR sheet, which has its own.
    #[serde(flatten)]
    pub identity: Option<Identity>,
    pub mode: String,
    pub cost: f64,
    #[serde(flatten)]
    pub plan: SessionPlan,
    #[serde(flatten)]
    pub figures: SessionFigures,
    /// The wait for each feature, by the name of its stage.
    pub waits: IndexMap<String, Wait>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wallet: Option<WalletFigures>,
    /// The number of sessions behind the figures that are marked as simulated.
    pub simulated_sessions: u64,
    pub notes: Vec<String>,
}

/// The wait for a feature, in rounds, including the round that triggers it.
#[derive(Clone, Debug, Serialize)]
pub struct Wait {
    pub mean: Figure,
    pub median: Figure,
    /// One wait in twenty is longer.
    pub percentile_95: Figure,
    /// The probability that the whole session goes by without the feature.
    pub never_probability: Figure,
}

/// Returns the median of the longest streak without a win. A streak that fills the session is cut off by its end.
fn longest_streak(hit_rate: &Figure, rounds: u64) -> Figure {
    let median = |rounds: u64| hit_rate.map_monotonic(|chance| median_longest_streak(chance.min(1.0), rounds) as f64);
    let within_session = median(rounds);
    if within_session.value < rounds.min(LONGEST_MEDIAN_STREAK) as f64 {
        return within_session;
    }
    let with_one_more = median(rounds + 1);
    with_one_more.cut_off_at((with_one_more.value - with_one_more.error() - 1.0).max(0.0))
}

impl Wait {
    /// The wait is geometric: a feature with chance `p` stays away for `n` rounds with probability `(1 - p)^n`.
    fn new(trigger: &Figure, rounds: u64) -> Wait {
        let within =
            |level: f64| trigger.map_monotonic(|chance| ((-level).ln_1p() / (-chance).ln_1p()).ceil().max(1.0));
        let never_probability = trigger.map_monotonic(|chance| (rounds as f64 * (-chance).ln_1p()).exp());
        Wait {
            mean: trigger.map_monotonic(f64::recip),
            median: within(0.5),
            percentile_95: within(0.95),
            never_probability,
        }
    }
}

pub fn usual_session(engines: &Engines, mode: usize) -> SessionPlan {
    SessionPlan::usual(engines.cost(mode))
}

pub fn session(engines: &mut Engines, mode: usize, plan: &SessionPlan) -> Result<Session, Fault> {
    session_with(engines, mode, plan, Effort::new(engines, mode, None, FALLBACK_SPINS))
}

/// Returns the figures of a session. The effort of `rounds` rounds is spent if the figures of one round are out of
/// exact reach, and twice as many may be spent on simulated sessions.
pub fn session_of_rounds(
    engines: &mut Engines,
    mode: usize,
    plan: &SessionPlan,
    rounds: u64,
) -> Result<Session, Fault> {
    session_with(engines, mode, plan, Effort::new(engines, mode, Some(rounds), FALLBACK_SPINS))
}

fn session_with(engines: &mut Engines, mode: usize, plan: &SessionPlan, effort: Effort) -> Result<Session, Fault> {
    engines.require_one_price(mode, "a session")?;
    plan.terms(engines.cost(mode))?;
    let mut figures = engines.exact_figures(&[mode], Wanted::Wins)?.remove(0);
    fill_by_sampling(engines, mode, &mut figures, effort)?;
    let session = session_from(engines, mode, plan, &figures, 2 * effort.rounds)?;
    Ok(Session { identity: Some(engines.identity()), ..session })
}

/// Works out a session from `round`, the figures of one round. `affordable` is the number of rounds that may be
/// played for what can't be derived.
pub(crate) fn session_from(
    engines: &Engines,
    mode: usize,
    plan: &SessionPlan,
    round: &ModeFigures,
    affordable: u64,
) -> Result<Session, Fault> {
    let (terms, cost) = (plan.terms(engines.cost(mode))?, engines.cost(mode).to_f64());
    let rounder = plan.stake.map(|stake| WinRounder::of_stake(engines.model, stake)).transpose()?;
    let (mut wins, mut mean_win, mut hit_rate) =
        (round.distribution.clone(), round.rtp.as_ref().map(|rtp| rtp.scaled(cost)), round.hit_rate.clone());
    let carries = engines.carries_state(mode);
    if carries {
        (wins, mean_win, hit_rate) = (None, None, None);
    }
    if let Some(rounder) = &rounder {
        mean_win = wins.as_ref().zip(mean_win).map(|(wins, mean)| mean.minus(&rounder.mean_loss(wins)));
        wins = wins.and_then(|wins| rounder.distribution(&wins));
        hit_rate = wins.as_ref().and_then(|wins| wins.at_least(1)).map(Figure::exact);
    }
    let derive = |wins| session::derive(wins, mean_win.as_ref(), &terms, engines.settings.effort);
    let mut figures = wins.as_ref().map(derive).unwrap_or_default();
    figures.mean_result = mean_win.map(|mean| mean.minus(&Figure::exact(cost)).scaled(plan.rounds as f64));
    if let Some(hit_rate) = &hit_rate {
        figures.streak_probability =
            Some(hit_rate.map_monotonic(|chance| streak_probability(chance.min(1.0), plan.rounds, plan.streak)));
        figures.median_longest_streak = Some(longest_streak(hit_rate, plan.rounds));
    }

    let wanted = [
        &figures.profit_probability,
        &figures.house_reserve,
        &figures.ruin_probability,
        &figures.bankroll_needed,
        &figures.streak_probability,
    ];
    let is_whole =
        wanted.iter().all(|figure| figure.is_some()) && !figures.percentiles.is_empty() && !figures.fan.is_empty();
    let (mut simulated_sessions, mut notes) = (0, Vec::new());
    if !is_whole {
        let least = if plan.rounds <= 10_000 { FEWEST_SESSIONS } else { 0 };
        let sessions = plan.sessions.unwrap_or((affordable / plan.rounds).clamp(least, MOST_SESSIONS));
        let cause = if carries {
            "Each round depends on those before it, from a reset"
        } else if wins.is_some() {
            "Some figures take too much work to derive"
        } else {
            "The win distribution is out of exact reach"
        };
        if plan.sessions.is_some() || sessions >= FEWEST_SESSIONS {
            let (sampled, count) = sample_sessions(engines, mode, plan, &terms, rounder.as_ref(), sessions)?;
            figures.fill(&sampled);
            simulated_sessions = count;
            notes.push(format!("{cause}, so {count} sessions were played for those marked as simulated."));
        } else {
            notes.push(format!("{cause}, and sessions this long are slow to play, so some figures are left out. `--sessions` plays them anyway."));
        }
    }
    let triggers = round.stages.iter().filter_map(|(name, stage)| Some((name, stage.trigger_probability.as_ref()?)));
    let waits = triggers.filter(|(_, trigger)| !carries && trigger.is_above_zero() && trigger.value < 1.0 - 1e-12);
    let waits = waits.map(|(name, trigger)| (name.clone(), Wait::new(trigger, plan.rounds))).collect();
    let wallet = wallet_figures(engines, mode, plan, round)?;
    Ok(Session {
        identity: None,
        mode: engines.name(mode).into(),
        cost,
        plan: plan.clone(),
        figures,
        waits,
        wallet,
        simulated_sessions,
        notes,
    })
}
