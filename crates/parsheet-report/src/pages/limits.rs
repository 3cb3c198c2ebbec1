//! The tests of a game against its own targets and against the limits of profiles.

use crate::document::{Block, Cell, Table, Tone};
use crate::number::Style;
use parsheet_analysis::{LimitOutcome, LimitTest, Limits};
use parsheet_model::Relative;

pub(super) fn style(test: &LimitTest) -> Style {
    match test.relation {
        Some(Relative::Times) => Style::Fixed(4),
        None if test.measure.is_odds() => Style::OneIn,
        _ if test.measure.is_percent() || test.measure.is_odds() => Style::Percent(4),
        _ => Style::Plain,
    }
}

pub(super) fn outcome(outcome: LimitOutcome) -> &'static str {
    match outcome {
        LimitOutcome::Met => "met",
        LimitOutcome::Missed => "MISSED",
        LimitOutcome::Undecided => "UNDECIDED",
    }
}

/// Puts the limits of a test in words, as in "at least 85%".
pub(super) fn range(test: &LimitTest) -> String {
    let shown = |limit: f64| match style(test) {
        Style::Percent(_) => format!("{}%", crate::number::plain(100.0 * limit)),
        Style::Fixed(_) => crate::number::plain(limit),
        style => Cell::Number(limit, style).text(),
    };
    if let Some((least, most)) = test.at_least.zip(test.at_most) {
        return format!("{} to {}", shown(least), shown(most));
    }
    let ends = [("at least", test.at_least), ("at most", test.at_most), ("below", test.below)];
    ends.into_iter()
        .filter_map(|(word, limit)| Some(format!("{word} {}", shown(limit?))))
        .collect::<Vec<_>>()
        .join(", ")
}

pub(super) fn blocks(all: &[Limits]) -> impl Iterator<Item = Block> {
    all.iter().map(|limits| {
        let row = |test: &LimitTest| {
            vec![
                test.mode.as_ref().map_or(Cell::Empty, Cell::from),
                (&test.figure).into(),
                Cell::of(&test.value, style(test)),
                range(test).into(),
                outcome(test.outcome).into(),
            ]
        };
        let title =
            if limits.source.is_some() { format!("Limits of {}", limits.name) } else { "The model's targets".into() };
        let note = limits.source.as_ref().zip(limits.certainty.as_ref()).map(|(source, certainty)| {
            format!("Source: {source}. {certainty}. This is a design aid, and not a ruling.")
        });
        Table::new(title, &["Mode", "Figure", "Value", "Limit", "Outcome"], limits.tests.iter().map(row))
            .note(note.unwrap_or_default())
            .block()
    })
}

/// Returns a notice of how many limits were met, or `None` if there are no limits.
pub(super) fn verdict(all: &[Limits]) -> Option<Block> {
    let tests = || all.iter().flat_map(|limits| &limits.tests);
    let count = |outcome: LimitOutcome| tests().filter(|test| test.outcome == outcome).count();
    let (all, missed, undecided) = (tests().count(), count(LimitOutcome::Missed), count(LimitOutcome::Undecided));
    let help = "A simulated figure must be three standard errors inside its limit; more --rounds may decide it.";
    (all > 0).then(|| match (missed, undecided) {
        (0, 0) => Block::Notice(Tone::Good, format!("Targets and limits: {all} of {all} are met.")),
        (_, 0) => Block::Notice(Tone::Bad, format!("Targets and limits: {missed} of {all} missed.")),
        _ => Block::Notice(
            Tone::Bad,
            format!("Targets and limits: {missed} of {all} missed, and {undecided} undecided. {help}"),
        ),
    })
}
