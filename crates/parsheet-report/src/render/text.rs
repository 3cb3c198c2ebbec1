//! A document as text for the terminal. Charts, cards, paylines and folded tables are left out.

use crate::document::{Block, Document, Table, Tone, printable};
use crate::number::{LEGEND, method_name};
use comfy_table::{CellAlignment, TableComponent, presets};
use parsheet_stats::Method;
use std::fmt;

const WIDTH: usize = 100;

/// Breaks a text into lines of fewer than so many letters, as far as its words allow.
pub(super) fn wrapped(text: &str, width: usize) -> String {
    let mut lines = vec![String::new()];
    for word in printable(text).split(' ') {
        match lines.last_mut() {
            Some(line) if line.is_empty() => line.push_str(word),
            Some(line) if line.chars().count() + word.chars().count() < width => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines.join("\n")
}

fn table(table: &Table) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '─');
    grid.set_header(table.columns.iter().map(|column| printable(column)));
    grid.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| cell.text())));
    for (index, column) in grid.column_iter_mut().enumerate().filter(|(index, _)| table.is_numeric(*index)) {
        column.set_cell_alignment(CellAlignment::Right);
        column.set_padding((usize::min(index, 1) as u16 + 1, 1));
    }
    let methods: Vec<&str> = table.methods().into_iter().map(method_name).collect();
    let methods = if methods.is_empty() { String::new() } else { format!(" ({})", methods.join(", ")) };
    let note = if table.note.is_empty() { String::new() } else { format!("\n{}", wrapped(&table.note, WIDTH)) };
    format!("{}{methods}\n{}{note}", printable(&table.title), grid.trim_fmt())
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", printable(&self.title))?;
        for section in &self.sections {
            if !section.title.is_empty() {
                write!(f, "\n\n══ {} ══", printable(&section.title))?;
            }
            for block in &section.blocks {
                let text = match block {
                    Block::Heading(text) => format!("── {} ──", printable(text)),
                    Block::Text(text) | Block::Notice(Tone::Good, text) => wrapped(text, WIDTH),
                    Block::Notice(Tone::Warning, text) => wrapped(&format!("Note: {text}"), WIDTH),
                    Block::Notice(Tone::Bad, text) => wrapped(&format!("FAILED: {text}"), WIDTH),
                    Block::Code(code) => printable(code.trim_end()),
                    Block::List(title, items) => items.iter().fold(printable(title), |text, (depth, item)| {
                        format!("{text}\n{}- {}", "  ".repeat((*depth).into()), printable(item))
                    }),
                    Block::Table(rows) if !rows.folded && !rows.is_heat_map => table(rows),
                    Block::Table(_) | Block::Cards(_) | Block::Chart(_) | Block::Paylines(..) => continue,
                };
                write!(f, "\n\n{text}")?;
            }
        }
        let is_inexact = |block: &Block| matches!(block, Block::Table(table) if !table.folded && table.methods().last() > Some(&Method::Exact));
        if self.blocks().any(is_inexact) { write!(f, "\n\n{}", wrapped(LEGEND, WIDTH)) } else { Ok(()) }
    }
}
