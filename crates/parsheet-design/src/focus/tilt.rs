//! Chance with its odds bent, site by site.

use parsheet_model::{Ratio, StageId, Weights};
use parsheet_play::{Chance, Rng, Site, SpinClass};
use rustc_hash::FxHashMap;

/// Bent retriggers might never end, so a round this long goes on with true odds.
const MOST_BENT_CHOICES: u32 = 20_000;
/// The share of a pilot's choices that are made evenly, so that it meets even the rarest entry of a table.
const EXPLORING: f64 = 0.01;

/// A sifted spin counts as so many choices.
const CHOICES_IN_SPIN: u32 = 100;

/// A stage, and how many sixths of the aim the round has won.
pub(super) type Situation = (StageId, u8);

#[derive(Default)]
pub(super) struct Tilts {
    pub sites: FxHashMap<Site, Tilt>,
    /// Set if spins are sifted as wholes, rather than bent reel by reel: the win that is aimed for, in ticks.
    pub sifts_for: Option<f64>,
    /// By class: how much a spin is favoured.
    pub favours: FxHashMap<Situation, Vec<f64>>,
}

#[derive(Clone)]
pub(super) struct Tilt {
    /// By entry: its bent chance, and the sum of those up to it.
    pub chances: Vec<f64>,
    ends: Vec<f64>,
    last: usize,
}

impl Tilt {
    /// From chances that add up to 1.
    pub fn new(chances: Vec<f64>) -> Tilt {
        let ends = chances.iter().scan(0.0, |sum, chance| Some(*sum + chance).inspect(|end| *sum = *end)).collect();
        Tilt { last: chances.iter().rposition(|&chance| chance > 0.0).unwrap_or(0), chances, ends }
    }
}

#[derive(Default)]
pub(super) struct Choices {
    pub sites: FxHashMap<Site, Chosen>,
    /// By class: the spins on offer, and those that were played.
    pub classes: FxHashMap<Situation, Vec<(f64, f64)>>,
}

/// The choices at one site, each counted by its round's weight.
#[derive(Clone)]
pub(super) struct Chosen {
    /// By entry: its true chance, and the sum of the weights.
    pub entries: Vec<(f64, f64)>,
    pub squares: f64,
}

pub(super) struct Tilted<'a> {
    tilts: &'a Tilts,
    pub rng: Rng,
    explores: bool,
    /// The round's true chance over its bent one.
    pub weight: f64,
    bent: u32,
    sixths: u8,
    pool_seed: u64,
    /// The spins of the pools that this round has played, and by class those left in the latest pool.
    taken: Vec<(StageId, usize, u32)>,
    left: Vec<f64>,
    /// The tries at a mode's `given` are left as they are, since they have no weight that can be known.
    conditioning: bool,
    /// Where to note each choice, and with what weight.
    pub notes: Option<(&'a mut Choices, f64)>,
}

