//! Output that can't be written, or isn't read.

use super::*;
use std::fs;
use std::process::Stdio;

fn contents(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut paths: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read =
        |path: PathBuf| if path.is_dir() { contents(&path) } else { vec![(path.clone(), fs::read(path).unwrap())] };
    paths.into_iter().flat_map(read).collect()
}

#[test]
fn a_file_that_cannot_be_replaced_leaves_the_whole_earlier_report() {
    let folder = tempfile::tempdir().unwrap();
    json("report models/plinko.yaml --rounds 1e3 --out {}", &[folder.path()]);
    let book = folder.path().join("par.xlsx");
    fs::remove_file(&book).and(fs::create_dir(&book)).and(fs::write(book.join("mine"), "kept")).unwrap();
    let earlier = contents(folder.path());
    let ran = run("report models/crash.yaml --rounds 1e3 --out {}", &[folder.path()]);
    assert!(ran.status == 2 && ran.err.contains("cannot write") && ran.err.contains("par.xlsx"), "{}", ran.err);
    assert!(contents(folder.path()) == earlier);
}

/// A limit on the size of files fails a write halfway, as a full disk does.
#[test]
#[cfg(unix)]
fn a_write_that_fails_halfway_leaves_what_was_there() {
    for words in ["report --rounds 1e3", "export --to stake --rounds 2000"] {
        let (folder, words) = (tempfile::tempdir().unwrap(), format!("{words} models/classic-stepper.yaml"));
        json(&format!("{words} --out {{}}"), &[folder.path()]);
        let earlier = contents(folder.path());
        let script = format!("trap '' XFSZ; ulimit -f 20; exec \"$0\" {words} --seed 2 --out \"$1\"");
        let mut shell = Command::new("sh");
        shell.current_dir(root()).args(["-c", &script, env!("CARGO_BIN_EXE_parsheet")]).arg(folder.path());
        let output = shell.output().unwrap();
        assert!(output.status.code() == Some(2) && output.stderr.starts_with(b"error: cannot write"), "{output:?}");
        assert!(contents(folder.path()) == earlier);
    }
}

#[test]
fn a_cancelled_export_leaves_no_file() {
    use std::sync::atomic::{AtomicBool, Ordering};
    let (folder, cancel) = (tempfile::tempdir().unwrap(), std::sync::Arc::new(AtomicBool::new(false)));
    let options = parsheet::Options::new().rounds(50_000).cancel_on(cancel.clone());
    let options = options.on_progress(move |at| _ = cancel.fetch_or(at.task.starts_with("rounds"), Ordering::Relaxed));
    let game = parsheet::Game::load(root().join("models/classic-stepper.yaml")).unwrap();
    assert!(game.export_to_stake(folder.path(), &options).unwrap().was_interrupted());
    assert_eq!(contents(folder.path()), []);
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let mut child =
        command("analyze models/hilo.yaml --json", &[]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
