//! A sheet of inputs and formulas, written cell after cell.

use super::term::Term;
use crate::number::{Style, method_name};
use parsheet_stats::Figure;

/// What one cell of an audit sheet holds.
pub(crate) enum Content {
    Title(String),
    Note(String),
    Header(String),
    Text(String),
    /// A text that a reader may change.
    InputText(String),
    /// A number that a reader may change.
    Input(f64, Style),
    /// A reference to a cell of text, and that text.
    Copy(String, String),
    Formula(Term, Style),
    /// A figure that only the engine can work out.
    Constant(f64, Style),
}

/// A sheet with a cursor. Each write fills the cell at `row` and `column`, and moves one column to the right.
pub(crate) struct Sheet {
    pub name: &'static str,
    pub cells: Vec<(u32, u16, Content)>,
    /// The number of top rows that stay in view.
    pub frozen: u32,
    pub row: u32,
    pub column: u16,
}

impl Sheet {
    pub fn new(name: &'static str, about: &str) -> Sheet {
        Sheet { name, cells: vec![(0, 0, Content::Note(about.into()))], frozen: 1, row: 0, column: 0 }
    }

    /// Whether the sheet holds nothing but its opening note.
    pub fn is_empty(&self) -> bool {
        self.cells.len() == 1
    }

    /// Writes a cell, and returns a term that refers to it and has this value.
    pub fn put(&mut self, content: Content, value: f64) -> Term {
        self.cells.push((self.row, self.column, content));
        self.column += 1;
        Term::cell((self.name, self.row, self.column - 1), value)
    }

    pub fn next_row(&mut self) -> &mut Sheet {
        (self.row, self.column) = (self.row + 1, 0);
        self
    }

    /// Starts a table, and leaves its first row to [`Sheet::line`] or [`Sheet::next_row`].
    pub fn table(&mut self, title: impl Into<String>, columns: impl IntoIterator<Item = impl Into<String>>) {
        self.next_row().next_row().put(Content::Title(title.into()), 0.0);
        self.next_row();
        columns.into_iter().for_each(|name| _ = self.put(Content::Header(name.into()), 0.0));
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.next_row().put(Content::Note(text.into()), 0.0);
    }

    /// Starts a row with its name.
    pub fn line(&mut self, name: impl Into<String>) -> &mut Sheet {
        self.next_row().text(name);
        self
    }

    pub fn text(&mut self, text: impl Into<String>) -> Term {
        self.put(Content::Text(text.into()), 0.0)
    }

    pub fn skip(&mut self) -> &mut Sheet {
        self.column += 1;
        self
    }

    /// Writes a fixed number, which is neither an input nor worked out.
    pub fn count(&mut self, count: u32) -> Term {
        self.formula(Term::number(count), Style::Plain)
    }

    pub fn input(&mut self, value: f64) -> Term {
        self.put(Content::Input(value, Style::Plain), value)
    }

    pub fn formula(&mut self, term: Term, style: Style) -> Term {
        let value = term.value;
        self.put(Content::Formula(term, style), value)
    }

    /// Writes a figure from the engine, with its method and its error in the next cell.
    pub fn constant(&mut self, figure: &Figure, style: Style) -> Term {
        let cell = self.put(Content::Constant(figure.value, style), figure.value);
        let error = if figure.error() > 0.0 { format!(" ± {:.1e}", figure.error()) } else { String::new() };
        self.put(Content::Note(format!("from the engine, {}{error}", method_name(figure.method))), 0.0);
        cell
    }

    /// Writes a chance, and the same as "1 in N" in the next cell. Returns the cell of the chance.
    pub fn chance(&mut self, chance: Term) -> Term {
        let cell = self.formula(chance, Style::Plain);
        self.formula(Term::number(1).per(&cell), Style::OneIn);
        cell
    }
}
