//! What a game's figures are meant to be: a model's own `targets`, or the limits of a profile.

use crate::{Ratio, Span};

/// A range in which one figure must lie.
#[derive(Clone, Debug)]
pub struct Target {
    pub span: Span,
    pub modes: Modes,
    pub measure: Measure,
    pub range: Range,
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
    /// The widest gap between a mode's RTP and the base game's.
    ModeSpread,
    /// The number of modes, other than the base game, that cost five bets or more or start with a feature.
    BoughtModes,
}

/// The figure of a stage or a label that a target limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Rtp,
    /// Its share of the mode's RTP.
    Share,
    /// A stage's trigger probability, or a label's hits per round.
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
}
