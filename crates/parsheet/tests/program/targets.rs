use super::*;
use std::fs;

/// Its RTP is `top` / 4 + 1/4, and half of its rounds pay.
const COIN: &str = "
format: 1
name: Coin
parameters: {top: 2.8}
variants: {mean: {parameters: {top: 2}}}
bet: 1
grid: {reels: 1, rows: 1}
symbols: [A, B, X]
reels: {base: [A B X X]}
stages:
  base: {reels: base, each_spin: [{when: count(A) == 1, play: prize}, {when: count(B) == 1, pay: 1, label: Back}]}
  prize: {reels: base, each_spin: [{pay: top}]}
";

/// The exit status, and each limit's outcome.
fn check(targets: &str, flags: &str) -> (i32, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("coin.yaml");
    fs::write(&model, format!("{COIN}{targets}")).unwrap();
    let ran = run(format!("check {{}} --json {flags}").trim(), &[&model]);
    let check: Value = serde_json::from_str(&ran.out).unwrap();
    let checks = [&check].into_iter().chain(check["variants"].as_array().into_iter().flatten());
    let tests = checks
        .flat_map(|check| check["limits"].as_array().unwrap())
        .flat_map(|limits| limits["tests"].as_array().unwrap());
    (ran.status, tests.map(|test| test["outcome"].as_str().unwrap().into()).collect())
}

#[test]
fn a_missed_target_fails_the_check_in_whichever_variant() {
    let rtp = "targets: {every_mode: {rtp: {near: 95%, within: 0.01%}}}";
    assert_eq!(check(rtp, ""), (1, vec!["met".into(), "missed".into()]));
    assert_eq!(check(rtp, "--set top=2.8"), (0, vec!["met".into(), "met".into()]));
}

#[test]
fn each_figure_can_be_met_and_missed() {
    for (figure, close, value) in [
        ("hit_rate:", "", 0.5),
        ("max_win:", "", 2.0),
        ("max_win_probability:", "", 0.25),
        ("std_dev:", "", 0.829_156),
        ("stages: {prize: {trigger_probability:", "}}", 0.25),
        ("stages: {prize: {rtp_share:", "}}", 0.666_667),
        ("labels: {Back: {rtp:", "}}", 0.25),
    ] {
        for (near, status) in [(value, 0), (value + 0.001, 1)] {
            let targets = format!("targets: {{modes: {{base: {{{figure} {{near: {near}, within: 0.0001}}{close}}}}}}}");
            assert_eq!(check(&targets, "--variant mean").0, status, "{targets}");
        }
    }
}

#[test]
fn a_simulated_figure_too_near_its_limit_is_undecided() {
    let outcome = check("targets: {base_mode: {rtp: {at_least: 75%}}}", "--variant mean --effort 0 --rounds 1e4");
    assert_eq!(outcome, (1, vec!["undecided".into()]));
}

#[test]
fn a_profile_is_bundled_or_a_file() {
    assert_eq!(check("", "--profile nevada").0, 0);
    assert_eq!(check("", "--profile new-jersey").0, 1);
    for profile in fs::read_dir(root().join("profiles")).unwrap().map(|entry| entry.unwrap().path()) {
        let by_name = check("", &format!("--profile {}", profile.file_stem().unwrap().display()));
        assert!(!by_name.1.is_empty());
        assert_eq!(by_name, check("", &format!("--profile profiles/{}", profile.file_name().unwrap().display())));
    }
}

#[test]
fn a_report_has_a_sheet_for_each_variant_and_sets_other_models_beside_them() {
    let folder = tempfile::tempdir().unwrap();
    let (model, out) = (folder.path().join("coin.yaml"), folder.path().join("out"));
    fs::write(&model, COIN).unwrap();
    let sheet = json("report {} --out {} --rounds 1e4 --compare models/plinko.yaml", &[&model, &out]);
    let rtps = [0, 1].map(|other| sheet["others"][other]["modes"]["base"]["rtp"]["value"].as_f64().unwrap());
    assert_eq!(rtps, [0.75, 0.971875]);
    assert!(fs::read_to_string(out.join("variants/mean/par.html")).unwrap().contains("Coin, variant mean"));
}

#[test]
fn the_risk_checks_are_figures_that_a_target_can_name() {
    // One round in 800 pays, so the top thousandth of the rounds all pay 750.
    let (_folder, game, _) = handover::project(
        "{format: 1, name: T, game: wheel, segments: 800, pays: {750: 1},
        targets: {base_mode: {tail_mean: {at_most: 700}, large_win_rtp_sum: {at_most: 1.5}}}}",
    );
    let limits = &handover::failing("check {}", &[&game])["limits"][0]["tests"];
    assert_eq!([0, 1].map(|limit| &limits[limit]["outcome"]), ["missed", "met"]);
    for (limit, value) in [750.0, 750.0 / 800.0].into_iter().enumerate() {
        let figure = &limits[limit]["value"];
        assert!(figure["method"] == "exact" && (figure["value"].as_f64().unwrap() - value).abs() < 1e-9, "{figure}");
    }
    let shown = run("check {} --profile stake", &[&game]).out;
    assert!(shown.contains("With 2 of the 6 risk checks failed") && shown.contains("largest base bet"), "{shown}");
}
