//! Single rounds, by the plain rules: shown, searched for, listed as test vectors, checked against a log, and exported.
//!
//! A round is fixed by its list of picks (`choices.rs`), from which `trace.rs` plays it again step by step. To find a
//! rare round, `find.rs` changes the random words behind the picks (`tape.rs`), guided by how near each round comes
//! (`nearness.rs`).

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
pub use find::{HowFound, PlayedRounds, RoundRequest};
pub(crate) use log::Csv;
pub use trace::{How, Step, Trace, TraceCell};
pub use vectors::Vectors;
pub use verify::{LogTerms, Verification};

use crate::Engine;
use crate::engine::usage;
use parsheet_model::{Fault, Mode, Rule, Slot};
use parsheet_play::Kernels;
use parsheet_play::simulate::Control;

/// One mode, ready to be played a round at a time. Every round starts from a reset.
pub(crate) struct ModeSetup<'a> {
    slot: &'a Slot,
    name: &'a str,
    mode: Mode,
    /// The rules of each stage, each with its line in the model.
    rules: Vec<Vec<(&'a Rule, usize)>>,
    /// Kernels that only filter out impossible wins, so that every choice is made as the rules state it.
    win_filters: Kernels,
    kernels: std::sync::Arc<Kernels>,
    seed: u64,
    stream: u64,
    control: Control,
}

impl<'a> Engine<'a> {
    /// Sets up a mode. `task` completes the message "only a slot's rounds can be ...".
    fn set_up(&self, mode: usize, task: &str) -> Result<ModeSetup<'a>, Fault> {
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
        Ok(ModeSetup {
            slot,
            name,
            mode,
            rules,
            win_filters: Kernels::win_filters_only(slot),
            kernels,
            seed: run.seed,
            stream: run.stream,
            control,
        })
    }
}

impl ModeSetup<'_> {
    fn bets(&self, ticks: parsheet_model::Ratio) -> f64 {
        self.slot.to_bets(ticks).map_or(ticks.to_f64() / self.slot.ticks as f64, |bets| bets.to_f64())
    }

    /// Returns a generator. Generators that differ in their purpose or their number are independent.
    fn rng(&self, purpose: u64, number: u64) -> parsheet_play::Rng {
        parsheet_play::Rng::new(self.seed, self.stream.wrapping_add(purpose), number)
    }
}
