//! Each reduction of the exact engine, on random tiny models that need it, against their rounds written out.

use crate::dice::Dice;
use crate::oracle::Oracle;
use crate::scorecard::Scorecard;
use parsheet_exact::{Exact, Wanted};
use parsheet_load::Model;
use parsheet_play::simulate::Control;
use parsheet_stats::{DerivedBy, ModeFigures};

const LINES: &str = "type: lines, lines: [[1, 1, 1], [2, 2, 2], [1, 2, 1]]";

/// A slot of three reels and two rows. `stages` has the entries of its `stages`.
fn slot(dice: &mut Dice, stops: usize, stages: &str) -> String {
    let strip = |dice: &mut Dice, _| {
        format!("[{}]", dice.list(stops, |dice, _| dice.pick(&["A", "A", "B", "B", "W", "S"]).into()))
    };
    let sets = [(); 2].map(|()| dice.list(3, strip));
    let shape = dice.pick(&[LINES, LINES, "type: ways"]);
    let direction = dice.maybe(3, &[", direction: both", ", direction: any"]);
    let wilds = dice.pick(&["[W]", "{W: {multiplier: 2}}", "{W: {multiplier: value}}"]);
    format!(
        "{{format: 1, name: T, bet: 2, {} grid: {{reels: 3, rows: 2}}, symbols: [W, S, A, B], values: {{W: 2}},
          reels: {{r: [{}], other: [{}]}},
          wins: {{p: {{{shape}{direction}, wilds: {wilds}, pays: {{A: {{2: 1, 3: 4}}, B: {{3: 3}}}}}},
                 q: {{{LINES}, unit: {}, pays: {{S: {{1: 1, 2: 2}}}}}}}},
          stages: {{{stages}}}{}}}",
        dice.maybe(2, &["max_win: 6,", "max_win: 25,"]),
        sets[0],
        sets[1],
        dice.pick(&["bet", "none"]),
        dice.maybe(5, &[", modes: {buy: {cost: 3, given: 'count(A) + count(B) >= 2'}}"]),
    )
}

/// Holds every derived figure of random models against the truth, at each of these efforts. At least `percent` in 100
/// of the models must have figures of which `is_reduced` holds, with no stage followed board by board.
fn assert_true(
    write: impl Fn(&mut Dice) -> String,
    efforts: &[f64],
    percent: usize,
    is_reduced: impl Fn(&ModeFigures) -> bool,
) {
    let (mut card, mut reduced) = (Scorecard::default(), 0);
    for seed in crate::seeds(60) {
        let text = write(&mut Dice::new(seed));
        let model = Model::from_text(&text).unwrap_or_else(|mistakes| panic!("{mistakes}"));
        let slot = model.slot().unwrap();
        let Ok(oracle) = Oracle::new(slot, &slot.modes[0]) else { continue };
        let check = |&effort: &f64| {
            let mut exact = Exact::new(slot, effort);
            exact.finds_extents = true;
            let found = exact.figures(&slot.modes, Wanted::Everything, &Control::default());
            let found = found.unwrap_or_else(|fault| panic!("{fault:?} in\n{text}")).remove(0);
            card.compare(
                "analyze",
                |_| serde_json::to_value(&found).ok(),
                |result, figure| oracle.truth(result, figure),
            );
            assert!(card.failures.is_empty(), "model {seed} at effort {effort}: {:#?}\n{text}", card.failures);
            let mut stages = found.extents.iter().flat_map(|extents| &extents.stages);
            stages.all(|stage| stage.derived_by == DerivedBy::ExactEngine) && is_reduced(&found)
        };
        reduced += usize::from(efforts.iter().map(check).filter(|&is_so| is_so).count() > 0);
    }
    assert!(100 * reduced >= percent * crate::seeds(60).count(), "only {reduced} models were reduced");
}

fn is_whole(figures: &ModeFigures) -> bool {
    figures.rtp.is_some() && figures.std_dev.is_some()
}

fn has_only_its_mean(figures: &ModeFigures) -> bool {
    figures.rtp_uncapped.is_some() && figures.std_dev.is_none()
}

/// Efforts from too little for anything to enough for most tiny models.
fn rising_efforts() -> Vec<f64> {
    (0..14).map(|step| 4e-6 * 1.7f64.powi(step)).collect()
}

fn some_of(dice: &mut Dice, most: u64, rules: &[&str]) -> String {
    let count = dice.from(1, most) as usize;
    dice.list(count, |dice, _| dice.pick(rules).into())
}

