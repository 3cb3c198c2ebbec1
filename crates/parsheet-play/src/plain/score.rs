//! What one win rule pays on one board. Amounts saturate, and every function gives `None` where even that fails.

use super::Award;
use super::scorer::PlainScorer;
use crate::Board;
use crate::amounts::sum;
use parsheet_model::limits::ROWS;
use parsheet_model::{Ratio, Shape, WinRule};
use smallvec::SmallVec;

/// Where there may be a win.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// The index of the payline. It is 0 in a rule that has no lines.
    pub line: usize,
    /// A bit for each entry of the paytable that may win. All ones rule nothing out.
    pub entries: u64,
    /// A bit for each cell, of eight reels of eight, that may be in a win. All ones rule nothing out.
    pub cells: u64,
    /// The first combo that may match, and the one after the last.
    pub combos: (u32, u32),
}

pub(crate) type Candidates = SmallVec<[Candidate; 8]>;

impl Candidate {
    pub fn all(line: usize) -> Candidate {
        Candidate { line, entries: u64::MAX, cells: u64::MAX, combos: (0, u32::MAX) }
    }
}

/// Passes each win to `sink`, and returns their sum in the rule's unit, or `None` if an amount doesn't fit. `marks` are
/// by reel and row, and may be empty.
pub fn score(rule: &WinRule, board: &Board, marks: &[[Ratio; ROWS]], sink: &mut dyn FnMut(&Award)) -> Option<Ratio> {
    score_everywhere(rule, board, marks, false, sink)
}

/// Does what [`score`] does. Amounts may saturate if `saturates` is set.
pub(crate) fn score_everywhere(
    rule: &WinRule,
    board: &Board,
    marks: &[[Ratio; ROWS]],
    saturates: bool,
    sink: &mut dyn FnMut(&Award),
) -> Option<Ratio> {
    score_among((0..rule.lines().map_or(1, <[_]>::len)).map(Candidate::all), rule, board, marks, saturates, sink)
}

/// Does what [`score_everywhere`] does, but looks only at the candidates.
pub(crate) fn score_among(
    candidates: impl Iterator<Item = Candidate>,
    rule: &WinRule,
    board: &Board,
    marks: &[[Ratio; ROWS]],
    saturates: bool,
    sink: &mut dyn FnMut(&Award),
) -> Option<Ratio> {
    let mut total = Some(Ratio::ZERO);
    for Candidate { line, entries, cells, combos: (first, end) } in candidates {
        let mut paid = |award: Award| {
            if !award.amount.is_zero() {
                total = total.and_then(|total| sum(total, award.amount));
                if saturates || !award.amount.is_saturated() {
                    sink(&Award { line: line as u32, ..award });
                }
            }
        };
        let scorer = PlainScorer { rule, board, marks, entries, cells };
        match &rule.shape {
            Shape::Lines { lines, combos, direction } => {
                let combos = combos.iter().enumerate().take(end as usize).skip(first as usize);
                scorer.line(&lines[line], combos, *direction, &mut paid)?
            }
            Shape::Ways { direction } => scorer.pays().try_for_each(|pays| scorer.ways(pays, *direction, &mut paid))?,
            Shape::Anywhere => scorer.pays().try_for_each(|pays| scorer.anywhere(pays, &mut paid))?,
            Shape::Cluster => scorer.pays().try_for_each(|pays| scorer.clusters(pays, &mut paid))?,
        }
    }
    total.filter(|total| saturates || !total.is_saturated())
}
