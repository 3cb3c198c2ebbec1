//! Changes one variant of a model, and leaves the model and its other variants as they are.

use super::{NewKey, as_yaml};
use crate::read::{Node, NodeKind};
use crate::{Mistakes, Model, Overrides, Spec, compile_one};
use parsheet_model::{Diagnostic, Span};
use std::collections::HashSet;

/// A list of at least so many words is written as a strip.
const SHORTEST_STRIP: usize = 6;

/// Writes a node in flow style. In a reel set, each reel gets a line of its own.
pub(super) fn flow(node: &Node, is_strips: bool) -> String {
    match &node.kind {
        NodeKind::Text(text) if text.contains('\n') => as_yaml(&text.split_whitespace().collect::<Vec<_>>().join(" ")),
        NodeKind::Text(text) => as_yaml(text),
        NodeKind::List(items) => {
            let words: Option<Vec<&str>> =
                items.iter().map(|item| item.text().filter(|word| !word.contains(' '))).collect();
            let each = || items.iter().map(|item| flow(item, is_strips)).collect::<Vec<_>>();
            match words {
                Some(words) if is_strips && words.len() >= SHORTEST_STRIP => as_yaml(&words.join(" ")),
                None if is_strips => format!("[\n{}]", each().join(",\n")),
                _ => format!("[{}]", each().join(", ")),
            }
        }
        NodeKind::Map(entries) => {
            let entry = |(key, value): &(Node, Node)| {
                format!(
                    "{}: {}",
                    flow(key, false),
                    flow(value, is_strips && matches!(key.text(), Some("strips" | "strip")))
                )
            };
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
    }
}

/// Lists the entries that a variant needs in order to turn `before` into `after`. `keys` lead to both.
fn differences(keys: &[&str], before: &Node, after: &Node, found: &mut Vec<NewKey>) {
    match after.entries().filter(|_| !matches!(keys, ["tables" | "reels", _])) {
        Some(entries) => {
            for (key, value) in entries.iter().filter_map(|(key, value)| Some((key.text()?, value))) {
                before.get(key).into_iter().for_each(|old| differences(&[keys, &[key]].concat(), old, value, found));
            }
        }
        None => {
            let [old, new] = [before, after].map(|node| flow(node, keys[0] == "reels"));
            found.extend((old != new).then(|| (keys.iter().map(|key| (*key).into()).collect(), new)));
        }
    }
}

fn add_places(node: &Node, places: &mut HashSet<(u32, u32, u32)>) {
    match &node.kind {
        NodeKind::Text(_) => _ = places.insert((node.span.file, node.span.start, node.span.end)),
        NodeKind::List(items) => items.iter().for_each(|item| add_places(item, places)),
        NodeKind::Map(entries) => {
            let own = entries.iter().filter(|(key, _)| key.text() != Some("variants"));
            own.for_each(|(_, value)| add_places(value, places));
        }
    }
}

impl Model {
    /// Compiles the games that the same files describe besides this one.
    fn siblings(&self, spec: &Spec) -> Result<Vec<Model>, Mistakes> {
        let variants = [None].into_iter().chain(spec.variant_names().into_iter().map(|name| Some(name.to_owned())));
        let others = variants.filter(|variant| *variant != self.spec.overrides.variant);
        others.map(|variant| compile_one(&spec.with(Overrides { variant, ..self.spec.overrides.clone() }))).collect()
    }

    /// Returns a test of whether all that lies in a span is read by this variant alone.
    pub fn own_values(&self) -> Result<impl Fn(Span) -> bool + use<>, Mistakes> {
        let mut shared = HashSet::new();
        self.siblings(&self.spec)?.iter().for_each(|other| add_places(&other.written_out, &mut shared));
        Ok(move |span: Span| {
            !shared.iter().any(|&(file, start, end)| file == span.file && start < span.end && span.start < end)
        })
    }

    /// Returns the model in which this variant is what all these edits would make it. `own` are those of them that change
    /// only the variant's own values. What the others change is written into the variant.
    pub fn with_variant_edits(&self, all: &[(Span, String)], own: &[(Span, String)]) -> Result<Spec, Mistakes> {
        let (wanted, partly) = (compile_one(&self.spec.edited(all)?)?, compile_one(&self.spec.edited(own)?)?);
        let (name, mut entries) = (self.spec.overrides.variant.clone().unwrap_or_default(), Vec::new());
        let sections = ["parameters", "tables", "reels", "wins", "modes"].into_iter();
        for (section, before, after) in
            sections.filter_map(|key| Some((key, partly.written_out.get(key)?, wanted.written_out.get(key)?)))
        {
            differences(&[section], before, after, &mut entries);
        }
        entries.iter_mut().for_each(|(keys, _)| _ = keys.splice(..0, ["variants".into(), name.clone()]));
        let spec = partly.spec.with_keys(&entries)?;
        let (before, after) = (self.siblings(&self.spec)?, self.siblings(&spec)?);
        let is_right = compile_one(&spec)?.changes_to(&wanted).is_empty();
        if is_right && before.iter().zip(&after).all(|(before, after)| before.changes_to(after).is_empty()) {
            return Ok(spec);
        }
        let mistake = Diagnostic::error(
            None,
            format!("variant `{name}` can't be changed without changing the rest of the model"),
        );
        Err(self
            .spec
            .mistake(mistake.help("write it out without aliases or empty maps, and give it strip files of its own")))
    }
}
