//! One interface to the exact engine and the simulator, for slots and instant games alike.

use crate::Stream;
use indexmap::IndexMap;
use parsheet_exact::{Exact, Wanted};
use parsheet_load::Model;
use parsheet_model::{Diagnostic, DisplayNames, Entry, Fault, Game, Mode, Profile, Ratio, Slot, did_you_mean};
use parsheet_play::simulate::{Control, Prize, Run, Tally, simulate};
use parsheet_play::{Kernel, Kernels};
use parsheet_stats::ModeFigures;
use serde::Serialize;
use std::sync::Arc;

/// The effort that goes into listing the outcomes of an instant game, where they only size the errors of a simulation.
const PRIZES_EFFORT: f64 = 0.005;

/// The settings that all commands share.
#[derive(Clone)]
pub struct Settings {
    pub seed: u64,
    /// The random stream, in place of the model's.
    pub stream: Option<u32>,
    /// Multiplies the exact engine's budgets of work.
    pub effort: f64,
    /// The handle that reports progress and cancels the work.
    pub control: Control,
    /// The sets of limits that the game is tested against, besides its own targets.
    pub profiles: Vec<Profile>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { seed: 1, stream: None, effort: 1.0, control: Control::default(), profiles: Vec::new() }
    }
}

/// The fields that every JSON document starts with. They say which model and seed gave the result.
#[derive(Clone, Debug, Serialize)]
pub struct Identity {
    /// The version of the JSON format.
    pub format: u32,
    pub name: String,
    /// The names that the model gives to be shown in place of its own.
    #[serde(skip_serializing_if = "DisplayNames::is_empty")]
    pub names: DisplayNames,
    /// The SHA-256 hash of the model and its strip files.
    pub model_hash: String,
    /// The variant that was chosen among the games that those files describe.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub parameters: IndexMap<String, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<String>,
    pub version: &'static str,
    pub seed: u64,
    /// The random stream, which decides what rounds a seed gives.
    pub stream: u32,
    /// Whether the work was cancelled. The figures are then those that had been found by that time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
}

/// A compiled model with its exact engines and its kernels, on which the commands are run.
///
/// It works on the threads of the current rayon pool. A mode is identified by its index in the model.
pub struct Engines<'a> {
    pub model: &'a Model,
    pub settings: &'a Settings,
    /// The kernels and the exact engine of each slot, indexed by `slot_number`. The model's come first. An entry for
    /// each mode follows, which is empty unless that mode has a slot of its own.
    engines: Vec<(Arc<Kernels>, Option<Exact<'a>>)>,
}

/// Makes the fault for a request that can't be carried out. It points at no place in the model.
pub fn usage(message: impl Into<String>, help: impl Into<String>) -> Fault {
    Diagnostic::error(None, message).help(help).into()
}

/// Simulates a slot and a mode that need not be the model's own, for a run that [`Engines::run`] has set up.
pub(crate) fn play(
    slot: &Slot,
    mode: &Mode,
    kernels: &Kernels,
    (run, control): (Run, Control),
) -> Result<Tally, Fault> {
    simulate(slot, mode, kernels, run, &control)
}

