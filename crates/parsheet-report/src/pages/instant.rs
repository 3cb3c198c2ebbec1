//! An instant game and its rounds, in words.

use crate::number::plain;
use parsheet_handover::InstantStep;
use parsheet_model::{DrawOdds, Hazard, Instant, InstantKind, InstantName};

/// Returns the number that all of these are, followed by a space. It is empty if they differ.
fn shared(mut numbers: impl Iterator<Item = u32>) -> String {
    let first = numbers.next().filter(|&first| numbers.all(|other| other == first));
    first.map_or(String::new(), |number| format!("{number} "))
}

/// Describes the game's rules in a few sentences.
pub(super) fn outline(game: &Instant) -> String {
    let rules = match (&game.kind, game.name) {
        (InstantKind::Draws(draws), InstantName::Keno) => {
            let of_each = |pick: fn(u32, u32) -> u32| {
                shared(draws.iter().map(|draw| if let DrawOdds::Keno { balls, drawn, .. } = draw.odds { pick(balls, drawn) } else { 0 }))
            };
            let (drawn, balls) = (of_each(|_, drawn| drawn), of_each(|balls, _| balls));
            let drawn = if drawn.is_empty() { "some ".into() } else { drawn };
            format!("Keno: {drawn}of the {balls}balls are drawn, and a round pays by how many of the player's picks are among them.")
        }
        (InstantKind::Ladders(ladders), InstantName::Mines) => {
            let tiles = shared(ladders.iter().map(|ladder| if let Hazard::Mines { tiles, .. } = ladder.hazard { tiles } else { 0 }));
            format!("Mines: some of the {tiles}tiles hide a mine. The player turns tiles, and cashes out unless one has a mine.")
        }
        (InstantKind::HiLo(rules, _), _) => {
            format!("Hi-Lo on {} ranks, paying {}% of the product of the calls' odds.", rules.ranks, plain(100.0 * rules.pays_back.to_f64()))
        }
        (_, InstantName::Plinko) => "Plinko: a ball goes left or right at each row of pegs, and its bucket pays.".into(),
        (_, InstantName::Dice) => "Dice: a roll pays if it is under, or over, the player's number.".into(),
        (_, InstantName::Wheel) => "A wheel: each segment is as likely as any other, and the one that it stops at pays.".into(),
        (_, InstantName::Scratch) => "A scratch card: each round draws one of all the tickets afresh.".into(),
        (_, InstantName::Tower) => "A tower: the player picks a tile on each floor, and cashes out unless one has a trap.".into(),
        (_, InstantName::Road) => "A road crossing: the player crosses a lane at a time, and cashes out unless one is lost.".into(),
        (_, InstantName::Limbo) => "Limbo: a multiplier is drawn, and a bet pays its target if that is reached.".into(),
        (InstantKind::Crash(..), _) => "Crash: a bet pays its target if the multiplier gets there.".into(),
        _ => "Pre-computed outcomes: a round is a row of its mode's lookup table, drawn by its weight. The figures are the tables'; the books were not read.".into(),
    };
    let derived = game.derived.map_or(String::new(), |(pays_back, rounding)| {
        let rounded = rounding.map_or(String::new(), |rounding| format!(", rounded {rounding}"));
        format!(" A win pays {}% of its fair odds{rounded}.", plain(100.0 * pays_back.to_f64()))
    });
    let at_cap = match &game.kind {
        InstantKind::Ladders(ladders) if game.max_win.is_some() && ladders[0].stops_at_cap => {
            " A round is cashed out as soon as its pay reaches the cap."
        }
        InstantKind::Ladders(_) if game.max_win.is_some() => {
            " A player may go on past the cap, and gains nothing by it."
        }
        _ => "",
    };
    rules + &derived + at_cap
}

fn numbers(numbers: &[u32]) -> String {
    if numbers.is_empty() { "none".into() } else { numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(", ") }
}

/// Tells one step of a round.
pub(super) fn step(step: &InstantStep) -> Vec<String> {
    let result =
        |won: bool, pay: f64| if won { format!("a cash-out pays {}", plain(pay)) } else { "the round is lost".into() };
    vec![match *step {
        InstantStep::Drop { ref path, bucket } => format!("The ball goes {path}, into bucket {bucket}"),
        InstantStep::Keno { ref picks, ref balls, ref hits } => {
            return vec![
                format!("Picks: {}", numbers(picks)),
                format!("Drawn: {}", numbers(balls)),
                format!("Hits:  {}", numbers(hits)),
            ];
        }
        InstantStep::Roll { roll, won } => format!("The roll is {roll}, which {}", if won { "wins" } else { "loses" }),
        InstantStep::Number { number, of } => {
            format!("Number {} of {} comes up", plain(number as f64), plain(of as f64))
        }
        InstantStep::Hazards { ref tiles, of } => format!("Of {of} tiles, these lose: {}", numbers(tiles)),
        InstantStep::Climb { number, tile: Some(tile), safe, pay } => {
            format!("  Step {number}, tile {tile}: {}", result(safe, pay))
        }
        InstantStep::Climb { number, safe, pay, .. } => format!("Lane {number}: {}", result(safe, pay)),
        InstantStep::Skip { card } => format!("Card {card} is skipped"),
        InstantStep::Call { card, button, next, won, pay } => {
            format!("On {card}, the call is {button}. Then comes {next}: {}", result(won, pay))
        }
        InstantStep::Point { point: 0.0, .. } => "The round is an instant bust".into(),
        InstantStep::Point { point, target } => {
            format!("The multiplier reaches {point}, for a target of {}", plain(target))
        }
    }]
}
