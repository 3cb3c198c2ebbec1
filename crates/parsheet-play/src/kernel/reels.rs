//! Strips laid out for loading a reel at a time, and drawing stops in bulk.

use super::screen::{AHEAD, BySpin};
use super::{Counts, LANES, MOST_REELS, MOST_ROWS};
use crate::Rng;
use parsheet_model::{Reel, Slot, Symbol, Weights};

pub(super) struct PackedSet {
    /// Its index in the slot.
    pub set: usize,
    pub reels: Vec<PackedReel>,
    pub all_strips: bool,
    /// Reels whose stops come out of one random word.
    groups: Vec<Group>,
}

#[derive(Default)]
pub(super) struct PackedReel {
    /// The strip, wrapped round by eight positions at each end. Empty for a reel of cells.
    wrapped: Vec<u8>,
    /// By stop: what shows at the reel's greatest height.
    pub landings: Vec<Landed>,
    pub counts: Vec<Counts>,
    /// By row and stop, padded to whole vectors. Empty for a strip whose stops don't fit in a byte.
    pub by_row: Vec<Vec<Symbol>>,
    weights: Option<Weights>,
    total: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Landed {
    pub column: u64,
    pub top: u32,
}

struct Group {
    reels: std::ops::Range<usize>,
    /// A word that leaves less than this is drawn again, which makes the stops exactly uniform.
    threshold: u64,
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
        let weights = (!strip.weights.is_even()).then(|| strip.weights.clone());
        let mut packed = PackedReel {
            wrapped: strip.downwards(first).take(stops + 2 * MOST_ROWS).collect(),
            total: weights.as_ref().map_or(stops as u64, Weights::total),
            weights,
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
            packed.landings.push(Landed { column: u64::from_le_bytes(cells), top: top as u32 });
        }
        for row in (0..height.into()).filter(|_| stops <= 256) {
            let cells = packed.landings.iter().map(|landed| landed.column.to_le_bytes()[row]);
            packed.by_row.push(cells.chain(std::iter::repeat(0)).take(stops.next_multiple_of(64)).collect());
        }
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
        let mut groups: Vec<Group> = Vec::new();
        let mut product = u64::MAX;
        for (reel, packed) in reels.iter().enumerate() {
            let total = packed.total.max(1);
            // Up to 2^58, fewer than one word in 64 is drawn again.
            let joined = product.checked_mul(total).filter(|&joined| joined <= 1 << 58);
            let start = joined.and_then(|_| groups.pop()).map_or(reel, |group| group.reels.start);
            product = joined.unwrap_or(total);
            groups.push(Group { reels: start..reel + 1, threshold: product.wrapping_neg() % product });
        }
        PackedSet { set, all_strips: reels.iter().all(PackedReel::is_strip), reels, groups }
    }

    /// Fills `all` with stops of a set of strips. Each word gives several, as the digits of one number of mixed radix.
    pub fn draw(&self, rng: &mut Rng, all: &mut [BySpin<u32>]) {
        let mut local = rng.clone();
        for group in &self.groups {
            macro_rules! unrolled {
                ($($count:literal)*) => {
                    match group.reels.len() {
                        $($count => self.draw_group::<$count>(group, &mut local, all),)*
                        _ => self.draw_group::<MOST_REELS>(group, &mut local, all),
                    }
                };
            }
            unrolled!(1 2 3 4 5 6 7);
        }
        *rng = local;
    }

    #[inline(always)]
    fn draw_group<const COUNT: usize>(&self, group: &Group, rng: &mut Rng, all: &mut [BySpin<u32>]) {
        let reels = &self.reels[group.reels.clone()];
        let totals: [u64; COUNT] = std::array::from_fn(|reel| reels[reel].total);
        let stops: &mut [_; COUNT] = all[group.reels.start..].first_chunk_mut().expect("the group has so many reels");

        if reels.iter().any(|reel| reel.weights.is_some()) {
            let owner = |reel: usize, ticket| {
                reels[reel].weights.as_ref().map_or(ticket as usize, |weights| weights.owner(ticket)) as u32
            };
            draw_stops(totals, group.threshold, rng, stops, owner);
        } else {
            draw_stops(totals, group.threshold, rng, stops, |_, ticket| ticket as u32);
        }
    }
}

#[inline(always)]
fn draw_stops<const COUNT: usize>(
    totals: [u64; COUNT],
    threshold: u64,
    rng: &mut Rng,
    stops: &mut [BySpin<u32>; COUNT],
    stop: impl Fn(usize, u64) -> u32,
) {
    for spin in 0..AHEAD {
        loop {
            let mut rest = rng.word();
            for (reel, stops) in stops.iter_mut().enumerate() {
                let product = u128::from(rest) * u128::from(totals[reel]);
                (stops[spin], rest) = (stop(reel, (product >> 64) as u64), product as u64);
            }
            if rest >= threshold {
                break;
            }
        }
    }
}
