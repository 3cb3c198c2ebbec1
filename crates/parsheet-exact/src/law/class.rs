//! A class of spins, with the law of what it pays.

use super::automaton::Combinations;
use super::counts::SpinCounts;
use super::scenario::TotalWeight;
use crate::effort::{Budget, Reach, too_fine};
use crate::grammar::Law;
use crate::odds::Odds;
use dashu_ratio::RBig;
use parsheet_model::{Ladder, Ratio, Value};
use smallvec::SmallVec;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

/// What the cascading rules pay on each board that wins. Without a cascade, the spin's win is the only entry.
pub(super) type Chain = SmallVec<[u64; 4]>;

/// All the spins of a stage from one state, in classes.
#[derive(Default)]
pub(crate) struct SpinLaw {
    pub classes: Vec<Class>,
    /// The combination table, which is known only where the reels were swept.
    pub combinations: Option<Combinations>,
    /// The chance that a cascade loops for ever. It is known where the stops fix the whole chain, unless too many
    /// chains were left open.
    pub endless: Option<f64>,
    /// Some stops, counted from 1, from which the cascade loops.
    pub endless_stops: Vec<Vec<u32>>,
    /// Whether the law came from walking the plain player through every spin.
    pub is_walked: bool,
    /// The steps of work that the sweep took.
    pub(super) work: usize,
}

impl SpinLaw {
    /// Makes a law of which only the combination table is known.
    pub fn of_table(combinations: Combinations) -> SpinLaw {
        SpinLaw { combinations: Some(combinations), ..SpinLaw::default() }
    }
}

/// Spins that the rules can't tell apart, unless they read `win`.
#[derive(Clone)]
pub(crate) struct Class {
    pub odds: Odds,
    pub tally: SpinCounts,
    /// What is paid, in bets, by the win rules that pay after a cascade.
    pub once: Ratio,
    /// The size of a unit of `pays`, in bets.
    pub unit: Ratio,
    pays: Rc<ClassPays>,
    /// The results of `law` so far.
    by_ladder: Rc<RefCell<Vec<LadderLaw>>>,
    chain_means: OnceCell<(Vec<f64>, f64)>,
}

/// A ladder and a first rung, with the unit and the law that they give.
type LadderLaw = (Ladder, u32, Ratio, Rc<Law>);

/// What is known of the pays of a class.
pub(super) enum ClassPays {
    /// Every chain is known, with its weight. `whole` says that the weights are exact whole numbers.
    Chains { chains: Vec<(Chain, f64)>, whole: bool },
    /// The joint law of the paylines or ways is out of reach, but not its moments.
    Moments(Rc<Law>),
}

impl Class {
    pub(super) fn new(odds: Odds, tally: SpinCounts, once: Ratio, unit: Ratio, pays: ClassPays) -> Class {
        Class { odds, tally, once, unit, pays: pays.into(), by_ladder: Rc::default(), chain_means: OnceCell::new() }
    }

    pub(super) fn of_chains(
        scenario: Odds,
        total: TotalWeight,
        tally: SpinCounts,
        once: Ratio,
        unit: Ratio,
        chains: Vec<(Chain, f64)>,
    ) -> Class {
        let odds = scenario * total.odds(chains.iter().map(|(_, weight)| weight).sum());
        Class::new(odds, tally, once, unit, ClassPays::Chains { chains, whole: total.whole })
    }

    /// Returns the class as it is in one case of the `on_land` rules, which has these odds and sets these variables.
    pub(super) fn in_case(&self, odds: Odds, set_vars: Vec<(usize, Value)>) -> Class {
        Class {
            odds: self.odds * odds,
            tally: SpinCounts { parts: Vec::new(), set_vars, ..self.tally.clone() },
            ..self.clone()
        }
    }

    /// Says whether the first board of a cascade won. That is the same for all of a class, unless `max_drops` is 0.
    pub fn has_chain(&self) -> bool {
        matches!(&*self.pays, ClassPays::Chains { chains, .. } if chains.iter().any(|(chain, _)| !chain.is_empty()))
    }

    /// Returns a cascade's mean pay in bets at each drop, and the chance that its last board still wins.
    pub fn chain_means(&self) -> Option<&(Vec<f64>, f64)> {
        let ClassPays::Chains { chains, .. } = &*self.pays else { return None };
        Some(self.chain_means.get_or_init(|| {
            let total: f64 = chains.iter().map(|(_, weight)| weight).sum();
            let mean = |of: &dyn Fn(&Chain) -> f64| {
                chains.iter().map(|(chain, weight)| weight * of(chain)).sum::<f64>() / total
            };
            let longest = chains.iter().map(|(chain, _)| chain.len()).max().unwrap_or(0);
            let by_drop = (0..longest)
                .map(|drop| self.unit.to_f64() * mean(&|chain| chain.get(drop).map_or(0.0, |&pay| pay as f64)));
            (by_drop.collect(), mean(&|chain| (chain.len() > self.tally.drops as usize).into()))
        }))
    }

    /// Returns the size of a unit in bets, and the law in such units of `Σᵢ chain[i] · ladder(rung + i)`.
    pub fn law(&self, ladder: &Ladder, rung: u32, budget: &mut Budget) -> Reach<(Ratio, Rc<Law>)> {
        let (chains, whole) = match &*self.pays {
            ClassPays::Moments(law) => return Ok((self.unit, law.clone())),
            ClassPays::Chains { chains, whole } => (chains, *whole),
        };
        if let Some((.., unit, law)) =
            self.by_ladder.borrow().iter().find(|known| known.1 == rung && known.0 == *ladder)
        {
            return Ok((*unit, law.clone()));
        }
        budget.spend(chains.len())?;
        let climb = || {
            let longest = chains.iter().map(|(chain, _)| chain.len() as u32).max()?;
            let rungs: Vec<Ratio> =
                (0..longest).map(|drop| ladder.multiplier(rung.checked_add(drop)?)).collect::<Option<_>>()?;
            let grain = rungs.iter().try_fold(Ratio::ONE, |grain, &rung| grain.gcd(rung))?;
            let rungs: Vec<u64> =
                rungs.iter().map(|rung| Some(rung.div(grain)?.numerator() as u64)).collect::<Option<_>>()?;
            let mut weights: BTreeMap<u64, f64> = BTreeMap::new();
            for (chain, weight) in chains {
                let pay = chain
                    .iter()
                    .zip(&rungs)
                    .try_fold(0u64, |sum, (pay, rung)| sum.checked_add(pay.checked_mul(*rung)?))?;
                *weights.entry(pay).or_default() += weight;
            }
            let sum = |of: fn(u64) -> u64| {
                weights.iter().map(|(&pay, &weight)| u128::from(of(pay)) * weight as u128).sum::<u128>()
            };
            let exact_mean = whole.then(|| RBig::from_parts(sum(|pay| pay).into(), sum(|_| 1).into()));
            Some((self.unit.mul(grain)?, Rc::new(Law::new(weights.into_iter().collect(), exact_mean))))
        };
        let (unit, law) = climb().ok_or_else(too_fine)?;
        self.by_ladder.borrow_mut().push((ladder.clone(), rung, unit, law.clone()));
        Ok((unit, law))
    }
}
