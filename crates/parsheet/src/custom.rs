//! Games whose round is written in Rust.

use parsheet_model::{Custom, Dealer, LabelId, Ratio};
use std::sync::Arc;

/// A game that no model can say. [`Game::custom`](crate::Game::custom) gives it every command.
pub trait CustomGame: Send + Sync + 'static {
    /// Plays one paid round.
    ///
    /// All chance must come from `round`, and nothing may be kept from one call to the next. A small game is solved
    /// exactly by calling this once for every way in which its draws can go.
    fn play(&self, round: &mut Round);
}

/// One round in play: where its chance comes from, and where its pays go.
///
/// A draw or a pay that makes no sense ends the command with an [`Error`](crate::Error), once `play` has returned.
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

    /// A number from 0 up to but not including `bound`, each equally likely.
    pub fn below(&mut self, bound: u64) -> u64 {
        if bound == 0 {
            self.dealer.refuse("`below` was given 0".into());
            return 0;
        }
        self.dealer.below(bound)
    }

    /// The index of one of `weights`, drawn by them.
    pub fn pick(&mut self, weights: &[u64]) -> usize {
        if weights.iter().try_fold(0u64, |sum, &weight| sum.checked_add(weight)).is_none_or(|sum| sum == 0) {
            self.dealer.refuse("`pick` was given weights that are all 0, or too large to add up".into());
            return 0;
        }
        self.dealer.among(weights)
    }

    /// Pays credits, of which the model's `bet` make a bet.
    pub fn pay(&mut self, credits: u64) {
        self.credit(credits, None);
    }

    /// The same, under one of the model's `labels`, which has its own row in the PAR sheet.
    pub fn pay_as(&mut self, label: &str, credits: u64) {
        match self.labels.iter().position(|known| known == label) {
            Some(index) => self.credit(credits, Some(index as LabelId)),
            None => self.dealer.refuse(format!("`{label}` is not among the model's `labels`")),
        }
    }

    /// Whether the cap or an error has ended the round. Later pays don't count, so a long round may stop here.
    ///
    /// A game is also played without its cap, to see what that removes. So a round must come to an end by itself too.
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

pub(crate) fn hook(game: impl CustomGame) -> Custom {
    Custom(Arc::new(move |mode, labels, dealer| game.play(&mut Round { mode, labels, dealer })))
}
