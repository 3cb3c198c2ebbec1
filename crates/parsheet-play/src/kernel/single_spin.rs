//! Plays one spin from its landed reels to its final board: it pays, cascades, and pays again.

use super::boards::BoardView;
use super::reels::{PackedReel, PackedSet};
use super::{Counts, Kernel, LANES, MOST_REELS, MOST_ROWS, Stops, Thresholds, Window};
use fearless_simd::{Simd, dispatch, prelude::*, u8x16, u8x32, u64x2};
use parsheet_model::{Symbol, TopReel};

/// For each symbol, the counts of one cell that shows it. Blanks count as nothing.
static ONE_CELL: [Counts; 256] = {
    let mut table = [[0; LANES]; 256];
    let mut symbol = 0;
    while symbol < LANES {
        table[symbol][symbol] = 1;
        symbol += 1;
    }
    table
};

/// For each set of removed rows, a shuffle that says where each row's next cell comes from. Indices 0 to 7 are the
/// reel, and 8 to 15 are the strip above it.
static FALLS: [[u8; 16]; 256] = {
    let mut table = [[0; 16]; 256];
    let mut gone = 0;
    while gone < 256 {
        let (mut to, mut from) = (MOST_ROWS, MOST_ROWS);
        while from > 0 {
            from -= 1;
            if gone >> from & 1 == 0 {
                to -= 1;
                table[gone][to] = from as u8;
            }
        }
        from = 2 * MOST_ROWS;
        while to > 0 {
            (to, from) = (to - 1, from - 1);
            table[gone][to] = from as u8;
        }
        gone += 1;
    }
    table
};

/// Turns the symbol that falls into a reel, if the reel has a strip, into the one that enters the board.
pub(super) type Enter<'a> = &'a mut dyn FnMut(usize, Option<Symbol>) -> Symbol;

/// Where a spin's first board comes from.
pub(super) enum FirstBoard<'a, 'b> {
    /// The board is in the window already.
    Landed { set: &'a PackedSet, enter: Option<Enter<'b>> },
    /// The board is the one that these stops show.
    Stops(&'a Stops),
}

impl Kernel {
    /// Plays a spin in the window, and says whether its final board reaches the thresholds. The instruction set is
    /// chosen here.
    #[inline(never)]
    pub(super) fn run(&self, start: FirstBoard, least: &Thresholds, window: &mut Window) -> bool {
        // With the number of reels as a constant, a board stays in registers.
        macro_rules! by_reels {
            ($($reels:literal)*) => {
                match self.reels {
                    $($reels => dispatch!(self.level, simd => self.run_with::<_, $reels>(simd, start, least, window)),)*
                    _ => unreachable!("there is no kernel for so many reels"),
                }
            };
        }
        by_reels!(3 4 5 6 7 8)
    }

    /// Plays the spin that these stops fix; see [`Kernel::stops_fix_spin`].
    #[inline]
    pub fn spin_at(&self, stops: &Stops, window: &mut Window) {
        self.run(FirstBoard::Stops(stops), &Thresholds::ALWAYS, window);
    }

    /// Whether the chain of these stops would go on for ever without `max_drops`. Returns `None` if that can't be told.
    ///
    /// The chain is deterministic, so it loops if a state comes again. Brent's method finds that: each state is
    /// compared with the one saved at the latest turn that was a power of two.
    pub fn loops(&self, stops: &Stops) -> Option<bool> {
        let mut window = Window::default();
        self.spin_at(stops, &mut window);
        let mut mark = None;
        for turn in 1..=(1u32 << 16) / self.max_drops.max(1) {
            let state = Some((window.columns, window.tops));
            if !window.is_cut_short() || state == mark {
                return (self.max_drops > 0).then_some(window.is_cut_short());
            } else if turn.is_power_of_two() {
                mark = state;
            }
            self.run(FirstBoard::Landed { set: &self.sets[0], enter: None }, &Thresholds::ALWAYS, &mut window);
        }
        None
    }

    #[inline(always)]
    fn run_with<S: Simd, const REELS: usize>(
        &self,
        simd: S,
        start: FirstBoard,
        least: &Thresholds,
        window: &mut Window,
    ) -> bool {
        let least = u8x32::from_slice(simd, &least.0);
        let (set, stops, mut enter) = match start {
            FirstBoard::Landed { set, enter } => (set, None, enter),
            FirstBoard::Stops(stops) => (&self.sets[0], Some(stops), None),
        };
        let reels: &[PackedReel; REELS] = set.reels.first_chunk().expect("the kernel was chosen by its reels");
        let mut counts = [least; REELS];
        for (reel, counts) in counts.iter_mut().enumerate() {
            *counts = match stops {
                Some(stops) => {
                    let landed = reels[reel].landings[stops[reel] as usize];
                    (window.columns[reel], window.tops[reel]) = (landed.column, landed.top);
                    u8x32::from_slice(simd, &reels[reel].counts[stops[reel] as usize])
                }
                None => count(simd, window.columns[reel], self.rows),
            };
        }
        self.pay_and_cascade(simd, set, window, &mut counts, &mut enter).simd_ge(least).any_true()
    }

