//! One mode of a slot, made ready to be played a round at a time.

use parsheet_analysis::{Engines, Stream, usage};
use parsheet_model::{Fault, Mode, Rule, Slot};
use parsheet_play::Kernels;
use parsheet_play::simulate::Control;

/// One mode, ready to be played a round at a time. Every round starts from a reset.
pub(crate) struct ModeSetup<'a> {
    pub slot: &'a Slot,
    pub name: &'a str,
    pub mode: Mode,
    /// The rules of each stage, each with its line in the model.
    pub rules: Vec<Vec<(&'a Rule, usize)>>,
    /// Kernels that only filter out impossible wins, so that every choice is made as the rules state it.
    pub win_filters: Kernels,
    pub kernels: std::sync::Arc<Kernels>,
    pub seed: u64,
    pub stream: u64,
    pub control: Control,
}

/// Sets up a mode. `task` completes the message "only a slot's rounds can be ...".
pub(crate) fn set_up_mode<'a>(engines: &Engines<'a>, mode: usize, task: &str) -> Result<ModeSetup<'a>, Fault> {
    let slot = engines.model.slot_of(mode).ok_or_else(|| {
        usage(
            format!("only a slot's rounds can be {task}"),
            "`analyze --full` gives the odds of an instant game, or of a folder of outcomes",
        )
    })?;
    let (run, control) = engines.run(mode, Stream::SingleRounds, &format!("rounds of {}", engines.name(mode)), 0);
    let (name, kernels, mode) = (engines.name(mode), engines.kernels(mode).clone(), slot.modes[mode].at_reset());
    let placed = |rule: &'a Rule| (rule, engines.model.spec.sources.place(rule.span).1);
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

impl ModeSetup<'_> {
    pub fn bets(&self, ticks: parsheet_model::Ratio) -> f64 {
        self.slot.to_bets(ticks).map_or(ticks.to_f64() / self.slot.ticks as f64, |bets| bets.to_f64())
    }

    /// Returns a generator. Generators that differ in their purpose or their number are independent.
    pub fn rng(&self, purpose: u64, number: u64) -> parsheet_play::Rng {
        parsheet_play::Rng::new(self.seed, self.stream.wrapping_add(purpose), number)
    }
}
