//! A workbook with a sheet for each section. Numbers keep all their digits, and text is never read as a formula.

use super::sheet_format::{MOST_LETTERS, header_format, number_format, set_up};
use crate::document::{Block, Cell, Document, Table, printable};
use crate::number::{Style, method_name};
use parsheet_stats::Method;
use rust_xlsxwriter::{Color, DocProperties, ExcelDateTime, Format, FormatAlign, Workbook, Worksheet, XlsxError};

const LEGEND: &str = "A table's title gives its methods. Where they differ, each figure has its own beside it, with its standard error or its bound. The sheets with orange tabs hold inputs and live formulas; all others hold values.";

pub(crate) fn workbook(document: &Document) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    // The date is fixed, so that the same inputs give the same bytes.
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
    let mut names: Vec<String> = document.formulas.iter().map(|sheet| sheet.name.to_lowercase()).collect();
    for (index, section) in document.sections.iter().enumerate() {
        let name = sheet_name(&section.title, &names);
        let mut page = SheetWriter { sheet: workbook.add_worksheet().set_name(&name)?, row: 0, widths: Vec::new() };
        names.push(name.to_lowercase());
        page.line(&format!("{}: {}", document.title, section.title), &Format::new().set_bold().set_font_size(14))?;
        if index == 0 {
            [&document.subtitle, LEGEND]
                .into_iter()
                .try_for_each(|text| page.line(text, &Format::new().set_font_color(Color::Gray)))?;
        }
        for block in &section.blocks {
            page.block(block)?;
        }
        set_up(page.sheet, &page.widths, 1)?;
        // The audit sheets come straight after the summary, since a test lab opens the workbook for them.
        for sheet in document.formulas.iter().filter(|_| index == 0) {
            super::formulas::write(sheet, workbook.add_worksheet().set_name(sheet.name)?)?;
        }
    }
    workbook.save_to_buffer()
}

/// Makes a valid sheet name from a title. It differs from the names in `taken`, which are in lower case.
fn sheet_name(title: &str, taken: &[String]) -> String {
    let is_allowed = |letter: &char| !"[]:*?/\\'\n".contains(*letter) && letter.len_utf16() == 1;
    let stem: String = printable(title).chars().filter(is_allowed).take(26).collect();
    let mut names = (1..).map(|copy| if copy == 1 { stem.trim().to_owned() } else { format!("{stem} {copy}") });
    // Excel keeps the name History for itself.
    names
        .find(|name| !name.is_empty() && !name.eq_ignore_ascii_case("history") && !taken.contains(&name.to_lowercase()))
        .unwrap_or_default()
}

/// Writes the blocks of one section down a worksheet, and keeps track of how wide each column must be.
struct SheetWriter<'a> {
    sheet: &'a mut Worksheet,
    row: u32,
    widths: Vec<usize>,
}

