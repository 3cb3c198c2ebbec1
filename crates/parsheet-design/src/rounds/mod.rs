//! Single rounds, by the plain rules: shown, searched for, listed as test vectors, checked against a log, and exported.

mod choices;
mod condition;
mod export;
mod find;
mod log;
mod logged_rounds;
mod nearness;
mod tape;
mod trace;
mod vectors;
mod verify;

pub use export::{Export, ExportedMode};
pub use find::{Found, Played, RoundRequest};
pub(crate) use log::Csv;
pub use trace::{How, Shown, Step, Trace};
pub use vectors::Vectors;
pub use verify::{LogTerms, Verification};

use crate::Engine;
use crate::engine::usage;
use parsheet_model::{Fault, Mode, Rule, Slot};
use parsheet_play::Kernels;
use parsheet_play::simulate::Control;

/// One mode, ready to be played a round at a time. Every round starts from a reset.
pub(crate) struct Table<'a> {
    slot: &'a Slot,
    name: &'a str,
    mode: Mode,
    /// By stage: its rules, each with its line in the model.
    rules: Vec<Vec<(&'a Rule, usize)>>,
    /// Just the sieves, so that every choice is made as the rules state it.
    sieves: Kernels,
    kernels: std::sync::Arc<Kernels>,
    seed: u64,
    stream: u64,
    control: Control,
}

impl<'a> Engine<'a> {
    fn table(&self, mode: usize, task: &str) -> Result<Table<'a>, Fault> {
        let slot = self.model.slot_of(mode).ok_or_else(|| {
            usage(
                format!("only a slot's rounds can be {task}"),
                "`analyze --full` gives the odds of an instant game, or of a folder of outcomes",
            )
        })?;
        let (run, control) = self.run(&format!("rounds of {}", self.name(mode)), 0);
        let (name, kernels, mode) = (self.name(mode), self.kernels(mode).clone(), slot.modes[mode].at_reset());
        let placed = |rule: &'a Rule| (rule, self.model.spec.sources.place(rule.span).1);
        let rules = slot.stages.iter().map(|stage| stage.rules().map(placed).collect()).collect();
        Ok(Table {
            slot,
            name,
            mode,
            rules,
            sieves: Kernels::win_filters_only(slot),
            kernels,
            seed: run.seed,
            stream: run.stream,
            control,
        })
    }
}

impl Table<'_> {
    fn bets(&self, ticks: parsheet_model::Ratio) -> f64 {
        self.slot.to_bets(ticks).map_or(ticks.to_f64() / self.slot.ticks as f64, |bets| bets.to_f64())
    }

    /// Generators of one purpose, by number.
    fn rng(&self, purpose: u64, number: u64) -> parsheet_play::Rng {
        parsheet_play::Rng::new(self.seed, self.stream.wrapping_add(purpose), number)
    }
}
