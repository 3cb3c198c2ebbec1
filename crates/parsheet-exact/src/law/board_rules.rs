//! Runs the `on_land` rules that keep to one reel on each column that the reel can show.

use super::column::Column;
use crate::effort::{Attempt, Budget};
use crate::odds::{Mixture, Odds, add_to};
use parsheet_model::{Expr, Reading, Rule, Slot, SpinStage, StageId, Symbol, Value, nested};
use parsheet_play::{Board, Round, Visit, Walk, run_within_spin};

/// What the `on_land` rules can read besides the reel.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct OnLandScope {
    /// The stage's variables, with 0 for those that the rules don't read. It is empty if there are no such rules.
    pub vars: Vec<Value>,
    pub spin: u32,
}

/// Says whether an `on_land` rule reads or sets the value of a cell.
pub(super) fn touches_values(stage: &SpinStage) -> bool {
    let reads = |rule: &Rule| {
        rule.formulas().any(|formula| formula.expr.parts().any(|part| *part == Expr::Reading(Reading::Value)))
    };
    nested(&stage.on_land).any(|rule| reads(rule) || rule.change().is_some_and(|change| change.value.is_some()))
}

/// Returns the slot with only these symbols' values, so that a walk doesn't go through the others.
pub(super) fn with_values_of(slot: &Slot, tied: &[Symbol]) -> Slot {
    let mut slot = slot.clone();
    slot.values.iter_mut().zip(0..).filter(|(_, symbol)| !tied.contains(symbol)).for_each(|(table, _)| *table = None);
    slot
}

/// Returns a reel's columns after the rules, by walking every sequence of their random draws on each column.
pub(super) fn on_reel(
    slot: &Slot,
    id: StageId,
    setting: &OnLandScope,
    reel: usize,
    columns: Mixture<Column>,
    budget: &mut Budget,
) -> Attempt<Mixture<Column>> {
    let stage = slot.stages[id].as_spin().expect("only spin stages spin");
    let (mut visit, mut changed) = (Visit::new(slot, id), Mixture::default());
    (visit.vars, visit.spin) = (setting.vars.clone(), setting.spin);
    let mut board = Board::blank(&vec![0; slot.grid.reels()]);
    for (column, odds) in columns {
        let mut walk = Walk::default();
        board.heights[reel] = column.cells.len() as u8;
        loop {
            column
                .cells
                .iter()
                .enumerate()
                .for_each(|(row, &(symbol, value))| board.set(reel, row, symbol, value.into()));
            run_within_spin(slot, &Round::default(), &stage.on_land, &mut visit, &mut board, &mut walk, &mut ())?;
            budget.spend(200).and(budget.require(!walk.has_overrun() && changed.len() < 300_000))?;
            let cells =
                board.rows(reel).map(|row| (board.symbols[reel][row], board.values[reel][row].amount)).collect();
            let odds = walk.forks().iter().fold(odds, |odds, fork| odds * Odds::new(fork.weight, fork.total));
            add_to(&mut changed, Column { cells, ..column.clone() }, odds);
            if !walk.advance() {
                break;
            }
        }
    }
    Ok(changed)
}
