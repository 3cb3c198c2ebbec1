//! Rules out the lines, symbols and cells that can't win, so that the plain rules score only the rest. The stages that
//! have no kernel use this.

use super::score::{Candidate, Candidates};
use crate::Board;
use crate::bitboard::clustered;
use parsheet_model::{Direction, Shape, Slot, WinRule};
use std::ops::Range;

/// The filter of one win rule. It may let a loser through, but it never holds back a win.
pub(crate) struct WinFilter {
    /// For each entry of the paytable, a bit for each symbol that counts for it, and the fewest cells that pay.
    pays: Vec<(u64, u32)>,
    /// The fewest cells that pay for any entry.
    shortest: usize,
    /// For each symbol, a bit for each entry that it counts for. Entries 64 apart share a bit, which only lets more
    /// through.
    entries: [u64; 256],
}

impl WinFilter {
    /// Returns `None` for a rule with combos or with runs that start anywhere, and for a pay-anywhere or cluster rule
    /// in a game of more than 64 symbols. Only ways can be filtered where a cell may count as several symbols.
    pub fn new(rule: &WinRule, slot: &Slot) -> Option<WinFilter> {
        let symbols = slot.symbols.len();
        let fits = match rule.shape {
            Shape::Ways { .. } => true,
            Shape::Lines { .. } => !slot.has_sizes(),
            Shape::Anywhere | Shape::Cluster => !slot.has_sizes() && symbols <= 64,
        };
        (rule.combos().is_empty() && rule.direction() != Some(Direction::Any) && fits).then_some(())?;
        let (mut pays, mut entries) = (Vec::new(), [0; 256]);
        for (entry, (symbol, steps)) in rule.pays.iter().enumerate() {
            let counting =
                (0..symbols as u8).filter(|&shown| shown == *symbol || rule.stand_in(shown, *symbol).is_some());
            counting.clone().for_each(|shown| entries[usize::from(shown)] |= 1 << (entry % 64));
            pays.push((counting.fold(0, |all, shown| all | 1 << (shown % 64)), steps.0.first()?.0));
        }
        Some(WinFilter { shortest: pays.iter().map(|pays| pays.1 as usize).min()?, pays, entries })
    }

    /// Returns a bit for each entry whose run is long enough. `counting` gives the entries that a reel counts for.
    #[inline]
    fn runs(&self, reels: &Range<usize>, direction: Direction, counting: impl Fn(usize) -> u64) -> u64 {
        let shortest = self.shortest.max(1).min(reels.len());
        let run = |reels: Range<usize>| reels.fold(u64::MAX, |running, reel| running & counting(reel));
        let left = if direction.reads_left() { run(reels.start..reels.start + shortest) } else { 0 };
        left | if direction.reads_right() { run(reels.end - shortest..reels.end) } else { 0 }
    }

    /// Adds to `found` every place on the board where the rule may win.
    pub fn candidates(&self, rule: &WinRule, board: &Board, found: &mut Candidates) {
        let reels = board.open_reels();
        let entries = |reel: usize, row: usize| self.entries[usize::from(board.symbols[reel][row])];
        let mut add = |line: usize, entries: u64| {
            if entries != 0 {
                found.push(Candidate { entries, ..Candidate::all(line) });
            }
        };
        match &rule.shape {
            Shape::Lines { lines, direction, .. } => {
                for (index, line) in lines.iter().enumerate() {
                    add(index, self.runs(&reels, *direction, |reel| entries(reel, line[reel].into())));
                }
            }
            Shape::Ways { direction } => {
                let on_reel = |reel: usize| board.rows(reel).fold(0, |all, row| all | entries(reel, row));
                add(0, self.runs(&reels, *direction, on_reel));
            }
            Shape::Anywhere | Shape::Cluster => found.push(self.groups(board, matches!(rule.shape, Shape::Cluster))),
        }
    }

    fn groups(&self, board: &Board, must_touch: bool) -> Candidate {
        if board.reels > 8 || board.heights.iter().any(|&rows| rows > 8) {
            return Candidate::all(0);
        }
        // Each symbol has a set of cells, and the last set is for blanks.
        let mut cells = [0u64; 65];
        for reel in 0..board.reels {
            board
                .rows(reel)
                .for_each(|row| cells[usize::from(board.symbols[reel][row]).min(64)] |= 1 << (8 * reel + row));
        }
        let mut found = Candidate { line: 0, entries: 0, cells: 0 };
        for (entry, &(counting, least)) in self.pays.iter().enumerate() {
            let all = crate::board::bits(counting).fold(0, |all, shown| all | cells[shown]);
            let winning = if must_touch {
                clustered(all, least)
            } else if all.count_ones() >= least {
                all
            } else {
                0
            };
            (found.entries, found.cells) = (found.entries | u64::from(winning != 0) << entry, found.cells | winning);
        }
        found
    }
}
