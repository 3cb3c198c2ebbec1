//! The result of a command, and the figures in it.

use crate::Error;
use crate::error::IntoError;
use parsheet_report::{Document, write_sheet};
use serde::Serialize;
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

/// A number from a result, with its method and its error.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// The number itself. It is infinite if the quantity is unbounded.
    pub value: f64,
    /// How the value was obtained.
    pub method: Method,
    /// The proven bound of a bounded figure, or the standard error of a simulated one. It is 0 for an exact figure, and
    /// otherwise infinite if `over` is true.
    pub error: f64,
    /// Whether the calculation stopped at a horizon, so that the figure is known only to be over `value`.
    pub over: bool,
}

/// How a figure was obtained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The figure involves no sampling, and its relative error is at most 1e-9.
    Exact,
    /// The figure involves no sampling, and has a proven bound on its error.
    Bounded,
    /// The figure rests on sampling, and has a standard error.
    Simulated,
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

    /// Returns the figure at this path of keys in the JSON, such as `["modes", "base", "rtp"]`, or `None` if no figure
    /// is there. The keys of a list count from `"0"`.
    pub fn figure(&self, keys: &[&str]) -> Option<Figure> {
        let json = keys
            .iter()
            .try_fold(&self.json, |json, &key| json.get(key).or_else(|| json.get(key.parse::<usize>().ok()?)))?;
        let over = json["over"] == true;
        let error_under = |key: &str| if over { Some(f64::INFINITY) } else { json[key].as_f64() };
        let (method, error) = match json.get("method")?.as_str()? {
            "exact" => (Method::Exact, 0.0),
            "bounded" => (Method::Bounded, error_under("error_bound")?),
            _ => (Method::Simulated, error_under("std_error")?),
        };
        Some(Figure { value: json["value"].as_f64().unwrap_or(f64::INFINITY), method, error, over })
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

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
