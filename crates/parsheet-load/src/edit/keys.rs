//! Adds entries to the maps of a model's text, in the style of each map.

use super::as_yaml;
use crate::read::Node;
use crate::{Mistakes, Spec};
use parsheet_model::Span;

/// A map is written on one line if that is no longer than this.
const LINE: usize = 90;

/// An entry to add: the keys that lead to it, and its value as YAML in flow style, which may run over several lines.
pub type NewKey = (Vec<String>, String);

/// The entries that have the same first key, each without that key.
fn by_first_key(entries: &[NewKey]) -> Vec<(&str, Vec<NewKey>)> {
    let mut groups: Vec<(&str, Vec<NewKey>)> = Vec::new();
    for (keys, value) in entries {
        let Some((first, rest)) = keys.split_first() else { continue };
        let at = groups.iter().position(|(known, _)| known == first).unwrap_or(groups.len());
        groups.resize(groups.len().max(at + 1), (first, Vec::new()));
        groups[at].1.push((rest.into(), value.clone()));
    }
    groups
}

/// Writes one entry of a map, starting in the first column.
fn entry(key: &str, below: &[NewKey], in_flow: bool) -> String {
    let written =
        |in_flow: bool| by_first_key(below).iter().map(|(key, below)| entry(key, below, in_flow)).collect::<Vec<_>>();
    let (key, on_one_line) = (as_yaml(key), format!("{{{}}}", written(true).join(", ")));
    let text = match below.iter().find(|(keys, _)| keys.is_empty()) {
        Some((_, value)) => format!("{key}: {value}"),
        None if in_flow
            || on_one_line.len() <= LINE
                && below.iter().all(|(keys, value)| keys.len() < 3 && !value.contains('\n')) =>
        {
            format!("{key}: {on_one_line}")
        }
        None => format!("{key}:\n{}", written(false).join("\n")),
    };
    text.replace('\n', "\n  ")
}

impl Spec {
    /// Returns this model with these entries added. A key that is there already keeps its value.
    pub fn with_keys(&self, entries: &[NewKey]) -> Result<Spec, Mistakes> {
        let mut edits = Vec::new();
        self.add_keys(&self.root, entries, &mut edits);
        self.edited(&edits)
    }

    /// Returns this model with the plain values at these keys replaced. Keys that it lacks are not added.
    pub fn with_values(&self, entries: &[NewKey]) -> Result<Spec, Mistakes> {
        let edit = |(keys, value): &NewKey| {
            let node = self.root.at(keys)?;
            node.text().map(|_| self.replacing(node.span, value.clone()))
        };
        self.edited(&Vec::from_iter(entries.iter().filter_map(edit)))
    }

    /// New entries go before the first one of a map, whose place is known, but at the end of the file.
    fn add_keys(&self, map: &Node, entries: &[NewKey], edits: &mut Vec<(Span, String)>) {
        let Some((first, _)) = map.entries().and_then(<[_]>::first) else { return };
        let (text, start) = (self.sources.text(0), self.replacing(first.span, String::new()).0.start as usize);
        let in_flow = text[..start].trim_end().ends_with('{');
        let mut new = Vec::new();
        for (key, below) in by_first_key(entries) {
            match map.get(key) {
                Some(inner) => self.add_keys(inner, &below, edits),
                None => new.push(entry(key, &below, in_flow)),
            }
        }
        let column = text[..start].rsplit('\n').next().unwrap_or_default().chars().count();
        let (at, added) = match new.is_empty() {
            true => return,
            _ if in_flow => (start, new.join(", ") + ", "),
            _ if std::ptr::eq(map, &self.root) && column == 0 => {
                (text.len(), format!("{}{}\n", if text.ends_with('\n') { "\n" } else { "\n\n" }, new.join("\n")))
            }
            _ => (start, new.join("\n") + "\n"),
        };
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        edits.push((Span::new(0, at..at), added.replace('\n', &format!("{line_end}{}", " ".repeat(column)))));
    }

    /// Returns the keys that lead to a reel set or a win rule as it is written, which is in the variant if that gives `rules`.
    pub fn keys_to(&self, section: &str, name: &str, rules: &str) -> Option<Vec<String>> {
        let in_variant = self.overrides.variant.as_deref().map(|variant| vec!["variants", variant, section, name]);
        let has_rules = |keys: &Vec<&str>| self.root.at(keys).and_then(|node| node.get(rules)).is_some();
        Some(
            in_variant
                .into_iter()
                .chain([vec![section, name]])
                .find(has_rules)?
                .into_iter()
                .map(String::from)
                .collect(),
        )
    }
}
