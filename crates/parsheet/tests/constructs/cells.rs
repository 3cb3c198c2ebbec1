//! How `for` chooses its cells, and what a cell has.

use crate::oracle::{BLANK, Board, Dice, Place, step, when};
use crate::{BET, agrees, slot, slot_on};

const COIN: [(f64, u32); 2] = [(1.0, 2), (5.0, 1)];

fn coins(dice: &mut Dice, board: &Board) -> Vec<(Place, f64)> {
    board.find("C").into_iter().map(|place| (place, dice.table(&COIN))).collect()
}

#[test]
fn cells_go_reel_by_reel_from_the_top_unless_ordered_and_ties_do_too() {
    type Key = fn(&Place) -> isize;
    let orders: [(&str, Key); 3] =
        [("", |_| 0), ("order: row,", |place| place.1 as isize), ("order: -reel,", |place| -(place.0 as isize))];
    for (order, key) in orders {
        let rule = format!("for: [A, B], where: reel + row != 3, {order} limit: 2, set: {{n: n + 1}}");
        let stage = format!("vars: {{n: 0}}, each_spin: [{{{rule}, pay: n * (reel + 10 * row)}}]");
        agrees(&slot(2, &format!("stages: {{base: {{reels: base, {stage}}}}}")), |dice| {
            let mut places = Board::spin(dice, 2).find("AB");
            places.retain(|(reel, row)| reel + row + 2 != 3);
            places.sort_by_key(key);
            places.iter().zip(1..=2).map(|((reel, row), n)| (n * (reel + 1 + 10 * (row + 1))) as f64).sum()
        });
    }
}

#[test]
fn pick_comes_before_order_and_limit() {
    let game = slot(
        2,
        "
        values: {C: {1: 2, 5: 1}}
        stages: {base: {reels: base, each_spin: [{for: C, pick: 2, order: -value, limit: 1, pay: value * reel}]}}",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        let mut left = coins(dice, &board);
        let mut picked: Vec<_> = (0..left.len().min(2)).map(|_| dice.take(&mut left)).collect();
        picked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        picked.first().map_or(0.0, |((reel, _), value)| value * (reel + 1) as f64)
    });
}

#[test]
fn cells_are_chosen_before_any_action_runs() {
    let game = slot(
        2,
        "
        stages:
          base:
            reels: base
            each_spin: [{for: A, where: count(A) >= 3, become: X, pay: count(X)}]",
    );
    agrees(&game, |dice| {
        let aces = Board::spin(dice, 2).count("A");
        when(aces >= 3.0, aces * (aces + 1.0) / 2.0)
    });
}

#[test]
fn for_takes_a_symbol_variable_and_blank() {
    let game = slot(
        2,
        "
        stages:
          base:
            reels: base
            vars: {special: A}
            each_spin:
              - draw: {special: [B, K]}
              - {for: special, become: blank}
              - {for: [blank, W], pay: reel * row}",
    );
    agrees(&game, |dice| {
        let places = Board::spin(dice, 2).find(["BW", "KW"][dice.below(2)]);
        places.iter().map(|(reel, row)| ((reel + 1) * (row + 1)) as f64).sum()
    });
}

#[test]
fn a_value_is_set_from_the_old_one_and_the_cells_place() {
    let game = slot(
        2,
        "
        values: {C: {1: 2, 5: 1}}
        stages:
          base:
            reels: base
            on_land: [{for: C, where: row == 1, value: value * reel + count(W)}]
            each_spin: [{pay: total(C)}]",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        let worth = |((reel, row), value)| if row == 0 { value * (reel + 1) as f64 + board.count("W") } else { value };
        coins(dice, &board).into_iter().map(worth).sum()
    });
}

#[test]
fn become_draws_a_new_value_unless_the_rule_keeps_the_old() {
    let game = slot(
        1,
        "
        values: {C: {1: 2, 5: 1}, X: {10: 1, 30: 1}}
        stages:
          base:
            reels: base
            on_land: [{for: C, where: reel == 2, become: X, value: value}, {for: C, become: X}]
            each_spin: [{pay: total(X)}]",
    );
    agrees(&game, |dice| {
        let places = Board::spin(dice, 1).find("C");
        places.iter().map(|place| dice.table(if place.0 == 1 { &COIN } else { &[(10.0, 1), (30.0, 1)] })).sum()
    });
}

