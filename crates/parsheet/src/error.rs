//! The error that bad input gives.

use parsheet_load::{Mistakes, Sources};
use parsheet_model::Diagnostic;
use serde_json::json;
use std::fmt;

/// One or more mistakes in a model, or in what was asked of it.
///
/// Its `Display` shows them as a compiler would, and `{:#}` adds colour.
#[derive(Clone)]
pub struct Error(pub(crate) Box<Mistakes>);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Diagnostic::error(None, message).into_error()
    }

    /// Returns the JSON document that a failed command prints with `--json`. It lists each mistake with its message,
    /// help, file, line and column.
    pub fn to_json(&self) -> String {
        let errors = self.0.diagnostics.iter().map(|mistake| {
            let place = mistake.span.map(|span| self.0.sources.place(span));
            let (file, line, column) = (place.map(|at| at.0), place.map(|at| at.1), place.map(|at| at.2));
            json!({"message": mistake.message, "help": mistake.help, "file": file, "line": line, "column": column})
        });
        format!("{:#}", json!({"format": 1, "errors": errors.collect::<Vec<_>>()}))
    }
}

/// Converts an internal error. A `From` impl would make the internal type part of the public interface.
pub(crate) trait IntoError {
    fn into_error(self) -> Error;
}

impl IntoError for Mistakes {
    fn into_error(self) -> Error {
        Error(self.into())
    }
}

/// A lone diagnostic comes without source files, so this suits only a mistake that has no place in a file.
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

/// Returns an error with this message unless the condition holds.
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
