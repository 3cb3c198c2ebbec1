//! The cell formats and the page layout that all the sheets of a workbook share.

use crate::number::Style;
use rust_xlsxwriter::{Format, FormatBorder, Worksheet, XlsxError};

/// A cell's text is cut to this length, since a spreadsheet limits it.
pub(super) const MOST_LETTERS: usize = 30_000;

pub(super) fn header_format() -> Format {
    Format::new().set_bold().set_background_color(0xe9edf2).set_border_bottom(FormatBorder::Thin)
}

/// Lays a sheet out. `widths` holds each column's width in letters, and `frozen` is the number of top rows that stay in
/// view and head each printed page.
pub(super) fn set_up(sheet: &mut Worksheet, widths: &[usize], frozen: u32) -> Result<(), XlsxError> {
    for (column, width) in (0..).zip(widths) {
        sheet.set_column_width(column, (width + 2).clamp(8, if widths.len() == 1 { 130 } else { 50 }) as f64)?;
    }
    sheet.set_freeze_panes(frozen, 0)?.set_repeat_rows(0, frozen - 1)?;
    sheet.set_screen_gridlines(false).set_landscape().set_paper_size(9).set_print_fit_to_pages(1, 0);
    sheet.set_footer("&L&A&RPage &P of &N");
    Ok(())
}

pub(super) fn number_format(style: Style, value: f64) -> Format {
    let decimals = |places: usize| if places == 0 { String::new() } else { format!(".{}", "0".repeat(places)) };
    Format::new().set_num_format(match style {
        _ if value != 0.0 && !(1e-6..1e15).contains(&value.abs()) => "0.000E+00".into(),
        Style::Percent(places) => format!("0{}%", decimals(places)),
        Style::Fixed(places) => format!("#,##0{}", decimals(places)),
        Style::Points => "+0.00%;-0.00%;0.00%".into(),
        Style::OneIn => format!("\"1 in \"#,##0{}", decimals(if value < 1000.0 { 2 } else { 0 })),
        Style::Plain if value.fract() == 0.0 => "#,##0".into(),
        Style::Plain => "#,##0.0#####".into(),
    })
}
