//! Passing symbols, the counter, closed cells and rules on cells, in hold and win.

use crate::oracle::{BLANK, Dice, Law, when};
use crate::{Run, agrees, dedented, slot_on};
use parsheet::Game;

/// Three cells, of which the first starts held with a `C` worth 2. `keys` are the rest of the stage.
fn held(keys: &str) -> Game {
    let keys: String = dedented(keys).lines().map(|line| format!("    {line}\n")).collect();
    let stages = "stages:\n  base: {reels: base, each_spin: [{play: hold}]}\n  hold:\n    type: hold_and_win";
    slot_on(&["C", "A", "A"], 1, &format!("values: {{C: 2, X: 3}}\n{stages}\n    hold: [C]\n{keys}"))
}

const START: [char; 3] = ['C', BLANK, BLANK];

/// Draws for each empty cell, and gives what landed on each.
fn respin(dice: &mut Dice, cells: &mut [char], lands: &[(char, u32)]) -> Vec<char> {
    let land = |cell: &mut char| {
        if *cell != BLANK {
            return BLANK;
        }
        *cell = dice.table(lands);
        *cell
    };
    cells.iter_mut().map(land).collect()
}

fn count(cells: &[char], symbol: char) -> f64 {
    cells.iter().filter(|&&cell| cell == symbol).count() as f64
}

#[test]
fn a_passing_symbol_is_seen_once_and_neither_held_nor_resets_the_counter() {
    let game = held(
        "
        respins: 2
        passing: [X]
        lands: {C: 1, X: 2, blank: 3}
        each_spin: [{pay: count(X) * total(C) + empty}]
        finish: [{pay: 10 * count(C)}]",
    );
    agrees(&game, |dice| {
        let (mut cells, mut counter, mut win) = (START, 2, 0.0);
        while counter > 0 && cells.contains(&BLANK) {
            let landed = respin(dice, &mut cells, &[('C', 1), ('X', 2), (BLANK, 3)]);
            counter = if landed.contains(&'C') { 2 } else { counter - 1 };
            cells = cells.map(|cell| if cell == 'X' { BLANK } else { cell });
            win += count(&landed, 'X') * 2.0 * count(&cells, 'C') + count(&cells, BLANK);
        }
        win + 10.0 * count(&cells, 'C')
    });
}

#[test]
fn a_passing_symbol_that_becomes_another_is_held() {
    let game = held(
        "
        respins: 2
        passing: [X]
        lands: {X: 1, blank: 2}
        each_spin: [{for: X, become: C, value: 5 * spin}]
        finish: [{pay: total(C)}]",
    );
    agrees(&game, |dice| {
        let (mut cells, mut win) = (START, 2.0);
        for spin in [1.0, 2.0] {
            win += 5.0 * spin * count(&respin(dice, &mut cells, &[('X', 1), (BLANK, 2)]), 'X');
        }
        win
    });
}

#[test]
fn rules_read_the_counter_after_the_respin_and_can_set_it() {
    let game = held(
        "
        respins: 2
        lands: {C: 1, X: 1, blank: 3}
        start: [{respins: 1}]
        each_spin:
          - pay: respins + 7 * landed(C)
          - {when: landed(X) > 0, respins: respins + 2}",
    );
    agrees(&game, |dice| {
        let (mut cells, mut counter, mut win) = (START, 1.0, 0.0);
        while counter > 0.0 && cells.contains(&BLANK) {
            let landed = respin(dice, &mut cells, &[('C', 1), ('X', 1), (BLANK, 3)]);
            counter = if landed == [BLANK; 3] { counter - 1.0 } else { 2.0 };
            win += counter + 7.0 * count(&landed, 'C');
            counter += when(landed.contains(&'X'), 2.0);
        }
        win
    });
}

#[test]
fn nothing_lands_on_a_closed_cell_and_the_board_is_full_when_the_open_ones_are() {
    let game = held(
        "
        grid: {reels: 3, rows: 3}
        respins: 2
        open: row <= 1 + min(1, floor(count(C) / 3))
        lands: {C: 1, blank: 2}
        finish: [{pay: total(C) + 3 * empty}, {when: empty == 0, pay: 50}]",
    );
    agrees(&game, |dice| {
        // Row by row, so the open cells come first.
        let (mut cells, mut counter) = (['C', BLANK, BLANK, BLANK, BLANK, BLANK], 2);
        let open = |cells: &[char]| if count(cells, 'C') >= 3.0 { 6 } else { 3 };
        while counter > 0 && cells.contains(&BLANK) {
            let open = open(&cells);
            let landed = respin(dice, &mut cells[..open], &[('C', 1), (BLANK, 2)]);
            counter = if landed.contains(&'C') { 2 } else { counter - 1 };
        }
        let empty = count(&cells[..open(&cells)], BLANK);
        2.0 * count(&cells, 'C') + 3.0 * empty + when(empty == 0.0, 50.0)
    });
}

