//! Bent odds, and the record of choices from which they are learnt.

use parsheet_model::StageId;
use parsheet_play::Site;
use rustc_hash::FxHashMap;

/// A kind of choice that has bent odds of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub site: Site,
    /// It is in the spin that must meet a mode's `given`.
    pub is_given: bool,
    /// Its true odds change in play, as those of a deck do.
    pub varies: bool,
}

impl Place {
    pub fn family(self) -> Option<Place> {
        Some(Place { site: self.site.family()?, ..self })
    }
}

/// A stage, and how many sixths of the aim the round has won.
pub(super) type Situation = (StageId, u8);

/// One set of bent odds. Whatever it doesn't mention keeps its true odds.
#[derive(Default)]
pub(super) struct Tilts {
    pub sites: FxHashMap<Place, Tilt>,
    /// The win in ticks against which a round's situation is judged.
    pub aim: f64,
    /// By class: how much a spin of a pool is favoured.
    pub favours: FxHashMap<Situation, Vec<f64>>,
}

impl Tilts {
    pub fn at(&self, place: Place) -> Option<&Tilt> {
        self.sites.get(&place).or_else(|| self.sites.get(&place.family()?))
    }

    pub fn sixths(&self, won: f64) -> u8 {
        if self.aim > 0.0 { (6.0 * won / self.aim).min(6.0) as u8 } else { 0 }
    }

    pub fn favours_at(&self, (stage, sixths): Situation) -> Option<&Vec<f64>> {
        (0..=sixths).rev().find_map(|sixths| self.favours.get(&(stage, sixths)))
    }
}

pub(super) struct Tilt {
    /// By entry: its bent chance, and that over its true chance.
    pub chances: Vec<f64>,
    pub favours: Vec<f64>,
    /// By entry: the sum of the bent chances up to it.
    ends: Vec<f64>,
    last: usize,
}

impl Tilt {
    /// Both lists add up to 1.
    pub fn new(chances: Vec<f64>, natural: &[f64]) -> Tilt {
        let ends = chances.iter().scan(0.0, |sum, chance| Some(*sum + chance).inspect(|end| *sum = *end)).collect();
        let favour = |(bent, &natural): (&f64, &f64)| if natural > 0.0 { bent / natural } else { 1.0 };
        let favours = chances.iter().zip(natural).map(favour).collect();
        Tilt { last: chances.iter().rposition(|&chance| chance > 0.0).unwrap_or(0), chances, favours, ends }
    }

    /// The entry that holds a ticket from 0 to 1.
    pub fn owner(&self, ticket: f64) -> usize {
        self.ends.partition_point(|&end| end <= ticket).min(self.last)
    }
}

#[derive(Default)]
pub(super) struct Choices {
    pub sites: FxHashMap<Place, Chosen>,
    /// By class: the spins on offer, and those that were played.
    pub classes: FxHashMap<Situation, Vec<(f64, f64)>>,
}

/// The choices at one place, each counted by its round's weight.
pub(super) struct Chosen {
    /// By entry: a number in proportion to its true chance, and the sum of the weights.
    pub entries: Vec<(f64, f64)>,
    pub squares: f64,
}

impl Choices {
    pub fn note(&mut self, place: Place, odds: &[u64], entry: usize, weight: f64) {
        let unchosen = || {
            let offered = |&odds: &u64| (if place.varies { 0.0 } else { odds as f64 }, 0.0);
            Chosen { entries: odds.iter().map(offered).collect(), squares: 0.0 }
        };
        let chosen = self.sites.entry(place).or_insert_with(unchosen);
        if place.varies {
            let total = odds.iter().sum::<u64>() as f64;
            chosen.entries.iter_mut().zip(odds).for_each(|(sums, &odds)| sums.0 += weight * odds as f64 / total);
        }
        chosen.entries[entry].1 += weight;
        chosen.squares += weight * weight;
    }
}
