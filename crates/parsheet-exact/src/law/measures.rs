//! What the rules read of a spin's wins besides their sum: `hits`, `paid`, and sums over single wins.
//!
//! Each is a sum over the wins of one rule, so the sweep adds it up as it does the pays, in some digits of the same
//! number. Where the joint law is too large, the measures alone are swept, and join the tally.

use super::automaton::{Award, Tracker};
use super::counts::SpinCounts;
use super::residuals::{Open, Residuals, Scoring, advance};
use super::tally::{MOST_TRANSITIONS, ReelTallies, Tallies, VOID};
use crate::effort::{Budget, Reach, too_fine};
use crate::liveness::WinMeasure;
use crate::odds::{Groups, Interner};
use parsheet_model::{BLANK, Expr, Ratio, Reading, Slot, StageId, Winner};
use parsheet_play::{Board, Env, Round, Visit};
use std::cell::RefCell;

/// Returns what each win of the trackers adds to a measure.
pub(super) fn scoring<'t>(
    slot: &'t Slot,
    id: StageId,
    measure: &'t WinMeasure,
    trackers: &'t [Tracker],
) -> Scoring<'t> {
    let (visit, board) = (Visit::new(slot, id), Board::blank(&slot.grid.sure_rows));
    let known = RefCell::new(Groups::<(Award, u32), Option<Ratio>>::default());
    let amount = move |tracker: &Tracker, award: &Award| match measure {
        WinMeasure::Hits(_) => Some(Ratio::ONE),
        WinMeasure::Paid(_) => Some(award.bets),
        WinMeasure::Sum(_, term) => *known.borrow_mut().entry((*award, tracker.line)).or_insert_with(|| {
            let mut term = term.clone();
            term.replace(&|part| reading_of(part, award, tracker.line).map(Expr::Number));
            term.try_value(&Env::new(slot, &Round::default(), &visit, &board)).filter(|value| !value.is_negative())
        }),
    };
    Scoring { trackers, amount: Box::new(amount) }
}

fn reading_of(part: &Expr, award: &Award, line: u32) -> Option<Ratio> {
    let symbol = if let Winner::Symbol(symbol) = award.combination.winner { symbol } else { BLANK };
    match part {
        Expr::Reading(Reading::WinSymbol) => Some(u32::from(symbol).into()),
        Expr::Reading(Reading::WinCount) => Some(award.length.into()),
        Expr::Reading(Reading::WinWays) => Some(Ratio::whole(award.hits as i64)),
        Expr::Reading(Reading::WinLine) => Some(line.into()),
        Expr::Reading(Reading::WinPay) => Some(award.bets),
        _ => None,
    }
}

/// Returns a tally with the measures that are packed in the low digits of a swept sum.
pub(super) fn measured(
    tally: &SpinCounts,
    measures: &[WinMeasure],
    residuals: &Residuals,
    sum: u64,
) -> Reach<SpinCounts> {
    let value = |(measure, value): (&WinMeasure, Option<Ratio>)| match measure {
        WinMeasure::Hits(_) => value.map(|wins| wins.min(Ratio::ONE)),
        WinMeasure::Paid(_) | WinMeasure::Sum(..) => value,
    };
    let of_wins =
        measures.iter().zip(residuals.measures(sum)).map(value).collect::<Option<_>>().ok_or_else(too_fine)?;
    Ok(SpinCounts { of_wins, ..tally.clone() })
}

/// Returns an automaton that follows the tallies and the measures together. `residuals` must have no pays.
pub(super) fn with_measures(
    tallies: &Tallies,
    measures: &[WinMeasure],
    residuals: &Residuals,
    budget: &mut Budget,
) -> Reach<Tallies> {
    let mut open = Open::new();
    let sum = advance(&mut open, residuals.starts.iter().map(|&start| (start, 1)), false);
    let (mut states, mut reels) = (Interner::from_iter([(0, open.clone(), sum)]), Vec::new());
    for (own, steps) in tallies.reels.iter().zip(&residuals.reels) {
        let columns = own.letters.len();
        budget.require(states.len() * columns < MOST_TRANSITIONS).and(budget.spend(10 * states.len() * columns))?;
        let (mut after, mut next) = (Interner::default(), Vec::new());
        for ((tally, before, sum), column) in
            states.iter().flat_map(|state| (0..columns).map(move |column| (state, column)))
        {
            let taken = before.iter().map(|&(residual, factor)| (steps[residual as usize][column], factor));
            let sum = sum + advance(&mut open, taken, false);
            let state = own.next(*tally, own.letters[column]).map(|tally| (tally, open.clone(), sum));
            next.push(state.map_or(VOID, |state| after.insert_full(state).0 as u32));
        }
        reels.push(ReelTallies {
            letters: (0..columns as u32).collect(),
            letter_count: columns,
            next,
            states_after: after.len(),
        });
        states = after;
    }
    let end = |(tally, _, sum): &(u32, Open, u64)| measured(&tallies.ends[*tally as usize], measures, residuals, *sum);
    Ok(Tallies { reels, ends: states.iter().map(end).collect::<Reach<_>>()? })
}
