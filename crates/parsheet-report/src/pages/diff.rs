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
    let shown = |text: &Option<String>| {
        text.as_ref().map_or("–".into(), |text| {
            if text.len() > 70 { format!("{}…", &text[..text.floor_char_boundary(70)]) } else { text.clone() }
        })
    };
    // Changed stops go last, since a shifted strip would crowd out everything else.
    let mut changes: Vec<&Difference> = changes.iter().collect();
    changes.sort_by_key(|change| change.key.contains(".stop."));
    let rows = changes
        .iter()
        .take(most)
        .map(|change| vec![(&change.key).into(), shown(&change.before).into(), shown(&change.after).into()]);
    match changes.len() {
        0 => Block::Text("Nothing in the model has changed.".into()),
        count => Table::new("Changes", &["What", "Before", "After"], rows)
            .note(if count > most { format!("And {} more.", count - most) } else { String::new() })
            .block(),
    }
}

fn row(name: String, before: Option<&Figure>, after: Option<&Figure>, style: Style) -> Vec<Cell> {
    let gap = before
        .zip(after)
        .map(|(before, after)| after.minus(before))
        .filter(|gap| gap.value.is_finite() && style != Style::OneIn);
    let gap = Cell::of(&gap, if matches!(style, Style::Percent(_)) { Style::Points } else { style });
    vec![name.into(), Cell::of(before, style), Cell::of(after, style), gap]
}

pub(super) fn headlines(before: &Analysis, after: &Analysis) -> Block {
    type Pick = fn(&ModeFigures) -> Option<&Figure>;
    let picks: [(&str, Pick, Style); 3] = [
        ("RTP", |all| all.rtp.as_ref(), RTP),
        ("hit rate", |all| all.hit_rate.as_ref(), RTP),
        ("deviation", |all| all.std_dev.as_ref(), Style::Fixed(4)),
    ];
    let modes = before.modes.keys().chain(after.modes.keys().filter(|mode| !before.modes.contains_key(*mode)));
    let rows = modes.flat_map(|mode| {
        picks.map(|(name, pick, style)| {
            row(
                format!("{mode}: {name}"),
                before.modes.get(mode).and_then(pick),
                after.modes.get(mode).and_then(pick),
                style,
            )
        })
    });
    Table::new("Headlines", &["Figure", "Before", "After", "Change"], rows).block()
}

fn figures<'a>(title: &str, changes: impl Iterator<Item = &'a FigureChange>) -> Table {
    let of_change = |change: &FigureChange| {
        let style = match change.keys.last().map_or("", String::as_str) {
            key if key.contains("rtp") || key.contains("rate") => RTP,
            key if key.contains("probability") || ["hits", "full_board"].contains(&key) => Style::OneIn,
            _ => Style::Plain,
        };
        row(change.keys.join(" · ").replace('_', " "), change.before.as_ref(), change.after.as_ref(), style)
    };
    Table::new(title, &["Figure", "Before", "After", "Change"], changes.map(of_change))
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
    document.add("The model", [changes(&diff.changes, if full { usize::MAX } else { MOST_CHANGES })]);
    let tables = if full { vec![every.block()] } else { vec![main, every.folded().block()] };
    let charts = super::others::charts(&[("before".into(), &diff.before), ("after".into(), &diff.after)]);
    document.add("Its figures", [headlines(&diff.before, &diff.after)].into_iter().chain(charts).chain(tables));
    document
}

/// Puts a section of the changes since the last save at the top of the document, if there is a `diff`.
pub fn since_last_save(mut document: Document, diff: Option<&Diff>) -> Document {
    if let Some(diff) = diff {
        let others = figures("Every figure that has changed", diff.figures.iter()).folded();
        let mut blocks = vec![changes(&diff.changes, 12), headlines(&diff.before, &diff.after)];
        blocks.extend((!others.rows.is_empty()).then(|| others.block()));
        document.sections.insert(0, Section { title: "Since the last save".into(), blocks });
    }
    document
}
