//! What a command gives back.

use crate::Error;
use crate::error::IntoError;
use parsheet_report::{Document, write_sheet};
use serde::Serialize;
use serde_json::Value;
use std::{fmt, path::Path, sync::Arc};

/// The result of a command. It displays as the terminal shows it.
#[derive(Clone, Debug)]
pub struct Answer {
    pub(crate) json: Value,
    pub(crate) text: String,
    pub(crate) passed: bool,
    pub(crate) document: Option<Arc<Document>>,
}

/// A number that says how it was got.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// Infinite where it is unbounded.
    pub value: f64,
    /// How it was got.
    pub method: Method,
    /// The proven bound or the standard error; 0 if it is exact, and infinite if it is cut off.
    pub error: f64,
    /// Whether a horizon cut it off, so that it is known only to be over `value`.
    pub over: bool,
}

/// How a figure was got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// No sampling, and within 1e-9 of the truth, relatively.
    Exact,
    /// No sampling, with a proven bound on the error.
    Bounded,
    /// Rests on sampling.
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

    pub(crate) fn shown_as(self, document: Document) -> Answer {
        Answer { document: Some(document.into()), ..self }
    }

    /// Writes it as a page, a workbook, JSON and charts. Whole files aren't replaced by those of an interrupted run.
    pub(crate) fn written(mut self, folder: &Path, stem: &str) -> Result<Answer, Error> {
        if let Some(document) = self.document.as_ref().filter(|_| !self.was_interrupted()) {
            write_sheet(document, &self.json, folder, stem).map_err(IntoError::into_error)?;
            self.text +=
                &format!("\n\nWrote {stem}.html, {stem}.xlsx, {stem}.json and charts/ to {}", folder.display());
        }
        Ok(self)
    }

    /// A page that needs no other file, with the charts that the terminal can't show.
    pub fn to_html(&self) -> Result<String, Error> {
        match &self.document {
            Some(document) => document.to_html(),
            None => Document::of_text(&self.text).to_html(),
        }
        .map_err(Error::new)
    }

    /// The document that the command prints with `--json`.
    pub fn to_json(&self) -> String {
        format!("{:#}", self.json)
    }

    /// The figure at these keys of the JSON, such as `["modes", "base", "rtp"]`. A list's keys count from `"0"`.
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

    /// False if the reconciliation failed, or a target or a precision was not met.
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// Whether the work was cancelled, so that these are the figures got by then.
    pub fn was_interrupted(&self) -> bool {
        self.json["interrupted"] == true
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
