//! Merges all trackers into one minimal automaton over the reels' columns.
//!
//! Its states are *residuals*. A residual is what is still to be paid, as a function of the remaining reels:
//!
//! `residual(column, later reels) = pay + factor · next residual(later reels)`
//!
//! They are built from the last reel backwards. Whatever is sure to be paid is paid at once, and functions that are
//! multiples of each other share a residual. So a line that can't win more has no residual, lines that go on alike have
//! the same one, and a symbol's ways are one residual with their number as its factor.

use super::automaton::{Award, Awards, Tracker};
use crate::effort::{Budget, Reach, too_fine};
use crate::odds::Interner;
use num_integer::Integer;
use parsheet_model::Ratio;
use smallvec::SmallVec;

/// A transition that pays `pay` at once, and later `factor` times `residual`. The factor is 0 where nothing follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct PayStep {
    pub residual: u32,
    pub factor: u64,
    pub pay: u64,
}

/// Some trackers, with what each of their awards adds to a sum. That is `None` if it can't be added.
pub(super) struct Scoring<'t> {
    pub trackers: &'t [Tracker],
    pub amount: Box<AmountOfAward<'t>>,
}

type AmountOfAward<'t> = dyn Fn(&Tracker, &Award) -> Option<Ratio> + 't;

/// The sum that the steps pay has the measures of the wins in its low bits, and the pay above them.
pub(super) struct Residuals {
    /// The size of a unit of pay, in bets.
    pub unit: Ratio,
    /// The unit of each measure, and its number of bits.
    measures: Vec<(Ratio, u32)>,
    /// The step into the first reel, for each tracker.
    pub starts: Vec<PayStep>,
    /// The step for each reel, residual and column.
    pub reels: Vec<Interner<Vec<PayStep>>>,
}

fn awards(tracker: &Tracker) -> impl Iterator<Item = &Award> {
    tracker.automaton.reels.iter().flatten().flatten().flat_map(|step| &step.1)
}

impl Scoring<'_> {
    /// Returns what some awards add, in this unit.
    fn units(&self, tracker: &Tracker, awards: &Awards, unit: Ratio) -> Option<u64> {
        awards.iter().try_fold(0u64, |sum, award| match (self.amount)(tracker, award)? {
            amount if amount.is_zero() => Some(sum),
            amount => sum.checked_add(amount.div(unit)?.numerator() as u64),
        })
    }

    /// Returns the unit in which the sum is whole, and the bits that it then needs.
    fn digits(&self) -> Option<(Ratio, u32)> {
        let mut all = self.trackers.iter().flat_map(|tracker| awards(tracker).map(move |award| (tracker, award)));
        let (unit, mut most) =
            (all.try_fold(Ratio::ZERO, |unit, (of, award)| unit.gcd((self.amount)(of, award)?))?, 0u64);
        for (tracker, steps) in
            self.trackers.iter().flat_map(|of| of.automaton.reels.iter().map(move |steps| (of, steps)))
        {
            let mut paid = steps.iter().flatten().map(|(_, awards)| self.units(tracker, awards, unit));
            most = most.checked_add(paid.try_fold(0, |most, paid| Some(paid?.max(most)))?)?;
        }
        Some((unit, u64::BITS - most.leading_zeros()))
    }
}

impl Residuals {
    pub fn new(reels: usize, paying: &[Tracker], measures: &[Scoring], budget: &mut Budget) -> Reach<Residuals> {
        let distinct = paying.chunk_by(|one, other| std::rc::Rc::ptr_eq(&one.automaton, &other.automaton));
        let mut all = distinct.flat_map(|alike| awards(&alike[0]));
        let unit = all.try_fold(Ratio::ZERO, |unit, award| unit.gcd(award.bets)).ok_or_else(too_fine)?;
        let digits: Vec<_> = measures.iter().map(Scoring::digits).collect::<Option<_>>().ok_or_else(too_fine)?;
        let mut residuals =
            Residuals { unit, measures: digits.clone(), starts: Vec::new(), reels: vec![Interner::default(); reels] };
        let (pays, mut shift) = (Scoring { trackers: paying, amount: Box::new(|_, award| Some(award.bets)) }, 0);
        for (scoring, (unit, bits)) in measures.iter().chain([&pays]).zip(digits.into_iter().chain([(unit, 0)])) {
            let scale = 1u64.checked_shl(shift).ok_or_else(too_fine)?;
            for tracker in scoring.trackers {
                residuals.add(tracker, |awards| scoring.units(tracker, awards, unit)?.checked_mul(scale), budget)?;
            }
            shift += bits;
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

    /// Adds the residuals of one tracker, from its last reel backwards.
    fn add(&mut self, tracker: &Tracker, pay: impl Fn(&Awards) -> Option<u64>, budget: &mut Budget) -> Reach<()> {
        let mut futures: Vec<PayStep> = Vec::new();
        for (reel, states) in tracker.automaton.reels.iter().enumerate().rev() {
            let letters = &tracker.letters[reel];
            budget.spend(states.len() * letters.len() / 2)?;
            budget.require((self.reels[reel].len() + states.len()) * letters.len() < 8_000_000)?;
            let future = |by_letter: &Vec<(u32, Awards)>| {
                let step = |(next, awards): &(u32, Awards)| {
                    let later = futures.get(*next as usize).copied().unwrap_or_default();
                    Some(PayStep { pay: later.pay.checked_add(pay(awards)?)?, ..later })
                };
                let by_letter: Vec<PayStep> = by_letter.iter().map(step).collect::<Option<_>>()?;
                Some(normalize(
                    letters.iter().map(|&letter| by_letter[letter as usize]).collect(),
                    &mut self.reels[reel],
                ))
            };
            futures = states.iter().map(future).collect::<Option<_>>().ok_or_else(too_fine)?;
        }
        self.starts.push(futures[0]);
        Ok(())
    }

    /// Parts a swept sum into the bits of its measures, and its pay.
    pub fn split(&self, sum: u64) -> (u64, u64) {
        let bits: u32 = self.measures.iter().map(|(_, bits)| bits).sum();
        (sum & !(u64::MAX << bits), sum >> bits)
    }

    /// Returns each measure of a swept sum, or `None` for one that doesn't fit.
    pub fn measures(&self, mut sum: u64) -> impl Iterator<Item = Option<Ratio>> {
        self.measures.iter().map(move |&(unit, bits)| {
            let units = sum & !(u64::MAX << bits);
            sum >>= bits;
            unit.mul(Ratio::whole(units as i64))
        })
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

/// The residuals that may still pay, sorted, each with its factor.
pub(super) type Open = SmallVec<[(u32, u64); 4]>;

/// Takes a step in each residual. Fills `open` with those that go on, and returns what is paid.
#[inline(always)]
pub(super) fn advance(open: &mut Open, steps: impl Iterator<Item = (PayStep, u64)>, only_hits: bool) -> u64 {
    open.clear();
    let mut win = 0;
    for (step, factor) in steps {
        win += step.pay * factor;
        if step.factor > 0 {
            match open.binary_search_by_key(&step.residual, |&(residual, _)| residual) {
                Ok(at) => open[at].1 += step.factor * factor,
                Err(at) => open.insert(at, (step.residual, step.factor * factor)),
            }
        }
    }
    if only_hits {
        open.truncate(if win > 0 { 0 } else { open.len() });
        open.iter_mut().for_each(|(_, factor)| *factor = 1);
    }
    if only_hits { win.min(1) } else { win }
}
