//! Scores paylines, with a byte for each line.

mod batch;
mod prefixes;
mod table;
mod vectors;

pub(super) use prefixes::Scratch;
pub(super) use table::LineTable;
pub(super) use vectors::look_up;

use super::boards::BoardView;
use super::whole_rule::WholeRule;
use super::{LANES, MOST_REELS, MOST_ROWS};
use fearless_simd::{Simd, mask8x32, prelude::*, u8x16, u8x32, u16x16, u64x4};
use parsheet_model::{Combine, Direction, Symbol};

/// A table of sixteen entries, which is what one shuffle can look up.
type Lookup = [u8; 16];
/// The class of a symbol that neither pays nor is wild.
const OTHER: u8 = 15;

/// A payline rule, prepared for a kernel. Symbols are looked up by class: the wilds come first, then those that pay.
pub(super) struct Lines {
    /// The class of each symbol.
    class: [u8; LANES],
    /// The number of wilds. Every class below it is a wild.
    wilds: u8,
    /// Whether the wilds stand for each class. It is `None` if they stand for all.
    stands: Option<Lookup>,
    /// The low and high bytes of each class's pay, indexed by the run's length less one.
    pays: [[Lookup; 2]; MOST_REELS],
    /// How the wilds' multipliers combine, and the multiplier of each class. It is `None` if no wild multiplies.
    factors: Option<(Combine, Lookup)>,
    /// The class of the wild that has pays of its own, and the low and high bytes of those pays by length.
    own: Option<(u8, [Lookup; 2])>,
    direction: Direction,
    removing: bool,
    blocks: Vec<Block>,
    /// For each line, its row on each reel.
    lines: Vec<Vec<u8>>,
    /// The shortest run that pays.
    shortest: usize,
    /// A quicker way to score a batch, if the rule allows it.
    prefixes: Option<prefixes::Prefixes>,
}

/// Up to 32 lines, which are scored together.
struct Block {
    /// The row of each line, by reel and line.
    rows: [[u8; LANES]; MOST_REELS],
    /// A 1 for each lane that holds a line.
    used: [u8; LANES],
    /// A bit for each line through a cell, by reel and row.
    through: [[u32; MOST_ROWS]; MOST_REELS],
}

/// What each line pays from one side, and the length of the run that is paid.
struct Runs<S: Simd> {
    pays: (u16x16<S>, u16x16<S>),
    lengths: u8x32<S>,
}

#[inline(always)]
fn by_class<S: Simd>(table: &Lookup, indices: u8x32<S>) -> u8x32<S> {
    u8x32::block_splat(u8x16::from_slice(indices.simd, table)).swizzle_dyn_within_blocks(indices)
}

#[inline(always)]
fn join<S: Simd>(low: u8x32<S>, high: u8x32<S>) -> (u16x16<S>, u16x16<S>) {
    let (first, second) = low.interleave(high);
    (first.bitcast(), second.bitcast())
}

