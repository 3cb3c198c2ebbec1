//! The law of one spin: the joint law of its pays and of what the rules read. It is taken before all multipliers, so
//! that one law serves every state of a visit.
//!
//! Lines, ways and scatters are counted reel by reel. `scenario` lists what each reel can show, `trackers` turns the
//! win rules into automata, `residuals` merges those, `tally` adds up what the rules read, and `sweep` runs them
//! together. `moments` takes over where that has too many states. For cascades, clusters and rules that read `hits`,
//! `cycle` plays every spin instead.

mod automaton;
mod board_rules;
mod column;
mod counts;
mod cycle;
mod key;
mod moments;
mod residuals;
mod scan;
mod scenario;
mod sweep;
mod tally;
mod trackers;

use crate::effort::{Attempt, Budget, Obstacle, Reach, too_fine};
use crate::grammar::Law;
use crate::liveness::{BoardInputs, Liveness};
use crate::odds::Odds;
use crate::support::ties_reels;
pub(crate) use automaton::Combinations;
pub(crate) use counts::SpinCounts;
pub use cycle::landings;
use dashu_ratio::RBig;
pub(crate) use key::LawRequest;
use key::{LawKey, tied_values};
use parsheet_model::{Ladder, Ratio, Slot, StageId};
use parsheet_play::plain::Kept;
use parsheet_play::simulate::Control;
use residuals::Residuals;
use rustc_hash::FxHashMap;
use scenario::Scenario;
use scenario::TotalWeight;
use smallvec::SmallVec;
use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};
use tally::Tallies;

/// What the cascading rules pay on each board that wins. Without a cascade, the spin's win is the only entry.
pub(crate) type Chain = SmallVec<[u64; 4]>;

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
    work: usize,
}

/// Spins that the rules can't tell apart, unless they read `win`.
pub(crate) struct Class {
    pub odds: Odds,
    pub tally: SpinCounts,
    /// What is paid, in bets, by the win rules that pay after a cascade.
    pub once: Ratio,
    /// The size of a unit of `pays`, in bets.
    pub unit: Ratio,
    pub pays: ClassPays,
    /// The results of `law` so far.
    by_ladder: RefCell<Vec<LadderLaw>>,
    chain_means: OnceCell<(Vec<f64>, f64)>,
}

/// A ladder and a first rung, with the unit and the law that they give.
type LadderLaw = (Ladder, u32, Ratio, Rc<Law>);

/// What is known of the pays of a class.
pub(crate) enum ClassPays {
    /// Every chain is known, with its weight. `whole` says that the weights are exact whole numbers.
    Chains { chains: Vec<(Chain, f64)>, whole: bool },
    /// The joint law of the paylines or ways is out of reach, but not its moments.
    Moments(Rc<Law>),
}

impl Class {
    fn new(odds: Odds, tally: SpinCounts, once: Ratio, unit: Ratio, pays: ClassPays) -> Class {
        Class { odds, tally, once, unit, pays, by_ladder: RefCell::default(), chain_means: OnceCell::new() }
    }

