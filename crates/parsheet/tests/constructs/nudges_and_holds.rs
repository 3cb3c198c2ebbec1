//! Strips that move, and reels that are held for another spin or round.

use crate::oracle::{Board, STRIPS};
use crate::{BET, Run, agrees, slot, slot_on};

fn board_at(stops: &[usize]) -> Board {
    Board::at_stops(&STRIPS, stops, &[2; 3])
}

#[test]
fn a_nudge_moves_the_strip_either_way() {
    let game = slot(
        2,
        "
        wins: {ways: {type: ways, pays: {A: {3: 6}}}}
        stages:
          base:
            reels: base
            on_land:
              - {for: reels, where: 'count(W, reel) > 0', nudge: 2}
              - {for: reels, where: 'at(reel, 1) == K', nudge: -1}
            each_spin: [{pay: 'cells(symbol == B and row == 2)'}]",
    );
    agrees(&game, |dice| {
        let mut stops = STRIPS.map(|strip| dice.below(strip.len()));
        for reel in 0..3 {
            if board_at(&stops).count_on("W", reel) > 0.0 {
                stops[reel] += STRIPS[reel].len() - 2;
            }
            stops[reel] += usize::from(board_at(&stops).cells[reel][0] == 'K');
        }
        6.0 * board_at(&stops).ways("A") / BET + board_at(&stops).row(1).matches('B').count() as f64
    });
}

#[test]
fn a_held_reel_lands_where_it_was_nudged_to_for_one_spin() {
    const STACKS: [&str; 2] = ["CCAB", "ACB"];
    let game = slot_on(
        &STACKS,
        2,
        "
        stages:
          base:
            reels: base
            spins: 3
            each_spin:
              - {pay: count(C) * spin + 10 * landed(A)}
              - {for: reels, where: 'at(reel, 1) == C', nudge: 1, hold: true}",
    );
    agrees(&game, |dice| {
        let (mut held, mut win) = ([None; 2], 0.0);
        for spin in [1.0, 2.0, 3.0] {
            let stops = [0, 1].map(|reel| held[reel].unwrap_or_else(|| dice.below(STACKS[reel].len())));
            let board = Board::at_stops(&STACKS, &stops, &[2; 2]);
            let landed: f64 = (0..2).filter(|&reel| held[reel].is_none()).map(|reel| board.count_on("A", reel)).sum();
            win += board.count("C") * spin + 10.0 * landed;
            held = [0, 1].map(|reel| (board.cells[reel][0] == 'C').then(|| stops[reel] + STACKS[reel].len() - 1));
        }
        win
    });
}

#[test]
fn a_reel_that_is_held_across_rounds_changes_the_long_run() {
    let game = slot_on(
        &["ABBB"],
        1,
        "
        stages:
          base:
            reels: base
            each_spin: [{pay: count(A)}, {when: count(A) > 0, chance: 1/2, for: reels, hold: across_rounds}]",
    );
    // The share `a` of rounds with an `A` has a = a / 2 + (1 - a / 2) / 4.
    Run::base(&game).gives("rtp", 0.4).solves("state.reset_rtp", 0.25);
}
