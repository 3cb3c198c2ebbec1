//! The rows of one mode's table while they are being written. Memory grows with their kinds, and not with their number.

use indexmap::IndexMap;
use parsheet_load::{Draft, unwritable};
use parsheet_model::Fault;
use serde::Serialize;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

/// The weights add up to just under this. It is the most that a double holds exactly, for servers that read them as
/// doubles.
pub(super) const TOTAL: u64 = 1 << 53;
/// This many books are compressed together, as one Zstandard frame.
pub(super) const ROWS_IN_FRAME: usize = 500;

/// What makes rows alike, so that they get the same weight.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RowKind {
    /// The win, in hundredths of the bet.
    pub payout: u64,
    /// The number of the sample that the row came from.
    pub sample: usize,
    /// How often the round has each of the features whose odds are matched.
    pub features: Box<[u16]>,
}

/// One exported round.
#[derive(Serialize)]
pub(super) struct Book<Events, Choices> {
    pub id: usize,
    #[serde(rename = "payoutMultiplier")]
    pub payout: u64,
    pub events: Events,
    pub choices: Choices,
}

pub(super) struct Rows {
    /// The number of rows of each kind.
    pub kinds: IndexMap<RowKind, u64>,
    pub count: usize,
    /// The index of each row's kind, in a temporary file.
    order: BufWriter<File>,
    books: Draft,
    folder: PathBuf,
}

/// Returns these books as one frame of JSON Lines.
pub(super) fn frame(lines: &[u8]) -> Vec<u8> {
    zrip::compress(lines, 1).expect("1 is a level of Zstandard")
}

impl<Events: Serialize, Choices: Serialize> Book<Events, Choices> {
    pub fn write(&self, lines: &mut Vec<u8>) {
        serde_json::to_writer(&mut *lines, self).expect("a book has only numbers and texts");
        lines.push(b'\n');
    }
}

impl Rows {
    pub fn new(folder: &Path, books: &str) -> Result<Rows, Fault> {
        let order = BufWriter::new(tempfile::tempfile_in(folder).map_err(|error| unwritable(folder, error))?);
        Ok(Rows {
            kinds: IndexMap::new(),
            count: 0,
            order,
            books: Draft::new(&folder.join(books))?,
            folder: folder.into(),
        })
    }

    /// Adds rows of these kinds, whose books are in these frames.
    pub fn add(&mut self, kinds: impl IntoIterator<Item = RowKind>, frames: &[Vec<u8>]) -> Result<(), Fault> {
        for kind in kinds {
            let entry = self.kinds.entry(kind);
            self.order
                .write_all(&(entry.index() as u32).to_le_bytes())
                .map_err(|error| unwritable(&self.folder, error))?;
            *entry.or_default() += 1;
            self.count += 1;
        }
        frames.iter().try_for_each(|frame| self.books.append(frame))
    }

    /// Turns the chance of each kind into the whole weight of all its rows. Every row gets at least 1.
    pub fn whole_weights(&self, chances: &[f64]) -> Vec<u64> {
        let total = (TOTAL - 2 * self.count as u64) as f64;
        chances
            .iter()
            .zip(self.kinds.values())
            .map(|(chance, &rows)| ((chance * total).round() as u64).max(rows))
            .collect()
    }

    /// Writes the lookup table, in which the rows of each kind share its weight. Returns the books and the table, which
    /// are not yet in their places.
    pub fn finish(mut self, mut weights: Vec<u64>, lookup: &str) -> Result<[Draft; 2], Fault> {
        let failure = |error: io::Error| unwritable(&self.folder, error);
        let mut order = self.order.into_inner().map_err(|error| failure(error.into_error()))?;
        order.rewind().map_err(failure)?;
        let (mut order, mut table, mut lines) =
            (BufReader::new(order), Draft::new(&self.folder.join(lookup))?, Vec::new());
        for id in 1..=self.count {
            let mut index = [0; 4];
            order.read_exact(&mut index).map_err(failure)?;
            let index = u32::from_le_bytes(index) as usize;
            let (kind, rows_left) = self.kinds.get_index_mut(index).expect("every row has a kind");
            let weight = weights[index] / *rows_left;
            (weights[index], *rows_left) = (weights[index] - weight, *rows_left - 1);
            writeln!(lines, "{id},{weight},{}", kind.payout).map_err(failure)?;
            if lines.len() > 1 << 16 || id == self.count {
                table.append(&std::mem::take(&mut lines))?;
            }
        }
        Ok([self.books, table])
    }
}
