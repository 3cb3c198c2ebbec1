//! Works out what targets need beyond a mode's analysis: a sample of its wins, and sessions.

use super::measures::ModeMeasurer;
use super::modes_of_target;
use crate::session::session_from;
use crate::{Engines, SessionPlan, Stream};
use parsheet_model::{Fault, Measure, SessionWish, Target};
use parsheet_stats::session::endings;
use parsheet_stats::{ModeFigures, Sample};

/// The work of a sample, and of simulated sessions, in base spins of a kernel.
const SAMPLED_SPINS: f64 = 4e7;

/// Returns the figures of this mode that the targets name.
fn measures_of<'t>(engines: &Engines, targets: &'t [Target], mode: usize) -> Vec<&'t Measure> {
    let mut measures = Vec::new();
    for target in targets {
        for (own, other) in modes_of_target(engines, target) {
            measures.extend((own == mode).then_some(&target.measure));
            measures.extend(target.relation.as_ref().filter(|_| other == mode).map(|relation| &relation.measure));
        }
    }
    measures
}

/// Returns the plan of a session that the figures don't have yet, and the key under which they are to hold it.
fn missing_session(
    engines: &Engines,
    mode: usize,
    wish: SessionWish,
    figures: &ModeFigures,
) -> Option<(SessionPlan, (f64, u64))> {
    let key = (wish.bankroll.to_f64(), wish.rounds);
    let is_missing = figures.sessions.iter().all(|(known, _)| *known != key) && !engines.has_stakes(mode);
    is_missing.then(|| {
        (SessionPlan { rounds: wish.rounds, bankroll: wish.bankroll, ..SessionPlan::usual(engines.cost(mode)) }, key)
    })
}

/// Adds to a mode's figures what these targets need. What can't be derived is played, for so many `rounds`.
pub fn fill_for_targets(
    engines: &Engines,
    targets: &[Target],
    mode: usize,
    figures: &mut ModeFigures,
    rounds: Option<u64>,
) -> Result<(), Fault> {
    for measure in measures_of(engines, targets, mode) {
        let rounds = rounds.unwrap_or_else(|| engines.rounds_for(mode, SAMPLED_SPINS));
        let is_unknown = || {
            ModeMeasurer { engines, mode, figures, errors: 0.0, is_smoothed: false }.measure(measure).figure.is_none()
        };
        match *measure {
            Measure::Band(..) | Measure::MedianWin | Measure::Risk(_) if figures.sample.is_none() && is_unknown() => {
                let tally =
                    engines.tally_run(mode, engines.run(mode, Stream::Targets, "playing for the targets", rounds))?;
                figures.sample = (tally.rounds > 0)
                    .then(|| Sample { wins: tally.distribution(), rounds: tally.independent_rounds() });
            }
            Measure::Session(wish, _) if let Some((plan, key)) = missing_session(engines, mode, wish, figures) => {
                let (terms, wins) = (
                    plan.terms(engines.cost(mode))?,
                    figures.distribution.as_ref().filter(|_| !engines.carries_state(mode)),
                );
                let session = match wins.map(|wins| endings(wins, &terms, engines.settings.effort)) {
                    Some(derived) if derived.ruin_probability.is_some() && derived.profit_probability.is_some() => {
                        derived
                    }
                    _ => session_from(engines, mode, &plan, figures, rounds)?.figures,
                };
                figures.sessions.push((key, session));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Adds the sessions of the mode's sample, with its wins in whole stakes. They serve only to compare designs.
pub fn fill_sessions_roughly(engines: &Engines, targets: &[Target], mode: usize, figures: &mut ModeFigures) {
    for measure in measures_of(engines, targets, mode) {
        if let Measure::Session(wish, _) = *measure
            && let Some(((plan, key), sample)) =
                missing_session(engines, mode, wish, figures).zip(figures.sample.as_ref())
            && let Ok(terms) = plan.terms(engines.cost(mode))
        {
            let session = endings(&sample.wins.in_steps_of(terms.cost), &terms, 1.0);
            figures.sessions.push((key, session));
        }
    }
}
