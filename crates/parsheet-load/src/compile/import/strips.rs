//! Finds which columns of a sheet are the reels, which are their weights, and which rows are their stops.

use super::numbers::{is_number, number_in, whole};
use super::sheet::{Cell, Sheet, count_up};
use super::titles::{Title, has_word, is_summary, title};
use super::totals::shows;
use super::{TableImport, all, list};
use crate::read::{Node, REPEAT};
use parsheet_model::{Diagnostic, Span, limits};

pub(super) const KEYS: &[&str] = &["reels_in", "weights"];
const REEL_WORDS: &[&str] = &["reel", "strip", "walze", "rouleau", "rodillo"];

/// What a column of a sheet of strips appears to hold.
#[derive(Clone, Copy, PartialEq)]
enum ColumnKind {
    Blank,
    Symbols,
    /// The column numbers the stops, counting up from 0 or 1.
    Stops,
    Numbers,
    Other,
}

/// The column of each reel's symbols, and the column of its weights if it has any.
pub(super) type Layout = Vec<(usize, Option<usize>)>;

/// The reason why a sheet has no single layout, and the keys that would choose one.
type Ambiguity = (String, &'static str);

impl TableImport<'_> {
    pub(super) fn strips(&self, reels: usize, order_matters: bool) -> Option<Node> {
        let weighted = self.fields.optional("weights", |flag| self.reader.flag(flag))?;
        let mut sheet = self.sheet.clone();
        for repeat in sheet.rows.iter_mut().flatten().filter(|cell| cell.text == REPEAT) {
            self.leave_out([&*repeat], "repeats the start of its strip");
            repeat.text.clear();
        }
        let (across, lengths_across) = self.without_padding(sheet.transposed());
        let (down, lengths_down) = &self.without_padding(sheet);
        let names_reels = |sheet: &Sheet| {
            sheet.rows.iter().any(|row| {
                row.iter().filter(|cell| has_word(cell, REEL_WORDS) && !self.names.has(cell)).count() >= reels.max(2)
            })
        };
        let in_rows = self.in_rows("reels_in")?.unwrap_or_else(|| match (names_reels(down), names_reels(&across)) {
            (false, false) => {
                self.layout(down, reels, weighted).is_err() && self.layout(&across, reels, weighted).is_ok()
            }
            (in_columns, _) => !in_columns,
        });
        let (sheet, lengths) = if in_rows { (&across, &lengths_across) } else { (down, lengths_down) };
        self.leave_out(
            lengths,
            if lengths.iter().filter(|cell| is_summary(cell)).count() > 1 { "total" } else { "lengths" },
        );
        self.refuse_numbers_in_stops(sheet)?;
        let layout = self.layout(sheet, reels, weighted);
        if weighted.is_none() {
            self.refuse_counts(sheet, reels, layout.as_ref().ok(), order_matters)?;
        }
        let layout = layout.map_or_else(|(cause, keys)| self.ambiguous(self.span, cause, keys), Some)?;
        let first = self.first_stop(sheet, &layout)?;
        layout.iter().filter_map(|&(_, weights)| weights).try_for_each(|column| {
            let Some(cell) = sheet.rows[..first].last().map(|header| &header[column]) else { return Some(()) };
            let is_short = cell.text.trim_end_matches(|letter: char| !letter.is_alphabetic()).chars().count() < 2;
            match title(cell) {
                Title::Derived => self.not_weights(cell),
                Title::Weight | Title::Frequency => Some(()),
                _ if weighted.is_some() || is_short || has_word(cell, REEL_WORDS) => Some(()),
                _ => self.ambiguous(cell.span, "this column may be weights", "`weights: true` or `weights: false`"),
            }
        })?;
        let is_filled = |row: &Vec<Cell>| layout.iter().any(|&(column, _)| !row[column].is_blank());
        let end =
            sheet.rows[first..].iter().position(|row| !is_filled(row)).map_or(sheet.rows.len(), |rows| first + rows);
        if let Some(short) = sheet.rows[first..end].iter().find(|row| row[sheet.width() - 1].is_blank())
            && sheet.delimiter == b' '
            && !in_rows
        {
            return self.reader.report(
                Diagnostic::error(short[0].span, "this row is short, and spaces can't show which reels have ended")
                    .help("part the cells with tabs or commas"),
            );
        }
        let strips = layout.iter().zip(1..).map(|(&columns, reel)| self.strip(sheet, first..end, columns, reel));
        let strips = all(strips)?;
        self.look_for_repeats(&strips)?;
        Some(list(strips, self.span))
    }

    /// Removes the dashes or the -1s that pad short reels, and any row that gives the reels' lengths or the sums of
    /// their weights. Returns the sheet and that row.
    fn without_padding(&self, mut sheet: Sheet) -> (Sheet, Vec<Cell>) {
        for column in 0..sheet.width() {
            let cells = sheet.rows.iter_mut().rev().map(|row| &mut row[column]).skip_while(|cell| cell.is_blank());
            cells
                .take_while(|cell| (cell.is_dash() || whole(&cell.text) == Some(-1)) && !self.names.has(cell))
                .for_each(|cell| cell.text.clear());
        }
        let gives_lengths = |row: &Vec<Cell>| {
            let mut filled = row.iter().enumerate().filter(|(_, cell)| !cell.is_blank());
            let is_length = |(column, cell): (usize, &Cell)| {
                let named = sheet.column(column).filter(|cell| self.names.has(cell)).count();
                whole(&cell.text) == Some((named - usize::from(self.names.has(cell))) as i64)
            };
            let is_title = |cell: &Cell| is_summary(cell) && !self.names.has(cell);
            let is_sum = |(column, cell): (usize, &Cell)| {
                let above = sheet.column(column).take_while(|other| other.position != cell.position);
                shows(cell, above.filter_map(number_in).map(|weight| weight.to_f64()).sum())
            };
            filled.next().is_some_and(|(_, cell)| is_title(cell))
                && filled.clone().any(|(_, cell)| is_number(cell))
                && (filled.clone().all(is_length) || filled.all(|filled| is_title(filled.1) || is_sum(filled)))
        };
        let edges = (0..sheet.rows.len()).filter(|&row| row < 8 || row + 8 >= sheet.rows.len());
        let lengths = edges.into_iter().find(|&row| gives_lengths(&sheet.rows[row]));
        let lengths = lengths.map(|row| sheet.rows.remove(row)).unwrap_or_default();
        (sheet, lengths)
    }

    /// Reports a sheet whose stops are all a symbol with a number after it, such as `B_2.0`. That number may be a weight
    /// or a multiplier.
    fn refuse_numbers_in_stops(&self, sheet: &Sheet) -> Option<()> {
        let has_number = |cell: &&Cell| {
            let before = cell.text.trim_end_matches(|letter: char| letter.is_ascii_digit() || ".,)]".contains(letter));
            let symbol = before.trim_end_matches(|letter: char| !letter.is_alphanumeric());
            symbol.len() < before.len() && self.names.has(&Cell { text: symbol.into(), ..**cell })
        };
        let Some(cell) = sheet.cells().find(has_number).filter(|_| !sheet.cells().any(|cell| self.names.has(cell)))
        else {
            return Some(());
        };
        let help = "if those are weights, give them a column of their own after each reel, titled `Weight`; write a stack as `W*3` in the model, or as a cell for each stop";
        self.reader.report(
            Diagnostic::error(cell.span, format!("`{}` is a symbol with a number in the same cell", cell.text))
                .help(help),
        )
    }

    fn is_titled_as_weights(&self, sheet: &Sheet, column: usize) -> bool {
        let mut titles = sheet.column(column).filter(|cell| !cell.is_blank()).take(3);
        titles.any(|cell| title(cell) == Title::Weight && cell.text.len() < 20 && !self.names.has(cell))
    }

    /// Classifies each column of the sheet.
    fn kinds(&self, sheet: &Sheet, reels: usize) -> Vec<ColumnKind> {
        let kind = |column: usize| {
            let filled = || sheet.column(column).filter(|cell| !cell.is_blank());
            let numbers = || filled().skip_while(|cell| !is_number(cell));
            let is_weight = self.is_titled_as_weights(sheet, column);
            match numbers().take_while(|cell| is_number(cell)).count() {
                _ if filled().next().is_none() => ColumnKind::Blank,
                count if count > 2 && !is_weight && count_up(numbers().take(count)) => ColumnKind::Stops,
                _ if !is_weight && self.names.are_most_of(filled()) => ColumnKind::Symbols,
                count if count > 0 && 2 * numbers().filter(|cell| is_number(cell)).count() > numbers().count() => {
                    ColumnKind::Numbers
                }
                _ => ColumnKind::Other,
            }
        };
        let mut kinds: Vec<ColumnKind> = (0..sheet.width()).map(kind).collect();
        let used: Vec<usize> = (0..kinds.len()).filter(|&column| kinds[column] != ColumnKind::Blank).collect();
        let numbers = |column: usize| sheet.column(column).skip_while(|cell| !is_number(cell));
        if used.len() == reels {
            // With just one column for each reel, each is likely to be a strip. A short strip of numbered symbols may
            // count up, and a reel full of typos is best reported by its unknown symbols.
            for &column in &used {
                if kinds[column] == ColumnKind::Other
                    || kinds[column] == ColumnKind::Stops
                        && numbers(column).all(|cell| cell.is_blank() || self.names.has(cell))
                {
                    kinds[column] = ColumnKind::Symbols;
                }
            }
        } else if used.len() == reels + 1 && count_up(numbers(used[0])) {
            kinds[used[0]] = ColumnKind::Stops;
        }
        kinds
    }

    /// Chooses the columns of the reels and of their weights. `weighted` is the `weights` key, if the model gives it.
    ///
    /// The strips are the one block of adjacent columns that has a column of symbols for each reel. If no block has
    /// that, they are sought across the whole sheet.
    fn layout(&self, sheet: &Sheet, reels: usize, weighted: Option<bool>) -> Result<Layout, Ambiguity> {
        if weighted == Some(true)
            && let Some(counts) = self.as_counts(sheet, reels)
        {
            return Ok(counts);
        }
        let mut kinds = self.kinds(sheet, reels);
        let of_kind = |kinds: &[ColumnKind], such: &[ColumnKind]| {
            (0..kinds.len()).filter(|&column| such.contains(&kinds[column])).collect::<Vec<_>>()
        };
        let either = of_kind(&kinds, &[ColumnKind::Symbols, ColumnKind::Numbers]);
        if weighted == Some(true) && either.len() == 2 * reels && of_kind(&kinds, &[ColumnKind::Symbols]).len() > reels
        {
            // Numbered symbols look like weights, so here each reel's must follow it.
            either.iter().skip(1).step_by(2).for_each(|&column| kinds[column] = ColumnKind::Numbers);
        }
        let all: Vec<usize> = (0..kinds.len()).collect();
        let blocks = all.split(|&column| matches!(kinds[column], ColumnKind::Blank | ColumnKind::Other));
        let symbols_in = |block: &[usize]| {
            block.iter().copied().filter(|&column| kinds[column] == ColumnKind::Symbols).collect::<Vec<_>>()
        };
        let fitting: Vec<Vec<usize>> = blocks.clone().map(symbols_in).filter(|block| block.len() == reels).collect();
        let (every, numbers) = (symbols_in(&all), of_kind(&kinds, &[ColumnKind::Numbers]));
        let is_counted = |column: &usize| {
            kinds.get(column + 1) == Some(&ColumnKind::Numbers) && self.lists_each_once(sheet, *column)
        };
        let uncounted: Vec<usize> = every.iter().copied().filter(|column| !is_counted(column)).collect();
        let strips = match &fitting[..] {
            [only] => only,
            [] if every.len() == reels && (uncounted.len() == reels || numbers.len() == reels) => &every,
            [] if uncounted.len() == reels => &uncounted,
            [] if every.len() == 1 && numbers.len() == reels && weighted != Some(false) => {
                return Ok(numbers.iter().map(|&weights| (every[0], Some(weights))).collect());
            }
            [] => {
                return Err((
                    format!("this has {} columns of symbols, but the grid has {reels} reels", uncounted.len()),
                    "`range`, `reels_in: rows` or `weights: true`",
                ));
            }
            _ => return Err((format!("this has {} sets of {reels} reels side by side", fitting.len()), "`range`")),
        };
        // Numbers to the right of another column of symbols are that table's.
        let is_ours = |&&column: &&usize| {
            every.iter().rfind(|&&symbols| symbols < column).is_none_or(|symbols| strips.contains(symbols))
        };
        let numbers: Vec<usize> = numbers.iter().filter(is_ours).copied().collect();
        let touches = |column: &usize| {
            let is_with_strips = |block: &[usize]| block.contains(column) && block.iter().any(|at| strips.contains(at));
            blocks.clone().any(is_with_strips) || self.is_titled_as_weights(sheet, *column)
        };
        let is_as_long = |&column: &usize| {
            let last_stop = |strip: usize| sheet.rows.iter().rfind(|row| self.names.has(&row[strip]));
            strips.iter().filter_map(|&strip| last_stop(strip)).any(|row| is_number(&row[column]))
        };
        let weights: Vec<usize> = numbers
            .iter()
            .copied()
            .filter(|column| weighted.unwrap_or_else(|| touches(column) || is_as_long(column)))
            .collect();
        match weights.len() {
            0 if weighted != Some(true) => Ok(strips.iter().map(|&strip| (strip, None)).collect()),
            count if count == reels && (weighted.is_some() || weights.iter().all(touches)) => {
                Ok(strips.iter().copied().zip(weights.into_iter().map(Some)).collect())
            }
            1 if weighted.is_some() => Ok(strips.iter().map(|&strip| (strip, Some(weights[0]))).collect()),
            count => Err((
                format!(
                    "the numbers in {count} of the columns beside the {reels} reels may be weights, stop numbers with a gap, or counts"
                ),
                "`weights: true`, `weights: false` or `range`",
            )),
        }
    }

    /// Whether no symbol comes twice in this column, as is true of the first column of a table of counts.
    pub(super) fn lists_each_once(&self, sheet: &Sheet, column: usize) -> bool {
        let mut seen = std::collections::HashSet::new();
        sheet.column(column).filter(|cell| self.names.has(cell)).all(|cell| seen.insert(&cell.text))
    }

    /// Returns the row of the first stop, and reports a row that could be either a header or a stop.
    fn first_stop(&self, sheet: &Sheet, layout: &Layout) -> Option<usize> {
        let mut columns: Vec<usize> = layout.iter().map(|&(column, _)| column).collect();
        columns.dedup();
        let cells = |row: usize| columns.iter().map(move |&column| &sheet.rows[row][column]);
        let rows = || 0..sheet.rows.len();
        let first = match self.header {
            Some(true) => rows().find(|&row| cells(row).all(|cell| !cell.is_blank())).map(|header| header + 1),
            _ => rows().find(|&row| cells(row).any(|cell| self.names.has(cell))),
        };
        let first = first
            .filter(|&row| row < sheet.rows.len())
            .or_else(|| self.reader.error(self.span, "this has no stops"))?;
        let above =
            (0..first).rev().find(|&row| cells(row).filter(|cell| !cell.is_blank()).count() >= columns.len().min(2));
        let numbers_reels =
            columns.len() > 1 && cells(first).zip(1..).all(|(cell, reel)| whole(&cell.text) == Some(reel));
        if numbers_reels && self.header.is_none() && above.is_none() {
            let has_title = sheet.rows[first][..columns[0]].iter().any(|cell| !cell.is_blank() && !is_number(cell));
            return match has_title || !cells(first).all(|cell| self.names.has(cell)) {
                true => Some(first + 1),
                false => self.ambiguous(
                    cells(first).next()?.span,
                    "this row may number the reels, or be their first stop",
                    "`header: true` or `header: false`",
                ),
            };
        }
        let Some(above) = above else { return Some(first) };
        let header: Vec<&Cell> = cells(above).filter(|cell| !cell.is_blank()).collect();
        let repeats =
            header.iter().enumerate().any(|(at, cell)| header[..at].iter().any(|other| other.text == cell.text));
        if above + 1 == first
            && self.header != Some(true)
            && (self.header.is_some()
                || repeats && !has_word(header[0], &["sym", "symb"]) && !has_word(header[0], REEL_WORDS))
        {
            return self.ambiguous(
                header[0].span,
                "this row is neither a header, with a name for each reel, nor a row of symbols",
                "`header: true` or `range`",
            );
        }
        let holds_stop = |cell: &&Cell| {
            let after_title = cell.text.trim_start_matches(char::is_alphabetic).trim_start_matches([' ', '_']);
            let rest = after_title.strip_prefix(|letter: char| letter.is_ascii_digit()).unwrap_or_default();
            let text = rest.trim_start_matches([':', '=', ' ']);
            text.len() < rest.len() && self.names.has(&Cell { text: text.into(), ..**cell })
        };
        if let Some(cell) = header.iter().copied().find(holds_stop)
            && self.header.is_none()
        {
            let mistake = Diagnostic::error(cell.span, "this cell has both a reel's title and its first stop");
            return self.reader.report(mistake.help("part them as the stops are parted"));
        }
        let names_reels =
            |row: usize| cells(row).all(|cell| has_word(cell, REEL_WORDS) || has_word(cell, &["r", "sym", "symb"]));
        if above > 0
            && above + 1 == first
            && names_reels(above - 1)
            && !names_reels(above)
            && !header.iter().all(|cell| cell.text.starts_with(char::is_numeric))
        {
            return self.ambiguous(
                header[0].span,
                "this row is under the header, but has none of the model's symbols",
                "`range`",
            );
        }
        self.refuse_shuffled(&header).and(Some(first))
    }

    /// Reports a header that numbers the reels out of order, since the columns are read from the left.
    fn refuse_shuffled(&self, header: &[&Cell]) -> Option<()> {
        let number = |cell: &&Cell| cell.text.trim_matches(|letter: char| !letter.is_ascii_digit()).parse::<u32>().ok();
        let numbers: Vec<u32> = header.iter().map(number).collect::<Option<_>>().unwrap_or_default();
        let Some(at) = numbers.windows(2).position(|pair| pair[0] > pair[1]) else { return Some(()) };
        let mistake = Diagnostic::error(header[at + 1].span, "the header numbers the reels out of order");
        self.reader.report(mistake.help("put the columns in the order of the reels, from the left"))
    }

    /// Reads one reel from its columns within these `rows`. `reel` counts from 1, for the messages.
    fn strip(
        &self,
        sheet: &Sheet,
        rows: std::ops::Range<usize>,
        (column, weights): (usize, Option<usize>),
        reel: usize,
    ) -> Option<Node> {
        let cells: Vec<&Cell> = sheet.column(column).skip(rows.start).collect();
        let stops = cells.iter().take_while(|cell| !cell.is_blank()).count();
        // Notes may follow an empty row under all the reels. Nothing else may follow a blank.
        if cells.iter().enumerate().skip(stops).any(|(row, cell)| match row < rows.len() {
            true => !cell.is_blank(),
            false => self.names.has(cell) || row == stops + 1 && self.names.is_near(cell),
        }) {
            let help =
                "remove the gap, or write a symbol there; if what follows is another table, leave it out with `range`";
            return self
                .reader
                .report(Diagnostic::error(cells[stops].span, format!("reel {reel} has a blank inside it")).help(help));
        }
        let span = cells.first().map_or(self.span, |cell| cell.span);
        self.reader.require(
            (1..=limits::STOPS).contains(&stops),
            span,
            format!("a strip has from 1 to {} stops, and reel {reel} has {stops}", limits::STOPS),
        )?;
        let strip = list(cells[..stops].iter().map(|cell| self.symbol(cell)).collect(), span);
        let Some(weights) = weights else { return Some(strip) };
        let weights: Vec<&Cell> = sheet.column(weights).skip(rows.start).take(rows.len()).collect();
        let stray: Option<Span> = weights[stops..].iter().find(|cell| !cell.is_blank()).map(|cell| cell.span);
        self.reader.require(
            stray.is_none(),
            stray.unwrap_or(span),
            format!("this weight is past the end of reel {reel}"),
        )?;
        self.mark_used(weights[..stops].iter().copied());
        Some(Node::of_entries([("strip", strip), ("weights", list(self.numbers(&weights[..stops])?, span))], span))
    }
}
