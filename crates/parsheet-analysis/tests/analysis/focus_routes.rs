//! Games in which the event can come about in several ways. Each truth is worked out by hand.

use super::*;
use parsheet_analysis::FocusRun;

const HEAD: &str = "format: 1
name: Routes
bet: 1
grid: {reels: 3, rows: 1}
symbols: [A, B, S]
reels: {base: {cells: {A: 1, S: 2, B: 47}}}
";
/// The chances of three `A`, of three `S`, and of at least two `A`, in one spin of those reels.
const AAA: f64 = 8e-6;
const SSS: f64 = 6.4e-5;
const TWO_A: f64 = 0.001184;

const TWO_ROUTES: &str = "
max_win: 1000
stages:
  base:
    reels: base
    each_spin: [{when: count(A) == 3, chance: 1/10, play: prize}, {when: count(S) == 3, play: free}]
  free: {reels: base, spins: 5, each_spin: [{when: count(A) >= 2, play: prize}]}
  prize: {type: bonus, each_spin: [{pay: 1000, label: Grand}]}";

fn focus(game: &Model, event: &str, precision: f64, seed: u64) -> FocusRun {
    let settings = Settings { seed, ..Settings::default() };
    parsheet_analysis::focus(&Engines::new(game, &settings), &[0], event, precision, 5_000_000)
        .unwrap()
        .modes
        .swap_remove_index(0)
        .unwrap()
        .1
}

fn may_be_low(run: &FocusRun) -> bool {
    run.figures.notes.iter().any(|note| note.contains("may be low"))
}

/// Holds the rate at which the 95% intervals cover the truth, which is the label's RTP or the chance of the cap.
#[track_caller]
fn covers(rules: &str, event: &str, truth: f64) {
    let game = model(&format!("{HEAD}{rules}"));
    let seeds = std::env::var("FOCUS_SEEDS").map_or(10, |count| count.parse().unwrap());
    let mut misses = Vec::new();
    for seed in 1..=seeds {
        let run = focus(&game, event, 0.05, seed);
        assert!(run.converged && !may_be_low(&run), "seed {seed}: {run:?}");
        let figure = run.figures.labels.get(event).map_or(&run.figures.cap_probability, |label| &label.rtp);
        misses.push((value(figure) - truth) / figure.as_ref().unwrap().error());
    }
    let covered = misses.iter().filter(|miss| miss.abs() <= 1.96).count() as u64;
    let bias = misses.iter().sum::<f64>() / (seeds as f64).sqrt();
    println!("{covered} of {seeds} intervals cover the truth");
    assert!(parsheet_stats::significance::binomial(covered, seeds, 0.95) > 0.001 && bias.abs() < 3.5, "{misses:.1?}");
}

#[test]
fn a_label_and_a_cap_that_two_stages_lead_to() {
    let truth = AAA / 10.0 + SSS * (1.0 - (1.0 - TWO_A).powi(5));
    covers(TWO_ROUTES, "Grand", 1000.0 * truth);
    covers(TWO_ROUTES, "max_win", truth);
}

#[test]
fn each_branch_of_a_condition() {
    let rules = "stages: {base: {reels: base, vars: {x: 0}, each_spin: [{draw: {x: {0: 9999, 1: 1}}},
        {when: count(A) == 3 or x == 1 and count(S) >= 1, pay: 1, label: Grand}]}}";
    covers(rules, "Grand", AAA + 1e-4 * (1.0 - 0.96f64.powi(3)));
}

#[test]
fn each_rule_that_sets_a_variable_or_the_state() {
    let rules = "
state: {key: 0}
stages:
  base:
    reels: base
    each_spin:
      - {when: count(A) == 3, set: {key: 1}}
      - {when: count(S) == 3, play: side}
      - {when: key == 1, pay: 1, label: Grand}
  side: {type: bonus, each_spin: [{chance: 1/8, set: {key: 1}}]}";
    covers(rules, "Grand", AAA + SSS / 8.0);
    let run = focus(&model(&format!("{HEAD}{rules}")), "Grand", 0.1, 1);
    assert!(run.figures.notes.iter().any(|note| note.contains("from a reset") && note.contains("`analyze`")));
}

