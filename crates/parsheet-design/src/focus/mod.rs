//! The odds of a rare pay, by importance sampling. Nothing here asks the exact engine.
//!
//! Pilot rounds learn how to bend each choice towards the event, by the cross-entropy method. Fresh rounds are then
//! played with those bent odds, and each counts by its true chance over its bent one. Every choice stays possible, so
//! the mean is unbiased whatever was learnt; poor learning only makes it slow.

mod fit;
mod goal;
mod pilot;
mod tilt;

use crate::engine::usage;
use crate::{Engine, Identity};
use goal::Goal;
pub(crate) use goal::shortfall;
use indexmap::IndexMap;
use parsheet_model::{Fault, Mode, Slot, did_you_mean};
use parsheet_play::simulate::{Control, Run};
use parsheet_play::{Kernels, Player, Rng};
use parsheet_stats::{Figure, LabelFigures, ModeFigures};
use rayon::prelude::*;
use serde::Serialize;
use tilt::{Tilted, Tilts};

const ROUNDS_IN_BATCH: u64 = 1_000;
const MOST_BATCHES_AT_ONCE: u64 = 128;
/// An error is trusted only when no single sample moves the estimate by more than this much of the precision.
const MOST_FROM_ONE_SAMPLE: f64 = 0.3;

#[derive(Clone, Debug, Serialize)]
pub struct Focus {
    #[serde(flatten)]
    pub identity: Identity,
    pub focus: String,
    /// The relative standard error that was aimed for.
    pub precision: f64,
    pub modes: IndexMap<String, FocusRun>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FocusRun {
    /// Just those that are about the event.
    #[serde(flatten)]
    pub figures: ModeFigures,
    /// Bent rounds in which the event happened, and the plain sightings that would give the same precision.
    pub events: u64,
    pub effective_events: f64,
    pub converged: bool,
}

/// Over the weighted rounds.
#[derive(Clone, Copy, Default)]
struct Sums {
    rounds: u64,
    events: u64,
    /// Rounds, or whole batches where the rounds of one share their pools of spins.
    samples: u64,
    /// Sums and sums of squares, over the samples.
    hits: (f64, f64),
    paid: (f64, f64),
    heaviest: f64,
}

impl Sums {
    fn plus(self, other: Sums) -> Sums {
        let add = |one: (f64, f64), other: (f64, f64)| (one.0 + other.0, one.1 + other.1);
        let (rounds, events) = (self.rounds + other.rounds, self.events + other.events);
        Sums {
            rounds,
            events,
            samples: self.samples + other.samples,
            hits: add(self.hits, other.hits),
            paid: add(self.paid, other.paid),
            heaviest: self.heaviest.max(other.heaviest),
        }
    }

    fn as_one_sample(&self) -> Sums {
        let rounds = self.rounds as f64;
        let [hits, paid] = [self.hits, self.paid].map(|(sum, _)| (sum / rounds, (sum / rounds).powi(2)));
        Sums { samples: 1, hits, paid, heaviest: hits.0, ..*self }
    }

    fn means(&self) -> [Figure; 2] {
        [self.hits, self.paid].map(|(sum, squares)| Figure::sample_mean(sum, squares, self.samples.max(1)))
    }

    /// How many times its rounds the run needs in all; at most 1 when it is done.
    fn shortfall(&self, precision: f64) -> f64 {
        if self.events < 100 {
            return 100.0 / self.events as f64;
        }
        let errors = self.means().map(|mean| (mean.error() / mean.value / precision).powi(2));
        errors[0].max(errors[1]).max(self.heaviest / self.hits.0 / precision / MOST_FROM_ONE_SAMPLE)
    }
}

/// One mode's search for one event.
struct Search<'a> {
    slot: &'a Slot,
    mode: &'a Mode,
    kernels: &'a Kernels,
    run: Run,
    control: Control,
}

impl Engine<'_> {
    /// `focus` is a label, or `max_win`. Modes that can't pay the label are passed over.
    pub fn focus(&self, modes: &[usize], focus: &str, precision: f64, most_rounds: u64) -> Result<Focus, Fault> {
        let Some(slot) = self.model.slot() else {
            return Err(usage("only a slot can be focused on", "`analyze` gives the exact odds of an instant game"));
        };
        let label = slot.labels.iter().position(|label| label == focus);
        if label.is_none() && focus != "max_win" {
            let known = slot.labels.iter().map(String::as_str).chain(["max_win"]);
            return Err(usage(format!("the model has no label `{focus}`"), did_you_mean(focus, known)));
        }
        let mut runs = IndexMap::new();
        for &index in modes {
            let slot = self.model.slot_of(index).unwrap_or(slot);
            let mode = &slot.modes[index].at_reset();
            if label.is_none_or(|label| slot.labels_of(mode).contains(&(label as u16))) {
                let (run, control) = self.run(&format!("focusing on {focus} in {}", mode.name), most_rounds);
                let goal = label.map_or_else(|| Goal::largest_win(slot), |label| Goal::label(slot, label));
                let mut found =
                    Search { slot, mode, kernels: self.kernels(index), run, control }.run(goal, precision)?;
                found.figures.notes.extend(
                    self.carries(index).then(|| "Every round starts from a reset, with each pot at its seed.".into()),
                );
                runs.insert(mode.name.clone(), found);
            }
        }
        if runs.is_empty() {
            return Err(usage(
                format!("no rule that is played pays `{focus}`"),
                "try another mode; a labelled value counts only where a `pay` reads it directly",
            ));
        }
        Ok(Focus { identity: self.identity(), focus: focus.into(), precision, modes: runs })
    }
}

