//! What a player can gain by playing only at the right states and pots, and by choosing well.

use super::mode::RTP;
use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table};
use crate::number::{Style, plain};
use indexmap::IndexMap;
use parsheet_stats::{ModeFigures, StateFigures};

fn state_name(state: &IndexMap<String, f64>) -> String {
    state.iter().map(|(name, value)| format!("{name} = {}", plain(*value))).collect::<Vec<_>>().join(", ")
}

pub(super) fn blocks(figures: &ModeFigures) -> [Block; 4] {
    [state(figures), jackpots(figures), strategies(figures), extremes(figures)].map(Table::block)
}

fn state(figures: &ModeFigures) -> Table {
    let state = &figures.state;
    let best = state.best_state.as_ref().map_or(String::new(), |best| format!(" ({})", state_name(best)));
    let long_run = if state.reset_rtp.is_some() { Cell::of(&figures.rtp, RTP) } else { Cell::Empty };
    let rows = [
        ("RTP in the long run".into(), long_run),
        ("RTP of a round from a reset".into(), Cell::of(&state.reset_rtp, RTP)),
        ("Standard deviation of such a round".into(), Cell::of(&state.reset_std_dev, Style::Fixed(4))),
        (format!("RTP of a round in the best state{best}"), Cell::of(&state.best_rtp, RTP)),
        (
            "Rounds that a watchful player can take at a profit".into(),
            Cell::of(&state.beatable_share, Style::Percent(2)),
        ),
    ];
    let verdict = match &state.best_rtp {
        Some(best) if best.value - 3.0 * best.error() > 1.0 => {
            "A player who plays only in the right states can beat the game."
        }
        Some(best) if !best.is_simulated() && best.value + best.error() <= 1.0 => {
            "No state returns more than it costs."
        }
        _ => "",
    };
    let pots = if figures.jackpots.is_empty() || state.best_rtp.is_none() {
        ""
    } else {
        " The states are taken with every pot at its seed."
    };
    Table::of_figures("Between rounds", rows).note(format!("{verdict}{pots}").trim())
}

/// Returns a chart and a table of every state. Both are empty unless the states were derived.
pub(super) fn states(mode: &str, state: &StateFigures) -> [Block; 2] {
    let rows = state.states.iter().map(|row| {
        vec![
            state_name(&row.state).into(),
            Cell::of(&row.share, Style::Percent(3)),
            Cell::of(&row.rtp, RTP),
            Cell::of(&row.advantage, Style::Fixed(3)),
        ]
    });
    let table =
        Table::new("States", &["State", "Share of rounds", "RTP of the next round", "Advantage, in bets"], rows).note(
            "The advantage is the expected profit of a player who finds this state, and leaves at the best time.",
        );
    let along_one = state.states.iter().filter(|row| row.state.len() == 1);
    let series =
        Series::new("advantage", along_one.filter_map(|row| Some((row.state[0], row.advantage.as_ref()?.value))));
    let title = format!("A watchful player's advantage: {mode}");
    let is_beatable = series.points.iter().any(|point| point.1 > 0.0);
    let chart = Chart::block(
        title,
        Marks::Lines,
        Scale::Linear("State"),
        Scale::Linear("Expected profit, in bets"),
        is_beatable.then_some(series),
    );
    [chart, if state.states.len() > 12 { table.folded() } else { table }.block()]
}

fn jackpots(figures: &ModeFigures) -> Table {
    let rows = figures.jackpots.iter().map(|(name, jackpot)| {
        let stage = &figures.stages[name];
        let [mean, break_even] = [&jackpot.mean_pot, &jackpot.break_even_pot].map(|pot| Cell::of(pot, Style::Fixed(1)));
        vec![
            name.into(),
            Cell::of(&stage.rtp, RTP),
            Cell::of(&stage.trigger_probability, Style::OneIn),
            mean,
            break_even,
        ]
    });
    Table::new("Progressive jackpots", &["Jackpot", "RTP", "Odds", "Mean pot", "Break-even pot"], rows)
        .note("Pots are in bets. From its break-even size on, a pot makes a round from a reset return 100% or more.")
}

fn strategies(figures: &ModeFigures) -> Table {
    let rows = figures.choices.strategies.iter().map(|(name, strategy)| {
        vec![
            name.into(),
            Cell::of(&strategy.rtp, RTP),
            Cell::of(&strategy.hit_rate, Style::Percent(3)),
            Cell::of(&strategy.std_dev, Style::Fixed(4)),
        ]
    });
    let note = figures
        .choices
        .strategy
        .as_ref()
        .map_or(String::new(), |name| format!("All other figures are those of {name}."));
    Table::new("Strategies", &["Strategy", "RTP", "Hit frequency", "Standard deviation"], rows).note(note)
}

/// Returns the best and the worst RTP over every way to make the game's choices.
fn extremes(figures: &ModeFigures) -> Table {
    let choices = &figures.choices;
    let (best, worst, when) = match choices.best_rtp {
        Some(_) => (&choices.best_rtp, &choices.worst_rtp, ""),
        None => (&choices.best_rtp_uncapped, &choices.worst_rtp_uncapped, ", before the cap"),
    };
    let rows = [(format!("Best RTP{when}"), Cell::of(best, RTP)), (format!("Worst RTP{when}"), Cell::of(worst, RTP))];
    Table::of_figures("Over every way to choose", rows)
}
