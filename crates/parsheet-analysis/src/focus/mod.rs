//! The odds of a rare pay, by importance sampling. Nothing here asks the exact engine.
//!
//! A search has three steps, which `find.rs` runs in order. First, `routes.rs` reads from the model's rules the
//! routes that lead to the event. Then a pilot for each route (`pilot.rs`) learns how to tilt the random choices
//! towards the event, by the cross-entropy method. Last, `estimate.rs` plays fresh rounds with a mixture of those
//! tilted odds and the true ones, and weights each round by its true chance over its tilted chance.
//!
//! Every choice stays possible, so the mean is unbiased. Its error can be trusted only if no route is missed, so a note
//! names any route that its pilot couldn't follow.

mod cap;
mod effort;
mod estimate;
mod find;
mod fit;
mod given;
mod goal;
mod mixture;
mod pilot;
mod plan;
mod possible;
mod progress;
mod routes;
mod search;
mod tilt;
mod top_pays;

use crate::engines::usage;
use crate::{Engines, Identity, Stream};
use find::{SearchOutcome, SearchResult};
use goal::Goal;
pub use goal::shortfall;
use indexmap::IndexMap;
use parsheet_model::{Fault, LabelId, did_you_mean};
use parsheet_stats::{Figure, LabelFigures, ModeFigures};
use search::Search;
use serde::Serialize;

/// The estimated odds of one rare event, in each mode.
#[derive(Clone, Debug, Serialize)]
pub struct Focus {
    #[serde(flatten)]
    pub identity: Identity,
    /// The event, which is a label or `max_win`.
    pub focus: String,
    /// The relative standard error that was aimed for.
    pub precision: f64,
    pub modes: IndexMap<String, FocusRun>,
}

/// The estimate for one mode.
#[derive(Clone, Debug, Serialize)]
pub struct FocusRun {
    /// The mode's figures. Only its cost and those that concern the event are filled in.
    #[serde(flatten)]
    pub figures: ModeFigures,
    /// The number of sampled rounds in which the event happened.
    pub events: u64,
    /// The number of events that plain simulation would need for the same precision.
    pub effective_events: f64,
    /// Whether every estimate reached the precision.
    pub converged: bool,
    /// The rounds that were played to learn the tilted odds. They are no part of the estimate.
    pub pilot_rounds: u64,
}

/// Estimates the odds of `focus`, which is a label or `max_win`. Modes that can't pay the label are passed over.
pub fn focus(
    engines: &Engines,
    modes: &[usize],
    focus: &str,
    precision: f64,
    most_rounds: u64,
) -> Result<Focus, Fault> {
    let Some(slot) = engines.model.slot() else {
        return Err(usage("only a slot can be focused on", "`analyze` gives the exact odds of an instant game"));
    };
    let label = slot.labels.iter().position(|label| label == focus).map(|label| label as LabelId);
    if label.is_none() && focus != "max_win" {
        let known = slot.labels.iter().map(String::as_str).chain(["max_win"]);
        return Err(usage(format!("the model has no label `{focus}`"), did_you_mean(focus, known)));
    }
    let mut runs = IndexMap::new();
    for &index in modes {
        let slot = engines.model.slot_of(index).unwrap_or(slot);
        let mode = &slot.modes[index].at_reset();
        if label.is_some_and(|label| !slot.labels_of(mode).contains(&label)) {
            continue;
        }
        let (run, control) =
            engines.run(index, Stream::Focus(focus), &format!("focusing on {focus} in {}", mode.name), most_rounds);
        let search = Search::new(slot, mode, engines.kernels(index), precision, run, control)?;
        let mut run = FocusRun::empty(mode.cost.to_f64());
        match label {
            Some(label) => run.add_label(&search, label)?,
            None if run.add_cap_by_estimate(engines, (index, slot, mode), precision, most_rounds)? => {}
            None => run.add_max_win(&search)?,
        }
        if engines.has_stakes(index) && label.is_some() {
            run.figures.labels.values_mut().for_each(|figures| figures.rtp = None);
            run.note("The RTP is left out, since it needs the mean stake of all rounds. `simulate` gives it.");
        }
        if engines.carries_state(index) {
            let note = "Every round starts from a reset, with the state as the model starts it and each pot at its \
                        seed. The long run, which `analyze` gives, may differ.";
            run.figures.notes.push(note.into());
        }
        runs.insert(mode.name.clone(), run);
    }
    if runs.is_empty() {
        return Err(usage(
            format!("no rule that is played pays `{focus}`"),
            "try another mode; a labelled value counts only where a `pay` reads it directly",
        ));
    }
    Ok(Focus { identity: engines.identity(), focus: focus.into(), precision, modes: runs })
}

