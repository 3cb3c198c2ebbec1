//! The derived figures beside the simulated ones, and the verdict on whether they agree.

use super::mode::RTP;
use crate::document::{Block, Cell, Table, Tone};
use crate::number::{Style, plain};
use parsheet_analysis::{Checked, Coverage, ParSheet, Reconciliation, Test, Verdict, WEAK_FROM};

pub(super) fn verdict(sheet: &ParSheet) -> Block {
    let Reconciliation { tests, reasons, weak, detectable_rtp_difference, .. } = &sheet.reconciliation;
    let rounds = plain(sheet.simulation.values().filter_map(|figures| figures.rounds).sum::<u64>() as f64);
    let (count, failed) = (plain(tests.len() as f64), tests.iter().filter(|test| !test.passed).count());
    let weakest = detectable_rtp_difference.iter().max_by(|one, other| one.1.total_cmp(other.1));
    let reach = weakest.map_or_else(String::new, |(mode, &difference)| {
        let of_mode = if sheet.analysis.modes.len() > 1 { format!(" of `{mode}`") } else { String::new() };
        let sharp = detectable_rtp_difference.values().filter(|&&difference| difference <= WEAK_FROM).count();
        match (weak, points(difference)) {
            (true, _) if sheet.analysis.family.is_some() => format!(
                " An RTP that was {} points off would have failed in {sharp} of the {} settings. The others need more rounds, or a run of their own with `--mode`.",
                100.0 * WEAK_FROM,
                detectable_rtp_difference.len()
            ),
            (true, points) => {
                format!(" The RTP{of_mode} would have failed only if it were {points} points off. Play more rounds.")
            }
            (false, points) => format!(" A derived RTP that was {points} points off would have failed."),
        }
    });
    let (reasons, passed) = (reasons.join(" "), format!("all {count} tests pass over {rounds} simulated rounds"));
    let (tone, text) = match sheet.reconciliation.verdict {
        Verdict::Failed => {
            (Tone::Bad, format!("The engines disagree in {failed} of {count} tests. Don't rely on these figures."))
        }
        Verdict::Confirmed if *weak => {
            (Tone::Warning, format!("Weak run: {passed}, but those are few for this game.{reach}"))
        }
        Verdict::Confirmed => (
            Tone::Good,
            format!(
                "Confirmed: the derived figures agree with {rounds} simulated rounds, in all {count} tests.{reach}"
            ),
        ),
        Verdict::Consistent if tests.is_empty() => {
            (Tone::Warning, format!("Not checked: there is no second reading of the rules to test against. {reasons}"))
        }
        Verdict::Consistent if *weak => {
            (Tone::Warning, format!("Consistent, in a weak run: {passed}. {reasons}{reach}"))
        }
        Verdict::Consistent => (Tone::Warning, format!("Consistent: {passed}. {reasons}{reach}")),
    };
    Block::Notice(tone, text)
}

/// Formats a difference in RTP as percentage points, rounded up to two significant digits.
fn points(difference: f64) -> String {
    let points = (100.0 * difference).max(1e-4);
    let places = 1 - points.log10().floor() as i32;
    let rounded = (points * 10f64.powi(places)).ceil() / 10f64.powi(places);
    format!("{rounded:.*}", places.max(0) as usize)
}

fn coverage(reconciliation: &Reconciliation) -> Table {
    let row = |group: &Coverage| {
        let checked = match group.checked {
            Checked::Tested => "tested",
            Checked::WorkedOut => "worked out from others",
            Checked::Simulated => "simulated",
            Checked::Untested => "not tested",
        };
        vec![checked.into(), Cell::count(group.figures), group.reason.into()]
    };
    Table::new("How each figure was checked", &["How", "Figures", "Why"], reconciliation.coverage.iter().map(row))
}

/// Returns each mode's derived RTP beside its simulated one.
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
    let table = Table::new(
        if has_derived { "RTP, derived beside simulated" } else { "Simulated RTP" },
        &["Mode", "Derived", "Simulated", "Difference", "Would fail at", "Rounds"],
        rows,
    );
    Table { folded: sheet.analysis.family.is_some(), ..table }
}

pub(super) fn tests(reconciliation: &Reconciliation, only_failed: bool) -> Table {
    let row = |test: &Test| {
        let result = match (test.passed, test.one_sided) {
            (true, false) => "pass",
            (true, true) => "pass, one side",
            (false, _) => "FAIL",
        };
        let numbers = [
            Cell::of(&test.expected, Style::Plain),
            Cell::Number(test.observed, Style::Plain),
            Cell::Number(test.p_value, Style::Plain),
        ];
        [(&test.run).into(), super::names::in_trade_words(&test.quantity).into()]
            .into_iter()
            .chain(numbers)
            .chain([result.into()])
            .collect()
    };
    let rows = reconciliation.tests.iter().filter(|test| !only_failed || !test.passed).map(row);
    Table::new(
        if only_failed { "Failed tests" } else { "Every test" },
        &["Run", "Quantity", "Expected", "Seen in simulation", "p-value", "Result"],
        rows,
    )
}

/// `formulas` says how much of the RTP the workbook derives, if there is a workbook.
pub(super) fn blocks(sheet: &ParSheet, formulas: Option<Table>) -> Vec<Block> {
    let reconciliation = &sheet.reconciliation;
    let method = format!(
        "Shares of rounds get binomial tests, and means get inequalities that hold however heavy the tail is. The test of an RTP fails below p = {:.1e} and any other below {:.1e}, so a sound game fails this sheet less than once in {} times.",
        reconciliation.rtp_level,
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
        formulas.unwrap_or_default().block(),
        tests(reconciliation, true).block(),
        Table::new("Runs", &["Run", "Rounds", "Tests", "Least p-value", "Result"], runs).folded().block(),
        coverage(reconciliation).folded().block(),
        tests(reconciliation, false).folded().block(),
    ]
}
