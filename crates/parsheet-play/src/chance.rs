//! Where a round's choices come from.

use crate::Rng;
use parsheet_model::{Ratio, StageId, TableId, Weights};

/// What a choice is for. Those that `pick` makes at one site always have the same weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Site {
    Entry,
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
    /// Where a chain is known before the values that multiply it: the size of its pay, and the cells that have values.
    Value {
        stage: StageId,
        table: TableId,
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
    /// These two, by their place in the model's file.
    Chance {
        stage: StageId,
        at: u32,
    },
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
    pub empty: u16,
    /// Cells that are yet to draw in this respin.
    pub undrawn: u16,
    /// The counter, were nothing more to land.
    pub respins_left: u16,
}

impl Site {
    /// The site that stands for this one and all like it, if there is one.
    pub fn family(self) -> Option<Site> {
        match self {
            Site::Land { stage, step, table, at: Some(_) } => Some(Site::Land { stage, step, table, at: None }),
            _ => None,
        }
    }
}

/// Spins that came to about the same: in their pay, in whether a rule may fire, and in their cells with values.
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

pub trait Chance {
    /// The index of an entry whose weight isn't 0.
    fn pick(&mut self, site: Site, weights: &Weights) -> usize;

    /// Uniform in `0..bound`. This and `among` are for odds that vary, and so have no site.
    fn below(&mut self, bound: u64) -> u64;

    /// An index by its weight. They aren't all 0.
    #[inline]
    fn among(&mut self, weights: &[u64]) -> usize {
        owner(weights, self.below(weights.iter().sum()))
    }

    /// The same, for a variable `chance` or a deck. Its weights vary, but each index keeps its meaning at the site.
    #[inline]
    fn among_at(&mut self, _site: Site, weights: &[u64]) -> usize {
        self.among(weights)
    }

    /// Which of so many options the player takes, if that isn't left to the strategy.
    #[inline]
    fn decide(&mut self, _options: usize) -> Option<usize> {
        None
    }

    /// The generator, if choices may be drawn from it in bulk without going through `pick`.
    #[inline]
    fn bulk(&mut self) -> Option<&mut Rng> {
        None
    }

    /// The generator for a pool of natural spins, if a kernel is to offer one to [`Chance::sift`]. A player keeps its pools.
    #[inline]
    fn sifter(&mut self, _stage: StageId) -> Option<Rng> {
        None
    }

    /// What the round has won, in ticks, as a spin is about to be played.
    #[inline]
    fn won_so_far(&mut self, _ticks: Ratio) {}

    /// Which spin is played, of a pool with so many in each class: the place of its class, and its own in that.
    fn sift(&mut self, _stage: StageId, _pool: &[(SpinClass, u32)]) -> (usize, u32) {
        (0, 0)
    }

    /// Brackets the tries for a spin that must satisfy a mode's `given`.
    #[inline]
    fn conditioning(&mut self, _on: bool) {}

    /// Whether to try again after a spin has failed the mode's `given`. If not, the round is void.
    #[inline]
    fn retries(&self) -> bool {
        true
    }
}

/// The entry that holds this ticket.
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
