//! From a [`Spec`] to a [`Model`].
//!
//! Each function gives `None` after it has reported a mistake, and its caller goes on with the other keys, so that one
//! run lists them all. Names are taken from the keys of the file, so that a mistake in one definition isn't repeated
//! wherever that name is used.

mod hold;
mod modes;
mod reader;
mod reels;
mod rules;
mod slot;
mod stages;
mod strip_file;
mod tables;
mod ticks;
mod wins;

use crate::{Diagnostic, Game, Mistakes, Model, Spec};
use reader::Reader;

const FORMAT: &str = "1";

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
    let kind = root.get("game").map_or(Some(()), |game| reader.choice(game, "game", &[("slot", ())]));
    kind?;
    let fields = reader.fields(root, "a slot", slot::KEYS)?;
    fields.need("format");
    let name = fields.need("name").and_then(|name| reader.text(name, "a name"));
    let game = Game::Slot(slot::compile(reader, spec, &fields)?.into());
    Some(Model { name: name?.into(), game, spec: spec.clone() })
}
