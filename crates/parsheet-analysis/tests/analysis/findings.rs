use super::*;
use parsheet_analysis::{analyze_exactly, check};

fn codes(text: &str) -> Vec<&'static str> {
    ask(&model(text), |engines| check(engines, None).unwrap()).findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn each_trap_is_flagged_and_the_sound_game_is_not() {
    let sound = &SMALL[..SMALL.find("  spins: {cost").unwrap()].replace("A: {3: 3}", "A: {3: 2}");
    assert_eq!(codes(sound), [""; 0]);
    let unlimited = sound.replace("max_spins: 20, ", "");
    assert_eq!(codes(&unlimited), [""; 0]);
    for (text, code) in [
        (unlimited.replace("max_win: 400\n", ""), "unbounded-win"),
        (sound.replace("A: {3: 2}", "A: {3: 20}"), "rtp-too-high"),
        (format!("{sound}  buy: {{cost: 100, play: free}}"), "rtp-diverges"),
        (sound.replace("count(S) >= 3, play", "count(S) >= 4, play"), "stage-never-played"),
        (
            sound.replace("finish: [{pay: total(C)}", "vars: {x: 0}\n    finish: [{set: {x: total(C)}, pay: x}"),
            "label-never-paid",
        ),
        (sound.replace("empty == 0", "empty == 4"), "label-never-paid"),
        (
            sound.replace("ways, pays: {A: {3: 2}, K: {3: 1}}", "ways, wilds: [S], pays: {A: {3: 1}, K: {3: 0.1}}"),
            "wilds-pay-nothing",
        ),
    ] {
        assert_eq!(codes(&text), [code]);
    }
}

#[test]
fn slips_in_strips_and_paytables_are_flagged() {
    let sound = "{format: 1, name: T, bet: 90, grid: {reels: 3, rows: 2}, symbols: [S, A, K], reels: {r: [S A K A, A S K K, K A S A]},
        wins: {l: {type: lines, lines: [[1, 1, 1], [2, 2, 2]], pays: {A: {2: 2, 3: 9}, K: {3: 5}}}, s: {type: anywhere, pays: {S: {3: 1}}}},
        stages: {base: {reels: r}}}";
    assert_eq!(codes(sound), [""; 0]);
    for (right, wrong, code) in [
        ("[S, A, K]", "[S, A, K, Q]", "symbol-never-lands"),
        (", K: {3: 5}", "", "symbol-never-pays"),
        ("3: 9", "3: 1", "longer-pays-less"),
        ("[2, 2, 2]", "[1, 1, 1]", "repeated-payline"),
        ("K A S A]", "A S A]", "pay-never-reached"),
        ("S A K A,", "S A K S,", "scatters-in-one-window"),
    ] {
        assert_eq!(codes(&sound.replace(right, wrong)), [code]);
    }
}

#[test]
fn stops_that_cascade_for_ever_are_named() {
    let text = "{format: 1, name: T, bet: 1000, grid: {reels: 3, rows: 1}, symbols: [A, K, x], reels: {r: [A K, A K, A K A K x]},
        wins: {p: {type: ways, pays: {A: {2: 1}, K: {2: 1}}}}, stages: {base: {reels: r, cascade: {remove: [p], max_drops: 9}}}}";
    assert_eq!(codes(text), ["endless-chain"]);
    let cascade = ask(&model(text), |engines| analyze_exactly(engines, &[0]).unwrap()).modes["base"].stages["base"]
        .cascade
        .clone();
    // It loops just when the first two reels are in step.
    assert!(
        (value(&cascade.endless) - 0.5).abs() < 1e-15 && cascade.endless_stops.iter().all(|stops| stops[0] == stops[1])
    );
}

#[test]
fn a_table_of_returns_that_no_crash_point_gives_is_flagged() {
    let crash = |keys: &str| {
        codes(&format!("{{format: 1, name: C, game: crash, {keys}, modes: {{base: {{cash_out_at: 2}}}}}}"))
    };
    assert_eq!(crash("return: {1: 96.2%, 10: 98.9%}"), ["impossible-returns"]);
    assert_eq!(crash("return: {1: 98.9%, 10: 96.2%}"), [""; 0]);
    // From 1.99 to 2.00 the chance falls by half a percent, which leaves room for a smaller rise.
    assert_eq!(crash("return: {1: 96.2%, 2: 96.6%}, round_point: {down: 2}"), [""; 0]);
    assert_eq!(crash("return: {1: 96.2%, 2: 96.8%}, round_point: {down: 2}"), ["impossible-returns"]);
}

