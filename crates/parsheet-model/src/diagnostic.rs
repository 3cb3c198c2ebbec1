//! Mistakes and warnings, with their places.

use std::ops::Range;

/// A range of bytes in one of the model's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The file's index among those that were read. The model's own file is 0.
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: u32, bytes: Range<usize>) -> Span {
        Span { file, start: bytes.start as u32, end: bytes.end as u32 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// An error or a warning, with its place in the model and advice on how to fix it where those are known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    pub help: Option<String>,
    /// Whether the mistake is an amount that is too large to hold, which a cap may make harmless.
    pub is_overflow: bool,
}

/// A mistake that shows only when the game is played or solved. It is boxed to keep results small in the spin loop.
pub type Fault = Box<Diagnostic>;

impl Diagnostic {
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            message: message.into(),
            span: span.into(),
            help: None,
            is_overflow: false,
        }
    }

    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(span, message) }
    }

    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    #[cold]
    pub fn overflow(span: impl Into<Option<Span>>) -> Fault {
        let error = Diagnostic::error(span, "an amount is too large or too finely divided to hold exactly");
        let help = "limit what grows with `min(…)`, or round it with `floor(…)`";
        Diagnostic { is_overflow: true, ..error }.help(help).into()
    }
}

/// Returns the known name of which `name` is likely to be a misspelling.
pub fn nearest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = name.to_lowercase().chars().take(100).collect();
    let distance = |choice: &str| strsim::damerau_levenshtein(&typed, &choice.to_lowercase());
    let nearest = known.into_iter().filter(|choice| choice.len() < 400).min_by_key(|choice| distance(choice));
    nearest.filter(|choice| distance(choice) <= (typed.chars().count() + 1) / 3)
}

/// Returns help for an unknown name. The help suggests the nearest known name, or else lists the choices.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest_name(name, known.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        _ if known.is_empty() => "none is declared".into(),
        _ => {
            let shown: Vec<String> = known.iter().take(24).map(|choice| format!("`{choice}`")).collect();
            format!("choose from {}{}", shown.join(", "), if known.len() > shown.len() { ", …" } else { "" })
        }
    }
}
