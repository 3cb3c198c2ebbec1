//! A source of chance that plays each round with one of several sets of tilted odds.
//!
//! A round's weight is its true chance over its chance under the whole mixture, which is the balance heuristic:
//! `weight = 1 / sum of share[k] × ratio[k]`, where `ratio[k]` is the round's chance under component `k` over its true
//! chance. So a round that one component makes likely has a small weight, whichever component came to play it.

use super::tilt::{ChoiceCounts, Situation, Tilt, TiltSite, Tilts};
use parsheet_model::{Mode, Ratio, StageId, Weights};
use parsheet_play::{Chance, Rng, Site, SpinClass};
use smallvec::SmallVec;

/// Tilted retriggers might never end, so after this many tilted choices a round goes on with true odds.
const MOST_TILTED_CHOICES: u32 = 20_000;
/// A spin from a pool counts as this many choices towards that limit.
const CHOICES_IN_SPIN: u32 = 100;
/// The spin that must meet a mode's `given` is a situation of its own, after those for 0 to 6 sixths.
const GIVEN_SITUATION: u8 = 7;

/// One set of odds in a mixture.
#[derive(Clone, Copy)]
pub(super) struct Component<'a> {
    pub tilts: &'a Tilts,
    /// The share of its choices that are made evenly, so that it meets even the rarest entry of a table.
    pub exploring: f64,
    /// Its share of the rounds. The shares add up to 1.
    pub share: f64,
}

/// A [`Chance`] that draws from a mixture of odds, and keeps track of each round's weight.
pub(super) struct Mixture<'a> {
    mode: &'a Mode,
    components: &'a [Component<'a>],
    /// The stages whose spins are picked whole from a pool, rather than tilted reel by reel.
    pooled: &'a [StageId],
    pool_seed: u64,
    pub rng: Rng,
    /// The component that plays this round.
    playing: usize,
    /// For each component, the chance that it gives the round so far, over the true chance.
    ratios: Vec<f64>,
    /// The number of tilted choices in this round.
    tilted: u32,
    /// The choices that were made in all rounds, as a measure of work.
    pub work: u64,
    /// The round's win so far, in ticks.
    won: f64,
    /// The pool spins that this round has played, each as its stage, its class and its place in the class.
    taken: Vec<(StageId, usize, u32)>,
    /// A reused buffer for the number of spins that are left in each class of a pool.
    left: Vec<f64>,
    /// The mode's entry that this round started with.
    pub entry: usize,
    given: GivenPhase,
    /// The choices that came before the spin that must meet the mode's `given`.
    before_given: Vec<u64>,
    /// If choices are being counted, the counts and the weight of the current round.
    pub notes: Option<(&'a mut ChoiceCounts, f64)>,
}

/// Where a round stands with the spin that must meet its `given`.
#[derive(Clone, Copy, PartialEq)]
enum GivenPhase {
    None,
    Awaited,
    InPlay,
    Met,
}

