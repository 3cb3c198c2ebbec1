//! Files that can pass for something that they aren't. Each gives the right game, or a message that names the cause.

use super::{Ran, run};
use rust_xlsxwriter::Workbook;
use serde_json::Value;
use std::fs;
use tempfile::TempDir;

const GAME: &str = "format: 1
name: T
bet: 1
grid: {reels: 3, rows: 1}
symbols: [A, B, S]
reels:
  base: [A B S B, A B S B, A B S B]
wins:
  line: {type: lines, lines: [[1, 1, 1]], pays: {A: {3: 20}}}
stages:
  base: {reels: base}
";
const STRIPS: &str = "[A B S B, A B S B, A B S B]";

/// This is a folder with a `game.yaml`.
struct Folder(TempDir);

impl Folder {
    fn new(game: &str, files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        [("game.yaml", game)]
            .iter()
            .chain(files)
            .for_each(|(name, text)| fs::write(folder.0.path().join(name), text).unwrap());
        folder
    }

    /// Each word with a dot and no dash in it is a file of the folder.
    fn run(&self, words: &str) -> Ran {
        let is_file = |word: &&str| word.contains('.') && !word.contains('-');
        let paths: Vec<_> = words.split(' ').filter(is_file).map(|name| self.0.path().join(name)).collect();
        let words: Vec<&str> = words.split(' ').map(|word| if is_file(&word) { "{}" } else { word }).collect();
        run(&words.join(" "), &Vec::from_iter(paths.iter().map(|path| path.as_path())))
    }

    fn json(&self, words: &str) -> Value {
        let ran = self.run(&format!("{words} --json"));
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{}", ran.err))
    }

    #[track_caller]
    fn has_rtp(&self, file: &str, rtp: f64) {
        let found = &self.json(&format!("analyze {file} --exact-only"))["modes"]["base"]["rtp"];
        assert!((found["value"].as_f64().unwrap() - rtp).abs() < 1e-12, "{found} for {rtp}");
    }

    #[track_caller]
    fn is_refused(&self, words: &[&str]) {
        let ran = self.run("analyze game.yaml");
        assert!(ran.status == 2 && words.iter().all(|word| ran.err.contains(word)), "{}{}", ran.out, ran.err);
    }

    fn findings(&self) -> Vec<String> {
        let check = self.json("check game.yaml");
        check["findings"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap().into()).collect()
    }
}

#[test]
fn a_table_of_counts_is_no_set_of_strips() {
    let game = |source: &str| {
        let pays = "{1: {3: 100}, 2: {3: 40}, 3: {3: 20}, 4: {3: 10}, 5: {3: 5}}";
        GAME.replace(STRIPS, source).replace("[A, B, S]", "[1, 2, 3, 4, 5]").replace("{A: {3: 20}}", pays)
    };
    let rows = "1,2,1,1\n2,2,2,3\n3,3,3,4\n4,4,5,3\n5,5,5,5\n";
    for titles in ["Symbol,Reel 1 count,Reel 2 count,Reel 3 count\n", "Symbol,R1,R2,R3\n", ""] {
        let files = [("f.csv", &*format!("{titles}{rows}"))];
        Folder::new(&game("f.csv"), &files).is_refused(&["a table of counts", "weights: true"]);
        Folder::new(&game("{file: f.csv, weights: true}"), &files).has_rtp("game.yaml", 2625.0 / 4096.0);
    }
    // With numbered stops, the same cells are strips of five stops.
    Folder::new(&game("f.csv"), &[("f.csv", &format!("Stop,R1,R2,R3\n{rows}"))]).has_rtp("game.yaml", 0.4);
}

#[test]
fn a_formula_that_was_never_calculated_is_not_0() {
    let folder = Folder::new(&GAME.replace("{A: {3: 20}}", "pays.xlsx"), &[]);
    let save = |result: Option<&str>| {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet();
        sheet.write_column(0, 0, ["Symbol", "A", "B"]).unwrap().write_column(0, 1, [3, 20]).unwrap();
        sheet.write_formula(2, 1, "=B2/5").unwrap();
        result.into_iter().for_each(|result| _ = sheet.set_formula_result(2, 1, result));
        workbook.save(folder.0.path().join("pays.xlsx")).unwrap();
    };
    save(None);
    folder.is_refused(&["cell B3", "never calculated", "save it"]);
    save(Some("4"));
    folder.has_rtp("game.yaml", (20.0 + 8.0 * 4.0) / 64.0);
}

#[test]
fn a_last_prize_is_a_total_only_if_it_adds_up() {
    let rules =
        "{reels: base, vars: {prize: 0}, each_spin: [{when: count(S) == 3, draw: {prize: prizes}, pay: prize}]}";
    let folder = |source: &str, last: &str| {
        let game = format!("{}tables: {{prizes: {source}}}\n", GAME.replace("{reels: base}", rules));
        Folder::new(&game, &[("f.csv", &format!("Label,Value,Weight\nCrescent,10,12\nFull Moon,40,7\n{last}\n"))])
    };
    let (with_last, without) = (60.0 / 64.0, (20.0 + 400.0 / 19.0) / 64.0);
    for label in ["Total Eclipse", "Sum of Fears", "Average Joe"] {
        folder("f.csv", &format!("{label},400,1")).has_rtp("game.yaml", with_last);
    }
    folder("f.csv", "Total,,19").has_rtp("game.yaml", without);
    folder("f.csv", "Total,400,1").is_refused(&["f.csv:4", "not the sum", "totals: false"]);
    folder("{file: f.csv, totals: false}", "Total,400,1").has_rtp("game.yaml", with_last);
    folder("{file: f.csv, totals: true}", "Total,400,1").has_rtp("game.yaml", without);
}

