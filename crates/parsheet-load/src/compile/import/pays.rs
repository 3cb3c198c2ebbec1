//! Paytables: wide, with a column for each count, or long, with a row for each pay.

use super::numbers::{is_number, number_in, whole};
use super::sheet::{Cell, Sheet};
use super::titles::{Title, has_word, title, wording};
use super::{TableImport, all, map};
use crate::read::Node;
use parsheet_model::Ratio;

pub(super) const KEYS: &[&str] = &["counts", "only"];
const COUNT_WORDS: &[&str] = &["count", "kind", "length", "match", "anzahl"];

/// A symbol, a count and a pay.
type PayEntry<'a> = (&'a Cell, Node, &'a Cell);

/// Whether the cell is the title of figures that are computed from the pays.
fn is_derived(cell: &Cell) -> bool {
    matches!(title(cell), Title::Derived | Title::Frequency | Title::Weight) && !has_word(cell, COUNT_WORDS)
}

/// Returns the first number in a header such as `x3`, `3 of a kind` or `8-9`.
fn count_in(cell: &Cell) -> Option<Node> {
    let digits = cell.text.split(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty())?;
    Some(Node::from_text(digits, cell.span))
}

/// Reads a paytable that has a row for each pay, with its count and its pay in these columns.
///
/// A row without a symbol has the symbol of the row above.
fn long<'a>(rows: &[&'a [Cell]], count: usize, pay: usize) -> Vec<PayEntry<'a>> {
    let mut symbol = &rows[0][0];
    let entry = |row: &&'a [Cell]| {
        let cell = &row[count];
        let is_count = whole(&cell.text).is_some() || !is_number(cell) || cell.text.contains(['x', 'X', '×']);
        symbol = if row[0].is_blank() { symbol } else { &row[0] };
        let digits = if is_count { count_in(cell) } else { None };
        (symbol, digits.unwrap_or(Node::from_text(&cell.text, cell.span)), &row[pay])
    };
    rows.iter().map(entry).collect()
}

