//! Games whose round is written in Rust.

use crate::Run;
use crate::oracle::{Law, when};
use parsheet::{CustomGame, Game, Options, Round};

/// A die pays its face in credits. A six, or in the mode `boost` a five too, also spins a wheel.
struct DieAndWheel;

impl CustomGame for DieAndWheel {
    fn play(&self, round: &mut Round) {
        let face = round.below(6) + 1;
        round.pay(face);
        if face >= if round.mode() == "boost" { 5 } else { 6 } {
            let prize = [10, 999, 50][round.pick(&[3, 0, 1])];
            round.pay_as("Wheel", prize);
        }
    }
}

fn custom(keys: &str, game: impl CustomGame) -> Game {
    Game::custom(&format!("format: 1\nname: Test\ngame: custom\nbet: 4\n{keys}"), game).unwrap()
}

/// The law of something of the die's pay and the wheel's, both in bets.
fn die_and_wheel(least: usize, of: impl Fn(f64, f64) -> f64) -> Law {
    Law::of(|dice| {
        let face = dice.below(6) + 1;
        of(face as f64 / 4.0, when(face >= least, dice.table(&[(10.0, 3), (50.0, 1)])) / 4.0)
    })
}

#[test]
fn a_custom_game_is_solved_and_played_in_bets() {
    Run::base(&custom("labels: [Wheel]", DieAndWheel)).follows(&die_and_wheel(6, |die, wheel| die + wheel));
}

#[test]
fn a_custom_label_has_its_own_return_and_hits() {
    Run::base(&custom("labels: [Unused, Wheel]", DieAndWheel))
        .gives("labels.Wheel.rtp", die_and_wheel(6, |_, wheel| wheel).mean())
        .gives("labels.Wheel.hits", 1.0 / 6.0);
}

#[test]
fn a_custom_round_knows_its_mode_and_is_set_against_its_cost() {
    let game = custom("labels: [Wheel]\nmodes: {base: {}, boost: {cost: 2.5}}", DieAndWheel);
    Run::base(&game).follows(&die_and_wheel(6, |die, wheel| die + wheel));
    Run::new(&game, "boost", Options::new()).follows(&die_and_wheel(5, |die, wheel| (die + wheel) / 2.5));
}

#[test]
fn the_cap_cuts_the_custom_pay_that_reaches_it() {
    Run::base(&custom("labels: [Wheel]\nmax_win: 5", DieAndWheel))
        .follows(&die_and_wheel(6, |die, wheel| (die + wheel).min(5.0)))
        .gives("labels.Wheel.rtp", die_and_wheel(6, |die, wheel| wheel.min(5.0 - die)).mean())
        .gives("cap_probability", 1.0 / 24.0)
        .solves("rtp_uncapped", die_and_wheel(6, |die, wheel| die + wheel).mean());
}

/// Pays a bet for each head until the first tail, so only the cap bounds it.
struct Streak;

impl CustomGame for Streak {
    fn play(&self, round: &mut Round) {
        while !round.is_over() && round.below(2) == 1 {
            round.pay(4);
        }
    }
}

#[test]
fn a_custom_round_without_an_end_is_solved_if_it_stops_at_the_cap() {
    Run::base(&custom("max_win: 3", Streak)).gives("rtp", 0.5 + 0.25 + 0.125).gives("cap_probability", 0.125);
}

#[test]
fn a_label_that_the_model_does_not_list_is_an_error() {
    let (game, options) = (custom("labels: [Other]", DieAndWheel), Options::new().threads(1).rounds(1000));
    for result in [game.analyze(&options), game.simulate(&options), game.check(&options)] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains("`Wheel` is not among the model's `labels`"), "{message}");
    }
}
