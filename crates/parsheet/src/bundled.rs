//! The models and profiles that are built into the program.

use crate::Error;
use crate::error::IntoError;
use parsheet_model::{Diagnostic, did_you_mean};

/// The files of one folder, each as its path within the folder and its text.
type Files = &'static [(&'static str, &'static str)];

#[cfg(feature = "cli")]
pub(crate) const MODELS: Files = include!(concat!(env!("OUT_DIR"), "/models"));
pub(crate) const PROFILES: Files = include!(concat!(env!("OUT_DIR"), "/profiles"));

pub(crate) fn names(files: Files) -> impl Iterator<Item = &'static str> {
    files.iter().filter_map(|(path, _)| path.strip_suffix(".yaml"))
}

/// Returns the text of `name.yaml`. `what` is the noun that the error uses if there is no such file.
pub(crate) fn find(files: Files, what: &str, name: &str) -> Result<&'static str, Error> {
    let found = files.iter().find(|(path, _)| path.strip_suffix(".yaml") == Some(name));
    let unknown =
        || Diagnostic::error(None, format!("there is no {what} `{name}`")).help(did_you_mean(name, names(files)));
    found.map(|(_, text)| *text).ok_or_else(|| unknown().into_error())
}
