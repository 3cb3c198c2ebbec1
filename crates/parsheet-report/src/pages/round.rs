//! One round, step by step, as lines of text.

use crate::document::{Block, led_by};
use crate::number::plain;
use parsheet_handover::{BoardChange, NamedState, Step, Trace, TraceCell};
use parsheet_model::DisplayNames;

fn bets(amount: f64) -> String {
    format!("{} bet{}", plain(amount), if amount == 1.0 { "" } else { "s" })
}

fn cell(shown: &TraceCell) -> String {
    let text = match (shown.symbol, shown.label, shown.value) {
        (None, ..) => return if shown.closed { "" } else { "·" }.into(),
        (Some(symbol), Some(label), _) => format!("{symbol}:{label}"),
        (Some(symbol), None, Some(value)) => format!("{symbol}:{}", plain(value)),
        (Some(symbol), None, None) => symbol.into(),
    };
    let size = shown.size.map(|size| format!("×{size}")).unwrap_or_default();
    text + &size + &shown.giant.map(|giant| format!("#{giant}")).unwrap_or_default()
}

/// Draws a board as lines of text, with the marked cells in brackets.
fn grid(reels: &[Vec<TraceCell>], is_marked: impl Fn(usize, usize) -> bool) -> Vec<String> {
    let width = reels.iter().flatten().map(|shown| cell(shown).chars().count()).max().unwrap_or(0) + 2;
    let line = |row: usize| {
        let cells = reels.iter().enumerate().map(|(reel, cells)| {
            let text = cells.get(row).map(cell).unwrap_or_default();
            format!("{:width$}", if is_marked(reel, row) { format!("[{text}]") } else { format!(" {text}") })
        });
        format!("  {}", cells.collect::<Vec<_>>().join(" ").trim_end())
    };
    let is_open = |&row: &usize| reels.iter().any(|cells| cells.get(row).is_some_and(|cell| !cell.closed));
    (0..reels.iter().map(Vec::len).max().unwrap_or(0)).filter(is_open).map(line).collect()
}

/// Draws the board that `steps` starts with, under a heading, and marks the cells that win or have just landed.
/// `before` is the board before it, and `drop` is the number of the drop that led to it, if one did.
fn board(steps: &[Step], before: &[Vec<TraceCell>], drop: Option<u32>) -> Vec<String> {
    let Step::Board { how, spin, spins_left, reels, .. } = &steps[0] else { return Vec::new() };
    let heading = match how {
        BoardChange::Landed if *spin == 1 && *spins_left == 0 => "The reels land".into(),
        BoardChange::Landed => format!("Spin {spin}, with {spins_left} left"),
        BoardChange::Changed => "The board changes".into(),
        BoardChange::Refilled => drop.map_or("The gaps are filled".into(), |drop| format!("Drop {drop}")),
        BoardChange::Held => format!("Held, with {spins_left} respins"),
        BoardChange::Respun if reels == before => {
            return vec![format!("Respin {spin}: nothing lands, {spins_left} left")];
        }
        BoardChange::Respun => format!("Respin {spin}, with {spins_left} left"),
    };
    let wins = steps[1..].iter().take_while(|step| !matches!(step, Step::Board { .. } | Step::Pay { .. }));
    let winning: Vec<&(usize, usize)> =
        wins.flat_map(|step| if let Step::Win { cells, .. } = step { &cells[..] } else { &[] }).collect();
    let is_new = |reel: usize, row: usize| {
        *how == BoardChange::Respun && before.get(reel).and_then(|cells| cells.get(row)) != reels[reel].get(row)
    };
    led_by(heading, grid(reels, |reel, row| winning.contains(&&(reel + 1, row + 1)) || is_new(reel, row)))
}

pub(super) fn block(round: &Trace, names: &DisplayNames) -> Block {
    let (mut lines, mut depth, mut before, mut next_drop) = (Vec::new(), 0, &[][..], None);
    for (index, step) in round.steps.iter().enumerate() {
        depth -= usize::from(matches!(step, Step::End { .. }));
        let said = match step {
            Step::Visit { stage, .. } => vec![format!("Stage {}", names.stage(stage))],
            Step::Board { how, reels, .. } => {
                let drop = next_drop.take_if(|_| *how != BoardChange::Changed);
                board(&round.steps[index..], std::mem::replace(&mut before, reels), drop)
            }
            Step::Win { rule, symbol, count, line, ways, pay, multiplier, source: (_, drop), .. } => {
                next_drop = drop.map(|drop| drop + 1);
                let place = line
                    .map(|line| format!("on line {line}"))
                    .or(ways.map(|ways| format!("in {ways} way{}", if ways == 1 { "" } else { "s" })));
                let factor = if *multiplier == 1.0 {
                    String::new()
                } else {
                    format!("{} × {} = ", plain(*pay), plain(*multiplier))
                };
                vec![format!(
                    "  {count} {} {}: {factor}{}",
                    names.symbol(symbol),
                    place.unwrap_or_else(|| format!("by {rule}")),
                    bets(pay * multiplier)
                )]
            }
            Step::Rule { line, when: Some(when), .. } => vec![format!("`{when}` holds (line {line})")],
            Step::Rule { line, rule, .. } if rule.chance.is_some() => {
                vec![format!("The chance on line {line} comes up")]
            }
            Step::Pay { win, labels, .. } if !labels.is_empty() => {
                vec![format!("Pays {}, with {}", bets(*win), labels.join(", "))]
            }
            Step::Pay { win, .. } if *win > 0.0 => vec![format!("Pays {}", bets(*win))],
            Step::Decision { choice, option } => vec![format!("For {choice}, the player takes {option}")],
            Step::Stake { bets: staked } => vec![format!("Stakes {}", bets(*staked))],
            Step::Discarded { win } => vec![format!("A try pays only {}, and is played again", bets(*win))],
            Step::End { stage, win } if depth > 0 => {
                vec![format!("Stage {} has paid {}", names.stage(stage), bets(*win))]
            }
            Step::Instant(step) => super::instant::step(step),
            _ => Vec::new(),
        };
        lines.extend(said.iter().map(|line| "  ".repeat(depth) + line));
        depth += usize::from(matches!(step, Step::Visit { .. }));
    }
    lines.push(format!("The round wins {}{}.", bets(round.win), if round.capped { ", which is the cap" } else { "" }));
    let state = |state: &NamedState| {
        state.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
    };
    lines.extend(
        (!round.state.is_empty())
            .then(|| format!("It starts from {}, and leaves {}.", state(&round.state), state(&round.state_after))),
    );
    lines.extend(round.staked.map(|staked| format!("It has staked {} on top of its cost.", bets(staked))));
    if round.saturated {
        lines.push("Some amounts above were too large to hold, and are at least what is shown.".into());
    }
    lines.extend(round.first_stops().map(|stops| format!("Its first stops are {stops}.")));
    Block::Code(lines.join("\n"))
}
