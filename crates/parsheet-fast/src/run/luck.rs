//! Tells an estimator how much of a win is only the luck of the values that multiply it.
//!
//! Where a final multiplier adds up values that are drawn for it, the luck is
//!
//! ```text
//! win before that multiplier × Σ over the values (min(value, room) − mean of min(value, room))
//! ```
//!
//! in which `room` is the multiplier that would reach the cap. Its mean is 0, so an estimate may leave it out.

use super::Run;
use crate::board::{SymbolSet, place};
use crate::{Event, Host};
use parsheet_model::{Arithmetic, Expr, FIRST_SYMBOL_VAR, Fault, Formula, Ratio};
use parsheet_play::bits;

/// Returns the symbols whose totals are plain terms of a formula, as in `max(1, 2 + total(BOMB))`.
fn added_up(expr: &Expr) -> SymbolSet {
    match expr {
        &Expr::Total(symbol) if symbol < FIRST_SYMBOL_VAR => 1 << place(symbol),
        Expr::Arithmetic(Arithmetic::Add, terms) => added_up(&terms[0]) | added_up(&terms[1]),
        Expr::Max(parts) => parts.iter().fold(0, |symbols, part| symbols | added_up(part)),
        _ => 0,
    }
}

impl<H: Host> Run<'_, '_, H> {
    /// Evaluates a final multiplier of this win, which is in ticks and before the stage's multiplier.
    #[inline]
    pub(super) fn final_multiplier(&mut self, formula: &Formula, win: Ratio) -> Result<Ratio, Fault> {
        let (slot, undrawn) = (self.game.slot, !self.frame.board.valued);
        let multiplier = self.board_multiplier(formula)?;
        let (board, round) = (&self.frame.board, &self.progress.round);
        if H::WANTS_LUCK && self.game.keeps_every_spin && self.spin_stage().credit_wins && !round.capped {
            let (win, mut luck) = (win.to_f64() * self.frame.spin.pays.multiplier.to_f64(), 0.0);
            let room = self.progress.counts.cap.map_or(f64::INFINITY, |cap| (cap.to_f64() - round.win.to_f64()) / win);
            for cell in bits(board.cells_of(added_up(&formula.expr)) & undrawn) {
                let Some((_, table)) = self.program.values[place(board.symbols[cell])] else { continue };
                let (table, within_room) = (&slot.tables[table], |value: Ratio| value.to_f64().min(room));
                let sum: f64 = table.possible().map(|(value, weight)| weight as f64 * within_room(value.amount)).sum();
                luck += within_room(board.values[cell].amount) - sum / table.weights.total() as f64;
            }
            if luck != 0.0 && (win * luck).is_finite() {
                self.host.tell(Event::Luck { stage: self.program.id, bets: win * luck / slot.ticks as f64 });
            }
        }
        Ok(multiplier)
    }
}
