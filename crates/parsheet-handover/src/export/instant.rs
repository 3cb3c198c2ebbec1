//! The rows of an instant game. Every case has rows of its own, so the table has the game's exact odds.

use super::rows::{Book, ROWS_IN_FRAME, RowKind, Rows, frame};
use crate::instant::{Case, InstantSetup, Variety};
use crate::trace::Trace;
use dashu_ratio::RBig;
use parsheet_model::Fault;
use rayon::prelude::*;
use serde_json::{Map, Value, json};

/// Returns a win in hundredths of the bet, if it is a multiple of 0.1 bets.
pub(super) fn payout(case: &Case) -> Option<u64> {
    let tenths = &case.win * RBig::from(10);
    u64::try_from(tenths.floor()).ok().filter(|_| tenths.fract().is_zero())?.checked_mul(10)
}

/// Returns an event for each step, with its `pay` in hundredths, followed by the events that end any round.
fn events(round: &Trace, payout: u64) -> Vec<Value> {
    let of_step = |step| {
        let Ok(Value::Object(fields)) = serde_json::to_value(step) else { unreachable!("a step is an object") };
        let field = |(key, value): (String, Value)| match &*key {
            "step" => ("type".into(), value),
            "pay" => (key, ((100.0 * value.as_f64().unwrap_or(0.0)).round() as u64).into()),
            _ => (key, value),
        };
        Value::Object(fields.into_iter().map(field).collect::<Map<_, _>>())
    };
    let endings = round.capped.then_some("wincap").into_iter().chain(["setTotalWin", "finalWin"]);
    let mut events: Vec<Value> =
        round.steps.iter().map(of_step).chain(endings.map(|kind| json!({"type": kind, "amount": payout}))).collect();
    events.iter_mut().zip(0..).for_each(|(event, index)| event["index"] = index.into());
    events
}

/// Writes about `count` rows, and returns the chance of each of their kinds. A case gets rows by the root of its chance,
/// and at least one.
pub(super) fn sample(setup: &InstantSetup, cases: &[Case], count: usize, rows: &mut Rows) -> Result<Vec<f64>, Fault> {
    let (mut roots, mut left) =
        (cases.iter().map(|case| case.chance.sqrt()).sum::<f64>(), count.saturating_sub(cases.len()));
    let mut ends = Vec::new();
    for case in cases {
        let more = ((left as f64 * case.chance.sqrt() / roots).round() as usize).min(left);
        (roots, left) = ((roots - case.chance.sqrt()).max(f64::MIN_POSITIVE), left - more);
        ends.push(ends.last().unwrap_or(&0) + 1 + more);
    }
    let (count, case_of) = (ends.last().copied().unwrap_or(0), |row: usize| ends.partition_point(|&end| end <= row));
    let kind = |row: usize| RowKind {
        payout: payout(&cases[case_of(row)]).unwrap_or(0),
        sample: case_of(row),
        features: [].into(),
    };
    let of_frame = |first: usize| {
        let (mut player, mut rng, mut lines) = (setup.player(), setup.rng(first as u64), Vec::new());
        for row in first..count.min(first + ROWS_IN_FRAME) {
            let mut given = setup.choices_for(&cases[case_of(row)], Variety::Any, &mut rng)?;
            let (round, payout) = (setup.play(&mut player, &mut given, &mut rng)?, kind(row).payout);
            assert!(
                given.is_on_track() && (100.0 * round.win).round() as u64 == payout,
                "a case's choices give its win"
            );
            Book { id: row + 1, payout, events: events(&round, payout), choices: &round.choices }.write(&mut lines);
        }
        Ok(frame(&lines))
    };
    for first in (0..count).step_by(64 * ROWS_IN_FRAME).take_while(|_| !setup.control.is_cancelled()) {
        let part = first..count.min(first + 64 * ROWS_IN_FRAME);
        let frames: Vec<Vec<u8>> =
            part.clone().into_par_iter().step_by(ROWS_IN_FRAME).map(of_frame).collect::<Result<_, Fault>>()?;
        rows.add(part.map(kind), &frames)?;
        setup.control.report(rows.count as u64, count as u64);
    }
    Ok(rows.kinds.keys().map(|kind| cases[kind.sample].chance).collect())
}
