//! A document as one self-contained HTML page. The template escapes every value except the charts, which escape their
//! own text.

use crate::document::{Block, Cell, Document, Table, Tone, printable};
use crate::number::{LEGEND, method_name};
use minijinja::{Environment, Error, Value, context};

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
    context! {
        kind => "table",
        title => printable(&table.title),
        note => printable(&table.note),
        folded => table.folded,
        wide => table.columns.len() > 6 || table.wide || has_long_text && table.columns.len() > 3,
        tall => table.rows.len() > 11,
        methods => table.methods().into_iter().map(method_name).collect::<Vec<_>>(),
        columns => columns.collect::<Vec<_>>(),
        is_heat_map => table.is_heat_map,
        rows => table.rows.iter().map(|row| row.iter().map(shaded).collect()).collect::<Vec<Vec<_>>>(),
    }
}

/// Returns a banner that shows a mistake in the last save, to go above the page of an earlier save.
pub fn mistake_as_html(mistake: &str) -> String {
    let mistake = minijinja::HtmlEscape(&printable(mistake)).to_string();
    format!(
        "<header id=\"mistake\"><p class=\"notice bad\">The last save has a mistake. Any figures below are from before it.</p><pre>{mistake}</pre></header>"
    )
}

impl Document {
    /// Returns the document as a self-contained HTML page.
    pub fn to_html(&self) -> Result<String, String> {
        let charts = self.blocks().filter_map(|block| if let Block::Chart(chart) = block { Some(chart) } else { None });
        let charts = charts.map(super::chart::svg).collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
        page(self, &charts).map_err(|error| error.to_string())
    }
}

/// Renders the page. `charts` must be the document's charts as SVG, in the document's order.
pub(crate) fn page(document: &Document, charts: &[impl AsRef<str>]) -> Result<String, Error> {
    let mut charts = charts.iter().map(|svg| Value::from_safe_string(svg.as_ref().into()));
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
            context! { kind => "notice", tone, text => printable(text) }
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
        Block::Chart(chart) => context! { kind => "chart", title => printable(&chart.title), svg => charts.next() },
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
