//! The figures of a session of many rounds, for the player and for the house.
//!
//! They are derived from the win distribution of one round where that is possible, and else sessions are simulated.

mod player;
mod sample;
mod stakes;
mod wallet;

pub(crate) use sample::{PlayedSession, play_sessions};
pub use stakes::{StakeRounding, WalletFigures};
pub use wallet::Ledger;

use crate::analyze::{FALLBACK_SPINS, fill_from, has_gaps};
use crate::engines::usage;
use crate::session::sample::sample_sessions;
use crate::session::stakes::wallet_figures;
use crate::{Engines, Identity};
use indexmap::IndexMap;
use parsheet_exact::Scope;
use parsheet_model::{Fault, Ratio};
use parsheet_stats::session::{
    self, LONGEST_MEDIAN_STREAK, SessionFigures, Terms, median_longest_streak, streak_probability,
};
use parsheet_stats::{Figure, Gaps, ModeFigures};
use serde::{Serialize, Serializer};
use stakes::WinRounder;
use wallet::Wallet;

const MOST_ROUNDS: u64 = 1_000_000_000;
const LONGEST_STREAK: u64 = 1_000_000;
/// The fewest and the most sessions that are simulated, where the plan doesn't give a number.
const FEWEST_SESSIONS: u64 = 200;
const MOST_SESSIONS: u64 = 200_000;

/// The session that is asked about. Money is in bets, except for the stake.
#[derive(Clone, Debug, Serialize)]
pub struct SessionPlan {
    pub rounds: u64,
    #[serde(serialize_with = "number")]
    pub bankroll: Ratio,
    #[serde(serialize_with = "optional_number")]
    pub stop_loss: Option<Ratio>,
    #[serde(serialize_with = "optional_number")]
    pub take_profit: Option<Ratio>,
    /// The length of the losing streak whose probability is wanted.
    pub streak: u64,
    /// The risk of ruin at which the needed bankroll is worked out.
    pub risk: f64,
    /// The confidence at which the house's reserve is worked out.
    pub confidence: f64,
    /// What a bet is worth in the model's wallet. If it is given, wins are rounded as the wallet would round them.
    #[serde(serialize_with = "optional_number")]
    pub stake: Option<Ratio>,
    /// The number of sessions to simulate for the figures that can't be derived.
    #[serde(skip)]
    pub sessions: Option<u64>,
}

fn number<S: Serializer>(number: &Ratio, serializer: S) -> Result<S::Ok, S::Error> {
    number.to_f64().serialize(serializer)
}

fn optional_number<S: Serializer>(number: &Option<Ratio>, serializer: S) -> Result<S::Ok, S::Error> {
    number.map(Ratio::to_f64).serialize(serializer)
}

impl SessionPlan {
    /// Returns an evening's play: 1,000 rounds with a bankroll that pays for 100. If a round costs ten bets or more, it
    /// is 100 rounds with a bankroll that pays for 20.
    pub fn usual(cost: Ratio) -> SessionPlan {
        let (rounds, paid_for) = if cost >= Ratio::whole(10) { (100, 20) } else { (1000, 100) };
        let bankroll = cost.mul(Ratio::whole(paid_for)).unwrap_or(cost);
        SessionPlan {
            rounds,
            bankroll,
            stop_loss: None,
            take_profit: None,
            streak: 10,
            risk: 0.05,
            confidence: 0.99,
            stake: None,
            sessions: None,
        }
    }

