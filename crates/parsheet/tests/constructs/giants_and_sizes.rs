//! Cells that count as several symbols, and giants that cover several cells.

use crate::oracle::{Board, step};
use crate::{BET, agrees, board_pays, slot};

#[test]
fn a_cell_of_size_three_starts_three_ways() {
    let game = slot(
        2,
        "
        wins: {ways: {type: ways, pays: {A: {3: 6}}}}
        stages: {base: {reels: base, on_land: [{for: C, become: A, size: 3}]}}",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        6.0 * (0..3).map(|reel| board.count_on("A", reel) + 3.0 * board.count_on("C", reel)).product::<f64>() / BET
    });
}

#[test]
fn a_double_symbol_lengthens_a_line() {
    let game = slot(
        1,
        "
        wins: {line: {type: lines, lines: [[1, 1, 1]], pays: {A: {2: 1, 4: 6, 6: 50}}}}
        stages: {base: {reels: base, on_land: [{for: B, become: A, size: 2}]}}",
    );
    agrees(&game, |dice| {
        let line = Board::spin(dice, 1).row(0);
        let run = line.chars().take_while(|&shown| "AB".contains(shown));
        step(&[(2, 1), (4, 6), (6, 50)], run.map(|shown| if shown == 'B' { 2.0 } else { 1.0 }).sum()) / BET
    });
}

#[test]
fn sizes_count_in_scatters_and_clusters_but_count_reads_cells() {
    let split = "on_land: [{for: A, size: 2}, {for: A, where: reel == 1, size: 2 * size}]";
    board_pays(&["AK", "AK"], "wins: {w: {type: anywhere, pays: {A: {6: 5, 7: 9}}}}", split, 5.0);
    board_pays(&["AK", "AK"], "wins: {w: {type: cluster, pays: {A: {6: 5, 7: 9}}}}", split, 5.0);
    board_pays(&["AK", "AK"], "", &format!("{split}, each_spin: [{{pay: 100 * count(A) + sum(size)}}]"), BET * 208.0);
}

#[test]
fn giants_of_mixed_sizes_each_have_one_value() {
    let grow = "on_land: [{for: A, become: C, value: 10, cover: 2}, {for: B, become: C, value: 3, cover: {reels: 1, rows: 3}}]";
    let pays = |amount: &str, bets: f64| {
        board_pays(&["AKK", "KKC", "BKK"], "values: {C: 1}", &format!("{grow}, each_spin: [{{{amount}}}]"), BET * bets);
    };
    pays("pay: total(C)", 10.0 + 3.0 + 1.0);
    pays("pay: count(C)", 4.0 + 3.0 + 1.0);
    pays("pay: cells(in_giant)", 7.0);
    pays("for: C, where: first_cell, pay: value", 14.0);
}

#[test]
fn the_edge_cuts_a_giant_off_and_a_giant_wild_multiplies_a_win_once() {
    let wins =
        |shape: &str| format!("wins: {{w: {{{shape}, wilds: {{W: {{multiplier: 5}}}}, pays: {{A: {{3: 1}}}}}}}}");
    let grow = "on_land: [{for: W, cover: 3}]";
    board_pays(&["AK", "WK", "KK"], &wins("type: lines, lines: [[1, 1, 1], [1, 2, 2]]"), grow, 2.0 * 5.0);
    board_pays(&["AK", "WK", "KK"], &wins("type: ways"), grow, 4.0 * 5.0);
}