impl FocusRun {
    fn empty(cost: f64) -> FocusRun {
        let figures = ModeFigures { cost: Some(cost), ..ModeFigures::default() };
        FocusRun { figures, events: 0, effective_events: 0.0, converged: true, pilot_rounds: 0 }
    }

    fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.figures.notes.contains(&note) {
            self.figures.notes.push(note);
        }
    }

    /// Adds the counts and notes of one search. Returns the means of [`Goal::measure`], if the search found them.
    fn add(&mut self, found: SearchResult, event: &str) -> Option<[Figure; 2]> {
        self.pilot_rounds += found.pilot_rounds;
        let means = match found.outcome {
            SearchOutcome::Impossible => {
                self.note(format!("No round can come to {event}. Every possible round was played to show that."));
                Some([Figure::exact(0.0), Figure::exact(0.0)])
            }
            SearchOutcome::NotFound => {
                self.note(format!("The search never came to {event}. It may be impossible."));
                self.converged = false;
                None
            }
            SearchOutcome::Estimated(estimate) => {
                let hits = &estimate.means[0];
                *self.figures.rounds.get_or_insert(0) += estimate.rounds;
                self.events += estimate.events;
                self.effective_events += (hits.value / hits.error()).powi(2);
                if !estimate.converged {
                    self.note("The run ended short of its precision, so the error itself is unsure.");
                    self.converged = false;
                }
                Some(estimate.means)
            }
        };
        found.notes.into_iter().for_each(|note| self.note(note));
        means
    }

    fn add_label(&mut self, search: &Search, label: LabelId) -> Result<(), Fault> {
        if let Some([hits, paid]) = self.add(search.find(Goal::Label(label))?, "this pay") {
            let rtp = paid.scaled(1.0 / (search.mode.cost.to_f64() * search.slot.ticks as f64));
            let name = search.slot.labels[usize::from(label)].clone();
            self.figures.labels.insert(name, LabelFigures { rtp: Some(rtp), hits: Some(hits) });
        }
        Ok(())
    }

    /// Adds the odds of the cap and of the largest win. The cap is the largest win too, unless no round reaches it or a
    /// jackpot is paid on top of it.
    fn add_max_win(&mut self, search: &Search) -> Result<(), Fault> {
        let (slot, stages) = (search.slot, search.slot.stages_of(search.mode));
        let in_bets = |ticks: f64| Some(Figure::simulated(ticks / slot.ticks as f64, 0.0));
        let mut outside = slot.jackpots.iter().filter(|jackpot| jackpot.outside_cap && stages.contains(&jackpot.stage));
        if let Some(cap) = slot.cap() {
            let found = search.find(Goal::Cap(cap))?;
            let is_reached = matches!(found.outcome, SearchOutcome::Estimated(_));
            self.figures.cap_probability = self.add(found, "the cap").map(|[hits, _]| hits);
            if is_reached && outside.clone().next().is_none() {
                self.figures.max_win = in_bets(cap.to_f64());
                self.figures.max_win_probability = self.figures.cap_probability.clone();
                return Ok(());
            }
            if outside.any(|jackpot| !jackpot.contribution.is_zero()) {
                self.note("A jackpot outside the cap grows without limit, so there is no largest win.");
                return Ok(());
            }
        }
        let found = search.find(Goal::LARGEST_WIN)?;
        let (ticks, is_proven) = (found.goal.ticks(), found.is_goal_proven);
        if let Some([hits, _]) = self.add(found, "a win") {
            (self.figures.max_win, self.figures.max_win_probability) = (ticks.and_then(in_bets), Some(hits));
            if !is_proven {
                self.note("This is the largest win that the search found, and the chance of at least that much.");
            }
        }
        Ok(())
    }
}
