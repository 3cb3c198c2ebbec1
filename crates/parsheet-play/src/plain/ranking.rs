//! Which of two wins on one line is the better, where an amount is saturated.

use super::Award;
use crate::Board;
use crate::amounts::join;
use crate::cells::Cell;
use dashu_ratio::RBig;
use parsheet_model::limits::ROWS;
use parsheet_model::{Combine, Ratio, WinRule, Winner};
use std::cmp::Ordering;

/// One of the numbers whose product is a win.
#[derive(PartialEq)]
struct Factor {
    source: FactorSource,
    amount: Ratio,
}

/// Where a factor comes from. Two factors with one source are equal, even if they are saturated.
#[derive(PartialEq)]
enum FactorSource {
    Pay,
    Wilds(Vec<Cell>),
    Marks(Vec<Cell>),
}

/// Returns the win with the higher pay, then the longer run, and then the first. Returns `None` if that can't be known,
/// and the two differ in their cells.
#[cold]
pub(super) fn saturated_better(
    rule: &WinRule,
    board: &Board,
    marks: &[[Ratio; ROWS]],
    first: &Award,
    second: &Award,
) -> Option<Award> {
    let by_factors = || order_of_products(factors(rule, board, marks, first)?, factors(rule, board, marks, second)?);
    let takes_second = match first.amount.known_order(second.amount).or_else(by_factors) {
        Some(order) => order.then(rule.order_of_ties(first.count, second.count)) == Ordering::Less,
        // The same cells win either way, and they pay at least the saturated amount.
        None if first.cells == second.cells => second.amount > first.amount,
        None => return None,
    };
    Some(if takes_second { second } else { first }.clone())
}

/// Returns the factors of a win, or `None` for a combo, whose award doesn't say which of its cells multiply it.
fn factors(rule: &WinRule, board: &Board, marks: &[[Ratio; ROWS]], award: &Award) -> Option<Vec<Factor>> {
    let Winner::Symbol(symbol) = award.winner else { return None };
    let mut factors = vec![Factor { source: FactorSource::Pay, amount: *rule.pays_of(symbol)?.at(award.count)? }];
    let of_wild = |cell @ (reel, row): Cell| {
        let wild = rule.stand_in(board.symbols[reel][row], symbol)?;
        Some((cell, wild.factor(board.values[reel][row].amount)?))
    };
    combine(
        rule.wild_multipliers,
        board.giants_once(award.cells.iter().filter(|&cell| of_wild(cell).is_some())).filter_map(of_wild).collect(),
        FactorSource::Wilds,
        &mut factors,
    )?;
    if let Some(how) = rule.marks {
        let of_cells = award.cells.iter().filter_map(|cell @ (reel, row)| Some((cell, marks.get(reel)?[row])));
        combine(how, of_cells.filter(|&(_, mark)| mark > Ratio::ONE).collect(), FactorSource::Marks, &mut factors)?;
    }
    Some(factors)
}

/// Adds multipliers to `factors`. Those that multiply each other are a factor each, and those that combine in another
/// way make one factor together.
fn combine(
    how: Combine,
    multipliers: Vec<(Cell, Ratio)>,
    source: fn(Vec<Cell>) -> FactorSource,
    factors: &mut Vec<Factor>,
) -> Option<()> {
    let size = if how == Combine::Product { 1 } else { multipliers.len().max(1) };
    for together in multipliers.chunks(size) {
        let amount = together.iter().try_fold(None, |so_far, &(_, factor)| join(how, so_far, Some(factor)))??;
        factors.push(Factor { source: source(together.iter().map(|&(cell, _)| cell).collect()), amount });
    }
    Some(())
}

/// Compares two products. Saturated factors that both have cancel, and the rest are multiplied out in big numbers. A
/// product that still has a saturated factor is only a lower bound, so it can't be shown to be the smaller.
fn order_of_products(one: Vec<Factor>, other: Vec<Factor>) -> Option<Ordering> {
    let product = |own: &[Factor], others: &[Factor]| {
        let left = own.iter().filter(|factor| !(factor.amount.is_saturated() && others.contains(factor)));
        let limit = left.clone().fold(RBig::ONE, |product, factor| product * factor.amount.to_big());
        let is_exact = limit.is_zero() || left.clone().all(|factor| !factor.amount.is_saturated());
        (limit, is_exact)
    };
    let ((one, one_is_exact), (other, other_is_exact)) = (product(&one, &other), product(&other, &one));
    let order = one.cmp(&other);
    let is_known = match order {
        Ordering::Less => one_is_exact,
        Ordering::Equal => one_is_exact && other_is_exact,
        Ordering::Greater => other_is_exact,
    };
    is_known.then_some(order)
}
