//! A compiled game, together with the files that it came from.

use crate::read::Node;
use crate::{Mistakes, Orders, PayTable, Spec, compile};
use parsheet_model::{DisplayNames, Game, Instant, Ratio, Rounding, Slot, Span, Target, WalletTerms};
use std::sync::Arc;

/// A compiled model.
#[derive(Clone, Debug)]
pub struct Model {
    pub name: String,
    pub game: Game,
    pub names: DisplayNames,
    pub pictures: Vec<Picture>,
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
    /// For each mode of an instant game that lists its pays, where those are written.
    pub pay_tables: Vec<PayTable>,
    /// The tables that came from a file or were pasted. Each is given by its kind (`strips`, `pays`, `lines` or
    /// `table`) and by the name of the reel set, win rule or table that it belongs to.
    pub imported: Vec<(&'static str, String)>,
    /// The model's YAML with its variant applied, and with every `extends` and every imported table written out.
    pub(crate) written_out: Arc<Node>,
    /// The files are kept so that the model can be compiled again with changes, and so that a mistake that shows late
    /// can point at its place.
    pub spec: Spec,
}

/// The picture that a prototype shows for a symbol.
#[derive(Clone, Debug)]
pub struct Picture {
    pub symbol: String,
    /// The picture's path from the model's folder.
    pub path: String,
    pub media_type: &'static str,
    pub span: Span,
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

    pub fn instant(&self) -> Option<&Instant> {
        match &self.game {
            Game::Slot(_) => None,
            Game::Instant(game) => Some(game),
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

    /// Returns the slot that a mode would be played on if it lacked one of its own reel sets, parameters or its cap, for
    /// each of those. One without which the model doesn't compile is left out.
    pub fn slots_without_overrides(&self, mode: usize) -> Vec<(String, Slot)> {
        let name = self.mode(mode).0;
        let Some(own) =
            self.written_out.get("modes").and_then(|modes| modes.get(name)).filter(|_| self.slot().is_some())
        else {
            return Vec::new();
        };
        let named = |section: &'static str| {
            own.get(section).and_then(Node::entries).into_iter().flatten().map(move |(key, _)| (section, key.text()))
        };
        let without = |(section, key): (&str, Option<&str>)| {
            let (mut spec, mut lesser) = (self.spec.clone(), own.clone());
            let rest = key.and_then(|key| {
                lesser.get_mut(section).and_then(|keys| keys.remove(key).and(keys.entries()).map(<[_]>::len))
            });
            if rest.unwrap_or(0) == 0 {
                lesser.remove(section);
            }
            spec.new_modes = Some(Node::of_entries([(name, lesser)], own.span));
            let slot = crate::compile_one(&spec).ok()?.slot_of(mode)?.clone();
            Some((key.map_or(format!("`{section}`"), |key| format!("`{key}` under `{section}`")), slot))
        };
        named("reels")
            .chain(named("parameters"))
            .chain(own.get("max_win").map(|_| ("max_win", None)))
            .filter_map(without)
            .collect()
    }

    /// A mode's name, place and cost.
    pub fn mode(&self, mode: usize) -> (&str, Span, Ratio) {
        match &self.game {
            Game::Slot(slot) => (&slot.modes[mode].name, slot.modes[mode].span, slot.modes[mode].cost),
            Game::Instant(game) => (&game.modes[mode].0, game.modes[mode].1, game.cost(mode)),
        }
    }

    /// Each mode's name, place and cost.
    pub fn modes(&self) -> Vec<(&str, Span, Ratio)> {
        let count = match &self.game {
            Game::Slot(slot) => slot.modes.len(),
            Game::Instant(game) => game.modes.len(),
        };
        (0..count).map(|mode| self.mode(mode)).collect()
    }

    /// Returns the index of the mode named `base`, or else of the first of the cheapest modes.
    pub fn base_mode(&self) -> usize {
        let modes = self.modes();
        (0..modes.len()).min_by_key(|&mode| (modes[mode].0 != "base", modes[mode].2)).unwrap_or(0)
    }

    /// How the win of a round is rounded.
    pub fn round_win(&self) -> Option<Rounding> {
        match &self.game {
            Game::Slot(slot) => slot.round_win,
            Game::Instant(game) => game.round_win,
        }
    }

    /// The cap on the win of a round, in bets.
    pub fn max_win(&self) -> Option<Ratio> {
        match &self.game {
            Game::Slot(slot) => slot.max_win,
            Game::Instant(game) => game.max_win,
        }
    }
}
