//! The parts of a pay that go to its labels.

use crate::Env;
use crate::env::Without;
use parsheet_model::{Arithmetic, Diagnostic, Expr, Fault, LabelId, Pay, Ratio, Reading};
use smallvec::SmallVec;
use std::cmp::Ordering;

/// Labels, each with its part of a pay.
pub(super) type Shares = SmallVec<[(LabelId, Ratio); 4]>;

/// Returns the pay in bets, and each label's part of it.
///
/// The pay's own label has all of it. A labelled value has `1 - rest / pay`, where `rest` is the pay with that value as
/// 0.
pub(super) fn shares(pay: &Pay, env: Env, has_labelled_values: bool) -> Result<(Ratio, Shares), Fault> {
    let bets = pay.amount.amount(&env)?;
    let mut shares = Shares::from_iter(pay.label.map(|label| (label, Ratio::ONE)));
    if bets.is_zero() || !has_labelled_values {
        return Ok((bets, shares));
    }
    let of_vars = pay.vars.iter().filter_map(|&var| Some((env.visit.vars[var].label?, Without::Var(var))));
    let cells = env.board.cells().take_while(|_| pay.reads_cell || !pay.totals.is_empty());
    let of_cells = cells.filter_map(|cell @ (reel, row)| {
        let is_read = pay.totals.contains(&env.board.symbols[reel][row]) || pay.reads_cell && cell == env.cell;
        if is_read { Some((env.board.values[reel][row].label?, Without::Cell(cell))) } else { None }
    });
    for (label, without) in of_vars.chain(of_cells).filter(|&(label, _)| Some(label) != pay.label) {
        let overflow = || Diagnostic::overflow(pay.amount.span);
        let rest = match pay.amount.value(&Env { without: Some(without), ..env }) {
            Err(fault) if fault.is_overflow && env.round.saturates => return Err(fault),
            rest => rest.unwrap_or_default(),
        };
        if bets.is_saturated() || rest.is_saturated() {
            if rest.known_order(bets) != Some(Ordering::Greater) {
                let part = part_left(&pay.amount.expr, env, without).and_then(|left| Ratio::ONE.sub(left));
                let part = part.ok_or_else(overflow)?;
                shares.extend((part > Ratio::ZERO).then_some((label, part)));
            }
        } else if rest < bets {
            shares.push((label, bets.sub(rest).and_then(|share| share.div(bets)).ok_or_else(overflow)?));
        }
    }
    Ok((bets, shares))
}

/// Returns the amount without a labelled value, divided by the amount with it. A saturated factor that doesn't read the
/// value cancels. Returns `None` if the result depends on the true size of a saturated amount.
#[cold]
fn part_left(amount: &Expr, env: Env, without: Without) -> Option<Ratio> {
    let reads_value = |part: &Expr| match without {
        Without::Var(var) => *part == Expr::Var(var),
        Without::Cell(_) => matches!(part, Expr::Total(_) | Expr::Reading(Reading::Value)),
    };
    if !amount.parts().any(reads_value) {
        return Some(Ratio::ONE);
    }
    let (whole, rest) = (amount.try_value(&env)?, amount.try_value(&Env { without: Some(without), ..env })?);
    rest.saturating_div(whole).filter(|left| !left.is_saturated()).or_else(|| {
        let Expr::Arithmetic(operation, sides) = amount else { return None };
        let (left, right) = (part_left(&sides[0], env, without)?, part_left(&sides[1], env, without)?);
        match operation {
            Arithmetic::Multiply => left.mul(right),
            Arithmetic::Divide => left.div(right),
            Arithmetic::Add | Arithmetic::Subtract => None,
        }
    })
}
