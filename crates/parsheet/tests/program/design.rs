//! `tune`, `sweep`, `diff`, `strips`, `init` and `schema`.

use super::*;
use std::fs;

const GAME: &str = "# A small game.
format: 1
name: Small
parameters: {spins: 5}
bet: 3
grid: {reels: 3, rows: 3}
symbols: [W, S, H, M, A, K, Q]
reels:
  base:                       # laid out by eye
    - A K Q M A S K Q H A K W Q M A K Q H K A Q M K A Q K M A Q K
    - K A Q H K M A Q S K A M Q W K A Q H M K Q A K M Q A K Q A H
    - Q K A M Q H K A Q W K M A S Q K H A Q K M A Q K A M Q K A H
wins:
  line:
    type: lines
    lines: [[2, 2, 2], [1, 1, 1], [3, 3, 3]]
    wilds: [W]
    pays:
      H: {3: 100}   # the top award
      M: {3: 40}
      A: {3: 12}
      K: {3: 8}
      Q: {3: 5}
stages:
  base: {reels: base, each_spin: [{when: count(S) >= 2, play: free, spins: spins}]}
  free: {reels: base, multiplier: 2}
";

fn project(more: &str) -> (tempfile::TempDir, PathBuf, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let (game, out) = (folder.path().join("game.yaml"), folder.path().join("tuned.yaml"));
    fs::write(&game, format!("{GAME}{more}")).unwrap();
    (folder, game, out)
}

fn base(model: &Path, figure: &str) -> f64 {
    json("analyze {}", &[model])["modes"]["base"].pointer(figure).unwrap()["value"].as_f64().unwrap()
}

#[test]
fn an_rtp_family_changes_only_ordinary_symbols_and_is_the_same_each_time() {
    let (folder, game, out) = project("");
    json("tune {} --rtp 88%,94% --out {}", &[&game, &out]);
    for (name, rtp) in [("tuned-88.yaml", 0.88), ("tuned-94.yaml", 0.94)] {
        let path = folder.path().join(name);
        assert!((base(&path, "/rtp") - rtp).abs() <= 5e-5);
        let text = fs::read_to_string(path).unwrap();
        assert_eq!(text.len(), GAME.len());
        assert!(
            GAME.chars()
                .zip(text.chars())
                .all(|(old, new)| old == new || "HMAKQ".contains(old) && "HMAKQ".contains(new))
        );
    }
    json("tune {} --rtp 94% --out {} --threads 1", &[&game, &out]);
    assert_eq!(fs::read(&out).unwrap(), fs::read(folder.path().join("tuned-94.yaml")).unwrap());
    assert_eq!(run("tune {} --rtp 94% --out {}", &[&game, &game]).status, 2);
    assert_eq!(fs::read_to_string(game).unwrap(), GAME);
}

#[test]
fn several_targets_are_met_within_the_marks() {
    let (_folder, game, out) = project(
        "targets: {base_mode: {rtp: {near: 95%, within: 0.01%}, hit_rate: {near: 15%, within: 0.2%}}}
tune: {strips: {base: {locked_reels: [1]}}, pays: {line: {step: 2}}}\n",
    );
    assert_eq!(run("check {}", &[&game]).status, 1);
    json("tune {} --out {}", &[&game, &out]);
    assert_eq!(run("check {}", &[&out]).status, 0);
    let text = fs::read_to_string(out).unwrap();
    assert!(text.contains(GAME.lines().nth(9).unwrap()) && text.contains("# the top award"));
    let pays = |text: &str| {
        text.split("{3: ").skip(1).map(|rest| rest.split('}').next().unwrap().parse().unwrap()).collect::<Vec<u32>>()
    };
    assert!(pays(&text).is_sorted_by(|one, other| one >= other), "{text}");
    assert!(pays(&text).iter().zip(pays(GAME)).all(|(&new, old)| new == old || new % 2 == 0), "{text}");
}

#[test]
fn an_unreachable_target_gets_the_closest_design_and_what_binds() {
    let (_folder, game, out) = project("tune: {parameters: {spins: {at_most: 7}}}\n");
    let ran = run("tune {} --rtp 150% --out {}", &[&game, &out]);
    assert!(ran.status == 1 && ran.out.contains("What binds") && ran.out.contains("at most 7"), "{}", ran.out);
    assert!(fs::read_to_string(out).unwrap().contains("{spins: 7}"));
    let (_folder, game, out) = project("");
    assert_eq!(run("tune {} --target stages.free.trigger_probability=1/500 --out {}", &[&game, &out]).status, 1);
    assert_eq!(fs::read_to_string(&out).unwrap(), GAME);
    assert!(run("tune {} --target hit_rate=30 --out {}", &[&game, &out]).err.contains("`30%`"));
    assert!(run("tune {} --set spins=6 --rtp 94% --out {}", &[&game, &out]).out.contains("need `--set spins=6`"));
}