impl<'a> Mixture<'a> {
    pub fn new(mode: &'a Mode, components: &'a [Component], pooled: &'a [StageId], mut rng: Rng) -> Mixture<'a> {
        Mixture {
            mode,
            components,
            pooled,
            pool_seed: rng.word(),
            rng,
            playing: 0,
            ratios: vec![1.0; components.len()],
            tilted: 0,
            work: 0,
            won: 0.0,
            taken: Vec::new(),
            left: Vec::new(),
            entry: 0,
            given: GivenPhase::None,
            before_given: Vec::new(),
            notes: None,
        }
    }

    pub fn start_round(&mut self) {
        self.taken.clear();
        self.before_given.clear();
        self.ratios.fill(1.0);
        (self.tilted, self.won, self.given) = (0, 0.0, GivenPhase::None);
        self.playing = draw(&mut self.rng, self.components.iter().map(|component| component.share));
    }

    /// Returns the latest round's true chance over its tilted one. The factor for a `given` that had only one try is
    /// not included.
    pub fn weight(&self) -> f64 {
        1.0 / self.components.iter().zip(&self.ratios).map(|(component, ratio)| component.share * ratio).sum::<f64>()
    }

    /// Returns the latest round's choices up to its try at a `given`, or `None` if it had no such try.
    pub fn before_given(&self) -> Option<&[u64]> {
        matches!(self.given, GivenPhase::InPlay | GivenPhase::Met).then_some(&self.before_given)
    }

    fn recorded(&mut self, choice: u64) -> u64 {
        self.work += 1;
        if self.given == GivenPhase::Awaited {
            self.before_given.push(choice);
        }
        choice
    }

    fn note(&mut self, place: TiltSite, odds: &[u64], entry: usize) {
        if let Some((choices, weight)) = &mut self.notes {
            [place].into_iter().chain(place.family()).for_each(|place| choices.note(place, odds, entry, *weight));
        }
    }

    /// Draws evenly among the possible entries, with the playing component's chance of exploring. Otherwise it returns
    /// `None`.
    fn explore(&mut self, odds: &[u64]) -> Option<usize> {
        let exploring = self.components[self.playing].exploring;
        if exploring > 0.0 && self.rng.unit() < exploring {
            return Some(draw(&mut self.rng, odds.iter().map(|&odds| f64::from(odds > 0))));
        }
        None
    }

    fn tilted_pick(&mut self, site: Site, weights: &Weights) -> usize {
        let (odds, components) = (weights.as_slice(), self.components);
        let place = TiltSite { site, is_given: self.given == GivenPhase::InPlay, varies: false };
        // The stops of a plain strip are drawn evenly as it is.
        let is_even = matches!(site, Site::Stop { .. } | Site::Top { .. }) && weights.total() == odds.len() as u64;
        let explored = if is_even { None } else { self.explore(odds) };
        let entry = explored.unwrap_or_else(|| match components[self.playing].tilts.at(place) {
            Some(tilt) => tilt.owner(self.rng.unit()),
            None => self.rng.pick(site, weights),
        });
        let evenly = if is_even { None } else { Some(even_favour(odds, weights.total(), entry)) };
        for (component, ratio) in components.iter().zip(&mut self.ratios) {
            let favour = component.tilts.at(place).map_or(1.0, |tilt| tilt.favours[entry]);
            *ratio *= evenly.map_or(favour, |evenly| favour + component.exploring * (evenly - favour));
        }
        self.tilted += 1;
        self.note(place, odds, entry);
        entry
    }

    /// Makes a tilted choice whose true odds vary in play. Each entry's odds are multiplied by its favour.
    fn tilted_among(&mut self, site: Site, odds: &[u64]) -> usize {
        let place = TiltSite { site, is_given: self.given == GivenPhase::InPlay, varies: true };
        let favoured = |tilt: Option<&Tilt>| -> SmallVec<[f64; 16]> {
            let favour = |entry: usize| tilt.map_or(1.0, |tilt| tilt.favours[entry]);
            odds.iter().enumerate().map(|(entry, &odds)| odds as f64 * favour(entry)).collect()
        };
        let entry = self.explore(odds).unwrap_or_else(|| {
            draw(&mut self.rng, favoured(self.components[self.playing].tilts.at(place)).iter().copied())
        });
        let total: u64 = odds.iter().sum();
        let evenly = even_favour(odds, total, entry);
        for (component, ratio) in self.components.iter().zip(&mut self.ratios) {
            let tilted = favoured(component.tilts.at(place));
            let favour = tilted[entry] / tilted.iter().sum::<f64>() * total as f64 / odds[entry] as f64;
            *ratio *= favour + component.exploring * (evenly - favour);
        }
        self.tilted += 1;
        self.note(place, odds, entry);
        entry
    }

    fn situation(&self, stage: StageId, tilts: &Tilts) -> Situation {
        (stage, if self.given == GivenPhase::InPlay { GIVEN_SITUATION } else { tilts.sixths(self.won) })
    }
}

/// Returns an entry's chance when the possible entries are drawn evenly, over its true chance.
fn even_favour(odds: &[u64], total: u64, entry: usize) -> f64 {
    total as f64 / odds[entry] as f64 / odds.iter().filter(|&&odds| odds > 0).count() as f64
}

/// Draws an index in proportion to its weight. Some weight must be above 0.
fn draw(rng: &mut Rng, weights: impl Iterator<Item = f64> + Clone) -> usize {
    let (mut ticket, mut drawn) = (rng.unit() * weights.clone().sum::<f64>(), 0);
    for (index, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        (drawn, ticket) = (index, ticket - weight);
        if ticket < 0.0 {
            break;
        }
    }
    drawn
}

impl Chance for Mixture<'_> {
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        let is_tilted = weights.as_slice().len() > 1 && self.tilted < MOST_TILTED_CHOICES;
        let entry = if is_tilted { self.tilted_pick(site, weights) } else { self.rng.pick(site, weights) };
        if site == Site::Entry {
            self.entry = entry;
            if self.mode.entries.entries[entry].given.is_some() {
                self.given = GivenPhase::Awaited;
            }
        }
        self.recorded(entry as u64) as usize
    }

    fn among_at(&mut self, site: Site, odds: &[u64]) -> usize {
        let entry =
            if self.tilted < MOST_TILTED_CHOICES { self.tilted_among(site, odds) } else { self.rng.among(odds) };
        self.recorded(entry as u64) as usize
    }

    fn below(&mut self, bound: u64) -> u64 {
        let choice = self.rng.below(bound);
        self.recorded(choice)
    }

    fn won_so_far(&mut self, ticks: Ratio) {
        self.won = ticks.to_f64();
    }

    fn pool_generator(&mut self, stage: StageId) -> Option<Rng> {
        // The choices before a `given` are played again, which a spin from a pool can't be.
        let uses_pool =
            self.pooled.contains(&stage) && self.given != GivenPhase::Awaited && self.tilted < MOST_TILTED_CHOICES;
        uses_pool.then(|| Rng::new(self.pool_seed, stage as u64, 0))
    }

    /// A round takes no spin twice, so its spins are independent natural ones, and the weight is unbiased.
    fn pick_from_pool(&mut self, stage: StageId, pool: &[(SpinClass, u32)]) -> (usize, u32) {
        let mut left = std::mem::take(&mut self.left);
        left.clear();
        left.extend(pool.iter().map(|&(_, spins)| f64::from(spins)));
        self.taken.iter().filter(|taken| taken.0 == stage).for_each(|taken| left[taken.1] -= 1.0);
        let components = self.components;
        let favours: SmallVec<[_; 8]> =
            components.iter().map(|one| one.tilts.favours_at(self.situation(stage, one.tilts))).collect();
        let favour = |of: usize, class: usize| favours[of].map_or(1.0, |favours| favours[pool[class].0.index()]);
        let favoured = |of: usize| left.iter().enumerate().map(move |(class, left)| left * favour(of, class));
        let class = draw(&mut self.rng, favoured(self.playing));
        let spins: f64 = left.iter().sum();
        for (of, ratio) in self.ratios.iter_mut().enumerate() {
            if favours[of].is_some() {
                *ratio *= favour(of, class) * spins / favoured(of).sum::<f64>();
            }
        }
        let mut draws = std::iter::repeat_with(|| self.rng.below(pool[class].1.into()) as u32);
        let spin = draws.find(|&spin| !self.taken.contains(&(stage, class, spin))).expect("the draws never end");
        self.taken.push((stage, class, spin));
        (self.left, self.tilted, self.work) = (left, self.tilted + CHOICES_IN_SPIN, self.work + 1);
        let situation = self.situation(stage, components[self.playing].tilts);
        if let Some((choices, weight)) = &mut self.notes {
            let classes = choices.classes.entry(situation).or_insert_with(|| vec![(0.0, 0.0); SpinClass::COUNT]);
            pool.iter().for_each(|&(class, spins)| classes[class.index()].0 += *weight * f64::from(spins));
            classes[pool[class].0.index()].1 += *weight;
        }
        (class, spin)
    }

    fn conditioning(&mut self, on: bool) {
        self.given = if on { GivenPhase::InPlay } else { GivenPhase::Met };
    }

    /// The tries at a `given` have no weight that can be known, so there is just one. See [`super::given`].
    fn retries(&self) -> bool {
        false
    }
}
