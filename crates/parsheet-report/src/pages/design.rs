//! Tuned designs, sweeps, and the worth of pays and stops.

use super::mode::{RTP, headline_cells};
use super::{limits, titled};
use crate::document::{Block, Cell, Chart, Document, Marks, Scale, Series, Table, Tone, led_by};
use crate::number::Style;
use parsheet_analysis::{Analysis, LimitOutcome, LimitTest};
use parsheet_design::{Conflict, Sweep, Tuned, Tuning, Worth};
use parsheet_stats::{Figure, ModeFigures};

/// With more changed stops than this, only the changed counts are shown.
const MOST_STOPS: usize = 30;

fn mode_of(test: &LimitTest) -> Cell {
    test.mode.as_ref().map_or(Cell::Empty, Cell::from)
}

fn conflict(targets: &[Conflict]) -> Block {
    let row = |Conflict { target, nearest }: &Conflict| {
        let style =
            if let Style::Percent(_) = limits::style(target) { Style::Percent(2) } else { limits::style(target) };
        let nearest = format!("{nearest:.3e}").parse().unwrap_or(*nearest);
        vec![
            mode_of(target),
            super::names::in_trade_words(&target.figure).into(),
            limits::range(target).into(),
            format!("about {}", Cell::Number(nearest, style).text()).into(),
        ]
    };
    let (title, column, note) = match targets {
        [_] => ("This target is out of reach", "The marks allow", "Mark more under `tune`, or ease it."),
        _ => ("These targets conflict", "If the others hold", "Easing any one of them to that would do."),
    };
    let note = format!("{note} The last column is estimated from small changes to this design.");
    Table::new(title, &["Mode", "Figure", "Target", column], targets.iter().map(row)).note(note).block()
}

fn tuned(design: &Tuned) -> Vec<Block> {
    let is_long = design.targets.len() > limits::MOST_LISTED || design.analysis.family.is_some();
    let targets = design.targets.iter().filter(|row| !is_long || row.after.outcome != LimitOutcome::Met).map(|row| {
        let (test, style) = (&row.after, limits::style(&row.after));
        let outcome = limits::outcome(test.outcome).into();
        vec![
            mode_of(test),
            super::names::in_trade_words(&test.figure).into(),
            Cell::of(&row.before, style),
            limits::range(test).into(),
            Cell::of(&test.value, style),
            outcome,
        ]
    });
    let is_simulated = design.targets.iter().any(|row| row.after.value.as_ref().is_some_and(Figure::is_simulated));
    let note = if is_simulated {
        "A simulated figure is met only if its 95% interval, of 1.96 errors on either side, is inside the target."
    } else {
        ""
    };
    let (stops, mut changes): (Vec<_>, Vec<_>) =
        design.changes.iter().cloned().partition(|change| change.key.starts_with("stop "));
    let many = (stops.len() > MOST_STOPS).then(|| {
        Block::Text(format!("In all, {} stops have changed. `parsheet diff --full` lists them.", stops.len()))
    });
    changes.extend(stops.into_iter().filter(|_| many.is_none()));
    let mut blocks = Vec::from_iter(
        (!changes.is_empty() || design.notes.is_empty()).then(|| super::diff::changes(&changes, usize::MAX)),
    );
    blocks.extend(many);
    match design.analysis.family {
        Some(_) => blocks.extend(super::modes_in_brief(&design.analysis, false)),
        None => blocks.push(super::diff::headlines_of(&design.before, &design.analysis)),
    }
    let met = design.targets.iter().filter(|row| row.after.outcome == LimitOutcome::Met).count();
    blocks.extend(is_long.then(|| Block::Text(format!("{met} of {} targets are met.", design.targets.len()))));
    blocks.push(
        Table::new(
            if is_long { "Targets that are not met" } else { "Targets" },
            &["Mode", "Figure", "Before", "Target", "After", "Outcome"],
            targets,
        )
        .note(note)
        .block(),
    );
    blocks.extend(design.let_go.iter().map(|test| {
        let (mode, value) = (
            test.mode.iter().map(|mode| format!(" in mode {mode}")).collect::<String>(),
            Cell::of(&test.value, limits::style(test)).text(),
        );
        let outcome = match test.outcome {
            LimitOutcome::Met => "still holds",
            LimitOutcome::Missed => "is now missed",
            LimitOutcome::Undecided => "may be missed",
        };
        Block::Notice(
            Tone::Warning,
            format!(
                "This target was let go, and {outcome}: {}{mode} is {value}, for {}.",
                super::names::in_trade_words(&test.figure),
                limits::range(test)
            ),
        )
    }));
    blocks.extend(design.findings.iter().map(super::finding));
    blocks.extend(design.notes.iter().map(|note| Block::Notice(Tone::Warning, note.clone())));
    if !design.met {
        blocks.push(Block::Notice(Tone::Bad, "This is the closest design that was found.".into()));
        blocks.extend(design.conflicts.iter().map(|targets| conflict(targets)));
        blocks.extend(
            (!design.binding.is_empty()).then(|| {
                Block::List("What binds".into(), design.binding.iter().map(|rule| (0, rule.clone())).collect())
            }),
        );
    }
    blocks
}

