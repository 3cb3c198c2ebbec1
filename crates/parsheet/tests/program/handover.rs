//! `play`, `vectors`, `verify`, `export` and `monitor`.

use super::*;
use std::fs;

const GAME: &str = "format: 1
name: Small
bet: 10
max_win: 300
grid: {reels: 3, rows: 2}
symbols: [W, S, H, A, K]
reels: {base: [A K S A H K W A K, K A H K S A K W A, A K H A W K A S K]}
wins:
  line: {type: lines, lines: [[1, 1, 1], [2, 2, 2]], wilds: [W], pays: {H: {3: 150}, A: {3: 10}, K: {3: 5}, S: {3: 0}}}
stages:
  base: {reels: base, each_spin: [{when: count(S) >= 3, play: free, spins: 4}, {when: count(H) > 3, pay: 1}]}
  free:
    reels: base
    multiplier: 4
    each_spin: [{when: count(S) >= 3, add_spins: 4}, {when: count(W) == 3, pay: 50, label: Grand}]
modes: {base: {}, buy: {cost: 15, given: count(S) >= 3}}
";

pub fn project(text: &str) -> (tempfile::TempDir, PathBuf, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let (game, out) = (folder.path().join("game.yaml"), folder.path().join("out"));
    fs::write(&game, text).unwrap();
    (folder, game, out)
}

pub fn lines(path: &Path) -> Vec<Value> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn failing(words: &str, paths: &[&Path]) -> Value {
    let ran = run(&format!("{words} --json"), paths);
    assert_eq!(ran.status, 1, "{}{}", ran.out, ran.err);
    serde_json::from_str(&ran.out).unwrap()
}

#[test]
fn a_round_is_shown_from_its_stops_and_found_by_a_condition() {
    let (_folder, game, _) = project(GAME);
    let shown = run("play {} --stops 5,8,3", &[&game]).out;
    assert!(
        shown.contains("[H] [W] [H]") && shown.contains("3 H on line 1: 15 bets") && shown.contains("wins 15 bets"),
        "{shown}"
    );
    for (stops, cause) in [("5,8", "takes 3 stops"), ("5,10,3", "reel 2"), ("5,8,3/1,1,1", "only 1 spin")] {
        let ran = run(&format!("play {{}} --stops {stops}"), &[&game]);
        assert!(ran.status == 2 && ran.err.contains(cause), "{}", ran.err);
    }
    let capped = json("play {} --find cap", &[&game]);
    assert_eq!((&capped["rounds"][0]["win"], &capped["rounds"][0]["capped"]), (&300.0.into(), &true.into()));
    let retriggered = json("play {} --find retriggers==2", &[&game]);
    assert_eq!(retriggered["rounds"][0]["choices"]["stops"].as_array().unwrap().len(), 1 + 3 * 4);
}

#[test]
fn vectors_cover_what_can_happen_and_a_changed_win_is_found() {
    let (_folder, game, out) = project(GAME);
    let made = json("vectors {} --out {} --rounds 20", &[&game, &out]);
    assert_eq!(made["uncovered"], serde_json::json!(["rule 2 of base, on line 11"]));
    let mut vectors = lines(&out);
    for item in ["3 H by line", "label Grand", "the cap", "stage free"] {
        assert!(vectors.iter().any(|vector| vector["covers"].as_array().unwrap().contains(&item.into())), "{item}");
    }
    assert_eq!(json("verify {} {}", &[&game, &out])["agreed"], vectors.len());
    vectors[7]["win"] = (vectors[7]["win"].as_f64().unwrap() + 0.1).into();
    fs::write(&out, vectors.iter().map(|vector| format!("{vector}\n")).collect::<String>()).unwrap();
    let found = failing("verify {} {}", &[&game, &out]);
    assert_eq!((&found["disagreed"], &found["first_disagreements"][0]["line"]), (&1.into(), &8.into()));
}

