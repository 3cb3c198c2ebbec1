//! What a game's figures are meant to be: a model's own `targets`, or the limits of a profile.

use crate::{Ratio, Span};

#[derive(Clone, Debug)]
pub struct Target {
    pub span: Span,
    pub modes: Modes,
    pub measure: Measure,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Modes {
    Every,
    Base,
    Named(String),
    /// The measure is of the game as a whole.
    Together,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    Rtp,
    /// With every pot at its seed, and any state at its reset.
    ResetRtp,
    HitRate,
    StdDev,
    MaxWin,
    MaxWinProbability,
    /// Of the paytables' entries and the labelled pays, per round.
    TopAward,
    RarestAward,
    Stage(String, Part),
    Label(String, Part),
    /// The widest gap between a mode's RTP and the base game's.
    ModeSpread,
    BoughtModes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Rtp,
    /// Of the mode's RTP.
    Share,
    Odds,
}

/// At least one is given.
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
    pub source: String,
    pub certainty: String,
    pub limits: Vec<Target>,
}
