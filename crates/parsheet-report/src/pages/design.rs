//! Tuned designs, sweeps, and the worth of pays and stops.

use super::mode::{RTP, headline_cells};
use super::{limits, titled};
use crate::document::{Block, Cell, Chart, Document, Marks, Scale, Series, Table, Tone, led_by};
use crate::number::Style;
use parsheet_analysis::{Analysis, LimitOutcome};
use parsheet_design::{Sweep, Tuned, Tuning, Worth};
use parsheet_stats::{Figure, ModeFigures};

fn tuned(before: &Analysis, design: &Tuned) -> Vec<Block> {
    let targets = design.targets.iter().map(|row| {
        let (test, style) = (&row.after, limits::style(&row.after.measure));
        let outcome = if test.outcome == LimitOutcome::Undecided && design.met {
            "within its error"
        } else {
            limits::outcome(test.outcome)
        };
        let mode = test.mode.as_ref().map_or(Cell::Empty, Cell::from);
        vec![
            mode,
            (&test.figure).into(),
            Cell::of(&row.before, style),
            limits::range(test).into(),
            Cell::of(&test.value, style),
            outcome.into(),
        ]
    });
    let files: Vec<String> = design.files.iter().map(|path| path.display().to_string()).collect();
    let mut blocks = vec![
        super::diff::changes(&design.changes, usize::MAX),
        super::diff::headlines(before, &design.analysis),
        Table::new("Targets", &["Mode", "Figure", "Before", "Target", "After", "Outcome"], targets).block(),
    ];
    blocks.extend(design.missed_own_targets.iter().map(|test| {
        let mode = test.mode.iter().map(|mode| format!(" in mode {mode}")).collect::<String>();
        Block::Notice(
            Tone::Warning,
            format!("The model's own `targets` now miss: {}{mode} is to be {}.", test.figure, limits::range(test)),
        )
    }));
    blocks.extend(design.findings.iter().map(super::finding));
    blocks.extend(design.notes.iter().map(|note| Block::Notice(Tone::Warning, note.clone())));
    if !design.met {
        blocks.push(Block::Notice(Tone::Bad, "This is the closest design that was found.".into()));
        blocks.extend(
            (!design.binding.is_empty()).then(|| {
                Block::List("What binds".into(), design.binding.iter().map(|rule| (0, rule.clone())).collect())
            }),
        );
    }
    blocks.push(Block::Text(format!("Wrote {}, and read that back for these figures.", files.join(", "))));
    blocks
}

/// Shows each tuned design: what changed, and its targets before and after.
pub fn tuning(tuning: &Tuning) -> Document {
    let mut document = Document { kind: "Tuning", ..titled(&tuning.identity) };
    tuning
        .designs
        .iter()
        .for_each(|design| document.add(design.files[0].display().to_string(), tuned(&tuning.before, design)));
    document
}

/// Shows the headline figures at each value of a parameter.
pub fn sweep(sweep: &Sweep) -> Document {
    let mut fixed = sweep.identity.clone();
    fixed.parameters.shift_remove(&sweep.parameter);
    let mut document = Document { kind: "Sweep", ..titled(&fixed) };
    let value = |point: &Analysis| point.identity.parameters[&sweep.parameter];
    let modes: Vec<&String> = sweep.points.first().into_iter().flat_map(|point| point.modes.keys()).collect();
    let table = |mode: &&String| {
        let row =
            |point: &Analysis| led_by(Cell::Number(value(point), Style::Plain), headline_cells(&point.modes[*mode]));
        let columns = [&*sweep.parameter, "Cost", "RTP", "Hit rate", "Deviation", "Largest win", "Its odds"];
        Table::new(format!("Mode {mode}"), &columns, sweep.points.iter().map(row)).block()
    };
    let chart = |title: &str, y: Scale, pick: fn(&ModeFigures) -> &Option<Figure>| {
        let line = |mode: &&String| {
            Series::new(
                *mode,
                sweep.points.iter().filter_map(|point| Some((value(point), pick(&point.modes[*mode]).as_ref()?.value))),
            )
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
        chart("RTP", Scale::Percent("RTP"), |figures| &figures.rtp),
        chart("Deviation", Scale::Linear("Standard deviation"), |figures| &figures.std_dev),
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
