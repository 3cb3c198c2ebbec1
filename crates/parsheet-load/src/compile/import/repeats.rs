//! Finds strips that end with a copy of their first stops, which spreadsheets add so that their windows can wrap round.

use super::TableImport;
use crate::read::{Node, REPEAT, STRIPS_NOTE};
use parsheet_model::{Diagnostic, limits};

/// Fewer stops than this, over all the reels, may well match by chance.
const FEWEST_MATCHES: usize = 5;

/// Whether the strip's last `count` stops are its first.
fn repeats(strip: &Node, count: usize) -> bool {
    let stops = strip.get("strip").unwrap_or(strip).items().unwrap_or_default();
    stops.len() > 2 * count
        && stops.iter().zip(&stops[stops.len() - count..]).all(|(first, last)| first.text() == last.text())
}

impl TableImport<'_> {
    /// Warns if every strip ends with its own first stops. Repeats in a copy of a PAR sheet's strips are a mistake.
    ///
    /// In a PAR sheet's own workbook, such cells are known by their formulas and have been left out already.
    pub(super) fn look_for_repeats(&self, strips: &[Node]) -> Option<()> {
        if self.whole.cells().any(|cell| cell.text == REPEAT) {
            return Some(());
        }
        let on_every_reel = (1..limits::ROWS).rfind(|&count| strips.iter().all(|strip| repeats(strip, count)));
        // A range that ends with the longest reel still takes in the repeats of the shorter ones.
        let on_some_reel = (2..limits::ROWS).any(|count| strips.iter().any(|strip| repeats(strip, count)));
        let note = self.whole.cells().next().filter(|cell| cell.text.contains(STRIPS_NOTE));
        if let Some(note) = note
            && (on_every_reel.is_some() || on_some_reel)
        {
            let message = "the rows after each strip repeat its start, and without their formulas they pass for stops";
            let help = "read the PAR sheet's workbook itself, or delete those rows and the words of this note";
            return self.reader.report(Diagnostic::error(note.span, message).help(help));
        }
        if let Some(count) = on_every_reel.filter(|count| count * strips.len() >= FEWEST_MATCHES) {
            let stops = if count == 1 { "stop".into() } else { format!("{count} stops") };
            let message = format!("every reel here ends with its first {stops} once more");
            let help = "a strip wraps round by itself: if those rows only fill a spreadsheet's last windows, delete them or end the `range` above them";
            self.warn("strip-repeats-start", self.span, message, help);
        }
        Some(())
    }
}
