use super::*;
use std::fs;

#[test]
fn analyze_gives_the_figures_by_their_agreed_names() {
    let analysis = json("analyze models/hold-and-win.yaml --mode base --exact-only", &[]);
    assert_eq!((&analysis["format"], analysis["modes"].as_object().unwrap().len()), (&1.into(), 1));
    for path in [
        "rtp",
        "rtp_uncapped",
        "hit_rate",
        "std_dev",
        "max_win",
        "max_win_probability",
        "stages/hold/rtp",
        "stages/hold/visits",
        "labels/Mini/rtp",
        "labels/Grand/hits",
    ] {
        let figure = analysis["modes"]["base"].pointer(&format!("/{path}")).unwrap();
        assert!(figure["method"] == "exact" && figure["value"].as_f64().unwrap() > 0.0, "{path}: {figure}");
    }
    assert!(run("analyze models/plinko.yaml --mode base", &[]).out.contains("311/320"));
}

#[test]
fn one_seed_gives_one_result_on_any_number_of_threads() {
    for words in [
        "simulate models/tumble.yaml --mode ante --rounds 1e5",
        "simulate models/hold-and-win.yaml --rounds 7e4",
        "simulate models/hilo.yaml --rounds 7e4",
        "simulate models/hold-and-win.yaml --mode base --focus Grand --precision 5%",
    ] {
        let [one, three, reseeded] = ["--threads 1", "--threads 3", "--seed 2"]
            .map(|flag| json(&format!("{words} {flag}"), &[])["modes"].clone());
        assert!(one == three && one != reseeded, "{words}");
    }
}

/// A seed must give the same rounds in every release and on every CPU.
#[test]
fn what_a_seed_gives_is_pinned() {
    let rtp = |model: &str| {
        json(&format!("simulate models/{model}.yaml --mode base --rounds 5e4 --seed 7"), &[])["modes"]["base"]["rtp"]["value"].as_f64().unwrap()
    };
    let found =
        ["classic-stepper", "ways", "hold-and-win", "cascade", "plinko"].map(|model| format!("{:.8}", rtp(model)));
    assert_eq!(found, ["0.90716000", "0.99114720", "1.02649000", "0.95123900", "0.96851760"]);
}

#[test]
fn bad_input_exits_with_2_and_says_why() {
    for (words, cause) in [
        ("check models/none.yaml", "cannot read models/none.yaml"),
        ("check models", "cannot read"),
        ("analyze models/hold-and-win.yaml --mode bye", "`buy`"),
        ("simulate models/ways.yaml --rounds 1.5", "whole number"),
        ("simulate models/ways.yaml --threads 0", "threads"),
        ("simulate models/hold-and-win.yaml --focus grand", "did you mean `Grand`?"),
        ("price models/hold-and-win.yaml --mode buy --target-rtp 96", "96%"),
        ("session models/plinko.yaml --rounds 10 --stake 7", "choose from 5, 25, 100"),
        ("session models/plinko.yaml --rounds 1e12", "from 1 to 1e9"),
        ("report models/plinko.yaml --out Cargo.toml/sheet", "cannot write"),
    ] {
        let ran = run(words, &[]);
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(cause), "{words}: {}", ran.err);
    }
}

#[test]
fn a_mistake_in_a_strip_file_points_into_that_file() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model.yaml");
    fs::write(&model, "{format: 1, name: T, bet: 1, grid: {reels: 2, rows: 1}, symbols: [ACE, K], reels: {r: r.csv}, stages: {base: {reels: r}}}").unwrap();
    fs::write(folder.path().join("r.csv"), "\u{feff}Reel 1;Reel 2\r\nACE;K\r\nK;ACF\r\nK;\r\n").unwrap();
    let ran = run("check {} --json", &[&model]);
    let error = &serde_json::from_str::<Value>(&ran.out).unwrap()["errors"][0];
    assert_eq!(
        (ran.status, &error["line"], &error["column"], &error["help"]),
        (2, &3.into(), &3.into(), &"did you mean `ACE`?".into())
    );
    assert!(ran.err.contains("r.csv:3:3"), "{}", ran.err);

    fs::write(folder.path().join("r.csv"), "Reel 2,Reel 1\nACE,K\n").unwrap();
    assert!(run("check {}", &[&model]).err.contains("out of order"));
}

#[test]
fn a_target_that_cannot_be_met_exits_with_1() {
    let ran = run("price models/hold-and-win.yaml --mode buy --target-rtp 96% --price 2", &[]);
    assert!(ran.status == 1 && ran.out.contains("No weights can give"), "{}", ran.out);
}

#[test]
fn cancelling_gives_the_figures_so_far() {
    use std::sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    };
    let cancel = Arc::new(AtomicBool::new(false));
    let options = parsheet::Options::new()
        .rounds(1 << 45)
        .cancel_on(cancel.clone())
        .on_progress(move |at| cancel.store(at.done > 50_000, Ordering::Relaxed))
        .threads(1);
    let game = parsheet::Game::load(root().join("models/ways.yaml")).unwrap();
    let answer = game.simulate(&options).unwrap();
    let rtp = answer.figure(&["modes", "base", "rtp"]).unwrap();
    assert!(
        answer.was_interrupted()
            && (rtp.value - 0.96).abs() < 5.0 * rtp.error
            && answer.to_string().contains("65,536 rounds"),
        "{answer}"
    );

    let folder = tempfile::tempdir().unwrap();
    assert!(game.report(folder.path(), &options).unwrap().was_interrupted());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn the_help_lists_every_command_under_a_job() {
    let (help, script) = (run("--help", &[]).out, run("completions fish", &[]).out);
    let commands =
        script.lines().filter(|line| line.contains("needs_command\" -f -a")).filter_map(|line| line.split('"').nth(3));
    let commands: Vec<&str> = commands.filter(|&name| name != "help").collect();
    assert!(commands.len() > 20 && help.contains("\nHand over:\n  play "), "{commands:?}");
    commands.iter().for_each(|name| assert!(help.contains(&format!("\n  {name} ")), "{name}"));
}
