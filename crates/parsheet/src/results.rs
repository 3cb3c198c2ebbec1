//! The results of the main commands as typed structs, whose fields have the names that the JSON has.
//!
//! Wins are in bets, and RTPs and deviations are per unit of a mode's cost. A figure is `None`, or a table is empty,
//! where the command doesn't give it.

use crate::error::IntoError;
use crate::{Error, Figure};
use parsheet_model::{Diagnostic, did_you_mean};
use serde::Deserialize;
use std::collections::BTreeMap;

/// The figures of a game's modes.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Analysis {
    /// The game's name.
    pub name: String,
    /// The SHA-256 hash of the model and the files that it names.
    pub model_hash: String,
    /// The figures of each mode, by its name.
    pub modes: BTreeMap<String, ModeFigures>,
}

/// The figures of one mode. They are taken after the cap, unless their names say otherwise.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct ModeFigures {
    /// The cost of a round, in bets.
    pub cost: f64,
    /// The number of rounds that were simulated.
    pub rounds: Option<u64>,
    /// The return to player, as a share: 0.96 is 96%.
    pub rtp: Option<Figure>,
    /// The RTP that the mode would have without its cap.
    pub rtp_uncapped: Option<Figure>,
    /// The part of that RTP which the cap removes.
    pub rtp_removed_by_cap: Option<Figure>,
    /// The chance that a round reaches the cap.
    pub cap_probability: Option<Figure>,
    /// The chance that a round pays anything.
    pub hit_rate: Option<Figure>,
    /// The standard deviation of a round's win.
    pub std_dev: Option<Figure>,
    /// The skewness of a round's win.
    pub skewness: Option<Figure>,
    /// The largest possible win, or the largest that a simulation saw.
    pub max_win: Option<Figure>,
    /// The chance of that win.
    pub max_win_probability: Option<Figure>,
    /// The rounds by the size of their win. The first band holds those that pay nothing.
    #[serde(default)]
    pub bands: Vec<Band>,
    /// The figures of each stage, by its name.
    #[serde(default)]
    pub stages: BTreeMap<String, StageFigures>,
    /// The figures of each labelled pay, by its label.
    #[serde(default)]
    pub labels: BTreeMap<String, LabelFigures>,
    /// The reasons why figures are simulated, bounded or left out.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// The wins in one range of sizes.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Band {
    /// The least win of the band.
    pub from: f64,
    /// The win at which the next band starts. The last band has none.
    pub to: Option<f64>,
    /// The chance of a win in the band.
    pub probability: Figure,
    /// The part of the RTP that those wins make up.
    pub rtp: Option<Figure>,
}

/// The figures of one stage, such as the base game or free spins.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct StageFigures {
    /// The part of the RTP that the stage pays itself.
    pub rtp: Option<Figure>,
    /// The mean number of its visits in a round.
    pub visits: Option<Figure>,
    /// The chance that a round has at least one visit.
    pub trigger_probability: Option<Figure>,
    /// The mean number of spins or respins in a visit, before the cap.
    pub mean_spins: Option<Figure>,
    /// The mean win of a visit before the cap, with the stages that it plays.
    pub mean_win: Option<Figure>,
    /// The visits by the size of their win, before the cap.
    #[serde(default)]
    pub bands: Vec<Band>,
}

/// The figures of one labelled pay, such as a jackpot.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct LabelFigures {
    /// The part of the RTP that is paid under the label.
    pub rtp: Option<Figure>,
    /// The mean number of times that a round pays it.
    pub hits: Option<Figure>,
}

/// The price at which a mode meets a target RTP.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Pricing {
    /// The mode's mean win at its present cost.
    pub expected_win: Figure,
    /// The price that meets the target, in bets and before any rounding.
    pub price: Figure,
    /// The mode at its present cost.
    pub current: PriceOption,
    /// The mode at the whole and round prices nearest to the one that meets the target.
    pub options: Vec<PriceOption>,
    /// The RTP of the base game.
    pub base_rtp: Figure,
}

/// A price, with the RTP that it gives.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct PriceOption {
    /// The price, in bets.
    pub price: f64,
    /// The RTP at that price.
    pub rtp: Figure,
    /// That RTP minus the base game's.
    pub gap: Figure,
}

/// The figures of a session of many rounds. A result is what was won minus what was staked, in bets.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Session {
    /// The number of rounds in the session.
    pub rounds: u64,
    /// The money that the player starts with, in bets.
    pub bankroll: f64,
    /// The mean result, if every round is played.
    pub mean_result: Option<Figure>,
    /// The chance of being ahead at the end, if every round is played.
    pub profit_probability: Option<Figure>,
    /// The sum that covers the house's loss with the plan's confidence.
    pub house_reserve: Option<Figure>,
    /// The chance that the bankroll runs out.
    pub ruin_probability: Option<Figure>,
    /// The chance that the session ends at its stop-loss.
    pub stop_loss_probability: Option<Figure>,
    /// The chance that the session ends at its take-profit.
    pub take_profit_probability: Option<Figure>,
    /// The median number of rounds that the player gets.
    pub median_rounds: Option<Figure>,
    /// The least bankroll that keeps the chance of ruin within the plan's risk.
    pub bankroll_needed: Option<Figure>,
    /// The chance of a losing streak as long as the plan's.
    pub streak_probability: Option<Figure>,
}

/// How a PAR sheet's derived figures fared against simulated rounds.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Reconciliation {
    /// The outcome of all the tests together.
    pub verdict: Verdict,
    /// What keeps the verdict from being [`Verdict::Confirmed`], apart from tests that failed.
    #[serde(default)]
    pub reasons: Vec<String>,
    /// Whether the run was so short that an RTP could be over 2 points off and still pass.
    pub weak: bool,
    /// The least difference in RTP that would have failed, by the mode's name.
    pub detectable_rtp_difference: BTreeMap<String, f64>,
}

/// The outcome of a reconciliation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Every test passed, and each mode has a derived RTP that was tested against another reading of the rules.
    Confirmed,
    /// Every test passed, but that falls short of a confirmation.
    Consistent,
    /// The engines disagree.
    Failed,
}

impl Analysis {
    /// Returns the figures of the mode with this name, or an error that suggests the nearest name.
    pub fn mode(&self, name: &str) -> Result<&ModeFigures, Error> {
        named(&self.modes, "mode", name)
    }
}

impl ModeFigures {
    /// Returns the figures of the stage with this name, or an error that suggests the nearest name.
    pub fn stage(&self, name: &str) -> Result<&StageFigures, Error> {
        named(&self.stages, "stage", name)
    }

    /// Returns the figures of the pay with this label, or an error that suggests the nearest label.
    pub fn label(&self, name: &str) -> Result<&LabelFigures, Error> {
        named(&self.labels, "label", name)
    }
}

fn named<'a, T>(all: &'a BTreeMap<String, T>, what: &str, name: &str) -> Result<&'a T, Error> {
    all.get(name).ok_or_else(|| {
        let help = did_you_mean(name, all.keys().map(String::as_str));
        Diagnostic::error(None, format!("the result has no {what} `{name}`")).help(help).into_error()
    })
}
