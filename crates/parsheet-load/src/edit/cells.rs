//! Changes cells of a workbook. Its other cells, its formats and its other sheets stay as they are.

use crate::read::{Position, cell_name, sheet_as_csv};
use parsheet_model::Ratio;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer, escape::escape};
use std::collections::{BTreeMap, HashMap};
use std::io::{Cursor, Read, Write};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;
type Cells = BTreeMap<Position, String>;

const WORKBOOK: &str = "xl/workbook.xml";

/// Returns the cells of a sheet's CSV text that aren't empty.
fn cells_of(text: &str) -> Option<Cells> {
    let (mut reader, mut cells) = (csv::ReaderBuilder::new(), Cells::new());
    for (record, row) in reader.has_headers(false).flexible(true).from_reader(text.as_bytes()).records().zip(0..) {
        let record = record.ok()?;
        let filled = record.iter().zip(0..).filter(|(text, _)| !text.is_empty());
        cells.extend(filled.map(|(text, column)| ((row, column), text.to_owned())));
    }
    Some(cells)
}

/// Returns what must be written to turn `old` into `new`. An empty text clears a cell.
fn changes(old: &Cells, new: &Cells) -> Cells {
    let is_same =
        |one: &str, other: &str| one == other || as_number(one).is_some_and(|one| Some(one) == Ratio::parse(other));
    let cleared = old.keys().filter(|at| !new.contains_key(at)).map(|&at| (at, String::new()));
    let written = new.iter().filter(|(at, text)| old.get(at).is_none_or(|was| !is_same(text, was)));
    cleared.chain(written.map(|(&at, text)| (at, text.clone()))).collect()
}

/// Returns the number that a cell is to hold for this text. It is `None` for a word, for a name such as `007`, and for a
/// fraction that a spreadsheet can't hold exactly.
pub(super) fn as_number(text: &str) -> Option<Ratio> {
    let number = Ratio::parse(text)?;
    let digits = number.to_decimal().filter(|decimal| decimal.mantissa().unsigned_abs() < 10u128.pow(15))?.to_string();
    (digits == text || text.contains(['/', '%', '.'])).then_some(number)
}

/// Returns the workbook in which this sheet has the cells of `text`, which is its CSV as edited. Returns `None` if
/// the result wouldn't be read as that text, as where a changed cell is merged with others.
pub(super) fn with_sheet(bytes: &[u8], sheet: &str, text: &str) -> Option<Vec<u8>> {
    let (read, wanted) = (|bytes: &[u8]| cells_of(&sheet_as_csv(bytes, Some(sheet)).ok()?.0), cells_of(text)?);
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let (part, book) = (part_of(&mut archive, sheet)?, text_of(&mut archive, WORKBOOK)?);
    let cells = with_cells(&text_of(&mut archive, &part)?, changes(&read(bytes)?, &wanted))?;
    let mut new = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index).ok()?;
        let name = file.name().ok()?.into_owned();
        let content = if name == part {
            cells.clone()
        } else if name == WORKBOOK {
            calculated_on_opening(&book)?
        } else {
            new.raw_copy_file(file).ok()?;
            continue;
        };
        new.start_file(name, SimpleFileOptions::default()).ok()?;
        new.write_all(&content).ok()?;
    }
    let new = new.finish().ok()?.into_inner();
    changes(&read(&new)?, &wanted).is_empty().then_some(new)
}

fn text_of(archive: &mut Archive, part: &str) -> Option<String> {
    let mut text = String::new();
    archive.by_name(part).ok()?.read_to_string(&mut text).ok().and(Some(text))
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name)?;
    Some(quick_xml::escape::unescape(&found.value).ok()?.into())
}