fn count_test(dice: &mut Dice, depth: u32) -> String {
    let amount = |dice: &mut Dice| {
        let forms = [
            "count(A)",
            "count(B, 2)",
            "reels(B)",
            "count(A) + count(W)",
            "count(A, 1) - count(B, 3)",
            "landed(S)",
            "count(A, 1) * count(A, 3)",
            "if(at(2, 1) == A, count(B), 1)",
            "max(count(A, 2), count(S))",
        ];
        dice.pick(&forms)
    };
    if depth == 0 {
        return format!("{} {} {}", amount(dice), dice.pick(&["==", "!=", ">=", "<", ">", "<="]), dice.from(0, 4));
    }
    let [one, other] = [(); 2].map(|()| count_test(dice, depth - 1));
    dice.pick_owned(&[
        format!("({one} and {other})"),
        format!("({one} or {other})"),
        format!("(not {one})"),
        format!("({one} and m < 1 and {other})"),
    ])
}

#[test]
fn counts_are_kept_only_as_far_as_the_rules_can_tell_them_apart() {
    let write = |dice: &mut Dice| {
        let rules = dice.list(3, |dice, _| {
            let action = dice.pick(&["pay: 2", "pay: reels(A)", "set: {m: 1}", "pay: 'count(A, 1 + m)'", "play: next"]);
            format!("{{when: '{}', {action}}}", count_test(dice, 2))
        });
        let last = format!("final_multiplier: 'if({}, 3, 1)',", count_test(dice, 1));
        let keys = dice.maybe(2, &[&last, "reels: 'if(m > 0, other, r)',"]);
        let reels = if keys.starts_with("reels") { "" } else { "reels: r," };
        let next = "next: {type: bonus, start: [{pay: 'count(B, 1)'}]}";
        slot(dice, 3, &format!("base: {{{reels} {keys} spins: 2, vars: {{m: 0}}, each_spin: [{rules}]}}, {next}"))
    };
    assert_true(write, &[1.0], 85, is_whole);
}

#[test]
fn paid_hits_and_single_wins_are_followed_reel_by_reel() {
    let write = |dice: &mut Dice| {
        let rules = some_of(
            dice,
            3,
            &[
                "{when: hits(q) > 0, play: free}",
                "{pay: paid(p) * hits(q)}",
                "{when: paid(q) > 1, pay: 1}",
                "{pay: wins(p)}",
                "{pay: 'wins(p, win_count == 3 and win_symbol == A)'}",
                "{pay: 'wins(p, win_pay > 1 or win_ways > 1 or win_line == 2)'}",
                "{for: {win: q}, where: win_count > 1, limit: 2, pay: 3, label: Line}",
                "{for: {win: p}, limit: 1, play: free}",
            ],
        );
        let keys = dice.maybe(
            2,
            &["multiplier: 3,", "pay_first: [q], modifiers: [{expand: W}],", "final_multiplier: 1 + count(S),"],
        );
        slot(
            dice,
            3,
            &format!("base: {{reels: r, {keys} each_spin: [{rules}]}}, free: {{type: bonus, each_spin: [{{pay: 2}}]}}"),
        )
    };
    assert_true(write, &[1.0], 90, is_whole);
    // Without a joint law, the measures join the tally.
    let without_joint_law = |dice: &mut Dice| {
        let text = write(dice);
        let model = Model::from_text(&text).unwrap();
        let slot = parsheet_model::Slot { max_win: None, ..model.slot().unwrap().clone() };
        let rtps = [Exact::new(&slot, 1.0), Exact::of_means(&slot, 1.0)].map(|mut exact| {
            Some(exact.figures(&slot.modes, Wanted::Moments, &Control::default()).ok()?[0].rtp.as_ref()?.value)
        });
        assert!(
            rtps[0].zip(rtps[1]).map_or(rtps == [None; 2], |(one, other)| (one - other).abs() <= 1e-12 * one),
            "{rtps:?} in {text}"
        );
    };
    crate::seeds(60).for_each(|seed| without_joint_law(&mut Dice::new(seed)));
}