impl TableImport<'_> {
    /// Returns the sheet with a row for each symbol or each pay, transposed if need be, and the column of the symbols.
    ///
    /// A column of counts just left of the symbols is swapped with them, so that counts and pays lie to their right.
    fn by_rows(&self) -> Option<(Sheet, usize)> {
        let named = |sheet: &Sheet, column: usize| sheet.column(column).filter(|cell| self.names.has(cell)).count();
        let symbols_of = |sheet: &Sheet| {
            let words =
                |column: usize| sheet.column(column).filter(|cell| self.names.has(cell) && !is_number(cell)).count();
            let most = (0..sheet.width()).map(|column| named(sheet, column)).max()?;
            let is_named =
                |&column: &usize| 2 * named(sheet, column) > most && self.names.are_most_of(sheet.column(column));
            let worded = (0..sheet.width()).filter(is_named).find(|&column| words(column) > 0);
            let column = worded.or((0..sheet.width()).find(is_named))?;
            Some((column, words(column), named(sheet, column)))
        };
        let across = self.sheet.transposed();
        let (mut sheet, column) = match (symbols_of(&self.sheet), symbols_of(&across)) {
            (Some((_, words, named)), Some((column, more, 2..))) if named == 1 || more > words => (across, column),
            (Some((column, ..)), _) => (self.sheet.clone(), column),
            _ => return self.reader.error(self.span, "no column of this paytable has the model's symbols"),
        };
        let mut above = sheet.rows.iter().take_while(|row| !self.names.has(&row[column]));
        let follows_counts = column > 0
            && above.any(|row| has_word(&row[column - 1], COUNT_WORDS) && count_in(&row[column - 1]).is_none());
        sheet.rows.iter_mut().filter(|_| follows_counts).for_each(|row| row.swap(column - 1, column));
        Some((sheet, column - usize::from(follows_counts)))
    }

    pub(super) fn pays(&self) -> Option<Node> {
        let (sheet, column) = self.by_rows()?;
        let has_pays = |row: &Vec<Cell>| row[column + 1..].iter().any(is_number);
        self.reader.require(
            sheet.rows.iter().any(has_pays),
            self.span,
            "this has no pays to the right of its symbols",
        )?;
        let first = sheet.rows.iter().position(|row| self.names.has(&row[column]))?;
        let last = sheet.rows.iter().rposition(|row| self.names.has(&row[column]) || has_pays(row))?;
        let above =
            sheet.rows[..first].iter().rev().filter(|row| row[column + 1..].iter().any(|cell| !cell.is_blank()));
        // A row of numbers above the first symbol may be a row of pays with a misspelt symbol, if a header is above it.
        if let [slip, _] = above.clone().take(2).collect::<Vec<_>>()[..]
            && has_pays(slip)
            && above.clone().nth(1).is_some_and(|row| row[column + 1..].iter().filter_map(count_in).count() > 1)
        {
            return self.ambiguous(slip[column].span, format!("unknown symbol `{}`", slip[column].text), "`range`");
        }
        let is_left_out =
            |&(at, title): &(usize, &Cell)| count_in(title).is_some() && is_number(&sheet.rows[first][at]);
        if let Some((_, title)) =
            above.clone().next().and_then(|row| row[..column].iter().enumerate().find(is_left_out))
        {
            let cause = "this may be a column of pays, but it is left of the symbols";
            return self.ambiguous(title.span, cause, "`range`");
        }
        let header = above.clone().next().map(|row| &row[column + 1..]);
        let rows: Vec<&[Cell]> = sheet.rows[first..=last]
            .iter()
            .filter(|row| self.names.has(&row[column]) || has_pays(row))
            .map(|row| &row[column..])
            .collect();
        let heading = |at: usize| header.map(|header| &header[at - 1]);
        let mut columns: Vec<usize> = (1..sheet.width() - column)
            .filter(|&at| rows.iter().any(|row| is_number(&row[at])) || heading(at).and_then(count_in).is_some())
            .collect();
        let is_derived = |at: &usize| heading(*at).is_some_and(is_derived);
        if columns.iter().filter(|at| !is_derived(at)).count() > 1 {
            columns.retain(|at| !is_derived(at));
        }
        let counts = self.counts(&columns.iter().map(|&at| heading(at)).collect::<Vec<_>>())?;
        let again = (1..rows.len()).find(|&at| rows[..at].iter().any(|other| other[0].text == rows[at][0].text));
        for row in rows.iter().filter(|row| columns.iter().all(|&at| row[at].is_blank() || row[at].is_dash())) {
            self.leave_out(*row, "has no pay");
        }
        let entries = match (&columns[..], counts) {
            (&[one, other], counts) if again.is_some() || counts.is_none() && header.is_some() => {
                let is_pay = |at: usize| heading(at).is_some_and(|cell| title(cell) == Title::Value);
                let (count, pay) = if is_pay(one) && !is_pay(other) { (other, one) } else { (one, other) };
                if let Some(row) = above.clone().next().filter(|row| is_number(&row[column + count])) {
                    let cause = format!("unknown symbol `{}`", row[column].text);
                    return self.ambiguous(row[column].span, cause, "`range`");
                } else if let Some(cell) = heading(pay)
                    && is_derived(&pay)
                {
                    let cause = format!("a column titled `{}` doesn't hold pays", cell.text);
                    return self.ambiguous(cell.span, cause, "`range`");
                }
                long(&rows, count, pay)
            }
            (_, Some(counts)) if counts.len() == columns.len() => {
                if let Some(cell) = again.map(|at| &rows[at][0]).filter(|cell| !cell.is_blank()) {
                    return self.ambiguous(cell.span, format!("`{}` has a row already", cell.text), "`range`");
                }
                self.wide(&rows, &columns, &counts)?
            }
            _ => {
                return self.ambiguous(
                    rows[0][0].span,
                    format!("nothing says which count each of these {} columns of pays is for", columns.len()),
                    "`counts: [3, 4, 5]` or `range`",
                );
            }
        };
        self.by_symbol(entries)
    }

    /// Returns the count that each column of pays is for, from the `counts` key or else from these titles.
    ///
    /// It returns `Some(None)` if neither gives the counts.
    fn counts(&self, titles: &[Option<&Cell>]) -> Option<Option<Vec<Node>>> {
        let given = self
            .fields
            .optional("counts", |counts| self.reader.list_of(counts, "counts", |count| Some(count.clone())))?;
        let Some(titled) = titles.iter().map(|title| count_in((*title)?)).collect::<Option<Vec<_>>>() else {
            return Some(given);
        };
        let Some(given) = given else {
            let usual = titles.iter().flatten().next().map(|title| wording(title));
            return match titles.iter().flatten().find(|title| Some(wording(title)) != usual) {
                Some(odd) => {
                    self.ambiguous(odd.span, "this title isn't like those of the other counts", "`counts` or `range`")
                }
                None => Some(Some(titled)),
            };
        };
        let [ours, theirs] = [&given, &titled].map(|counts| counts.iter().map(Node::text).collect::<Vec<_>>());
        let is_shuffled =
            ours != theirs && ours.len() == theirs.len() && ours.iter().all(|count| theirs.contains(count));
        self.reader.require(
            !is_shuffled,
            given[0].span,
            "the header has these counts in another order; leave `counts` out",
        )?;
        Some(Some(given))
    }

    /// Reads a paytable that has a row for each symbol and a column for each count.
    fn wide<'a>(&self, rows: &[&'a [Cell]], columns: &[usize], counts: &[Node]) -> Option<Vec<PayEntry<'a>>> {
        let of_row = |row: &&'a [Cell]| {
            let paying: Vec<usize> =
                (0..columns.len()).filter(|&at| !(row[columns[at]].is_blank() || row[columns[at]].is_dash())).collect();
            if let Some(pair) = paying.windows(2).find(|pair| pair[0] + 1 < pair[1]) {
                return self
                    .reader
                    .error(row[columns[pair[0] + 1]].span, "a pay is missing between two others; write 0, or the pay");
            }
            Some(paying.into_iter().map(|at| (&row[0], counts[at].clone(), &row[columns[at]])).collect::<Vec<_>>())
        };
        Some(all(rows.iter().map(of_row))?.concat())
    }

    /// Groups the entries into a map from symbols to their pays.
    ///
    /// Pays of 0 below a symbol's first real pay are left out, and so is a symbol that pays only 0.
    fn by_symbol(&self, mut entries: Vec<PayEntry>) -> Option<Node> {
        if let Some(only) = self.fields.get("only") {
            let names: Vec<String> =
                entries.iter().filter_map(|entry| self.names.node(entry.0).text().map(String::from)).collect();
            let listed = self.reader.find_each(only, "symbol of this paytable", &names)?;
            let kept: Vec<&String> = listed.into_iter().map(|at| &names[at]).collect();
            let is_kept = |entry: &PayEntry| kept.iter().any(|name| self.names.node(entry.0).text() == Some(name));
            self.leave_out(entries.iter().filter(|entry| !is_kept(entry)).map(|entry| entry.2), "not listed in `only`");
            entries.retain(is_kept);
        }
        self.mark_used(entries.iter().map(|entry| entry.2));
        let pays_nothing = |entry: &&PayEntry| {
            let mut of_symbol = entries.iter().filter(|other| other.0.text == entry.0.text);
            of_symbol.all(|other| number_in(other.2) == Some(Ratio::ZERO))
        };
        let of_symbols = entries.iter().filter(|entry| number_in(entry.2) == Some(Ratio::ZERO)).filter(pays_nothing);
        self.leave_out(of_symbols.flat_map(|entry| [entry.0, entry.2]), "has no pay");
        let pays = self.numbers(&entries.iter().map(|entry| entry.2).collect::<Vec<_>>())?;
        let mut symbols: Vec<(Node, Vec<(Node, Node)>)> = Vec::new();
        for ((cell, count, _), pay) in entries.into_iter().zip(pays) {
            let symbol = self.symbol(cell);
            match symbols.iter_mut().find(|(known, _)| known.text() == symbol.text()) {
                Some((_, steps)) => steps.push((count, pay)),
                None => symbols.push((symbol, vec![(count, pay)])),
            }
        }
        let row = |(symbol, mut steps): (Node, Vec<(Node, Node)>)| {
            steps.sort_by_key(|(count, _)| count.text().and_then(whole));
            let (steps, span): (Vec<_>, _) =
                (steps.into_iter().skip_while(|(_, pay)| pay.text() == Some("0")).collect(), symbol.span);
            (!steps.is_empty()).then(|| (symbol, map(steps, span)))
        };
        Some(map(symbols.into_iter().filter_map(row).collect(), self.span))
    }
}
