//! The player's choices, and the best and worst ways to make them.

use crate::oracle::{Board, Dice, Law, when};
use crate::{BET, Run, slot};
use parsheet::{Game, Options};

/// Neither option is always the better: `wild` is worth 3 for each `A` that shows, and `steady` 2.
fn package(cap: &str) -> Game {
    let yaml = "
        stages:
          base:
            reels: base
            each_spin:
              - when: count(C) >= 1
                choose: package
                options:
                  steady: [{play: free, spins: 4, with: {prize: 2}}]
                  wild: [{play: free, spins: 1, with: {prize: 12 * count(A)}}]
          free: {type: bonus, vars: {prize: 0}, each_spin: [{chance: 1/4, pay: prize}]}
        strategies:
          cautious: {package: steady}
          bold: {package: wild}
          undecided: {package: random}
          fussy: {package: {steady: count(B) >= 1, wild: otherwise}}
          lucky: {package: {wild: count(C) >= 2, steady: otherwise}}
        ";
    slot(1, &format!("{yaml}{cap}"))
}

type GoesWild = fn(&mut Dice, &Board) -> bool;

const STRATEGIES: [(&str, GoesWild); 5] = [
    ("cautious", |_, _| false),
    ("bold", |_, _| true),
    ("undecided", |dice, _| dice.chance(1, 2)),
    ("fussy", |_, board| board.count("B") == 0.0),
    ("lucky", |_, board| board.count("C") >= 2.0),
];

fn package_law(goes_wild: GoesWild, cap: f64) -> Law {
    Law::of(|dice| {
        let board = Board::spin(dice, 1);
        if board.count("C") == 0.0 {
            return 0.0;
        }
        let (spins, prize) = if goes_wild(dice, &board) { (1, 12.0 * board.count("A")) } else { (4, 2.0) };
        (0..spins).map(|_| when(dice.chance(1, 4), prize)).sum::<f64>().min(cap)
    })
}

#[test]
fn the_figures_are_those_of_the_first_strategy_or_of_the_one_named() {
    let game = package("");
    Run::base(&game).follows(&package_law(STRATEGIES[0].1, f64::INFINITY));
    for (name, goes_wild) in STRATEGIES {
        Run::new(&game, "base", Options::new().strategy(name)).follows(&package_law(goes_wild, f64::INFINITY));
    }
}

#[test]
fn every_strategy_is_listed_with_its_figures_after_the_cap() {
    let run = Run::base(&package("max_win: 7"));
    for (name, goes_wild) in STRATEGIES {
        let law = package_law(goes_wild, 7.0);
        run.solves(&format!("choices.strategies.{name}.rtp"), law.mean())
            .solves(&format!("choices.strategies.{name}.hit_rate"), law.hit_rate())
            .solves(&format!("choices.strategies.{name}.std_dev"), law.std_dev());
    }
}

#[test]
fn the_best_and_worst_players_choose_by_the_board() {
    let best = package_law(|_, board| board.count("A") >= 1.0, f64::INFINITY).mean();
    let worst = package_law(|_, board| board.count("A") == 0.0, f64::INFINITY).mean();
    for cap in ["", "max_win: 1000"] {
        Run::base(&package(cap)).solves("choices.best_rtp", best).solves("choices.worst_rtp", worst);
    }
    // The first strategy can't reach this cap, but another way to choose can.
    let run = Run::base(&package("max_win: 10"));
    run.solves("choices.best_rtp_uncapped", best).solves("choices.worst_rtp_uncapped", worst);
    assert_eq!(run.solved.figure(&run.keys("choices.best_rtp")), None);
}

#[test]
fn the_first_option_whose_test_holds_is_taken() {
    let game = slot(
        1,
        "
        stages:
          base:
            reels: base
            each_spin: [{choose: door, options: {red: [{pay: 1}], green: [{pay: 4}], blue: [{pay: 9}]}}]
        strategies:
          tested: {door: {blue: count(A) >= 2, red: count(A) >= 1, green: otherwise}}
          undecided: {door: random}",
    );
    Run::base(&game)
        .follows(&Law::of(|dice| [4.0, 1.0, 9.0, 9.0][Board::spin(dice, 1).find("A").len()]))
        .solves("choices.strategies.undecided.rtp", 14.0 / 3.0);
}

#[test]
fn the_best_gambler_takes_a_bad_step_to_reach_a_good_one() {
    let game = slot(
        1,
        "
        wins: {scatter: {type: anywhere, pays: {A: {1: 2, 2: 8, 3: 40}}}}
        stages:
          base: {reels: base, credit_wins: false, each_spin: [{when: win > 0, play: gamble, with: {stake: win}}]}
          gamble:
            type: bonus
            spins: 3
            vars: {stake: 0, card: 0}
            each_spin:
              - choose: gamble
                options:
                  collect: [{end: true}]
                  risk:
                    - draw: {card: {1: 1, 2: 1, 3: 1, 4: 1, 5: 1}}
                    - set: {stake: 'if(card <= nth(spin, 2, 4, 1), 2 * stake + 1, 0)'}
                    - {when: stake == 0, end: true}
            finish: [{pay: stake}]
        strategies:
          once: {gamble: {risk: spin == 1, collect: otherwise}}
          never: {gamble: collect}
          always: {gamble: risk}",
    );
    const ODDS: [f64; 3] = [0.4, 0.8, 0.2];
    fn worth(stake: f64, odds: &[f64], choose: fn(f64, f64) -> f64) -> f64 {
        let [odds, later @ ..] = odds else { return stake };
        choose(stake, odds * worth(2.0 * stake + 1.0, later, choose))
    }
    let stake = |dice: &mut Dice| [0.0, 2.0, 8.0, 40.0][Board::spin(dice, 1).find("A").len()] / BET;
    let rtp = |choose| Law::of(stake).expect(|stake| when(stake > 0.0, worth(stake, &ODDS, choose)));
    let once = Law::of(|dice| {
        let stake = stake(dice);
        when(stake > 0.0 && dice.chance(2, 5), 2.0 * stake + 1.0)
    });
    let (never, always) = (rtp(|collect, _| collect), rtp(|_, risk| risk));
    assert!(rtp(f64::max) > once.mean().max(never).max(always));
    Run::base(&game)
        .follows(&once)
        .solves("choices.strategies.never.rtp", never)
        .solves("choices.strategies.always.rtp", always)
        .solves("choices.best_rtp", rtp(f64::max))
        .solves("choices.worst_rtp", rtp(f64::min));
}

#[test]
fn the_best_player_sees_a_card_drawn_before_the_choice_but_not_one_drawn_after() {
    let (draw, choose) =
        ("{draw: {card: {0: 3, 1: 1}}}", "{choose: call, options: {low: [], high: [{set: {call: 1}}]}}");
    for (rules, best, worst) in [(format!("{draw}, {choose}"), 1.0, 0.0), (format!("{choose}, {draw}"), 0.75, 0.25)] {
        let stage = format!("vars: {{card: 0, call: 0}}, each_spin: [{rules}, {{when: card == call, pay: 1}}]");
        let game = slot(1, &format!("stages: {{base: {{reels: base, {stage}}}}}\nstrategies: {{up: {{call: high}}}}"));
        Run::base(&game).gives("rtp", 0.25).solves("choices.best_rtp", best).solves("choices.worst_rtp", worst);
    }
}
