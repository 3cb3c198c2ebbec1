//! Turns a sheet of a workbook into CSV, cell for cell, so that messages can quote it like any other file.

use calamine::{Data, Reader, Xlsx};
use parsheet_model::{did_you_mean, limits};
use quick_xml::events::Event;
use std::collections::BTreeSet;
use std::io::{self, BufReader, Cursor, Read};

/// The text of a formula's cell where the workbook has no value for it.
pub(crate) const NO_VALUE: &str = "#a formula with no stored value#";
/// The text of a cell that repeats the start of its strip, in the workbook of a PAR sheet.
pub(crate) const REPEAT: &str = "#repeat#";
/// The sheet of strips in the workbook of a PAR sheet has this in its first cell, in every release.
pub(crate) const STRIPS_NOTE: &str = "The rows after each strip repeat its start";

/// A cell's row and column, both counted from 0.
pub(crate) type Position = (u32, u32);

/// The facts about a sheet that its CSV text doesn't show.
#[derive(Debug, Default)]
pub(crate) struct SheetFacts {
    pub name: String,
    /// The cells that hold a formula.
    pub formulas: BTreeSet<Position>,
    /// Formulas that were never calculated. The program that wrote the workbook has stored 0 for each.
    pub uncalculated: BTreeSet<Position>,
    /// Formulas whose stored values may or may not have been calculated.
    pub perhaps_uncalculated: BTreeSet<Position>,
}

/// How a workbook asks to be calculated.
#[derive(Default)]
struct Calculation {
    /// The workbook asks to be calculated when it is opened, as do those of programs that can't calculate formulas.
    is_due_on_opening: bool,
    /// The workbook is calculated only on request, and not when it is saved.
    may_be_stale: bool,
}

/// Returns a cell's name, such as `B3`.
pub(crate) fn cell_name((row, column): Position) -> String {
    let places = std::iter::successors(Some(column), |column| (column / 26).checked_sub(1));
    let letters: Vec<char> = places.map(|place| char::from(b'A' + (place % 26) as u8)).collect();
    format!("{}{}", letters.iter().rev().collect::<String>(), row + 1)
}

/// Returns a sheet as CSV. The sheet's name may be left out if the workbook has only one.
pub(crate) fn as_csv(bytes: &[u8], sheet: Option<&str>) -> Result<(String, SheetFacts), String> {
    check_unpacked_size(bytes)?;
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
    let mut put = |(row, column): (u32, u32), text: String| {
        let (row, column) = (row as usize, column as usize);
        cells += (column + 1).saturating_sub(rows.get(row).map_or(0, Vec::len)) + text.len() / 16;
        if row > 2 * limits::STOPS || cells > limits::CELLS {
            return Err(format!("the sheet is too large: it reaches row {}, column {}", row + 1, column + 1));
        }
        rows.resize(rows.len().max(row + 1), Vec::new());
        let width = rows[row].len().max(column + 1);
        rows[row].resize(width, String::new());
        rows[row][column] = text;
        Ok(())
    };
    let calculation = calculation(bytes).map_err(|error| format!("it is not an XLSX workbook ({error})"))?;
    let (mut formulas, mut zeros, mut is_strips_of_par_sheet) = (BTreeSet::new(), BTreeSet::new(), false);
    let mut reader = workbook.worksheet_cells_reader(name).map_err(|error| error.to_string())?;
    while let Some(cell) = reader.next_cell_with_formula().map_err(|error| error.to_string())? {
        let value = Data::from(cell.value);
        let (has_value, mut text) = (value != Data::Empty, shown(value));
        is_strips_of_par_sheet |= cell.pos == (0, 0) && text.as_ref().is_some_and(|text| text.contains(STRIPS_NOTE));
        if let Some(formula) = cell.formula.filter(|formula| !formula.is_empty()) {
            let may_be_blank = formula.contains("\"\"") && (has_value || !calculation.is_due_on_opening);
            if is_strips_of_par_sheet && is_copy_from_above(&formula, cell.pos) {
                text = Some(REPEAT.into());
            } else if text.is_none() && !may_be_blank {
                text = Some(NO_VALUE.into());
            } else if let Some(text) = &text {
                formulas.insert(cell.pos);
                zeros.extend((text == "0").then_some(cell.pos));
            }
        }
        if let Some(text) = text {
            put(cell.pos, text)?;
        }
    }
    drop(reader);
    let mut facts = SheetFacts { name: name.clone(), formulas: formulas.clone(), ..SheetFacts::default() };
    if calculation.is_due_on_opening && zeros == formulas {
        facts.uncalculated = zeros;
    } else if calculation.may_be_stale {
        facts.perhaps_uncalculated = formulas;
    } else if calculation.is_due_on_opening {
        facts.perhaps_uncalculated = zeros;
    }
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
    Ok((String::from_utf8_lossy(&writer.into_inner().map_err(|error| error.to_string())?).into_owned(), facts))
}

/// Whether the formula is just the name of a cell higher up in its own column.
fn is_copy_from_above(formula: &str, (row, column): Position) -> bool {
    let name = formula.replace('$', "");
    let number = name.trim_start_matches(char::is_alphabetic).parse::<u32>();
    number.is_ok_and(|number| (1..=row).contains(&number) && name == cell_name((number - 1, column)))
}

fn calculation(bytes: &[u8]) -> Result<Calculation, Box<dyn std::error::Error>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let Ok(part) = archive.by_name("xl/workbook.xml") else { return Ok(Calculation::default()) };
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(part)), Vec::new());
    loop {
        match xml.read_event_into(&mut buffer)? {
            Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == "calcPr" => {
                let is = |name: &str, values: &[&str]| {
                    tag.try_get_attribute(name).map(|found| found.is_some_and(|found| values.contains(&&*found.value)))
                };
                return Ok(Calculation {
                    is_due_on_opening: is("fullCalcOnLoad", &["1", "true"])?,
                    may_be_stale: is("calcMode", &["manual"])? && is("calcOnSave", &["0", "false"])?,
                });
            }
            Event::Eof => return Ok(Calculation::default()),
            _ => buffer.clear(),
        }
    }
}

/// Returns a cell's text, or `None` if the cell is empty.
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

/// Refuses a workbook that unpacks to more than the limit. The sizes that an archive states may be false, so it is
/// unpacked and counted.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), String> {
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
