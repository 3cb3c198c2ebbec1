//! The condition of a bought spin, as the counts of one symbol that it allows.

use super::Term;
use parsheet_model::Symbol;

#[derive(Clone, Debug)]
pub(super) struct Condition {
    pub symbol: Symbol,
    /// Whether each count is allowed. The last stands for all larger ones too.
    pub allowed: Vec<bool>,
    pub text: String,
}

impl Condition {
    pub fn allows(&self, count: usize) -> bool {
        self.allowed[self.lumped(count)]
    }

    pub fn lumped(&self, count: usize) -> usize {
        count.min(self.allowed.len() - 1)
    }

    /// Returns the terms of the reels so far, by their count, after one more reel with this factor.
    pub fn convolved(&self, before: &[Term], factor: &[Term]) -> Vec<Term> {
        let mut sums = vec![Term::number(0); self.allowed.len()];
        for (count, earlier) in before.iter().enumerate() {
            for (own, term) in factor.iter().enumerate() {
                let sum = &mut sums[self.lumped(count + own)];
                *sum = sum.clone() + earlier.clone() * term.clone();
            }
        }
        sums
    }
}
