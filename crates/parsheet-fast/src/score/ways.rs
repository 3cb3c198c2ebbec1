//! Wins in ways.

use super::{Entry, EntryWin, Found, Scoring};
use crate::layout::CellSet;
use parsheet_model::{Combine, Ratio};
use parsheet_play::bits;
use std::ops::Range;

impl<'s> Scoring<'s> {
    #[inline(always)]
    pub(super) fn ways(&self, entries: u64, found: &mut Found) -> Option<()> {
        let (layout, rule) = (self.layout, self.scorer.rule);
        for entry in bits(entries).map(|index| &self.scorer.entries[index]) {
            let (direction, Range { start: first, end }) = (self.scorer.direction, self.open_reels());
            let gaps = !layout.reels_with(self.counting(entry))
                & layout.last_row
                & layout.first_reels(end)
                & !layout.first_reels(first);
            let left_end =
                if direction.reads_left() { layout.reel(gaps.trailing_zeros() as usize).min(end) } else { first };
            let left = self.ways_on(entry, first..left_end)?;
            if !direction.reads_right() || left_end == end {
                self.add(left, 0, found)?;
                continue;
            }
            let right_start = gaps.checked_ilog2().map_or(first, |last| layout.reel(last as usize) + 1);
            let right = self.ways_on(entry, right_start..end)?;
            if rule.options.pays_better_side {
                self.add(if left.ticks >= right.ticks { left } else { right }, 0, found)?;
            } else {
                self.add(left, 0, found)?;
                self.add(right, 0, found)?;
            }
        }
        Some(())
    }

    /// Returns the win of an entry's ways on these reels, which may pay 0. The ways are all those through its cells,
    /// less those through its wilds alone.
    #[inline(always)]
    fn ways_on(&self, entry: &'s Entry, reels: Range<usize>) -> Option<EntryWin<'s>> {
        let (layout, options, count) = (self.layout, &self.scorer.rule.options, reels.len());
        let all = self.counting(entry) & layout.first_reels(reels.end) & !layout.first_reels(reels.start);
        let (real, pay) = (all & self.real(entry), entry.pays[count]);
        let mut win = EntryWin { entry, count: count as u32, ways: 0, ticks: Ratio::ZERO, cells: all };
        if pay.is_zero() || count == 0 || real == 0 && !options.wilds_need_no_symbol {
            return Some(win);
        }
        let wilds_alone = if options.wilds_need_no_symbol { 0 } else { all & !real };
        let has_wild_ways = layout.reels_with(wilds_alone) == layout.reels_with(all);
        win.ways =
            self.count_ways(all, &reels)? - if has_wild_ways { self.count_ways(wilds_alone, &reels)? } else { 0 };
        // A way through a wild needs its real cell on another reel.
        let first_real = layout.of_reel(layout.reel(real.trailing_zeros() as usize));
        win.cells &= !(wilds_alone & if real & !first_real == 0 { first_real } else { 0 });
        let (plain_ways, multiplying) = (Ratio::whole(win.ways.try_into().ok()?), self.multiplying(entry, all));
        win.ticks = match multiplying {
            [0, 0] => pay.mul(plain_ways)?,
            _ if options.multiplies_whole_win => self.multiplied(entry, win.cells, pay.mul(plain_ways)?)?,
            _ => {
                let of_wilds =
                    if has_wild_ways { self.multiplied_ways(wilds_alone, &reels, multiplying)? } else { Ratio::ZERO };
                pay.mul(self.multiplied_ways(all, &reels, multiplying)?.sub(of_wilds)?)?
            }
        };
        Some(win)
    }

    /// Returns the number of symbols that these cells count as.
    #[inline(always)]
    fn size(&self, cells: CellSet) -> u64 {
        let added = |cell: usize| u64::from(self.board.values[cell].added_size);
        u64::from(cells.count_ones())
            + if self.board.has_shapes { bits(cells & self.board.valued).map(added).sum() } else { 0 }
    }

    #[inline(always)]
    fn count_ways(&self, cells: CellSet, reels: &Range<usize>) -> Option<u64> {
        if self.layout.stride == 8 && !self.board.has_shapes {
            // A reel outside the run counts as one cell, so that the loop has one length.
            let padded = cells
                | self.layout.top_row & (self.layout.first_reels(reels.start) | !self.layout.first_reels(reels.end));
            let mut ways = 1;
            for reel in 0..8 {
                ways *= u64::from((padded & 0xff << (8 * reel)).count_ones());
            }
            return Some(ways);
        }
        reels.clone().try_fold(1u64, |ways, reel| ways.checked_mul(self.size(cells & self.layout.of_reel(reel))))
    }

    /// Returns the sum of the multipliers of the ways through these cells. `wilds` and `marks` are the cells that
    /// multiply.
    ///
    /// Where multipliers multiply each other, that is the product of each reel's sum. Where they add, the sum grows
    /// reel by reel as `sum * cells + ways * multipliers`, and a way without any counts as 1.
    #[inline(never)]
    fn multiplied_ways(&self, cells: CellSet, reels: &Range<usize>, [wilds, marks]: [CellSet; 2]) -> Option<Ratio> {
        let (rule, layout) = (self.scorer.rule, self.layout);
        // Multipliers on one reel never meet in a way, so it doesn't matter how they combine.
        let how = |how: Combine, cells: CellSet| {
            if layout.reels_with(cells).count_ones() > 1 { how } else { Combine::Product }
        };
        let adds = match [how(rule.wild_multipliers, wilds), how(rule.marks.unwrap_or(Combine::Product), marks)] {
            [Combine::Product, Combine::Product] => false,
            [Combine::Sum, _] if marks == 0 => true,
            [_, Combine::Sum] if wilds == 0 => true,
            _ => return None,
        };
        let (mut ways, mut unmultiplied, mut sum) = (Ratio::ONE, Ratio::ONE, Ratio::ZERO);
        for on_reel in reels.clone().map(|reel| cells & layout.of_reel(reel)) {
            let size = |cells: CellSet| Ratio::whole(self.size(cells) as i64);
            let (others, mut multipliers) = (size(on_reel & !(wilds | marks)), Ratio::ZERO);
            for cell in bits(on_reel & (wilds | marks)) {
                let of_wild = if wilds >> cell & 1 == 1 { self.wild_factor(cell)? } else { Ratio::ONE };
                let of_mark = if marks >> cell & 1 == 1 { self.marks.amounts[cell] } else { Ratio::ONE };
                (!of_wild.is_zero() && self.board.value(cell).giant == 0).then_some(())?;
                multipliers = multipliers.add(of_wild.mul(of_mark)?.mul(size(1 << cell))?)?;
            }
            if adds {
                sum = sum.mul(size(on_reel))?.add(ways.mul(multipliers)?)?;
                (ways, unmultiplied) = (ways.mul(size(on_reel))?, unmultiplied.mul(others)?);
            } else {
                ways = ways.mul(others.add(multipliers)?)?;
            }
        }
        if adds { sum.add(unmultiplied) } else { Some(ways) }
    }
}
