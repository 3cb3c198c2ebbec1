//! Selects the cells, reels or wins that a `for` goes over.

use crate::cells::Cell;
use crate::env::FoundWin;
use crate::{Cells, Chance, Env, Observer, Offer};
use parsheet_model::{Among, Diagnostic, Expr, Fault, Formula, Reading, Scope, Selection, Symbol};
use smallvec::SmallVec;
use std::cmp::Ordering;

/// Returns the cells that a `for` goes over. A reel is stood for by its top cell.
pub(super) fn cells(
    selection: &Selection,
    env: Env,
    chance: &mut impl Chance,
    observer: &mut impl Observer,
) -> Result<SmallVec<[Cell; 16]>, Fault> {
    let (board, test) = (env.board, selection.test.as_ref());
    let (among, test) = match (selection.among, test.map(|test| &test.expr)) {
        // The commonest tests are sets of cells already.
        (Among::Cells, Some(Expr::Reading(Reading::Winning))) => {
            (env.visit.latest.winning.without(&board.closed), None)
        }
        (Among::Cells, Some(Expr::Reading(Reading::New))) => (env.visit.latest.new.without(&board.closed), None),
        (Among::Cells | Among::Wins(_), _) => (board.all(), test),
        (Among::Reels, _) => (Cells(board.all().0.map(|rows| rows & rows.wrapping_neg())), test),
        (Among::Neighbours, _) => (board.neighbours(env.cell).collect(), test),
        (Among::Connected, _) => (connected(env, test)?, None),
    };
    let mut cells = SmallVec::new();
    for cell @ (reel, row) in among.iter() {
        let shows = |&symbol: &Symbol| env.visit.resolve(env.slot, symbol) == board.symbols[reel][row];
        if selection.symbols.as_ref().is_none_or(|symbols| symbols.iter().any(shows)) && passes(test, env.on(cell))? {
            cells.push(cell);
        }
    }
    let name = |(reel, row): Cell| {
        if selection.among == Among::Reels { (reel + 1).to_string() } else { format!("{},{}", reel + 1, row + 1) }
    };
    narrow(selection, cells, (|cell| env.on(cell), name), env, chance, observer)
}

/// Returns the indices of those of the wins that a `for` goes over.
pub(super) fn wins(
    selection: &Selection,
    found: &[FoundWin],
    env: Env,
    chance: &mut impl Chance,
    observer: &mut impl Observer,
) -> Result<SmallVec<[usize; 16]>, Fault> {
    let (at, mut wins) = (|index: usize| Env { win: Some(&found[index]), ..env }, SmallVec::new());
    for index in 0..found.len() {
        wins.extend(passes(selection.test.as_ref(), at(index))?.then_some(index));
    }
    narrow(selection, wins, (at, |index: usize| (index + 1).to_string()), env, chance, observer)
}

#[inline]
fn passes(test: Option<&Formula>, env: Env) -> Result<bool, Fault> {
    test.map_or(Ok(true), |test| test.holds(&env))
}

/// Returns the cell in hand, and all that it is joined to by the sides of cells that pass the test.
fn connected(env: Env, test: Option<&Formula>) -> Result<Cells, Fault> {
    let (mut joined, mut waiting) = (Cells::from_iter([env.cell]), vec![env.cell]);
    while let Some(cell) = waiting.pop() {
        for next @ (reel, row) in env.board.neighbours(cell) {
            if !joined.contains(reel, row) && passes(test, env.on(next))? {
                joined.insert(reel, row);
                waiting.push(next);
            }
        }
    }
    Ok(joined)
}

/// Applies `pick`, `order`, `limit` and `choose`, in that order. `at` gives the environment with an item in hand,
/// and `name` what the player is offered it as.
#[inline]
fn narrow<'e, T: Copy + Ord>(
    selection: &Selection,
    mut items: SmallVec<[T; 16]>,
    (at, name): (impl Fn(T) -> Env<'e>, impl Fn(T) -> String),
    env: Env,
    chance: &mut impl Chance,
    observer: &mut impl Observer,
) -> Result<SmallVec<[T; 16]>, Fault> {
    if let Some(pick) = &selection.pick {
        // Each in turn is taken with the chance that it is among those still wanted, so every set is equally likely.
        let mut left = items.len() as u64;
        let mut wanted = left.min(pick.count_of("cells", &env)?.into());
        items.retain(|_| {
            let is_taken = wanted == left || wanted > 0 && chance.among(&[wanted, left - wanted]) == 0;
            (wanted, left) = (wanted - u64::from(is_taken), left - 1);
            is_taken
        });
    }
    if let Some(order) = &selection.order {
        items = sorted_by(&items, order, &at)?;
    }
    if let Some(limit) = &selection.limit {
        items.truncate(limit.count_of("cells", &env)? as usize);
    }
    if let Some(choice) = selection.choice.as_ref().filter(|_| items.len() > 1) {
        let offer = Offer { choice: &choice.name, options: items.len(), name: &|option| name(items[option]) };
        let by_strategy = || {
            let lowest = choice.lowest.as_ref().map(|key| sorted_by(&items, key, &at)).transpose()?;
            Ok(lowest.and_then(|sorted| items.iter().position(|item| *item == sorted[0])))
        };
        let chosen = items[decide(&offer, by_strategy, chance, observer)?];
        items = SmallVec::from_elem(chosen, 1);
    }
    Ok(items)
}

/// Returns the option that the player takes: as the source of chance says, or else by the strategy, or else at random.
#[inline]
pub(super) fn decide(
    offer: &Offer,
    by_strategy: impl FnOnce() -> Result<Option<usize>, Fault>,
    chance: &mut impl Chance,
    observer: &mut impl Observer,
) -> Result<usize, Fault> {
    let decided = chance.decide_on(offer).map_or_else(by_strategy, |option| Ok(Some(option)))?;
    let option = decided.unwrap_or_else(|| chance.below(offer.options as u64) as usize);
    observer.decides(offer, option, decided.is_none());
    Ok(option)
}

/// Sorts the items by a key, lowest first. Those with equal keys are in the order of the board.
pub fn sorted_by<T: Copy + Ord, S: Scope>(
    items: &[T],
    key: &Formula,
    at: impl Fn(T) -> S,
) -> Result<SmallVec<[T; 16]>, Fault> {
    let keyed = items.iter().map(|&item| Ok((key.value(&at(item))?, item)));
    let mut keyed = keyed.collect::<Result<SmallVec<[_; 16]>, Fault>>()?;
    keyed.sort_unstable();
    // Saturated amounts sort last, so the order is known if that of the last two is.
    if let [.., (lower, _), (highest, _)] = keyed[..]
        && highest.is_saturated()
        && lower.known_order(highest) != Some(Ordering::Less)
    {
        return Err(Diagnostic::overflow(key.span));
    }
    Ok(keyed.into_iter().map(|(_, item)| item).collect())
}
