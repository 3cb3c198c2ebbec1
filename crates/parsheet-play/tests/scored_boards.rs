//! The plain player against boards that another evaluator has scored.

use parsheet_load::Model;
use parsheet_model::Ratio;
use parsheet_play::{Board, plain::score};
use serde_json::{Value, json};

/// The file is `{"games": {TYPE: {"wilds", "pays", "lines", "boards": [{"board": ["A K W", …], "win"}]}}}`.
#[test]
#[ignore = "needs a file of scored boards, named by SCORED_BOARDS"]
fn the_plain_player_agrees_with_every_board() {
    let file: Value = serde_json::from_slice(&std::fs::read(std::env::var("SCORED_BOARDS").unwrap()).unwrap()).unwrap();
    let mut agreed = 0;
    for (shape, game) in file["games"].as_object().unwrap() {
        for case in game["boards"].as_array().unwrap() {
            let reels: Vec<Vec<&str>> = case["board"]
                .as_array()
                .unwrap()
                .iter()
                .map(|reel| reel.as_str().unwrap().split(' ').collect())
                .collect();
            let mut symbols: Vec<&str> = game["pays"]
                .as_object()
                .unwrap()
                .keys()
                .map(String::as_str)
                .chain(reels.concat())
                .chain(["W"])
                .collect();
            symbols.sort_unstable();
            symbols.dedup();
            let mut rule = json!({"type": shape, "wilds": game["wilds"], "pays": game["pays"]});
            if shape == "lines" {
                rule["lines"] = game["lines"].clone();
            }
            let model = json!({
                "format": 1, "name": shape, "bet": 100, "grid": {"reels": reels.len(), "rows": reels[0].len()}, "symbols": symbols,
                "reels": {"shown": reels}, "wins": {"rule": rule}, "stages": {"base": {"reels": "shown"}},
            });
            let model = Model::from_text(&model.to_string()).unwrap();
            let slot = model.slot().unwrap();
            let board: Vec<Vec<_>> =
                reels.iter().map(|reel| reel.iter().map(|name| slot.symbol(name).unwrap()).collect()).collect();
            let win = score(&slot.win_rules[0], &Board::of_symbols(&board), &[], &mut |_| {});
            assert_eq!(win, Some(Ratio::whole(case["win"].as_i64().unwrap())), "{shape}: {case}");
            agreed += 1;
        }
    }
    assert!(agreed > 0);
    println!("{agreed} boards agree");
}
