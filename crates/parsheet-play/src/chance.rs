//! Where a round's choices come from.

use crate::Rng;
use parsheet_model::{Ratio, StageId, TableId, Weights};

/// What a choice is for. The choices that `pick` makes at one site always have the same weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Site {
    Entry,
    /// A decision of the player's. It is no draw, and only the records of single rounds have it.
    Decision,
    ReelSet {
        stage: StageId,
    },
    Height {
        stage: StageId,
        reel: u8,
    },
    Stop {
        stage: StageId,
        set: usize,
        reel: u8,
    },
    Cell {
        stage: StageId,
        set: usize,
        reel: u8,
    },
    Reveal {
        stage: StageId,
        modifier: usize,
    },
    /// The value of a symbol.
    Value {
        stage: StageId,
        table: TableId,
        /// The base-2 logarithm of a chain's pay in grains, and the number of cells that draw values (at most 5). It is
        /// set where the chain is known before the values that multiply it.
        multiplying: Option<(u8, u8)>,
    },
    Draw {
        stage: StageId,
        table: TableId,
    },
    Top {
        stage: StageId,
        set: usize,
    },
    /// A rule's `chance`, known by its place in the model's file.
    Chance {
        stage: StageId,
        at: u32,
    },
    /// A rule's drawn `become`, known by its place in the model's file.
    Become {
        stage: StageId,
        at: u32,
    },
    /// A cell in a respin, under one step of `by_held` and one of its tables.
    Land {
        stage: StageId,
        step: u16,
        table: u8,
        at: Option<RespinState>,
    },
}

/// All that the rest of a hold-and-win visit depends on, where cells are alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RespinState {
    /// The number of open cells that aren't held.
    pub empty: u16,
    /// The number of cells that are yet to draw in this respin.
    pub undrawn: u16,
    /// The respins that will be left if nothing more lands.
    pub respins_left: u16,
}

impl Site {
    /// Returns the site that stands for this one and all like it, if there is one.
    pub fn family(self) -> Option<Site> {
        match self {
            Site::Land { stage, step, table, at: Some(_) } => Some(Site::Land { stage, step, table, at: None }),
            _ => None,
        }
    }
}

/// A class of spins with about the same result: in their pay, in whether a rule may fire, and in their number of cells
/// with values.
#[derive(Clone, Copy, Debug, Default)]
pub struct SpinClass(u16);

impl SpinClass {
    pub const COUNT: usize = 1 << 11;

    pub(crate) fn new(pay: u64, rules_may_fire: bool, valued_cells: u32) -> SpinClass {
        let size = pay.checked_ilog2().map_or(0, |power| 1 + power.min(62));
        SpinClass((size << 5 | valued_cells.min(15) << 1 | u32::from(rules_may_fire)) as u16)
    }

    pub(crate) fn all() -> impl Iterator<Item = SpinClass> {
        (0..Self::COUNT as u16).map(SpinClass)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A decision that is put to the player.
pub struct Offer<'o> {
    pub choice: &'o str,
    /// The number of options.
    pub options: usize,
    /// Gives an option's name: its own, or `reel,row` for a cell, or the number of a reel or a win.
    pub name: &'o dyn Fn(usize) -> String,
}

/// The source of every random choice in a round.
pub trait Chance {
    /// Returns the index of an entry whose weight isn't 0.
    fn pick(&mut self, site: Site, weights: &Weights) -> usize;

    /// Returns a uniform number in `0..bound`. This method and `among` are for odds that vary, and so have no site.
    fn below(&mut self, bound: u64) -> u64;

    /// Picks an index by its weight. The weights must not all be 0.
    #[inline]
    fn among(&mut self, weights: &[u64]) -> usize {
        owner(weights, self.below(weights.iter().sum()))
    }

    /// Picks an index for a variable `chance` or a deck. The weights vary, but each index keeps its meaning at the
    /// site.
    #[inline]
    fn among_at(&mut self, _site: Site, weights: &[u64]) -> usize {
        self.among(weights)
    }

    /// Picks an entry of a table whose weights are formulas. Nothing is drawn if only one entry is possible.
    #[inline]
    fn pick_varying(&mut self, site: Site, weights: &[u64]) -> usize {
        only_possible(weights).unwrap_or_else(|| self.among_at(site, weights))
    }

    /// Returns the option that the player takes, or `None` to leave that to the strategy.
    #[inline]
    fn decide(&mut self, _options: usize) -> Option<usize> {
        None
    }

    /// Does what [`Chance::decide`] does, and is told what is on offer.
    #[inline]
    fn decide_on(&mut self, offer: &Offer) -> Option<usize> {
        self.decide(offer.options)
    }

    /// Returns the generator, if choices may be drawn from it in bulk without going through `pick`.
    #[inline]
    fn bulk(&mut self) -> Option<&mut Rng> {
        None
    }

    /// Returns the generator for a pool of natural spins, if a kernel is to offer such a pool to [`Chance::pick_from_pool`]. A
    /// player fills each stage's pool once, and keeps it.
    #[inline]
    fn pool_generator(&mut self, _stage: StageId) -> Option<Rng> {
        None
    }

    /// Is told what the round has won, in ticks, as a spin is about to be played.
    #[inline]
    fn won_so_far(&mut self, _ticks: Ratio) {}

    /// Picks a spin from a pool, given as classes with their sizes. Returns the index of its class, and its index in
    /// that class.
    fn pick_from_pool(&mut self, _stage: StageId, _pool: &[(SpinClass, u32)]) -> (usize, u32) {
        (0, 0)
    }

    /// Is called with `true` before the tries at a mode's `given`, and with `false` once a try has satisfied it.
    #[inline]
    fn conditioning(&mut self, _on: bool) {}

    /// Whether to try again after a spin has failed the mode's `given`. If not, the round is void.
    #[inline]
    fn retries(&self) -> bool {
        true
    }
}

/// Returns the entry that has all the weight, if one has.
pub fn only_possible(weights: &[u64]) -> Option<usize> {
    let first = weights.iter().position(|&weight| weight > 0)?;
    weights[first + 1..].iter().all(|&weight| weight == 0).then_some(first)
}

/// Returns the entry that holds this ticket, where each entry in turn holds as many tickets as its weight.
pub fn owner(weights: &[u64], mut ticket: u64) -> usize {
    weights.iter().take_while(|&&weight| ticket.checked_sub(weight).map(|rest| ticket = rest).is_some()).count()
}

impl Chance for Rng {
    #[inline]
    fn below(&mut self, bound: u64) -> u64 {
        Rng::below(self, bound)
    }

    #[inline(always)]
    fn pick(&mut self, _: Site, weights: &Weights) -> usize {
        if weights.as_slice().len() == 1 { 0 } else { weights.owner(self.below(weights.total())) }
    }

    #[inline(always)]
    fn bulk(&mut self) -> Option<&mut Rng> {
        Some(self)
    }
}
