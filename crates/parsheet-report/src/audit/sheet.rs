//! A sheet of inputs and formulas, written cell after cell.

use super::slopes::Slopes;
use super::term::Term;
use crate::number::{Style, method_name};
use parsheet_stats::Figure;
use std::collections::HashSet;

/// The name of the sheet whose inputs are followed through the formulas.
pub(super) const INPUTS: &str = "Inputs";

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
    /// A number of the model that shapes the tables, or that has no effect as the game stands.
    Fixed(f64, Style),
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
    /// The title of the table that is being written.
    pub open_table: String,
}

impl Sheet {
    pub fn new(name: &'static str, about: &str) -> Sheet {
        Sheet {
            name,
            cells: vec![(0, 0, Content::Note(about.into()))],
            frozen: 1,
            row: 0,
            column: 0,
            open_table: String::new(),
        }
    }

    /// Whether the sheet holds nothing but its opening note.
    pub fn is_empty(&self) -> bool {
        self.cells.len() == 1
    }

    /// Writes a cell, and returns a term that refers to it and has this value.
    pub fn put(&mut self, content: Content, value: f64) -> Term {
        let slopes = match &content {
            Content::Formula(term, _) => term.slopes.clone(),
            Content::Input(..) if self.name == INPUTS => Slopes::of_input(self.cells.len()),
            _ => Slopes::default(),
        };
        self.cells.push((self.row, self.column, content));
        self.column += 1;
        let mut cell = Term::cell((self.name, self.row, self.column - 1), value);
        cell.slopes = slopes;
        cell
    }

    pub fn next_row(&mut self) -> &mut Sheet {
        (self.row, self.column) = (self.row + 1, 0);
        self
    }

    /// Starts a table, and leaves its first row to [`Sheet::line`] or [`Sheet::next_row`].
    pub fn table(&mut self, title: impl Into<String>, columns: impl IntoIterator<Item = impl Into<String>>) {
        let title: String = title.into();
        self.open_table.clone_from(&title);
        self.next_row().next_row().put(Content::Title(title), 0.0);
        self.next_row();
        columns.into_iter().for_each(|name| _ = self.put(Content::Header(name.into()), 0.0));
    }

    /// Starts a table, unless it is the one that is being written.
    pub fn continue_table(&mut self, title: &str, columns: impl IntoIterator<Item = impl Into<String>>) -> &mut Sheet {
        if self.open_table != title {
            self.table(title, columns);
        }
        self
    }

    /// Turns each input into a fixed number, unless it moves a result on one of these sheets and isn't `pinned`.
    pub fn keep_live_inputs(&mut self, results: &[&Sheet], pinned: &[usize]) {
        let formulas = results.iter().flat_map(|sheet| &sheet.cells).filter_map(|cell| match &cell.2 {
            Content::Formula(term, _) if term.at.is_none_or(|at| at.0 != INPUTS) => Some(term),
            _ => None,
        });
        let mut live: HashSet<usize> = formulas.flat_map(|term| term.slopes.inputs()).collect();
        pinned.iter().for_each(|input| _ = live.remove(input));
        for (_, (_, _, content)) in self.cells.iter_mut().enumerate().filter(|(at, _)| !live.contains(at)) {
            if let Content::Input(value, style) = *content {
                *content = Content::Fixed(value, style);
            }
        }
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
