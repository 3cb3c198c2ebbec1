//! The tests of a game against its own targets and against the limits of profiles.

use crate::document::{Block, Cell, Table, Tone};
use crate::number::Style;
use parsheet_analysis::{LimitOutcome, LimitTest, Limits, RiskCheck};
use parsheet_model::Relative;

/// Of more tests than this, as a family of settings has, those that are met are folded away.
pub(super) const MOST_LISTED: usize = 100;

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
    all.iter().flat_map(|limits| {
        let row = |test: &LimitTest| {
            vec![
                test.mode.as_ref().map_or(Cell::Empty, Cell::from),
                super::names::in_trade_words(&test.figure).into(),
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
        let columns = ["Mode", "Figure", "Value", "Limit", "Outcome"];
        let every = Table::new(&title, &columns, limits.tests.iter().map(row)).note(note.unwrap_or_default());
        if limits.tests.len() <= MOST_LISTED {
            return [every.block()].into_iter().chain(risk_checks(limits)).collect::<Vec<_>>();
        }
        let unmet = limits.tests.iter().filter(|test| test.outcome != LimitOutcome::Met);
        let unmet = Table::new(format!("{title}: those not met"), &columns, unmet.map(row));
        [unmet.block(), every.folded().block()].into_iter().chain(risk_checks(limits)).collect()
    })
}

/// Shows each limit of each risk check in the mode that comes nearest to it, and the largest bet that follows.
fn risk_checks(limits: &Limits) -> Vec<Block> {
    let of_check = |check: &RiskCheck| {
        let size = |test: &LimitTest| {
            (test.outcome != LimitOutcome::Met, test.value.as_ref().map_or(f64::INFINITY, |value| value.value))
        };
        let alike = check.tests.chunk_by(|one, other| one.measure == other.measure);
        let worst = alike.filter_map(|tests| {
            tests
                .iter()
                .rev()
                .max_by(|one, other| size(one).partial_cmp(&size(other)).unwrap_or(std::cmp::Ordering::Equal))
        });
        let row = |test: &LimitTest| {
            let result = match test.outcome {
                LimitOutcome::Met => "passed",
                LimitOutcome::Missed => "failed",
                LimitOutcome::Undecided => "undecided",
            };
            let mode = test.mode.as_ref().map_or(Cell::Empty, Cell::from);
            vec![
                (&check.name).into(),
                super::names::in_trade_words(&test.figure).into(),
                mode,
                Cell::of(&test.value, style(test)),
                range(test).into(),
                result.into(),
            ]
        };
        worst.map(row).collect::<Vec<_>>()
    };
    let columns = ["Check", "Figure", "Highest in", "Value", "Limit", "Outcome"];
    let table =
        Table::new(format!("Risk checks of {}", limits.name), &columns, limits.risk_checks.iter().flat_map(of_check));
    let failed = limits.risk_checks.iter().filter(|check| check.outcome != LimitOutcome::Met).count();
    let bet = limits.largest_bet.map(|bet| {
        let (all, bet) = (limits.risk_checks.len(), crate::number::plain(bet));
        Block::Text(format!(
            "With {failed} of the {all} risk checks failed or undecided, the largest base bet is {bet}."
        ))
    });
    [table.block()].into_iter().chain(bet).collect()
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
