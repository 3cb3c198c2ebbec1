//! Boards that open and close, rules for a settled board, and multipliers that are read on a board.

use crate::oracle::{BLANK, Board, STRIPS, when};
use crate::{BET, agrees, board_pays, model, slot, slot_on};

#[test]
fn a_reel_is_added_for_as_long_as_the_last_one_adds_to_the_win() {
    let game = slot(
        2,
        "
        wins: {ways: {type: ways, pays: {A: {1: 1, 2: 3, 3: 10}}}}
        stages:
          base:
            reels: base
            vars: {width: 1}
            open: reel <= width
            final_multiplier: width
            on_settle: [{when: 'width < 3 and wins(ways, win_count == width) > 0', set: {width: width + 1}}]",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        let run = (0..3).take_while(|&reel| board.count_on("A", reel) > 0.0).count();
        let ways: f64 = (0..run).map(|reel| board.count_on("A", reel)).product();
        [0.0, 1.0, 3.0, 10.0][run] * ways * (run + 1).min(3) as f64 / BET
    });
}

#[test]
fn a_row_that_opens_is_filled_from_the_strip_above_and_stays_for_the_visit() {
    let game = slot(
        2,
        "
        stages:
          base:
            reels: base
            spins: 2
            vars: {top: 2}
            open: row >= top
            on_land: [{when: count(W) > 0, set: {top: 1}}]
            each_spin: [{pay: 'count(A) + 10 * count(C, 2) + if(at(1, 1) == B, 100, 0)'}]",
    );
    agrees(&game, |dice| {
        let (mut is_open, mut win) = (false, 0.0);
        for _ in 0..2 {
            let mut board = Board::spin(dice, 1 + usize::from(is_open));
            if !is_open {
                board.cells.iter_mut().for_each(|reel| reel.insert(0, BLANK));
                is_open = board.count("W") > 0.0;
                if is_open {
                    board.refill();
                }
            }
            win += board.count("A") + 10.0 * board.count_on("C", 1) + when(board.cells[0][0] == 'B', 100.0);
        }
        win
    });
}

#[test]
fn wins_from_the_right_start_at_the_last_open_reel() {
    let wins = "wins: {w: {type: ways, direction: right, pays: {A: {2: 6}}}}";
    board_pays(&["K", "A", "A", "K"], wins, "open: reel < 4", 6.0);
}

#[test]
fn a_change_to_a_settled_board_restarts_the_cascade() {
    let game = slot(
        2,
        "
        wins: {scatter: {type: anywhere, pays: {A: {3: 4}}}}
        stages:
          base:
            reels: base
            vars: {charges: 1}
            cascade: {remove: [scatter], max_drops: 3, multiplier: [1, 2, 3, 4]}
            on_settle: [{when: charges > 0 and count(K) > 0, set: {charges: 0}, do: [{for: [K, C], become: A}]}]",
    );
    agrees(&game, |dice| {
        let (mut board, mut is_charged, mut drops, mut win) = (Board::spin(dice, 2), true, 0.0, 0.0);
        loop {
            if board.count("A") >= 3.0 {
                win += 4.0 * (drops + 1.0) / BET;
                if drops == 3.0 {
                    return win;
                }
                board.turn("A", BLANK);
                board.refill();
                drops += 1.0;
            } else if is_charged && board.count("K") > 0.0 {
                is_charged = false;
                board.turn("KC", 'A');
            } else {
                return win;
            }
        }
    });
}

#[test]
fn a_cascades_multiplier_is_read_as_each_board_pays_and_before_on_win() {
    let game = slot(
        2,
        "
        wins: {scatter: {type: anywhere, pays: {A: {2: 4}}}}
        stages:
          base:
            reels: base
            vars: {m: 1}
            cascade: {remove: [scatter], max_drops: 2, multiplier: m + count(K)}
            on_win: [{set: {m: m + 3 * count(W)}}]",
    );
    agrees(&game, |dice| {
        let (mut board, mut times, mut win) = (Board::spin_on(dice, &STRIPS, 2), 1.0, 0.0);
        for _ in 0..3 {
            if board.count("A") >= 2.0 {
                win += 4.0 * (times + board.count("K")) / BET;
                times += 3.0 * board.count("W");
                board.turn("A", BLANK);
                board.refill();
            }
        }
        win
    });
}

#[test]
fn a_kept_cell_whose_row_is_gone_takes_the_lowest_free_one() {
    let game = model(
        "
        grid: {reels: 1, rows: [{1: 1, 3: 1}]}
        reels: {base: [A]}
        stages:
          base:
            reels: base
            spins: 2
            on_land: [{when: spin == 1, for: A, where: row > 1, become: W}]
            each_spin:
              - {when: spin == 2, pay: 10 * count(W) + count(A)}
              - {for: W, keep: true}",
    );
    // Two kept wilds fill a reel of one row and make it grow, or lie under the `A` of a reel of three.
    agrees(&game, |dice| [[1.0, 3.0], [20.0, 21.0]][dice.below(2)][dice.below(2)]);
}

#[test]
fn a_cell_off_the_board_is_blank_and_any_test_can_be_counted() {
    let game = slot_on(
        &["AB", "AB"],
        2,
        "
        stages:
          base:
            reels: base
            each_spin:
              - {for: A, where: 'at(reel + 1, row) == A', pay: 1}
              - {for: any, where: 'at(reel, row - 1) == blank', pay: 10 * count(symbol)}
              - {pay: 100 * cells(row == 1 and symbol == B)}",
    );
    agrees(&game, |dice| {
        let stops = [dice.below(2), dice.below(2)];
        when(stops[0] == stops[1], 1.0) + 2.0 * 20.0 + 100.0 * (stops[0] + stops[1]) as f64
    });
}
