//! Chance with its odds bent, site by site.

use parsheet_model::Weights;
use parsheet_play::{Chance, Rng, Site};
use rustc_hash::FxHashMap;

/// Bent retriggers might never end, so a round this long goes on with true odds.
const MOST_BENT_CHOICES: u32 = 20_000;
/// The share of a pilot's choices that are made evenly, so that it meets even the rarest entry of a table.
const EXPLORING: f64 = 0.01;

pub(super) type Tilts = FxHashMap<Site, Tilt>;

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

pub(super) type Choices = FxHashMap<Site, Chosen>;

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
    /// The tries at a mode's `given` are left as they are, since they have no weight that can be known.
    conditioning: bool,
    /// Where to note each choice, and with what weight.
    pub notes: Option<(&'a mut Choices, f64)>,
}

impl<'a> Tilted<'a> {
    pub fn new(tilts: &'a Tilts, rng: Rng, explores: bool) -> Tilted<'a> {
        Tilted { tilts, rng, explores, weight: 1.0, bent: 0, conditioning: false, notes: None }
    }

    pub fn start_round(&mut self) {
        (self.weight, self.bent, self.conditioning) = (1.0, 0, false);
    }
}

impl Chance for Tilted<'_> {
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        let entries = weights.as_slice();
        if entries.len() == 1 || self.conditioning || self.bent == MOST_BENT_CHOICES {
            return self.rng.pick(site, weights);
        }
        self.bent += 1;
        let tilt = self.tilts.get(&site).or_else(|| self.tilts.get(&site.family()?));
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
                let chosen = choices.entry(site).or_insert_with(unchosen);
                chosen.entries[entry].1 += *weight;
                chosen.squares += weight.powi(2);
            }
        }
        entry
    }

    fn bulk(&mut self) -> Option<&mut Rng> {
        self.conditioning.then_some(&mut self.rng)
    }

    fn conditioning(&mut self, on: bool) {
        self.conditioning = on;
    }
}
