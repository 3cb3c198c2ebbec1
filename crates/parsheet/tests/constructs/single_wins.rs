//! Rules that go over wins, neighbours and connected cells.

use crate::oracle::Board;
use crate::{BET, Run, agrees, board_pays, slot, slot_on};
use parsheet::Options;

const LINES: &str =
    "wins: {line: {type: lines, lines: [[1, 1, 1], [2, 2, 2]], wilds: [W], pays: {A: {2: 4, 3: 6}, B: {2: 10}}}}";

#[test]
fn each_win_has_its_symbol_count_line_pay_and_cells() {
    let pays = |rule: &str, bets: f64| {
        board_pays(
            &["AB", "WB", "AK"],
            LINES,
            &format!("credit_wins: false, multiplier: 9, each_spin: [{{{rule}}}]"),
            BET * bets,
        );
    };
    pays("pay: wins(line)", 2.0);
    pays("pay: 'wins(line, win_count == 3)'", 1.0);
    pays("for: {win: line}, pay: win_pay", (6.0 + 10.0) / BET);
    pays("for: {win: line}, where: win_symbol == B, pay: 10 * win_line + win_count", 22.0);
    pays("for: {win: line}, order: -win_pay, limit: 1, pay: cells(in_win)", 2.0);
    pays("for: {win: line}, do: [{for: W, where: in_win, pay: win_line}]", 1.0);
}

#[test]
fn a_bonus_is_played_for_each_winning_line() {
    let game = slot(2, "
        wins: {line: {type: lines, lines: [[1, 1, 1], [2, 2, 2], [1, 2, 1]], unit: none, pays: {A: {2: 1}}}}
        stages:
          base: {reels: base, each_spin: [{for: {win: line}, play: bonus, with: {times: win_count}}]}
          bonus: {type: bonus, vars: {times: 0, prize: 0}, each_spin: [{draw: {prize: {1: 3, 5: 1}}, pay: times * prize}]}");
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        let runs = [[0, 0, 0], [1, 1, 1], [0, 1, 0]]
            .map(|line| (0..3).take_while(|&reel| board.cells[reel][line[reel]] == 'A').count());
        runs.into_iter().filter(|&run| run >= 2).map(|run| run as f64 * dice.table(&[(1.0, 3), (5.0, 1)])).sum()
    });
}

#[test]
fn neighbours_share_a_side_and_connected_cells_are_joined_by_sides() {
    let pays = |inner: &str, bets: f64| {
        board_pays(&["AAK", "KWA", "AKA"], "", &format!("each_spin: [{{for: W, do: [{{{inner}}}]}}]"), BET * bets);
    };
    pays("for: neighbours, pay: 1", 4.0);
    pays("for: neighbours, where: symbol == A, pay: 10 * reel + row", 12.0 + 23.0);
    pays("for: connected, where: symbol == A, pay: 1", 5.0);
}

#[test]
fn a_cell_moves_to_a_random_free_neighbour_and_no_two_take_the_same() {
    let game = slot_on(
        &["W", "AK", "W", "A"],
        1,
        "
        stages:
          base:
            reels: base
            each_spin:
              - {for: W, move: {neighbour: symbol == A}}
              - {for: W, pay: reel * reel}",
    );
    // If the second reel is free, the first wild takes it. The other wild has only the last reel either way.
    agrees(&game, |dice| 16.0 + if dice.below(2) == 0 { 4.0 } else { 1.0 });
    let alone = slot_on(
        &["A", "W", "A"],
        1,
        "stages: {base: {reels: base, each_spin: [{for: W, move: {neighbour: true}}, {for: W, pay: reel}]}}",
    );
    agrees(&alone, |dice| [1.0, 3.0][dice.below(2)]);
}

#[test]
fn while_goes_on_until_its_test_fails() {
    let game = slot_on(&["A"], 1, "
        stages: {base: {reels: base, vars: {x: 0, d: 0}, each_spin: [{while: x < 3, draw: {d: {1: 1, 2: 1}}, set: {x: x + d}, pay: 1}]}}");
    agrees(&game, |dice| {
        let (mut sum, mut turns) = (0, 0.0);
        while sum < 3 {
            (sum, turns) = (sum + 1 + dice.below(2), turns + 1.0);
        }
        turns
    });
}

#[test]
fn the_player_picks_a_cell() {
    let game = slot_on(
        &["AK", "AK", "AK"],
        1,
        "
        stages:
          base:
            reels: base
            on_land: [{for: K, choose: joker, become: A}]
            each_spin: [{when: 'at(1, 1) == A and at(2, 1) == A', pay: 8}]
        strategies: {left: {joker: {lowest: reel}}, right: {joker: {highest: reel}}, any: {joker: random}}",
    );
    // The first two reels have one `K` in four of the eight boards. In two of those the third has one too.
    let rtp = |share_of_those: f64| 8.0 * (2.0 + 2.0 + 2.0 * share_of_those) / 8.0;
    Run::base(&game).gives("rtp", rtp(1.0)).solves("choices.best_rtp", rtp(1.0)).solves("choices.worst_rtp", rtp(0.0));
    Run::new(&game, "base", Options::new().strategy("right")).gives("rtp", rtp(0.0));
    Run::new(&game, "base", Options::new().strategy("any")).gives("rtp", rtp(0.5));
}