impl<'a> Tilted<'a> {
    pub fn new(tilts: &'a Tilts, mut rng: Rng, explores: bool) -> Tilted<'a> {
        let (pool_seed, taken, left) = (rng.below(u64::MAX), Vec::new(), Vec::new());
        Tilted {
            tilts,
            rng,
            explores,
            weight: 1.0,
            bent: 0,
            sixths: 0,
            pool_seed,
            taken,
            left,
            conditioning: false,
            notes: None,
        }
    }

    pub fn start_round(&mut self) {
        self.taken.clear();
        (self.weight, self.bent, self.conditioning) = (1.0, 0, false);
    }
}

impl Chance for Tilted<'_> {
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        let entries = weights.as_slice();
        if entries.len() == 1 || self.conditioning || self.bent >= MOST_BENT_CHOICES {
            return self.rng.pick(site, weights);
        }
        self.bent += 1;
        let tilt = self.tilts.sites.get(&site).or_else(|| self.tilts.sites.get(&site.family()?));
        let possible = || (0..entries.len()).filter(|&entry| entries[entry] > 0);
        let exploring = if self.explores && !matches!(site, Site::Stop { .. }) { EXPLORING } else { 0.0 };
        let options = if exploring > 0.0 { possible().count() } else { 1 };
        let entry = match tilt {
            _ if exploring > 0.0 && self.rng.unit() < exploring => {
                possible().nth(self.rng.below(options as u64) as usize).unwrap_or(0)
            }
            Some(tilt) => {
                let ticket = self.rng.unit();
                tilt.ends.partition_point(|&end| end <= ticket).min(tilt.last)
            }
            None => self.rng.pick(site, weights),
        };
        if tilt.is_some() || exploring > 0.0 {
            let bent = tilt.map_or_else(|| weights.chance(entry), |tilt| tilt.chances[entry]);
            self.weight *= weights.chance(entry) / ((1.0 - exploring) * bent + exploring / options as f64);
        }
        if let Some((choices, weight)) = &mut self.notes {
            for site in [site].into_iter().chain(site.family()) {
                let unchosen = || Chosen {
                    entries: (0..entries.len()).map(|entry| (weights.chance(entry), 0.0)).collect(),
                    squares: 0.0,
                };
                let chosen = choices.sites.entry(site).or_insert_with(unchosen);
                chosen.entries[entry].1 += *weight;
                chosen.squares += weight.powi(2);
            }
        }
        entry
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.rng.below(bound)
    }

    fn bulk(&mut self) -> Option<&mut Rng> {
        self.conditioning.then_some(&mut self.rng)
    }

    fn won_so_far(&mut self, ticks: Ratio) {
        self.sixths = self.tilts.sifts_for.map_or(0, |aim| (6.0 * ticks.to_f64() / aim).min(6.0) as u8);
    }

    fn sifter(&mut self, stage: StageId) -> Option<Rng> {
        let sifts = self.tilts.sifts_for.is_some() && !self.conditioning && self.bent < MOST_BENT_CHOICES;
        sifts.then(|| Rng::new(self.pool_seed, stage as u64, 0))
    }

    /// A round takes no spin twice, so its spins are independent natural ones, and the weight is unbiased.
    fn sift(&mut self, stage: StageId, pool: &[(SpinClass, u32)]) -> (usize, u32) {
        let favours = (0..=self.sixths).rev().find_map(|sixths| self.tilts.favours.get(&(stage, sixths)));
        let favour = |class: usize| favours.map_or(1.0, |favours| favours[pool[class].0.index()]);
        self.left.clear();
        self.left.extend(pool.iter().map(|&(_, spins)| f64::from(spins)));
        self.taken.iter().filter(|taken| taken.0 == stage).for_each(|taken| self.left[taken.1] -= 1.0);
        let (spins, total) = self
            .left
            .iter()
            .enumerate()
            .fold((0.0, 0.0), |sums, (class, left)| (sums.0 + left, sums.1 + left * favour(class)));
        let (mut ticket, mut class) = (self.rng.unit() * total, 0);
        for (at, left) in self.left.iter().enumerate().filter(|(_, left)| **left > 0.0) {
            (class, ticket) = (at, ticket - left * favour(at));
            if ticket < 0.0 {
                break;
            }
        }
        let mut draws = std::iter::repeat_with(|| self.rng.below(pool[class].1.into()) as u32);
        let spin = draws.find(|&spin| !self.taken.contains(&(stage, class, spin))).expect("the draws never end");
        self.taken.push((stage, class, spin));
        (self.weight, self.bent) = (self.weight * total / spins / favour(class), self.bent + CHOICES_IN_SPIN);
        if let Some((choices, weight)) = &mut self.notes {
            let classes =
                choices.classes.entry((stage, self.sixths)).or_insert_with(|| vec![(0.0, 0.0); SpinClass::COUNT]);
            pool.iter().for_each(|&(class, spins)| classes[class.index()].0 += *weight * f64::from(spins));
            classes[pool[class].0.index()].1 += *weight;
        }
        (class, spin)
    }

    fn conditioning(&mut self, on: bool) {
        self.conditioning = on;
    }
}
