//! A compiled game, together with the files that it came from.

use crate::read::Node;
use crate::{Mistakes, Orders, Spec, compile};
use parsheet_model::{Game, Ratio, Slot, Span, Target, WalletTerms};
use std::sync::Arc;

/// A compiled model.
#[derive(Clone, Debug)]
pub struct Model {
    pub name: String,
    pub game: Game,
    pub wallet: Option<WalletTerms>,
    /// The random stream that `simulate` plays on, unless a run names another.
    pub stream: u32,
    /// For each mode that overrides reels or parameters, the whole slot as that mode has it. Other modes have `None`.
    pub mode_slots: Vec<Option<Slot>>,
    pub targets: Vec<Target>,
    /// The parameters, each with the value that is in force.
    pub parameters: Vec<(String, Ratio)>,
    /// The reel sets and paytables that are yet to be written. The game has stand-ins for them.
    pub orders: Orders,
    /// The tables that came from a file or were pasted. Each is given by its kind (`strips`, `pays`, `lines` or
    /// `table`) and by the name of the reel set, win rule or table that it belongs to.
    pub imported: Vec<(&'static str, String)>,
    /// The model's YAML with its variant applied, and with every `extends` and every imported table written out.
    pub(crate) written_out: Arc<Node>,
    /// The files are kept so that the model can be compiled again with changes, and so that a mistake that shows late
    /// can point at its place.
    pub spec: Spec,
}

impl Model {
    /// Compiles a model that names no other file.
    pub fn from_text(text: &str) -> Result<Model, Mistakes> {
        compile(&Spec::from_text("model.yaml", text, None)?)
    }

    pub fn slot(&self) -> Option<&Slot> {
        match &self.game {
            Game::Slot(slot) => Some(slot),
            Game::Instant(_) => None,
        }
    }

    /// Returns the model with this game in every mode, for trying out a change.
    pub fn with_game(self, game: Game) -> Model {
        Model { game, mode_slots: Vec::new(), ..self }
    }

    /// The slot on which this mode is played.
    pub fn slot_of(&self, mode: usize) -> Option<&Slot> {
        self.mode_slots.get(mode).and_then(Option::as_ref).or(self.slot())
    }

    /// Each mode's name, place and cost.
    pub fn modes(&self) -> Vec<(&str, Span, Ratio)> {
        match &self.game {
            Game::Slot(slot) => slot.modes.iter().map(|mode| (&*mode.name, mode.span, mode.cost)).collect(),
            Game::Instant(game) => {
                game.modes.iter().enumerate().map(|(mode, (name, span))| (&**name, *span, game.cost(mode))).collect()
            }
        }
    }

    /// Returns the index of the mode named `base`, or else of the first of the cheapest modes.
    pub fn base_mode(&self) -> usize {
        let modes = self.modes();
        (0..modes.len()).min_by_key(|&mode| (modes[mode].0 != "base", modes[mode].2)).unwrap_or(0)
    }

    /// The cap on the win of a round, in bets.
    pub fn max_win(&self) -> Option<Ratio> {
        match &self.game {
            Game::Slot(slot) => slot.max_win,
            Game::Instant(game) => game.max_win,
        }
    }
}
