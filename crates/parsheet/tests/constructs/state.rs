//! State between rounds, and progressive jackpots.

use crate::oracle::{Board, Dice, Law, outcomes, step, when};
use crate::{BET, Run, slot};
use parsheet::{Game, Options};

/// A game whose state is a number from 0, where it is reset.
struct Chain {
    /// For each state, every round from it: its chance, its win over its cost, and the state that it leaves.
    rounds: Vec<Vec<(f64, (f64, usize))>>,
}

/// Far more than these small chains need to settle.
const SWEEPS: usize = 500;

impl Chain {
    fn new(states: usize, round: impl Fn(&mut Dice, usize) -> (f64, usize)) -> Chain {
        Chain { rounds: (0..states).map(|state| outcomes(|dice| round(dice, state))).collect() }
    }

    /// For each state, the mean of something of its round's win and next state.
    fn expect(&self, of: impl Fn(f64, usize) -> f64) -> Vec<f64> {
        let mean = |rounds: &Vec<(f64, (f64, usize))>| rounds.iter().map(|&(p, (win, next))| p * of(win, next)).sum();
        self.rounds.iter().map(mean).collect()
    }

    /// The long-run mean of something of the state: wherever play starts, it comes to this.
    fn long_run(&self, of_state: Vec<f64>) -> f64 {
        (0..SWEEPS).fold(of_state, |ahead, _| self.expect(|_, next| ahead[next]))[0]
    }

    fn share(&self, holds: impl Fn(usize) -> bool) -> f64 {
        self.long_run((0..self.rounds.len()).map(|state| f64::from(holds(state))).collect())
    }

    fn rtps(&self) -> Vec<f64> {
        self.expect(|win, _| win)
    }

    /// In costs. The player leaves, or pays for a round and is then as well off as its next state makes them.
    fn advantages(&self) -> Vec<f64> {
        (0..SWEEPS).fold(vec![0.0; self.rounds.len()], |ahead, _| {
            self.expect(|win, next| win - 1.0 + ahead[next]).into_iter().map(|profit| profit.max(0.0)).collect()
        })
    }

    #[track_caller]
    fn holds_for(&self, run: &Run) {
        let (rtps, squares) = (self.rtps(), self.expect(|win, _| win * win));
        let rtp = self.long_run(rtps.clone());
        run.gives("rtp", rtp)
            .solves("state.reset_rtp", rtps[0])
            .solves("state.reset_std_dev", (squares[0] - rtps[0].powi(2)).sqrt())
            .solves("state.best_rtp", rtps.iter().copied().fold(0.0, f64::max))
            .solves("std_dev", (self.long_run(squares) - rtp * rtp).sqrt());
    }
}

fn meter() -> Game {
    slot(
        1,
        "
        state: {gems: 0}
        wins: {scatter: {type: anywhere, pays: {A: {2: 2}}}}
        stages:
          base:
            reels: base
            each_spin:
              - set: {gems: gems + count(C)}
              - {when: gems >= 5, set: {gems: 0}, pay: 6}
        modes: {base: {}, dear: {cost: 1.5}}",
    )
}

fn meter_chain(cost: f64) -> Chain {
    Chain::new(5, |dice, gems| {
        let board = Board::spin(dice, 1);
        let (win, gems) = (step(&[(2, 2)], board.count("A")) / BET, gems + board.find("C").len());
        if gems >= 5 { ((win + 6.0) / cost, 0) } else { (win / cost, gems) }
    })
}

#[test]
fn a_meter_has_a_long_run_a_reset_and_a_best_return() {
    meter_chain(1.0).holds_for(&Run::base(&meter()));
    meter_chain(1.5).holds_for(&Run::new(&meter(), "dear", Options::new()));
}

#[test]
fn a_states_advantage_is_the_profit_in_bets_of_leaving_at_the_best_time() {
    for (mode, cost) in [("base", 1.0), ("dear", 1.5)] {
        let (run, chain) = (Run::new(&meter(), mode, Options::new()), meter_chain(cost));
        let (rtps, advantages) = (chain.rtps(), chain.advantages());
        // Otherwise looking just one round ahead would pass.
        assert!(rtps.iter().zip(&advantages).any(|(&rtp, &advantage)| rtp < 1.0 && advantage > 0.0));
        for gems in 0..5 {
            run.solves(&format!("state.states.{gems}.share"), chain.share(|state| state == gems))
                .solves(&format!("state.states.{gems}.rtp"), rtps[gems])
                .solves(&format!("state.states.{gems}.advantage"), cost * advantages[gems]);
        }
        run.solves("state.beatable_share", chain.share(|state| advantages[state] > 0.0));
    }
}

#[test]
fn a_called_stage_reads_and_changes_the_state() {
    let game = slot(
        1,
        "
        state: {level: 1}
        wins: {scatter: {type: anywhere, pays: {A: {2: 2}}}}
        stages:
          base: {reels: base, multiplier: level, each_spin: [{when: count(C) >= 1, play: bonus}, {pay: level / 10}]}
          bonus:
            type: bonus
            spins: 2
            each_spin:
              - {chance: 1/3, set: {level: level + 1}}
              - {when: level == 4, set: {level: 1}, pay: 3 * spin}",
    );
    let chain = Chain::new(3, |dice, state| {
        let (board, mut level) = (Board::spin(dice, 1), state + 1);
        let mut win = level as f64 * step(&[(2, 2)], board.count("A")) / BET;
        if board.count("C") >= 1.0 {
            for spin in [1.0, 2.0] {
                level += usize::from(dice.chance(1, 3));
                if level == 4 {
                    (level, win) = (1, win + 3.0 * spin);
                }
            }
        }
        (win + level as f64 / 10.0, level - 1)
    });
    chain.holds_for(&Run::base(&game));
}

