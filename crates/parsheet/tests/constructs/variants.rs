//! Parameters, variants, `extends`, and what a mode or a stage has of its own.

use crate::oracle::{Board, Dice, Law, STRIPS, step, when};
use crate::{BET, Run, agrees, model, slot};
use parsheet::Options;

const TUNABLE: &str = "
    parameters: {weight: 3, rest: 10 - weight, stack: 2, prize: 5}
    grid: {reels: 3, rows: 1}
    reels: {base: [{cells: {A: weight, B: rest}}, A*stack B, {strip: A B, weights: [2 * weight, 1]}]}
    wins: {line: {type: lines, lines: [[1, 1, 1]], pays: {A: {3: 4 * prize}}}}
    stages: {base: {reels: base, each_spin: [{when: count(B) == 3, pay: prize + weight}]}}
    modes:
      base: {cost: prize / 4}
      ante: {cost: weight, parameters: {weight: 2 * weight}}
    variants:
      rich: {parameters: {weight: 4, prize: 9}}";

fn tunable(weight: u32, stack: u32, prize: f64, cost: f64) -> Law {
    Law::of(|dice| {
        let is_a = [dice.chance(weight, 10), dice.chance(stack, stack + 1), dice.chance(2 * weight, 2 * weight + 1)];
        (when(is_a == [true; 3], 4.0 * prize / BET) + when(is_a == [false; 3], prize + f64::from(weight))) / cost
    })
}

#[test]
fn a_parameter_stands_in_weights_stacks_pays_costs_and_expressions() {
    Run::base(&model(TUNABLE)).follows(&tunable(3, 2, 5.0, 1.25));
}

#[test]
fn setting_a_parameter_changes_those_worked_out_from_it() {
    let options = Options::new().set("weight", 1.into()).set("stack", 4.into()).set("prize", "7/2".parse().unwrap());
    Run::new(&model(TUNABLE), "base", options).follows(&tunable(1, 4, 3.5, 3.5 / 4.0));
}

#[test]
fn a_set_parameter_comes_after_the_variant() {
    let (game, rich) = (model(TUNABLE), Options::new().variant("rich"));
    Run::new(&game, "base", rich.clone()).follows(&tunable(4, 2, 9.0, 2.25));
    Run::new(&game, "base", rich.set("weight", 2.into())).follows(&tunable(2, 2, 9.0, 2.25));
}

#[test]
fn a_modes_parameters_and_cost_are_worked_out_from_the_models() {
    let game = model(TUNABLE);
    Run::new(&game, "ante", Options::new()).follows(&tunable(6, 2, 5.0, 3.0));
    Run::new(&game, "ante", Options::new().set("weight", 4.into())).follows(&tunable(8, 2, 5.0, 4.0));
}

const FAMILY: &str = "
    max_win: 12
    tables: {prizes: {1: 3, 6: 1}}
    wins: {any: {type: anywhere, pays: {A: {2: 4, 3: 30}, B: {2: 6}}}}
    stages:
      base:
        reels: base
        vars: {x: 0}
        each_spin:
          - {when: count(C) >= 1, draw: {x: prizes}, pay: x}
          - {when: count(K) >= 1, pay: 2}
    variants:
      merged: {bet: 5, wins: {any: {pays: {A: {2: 9}}}}}
      table: {tables: {prizes: {4: 1, 6: 2}}}
      strips: {reels: {base: [A C, A B K, A B]}}
      rules: {stages: {base: {each_spin: [{when: count(C) >= 1, pay: 7}]}}}
      without: {max_win: null, wins: {any: {pays: {B: null}}}}";

