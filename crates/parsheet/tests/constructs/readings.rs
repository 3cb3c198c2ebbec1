//! What expressions can read of the board, the spin and the round.

use crate::oracle::{BLANK, Board, step, when};
use crate::{BET, agrees, slot, slot_on};

#[test]
fn paid_is_one_rules_part_of_the_win_with_its_multipliers() {
    let game = slot(
        2,
        "
        wins:
          ways: {type: ways, pays: {A: {3: 6}}}
          scatter: {type: anywhere, pays: {B: {2: 4}}}
        stages: {base: {reels: base, multiplier: 3, each_spin: [{pay: 10 * paid(scatter) + paid(ways) / 2}]}}",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        3.0 * (1.5 * 6.0 * board.ways("A") + 11.0 * step(&[(2, 4)], board.count("B"))) / BET
    });
}

#[test]
fn hits_counts_boards_and_a_win_without_a_unit_cascades_for_no_money() {
    let game = slot(
        2,
        "
        wins:
          clear: {type: anywhere, unit: none, pays: {B: {2: 50}, K: {2: 70}}}
          money: {type: anywhere, pays: {A: {3: 4}}}
        stages:
          base:
            reels: base
            cascade: {remove: [clear, money], max_drops: 3, multiplier: [1, 2, 5]}
            each_spin: [{pay: 7 * hits(clear) + hits(money) + paid(money) + 100 * paid(clear)}]",
    );
    agrees(&game, |dice| {
        let (mut board, mut win) = (Board::spin(dice, 2), 0.0);
        for rung in [1.0, 2.0, 5.0, 5.0] {
            let [a, b, k] = [("A", 3.0), ("B", 2.0), ("K", 2.0)].map(|(symbol, least)| {
                let wins = board.count(symbol) >= least;
                if wins {
                    board.turn(symbol, BLANK);
                }
                wins
            });
            win += when(b || k, 7.0) + when(a, 1.0 + 2.0 * rung * 4.0 / BET);
            if board.refill().is_empty() {
                break;
            }
        }
        win
    });
}

#[test]
fn hits_is_one_however_many_lines_won() {
    let game = slot(
        2,
        "
        wins: {line: {type: lines, lines: [[1, 1, 1], [2, 1, 1]], pays: {A: {2: 2}}}}
        stages: {base: {reels: base, each_spin: [{pay: 10 * hits(line)}]}}",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        let lines = when(board.cells[1][0] == 'A', board.count_on("A", 0));
        2.0 * lines / BET + 10.0 * lines.min(1.0)
    });
}

#[test]
fn reels_counts_each_reel_once() {
    let game = slot(
        2,
        "
        groups: {LOW: [B, K]}
        stages: {base: {reels: base, each_spin: [{pay: reels(A) + 5 * reels(LOW)}]}}",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        (0..3).map(|reel| board.count_on("A", reel).min(1.0) + 5.0 * board.count_on("BK", reel).min(1.0)).sum()
    });
}

#[test]
fn landed_counts_before_modifiers_and_rules() {
    let game = slot(
        2,
        "
        stages:
          base:
            reels: base
            modifiers: [{expand: W}]
            on_land: [{for: B, become: A}]
            each_spin: [{pay: 7 * landed(W) + count(W) + 3 * landed(A) * count(A)}]",
    );
    agrees(&game, |dice| {
        let landed = Board::spin(dice, 2);
        let mut board = landed.clone();
        for (reel, _) in landed.find("W") {
            board.cells[reel].fill('W');
        }
        7.0 * landed.count("W") + board.count("W") + 3.0 * landed.count("A") * board.count("AB")
    });
}

#[test]
fn landed_is_not_changed_by_a_cascade() {
    let game = slot(
        2,
        "
        wins: {scatter: {type: anywhere, pays: {A: {2: 2}}}}
        stages:
          base:
            reels: base
            cascade: {remove: [scatter], max_drops: 1}
            each_spin: [{pay: 5 * landed(A) + 3 * landed(K) + count(K)}]",
    );
    agrees(&game, |dice| {
        let mut board = Board::spin(dice, 2);
        let mut win = 5.0 * board.count("A") + 3.0 * board.count("K");
        if board.count("A") >= 2.0 {
            board.turn("A", BLANK);
            board.refill();
            win += (2.0 + step(&[(2, 2)], board.count("A"))) / BET;
        }
        win + board.count("K")
    });
}

