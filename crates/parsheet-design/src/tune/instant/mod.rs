//! Tunes an instant game: it makes the table of pays of every mode, or moves the return from which pays are derived.
//!
//! `aims` says what is wanted of a mode. `tables` gives the numbers of each form of table, which for most comes down to
//! the search in `tiers`.

mod aims;
mod round_pays;
mod tables;
mod tiers;

use super::first_draft::as_fault;
use super::job::tests_of;
use aims::Aims;
use indexmap::IndexMap;
use parsheet_analysis::{Engines, LimitOutcome, Settings, analyze_exactly, usage};
use parsheet_load::{Model, PayForm, Spec, compile_one};
use parsheet_model::{Diagnostic, Fault, Instant, InstantKind, Ratio, Rounding, Target};
use rayon::prelude::*;
use round_pays::RoundPays;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use tables::{DrawTuner, pays_of_steps};

/// A return is moved in steps of one in this many.
const RETURN_STEPS: i64 = 10_000;
/// The most steps by which a return may lie from the RTP that is wanted of it.
const FURTHEST_RETURN: i64 = 400;

/// Returns the model with pays that meet the targets, as far as any were found. If it `is_own_variant`, only its variant
/// is changed.
pub(super) fn tuned(
    model: &Model,
    game: &Instant,
    settings: &Settings,
    targets: &[Target],
    is_own_variant: bool,
) -> Result<Spec, Fault> {
    let aims = Aims::of_modes(&Engines::without_kernels(model, settings, true), game, targets);
    if model.pay_tables.is_empty() {
        return with_best_return(model, settings, targets, &aims, is_own_variant);
    }
    let marks = model.tunables();
    let step = marks.pay_step.unwrap_or(game.round_win.unwrap_or(Rounding::Down(2)).unit());
    let least = marks.least_pay.or(Ratio::new(1, 10)).and_then(|least| least.div(step)).map_or(1, Ratio::ceil);
    let (round, mut sharing) = (RoundPays { step, least: least as u64 }, IndexMap::<&[String], Vec<usize>>::new());
    model.pay_tables.iter().enumerate().for_each(|(mode, table)| sharing.entry(&table.keys).or_default().push(mode));
    let (control, done) = (settings.control.doing("making pay tables"), AtomicU64::new(0));
    let of_table = |modes: &Vec<usize>| {
        let (mode, table) = (modes[0], &model.pay_tables[modes[0]]);
        let Some(rtp) = aims[mode].rtp().or_else(|| present_rtp(game, mode).filter(|_| !table.numbers.is_empty()))
        else {
            let message = format!("mode `{}` has no pays, and no RTP to aim at", game.modes[mode].0);
            return Err(Diagnostic::error(table.span, message)
                .help("give `--rtp 97%`, or write `targets` in the model")
                .into());
        };
        let numbers = match (&game.kind, table.form) {
            // A stopped search still gives every table that isn't written yet some pays.
            _ if control.is_cancelled() && !table.numbers.is_empty() => None,
            (InstantKind::Ladders(ladders), PayForm::EachStep(steps)) => pays_of_steps(
                &modes.iter().map(|&mode| (&ladders[mode], &aims[mode])).collect::<Vec<_>>(),
                steps,
                table,
                round,
            ),
            (InstantKind::Draws(draws), _) => {
                DrawTuner { draw: &draws[mode], table, aims: &aims[mode], rtp, round }.numbers()
            }
            _ => None,
        };
        control.report(done.fetch_add(1, Relaxed) + 1, sharing.len() as u64);
        if numbers.is_none() && table.numbers.is_empty() {
            let message = format!("no pays were found for mode `{}`", game.modes[mode].0);
            return Err(Diagnostic::error(table.span, message)
                .help("look at its targets, and at the `step` under `tune`")
                .into());
        }
        Ok(numbers.map(|numbers| (table, numbers)))
    };
    let tables: Vec<_> =
        Vec::from_iter(sharing.values()).into_par_iter().map(of_table).collect::<Result<_, Fault>>()?;
    model.with_pay_tables(&tables.into_iter().flatten().collect::<Vec<_>>(), is_own_variant).map_err(as_fault)
}

fn present_rtp(game: &Instant, mode: usize) -> Option<f64> {
    Some(parsheet_exact::instant::mean(&parsheet_exact::instant::outcomes(game, mode, 1.0)?).to_f64().value())
}

/// Moves the game's `return`. Rounding makes the RTP jump about as that moves, so every return near the one that would
/// give the RTP on average is tried. The first that meets the most targets is taken.
fn with_best_return(
    model: &Model,
    settings: &Settings,
    targets: &[Target],
    aims: &[Aims],
    is_own_variant: bool,
) -> Result<Spec, Fault> {
    let wanted: Vec<f64> = aims.iter().filter_map(Aims::rtp).collect();
    let (Some(present), false) = (model.written_return(), wanted.is_empty()) else {
        return Err(usage(
            "this game's pays follow from its `return`, so only its RTP can be tuned",
            "write `return` as one number, and give `--rtp 97%`",
        ));
    };
    let middle = (wanted.iter().sum::<f64>() / wanted.len() as f64 * RETURN_STEPS as f64).round() as i64;
    let offsets = (0..=FURTHEST_RETURN)
        .flat_map(|offset| [offset, -offset])
        .skip(1)
        .filter(|offset| offset.abs() <= 20 || offset % 5 == 0);
    let returns = offsets.filter_map(|offset| Ratio::new((middle + offset).into(), RETURN_STEPS.into()));
    let (control, returns) =
        (settings.control.doing("trying returns"), [present].into_iter().chain(returns).collect::<Vec<_>>());
    let missed = |&share: &Ratio| {
        let spec = model.with_return(share, is_own_variant).ok()?;
        let tried = compile_one(&spec).ok()?;
        let mut engines = Engines::without_kernels(&tried, settings, true);
        let analysis = analyze_exactly(&mut engines, &(0..aims.len()).collect::<Vec<_>>()).ok()?;
        Some((
            tests_of(&engines, targets, &analysis).iter().filter(|test| test.outcome == LimitOutcome::Missed).count(),
            spec,
        ))
    };
    let mut best: Option<(usize, Spec)> = None;
    for (batch, shares) in returns.chunks(8).enumerate().take_while(|_| !control.is_cancelled()) {
        control.report(8 * batch as u64, returns.len() as u64);
        let mut tried: Vec<(usize, Spec)> = shares.par_iter().filter_map(missed).collect();
        // The present return stays only if it misses nothing.
        if batch == 0 && tried.len() > 1 && tried[0].0 > 0 {
            tried.remove(0);
        }
        best = best.into_iter().chain(tried).min_by_key(|(missed, _)| *missed);
        if best.as_ref().is_some_and(|(missed, _)| *missed == 0) {
            break;
        }
    }
    Ok(best.map_or(model.spec.clone(), |(_, spec)| spec))
}
