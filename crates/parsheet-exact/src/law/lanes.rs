//! All trackers as one minimal automaton over the reels' columns.
//!
//! A lane is a future: what is still to be paid, as a function of the remaining reels. Whatever is sure to be paid is
//! paid at once, and futures that are multiples of each other share a lane. So a line that can't win more is in no
//! lane, lines that go on alike are in the same one, and a symbol's ways are one lane with their number as its factor.

use super::automaton::Tracker;
use crate::effort::{Budget, Reach, too_fine};
use crate::odds::Interner;
use num_integer::Integer;
use parsheet_model::Ratio;

/// `pay` now, and `factor` times what `lane` pays later. The factor is 0 where nothing follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Step {
    pub lane: u32,
    pub factor: u64,
    pub pay: u64,
}

pub(super) struct Lanes {
    /// Bets in a unit of pay.
    pub unit: Ratio,
    /// By tracker.
    pub starts: Vec<Step>,
    /// By reel, lane and column.
    pub reels: Vec<Interner<Vec<Step>>>,
}

impl Lanes {
    pub fn new(trackers: &[Tracker], budget: &mut Budget) -> Reach<Lanes> {
        let mut automata: Vec<_> = trackers.iter().map(|tracker| &tracker.automaton).collect();
        automata.dedup_by_key(|automaton| std::rc::Rc::as_ptr(automaton));
        let mut awards =
            automata.iter().flat_map(|automaton| automaton.reels.iter().flatten().flatten()).flat_map(|step| &step.1);
        let unit = awards.try_fold(Ratio::ZERO, |unit, award| unit.gcd(award.bets)).ok_or_else(too_fine)?;
        let reels = trackers.first().map_or(0, |tracker| tracker.letters.len());
        let mut lanes = Lanes { unit, starts: Vec::new(), reels: vec![Interner::default(); reels] };
        for tracker in trackers {
            let mut futures: Vec<Step> = Vec::new();
            for (reel, states) in tracker.automaton.reels.iter().enumerate().rev() {
                let letters = &tracker.letters[reel];
                budget.spend(states.len() * letters.len() / 2)?;
                budget.require((lanes.reels[reel].len() + states.len()) * letters.len() < 8_000_000)?;
                let future = |by_letter: &Vec<(u32, super::automaton::Awards)>| {
                    let step = |(next, awards): &(u32, super::automaton::Awards)| {
                        let later = futures.get(*next as usize).copied().unwrap_or_default();
                        let pay =
                            awards.iter().filter(|award| !award.bets.is_zero()).try_fold(later.pay, |pay, award| {
                                pay.checked_add(award.bets.div(unit)?.numerator() as u64)
                            })?;
                        Some(Step { pay, ..later })
                    };
                    let by_letter: Vec<Step> = by_letter.iter().map(step).collect::<Option<_>>()?;
                    Some(normalize(
                        letters.iter().map(|&letter| by_letter[letter as usize]).collect(),
                        &mut lanes.reels[reel],
                    ))
                };
                futures = states.iter().map(future).collect::<Option<_>>().ok_or_else(too_fine)?;
            }
            lanes.starts.push(futures[0]);
        }
        // No sum of pays can overflow in the sweep if the trackers' largest pays together don't.
        let mut largest: Vec<f64> = Vec::new();
        let of_step = |largest: &[f64], step: &Step| {
            step.pay as f64 + step.factor as f64 * largest.get(step.lane as usize).unwrap_or(&0.0)
        };
        for reel in lanes.reels.iter().rev() {
            largest =
                reel.iter().map(|steps| steps.iter().map(|step| of_step(&largest, step)).fold(0.0, f64::max)).collect();
        }
        let most: f64 = lanes.starts.iter().map(|start| of_step(&largest, start)).sum();
        if most < 1e18 { Ok(lanes) } else { Err(too_fine()) }
    }
}

/// Takes what is sure and the common factor out of a future, and finds the lane of the rest.
fn normalize(mut steps: Vec<Step>, lanes: &mut Interner<Vec<Step>>) -> Step {
    let pay = steps.iter().map(|step| step.pay).min().unwrap_or(0);
    let mut factor = 0u64;
    for step in &mut steps {
        step.pay -= pay;
        factor = if factor == 1 { 1 } else { factor.gcd(&step.pay).gcd(&step.factor) };
    }
    if factor > 1 {
        steps.iter_mut().for_each(|step| (step.pay, step.factor) = (step.pay / factor, step.factor / factor));
    }
    Step { lane: if factor == 0 { 0 } else { lanes.insert_full(steps).0 as u32 }, factor, pay }
}
