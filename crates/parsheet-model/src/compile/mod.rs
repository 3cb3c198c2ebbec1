//! From a [`Spec`] to a [`Model`].
//!
//! Each function gives `None` after it has reported a mistake, and its caller goes on with the other keys, so that one
//! run lists them all. Names are taken from the keys of the file, so that a mistake in one definition isn't repeated
//! wherever that name is used.

mod hold;
mod instant;
mod modes;
mod reader;
mod reels;
mod rules;
mod slot;
mod stages;
mod strip_file;
mod tables;
mod ticks;
mod wallet;
mod wins;

use crate::{Diagnostic, Game, Mistakes, Model, Spec};
use reader::Reader;

const FORMAT: &str = "1";
const COMMON_KEYS: &[&str] = &["format", "name", "game", "max_win", "wallet"];
const KINDS: [(&str, Kind); 4] =
    [("slot", Kind::Slot), ("plinko", Kind::Plinko), ("hilo", Kind::HiLo), ("crash", Kind::Crash)];

#[derive(Clone, Copy)]
enum Kind {
    Slot,
    Plinko,
    HiLo,
    Crash,
}

pub fn compile(spec: &Spec) -> Result<Model, Mistakes> {
    let reader = Reader::default();
    let model = model(&reader, spec);
    let diagnostics = reader.into_mistakes();
    match model {
        Some(model) if diagnostics.is_empty() => Ok(model),
        _ => Err(Mistakes { diagnostics, sources: spec.sources.clone() }),
    }
}

fn model(reader: &Reader, spec: &Spec) -> Option<Model> {
    let root = &spec.root;
    if root.entries().is_none() {
        let mistake = Diagnostic::error(root.span, "this is not a model");
        return reader.report(mistake.help("a model is a YAML map that starts with `format: 1`"));
    }
    // Under another format, the other keys may mean anything.
    if let Some(format) = root.get("format").filter(|format| format.text() != Some(FORMAT)) {
        let help = format!("this version of parsheet reads `format: {FORMAT}`");
        return reader.report(Diagnostic::error(format.span, "unknown model format").help(help));
    }
    let kind = root.get("game").map_or(Some(Kind::Slot), |game| reader.choice(game, "game", &KINDS))?;
    let (what, keys) = match kind {
        Kind::Slot => ("a slot", slot::KEYS),
        Kind::Plinko => ("a Plinko game", instant::PLINKO_KEYS),
        Kind::HiLo => ("a Hi-Lo game", instant::HILO_KEYS),
        Kind::Crash => ("a crash game", instant::CRASH_KEYS),
    };
    let fields = reader.fields(root, what, &[COMMON_KEYS, keys].concat())?;
    fields.need("format");
    let name = fields.need("name").and_then(|name| reader.text(name, "a name"));
    let wallet = fields.optional("wallet", |wallet| reader.wallet(wallet));
    let game = match kind {
        Kind::Slot => Game::Slot(slot::compile(reader, spec, &fields)?.into()),
        Kind::Plinko => Game::Instant(reader.plinko(&fields)?.into()),
        Kind::HiLo => Game::Instant(reader.hilo(&fields)?.into()),
        Kind::Crash => Game::Instant(reader.crash(&fields)?.into()),
    };
    Some(Model { name: name?.into(), game, wallet: wallet?, spec: spec.clone() })
}