#[test]
fn rules_as_the_reels_land_are_followed_by_cases() {
    let write = |dice: &mut Dice| {
        let rules = some_of(
            dice,
            3,
            &[
                "{for: W, draw: {x: {2: 3, 3: 1}}, value: x}",
                "{set: {m: 'min(3, m + count(S))'}}",
                "{when: m >= 2, for: B, become: A}",
                "{when: count(A) > count(B), for: S, become: W}",
                "{chance: 1/3, for: [A, B], pick: 2, become: W}",
                "{draw: {x: {1: 1, 3: 1}}, do: [{for: any, where: reel > 1, pick: x, become: W}]}",
                "{for: W, set: {m: m + value}}",
                "{for: W, set: {x: reel, y: row}, do: [{for: any, where: reel == x + 1 and row == y, become: W}]}",
                "{for: S, do: [{for: neighbours, where: symbol != S, become: W}]}",
                "{for: reels, pick: 1, set: {x: reel}, do: [{for: any, where: reel == x, become: A}]}",
                "{for: S, become: B, do: [{when: count(B) > 2, set: {m: m + 1}}]}",
                "{when: 'at(2, 1) == A and landed(B) > 0', for: B, where: 'count(A, reel) > 0', become: {A: 1, W: 2}}",
                "{for: A, pick: count(S), set: {m: m + row}, become: B}",
            ],
        );
        let spins = dice.from(1, 2);
        let keys = dice.maybe(4, &["modifiers: [{expand: W}],", "multiplier: 1 + m,", "final_multiplier: 1 + m,"]);
        let after = "each_spin: [{when: count(A) > 2, pay: 1}], finish: [{pay: m}]";
        slot(
            dice,
            5 - spins as usize - usize::from(spins > 1),
            &format!(
                "base: {{reels: r, spins: {spins}, vars: {{m: 0, x: 0, y: 0}}, {keys} on_land: [{rules}], {after}}}"
            ),
        )
    };
    assert_true(write, &[1.0], 80, is_whole);
}

#[test]
fn round_win_and_totals_are_followed_up_to_their_limits() {
    let write = |dice: &mut Dice| {
        let free = dice.pick(&[
            "start: [{set: {m: round_win}}], finish: [{pay: 'max(0, 3 - (round_win - m))', label: Topup}]",
            "finish: [{when: round_win < 4, pay: 4 - round_win}]",
            "each_spin: [{when: count(S) > 0, pay: 1}, {when: round_win >= 2.5, pay: 1, end: true}]",
            "each_spin: [{set: {m: m + win}}], finish: [{pay: 'if(m > 1, 5, m)'}]",
            "each_spin: [{set: {m: m + count(A)}}, {when: m < 3, set: {m: m + 4}, pay: m}]",
            "each_spin: [{set: {m: m + count(A)}}, {when: 2 * m > 7, set: {m: 0}, pay: 2}]",
            "each_spin: [{set: {m: m + count(B) - 1}}], finish: [{pay: 'if(m > 1, 5, 1)'}]",
            "each_spin: [{set: {m: m + count(B)}}], finish: [{play: last, with: {m: m}}]",
        ]);
        let trigger = dice.pick(&[
            "{when: count(A) > 1, pay: 0.5, play: free}",
            "{pay: count(S)}, {when: round_win > 1, play: free}",
        ]);
        let last = "last: {type: bonus, vars: {m: 0}, each_spin: [{pay: 'min(m, 3)'}]}";
        slot(
            dice,
            2,
            &format!(
                "base: {{reels: r, each_spin: [{trigger}]}}, free: {{reels: other, spins: 2, vars: {{m: 0}}, {free}}}, {last}"
            ),
        )
    };
    assert_true(write, &[1.0], 85, is_whole);
}

/// Free spins that only add up a total, and what is then done with it.
fn total_game(dice: &mut Dice, spins: &str) -> String {
    let finish = dice.pick(&[
        "{pay: total, label: Sum}",
        "{draw: {k: {1: 2, 3: 1}}, pay: total * k}",
        "{pay: 'max(4, total)'}",
        "{when: total > 3, pay: total / 2}",
        "{play: gamble, with: {stake: total}}",
    ]);
    let gamble = "gamble: {type: bonus, spins: 2, vars: {stake: 0, card: 0}, finish: [{pay: stake}],
        each_spin: [{when: stake == 0 or stake > 5, end: true}, {draw: {card: {2: 1, 0: 1}}, set: {stake: stake * card}}]}";
    let free = format!(
        "free: {{reels: other, credit_wins: false, vars: {{total: 0, k: 0}}, start: [{{set: {{total: total + 0.5}}}}], finish: [{finish}], {spins}}}"
    );
    slot(
        dice,
        2,
        &format!("base: {{reels: r, each_spin: [{{play: free, with: {{total: count(S)}}}}]}}, {free}, {gamble}"),
    )
}

#[test]
fn a_total_that_is_only_added_to_is_solved_apart() {
    let write = |dice: &mut Dice| total_game(dice, "spins: 2, each_spin: [{set: {total: total + win + count(B)}}]");
    assert_true(write, &[1e-4, 3e-4, 1e-3, 1.0], 70, is_whole);
}

