//! Lists the bundled models and profiles, so that the program has them wherever it is installed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn files(folder: &Path, prefix: &str, found: &mut Vec<String>) -> io::Result<()> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().display());
        if path.is_dir() {
            files(&path, &format!("{name}/"), found)?;
        } else if name.ends_with(".yaml") || name.ends_with(".csv") {
            found.push(format!("({name:?}, include_str!({path:?}))"));
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let [root, out] =
        ["CARGO_MANIFEST_DIR", "OUT_DIR"].map(|name| PathBuf::from(env::var_os(name).unwrap_or_default()));
    for name in ["models", "profiles"] {
        // A package has its own copy. A checkout has a link, which Git on Windows may leave as a text file.
        let folder = if root.join(name).is_dir() { root.join(name) } else { root.join("../..").join(name) };
        let mut found = Vec::new();
        files(&folder, "", &mut found)?;
        fs::write(out.join(name), format!("&[{}]", found.join(",")))?;
        println!("cargo::rerun-if-changed={}", folder.display());
    }
    Ok(())
}
