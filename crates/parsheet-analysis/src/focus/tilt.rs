//! Tilted odds, and the record of choices from which they are learnt.

use parsheet_model::StageId;
use parsheet_play::Site;
use rustc_hash::FxHashMap;

/// A kind of choice that has tilted odds of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TiltSite {
    pub site: Site,
    /// Whether the choice is made in the spin that must meet a mode's `given`.
    pub is_given: bool,
    /// Whether its true odds change in play, as those of a deck do.
    pub varies: bool,
}

impl TiltSite {
    /// Returns the site that stands for this one and all like it, if there is one.
    pub fn family(self) -> Option<TiltSite> {
        Some(TiltSite { site: self.site.family()?, ..self })
    }
}

/// A stage, and how many sixths of the aim the round has won.
pub(super) type Situation = (StageId, u8);

/// One set of tilted odds. Whatever it doesn't mention keeps its true odds.
#[derive(Default)]
pub(super) struct Tilts {
    pub sites: FxHashMap<TiltSite, Tilt>,
    /// The win in ticks against which a round's situation is judged.
    pub aim: f64,
    /// For each situation, the factor by which each class of a pool's spins is favoured.
    pub favours: FxHashMap<Situation, Vec<f64>>,
}

impl Tilts {
    /// Returns the site's own tilt, or else that of its family.
    pub fn at(&self, place: TiltSite) -> Option<&Tilt> {
        self.sites.get(&place).or_else(|| self.sites.get(&place.family()?))
    }

    /// Returns how many whole sixths of the aim have been won, from 0 to 6.
    pub fn sixths(&self, won: f64) -> u8 {
        if self.aim > 0.0 { (6.0 * won / self.aim).min(6.0) as u8 } else { 0 }
    }

    /// Returns the favours of this situation, or else of the nearest one in which less has been won.
    pub fn favours_at(&self, (stage, sixths): Situation) -> Option<&Vec<f64>> {
        (0..=sixths).rev().find_map(|sixths| self.favours.get(&(stage, sixths)))
    }
}

/// The tilted odds of one site.
pub(super) struct Tilt {
    /// The tilted chance of each entry.
    pub chances: Vec<f64>,
    /// The tilted chance of each entry, over its true chance.
    pub favours: Vec<f64>,
    /// The running sums of `chances`.
    ends: Vec<f64>,
    /// The last entry that is possible.
    last: usize,
}

impl Tilt {
    /// Makes a tilt from the tilted and the true chances. Each list must add up to 1.
    pub fn new(chances: Vec<f64>, natural: &[f64]) -> Tilt {
        let ends = chances.iter().scan(0.0, |sum, chance| Some(*sum + chance).inspect(|end| *sum = *end)).collect();
        let favour = |(tilted, &natural): (&f64, &f64)| if natural > 0.0 { tilted / natural } else { 1.0 };
        let favours = chances.iter().zip(natural).map(favour).collect();
        Tilt { last: chances.iter().rposition(|&chance| chance > 0.0).unwrap_or(0), chances, favours, ends }
    }

    /// Returns the entry that a uniform number from 0 to 1 selects.
    pub fn owner(&self, ticket: f64) -> usize {
        self.ends.partition_point(|&end| end <= ticket).min(self.last)
    }
}

/// The weighted counts of what some rounds chose.
#[derive(Default)]
pub(super) struct ChoiceCounts {
    pub sites: FxHashMap<TiltSite, SiteCounts>,
    /// For each situation and each class of a pool, the weighted numbers of spins that were on offer and that were
    /// played.
    pub classes: FxHashMap<Situation, Vec<(f64, f64)>>,
}

/// The choices at one site, each counted by its round's weight.
pub(super) struct SiteCounts {
    /// For each entry, a number in proportion to its true chance, and the total weight of the times it was chosen.
    pub entries: Vec<(f64, f64)>,
    /// The sum of the squared weights.
    pub squares: f64,
}

impl ChoiceCounts {
    pub fn note(&mut self, place: TiltSite, odds: &[u64], entry: usize, weight: f64) {
        let unchosen = || {
            let offered = |&odds: &u64| (if place.varies { 0.0 } else { odds as f64 }, 0.0);
            SiteCounts { entries: odds.iter().map(offered).collect(), squares: 0.0 }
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