#[test]
fn a_sweep_a_worth_and_a_diff_are_what_the_edited_model_gives() {
    let (_folder, game, other) = project("");
    let rtp_with = |old: &str, new: &str| {
        fs::write(&other, GAME.replace(old, new)).unwrap();
        base(&other, "/rtp")
    };
    let sweep = json("sweep {} --vary spins=4..8:2", &[&game]);
    assert_eq!(sweep["points"][2]["modes"]["base"]["rtp"]["value"], rtp_with("{spins: 5}", "{spins: 8}"));
    let worth = json("sweep {}", &[&game]);
    let gain = rtp_with("{3: 100}", "{3: 101}") - base(&game, "/rtp");
    assert!((worth["pays"][0]["one_more"]["value"].as_f64().unwrap() - gain).abs() < 1e-12);
    let shown = run("diff {} {}", &[&game, &other]).out;
    assert!(shown.lines().any(|line| ["H", "100", "101"].iter().all(|word| line.contains(word))), "{shown}");
    assert!(shown.contains(&format!("+{:.2} pt", 100.0 * gain)), "{shown}");
}

#[test]
fn strips_keep_their_counts_stacks_and_spacing_or_say_why_they_cannot() {
    let (_folder, order, _) = project("");
    let write = |scatters: u32| {
        let counts = format!("counts: {{S: {scatters}, W: [0, 6, 6], A: 7, K: 8}}");
        fs::write(&order, format!("format: 1\nreels: 3\nrows: 3\n{counts}\nstacks: {{W: 3}}\napart: [S]\n")).unwrap();
    };
    write(4);
    for (strip, wilds) in json("strips {}", &[&order])["strips"].as_array().unwrap().iter().zip([0, 6, 6]) {
        let strip: String = strip.as_array().unwrap().iter().map(|symbol| symbol.as_str().unwrap()).collect();
        assert_eq!(["S", "W", "A", "K"].map(|symbol| strip.matches(symbol).count()), [4, wilds, 7, 8]);
        let around = strip.repeat(2);
        assert!(around.as_bytes().windows(3).all(|window| window.iter().filter(|&&shown| shown == b'S').count() < 2));
        let from_scatter = &around[strip.find('S').unwrap()..][..strip.len()];
        assert!(from_scatter.split(|shown| shown != 'W').all(|stack| [0, 3].contains(&stack.len())), "{strip}");
    }
    write(9);
    let ran = run("strips {}", &[&order]);
    assert!(ran.status == 1 && ran.out.contains("reel 1"), "{}", ran.out);
}

#[test]
fn every_bundled_model_starts_a_project_and_fits_the_schema() {
    let (mut schemas, mut compiler, folder) =
        (boon::Schemas::new(), boon::Compiler::new(), tempfile::tempdir().unwrap());
    compiler.add_resource("urn:model", json("schema", &[])).unwrap();
    let schema = compiler.compile("urn:model", &mut schemas).unwrap();
    let misfit = |text: &str| {
        let model = serde_json::to_value(serde_yaml::from_str::<serde_yaml::Value>(text).unwrap()).unwrap();
        schemas.validate(&model, schema).err().map(|error| format!("{error:#}"))
    };
    for name in json("init --list", &[])["models"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()) {
        let game = folder.path().join(name).join("game.yaml");
        json(&format!("init {{}} --from {name}"), &[game.parent().unwrap()]);
        parsheet::Game::load(&game).unwrap();
        assert_eq!(misfit(&fs::read_to_string(game).unwrap()), None, "{name}");
    }
    assert_eq!(misfit(GAME), None);
    assert!(
        misfit(&GAME.replace("wilds:", "wild:")).is_some()
            && misfit(&GAME.replace("type: lines", "type: line")).is_some()
    );
    assert_eq!(run("init {}", &[&folder.path().join("ways")]).status, 2);
    assert!(run("completions bash", &[]).out.contains("--target-rtp"));
}

#[test]
fn a_group_may_be_marked_but_may_not_name_itself() {
    for marked in ["LOW", "[LOW, Q]"] {
        let marks = format!("tune: {{strips: {{base: {{symbols: {marked}}}}}}}\n");
        let (_folder, game, out) = project(&format!("groups: {{LOW: [M, A, K]}}\n{marks}"));
        json("tune {} --target rtp=100%+-1% --out {}", &[&game, &out]);
        let [before, after] = [&game, &out].map(|path| fs::read_to_string(path).unwrap());
        let changed: String =
            before.chars().zip(after.chars()).filter(|(old, new)| old != new).map(|(old, _)| old).collect();
        assert!(!changed.is_empty() && changed.chars().all(|old| "MAKQ".contains(old)), "{changed}");

        let (_folder, game, _) = project(&format!("groups: {{LOW: [LOW, A]}}\n{marks}"));
        let ran = run("check {}", &[&game]);
        assert!(ran.status == 2 && ran.err.contains("unknown symbol `LOW`"), "{}", ran.err);
    }
}
