//! Rules out the lines, symbols and cells that can't win, so that the plain rules score only the rest. The stages that
//! have no kernel use this.

use super::Award;
use super::combo_filter::ComboFilter;
use super::score::{Candidate, Candidates, score_among, score_everywhere};
use crate::Board;
use crate::bitboard::clustered;
use parsheet_model::limits::ROWS;
use parsheet_model::{Direction, Ratio, Shape, Slot, WinRule};
use std::ops::Range;

/// The filter of one win rule. It may let a loser through, but it never holds back a win.
pub struct WinFilter {
    /// For each entry of the paytable, a bit for each symbol that counts for it, and the fewest cells that pay.
    pays: Vec<(u64, u32)>,
    /// The fewest cells that pay for any entry.
    shortest: usize,
    /// For each symbol, a bit for each entry that it counts for. Entries 64 apart share a bit, which only lets more
    /// through.
    entries: [u64; 256],
    combos: Option<ComboFilter>,
}

/// Passes each win to `sink`, and returns their sum in the rule's unit, or `None` if an amount doesn't fit. With a
/// filter, only what passes it is scored. Amounts may saturate if `saturates` is set.
pub fn score_filtered(
    rule: &WinRule,
    filter: Option<&WinFilter>,
    board: &Board,
    marks: &[[Ratio; ROWS]],
    saturates: bool,
    sink: &mut dyn FnMut(&Award),
) -> Option<Ratio> {
    let Some(filter) = filter else { return score_everywhere(rule, board, marks, saturates, sink) };
    let mut candidates = Candidates::new();
    filter.candidates(rule, board, &mut candidates);
    score_among(candidates.iter().copied(), rule, board, marks, saturates, sink)
}

impl WinFilter {
    /// Returns `None` for a rule with runs that start anywhere, and for a pay-anywhere or cluster rule
    /// in a game of more than 64 symbols. Only ways can be filtered where a cell may count as several symbols.
    pub fn new(rule: &WinRule, slot: &Slot) -> Option<WinFilter> {
        let symbols = slot.symbols.len();
        let fits = match rule.shape {
            Shape::Ways { .. } => true,
            Shape::Lines { .. } => !slot.has_sizes(),
            Shape::Anywhere | Shape::Cluster => !slot.has_sizes() && symbols <= 64,
        };
        (rule.direction() != Some(Direction::Any) && fits).then_some(())?;
        let (mut pays, mut entries) = (Vec::new(), [0; 256]);
        for (entry, (symbol, steps)) in rule.pays.iter().enumerate() {
            let counting =
                (0..symbols as u8).filter(|&shown| shown == *symbol || rule.stand_in(shown, *symbol).is_some());
            counting.clone().for_each(|shown| entries[usize::from(shown)] |= 1 << (entry % 64));
            pays.push((counting.fold(0, |all, shown| all | 1 << (shown % 64)), steps.0.first()?.0));
        }
        let shortest = pays.iter().map(|pays| pays.1 as usize).min().unwrap_or(1);
        Some(WinFilter { shortest, pays, entries, combos: ComboFilter::new(rule.combos()) })
    }

    /// Returns a bit for each entry whose run is long enough. `counting` gives the entries that a reel counts for.
    #[inline]
    fn runs(&self, reels: &Range<usize>, direction: Direction, counting: impl Fn(usize) -> u64) -> u64 {
        let shortest = self.shortest.max(1).min(reels.len());
        let run = |reels: Range<usize>| reels.fold(u64::MAX, |running, reel| running & counting(reel));
        let left = if direction.reads_left() { run(reels.start..reels.start + shortest) } else { 0 };
        left | if direction.reads_right() { run(reels.end - shortest..reels.end) } else { 0 }
    }

    /// For each row of the first reel, returns a bit for each row of the second through which a win may go on. Returns
    /// `None` if one reel may be enough for a win.
    #[inline]
    fn openings(&self, board: &Board) -> Option<[u16; ROWS]> {
        (self.shortest >= 2 && board.open_reels().len() >= 2).then_some(())?;
        let mut openings = [0; ROWS];
        for (rows, &first) in openings.iter_mut().zip(&board.symbols[0][..board.heights[0].into()]) {
            for (row, &second) in board.symbols[1][..board.heights[1].into()].iter().enumerate() {
                let may_run = self.entries[usize::from(first)] & self.entries[usize::from(second)] != 0;
                let may_match = self.combos.as_ref().is_some_and(|combos| combos.may_start_with([first, second]));
                *rows |= u16::from(may_run | may_match) << row;
            }
        }
        Some(openings)
    }

    /// Adds to `found` every place on the board where the rule may win.
    fn candidates(&self, rule: &WinRule, board: &Board, found: &mut Candidates) {
        let reels = board.open_reels();
        let entries = |reel: usize, row: usize| self.entries[usize::from(board.symbols[reel][row])];
        let mut add = |line: usize, entries: u64, combos: (u32, u32)| {
            if entries != 0 || combos.0 < combos.1 {
                found.push(Candidate { entries, combos, ..Candidate::all(line) });
            }
        };
        match &rule.shape {
            Shape::Lines { lines, direction, .. } => {
                let openings =
                    (*direction == Direction::Left && reels.start == 0).then(|| self.openings(board)).flatten();
                let may_win = |(_, line): &(usize, &Vec<u8>)| {
                    openings.as_ref().is_none_or(|rows| rows[usize::from(line[0])] >> line[1] & 1 == 1)
                };
                for (index, line) in lines.iter().enumerate().filter(may_win) {
                    let combos = self.combos.as_ref().map_or((0, 0), |combos| combos.matching(board, line));
                    add(index, self.runs(&reels, *direction, |reel| entries(reel, line[reel].into())), combos);
                }
            }
            Shape::Ways { direction } => {
                let on_reel = |reel: usize| board.rows(reel).fold(0, |all, row| all | entries(reel, row));
                add(0, self.runs(&reels, *direction, on_reel), (0, 0));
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
        let mut found = Candidate { entries: 0, cells: 0, ..Candidate::all(0) };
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
