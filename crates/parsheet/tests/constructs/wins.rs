//! The keys of win rules, and of how a stage pays them.

use crate::oracle::{Board, step, when};
use crate::{BET, agrees, slot, slot_on};

#[test]
fn the_stages_multiplier_skips_a_rule_that_is_not_multiplied() {
    let game = slot(
        2,
        "
        wins:
          ways: {type: ways, pays: {A: {3: 6}}}
          scatter: {type: anywhere, multiplied: false, pays: {B: {2: 4}}}
        stages: {base: {reels: base, multiplier: 5, each_spin: [{pay: paid(scatter) + win}]}}",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        (2.0 * 5.0 * 6.0 * board.ways("A") + 3.0 * step(&[(2, 4)], board.count("B"))) / BET
    });
}

#[test]
fn a_combo_in_any_order_gives_each_entry_a_cell_of_its_own() {
    let game = slot(
        1,
        "
        groups: {LOW: [A, B]}
        wins:
          line:
            type: lines
            lines: [[1, 1, 1]]
            combos:
              - {match: [LOW, A, K], any_order: true, pays: 30}
              - {match: [C, C, any], any_order: true, pays: 8}
              - {match: [B, W, any], pays: 12}
        stages: {base: {reels: base}}",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 1);
        let mixed = board.count("K") == 1.0 && board.count("AB") == 2.0 && board.count("A") >= 1.0;
        (when(mixed, 30.0) + when(board.count("C") >= 2.0, 8.0) + when(board.row(0).starts_with("BW"), 12.0)) / BET
    });
}

/// Five reels, since fewer have no room for two runs.
const WIDE: [&str; 5] = ["AAB", "AWBK", "ABK", "ABW", "AABK"];

#[test]
fn a_line_in_any_direction_pays_only_its_best_run() {
    let game = slot_on(
        &WIDE,
        1,
        "
        wins:
          line:
            type: lines
            direction: any
            lines: [[1, 1, 1, 1, 1]]
            wilds: {W: {multiplier: 2}}
            pays: {A: {2: 2, 3: 5, 5: 40}, B: {2: 3, 4: 17}}
        stages: {base: {reels: base}}",
    );
    agrees(&game, |dice| {
        let line = Board::spin_on(dice, &WIDE, 1).row(0);
        let best = |symbol: char, pays: &[(u32, u32)]| {
            let runs = line.split(|shown| shown != symbol && shown != 'W').filter(|run| run.contains(symbol));
            runs.map(|run| step(pays, run.len() as f64) * (run.matches('W').count() as f64).exp2()).fold(0.0, f64::max)
        };
        best('A', &[(2, 2), (3, 5), (5, 40)]).max(best('B', &[(2, 3), (4, 17)])) / BET
    });
}

#[test]
fn ways_in_any_direction_pay_every_whole_run() {
    let game = slot_on(
        &WIDE,
        2,
        "
        wins: {ways: {type: ways, direction: any, wilds: [W], pays: {A: {2: 2, 3: 5, 5: 9}, K: {2: 3}}}}
        stages: {base: {reels: base}}",
    );
    agrees(&game, |dice| {
        let board = Board::spin_on(dice, &WIDE, 2);
        let paid = |symbol: &str, pays: &[(u32, u32)]| -> f64 {
            let reels: Vec<_> = (0..5).map(|reel| (board.count_on(symbol, reel), board.count_on("W", reel))).collect();
            let run_pays = |run: &[(f64, f64)]| {
                let all: f64 = run.iter().map(|(own, wild)| own + wild).product();
                let only_wilds: f64 = run.iter().map(|(_, wild)| wild).product();
                (all - only_wilds) * step(pays, run.len() as f64)
            };
            reels.split(|(own, wild)| own + wild == 0.0).map(run_pays).sum()
        };
        (paid("A", &[(2, 2), (3, 5), (5, 9)]) + paid("K", &[(2, 3)])) / BET
    });
}

#[test]
fn wilds_alone_pay_at_each_count_the_best_that_they_stand_for() {
    const WILD: [&str; 3] = ["WWAB", "WABK", "WAKB"];
    let game = slot_on(
        &WILD,
        1,
        "
        wins:
          line:
            type: lines
            lines: [[1, 1, 1]]
            wilds: {W: {multiplier: 2, except: [K]}}
            wilds_alone: best
            pays: {A: {2: 1, 3: 30}, B: {2: 9, 3: 10}, K: {2: 50, 3: 90}}
        stages: {base: {reels: base}}",
    );
    agrees(&game, |dice| {
        let line = Board::spin_on(dice, &WILD, 1).row(0);
        let run = |symbols: [char; 2]| &line[..line.len() - line.trim_start_matches(symbols).len()];
        let with_wilds = |symbol: char, pays: &[(u32, u32)]| {
            let run = run([symbol, 'W']);
            when(run.contains(symbol), step(pays, run.len() as f64) * (run.matches('W').count() as f64).exp2())
        };
        let alone = step(&[(2, 9), (3, 30)], run(['W'; 2]).len() as f64);
        alone.max(with_wilds('A', &[(2, 1), (3, 30)])).max(with_wilds('B', &[(2, 9), (3, 10)])) / BET
    });
}

#[test]
fn a_rule_that_pays_first_sees_only_the_board_as_it_landed() {
    let game = slot(
        2,
        "
        wins:
          early: {type: anywhere, pays: {A: {2: 4, 3: 10}}}
          late: {type: anywhere, pays: {A: {2: 6, 4: 14}}}
        stages:
          base:
            reels: base
            multiplier: 3
            pay_first: [early]
            modifiers: [{expand: W}]
            on_land: [{for: B, become: A}]
            each_spin: [{pay: win}]",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        let later = (0..3).map(|reel| when(board.count_on("W", reel) == 0.0, board.count_on("AB", reel))).sum();
        2.0 * 3.0 * (step(&[(2, 4), (3, 10)], board.count("A")) + step(&[(2, 6), (4, 14)], later)) / BET
    });
}

#[test]
fn a_win_that_is_not_credited_counts_for_nothing_until_a_rule_pays_it() {
    let game = slot(
        2,
        "
        max_win: 10
        wins: {ways: {type: ways, pays: {A: {3: 12}}}}
        stages:
          base:
            reels: base
            credit_wins: false
            each_spin:
              - pay: round_win
              - {when: count(B) >= 1, pay: win / 3}
              - pay: count(K)",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        (when(board.count("B") >= 1.0, 12.0 * board.ways("A") / BET / 3.0) + board.count("K")).min(10.0)
    });
}
