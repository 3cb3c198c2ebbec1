//! The law of one spin: the joint law of its pays and of what the rules read. It is taken before all multipliers, so
//! that one law serves every state of a visit.
//!
//! Lines, ways and scatters are counted by `reel_by_reel`. There `scenario` lists what each reel can show, `on_land`
//! runs the rules on that, `trackers` turns the win rules into automata, `residuals` merges those, `tally` adds up what
//! the rules read, and `sweep` runs them together. `moments` takes over where that has too many states, and `sticky`
//! where the sticky cells have. For cascades and clusters, `cycle` plays every spin instead.

mod automaton;
mod board_pay;
mod class;
mod column;
mod counts;
mod cycle;
mod key;
mod lister;
mod measures;
mod moments;
mod on_land;
mod open_tests;
mod reel_by_reel;
mod residuals;
mod scan;
mod scenario;
mod sticky;
mod sweep;
mod tally;
mod trackers;

pub(crate) use automaton::Combinations;
pub(crate) use class::{Class, SpinLaw};
pub(crate) use counts::SpinCounts;
pub use cycle::landings;
pub(crate) use key::LawRequest;
pub(crate) use sticky::{Spread, StickyReels, add_times};

use crate::effort::{Attempt, Budget, Obstacle, Reach};
use crate::liveness::{BoardInputs, Liveness};
use crate::support::ties_reels;
use counts::CountsWanted;
use key::{LawKey, tied_values};
use parsheet_model::{Slot, SpinStage, StageId};
use parsheet_play::plain::Kept;
use parsheet_play::simulate::Control;
use reel_by_reel::Sweeper;
use rustc_hash::FxHashMap;
use scenario::Scenario;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The laws found so far. They don't depend on ladders or on the cap, so a game shares them with its copies that have
/// none.
pub(crate) struct Laws {
    effort: f64,
    pub only_means: bool,
    /// For each stage, its sweeps, and its allowance for playing every spin, counted in spins of a kernel.
    work: FxHashMap<StageId, (Sweeper, f64)>,
    known: FxHashMap<(LawKey, Kept), Reach<Rc<SpinLaw>>>,
}

impl Laws {
    /// With `only_means`, no sweep seeks the joint law, the mean squares or the hit rates.
    pub fn new(effort: f64, only_means: bool) -> Laws {
        Laws { effort, only_means, work: FxHashMap::default(), known: FxHashMap::default() }
    }

    fn work(&mut self, id: StageId) -> &mut (Sweeper, f64) {
        self.work.entry(id).or_insert_with(|| (Sweeper::new(self.effort, self.only_means), 1e9 * self.effort))
    }

    /// Gives a stage its budgets again, for a try at a smaller question.
    pub fn start_again(&mut self, id: StageId) {
        self.work.remove(&id);
    }

    /// Returns the law of a spin that starts with the sticky cells `kept`. It is derived only once.
    pub fn of_spin(&mut self, request: &LawRequest, kept: &Kept, control: &Control) -> Attempt<Rc<SpinLaw>> {
        let key = (LawKey::new(request)?, kept.clone());
        if !self.known.contains_key(&key) {
            let law = match self.derive(request.liveness.slot, &key.0, kept, control) {
                Err(Obstacle::OutOfReach(_, reason)) => Err(reason),
                law => Ok(law?.into()),
            };
            self.known.insert(key.clone(), law);
        }
        Ok(self.known[&key].clone()?)
    }

    /// Plays the whole cycle where it must, and else sweeps the reels of each scenario.
    fn derive(&mut self, slot: &Slot, terms: &LawKey, kept: &Kept, control: &Control) -> Attempt<SpinLaw> {
        let (as_written, slot) = (&*slot.on_grid_of(terms.id), &*terms.slot(slot)?);
        let (sweeper, allowance) = self.work(terms.id);
        if ties_reels(slot, slot.stages[terms.id].as_spin().expect("only spin stages spin")) {
            return cycle::enumerate(slot, terms, kept, allowance, control);
        }
        let (mut classes, mut combinations) = (Vec::new(), Combinations::new());
        let before = sweeper.reels.left() + sweeper.joint.left();
        for scenario in Scenario::all(slot, terms, kept, &mut sweeper.reels)? {
            sweeper.reels.require(!control.is_cancelled())?;
            classes.extend(sweeper.classes((slot, as_written), terms, &scenario, &mut combinations)?);
        }
        let work = before - sweeper.reels.left() - sweeper.joint.left();
        Ok(SpinLaw { classes, combinations: Some(combinations), work, ..SpinLaw::default() })
    }