/// The figures of `FAMILY`, for a test to change.
struct Family {
    strips: [&'static str; 3],
    bet: f64,
    two_a: u32,
    two_b: u32,
    prizes: &'static [(f64, u32)],
    any_k: f64,
    cap: f64,
}

const PLAIN: Family =
    Family { strips: STRIPS, bet: BET, two_a: 4, two_b: 6, prizes: &[(1.0, 3), (6.0, 1)], any_k: 2.0, cap: 12.0 };

#[track_caller]
fn variant_is(options: Options, game: &Family) {
    Run::new(&slot(1, FAMILY), "base", options).follows(&Law::of(|dice| {
        let board = Board::spin_on(dice, &game.strips, 1);
        let credits = step(&[(2, game.two_a), (3, 30)], board.count("A")) + step(&[(2, game.two_b)], board.count("B"));
        let rules = when(board.count("C") >= 1.0, dice.table(game.prizes)) + when(board.count("K") >= 1.0, game.any_k);
        (credits / game.bet + rules).min(game.cap)
    }));
}

#[test]
fn without_a_variant_the_model_is_taken_as_it_stands() {
    variant_is(Options::new(), &PLAIN);
}

#[test]
fn a_variant_merges_maps_key_by_key() {
    variant_is(Options::new().variant("merged"), &Family { bet: 5.0, two_a: 9, ..PLAIN });
}

#[test]
fn a_variant_replaces_a_table_whole() {
    variant_is(Options::new().variant("table"), &Family { prizes: &[(4.0, 1), (6.0, 2)], ..PLAIN });
}

#[test]
fn a_variant_replaces_a_reel_set_and_a_list_of_rules_whole() {
    variant_is(Options::new().variant("strips"), &Family { strips: ["AC", "ABK", "AB"], ..PLAIN });
    variant_is(Options::new().variant("rules"), &Family { prizes: &[(7.0, 1)], any_k: 0.0, ..PLAIN });
}

#[test]
fn null_in_a_variant_takes_a_key_away() {
    variant_is(Options::new().variant("without"), &Family { two_b: 0, cap: f64::INFINITY, ..PLAIN });
}

#[test]
fn a_variant_replaces_tables_that_are_written_in_place_whole() {
    let game = model(
        "
        grid: {reels: 3, rows: 1}
        reels: {base: [C A, A B, A], other: [C, C B, A], third: [C C A, A, A]}
        values: {C: {1: 1, 2: 1}}
        stages:
          base: {reels: {base: 1, other: 1}, each_spin: [{play: hold}]}
          hold: {type: hold_and_win, hold: [C], respins: 1, max_spins: 1, lands: {X: 1, blank: 1},
                 finish: [{pay: total(C) + 10 * count(X)}]}
        variants:
          changed:
            values: {C: {5: 1}}
            stages: {base: {reels: {third: 1}}, hold: {lands: {C: 1, blank: 3}}}",
    );
    Run::new(&game, "base", Options::new().variant("changed")).follows(&Law::of(|dice| {
        let coins = [dice.chance(2, 3) || dice.chance(1, 4), dice.chance(1, 4), dice.chance(1, 4)];
        coins.iter().map(|&is_coin| when(is_coin, 5.0)).sum()
    }));
}

#[test]
fn a_variant_does_not_keep_the_links_of_the_reel_set_that_it_replaces() {
    let game = model(
        "
        grid: {reels: 3, rows: 1}
        reels: {base: {strips: [A B, A B, A B], linked: [[1, 2]]}}
        stages: {base: {reels: base, each_spin: [{when: count(A) == 3, pay: 5}]}}
        variants: {loose: {reels: {base: {strips: [A B K, A B, A B]}}}}",
    );
    Run::new(&game, "base", Options::new().variant("loose")).gives("rtp", 5.0 / 12.0);
}

const EXTENDED: &str = "
    wins:
      line: {type: lines, lines: [[1, 1, 1]], wilds: [W], pays: {A: {2: 3, 3: 20}}}
      doubled: {extends: line, wilds: {W: {multiplier: 2}}, pays: {A: {3: 14}}}
    stages:
      base:
        reels: base
        wins: [line]
        each_spin: [{when: count(C) >= 2, play: last}]
      free: {extends: base, wins: [doubled], multiplier: 3, each_spin: [{pay: count(K)}]}
      last: {extends: free, multiplier: 5}
    variants:
      pairs: {wins: {line: {pays: {A: {2: 8}}}}}";

fn extended(dice: &mut Dice, pair: u32) -> f64 {
    let line = |board: &Board, three: u32, wild: f64| {
        let run: String = board.row(0).chars().take_while(|symbol| "AW".contains(*symbol)).collect();
        let pay = step(&[(2, pair), (3, three)], run.len() as f64) * wild.powi(run.matches('W').count() as i32);
        when(run.contains('A'), pay / BET)
    };
    let board = Board::spin(dice, 1);
    let mut win = line(&board, 20, 1.0);
    if board.count("C") >= 2.0 {
        let board = Board::spin(dice, 1);
        win += 5.0 * line(&board, 14, 2.0) + board.count("K");
    }
    win
}

#[test]
fn a_stage_and_a_win_rule_lay_their_keys_over_those_they_extend() {
    agrees(&slot(1, EXTENDED), |dice| extended(dice, 3));
}

#[test]
fn extending_comes_after_the_variant() {
    Run::new(&slot(1, EXTENDED), "base", Options::new().variant("pairs")).follows(&Law::of(|dice| extended(dice, 8)));
}

#[test]
fn a_modes_reels_are_spun_by_every_stage_that_names_the_set() {
    let game = model(
        "
        grid: {reels: 3, rows: 1}
        reels: {base: [A B B, A B, C B B], ante: [A A B, A B, C B], other: [A, B, A K]}
        stages:
          base: {reels: base, each_spin: [{pay: count(A)}, {when: count(C) == 1, play: free}]}
          free: {reels: {base: 2, other: 1}, each_spin: [{pay: 3 * count(A)}]}
        modes: {base: {}, ante: {cost: 1.25, reels: {base: ante}}}",
    );
    for (mode, strips, cost) in [("base", ["ABB", "AB", "CBB"], 1.0), ("ante", ["AAB", "AB", "CB"], 1.25)] {
        Run::new(&game, mode, Options::new()).follows(&Law::of(|dice| {
            let board = Board::spin_on(dice, &strips, 1);
            let free = dice.table(&[(strips, 2), (["A", "B", "AK"], 1)]);
            (board.count("A") + board.count("C") * 3.0 * Board::spin_on(dice, &free, 1).count("A")) / cost
        }));
    }
}

#[test]
fn a_spin_stage_plays_on_its_own_grid() {
    let game = model(
        "
        grid: {reels: 3, rows: 1}
        reels: {base: [C B, A B, A K K], wide: [A B K, A A B K, A B K, A K B B]}
        wins: {ways: {type: ways, pays: {A: {3: 4, 4: 10}}}}
        stages:
          base: {reels: base, each_spin: [{when: count(C) == 1, play: free}]}
          free: {grid: {reels: 4, rows: 2}, reels: wide}",
    );
    agrees(&game, |dice| {
        let triggers = dice.chance(1, 2);
        let board = Board::spin_on(dice, &["ABK", "AABK", "ABK", "AKBB"], 2);
        let of_three: f64 = (0..3).map(|reel| board.count_on("A", reel)).product();
        when(triggers, if board.ways("A") > 0.0 { 10.0 * board.ways("A") } else { 4.0 * of_three }) / BET
    });
}

#[test]
fn hold_and_win_on_a_larger_grid_keeps_the_callers_cells_in_their_places() {
    let game = model(
        "
        grid: {reels: 3, rows: 1}
        reels: {base: [C B, C B B, C]}
        stages:
          base: {reels: base, each_spin: [{play: hold}]}
          hold:
            type: hold_and_win
            grid: {reels: 4, rows: 2}
            hold: [C]
            respins: 1
            max_spins: 1
            lands: {C: 1, blank: 3}
            finish:
              - pay: empty + 2 * count(C, 2)
              - {when: 'at(3, 1) == C and at(1, 2) == C', pay: 9}",
    );
    agrees(&game, |dice| {
        let held = [dice.chance(1, 2), dice.chance(1, 3), true, false];
        let coins = held.map(|is_held| [is_held || dice.chance(1, 4), dice.chance(1, 4)]);
        let empty = coins.as_flattened().iter().filter(|&&is_coin| !is_coin).count() as f64;
        empty + when(coins[1][0], 2.0) + when(coins[1][1], 2.0) + when(coins[0][1], 9.0)
    });
}
