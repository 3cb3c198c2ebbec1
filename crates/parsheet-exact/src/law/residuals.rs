//! Merges all trackers into one minimal automaton over the reels' columns.
//!
//! Its states are *residuals*. A residual is what is still to be paid, as a function of the remaining reels:
//!
//! `residual(column, later reels) = pay + factor · next residual(later reels)`
//!
//! They are built from the last reel backwards. Whatever is sure to be paid is paid at once, and functions that are
//! multiples of each other share a residual. So a line that can't win more has no residual, lines that go on alike have
//! the same one, and a symbol's ways are one residual with their number as its factor.

use super::automaton::Tracker;
use crate::effort::{Budget, Reach, too_fine};
use crate::odds::Interner;
use num_integer::Integer;
use parsheet_model::Ratio;

/// A transition that pays `pay` at once, and later `factor` times `residual`. The factor is 0 where nothing follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct PayStep {
    pub residual: u32,
    pub factor: u64,
    pub pay: u64,
}

pub(super) struct Residuals {
    /// The size of a unit of pay, in bets.
    pub unit: Ratio,
    /// The step into the first reel, for each tracker.
    pub starts: Vec<PayStep>,
    /// The step for each reel, residual and column.
    pub reels: Vec<Interner<Vec<PayStep>>>,
}

impl Residuals {
    pub fn new(trackers: &[Tracker], budget: &mut Budget) -> Reach<Residuals> {
        let mut automata: Vec<_> = trackers.iter().map(|tracker| &tracker.automaton).collect();
        automata.dedup_by_key(|automaton| std::rc::Rc::as_ptr(automaton));
        let mut awards =
            automata.iter().flat_map(|automaton| automaton.reels.iter().flatten().flatten()).flat_map(|step| &step.1);
        let unit = awards.try_fold(Ratio::ZERO, |unit, award| unit.gcd(award.bets)).ok_or_else(too_fine)?;
        let reels = trackers.first().map_or(0, |tracker| tracker.letters.len());
        let mut residuals = Residuals { unit, starts: Vec::new(), reels: vec![Interner::default(); reels] };
        for tracker in trackers {
            let mut futures: Vec<PayStep> = Vec::new();
            for (reel, states) in tracker.automaton.reels.iter().enumerate().rev() {
                let letters = &tracker.letters[reel];
                budget.spend(states.len() * letters.len() / 2)?;
                budget.require((residuals.reels[reel].len() + states.len()) * letters.len() < 8_000_000)?;
                let future = |by_letter: &Vec<(u32, super::automaton::Awards)>| {
                    let step = |(next, awards): &(u32, super::automaton::Awards)| {
                        let later = futures.get(*next as usize).copied().unwrap_or_default();
                        let pay =
                            awards.iter().filter(|award| !award.bets.is_zero()).try_fold(later.pay, |pay, award| {
                                pay.checked_add(award.bets.div(unit)?.numerator() as u64)
                            })?;
                        Some(PayStep { pay, ..later })
                    };
                    let by_letter: Vec<PayStep> = by_letter.iter().map(step).collect::<Option<_>>()?;
                    Some(normalize(
                        letters.iter().map(|&letter| by_letter[letter as usize]).collect(),
                        &mut residuals.reels[reel],
                    ))
                };
                futures = states.iter().map(future).collect::<Option<_>>().ok_or_else(too_fine)?;
            }
            residuals.starts.push(futures[0]);
        }
        // No sum of pays can overflow in the sweep if the trackers' largest pays together don't.
        let mut largest: Vec<f64> = Vec::new();
        let of_step = |largest: &[f64], step: &PayStep| {
            step.pay as f64 + step.factor as f64 * largest.get(step.residual as usize).unwrap_or(&0.0)
        };
        for reel in residuals.reels.iter().rev() {
            largest =
                reel.iter().map(|steps| steps.iter().map(|step| of_step(&largest, step)).fold(0.0, f64::max)).collect();
        }
        let most: f64 = residuals.starts.iter().map(|start| of_step(&largest, start)).sum();
        if most < 1e18 { Ok(residuals) } else { Err(too_fine()) }
    }
}

/// Takes the sure pay and the common factor out of a step for each column, and finds the residual of what is left.
fn normalize(mut steps: Vec<PayStep>, residuals: &mut Interner<Vec<PayStep>>) -> PayStep {
    let pay = steps.iter().map(|step| step.pay).min().unwrap_or(0);
    let mut factor = 0u64;
    for step in &mut steps {
        step.pay -= pay;
        factor = if factor == 1 { 1 } else { factor.gcd(&step.pay).gcd(&step.factor) };
    }
    if factor > 1 {
        steps.iter_mut().for_each(|step| (step.pay, step.factor) = (step.pay / factor, step.factor / factor));
    }
    PayStep { residual: if factor == 0 { 0 } else { residuals.insert_full(steps).0 as u32 }, factor, pay }
}
