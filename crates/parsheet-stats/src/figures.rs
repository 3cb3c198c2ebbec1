//! The figures of one mode, as both engines fill them in and as the JSON shows them.
//!
//! A figure that an engine can't give is `None`, and a table that it can't give is empty.

use crate::{Distribution, Figure, RoundExtents};
use indexmap::IndexMap;
use serde::Serialize;

/// Declares a struct of figures. What is missing is left out of the JSON, and can be filled in from another source.
#[macro_export]
macro_rules! figures {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
        pub struct $name {
            $($(#[$about])* #[serde(skip_serializing_if = "Gaps::is_missing")] pub $field: $kind,)*
        }

        impl Gaps for $name {
            fn is_missing(&self) -> bool {
                $(self.$field.is_missing())&&*
            }

            fn fill(&mut self, other: &Self) {
                $(self.$field.fill(&other.$field);)*
            }
        }
    };
}

pub trait Gaps {
    fn is_missing(&self) -> bool;
    /// Takes from `other` whatever is missing here.
    fn fill(&mut self, other: &Self);
}

impl<T: Clone> Gaps for Option<T> {
    fn is_missing(&self) -> bool {
        self.is_none()
    }

    fn fill(&mut self, other: &Self) {
        *self = self.take().or_else(|| other.clone());
    }
}

impl<T: Clone> Gaps for Vec<T> {
    fn is_missing(&self) -> bool {
        self.is_empty()
    }

    fn fill(&mut self, other: &Self) {
        if self.is_empty() {
            self.clone_from(other);
        }
    }
}

impl<T: Gaps + Default> Gaps for IndexMap<String, T> {
    fn is_missing(&self) -> bool {
        self.values().all(T::is_missing)
    }

    fn fill(&mut self, other: &Self) {
        other.iter().for_each(|(name, figures)| self.entry(name.clone()).or_default().fill(figures));
    }
}

figures! {
    /// Wins are in bets. RTPs and the deviation are over the mode's cost. All is after the cap, unless it says otherwise.
    ModeFigures {
        cost: Option<f64>,
        /// Of the simulation, if there was one.
        rounds: Option<u64>,
        rtp: Option<Figure>,
        rtp_uncapped: Option<Figure>,
        rtp_removed_by_cap: Option<Figure>,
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
        /// The exact engine gives these only where it is asked to.
        #[serde(skip)]
        extents: Option<RoundExtents>,
    }
}

figures! {
    /// From `mean_spins` on, these describe the mechanics, and so are taken before the cap.
    StageFigures {
        rtp: Option<Figure>,
        /// Per round.
        visits: Option<Figure>,
        /// That a round has at least one visit.
        trigger_probability: Option<Figure>,
        /// Spins or respins in a visit, on average.
        mean_spins: Option<Figure>,
        /// Of a visit, with the stages that it plays.
        mean_win: Option<Figure>,
        /// Of a visit, with the stages that it plays.
        bands: Vec<Band>,
        percentiles: Vec<WinPercentile>,
        /// By win rule.
        wins: IndexMap<String, WinFigures>,
        hold_and_win: HoldFigures,
        cascade: CascadeFigures,
    }
}

figures! {
    WinFigures {
        rtp: Option<Figure>,
        /// For lines: the wins of one line in one spin.
        line_hit_rate: Option<Figure>,
        combinations: Vec<CombinationFigures>,
    }
}

figures! {
    LabelFigures {
        rtp: Option<Figure>,
        /// Pays above zero, per round.
        hits: Option<Figure>,
    }
}

figures! {
    /// Probabilities are per visit.
    HoldFigures {
        starting_counts: Vec<CountChance>,
        final_counts: Vec<CountChance>,
        respins: Vec<CountChance>,
        full_board: Option<Figure>,
    }
}

figures! {
    /// Probabilities are per spin.
    CascadeFigures {
        /// By the number of refills.
        chain_lengths: Vec<CountChance>,
        /// What the cascading rules pay on the first board, after one refill, and so on.
        drop_rtps: Vec<Figure>,
        max_drops_reached: Option<Figure>,
        /// The last board still wins, so `max_drops` is what ends the chain.
        cut_short: Option<Figure>,
        ladder_top_reached: Option<Figure>,
        /// Without `max_drops`, the chain would loop for ever.
        endless: Option<Figure>,
        /// Some of those, as a stop from 1 for each reel.
        endless_stops: Vec<Vec<u32>>,
    }
}

figures! {
    /// Against the same game with every rung at 1.
    LadderFigures {
        rtp_without: Option<Figure>,
        std_dev_without: Option<Figure>,
        rtp_added: Option<Figure>,
        std_dev_added: Option<Figure>,
    }
}

figures! {
    /// Where rounds depend on those before them. The mode's other figures are then those of the long run.
    StateFigures {
        /// Of one round that starts from a reset.
        reset_rtp: Option<Figure>,
        reset_std_dev: Option<Figure>,
        /// Of one round that starts in the best state, with every pot at its seed.
        best_rtp: Option<Figure>,
        best_state: Option<IndexMap<String, f64>>,
        /// Of the rounds: those that start in a state from which a player who leaves in time expects a profit.
        beatable_share: Option<Figure>,
        states: Vec<StateRow>,
    }
}

figures! {
    JackpotFigures {
        /// In bets, when it is won.
        mean_pot: Option<Figure>,
        /// The pot at which a round from a reset returns 100%.
        break_even_pot: Option<Figure>,
    }
}

figures! {
    ChoiceFigures {
        /// The one that the mode's other figures are for.
        strategy: Option<String>,
        strategies: IndexMap<String, StrategyFigures>,
        /// Over all ways to choose.
        best_rtp: Option<Figure>,
        worst_rtp: Option<Figure>,
        best_rtp_uncapped: Option<Figure>,
        worst_rtp_uncapped: Option<Figure>,
    }
}

figures! {
    StrategyFigures {
        rtp: Option<Figure>,
        hit_rate: Option<Figure>,
        std_dev: Option<Figure>,
    }
}

/// Of a visit's win.
pub const WIN_LEVELS: [f64; 6] = [0.1, 0.25, 0.5, 0.75, 0.9, 0.99];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WinPercentile {
    pub level: f64,
    /// In bets.
    pub win: Figure,
}

impl WinFigures {
    /// `lines` is `None` for a rule that has none.
    pub fn new(rtp: Figure, combinations: Vec<CombinationFigures>, lines: Option<usize>) -> WinFigures {
        let line_hit_rate =
            lines.map(|lines| Figure::sum(combinations.iter().map(|row| &row.hits)).scaled(1.0 / lines as f64));
        WinFigures { rtp: Some(rtp), line_hit_rate, combinations }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StateRow {
    pub state: IndexMap<String, f64>,
    /// These are the same values, each as a numerator and a denominator.
    #[serde(skip)]
    pub values: Vec<(i64, i64)>,
    /// Of the rounds, in the long run.
    pub share: Figure,
    pub rtp: Figure,
    /// In bets: what a player who finds this state, and leaves in time, can expect to gain. Missing if it has no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advantage: Option<Figure>,
}

/// Wins from `from` up to but not including `to`. The first band, from 0 to 0, is the rounds that pay nothing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Band {
    pub from: f64,
    pub to: Option<f64>,
    pub probability: Figure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rtp: Option<Figure>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CombinationFigures {
    /// A symbol, or the text of a combo.
    pub symbol: String,
    /// The paytable's step.
    pub count: u32,
    /// As the paytable has it.
    pub pay: f64,
    /// Paid lines, ways or groups per spin of the stage.
    pub hits: Figure,
    pub rtp: Figure,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CountChance {
    pub count: u32,
    pub probability: Figure,
}
