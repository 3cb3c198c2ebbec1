//! `tune` from a brief, and the paired changes of `diff` and `sweep`.

use super::*;
use std::fs;

const BRIEF: &str = "format: 1
name: Brief
parameters: {long_buy: 500}
bet: 5
max_win: 500
grid: {reels: 3, rows: 3}
symbols: [W, S, H, M, A, K, Q]
reels:
  base: {length: {at_least: 40, at_most: 60}, counts: {W: [0, 2, 2]}, stacks: {W: 2}, apart: [S]}
  free: {length: 30, symbols: [H, M, A, K, Q]}
wins:
  line:
    type: lines
    lines: [[2, 2, 2], [1, 1, 1], [3, 3, 3], [1, 2, 3], [3, 2, 1]]
    wilds: [W]
    pay_order: {symbols: [H, M, [A, K], Q], counts: [3], step: 1, top: 200}
stages:
  base: {reels: base, each_spin: [{when: count(S) >= 3, play: free, spins: 10}]}
  free: {reels: free, multiplier: 3}
modes:
  base: {}
  buy:
    cost: 30
    entries: [{weight: 1000 - long_buy, play: free, spins: 5}, {weight: long_buy, play: free, spins: 15}]
tune:
  parameters: {long_buy: {at_least: 0, at_most: 1000}}
targets:
  mode_spread: {at_most: 0.1%}
  base_mode:
    rtp: {near: 96%, within: 0.02%}
";

const TUMBLE: &str = "format: 1
name: Tumble
parameters: {low: 4}
bet: 10
grid: {reels: 3, rows: 2}
symbols: [H, A, K]
reels:
  base: [H A K K A H K A K A, A K H A K K A H K K, K A A H K A K H A K]
wins:
  any: {type: anywhere, pays: {H: {4: 300}, A: {4: 20}, K: {4: low}}}
stages:
  base: {reels: base, cascade: {remove: [any], max_drops: 4}}
";

fn project(text: &str) -> (tempfile::TempDir, PathBuf, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let (game, out) = (folder.path().join("game.yaml"), folder.path().join("tuned.yaml"));
    fs::write(&game, text).unwrap();
    (folder, game, out)
}

fn value(json: &Value, place: &str) -> f64 {
    json.pointer(place).unwrap_or_else(|| panic!("{place} in {json}"))["value"].as_f64().unwrap()
}

#[test]
fn rules_alone_become_a_family_whose_features_stay_the_same() {
    let more = "    hit_rate: {at_least: 18%, at_most: 22%}
    stages: {free: {rtp_share: {near: 12%, within: 1%}}}
    bands: {20 or more: {rtp: {at_least: 15%}}}\n";
    let (_folder, game, out) = project(&format!("{BRIEF}{more}"));
    assert!(run("analyze {}", &[&game]).err.contains("has no strips yet"));
    let ran = run("tune {} --versions 94%,90% --out {}", &[&game, &out]);
    assert!(ran.status == 0 && ran.err.contains("within their limits. Off: RTP"), "{}{}", ran.err, ran.out);
    assert_eq!(run("check {}", &[&out]).status, 0);
    let main = json("analyze {}", &[&out]);
    for (variant, rtp) in [("rtp94", 0.94), ("rtp90", 0.9)] {
        let version = json(&format!("analyze {{}} --variant {variant}"), &[&out]);
        assert!((value(&version, "/modes/base/rtp") - rtp).abs() <= 2e-4);
        assert!((value(&version, "/modes/buy/rtp") - value(&version, "/modes/base/rtp")).abs() <= 1e-3);
        let odds = "/modes/base/stages/free/trigger_probability";
        assert!((value(&version, odds) / value(&main, odds) - 1.0).abs() <= 0.01);
    }
    let model: serde_yaml::Value = serde_yaml::from_str(&fs::read_to_string(&out).unwrap()).unwrap();
    let pays = ["H", "M", "A", "K", "Q"].map(|symbol| model["wins"]["line"]["pays"][symbol][3].as_u64().unwrap());
    assert!(pays.is_sorted_by(|one, other| one >= other) && pays[0] == 200 && pays[2] == pays[3], "{pays:?}");
    for (strip, wilds) in model["reels"]["base"]["strips"].as_sequence().unwrap().iter().zip([0, 1, 1]) {
        let strip = strip.as_str().unwrap().replace("W*2", "WW").replace(' ', "");
        let around = format!("{strip}{}", &strip[..1]);
        assert!((40..=60).contains(&strip.len()) && strip.matches('W').count() == 2 * wilds, "{strip}");
        assert!(around.matches("WW").count() == wilds && !around.contains("SS"), "{strip}");
    }
}

#[test]
fn versions_follow_the_base_game_when_it_is_tuned_again() {
    let (folder, game, out) = project(&format!("{BRIEF}    hit_rate: {{at_least: 18%, at_most: 20%}}\n"));
    assert_eq!(run("tune {} --versions 94% --out {}", &[&game, &out]).status, 0);
    let changed =
        fs::read_to_string(&out).unwrap().replacen("at_least: 18%, at_most: 20%", "at_least: 21%, at_most: 23%", 1);
    fs::write(&out, changed).unwrap();
    let again = folder.path().join("again.yaml");
    let ran = run("tune {} --versions 94% --out {}", &[&out, &again]);
    let [main, version] = ["analyze {}", "analyze {} --variant rtp94"]
        .map(|command| value(&json(command, &[&again]), "/modes/base/hit_rate"));
    assert!(ran.status == 0 && main >= 0.21 && (version / main - 1.0).abs() <= 0.0201, "{main} {version} {}", ran.out);
}