impl Lines {
    /// Returns `None` if the rule's symbols, wilds or pays don't fit the tables.
    pub fn new(whole: &WholeRule, lines: &[Vec<u8>], direction: Direction, removing: bool) -> Option<Lines> {
        let (rule, reels) = (whole.rule, lines[0].len());
        let wilds = rule.wilds.iter().map(|wild| wild.symbol);
        let paying = rule.pays.iter().map(|&(symbol, _)| symbol).filter(|&symbol| rule.wild(symbol).is_none());
        let symbols: Vec<Symbol> = wilds.clone().chain(paying).collect();
        let with_own_pays: Vec<Symbol> = wilds.clone().filter(|&wild| rule.pays_of(wild).is_some()).collect();
        let stand_ins = |symbol| wilds.clone().filter(|&wild| rule.stand_in(wild, symbol).is_some()).count();
        let wilds_agree = symbols.iter().all(|&symbol| [0, rule.wilds.len()].contains(&stand_ins(symbol)));
        let factor = whole.most_multiplied(reels);
        let fits = |&symbol: &Symbol| {
            let factor = if rule.wild(symbol).is_some() { 1.0 } else { factor };
            (1..=reels).all(|length| whole.pay(symbol, length) as f64 * factor <= u16::MAX.into())
        };
        if symbols.len() > OTHER.into()
            || with_own_pays.len() > 1
            || !wilds_agree
            || factor > 255.0
            || !symbols.iter().all(fits)
        {
            return None;
        }
        let class_of =
            |symbol: Symbol| symbols.iter().position(|&known| known == symbol).map_or(OTHER, |class| class as u8);
        let ordinary = |class: usize| if class >= rule.wilds.len() { symbols.get(class).copied() } else { None };
        let bytes =
            |pay: &dyn Fn(usize) -> u64| [0, 8].map(|shift| std::array::from_fn(|index| (pay(index) >> shift) as u8));
        let stands: Lookup = std::array::from_fn(|class| {
            ordinary(class).is_none_or(|symbol| stand_ins(symbol) == rule.wilds.len()).into()
        });
        let neutral = u64::from(rule.wild_multipliers == Combine::Product);
        let factors = std::array::from_fn(|class| whole.factors.get(class).copied().flatten().unwrap_or(neutral) as u8);
        let lines = Lines {
            prefixes: None,
            class: std::array::from_fn(|symbol| class_of(symbol as Symbol)),
            wilds: rule.wilds.len() as u8,
            stands: stands.contains(&0).then_some(stands),
            pays: std::array::from_fn(|reel| {
                bytes(&|class| ordinary(class).map_or(0, |symbol| whole.pay(symbol, reel + 1)))
            }),
            factors: whole.factors.iter().any(Option::is_some).then_some((rule.wild_multipliers, factors)),
            own: with_own_pays.first().map(|&wild| (class_of(wild), bytes(&|length| whole.pay(wild, length)))),
            direction,
            removing,
            blocks: lines.chunks(LANES).map(Block::new).collect(),
            lines: lines.to_vec(),
            shortest: rule.pays.iter().filter_map(|(_, steps)| Some(steps.0.first()?.0 as usize)).min()?,
        };
        Some(Lines { prefixes: prefixes::Prefixes::new(&lines), ..lines })
    }

    #[inline(always)]
    pub fn score<S: Simd, const REELS: usize>(&self, view: &BoardView<S, REELS>, gone: &mut u64) -> u64 {
        let simd = view.simd;
        let class = u8x32::from_slice(simd, &self.class);
        let mut total = 0;
        for block in &self.blocks {
            let mut cells = [class; REELS];
            for (reel, cells) in cells.iter_mut().enumerate() {
                let column: u8x32<S> = u64x4::splat(simd, view.columns[reel]).bitcast();
                *cells =
                    class.swizzle_dyn(column.swizzle_dyn_within_blocks(u8x32::from_slice(simd, &block.rows[reel])));
            }
            let used = u8x32::from_slice(simd, &block.used).simd_ne(0);
            let mut whole_from_left = mask8x32::splat(simd, false);
            for from_right in [false, true] {
                if !(if from_right { self.direction.reads_right() } else { self.direction.reads_left() }) {
                    continue;
                } else if from_right {
                    cells.reverse();
                }
                // Every chain ends on a board without a win, and the sooner that is known the better.
                if self.removing && !self.may_pay(&cells, used) {
                    continue;
                }
                let Runs { mut pays, lengths } = self.runs(&cells, used);
                if self.direction == Direction::Both {
                    let whole = lengths.simd_eq(REELS as u8);
                    let (zero, twice) = (u16x16::splat(simd, 0), (whole & whole_from_left).widen());
                    pays = (twice.0.select(zero, pays.0), twice.1.select(zero, pays.1));
                    whole_from_left = whole;
                }
                let paid = (pays.0.pairwise_widening_add() + pays.1.pairwise_widening_add()).reduce_sum();
                if self.removing && paid > 0 {
                    let won = pays.0.simd_ne(0).narrow(pays.1.simd_ne(0));
                    for place in 0..REELS {
                        let reel = if from_right { REELS - 1 - place } else { place };
                        *gone |=
                            block.rows_of(reel, (won & lengths.simd_gt(place as u8)).to_bitmask() as u32) << (8 * reel);
                    }
                }
                total += u64::from(paid);
            }
        }
        total
    }

