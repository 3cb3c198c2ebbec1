//! CSV and XLSX files as rows of texts with their places.

use crate::{Span, limits};
use calamine::{Data, Reader, Xlsx};
use std::io::Cursor;

#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub rows: Vec<Vec<SheetCell>>,
}

#[derive(Clone, Debug)]
pub(crate) struct SheetCell {
    pub text: String,
    pub span: Span,
}

impl Sheet {
    pub fn parse(file: u32, source: &str) -> Result<Sheet, String> {
        let count = |delimiter: &u8| source.bytes().filter(|byte| byte == delimiter).count();
        let delimiter = [b'\t', b';', b','].into_iter().max_by_key(count).unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(source.as_bytes());
        let mut rows = Vec::new();
        let mut record = csv::StringRecord::new();
        let mut cursor = 0;
        while reader.read_record(&mut record).map_err(|error| error.to_string())? {
            let end = source.floor_char_boundary(reader.position().byte() as usize);
            // The reader passes over empty lines, but one inside a reel must be seen.
            let skipped = source[cursor..end].bytes().take_while(|byte| b"\r\n".contains(byte)).count();
            let finishes_line = source[..cursor].ends_with('\r') && source[cursor..].starts_with('\n');
            if skipped > usize::from(finishes_line) {
                let at = cursor + usize::from(finishes_line);
                rows.push(vec![SheetCell { text: String::new(), span: Span::new(file, at..at) }]);
            }
            cursor += skipped;
            let mut row = Vec::new();
            for text in record.iter().map(str::trim) {
                let (start, length) =
                    source[cursor..end].find(text).map_or((cursor, 0), |at| (cursor + at, text.len()));
                row.push(SheetCell { text: text.into(), span: Span::new(file, start..start + length) });
                cursor = start + length;
                cursor += source[cursor..end].find(char::from(delimiter)).map_or(0, |at| at + 1);
            }
            cursor = end;
            rows.push(row);
        }
        Ok(Sheet { rows })
    }
}

/// A workbook's only sheet as CSV, so that messages can quote it like any other file.
pub(super) fn workbook_as_csv(bytes: &[u8]) -> Result<String, String> {
    let mut workbook =
        Xlsx::new(Cursor::new(bytes)).map_err(|error| format!("it is not an XLSX workbook ({error})"))?;
    let names = workbook.sheet_names();
    let [name] = &names[..] else {
        return Err(format!("it has {} sheets; save the one with the strips as a file of its own", names.len()));
    };
    let mut cells = workbook.worksheet_cells_reader(name).map_err(|error| error.to_string())?;
    let mut rows: Vec<Vec<String>> = Vec::new();
    while let Some(cell) = cells.next_cell().map_err(|error| error.to_string())? {
        let (row, column) = (cell.get_position().0 as usize, cell.get_position().1 as usize);
        let text = Data::from(cell.get_value().clone()).to_string();
        if text.is_empty() {
            continue;
        }
        if row > limits::STOPS || column > 4 * limits::REELS || text.len() > 1000 {
            return Err(format!("row {}, column {} holds something far outside any strip", row + 1, column + 1));
        }
        rows.resize(rows.len().max(row + 1), Vec::new());
        let width = rows[row].len().max(column + 1);
        rows[row].resize(width, String::new());
        rows[row][column] = text;
    }
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.write_record(row)).map_err(|error| error.to_string())?;
    Ok(String::from_utf8_lossy(&writer.into_inner().map_err(|error| error.to_string())?).into_owned())
}
