//! A round that is played by a user's own code.

use super::LabelId;
use crate::Ratio;
use std::{fmt, sync::Arc};

/// What that code is given.
pub trait Dealer {
    /// Uniform in `0..bound`, which is above 0.
    fn below(&mut self, bound: u64) -> u64;
    /// An index by its weight. Their sum is above 0, and fits.
    fn among(&mut self, weights: &[u64]) -> usize;
    fn pay(&mut self, credits: Ratio, label: Option<LabelId>);
    /// Ends the round with an error.
    fn refuse(&mut self, message: String);
    /// Whether the cap or an error has ended the round, so that pays are no longer counted.
    fn is_over(&self) -> bool;
}

/// Takes the names of the mode and of the labels.
type Play = dyn Fn(&str, &[String], &mut dyn Dealer) + Send + Sync;

#[derive(Clone)]
pub struct Custom(pub Arc<Play>);

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Custom")
    }
}
