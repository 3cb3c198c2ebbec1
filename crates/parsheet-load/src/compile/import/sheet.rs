//! Parses delimited text into a grid of cells, each with its span.

use crate::read::{Node, Position, parse_yaml};
use parsheet_model::{Span, limits};

#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub text: String,
    pub span: Span,
    /// The cell's row and column in the whole file, even after the sheet has been cropped or transposed.
    pub position: Position,
}

/// A rectangle of cells. Its bounds are inclusive and count from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CellRange {
    pub top: u32,
    pub bottom: u32,
    pub left: u32,
    pub right: u32,
}

impl CellRange {
    /// The last row of a range whose end is open.
    pub const OPEN: u32 = u32::MAX;

    /// Parses a range such as `B3:F60`, `B3:F` or `B:F`.
    pub fn parse(text: &str) -> Option<CellRange> {
        let corner = |text: &str| {
            let text = text.trim().replace('$', "").to_ascii_uppercase();
            let (letters, digits) =
                text.split_at(text.find(|letter: char| !letter.is_ascii_uppercase()).unwrap_or(text.len()));
            let column = letters
                .bytes()
                .try_fold(0u32, |column, letter| column.checked_mul(26)?.checked_add((letter - b'@').into()))?;
            let row = if digits.is_empty() { None } else { Some(digits.parse::<u32>().ok()?.checked_sub(1)?) };
            Some((column.checked_sub(1)?, row))
        };
        let (from, to) = text.split_once(':')?;
        let ((left, top), (right, bottom)) = (corner(from)?, corner(to)?);
        let (top, bottom) = (top.unwrap_or(0), bottom.unwrap_or(CellRange::OPEN));
        (top <= bottom && left <= right).then_some(CellRange { top, bottom, left, right })
    }

    pub fn contains(&self, (row, column): Position) -> bool {
        (self.top..=self.bottom).contains(&row) && (self.left..=self.right).contains(&column)
    }
}

pub(super) type Row<'a> = Vec<&'a Cell>;

/// A grid of cells, in which the shorter rows are padded with blanks.
#[derive(Clone, Debug, Default)]
pub(super) struct Sheet {
    pub rows: Vec<Vec<Cell>>,
    pub delimiter: u8,
}

impl Cell {
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn is_dash(&self) -> bool {
        ["-", "–", "—"].contains(&self.text.as_str())
    }

    /// Whether the cell holds the error of a failed formula, such as `#REF!` or `#N/A`.
    pub fn is_broken(&self) -> bool {
        self.text.strip_prefix('#').is_some_and(|rest| rest.ends_with(['!', '?', '#']) || ["N/A", "NV"].contains(&rest))
    }
}

fn trimmed(text: &str) -> &str {
    text.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}'))
}

/// Guesses the delimiter from how many lines have each mark, unless a first line `sep=` gives it.
///
/// Commas also occur in numbers and titles, so they count only if no other mark is on half as many lines.
fn delimiter_of(text: &str) -> u8 {
    if let Some(&[mark, ..]) = text.trim_start_matches('"').strip_prefix("sep=").map(str::as_bytes) {
        return mark;
    }
    let lines_with = |mark: u8| text.split(['\n', '\r']).filter(|line| line.trim().as_bytes().contains(&mark)).count();
    let counts = [b'\t', b';', b'|', b','].map(|mark| (mark, lines_with(mark)));
    let most = counts.iter().map(|count| count.1).max().unwrap_or(0);
    // In a single column, only the title has spaces.
    if most == 0 && 4 * lines_with(b' ') <= text.lines().count() {
        return b',';
    }
    let is_spaced = lines_with(b' ') > 2 * most;
    counts.iter().find(|count| 2 * count.1 >= most.max(1) && !is_spaced).map_or(b' ', |count| count.0)
}

