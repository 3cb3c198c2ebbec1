//! What a game's figures are meant to be: a model's own `targets`, or the limits of a profile.

use crate::{Ratio, Span};

/// A range in which one figure must lie.
#[derive(Clone, Debug)]
pub struct Target {
    pub span: Span,
    /// The keys under which it is written, as in `base_mode`, `stages`, `free`, `rtp`.
    pub keys: Vec<String>,
    pub modes: Modes,
    pub measure: Measure,
    /// If this is given, the range is of the figure in relation to another.
    pub relation: Option<Relation>,
    pub range: Range,
    /// Whether the range is so wide that a number in it probably lacks its `%`, `1 in` or `of it`.
    pub may_lack_unit: bool,
}

/// The figure that a target's own is taken in relation to.
#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    pub kind: Relative,
    /// Its mode, if that isn't the target's.
    pub mode: Option<String>,
    pub measure: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relative {
    /// The range is of one figure divided by the other.
    Times,
    /// The range is of one figure less the other.
    Above,
}

/// The modes to which a target applies.
#[derive(Clone, Debug, PartialEq)]
pub enum Modes {
    Every,
    Base,
    Named(String),
    /// The measure is of the game as a whole.
    Together,
}

/// The figure that a target limits.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    Rtp,
    /// The RTP with every pot at its seed, and any state at its reset.
    ResetRtp,
    HitRate,
    StdDev,
    MaxWin,
    MaxWinProbability,
    /// The hits per round of the largest award. An award is a paytable's entry or a labelled pay.
    TopAward,
    /// The hits per round of the rarest award.
    RarestAward,
    Stage(String, Part),
    Label(String, Part),
    /// The wins of a symbol by all win rules, before the cap.
    Symbol(String, Part),
    /// The wins of a win rule in all stages, before the cap.
    WinRule(String, Part),
    /// The rounds that pay, and whose win is at least the first number of bets and below the second.
    Band(Ratio, Option<Ratio>, Part),
    /// The median win of the rounds that pay.
    MedianWin,
    /// A figure of one visit of a stage, before the cap.
    Visit(String, VisitPart),
    Session(SessionWish, SessionPart),
    /// The price of a round, in bets.
    Cost,
    /// The RTP of the best way to choose.
    BestRtp,
    Risk(Risk),
    /// The price of the cheapest mode.
    LeastCost,
    /// The sum of the falls in RTP from each mode to the next dearer one. It counts as 0 if none is over 0.01 points.
    RtpFalls,
    /// The widest gap between a mode's RTP and the base game's.
    ModeSpread,
    /// The number of modes, other than the base game, that cost five bets or more or start with a feature.
    BoughtModes,
}

/// A figure of a mode's wins by which a platform judges it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Risk {
    /// The mean of all wins from the first whose cumulative chance reaches 99.9%, over the cost.
    TailMean,
    TailMeanInBets,
    /// The RTP of wins of 40 times the cost or more.
    LargeWinRtp,
    /// That, plus the RTP of wins of 10,000 bets or more.
    LargeWinRtpSum,
    /// That sum times the cost.
    LargeWinSumInBets,
    /// The chance of a win that is no multiple of 0.1 bets.
    OffTenths,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VisitPart {
    MeanWin,
    MeanSpins,
    /// The win at this level, in percent.
    Percentile(u32),
}

/// The session that a target is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SessionWish {
    /// In bets.
    pub bankroll: Ratio,
    pub rounds: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SessionPart {
    MedianRounds,
    Ruin,
    Profit,
}

impl Measure {
    /// Whether the figure is how often something happens in a round, and so is told as odds.
    pub fn is_odds(&self) -> bool {
        use Measure::*;
        match self {
            Stage(_, part) | Label(_, part) | Symbol(_, part) | WinRule(_, part) | Band(.., part) => {
                *part == Part::Odds
            }
            other => matches!(other, MaxWinProbability | TopAward | RarestAward),
        }
    }

    /// Whether the figure is told in percent.
    pub fn is_percent(&self) -> bool {
        use Measure::*;
        let is_amount = matches!(
            self,
            StdDev
                | MaxWin
                | BoughtModes
                | Cost
                | LeastCost
                | Risk(self::Risk::TailMean | self::Risk::TailMeanInBets | self::Risk::LargeWinSumInBets)
                | MedianWin
                | Visit(..)
                | Session(_, SessionPart::MedianRounds)
        );
        !is_amount && !self.is_odds()
    }
}

/// The figure of some part of a game that a target limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Rtp,
    /// Its share of the mode's RTP.
    Share,
    /// A stage's trigger probability, a band's chance, or the hits per round of anything else.
    Odds,
}

/// The values that a target allows. At least one of the ends is given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range {
    pub at_least: Option<Ratio>,
    pub at_most: Option<Ratio>,
    pub below: Option<Ratio>,
}

/// The limits that a regulator or a platform sets.
#[derive(Clone, Debug)]
pub struct Profile {
    pub name: String,
    /// Where the limits were taken from.
    pub source: String,
    /// A note on how far that source can be trusted.
    pub certainty: String,
    pub limits: Vec<Target>,
    /// Named groups of limits that a game may fail, at the price of a smaller largest bet.
    pub risk_checks: Vec<(String, Vec<Target>)>,
    pub largest_bet: Option<LargestBet>,
}

/// How a platform sets the largest base bet of a game. Each list has an entry for each number of failed checks, from 0.
#[derive(Clone, Debug)]
pub struct LargestBet {
    pub at_most: Ratio,
    /// The most that one round may win, in the currency.
    pub exposure: Vec<Ratio>,
    /// The most that one round may cost.
    pub round_cost: Vec<Ratio>,
}
