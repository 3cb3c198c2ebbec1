//! A document as one self-contained HTML page. The template escapes every value except the charts, which escape their
//! own text.

use super::chart::{NARROW, SIZE, with_readouts};
use crate::document::{Block, Cell, Chart, Document, Table, Tone, printable};
use crate::number::{LEGEND, method_name};
use minijinja::{Environment, Error, Value, context};
use rayon::prelude::*;

/// A table that needs more letters across than these has its rows stacked on a phone.
const PHONE_LETTERS: usize = 43;

fn cell(cell: &Cell) -> Value {
    let (value, error) = cell.parts();
    let fraction = if let Cell::Figure(figure, _) = cell {
        figure.fraction.as_deref().filter(|text| text.len() < 80)
    } else {
        None
    };
    context! { value, error, fraction, method => cell.method().map(method_name) }
}

fn table(table: &Table) -> Value {
    let columns = table
        .columns
        .iter()
        .enumerate()
        .map(|(index, name)| context! { name => printable(name), numeric => table.is_numeric(index) });
    let value = |cell: &Cell| if let Cell::Figure(figure, _) = cell { Some(figure.value) } else { None };
    let mut ranked: Vec<f64> = table.rows.iter().flatten().filter_map(value).filter(|_| table.is_heat_map).collect();
    ranked.sort_by(f64::total_cmp);
    ranked.dedup();
    let shaded = |one: &Cell| match value(one).filter(|_| table.is_heat_map) {
        Some(value) => {
            let shade = ranked.partition_point(|&other| other < value) * 100 / (ranked.len() - 1).max(1);
            context! { shade, ..cell(one) }
        }
        None => cell(one),
    };
    let has_long_text = table.rows.iter().flatten().any(|cell| cell.text().len() > 32);
    // A column is as wide as its widest number, or as the longest word of its text or its title.
    let longest_word = |text: &str| text.split(' ').map(|word| word.chars().count()).max().unwrap_or(0);
    let least_width = |column: usize| {
        let of_cell = |row: &Vec<Cell>| match row[column].parts() {
            (value, _) if table.is_numeric(column) => value.chars().count(),
            (text, _) => longest_word(&text),
        };
        table.rows.iter().map(of_cell).chain([longest_word(&table.columns[column])]).max().unwrap_or(0) + 1
    };
    context! { kind => "table",
        stacks => !table.is_heat_map && (0..table.columns.len()).map(least_width).sum::<usize>() > PHONE_LETTERS,
        title => printable(&table.title),
        note => (!table.note.is_empty()).then(|| with_code(&table.note)),
        folded => table.folded,
        wide => table.columns.len() > 6 || table.wide || has_long_text && table.columns.len() > 3,
        tall => table.rows.len() > 11,
        methods => table.methods().into_iter().map(method_name).collect::<Vec<_>>(),
        columns => columns.collect::<Vec<_>>(),
        is_heat_map => table.is_heat_map,
        rows => table.rows.iter().map(|row| row.iter().map(shaded).collect()).collect::<Vec<Vec<_>>>(),
    }
}

/// Returns a chart in its two sizes, of which the page shows the one that fits.
fn chart(chart: &Chart) -> Result<Value, String> {
    let of_size = |(name, size)| {
        let (svg, readouts) = with_readouts(chart, size)?;
        Ok(context! { name, svg => Value::from_safe_string(svg), readouts })
    };
    let sizes: Vec<Value> =
        [("roomy", SIZE), ("narrow", NARROW)].into_iter().map(of_size).collect::<Result<_, String>>()?;
    Ok(context! { kind => "chart", title => printable(&chart.title), sizes })
}

/// Splits a sentence of ours at its backticks, so that every second part is code. One with an odd backtick stays whole.
fn with_code(text: &str) -> Vec<String> {
    let parts = Vec::from_iter(printable(text).split('`').map(String::from));
    if parts.len() % 2 == 1 { parts } else { vec![printable(text)] }
}

impl Document {
    /// Returns the document as a self-contained HTML page.
    pub fn to_html(&self) -> Result<String, String> {
        let charts = self.blocks().filter_map(|block| if let Block::Chart(own) = block { Some(own) } else { None });
        let charts: Vec<Value> = Vec::from_iter(charts).into_par_iter().map(chart).collect::<Result<_, _>>()?;
        page(self, charts).map_err(|error| error.to_string())
    }
}

/// Renders the page. `charts` must be those of the document, in its order.
fn page(document: &Document, charts: Vec<Value>) -> Result<String, Error> {
    let mut charts = charts.into_iter();
    let mut block = |block: &Block| match block {
        Block::Heading(text) => context! { kind => "heading", text => printable(text) },
        Block::Text(text) => context! { kind => "text", text => printable(text) },
        Block::Code(text) => context! { kind => "code", text => printable(text) },
        Block::Notice(tone, text) => {
            let tone = match tone {
                Tone::Good => "good",
                Tone::Warning => "warning",
                Tone::Bad => "bad",
            };
            context! { kind => "notice", tone, text => with_code(text) }
        }
        Block::Cards(cards) => {
            let cards = cards.iter().map(|(name, figure)| context! { name => printable(name), figure => cell(figure) });
            context! { kind => "cards", cards => Vec::from_iter(cards) }
        }
        Block::List(title, items) => {
            let items = items.iter().map(|(depth, text)| context! { depth => depth.min(&4), text => printable(text) });
            context! { kind => "list", title => printable(title), items => Vec::from_iter(items) }
        }
        Block::Table(rows) => table(rows),
        Block::Chart(_) => charts.next().unwrap_or_default(),
        Block::Paylines(heights, lines) => {
            context! { kind => "paylines", heights, lines, rows => heights.iter().max() }
        }
    };
    let sections = document.sections.iter().map(|section| {
        context! { title => printable(&section.title), blocks => section.blocks.iter().map(&mut block).collect::<Vec<_>>() }
    });
    let sections: Vec<Value> = sections.collect();
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.add_template("par.html", include_str!("page.html"))?;
    let (title, subtitle, style) =
        (printable(&document.title), &document.subtitle, Value::from_safe_string(include_str!("page.css").into()));
    environment
        .get_template("par.html")?
        .render(context! { title, subtitle, sections, style, legend => LEGEND, kind => document.kind })
}
