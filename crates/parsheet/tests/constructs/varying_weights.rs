//! Reel sets and weights that depend on variables.

use crate::oracle::when;
use crate::{agrees, model, slot_on};

#[test]
fn a_formula_chooses_the_reel_set_of_each_spin() {
    let game = |reels: &str| {
        model(&format!(
            "
            grid: {{reels: 1, rows: 1}}
            reels: {{poor: [A B B B], rich: [A B]}}
            stages:
              base:
                reels: {reels}
                spins: 2
                vars: {{level: 0}}
                each_spin: [{{set: {{level: level + count(A)}}, pay: count(A)}}]"
        ))
    };
    agrees(&game("if(level > 0, rich, poor)"), |dice| {
        let first = dice.chance(1, 4);
        when(first, 1.0) + when(dice.chance(1, if first { 2 } else { 4 }), 1.0)
    });
    agrees(&game("{poor: 1, rich: 3 * level}"), |dice| {
        let first = dice.chance(1, 4);
        let is_rich = first && dice.chance(3, 4);
        when(first, 1.0) + when(dice.chance(1, if is_rich { 2 } else { 4 }), 1.0)
    });
}

#[test]
fn landing_odds_are_worked_out_before_each_respin() {
    let game = slot_on(
        &["A", "A"],
        1,
        "
        values: {C: 1}
        stages:
          base: {reels: base, each_spin: [{play: hold, with: {g: 2}}]}
          hold:
            type: hold_and_win
            hold: [C]
            respins: 1
            vars: {g: 0}
            lands: {C: g / 2 + 2 * count(C), blank: 2}
            finish: [{pay: total(C)}]",
    );
    agrees(&game, |dice| match u8::from(dice.chance(1, 3)) + u8::from(dice.chance(1, 3)) {
        1 => 1.0 + when(dice.chance(3, 5), 1.0),
        landed => landed.into(),
    });
}

#[test]
fn a_draw_and_a_become_may_have_weights_that_vary() {
    let game = slot_on(
        &["A", "A"],
        1,
        "
        stages:
          base:
            reels: base
            vars: {x: 0}
            each_spin:
              - {for: A, become: {B: reel, K: 1}}
              - {draw: {x: {5: count(B), 1: 1}}, pay: x}",
    );
    agrees(&game, |dice| {
        let shown = u32::from(dice.chance(1, 2)) + u32::from(dice.chance(2, 3));
        dice.table(&[(5.0, shown), (1.0, 1)])
    });
}
