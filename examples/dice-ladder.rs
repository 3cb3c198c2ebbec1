//! A game written in Rust, with the figures, sessions and PAR sheet of any other:
//! `cargo run --release --example dice-ladder`.
//!
//! Three dice are rolled. While their sum beats the last roll's, they are rolled again, and each rung climbed pays more.

use parsheet::{CustomGame, Error, Game, Options, Round, SessionPlan};

const TERMS: &str = "
format: 1
name: Dice Ladder
game: custom
bet: 10
max_win: 200
labels: [Ladder, Triple]
modes:
  base: {}
  head_start: {cost: 2.6}
";

const PAYS: [u64; 7] = [0, 10, 30, 80, 250, 800, 2000];

struct DiceLadder {
    /// In credits, by the rungs climbed; the last holds.
    pays: [u64; 7],
}

impl CustomGame for DiceLadder {
    fn play(&self, round: &mut Round) {
        let roll = |round: &mut Round| [(); 3].map(|()| 1 + round.below(6));
        let mut to_beat: u64 = if round.mode() == "head_start" { 6 } else { roll(round).iter().sum() };
        let mut rungs = 0;
        loop {
            let dice = roll(round);
            if dice[0] == dice[1] && dice[1] == dice[2] {
                round.pay_as("Triple", 20);
            }
            if dice.iter().sum::<u64>() <= to_beat {
                break;
            }
            (to_beat, rungs) = (dice.iter().sum(), rungs + 1);
        }
        round.pay_as("Ladder", self.pays[rungs.min(self.pays.len() - 1)]);
    }
}

fn game() -> Result<Game, Error> {
    Game::custom(TERMS, DiceLadder { pays: PAYS })
}

fn main() -> Result<(), Error> {
    let game = game()?;
    let options = Options::new().rounds(20_000_000);
    println!("{}\n", game.report("target/dice-ladder", &options)?);
    println!("{}", game.session(&SessionPlan::new(200), &options)?);
    Ok(())
}

#[test]
fn it_returns_what_its_rules_say() {
    // In credits, by the sum to beat and the rungs climbed. The cap takes too little to show.
    let mut worth = [[0.0; 20]; 19];
    let sums = || (0..216).map(|dice| 3 + dice % 6 + dice / 6 % 6 + dice / 36);
    for (to_beat, rungs) in (3..=18).rev().flat_map(|to_beat| (0..19).map(move |rungs| (to_beat, rungs))) {
        let after = |sum: usize| if sum > to_beat { worth[sum][rungs + 1] } else { PAYS[rungs.min(6)] as f64 };
        worth[to_beat][rungs] = 20.0 / 36.0 + sums().map(after).sum::<f64>() / 216.0;
    }
    let answer = game().unwrap().simulate(&Options::new().rounds(400_000)).unwrap();
    let rtp = answer.figure(&["modes", "base", "rtp"]).unwrap();
    assert!((rtp.value - sums().map(|sum| worth[sum][0]).sum::<f64>() / 2160.0).abs() < 4.0 * rtp.error, "{rtp:?}");
}
