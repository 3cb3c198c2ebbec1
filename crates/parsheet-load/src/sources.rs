//! The texts of a model's files, and diagnostics shown at their places in them.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use parsheet_model::{Diagnostic, Severity, Span};
use std::{fmt, sync::Arc};

const BOM: &str = "\u{feff}";

/// The texts that spans point into.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<SourceText>);

#[derive(Clone, Debug)]
struct SourceText {
    name: String,
    text: Arc<str>,
    /// Whether it came with a byte order mark.
    has_bom: bool,
    /// Whether it has been edited since it was read.
    is_changed: bool,
}

impl Sources {
    /// Adds a file without its BOM, and returns its index.
    pub(crate) fn add(&mut self, name: &str, text: &str) -> u32 {
        let has_bom = text.starts_with(BOM);
        self.0.push(SourceText {
            name: name.into(),
            text: text.trim_start_matches(BOM).into(),
            has_bom,
            is_changed: false,
        });
        self.0.len() as u32 - 1
    }

    pub fn text(&self, file: u32) -> &str {
        &self.0[file as usize].text
    }

    /// Returns the name of the model's own file.
    pub fn model_name(&self) -> &str {
        self.0.first().map_or("", |source| &source.name)
    }

    pub(crate) fn is_changed(&self, file: u32) -> bool {
        self.0[file as usize].is_changed
    }

    /// Returns a file's text as UTF-8, with a BOM if it came with one.
    pub(crate) fn bytes(&self, file: u32) -> Vec<u8> {
        [if self.0[file as usize].has_bom { BOM } else { "" }, self.text(file)].concat().into()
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
            let source = &mut edited.0[edits[0].0.file as usize];
            (source.text, source.is_changed) = ((new + &old[from..]).into(), true);
        }
        edited
    }

    /// Returns the next place of `word`, if it lies within the 400 bytes after `span`.
    pub(crate) fn find_after(&self, span: Span, word: &str) -> Option<Span> {
        let (text, from) = (self.text(span.file), span.end as usize);
        let start = from + text.get(from..text.floor_char_boundary(from + 400))?.find(word)?;
        Some(Span::new(span.file, start..start + word.len()))
    }

    /// Returns the name of the span's file, and the line and column at which it starts. Both count from 1.
    pub fn place(&self, span: Span) -> (&str, usize, usize) {
        let SourceText { name, text, .. } = &self.0[span.file as usize];
        let before = &text[..text.floor_char_boundary(span.start as usize)];
        let column = before.rsplit('\n').next().unwrap_or("").chars().count();
        (name, before.matches('\n').count() + 1, column + 1)
    }

    /// Formats the diagnostic as a compiler would print it.
    pub fn render(&self, diagnostic: &Diagnostic, colour: bool) -> String {
        let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&diagnostic.message));
        if let Some(span) = diagnostic.span {
            let SourceText { name, text, .. } = &self.0[span.file as usize];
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