#[test]
fn pays_reads_a_step_of_the_paytable_in_bets() {
    let game = slot(
        2,
        "
        wins:
          table: {type: anywhere, pays: {A: {2: 3, 4: 11}, B: {1: 5}}}
          in_bets: {type: anywhere, unit: bet, pays: {K: {2: 7}}}
        stages:
          base:
            reels: base
            wins: []
            multiplier: 3
            each_spin:
              - pay: pays(table, A, count(A)) + pays(in_bets, K, count(K))
              - pay: pays(table, at(1, 1), 2)",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        let first = when(board.cells[0][0] == 'A', 3.0) + when(board.cells[0][0] == 'B', 5.0);
        (step(&[(2, 3), (4, 11)], board.count("A")) + first) / BET + step(&[(2, 7)], board.count("K"))
    });
}

#[test]
fn round_win_holds_what_every_stage_has_credited_so_far() {
    const SHORT: [&str; 3] = ["AB", "ABB", "AC"];
    let game = slot_on(
        &SHORT,
        1,
        "
        wins: {scatter: {type: anywhere, pays: {A: {2: 6}}}}
        stages:
          base:
            reels: base
            each_spin:
              - pay: count(B)
              - {when: count(C) == 1, play: free}
              - {when: round_win < 5, pay: 5 - round_win}
          free: {reels: base, spins: 2, each_spin: [{pay: round_win / 2}]}",
    );
    agrees(&game, |dice| {
        let scatter = |board: &Board| step(&[(2, 6)], board.count("A")) / BET;
        let board = Board::spin_on(dice, &SHORT, 1);
        let mut win = scatter(&board) + board.count("B");
        for _ in 0..2 * board.find("C").len() {
            win = 1.5 * (win + scatter(&Board::spin_on(dice, &SHORT, 1)));
        }
        win.max(5.0)
    });
}

#[test]
fn a_group_stands_for_each_of_its_symbols_in_pays_wilds_values_and_expressions() {
    let game = slot(
        1,
        "
        groups: {LOW: [A, B], JOKER: [W, C], MOST: [LOW, K]}
        values: {JOKER: {1: 2, 4: 1}}
        wins: {scatter: {type: anywhere, wilds: {JOKER: {multiplier: 2}}, pays: {LOW: {2: 6}}}}
        stages:
          base:
            reels: base
            each_spin:
              - pay: count(MOST) + 3 * total(JOKER) + count(any)
              - {when: 'at(2, 1) == LOW', pay: 5}",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 1);
        let jokers = board.count("WC");
        let scatter = |own: f64| when(own >= 1.0 && own + jokers >= 2.0, 6.0 * jokers.exp2() / BET);
        let total: f64 = board.find("WC").iter().map(|_| dice.table(&[(1.0, 2), (4.0, 1)])).sum();
        let rules = board.count("ABK") + 3.0 * total + 3.0 + 5.0 * board.count_on("AB", 1);
        scatter(board.count("A")) + scatter(board.count("B")) + rules
    });
}

#[test]
fn a_symbol_variable_is_drawn_once_and_read_in_every_spin() {
    const SHORT: [&str; 3] = ["AAB", "ABK", "AK"];
    let game = slot_on(
        &SHORT,
        1,
        "
        groups: {LOW: [B, K]}
        stages:
          base:
            reels: base
            spins: 2
            vars: {special: A, other: A}
            start: [{draw: {special: {A: 1, B: 3}, other: LOW}}]
            each_spin:
              - pay: count(special) * if(special == A, 7, 1) + 2 * reels(other)
              - {when: special != other, pay: 3}",
    );
    agrees(&game, |dice| {
        let (special, other) = (dice.table(&[("A", 1), ("B", 3)]), ["B", "K"][dice.below(2)]);
        let spin = |_| {
            let board = Board::spin_on(dice, &SHORT, 1);
            let each = if special == "A" { 7.0 } else { 1.0 };
            each * board.count(special) + 2.0 * board.count(other) + when(special != other, 3.0)
        };
        (0..2).map(spin).sum()
    });
}

#[test]
fn a_symbol_is_chosen_by_nth_and_handed_to_another_stage() {
    let game = slot(
        1,
        "
        stages:
          base:
            reels: base
            each_spin: [{play: bonus, with: {special: 'nth(count(A) + 1, K, B, A)'}}]
          bonus:
            type: bonus
            vars: {special: W}
            start: [{pay: count(special) * count(special)}]
            each_spin: [{pay: abs(-1)}]",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 1);
        1.0 + board.count(["K", "B", "A", "A"][board.find("A").len()]).powi(2)
    });
}

#[test]
fn next_climbs_a_group_and_leaves_the_last_and_strangers() {
    let game = slot(
        2,
        "
        groups: {LADDER: [K, A, B]}
        stages:
          base:
            reels: base
            on_land: [{for: any, become: 'next(LADDER, symbol)'}]
            each_spin: [{pay: 100 * count(K) + 7 * count(A) + 2 * count(B) + count(W)}]",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        7.0 * board.count("K") + 2.0 * board.count("AB") + board.count("W")
    });
}
