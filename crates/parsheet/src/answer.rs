//! The result of a command, and the figures in it.

use crate::error::IntoError;
use crate::{Analysis, Error, Figure, Pricing, Reconciliation, Session};
use parsheet_report::{Document, write_sheet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{fmt, path::Path, sync::Arc};

/// The result of a command. Its `Display` gives the text that the program prints in a terminal.
#[derive(Clone, Debug)]
pub struct Answer {
    pub(crate) json: Value,
    pub(crate) text: String,
    pub(crate) passed: bool,
    pub(crate) document: Option<Arc<Document>>,
}

impl Answer {
    pub(crate) fn new(result: &impl Serialize, document: Document, passed: bool) -> Answer {
        Answer::of_text(result, &document, passed).shown_as(document)
    }

    pub(crate) fn of_text(result: &impl Serialize, text: impl ToString, passed: bool) -> Answer {
        let json = serde_json::to_value(result).expect("results have only text as keys");
        Answer { json, text: text.to_string(), passed, document: None }
    }

    /// Sets the document that the HTML page and the files are made from. The terminal's text stays as it is.
    pub(crate) fn shown_as(self, document: Document) -> Answer {
        Answer { document: Some(document.into()), ..self }
    }

    /// Writes the answer to `folder` as a page, a workbook, JSON and charts. An interrupted run writes nothing, so that
    /// it can't replace the files of a complete one.
    pub(crate) fn written(mut self, folder: &Path, stem: &str) -> Result<Answer, Error> {
        if let Some(document) = &self.document
            && !self.was_interrupted()
        {
            write_sheet(document, &self.json, folder, stem).map_err(IntoError::into_error)?;
            self.text +=
                &format!("\n\nWrote {stem}.html, {stem}.xlsx, {stem}.json and charts/ to {}", folder.display());
        }
        Ok(self)
    }

    /// Returns the result as a self-contained HTML page, with the charts that a terminal can't show.
    pub fn to_html(&self) -> Result<String, Error> {
        match &self.document {
            Some(document) => document.to_html(),
            None => Document::of_text(&self.text).to_html(),
        }
        .map_err(Error::new)
    }

    /// Returns the JSON document that the command prints with `--json`.
    pub fn to_json(&self) -> String {
        format!("{:#}", self.json)
    }

    /// Returns the figures of each mode, from an answer of `analyze`, `simulate`, `merge`, `focus` or `report`.
    pub fn analysis(&self) -> Result<Analysis, Error> {
        typed(&self.json, "the figures of modes", "analyze")
    }

    /// Returns the price of a mode, from an answer of `price`.
    pub fn pricing(&self) -> Result<Pricing, Error> {
        typed(&self.json, "a price", "price")
    }

    /// Returns the figures of a session, from an answer of `session`.
    pub fn session(&self) -> Result<Session, Error> {
        typed(&self.json, "the figures of a session", "session")
    }

    /// Returns how the derived figures fared against the simulation, from an answer of `report`.
    pub fn reconciliation(&self) -> Result<Reconciliation, Error> {
        typed(&self.json["reconciliation"], "a reconciliation", "report")
    }

    /// Returns the figure at this path of keys in the JSON, such as `["modes", "base", "rtp"]`, or `None` if no figure
    /// is there. The keys of a list count from `"0"`.
    pub fn figure(&self, keys: &[&str]) -> Option<Figure> {
        let json = keys
            .iter()
            .try_fold(&self.json, |json, &key| json.get(key).or_else(|| json.get(key.parse::<usize>().ok()?)))?;
        Figure::deserialize(json).ok()
    }

    /// Whether the command's checks passed. It is false if, for example, the reconciliation failed, a target or a
    /// precision was not met, or a log disagrees with the model. The program then exits with status 1.
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// Whether the work was cancelled. If it was, the answer holds the figures that were reached by then.
    pub fn was_interrupted(&self) -> bool {
        self.json["interrupted"] == true
    }
}

fn typed<T: DeserializeOwned>(json: &Value, what: &str, command: &str) -> Result<T, Error> {
    T::deserialize(json)
        .map_err(|_| Error::new(format!("this answer doesn't have {what}; one of `Game::{command}` does")))
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
