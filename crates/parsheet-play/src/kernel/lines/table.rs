//! Scores paylines by looking up the whole content of each line.

use crate::Board;
use crate::kernel::whole_rule::WholeRule;
use crate::plain::score;
use parsheet_model::{Shape, Slot, Symbol, WinRule};

/// The plain rules' pay for every content of a line. It serves the rules that `Lines` can't, such as those with combos.
pub(in crate::kernel) struct LineTable {
    symbols: usize,
    pays: Vec<u64>,
    lines: Vec<Vec<u8>>,
}

impl LineTable {
    const MOST_CONTENTS: usize = 1 << 19;

    pub fn new(slot: &Slot, whole: &WholeRule, lines: &[Vec<u8>]) -> Option<LineTable> {
        let (symbols, reels) = (slot.symbols.len(), slot.grid.reels());
        let contents = symbols.checked_pow(reels as u32).filter(|&contents| contents <= Self::MOST_CONTENTS)?;
        let mut one_line: WinRule = whole.rule.clone();
        if let Shape::Lines { lines, .. } = &mut one_line.shape {
            *lines = vec![vec![0; reels]];
        }
        let mut board = Board::blank(&vec![1; reels]);
        let pay = |mut content: usize| {
            for column in board.symbols[..reels].iter_mut().rev() {
                (column[0], content) = ((content % symbols) as Symbol, content / symbols);
            }
            Some(score(&one_line, &board, &[], &mut |_| {})?.div(whole.unit)?.as_whole()? as u64)
        };
        Some(LineTable { symbols, pays: (0..contents).map(pay).collect::<Option<_>>()?, lines: lines.to_vec() })
    }

    pub fn score(&self, columns: &[u64]) -> u64 {
        let content = |line: &Vec<u8>| {
            let cells = line.iter().zip(columns).map(|(row, column)| (column >> (8 * row)) as u8);
            cells.fold(0, |content, symbol| content * self.symbols + usize::from(symbol))
        };
        self.lines.iter().map(|line| self.pays[content(line)]).sum()
    }
}