#[test]
fn a_range_that_ends_inside_the_reels_is_flagged_and_check_lists_what_is_left_out() {
    let files = [("f.csv", "Reel 1,Reel 2,Reel 3\nA,A,A\nB,B,B\nS,S,S\nB,B,B\nS,S,S\nB,B,B\n")];
    let folder =
        |range: &str| Folder::new(&GAME.replace(STRIPS, &format!("{{file: f.csv, range: '{range}'}}")), &files);
    let is_flagged = |range: &str| folder(range).findings().contains(&"range-cuts-table".into());
    assert!(is_flagged("A2:C5") && is_flagged("A3:C") && !is_flagged("A2:C") && !is_flagged("A2:C7"));
    let left_out = folder("A2:C5").json("check game.yaml")["left_out"].take();
    let rows: Vec<_> = left_out
        .as_array()
        .unwrap()
        .iter()
        .map(|row| (row["row"].as_u64().unwrap(), row["why"].as_str().unwrap()))
        .collect();
    assert_eq!(rows, [(1, "above the range"), (6, "below the range"), (7, "below the range")]);
    assert!(folder("A2:C5").run("check game.yaml").out.contains("S, S, S"));
}

#[test]
fn the_strips_of_a_par_sheet_are_read_back_without_their_repeats() {
    let game = GAME.replace("rows: 1", "rows: 3").replace(STRIPS, "[A B S B B, A B S B, A B A S B B]");
    let folder = Folder::new(&game, &[]);
    assert_eq!(folder.run("report game.yaml --rounds 1000 --out sheet.d").status, 0);
    let source = "{file: sheet.d/par.xlsx, sheet: Strips, range: 'B3:D'}";
    let read_back = GAME.replace("rows: 1", "rows: 3").replace(STRIPS, source);
    fs::write(folder.0.path().join("back.yaml"), read_back).unwrap();
    folder.has_rtp("back.yaml", 20.0 / 5.0 / 4.0 / 3.0);
}

#[test]
fn brackets_in_comments_and_escaped_emoji_are_valid() {
    let comments = "# drawn for u in [0, 1)\n".repeat(70);
    Folder::new(&format!("{comments}{}", GAME.replace("name: T", &format!("name: '{}'", "[".repeat(70)))), &[])
        .has_rtp("game.yaml", 0.3125);
    let json = serde_json::to_string(&serde_yaml::from_str::<serde_yaml::Value>(GAME).unwrap()).unwrap();
    let folder = Folder::new("", &[("game.json", &json.replace(r#""T""#, r#""Lucky \ud83c\udfb0""#))]);
    assert_eq!(folder.json("analyze game.json")["name"], "Lucky 🎰");
    Folder::new(&format!("{GAME}tables: {}", "[".repeat(70)), &[]).is_refused(&["nested more than 64"]);
}

#[test]
fn a_variant_that_moves_a_target_keeps_its_margin() {
    let game = format!(
        "{GAME}targets: {{base_mode: {{rtp: {{near: 96%, within: 1%}}}}}}\nvariants: {{low: {{targets: {{base_mode: {{rtp: {{near: 32%}}}}}}}}}}\n"
    );
    let test = &Folder::new(&game, &[]).json("check game.yaml --variant low")["limits"][0]["tests"][0];
    assert_eq!((&test["at_least"], &test["at_most"], &test["outcome"]), (&0.31.into(), &0.33.into(), &"met".into()));
}

#[test]
fn diff_says_when_the_order_of_the_stages_changes_the_game() {
    let (base, free) = (
        "  base: {reels: base, each_spin: [{when: count(S) == 3, play: free}]}\n",
        "  free: {reels: base, spins: 5}\n",
    );
    let with = |stages: [&str; 2]| GAME.replace("  base: {reels: base}\n", &stages.concat());
    let folder = Folder::new(&with([base, free]), &[("other.yaml", &with([free, base]))]);
    let changes = folder.json("diff game.yaml other.yaml")["changes"].to_string();
    assert!(changes.contains("starts in") && changes.contains("free"), "{changes}");
    assert_eq!(folder.json("diff game.yaml game.yaml")["changes"], serde_json::json!([]));
}

#[test]
fn a_log_may_write_whole_stops_as_decimals() {
    let verify = |stops: &str| {
        let line = format!(r#"{{"id": 1.0, "mode": "base", "win": 20, "choices": {{"stops": [{stops}]}}}}"#);
        Folder::new(GAME, &[("log.jsonl", &line)]).run("verify game.yaml log.jsonl").status
    };
    assert_eq!(["[1, 1, 1]", "[1.0, 1.0, 1e0]", "[1.0, 2.0, 1.0]", "[1.5, 1, 1]"].map(verify), [0, 0, 1, 2]);
}
