//! A model whose tables are all in one workbook.

use super::*;
use calamine::{Reader, Xlsx, open_workbook};
use std::fs;

const GAME: &str = "format: 1
name: Kept # The name's comment stays.
bet: 2
grid: {reels: 3, rows: 2, stop_row: 1}
symbols: [A, 7, '007', C]
parameters: {rare: 1/3, often: 2 * rare, share: 12.5%}
tables:
  prizes:
    1: 3       # The usual prize.
    Top: {value: 2.5, weight: 0.125}
  mix: {0: often, 5: rare}
values: {C: {1: 2, 4: 1}}
reels:
  base:
    - A 7 C A*2 007
    - [7, A, C, '007']
    - {strip: A 7 C 007, weights: [2, 1, 1, 3]}
  drawn: {cells: {A: 3, 7: 1, C: 1}}
wins:
  line:
    type: lines
    lines: &lines [[1, 1, 1], [2, 1, 2]]
    pays: {A: {3: 4}, 7: {1: 0.5, 3: 9}, '007': {2: 1.125, 3: 6}}
  more: {extends: line, lines: *lines, pays: {A: {3: 5}}}
stages:
  base:
    reels: {base: 3, drawn: 1}
    vars: {x: 0, y: 0}
    each_spin: [{when: count(C) >= 2, draw: {x: prizes, y: mix}, pay: x + y * share + total(C)}]
variants:
  other: {parameters: {rare: 1/7}, reels: {base: [A 7, A C, A 7 C]}, wins: {line: {pays: {7: {3: 11}}}}}
";

fn figures(model: &Path, flags: &str) -> Value {
    json(&format!("analyze {{}} --exact-only{flags}"), &[model])["modes"].take()
}

fn sheets(workbook: &Path) -> Vec<String> {
    open_workbook::<Xlsx<_>, _>(workbook).unwrap().sheet_names()
}

#[test]
fn any_model_moves_into_a_workbook_and_stays_the_same_game() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old.yaml", "new/game.yaml"].map(|name| folder.path().join(name));
    for text in [GAME.to_owned(), GAME.replace('\n', "\r\n")] {
        _ = fs::remove_dir_all(folder.path().join("new"));
        fs::write(&old, text).unwrap();
        let answer = json("init {} --excel --from {}", &[&folder.path().join("new"), &old]);
        assert_eq!(answer["left_in_model"], serde_json::json!(["tables.mix"]));
        for flags in ["", " --variant other", " --set rare=2"] {
            assert_eq!(figures(&old, flags), figures(&new, flags), "{flags}");
        }
        let yaml = fs::read_to_string(&new).unwrap();
        assert!(
            yaml.contains("comment stays") && !yaml.contains("A*2") && yaml.contains("pays: {A: {3: 5}}"),
            "{yaml}"
        );
    }
    let mut workbook: Xlsx<_> = open_workbook(folder.path().join("new/game.xlsx")).unwrap();
    assert!(
        workbook
            .worksheet_range("About")
            .unwrap()
            .used_cells()
            .any(|cell| cell.2.to_string().contains("The usual prize"))
    );
    assert_eq!(workbook.sheet_names().len(), 10, "{:?}", workbook.sheet_names());
    assert!(run("check {}", &[&folder.path().join("new/game.xlsx")]).err.contains("is a workbook, and not a model"));
}

#[test]
fn tune_gives_a_workbook_of_the_same_layout() {
    for (name, flags) in [("hold-and-win", "--rtp 94%"), ("plinko", "--mode calm --rtp 95%")] {
        let folder = tempfile::tempdir().unwrap();
        let [model, book, tuned, new_book] =
            ["game.yaml", "game.xlsx", "tuned.yaml", "tuned.xlsx"].map(|name| folder.path().join(name));
        json(&format!("init {{}} --excel --from {name}"), &[folder.path()]);
        let before = fs::read(&book).unwrap();
        let designs = json(&format!("tune {{}} {flags} --out {{}}"), &[&model, &tuned]);
        assert!(fs::read(&book).unwrap() == before && sheets(&book) == sheets(&new_book), "{name}");
        assert_eq!(folder.path().read_dir().unwrap().count(), 5, "{name}");
        fs::remove_file(&book).unwrap();
        let mode = if name == "plinko" { "calm" } else { "base" };
        let rtp = figures(&tuned, "")[mode]["rtp"]["value"].as_f64().unwrap();
        assert!((rtp - if name == "plinko" { 0.95 } else { 0.94 }).abs() < 2e-3, "{rtp}: {designs}");
    }
}

#[test]
fn strips_in_a_workbook_can_change_their_length_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let [old, model] = ["old.yaml", "new/game.yaml"].map(|name| folder.path().join(name));
    let game = "{format: 1, name: Grows, bet: 1, grid: {reels: 1, rows: 1}, symbols: [A, B], reels: {base: [A B B A B B A B B B]},
        wins: {line: {type: lines, lines: [[1]], pays: {A: {1: 3.3}}}}, stages: {base: {reels: base}},
        tune: {strips: {base: {symbols: [A, B], length: {at_least: 10, at_most: 12}, stacks: {B: {at_least: 1, at_most: 5}}}}}}";
    fs::write(&old, game).unwrap();
    json("init {} --excel --from {}", &[&folder.path().join("new"), &old]);
    json("tune {} --rtp 90% --out {} --overwrite", &[&model, &model]);
    assert_eq!(figures(&model, "")["base"]["rtp"]["fraction"], "9/10");
    assert_eq!(folder.path().join("new").read_dir().unwrap().count(), 3);
}
