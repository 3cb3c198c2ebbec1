//! A round that is played by a user's own code.

use crate::{LabelId, Ratio};
use std::{fmt, sync::Arc};

/// The source of random draws and the receiver of pays that a custom game's code is given.
pub trait Dealer {
    /// Draws a number uniformly from `0..bound`. The bound must be above 0.
    fn below(&mut self, bound: u64) -> u64;
    /// Draws an index by its weight. The sum of the weights must be above 0, and must not overflow.
    fn among(&mut self, weights: &[u64]) -> usize;
    fn pay(&mut self, credits: Ratio, label: Option<LabelId>);
    /// Ends the round with an error.
    fn refuse(&mut self, message: String);
    /// Whether the cap or an error has ended the round, so that pays are no longer counted.
    fn is_over(&self) -> bool;
}

/// The code that plays one round. It takes the name of the mode, the names of the labels, and the dealer.
type PlayRound = dyn Fn(&str, &[String], &mut dyn Dealer) + Send + Sync;

#[derive(Clone)]
pub struct Custom(pub Arc<PlayRound>);

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Custom")
    }
}
