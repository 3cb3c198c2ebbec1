//! Writing the audit sheets into a workbook.

use super::sheet_format::{MOST_LETTERS, header_format, number_format, set_up};
use crate::audit::{Content, Sheet};
use crate::document::printable;
use crate::number::Style;
use rust_xlsxwriter::{Color, Format, FormatAlign, FormatBorder, Formula, Worksheet, XlsxError};

/// Returns the number format of a cell whose value may change, so that a small value still shows its digits.
fn live_format(style: Style, value: f64) -> Format {
    match style {
        Style::Plain if value.fract() != 0.0 && value.abs() < 1.0 => {
            Format::new().set_num_format("[<0.00001]0.000E+00;0.00000000")
        }
        Style::OneIn => Format::new().set_num_format("[=0]\"never\";[<1000]\"1 in \"0.00;\"1 in \"#,##0"),
        Style::Plain if value.fract() != 0.0 && value.abs() < 1000.0 => Format::new().set_num_format("0.0#####"),
        Style::Plain if value.abs() < 1000.0 => Format::new(),
        _ => number_format(style, value),
    }
}

pub(super) fn write(sheet: &Sheet, page: &mut Worksheet) -> Result<(), XlsxError> {
    let input =
        |format: Format| format.set_background_color(0xfff8dc).set_font_color(0x0000c0).set_border(FormatBorder::Hair);
    let (own, mut widths) = (format!("{}!", sheet.name), Vec::<usize>::new());
    let formula = |text: &str, result: String| Formula::new(text.replace(&own, "")).set_result(result);
    for &(row, column, ref content) in &sheet.cells {
        let mut text = |text: &str, format: Format| {
            let text: String = printable(text).chars().take(MOST_LETTERS).collect();
            page.write_string_with_format(row, column, &text, &format).map(|_| text.chars().count())
        };
        let letters = match content {
            Content::Title(title) => text(title, Format::new().set_bold()).map(|_| 0)?,
            Content::Note(note) => {
                text(note, Format::new().set_font_color(Color::Gray).set_indent(column.min(1) as u8)).map(|_| 0)?
            }
            Content::Header(name) => {
                let align = if column > 0
                    && sheet.name != "Strips"
                    && !(sheet.name == "Patterns" && name.len() < 8 && name != "Pay")
                {
                    FormatAlign::Right
                } else {
                    FormatAlign::Left
                };
                text(name, header_format().set_text_wrap().set_align(align))?.min(16)
            }
            Content::Text(name) => text(name, Format::new())?,
            Content::InputText(name) => text(name, input(Format::new().set_num_format("@")))?,
            Content::Copy(cell, name) => page
                .write_formula_with_format(
                    row,
                    column,
                    formula(cell, printable(name)),
                    &Format::new().set_font_color(Color::Gray),
                )
                .map(|_| 0)?,
            Content::Input(value, style) => page
                .write_number_with_format(row, column, *value, &input(live_format(*style, value.abs().max(1.0))))
                .map(|_| 11)?,
            Content::Fixed(value, style) => page
                .write_number_with_format(row, column, *value, &live_format(*style, value.abs().max(1.0)))
                .map(|_| 11)?,
            Content::Constant(value, style) => page
                .write_number_with_format(
                    row,
                    column,
                    *value,
                    &live_format(*style, *value).set_background_color(0xe3e6ea).set_italic(),
                )
                .map(|_| 14)?,
            Content::Formula(term, style) => {
                let format = live_format(*style, term.value);
                let format = if column == 0 { format.set_align(FormatAlign::Left) } else { format };
                match term.text.parse::<f64>() {
                    Ok(number) => page.write_number_with_format(row, column, number, &format)?,
                    Err(_) => page.write_formula_with_format(
                        row,
                        column,
                        formula(&term.text, (term.value + 0.0).to_string()),
                        &format,
                    )?,
                };
                let digits = term.value.abs().max(1.0).log10().min(15.0) as usize * 4 / 3;
                if term.value.fract() == 0.0 && *style == Style::Plain { digits + 2 } else { (digits + 7).max(12) }
            }
        };
        widths.resize(widths.len().max(usize::from(column) + 1), 0);
        widths[usize::from(column)] = widths[usize::from(column)].max(letters);
    }
    set_up(page.set_tab_color(0xe69f00), &widths, sheet.frozen)
}
