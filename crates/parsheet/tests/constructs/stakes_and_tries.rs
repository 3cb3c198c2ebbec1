//! What a stage hands back, stakes in mid-round, visits that must pay a minimum, and a cap for each mode.

use crate::oracle::{Dice, Law, when};
use crate::{Run, agrees, slot_on};
use parsheet::Options;

#[test]
fn a_played_stage_hands_its_variables_back() {
    let game = slot_on(
        &["AB"],
        1,
        "
        stages:
          base:
            reels: base
            vars: {found: 0}
            each_spin:
              - {play: second, returns: {found: seen}}
              - {pay: found * (1 + 2 * count(A))}
          second: {reels: base, spins: 2, vars: {seen: 0}, each_spin: [{set: {seen: seen + count(B)}}]}",
    );
    agrees(&game, |dice| (1.0 + 2.0 * dice.below(2) as f64) * (dice.below(2) + dice.below(2)) as f64);
}

#[test]
fn a_stake_counts_in_the_denominator_of_the_rtp() {
    let game = slot_on(
        &["ABBB"],
        1,
        "
        modes: {base: {cost: 2}}
        stages:
          base: {reels: base, each_spin: [{when: count(A) > 0, pay: 4}, {when: count(B) > 0, stake: 3, play: extra}]}
          extra: {reels: base, each_spin: [{pay: 10 * count(A), label: Extra}]}",
    );
    let (stake, of_extra) = (2.0 + 3.0 * 0.75, 0.75 * 2.5);
    Run::base(&game)
        .gives("mean_stake", stake)
        .gives("rtp", (1.0 + of_extra) / stake)
        .gives("labels.Extra.rtp", of_extra / stake);
    let sheet = game.report(tempfile::tempdir().unwrap().path(), &Options::new().rounds(20_000).threads(1)).unwrap();
    assert!(sheet.passed());
    assert!((sheet.figure(&["modes", "base", "rtp"]).unwrap().value - (1.0 + of_extra) / stake).abs() < 1e-12);
}

#[test]
fn a_stake_that_the_cap_comes_before_is_not_made() {
    let game = slot_on(
        &["AB"],
        1,
        "
        max_win: 5
        stages: {base: {reels: base, each_spin: [{pay: 9 * count(A)}, {stake: 4, pay: 1}]}}",
    );
    Run::base(&game).gives("mean_stake", 3.0).gives("rtp", 3.0 / 3.0);
}

#[test]
fn a_visit_is_played_again_until_it_pays_its_minimum() {
    let game = |cap: &str| {
        slot_on(
            &["AB"],
            1,
            &format!(
                "
            {cap}
            stages:
              base: {{reels: base, each_spin: [{{pay: count(B), play: free}}]}}
              free: {{reels: base, spins: 3, min_win: 3, each_spin: [{{pay: spin * count(A)}}]}}"
            ),
        )
    };
    let round = |dice: &mut Dice, cap: f64| {
        let free: f64 = [1.0, 2.0, 3.0].map(|spin| when(dice.chance(1, 2), spin)).iter().sum();
        (free >= 3.0).then_some(cap.min(free + dice.below(2) as f64))
    };
    Run::base(&game("")).follows(&Law::given(|dice| round(dice, 99.0))).gives("stages.free.visits", 1.0);
    Run::base(&game("max_win: 5")).follows(&Law::given(|dice| round(dice, 5.0)));
}

#[test]
fn a_mode_has_a_cap_of_its_own() {
    let game = slot_on(
        &["AB"],
        1,
        "
        max_win: 6
        modes: {base: {}, high: {max_win: 8}, low: {max_win: 2}}
        stages: {base: {reels: base, each_spin: [{pay: 10 * count(A)}]}}",
    );
    for (mode, cap) in [("base", 6.0), ("high", 8.0), ("low", 2.0)] {
        Run::new(&game, mode, Options::new()).gives("rtp", cap / 2.0).gives("max_win", cap);
    }
}