impl Sheet {
    /// Splits `text` into cells. Their spans are offsets in `text`, with `file` as the file's id.
    pub fn parse(file: u32, text: &str, delimiter: Option<u8>) -> Result<Sheet, String> {
        let delimiter = delimiter.unwrap_or_else(|| delimiter_of(text));
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(text.as_bytes());
        let (mut rows, mut record, mut cursor, mut width) = (Vec::<Vec<Cell>>::new(), csv::StringRecord::new(), 0, 1);
        let blank = |at: usize| Cell { text: String::new(), span: Span::new(file, at..at), position: (0, 0) };
        while reader.read_record(&mut record).map_err(|error| error.to_string())? {
            let end = text.floor_char_boundary(reader.position().byte() as usize);
            // The reader passes over empty lines, but they are rows too.
            while let Some(&ending @ (b'\r' | b'\n')) = text.as_bytes()[..end].get(cursor)
                && rows.len() <= limits::CELLS
            {
                // A program that adds a CR to each CRLF hasn't written an empty row.
                if !text[..cursor].ends_with('\r') || ending == b'\r' && !text[cursor..].starts_with("\r\n") {
                    rows.push(vec![blank(cursor)]);
                }
                cursor += 1;
            }
            let mut row = Vec::new();
            for cell in
                record.iter().map(trimmed).filter(|cell| delimiter != b' ' || !cell.is_empty()).take(limits::CELLS + 1)
            {
                let (start, length) = text[cursor..end].find(cell).map_or((cursor, 0), |at| (cursor + at, cell.len()));
                row.push(Cell { text: cell.into(), span: Span::new(file, start..start + length), position: (0, 0) });
                cursor = start + length;
                cursor +=
                    text.as_bytes()[cursor..end].iter().position(|&byte| byte == delimiter).map_or(0, |at| at + 1);
            }
            row.extend(row.is_empty().then(|| blank(cursor)));
            row.truncate(row.iter().rposition(|cell| !cell.is_blank()).unwrap_or(0) + 1);
            (cursor, width) = (end, width.max(row.len()));
            rows.push(row);
            if rows.len().saturating_mul(width) > limits::CELLS {
                return Err(format!("it has more than {} cells", limits::CELLS));
            }
        }
        for (row, number) in rows.iter_mut().zip(0..) {
            let end = row[row.len() - 1].span.end as usize;
            row.resize(width, blank(end));
            row.iter_mut().zip(0..).for_each(|(cell, column)| cell.position = (number, column));
        }
        Ok(Sheet { rows, delimiter })
    }

    /// Reads lists in brackets, as JSON has them, each as a row. Returns `None` for any other text.
    pub fn of_lists(file: u32, text: &str) -> Option<Sheet> {
        let lists = text.trim_start().starts_with('[').then(|| parse_yaml(file, text).ok())??;
        let row = |(list, row): (&Node, u32)| {
            let cell = |(item, column): (&Node, u32)| {
                Some(Cell { text: item.text()?.into(), span: item.span, position: (row, column) })
            };
            list.items()?.iter().zip(0..).map(cell).collect::<Option<Vec<Cell>>>().filter(|cells| !cells.is_empty())
        };
        let mut rows: Vec<Vec<Cell>> = lists.items()?.iter().zip(0..).map(row).collect::<Option<_>>()?;
        let width = rows.iter().map(Vec::len).max().filter(|width| width * rows.len() <= limits::CELLS)?;
        for row in &mut rows {
            let (span, number) = (row[row.len() - 1].span, row[0].position.0);
            row.extend((row.len()..width).map(|column| Cell {
                text: String::new(),
                span,
                position: (number, column as u32),
            }));
        }
        Some(Sheet { rows, delimiter: b',' })
    }

    pub fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = &Cell> + Clone {
        self.rows.iter().map(move |row| &row[column])
    }

    pub fn transposed(&self) -> Sheet {
        Sheet { rows: (0..self.width()).map(|column| self.column(column).cloned().collect()).collect(), ..*self }
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> + Clone {
        self.rows.iter().flatten()
    }

    /// Returns the cells within the range. The sheet must not have been cropped or transposed.
    pub fn cropped(&self, range: CellRange) -> Sheet {
        let rows = self.rows.iter().take(range.bottom as usize + 1).skip(range.top as usize);
        let part =
            |row: &Vec<Cell>| row.iter().take(range.right as usize + 1).skip(range.left as usize).cloned().collect();
        Sheet { rows: rows.map(part).collect(), ..*self }
    }
}

/// Whether these cells count up from 0 or 1.
pub(super) fn count_up<'a>(cells: impl Iterator<Item = &'a Cell>) -> bool {
    let numbers: Vec<Option<f64>> =
        cells.filter(|cell| !cell.is_blank()).map(|cell| cell.text.replace(',', ".").parse().ok()).collect();
    [0, 1].iter().any(|&first| {
        !numbers.is_empty() && numbers.iter().zip(first..).all(|(number, stop)| *number == Some(stop.into()))
    })
}
