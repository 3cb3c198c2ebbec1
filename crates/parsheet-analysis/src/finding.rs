//! A warning about a design, as it is collected and as it is reported.

use parsheet_model::{Diagnostic, Span};
use serde::Serialize;

/// A warning about something in the model that is legal, but probably not meant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The identifier of this kind of finding. Unlike the words, it stays the same from release to release.
    pub code: &'static str,
    pub message: String,
    pub help: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    #[serde(skip)]
    pub span: Span,
}

impl Finding {
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::warning(self.span, &self.message).help(&self.help)
    }
}

/// Findings as they are collected. Each is a code, a place in the model, a message and its help.
pub(crate) type RawFindings = Vec<(&'static str, Span, String, &'static str)>;
