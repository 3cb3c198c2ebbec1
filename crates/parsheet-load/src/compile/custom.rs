//! `game: custom`: a slot of one stage without reels, whose round is a user's code.

use super::reader::{Fields, NodeReader};
use super::slot;
use crate::Spec;
use crate::read::{Node, NodeKind};
use parsheet_model::{Diagnostic, Slot};

pub(super) const KEYS: &[&str] = &["bet", "labels", "modes"];

/// Compiles a custom game as a slot with a placeholder grid, symbol and stage, and gives that stage the user's code.
pub(super) fn compile(reader: &NodeReader, spec: &Spec, root: &Node, fields: &Fields) -> Option<Slot> {
    let span = fields.get("game")?.span;
    let Some(custom) = &spec.custom else {
        let help = "load it in Rust, with `Game::custom`";
        return reader.report(Diagnostic::error(span, "a custom game needs the code that plays its round").help(help));
    };
    for mode in fields.or("modes", Vec::new(), |modes| reader.map(modes, "modes"))? {
        reader.fields(mode.value, "a mode of a custom game", &["cost"]);
    }
    let (mut root, text) = (root.clone(), |text: &str| Node::from_text(text, span));
    let stage = Node::of_entries([("type", text("bonus")), ("spins", text("0"))], span);
    root.set(text("grid"), Node::of_entries([("reels", text("1")), ("rows", text("1"))], span));
    root.set(text("symbols"), Node { kind: NodeKind::List(vec![text("none")]), span });
    root.set(text("stages"), Node::of_entries([("round", stage)], span));
    let labels = root.remove("labels");
    let labels = labels.as_ref().map_or(Some(&[][..]), |labels| reader.list(labels, "labels"))?;
    let names: Vec<&str> = root.entries()?.iter().filter_map(|(key, _)| key.text()).collect();
    let mut slot = slot::compile(reader, spec, &root, &reader.fields(&root, "a custom game", &names)?, &[], labels)?;
    // The code pays whole credits, so a credit must be a whole number of ticks.
    let ticks = slot.ticks.checked_mul(slot.bet.numerator());
    reader.require(ticks.is_some(), fields.get("bet")?.span, "the bet is too large")?;
    (slot.ticks, slot.stages[0].custom) = (ticks?, Some(custom.clone()));
    reader.require(slot.max_win.is_none() || slot.cap().is_some(), span, "`max_win` is too large").and(Some(slot))
}
