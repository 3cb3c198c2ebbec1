//! The PAR sheet: this analyzes, simulates and reconciles a game, and gathers all that the sheet shows.

use crate::analyze::{exact_with_ladders, fill_state_and_choices, with_reference_tables};
use crate::check::findings_of;
use crate::engines::play;
use crate::gaps::{Effort, fill_by_sampling, fill_from};
use crate::main_run::{FEWEST_POOLED, ModeWork, pool};
use crate::price::price_from_figures;
use crate::reconcile::reconcile;
use crate::session::session_from;
use crate::side_runs::fill_tables;
use crate::spins::spin_figures;
use crate::targets::test_limits;
use crate::volatility::convergence_path;
use crate::{Analysis, Engines, ParSheet, Reconciliation, SessionPlan, Stream, Volatility};
use indexmap::IndexMap;
use parsheet_model::{Fault, Slot};
use parsheet_play::Kernels;
use parsheet_stats::ModeFigures;

/// Sessions, true RTP limits and convergence paths are shown for at most this many modes, since Hi-Lo may have dozens.
const MOST_SESSIONS: usize = 6;

/// Makes the PAR sheet of these modes. `rounds` sets the length of each mode's main run.
pub fn report(engines: &mut Engines, modes: &[usize], rounds: Option<u64>) -> Result<ParSheet, Fault> {
    report_playing(engines, None, modes, rounds)
}

/// Makes the PAR sheet, but simulates `planted` if it is given, in place of the slot that is solved. Only the tests
/// that plant faults give one.
pub fn report_playing(
    engines: &mut Engines,
    planted: Option<&Slot>,
    modes: &[usize],
    rounds: Option<u64>,
) -> Result<ParSheet, Fault> {
    engines.find_extents();
    let exact = exact_with_ladders(engines, modes)?;
    let work =
        Vec::from_iter(modes.iter().zip(&exact).map(|(&mode, figures)| ModeWork::new(engines, mode, figures, rounds)));
    let main_run = |(&mode, work): (&usize, &ModeWork)| match planted {
        Some(slot) => {
            play(slot, &slot.modes[mode], &Kernels::best(slot), engines.run(mode, Stream::Main, "", work.effort.rounds))
        }
        None => work.play(engines, mode),
    };
    let tallies: Vec<_> = modes.iter().zip(&work).map(main_run).collect::<Result<_, _>>()?;

    let featured = featured_modes(engines, modes, &exact);
    let (mut all, mut simulation, mut sessions) = (exact, IndexMap::new(), IndexMap::new());
    let (mut volatility, mut uncapped, mut estimated) = (IndexMap::new(), IndexMap::new(), Vec::new());
    for (((&mode, figures), tally), work) in modes.iter().zip(&mut all).zip(&tallies).zip(&work) {
        let (effort, is_estimated) = (Effort { rounds: tally.rounds, ..work.effort }, work.is_estimated);
        if is_estimated {
            let mut plain = figures.clone();
            fill_from(engines, mode, &mut plain, tally);
            fill_by_sampling(engines, mode, figures, effort)?;
            estimated.push((mode, figures.clone()));
            if tally.rounds >= FEWEST_POOLED && !engines.has_stakes(mode) {
                pool(figures, &plain);
            }
        }
        // This fills what is left, which after an estimate is something only if that was interrupted.
        fill_from(engines, mode, figures, tally);
        fill_tables(engines, mode, figures, effort, is_estimated)?;
        fill_state_and_choices(engines, mode, figures, Some(Effort { rounds: effort.part(5).rounds, ..effort }))?;
        simulation.insert(engines.name(mode).to_owned(), engines.as_shown(mode, engines.tally_figures(mode, tally)));
        // What follows takes every round to have the same price.
        if engines.has_stakes(mode) || !featured.contains(&mode) {
            continue;
        }
        let in_full = volatility.len() < MOST_SESSIONS;
        let path = if in_full && !engines.carries_state(mode) {
            convergence_path(engines, mode, tally.rounds)?
        } else {
            Vec::new()
        };
        volatility
            .insert(engines.name(mode).to_owned(), Volatility { path, ..Volatility::new(figures, tally, in_full) });
        uncapped.extend(
            figures_without_cap(engines, mode, figures).map(|figures| (engines.name(mode).to_owned(), figures)),
        );
        if sessions.len() < MOST_SESSIONS && tally.rounds > 0 {
            let plan = SessionPlan::usual(engines.cost(mode));
            sessions
                .insert(engines.name(mode).to_owned(), session_from(engines, mode, &plan, figures, tally.rounds / 10)?);
        }
    }
    let shown = engines.all_as_shown(modes, all.clone());
    let base = engines.model.slot().and(modes.iter().position(|&mode| mode == engines.base_mode()));
    let mut prices = IndexMap::new();
    for ((&mode, figures), tally) in modes.iter().zip(&all).zip(&tallies) {
        let Some(base) = base.map(|base| &shown[base]) else { break };
        let target = base.rtp.as_ref().map_or(0.0, |rtp| rtp.value);
        if mode != engines.base_mode()
            && target > 0.0
            && !engines.has_stakes(mode)
            && let Ok(pricing) = price_from_figures(engines, mode, target, figures, base, tally.rounds.div_ceil(10))?
        {
            prices.insert(engines.name(mode).to_owned(), pricing);
        }
    }
    let (findings, limits) = (findings_of(engines, modes, &shown), test_limits(engines, modes, &shown, rounds)?);
    let spins = spin_figures(engines, modes, &all, tallies.iter().map(|tally| tally.rounds).max().unwrap_or(0));
    let (analysis, others, reconciliation) =
        (with_reference_tables(engines, modes, all), Vec::new(), Reconciliation::default());
    let sheet = ParSheet {
        analysis,
        simulation,
        reconciliation,
        findings,
        prices,
        sessions,
        volatility,
        spins,
        limits,
        others,
        uncapped,
    };
    // The wins and the stakes are tested apart, before the one is divided by the other.
    let reconciliation = reconcile(engines, planted, (modes, &estimated), &sheet, (&tallies, &work))?;
    let modes = sheet.analysis.modes.keys().cloned().zip(shown).collect();
    Ok(ParSheet { reconciliation, analysis: Analysis { modes, ..sheet.analysis }, ..sheet })
}