    /// Whether some line starts with the shortest run that pays, if every wild stood for every symbol.
    #[inline(always)]
    fn may_pay<S: Simd, const REELS: usize>(&self, cells: &[u8x32<S>; REELS], used: mask8x32<S>) -> bool {
        // When the number of wilds is subtracted, a wild's class wraps round and becomes the greatest.
        let (mut least, mut greatest) = (cells[0] - self.wilds, cells[0]);
        for (reel, &cell) in cells.iter().enumerate().skip(1) {
            if reel < self.shortest {
                (least, greatest) = (least.min(cell - self.wilds), greatest.max(cell));
            }
        }
        ((least.simd_eq(greatest - self.wilds) | greatest.simd_lt(self.wilds)) & used).any_true()
    }

    /// Scores each line from one side. A line pays the better of two runs: that of its first symbol that isn't wild,
    /// and the wild's own.
    #[inline(always)]
    fn runs<S: Simd, const REELS: usize>(&self, cells: &[u8x32<S>; REELS], used: mask8x32<S>) -> Runs<S> {
        let zero = u8x32::splat(cells[0].simd, 0);
        let mut symbol = cells[REELS - 1];
        for &cell in cells.iter().rev().skip(1) {
            symbol = cell.simd_lt(self.wilds).select(symbol, cell);
        }
        // Classes below this one stand for the line's symbol.
        let mut stand_ins = u8x32::splat(cells[0].simd, self.wilds);
        if let Some(stands) = &self.stands {
            stand_ins = by_class(stands, symbol).simd_eq(0).select(zero, stand_ins);
        }
        let mut alive = [used; REELS];
        let (mut running, mut low, mut high, mut lengths) = (used, zero, zero, zero);
        for (reel, &cell) in cells.iter().enumerate() {
            running &= cell.simd_eq(symbol) | cell.simd_lt(stand_ins);
            alive[reel] = running;
            low = running.select(by_class(&self.pays[reel][0], symbol), low);
            high = running.select(by_class(&self.pays[reel][1], symbol), high);
            lengths = running.select(lengths + 1, lengths);
        }
        let mut pays = join(low, high);
        if let Some((combine, factors)) = &self.factors {
            let mut factor = u8x32::splat(cells[0].simd, u8::from(*combine == Combine::Product));
            for (&cell, alive) in cells.iter().zip(alive) {
                let next = by_class(factors, cell);
                let joined = match combine {
                    Combine::Product => factor * next,
                    Combine::Sum => factor + next,
                    Combine::Max => factor.max(next),
                };
                factor = alive.select(joined, factor);
            }
            let factor = factor.max(1).widen();
            pays = (pays.0 * factor.0, pays.1 * factor.1);
        }
        if let Some((wild, own_pays)) = &self.own {
            let (mut running, mut lead) = (used, zero);
            for &cell in cells {
                running &= cell.simd_eq(*wild);
                lead = running.select(lead + 1, lead);
            }
            let own = join(by_class(&own_pays[0], lead), by_class(&own_pays[1], lead));
            if self.removing || self.direction == Direction::Both {
                lengths = own.0.simd_gt(pays.0).narrow(own.1.simd_gt(pays.1)).select(lead, lengths);
            }
            pays = (pays.0.max(own.0), pays.1.max(own.1));
        }
        Runs { pays, lengths }
    }
}

impl Block {
    fn new(lines: &[Vec<u8>]) -> Block {
        let mut block = Block { rows: [[0; LANES]; MOST_REELS], used: [0; LANES], through: Default::default() };
        for (line, rows) in lines.iter().enumerate() {
            block.used[line] = 1;
            for (reel, &row) in rows.iter().enumerate() {
                block.rows[reel][line] = row;
                block.through[reel][usize::from(row)] |= 1 << line;
            }
        }
        block
    }

    /// A bit for each row of `reel` that one of `lines` goes through.
    #[inline(always)]
    fn rows_of(&self, reel: usize, lines: u32) -> u64 {
        let mut rows = 0u32;
        for (row, through) in self.through[reel].iter().enumerate() {
            rows |= u32::from(through & lines != 0) << row;
        }
        rows.into()
    }
}
