//! Both engines behind one front, whatever the kind of game.

use parsheet_exact::{Exact, Scope};
use parsheet_model::{Diagnostic, Entry, Fault, Game, Model, Ratio, did_you_mean};
use parsheet_play::Kernels;
use parsheet_play::simulate::{Control, Run, Tally, simulate};
use parsheet_stats::ModeFigures;
use serde::Serialize;

#[derive(Clone)]
pub struct Settings {
    pub seed: u64,
    /// Multiplies the exact engine's budgets of work.
    pub effort: f64,
    pub control: Control,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { seed: 1, effort: 1.0, control: Control::default() }
    }
}

/// What every JSON document starts with.
#[derive(Clone, Debug, Serialize)]
pub struct Identity {
    pub format: u32,
    pub name: String,
    /// SHA-256 of the model and its strip files.
    pub model_hash: String,
    pub version: &'static str,
    pub seed: u64,
    /// The figures are those that had been got by then.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
}

/// Works on the threads of the current rayon pool. Modes are known by their place in the model.
pub struct Engine<'a> {
    pub(crate) model: &'a Model,
    pub(crate) settings: &'a Settings,
    pub(crate) kernels: Kernels,
    pub(crate) exact: Option<Exact<'a>>,
}

pub(crate) fn usage(message: impl Into<String>, help: impl Into<String>) -> Fault {
    Diagnostic::error(None, message).help(help).into()
}

impl<'a> Engine<'a> {
    pub fn new(model: &'a Model, settings: &'a Settings) -> Engine<'a> {
        let slot = model.slot();
        let exact = slot.map(|slot| Exact::new(slot, settings.effort));
        Engine { model, settings, kernels: slot.map(Kernels::best).unwrap_or_default(), exact }
    }

    /// The mode of this name, or else all of them.
    pub fn select(&self, name: Option<&str>) -> Result<Vec<usize>, Fault> {
        let names: Vec<&str> = self.model.modes().into_iter().map(|(name, ..)| name).collect();
        let Some(name) = name else { return Ok((0..names.len()).collect()) };
        let found = names.iter().position(|known| *known == name).map(|mode| vec![mode]);
        found.ok_or_else(|| usage(format!("the model has no mode `{name}`"), did_you_mean(name, names)))
    }

    /// The one named `base`, or else the first of the cheapest.
    pub fn base_mode(&self) -> usize {
        let modes = self.model.modes();
        (0..modes.len()).min_by_key(|&mode| (modes[mode].0 != "base", modes[mode].2)).unwrap_or(0)
    }

    pub(crate) fn name(&self, mode: usize) -> &'a str {
        self.model.modes()[mode].0
    }

    pub(crate) fn cost(&self, mode: usize) -> Ratio {
        self.model.modes()[mode].2
    }

    pub(crate) fn identity(&self) -> Identity {
        Identity {
            format: 1,
            name: self.model.name.clone(),
            model_hash: self.model.spec.hash(),
            version: env!("CARGO_PKG_VERSION"),
            seed: self.settings.seed,
            interrupted: self.settings.control.is_cancelled(),
        }
    }

    /// The stream is the FNV-1a hash of the task, so a mode gives the same rounds alone as among others.
    pub(crate) fn run(&self, task: &str, rounds: u64) -> (Run, Control) {
        let stream = task
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        (Run { rounds, seed: self.settings.seed, stream }, self.settings.control.doing(task))
    }

    pub(crate) fn exact_figures(&mut self, modes: &[usize], scope: Scope) -> Result<Vec<ModeFigures>, Fault> {
        match (&self.model.game, &mut self.exact) {
            (Game::Slot(slot), Some(exact)) => {
                let modes: Vec<_> = modes.iter().map(|&mode| slot.modes[mode].clone()).collect();
                exact.figures(&modes, scope, &self.settings.control)
            }
            (Game::Slot(_), None) => unreachable!("a slot has an exact engine"),
            (Game::Instant(game), _) => Ok(modes
                .iter()
                .map(|&mode| parsheet_exact::instant::figures(game, mode, self.settings.effort))
                .collect()),
        }
    }

    pub(crate) fn tally(&self, mode: usize, rounds: u64) -> Result<Tally, Fault> {
        // Its words are the stream's name: changing them changes what every seed gives.
        let (run, control) = self.run(&format!("simulating {}", self.name(mode)), rounds);
        match &self.model.game {
            Game::Slot(slot) => simulate(slot, &slot.modes[mode], &self.kernels, run, &control),
            Game::Instant(game) => parsheet_play::instant::simulate(game, mode, run, &control),
        }
    }

    pub(crate) fn tally_figures(&self, mode: usize, tally: &Tally) -> ModeFigures {
        match &self.model.game {
            Game::Slot(slot) => tally.slot_figures(slot, &slot.modes[mode]),
            Game::Instant(game) => tally.figures(1.0, game.max_win.is_some()),
        }
    }

    /// Rounds of this mode that take about as long as `spins` base spins of a kernel. It is judged from the model and
    /// not by a clock, so that one seed gives one result.
    pub(crate) fn rounds_for(&self, mode: usize, spins: f64) -> u64 {
        let work = match &self.model.game {
            Game::Instant(_) => 10.0,
            Game::Slot(slot) => {
                let mode = &slot.modes[mode];
                let is_plain =
                    |stage: usize| slot.stages[stage].as_spin().is_some() && self.kernels.of(stage).is_none();
                let is_feature = |entry: &Entry| {
                    let stage = &slot.stages[entry.stage];
                    entry.given.is_some() || stage.as_hold().is_some() || entry.spins.unwrap_or(stage.spins) > 1
                };
                let is_bought =
                    mode.cost >= Ratio::whole(5) || mode.entries.possible().any(|(entry, _)| is_feature(entry));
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