    /// Checks that the plan is in range, and converts it to the terms that `parsheet_stats` takes.
    fn terms(&self, cost: Ratio) -> Result<Terms, Fault> {
        let require = |holds: bool, what: &str, range: &str| {
            if holds { Ok(()) } else { Err(usage(format!("{what} is out of range"), format!("it must be {range}"))) }
        };
        require((1..=MOST_ROUNDS).contains(&self.rounds), "the number of rounds", "from 1 to 1e9")?;
        require((1..=LONGEST_STREAK).contains(&self.streak), "the streak", "from 1 to 1e6")?;
        require(
            self.sessions.is_none_or(|count| (2..=1_000_000).contains(&count)),
            "the number of sessions",
            "from 2 to 1e6",
        )?;
        require(!self.bankroll.is_negative(), "the bankroll", "0 or more")?;
        require(
            [self.stop_loss, self.take_profit, self.stake].iter().flatten().all(|&bets| bets > Ratio::ZERO),
            "a limit or stake",
            "above 0",
        )?;
        require(
            [self.risk, self.confidence].iter().all(|&chance| chance > 0.0 && chance < 1.0),
            "a risk or confidence",
            "between 0 and 100%",
        )?;
        let bets = |bets: Ratio| (bets.numerator() as u64, bets.denominator() as u64);
        let (stop_loss, take_profit) = (self.stop_loss.map(bets), self.take_profit.map(bets));
        Ok(Terms {
            rounds: self.rounds,
            cost: bets(cost),
            bankroll: bets(self.bankroll),
            stop_loss,
            take_profit,
            risk: self.risk,
            confidence: self.confidence,
        })
    }
}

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

/// Applies a function that only rises or only falls to a figure. The result's error is the larger of the changes at the
/// two ends of the figure's error.
pub(crate) fn map_monotonic(figure: &Figure, function: impl Fn(f64) -> f64) -> Figure {
    let value = function(figure.value);
    // A probability can't pass 1, but a mean count has no upper limit.
    let most = if figure.value <= 1.0 { 1.0 } else { f64::INFINITY };
    // A standard error may reach below 0, but a bound must be followed to its very end.
    let least = if figure.is_simulated() { figure.value / 2.0 } else { 0.0 };
    let ends = [-1.0, 1.0].map(|side| (figure.value + side * figure.error()).max(least).min(most));
    let error = if figure.error() == 0.0 {
        0.0
    } else {
        ends.map(|end| (function(end) - value).abs()).into_iter().fold(0.0, f64::max)
    };
    figure.derive(value, error)
}

/// Whether a rate has been seen, or is proven to be above 0, so that it can be divided by.
pub(crate) fn is_above_zero(rate: &Figure) -> bool {
    rate.value > if rate.is_simulated() { 0.0 } else { rate.error() * (1.0 + 1e-9) }
}

/// Returns the median of the longest streak without a win. A streak that fills the session is cut off by its end.
fn longest_streak(hit_rate: &Figure, rounds: u64) -> Figure {
    let median = |rounds: u64| map_monotonic(hit_rate, |chance| median_longest_streak(chance.min(1.0), rounds) as f64);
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
            |level: f64| map_monotonic(trigger, |chance| ((-level).ln_1p() / (-chance).ln_1p()).ceil().max(1.0));
        let never_probability = map_monotonic(trigger, |chance| (rounds as f64 * (-chance).ln_1p()).exp());
        Wait {
            mean: map_monotonic(trigger, f64::recip),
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
    session_of_rounds(engines, mode, plan, engines.rounds_for(mode, FALLBACK_SPINS))
}

/// Returns the figures of a session. `rounds` rounds are simulated if the figures of one round are out of exact
/// reach, and twice as many may be spent on simulated sessions.
pub fn session_of_rounds(
    engines: &mut Engines,
    mode: usize,
    plan: &SessionPlan,
    rounds: u64,
) -> Result<Session, Fault> {
    plan.terms(engines.cost(mode))?;
    let mut figures = engines.exact_figures(&[mode], Scope::Wins)?.remove(0);
    if has_gaps(&figures) {
        fill_from(engines, mode, &mut figures, &engines.tally(mode, rounds)?);
    }
    let session = session_from(engines, mode, plan, &figures, 2 * rounds)?;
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
    let carries = engines.carries(mode);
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
            Some(map_monotonic(hit_rate, |chance| streak_probability(chance.min(1.0), plan.rounds, plan.streak)));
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
    let waits = triggers.filter(|(_, trigger)| !carries && is_above_zero(trigger) && trigger.value < 1.0 - 1e-12);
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