impl SheetWriter<'_> {
    fn text(&mut self, column: u16, text: &str, format: &Format) -> Result<(), XlsxError> {
        let text: String = printable(text).chars().take(MOST_LETTERS).collect();
        self.sheet.write_string_with_format(self.row, column, text, format).map(|_| ())
    }

    fn line(&mut self, text: &str, format: &Format) -> Result<(), XlsxError> {
        self.text(0, text, format)?;
        self.row += 1;
        Ok(())
    }

    fn widen(&mut self, column: u16, letters: usize) {
        self.widths.resize(self.widths.len().max(usize::from(column) + 1), 0);
        self.widths[usize::from(column)] = self.widths[usize::from(column)].max(letters);
    }

    fn block(&mut self, block: &Block) -> Result<(), XlsxError> {
        if matches!(block, Block::Cards(_) | Block::Chart(_)) {
            return Ok(());
        }
        self.row += 1;
        match block {
            Block::Heading(text) => {
                self.line(text, &Format::new().set_bold().set_font_size(12).set_font_color(0x0072b2))
            }
            Block::Text(text) | Block::Notice(_, text) | Block::Code(text) => {
                text.lines().try_for_each(|line| self.line(line, &Format::new()))
            }
            Block::List(title, items) => {
                self.line(title, &Format::new().set_bold())?;
                self.widen(0, 150);
                items.iter().try_for_each(|(depth, item)| {
                    self.line(item, &Format::new().set_text_wrap().set_indent(1 + 2 * depth.min(&7)))
                })
            }
            Block::Table(table) => self.table(table),
            Block::Paylines(heights, lines) => {
                let columns: Vec<String> =
                    ["Line".into()].into_iter().chain((1..=heights.len()).map(|reel| format!("Reel {reel}"))).collect();
                let row = |(line, number): (&Vec<u8>, u32)| {
                    [number].into_iter().chain(line.iter().map(|&row| u32::from(row) + 1)).map(Cell::count).collect()
                };
                self.table(&Table::new("Paylines: the row on each reel", &columns, lines.iter().zip(1..).map(row)))
            }
            Block::Cards(_) | Block::Chart(_) => Ok(()),
        }
    }

    /// Writes a table column by column. A column with inexact figures is followed by one for their errors, and by one
    /// for their methods if those differ within the table.
    fn table(&mut self, table: &Table) -> Result<(), XlsxError> {
        let methods: Vec<&str> = table.methods().into_iter().map(method_name).collect();
        let title =
            if methods.is_empty() { table.title.clone() } else { format!("{} ({})", table.title, methods.join(", ")) };
        self.line(&title, &Format::new().set_bold())?;
        let (top, mut column) = (self.row, 0);
        for (index, name) in table.columns.iter().enumerate() {
            let cells = || table.rows.iter().map(|row| &row[index]);
            let has_errors = cells().any(|cell| cell.method() > Some(Method::Exact));
            let has_methods = has_errors && methods.len() > 1 && !table.columns.iter().any(|name| name == "Method");
            let header = header_format();
            let header = if table.is_numeric(index) {
                header.set_align(FormatAlign::Right)
            } else {
                header.set_indent(index.min(1) as u8)
            };
            let headers = [Some(name.as_str()), has_errors.then_some("±"), has_methods.then_some("Method")];
            self.row = top;
            for (at, name) in (column..).zip(headers.into_iter().flatten()) {
                self.text(at, name, &header)?;
                self.widen(at, name.chars().count().max(9));
            }
            for cell in cells() {
                self.row += 1;
                self.cell(column, cell, table.is_numeric(index))?;
                if has_methods && let Some(method) = cell.method() {
                    self.text(column + 2, method_name(method), &Format::new().set_align(FormatAlign::Right))?;
                }
            }
            column += 1 + u16::from(has_errors) + u16::from(has_methods);
        }
        self.row += 1;
        if table.note.is_empty() { Ok(()) } else { self.line(&table.note, &Format::new().set_font_color(Color::Gray)) }
    }

    fn cell(&mut self, column: u16, cell: &Cell, among_numbers: bool) -> Result<(), XlsxError> {
        let shown = cell.parts().0;
        self.widen(column, shown.chars().count() + 1);
        let (value, error, style) = match cell {
            Cell::Number(value, style) => (*value, 0.0, *style),
            Cell::Figure(figure, style) if !figure.is_cut_off => (figure.value, figure.error(), *style),
            Cell::Figure(..) | Cell::Text(_) | Cell::Empty => (f64::NAN, 0.0, Style::Plain),
        };
        let (value, error, style) = match style {
            Style::OneIn if value <= 1.0 => (1.0 / value, error / value / value, style),
            Style::OneIn => (value, error, Style::Plain),
            _ => (value, error, style),
        };
        if !value.is_finite() {
            let format = if among_numbers {
                Format::new().set_align(FormatAlign::Right)
            } else {
                Format::new().set_indent(column.min(1) as u8)
            };
            return if shown.is_empty() { Ok(()) } else { self.text(column, &cell.text(), &format) };
        }
        self.sheet.write_number_with_format(self.row, column, value, &number_format(style, value))?;
        if cell.method() > Some(Method::Exact) {
            let style = if style == Style::OneIn { Style::Fixed(2) } else { style };
            self.sheet.write_number_with_format(
                self.row,
                column + 1,
                error,
                &number_format(style, error).set_font_color(Color::Gray),
            )?;
            self.widen(column + 1, crate::number::grouped(error, 2).len());
        }
        Ok(())
    }
}
