//! Bad input.

use parsheet_model::{Diagnostic, Mistakes, Sources};
use serde_json::json;
use std::fmt;

/// Mistakes in a model or in what was asked of it. It displays as a compiler would show them; `{:#}` adds colour.
#[derive(Clone)]
pub struct Error(pub(crate) Box<Mistakes>);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Diagnostic::error(None, message).into_error()
    }

    /// The document that a command prints with `--json`: each mistake with its place.
    pub fn to_json(&self) -> String {
        let errors = self.0.diagnostics.iter().map(|mistake| {
            let place = mistake.span.map(|span| self.0.sources.place(span));
            let (file, line, column) = (place.map(|at| at.0), place.map(|at| at.1), place.map(|at| at.2));
            json!({"message": mistake.message, "help": mistake.help, "file": file, "line": line, "column": column})
        });
        format!("{:#}", json!({"format": 1, "errors": errors.collect::<Vec<_>>()}))
    }
}

/// In place of `From`, which would make an internal type part of the public interface.
pub(crate) trait IntoError {
    fn into_error(self) -> Error;
}

impl IntoError for Mistakes {
    fn into_error(self) -> Error {
        Error(self.into())
    }
}

/// For a mistake that has no place.
impl IntoError for Diagnostic {
    fn into_error(self) -> Error {
        Mistakes { diagnostics: vec![self], sources: Sources::default() }.into_error()
    }
}

impl IntoError for Box<Diagnostic> {
    fn into_error(self) -> Error {
        (*self).into_error()
    }
}

pub(crate) fn require(holds: bool, message: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::new(message)) }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.render(f.alternate()))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.render(false))
    }
}

impl std::error::Error for Error {}
