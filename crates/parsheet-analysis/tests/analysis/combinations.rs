//! Constructs that are each simple, and that change each other's meaning. Each answer is worked out by hand.

use super::*;
use crate::simulate;
use parsheet_analysis::{SessionPlan, analyze, analyze_exactly, price, session};
use parsheet_model::Ratio;
use parsheet_stats::{Method, ModeFigures};

/// Two reels of one row, each showing `A` or `B`.
fn coins(rest: &str) -> Model {
    model(&format!(
        "{{format: 1, name: T, bet: 1, grid: {{reels: 2, rows: 1}}, symbols: [A, B], reels: {{base: [A B, A B]}}, {rest}}}"
    ))
}

/// Three reels of `A B S B`, on which three `A` pay 20. Of the spins with two or more `S`, 1 in 10 has three.
fn line_game(rest: &str) -> Model {
    model(&format!(
        "{{format: 1, name: T, bet: 1, grid: {{reels: 3, rows: 1}}, symbols: [A, B, S], reels: {{base: [A B S B, A B S B, A B S B]}},
          wins: {{line: {{type: lines, lines: [[1, 1, 1]], pays: {{A: {{3: 20}}}}}}}}, {rest}}}"
    ))
}

fn derived(game: &Model, effort: f64) -> ModeFigures {
    let last = game.modes().len() - 1;
    let settings = Settings { effort, ..Settings::default() };
    analyze_exactly(&mut Engines::new(game, &settings), &[last]).unwrap().modes[0].clone()
}

/// Gives the derived and the simulated figures of the last mode.
fn both(game: &Model) -> [ModeFigures; 2] {
    let played = ask(game, |engines| simulate(engines, &[game.modes().len() - 1], 100_000).unwrap());
    [derived(game, 1.0), played.modes[0].clone()]
}

#[track_caller]
fn is_exactly(figure: &Option<Figure>, truth: f64) {
    let figure = figure.as_ref().unwrap();
    assert!(figure.method == Method::Exact && (figure.value - truth).abs() <= 1e-9 * truth, "{figure:?} for {truth}");
}

#[track_caller]
fn both_give(game: &Model, figure: impl Fn(&ModeFigures) -> &Option<Figure>, truth: f64) {
    let [derived, played] = both(game);
    is_exactly(figure(&derived), truth);
    agrees(figure(&played), &Some(Figure::exact(truth)));
}

#[track_caller]
fn is_only_simulated(game: &Model, rtp: f64) {
    let [derived, played] = both(game);
    assert!(derived.rtp.is_none() && derived.notes[0].contains("a growing pot is read"), "{derived:?}");
    agrees(&played.rtp, &Some(Figure::exact(rtp)));
}

const MEGA: &str = "stages: {base: {reels: base, each_spin: [{when: count(S) == 3, play: Mega}]}}";

#[test]
fn a_price_feeds_the_pot_that_it_buys() {
    let game = line_game(&format!(
        "jackpots: {{Mega: {{seed: 100, contribution: 3%}}}}, {MEGA}, modes: {{base: {{}}, buy: {{cost: 20, given: count(S) >= 2}}}}"
    ));
    let pricing = ask(&game, |engines| price(engines, 1, Ratio::new(96, 100).unwrap(), None, Some(10_000)).unwrap());
    is_exactly(&Some(pricing.price), 10.0 / 0.93);
    assert!(pricing.options.iter().any(|option| option.price == 11.0));
    pricing.options.into_iter().for_each(|option| is_exactly(&Some(option.rtp), 10.0 / option.price + 0.03));
}

#[test]
fn a_pot_that_given_or_round_win_reads_is_not_taken_at_its_seed() {
    // The round after a win sees 103 and wins 1 time in 10. The next sees 106, and must win.
    let must_hit = "{cost: 60, given: count(S) == 3 or (count(S) == 2 and pot(Mega) < 105)}";
    let jackpots = "jackpots: {Mega: {seed: 100, contribution: 5%}}";
    is_only_simulated(
        &line_game(&format!("{jackpots}, {MEGA}, modes: {{buy: {must_hit}}}")),
        100.0 / (1.9 * 60.0) + 0.05,
    );
    for (rule, rtp) in
        [("{when: round_win >= 10.5, pay: 100}", 2.55 + 25.0 * 0.75f64.powi(9)), ("{pay: round_win}", 5.1)]
    {
        let stages =
            format!("stages: {{base: {{reels: base, each_spin: [{{when: count(A) == 2, play: Mega}}, {rule}]}}}}");
        is_only_simulated(&coins(&format!("{}, {stages}", jackpots.replace("100", "10"))), rtp);
    }
}

#[test]
fn a_jackpot_that_is_won_several_times_in_a_round() {
    let game = line_game(
        "jackpots: {Mini: {seed: 10, contribution: 3%}}, modes: {buy: {cost: 40, play: free}},
         stages: {free: {reels: base, spins: 20, each_spin: [{when: count(S) >= 2, play: Mini}]}}",
    );
    both_give(&game, |mode| &mode.rtp, (20.0 * 20.0 / 64.0 + 3.125 * 10.0) / 40.0 + 0.03);
    is_exactly(&derived(&game, 1.0).jackpots["Mini"].mean_pot, 10.0 + 1.2 / 3.125);
}

