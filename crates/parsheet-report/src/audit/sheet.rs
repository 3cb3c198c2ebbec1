//! A sheet of inputs and formulas, written cell after cell.

use super::term::Term;
use crate::document::method_name;
use crate::number::Style;
use parsheet_stats::Figure;

pub(crate) enum Content {
    Title(String),
    Note(String),
    Header(String),
    Text(String),
    /// What a reader may change.
    InputText(String),
    Input(f64, Style),
    /// A cell that repeats a text.
    Copy(String, String),
    Formula(Term, Style),
    /// What only the engine can work out.
    Constant(f64, Style),
}

pub(crate) struct Sheet {
    pub name: &'static str,
    pub cells: Vec<(u32, u16, Content)>,
    /// The rows that stay in view.
    pub frozen: u32,
    pub row: u32,
    pub column: u16,
}

impl Sheet {
    pub fn new(name: &'static str, about: &str) -> Sheet {
        Sheet { name, cells: vec![(0, 0, Content::Note(about.into()))], frozen: 1, row: 0, column: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.cells.len() == 1
    }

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

    /// A number that is neither to be changed nor worked out.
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

    /// With its method in the next cell.
    pub fn constant(&mut self, figure: &Figure, style: Style) -> Term {
        let cell = self.put(Content::Constant(figure.value, style), figure.value);
        let error = if figure.error() > 0.0 { format!(" ± {:.1e}", figure.error()) } else { String::new() };
        self.put(Content::Note(format!("from the engine, {}{error}", method_name(figure.method))), 0.0);
        cell
    }

    /// A chance, and then the same as "1 in N".
    pub fn chance(&mut self, chance: Term) -> Term {
        let cell = self.formula(chance, Style::Plain);
        self.formula(Term::number(1).per(&cell), Style::OneIn);
        cell
    }
}
