//! The display names of symbols, stages and modes, and the pictures of symbols.

use super::reader::{NodeReader, all};
use super::targets::mode_names;
use crate::Picture;
use crate::read::Node;
use parsheet_model::{DisplayNames, Game};
use std::collections::BTreeMap;

/// The endings of the pictures that every browser shows, each with its media type.
const PICTURES: [(&str, &str); 6] = [
    (".png", "image/png"),
    (".jpg", "image/jpeg"),
    (".jpeg", "image/jpeg"),
    (".webp", "image/webp"),
    (".gif", "image/gif"),
    (".svg", "image/svg+xml"),
];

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

    pub(super) fn pictures(&self, node: &Node, game: &Game) -> Option<Vec<Picture>> {
        let symbols = if let Game::Slot(slot) = game { &slot.symbols[..] } else { &[] };
        all(self.map(node, "symbols, each with the path of its picture")?.iter().map(|entry| {
            self.find(entry.key, "symbol", symbols)?;
            let (path, span) = (self.text(entry.value, "the path of a picture")?, entry.value.span);
            let known = PICTURES.iter().find(|(ending, _)| path.to_lowercase().ends_with(ending));
            let (_, media_type) =
                known.or_else(|| self.error(span, "a picture is a PNG, JPEG, WebP, GIF or SVG file"))?;
            Some(Picture { symbol: entry.name.into(), path: path.into(), media_type, span })
        }))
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