impl Search<'_> {
    fn run(&self, mut goal: Goal, precision: f64) -> Result<FocusRun, Fault> {
        let mut figures = ModeFigures { cost: Some(self.mode.cost.to_f64()), ..ModeFigures::default() };
        let Some(tilts) = self.learn(&mut goal)? else {
            figures.notes.push(match goal {
                Goal::Label { .. } => "The search never came to this pay. It may be impossible.".into(),
                Goal::Win { .. } => "The search came neither to a cap nor to a largest win.".into(),
            });
            return Ok(FocusRun { figures, events: 0, effective_events: 0.0, converged: false });
        };
        let (mut sums, mut done) = (Sums::default(), 0);
        while sums.shortfall(precision) > 1.0
            && done * ROUNDS_IN_BATCH < self.run.rounds
            && !self.control.is_cancelled()
        {
            let wanted = if done == 0 { 4.0 } else { (done as f64 * 1.05 * sums.shortfall(precision)).min(1e12) };
            self.control.report(sums.rounds, (wanted as u64 * ROUNDS_IN_BATCH).min(self.run.rounds));
            let more = (wanted as u64 - done).clamp(2, (3 * done).clamp(4, MOST_BATCHES_AT_ONCE));
            let batches = done..(done + more).min(self.run.rounds.div_ceil(ROUNDS_IN_BATCH));
            done = batches.end;
            let parts: Vec<_> = batches.into_par_iter().map(|batch| self.batch(&goal, &tilts, batch)).collect();
            sums = parts.into_iter().try_fold(sums, |sums, part| part.map(|part| sums.plus(part)))?;
        }
        let ([hits, paid], converged) = (sums.means(), sums.shortfall(precision) <= 1.0);
        let effective_events =
            if hits.error() > 0.0 { (hits.value / hits.error()).powi(2) } else { sums.events as f64 };
        figures.rounds = Some(sums.rounds);
        match goal {
            Goal::Label { label, .. } => {
                let rtp = paid.scaled(1.0 / (self.mode.cost.to_f64() * self.slot.ticks as f64));
                figures
                    .labels
                    .insert(self.slot.labels[label].clone(), LabelFigures { rtp: Some(rtp), hits: Some(hits) });
            }
            Goal::Win { ticks } => {
                let is_cap = self.slot.cap() == Some(ticks);
                figures.max_win = Some(Figure::simulated(ticks.to_f64() / self.slot.ticks as f64, 0.0));
                figures.cap_probability = is_cap.then(|| hits.clone());
                figures.max_win_probability = Some(hits);
                figures.notes.extend((!is_cap).then(|| {
                    "This is the largest win that the search found, and the chance of at least that much.".into()
                }));
            }
        }
        figures.notes.extend(
            (!converged).then(|| "The run ended short of its precision, so the error itself is unsure.".into()),
        );

        Ok(FocusRun { figures, events: sums.events, effective_events, converged })
    }

    fn batch(&self, goal: &Goal, tilts: &Tilts, batch: u64) -> Result<Sums, Fault> {
        let mut player = Player::new(self.slot, self.mode, self.kernels);
        let mut chance = Tilted::new(tilts, Rng::new(self.run.seed, self.run.stream, batch), false);
        let mut sums = Sums::default();
        while sums.rounds < ROUNDS_IN_BATCH.min(self.run.rounds - batch * ROUNDS_IN_BATCH)
            && !self.control.is_cancelled()
        {
            chance.start_round();
            let (hits, paid) = goal.measure(player.play(&mut chance, &mut ())?);
            let [weighted, paid] = [hits, paid].map(|amount| if hits > 0.0 { amount * chance.weight } else { 0.0 });
            let (hits, paid, events) = ((weighted, weighted * weighted), (paid, paid * paid), (hits > 0.0).into());
            sums = sums.plus(Sums { rounds: 1, samples: 1, events, hits, paid, heaviest: weighted });
        }
        Ok(match tilts.sifts_for {
            None => sums,
            Some(_) if sums.rounds == ROUNDS_IN_BATCH => sums.as_one_sample(),
            Some(_) => Sums::default(),
        })
    }
}
