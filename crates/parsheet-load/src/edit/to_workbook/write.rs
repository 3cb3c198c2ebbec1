//! Writes the workbook of a model: a list of its sheets, a sheet for each table, and the counts of the symbols.

use super::Moved;
use super::layouts::Kind;
use crate::Model;
use crate::edit::cells::as_number;
use rust_xlsxwriter::{
    ConditionalFormatCell, ConditionalFormatCellRule, DocProperties, ExcelDateTime, Format, FormatAlign, FormatBorder,
    Formula, Url, Workbook, Worksheet, XlsxError, column_number_to_name,
};

const ABOUT: &str = "The model reads each sheet below whole, under its header. Change cells, add or remove rows, and save. Work of your own goes on further sheets.";
/// Pale colours, which the symbols of the strips take in turn.
const TINTS: [u32; 12] = [
    0xffe08a, 0xf7b2c4, 0xa8dcf5, 0xbfe8b8, 0xd9c6f2, 0xffc9a0, 0xa9e6dc, 0xeef0a8, 0xe4d3bf, 0xc5d0f7, 0xf3d1ee,
    0xe1e5ea,
];
/// The colours reach so many rows past a strip's end, so that it can grow.
const SPARE_ROWS: u32 = 1000;

fn header() -> Format {
    Format::new().set_bold().set_background_color(0xe9edf2).set_border_bottom(FormatBorder::Thin)
}

pub(super) fn workbook(model: &Model, moved: &[Moved]) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    // The date is fixed, so that the same model gives the same bytes.
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
    about(workbook.add_worksheet().set_name("About")?, &model.name, moved)?;
    let is_first = |(at, one): &(usize, &Moved)| moved[..*at].iter().all(|other| other.sheet != one.sheet);
    let sheets: Vec<&Moved> = moved.iter().enumerate().filter(is_first).map(|(_, one)| one).collect();
    let symbols = model.slot().map_or(&[][..], |slot| &slot.symbols);
    for one in &sheets {
        table(workbook.add_worksheet().set_name(&one.sheet)?, one, symbols)?;
    }
    let strips: Vec<&Moved> = sheets.into_iter().filter(|one| one.table.kind == Kind::Strips).collect();
    if !strips.is_empty() {
        counts(workbook.add_worksheet().set_name("Counts")?, &strips, symbols)?;
    }
    workbook.save_to_buffer()
}

fn about(sheet: &mut Worksheet, name: &str, moved: &[Moved]) -> Result<(), XlsxError> {
    sheet
        .write_string_with_format(0, 0, name, &Format::new().set_bold().set_font_size(14))?
        .write_string(1, 0, ABOUT)?;
    sheet.write_row_with_format(
        3,
        0,
        ["Sheet", "Its place in the model", "Comments that the model had on it"],
        &header(),
    )?;
    let mut row = 4;
    for one in moved {
        sheet.write_url(row, 0, Url::new(format!("internal:'{}'!A1", one.sheet)).set_text(&one.sheet))?;
        sheet.write_string(row, 1, one.table.keys.join("."))?.write_column(row, 2, &one.table.comments)?;
        row += one.table.comments.len().max(1) as u32;
    }
    sheet.set_column_width(0, 30)?.set_column_width(1, 36)?.set_column_width(2, 90)?.set_screen_gridlines(false);
    Ok(())
}

fn table(sheet: &mut Worksheet, one: &Moved, symbols: &[String]) -> Result<(), XlsxError> {
    let centred = Format::new().set_align(FormatAlign::Center);
    sheet
        .write_row_with_format(0, 0, &one.rows[0], &header().set_align(FormatAlign::Center))?
        .set_freeze_panes(1, 0)?;
    for (cells, row) in one.rows.iter().zip(0..).skip(1) {
        for (text, column) in cells.iter().zip(0..).filter(|(text, _)| !text.is_empty()) {
            match as_number(text) {
                Some(share) if text.ends_with('%') => sheet.write_number_with_format(
                    row,
                    column,
                    share.to_f64(),
                    &centred.clone().set_num_format("0.0####%"),
                ),
                Some(number) => sheet.write_number_with_format(row, column, number.to_f64(), &centred),
                // As a cell of text, a fraction that is typed over this one isn't taken for a date.
                None => sheet.write_string_with_format(row, column, text, &centred.clone().set_num_format("@")),
            }?;
        }
    }
    for column in 0..one.rows[0].len() {
        let letters = one.rows.iter().filter_map(|row| row.get(column)).map(|text| text.chars().count()).max();
        sheet
            .set_column_width(column as u16, letters.unwrap_or(0).clamp(8, 40) as f64 + 3.0)?
            .set_column_format(column as u16, &centred)?;
        let is_reel = one.table.kind == Kind::Strips && one.rows[0][column] != "Weight";
        for (symbol, tint) in symbols.iter().zip(TINTS).filter(|_| is_reel) {
            let rule = ConditionalFormatCellRule::EqualTo(Formula::new(as_operand(symbol)));
            let colour =
                ConditionalFormatCell::new().set_rule(rule).set_format(Format::new().set_background_color(tint));
            sheet.add_conditional_format(
                1,
                column as u16,
                one.rows.len() as u32 + SPARE_ROWS,
                column as u16,
                &colour,
            )?;
        }
    }
    Ok(())
}

/// Writes a symbol as a formula would.
fn as_operand(symbol: &str) -> String {
    if as_number(symbol).is_some() { symbol.into() } else { format!("\"{}\"", symbol.replace('"', "\"\"")) }
}

/// Writes formulas that count the stops of each symbol on each reel. The model doesn't read them.
fn counts(sheet: &mut Worksheet, strips: &[&Moved], symbols: &[String]) -> Result<(), XlsxError> {
    sheet.set_column_width(0, 28)?.set_screen_gridlines(false);
    for (one, top) in strips.iter().zip((0..).step_by(symbols.len() + 3)) {
        let last = top + symbols.len() as u32 + 1;
        sheet.write_string_with_format(top, 0, &one.sheet, &header())?.write_column(top + 1, 0, symbols)?;
        sheet.write_string_with_format(last, 0, "All stops", &Format::new().set_bold())?;
        let reels = one.rows[0].iter().enumerate().filter(|(_, title)| *title != "Weight");
        for ((source, title), column) in reels.zip(1..) {
            let (letter, stops) =
                (column_number_to_name(source as u16), || one.rows[1..].iter().map(|row| &row[source]));
            let range = format!("'{}'!{letter}2:{letter}{}", one.sheet, one.rows.len() as u32 + SPARE_ROWS);
            sheet.write_string_with_format(top, column, title, &header().set_align(FormatAlign::Right))?;
            for (symbol, row) in symbols.iter().zip(top + 1..) {
                let count = Formula::new(format!("SUMPRODUCT(--EXACT({range},A{}))", row + 1));
                sheet.write_formula(
                    row,
                    column,
                    count.set_result(stops().filter(|&stop| stop == symbol).count().to_string()),
                )?;
            }
            let all = Formula::new(format!("COUNTA({range})"))
                .set_result(stops().filter(|stop| !stop.is_empty()).count().to_string());
            sheet.write_formula_with_format(last, column, all, &Format::new().set_bold())?;
        }
    }
    Ok(())
}
