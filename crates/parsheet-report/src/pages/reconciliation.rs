//! Exact beside simulated, and the verdict.

use super::mode::RTP;
use crate::document::{Block, Cell, Table, Tone};
use crate::number::{Style, plain};
use parsheet_design::{ParSheet, Reconciliation, Test, Verdict};

pub(super) fn verdict(sheet: &ParSheet) -> Block {
    let tests = &sheet.reconciliation.tests;
    let rounds = plain(sheet.simulation.values().filter_map(|figures| figures.rounds).sum::<u64>() as f64);
    let (count, failed) = (plain(tests.len() as f64), tests.iter().filter(|test| !test.passed).count());
    match sheet.reconciliation.verdict {
        Verdict::Confirmed => Block::Notice(
            Tone::Good,
            format!("Confirmed: the derived figures agree with {rounds} simulated rounds, in all {count} tests."),
        ),
        Verdict::Consistent => Block::Notice(
            Tone::Warning,
            format!(
                "Consistent: all {count} tests pass over {rounds} rounds, but not every mode has a derived RTP. There, the tests hold the fast simulator against the plain player, and against whatever is derived."
            ),
        ),
        Verdict::Failed => Block::Notice(
            Tone::Bad,
            format!("The engines disagree in {failed} of {count} tests. Don't rely on these figures."),
        ),
    }
}

pub(super) fn beside(sheet: &ParSheet) -> Table {
    let rows = sheet.analysis.modes.iter().zip(sheet.simulation.values()).map(|((name, figures), simulated)| {
        let derived = figures.rtp.as_ref().filter(|rtp| !rtp.is_simulated());
        let detectable = sheet
            .reconciliation
            .detectable_rtp_difference
            .get(name)
            .map_or(Cell::Empty, |&share| Cell::Number(share, Style::Percent(3)));
        let gap = derived
            .zip(simulated.rtp.as_ref())
            .map_or(Cell::Empty, |(derived, seen)| Cell::Number(seen.value - derived.value, Style::Percent(3)));
        vec![
            name.into(),
            Cell::of(derived, RTP),
            Cell::of(&simulated.rtp, RTP),
            gap,
            detectable,
            simulated.rounds.map_or(Cell::Empty, Cell::count),
        ]
    });
    let has_derived = sheet.analysis.modes.values().filter_map(|mode| mode.rtp.as_ref()).any(|rtp| !rtp.is_simulated());
    Table::new(
        if has_derived { "RTP, derived beside simulated" } else { "Simulated RTP" },
        &["Mode", "Derived", "Simulated", "Difference", "Would fail at", "Rounds"],
        rows,
    )
}

pub(super) fn tests(reconciliation: &Reconciliation, only_failed: bool) -> Table {
    let row = |test: &Test| {
        let numbers = [
            Cell::of(&test.expected, Style::Plain),
            Cell::Number(test.observed, Style::Plain),
            Cell::Number(test.p_value, Style::Plain),
        ];
        [(&test.run).into(), (&test.quantity).into()]
            .into_iter()
            .chain(numbers)
            .chain([if test.passed { "pass" } else { "FAIL" }.into()])
            .collect()
    };
    let rows = reconciliation.tests.iter().filter(|test| !only_failed || !test.passed).map(row);
    Table::new(
        if only_failed { "Failed tests" } else { "Every test" },
        &["Run", "Quantity", "Expected", "Seen in simulation", "p-value", "Result"],
        rows,
    )
}

pub(super) fn blocks(sheet: &ParSheet) -> Vec<Block> {
    let reconciliation = &sheet.reconciliation;
    let method = format!(
        "Counts of wins, triggers and labelled pays get binomial tests, and means get Bennett's inequality. A test fails below p = {:.1e}, so a sound game fails this sheet less than once in {} times.",
        reconciliation.level,
        plain((1.0 / reconciliation.false_alarm_rate).round())
    );
    let runs = reconciliation.tests.chunk_by(|one, other| one.run == other.run).map(|tests| {
        let least = tests.iter().map(|test| test.p_value).fold(1.0, f64::min);
        let result = if tests.iter().all(|test| test.passed) { "pass" } else { "FAIL" };
        vec![
            (&tests[0].run).into(),
            Cell::count(tests[0].rounds),
            Cell::count(tests.len()),
            Cell::Number(least, Style::Fixed(4)),
            result.into(),
        ]
    });
    vec![
        verdict(sheet),
        Block::Text(method),
        beside(sheet).note("A smaller difference in RTP gets past this one test, though the tests of single amounts may still show its cause.").block(),
        Table::new("Runs", &["Run", "Rounds", "Tests", "Least p-value", "Result"], runs).block(),
        tests(reconciliation, true).block(),
        tests(reconciliation, false).folded().block(),
    ]
}
