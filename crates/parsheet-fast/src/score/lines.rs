//! Wins on paylines.

use super::{EntryWin, Found, Scoring};
use crate::layout::{CellSet, Layout, first_cells};
use parsheet_play::bits;

/// The paylines of a rule, in blocks of 64.
pub(super) struct Paylines(Vec<Block>);

struct Block {
    /// The cells of each line.
    cells: Vec<CellSet>,
    /// For each reel and each set of its rows, a bit for each line that goes through one of them.
    through: Vec<[u64; 256]>,
}

impl Paylines {
    /// Returns `None` if a reel may have more than eight rows, or a line leaves every grid.
    pub fn new(lines: &[Vec<u8>], layout: &Layout) -> Option<Paylines> {
        let block = |lines: &[Vec<u8>]| {
            let cells_of = |line: &Vec<u8>| {
                let mut cells = line.iter().enumerate().map(|(reel, &row)| layout.only(reel, row.into()));
                cells.try_fold(0, |all, cell| (cell != 0).then_some(all | cell))
            };
            let cells = lines.iter().map(cells_of).collect::<Option<_>>()?;
            let through = |reel: usize| {
                std::array::from_fn(|rows| {
                    lines.iter().rev().fold(0, |all, line| all << 1 | (rows >> line[reel] & 1) as u64)
                })
            };
            Some(Block { cells, through: (0..lines[0].len()).map(through).collect() })
        };
        if layout.stride > 8 { None } else { lines.chunks(64).map(block).collect::<Option<_>>().map(Paylines) }
    }
}

impl<'s> Scoring<'s> {
    #[inline(always)]
    pub(super) fn lines(&self, lines: &Paylines, entries: u64, found: &mut Found) -> Option<()> {
        let (rule, reels, stride) = (self.scorer.rule, self.board.reels, self.layout.stride);
        let direction = self.scorer.direction;
        (self.open_reels() == (0..reels) && lines.0.first()?.through.len() == reels).then_some(())?;
        let shortest = self.scorer.shortest.min(reels);
        for (block, first_line) in lines.0.iter().zip((1..).step_by(64)) {
            let (mut from_left, mut from_right) = (0, 0);
            for cells in bits(entries).map(|index| self.counting(&self.scorer.entries[index])) {
                let through =
                    |reel: usize| block.through[reel][(cells >> (reel * stride) & first_cells(stride)) as usize % 256];
                if direction.reads_left() {
                    from_left |= (0..shortest).fold(u64::MAX, |lines, reel| lines & through(reel));
                }
                if direction.reads_right() {
                    from_right |= (reels - shortest..reels).fold(u64::MAX, |lines, reel| lines & through(reel));
                }
            }
            for index in bits(from_left | from_right) {
                let line = block.cells[index];
                let mut left = if from_left >> index & 1 == 1 { self.best_run(entries, line, true)? } else { None };
                let mut right = if from_right >> index & 1 == 1 { self.best_run(entries, line, false)? } else { None };
                if let (Some(one), Some(other)) = (left, right) {
                    let is_same =
                        other.cells == line && (one.entry.symbol, one.count) == (other.entry.symbol, other.count);
                    if is_same || rule.options.pays_better_side && one.ticks >= other.ticks {
                        right = None;
                    } else if rule.options.pays_better_side {
                        left = None;
                    }
                }
                for win in [right, left].into_iter().flatten() {
                    self.add(win, first_line + index as u32, found)?;
                }
            }
        }
        Some(())
    }

    /// Returns the best win among these entries from one end of a line, if any pays.
    #[inline(always)]
    fn best_run(&self, entries: u64, line: CellSet, from_left: bool) -> Option<Option<EntryWin<'s>>> {
        let mut best: Option<EntryWin> = None;
        for entry in bits(entries).map(|index| &self.scorer.entries[index]) {
            let run = match line & !self.counting(entry) {
                0 => line,
                missing if from_left => line & first_cells(missing.trailing_zeros() as usize),
                missing => line & !first_cells(missing.ilog2() as usize + 1),
            };
            let win = self.group(entry, run)?;
            let is_better = |best: EntryWin| {
                let comes_first =
                    |cells: CellSet| self.scorer.rule.options.pays_first_symbol && cells & !self.wilds != 0;
                let by_pay = (comes_first(win.cells), win.ticks).cmp(&(comes_first(best.cells), best.ticks));
                by_pay.then(self.scorer.rule.order_of_ties(win.count, best.count)).is_gt()
            };
            if !win.ticks.is_zero() && best.is_none_or(is_better) {
                best = Some(win);
            }
        }
        Some(best)
    }
}
