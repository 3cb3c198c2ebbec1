//! Starting odds for pilots that go after the paytable's largest wins.
//!
//! A pilot climbs towards whatever raises the win first, such as a multiplier, and may so pass by a rare top symbol
//! that gives the win at once. So each such symbol gets a pilot that starts with reels which mostly show it.

use super::goal::Goal;
use super::tilt::{Tilt, TiltSite, Tilts};
use parsheet_model::{Reel, Shape, Slot, StageId, Symbol, WinRule};
use parsheet_play::Site;

/// A symbol gets a pilot if a board full of it pays this share of the win that is sought, before any multiplier.
const LEAST_SHARE: f64 = 0.1;
const MOST_SYMBOLS: usize = 3;
/// A reel keeps this share of its true odds.
const NATURAL: f64 = 0.2;

/// Gives the odds to start from, for each of the stage's best symbols.
pub(super) fn starting_tilts(slot: &Slot, id: StageId, goal: Goal) -> Vec<Tilts> {
    let (stage, Some(ticks)) = (&slot.stages[id], goal.ticks()) else { return Vec::new() };
    let rules = stage.as_spin().into_iter().flat_map(|spin| &spin.wins).map(|&rule| &slot.win_rules[rule]);
    let of_rule = |rule: &WinRule| {
        let hits = match &rule.shape {
            Shape::Lines { lines, .. } => lines.len() as f64,
            Shape::Ways { .. } => (0..stage.grid.reels()).map(|reel| f64::from(stage.grid.most_rows(reel))).product(),
            Shape::Anywhere | Shape::Cluster => 1.0,
        };
        let in_ticks = hits * rule.unit.to_f64() * slot.ticks as f64;
        Vec::from_iter(top_pays(rule).map(|(pay, symbols)| (pay * in_ticks, symbols)))
    };
    let mut wins: Vec<(f64, Vec<Symbol>)> = rules.flat_map(of_rule).collect();
    wins.sort_by(|one, other| other.0.total_cmp(&one.0));
    let least = if goal == Goal::LARGEST_WIN { wins.first().map_or(0.0, |best| best.0) } else { LEAST_SHARE * ticks };
    let best = wins.iter().filter(|(win, _)| *win >= least && *win > 0.0).take(MOST_SYMBOLS);
    best.map(|(_, symbols)| favouring(slot, id, symbols)).collect()
}

/// Gives the largest pay of each symbol and each combo, with the symbols that make it.
fn top_pays(rule: &WinRule) -> impl Iterator<Item = (f64, Vec<Symbol>)> {
    let of_symbols = rule
        .pays
        .iter()
        .map(|(symbol, steps)| (steps.0.iter().map(|(_, pay)| pay.to_f64()).fold(0.0, f64::max), vec![*symbol]));
    let of_combos = rule
        .combos()
        .iter()
        .map(|combo| (combo.pay.to_f64(), combo.orders[0].iter().flatten().flatten().copied().collect()));
    of_symbols.chain(of_combos)
}

/// Returns tilts under which each entry of a reel is favoured by the square of how many of these symbols it shows.
fn favouring(slot: &Slot, stage: StageId, symbols: &[Symbol]) -> Tilts {
    let (mut tilts, grid) = (Tilts::default(), &slot.stages[stage].grid);
    for (&set, _) in slot.stages[stage].as_spin().iter().flat_map(|spin| spin.reels.possible()) {
        for (reel, source) in (0u8..).zip(&slot.reel_sets[set].reels) {
            let shown = |entry: usize| match source {
                Reel::Cells(table) => usize::from(symbols.contains(&table.entries[entry])),
                Reel::Strip(strip) => {
                    let window = strip.downwards(strip.top(entry, grid)).take(grid.most_rows(reel.into()).into());
                    window.filter(|symbol| symbols.contains(symbol)).count()
                }
            };
            let total: f64 = source.weighted().map(|(_, weight)| weight as f64).sum();
            let natural: Vec<f64> = source.weighted().map(|(_, weight)| weight as f64 / total).collect();
            let favoured: Vec<f64> =
                natural.iter().enumerate().map(|(entry, chance)| chance * shown(entry).pow(2) as f64).collect();
            let all_favoured: f64 = favoured.iter().sum();
            let site = if let Reel::Strip(_) = source {
                Site::Stop { stage, set, reel }
            } else {
                Site::Cell { stage, set, reel }
            };
            for is_given in [false, true].into_iter().filter(|_| all_favoured > 0.0) {
                let mixed = natural
                    .iter()
                    .zip(&favoured)
                    .map(|(own, tilted)| NATURAL * own + (1.0 - NATURAL) * tilted / all_favoured);
                tilts.sites.insert(TiltSite { site, is_given, varies: false }, Tilt::new(mixed.collect(), &natural));
            }
        }
    }
    tilts
}