#[test]
fn each_new_payer_adds_its_value_to_the_coins_in_a_nested_for() {
    let game = held(
        "
        respins: 2
        vars: {gift: 0}
        values: {X: {3: 1, 8: 1}}
        lands: {C: 1, X: 1, blank: 2}
        each_spin:
          - for: X
            where: new
            set: {gift: value}
            do:
              - {for: C, value: value + gift * reel}
              - pay: reel
        finish: [{pay: total(C)}]",
    );
    agrees(&game, |dice| {
        let (mut cells, mut counter, mut win) = (START, 2, 0.0);
        while counter > 0 && cells.contains(&BLANK) {
            let landed = respin(dice, &mut cells, &[('C', 1), ('X', 1), (BLANK, 2)]);
            counter = if landed == [BLANK; 3] { counter - 1 } else { 2 };
            let reels = |cells: &[char], symbol| (1..=3).filter(|reel| cells[reel - 1] == symbol).collect::<Vec<_>>();
            for payer in reels(&landed, 'X') {
                let gift = dice.table(&[(3, 1), (8, 1)]);
                win += (gift * reels(&cells, 'C').iter().sum::<usize>() + payer) as f64;
            }
        }
        win + 2.0 * count(&cells, 'C')
    });
}

#[test]
fn a_cell_that_becomes_blank_is_free_again() {
    let game = held(
        "
        respins: 1
        max_spins: 4
        lands: {C: 2, blank: 1}
        each_spin: [{when: empty == 0, for: C, where: reel > 1, become: blank, pay: 5}]
        finish: [{pay: total(C)}]",
    );
    agrees(&game, |dice| {
        let (mut cells, mut win) = (START, 0.0);
        for _ in 0..4 {
            if !respin(dice, &mut cells, &[('C', 2), (BLANK, 1)]).contains(&'C') {
                break;
            }
            if !cells.contains(&BLANK) {
                (cells, win) = (START, win + 10.0);
            }
        }
        win + 2.0 * count(&cells, 'C')
    });
}

#[test]
fn lands_may_differ_by_reel_by_cell_and_by_the_cells_held() {
    let table = |coins: u32| format!("{{C: {coins}, blank: {}}}", 8 - coins);
    let [one, two, three, five] = [1, 2, 3, 5].map(table);
    let by_reel = format!("{{by_reel: [{one}, {two}, {five}]}}");
    let by_cell = format!("{{by_cell: [[{one}, {two}], [{three}, {five}], [{five}, {one}]]}}");
    let by_held = format!("{{by_held: {{0: {by_reel}, 3: {by_cell}}}}}");
    for (lands, by_cell_from) in [(&by_reel, f64::INFINITY), (&by_cell, 0.0), (&by_held, 3.0)] {
        let keys = "grid: {reels: 3, rows: 2}\nrespins: 2\nmax_spins: 2\nfinish: [{for: C, pay: reel * row * row}]";
        agrees(&held(&format!("{keys}\nlands: {lands}")), |dice| {
            let mut cells = ['C', BLANK, BLANK, BLANK, BLANK, BLANK];
            for _ in 0..2 {
                let eighths = if count(&cells, 'C') >= by_cell_from { [1, 2, 3, 5, 5, 1] } else { [1, 1, 2, 2, 5, 5] };
                for (cell, coins) in cells.chunks_mut(1).zip(eighths) {
                    respin(dice, cell, &[('C', coins), (BLANK, 8 - coins)]);
                }
            }
            cells.iter().zip([1.0, 4.0, 2.0, 8.0, 3.0, 12.0]).map(|(&cell, pay)| when(cell == 'C', pay)).sum()
        });
    }
}

#[test]
fn a_labelled_value_keeps_its_label_when_it_is_doubled() {
    let game = held(
        "
        respins: 1
        max_spins: 1
        values: {X: {1: 3, Mini: {value: 20, weight: 1}}}
        lands: {X: 1, blank: 2}
        each_spin: [{for: X, where: reel == 3, value: 2 * value}]
        finish: [{pay: total(X)}]",
    );
    let law = |worth: fn(f64, f64) -> f64| {
        let cell = |dice: &mut Dice, times| when(dice.chance(1, 3), worth(dice.table(&[(1.0, 3), (20.0, 1)]), times));
        Law::of(|dice| cell(dice, 1.0) + cell(dice, 2.0))
    };
    Run::base(&game)
        .follows(&law(|value, times| value * times))
        .gives("labels.Mini.rtp", law(|value, times| when(value == 20.0, value * times)).mean())
        .gives("labels.Mini.hits", law(|value, _| f64::from(value == 20.0)).mean());
}
