//! The figures of one mode, as both engines fill them in and as the JSON shows them.
//!
//! A figure that an engine can't give is `None`, and a table that it can't give is empty.

use crate::session::SessionFigures;
use crate::{Distribution, Figure, Gaps, RoundExtents, struct_of_figures};
use indexmap::IndexMap;
use serde::Serialize;

struct_of_figures! {
    /// The figures of one mode. Wins are in bets, and RTPs and the standard deviation are divided by the mode's cost.
    /// Every figure is after the cap, unless it says otherwise.
    ModeFigures {
        cost: Option<f64>,
        /// The mean of all that a round stakes, in bets, if rules may stake more than its cost.
        mean_stake: Option<Figure>,
        /// The number of rounds that were simulated, if any were.
        rounds: Option<u64>,
        rtp: Option<Figure>,
        rtp_uncapped: Option<Figure>,
        rtp_removed_by_cap: Option<Figure>,
        /// What the rounding of a slot's wins adds to the RTP of its stages. It is below 0 if they are rounded down.
        rtp_added_by_rounding: Option<Figure>,
        cap_probability: Option<Figure>,
        hit_rate: Option<Figure>,
        std_dev: Option<Figure>,
        skewness: Option<Figure>,
        max_win: Option<Figure>,
        max_win_probability: Option<Figure>,
        bands: Vec<Band>,
        stages: IndexMap<String, StageFigures>,
        labels: IndexMap<String, LabelFigures>,
        ladder: LadderFigures,
        state: StateFigures,
        jackpots: IndexMap<String, JackpotFigures>,
        choices: ChoiceFigures,
        /// Why some figures are simulated, bounded or left out.
        notes: Vec<String>,
        #[serde(skip)]
        distribution: Option<Distribution>,
        /// The wins of rounds that were played for a target which the bands don't settle.
        #[serde(skip)]
        sample: Option<Sample>,
        /// The sessions that targets are about, each with its bankroll and its rounds.
        #[serde(skip)]
        sessions: Vec<((f64, u64), SessionFigures)>,
        /// The limits that significance tests need. The exact engine gives them only where it is asked to.
        #[serde(skip)]
        extents: Option<RoundExtents>,
    }
}

struct_of_figures! {
    /// The figures of one stage. From `mean_spins` on, they describe the mechanics, and so are taken before the cap.
    StageFigures {
        rtp: Option<Figure>,
        /// The mean number of visits in a round.
        visits: Option<Figure>,
        /// The chance that a round has at least one visit.
        trigger_probability: Option<Figure>,
        /// The mean number of spins or respins in a visit.
        mean_spins: Option<Figure>,
        /// The mean win of a visit, including the stages that it plays.
        mean_win: Option<Figure>,
        /// The win bands of a visit, including the stages that it plays.
        bands: Vec<Band>,
        percentiles: Vec<WinPercentile>,
        /// The figures of each win rule, by its name.
        wins: IndexMap<String, WinFigures>,
        hold_and_win: HoldFigures,
        cascade: CascadeFigures,
    }
}

struct_of_figures! {
    /// The figures of one win rule in one stage.
    WinFigures {
        rtp: Option<Figure>,
        /// The mean number of wins on one line in one spin. Only a rule with lines has it.
        line_hit_rate: Option<Figure>,
        /// The mean number of the stage's spins in a round, before the cap. It leads from a combination's hits to its RTP.
        spins: Option<Figure>,
        combinations: Vec<CombinationFigures>,
    }
}

struct_of_figures! {
    LabelFigures {
        rtp: Option<Figure>,
        /// The mean number of pays above zero in a round.
        hits: Option<Figure>,
    }
}

struct_of_figures! {
    /// The figures of a hold and win stage. Probabilities are per visit.
    HoldFigures {
        starting_counts: Vec<CountChance>,
        final_counts: Vec<CountChance>,
        respins: Vec<CountChance>,
        full_board: Option<Figure>,
    }
}

struct_of_figures! {
    /// The figures of a stage's cascade. Probabilities are per spin.
    CascadeFigures {
        /// The chance of each number of refills.
        chain_lengths: Vec<CountChance>,
        /// What the cascading rules pay on the first board, after one refill, and so on.
        drop_rtps: Vec<Figure>,
        max_drops_reached: Option<Figure>,
        /// The chance that the last board still wins, so that `max_drops` is what ends the chain.
        cut_short: Option<Figure>,
        ladder_top_reached: Option<Figure>,
        /// The chance of a chain that would loop for ever without `max_drops`.
        endless: Option<Figure>,
        /// Examples of spins whose chain would loop for ever. Each has a stop for every reel, counted from 1.
        endless_stops: Vec<Vec<u32>>,
    }
}

