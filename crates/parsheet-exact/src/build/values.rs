//! The rules of hold and win that read or change the values of cells, followed by totals alone.

use super::rules::{Path, RuleState};
use super::{At, Builder};
use crate::effort::{Attempt, NEEDS_CELLS, too_fine};
use crate::grammar::NOTHING;
use crate::odds::Odds;
use crate::value_loops::ValueLoop;
use parsheet_model::{Change, Ratio, Scope, Symbol};

impl Builder<'_, '_> {
    /// Multiplies the values of all the cells of some symbols, or adds to them.
    pub(super) fn change_all(&mut self, at: At, change: ValueLoop, state: &mut RuleState) -> Attempt<()> {
        let (ValueLoop::Times(symbols, by) | ValueLoop::Plus(symbols, by)) = change else { return Ok(()) };
        let env = self.env(at, &state.vars, &state.view);
        // A mistake here is none if there is no such cell.
        let by = by.try_value(&env).filter(|by| !by.is_negative()).ok_or(NEEDS_CELLS)?;
        let cells: Vec<u32> =
            symbols.iter().filter(|_| matches!(change, ValueLoop::Plus(..))).map(|&symbol| env.count(symbol)).collect();
        match change {
            ValueLoop::Plus(..) => symbols.iter().zip(cells).try_for_each(|(&symbol, cells)| {
                state.view.add_sum(symbol, by.mul(cells.into()).ok_or_else(too_fine)?)
            })?,
            _ => symbols.iter().try_for_each(|&symbol| state.view.multiply(symbol, by))?,
        }
        Ok(())
    }

    /// Takes the next of the cells that have just landed in hand, with each value that it may have drawn.
    pub(super) fn take_new_cell(&mut self, at: At, symbol: Symbol, mut state: RuleState) -> Attempt<Vec<Path>> {
        let hold = self.slot.stages[at.stage].as_hold().expect("only hold and win goes over its new cells");
        let id = hold.values[usize::from(symbol)];
        let Some((id, table)) = id.map(|id| (id, &self.slot.tables[id])).filter(|(_, table)| table.only().is_none())
        else {
            let value = id.and_then(|id| self.slot.tables[id].only()).map_or(Ratio::ZERO, |value| value.amount);
            state.view.in_hand = Some((symbol, value));
            return Ok(vec![(Odds::ONE, NOTHING, state)]);
        };
        let is_summed = self.liveness.stage(at.stage).spin.totals.contains(&symbol);
        if is_summed && !state.view.take_undrawn(symbol, id, &mut self.bags) {
            return Err(NEEDS_CELLS);
        }
        let mut paths = Vec::new();
        for (value, weight) in table.possible() {
            let mut state = state.clone();
            state.view.in_hand = Some((symbol, value.amount));
            state.view.add_sum(symbol, if is_summed { value.amount } else { Ratio::ZERO })?;
            paths.push((Odds::new(weight, table.weights.total()), NOTHING, state));
        }
        Ok(paths)
    }

    /// Gives the cell in hand its new value.
    pub(super) fn change_in_hand(&mut self, at: At, change: &Change, state: &mut RuleState) -> Attempt<()> {
        let (Some((symbol, old)), Some(formula)) = (state.view.in_hand, &change.value) else { return Err(NEEDS_CELLS) };
        let new = formula.cell_value(|| self.slot.values_multiply(), &self.env(at, &state.vars, &state.view))?;
        state.view.in_hand = Some((symbol, new));
        Ok(state.view.add_sum(symbol, new.sub(old).ok_or_else(too_fine)?)?)
    }
}
