//! The first page of a PAR sheet, which a producer can read alone.

use super::mode::{RTP, base_of};
use super::{family, finding, game, limits, mode, others, reconciliation};
use crate::document::{Block, Cell, Table, Tone};
use crate::number::{Style, plain};
use parsheet_analysis::{Analysis, ParSheet, Session};
use parsheet_load::Model;
use parsheet_stats::{Figure, ModeFigures};

/// The rounds after which the chance of still playing is given, as shares of the session.
const CHECKPOINTS: [f64; 3] = [0.2, 0.5, 1.0];

pub(super) fn blocks(analysis: &Analysis, sheet: Option<&ParSheet>, model: &Model) -> Vec<Block> {
    let base = base_of(analysis).filter(|_| analysis.family.is_none());
    let mut blocks = vec![Block::Text(game::outline(model))];
    blocks.extend(base.map(|(name, figures)| cards(name, figures, analysis.modes.len() > 1)));
    let unchecked = "The simulation is under way. It will check these figures, and sharpen any that are simulated.";
    blocks.push(sheet.map_or(Block::Notice(Tone::Warning, unchecked.into()), reconciliation::verdict));
    blocks.extend(
        sheet
            .iter()
            .flat_map(|sheet| limits::verdict(&sheet.limits).into_iter().chain(sheet.findings.iter().map(finding))),
    );
    if let Some(settings) = &analysis.family {
        blocks.push(family::extremes(settings));
        blocks
            .extend(family::heat_maps(settings, analysis).into_iter().chain(family::tables(settings, analysis, false)));
    }
    let Some((name, figures)) = base else { return blocks };
    blocks.push(Table { wide: true, ..mode::features(name, figures) }.block());
    blocks.extend((analysis.modes.len() > 1).then(|| mode::side_by_side(analysis).block()));
    blocks.extend(sheet.map(|sheet| others::versions(sheet).block()));
    blocks.extend(sheet.and_then(|sheet| sheet.sessions.get(name)).map(|session| lasting(session).block()));
    if model.slot().is_some() {
        blocks.extend([
            big_wins(figures).block(),
            mode::rtp_split(analysis),
            mode::at_least("Odds of winning at least so much", analysis.modes.iter()),
        ]);
    }
    blocks
}

fn cards(name: &str, figures: &ModeFigures, among_others: bool) -> Block {
    let cards = [
        (if among_others { format!("RTP of {name}") } else { "RTP".into() }, Cell::of(&figures.rtp, RTP)),
        ("Hit frequency".into(), Cell::of(&figures.hit_rate, Style::Percent(2))),
        ("Volatility, as standard deviation".into(), Cell::of(&figures.std_dev, Style::Fixed(2))),
        ("Max win, in bets".into(), Cell::of(&figures.max_win, Style::Plain)),
        ("Max win odds".into(), Cell::of(&figures.max_win_probability, Style::OneIn)),
    ];
    Block::Cards(cards.into_iter().filter(|(_, cell)| !matches!(cell, Cell::Empty)).collect())
}

/// Returns how long a player's money lasts, if they stop when it is gone.
fn lasting(session: &Session) -> Table {
    let (figures, mut rows) = (&session.figures, Vec::new());
    rows.push(("Rounds that half of the players reach".to_owned(), Cell::of(&figures.median_rounds, Style::Fixed(0))));
    for share in CHECKPOINTS {
        let point = figures.survival.iter().find(|point| point.rounds as f64 >= share * session.plan.rounds as f64);
        rows.extend(point.map(|point| {
            (
                format!("Players who reach {} rounds", plain(point.rounds as f64)),
                Cell::of(&point.probability, Style::Percent(1)),
            )
        }));
    }
    let title = format!("How long {} bets last", plain(session.plan.bankroll.to_f64()));
    Table::of_values(title, rows).note("Wins are played on, until the balance can't pay for a round.")
}

/// Returns the odds of some large wins, and of each labelled pay.
fn big_wins(figures: &ModeFigures) -> Table {
    let at_least = |win: f64| {
        let bands = Vec::from_iter(figures.bands.iter().filter(|band| band.from >= win).map(|band| &band.probability));
        let chance = (!bands.is_empty()).then(|| Figure::sum(bands));
        (format!("{} bets or more", plain(win)), Cell::of(&chance, Style::OneIn))
    };
    let labels = figures.labels.iter().map(|(name, label)| (name.clone(), Cell::of(&label.hits, Style::OneIn)));
    let table =
        Table::of_values("Odds per round of big wins", [10.0, 100.0, 1000.0].map(at_least).into_iter().chain(labels));
    Table { columns: vec!["Win".into(), "Odds".into()], ..table }
}
