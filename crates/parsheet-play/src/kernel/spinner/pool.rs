//! A pool of natural spins, sorted into classes by their result, from which the source of chance picks.
//!
//! Picking from the pool tilts the odds of a spin as a whole. No tilt of single reels can do that for a long cascade.

use super::{KernelSpinner, showing};
use crate::kernel::Stops;
use crate::kernel::batch::Wanted;
use crate::kernel::boards::BATCH_SPINS;
use crate::kernel::single_spin::FirstBoard;
use crate::{Chance, Rng, SpinClass};

/// The number of spins in a pool.
const POOL: usize = 1 << 17;

/// What is needed to play one spin again: its stops, or the generator of its choices.
#[derive(Clone)]
enum SpinSeed {
    Stops(Stops),
    Picks(Rng),
}

#[derive(Default)]
pub(super) struct Pool {
    /// The classes that occur in the pool, each with its number of spins.
    classes: Vec<(SpinClass, u32)>,
    /// The spins of each of those classes.
    seeds: Vec<Vec<SpinSeed>>,
}

impl KernelSpinner<'_> {
    /// Leaves the spin that is picked in the window, and says whether a rule may fire on it.
    pub(super) fn spin_from_pool(&mut self, rng: Rng, first: bool, chance: &mut impl Chance) -> bool {
        if self.pool.classes.is_empty() {
            self.fill_pool(rng);
        }
        let (class, spin) = chance.pick_from_pool(self.id, &self.pool.classes);
        match self.pool.seeds[class][spin as usize].clone() {
            SpinSeed::Stops(stops) => self.kernel.run(FirstBoard::Stops(&stops), &self.thresholds, &mut self.window),
            SpinSeed::Picks(mut rng) => self.spin_by_picks(first, &mut rng),
        }
    }

    fn fill_pool(&mut self, mut rng: Rng) {
        let (mut by_class, kept) = (vec![Vec::new(); SpinClass::COUNT], self.kept.clone());
        for spin in (0..POOL).map(|spin| spin % BATCH_SPINS) {
            if !self.kernel.stops_fix_spin {
                // Each spin has its own generator, since cells that have stuck change how many choices a spin takes.
                let seed = Rng::new(rng.word(), rng.word(), 0);
                let rules_may_fire = self.spin_by_picks(true, &mut seed.clone());
                by_class[self.class(rules_may_fire).index()].push(SpinSeed::Picks(seed));
                continue;
            } else if spin == 0 {
                self.kernel.draw_batch(&mut rng, &self.thresholds, Wanted::Wins, &mut self.batch);
            }
            let stops = self.batch.stops(spin);
            let class = if self.batch.flags[spin] == 0 {
                SpinClass::new(self.batch.wins[spin].into(), false, 0)
            } else {
                let rules_may_fire = self.kernel.run(FirstBoard::Stops(&stops), &self.thresholds, &mut self.window);
                self.class(rules_may_fire)
            };
            by_class[class.index()].push(SpinSeed::Stops(stops));
        }
        (self.batch.next, self.kept) = (BATCH_SPINS, kept);
        let filled = SpinClass::all().zip(by_class).filter(|(_, seeds)| !seeds.is_empty());
        (self.pool.classes, self.pool.seeds) =
            filled.map(|(class, seeds)| ((class, seeds.len() as u32), seeds)).unzip();
    }

    /// Returns the class of the spin in the window.
    fn class(&self, rules_may_fire: bool) -> SpinClass {
        let (window, cascade) = (&self.window, self.stage.cascade.as_ref());
        let rung = |drop: u32| {
            cascade.and_then(|cascade| cascade.ladder.multiplier(drop)).map_or(1, |rung| rung.ceil() as u64)
        };
        let grains = window
            .chain
            .iter()
            .zip(0..)
            .fold(window.once, |sum, (pay, drop)| sum.saturating_add(pay.saturating_mul(rung(drop))));
        let valued = self.valued.iter().filter(|_| rules_may_fire || !window.chain.is_empty());
        let cells = valued.flat_map(|&symbol| {
            window.columns[..self.kernel.reels].iter().map(move |&column| showing(column, symbol).count_ones() / 8)
        });
        SpinClass::new(grains, rules_may_fire, cells.sum())
    }
}
