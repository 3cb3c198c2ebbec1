//! Selects the cells of a `for`, and changes them.

use super::Target;
use crate::plain::draw_value;
use crate::visit::Cell;
use crate::{BLANK, Chance, Env, Site};
use parsheet_model::{Becomes, Change, Diagnostic, Expr, Fault, Formula, Ratio, Reading, Selection, Symbol, Value};
use smallvec::SmallVec;
use std::cmp::Ordering;

/// Returns the cells that a `for` goes over, after its test, `pick`, `order` and `limit`.
pub(super) fn select(selection: &Selection, env: Env, chance: &mut impl Chance) -> Result<SmallVec<[Cell; 16]>, Fault> {
    let mut cells = SmallVec::<[Cell; 16]>::new();
    // The commonest tests are sets of cells already.
    let (among, test) = match selection.test.as_ref().map(|test| &test.expr) {
        Some(Expr::Reading(Reading::Winning)) => (env.visit.latest.winning.iter(), None),
        Some(Expr::Reading(Reading::New)) => (env.visit.latest.new.iter(), None),
        _ => (env.board.cells(), selection.test.as_ref()),
    };
    for cell @ (reel, row) in among {
        let shows = |&symbol: &Symbol| env.visit.resolve(env.slot, symbol) == env.board.symbols[reel][row];
        if selection.symbols.as_ref().is_none_or(|symbols| symbols.iter().any(shows))
            && test.map_or(Ok(true), |test| test.holds(&env.on(cell)))?
        {
            cells.push(cell);
        }
    }
    if let Some(pick) = &selection.pick {
        // Each in turn is taken with the chance that it is among those still wanted, so every set is equally likely.
        let mut left = cells.len() as u64;
        let mut wanted = left.min(pick.count_of("cells", &env)?.into());
        cells.retain(|_| {
            let is_taken = wanted == left || wanted > 0 && chance.among(&[wanted, left - wanted]) == 0;
            (wanted, left) = (wanted - u64::from(is_taken), left - 1);
            is_taken
        });
    }
    if let Some(order) = &selection.order {
        let keyed = cells.iter().map(|&cell| Ok((order.value(&env.on(cell))?, cell)));
        let mut keyed = keyed.collect::<Result<SmallVec<[_; 16]>, Fault>>()?;
        keyed.sort_unstable();
        // Saturated amounts sort last, so the order is known if that of the last two is.
        if let [.., (lower, _), (highest, _)] = keyed[..]
            && highest.is_saturated()
            && lower.known_order(highest) != Some(Ordering::Less)
        {
            return Err(Diagnostic::overflow(order.span));
        }
        cells = keyed.into_iter().map(|(_, cell)| cell).collect();
    }
    if let Some(limit) = &selection.limit {
        cells.truncate(limit.count_of("cells", &env)? as usize);
    }
    Ok(cells)
}

/// A [`Change`], worked out for one cell.
pub(super) struct Changes {
    symbol: Option<Symbol>,
    value: Option<Value>,
    mark: Option<Ratio>,
    /// Where the cell moves, if it does. The inner `None` is off the board.
    to: Option<Option<Cell>>,
    keep: bool,
}

impl Changes {
    pub fn read(change: &Change, env: Env, chance: &mut impl Chance) -> Result<Changes, Fault> {
        let (slot, id, board, (reel, row)) = (env.slot, env.visit.stage, env.board, env.cell);
        let read = |formula: &Option<Formula>| formula.as_ref().map(|formula| formula.value(&env)).transpose();
        let symbol = match &change.becomes {
            Some(Becomes::Symbol(symbol)) => Some(symbol.value(&env)?.floor() as Symbol),
            Some(Becomes::Drawn(table)) => {
                Some(table.entries[chance.pick(Site::Become { stage: id, at: change.span.start }, &table.weights)])
            }
            None => None,
        };
        let value = match (read(&change.value)?, symbol) {
            // A jackpot that is doubled is still that jackpot.
            (Some(amount), _) => {
                let keeps_label = change.builds_on_value && board.symbols[reel][row] != BLANK;
                let label = if keeps_label { board.values[reel][row].label } else { None };
                Some(Value { amount, label })
            }
            (None, Some(BLANK)) => Some(Value::default()),
            (None, Some(symbol)) => {
                let tables = slot.stages[id].as_hold().map_or(&slot.values, |hold| &hold.values);
                Some(draw_value(slot, id, tables[usize::from(symbol)], chance))
            }
            (None, None) => None,
        };
        if let Some((formula, value)) = change.value.as_ref().zip(value).filter(|(_, value)| value.amount.is_negative())
            && slot.win_rules.iter().any(|rule| rule.value_wilds().next().is_some())
        {
            return Err(formula.fault(format!("this comes to {}, but a wild's value is a multiplier", value.amount)));
        }
        let place = |to: &Option<Formula>, now: usize| -> Result<Option<usize>, Fault> {
            let Some(formula) = to else { return Ok(Some(now)) };
            let not_whole = || formula.fault("in some round, this is not a whole number");
            let whole = formula.value(&env)?.as_whole().ok_or_else(not_whole)?;
            Ok(usize::try_from(whole.saturating_sub(1)).ok())
        };
        let to = place(&change.to_reel, reel)?.zip(place(&change.to_row, row)?);
        let to =
            change.moves().then(|| to.filter(|&(reel, row)| reel < board.reels && board.rows(reel).contains(&row)));
        Ok(Changes { symbol, value, mark: read(&change.mark)?, to, keep: change.keep })
    }

    pub fn write(self, at: &mut Target) {
        let (cell @ (reel, row), latest) = (at.cell, &mut at.visit.latest);
        if let Some(symbol) = self.symbol {
            at.board.symbols[reel][row] = symbol;
            latest.changed.insert(reel, row);
        }
        if let Some(value) = self.value {
            at.board.values[reel][row] = value;
        }
        if let Some((mark, marks)) = self.mark.zip(at.visit.marks.get_mut(reel)) {
            marks[row] = mark;
        }
        if self.keep {
            latest.keeping.insert(reel, row);
        }
        latest.moves.extend(self.to.map(|to| (cell, to)));
    }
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
