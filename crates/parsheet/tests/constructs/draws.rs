//! Rules that draw, take, repeat and nest.

use crate::oracle::{Board, Dice, when};
use crate::{agrees, slot};

#[test]
fn chance_is_drawn_after_when_and_once_for_the_whole_rule() {
    let game = slot(
        2,
        "
        stages:
          base:
            reels: base
            each_spin:
              - {when: count(A) >= 1, chance: 1 / count(A), pay: 5}
              - {chance: 25%, for: B, pay: 3}
              - {chance: 1/3, repeat: 2, pay: 1}",
    );
    agrees(&game, |dice| {
        let board = Board::spin(dice, 2);
        let aces = board.count("A") as u32;
        when(aces >= 1 && dice.chance(1, aces), 5.0)
            + when(dice.chance(1, 4), 3.0 * board.count("B"))
            + when(dice.chance(1, 3), 2.0)
    });
}

#[test]
fn take_draws_without_replacement_and_taken_counts_the_piece_itself() {
    let game = slot(
        1,
        "
        tables: {prizes: {1: 3, 5: 2, 20: 2}}
        stages:
          base: {reels: base, each_spin: [{when: count(C) >= 1, play: picks}]}
          picks:
            type: bonus
            spins: 7
            vars: {prize: 0}
            each_spin:
              - take: {prize: prizes}
              - {when: taken(prize) == 2, pay: prize * spin, end: true}",
    );
    agrees(&game, |dice| {
        if Board::spin(dice, 1).count("C") == 0.0 {
            return 0.0;
        }
        let (mut deck, mut seen) = (vec![1, 1, 1, 5, 5, 20, 20], Vec::new());
        loop {
            let prize = dice.take(&mut deck);
            if seen.contains(&prize) {
                return (prize * (seen.len() + 1)) as f64;
            }
            seen.push(prize);
        }
    });
}

#[test]
fn rules_that_name_one_table_share_a_deck_that_is_full_in_each_visit() {
    let game = slot(
        1,
        "
        tables: {prizes: {1: 2, 7: 1}}
        stages:
          base: {reels: base, each_spin: [{play: picks}, {play: picks}]}
          picks:
            type: bonus
            vars: {x: 0, y: 0}
            each_spin: [{take: {x: prizes}}, {take: {y: prizes}, pay: x * y}]",
    );
    let visit = |dice: &mut Dice| {
        let mut deck = vec![1.0, 1.0, 7.0];
        dice.take(&mut deck) * dice.take(&mut deck)
    };
    agrees(&game, |dice| visit(dice) + visit(dice));
}

#[test]
fn repeat_draws_afresh_on_each_turn_and_may_have_none() {
    let game = slot(
        1,
        "
        stages:
          base:
            reels: base
            vars: {x: 0, sum: 0}
            each_spin:
              - {repeat: count(A), draw: {x: {1: 3, 4: 1}}, set: {sum: sum + x}}
              - pay: sum * sum",
    );
    agrees(&game, |dice| {
        let aces = Board::spin(dice, 1).find("A");
        aces.iter().map(|_| dice.table(&[(1.0, 3), (4.0, 1)])).sum::<f64>().powi(2)
    });
}

#[test]
fn do_runs_its_rules_in_order_with_the_same_cell_in_hand() {
    let game = slot(
        2,
        "
        stages:
          base:
            reels: base
            vars: {seen: 0}
            each_spin:
              - for: B
                set: {seen: seen + 1}
                do:
                  - {when: row == 2, pay: 10 * seen}
                  - {chance: 1/2, pay: reel}",
    );
    agrees(&game, |dice| {
        let places = Board::spin(dice, 2).find("B");
        let pay = |((reel, row), seen): ((usize, usize), u32)| {
            when(row == 1, f64::from(10 * seen)) + when(dice.chance(1, 2), (reel + 1) as f64)
        };
        places.into_iter().zip(1..).map(pay).sum()
    });
}