impl<'a> Engines<'a> {
    pub fn new(model: &'a Model, settings: &'a Settings) -> Engines<'a> {
        let stream = settings.stream.unwrap_or(model.stream);
        Engines::of(model, settings, |slot| (Kernels::best(slot).on_stream(stream), Exact::new(slot, settings.effort)))
    }

    /// Builds an engine for a caller that won't simulate. With `only_means`, the exact engine seeks only the means.
    pub fn without_kernels(model: &'a Model, settings: &'a Settings, only_means: bool) -> Engines<'a> {
        let exact = if only_means { Exact::of_means } else { Exact::new };
        Engines::of(model, settings, |slot| (Kernels::none(), exact(slot, settings.effort)))
    }

    fn of(model: &'a Model, settings: &'a Settings, of_slot: impl Fn(&'a Slot) -> (Kernels, Exact<'a>)) -> Engines<'a> {
        let slots = [model.slot()].into_iter().chain(model.mode_slots.iter().map(Option::as_ref));
        let engines = |slot: Option<&'a Slot>| {
            let (kernels, exact) = slot.map(&of_slot).unzip();
            (kernels.unwrap_or_default().into(), exact)
        };
        Engines { model, settings, engines: slots.map(engines).collect() }
    }

    /// Returns 0 for a mode that is played on the model's slot, and `mode + 1` for one that has a slot of its own.
    pub fn slot_number(&self, mode: usize) -> usize {
        if self.model.mode_slots.get(mode).is_some_and(Option::is_some) { mode + 1 } else { 0 }
    }

    pub fn kernels(&self, mode: usize) -> &Arc<Kernels> {
        &self.engines[self.slot_number(mode)].0
    }

    pub fn exact(&mut self, mode: usize) -> &mut Exact<'a> {
        let number = self.slot_number(mode);
        self.engines[number].1.as_mut().expect("only a slot is asked for its exact engine")
    }

    /// Makes all later exact figures include their extents, which are the limits that a reconciliation needs.
    pub fn find_extents(&mut self) {
        self.engines.iter_mut().filter_map(|(_, exact)| exact.as_mut()).for_each(|exact| exact.finds_extents = true);
    }

    /// Solves modes that the caller has made up, on the slot of mode `like`.
    pub fn solve(&mut self, like: usize, modes: &[Mode], wanted: Wanted) -> Result<Vec<ModeFigures>, Fault> {
        let control = &self.settings.control;
        self.exact(like).figures(modes, wanted, control)
    }

    /// Calls `solve` once for each group of modes that share a slot, and returns the figures in the order of `modes`.
    pub fn by_slot(
        &mut self,
        modes: &[usize],
        solve: impl Fn(&mut Exact, &[Mode]) -> Result<Vec<ModeFigures>, Fault>,
    ) -> Result<Vec<ModeFigures>, Fault> {
        let (model, mut all) = (self.model, vec![ModeFigures::default(); modes.len()]);
        for number in 0..self.engines.len() {
            let places: Vec<usize> = (0..modes.len()).filter(|&at| self.slot_number(modes[at]) == number).collect();
            let alike: Vec<Mode> =
                places.iter().filter_map(|&at| Some(model.slot_of(modes[at])?.modes[modes[at]].clone())).collect();
            if let Some(&first) = places.first() {
                places
                    .iter()
                    .zip(solve(self.exact(modes[first]), &alike)?)
                    .for_each(|(&at, figures)| all[at] = figures);
            }
        }
        Ok(all)
    }

    /// Whether a round of this mode depends on those before it.
    pub fn carries_state(&self, mode: usize) -> bool {
        self.model.slot_of(mode).is_some_and(|slot| slot.carries_state(&slot.modes[mode]))
    }

    /// Whether a round of this mode may stake more than its cost.
    pub fn has_stakes(&self, mode: usize) -> bool {
        self.model.slot_of(mode).is_some_and(|slot| slot.has_stakes(&slot.modes[mode]))
    }

    /// Refuses work that needs every round of the mode to have the same price. `work` names it in the message.
    pub fn require_one_price(&self, mode: usize, work: &str) -> Result<(), Fault> {
        let message =
            format!("{work} needs rounds of one price, and mode `{}` may `stake` more in mid-round", self.name(mode));
        let help = "`analyze`, `simulate` and `report` give its RTP, as the mean win over the mean stake";
        if self.has_stakes(mode) { Err(usage(message, help)) } else { Ok(()) }
    }

    /// Returns an engine's figures as they are shown, which is over the mean stake if the mode has stakes.
    pub fn as_shown(&self, mode: usize, figures: ModeFigures) -> ModeFigures {
        if self.has_stakes(mode) { figures.over_mean_stake() } else { figures }
    }

    /// Does what [`Engines::as_shown`] does, for each of these modes.
    pub fn all_as_shown(&self, modes: &[usize], all: Vec<ModeFigures>) -> Vec<ModeFigures> {
        modes.iter().zip(all).map(|(&mode, figures)| self.as_shown(mode, figures)).collect()
    }

    /// Returns the mode of this name, or all modes if no name is given.
    pub fn select(&self, name: Option<&str>) -> Result<Vec<usize>, Fault> {
        let names: Vec<&str> = self.model.modes().into_iter().map(|(name, ..)| name).collect();
        let Some(name) = name else { return Ok((0..names.len()).collect()) };
        let found = names.iter().position(|known| *known == name).map(|mode| vec![mode]);
        found.ok_or_else(|| usage(format!("the model has no mode `{name}`"), did_you_mean(name, names)))
    }

    /// Returns the mode named `base`, or else the first of the cheapest modes.
    pub fn base_mode(&self) -> usize {
        self.model.base_mode()
    }

    pub fn name(&self, mode: usize) -> &'a str {
        self.model.mode(mode).0
    }

    /// Returns the price of one round of the mode, in bets.
    pub fn cost(&self, mode: usize) -> Ratio {
        self.model.mode(mode).2
    }

    /// Returns the random stream that whole rounds are simulated on.
    pub fn stream(&self) -> u32 {
        self.settings.stream.unwrap_or(self.model.stream)
    }

    pub fn identity(&self) -> Identity {
        Identity {
            format: 1,
            name: self.model.name.clone(),
            names: self.model.names.clone(),
            model_hash: self.model.spec.hash(),
            variant: self.model.spec.overrides.variant.clone(),
            parameters: self.model.parameters.iter().map(|(name, value)| (name.clone(), value.to_f64())).collect(),
            strategy: self.model.slot().and_then(|slot| slot.strategies.get(slot.strategy).cloned()),
            version: env!("CARGO_PKG_VERSION"),
            seed: self.settings.seed,
            stream: self.stream(),
            interrupted: self.settings.control.is_cancelled(),
        }
    }

    /// Sets up a run of a mode. `task` is what its progress reports say.
    pub fn run(&self, mode: usize, stream: Stream, task: &str, rounds: u64) -> (Run, Control) {
        (Run::new(rounds, self.settings.seed, stream.id(self.name(mode))), self.settings.control.doing(task))
    }

    /// Derives the figures of these modes. Those that are out of exact reach are missing.
    pub fn exact_figures(&mut self, modes: &[usize], wanted: Wanted) -> Result<Vec<ModeFigures>, Fault> {
        let control = &self.settings.control;
        match &self.model.game {
            Game::Slot(_) => self.by_slot(modes, |exact, modes| exact.figures(modes, wanted, control)),
            Game::Instant(game) => Ok(modes
                .iter()
                .map(|&mode| parsheet_exact::instant::figures(game, mode, self.settings.effort))
                .collect()),
        }
    }

    /// Simulates the mode's main run.
    pub fn tally(&self, mode: usize, rounds: u64) -> Result<Tally, Fault> {
        self.tally_batches(mode, rounds, (0, u64::MAX))
    }

    /// Simulates only this range of the batches of the mode's main run.
    pub fn tally_batches(&self, mode: usize, rounds: u64, batches: (u64, u64)) -> Result<Tally, Fault> {
        let (run, control) = self.run(mode, Stream::Main, &format!("simulating {}", self.name(mode)), rounds);
        self.tally_run(mode, (Run { batches, ..run }, control))
    }

    /// Simulates a run that [`Engines::run`] has set up.
    pub fn tally_run(&self, mode: usize, (run, control): (Run, Control)) -> Result<Tally, Fault> {
        match &self.model.game {
            Game::Slot(slot) => {
                let slot = self.model.slot_of(mode).unwrap_or(slot);
                match self.on_second_stream(slot, mode) {
                    Some(game) => parsheet_fast::simulate(&game, run, &control),
                    None => simulate(slot, &slot.modes[mode], self.kernels(mode), run, &control),
                }
            }
            Game::Instant(game) => parsheet_play::instant::simulate(game, mode, run, &control),
        }
    }

    /// Compiles the mode for the fast player, if that is to play its whole rounds. Kernels are faster where they play
    /// the first stage in batches, unless most of a bought round is in a stage that they don't cover. The fast player
    /// is also the slower one where it must score the base game by the plain rules.
    fn on_second_stream<'s>(&self, slot: &'s Slot, index: usize) -> Option<parsheet_fast::Game<'s>> {
        let (mode, kernels) = (&slot.modes[index], self.kernels(index));
        let is_batched = |(entry, _): (&Entry, u64)| kernels.of(entry.stage).is_some_and(Kernel::plays_batches);
        let is_covered = || slot.stages_of(mode).into_iter().all(|stage| kernels.cover(slot, stage));
        let suits_kernels = mode.entries.possible().all(is_batched) && (!self.is_bought(index) || is_covered());
        let game = (self.stream() != 1 && !suits_kernels).then(|| parsheet_fast::Game::new(slot, mode))??;
        let is_slower =
            !self.is_bought(index) && mode.entries.possible().all(|(entry, _)| game.scores_plainly(entry.stage));
        (!is_slower).then_some(game)
    }

    pub fn tally_figures(&self, mode: usize, tally: &Tally) -> ModeFigures {
        match self.model.slot_of(mode) {
            Some(slot) => tally.slot_figures(slot, &slot.modes[mode]),
            None => {
                let cap = self.model.max_win().map(Ratio::to_f64);
                tally.figures(self.cost(mode).to_f64(), cap, &self.instant_prizes(mode, tally))
            }
        }
    }

    /// Lists the prizes that a run of an instant game may have missed. They are used only to size its errors.
    fn instant_prizes(&self, mode: usize, tally: &Tally) -> Vec<Prize> {
        let Game::Instant(game) = &self.model.game else { return Vec::new() };
        match parsheet_exact::instant::outcomes(game, mode, PRIZES_EFFORT) {
            Some(outcomes) => {
                outcomes.iter().map(|(win, chance)| Prize::new(win.to_f64().value(), chance.to_f64().value())).collect()
            }
            None => {
                // A long series of Hi-Lo calls pays back about its stake, so the run's shortfall lies in larger wins.
                let short = (1.0 - tally.mean_win().value).max(0.0);
                let bets = game.max_win.map_or(f64::INFINITY, Ratio::to_f64).min(short * tally.rounds as f64);
                let is_thin = tally.wins_summed().squares / 30 <= u128::from(tally.largest.0).pow(2);
                if is_thin && bets > 0.0 { vec![Prize::new(bets, short / bets)] } else { Vec::new() }
            }
        }
    }

    /// Whether the mode costs five bets or more, or may start with a feature or with a spin that isn't a natural one.
    pub fn is_bought(&self, mode: usize) -> bool {
        self.model.slot_of(mode).is_some_and(|slot| {
            let is_feature = |entry: &Entry| {
                let stage = &slot.stages[entry.stage];
                entry.given.is_some() || stage.as_hold().is_some() || entry.spins.unwrap_or(stage.spins) > 1
            };
            self.cost(mode) >= Ratio::whole(5)
                || slot.modes[mode].entries.possible().any(|(entry, _)| is_feature(entry))
        })
    }

    /// Returns the number of modes that share the work of one run. The settings of a family share that of ten runs.
    pub fn settings_per_run(&self) -> f64 {
        let family = self.model.instant().filter(|game| game.is_family());
        family.map_or(1.0, |game| (game.modes.len() as f64 / 10.0).ceil())
    }

    /// Returns how many rounds of this mode take about as long as `spins` base spins of a kernel. That is judged from
    /// the model and not by a clock, so that one seed gives one result.
    pub fn rounds_for(&self, mode: usize, spins: f64) -> u64 {
        let work = match self.model.slot_of(mode) {
            None => 10.0 * self.settings_per_run(),
            Some(slot) => {
                let (kernels, is_bought, mode) = (self.kernels(mode), self.is_bought(mode), &slot.modes[mode]);
                let has_reels = |stage: usize| slot.stages[stage].as_spin().is_some_and(|spin| !slot.is_bonus(spin));
                let is_plain = |stage: usize| slot.is_custom() || has_reels(stage) && kernels.of(stage).is_none();
                let cascades =
                    slot.stages.iter().any(|stage| stage.as_spin().is_some_and(|spin| spin.cascade.is_some()));
                let factors =
                    [(is_bought, 50.0), (cascades, 2.0), (slot.stages_of(mode).into_iter().any(is_plain), 10.0)];
                factors.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product()
            }
        };
        (spins / work) as u64
    }
}