#[test]
fn a_mistake_that_only_play_can_reach_is_an_error_with_its_place() {
    for (right, wrong, cause) in [
        ("pay: 300", "pay: 1 / empty", "divides by zero"),
        ("pay: 300", "pay: 5 - total(C)", "negative"),
        ("given: count(C) >= 3", "given: count(C) >= 7", "no spin satisfies"),
    ] {
        let fault = ask(&model(&SMALL.replace(right, wrong)), |engines| check(engines, None)).unwrap_err();
        assert!(fault.message.contains(cause) && fault.span.is_some(), "{fault:?}");
    }
}

#[test]
fn an_effect_that_the_order_of_play_loses_is_flagged_and_its_remedy_is_not() {
    let game = |reels: &str, win: &str, stage: &str| {
        let count = reels.split(',').count();
        format!(
            "{{format: 1, name: T, bet: 1000, grid: {{reels: {count}, rows: 1}}, symbols: [W, A, B], values: {{A: 1}},
               reels: {{base: [{reels}]}}, wins: {{l: {win}}}, stages: {{base: {{reels: base, {stage}}}}}}}"
        )
    };
    let (anywhere, stick) = ("{type: anywhere, pays: {A: {1: 1}}}", "spins: 3, modifiers: [{stick: A}]");
    let cascade = "vars: {m: 1}, multiplier: m, cascade: {remove: [l], max_drops: 2}";
    let wilds = "{type: lines, lines: [[1, 1, 1]], wilds: {W: {multiplier: 3}}, pays: {W: {3: 20}, A: {3: 10}}}";
    let (raises, makes) =
        ("{for: A, value: value + 1}, {pay: total(A)}", "on_land: [{when: spin == 1, for: B, limit: 1, become: A}]");
    let keeps = "{for: A, keep: true}";
    for (code, trap, remedy) in [
        (
            "multiplier-set-too-late",
            game("A", anywhere, &format!("{cascade}, on_win: [{{set: {{m: m + 1}}}}]")),
            game("A", anywhere, &format!("{cascade}, spins: 2, each_spin: [{{set: {{m: m + 1}}}}]")),
        ),
        (
            "stick-misses-change",
            game("A, B", anywhere, &format!("{stick}, each_spin: [{raises}]")),
            game("A, B", anywhere, &format!("spins: 3, each_spin: [{raises}, {keeps}]")),
        ),
        (
            "stick-misses-change",
            game("B, B", anywhere, &format!("{stick}, {makes}")),
            game("B, B", anywhere, &format!("spins: 3, {makes}, each_spin: [{keeps}]")),
        ),
        (
            "wilds-alone-not-multiplied",
            game("W A, W A, W A", wilds, "spins: 1"),
            game("W A, W A, W A", &wilds.replace("3: 20", "3: 540"), "spins: 1"),
        ),
    ] {
        assert!(codes(&trap).contains(&code) && !codes(&remedy).contains(&code), "{code}: {:?}", codes(&trap));
    }
}

#[test]
fn a_target_that_lacks_its_unit_is_flagged() {
    let is_flagged =
        |target: &str| codes(&format!("{SMALL}targets: {{base_mode: {{{target}}}}}")).contains(&"target-too-wide");
    let odds = |range: &str| format!("stages: {{free: {{trigger_probability: {range}}}}}");
    for (wrong, right) in [
        ("rtp: {near: 88%, within: 0.1}".into(), "rtp: {near: 88%, within: 0.001}".into()),
        ("rtp: {at_most: 94}".into(), "rtp: {at_least: 85%, at_most: 0.98}".into()),
        (odds("{at_most: 150}"), odds("{at_most: 1 in 150}")),
        (odds("{near: 1 in 500, within: 5%}"), odds("{near: 1 in 500, within: 5% of it}")),
    ] {
        assert!(is_flagged(&wrong) && !is_flagged(&right), "{wrong}");
    }
}
