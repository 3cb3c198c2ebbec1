//! Weighted tables.

use crate::{Diagnostic, Fault, Formula, Ratio, Scope};
use smallvec::SmallVec;
use std::sync::Arc;

/// Whole weights, of which at least one is above 0.
///
/// A draw picks a ticket below the total, and each entry owns as many tickets as its weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    weights: Vec<u64>,
    /// Entry `i` owns the tickets from `ends[i - 1]` up to `ends[i]`.
    ends: Vec<u64>,
    /// The owner of every `2^shift`th ticket. The search for any other ticket's owner starts here, and mostly takes a
    /// step or two.
    owners: Vec<u32>,
    shift: u32,
    /// The formula of each weight, if the weights vary in play. The fixed ones are then all 1.
    formulas: Option<Arc<[Formula]>>,
}

impl Weights {
    /// Returns `None` if all the weights are 0, or if their sum needs more than 63 bits.
    pub fn new(weights: Vec<u64>) -> Option<Weights> {
        let mut total = 0u64;
        let mut ends = Vec::with_capacity(weights.len());
        for &weight in &weights {
            total = total.checked_add(weight).filter(|&sum| sum <= i64::MAX as u64)?;
            ends.push(total);
        }
        let shift = (0..63).find(|shift| total >> shift <= 4096.max(weights.len() as u64)).unwrap_or(63);
        let mut owners = Vec::new();
        for (index, &end) in ends.iter().enumerate() {
            owners.resize(end.div_ceil(1 << shift) as usize, index as u32);
        }
        (total > 0).then_some(Weights { weights, ends, owners, shift, formulas: None })
    }

    /// Returns equal weights for `count` entries. A count of 0 is taken as 1.
    pub fn even(count: usize) -> Weights {
        Weights::new(vec![1; count.max(1)]).expect("ones are valid weights")
    }

    /// Returns weights that are worked out afresh for each draw.
    pub fn varying(formulas: Vec<Formula>) -> Weights {
        Weights { formulas: Some(formulas.as_slice().into()), ..Weights::even(formulas.len()) }
    }

    /// The formula of each weight. The list is empty if the weights are fixed.
    #[inline]
    pub fn formulas(&self) -> &[Formula] {
        self.formulas.as_deref().unwrap_or_default()
    }

    #[inline]
    pub fn vary(&self) -> bool {
        self.formulas.is_some()
    }

    /// Works out weights that vary, as whole numbers in the same proportions.
    pub fn in_play(&self, scope: &impl Scope) -> Result<SmallVec<[u64; 8]>, Fault> {
        let weight = |formula: &Formula| match formula.value(scope)? {
            weight if weight.is_negative() => {
                Err(formula.fault(format!("this comes to {weight}, but a weight can't be negative")))
            }
            weight => Ok(weight),
        };
        let weights: SmallVec<[Ratio; 8]> = self.formulas().iter().map(weight).collect::<Result<_, _>>()?;
        let first = &self.formulas()[0];
        if weights.iter().all(|weight| weight.is_zero()) {
            return Err(first.fault("in some round, the weights of this table are all 0"));
        }
        let whole = || {
            let unit = weights.iter().try_fold(Ratio::ONE, |unit, &weight| unit.gcd(weight))?;
            Ratio::sum(weights.iter().copied())?.div(unit)?;
            weights.iter().map(|weight| Some(weight.div(unit)?.numerator() as u64)).collect::<Option<_>>()
        };
        whole().ok_or_else(|| Diagnostic::overflow(first.span))
    }

    #[inline]
    pub fn total(&self) -> u64 {
        self.ends[self.ends.len() - 1]
    }

    #[inline]
    pub fn as_slice(&self) -> &[u64] {
        &self.weights
    }

    pub fn is_even(&self) -> bool {
        self.weights.iter().all(|&weight| weight == self.weights[0])
    }

    pub fn chance(&self, index: usize) -> f64 {
        self.weights[index] as f64 / self.total() as f64
    }

    /// The entry that owns `ticket`, which is below the total.
    #[inline]
    pub fn owner(&self, ticket: u64) -> usize {
        let mut owner = self.owners[(ticket >> self.shift) as usize] as usize;
        while self.shift > 0 && self.ends[owner] <= ticket {
            owner += 1;
        }
        owner
    }
}

/// Entries with their weights, in the order of the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<T> {
    pub entries: Vec<T>,
    pub weights: Weights,
}

impl<T> Table<T> {
    /// Returns a table with just this entry.
    pub fn certain(entry: T) -> Table<T> {
        Table { entries: vec![entry], weights: Weights::even(1) }
    }

    /// The entries that can be drawn, with their weights.
    pub fn possible(&self) -> impl Iterator<Item = (&T, u64)> + Clone {
        self.entries.iter().zip(self.weights.as_slice().iter().copied()).filter(|&(_, weight)| weight > 0)
    }

    /// Returns the one entry that can be drawn, or `None` if there are several.
    pub fn only(&self) -> Option<&T> {
        let mut possible = self.possible();
        let (entry, _) = possible.next()?;
        possible.next().is_none().then_some(entry)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_entry_owns_as_many_tickets_as_its_weight() {
        for weights in [vec![0, 3, 0, 1, 0], vec![5000, 0, 1, 70], vec![1, 1, 0, 40_000, 1, 2, 3]] {
            let table = Weights::new(weights.clone()).unwrap();
            let mut owned = vec![0; weights.len()];
            (0..table.total()).for_each(|ticket| owned[table.owner(ticket)] += 1);
            assert_eq!(owned, weights);
        }
        assert_eq!(Weights::new(vec![0, 0]), None);
        assert_eq!(Weights::new(vec![u64::MAX, 1]), None);
    }
}
