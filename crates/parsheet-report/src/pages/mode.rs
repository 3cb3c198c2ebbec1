//! The figures of whole rounds.

use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table, Tone, led_by};
use crate::number::{Style, plain};
use parsheet_analysis::Analysis;
use parsheet_stats::{Band, Figure, ModeFigures};

pub(super) const RTP: Style = Style::Percent(4);
/// Odds longer than this would squeeze the part of a chart that matters.
const LONGEST_ODDS: f64 = 1e-10;

pub(super) fn cards(name: &str, figures: &ModeFigures, among_others: bool) -> Block {
    let cards = [
        (if among_others { format!("RTP, mode {name}") } else { "RTP".into() }, Cell::of(&figures.rtp, RTP)),
        ("Hit rate per round".into(), Cell::of(&figures.hit_rate, Style::Percent(2))),
        ("Standard deviation".into(), Cell::of(&figures.std_dev, Style::Fixed(3))),
        ("Largest win, in bets".into(), Cell::of(&figures.max_win, Style::Plain)),
        ("Odds of the largest win".into(), Cell::of(&figures.max_win_probability, Style::OneIn)),
    ];
    Block::Cards(cards.into_iter().filter(|(_, cell)| !matches!(cell, Cell::Empty)).collect())
}

/// Returns a mode's cost, RTP, hit rate, deviation, largest win and the odds of that win.
pub(super) fn headline_cells(figures: &ModeFigures) -> [Cell; 6] {
    [
        Cell::Number(figures.cost.unwrap_or(1.0), Style::Plain),
        Cell::of(&figures.rtp, RTP),
        Cell::of(&figures.hit_rate, Style::Percent(3)),
        Cell::of(&figures.std_dev, Style::Fixed(4)),
        Cell::of(&figures.max_win, Style::Plain),
        Cell::of(&figures.max_win_probability, Style::OneIn),
    ]
}

pub(super) fn side_by_side(analysis: &Analysis) -> Table {
    let row = |(name, figures): (&String, &ModeFigures)| led_by(name, headline_cells(figures));
    let columns = ["Mode", "Cost", "RTP", "Hit rate", "Deviation", "Largest win", "Its odds"];
    Table { wide: true, ..Table::new("Modes", &columns, analysis.modes.iter().map(row)) }
}

/// Returns the main figures of a round. If `simulated` is given, each figure has the simulation's beside it.
pub(super) fn headlines(figures: &ModeFigures, simulated: Option<&ModeFigures>) -> Table {
    const ODDS_OF_LARGEST: &str = "Odds of that win";
    type Pick = fn(&ModeFigures) -> Option<&Figure>;
    let picks: [(&str, Pick, Style); 12] = [
        ("RTP", |all| all.rtp.as_ref(), RTP),
        ("Mean stake, in bets", |all| all.mean_stake.as_ref(), Style::Fixed(4)),
        ("Hit rate per round", |all| all.hit_rate.as_ref(), RTP),
        ("Standard deviation", |all| all.std_dev.as_ref(), Style::Fixed(4)),
        ("Largest win, in bets", |all| all.max_win.as_ref(), Style::Plain),
        (ODDS_OF_LARGEST, |all| all.max_win_probability.as_ref(), Style::OneIn),
        (
            "Odds of the cap",
            |all| if all.cap_probability != all.max_win_probability { all.cap_probability.as_ref() } else { None },
            Style::OneIn,
        ),
        (
            "RTP before the cap",
            |all| if all.rtp_removed_by_cap.is_some() || all.rtp.is_none() { all.rtp_uncapped.as_ref() } else { None },
            RTP,
        ),
        ("RTP that the cap removes", |all| all.rtp_removed_by_cap.as_ref(), RTP),
        ("RTP that rounding adds", |all| all.rtp_added_by_rounding.as_ref(), RTP),
        ("RTP that ladders add", |all| all.ladder.rtp_added.as_ref(), RTP),
        ("Deviation that ladders add", |all| all.ladder.std_dev_added.as_ref(), Style::Fixed(4)),
    ];
    let fraction = figures.rtp.as_ref().and_then(|rtp| rtp.fraction.as_ref()).filter(|fraction| fraction.len() < 70);
    let rounds =
        simulated.unwrap_or(figures).rounds.map(|rounds| format!("{} rounds were played.", plain(rounds as f64)));
    let note: Vec<String> =
        fraction.map(|fraction| format!("The RTP is {fraction}.")).into_iter().chain(rounds).collect();
    let title = format!("A round, at a cost of {}", plain(figures.cost.unwrap_or(1.0)));
    let table = match simulated {
        None => Table::of_figures(title, picks.map(|(name, pick, style)| (name, Cell::of(pick(figures), style)))),
        Some(simulated) => {
            // The largest win seen is seldom the largest there is, so their odds can't be compared.
            let is_same_win =
                figures.max_win.as_ref().map(|most| most.value) == simulated.max_win.as_ref().map(|most| most.value);
            let row = |(name, pick, style): (&str, Pick, Style)| {
                let seen = pick(simulated)
                    .filter(|&seen| pick(figures) != Some(seen) && (is_same_win || name != ODDS_OF_LARGEST));
                Some(vec![name.into(), Cell::of(pick(figures)?, style), Cell::of(seen, style)])
            };
            Table::new(title, &["Figure", "Value", "Simulation"], picks.into_iter().filter_map(row))
        }
    };
    table.note(note.join(" "))
}