#[test]
fn the_vectors_of_every_kind_of_choice_replay() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["pick-jackpot", "collector-3x3", "giant-symbol"] {
        let file = folder.path().join(name);
        let made = json(&format!("play models/{name}.yaml --rounds 400"), &[]);
        fs::write(
            &file,
            made["rounds"].as_array().unwrap().iter().map(|round| format!("{round}\n")).collect::<String>(),
        )
        .unwrap();
        assert_eq!(json(&format!("verify models/{name}.yaml {{}}"), &[&file])["agreed"], 400);
    }
}

#[test]
fn a_csv_log_has_a_row_for_each_spin_and_its_own_units() {
    let (_folder, game, log) = project(GAME);
    fs::write(&log, "Round;Stake;Stop 1;Stop 2;Stop 3;Win\na;0,20;4;7;2;3,00\nb;2;0;0;0;0\nc;2;2;4;7;0\nc;2;0;0;0;0\n")
        .unwrap();
    let found = failing("verify {} {} --first-stop 0", &[&game, &log]);
    assert_eq!((&found["agreed"], &found["first_disagreements"][0]["id"]), (&2.into(), &"c".into()));
    assert!(found["first_disagreements"][0]["cause"].as_str().unwrap().contains("more spins"));
    fs::write(&log, "stop1,stop2,stop3,win\n1,1,1,0\n1,x,1,0\n").unwrap();
    assert!(run("verify {} {}", &[&game, &log]).err.contains("line 3: `x` is not a stop"));
}

