//! The figures of whole rounds.

use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table, Tone, led_by};
use crate::number::{Style, plain};
use parsheet_analysis::Analysis;
use parsheet_stats::{Band, Figure, ModeFigures, StageFigures};

pub(super) const RTP: Style = Style::Percent(4);
/// Odds longer than this would squeeze the part of a chart that matters.
const LONGEST_ODDS: f64 = 1e-10;
/// What the averages of a feature include.
pub(super) const AVERAGES: &str = "An average is of one trigger, before the cap, and its win is in bets. It includes retriggers and any feature that this one leads to, but not the spin that triggered it.";

/// The titles of the columns that [`headline_cells`] fills.
pub(super) const HEADLINES: [&str; 6] =
    ["Cost", "RTP", "Hit frequency", "Standard deviation", "Max win", "Max win odds"];

/// Whether a stage is more than the one spin that every round starts with.
pub(super) fn is_feature(stage: &StageFigures) -> bool {
    stage.is_triggered() || stage.mean_spins.as_ref().is_some_and(|spins| spins.value > 1.0 + 1e-9)
}

/// Returns the base game, whatever name it is shown under, or else the first mode.
pub(super) fn base_of(analysis: &Analysis) -> Option<(&String, &ModeFigures)> {
    analysis.modes.get_key_value(analysis.identity.names.mode("base")).or(analysis.modes.first())
}

/// Returns a mode's cost, RTP, hit frequency, standard deviation, max win and the odds of that win.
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
    let table = Table::new("Modes", &led_by("Mode", HEADLINES), analysis.modes.iter().map(row));
    Table { wide: true, ..table }
}

/// Returns the main figures of a round, each with its name.
pub(super) fn round_figures(figures: &ModeFigures) -> Vec<(String, Cell)> {
    let of_cap = figures.cap_probability.as_ref().filter(|_| figures.cap_probability != figures.max_win_probability);
    let uncapped =
        figures.rtp_uncapped.as_ref().filter(|_| figures.rtp_removed_by_cap.is_some() || figures.rtp.is_none());
    let rows = [
        ("RTP", Cell::of(&figures.rtp, RTP)),
        ("Average stake, in bets", Cell::of(&figures.mean_stake, Style::Fixed(4))),
        ("Hit frequency", Cell::of(&figures.hit_rate, RTP)),
        ("Standard deviation", Cell::of(&figures.std_dev, Style::Fixed(4))),
        ("Max win, in bets", Cell::of(&figures.max_win, Style::Plain)),
        ("Max win odds", Cell::of(&figures.max_win_probability, Style::OneIn)),
        ("Odds of the cap", Cell::of(of_cap, Style::OneIn)),
        ("RTP before the cap", Cell::of(uncapped, RTP)),
        ("RTP that the cap removes", Cell::of(&figures.rtp_removed_by_cap, RTP)),
        ("RTP that rounding adds", Cell::of(&figures.rtp_added_by_rounding, RTP)),
        ("RTP that ladders add", Cell::of(&figures.ladder.rtp_added, RTP)),
        ("Standard deviation that ladders add", Cell::of(&figures.ladder.std_dev_added, Style::Fixed(4))),
    ];
    rows.map(|(name, cell)| (name.into(), cell)).into()
}

pub(super) fn headlines(figures: &ModeFigures) -> Table {
    let fraction = figures.rtp.as_ref().and_then(|rtp| rtp.fraction.as_ref()).filter(|fraction| fraction.len() < 70);
    let rounds = figures.rounds.map(|rounds| format!("{} rounds were played.", plain(rounds as f64)));
    let note: Vec<String> =
        fraction.map(|fraction| format!("The RTP is {fraction}.")).into_iter().chain(rounds).collect();
    let title = format!("A round, at a cost of {}", plain(figures.cost.unwrap_or(1.0)));
    Table::of_figures(title, round_figures(figures)).note(note.join(" "))
}

pub(super) fn notes(figures: &ModeFigures) -> impl Iterator<Item = Block> {
    figures.notes.iter().map(|note| Block::Notice(Tone::Warning, note.clone()))
}

pub(super) fn trigger_odds(chance: &Option<Figure>) -> Cell {
    match chance {
        Some(chance) if chance.value > 1.0 - 1e-12 => Cell::Number(1.0, Style::OneIn),
        chance => Cell::of(chance, Style::OneIn),
    }
}

/// Returns the split of a mode's RTP by stage, with each feature's odds, length and average win.
pub(super) fn features(mode: &str, figures: &ModeFigures) -> Table {
    let rows = figures.stages.iter().map(|(name, stage)| {
        let is_feature = is_feature(stage);
        let chance = stage.trigger_probability.as_ref().map(|chance| chance.value);
        let repeats =
            stage.visits.as_ref().filter(|visits| chance.is_none_or(|chance| visits.value > chance * (1.0 + 1e-6)));
        vec![
            name.into(),
            Cell::of(&stage.rtp, RTP),
            trigger_odds(&stage.trigger_probability),
            Cell::of(repeats, Style::Plain),
            Cell::of(stage.mean_spins.as_ref().filter(|spins| is_feature && spins.value > 0.0), Style::Fixed(2)),
            Cell::of(stage.mean_win.as_ref().filter(|_| is_feature), Style::Fixed(2)),
        ]
    });
    let rounding = figures.rtp_added_by_rounding.iter().map(|added| vec!["(rounding)".into(), Cell::of(added, RTP)]);
    let columns = ["Stage", "RTP", "Trigger odds", "Triggers a round", "Average spins", "Average win"];
    let table = Table::new(format!("RTP split and features of {mode}"), &columns, rows.chain(rounding));
    let has_averages = table.columns.iter().any(|column| column == "Average win");
    table.note(if has_averages { AVERAGES } else { "" })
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
