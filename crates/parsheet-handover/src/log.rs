//! A server's log as a stream of lines, or of rows under a header.

use parsheet_analysis::usage;
use parsheet_model::{Diagnostic, Fault};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

const LONGEST_LINE: u64 = 64 << 20;

/// A reader of a log, one line at a time.
pub(crate) struct Lines {
    name: String,
    reader: Box<dyn BufRead + Send>,
    /// The number of the latest line, from 1.
    pub number: u64,
    pub text: String,
}

impl Lines {
    /// Opens a log. The path `-` is standard input, and a file whose name ends in `.zst` is unpacked.
    pub fn open(path: &Path) -> Result<Lines, Fault> {
        let file = || {
            File::open(path)
                .map_err(|error| Diagnostic::error(None, format!("cannot read {}: {error}", path.display())))
        };
        let bytes: Box<dyn Read + Send> = match path.extension() {
            _ if path == Path::new("-") => Box::new(io::stdin()),
            Some(ending) if ending == "zst" => {
                Box::new(zrip::FrameDecoder::with_limit(BufReader::new(file()?), usize::MAX))
            }
            _ => Box::new(file()?),
        };
        let reader =
            Box::new(BufReader::new(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes)));
        Ok(Lines { name: path.display().to_string(), reader, number: 0, text: String::new() })
    }

    /// Makes a log of one line, which is its latest. Messages call it `name`.
    pub fn of_one(name: &str, text: &str) -> Lines {
        Lines { name: name.into(), reader: Box::new(io::empty()), number: 1, text: text.into() }
    }

    /// Moves on to the next line that has more than spaces, commas and semicolons. Returns `false` at the end.
    pub fn advance(&mut self) -> Result<bool, Fault> {
        loop {
            let mut bytes = std::mem::take(&mut self.text).into_bytes();
            (self.number, _) = (self.number + 1, bytes.clear());
            let read = (&mut self.reader).take(LONGEST_LINE).read_until(b'\n', &mut bytes);
            let length = read
                .map_err(|error| self.mistake(&format!("cannot be read: {error}"), "check that the file is whole"))?;
            self.text = String::from_utf8(bytes)
                .or_else(|error| parsheet_load::decode(error.as_bytes(), None))
                .map_err(|_| self.mistake("is not text", "save the log as UTF-8"))?;
            if length as u64 == LONGEST_LINE || self.text.trim_end().contains('\r') {
                return Err(self.mistake(
                    "doesn't end",
                    "each round needs a line of its own, of under 64 MiB and ended by LF or CRLF",
                ));
            } else if length == 0
                || self.text.contains(|letter: char| !letter.is_whitespace() && !",;".contains(letter))
            {
                return Ok(length > 0);
            }
        }
    }

    pub fn mistake(&self, cause: &str, help: &str) -> Fault {
        usage(format!("{}, line {}: {cause}", self.name, self.number), help)
    }
}

/// A reader of a CSV log, one row at a time.
pub(crate) struct Csv {
    pub(super) lines: Lines,
    delimiter: char,
    /// The titles of the columns, in lower case and with just their letters and digits.
    pub header: Vec<String>,
    /// Where each cell of the latest row lies in its line.
    cells: Vec<std::ops::Range<usize>>,
}

impl Csv {
    pub fn open(path: &Path) -> Result<Csv, Fault> {
        let mut lines = Lines::open(path)?;
        lines.advance()?;
        Ok(Csv::under(lines))
    }

    /// Starts to read rows, with the latest line as the header.
    pub(super) fn under(lines: Lines) -> Csv {
        let delimiter = ['\t', ';'].into_iter().find(|&mark| lines.text.contains(mark)).unwrap_or(',');
        let mut csv = Csv { lines, delimiter, header: Vec::new(), cells: Vec::new() };
        csv.split();
        csv.header = (0..csv.cells.len())
            .map(|column| csv.text(column).to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), ""))
            .collect();
        csv
    }

    /// Splits the latest line into cells. A row never spans lines, so that a mistake has its line and no open quote can
    /// swallow the log.
    fn split(&mut self) {
        let (mut start, mut is_quoted) = (0, false);
        self.cells.clear();
        for (at, letter) in self.lines.text.char_indices() {
            is_quoted ^= letter == '"';
            if letter == self.delimiter && !is_quoted {
                self.cells.push(std::mem::replace(&mut start, at + 1)..at);
            }
        }
        self.cells.push(start..self.lines.text.len());
    }

    /// Returns the column of the first of these names that is a title.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.header.iter().position(|title| title == name))
    }

    pub fn need(&self, names: &[&str]) -> Result<usize, Fault> {
        self.column(names).ok_or_else(|| {
            self.mistake(
                &format!("there is no column `{}`", names.join("` or `")),
                "the first line must name the columns",
            )
        })
    }

    /// Reads the rows as rounds. Consecutive rows with one text under `id` are the spins of one round.
    ///
    /// `add_row` is given the round so far, or `None` on its first row. `each` is given each whole round, and says
    /// whether to go on.
    pub fn read_rounds<R>(
        &mut self,
        id: Option<usize>,
        mut add_row: impl FnMut(&Csv, Option<R>) -> Result<R, Fault>,
        mut each: impl FnMut(R) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let (mut open, mut open_id) = (None, String::new());
        while self.advance()? {
            let id = id.map_or("", |column| self.text(column));
            if let Some(done) = open.take_if(|_| id.is_empty() || id != open_id)
                && !each(done)?
            {
                return Ok(());
            }
            id.clone_into(&mut open_id);
            open = Some(add_row(self, open)?);
        }
        open.map_or(Ok(()), |last| each(last).map(drop))
    }

    fn advance(&mut self) -> Result<bool, Fault> {
        let has_row = self.lines.advance()?;
        self.split();
        match self.cells.len() {
            cells if has_row && cells != self.header.len() => Err(self.mistake(
                &format!("it has {cells} cells, and the header {}", self.header.len()),
                "a number with a comma needs quotes",
            )),
            _ => Ok(has_row),
        }
    }

    pub fn text(&self, column: usize) -> &str {
        self.lines.text[self.cells[column].clone()].trim().trim_matches('"').trim()
    }

    /// Reads an amount, whose decimal mark may be a point or a comma. Text such as `1,234` may be thousands, and is
    /// refused. So is `1.234`, in a file of semicolons.
    pub fn amount(&self, column: usize) -> Result<f64, Fault> {
        let text = self.text(column);
        let may_be_thousands = text
            .split_once(['.', ','])
            .is_some_and(|(whole, rest)| rest.len() == 3 && (1..=3).contains(&whole.len()) && whole != "0");
        if may_be_thousands && (text.contains(',') || self.delimiter == ';') {
            return Err(self.mistake(
                &format!("`{text}` may be a decimal, or thousands"),
                "write amounts without a mark for thousands, and with other than three places",
            ));
        }
        let number = text
            .parse::<f64>()
            .or_else(|_| text.replacen(',', ".", 1).parse())
            .ok()
            .filter(|number| (0.0..1e18).contains(number));
        number.ok_or_else(|| {
            self.mistake(
                &format!("`{text}` under `{}` is not an amount", self.header[column]),
                "write it like 12.5, with no sign or currency",
            )
        })
    }

    pub fn mistake(&self, cause: &str, help: &str) -> Fault {
        self.lines.mistake(cause, help)
    }
}
