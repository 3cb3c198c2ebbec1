//! The program, run as a user runs it.

mod commands;
mod design;
mod excel;
mod handover;
mod instant;
mod misreadings;
mod output;
mod pins;
mod released;
mod report;
mod runs;
mod servers;
mod tables;
mod targets;
mod tuning;
mod tutorial;
mod typed_results;
mod windows;
mod workbench;

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

struct Ran {
    status: i32,
    out: String,
    err: String,
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn bundled_models() -> impl Iterator<Item = PathBuf> {
    let files = root().join("models").read_dir().unwrap().map(|file| file.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "yaml"))
}

fn command(words: &str, paths: &[&Path]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_parsheet"));
    let mut paths = paths.iter();
    command.current_dir(root()).args(
        words.split(' ').map(|word| if word == "{}" { paths.next().unwrap().as_os_str() } else { word.as_ref() }),
    );
    command
}

/// Each `{}` among the words is the next of `paths`.
fn run(words: &str, paths: &[&Path]) -> Ran {
    let output = command(words, paths).output().unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

fn json(words: &str, paths: &[&Path]) -> Value {
    let ran = run(&format!("{words} --json"), paths);
    assert_eq!((ran.status, &*ran.err), (0, ""), "{words}");
    serde_json::from_str(&ran.out).unwrap()
}
