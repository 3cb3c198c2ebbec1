//! Linked reels, giants and the top reel.

use crate::oracle::{BLANK, Board, Dice, step};
use crate::{BET, agrees, model};
use parsheet::Game;

/// Ways of `A` on the reel set `over`, which has these keys. `stage` has more keys for the stage.
fn ways(rows: usize, keys: &str, stage: &str) -> Game {
    model(&format!(
        "
        grid: {{reels: 3, rows: {rows}}}
        reels:
          base: [A A B K, A B B K A, B A K]
          over: {{strips: base, {keys}}}
        wins: {{ways: {{type: ways, pays: {{A: {{3: 6}}}}}}}}
        stages: {{base: {{reels: over, {stage}}}}}"
    ))
}

/// It tells the rows apart, as ways don't.
const BY_PLACE: &str = "each_spin: [{for: B, pay: reel * row * row}]";

fn paid(board: &Board) -> f64 {
    let places: usize = board.find("B").iter().map(|(reel, row)| (reel + 1) * (row + 1).pow(2)).sum();
    6.0 * board.ways("A") / BET + places as f64
}

#[test]
fn linked_reels_show_the_first_ones_strip_at_one_stop() {
    agrees(&ways(2, "linked: [[2, 3]]", BY_PLACE), |dice| {
        let (first, twins) = (dice.below(4), dice.below(5));
        paid(&Board::at_stops(&["AABK", "ABBKA", "ABBKA"], &[first, twins, twins], &[2; 3]))
    });
    agrees(&ways(2, "linked: [[1, 3]]", BY_PLACE), |dice| {
        let (twins, middle) = (dice.below(4), dice.below(5));
        paid(&Board::at_stops(&["AABK", "ABBKA", "AABK"], &[twins, middle, twins], &[2; 3]))
    });
}

/// The giant strip `A B K A`, two cells high.
const GIANTS: &str = "AABBKKAA";

fn giant_board(dice: &mut Dice, stride: usize) -> Board {
    let (first, giant) = (dice.below(4), stride * dice.below(GIANTS.len() / stride));
    Board::at_stops(&["AABK", GIANTS, GIANTS], &[first, giant, giant], &[3; 3])
}

#[test]
fn a_giant_stops_whole_at_the_top() {
    agrees(&ways(3, "giant: {reels: [2, 3], rows: 2, strip: A B K A}", BY_PLACE), |dice| paid(&giant_board(dice, 2)));
}

#[test]
fn a_giant_that_need_not_be_whole_stops_anywhere() {
    let game = ways(3, "giant: {reels: [2, 3], rows: 2, strip: A B K A, whole: false}", BY_PLACE);
    agrees(&game, |dice| paid(&giant_board(dice, 1)));
}

#[test]
fn each_cell_of_a_giant_draws_its_own_value() {
    let game = model(
        "
        grid: {reels: 3, rows: 2}
        values: {C: {1: 2, 5: 1}}
        reels: {base: {strips: [A B, A B, A B], giant: {reels: [1, 2], rows: 2, strip: C A B}}}
        stages: {base: {reels: base, each_spin: [{pay: total(C)}]}}",
    );
    agrees(&game, |dice| if dice.chance(1, 3) { (0..4).map(|_| dice.table(&[(1.0, 2), (5.0, 1)])).sum() } else { 0.0 });
}

#[test]
fn the_cells_of_a_giant_fall_and_refill_each_on_its_own_reel() {
    let stage = format!("on_land: [{{for: A, where: reel == 2 and row == 1, become: blank}}], {BY_PLACE}");
    agrees(&ways(3, "giant: {reels: [2, 3], rows: 2, strip: A B K A}", &stage), |dice| {
        let mut board = giant_board(dice, 2);
        if board.cells[1][0] == 'A' {
            board.put(&[(1, 0)], BLANK);
        }
        board.refill();
        paid(&board)
    });
}

const TOP: &[u8] = b"AABKBAK";

/// The reels' own cells, which on the last two start below the top reel.
fn below_top(dice: &mut Dice) -> Board {
    Board::at_stops(&["AABK", "ABBKA", "BAK"], &[dice.below(4), dice.below(5), dice.below(3)], &[3, 2, 2])
}

fn with_top(below: &Board, top: &[u8]) -> Board {
    let mut board = below.clone();
    for (reel, &symbol) in board.cells[1..].iter_mut().zip(top) {
        reel.insert(0, symbol.into());
    }
    board
}

#[test]
fn the_top_reel_lies_across_the_first_row_from_left_to_right() {
    agrees(&ways(3, "top: {reels: [2, 3], strip: A A B K B A K}", BY_PLACE), |dice| {
        let stop = dice.below(TOP.len());
        paid(&with_top(&below_top(dice), &[TOP[stop], TOP[(stop + 1) % TOP.len()]]))
    });
}

#[track_caller]
fn top_cascade_agrees(refill: &str, is_from_left: bool) {
    let game = model(&format!(
        "
        grid: {{reels: 3, rows: 3}}
        reels: {{base: {{strips: [A A B K, A B B K A, B A K], top: {{reels: [2, 3], strip: A A B K B A K{refill}}}}}}}
        wins: {{scatter: {{type: anywhere, pays: {{A: {{4: 2, 5: 8}}}}}}}}
        stages: {{base: {{reels: base, cascade: {{remove: [scatter], max_drops: 2}}, {BY_PLACE}}}}}"
    ));
    agrees(&game, |dice| {
        // A lap ahead, so that the left end can step back.
        let (mut below, mut left) = (below_top(dice), TOP.len() + dice.below(TOP.len()));
        let (mut right, mut win) = (left + 1, 0.0);
        let mut top = vec![TOP[left % TOP.len()], TOP[right % TOP.len()]];
        for drops in 0..=2 {
            let pay = step(&[(4, 2), (5, 8)], with_top(&below, &top).count("A"));
            win += pay / BET;
            if pay == 0.0 || drops == 2 {
                break;
            }
            below.turn("A", BLANK);
            below.refill();
            top.retain(|&symbol| symbol != b'A');
            while top.len() < 2 {
                if is_from_left {
                    left -= 1;
                    top.insert(0, TOP[left % TOP.len()]);
                } else {
                    right += 1;
                    top.push(TOP[right % TOP.len()]);
                }
            }
        }
        let mut last = with_top(&below, &top);
        last.turn("A", 'K');
        win + paid(&last)
    });
}

#[test]
fn the_top_reel_slides_left_and_refills_from_the_right_by_default() {
    top_cascade_agrees("", false);
    top_cascade_agrees(", refill: right", false);
}

#[test]
fn the_top_reel_can_slide_right_and_refill_from_the_left() {
    top_cascade_agrees(", refill: left", true);
}