/// Returns the modes whose volatility and sessions are shown. Of a family, those are the settings with the least, the
/// median and the largest deviation.
fn featured_modes(engines: &Engines, modes: &[usize], all: &[ModeFigures]) -> Vec<usize> {
    if !engines.model.instant().is_some_and(|game| game.is_family()) {
        return modes.into();
    }
    let deviation = |figures: &ModeFigures| figures.std_dev.as_ref().map_or(f64::INFINITY, |deviation| deviation.value);
    let mut ranked: Vec<(f64, usize)> = all.iter().map(deviation).zip(modes.iter().copied()).collect();
    ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
    [0, ranked.len() / 2, ranked.len() - 1].map(|place| ranked[place].1).into()
}

/// Returns the mode's figures without the cap. Returns `None` if they would need another simulation, or if the
/// rounds aren't independent.
fn figures_without_cap(engines: &mut Engines, mode: usize, figures: &ModeFigures) -> Option<ModeFigures> {
    let slot = engines.model.slot_of(mode)?;
    if engines.carries_state(mode) {
        return None;
    } else if slot.max_win.is_none() && slot.round_win.is_none() {
        return Some(figures.clone());
    }
    let control = &engines.settings.control;
    let of_stages = || figures.stages.values().all(|stage| stage.rtp.as_ref().is_some_and(|rtp| !rtp.is_simulated()));
    let is_derived = figures.rtp_uncapped.as_ref().is_some_and(|rtp| !rtp.is_simulated());
    (is_derived || slot.round_win.is_some() && of_stages()).then_some(())?;
    engines.exact(mode).without_cap(&slot.modes[mode], control).ok()
}