#[test]
fn a_stage_with_two_callers_counts_the_spins_of_both() {
    // `landed` with a cluster rule has `base` followed board by board, and the first respin always fills the board.
    let game = model(
        "{format: 1, name: T, bet: 1, grid: {reels: 2, rows: 2}, symbols: [B, C], reels: {base: [C B B, C B B]},
          wins: {main: {type: cluster, pays: {B: {4: 6}}}}, stages: {
            base: {reels: base, each_spin: [{when: landed(C) >= 2, play: hold}, {play: free}]},
            free: {reels: base, each_spin: [{play: hold}]},
            hold: {type: hold_and_win, hold: [], respins: 1, lands: {C: 1}}}}",
    );
    is_exactly(&derived(&game, 1.0).stages["hold"].mean_spins, 1.0);
}

#[test]
fn a_win_that_pays_no_money_still_has_its_hits() {
    let game = coins("wins: {pair: {type: anywhere, unit: none, pays: {A: {2: 1}}}}, stages: {base: {reels: base}}");
    is_exactly(&Some(derived(&game, 1.0).stages["base"].wins["pair"].combinations[0].hits.clone()), 0.25);
}

#[test]
fn the_bound_on_what_the_cap_removes_holds_at_any_effort() {
    let game = coins(
        "max_win: 30, stages: {base: {reels: base, vars: {p: 0}, spins: 7,
            each_spin: [{when: count(A) == 2, draw: {p: {1: 4, 2.01: 3, 5.03: 1}}, pay: p}, {when: count(B) == 2, pay: 1/101}]}}",
    );
    let truth = derived(&game, 1.0).rtp_removed_by_cap.unwrap();
    let all: Vec<Figure> = (2..14).filter_map(|step| derived(&game, 0.3f64.powi(step)).rtp_removed_by_cap).collect();
    assert!(truth.value > 0.0 && all.iter().any(|figure| figure.value != truth.value), "{all:?}");
    assert!(all.iter().all(|figure| (figure.value - truth.value).abs() <= figure.error() + truth.error()), "{all:?}");
}

#[test]
fn the_cap_cuts_the_shares_of_labels_in_proportion() {
    // Two coins of 2 pay 4, which is cut to 3. A round has half a Mini, whose share is then 1.5 and no whole tick.
    let game = model(
        "{format: 1, name: T, bet: 1, max_win: 3, grid: {reels: 2, rows: 1}, symbols: [C], reels: {base: [C, C]},
          values: {C: {2: 3, Mini: {value: 2, weight: 1}}}, stages: {base: {reels: base, each_spin: [{pay: total(C)}]}}}",
    );
    both_give(&game, |mode| &mode.labels["Mini"].rtp, 0.75);
}

#[test]
fn given_also_picks_among_the_draws_before_the_spin() {
    // Of the natural spins with two `A`, 0.5 / (0.5 + 0.125) have drawn 3.
    let game = coins(
        "modes: {buy: {given: count(A) == 2}}, stages: {base: {reels: base, vars: {x: 0}, before_spin: [{draw: {x: {1: 1, 3: 1}}}],
            on_land: [{when: x == 3, for: B, become: A}], each_spin: [{pay: x}]}}",
    );
    both_give(&game, |mode| &mode.rtp, 2.6);
}

#[test]
fn a_mistake_is_one_only_if_a_round_comes_to_it_before_the_cap() {
    let topped_up =
        "stages: {base: {reels: base, spins: 4, each_spin: [{pay: count(A)}], finish: [{pay: 3 - round_win}]}}";
    both_give(&coins(&format!("max_win: 3, {topped_up}")), |mode| &mode.rtp, 3.0);
    let divides =
        "stages: {base: {reels: base, each_spin: [{when: count(A) == 2, pay: 5}, {pay: 1 / (2 - count(A))}]}}";
    both_give(&coins(&format!("max_win: 5, {divides}")), |mode| &mode.rtp, 1.875);
    let reached = coins(&format!("max_win: 6, {divides}"));
    for fault in ask(&reached, |engines| [analyze_exactly(engines, &[0]), simulate(engines, &[0], 1000)]) {
        assert!(fault.unwrap_err().message.contains("divides by zero"));
    }
}

#[test]
fn wilds_that_multiply_past_any_number_win_the_cap() {
    let game = model(
        "{format: 1, name: T, bet: 1, max_win: 20000, grid: {reels: 4, rows: 4}, symbols: [JAR, A], values: {JAR: 20},
          reels: {base: [A JAR JAR JAR, JAR*4, JAR*4, JAR*4]}, stages: {base: {reels: base}},
          wins: {cl: {type: cluster, wilds: {JAR: {multiplier: value}}, pays: {A: {5: 1}}}}}",
    );
    assert_eq!(value(&ask(&game, |engines| analyze(engines, &[0], Some(1000)).unwrap()).modes[0].rtp), 20_000.0);
}

#[test]
fn a_million_spins_are_solved_or_declined() {
    let figures = derived(&line_game("stages: {base: {reels: base, spins: 1000000}}"), 0.02);
    match &figures.rtp {
        Some(_) => is_exactly(&figures.rtp, 1e6 * 20.0 / 64.0),
        None => assert!(figures.notes[0].contains("out of exact reach"), "{:?}", figures.notes),
    }
}

#[test]
fn a_median_that_the_session_cuts_off_says_so() {
    let game = line_game("stages: {base: {reels: base}}");
    let median = |rounds: u64| {
        let plan = SessionPlan { rounds, bankroll: Ratio::whole(100), ..SessionPlan::usual(Ratio::ONE) };
        ask(&game, |engines| session(engines, 0, &plan).unwrap()).figures.median_rounds.unwrap()
    };
    let (short, long) = (median(110), median(1000));
    assert!(short.is_cut_off && short.value == 110.0 && !long.is_cut_off && long.value > 110.0, "{short:?} {long:?}");
}