#[track_caller]
fn capped_meter_agrees(cap: f64) {
    let yaml = "
        state: {gems: 0}
        wins: {scatter: {type: anywhere, pays: {A: {1: 4, 2: 10}}}}
        stages:
          base:
            reels: base
            each_spin:
              - set: {gems: gems + count(C) + count(A)}
              - {when: gems >= 3, set: {gems: 0}, pay: 4}
        max_win:";
    let chain = Chain::new(3, |dice, gems| {
        let board = Board::spin(dice, 1);
        let (win, more) = (step(&[(1, 4), (2, 10)], board.count("A")) / BET, board.find("AC").len());
        match gems + more {
            // The win rules reached the cap, so no rule ran.
            _ if win >= cap => (cap, gems),
            3.. => ((win + 4.0).min(cap), 0),
            gems => (win, gems),
        }
    });
    chain.holds_for(&Run::base(&slot(1, &format!("{yaml} {cap}"))));
}

#[test]
fn a_pay_that_reaches_the_cap_leaves_the_changes_made_before_it() {
    capped_meter_agrees(5.5);
}

#[test]
fn a_spins_win_that_reaches_the_cap_leaves_the_state_unchanged() {
    capped_meter_agrees(5.0);
}

fn progressive(outside_cap: bool, cap: &str) -> Game {
    slot(
        1,
        &format!(
            "
            {cap}
            jackpots: {{Mega: {{seed: 2, contribution: 5%, outside_cap: {outside_cap}}}}}
            stages:
              base:
                reels: base
                each_spin:
                  - {{when: count(C) >= 2, play: Mega}}
                  - pay: count(C) / 2 + count(A) * count(A) / 4
            modes: {{base: {{}}, dear: {{cost: 2}}}}"
        ),
    )
}

#[track_caller]
fn progressive_agrees(game: &Game, cap: f64) {
    let chance = Law::of(|dice| f64::from(Board::spin(dice, 1).count("C") >= 2.0)).mean();
    let rest = Law::of(|dice| {
        let board = Board::spin(dice, 1);
        (board.count("C") / 2.0 + board.count("A").powi(2) / 4.0).min(cap)
    })
    .mean();
    for (mode, cost) in [("base", 1.0), ("dear", 2.0)] {
        // Every contribution is won in the end, and 1 / chance rounds pay into each pot.
        let jackpot = chance * 2.0 / cost + 0.05;
        Run::new(game, mode, Options::new())
            .gives("rtp", rest / cost + jackpot)
            .gives("labels.Mega.rtp", jackpot)
            .gives("stages.Mega.visits", chance)
            .solves("state.reset_rtp", (rest + chance * 2.0) / cost)
            .solves("jackpots.Mega.mean_pot", 2.0 + 0.05 * cost / chance)
            .solves("jackpots.Mega.break_even_pot", (cost - rest) / chance);
    }
}

#[test]
fn a_progressive_returns_its_seed_and_every_contribution() {
    progressive_agrees(&progressive(false, ""), f64::INFINITY);
}

#[test]
fn a_pot_outside_the_cap_is_neither_cut_nor_counted_towards_it() {
    progressive_agrees(&progressive(true, "max_win: 1.25"), 1.25);
}

#[test]
fn a_pot_inside_the_cap_is_cut() {
    // The seed is over the cap, so the pot's size doesn't matter. The docs promise no exact figure here.
    let law = Law::of(|dice| {
        let board = Board::spin(dice, 1);
        (when(board.count("C") >= 2.0, 2.0) + board.count("C") / 2.0 + board.count("A").powi(2) / 4.0).min(1.5)
    });
    Run::base(&progressive(false, "max_win: 1.5")).plays("rtp", law.mean());
}

#[test]
fn round_win_leaves_out_a_pot_outside_the_cap() {
    let game = slot(
        1,
        "
        max_win: 100
        jackpots: {Mega: {seed: 6, contribution: 5%, outside_cap: true}}
        stages:
          base: {reels: base, each_spin: [{pay: count(A)}, {chance: 1/4, play: Mega}, {pay: round_win}]}",
    );
    Run::base(&game).gives("rtp", 2.0 * Law::of(|dice| Board::spin(dice, 1).count("A")).mean() + 6.0 / 4.0 + 0.05);
}

#[test]
fn a_rule_reads_the_pot_as_it_stands() {
    let game = slot(
        1,
        "
        jackpots: {Mega: {seed: 2, contribution: 25%}}
        stages: {base: {reels: base, each_spin: [{chance: 'if(pot(Mega) >= 3, 1, 1/5)', play: Mega}]}}",
    );
    // The state is the rounds that have paid in, less the one that won the last pot.
    let chain = Chain::new(4, |dice, state| {
        let pot = 2.0 + 0.25 * (state + 1) as f64;
        if pot >= 3.0 || dice.chance(1, 5) { (pot, 0) } else { (0.0, state + 1) }
    });
    Run::base(&game).plays("rtp", chain.long_run(chain.rtps()));
}
