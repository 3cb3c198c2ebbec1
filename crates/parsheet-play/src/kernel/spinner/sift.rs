//! A pool of natural spins, sorted by what they come to, from which the source of chance picks. That bends a spin as a
//! whole, which no bending of single reels can do for a long cascade.

use super::{KernelSpinner, showing};
use crate::kernel::Stops;
use crate::kernel::screen::{AHEAD, Wanted};
use crate::kernel::settle::Start;
use crate::{Chance, Rng, SpinClass};

const POOL: usize = 1 << 17;

/// Whatever fixes a spin.
#[derive(Clone)]
enum Seed {
    Stops(Stops),
    Picks(Rng),
}

#[derive(Default)]
pub(super) struct Pool {
    /// With the number of spins in each.
    classes: Vec<(SpinClass, u32)>,
    seeds: Vec<Vec<Seed>>,
}

impl KernelSpinner<'_> {
    /// Leaves the spin that is picked in the window, and says whether a rule may fire on it.
    pub(super) fn sift(&mut self, rng: Rng, first: bool, chance: &mut impl Chance) -> bool {
        if self.pool.classes.is_empty() {
            self.fill_pool(rng);
        }
        let (class, spin) = chance.sift(self.id, &self.pool.classes);
        match self.pool.seeds[class][spin as usize].clone() {
            Seed::Stops(stops) => self.kernel.run(Start::Stops(&stops), &self.guard, &mut self.window),
            Seed::Picks(mut rng) => self.spin_by_picks(first, &mut rng),
        }
    }

    fn fill_pool(&mut self, mut rng: Rng) {
        let (mut by_class, kept) = (vec![Vec::new(); SpinClass::COUNT], self.kept.clone());
        for spin in (0..POOL).map(|spin| spin % AHEAD) {
            if !self.kernel.stops_fix_spin {
                // A generator of its own, since cells that have stuck change how many choices a spin takes.
                let seed = Rng::new(rng.word(), rng.word(), 0);
                let rules_may_fire = self.spin_by_picks(true, &mut seed.clone());
                by_class[self.class(rules_may_fire).index()].push(Seed::Picks(seed));
                continue;
            } else if spin == 0 {
                self.kernel.draw_ahead(&mut rng, &self.guard, Wanted::Wins, &mut self.ahead);
            }
            let stops = self.ahead.stops(spin);
            let class = if self.ahead.loud[spin] == 0 {
                SpinClass::new(self.ahead.wins[spin].into(), false, 0)
            } else {
                let rules_may_fire = self.kernel.run(Start::Stops(&stops), &self.guard, &mut self.window);
                self.class(rules_may_fire)
            };
            by_class[class.index()].push(Seed::Stops(stops));
        }
        (self.ahead.next, self.kept) = (AHEAD, kept);
        let filled = SpinClass::all().zip(by_class).filter(|(_, seeds)| !seeds.is_empty());
        (self.pool.classes, self.pool.seeds) =
            filled.map(|(class, seeds)| ((class, seeds.len() as u32), seeds)).unzip();
    }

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