struct_of_figures! {
    /// The effect of the cascades' multiplier ladders, measured against the same game with every rung at 1.
    LadderFigures {
        rtp_without: Option<Figure>,
        std_dev_without: Option<Figure>,
        rtp_added: Option<Figure>,
        std_dev_added: Option<Figure>,
    }
}

struct_of_figures! {
    /// The figures of a mode whose rounds depend on those before them. Its other figures are those of the long run.
    StateFigures {
        /// The RTP of one round that starts from a reset.
        reset_rtp: Option<Figure>,
        reset_std_dev: Option<Figure>,
        /// The RTP of one round that starts in the best state, with every pot at its seed.
        best_rtp: Option<Figure>,
        best_state: Option<IndexMap<String, f64>>,
        /// The share of rounds that start in a state from which a player who leaves in time expects a profit.
        beatable_share: Option<Figure>,
        states: Vec<StateRow>,
    }
}

struct_of_figures! {
    JackpotFigures {
        /// The mean size of the pot when it is won, in bets.
        mean_pot: Option<Figure>,
        /// The pot at which a round from a reset returns 100%.
        break_even_pot: Option<Figure>,
    }
}

struct_of_figures! {
    /// The figures of a mode in which the player makes choices.
    ChoiceFigures {
        /// The strategy that the mode's other figures are for.
        strategy: Option<String>,
        strategies: IndexMap<String, StrategyFigures>,
        /// The highest RTP over all ways to choose.
        best_rtp: Option<Figure>,
        worst_rtp: Option<Figure>,
        best_rtp_uncapped: Option<Figure>,
        worst_rtp_uncapped: Option<Figure>,
    }
}

struct_of_figures! {
    StrategyFigures {
        mean_stake: Option<Figure>,
        rtp: Option<Figure>,
        hit_rate: Option<Figure>,
        std_dev: Option<Figure>,
    }
}

/// The wins of some rounds, each cut to four significant digits of its steps.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub wins: Distribution,
    /// The number of independent rounds that they are worth.
    pub rounds: u64,
}

/// The levels at which the percentiles of a visit's win are given.
pub const WIN_LEVELS: [f64; 6] = [0.1, 0.25, 0.5, 0.75, 0.9, 0.99];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WinPercentile {
    pub level: f64,
    /// The win at that level, in bets.
    pub win: Figure,
}

impl StageFigures {
    /// Whether some rounds have the stage, and others don't.
    pub fn is_triggered(&self) -> bool {
        self.trigger_probability.as_ref().is_some_and(|chance| chance.value > 0.0 && chance.value < 1.0 - 1e-12)
    }
}

impl WinFigures {
    /// Derives the line hit rate from the combinations. `lines` is the rule's number of lines, if it has any.
    pub fn new(rtp: Figure, spins: Figure, combinations: Vec<CombinationFigures>, lines: Option<usize>) -> WinFigures {
        let line_hit_rate =
            lines.map(|lines| Figure::sum(combinations.iter().map(|row| &row.hits)).scaled(1.0 / lines as f64));
        WinFigures { rtp: Some(rtp), line_hit_rate, spins: Some(spins), combinations }
    }
}

/// The figures of the rounds that start in one state.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StateRow {
    pub state: IndexMap<String, f64>,
    /// The values of `state`, each as a numerator and a denominator.
    #[serde(skip)]
    pub values: Vec<(i64, i64)>,
    /// The share of rounds that start in this state, in the long run.
    pub share: Figure,
    pub rtp: Figure,
    /// What a player who finds this state, and leaves in time, can expect to gain, in bets. It is missing if the gain
    /// has no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advantage: Option<Figure>,
}

/// The wins from `from` up to but not including `to`. The first band, from 0 to 0, is the rounds that pay nothing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Band {
    pub from: f64,
    pub to: Option<f64>,
    pub probability: Figure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rtp: Option<Figure>,
}

/// One row of a win rule's combination table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CombinationFigures {
    /// A symbol, or the text of a combo.
    pub symbol: String,
    /// The count of the paytable's step.
    pub count: u32,
    /// The pay, as the paytable has it.
    pub pay: f64,
    /// The mean number of paid lines, ways or groups in a spin of the stage.
    pub hits: Figure,
    pub rtp: Figure,
    /// The row in parts, by what multiplies its pay. It is empty where nothing does, or where that isn't derived.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_multiplier: Vec<MultipliedHits>,
}

/// The hits of a combination whose pay is multiplied by so much, by wilds and by the stage together.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MultipliedHits {
    pub multiplier: f64,
    pub hits: Figure,
    pub rtp: Figure,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CountChance {
    pub count: u32,
    pub probability: Figure,
}