#[test]
fn too_few_choices_disagree_and_a_kind_that_is_not_kept_is_unchecked() {
    let drawing =
        GAME.replace("multiplier: 4", "multiplier: m\n    vars: {m: 1}\n    before_spin: [{draw: {m: wheel}}]");
    let (_folder, game, log) = project(&format!("{drawing}tables: {{wheel: {{2: 1, 3: 1}}}}\n"));
    let free = "[3, 5, 8], [1, 1, 1], [1, 1, 1], [1, 1, 1]";
    let rounds = [
        r#"{"stops": [[5, 8, 3]], "bet": 2, "win": 30}"#.into(),
        format!(r#"{{"stops": [{free}], "choices": {{"draws": [2, 2, 2]}}, "win": 0}}"#),
        format!(r#"{{"stops": [{free}, [1, 1, 1]], "win": 0}}"#),
        format!(r#"{{"stops": [{free}, [1, 1, 1]], "win": 301}}"#),
    ];
    fs::write(&log, rounds.join("\n")).unwrap();
    let found = failing("verify {} {}", &[&game, &log]);
    assert_eq!(["agreed", "disagreed", "unchecked"].map(|count| &found[count]), [1, 2, 1]);
    for (place, cause) in ["more `draws`", "over the cap"].into_iter().enumerate() {
        assert!(found["first_disagreements"][place]["cause"].as_str().unwrap().contains(cause), "{found}");
    }
}

#[test]
fn no_output_replaces_the_model_or_drops_an_exported_mode() {
    let (_folder, game, out) = project(GAME);
    assert!(run("vectors {} --out {}", &[&game, &game]).err.contains("own files"));
    assert_eq!(fs::read_to_string(&game).unwrap(), GAME);
    fs::create_dir(&out).unwrap();
    fs::write(out.join("index.json"), r#"{"modes": [{"name": "base", "cost": 1, "events": "", "weights": ""}]}"#)
        .unwrap();
    assert!(run("export {} --to stake --mode buy --out {}", &[&game, &out]).err.contains("would drop"));
}

#[test]
fn an_export_is_the_designed_game_and_every_round_of_it_replays() {
    let (_folder, game, out) = project(GAME);
    json("export {} --to stake --out {} --rounds 4000", &[&game, &out]);
    assert_eq!(json("verify {} {}", &[&game, &out])["agreed"], 8000);
    let (model, table) = (json("analyze {}", &[&game]), json("analyze {}", &[&out]));
    for mode in ["base", "buy"] {
        let [model, table] = [&model, &table]
            .map(|of| move |figure: &str| of["modes"][mode].pointer(figure).unwrap()["value"].as_f64().unwrap());
        assert!((model("/rtp") - table("/rtp")).abs() < 1e-7);
        let bands = (0..10).map(|band| format!("/bands/{band}/probability"));
        for figure in bands.chain(["/hit_rate", "/max_win", "/max_win_probability", "/std_dev"].map(String::from)) {
            assert!((model(&figure) - table(&figure)).abs() <= 0.01 * model(&figure), "{mode}{figure}");
        }
    }
    let mut books = String::new();
    let packed = fs::read(out.join("books_buy.jsonl.zst")).unwrap();
    std::io::Read::read_to_string(&mut ruzstd::decoding::StreamingDecoder::new(&packed[..]).unwrap(), &mut books)
        .unwrap();
    for (book, row) in books.lines().zip(fs::read_to_string(out.join("lookUpTable_buy_0.csv")).unwrap().lines()) {
        let book: Value = serde_json::from_str(book).unwrap();
        let events = book["events"].as_array().unwrap();
        let paid =
            events.iter().filter(|event| event["type"] == "setWin").map(|event| event["amount"].as_u64().unwrap());
        assert!(row.starts_with(&format!("{},", book["id"])) && row.ends_with(&format!(",{}", paid.sum::<u64>())));
        assert_eq!(
            (&events[0]["type"], &events[events.len() - 1]["amount"]),
            (&"reveal".into(), &book["payoutMultiplier"])
        );
        assert!(events.iter().enumerate().all(|(index, event)| event["index"] == index));
    }
    let sheet = json("report {} --rounds 1e5 --out {}", &[&out, &out.join("sheet")]);
    assert_eq!(
        (&sheet["reconciliation"]["verdict"], &sheet["modes"]["buy"]["cost"]),
        (&"confirmed".into(), &15.0.into())
    );
}

#[test]
fn rounded_wins_and_a_strategys_choices_are_exported() {
    let text = GAME
        .replace("{3: 5}", "{3: 5.5}")
        .replace("count(H) > 3, pay: 1}", "count(H) > 1, choose: c, options: {one: [{pay: 1}], none: []}}");
    let (_folder, game, out) =
        project(&(text + "strategies: {s: {c: one}}\nvariants: {stake: {round_win: {down: 1}}}\n"));
    let export = json("export {} --to stake --out {} --rounds 2000 --mode base", &[&game, &out]);
    assert!(export["variant"] == "stake" && export["modes"]["base"]["notes"].to_string().contains("strategy `s`"));
    assert_eq!(json("verify {} {}", &[&game, &out])["agreed"], 2000);
    let rtp = |words: &str, of: &Path| json(words, &[of])["modes"]["base"]["rtp"]["value"].as_f64().unwrap();
    let rounded = rtp("analyze {} --variant stake", &game);
    assert!((rtp("analyze {}", &out) - rounded).abs() < 1e-7 && rounded < rtp("analyze {}", &game) - 1e-3);
}

#[test]
fn a_simulated_game_pays_the_rtp_that_was_signed_off_unless_its_rounds_contradict_that() {
    let (folder, game, out) = project(GAME);
    let (words, stored) =
        ("export {} --to stake --out {} --rounds 2000 --mode base --effort 1e-9", folder.path().join("a.json"));
    let analysis = json("analyze {} --mode base", &[&game]);
    let signed = analysis["modes"]["base"]["rtp"]["value"].as_f64().unwrap();
    fs::write(&stored, analysis.to_string()).unwrap();
    let export = json(&format!("{words} --analysis {{}}"), &[&game, &out, &stored]);
    assert_eq!(export["modes"]["base"]["rtp_source"], "signed_off");
    assert!((json("analyze {}", &[&out])["modes"]["base"]["rtp"]["value"].as_f64().unwrap() - signed).abs() < 1e-7);
    let ran = run(&format!("{words} --rtp {:.2}%", 80.0 * signed), &[&game, &out]);
    assert!(ran.status == 2 && ran.err.contains("contradicts"), "{}", ran.err);
    fs::write(&game, GAME.replace("{3: 5}", "{3: 6}")).unwrap();
    assert!(run(&format!("{words} --analysis {{}}"), &[&game, &out, &stored]).err.contains("another game"));
}

#[test]
fn an_export_has_a_loss_that_is_too_rare_to_wait_for() {
    let (_folder, game, out) = project(
        "{format: 1, name: t, bet: 1, grid: {reels: 1, rows: 1}, symbols: [A, K], reels: {r: [A K]},
        wins: {w: {type: anywhere, pays: {A: {1: 1}}}}, stages: {base: {reels: r, spins: 22}}}",
    );
    json("export {} --to stake --out {} --rounds 1000", &[&game, &out]);
    let loss = &json("analyze {}", &[&out])["modes"]["base"]["bands"][0]["probability"]["value"];
    assert!((loss.as_f64().unwrap() * 2f64.powi(22) - 1.0).abs() < 0.01, "{loss}");
}

#[test]
fn what_the_platform_cannot_hold_is_refused_and_leaves_nothing() {
    for (text, cause) in [
        (GAME.replace("max_win: 300\n", ""), "unbounded"),
        (GAME.replace("{3: 5}", "{3: 5.5}"), "multiples of 0.1"),
        (GAME.replace("pay: 1}", "set: {m: 1 - m}}").replace("stages:", "state: {m: 0}\nstages:"), "no state"),
        (GAME.replace("pay: 1}", "stake: 1}").replace("count(H) > 3", "count(H) > 0"), "mid-round"),
    ] {
        let (_folder, game, out) = project(&text);
        let ran = run("export {} --to stake --out {}", &[&game, &out]);
        assert!(ran.status == 2 && ran.err.contains(cause) && ran.err.contains("help") && !out.exists(), "{}", ran.err);
    }
}

#[test]
fn live_totals_get_the_binomial_chance_and_a_log_names_its_band() {
    let (_folder, game, log) =
        project("format: 1\nname: Coin\ngame: plinko\nmodes: {base: {rows: 1, pays: [0, 1.9]}}\n");
    // No more than 2 heads in 20.
    let found = failing("monitor {} --rounds 20 --rtp 19%", &[&game]);
    assert!((found["probability_this_low"]["value"].as_f64().unwrap() - 211.0 / 1_048_576.0).abs() < 1e-9);
    assert!((found["regulator_margin"]["value"].as_f64().unwrap() - 1.96 * 0.95 / 20f64.sqrt()).abs() < 1e-12);
    fs::write(&log, format!("stake,win\n{}", "2,3.8\n0.5,0\n2,0\n0.5,0.95\n".repeat(50))).unwrap();
    assert_eq!(json("monitor {} {}", &[&game, &log])["alarm"], false);
    fs::write(&log, "round,stake,win\n1,2,0\n1,2,1.8\n1,0,2\n2,2,0\n").unwrap();
    let spins = json("monitor {} {}", &[&game, &log]);
    assert_eq!((&spins["rounds"], &spins["observed_rtp"]), (&2.into(), &0.95.into()));
    fs::write(&log, "spins,stake,win\n100,100,95\n").unwrap();
    assert!(run("monitor {} {}", &[&game, &log]).err.contains("name it `rounds`"));
    assert!(run("monitor {} --rounds 20 --rtp 95", &[&game]).err.contains("96.5%"));
    fs::write(&log, format!("stake,win\n{}", "2,1.9\n".repeat(200))).unwrap();
    let found = failing("monitor {} {}", &[&game, &log]);
    assert_eq!((&found["rtp_is_off"], &found["bands"][1]["is_off"]), (&false.into(), &true.into()));
}