#[test]
fn marks_above_one_multiply_a_win_and_last_for_the_visit() {
    const SHORT: [&str; 3] = ["AAB", "AB", "AAK"];
    type Combine = fn(f64, f64) -> f64;
    let ways: [(&str, Combine); 3] = [("sum", |a, b| a + b), ("product", |a, b| a * b), ("max", f64::max)];
    for (name, combine) in ways {
        let yaml = format!(
            "
            wins: {{line: {{type: lines, lines: [[1, 1, 1]], marks: {name}, pays: {{A: {{2: 2, 3: 6}}}}}}}}
            stages: {{base: {{reels: base, spins: 3, each_spin: [{{for: A, mark: mark + reel}}]}}}}"
        );
        agrees(&slot_on(&SHORT, 1, &yaml), |dice| {
            let (mut marks, mut win) = ([0.0; 3], 0.0);
            for _ in 0..3 {
                let board = Board::spin_on(dice, &SHORT, 1);
                let run = board.row(0).chars().take_while(|&symbol| symbol == 'A').count();
                let times = marks[..run].iter().copied().filter(|&mark| mark > 1.0).reduce(combine).unwrap_or(1.0);
                win += times * step(&[(2, 2), (3, 6)], run as f64) / BET;
                for (reel, _) in board.find("A") {
                    marks[reel] += (reel + 1) as f64;
                }
            }
            win
        });
    }
}

#[test]
fn marks_stay_put_when_cells_fall() {
    let game = slot(
        2,
        "
        wins: {scatter: {type: anywhere, marks: sum, pays: {A: {2: 2}}}}
        stages:
          base:
            reels: base
            cascade: {remove: [scatter], max_drops: 3}
            on_win: [{for: any, where: winning, mark: 'max(2, 2 * mark)'}]",
    );
    agrees(&game, |dice| {
        let (mut board, mut marks, mut win) = (Board::spin(dice, 2), [[0.0_f64; 2]; 3], 0.0);
        for _ in 0..=3 {
            let aces = board.find("A");
            if aces.len() < 2 {
                break;
            }
            win += aces.iter().map(|&(reel, row)| marks[reel][row]).sum::<f64>().max(1.0) * 2.0 / BET;
            for &(reel, row) in &aces {
                marks[reel][row] = (2.0 * marks[reel][row]).max(2.0);
            }
            board.put(&aces, BLANK);
            board.refill();
        }
        win
    });
}

#[test]
fn only_the_cells_of_the_latest_refill_are_new() {
    let game = slot(
        2,
        "
        wins: {scatter: {type: anywhere, unit: none, pays: {A: {2: 1}}}}
        stages:
          base:
            reels: base
            cascade: {remove: [scatter], max_drops: 2}
            each_spin: [{for: [B, K], where: new, pay: reel + 4 * row}]",
    );
    agrees(&game, |dice| {
        let mut board = Board::spin(dice, 2);
        let mut new = board.find("BK");
        for _ in 0..2 {
            if board.count("A") >= 2.0 {
                board.turn("A", BLANK);
                new = board.refill();
            }
        }
        let places = board.find("BK").into_iter().filter(|place| new.contains(place));
        places.map(|(reel, row)| (reel + 1 + 4 * (row + 1)) as f64).sum()
    });
}

#[test]
fn the_winning_cells_are_those_of_the_paid_run_with_its_wilds() {
    let game = slot(
        2,
        "
        wins: {line: {type: lines, lines: [[1, 1, 1]], wilds: [W], pays: {A: {2: 2}, B: {2: 0}}}}
        stages: {base: {reels: base, each_spin: [{for: any, where: winning, pay: 'if(symbol == W, 10, reel)'}]}}",
    );
    agrees(&game, |dice| {
        let run: String = Board::spin(dice, 2).row(0).chars().take_while(|symbol| "AW".contains(*symbol)).collect();
        let cells: f64 =
            run.chars().zip(1..).map(|(symbol, reel)| if symbol == 'W' { 10.0 } else { reel.into() }).sum();
        when(run.len() >= 2 && run.contains('A'), 2.0 / BET + cells)
    });
}
