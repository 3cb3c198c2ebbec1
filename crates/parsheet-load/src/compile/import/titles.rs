//! What the title of a column says that it holds.

use super::sheet::Cell;

/// The kind of column that a title announces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Title {
    Weight,
    /// The column holds weights, unless another column is titled as weights.
    Frequency,
    /// The column holds numbers that are computed from weights or pays, and could be mistaken for them.
    Derived,
    Value,
    Label,
    /// The column numbers the rows.
    Index,
    Unknown,
}

/// The words that announce each kind of column. The first kind that matches counts.
const WORDS: [(Title, &[&str]); 6] = [
    (Title::Derived, &["cum", "cumul", "kumul", "acumul", "running", "odds", "rtp", "return", "contrib", "ev"]),
    (
        Title::Weight,
        &["weight", "wt", "wgt", "gewicht", "poids", "peso", "vikt", "waga", "вес", "权重", "權重", "重み"],
    ),
    (Title::Frequency, &["freq", "chance", "prob", "hit", "hits", "count", "occur", "anzahl", "combinations"]),
    (Title::Label, &["label", "name", "jackpot"]),
    (
        Title::Value,
        &[
            "value", "pay", "pays", "payout", "paym", "winnings", "win", "prize", "award", "credit", "amount", "coin",
            "mult", "gewinn", "wert", "valeur", "valor",
        ],
    ),
    (Title::Index, &["no", "nr", "id", "index", "row"]),
];

/// Whether the cell has one of these words, in any case. A word of under four letters must stand alone, and a longer
/// one may be part of another.
pub(super) fn has_word(cell: &Cell, words: &[&str]) -> bool {
    let text = cell.text.to_lowercase();
    let stands_alone = |word: &str| text.split(|letter: char| !letter.is_alphabetic()).any(|own| own == word);
    words.iter().any(|word| if word.chars().count() < 4 { stands_alone(word) } else { text.contains(word) })
}

pub(super) fn title(cell: &Cell) -> Title {
    match cell.text.to_lowercase() {
        text if text.contains("1 in") || text.contains("one in") => Title::Derived,
        text if text == "#" => Title::Index,
        _ => WORDS.iter().find(|(_, words)| has_word(cell, words)).map_or(Title::Unknown, |(title, _)| *title),
    }
}

const SUMMARY_WORDS: &[&str] =
    &["total", "totals", "sum", "summe", "gesamt", "average", "avg", "mean", "length", "stops"];

/// Whether the cell starts with a word such as `Total` or `Average`.
pub(super) fn is_summary(cell: &Cell) -> bool {
    let first = cell.text.split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default();
    SUMMARY_WORDS.contains(&&*first.to_lowercase())
}

/// Whether the cell has only words that are usual in the title of a total, as `Total weight` has and `Total Eclipse`
/// hasn't.
pub(super) fn is_only_summary(cell: &Cell) -> bool {
    let is_usual = |word: &str| {
        let mut titles = WORDS.iter().flat_map(|(_, words)| *words);
        titles.any(|known| word.strip_suffix('s') == Some(known) || word == *known)
            || SUMMARY_WORDS.contains(&word)
            || ["", "of", "the", "all", "per", "in", "spin", "pick", "draw", "multiplier"].contains(&word)
    };
    cell.text.to_lowercase().split(|letter: char| !letter.is_alphanumeric()).all(is_usual)
}

/// Returns the letters of a title such as `3 of a kind`, which the titles of a paytable's counts have in common.
pub(super) fn wording(cell: &Cell) -> String {
    let text = cell.text.to_lowercase();
    let words = text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !["or", "more", "to"].contains(word));
    words.map(|word| word.trim_end_matches('s')).collect()
}
