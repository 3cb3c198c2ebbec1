//! Mistakes and warnings, with their places.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::{fmt, ops::Range, sync::Arc};

const BOM: &str = "\u{feff}";

/// A range of bytes in one of the model's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The file's index in [`Sources`]. The model's own file is 0.
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(crate) fn new(file: u32, bytes: Range<usize>) -> Span {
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
}

/// A mistake that shows only when the game is played or solved. It is boxed to keep results small in the spin loop.
pub type Fault = Box<Diagnostic>;

impl Diagnostic {
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Error, message: message.into(), span: span.into(), help: None }
    }

    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(span, message) }
    }

    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    const OVERFLOW: &str = "an amount is too large or too finely divided to hold exactly";

    pub fn is_overflow(&self) -> bool {
        self.message == Self::OVERFLOW
    }

    #[cold]
    pub fn overflow(span: impl Into<Option<Span>>) -> Fault {
        Diagnostic::error(span, Self::OVERFLOW)
            .help("limit what grows with `min(…)`, or round it with `floor(…)`")
            .into()
    }
}

/// Returns help for an unknown name. The help suggests the nearest known name, or else lists the choices.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let typed: String = name.to_lowercase().chars().take(100).collect();
    let distance = |choice: &str| strsim::damerau_levenshtein(&typed, &choice.to_lowercase());
    let nearest = known.iter().filter(|choice| choice.len() < 400).min_by_key(|choice| distance(choice));
    match nearest {
        Some(choice) if distance(choice) <= (typed.chars().count() + 1) / 3 => format!("did you mean `{choice}`?"),
        _ if known.is_empty() => "none is declared".into(),
        _ => {
            let shown: Vec<String> = known.iter().take(24).map(|choice| format!("`{choice}`")).collect();
            format!("choose from {}{}", shown.join(", "), if known.len() > shown.len() { ", …" } else { "" })
        }
    }
}

/// The texts that spans point into. The first field holds each file's name and text, and the second lists the files
/// that came with a byte order mark (BOM).
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<(String, Arc<str>)>, Vec<u32>);

impl Sources {
    /// Adds a file without its BOM, and returns its index.
    pub(crate) fn add(&mut self, name: &str, text: &str) -> u32 {
        self.1.extend(text.starts_with(BOM).then_some(self.0.len() as u32));
        self.0.push((name.into(), text.trim_start_matches(BOM).into()));
        self.0.len() as u32 - 1
    }

    pub fn text(&self, file: u32) -> &str {
        &self.0[file as usize].1
    }

    /// Returns a file's text as UTF-8, with a BOM if it came with one.
    pub(crate) fn bytes(&self, file: u32) -> Vec<u8> {
        [if self.1.contains(&file) { BOM } else { "" }, self.text(file)].concat().into()
    }

    /// Returns a copy in which each span is replaced by its text. Different spans must not overlap.
    pub(crate) fn edited(&self, edits: &[(Span, String)]) -> Sources {
        let (mut edited, mut edits) = (self.clone(), edits.to_vec());
        edits.sort();
        edits.dedup_by_key(|edit| edit.0);
        for edits in edits.chunk_by(|one, other| one.0.file == other.0.file) {
            let (old, mut new, mut from) = (self.text(edits[0].0.file), String::new(), 0);
            for (span, text) in edits {
                new.extend([&old[from..span.start as usize], text]);
                from = span.end as usize;
            }
            edited.0[edits[0].0.file as usize].1 = (new + &old[from..]).into();
        }
        edited
    }

    /// Returns the next place of `word`, if it lies within the 400 bytes after `span`.
    pub(crate) fn find_after(&self, span: Span, word: &str) -> Option<Span> {
        let (text, from) = (&self.0[span.file as usize].1, span.end as usize);
        let start = from + text.get(from..text.floor_char_boundary(from + 400))?.find(word)?;
        Some(Span::new(span.file, start..start + word.len()))
    }

    /// Returns the name of the span's file, and the line and column at which it starts. Both count from 1.
    pub fn place(&self, span: Span) -> (&str, usize, usize) {
        let (name, text) = &self.0[span.file as usize];
        let before = &text[..text.floor_char_boundary(span.start as usize)];
        let column = before.rsplit('\n').next().unwrap_or("").chars().count();
        (name, before.matches('\n').count() + 1, column + 1)
    }

    /// Formats the diagnostic as a compiler would print it.
    pub fn render(&self, diagnostic: &Diagnostic, colour: bool) -> String {
        let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&diagnostic.message));
        if let Some(span) = diagnostic.span {
            let (name, text) = &self.0[span.file as usize];
            let [start, end] = [span.start, span.end].map(|at| text.floor_char_boundary(at as usize));
            let underline = AnnotationKind::Primary.span(start..end.max(start));
            group = group.element(Snippet::source(&**text).path(name).annotation(underline));
        }
        if let Some(help) = &diagnostic.help {
            group = group.element(Level::HELP.message(help));
        }
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.term_width(120).render(&[group])
    }
}

/// Everything that was found wrong with a model.
#[derive(Clone, Debug)]
pub struct Mistakes {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

impl Mistakes {
    const MOST_SHOWN: usize = 100;

    pub fn render(&self, colour: bool) -> String {
        let shown = self.diagnostics.iter().take(Self::MOST_SHOWN);
        let mut parts: Vec<String> = shown.map(|diagnostic| self.sources.render(diagnostic, colour)).collect();
        match self.diagnostics.len() {
            ..=1 => {}
            count @ ..=Self::MOST_SHOWN => parts.push(format!("{count} mistakes")),
            count => parts.push(format!("{count} mistakes; the first {} are shown", Self::MOST_SHOWN)),
        }
        parts.join("\n\n")
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Mistakes {}