    /// Pays the cascading rules and refills until the chain ends, and then pays the other rules. Returns the symbol
    /// counts of the final board.
    #[inline(always)]
    fn pay_and_cascade<S: Simd, const REELS: usize>(
        &self,
        simd: S,
        set: &PackedSet,
        window: &mut Window,
        counts: &mut [u8x32<S>; REELS],
        enter: &mut Option<Enter>,
    ) -> u8x32<S> {
        let reels: &[PackedReel; REELS] = set.reels.first_chunk().expect("the kernel was chosen by its reels");
        window.chain.clear();
        (window.drops, window.hits) = (0, 0);
        let mut cascading = !self.removing.is_empty();
        // One loop serves both kinds of rule, so that the scorers' code is inlined only once.
        loop {
            let view = BoardView { simd, columns: &window.columns, counts, totals: sum(counts) };
            let (mut paid, mut gone, mut hits) = (0, 0, 0);
            let (scorers, first) = if cascading { (&self.removing, 0) } else { (&self.once, self.removing.len()) };
            let mut hit = 1u64.unbounded_shl(16 * first as u32);
            for scorer in scorers {
                let units = scorer.score(&view, &mut gone);
                (paid, hits, hit) = (paid + units * scorer.grains, hits + hit * u64::from(units > 0), hit << 16);
            }
            window.hits += hits;
            let won = if first + scorers.len() <= 4 { hits > 0 } else { paid > 0 };
            if !cascading {
                window.once = paid;
                return view.totals;
            } else if won {
                window.chain.push(paid);
                if let Some(boards) = &mut window.winning_boards {
                    boards.push(window.columns);
                }
            }
            cascading = won && window.drops < self.max_drops;
            if cascading {
                window.drops += 1;
                let top_row = set.top.as_ref().map(|top| slide(simd, top, gone, window, enter));
                for (reel, packed) in reels.iter().enumerate() {
                    let (column, gone) = (&mut window.columns[reel], (gone >> (8 * reel)) as u8);
                    // Under a top reel, the other rows fall as a reel of their own.
                    let over = if set.under_top >> reel & 1 == 1 { top_row.map(|row| row[reel]) } else { None };
                    let (own, gone) = if over.is_some() { (*column >> 8, gone >> 1) } else { (*column, gone) };
                    let fallen = refill(simd, packed, reel, own, gone, &mut window.tops[reel], enter);
                    *column = over.map_or(fallen, |symbol| fallen << 8 | u64::from(symbol));
                    counts[reel] = count(simd, *column, self.rows);
                }
            }
        }
    }
}

/// Refills the top reel, and returns the symbol that it shows over each reel.
#[inline(always)]
fn slide<S: Simd>(
    simd: S,
    (top, packed): &(TopReel, PackedReel),
    gone: u64,
    window: &mut Window,
    enter: &mut Option<Enter>,
) -> [Symbol; MOST_REELS] {
    let (mut track, mut leaving, mut row) = (0, 0, [0; MOST_REELS]);
    for (place, &reel) in top.over.iter().enumerate() {
        track |= (window.columns[reel] & 0xff) << (8 * place);
        leaving |= (gone >> (8 * reel)) as u8 % 2 * (1 << place);
    }
    let slid = refill(simd, packed, 0, track, leaving, &mut window.top_of_top, enter);
    top.over.iter().zip(slid.to_le_bytes()).for_each(|(&reel, symbol)| row[reel] = symbol);
    row
}

/// Returns a reel after the rows in `gone` are removed and others have fallen in. It moves `top` up the strip.
#[inline(always)]
fn refill<S: Simd>(
    simd: S,
    packed: &PackedReel,
    reel: usize,
    column: u64,
    gone: u8,
    top: &mut u32,
    enter: &mut Option<Enter>,
) -> u64 {
    let (gaps, mut above) = (gone.count_ones(), 0);
    if packed.is_strip() {
        above = packed.above(*top as usize);
        *top = packed.risen(*top, gaps);
    }
    if let Some(enter) = enter {
        let mut symbols = above.to_le_bytes();
        for symbol in symbols.iter_mut().rev().take(gaps as usize) {
            *symbol = enter(reel, packed.is_strip().then_some(*symbol));
        }
        above = u64::from_le_bytes(symbols);
    }
    let cells: u8x16<S> = u64x2::from_slice(simd, &[column, above]).bitcast();
    let fallen: u64x2<S> = cells.swizzle_dyn(u8x16::from_slice(simd, &FALLS[usize::from(gone)])).bitcast();
    fallen[0]
}

#[inline(always)]
fn count<S: Simd>(simd: S, column: u64, rows: usize) -> u8x32<S> {
    let mut counts = u8x32::splat(simd, 0);
    for (row, symbol) in column.to_le_bytes().into_iter().enumerate() {
        if row < rows {
            counts += u8x32::from_slice(simd, &ONE_CELL[usize::from(symbol)]);
        }
    }
    counts
}

#[inline(always)]
fn sum<S: Simd, const REELS: usize>(counts: &[u8x32<S>; REELS]) -> u8x32<S> {
    let mut totals = counts[0];
    for &counts in &counts[1..] {
        totals += counts;
    }
    totals
}