    /// Says whether sticky cells can be afforded. Each way in which they can lie needs a law of its own, which takes
    /// about the work of the first. A reel can come to any union of the sets of cells that stick in one spin.
    pub fn can_follow_sticking(&self, first: &SpinLaw) -> bool {
        let mut by_reel: BTreeMap<u8, BTreeSet<u16>> = BTreeMap::new();
        for on_reel in
            first.classes.iter().flat_map(|class| class.tally.kept.chunk_by(|one, other| one.reel == other.reel))
        {
            let rows = on_reel.iter().fold(0, |rows, cell| rows | 1 << cell.row);
            let unions = by_reel.entry(on_reel[0].reel).or_insert_with(|| [0].into());
            if !unions.contains(&rows) {
                unions.extend(unions.iter().map(|known| known | rows).collect::<Vec<_>>());
            }
        }
        let ways: f64 = by_reel.values().map(|unions| unions.len() as f64).product();
        by_reel.is_empty() || first.work as f64 * ways <= 5e8 * self.effort
    }

    /// Returns just the combination table of each spin of a visit. Linearity gives that even where the cells that stick
    /// are too many to follow.
    pub fn means_in_turn(&self, slot: &Slot, id: StageId, spins: u32) -> Option<Vec<Combinations>> {
        let (slot, mut sweeper) = (&*slot.on_grid_of(id), Sweeper::new(self.effort, true));
        let stage = with_plain_means(slot, id).filter(|_| spins <= 1000)?;
        let tied = tied_values(slot, stage, &BoardInputs::default(), &[])?;
        let scenarios = Scenario::in_turn(slot, stage, &tied, spins, &mut sweeper.reels).ok()??;
        let table = |scenario: &Scenario| {
            let (trackers, mut rows) =
                (trackers::of_stage(slot, stage, scenario, &mut sweeper.reels).ok()?, Combinations::new());
            sweeper.add_combinations(scenario, &trackers, &CountsWanted::default(), |_| Ok(1.0), &mut rows).ok()?;
            Some(rows)
        };
        scenarios.iter().map(table).collect()
    }

    /// Returns the stage's reels with all the ways in which their cells can stick, for a visit whose rules read counts.
    pub fn sticky_reels(liveness: &Liveness, id: StageId, budget: &mut Budget) -> Option<StickyReels> {
        let (slot, inputs) = (&*liveness.slot.on_grid_of(id), &liveness.stage(id).spin);
        let stage = with_plain_means(slot, id)?;
        let tied = tied_values(slot, stage, inputs, &[])?;
        let stuck = Scenario::by_sticking(slot, stage, &tied, budget).ok()??;
        let spec = CountsWanted::new(liveness, inputs, &[], tied).with_tests(liveness, id, inputs, None);
        StickyReels::new(slot, stage, &spec, stuck, budget).ok()
    }

    /// Returns the combination table of a first spin, where each spin counts by the `weight` of its tally.
    pub fn weighted_combinations(
        &mut self,
        request: &LawRequest,
        mut weight: impl FnMut(&SpinCounts) -> Attempt<f64>,
    ) -> Attempt<Combinations> {
        let terms = LawKey::new(request)?;
        let (slot, (sweeper, _)) = (&*terms.slot(request.liveness.slot)?, self.work(request.id));
        let stage = slot.stages[request.id].as_spin().expect("only spin stages spin");
        let mut combinations = Combinations::new();
        for scenario in Scenario::all(slot, &terms, &Kept::default(), &mut sweeper.reels)? {
            let trackers = trackers::of_stage(slot, stage, &scenario, &mut sweeper.reels)?;
            sweeper.add_combinations(&scenario, &trackers, &terms.spec, &mut weight, &mut combinations)?;
        }
        Ok(combinations)
    }
}

/// Returns the stage if the mean of its spin is the sum of its trackers' means, times its `multiplier`.
fn with_plain_means(slot: &Slot, id: StageId) -> Option<&SpinStage> {
    slot.stages[id].as_spin().filter(|stage| {
        !ties_reels(slot, stage)
            && !stage.reels.weights.vary()
            && stage.final_multiplier.is_none()
            && stage.credit_wins
            && stage.pay_first.is_empty()
            && stage.on_land.is_empty()
            && stage.wins.iter().all(|&rule| slot.win_rules[rule].multiplied)
    })
}
