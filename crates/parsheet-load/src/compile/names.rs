//! The display names of symbols, stages and modes.

use super::reader::{NodeReader, all};
use super::targets::mode_names;
use crate::read::Node;
use parsheet_model::{DisplayNames, Game};
use std::collections::BTreeMap;

impl NodeReader {
    pub(super) fn display_names(&self, node: &Node, game: &Game) -> Option<DisplayNames> {
        let fields = self.fields(node, "`names`", &["symbols", "stages", "modes"])?;
        let (symbols, stages) = match game {
            Game::Slot(slot) => (slot.symbols.clone(), slot.stages.iter().map(|stage| stage.name.clone()).collect()),
            Game::Instant(_) => Default::default(),
        };
        let [symbols, stages, modes] = [
            ("symbols", "symbol", symbols),
            ("stages", "stage", stages),
            ("modes", "mode", mode_names(game).into_iter().cloned().collect()),
        ]
        .map(|(key, what, known)| fields.or(key, BTreeMap::new(), |node| self.names_of(node, what, &known)));
        Some(DisplayNames { symbols: symbols?, stages: stages?, modes: modes? })
    }

    /// Reads the display names of some of the `known` things. No two of those may come to be shown alike.
    fn names_of(&self, node: &Node, what: &str, known: &[String]) -> Option<BTreeMap<String, String>> {
        let entries = self.map(node, &format!("{what}s, each with the name to show"))?;
        let names = all(entries.iter().map(|entry| {
            self.find(entry.key, what, known)?;
            let shown = self.text(entry.value, "a name")?.trim();
            self.require(!shown.is_empty(), entry.key.span, format!("`{}` has no name to show", entry.name))?;
            Some((entry.name.to_owned(), shown.to_owned()))
        }))?;
        let names: BTreeMap<String, String> = names.into_iter().collect();
        all(entries.iter().map(|entry| {
            let shown = &names[entry.name];
            let twin = known.iter().find(|&other| other != entry.name && names.get(other).unwrap_or(other) == shown);
            twin.map_or(Some(()), |twin| {
                self.error(entry.value.span, format!("{what} `{twin}` is shown under this name too"))
            })
        }))?;
        Some(names)
    }
}
