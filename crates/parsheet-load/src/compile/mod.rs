//! Compiles a [`Spec`] to a [`Model`].
//!
//! The function `model` gives the order of the work: apply the variant and every `extends`, read the parameters, import
//! the tables, and compile the game, its modes and its targets. `reader` has the helpers that every file uses.
//!
//! A function returns `None` after it has reported a mistake, and its caller goes on with the other keys, so that one
//! run lists all the mistakes. Names are taken from the keys of the file, so that a mistake in one definition isn't
//! repeated wherever that name is used.

mod actions;
mod cells;
mod choices;
mod custom;
mod figures;
mod formulas;
mod hold;
mod import;
mod instant;
mod modes;
mod names;
mod needs;
mod orders;
mod overlays;
mod overrides;
mod parameters;
mod reader;
mod reels;
mod rules;
mod slot;
mod spin;
mod stages;
mod state;
mod strip_rules;
mod strips;
mod symbols;
mod tables;
mod targets;
mod ticks;
mod tune;
mod tune_strips;
mod varying;
mod wallet;
mod wins;

use crate::read::Node;
use crate::{Mistakes, Model, Orders, Overrides, Spec, Tunables};
pub use import::{LeftOutRow, TableNotes, TableWarning};
use parsheet_model::{Diagnostic, Game, Slot};
use reader::{Fields, NodeReader, all};
pub use strip_rules::compile_strip_request;
pub use targets::{compile_profile, compile_target};
pub use tune::ordinary_symbols;

const FORMAT: &str = "1";
const COMMON_KEYS: &[&str] = &[
    "format",
    "stream",
    "name",
    "names",
    "pictures",
    "game",
    "parameters",
    "variants",
    "max_win",
    "round_win",
    "wallet",
    "targets",
    "tune",
];

/// The value of a model's `game` key.
#[derive(Clone, Copy, PartialEq)]
enum GameKind {
    Slot,
    Instant(&'static instant::Syntax),
    Custom,
}

/// Compiles the model. If the spec has no overrides, every variant is checked too.
pub fn compile(spec: &Spec) -> Result<Model, Mistakes> {
    let model = compile_one(spec)?;
    for name in spec.variant_names().into_iter().filter(|_| spec.overrides == Overrides::default()) {
        let variant = spec.with(Overrides { variant: Some(name.into()), ..Overrides::default() });
        if let Err(mut mistakes) = compile_one(&variant) {
            mistakes.diagnostics.iter_mut().for_each(|mistake| mistake.message += &format!(", in variant `{name}`"));
            return Err(mistakes);
        }
    }
    Ok(model)
}

/// Compiles the model with the spec's overrides, and doesn't compile its other variants.
pub fn compile_one(spec: &Spec) -> Result<Model, Mistakes> {
    let mut reader = NodeReader::default();
    let model = model(&mut reader, spec);
    let diagnostics = reader.into_mistakes();
    match model {
        Some(model) if diagnostics.is_empty() => Ok(model),
        _ => Err(Mistakes { diagnostics, sources: spec.sources.clone() }),
    }
}

impl Model {
    /// Returns what the model's `tune` key lists. Without that key, the ordinary symbols of the strips are tunable.
    pub fn tunables(&self) -> Tunables {
        self.read_marks(|reader| reader.tunables(self.written_out.get("tune")))
    }

    /// Returns every strip that is written out, whatever `tune` says of it.
    pub(crate) fn written_strips(&self) -> Tunables {
        self.read_marks(|reader| Some(reader.every_strip()))
    }

    fn read_marks(&self, read: impl FnOnce(&tune::TuneReader) -> Option<Tunables>) -> Tunables {
        let (mut reader, root) = (NodeReader::default(), &*self.written_out);
        reader.parameters.clone_from(&self.parameters);
        let tune_reader = tune::TuneReader {
            reader: &reader,
            spec: &self.spec,
            root,
            imported: &self.imported,
            game: &self.game,
            slot: self.slot(),
        };
        read(&tune_reader).unwrap_or_default()
    }