    fn of_chains(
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

    /// Says whether the first board of a cascade won. That is the same for all of a class, unless `max_drops` is 0.
    pub fn has_chain(&self) -> bool {
        matches!(&self.pays, ClassPays::Chains { chains, .. } if chains.iter().any(|(chain, _)| !chain.is_empty()))
    }

    /// Returns a cascade's mean pay in bets at each drop, and the chance that its last board still wins.
    pub fn chain_means(&self) -> Option<&(Vec<f64>, f64)> {
        let ClassPays::Chains { chains, .. } = &self.pays else { return None };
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
        let (chains, whole) = match &self.pays {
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

/// The work that is left for each level of detail in one stage.
struct Budgets {
    /// The steps for listing columns and building automata.
    reels: Budget,
    /// The steps for the joint law. The next three are for the means, mean squares and hit rates that stand in for it.
    joint: Budget,
    means: Budget,
    squares: Budget,
    hits: Budget,
    /// The allowance for playing every spin, counted in spins of a kernel.
    cycle: f64,
}

/// The laws found so far. They don't depend on ladders, so a game shares them with its copy that has none.
pub(crate) struct Laws<'a> {
    slot: &'a Slot,
    effort: f64,
    only_means: bool,
    budgets: FxHashMap<StageId, Budgets>,
    known: FxHashMap<(LawKey, Kept), Reach<Rc<SpinLaw>>>,
}

impl<'a> Laws<'a> {
    pub fn new(slot: &'a Slot, effort: f64) -> Laws<'a> {
        Laws { slot, effort, only_means: false, budgets: FxHashMap::default(), known: FxHashMap::default() }
    }

    /// Makes laws that have no budget for the joint law, the mean squares or the hit rates of a sweep.
    pub fn of_means(slot: &'a Slot, effort: f64) -> Laws<'a> {
        Laws { only_means: true, ..Laws::new(slot, effort) }
    }

    fn budgets(&mut self, id: StageId) -> &mut Budgets {
        let budget = |steps: f64| Budget::new(steps * self.effort, "its spin has too many states, even reel by reel");
        let beyond_means = |steps: f64| budget(if self.only_means { 0.0 } else { steps });
        self.budgets.entry(id).or_insert_with(|| Budgets {
            reels: budget(3e8),
            joint: beyond_means(2e8),
            means: budget(2e8),
            squares: beyond_means(1e8),
            hits: beyond_means(5e7),
            cycle: 1e9 * self.effort,
        })
    }

    /// Returns the law of a spin that starts with the sticky cells `kept`. It is derived only once.
    pub fn of_spin(
        &mut self,
        request: &LawRequest,
        kept: &Kept,
        liveness: &Liveness,
        control: &Control,
    ) -> Attempt<Rc<SpinLaw>> {
        let key = (LawKey::new(self.slot, request, liveness)?, kept.clone());
        if !self.known.contains_key(&key) {
            let law = match self.derive(&key.0, kept, control) {
                Err(Obstacle::OutOfReach(_, reason)) => Err(reason),
                law => Ok(law?.into()),
            };
            self.known.insert(key.clone(), law);
        }
        Ok(self.known[&key].clone()?)
    }

    /// Plays the whole cycle where it must, and else sweeps the reels of each scenario.
    fn derive(&mut self, terms: &LawKey, kept: &Kept, control: &Control) -> Attempt<SpinLaw> {
        let (LawKey { id, spec, .. }, slot) = (terms, &*terms.slot(self.slot)?);
        let (stage, budgets) = (slot.stages[*id].as_spin().expect("only spin stages spin"), self.budgets(*id));
        if ties_reels(slot, stage) || !spec.hits.is_empty() {
            return cycle::enumerate(slot, *id, spec, kept, &mut budgets.cycle, control);
        }
        let (mut law, mut combinations) = (SpinLaw::default(), Combinations::new());
        let before = budgets.reels.left() + budgets.joint.left();
        for scenario in Scenario::all(slot, terms, kept, &mut budgets.reels)? {
            let trackers = trackers::of_stage(slot, stage, &scenario, &mut budgets.reels)?;
            let (residuals, tallies) =
                (Residuals::new(&trackers, &mut budgets.reels)?, Tallies::new(spec, &scenario, &mut budgets.reels)?);
            trackers.iter().for_each(|tracker| tracker.add_combinations(&scenario, None, &mut combinations));
            law.classes.extend(match sweep::joint_law(&scenario, &residuals, &tallies, &mut budgets.joint) {
                Ok(classes) => classes,
                Err(_) => {
                    budgets.joint = Budget::new(0.0, "");
                    moments::classes(&scenario, &residuals, &tallies, budgets)?
                }
            });
        }
        Ok(SpinLaw {
            combinations: Some(combinations),
            work: before - budgets.reels.left() - budgets.joint.left(),
            ..law
        })
    }

    /// Says whether sticky cells can be afforded. Each subset of the cells that can stick needs a law of its own, so
    /// the work is about that of the first law times `2^cells`.
    pub fn can_follow_sticking(&self, first: &SpinLaw) -> bool {
        let cells: std::collections::BTreeSet<_> =
            first.classes.iter().flat_map(|class| &class.tally.kept).map(|cell| (cell.reel, cell.row)).collect();
        cells.is_empty() || first.work as f64 * (cells.len() as f64).exp2() <= 5e8 * self.effort
    }

    /// Returns just the combination table of each spin of a visit. Linearity gives that even where the cells that stick
    /// are too many to follow.
    pub fn means_in_turn(&self, id: StageId, spins: u32) -> Option<Vec<SpinLaw>> {
        let (slot, budget) = (&*self.slot.on_grid_of(id), &mut Budget::new(2e8 * self.effort, ""));
        let stage = slot.stages[id].as_spin().filter(|stage| !ties_reels(slot, stage) && spins <= 1000)?;
        let is_plain = stage.credit_wins
            && stage.pay_first.is_empty()
            && stage.wins.iter().all(|&rule| slot.win_rules[rule].multiplied);
        let tied = if is_plain { tied_values(slot, stage, &BoardInputs::default())? } else { return None };
        let scenarios = Scenario::in_turn(slot, stage, &tied, spins, budget).ok()??;
        let law = |scenario: &Scenario| {
            let (trackers, mut rows) = (trackers::of_stage(slot, stage, scenario, budget).ok()?, Combinations::new());
            trackers.iter().for_each(|tracker| tracker.add_combinations(scenario, None, &mut rows));
            Some(SpinLaw { combinations: Some(rows), ..SpinLaw::default() })
        };
        scenarios.iter().map(law).collect()
    }

    /// Returns the combination table of a first spin, where each spin counts by the `weight` of its tally.
    pub fn weighted_combinations(
        &mut self,
        request: &LawRequest,
        liveness: &Liveness,
        mut weight: impl FnMut(&SpinCounts) -> Attempt<f64>,
    ) -> Attempt<Combinations> {
        let terms = LawKey::new(self.slot, request, liveness)?;
        let slot = &*terms.slot(self.slot)?;
        let stage = slot.stages[request.id].as_spin().expect("only spin stages spin");
        let budget = &mut self.budgets(request.id).reels;
        let mut combinations = Combinations::new();
        for scenario in Scenario::all(slot, &terms, &Kept::default(), budget)? {
            let tallies = Tallies::new(&terms.spec, &scenario, budget)?;
            let ahead = tallies.ahead(&scenario, tallies.ends.iter().map(&mut weight).collect::<Attempt<_>>()?);
            for tracker in trackers::of_stage(slot, stage, &scenario, budget)? {
                budget.spend(tracker.automaton.size() * tallies.ends.len())?;
                tracker.add_combinations(&scenario, Some((&tallies, &ahead)), &mut combinations);
            }
        }
        Ok(combinations)
    }
}
