//! The PAR sheet in the programs that its readers use. Those that need LibreOffice or Chromium are ignored unless
//! asked for: `cargo test --test viewers -- --ignored`.

mod browser;
mod page;
mod workbook;

use parsheet::{Game, Options};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

fn models() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models")
}

fn report(model: &Path) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    Game::load(model).unwrap().report(folder.path(), &Options::new().rounds(20_000)).unwrap();
    folder
}
