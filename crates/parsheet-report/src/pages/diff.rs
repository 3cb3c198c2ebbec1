//! What has changed between two models.

use super::mode::RTP;
use super::titled;
use crate::document::{Block, Cell, Document, Section, Table};
use crate::number::Style;
use parsheet_analysis::Analysis;
use parsheet_design::{Diff, FigureChange};
use parsheet_load::Difference;
use parsheet_stats::{Figure, ModeFigures};

/// The number of changes that are shown, unless all are asked for.
const MOST_CHANGES: usize = 40;

pub(super) fn changes(changes: &[Difference], most: usize) -> Block {
    let shown = |text: &Option<String>| text.clone().unwrap_or("–".into());
    // Changed stops go last, since new strips would crowd out everything else.
    let mut changes: Vec<&Difference> = changes.iter().collect();
    changes.sort_by_key(|change| change.key.contains(".stop."));
    let rows = changes
        .iter()
        .take(most)
        .map(|change| vec![(&change.key).into(), shown(&change.before).into(), shown(&change.after).into()]);
    match changes.len() {
        0 => Block::Text("Nothing in the model has changed.".into()),
        count => Table::new("Changes", &["What", "Before", "After"], rows)
            .note(if count > most { format!("And {} more; --full lists them.", count - most) } else { String::new() })
            .block(),
    }
}

const COLUMNS: [&str; 4] = ["Figure", "Before", "After", "Change"];

/// Where a change is sharper than the figures, the later one is shown as the earlier plus that change.
pub(super) fn row(name: String, FigureChange { before, after, change, .. }: &FigureChange, style: Style) -> Vec<Cell> {
    let follows = |(before, change): (&Figure, &Figure)| {
        Figure::simulated(before.value + change.value, before.error().hypot(change.error()))
    };
    let paired = before
        .as_ref()
        .zip(change.as_ref())
        .filter(|(before, change)| change.is_simulated() && change.error() < before.error());
    let gap = Cell::of(
        change.as_ref().filter(|_| style != Style::OneIn),
        if matches!(style, Style::Percent(_)) { Style::Points } else { style },
    );
    vec![name.into(), Cell::of(before, style), Cell::of(&paired.map(follows).or(after.clone()), style), gap]
}

fn headlines(changes: &[FigureChange]) -> Table {
    let of_change = |change: &FigureChange| {
        let (name, style) = match &*change.keys[1] {
            "rtp" => ("RTP", RTP),
            "hit_rate" => ("hit frequency", RTP),
            _ => ("standard deviation", Style::Fixed(4)),
        };
        row(format!("{}: {name}", change.keys[0]), change, style)
    };
    Table::new("Headlines", &COLUMNS, changes.iter().map(of_change))
}

fn paired_headlines(diff: &Diff) -> Block {
    let is_simulated = diff.headlines.iter().any(|row| row.change.as_ref().is_some_and(Figure::is_simulated));
    let note = "A simulated change comes from rounds that both models share, where that is sharper, and After is then Before plus that change.";
    // Of a family's many settings, only what has changed is shown.
    let is_shown = |row: &&FigureChange| diff.after.family.is_none() || row.before != row.after;
    let shown: Vec<FigureChange> = diff.headlines.iter().filter(is_shown).cloned().collect();
    headlines(&shown).note(if is_simulated { note } else { "" }).block()
}

/// Sets the headline figures of two analyses of the same modes side by side.
pub(super) fn headlines_of(before: &Analysis, after: &Analysis) -> Block {
    let of_mode = |((mode, before), after): ((&String, &ModeFigures), &ModeFigures)| {
        let pairs = [
            ("rtp", &before.rtp, &after.rtp),
            ("hit_rate", &before.hit_rate, &after.hit_rate),
            ("std_dev", &before.std_dev, &after.std_dev),
        ];
        pairs.map(|(key, before, after)| {
            let change = before
                .as_ref()
                .zip(after.as_ref())
                .map(|(before, after)| after.minus(before))
                .filter(|change| change.value.is_finite());
            FigureChange { keys: vec![mode.clone(), key.into()], before: before.clone(), after: after.clone(), change }
        })
    };
    headlines(&before.modes.iter().zip(after.modes.values()).flat_map(of_mode).collect::<Vec<_>>()).block()
}

fn figures<'a>(title: &str, changes: impl Iterator<Item = &'a FigureChange>) -> Table {
    let of_change = |change: &FigureChange| {
        let style = match change.keys.last().map_or("", String::as_str) {
            key if key.contains("rtp") || key.contains("rate") => RTP,
            key if key.contains("probability") || ["hits", "full_board"].contains(&key) => Style::OneIn,
            _ => Style::Plain,
        };
        row(super::names::in_trade_words(&change.keys.join(" · ").replace('_', " ")), change, style)
    };
    Table::new(title, &COLUMNS, changes.map(of_change))
}

/// Whether a changed figure belongs in the short table: it is of a round, a stage or a label, and is neither a headline
/// nor a row of a longer table.
fn is_main(change: &FigureChange) -> bool {
    match &change.keys[1..] {
        [key] => !["rtp", "hit_rate", "std_dev"].contains(&&**key),
        [section, _, key] => section != "bands" && key != "visits",
        keys => keys.len() == 2,
    }
}

/// Shows what has changed in a model and in its figures. With `full`, every change is listed.
pub fn diff(diff: &Diff, full: bool) -> Document {
    let mut document = Document { kind: "Changes", ..titled(&diff.identity) };
    let every = figures("Every figure that has changed", diff.figures.iter());
    let note = format!(
        "In all, {} figures have changed; --full lists them. Simulated ones count beyond three standard errors.",
        diff.figures.len()
    );
    let main = figures("Other figures", diff.figures.iter().filter(|change| is_main(change))).note(note).block();
    let [before, after] = [(&diff.files[0], &diff.before), (&diff.files[1], &diff.after)].map(|(file, analysis)| {
        analysis.identity.variant.iter().fold(file.clone(), |file, variant| format!("{file}, variant {variant}"))
    });
    document.add(
        "The model",
        [
            Block::Text(format!("Before: {before}. After: {after}.")),
            changes(&diff.changes, if full { usize::MAX } else { MOST_CHANGES }),
        ],
    );
    let tables = if full { vec![every.block()] } else { vec![main, every.folded().block()] };
    let charts = super::others::charts(&[("before".into(), &diff.before), ("after".into(), &diff.after)]);
    document.add("The figures", [paired_headlines(diff)].into_iter().chain(charts).chain(tables));
    document
}

/// Puts a section of the changes from a baseline at the top of the document, if there is a `diff`.
pub fn since_baseline(mut document: Document, diff: Option<&Diff>) -> Document {
    if let Some(diff) = diff {
        let others = figures("Every figure that has changed", diff.figures.iter()).folded();
        let mut blocks = vec![changes(&diff.changes, 12), paired_headlines(diff)];
        blocks.extend((!others.rows.is_empty()).then(|| others.block()));
        document.sections.insert(0, Section { title: "Since the baseline".into(), blocks });
    }
    document
}
