//! Lists the differences between two models. It compares what they mean, and ignores how their files are laid out.

mod order;

use crate::Model;
use crate::read::{Node, NodeKind};
use parsheet_model::Ratio;
use std::hash::Hash;
use std::ops::Range;

/// Strips that differ in more places than this are compared stop by stop, since aligning them takes too long.
const MOST_ALIGNED: usize = 10_000;

/// The value of one key in each of two models. A side is `None` if that model doesn't have the key.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Difference {
    pub key: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// Formats a node on one line, in YAML's flow style.
fn shown(node: &Node) -> String {
    match &node.kind {
        NodeKind::Text(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
        NodeKind::List(items) => format!("[{}]", items.iter().map(shown).collect::<Vec<_>>().join(", ")),
        NodeKind::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{}: {}", shown(key), shown(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Lists the stops in which two strips differ, so that one that is put in or taken out is one change. Each has its
/// place in the later strip, or in the earlier one if it is taken out.
pub fn changed_stops<'s, T: Ord + Hash>(before: &'s [T], after: &'s [T]) -> Vec<(usize, Option<&'s T>, Option<&'s T>)> {
    let side_by_side = |old: Range<usize>, new: Range<usize>| {
        let pairs = (0..old.len().max(new.len())).map(move |at| {
            let [was, is] = [&before[old.clone()], &after[new.clone()]].map(|part| part.get(at));
            (at + if is.is_some() { new.start } else { old.start }, was, is)
        });
        pairs.filter(|(_, was, is)| was != is)
    };
    let in_place: Vec<_> = side_by_side(0..before.len(), 0..after.len()).collect();
    if in_place.len() > MOST_ALIGNED {
        return in_place;
    }
    let parts = similar::capture_diff_slices(similar::Algorithm::Myers, before, after);
    let aligned: Vec<_> = parts.iter().flat_map(|part| side_by_side(part.old_range(), part.new_range())).collect();
    if aligned.len() < in_place.len() { aligned } else { in_place }
}

/// Adds the differences under `key` to `found`. Two spellings of one number, such as `0.5` and `1/2`, are equal.
fn compare(key: String, before: Option<&Node>, after: Option<&Node>, found: &mut Vec<Difference>) {
    let below = |name: &str| if key.is_empty() { name.into() } else { format!("{key}.{name}") };
    match (before.map(|node| &node.kind), after.map(|node| &node.kind)) {
        (Some(NodeKind::Map(ours)), Some(NodeKind::Map(theirs))) => {
            let mut seen = std::collections::HashSet::new();
            for name in ours.iter().chain(theirs).filter_map(|(name, _)| name.text()).filter(|name| seen.insert(*name))
            {
                compare(
                    below(name),
                    before.and_then(|node| node.get(name)),
                    after.and_then(|node| node.get(name)),
                    found,
                );
            }
        }
        (Some(NodeKind::List(ours)), Some(NodeKind::List(theirs))) if key.ends_with(".stop") => {
            let [ours, theirs] = [ours, theirs].map(|stops| stops.iter().map(shown).collect::<Vec<_>>());
            for (stop, before, after) in changed_stops(&ours, &theirs) {
                found.push(Difference {
                    key: below(&(stop + 1).to_string()),
                    before: before.cloned(),
                    after: after.cloned(),
                });
            }
        }
        (Some(NodeKind::List(ours)), Some(NodeKind::List(theirs))) if ours.iter().any(|item| item.text().is_none()) => {
            (0..ours.len().max(theirs.len()))
                .for_each(|at| compare(below(&(at + 1).to_string()), ours.get(at), theirs.get(at), found));
        }
        _ => {
            let (before, after) = (before.map(shown), after.map(shown));
            let number = |text: &Option<String>| Ratio::parse(text.as_ref()?);
            if before != after && number(&before).is_none_or(|number_before| Some(number_before) != number(&after)) {
                found.push(Difference { key, before, after });
            }
        }
    }
}

impl Model {
    pub fn changes_to(&self, other: &Model) -> Vec<Difference> {
        let mut found = Vec::new();
        let (before, mut after) = (self.normalized(), other.normalized());
        order::of_models([self, other], &mut found);
        order::align_sets(&before, &mut after);
        compare(String::new(), Some(&before), Some(&after), &mut found);
        found
    }

    /// Returns the model's YAML in the form that is compared. It has the parameters that are in force, and each strip
    /// as its symbol counts and its stops.
    fn normalized(&self) -> Node {
        let (mut root, span) = ((*self.written_out).clone(), self.written_out.span);
        let text = |text: &dyn ToString| Node::from_text(&text.to_string(), span);
        root.remove("variants");
        root.set(
            text(&"parameters"),
            Node::of_entries(self.parameters.iter().map(|(name, value)| (&**name, text(value))), span),
        );
        let Some(slot) = self.slot() else { return root };
        for set in slot.reel_sets.iter().filter(|set| !set.reels.is_empty()) {
            let Some(written) = root.get_mut("reels").and_then(|sets| sets.get_mut(&set.name)) else { continue };
            written.remove("strips");
            if written.entries().is_none() || written.get("cells").is_some() {
                *written = Node::of_entries([], span);
            }
            for (reel, number) in set.reels.iter().zip(1..) {
                let counts = Node::of_entries(
                    slot.symbols.iter().zip(0..).map(|(name, symbol)| (&**name, text(&reel.weight_of(symbol)))),
                    span,
                );
                let stop = |(symbol, weight): (u8, u64)| {
                    text(&format!(
                        "{}{}",
                        slot.name(symbol),
                        if weight == 1 { String::new() } else { format!(" (weight {weight})") }
                    ))
                };
                let stops = Node { kind: NodeKind::List(reel.weighted().map(stop).collect()), span };
                let parts = [("count", counts)]
                    .into_iter()
                    .chain(matches!(reel, parsheet_model::Reel::Strip(_)).then_some(("stop", stops)));
                written.set(text(&format!("reel {number}")), Node::of_entries(parts, span));
            }
        }
        root
    }
}
