//! When rules run, and how they change the board.

use crate::oracle::{BLANK, Board, Law, Place, step, when};
use crate::{BET, Run, agrees, slot, slot_on};
use parsheet::Options;

/// Short strips, for tests of several spins.
const SHORT: [&str; 3] = ["AAB", "AWB", "ABW"];

#[test]
fn before_spin_runs_before_each_spins_multiplier_is_read() {
    let game = slot_on(
        &SHORT,
        1,
        "
        wins: {scatter: {type: anywhere, pays: {A: {2: 4}}}}
        stages:
          base:
            reels: base
            spins: 2
            vars: {times: 0, more: 0}
            multiplier: times
            before_spin: [{draw: {more: {1: 2, 4: 1}}, set: {times: times + more * spin}}]",
    );
    agrees(&game, |dice| {
        let (mut times, mut win) = (0.0, 0.0);
        for spin in [1.0, 2.0] {
            times += spin * dice.table(&[(1.0, 2), (4.0, 1)]);
            win += times * step(&[(2, 4)], Board::spin_on(dice, &SHORT, 1).count("A")) / BET;
        }
        win
    });
}

#[test]
fn on_land_runs_after_the_modifiers_and_before_the_pays() {
    let game = slot(
        2,
        "
        wins: {ways: {type: ways, pays: {A: {3: 6}}}}
        stages:
          base:
            reels: base
            modifiers: [{expand: W}]
            on_land: [{when: count(W) <= 2, for: W, become: A}, {for: K, become: W}]
            each_spin: [{pay: count(W)}]",
    );
    agrees(&game, |dice| {
        let mut board = Board::spin(dice, 2);
        for (reel, _) in board.find("W") {
            board.cells[reel].fill('W');
        }
        if board.count("W") <= 2.0 {
            board.turn("W", 'A');
        }
        6.0 * board.ways("A") / BET + board.count("WK")
    });
}

const THREE_A: &str = "wins: {scatter: {type: anywhere, pays: {A: {3: 4}}}}";

/// A stage that cascades on three `A`, with these rules, and then pays for what is left.
fn cascading(rules: &str) -> parsheet::Game {
    let cascade = "cascade: {remove: [scatter], max_drops: 2, multiplier: [1, 3, 7]}";
    let last = "each_spin: [{pay: count(W) + 5 * drops}]";
    slot(2, &format!("{THREE_A}\nstages: {{base: {{reels: base, {cascade}, {last}, {rules}}}}}"))
}

/// The win of `cascading`, where `fall` takes a board that has paid to the next one.
fn cascade(mut board: Board, mut fall: impl FnMut(&mut Board)) -> f64 {
    let mut win = 0.0;
    for (drops, rung) in [1.0, 3.0, 7.0].into_iter().enumerate() {
        if board.count("A") < 3.0 {
            break;
        }
        win += rung * 4.0 / BET;
        if drops < 2 {
            fall(&mut board);
            win += 5.0;
        }
    }
    win + board.count("W")
}

fn drop_aces(board: &mut Board) {
    board.turn("A", BLANK);
    board.refill();
}

#[test]
fn blanks_made_on_land_refill_without_a_drop() {
    agrees(&cascading("on_land: [{for: [B, K], become: blank}]"), |dice| {
        let mut board = Board::spin(dice, 2);
        board.turn("BK", BLANK);
        board.refill();
        cascade(board, drop_aces)
    });
}

#[test]
fn blanks_made_on_a_win_go_with_the_winning_cells() {
    // The docs don't say whether `on_win` runs on the last allowed board, so these rules leave no trace there.
    agrees(&cascading("on_win: [{when: drops < 2, for: [B, C], become: blank}]"), |dice| {
        cascade(Board::spin(dice, 2), |board| {
            board.turn("BC", BLANK);
            drop_aces(board);
        })
    });
}

#[test]
fn a_winning_cell_that_has_become_a_symbol_stays() {
    agrees(&cascading("on_win: [{when: drops < 2, for: A, where: reel == 3, become: W}]"), |dice| {
        cascade(Board::spin(dice, 2), |board| {
            let last: Vec<_> = board.find("A").into_iter().filter(|place| place.0 == 2).collect();
            board.put(&last, 'W');
            drop_aces(board);
        })
    });
}

#[test]
fn on_drop_changes_each_refilled_board_before_it_pays_but_not_the_first() {
    agrees(&cascading("on_drop: [{for: B, become: A}, {for: C, become: blank}]"), |dice| {
        cascade(Board::spin(dice, 2), |board| {
            drop_aces(board);
            board.turn("B", 'A');
            board.turn("C", BLANK);
            board.refill();
        })
    });
}

#[test]
fn each_cell_draws_for_itself_what_it_becomes() {
    for (source, aces, out_of) in [("{A: 1, X: 3}", 1, 4), ("mystery", 2, 5), ("PAIR", 1, 2), ("[A, X, W]", 1, 3)] {
        let yaml = format!(
            "{THREE_A}\ngroups: {{PAIR: [A, X]}}\ntables: {{mystery: {{A: 2, X: 3}}}}\n\
             stages: {{base: {{reels: base, on_land: [{{for: C, become: {source}}}]}}}}"
        );
        agrees(&slot(2, &yaml), |dice| {
            let board = Board::spin(dice, 2);
            let more: f64 = board.find("C").iter().map(|_| f64::from(dice.chance(aces, out_of))).sum();
            step(&[(3, 4)], board.count("A") + more) / BET
        });
    }
}