pub(super) fn notes(figures: &ModeFigures) -> impl Iterator<Item = Block> {
    figures.notes.iter().map(|note| Block::Notice(Tone::Warning, note.clone()))
}

pub(super) fn stages(figures: &ModeFigures) -> Table {
    let rows = figures.stages.iter().map(|(name, stage)| {
        let trigger = match &stage.trigger_probability {
            Some(chance) if chance.value > 1.0 - 1e-12 => "every round".into(),
            chance => Cell::of(chance, Style::OneIn),
        };
        let visits = stage
            .visits
            .as_ref()
            .filter(|visits| Some(visits.value) != stage.trigger_probability.as_ref().map(|chance| chance.value));
        vec![
            name.into(),
            Cell::of(&stage.rtp, RTP),
            trigger,
            Cell::of(visits, Style::Plain),
            Cell::of(&stage.mean_spins, Style::Fixed(3)),
            Cell::of(&stage.mean_win, Style::Fixed(3)),
        ]
    });
    let rounding = figures.rtp_added_by_rounding.iter().map(|added| vec!["(rounding)".into(), Cell::of(added, RTP)]);
    Table::new(
        "Stages",
        &["Stage", "RTP", "Trigger odds", "Visits a round", "Mean spins", "Mean win"],
        rows.chain(rounding),
    )
}

pub(super) fn labels(figures: &ModeFigures) -> Table {
    let rows = figures
        .labels
        .iter()
        .map(|(name, label)| vec![name.into(), Cell::of(&label.rtp, RTP), Cell::of(&label.hits, Style::OneIn)]);
    Table::new("Labelled pays", &["Label", "RTP", "Hits per round"], rows)
}

pub(super) fn band_name(band: &Band) -> String {
    range_name(band.from, band.to)
}

pub(super) fn range_name(from: f64, to: Option<f64>) -> String {
    match to {
        Some(0.0) => "nothing".into(),
        Some(to) if from == 0.0 => format!("under {}", plain(to)),
        Some(to) => format!("{} to {}", plain(from), plain(to)),
        None if from == 0.0 => "anything".into(),
        None => format!("{} or more", plain(from)),
    }
}

/// Returns a short label of a band's lower end, for a chart's axis.
pub(super) fn band_start(band: &Band) -> String {
    match band.from {
        0.0 => if band.to == Some(0.0) { "0" } else { "<1" }.into(),
        1000.0.. => format!("{}k", band.from / 1000.0),
        from => from.to_string(),
    }
}

pub(super) fn bands(figures: &ModeFigures) -> Table {
    let rows = figures.bands.iter().map(|band| {
        vec![
            band_name(band).into(),
            Cell::of(&band.probability, Style::OneIn),
            if band.to == Some(0.0) { Cell::Empty } else { Cell::of(&band.rtp, RTP) },
        ]
    });
    Table::new("Win bands", &["Win, in bets", "Odds", "RTP"], rows)
        .note("A band has its lower end, and not its upper one.")
}

pub(super) fn band_chart(name: &str, figures: &ModeFigures) -> Block {
    let (bands, rtp) = (&figures.bands, figures.rtp.as_ref().map_or(f64::NAN, |rtp| rtp.value));
    let series = [
        Series::of_values("share of rounds", bands.iter().map(|band| band.probability.value)),
        Series::of_values(
            "share of RTP",
            bands.iter().map(|band| band.rtp.as_ref().map_or(f64::NAN, |part| part.value / rtp)),
        ),
    ];
    let x = Scale::Names("Win band, from so many bets", bands.iter().map(band_start).collect());
    Chart::block(format!("Win bands: {name}"), Marks::Bars, x, Scale::Percent("Share"), series)
}

pub(super) fn rtp_split(analysis: &Analysis) -> Block {
    let mut stages: Vec<String> = Vec::new();
    for name in analysis.modes.values().flat_map(|figures| figures.stages.keys()) {
        stages.extend((!stages.contains(name)).then(|| name.clone()));
    }
    let series = analysis.modes.iter().map(|(name, figures)| {
        let rtp = |stage: &String| {
            figures.stages.get(stage).and_then(|stage| stage.rtp.as_ref()).map_or(0.0, |rtp| rtp.value)
        };
        Series::of_values(name, stages.iter().map(rtp))
    });
    let series: Vec<Series> = series.collect();
    Chart::block("RTP by stage", Marks::Bars, Scale::Names("Stage", stages), Scale::Percent("RTP"), series)
}

/// Charts the odds of winning at least each band's lower end, with a line for each of these named figures.
pub(super) fn at_least<'a>(title: &str, all: impl Iterator<Item = (&'a String, &'a ModeFigures)>) -> Block {
    let series = all.map(|(name, figures)| {
        let from_top = figures.bands.iter().skip(2).rev().scan(0.0, |chance, band| {
            *chance += band.probability.value;
            Some((band.from, chance.min(1.0)))
        });
        Series::new(name, from_top.filter(|&(_, chance)| chance >= LONGEST_ODDS))
    });
    Chart::block(title, Marks::Lines, Scale::Log("Win, in bets"), Scale::Odds("Odds per round"), series)
}
