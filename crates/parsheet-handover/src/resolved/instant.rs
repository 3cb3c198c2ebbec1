//! One mode of an instant game.

use super::{present, rounding};
use crate::state::exact_json;
use dashu_ratio::RBig;
use parsheet_model::{DrawOdds, Hazard, Instant, InstantKind, Ratio};
use serde_json::{Map, Value, json};

pub(super) fn of_mode(game: &Instant, mode: usize) -> Value {
    let paid =
        |pay: &RBig| Ratio::from_big(&game.paid(pay)).map_or_else(|| game.paid(pay).to_string().into(), exact_json);
    let mut keys = match &game.kind {
        InstantKind::Draws(draws) => {
            let mut keys = match &draws[mode].odds {
                DrawOdds::Plinko { rows, right } => json!({"rows": rows, "bias": exact_json(*right)}),
                DrawOdds::Keno { balls, drawn, picks } => json!({"balls": balls, "drawn": drawn, "picks": picks}),
                DrawOdds::Dice { sides, wins_on } => {
                    json!({"sides": sides, "wins_on": [wins_on.start, wins_on.end - 1]})
                }
                DrawOdds::Counted(counts) => json!({"counts": counts}),
            };
            keys["pays"] = draws[mode].pays.iter().map(|pay| paid(&pay.to_big())).collect();
            keys
        }
        InstantKind::Ladders(ladders) => {
            let (ladder, steps) = (&ladders[mode], ladders[mode].steps(game.max_win));
            let mut keys = match &ladder.hazard {
                Hazard::Mines { tiles, mines } => json!({"tiles": tiles, "mines": mines}),
                Hazard::Tower { tiles, traps } => json!({"tiles": tiles, "traps": traps}),
                Hazard::Road(lanes) => {
                    json!({"survive": lanes[..steps].iter().copied().map(exact_json).collect::<Value>()})
                }
            };
            keys["pays"] = ladder.pays[..steps].iter().map(paid).collect();
            keys
        }
        InstantKind::HiLo(rules, bets) => json!({
            "ranks": rules.ranks,
            "return": exact_json(rules.pays_back),
            "odds": (1..rules.ranks).map(|winning| Ratio::from_big(&rules.stored_odds(winning)).map(exact_json)).collect::<Vec<_>>(),
            "round_payout": rounding(rules.round_payout),
            "buttons": (1..=rules.ranks).map(|card| rules.choices(bets[mode].strategy, card).iter().map(|button| button.name).collect::<Value>()).collect::<Value>(),
            "calls": bets[mode].calls,
            "cash_out_at": bets[mode].cash_out_at.map(exact_json),
        }),
        InstantKind::Crash(rules, targets) => json!({
            "return": rules.return_at(game.capped(targets[mode])).map(exact_json),
            "instant_bust": exact_json(rules.instant_bust),
            "round_point": rounding(rules.round_point),
            "cash_out_at": exact_json(game.capped(targets[mode])),
            "pays": [paid(&targets[mode].to_big())],
        }),
        InstantKind::Outcomes(_) => json!({}),
    };
    keys["game"] = format!("{:?}", game.name).to_lowercase().into();
    keys["setting"] = game.settings[mode]
        .iter()
        .map(|(key, value)| ((*key).to_owned(), value.as_str().into()))
        .collect::<Map<_, _>>()
        .into();
    (keys["max_win"], keys["round_win"]) = (json!(game.max_win.map(exact_json)), rounding(game.round_win));
    present(keys)
}
