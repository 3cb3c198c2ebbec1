//! How the wins are spread, and how far the RTP of many rounds can stray.

use super::modes::{MOST_COLUMNS, by_mode};
use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table, led_by};
use crate::number::{Style, plain};
use parsheet_analysis::{CONFIDENCES, ParSheet, Volatility};
use parsheet_stats::{Figure, ModeFigures};

fn figures(round: &ModeFigures, volatility: &Volatility) -> Vec<(String, Cell)> {
    let mut rows = vec![
        ("Hit frequency".into(), Cell::of(&round.hit_rate, Style::Percent(3))),
        ("Rounds that win less than they cost".into(), Cell::of(&volatility.small_win_probability, Style::Percent(2))),
        ("Those, as a share of all wins".into(), Cell::of(&volatility.small_win_share, Style::Percent(2))),
        ("Median win when a round pays, in bets".into(), Cell::of(&volatility.median_win, Style::Plain)),
    ];
    let at_least = |win: f64| volatility.at_least.iter().find(|row| row.win == win).map(|row| &row.probability);
    rows.extend(
        [10.0, 100.0, 1000.0]
            .map(|win| (format!("Odds of {} bets or more", plain(win)), Cell::of(at_least(win), Style::OneIn))),
    );
    rows.push(("Max win odds".into(), Cell::of(&round.max_win_probability, Style::OneIn)));
    rows.push(("Standard deviation".into(), Cell::of(&round.std_dev, Style::Fixed(4))));
    rows.push(("Skewness".into(), Cell::of(&round.skewness, Style::Fixed(2))));
    rows.push(("Kurtosis".into(), Cell::of(&volatility.kurtosis, Style::Fixed(1))));
    let name = |confidence: f64, z: f64| format!("Volatility index at {}%, z = {z:.4}", plain(100.0 * confidence));
    let indices = volatility.indices.iter();
    rows.extend(indices.map(|index| (name(index.confidence, index.z), Cell::of(&index.index, Style::Fixed(3)))));
    rows
}

/// Returns the figures of all modes, and the limits and the charts of the `featured` one. The others' limits are closed.
pub(super) fn blocks(sheet: &ParSheet, featured: Option<&String>) -> Vec<Block> {
    let mut modes: Vec<_> =
        sheet.volatility.iter().map(|(name, volatility)| (name, &sheet.analysis.modes[name], volatility)).collect();
    let mut blocks = Vec::new();
    for group in modes.chunks(MOST_COLUMNS) {
        let columns = group.iter().map(|(name, round, volatility)| (name.as_str(), figures(round, volatility)));
        let note = "The standard deviation is of the win over the cost, and the index is z times that. A normal distribution has a kurtosis of 3.";
        blocks.push(by_mode("The spread of the wins", "Figure", columns.collect()).note(note).block());
    }
    modes.sort_by_key(|(name, ..)| Some(*name) != featured);
    for (name, round, volatility) in modes.iter().filter(|(.., volatility)| {
        volatility.has_state
            || !volatility.path.is_empty()
            || volatility.rtp_limits.iter().any(|row| row.lower.is_some())
    }) {
        if let Some(rtp) = &round.rtp {
            let own = [
                limits(name, rtp, volatility).block(),
                funnel(name, rtp.value, volatility),
                super::mode::band_chart(name, round),
            ];
            let is_featured = featured.is_none_or(|featured| featured == *name);
            blocks.extend(if is_featured { own.into() } else { vec![limits(name, rtp, volatility).folded().block()] });
        }
    }
    blocks
}

fn limits(mode: &str, rtp: &Figure, volatility: &Volatility) -> Table {
    let percent = Style::Percent(3);
    let rows = volatility.rtp_limits.iter().map(|row| {
        let normal = [rtp.minus(&row.normal_margins[1]), rtp.plus(&row.normal_margins[1])]
            .map(|limit| Cell::of(&limit, percent));
        let margins = row.normal_margins.iter().map(|margin| Cell::of(&margin.scaled(100.0), Style::Fixed(3)));
        let limits = [&row.lower, &row.upper].map(|limit| Cell::of(limit, percent));
        led_by(Cell::count(row.rounds), margins.chain(normal).chain(limits))
    });
    let margins = CONFIDENCES.iter().map(|level| format!("± points at {}%", plain(100.0 * level)));
    let sides = ["Normal 95%, from", "Normal, to", "True 95%, from", "True, to"].map(String::from);
    let columns: Vec<String> = ["Rounds".into()].into_iter().chain(margins).chain(sides).collect();
    Table::new(format!("RTP limits of {mode}"), &columns, rows).note(match volatility.has_state {
        true => "These take the rounds to be independent, which with state between rounds they are not.",
        false => "The margins and the normal limits are z × standard deviation / √rounds. The true limits leave 2.5% of such runs on each side, and differ where the rounds are few.",
    })
}

/// Charts how the RTP's limits narrow as the rounds grow, with one simulated run between them.
fn funnel(mode: &str, rtp: f64, volatility: &Volatility) -> Block {
    let Some((first, index)) = volatility.rtp_limits.first().zip(volatility.indices.get(1)) else {
        return Block::Text(String::new());
    };
    let rounds = (0..=40).map(|step| first.rounds as f64 * 10f64.powf(f64::from(step) / 8.0));
    let normal = |side: f64| {
        Series::new(
            "",
            rounds.clone().map(|rounds| (rounds, (rtp + side * index.index.value / rounds.sqrt()).max(0.0))),
        )
    };
    let limits = volatility
        .rtp_limits
        .iter()
        .flat_map(|row| [&row.lower, &row.upper].into_iter().flatten().map(|limit| (row.rounds as f64, limit.value)));
    let path = volatility.path.iter().map(|&(rounds, rtp)| (rounds as f64, rtp));
    let series = [normal(-1.0), normal(1.0), Series::new("", limits), Series::new("", path)];
    Chart::block(
        format!("How the RTP settles: {mode}"),
        Marks::Funnel,
        Scale::Log("Rounds played"),
        Scale::Percent("RTP so far"),
        series,
    )
}