#[test]
fn a_total_without_limit_matches_a_long_visit_that_is_followed_state_by_state() {
    let mut compared = 0;
    for seed in crate::seeds(12) {
        let rules = "{set: {total: 'total + min(win, 2)'}}, {chance: 1/50, add_spins: 1}";
        // A rule that reads the total keeps it from being solved apart.
        let [endless, cut] = [
            format!("spins: 2, each_spin: [{rules}]"),
            format!("spins: 2, max_spins: 12, each_spin: [{rules}, {{when: total < 0, end: true}}]"),
        ]
        .map(|spins| {
            let text = total_game(&mut Dice::new(seed), &spins);
            let model = Model::from_text(&text).unwrap();
            let slot = model.slot().unwrap();
            (
                Exact::new(slot, 0.05)
                    .figures(&slot.modes, Wanted::Everything, &Control::default())
                    .ok()
                    .map(|mut all| all.remove(0)),
                text,
            )
        });
        let (Some(found), Some(expected)) = (endless.0, cut.0) else { continue };
        for of in [
            |all: &ModeFigures| all.rtp.clone(),
            |all: &ModeFigures| all.std_dev.clone(),
            |all: &ModeFigures| all.hit_rate.clone(),
        ] {
            let (found, expected) =
                (of(&found).unwrap_or_else(|| panic!("{:?} in {}", found.notes, endless.1)), of(&expected).unwrap());
            assert!(
                (found.value - expected.value).abs() <= 1e-9 * (1.0 + expected.value),
                "{found:?} for {expected:?} in {}",
                endless.1
            );
        }
        compared += 1;
    }
    assert!(compared >= 10, "{compared}");
}

#[test]
fn sticky_cells_keep_their_mean_with_retriggers() {
    let write = |dice: &mut Dice| {
        let modifiers = dice.pick(&["{stick: W}", "{stick: W}", "{expand: W}, {stick: W}", "{stick: W}, {expand: W}"]);
        let rules = dice.pick(&[
            "{when: count(S) >= 1, add_spins: 1}",
            "{when: count(W) > m, set: {m: count(W)}, add_spins: 1}",
            "{when: reels(S) == 0, chance: 1/2, add_spins: 2}, {when: count(B) > 2, end: true}",
        ]);
        let stage = format!(
            "free: {{reels: r, spins: 2, max_spins: 3, vars: {{m: 0}}, multiplier: spin + m, modifiers: [{modifiers}], each_spin: [{rules}]}}"
        );
        let text = slot(dice, 2, &stage)
            .replace("values: {W: 2}", dice.pick(&["values: {W: 2}", "values: {W: {2: 2, 3: 1}}"]));
        text.replacen("r: [[", "r: [[W, ", 1)
    };
    assert_true(write, &rising_efforts(), 15, has_only_its_mean);
}

#[test]
fn spins_that_are_alike_may_be_taken_in_any_order() {
    for seed in crate::seeds(12) {
        let stage = |more: &str| {
            format!(
                "free: {{reels: r, spins: 4, max_spins: 30, each_spin: [{{when: count(A) + count(S) > 3, pay: 1, add_spins: 3}}{more}], finish: [{{pay: 1, label: End}}]}}"
            )
        };
        // A label keeps the spins in their order, though no spin pays it.
        let [alike, in_order] = ["", ", {when: count(S) > 9, pay: 1, label: Never}"].map(|more| {
            let model = Model::from_text(&slot(&mut Dice::new(seed), 5, &stage(more))).unwrap();
            let slot = parsheet_model::Slot { max_win: Some(40.into()), ..model.slot().unwrap().clone() };
            let mut found =
                Exact::new(&slot, 1.0).figures(&slot.modes, Wanted::Everything, &Control::default()).unwrap().remove(0);
            found.labels.shift_remove("Never");
            serde_json::to_value(found).unwrap()
        });
        let [alike, in_order] = [&alike, &in_order].map(parsheet_analysis::figures_in);
        assert_eq!(alike.len(), in_order.len());
        for (one, other) in alike.iter().zip(&in_order) {
            assert!(
                (one.value() - other.value()).abs() <= 1e-9 * other.value().abs() + one.error() + other.error() + 1e-14,
                "{}: {} for {}",
                one.name(),
                one.figure,
                other.figure
            );
        }
    }
}

