//! No file may make the program panic or hang: `KIND=model cargo fuzz run --sanitizer none files`.
//!
//! `KIND` is one of the names in `read` or in the target below it. Start its corpus from such files, as in `crates/parsheet/tests/released`.

#![no_main]

use parsheet::{Answer, Error, Game, GameState, LivePlay, Log, Options, Profile};
use parsheet_load::{CellChange, Spec, compile};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const SLOT: &str = include_str!("../../crates/parsheet/tests/released/0.1/slot.yaml");
const STRIPS: &[u8] = include_bytes!("../../crates/parsheet/tests/released/0.1/strips.csv");
const STATE: &str = include_str!("../../crates/parsheet/tests/released/0.1/state.yaml");
const IN_WORKBOOK: &[u8] = include_bytes!("../../crates/parsheet/tests/released/0.2/game.yaml");
const INDEX: &str = r#"{"modes": [{"name": "base", "cost": 1, "events": "", "weights": "file"}]}"#;

static KIND: LazyLock<String> = LazyLock::new(|| std::env::var("KIND").expect("KIND names the kind of file"));
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static GAME: LazyLock<Game> = LazyLock::new(|| load(SLOT.as_bytes(), b"").unwrap());
static COIN: LazyLock<Game> = LazyLock::new(|| {
    Game::from_yaml("{format: 1, name: C, game: plinko, modes: {base: {rows: 1, pays: [0, 2]}}}").unwrap()
});

static WITH_STATE: LazyLock<Game> = LazyLock::new(|| load(STATE.as_bytes(), b"").unwrap());

/// Any file but the model and its usual strips has the bytes of `table`.
fn files(model: &[u8], table: &[u8]) -> impl FnMut(&Path) -> Result<Vec<u8>, String> {
    move |path| match path.to_str() {
        Some("model") => Ok(model.into()),
        Some("strips.csv") => Ok(STRIPS.into()),
        _ => Ok(table.into()),
    }
}

fn load(model: &[u8], table: &[u8]) -> Result<Game, Error> {
    Game::load_with(Path::new("model"), &mut files(model, table))
}

/// Changes the first cell of each table of a model and writes its files again, as the workbench does.
fn edit(model: &[u8], table: &[u8]) {
    let path = Path::new("model");
    let Ok(model) = Spec::read_with(path, &mut files(model, table)).and_then(|spec| compile(&spec)) else { return };
    for table in model.editable_tables() {
        let last = table.rows.last().and_then(|row| row.1.first()?.as_ref());
        let change = CellChange { row: 0, column: 0, texts: Vec::from_iter(last.map(|cell| cell.text.clone())) };
        _ = model.with_cells(&table, &[change]).and_then(|spec| spec.files_of_copy(path, path));
    }
}

/// Gives the round player a stored round, or a stored state.
fn serve(text: &str) -> Result<(), Error> {
    let (player, random) = (WITH_STATE.round_player(&Options::new().threads(1))?, |bound: u64| bound / 2);
    if let Ok(state) = GameState::from_json(text) {
        player.play("base", &state, random)?;
    }
    _ = GAME.round_player(&Options::new().threads(1))?.replay(text);
    player.replay(text).or_else(|_| player.resume(text, "risky", random)).map(drop)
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
        "json-lines" => with("[[1, 1, 1], [2, 2, 2]]", "file.json"),
        "profile" => COIN.check(&options.clone().profile(Profile::load(file("file.yaml", bytes))?)),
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
    let result = match KIND.as_str() {
        "edited-model" => return edit(bytes, STRIPS),
        "edited-workbook" => return edit(IN_WORKBOOK, bytes),
        "round" => serve(&String::from_utf8_lossy(bytes)),
        kind => read(kind, bytes).map(drop),
    };
    if let Err(error) = result {
        assert!(error.to_string().starts_with("error") && error.to_json().starts_with('{'));
    }
});
