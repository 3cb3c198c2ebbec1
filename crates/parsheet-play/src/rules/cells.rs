//! Changes and moves the cells of a `for`.

use super::Target;
use crate::cells::Cell;
use crate::plain::draw_value;
use crate::{BLANK, Cells, Chance, Env, Site};
use parsheet_model::{Becomes, Change, Fault, Formula, Ratio, Symbol, Value, limits};
use smallvec::SmallVec;

/// A [`Change`], worked out for one cell.
pub(super) struct Changes {
    symbol: Option<Symbol>,
    value: Value,
    /// The other cells that the cell covers as a giant.
    covered: Option<Cells>,
    mark: Option<Ratio>,
    /// Where the cell moves, if it does. The inner `None` is off the board.
    to: Option<Option<Cell>>,
    keep: bool,
}

impl Changes {
    pub fn read(change: &Change, env: Env, chance: &mut impl Chance) -> Result<Changes, Fault> {
        let site = Site::Become { stage: env.visit.stage, at: change.span.start };
        let symbol = match &change.becomes {
            Some(Becomes::Symbol(symbol)) => Some(symbol.value(&env)?.floor() as Symbol),
            Some(Becomes::Drawn(table)) => Some(table.entries[env.pick(site, &table.weights, chance)?]),
            None => None,
        };
        let mut value = new_value(change, symbol, env, chance)?;
        if let Some(size) = &change.size {
            value.added_size = size.size(&env)? as u16 - 1;
        }
        let covered = change.cover.as_ref().map(|sides| cover(sides, &mut value, env)).transpose()?;
        let to = if change.moves() { destination(change, env, chance)? } else { None };
        let mark = change.mark.as_ref().map(|mark| mark.value(&env)).transpose()?;
        Ok(Changes { symbol, value, covered, mark, to, keep: change.keep })
    }

    pub fn write(self, at: &mut Target) {
        self.write_on(at.cell, self.symbol, at);
        if let Some(covered) = self.covered {
            let symbol = at.board.symbols[at.cell.0][at.cell.1];
            covered.iter().for_each(|cell| self.write_on(cell, Some(symbol), at));
        }
        at.visit.latest.moves.extend(self.to.map(|to| (at.cell, to)));
    }

    #[inline]
    fn write_on(&self, (reel, row): Cell, symbol: Option<Symbol>, at: &mut Target) {
        if let Some(symbol) = symbol {
            at.board.symbols[reel][row] = symbol;
            at.visit.latest.changed.insert(reel, row);
        }
        at.board.values[reel][row] = self.value;
        if let Some((mark, marks)) = self.mark.zip(at.visit.marks.get_mut(reel)) {
            marks[row] = mark;
        }
        if self.keep {
            at.visit.latest.keeping.insert(reel, row);
        }
    }
}

/// Returns what the cell holds after its `become` and `value`. It keeps its size, and its part in a giant.
#[inline]
fn new_value(change: &Change, symbol: Option<Symbol>, env: Env, chance: &mut impl Chance) -> Result<Value, Fault> {
    let (slot, id, old) = (env.slot, env.visit.stage, env.board.value(env.cell));
    match (&change.value, symbol) {
        (Some(formula), _) => {
            let amount = formula.cell_value(|| slot.values_multiply(), &env)?;
            // A jackpot that is doubled is still that jackpot.
            Ok(Value { amount, label: old.label.filter(|_| change.builds_on_value), ..old })
        }
        (None, Some(BLANK)) => Ok(Value::default()),
        (None, Some(symbol)) => {
            let tables = slot.stages[id].as_hold().map_or(&slot.values, |hold| &hold.values);
            let Value { amount, label, .. } = draw_value(slot, id, tables[usize::from(symbol)], chance);
            Ok(Value { amount, label, ..old })
        }
        (None, None) => Ok(old),
    }
}

/// Makes `value` that of a new giant, and returns its other cells. The edge of the board cuts a giant off.
fn cover(sides: &[Formula; 2], value: &mut Value, env: Env) -> Result<Cells, Fault> {
    let side = |formula: &Formula| formula.side_of_giant(&env);
    let (board, (left, top)) = (env.board, env.cell);
    let (reels, rows) = (left..left + side(&sides[0])?, top..top + side(&sides[1])?);
    let mut block: Cells = board.cells().filter(|(reel, row)| reels.contains(reel) && rows.contains(row)).collect();
    let in_use = board.all().without(&block).iter().fold(0, |giants, cell| giants | board.value(cell).giant_bit());
    block.remove(left, top);
    value.giant = if block.is_empty() { 0 } else { in_use.trailing_ones() as u8 + 1 };
    if value.giant > limits::GIANTS {
        return Err(
            sides[0].fault(format!("in some round, this makes more than {} giants on one board", limits::GIANTS))
        );
    }
    Ok(block)
}

/// Returns where the cell moves, or `None` if it stays. The inner `None` is off the board.
fn destination(change: &Change, env: Env, chance: &mut impl Chance) -> Result<Option<Option<Cell>>, Fault> {
    if let Some(test) = &change.to_neighbour {
        let is_taken = |cell: Cell| env.visit.latest.moves.iter().any(|&(_, to)| to == Some(cell));
        let mut free = SmallVec::<[Cell; 4]>::new();
        for cell in env.board.neighbours(env.cell).filter(|&cell| !is_taken(cell)) {
            free.extend(test.holds(&env.on(cell))?.then_some(cell));
        }
        let index = if free.len() > 1 { chance.below(free.len() as u64) as usize } else { 0 };
        return Ok(free.get(index).map(|&cell| Some(cell)));
    }
    let place = |to: &Option<Formula>, now: usize| to.as_ref().map_or(Ok(Some(now)), |formula| formula.position(&env));
    let to = place(&change.to_reel, env.cell.0)?.zip(place(&change.to_row, env.cell.1)?);
    Ok(Some(to.filter(|&cell| env.board.has(cell))))
}

/// Makes the moves of one `for` together, so that no cell is overwritten before it has left. The moves before index
/// `from` belong to an outer `for`, and go on waiting.
pub(super) fn make_moves(at: &mut Target, from: usize) {
    let (board, latest) = (&mut *at.board, &mut at.visit.latest);
    let mut lifted = SmallVec::<[_; 8]>::new();
    // Of two moves of one cell, the later counts.
    for ((reel, row), to) in latest.moves.drain(from..).rev() {
        let flags = [&mut latest.keeping, &mut latest.new, &mut latest.changed].map(|cells| cells.remove(reel, row));
        let symbol = std::mem::replace(&mut board.symbols[reel][row], BLANK);
        if symbol != BLANK {
            lifted.extend(to.map(|to| (to, symbol, board.values[reel][row], flags)));
        }
    }
    for ((reel, row), symbol, value, flags) in lifted.into_iter().rev() {
        board.set(reel, row, symbol, value);
        for (cells, flag) in [&mut latest.keeping, &mut latest.new, &mut latest.changed].into_iter().zip(flags) {
            if flag { cells.insert(reel, row) } else { _ = cells.remove(reel, row) }
        }
    }
}