/// Hold and win on three cells, one of which starts with a coin.
fn hold_game(dice: &mut Dice) -> String {
    let rules = some_of(
        dice,
        2,
        &[
            "{for: X, where: new, value: total(C)}",
            "{for: X, where: new, value: value + total(C) + total(X)}",
            "{for: X, where: new, set: {m: value}, do: [{for: C, value: value * m}]}",
            "{when: landed(X) > 0, for: C, value: 2 * value}",
            "{for: X, where: new, pay: total(C) * value}",
            "{when: count(X) > 0 and spin < 2, respins: respins + 1}",
            "{when: landed(C) == 0, pay: total(X)}",
            "{for: C, value: value + count(X)}",
        ],
    );
    format!(
        "{{format: 1, name: T, bet: 1, {} grid: {{reels: 3, rows: 1}}, symbols: [C, X, N], reels: {{r: [[C], [N, N, C], [N]]}},
          values: {{C: {}, X: {}}}, stages: {{base: {{reels: r, each_spin: [{{play: hold}}]}},
          hold: {{type: hold_and_win, respins: 1, max_spins: 2, vars: {{m: 0}}, {}, lands: {{C: 1, X: {}, blank: 3}},
                 each_spin: [{rules}], finish: [{{pay: {}}}]}}}}}}",
        dice.maybe(2, &["max_win: 9,"]),
        dice.pick(&["{1: 2, 3: 1}", "{1: 2, Mini: {value: 5, weight: 1}}"]),
        dice.pick(&["2", "{2: 1, 3: 1}"]),
        dice.pick(&["hold: [C, X]", "hold: [C], passing: [X]"]),
        dice.pick(&["1", "1 + count(C)"]),
        dice.pick(&["total(C)", "total(C) + total(X)", "'total(C) * max(1, total(X))'"]),
    )
}

#[test]
fn collectors_multipliers_and_passing_symbols_are_followed_by_totals() {
    assert_true(hold_game, &[1.0], 50, is_whole);
    assert_true(hold_game, &rising_efforts(), 30, has_only_its_mean);
}

#[test]
fn a_cascade_is_played_by_a_kernel_under_a_multiplier_of_each_board_and_with_fine_pays() {
    let write = |dice: &mut Dice| {
        let multiplier = dice.pick(&["1 + count(S)", "'if(count(A, 3) == 1, 2.5, m) + drops'", "[1, 2]"]);
        let stage = format!(
            "base: {{reels: r, vars: {{m: 1}}, before_spin: [{{draw: {{m: {{1: 1, 3: 1}}}}}}], cascade: {{remove: [p], max_drops: 3, multiplier: {multiplier}}}}}"
        );
        let text = slot(dice, 6, &stage).replace("{W: {multiplier: value}}", "[W]");
        if dice.one_in(2) { text.replace("{W: {multiplier: 2}}", "[W]").replace("3: 4}", "3: 4.00001}") } else { text }
    };
    assert_true(write, &[1.0], 80, is_whole);
}

#[test]
fn a_stage_that_is_out_of_reach_leaves_its_caller_exact() {
    let strip = "[A, B, S, A, A, B, W, B, A, S, B, B, A, W, A, B, B, A, S, A, B, A, B, A]";
    for free in ["each_spin: [{for: A, mark: round_win}]", "start: [{for: A, mark: 2}]"] {
        let text = format!(
            "{{format: 1, name: T, bet: 1, grid: {{reels: 5, rows: 1}}, symbols: [W, S, A, B], reels: {{r: [&s {strip}, *s, *s, *s, *s]}},
              wins: {{p: {{type: ways, pays: {{A: {{5: 9}}}}}}}},
              stages: {{base: {{reels: r, each_spin: [{{when: count(S) == 5, play: free}}]}}, free: {{reels: r, {free}}}}}}}"
        );
        let model = Model::from_text(&text).unwrap();
        let slot = model.slot().unwrap();
        let found =
            Exact::new(slot, 1.0).figures(&slot.modes, Wanted::Everything, &Control::default()).unwrap().remove(0);
        let [own, trigger] = [&found.stages["base"].rtp, &found.stages["free"].trigger_probability]
            .map(|figure| figure.as_ref().unwrap().value);
        assert!(
            (own - 9.0 * (10.0f64 / 24.0).powi(5)).abs() < 1e-12 && (trigger - 0.125f64.powi(5)).abs() < 1e-15,
            "{own}, {trigger}"
        );
        assert!(
            found.notes[0].contains("`free` is out of exact reach") && found.notes[0].contains("rule 1 of"),
            "{:?}",
            found.notes
        );
    }
}
