//! The parts of a pay that go to its labels.

use parsheet_model::{Arithmetic, Diagnostic, Expr, Fault, LabelId, Pay, Ratio, Reading, Scope};
use smallvec::SmallVec;
use std::cmp::Ordering;

/// Labels, each with its part of a pay.
pub type Shares = SmallVec<[(LabelId, Ratio); 4]>;

/// A labelled value that is taken as 0, to find its share of a pay.
#[derive(Clone, Copy, PartialEq)]
pub enum Without<Cell> {
    Var(usize),
    Cell(Cell),
}

/// Returns the pay in bets, and each label's part of it. `labelled` lists the labelled values that the pay reads, and
/// `scope` gives what formulas read, with or without one of them.
///
/// The pay's own label has all of it. A labelled value has `1 - rest / pay`, where `rest` is the pay with that value as
/// 0.
#[inline]
pub fn shares<Cell: Copy, S: Scope>(
    pay: &Pay,
    labelled: impl Iterator<Item = (LabelId, Without<Cell>)>,
    scope: impl Fn(Option<Without<Cell>>) -> S,
) -> Result<(Ratio, Shares), Fault> {
    let bets = pay.amount.amount(&scope(None))?;
    let mut shares = Shares::from_iter(pay.label.map(|label| (label, Ratio::ONE)));
    if bets.is_zero() {
        return Ok((bets, shares));
    }
    for (label, without) in labelled.filter(|&(label, _)| Some(label) != pay.label) {
        let (overflow, lacking) = (|| Diagnostic::overflow(pay.amount.span), scope(Some(without)));
        let rest = match pay.amount.value(&lacking) {
            Err(fault) if fault.is_overflow && lacking.saturates() => return Err(fault),
            rest => rest.unwrap_or_default(),
        };
        if bets.is_saturated() || rest.is_saturated() {
            if rest.known_order(bets) != Some(Ordering::Greater) {
                let left = part_left(&pay.amount.expr, [&scope(None), &lacking], without);
                let part = left.and_then(|left| Ratio::ONE.sub(left)).ok_or_else(overflow)?;
                shares.extend((part > Ratio::ZERO).then_some((label, part)));
            }
        } else if rest < bets {
            shares.push((label, bets.sub(rest).and_then(|share| share.div(bets)).ok_or_else(overflow)?));
        }
    }
    Ok((bets, shares))
}

/// Returns the amount without a labelled value, divided by the amount with it. `scopes` are those with the value and
/// without it. A saturated factor that doesn't read the value cancels. Returns `None` if the result depends on the true
/// size of a saturated amount.
#[cold]
fn part_left<Cell: Copy>(amount: &Expr, scopes: [&impl Scope; 2], without: Without<Cell>) -> Option<Ratio> {
    let reads_value = |part: &Expr| match without {
        Without::Var(var) => *part == Expr::Var(var),
        Without::Cell(_) => matches!(part, Expr::Total(_) | Expr::Reading(Reading::Value)),
    };
    if !amount.parts().any(reads_value) {
        return Some(Ratio::ONE);
    }
    let (whole, rest) = (amount.try_value(scopes[0])?, amount.try_value(scopes[1])?);
    rest.saturating_div(whole).filter(|left| !left.is_saturated()).or_else(|| {
        let Expr::Arithmetic(operation, sides) = amount else { return None };
        let (left, right) = (part_left(&sides[0], scopes, without)?, part_left(&sides[1], scopes, without)?);
        match operation {
            Arithmetic::Multiply => left.mul(right),
            Arithmetic::Divide => left.div(right),
            Arithmetic::Add | Arithmetic::Subtract => None,
        }
    })
}
