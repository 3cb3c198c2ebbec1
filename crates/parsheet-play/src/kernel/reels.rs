//! Strips laid out for loading a reel at a time.

use super::draw::StopDrawer;
use super::landing::CellsByStop;
use super::{Counts, LANES, MOST_ROWS};
use parsheet_model::{Reel, Slot, Symbol, TopReel};

/// A reel set, laid out for a kernel.
pub(super) struct PackedSet {
    /// The index of the reel set in the slot.
    pub set: usize,
    pub reels: Vec<PackedReel>,
    pub all_strips: bool,
    pub drawer: StopDrawer,
    /// For each reel, the reel whose stop it shows.
    pub leaders: Vec<usize>,
    pub top: Option<(TopReel, PackedReel)>,
    /// A bit for each reel that the top reel lies over.
    pub under_top: u8,
}

/// One reel, with what each of its stops shows worked out in advance.
#[derive(Default)]
pub(super) struct PackedReel {
    /// The strip, wrapped round by eight positions at each end. It is empty for a reel of cells.
    wrapped: Vec<u8>,
    /// What each stop shows at the reel's greatest height.
    pub landings: Vec<LandedReel>,
    /// The symbol counts of each of those landings.
    pub counts: Vec<Counts>,
    /// The same cells, laid out for landing a whole batch.
    pub shown: CellsByStop,
    /// The cells above those, laid out in the same way.
    pub above: CellsByStop,
}

/// What one stop shows, and the position on the strip of its top row.
#[derive(Clone, Copy)]
pub(super) struct LandedReel {
    pub column: u64,
    pub top: u32,
}

/// Blanks the rows from `height` down.
#[inline(always)]
pub(super) fn cut(column: u64, height: u8) -> u64 {
    column | u64::MAX.unbounded_shl(8 * u32::from(height))
}

impl PackedReel {
    fn new(slot: &Slot, reel: usize, source: &Reel, expanding: &[Symbol]) -> PackedReel {
        let Reel::Strip(strip) = source else { return PackedReel::default() };
        let (stops, height) = (strip.symbols.len(), slot.grid.most_rows(reel));
        let first = (stops - MOST_ROWS % stops) % stops;
        let mut packed = PackedReel {
            wrapped: strip.downwards(first).take(stops + 2 * MOST_ROWS).collect(),
            ..PackedReel::default()
        };
        for top in (0..stops).map(|stop| strip.top(stop, &slot.grid)) {
            let mut cells = cut(packed.above(top + MOST_ROWS), height).to_le_bytes();
            if let Some(&symbol) = expanding.iter().find(|symbol| cells.contains(symbol)) {
                cells[..height.into()].fill(symbol);
            }
            let mut counts = [0; LANES];
            cells[..height.into()].iter().for_each(|&symbol| counts[usize::from(symbol)] += 1);
            packed.counts.push(counts);
            packed.landings.push(LandedReel { column: u64::from_le_bytes(cells), top: top as u32 });
        }
        packed.shown = CellsByStop::new(packed.landings.iter().map(|landed| landed.column).collect());
        packed.above =
            CellsByStop::new(packed.landings.iter().map(|landed| packed.above(landed.top as usize)).collect());
        packed
    }

    #[inline(always)]
    pub fn is_strip(&self) -> bool {
        !self.landings.is_empty()
    }

    /// The position that is `steps` above `top`.
    #[inline(always)]
    pub fn risen(&self, top: u32, steps: u32) -> u32 {
        let (stops, risen) = (self.landings.len() as i32, top as i32 - steps as i32);
        let wrapped = if risen < 0 { risen + stops } else { risen };
        (if wrapped < 0 { wrapped.rem_euclid(stops) } else { wrapped }) as u32
    }

    /// The eight symbols above position `top`, the nearest last.
    #[inline(always)]
    pub fn above(&self, top: usize) -> u64 {
        u64::from_le_bytes(*self.wrapped[top..].first_chunk().expect("the strip is wrapped round"))
    }
}

impl PackedSet {
    pub fn new(slot: &Slot, set: usize, expanding: &[Symbol]) -> PackedSet {
        let sources = slot.reel_sets[set].reels.iter().enumerate();
        let reels: Vec<_> = sources.map(|(reel, source)| PackedReel::new(slot, reel, source, expanding)).collect();
        let drawer = StopDrawer::new(&slot.reel_sets[set].reels);
        let laid = &slot.reel_sets[set];
        PackedSet {
            set,
            all_strips: reels.iter().all(PackedReel::is_strip),
            leaders: (0..reels.len()).map(|reel| laid.leader(reel)).collect(),
            top: laid.top.clone().map(|top| (top.clone(), PackedReel::new(slot, 0, &Reel::Strip(top.strip), &[]))),
            under_top: laid.top.iter().flat_map(|top| &top.over).map(|reel| 1 << reel).sum(),
            reels,
            drawer,
        }
    }
}