/// Returns the attribute `wanted` of the first element that has this value under `key`.
fn look_up(xml: &str, (key, value): (&str, &str), wanted: &str) -> Option<String> {
    let mut reader = Reader::from_str(xml);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) if attribute(&tag, key).as_deref() == Some(value) => {
                return attribute(&tag, wanted);
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// Returns the name of the file within the workbook that holds this sheet.
fn part_of(archive: &mut Archive, sheet: &str) -> Option<String> {
    let id = look_up(&text_of(archive, WORKBOOK)?, ("name", sheet), "id")?;
    let target = look_up(&text_of(archive, "xl/_rels/workbook.xml.rels")?, ("Id", &id), "Target")?;
    Some(target.strip_prefix('/').map_or(format!("xl/{target}"), String::from))
}

/// Marks the workbook so that its formulas are calculated when it is opened, since they may read the changed cells.
fn calculated_on_opening(xml: &str) -> Option<Vec<u8>> {
    let (mut reader, mut writer) = (Reader::from_str(xml), Writer::new(Vec::new()));
    loop {
        let event = match reader.read_event().ok()? {
            Event::Eof => return Some(writer.into_inner()),
            Event::Empty(mut tag) if tag.name().as_ref() == "calcPr" && attribute(&tag, "fullCalcOnLoad").is_none() => {
                tag.push_attribute(("fullCalcOnLoad", "1"));
                Event::Empty(tag)
            }
            other => other,
        };
        writer.write_event(event).ok()?;
    }
}

/// Copies a sheet's XML, and writes the changed cells in their places.
struct SheetCopy {
    xml: Writer<Vec<u8>>,
    /// The changes that are yet to be written.
    pending: Cells,
    /// The format of the latest cell in each column, which a new cell below it gets too.
    formats: HashMap<u32, String>,
}

impl SheetCopy {
    /// Writes the pending cells that come before `end`. With `in_new_rows`, each of their rows is written too.
    fn write_before(&mut self, end: Position, in_new_rows: bool) {
        let later = self.pending.split_off(&end);
        let cells = Vec::from_iter(std::mem::replace(&mut self.pending, later));
        for row in cells.chunk_by(|one, other| one.0.0 == other.0.0) {
            let of_cell = |(at, text): &(Position, String)| {
                let content = match as_number(text) {
                    _ if text.is_empty() => ">".into(),
                    Some(number) => format!("><v>{number}</v>"),
                    None => format!(" t=\"inlineStr\"><is><t>{}</t></is>", escape(text)),
                };
                let format = self.formats.get(&at.1).map_or("0", String::as_str);
                format!("<c r=\"{}\" s=\"{}\"{content}</c>", cell_name(*at), escape(format))
            };
            let cells: String = row.iter().map(of_cell).collect();
            let xml = if in_new_rows { format!("<row r=\"{}\">{cells}</row>", row[0].0.0 + 1) } else { cells };
            self.xml.get_mut().extend(xml.as_bytes());
        }
    }
}

fn with_cells(xml: &str, pending: Cells) -> Option<Vec<u8>> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut copy, mut row) = (SheetCopy { xml: Writer::new(Vec::new()), pending, formats: HashMap::new() }, 0);
    loop {
        let event = reader.read_event().ok()?;
        match &event {
            Event::Eof => return Some(copy.xml.into_inner()),
            // The sheet's stated extent is optional, and may no longer hold.
            Event::Start(tag) if tag.name().as_ref() == "dimension" => {
                reader.read_to_end(tag.name()).ok()?;
                continue;
            }
            Event::Start(tag) if tag.name().as_ref() == "row" => {
                row = attribute(tag, "r")?.parse::<u32>().ok()?.checked_sub(1)?;
                copy.write_before((row, 0), true);
            }
            Event::Start(tag) if tag.name().as_ref() == "c" => {
                let letters = attribute(tag, "r")?.into_bytes().into_iter().take_while(u8::is_ascii_uppercase).take(3);
                let column = letters.fold(0, |column, letter| 26 * column + u32::from(letter - b'@')).checked_sub(1)?;
                copy.write_before((row, column), false);
                copy.formats.insert(column, attribute(tag, "s").unwrap_or("0".into()));
                if copy.pending.contains_key(&(row, column)) {
                    reader.read_to_end(tag.name()).ok()?;
                    continue;
                }
            }
            Event::End(tag) if tag.name().as_ref() == "row" => copy.write_before((row + 1, 0), false),
            Event::End(tag) if tag.name().as_ref() == "sheetData" => copy.write_before((u32::MAX, 0), true),
            _ => {}
        }
        copy.xml.write_event(event).ok()?;
    }
}
