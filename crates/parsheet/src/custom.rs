//! Games whose round is written in Rust.

use parsheet_model::{Custom, Dealer, LabelId, Ratio};
use std::sync::Arc;

/// A game whose round is written in Rust, for rules that a YAML model can't express.
///
/// Pass it to [`Game::custom`](crate::Game::custom) to get a game that has every command.
pub trait CustomGame: Send + Sync + 'static {
    /// Plays one paid round.
    ///
    /// All chance must come from `round`, and nothing may be kept from one call to the next. A small game is solved
    /// exactly by calling this once for every way in which its draws can go.
    fn play(&self, round: &mut Round);
}

/// One round in play. A [`CustomGame`] draws its random numbers from it, and makes its pays to it.
///
/// An invalid draw or pay ends the command with an [`Error`](crate::Error), once `play` has returned.
pub struct Round<'a> {
    mode: &'a str,
    labels: &'a [String],
    dealer: &'a mut dyn Dealer,
}

impl Round<'_> {
    /// The name of the mode that is being played.
    pub fn mode(&self) -> &str {
        self.mode
    }

    /// Draws a number from 0 up to but not including `bound`, each equally likely. `bound` must be above 0.
    pub fn below(&mut self, bound: u64) -> u64 {
        if bound == 0 {
            self.dealer.refuse("`below` was given 0".into());
            return 0;
        }
        self.dealer.below(bound)
    }

    /// Draws an index of `weights`, with a chance in proportion to its weight. The sum of the weights must be above 0
    /// and fit in a `u64`.
    pub fn pick(&mut self, weights: &[u64]) -> usize {
        if weights.iter().try_fold(0u64, |sum, &weight| sum.checked_add(weight)).is_none_or(|sum| sum == 0) {
            self.dealer.refuse("`pick` was given weights that are all 0, or too large to add up".into());
            return 0;
        }
        self.dealer.among(weights)
    }

    /// Pays this many credits. The model's `bet` says how many credits make one bet.
    pub fn pay(&mut self, credits: u64) {
        self.credit(credits, None);
    }

    /// Pays this many credits under one of the model's `labels`. Each label has its own row in the PAR sheet.
    pub fn pay_as(&mut self, label: &str, credits: u64) {
        match self.labels.iter().position(|known| known == label) {
            Some(index) => self.credit(credits, Some(index as LabelId)),
            None => self.dealer.refuse(format!("`{label}` is not among the model's `labels`")),
        }
    }

    /// Whether the cap or an error has ended the round. Later pays don't count, so a long round may stop here.
    ///
    /// A game is also played without its cap, to measure what the cap removes. So a round must also end by itself.
    pub fn is_over(&self) -> bool {
        self.dealer.is_over()
    }

    fn credit(&mut self, credits: u64, label: Option<LabelId>) {
        match i64::try_from(credits) {
            Ok(credits) => self.dealer.pay(Ratio::whole(credits), label),
            Err(_) => self.dealer.refuse(format!("a pay of {credits} credits is too large")),
        }
    }
}

/// Wraps a custom game as the callback that the engines call for each round.
pub(crate) fn hook(game: impl CustomGame) -> Custom {
    Custom(Arc::new(move |mode, labels, dealer| game.play(&mut Round { mode, labels, dealer })))
}
