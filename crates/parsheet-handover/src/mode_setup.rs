//! One mode of a slot, made ready to be played a round at a time.

use parsheet_analysis::{Engines, Stream, usage};
use parsheet_load::Model;
use parsheet_model::{Fault, Mode, Ratio, Rule, Slot};
use parsheet_play::simulate::Control;
use parsheet_play::{Carried, Kernels, Player, Rng, Round};
use std::sync::Arc;

/// One mode, ready to be played a round at a time. Every round starts from the same state.
#[derive(Clone)]
pub(crate) struct ModeSetup<'a> {
    pub slot: &'a Slot,
    pub name: &'a str,
    pub mode: Mode,
    pub start: Carried,
    /// Whether a recorded round makes its decisions at random, and not by the strategy.
    pub tries_every_option: bool,
    /// Whether the steps of a round have its marks and variables, which a prototype shows and vectors leave out.
    pub shows_variables: bool,
    /// The rules of each stage, each with its line in the model.
    pub rules: Vec<Vec<(&'a Rule, usize)>>,
    /// Kernels that only filter out impossible wins, so that every choice is made as the rules state it.
    pub win_filters: Arc<Kernels>,
    pub kernels: Arc<Kernels>,
    pub seed: u64,
    pub stream: u64,
    pub control: Control,
}

/// Returns the line in the model of each rule of each stage.
pub(crate) fn lines_of_rules(model: &Model, slot: &Slot) -> Vec<Vec<usize>> {
    slot.stages.iter().map(|stage| stage.rules().map(|rule| model.spec.sources.place(rule.span).1).collect()).collect()
}

/// Makes the error for a folder of outcomes. `task` completes the message "its rounds can't be ...".
pub(crate) fn has_no_rules(task: &str) -> Fault {
    usage(
        format!("a folder of outcomes has no rules, so its rounds can't be {task}"),
        "run this command on the model that it was exported from",
    )
}

/// Sets up a mode of a slot, from a reset. `task` is as for [`has_no_rules`].
pub(crate) fn set_up_mode<'a>(engines: &Engines<'a>, mode: usize, task: &str) -> Result<ModeSetup<'a>, Fault> {
    let slot = engines.model.slot_of(mode).ok_or_else(|| has_no_rules(task))?;
    let (run, control) = engines.run(mode, Stream::SingleRounds, &format!("rounds of {}", engines.name(mode)), 0);
    let (win_filters, kernels) = (Kernels::win_filters_only(slot).into(), engines.kernels(mode).clone());
    let plain = ModeSetup::plain(slot, mode, &lines_of_rules(engines.model, slot));
    Ok(ModeSetup { win_filters, kernels, seed: run.seed, stream: run.stream, control, ..plain })
}

impl<'a> ModeSetup<'a> {
    /// Sets up a mode without preparing anything for speed. Only the rules that have `lines` are shown in its rounds.
    pub fn plain(slot: &'a Slot, mode: usize, lines: &[Vec<usize>]) -> ModeSetup<'a> {
        let rules = slot
            .stages
            .iter()
            .enumerate()
            .map(|(id, stage)| stage.rules().zip(lines.get(id).into_iter().flatten().copied()).collect());
        ModeSetup {
            slot,
            name: &slot.modes[mode].name,
            mode: slot.modes[mode].at_reset(),
            start: Carried::at_reset(slot),
            tries_every_option: false,
            shows_variables: false,
            rules: rules.collect(),
            win_filters: Arc::default(),
            kernels: Arc::default(),
            seed: 0,
            stream: 0,
            control: Control::default(),
        }
    }

    pub fn player(&self) -> Player<'_> {
        let mut player = Player::new(self.slot, &self.mode, &self.win_filters);
        player.start_from(&self.start);
        player
    }

    pub fn bets(&self, ticks: Ratio) -> f64 {
        self.slot.to_bets(ticks).map_or(ticks.to_f64() / self.slot.ticks as f64, |bets| bets.to_f64())
    }

    /// Returns what a round is paid, in bets.
    pub fn win(&self, round: &Round) -> f64 {
        self.bets(self.slot.paid(round.win))
    }

    /// Returns a generator. Generators that differ in their purpose or their number are independent.
    pub fn rng(&self, purpose: u64, number: u64) -> Rng {
        Rng::new(self.seed, self.stream.wrapping_add(purpose), number)
    }
}
