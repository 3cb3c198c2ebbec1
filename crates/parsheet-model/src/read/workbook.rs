//! A sheet of a workbook as CSV, cell for cell, so that messages can quote it like any other file.

use crate::{did_you_mean, limits};
use calamine::{Data, Reader, Xlsx};
use std::io::{self, Cursor, Read};

pub(super) fn as_csv(bytes: &[u8], sheet: Option<&str>) -> Result<String, String> {
    refuse_bombs(bytes)?;
    let mut workbook =
        Xlsx::new(Cursor::new(bytes)).map_err(|error| format!("it is not an XLSX workbook ({error})"))?;
    let names = workbook.sheet_names();
    let choices = |name: &str| did_you_mean(name, names.iter().map(String::as_str));
    let name = match (sheet, &names[..]) {
        (Some(name), _) => {
            names.iter().find(|known| *known == name).ok_or(format!("it has no sheet `{name}`; {}", choices(name)))?
        }
        (None, [only]) => only,
        (None, _) => {
            return Err(format!(
                "it has {} sheets, so it needs `{{file: …, sheet: …}}`; {}",
                names.len(),
                choices("\0\0\0")
            ));
        }
    };
    let (mut rows, mut cells) = (Vec::<Vec<String>>::new(), 0);
    let mut put = |(row, column): (u32, u32), text: String, is_fallback: bool| {
        let (row, column) = (row as usize, column as usize);
        cells += (column + 1).saturating_sub(rows.get(row).map_or(0, Vec::len)) + text.len() / 16;
        if row > 2 * limits::STOPS || cells > limits::CELLS {
            return Err(format!("the sheet is too large: it reaches row {}, column {}", row + 1, column + 1));
        }
        rows.resize(rows.len().max(row + 1), Vec::new());
        let width = rows[row].len().max(column + 1);
        rows[row].resize(width, String::new());
        if !is_fallback || rows[row][column].is_empty() {
            rows[row][column] = text;
        }
        Ok(())
    };
    let mut values = workbook.worksheet_cells_reader(name).map_err(|error| error.to_string())?;
    while let Some(cell) = values.next_cell().map_err(|error| error.to_string())? {
        shown(cell.get_value().clone().into())
            .into_iter()
            .try_for_each(|text| put(cell.get_position(), text, false))?;
    }
    drop(values);
    // A formula that was never worked out must not pass for an empty cell.
    let mut formulas = workbook.worksheet_cells_reader(name).map_err(|error| error.to_string())?;
    while let Some(cell) = formulas.next_formula().map_err(|error| error.to_string())? {
        if !cell.get_value().is_empty() && !cell.get_value().contains("\"\"") {
            put(cell.get_position(), "#a formula with no stored value#".into(), true)?;
        }
    }
    drop(formulas);
    // A merged cell stands for all that it covers, but a title that starts its row is for none of the columns.
    let mut left = limits::CELLS as u64;
    for merged in workbook.merge_cells_by_sheet_name(name).map_err(|error| error.to_string())? {
        let ([top, first], [bottom, last]) = [merged.start, merged.end].map(|at| [at.0 as usize, at.1 as usize]).into();
        let Some((text, before)) = rows.get(top).and_then(|row| row.get(..=first)?.split_last()) else { continue };
        let (text, last) = (text.clone(), if before.iter().all(String::is_empty) { first } else { last });
        let area = (bottom.saturating_sub(top) as u64 + 1).saturating_mul(last as u64 + 1);
        left =
            left.checked_sub(area.saturating_mul(1 + text.len() as u64 / 16)).ok_or("its merged cells are too many")?;
        rows.resize(rows.len().max(bottom + 1), Vec::new());
        for row in rows.iter_mut().take(bottom + 1).skip(top) {
            row.resize(row.len().max(last + 1), String::new());
            row.iter_mut().take(last + 1).skip(first).for_each(|cell| cell.clone_from(&text));
        }
    }
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.write_record(row)).map_err(|error| error.to_string())?;
    Ok(String::from_utf8_lossy(&writer.into_inner().map_err(|error| error.to_string())?).into_owned())
}

fn shown(value: Data) -> Option<String> {
    Some(match value {
        Data::Empty => return None,
        Data::String(text) if text.is_empty() => return None,
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => "#a date#".into(),
        Data::Float(number) => {
            // A spreadsheet shows fifteen digits. A fourth decimal place keeps three from looking like thousands.
            let text = format!("{number:.14e}").parse::<f64>().unwrap_or(number).to_string();
            if text.split_once('.').is_some_and(|(_, places)| places.len() == 3) { text + "0" } else { text }
        }
        other => other.to_string(),
    })
}

/// The sizes that an archive states may be false, so it is unpacked and counted.
fn refuse_bombs(bytes: &[u8]) -> Result<(), String> {
    let not_a_workbook =
        |error: &dyn std::fmt::Display| format!("it is not an XLSX workbook, or it has a password ({error})");
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| not_a_workbook(&error))?;
    let mut left = limits::UNPACKED_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|error| not_a_workbook(&error))?;
        let size = io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(|error| not_a_workbook(&error))?;
        left = left
            .checked_sub(size)
            .ok_or(format!("unpacked, it is larger than {} MiB", limits::UNPACKED_BYTES >> 20))?;
    }
    Ok(())
}
