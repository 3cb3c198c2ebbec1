//! No file may make the program panic or hang: `KIND=model cargo fuzz run --sanitizer none files`.
//!
//! `KIND` is one of the names in `read`. Start its corpus from such files, as in `crates/parsheet/tests/released`.

#![no_main]

use parsheet::{Answer, Error, Game, LivePlay, Log, Options};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const SLOT: &str = include_str!("../../crates/parsheet/tests/released/0.1/slot.yaml");
const STRIPS: &[u8] = include_bytes!("../../crates/parsheet/tests/released/0.1/strips.csv");
const INDEX: &str = r#"{"modes": [{"name": "base", "cost": 1, "events": "", "weights": "file"}]}"#;

static KIND: LazyLock<String> = LazyLock::new(|| std::env::var("KIND").expect("KIND names the kind of file"));
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static GAME: LazyLock<Game> = LazyLock::new(|| load(SLOT.as_bytes(), b"").unwrap());
static COIN: LazyLock<Game> = LazyLock::new(|| {
    Game::from_yaml("{format: 1, name: C, game: plinko, modes: {base: {rows: 1, pays: [0, 2]}}}").unwrap()
});

/// Any file but the model and its usual strips has the bytes of `table`.
fn load(model: &[u8], table: &[u8]) -> Result<Game, Error> {
    Game::load_with(Path::new("model"), &mut |path| match path.to_str() {
        Some("model") => Ok(model.into()),
        Some("strips.csv") => Ok(STRIPS.into()),
        _ => Ok(table.into()),
    })
}

fn file(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

fn read(kind: &str, bytes: &[u8]) -> Result<Answer, Error> {
    let (options, text) = (Options::new().threads(1).rounds(3).effort(1e-4), String::from_utf8_lossy(bytes));
    let with =
        |old: &str, new: &str| load(SLOT.replace(old, new).as_bytes(), bytes)?.simulate(&options.clone().mode("base"));
    match kind {
        "model" => load(bytes, STRIPS)?.analyze(&options),
        "expression" => with("count(S) >= 3", &format!("'{}'", text.replace('\'', "''"))),
        "strips" => with("strips.csv", "file.csv"),
        "workbook" => with("strips.csv", "file.xlsx"),
        "pays" => with("{W: {3: 200}, H: {3: 150}, LOW: {3: 10}}", "file.csv"),
        "lines" => with("[[1, 1, 1], [2, 2, 2]]", "file.csv"),
        "weights" => with("values: {C: {1: 9, Mini: {value: 10, weight: 1}}}", "tables: {t: file.csv}\nvalues: {C: t}"),
        "parameters" => with("parameters: {spins: 4}", "parameters: file.csv"),
        "instant-pays" => {
            load(b"{format: 1, name: P, game: plinko, rows: 2, pays: file.csv}", bytes)?.analyze(&options)
        }
        "log" => GAME.verify(&Log::new(file("file", bytes)), &options),
        "live" => COIN.monitor(&LivePlay::log(file("file", bytes)), &options),
        "outcomes" => {
            _ = (file("file", bytes), file("index.json", INDEX.as_bytes()));
            Game::load(FOLDER.path())?.analyze(&options)
        }
        // The bytes are a shard's `run`, and get their checksum, since no change would get past that.
        "shard" => {
            let sum: String = Sha256::digest(text.trim()).iter().map(|byte| format!("{byte:02x}")).collect();
            let shard = format!(r#"{{"parsheet_run": 1, "sha256": "{sum}", "run": {text}}}"#);
            GAME.merge(&[file("file", shard.as_bytes())], &options)
        }
        _ => panic!("there is no kind `{kind}`"),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = read(&KIND, bytes) {
        assert!(error.to_string().starts_with("error") && error.to_json().starts_with('{'));
    }
});