#[test]
fn pick_takes_cells_without_replacement_from_those_that_pass_where() {
    let game = slot(
        2,
        "
        wins: {ways: {type: ways, pays: {A: {3: 6}}}}
        stages: {base: {reels: base, on_land: [{for: [B, K, C], where: reel > 1, pick: 2, become: A}]}}",
    );
    agrees(&game, |dice| {
        let mut board = Board::spin(dice, 2);
        let mut places: Vec<_> = board.find("BKC").into_iter().filter(|place| place.0 > 0).collect();
        for _ in 0..places.len().min(2) {
            board.put(&[dice.take(&mut places)], 'A');
        }
        6.0 * board.ways("A") / BET
    });
}

#[test]
fn moved_cells_go_together_leave_blanks_cover_others_and_fall_off_the_board() {
    type Target = fn(usize, usize) -> (usize, usize);
    let moves: [(&str, Target); 5] = [
        ("left", |reel, row| (reel - 1, row)),
        ("right", |reel, row| (reel + 1, row)),
        ("up", |reel, row| (reel, row - 1)),
        ("down", |reel, row| (reel, row + 1)),
        ("{reel: 4 - reel, row: 3 - row}", |reel, row| (4 - reel, 3 - row)),
    ];
    for (way, target) in moves {
        let rules = format!("on_land: [{{for: A, move: {way}}}]");
        let pays = "each_spin: [{for: A, pay: reel * reel + 10 * row}, {pay: 3 * count(B)}]";
        agrees(&slot(2, &format!("stages: {{base: {{reels: base, {rules}, {pays}}}}}")), |dice| {
            let mut board = Board::spin(dice, 2);
            let aces = board.find("A");
            board.put(&aces, BLANK);
            for (reel, row) in aces {
                if let (reel @ 1..=3, row @ 1..=2) = target(reel + 1, row + 1) {
                    board.cells[reel - 1][row - 1] = 'A';
                }
            }
            board.refill();
            let places: usize = board.find("A").iter().map(|(reel, row)| (reel + 1).pow(2) + 10 * (row + 1)).sum();
            places as f64 + 3.0 * board.count("B")
        });
    }
}

#[test]
fn a_kept_cell_lasts_one_spin_and_is_laid_before_the_modifiers() {
    const TALL: [&str; 3] = ["AB", "CAB", "BCA"];
    let game = slot_on(
        &TALL,
        2,
        "
        stages:
          base:
            reels: base
            spins: 3
            modifiers: [{expand: W}]
            each_spin:
              - pay: count(W) * spin + count(A)
              - {for: C, keep: true}
              - {for: C, become: W}",
    );
    agrees(&game, |dice| {
        let (mut kept, mut win) = (Vec::<Place>::new(), 0.0);
        for spin in [1.0, 2.0, 3.0] {
            let mut board = Board::spin_on(dice, &TALL, 2);
            // It is kept as it is when the list ends, so as a `W`, which then expands.
            for (reel, _) in kept {
                board.cells[reel].fill('W');
            }
            win += board.count("W") * spin + board.count("A");
            kept = board.find("C");
        }
        win
    });
}

#[test]
fn a_wild_that_is_moved_and_kept_walks_off_the_board() {
    const WILD: [&str; 3] = ["AB", "AWB", "AW"];
    let game = slot_on(
        &WILD,
        1,
        "
        wins: {line: {type: lines, lines: [[1, 1, 1]], wilds: [W], pays: {A: {3: 10}}}}
        stages:
          base:
            reels: base
            max_spins: 4
            each_spin:
              - {for: W, move: left, keep: true}
              - {when: count(W) > 0, add_spins: 1}",
    );
    agrees(&game, |dice| {
        let (mut kept, mut win) = (Vec::new(), 0.0);
        for _ in 0..4 {
            let mut board = Board::spin_on(dice, &WILD, 1);
            board.put(&kept, 'W');
            win += when(board.count("AW") == 3.0 && board.count("A") > 0.0, 10.0 / BET);
            kept = board.find("W").into_iter().filter_map(|(reel, row)| Some((reel.checked_sub(1)?, row))).collect();
            if kept.is_empty() {
                break;
            }
        }
        win
    });
}

#[test]
fn given_is_a_condition_on_the_board_after_on_land() {
    let game = slot(
        2,
        "
        wins: {ways: {type: ways, pays: {A: {3: 6}}}}
        stages:
          base:
            reels: base
            vars: {bonus: 0}
            on_land: [{chance: 1/4, for: B, set: {bonus: bonus + 5}, become: A}]
            each_spin: [{pay: bonus}]
        modes: {base: {}, buy: {cost: 4, given: count(A) >= 4}}",
    );
    Run::new(&game, "buy", Options::new()).follows(&Law::given(|dice| {
        let (mut board, mut bonus) = (Board::spin(dice, 2), 0.0);
        if dice.chance(1, 4) {
            bonus = 5.0 * board.count("B");
            board.turn("B", 'A');
        }
        (board.count("A") >= 4.0).then(|| (6.0 * board.ways("A") / BET + bonus) / 4.0)
    }));
}

#[test]
fn start_changes_only_its_own_copy_of_the_callers_board() {
    let game = slot(
        2,
        "
        stages:
          base: {reels: base, each_spin: [{play: bonus}, {pay: 10 * count(A)}]}
          bonus: {type: bonus, start: [{for: B, become: A}, {pay: count(A)}], each_spin: [{pay: 1}]}",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        board.count("AB") + 1.0 + 10.0 * board.count("A")
    });
}
