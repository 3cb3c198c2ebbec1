//! Writes what was typed into a model's tables in the places that those values came from.

use super::tables::{EditableTable, TableKind};
use crate::{Model, Spec};
use parsheet_model::{Diagnostic, Fault, Ratio, Span, Symbol, did_you_mean, limits};

/// A new text for one cell of an [`EditableTable`]. In a strip, a cell may be given no symbol or several.
#[derive(Clone, Debug)]
pub struct CellChange {
    pub row: usize,
    pub column: usize,
    pub texts: Vec<String>,
}

fn refusal(message: String, help: impl Into<String>) -> Fault {
    Diagnostic::error(None, message).help(help).into()
}

impl EditableTable {
    /// Returns the texts of one column, with these changes made.
    fn column_with(&self, column: usize, changes: &[CellChange]) -> Vec<String> {
        let own = |row: &(String, Vec<Option<_>>)| {
            Vec::from_iter(row.1[column].as_ref().map(|cell: &super::tables::EditableCell| cell.text.clone()))
        };
        let mut cells: Vec<Vec<String>> = self.rows.iter().map(own).collect();
        for change in changes.iter().filter(|change| change.column == column) {
            cells.resize(cells.len().max(change.row + 1), Vec::new());
            cells[change.row] = change.texts.iter().map(|text| text.trim().to_owned()).collect();
        }
        cells.concat()
    }

    /// Whether the changed cells of `other` hold what these changes ask for. Of strips, each changed reel is compared whole.
    pub fn becomes(&self, other: &EditableTable, changes: &[CellChange]) -> bool {
        if self.kind == TableKind::Strips {
            let is_alike = |column: usize| {
                let [wanted, found] = [self.column_with(column, changes), other.column_with(column, &[])];
                wanted.len() == found.len()
                    && wanted.iter().zip(&found).all(|(one, other)| one.to_lowercase() == other.to_lowercase())
            };
            return self.columns == other.columns
                && changes
                    .iter()
                    .map(|change| change.column)
                    .collect::<std::collections::BTreeSet<_>>()
                    .into_iter()
                    .all(is_alike);
        }
        changes.iter().all(|change| {
            let cell = other.rows.get(change.row).and_then(|row| row.1.get(change.column)?.as_ref());
            cell.and_then(|cell| Ratio::parse(&cell.text)) == Ratio::parse(change.texts.concat().trim())
        })
    }
}

impl Model {
    /// Returns the model's files with these cells of one of its [tables](Model::editable_tables) changed.
    pub fn with_cells(&self, table: &EditableTable, changes: &[CellChange]) -> Result<Spec, Fault> {
        let rows = if table.kind == TableKind::Strips { limits::STOPS } else { table.rows.len() };
        if changes.iter().any(|change| change.row >= rows || change.column >= table.columns.len()) {
            return Err(refusal(
                "the cells reach past the edge of the table".into(),
                "paste them further up or to the left",
            ));
        }
        let edits = match table.kind {
            TableKind::Strips => self.strip_edits(table, changes)?,
            _ => changes
                .iter()
                .filter_map(|change| self.number_edit(table, change).transpose())
                .collect::<Result<_, _>>()?,
        };
        self.spec.edited(&edits).map_err(|mut mistakes| mistakes.diagnostics.remove(0).into())
    }

    /// Returns `None` if the cell stays as it is.
    fn number_edit(&self, table: &EditableTable, change: &CellChange) -> Result<Option<(Span, String)>, Fault> {
        let ((title, cells), typed) = (&table.rows[change.row], change.texts.concat());
        let (name, cell, typed) =
            (format!("row {title}, column {}", table.columns[change.column]), &cells[change.column], typed.trim());
        if cell.as_ref().map_or("", |cell| &cell.text) == typed {
            return Ok(None);
        }
        let Some(cell) = cell else {
            return Err(refusal(format!("the model has no value in {name}"), "add the entry in the model's file"));
        };
        let formula =
            || refusal(format!("{name} is the formula `{}`", cell.text), "change its parameters, or the model's file");
        let no_number =
            || refusal(format!("`{typed}` in {name} is not a number"), "write it like 1200, 0.36, 1/3 or 96.5%");
        let (place, value) = (cell.place.ok_or_else(formula)?, Ratio::parse(typed).ok_or_else(no_number)?);
        Ok((Ratio::parse(&cell.text) != Some(value)).then(|| self.spec.with_number(place, value)))
    }

    fn strip_edits(&self, table: &EditableTable, changes: &[CellChange]) -> Result<Vec<(Span, String)>, Fault> {
        let (mut written, names) = (self.written_strips(), self.slot().map_or(&[][..], |slot| &slot.symbols));
        written.strips.retain(|strip| strip.set == table.name);
        let symbol = |text: &String| {
            let alike = Vec::from_iter((0..names.len()).filter(|&at| names[at].to_lowercase() == text.to_lowercase()));
            let place =
                names.iter().position(|name| name == text).or(if let [only] = alike[..] { Some(only) } else { None });
            let unknown =
                || refusal(format!("`{text}` is not a symbol"), did_you_mean(text, names.iter().map(String::as_str)));
            place.map(|place| place as Symbol).ok_or_else(unknown)
        };
        let mut strips = Vec::new();
        for (column, strip) in written.strips.iter().enumerate() {
            let stops: Vec<Symbol> = table.column_with(column, changes).iter().map(symbol).collect::<Result<_, _>>()?;
            if !strip.length.contains(&stops.len()) {
                let help =
                    "a strip keeps its length here if it has weights or comments, or shares its sheet with other cells";
                return Err(refusal(format!("{} can't have {} stops", strip.name, stops.len()), help));
            }
            strips.push(stops);
        }
        Ok(written.edits(self, &strips, &[]))
    }
}
