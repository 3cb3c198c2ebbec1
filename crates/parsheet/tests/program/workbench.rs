//! The server of `watch`, and `share`. The page itself is tried in a browser, by the tests in `page/tests`.

use super::*;
use parsheet_load::{CellChange, Spec, TableKind, compile, compile_one};
use serde_json::json;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

const GAME: &str =
    "{format: 1, name: Watched, bet: 1, grid: {reels: 1, rows: 1}, symbols: [A, BLANK], reels: {r: r.csv},
wins: {l: {type: lines, lines: [[1]], pays: {A: {1: 1.9}}}}, stages: {base: {reels: r}}}";

struct Watch {
    child: Child,
    host: String,
    token: String,
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.child.kill().and(self.child.wait());
    }
}

impl Watch {
    fn of(model: &Path, flags: &str) -> Watch {
        let mut command = command(&format!("watch {{}} --port 0 {flags}"), &[model]);
        let (mut child, mut line) = (command.stderr(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(child.stderr.take().unwrap()).read_line(&mut line).unwrap();
        let (host, rest) = line.split_once("http://").unwrap().1.split_once("/#").unwrap();
        Watch { child, host: host.into(), token: rest.split(' ').next().unwrap().into() }
    }

    fn start(folder: &Path) -> Watch {
        fs::write(folder.join("game.yaml"), GAME).and(fs::write(folder.join("r.csv"), "A\nBLANK\n")).unwrap();
        Watch::of(&folder.join("game.yaml"), "--rounds 1e4")
    }

    /// Returns the status and the body of the response.
    fn send(&self, head: &str, body: &str) -> (u16, String) {
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        // A request that is refused may not be read to its end.
        _ = write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        _ = stream.read_to_end(&mut response);
        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn get(&self, path: &str, host: &str) -> (u16, String) {
        self.send(&format!("GET {path} HTTP/1.0\r\nHost: {host}"), "")
    }

    fn post(&self, origin: &str, token: &str, body: &str) -> (u16, String) {
        self.send(
            &format!("POST /action HTTP/1.0\r\nHost: {}\r\nOrigin: {origin}\r\nX-Token: {token}", self.host),
            body,
        )
    }

    fn act(&self, action: Value) -> (u16, String) {
        self.post(&format!("http://{}", self.host), &self.token, &action.to_string())
    }

    fn page_with(&self, text: &str) -> String {
        let started = Instant::now();
        loop {
            let page = self.get("/", &self.host).1;
            if page.contains(text) {
                return page;
            }
            assert!(started.elapsed() < Duration::from_secs(120), "{text} is not in\n{page}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

fn edit(design: u64, table: usize, texts: &[&str]) -> Value {
    json!({"action": "edit", "design": design, "table": table, "cells": [[0, 0, texts]]})
}

#[test]
fn watch_follows_each_save_and_serves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let watch = Watch::start(folder.path());
    watch.page_with("95.0000%");
    fs::write(folder.path().join("r.csv"), "A\nBLANK\nBLANK\nBLANK\n").unwrap();
    assert!(watch.page_with("47.5000%").contains("−47.50 pt"));
    fs::write(folder.path().join("game.yaml"), GAME.replace("1.9", "</script>")).unwrap();
    assert!(watch.page_with(r"`\u003c/script>`").contains("47.5000%"));
    assert!(watch.host.starts_with("127.0.0.1:") && watch.get("/", "other.example").0 == 403);
    assert!(["/game.yaml", "/../r.csv", "/page/../r.csv"].iter().all(|path| watch.get(path, "localhost").0 == 404));
}

#[test]
fn a_change_needs_the_token_the_origin_and_a_small_request() {
    let folder = tempfile::tempdir().unwrap();
    let watch = Watch::start(folder.path());
    let (origin, change) = (format!("http://{}", watch.host), edit(1, 0, &["2"]).to_string());
    assert!(!watch.page_with("95.0000%").contains(&watch.token));
    assert_eq!(watch.post(&origin, "", &change).0, 403);
    assert_eq!(watch.post("http://127.0.0.1:1", &watch.token, &change).0, 403);
    assert_eq!(watch.post(&origin, &watch.token, &(change.clone() + &" ".repeat((4 << 20) + 1 - change.len()))).0, 413);
    assert_eq!(watch.post(&origin, &watch.token, "{").0, 400);
    watch.page_with(r#""unsaved":[]"#);
    assert_eq!(watch.post(&origin, &watch.token, &change).0, 200);
    watch.page_with("100.0000%");
}

#[test]
fn an_edit_is_refused_if_it_is_stale_or_unsound_and_merges_with_a_save_of_another_file() {
    let folder = tempfile::tempdir().unwrap();
    let watch = Watch::start(folder.path());
    for (action, cause) in
        [(edit(7, 0, &["2"]), "has changed"), (edit(1, 0, &["-2"]), "negative"), (edit(1, 1, &["Z"]), "not a symbol")]
    {
        let (status, message) = watch.act(action);
        assert!(status == 422 && message.contains(cause), "{message}");
    }
    assert_eq!(watch.act(edit(1, 0, &["1.5"])).0, 200);
    fs::write(folder.path().join("r.csv"), "A\nBLANK\nBLANK\n").unwrap();
    watch.page_with("50.0000%");
    assert_eq!(watch.act(json!({"action": "save"})).0, 200);
    assert_eq!(fs::read_to_string(folder.path().join("game.yaml")).unwrap(), GAME.replace("1.9", "1.5"));
    assert_eq!(fs::read_to_string(folder.path().join("r.csv")).unwrap(), "A\nBLANK\nBLANK\n");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_save_that_clashed_is_taken_up_once_the_edit_is_undone() {
    let folder = tempfile::tempdir().unwrap();
    let watch = Watch::start(folder.path());
    assert_eq!(watch.act(edit(1, 0, &["1.5"])).0, 200);
    fs::write(folder.path().join("game.yaml"), GAME.replace("1.9", "1.7")).unwrap();
    watch.page_with(r#""conflicts":["game.yaml"]"#);
    assert_eq!(watch.act(json!({"action": "undo"})).0, 200);
    watch.page_with("85.0000%");
}

#[test]
fn a_table_in_another_encoding_keeps_its_words_and_gets_a_plain_decimal() {
    let folder = tempfile::tempdir().unwrap();
    let [model, table] = ["game.yaml", "pays.csv"].map(|name| folder.path().join(name));
    let game = GAME
        .replace("r.csv", "[Я BLANK]")
        .replace("[A,", "[Я,")
        .replace("{A: {1: 1.9}}", "{file: pays.csv, encoding: windows-1251}");
    fs::write(&model, game).and(fs::write(&table, b"Symbol,1\n\xdf,2\n")).unwrap();
    let watch = Watch::of(&model, "--rounds 1e3");
    assert_eq!((watch.act(edit(1, 0, &["1.5"])).0, watch.act(json!({"action": "save"})).0), (200, 200));
    assert_eq!(fs::read_to_string(table).unwrap(), "\u{feff}Symbol,1\nЯ,1.5\n");
}

#[test]
fn a_workbook_is_saved_with_just_the_changed_cells() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("game.yaml");
    json("init {} --excel --from classic-stepper", &[folder.path()]);
    let (watch, text) = (Watch::of(&model, "--rounds 1e3"), fs::read(&model).unwrap());
    let design: Value = serde_json::from_str(&watch.get("/part/design", "localhost").1).unwrap();
    let table = design["tables"].as_array().unwrap().iter().position(|table| table["kind"] == "weights").unwrap();
    assert_eq!((watch.act(edit(1, table, &["77"])).0, watch.act(json!({"action": "save"})).0), (200, 200));
    let saved = compile(&Spec::read(&model).unwrap()).unwrap().editable_tables().remove(table);
    assert_eq!((&*saved.rows[0].1[0].as_ref().unwrap().text, fs::read(&model).unwrap()), ("77", text));
}

#[test]
fn every_table_of_every_bundled_model_takes_a_change_in_its_own_place() {
    let mut changed = 0;
    for path in bundled_models() {
        let model = compile_one(&Spec::read(&path).unwrap()).unwrap();
        for (index, table) in model.editable_tables().iter().enumerate() {
            let cells =
                table.rows.iter().enumerate().flat_map(|(row, (_, cells))| {
                    cells.iter().enumerate().map(move |(column, cell)| (row, column, cell))
                });
            let (row, column, text) = cells
                .filter_map(|(row, column, cell)| {
                    cell.as_ref().filter(|cell| cell.place.is_some()).map(|cell| (row, column, &cell.text))
                })
                .next_back()
                .unwrap_or_else(|| panic!("{path:?} {}", table.name));
            let texts = match table.kind {
                TableKind::Strips if table.can_grow[column] => vec![text.clone(); 2],
                TableKind::Strips => vec![table.rows[0].1[column].as_ref().unwrap().text.clone()],
                _ => vec![parsheet_model::Ratio::parse(text).unwrap().add(1u32.into()).unwrap().to_string()],
            };
            let changes = [CellChange { row, column, texts }];
            // Some numbers can't be one higher, such as a chance.
            let Ok(edited) = compile_one(&model.with_cells(table, &changes).unwrap()) else {
                assert!(
                    matches!(table.kind, TableKind::OtherNumbers | TableKind::Parameters),
                    "{path:?} {}",
                    table.name
                );
                continue;
            };
            assert!(table.becomes(&edited.editable_tables()[index], &changes), "{path:?} {}", table.name);
            assert_eq!(
                edited.spec.sources.text(0).matches(" #").count(),
                model.spec.sources.text(0).matches(" #").count()
            );
            changed += 1;
        }
    }
    assert!(changed > 120, "{changed}");
}

#[test]
fn shared_rounds_come_at_their_true_odds_and_carry_the_state() {
    let folder = tempfile::tempdir().unwrap();
    let [model, out] = ["game.yaml", "game.html"].map(|name| folder.path().join(name));
    // Every tenth A pays 19, so the RTP is 95% only if the count is carried from round to round.
    let game = "{format: 1, name: Jar, bet: 1, grid: {reels: 1, rows: 1}, symbols: [A, B], reels: {r: [A B]}, state: {jar: 0},
        stages: {base: {reels: r, each_spin: [{set: {jar: jar + count(A)}}, {when: jar == 10, set: {jar: 0}, pay: 19, label: Full}]}}}";
    fs::write(&model, game).unwrap();
    let held = json("share {} --out {}", &[&model, &out])["modes"]["base"].take();
    assert!(held["rounds"] == 20_000 && (held["rtp_of_rounds"].as_f64().unwrap() - 0.95).abs() < 0.03, "{held}");
    assert_eq!(held["chosen"], json!(["Full"]));
    assert!(run("share {} --out {}", &[&model, &model]).err.contains("own files"));
    fs::write(&model, game.replace("bet: 1,", "bet: 1, pictures: {A: a.png},")).unwrap();
    assert!(run("share {} --out {}", &[&model, &out]).err.contains("cannot read `a.png`"));
}