#[test]
fn a_rarer_route_that_pays_far_more() {
    let rules = "stages: {base: {reels: base, each_spin: [{when: count(S) >= 1, pay: 1, label: Grand},
        {when: count(A) == 3, chance: 1/100, pay: 1000000, label: Grand}]}}";
    covers(rules, "Grand", 1.0 - 0.96f64.powi(3) + AAA * 1e4);
}

#[test]
fn each_entry_and_each_option() {
    let rules = "
stages:
  base:
    reels: base
    each_spin:
      - choose: door
        options:
          left: [{when: count(A) == 3, pay: 1, label: Grand}]
          right: [{chance: 1/100000, pay: 1, label: Grand}]
          unused: [{pay: 1, label: Grand}]
  rare: {reels: base, each_spin: [{when: count(S) >= 2, pay: 1, label: Grand}]}
strategies: {only: {door: {right: count(S) >= 1, left: otherwise}}}
modes: {base: {entries: [{weight: 999, play: base}, {weight: 1, play: rare}]}}";
    covers(rules, "Grand", 0.999 * (AAA + 1e-5 * (1.0 - 0.96f64.powi(3))) + 0.001 * 0.004672);
}

#[test]
fn a_labelled_value_on_the_given_spin_and_after_it() {
    // Given two or three `S`, their mean number is (2 x 0.004608 + 3 x 0.000064) / 0.004672.
    let rules = "
values: {S: {1: 999999, Grand: {value: 1, weight: 1}}}
stages:
  base: {reels: base, each_spin: [{pay: total(S)}, {play: free}]}
  free: {reels: base, spins: 10, each_spin: [{pay: total(S)}]}
modes: {buy: {given: count(S) >= 2}}";
    covers(rules, "Grand", 1e-6 * (0.009408 / 0.004672 + 1.2));
}

#[test]
fn a_given_whose_chance_depends_on_what_start_drew() {
    let rules = "
stages:
  base:
    reels: base
    vars: {least: 0}
    start: [{draw: {least: {1: 1, 2: 1}}}]
    each_spin: [{when: count(S) == 3, chance: 1/1000, pay: 1, label: Grand}]
modes: {buy: {given: count(S) >= least}}";
    covers(rules, "Grand", 0.5e-3 * (SSS / (1.0 - 0.96f64.powi(3)) + SSS / 0.004672));
}

#[test]
fn a_deck_and_a_variable_chance() {
    let rules = "stages: {base: {reels: base, spins: 2, vars: {x: 0, found: 0},
        each_spin: [{take: {x: {0: 998, 1: 2}}, set: {found: found + x}}],
        finish: [{when: found == 2, pay: 1, label: Grand}, {chance: (1 + count(B)) / 1000000, pay: 1, label: Grand}]}}";
    covers(rules, "Grand", 2.0 / (1000.0 * 999.0) + 3.82e-6);
}

#[test]
fn a_cap_that_takes_a_rare_multiplier_or_a_rare_win() {
    let rules = "
max_win: 500
wins: {pay: {type: anywhere, pays: {A: {3: 500}, S: {2: 1}}}}
stages:
  base: {reels: base, vars: {times: 1}, before_spin: [{chance: 1/1000, set: {times: 500}}], multiplier: times}";
    covers(rules, "max_win", AAA + 1e-3 * 0.004672);
}

#[test]
fn a_cap_that_takes_two_pays_together() {
    let rules = "
max_win: 100
stages: {base: {reels: base, each_spin: [{when: count(A) >= 2, pay: 99}, {chance: 1/1000, pay: 1},
  {when: count(A) == 3, chance: 1/5, pay: 1}]}}";
    covers(rules, "max_win", TWO_A * 1e-3 + AAA * 0.999 / 5.0);
}

#[test]
fn a_jackpot_outside_the_cap_counts_for_the_largest_win_but_not_for_the_cap() {
    let game = "{format: 1, name: T, bet: 1, grid: {reels: 2, rows: 1}, symbols: [A, B], reels: {base: [A B, A B]},
        max_win: 5, jackpots: {J: {seed: 100, contribution: 0%, outside_cap: true}},
        stages: {base: {reels: base, each_spin: [{when: count(A) >= 1, chance: 1/2, play: J}, {when: count(A) == 2, pay: 9}]}}}";
    let figures = focus(&model(game), "max_win", 0.02, 1).figures;
    agrees(&figures.cap_probability, &Some(Figure::exact(0.25)));
    agrees(&figures.max_win_probability, &Some(Figure::exact(0.125)));
    assert_eq!(value(&figures.max_win), 105.0);

    let growing =
        focus(&model(&game.replace("0%", "1%").replace("pay: 9", "chance: 1e-6, pay: 9")), "max_win", 0.02, 1);
    agrees(&growing.figures.cap_probability, &Some(Figure::exact(0.25e-6)));
    assert_eq!(growing.figures.max_win, None);
}