/// Shows each tuned design: what changed, and its targets before and after.
pub fn tuning(tuning: &Tuning) -> Document {
    let mut document = Document { kind: "Tuning", ..titled(&tuning.identity) };
    for of_file in tuning.designs.chunk_by(|one, other| one.files == other.files) {
        let files: Vec<String> = of_file[0].files.iter().map(|path| path.display().to_string()).collect();
        for (design, number) in of_file.iter().zip(1..) {
            let mut blocks = tuned(design);
            if number == of_file.len() && tuning.is_written {
                let stopped = format!("The search was stopped. To go on from here, tune {} in the same way.", files[0]);
                blocks.extend(
                    (tuning.out_of_time || tuning.identity.interrupted)
                        .then_some(Block::Notice(Tone::Warning, stopped)),
                );
                blocks.push(Block::Text(format!("Wrote {}.", files.join(", "))));
            }
            document.add(
                design.variant.iter().fold(files[0].clone(), |file, variant| format!("{file}, variant {variant}")),
                blocks,
            );
        }
    }
    document
}

/// Shows the headline figures at each value of a parameter.
pub fn sweep(sweep: &Sweep) -> Document {
    let mut fixed = sweep.identity.clone();
    fixed.parameters.shift_remove(&sweep.parameter);
    let mut document = Document { kind: "Sweep", ..titled(&fixed) };
    let value = |point: &Analysis| point.identity.parameters[&sweep.parameter];
    let modes: Vec<&String> = sweep.points.first().into_iter().flat_map(|point| point.modes.keys()).collect();
    let change = |at: usize, mode: &str, key: &str| sweep.changes[at].get(mode).and_then(|changes| changes.get(key));
    let table = |mode: &&String| {
        let row = |(at, point): (usize, &Analysis)| {
            let mut cells = led_by(Cell::Number(value(point), Style::Plain), headline_cells(&point.modes[*mode]));
            cells.insert(3, Cell::of(change(at, mode, "rtp").filter(|_| at > 0), Style::Points));
            cells
        };
        let columns = [
            &*sweep.parameter,
            "Cost",
            "RTP",
            "Change",
            "Hit frequency",
            "Standard deviation",
            "Max win",
            "Max win odds",
        ];
        let is_simulated = (0..sweep.points.len()).any(|at| change(at, mode, "rtp").is_some_and(Figure::is_simulated));
        let note = if is_simulated {
            "Each change is from the first row, on rounds that both share. The charts follow those changes."
        } else {
            ""
        };
        Table::new(format!("Mode {mode}"), &columns, sweep.points.iter().enumerate().map(row)).note(note).block()
    };
    let chart = |title: &str, y: Scale, key: &str, pick: fn(&ModeFigures) -> &Option<Figure>| {
        let line = |mode: &&String| {
            let first = pick(&sweep.points[0].modes[*mode]).as_ref();
            let points = sweep
                .points
                .iter()
                .enumerate()
                .filter_map(|(at, point)| Some((value(point), first?.value + change(at, mode, key)?.value)));
            Series::new(*mode, points)
        };
        Chart::block(
            format!("{title} by {}", sweep.parameter),
            Marks::Trend,
            Scale::Linear("Value of the parameter"),
            y,
            modes.iter().map(line),
        )
    };
    let charts = [
        chart("RTP", Scale::Percent("RTP"), "rtp", |figures| &figures.rtp),
        chart("Standard deviation", Scale::Linear("Standard deviation"), "std_dev", |figures| &figures.std_dev),
    ];
    document.add(format!("Varying {}", sweep.parameter), charts.into_iter().chain(modes.iter().map(table)));
    document
}

/// Shows what one more credit on each pay, and one more stop of each symbol, adds to the RTP.
pub fn worth(worth: &Worth) -> Document {
    let mut document = Document { kind: "Worth", ..titled(&worth.identity) };
    let points = |figure: Option<&Figure>, places: usize| {
        Cell::of(figure.map(|figure| figure.scaled(100.0)).as_ref(), Style::Fixed(places))
    };
    let pays = worth.pays.iter().map(|pay| {
        let whole = Cell::of(&pay.one_more.scaled(pay.pay), RTP);
        vec![
            (&pay.rule).into(),
            (&pay.symbol).into(),
            Cell::count(pay.count),
            Cell::Number(pay.pay, Style::Plain),
            points(Some(&pay.one_more), 6),
            whole,
        ]
    });
    let cap = if worth.before_cap { " All is before the cap." } else { "" };
    let note = format!("One more is a credit, or a bet where the rule pays in bets.{cap}");
    let mut blocks = vec![
        Table::new("Pays", &["Rule", "Symbol", "Count", "Pay", "Points for one more", "RTP at that rate"], pays)
            .note(note)
            .block(),
    ];
    for (set, symbols) in &worth.stops {
        let reels = symbols.values().next().map_or(0, Vec::len);
        let columns: Vec<String> = led_by("Symbol", (1..=reels).map(|reel| format!("Reel {reel}")));
        let rows =
            symbols.iter().map(|(name, by_reel)| led_by(name, by_reel.iter().map(|gain| points(gain.as_ref(), 3))));
        let note = format!(
            "The reel gets one stop longer. The new stop lies between two stacks, as far from its like as it can.{cap}"
        );
        blocks.extend((symbols.values().flatten().any(Option::is_some)).then(|| {
            Table::new(format!("Points of RTP for one more stop on {set}"), &columns, rows).note(note).block()
        }));
    }
    document.add(format!("Mode {}", worth.mode), blocks);
    document
}