#[test]
fn targets_that_conflict_are_named_without_the_others() {
    let more = "    hit_rate: {at_least: 5%}
    stages: {base: {rtp: {near: 50%, within: 1%}}, free: {rtp: {near: 20%, within: 1%}}}\n";
    let (_folder, game, out) = project(&format!("{BRIEF}{more}"));
    let ran = run("tune {} --out {} --json", &[&game, &out]);
    let design = &serde_json::from_str::<Value>(&ran.out).unwrap()["designs"][0];
    let conflict = design["conflicts"][0].as_array().unwrap();
    let named: Vec<&str> = conflict.iter().map(|target| target["figure"].as_str().unwrap()).collect();
    assert_eq!((ran.status, &named[..]), (1, &["RTP", "RTP of stage base", "RTP of stage free"][..]));
    // The stages may pay 51% and 21%, and either may make up the rest of 95.98%.
    for (target, nearest) in conflict.iter().zip([0.72, 0.7498, 0.4498]) {
        assert!((target["nearest"].as_f64().unwrap() - nearest).abs() < 0.01, "{target}");
    }
}

#[test]
fn a_search_that_runs_out_of_time_is_written_and_can_go_on() {
    let (folder, game, out) = project(BRIEF);
    let ran = run("tune {} --time 0.001s --out {} --json", &[&game, &out]);
    let stopped: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((ran.status, &stopped["out_of_time"]), (1, &Value::Bool(true)), "{}", ran.out);
    assert_eq!(json("tune {} --out {}", &[&out, &folder.path().join("on.yaml")])["designs"][0]["met"], true);
}

#[test]
fn a_simulated_target_is_met_only_with_its_interval_inside() {
    let marks = "tune: {pays: {any: {step: 0.01}}}\ntargets: {base_mode: {rtp: {near: 96%, within: 1%}}}\n";
    let (_folder, game, out) = project(&format!("{TUMBLE}{marks}"));
    assert_eq!(run("tune {} --effort 0 --rounds 2000 --out {}", &[&game, &out]).status, 1);
    let rtp = &json("tune {} --effort 0 --rounds 2e6 --out {}", &[&game, &out])["designs"][0]["targets"][0]["value"];
    assert!((value(rtp, "") - 0.96).abs() + 1.96 * rtp["std_error"].as_f64().unwrap() <= 0.01, "{rtp}");
    assert!((value(&json("analyze {}", &[&out]), "/modes/base/rtp") - 0.96).abs() <= 0.01);
}

#[test]
fn a_paired_change_covers_the_exact_one_with_a_far_smaller_error() {
    let (_folder, game, other) = project(TUMBLE);
    fs::write(&other, TUMBLE.replace("low: 4", "low: 3")).unwrap();
    let exact = value(&json("diff {} {}", &[&game, &other]), "/headlines/0/change");
    let mut covered = 0;
    for seed in 1..=40 {
        let diff = json(&format!("diff {{}} {{}} --effort 0 --rounds 1e4 --seed {seed}"), &[&game, &other]);
        let [change, before, after] =
            ["change", "before", "after"].map(|key| diff["headlines"][0][key]["std_error"].as_f64().unwrap());
        let unpaired = before.hypot(after);
        assert!(change < unpaired / 20.0, "{change} and {unpaired}");
        covered += u32::from((value(&diff, "/headlines/0/change") - exact).abs() <= 1.96 * change);
    }
    assert!(exact < 0.0 && covered >= 34, "{covered}");
}

#[test]
fn one_inserted_stop_is_one_change() {
    let (_folder, game, other) = project(TUMBLE);
    fs::write(&other, TUMBLE.replace("[H A K", "[H A A K")).unwrap();
    let changes = json("diff {} {}", &[&game, &other])["changes"].clone();
    let of_stops = changes.as_array().unwrap().iter().filter(|change| change["key"].as_str().unwrap().contains("stop"));
    assert_eq!(of_stops.count(), 1, "{changes}");
}

#[test]
fn a_price_is_kept_by_moving_a_parameter() {
    let (_folder, game, other) = project(&format!("{TUMBLE}modes: {{base: {{}}, ante: {{cost: 2}}}}\n"));
    let kept = json("price {} --mode ante --target-rtp 96% --price 2 --parameter low", &[&game]);
    fs::write(&other, format!("{TUMBLE}{}  base: {{}}\n", kept["reweighting"]["yaml"].as_str().unwrap())).unwrap();
    let after = json("analyze {}", &[&other]);
    assert!((value(&after, "/modes/ante/rtp") - 0.96).abs() < 1e-5);
    assert_eq!(value(&after, "/modes/base/rtp"), value(&kept, "/base_rtp"));
}