    /// Reads the imported tables again, to say what was left out of them and what may have been misread.
    pub fn table_notes(&self) -> TableNotes {
        self.spec.table_notes()
    }
}

impl Spec {
    pub(crate) fn table_notes(&self) -> TableNotes {
        let (mut reader, mut notes) = (NodeReader::default(), TableNotes::default());
        reader.import_parameters(self, &mut self.root.clone(), Some(&mut notes));
        if let Some(mut root) = reader.resolved(self) {
            reader.read_parameters(&root, &self.overrides.parameters);
            reader.import_tables(self, &mut root, &mut Vec::new(), Some(&mut notes));
        }
        notes
    }
}

fn model(reader: &mut NodeReader, spec: &Spec) -> Option<Model> {
    if spec.root.entries().is_none() {
        let mistake = Diagnostic::error(spec.root.span, "this is not a model");
        return reader.report(mistake.help("a model is a YAML map that starts with `format: 1`"));
    }
    // Under another format, the other keys may mean anything.
    if let Some(format) = spec.root.get("format").filter(|format| format.text() != Some(FORMAT)) {
        let help = format!("this version of parsheet reads `format: {FORMAT}`");
        return reader.report(Diagnostic::error(format.span, "unknown model format").help(help));
    }
    let mut root = reader.resolved(spec)?;
    reader.read_parameters(&root, &spec.overrides.parameters)?;
    let mut imported = Vec::new();
    reader.import_tables(spec, &mut root, &mut imported, None)?;
    let written_out = root.clone().into();
    reader.write_out_games(&mut root)?;
    reader.add_jackpot_stages(&mut root)?;
    reader.add_held_reels(&mut root)?;
    let (root, reader) = (&root, &*reader);
    let instants = instant::GAMES.iter().map(|syntax| (syntax.word, GameKind::Instant(syntax)));
    let kinds =
        Vec::from_iter([("slot", GameKind::Slot)].into_iter().chain(instants).chain([("custom", GameKind::Custom)]));
    let kind = root.get("game").map_or(Some(GameKind::Slot), |game| reader.choice(game, "game", &kinds))?;
    reader.require(
        spec.custom.is_none() || kind == GameKind::Custom,
        root.span,
        "a game that is played by code needs `game: custom`",
    )?;
    if let Some(name) = &spec.overrides.strategy
        && kind != GameKind::Slot
    {
        return reader.report(Diagnostic::error(None, format!("the model has no strategy `{name}`")));
    }
    let (what, keys) = match kind {
        GameKind::Slot => ("a slot", slot::KEYS.to_vec()),
        GameKind::Instant(syntax) => (syntax.what, syntax.keys()),
        GameKind::Custom => ("a custom game", custom::KEYS.to_vec()),
    };
    let fields = reader.fields(root, what, &[COMMON_KEYS, &keys].concat())?;
    fields.need("format");
    let name = fields.need("name").and_then(|name| reader.text(name, "a name"));
    let wallet = fields.optional("wallet", |wallet| reader.wallet(wallet));
    let stream = fields.or("stream", 1, |stream| reader.choice(stream, "random stream", &[("1", 1), ("2", 2)]));
    let (game, pay_tables) = match kind {
        GameKind::Slot => (Game::Slot(slot::compile(reader, spec, root, &fields, &[], &[])?.into()), Vec::new()),
        GameKind::Instant(syntax) => {
            reader.instant(syntax, &fields).map(|(game, tables)| (Game::Instant(game.into()), tables))?
        }
        GameKind::Custom => (Game::Slot(custom::compile(reader, spec, root, &fields)?.into()), Vec::new()),
    };
    let modes = if kind == GameKind::Slot { root.get("modes").and_then(Node::entries) } else { None };
    let modes = modes.unwrap_or_default();
    let mut mode_slots =
        all(modes.iter().map(|(name, mode)| slot_of_mode(reader, spec, root, &fields, name.text()?, mode)))?;
    if let Game::Slot(slot) = &game {
        // A mode's own parameters don't change what any mode costs.
        let costs = mode_slots.iter_mut().flatten().flat_map(|own| own.modes.iter_mut().zip(&slot.modes));
        for (own, mode) in costs.filter(|(own, mode)| own.cost != mode.cost) {
            own.cost = mode.cost;
        }
    }
    let targets = fields.or("targets", Vec::new(), |targets| reader.targets(targets, Some(&game)));
    let names = fields.or("names", Default::default(), |names| reader.display_names(names, &game));
    let pictures = fields.or("pictures", Vec::new(), |pictures| reader.pictures(pictures, &game));
    let (parameters, slot) =
        (reader.parameters.clone(), if let Game::Slot(slot) = &game { Some(&**slot) } else { None });
    let tune_reader = tune::TuneReader { reader, spec, root, imported: &imported, game: &game, slot };
    let unwritten = pay_tables.iter().position(|table| table.numbers.is_empty());
    let setting = unwritten.map(|mode| (targets::mode_names(&game)[mode].clone(), pay_tables[mode].span));
    let orders = Orders { setting, ..tune_reader.orders()? };
    let has_rules = |set: &(Node, Node)| set.1.get("length").is_some();
    if fields.get("tune").is_some()
        || root.get("reels").and_then(Node::entries).unwrap_or_default().iter().any(has_rules)
    {
        tune_reader.tunables(fields.get("tune"))?;
    }
    Some(Model {
        name: name?.into(),
        game,
        names: names?,
        pictures: pictures?,
        wallet: wallet?,
        stream: stream?,
        mode_slots,
        targets: targets?,
        parameters,
        orders,
        pay_tables,
        imported,
        written_out,
        spec: spec.clone(),
    })
}

/// Compiles the slot again for a mode that has its own `reels`, `parameters` or `max_win`.
///
/// Returns `Some(None)` for any other mode, and `None` after a mistake.
fn slot_of_mode(
    reader: &NodeReader,
    spec: &Spec,
    root: &Node,
    fields: &Fields,
    name: &str,
    mode: &Node,
) -> Option<Option<Slot>> {
    if ["reels", "parameters", "max_win"].iter().all(|key| mode.get(key).is_none()) {
        return Some(None);
    }
    let section = |key: &str, what: &str| mode.get(key).map_or(Some(Vec::new()), |node| reader.filled_map(node, what));
    let sets = fields.get("reels").and_then(Node::entries).unwrap_or_default();
    let sets: Vec<&str> = sets.iter().filter_map(|(name, _)| name.text()).collect();
    let set = |name: &Node| reader.find(name, "reel set", &sets);
    let swaps = section("reels", "reel sets, each with the one that takes its place");
    let swaps = swaps.and_then(|swaps| all(swaps.iter().map(|swap| set(swap.key).zip(set(swap.value)))));
    let known: Vec<&String> = reader.parameters.iter().map(|(name, _)| name).collect();
    let values = all(section("parameters", "parameters")?.iter().map(|entry| {
        reader.find(entry.key, "parameter", &known).map(|_| entry.name.to_owned()).zip(reader.number(entry.value))
    }));
    let (swaps, mut own) = (swaps?, NodeReader::default());
    let mut root = root.clone();
    mode.get("max_win").into_iter().for_each(|cap| root.set(Node::from_text("max_win", cap.span), cap.clone()));
    let root = &root;
    let slot = own.read_parameters(root, &[spec.overrides.parameters.clone(), values?].concat()).and_then(|()| {
        let keys = [COMMON_KEYS, slot::KEYS].concat();
        slot::compile(&own, spec, root, &own.fields(root, "a slot", &keys)?, &swaps, &[])
    });
    for mistake in own.into_mistakes().into_iter().filter(|mistake| !reader.has_reported(mistake)) {
        reader.report::<()>(Diagnostic { message: format!("{}, in mode `{name}`", mistake.message), ..mistake });
    }
    slot.map(Some)
}