#[test]
fn an_event_that_cannot_happen_gets_a_clear_answer() {
    let rules = "max_win: 100\nstages: {base: {reels: base, spins: SPINS,
        each_spin: [{when: count(A) == 2 and count(S) == 2, pay: 1, label: Grand}, {when: count(A) >= 1, pay: 1}]}}";
    let small = model(&format!("{HEAD}{}", rules.replace("SPINS", "1")));
    assert_eq!(focus(&small, "Grand", 0.1, 1).figures.labels["Grand"].hits, Some(Figure::exact(0.0)));
    let figures = focus(&small, "max_win", 0.1, 1).figures;
    assert_eq!((figures.cap_probability, value(&figures.max_win)), (Some(Figure::exact(0.0)), 1.0));

    let large = model(&format!("{HEAD}{}", rules.replace("SPINS", "6")));
    let run = focus(&large, "Grand", 0.1, 1);
    assert!(!run.converged && run.figures.labels.is_empty() && run.figures.notes[0].contains("may be impossible"));
    let run = focus(&large, "max_win", 0.1, 1);
    assert_eq!((&run.figures.cap_probability, value(&run.figures.max_win)), (&None, 6.0));
    agrees(&run.figures.max_win_probability, &Some(Figure::exact((1.0 - 0.98f64.powi(3)).powi(6))));
}

#[test]
fn a_route_that_the_search_cannot_follow_is_named() {
    // Nothing tells a pilot how near it is to a product of 1, which takes an `A` in each of twelve cells.
    let rules = "
stages:
  base: {reels: base, each_spin: [{when: count(A) == 3, pay: 1, label: Grand}, {when: count(S) >= 1, play: lock}]}
  lock:
    reels: base
    spins: 4
    vars: {open: 1}
    each_spin: [{set: {open: open * floor(count(A) / 3)}}]
    finish: [{when: open == 1, pay: 1, label: Grand}]";
    let run = focus(&model(&format!("{HEAD}{rules}")), "Grand", 0.1, 1);
    let route = "base, when `count(S) >= 1` > lock, when `open == 1`, pay `1`";
    assert!(may_be_low(&run) && run.figures.notes[0].contains(route), "{:?}", run.figures.notes);
}

#[test]
fn wins_without_limit_end_the_search_too() {
    let rules = "stages: {base: {reels: base, each_spin: [{when: count(S) >= 1, pay: 1, add_spins: 1}]}}";
    let figures = focus(&model(&format!("{HEAD}{rules}")), "max_win", 0.1, 1).figures;
    let truth = (1.0 - 0.96f64.powi(3)).powf(value(&figures.max_win));
    agrees(&figures.max_win_probability, &Some(Figure::exact(truth)));
}

#[test]
fn a_top_symbol_on_long_strips_beside_a_multiplier() {
    // Three `A` are 1 in 27,000. Two `S` from the left are 1 in 100, and need the multiplier too.
    let game = model(
        "{format: 1, name: T, bet: 1, max_win: 500, grid: {reels: 3, rows: 1}, symbols: [A, B, S],
          reels: {base: [A S*3 B*26, A S*3 B*26, A S*3 B*26]},
          wins: {line: {type: lines, lines: [[1, 1, 1]], pays: {A: {3: 500}, S: {2: 1}}}},
          stages: {base: {reels: base, vars: {times: 1}, before_spin: [{chance: 1/500, set: {times: 500}}], multiplier: times}}}",
    );
    for seed in 1..=3 {
        let figures = focus(&game, "max_win", 0.03, seed).figures;
        agrees(&figures.cap_probability, &Some(Figure::exact(1.0 / 27_000.0 + 0.01 / 500.0)));
    }
}
