//! Paytables: wide, with a column for each count, or long, with a row for each pay.

use super::numbers::{is_number, whole};
use super::sheet::{Cell, Sheet};
use super::{Table, all, has_word, map};
use crate::read::Node;

pub(super) const KEYS: &[&str] = &["counts", "only"];
const PAY_WORDS: &[&str] = &["pay", "win", "prize", "award", "credit", "amount", "value", "gewinn"];

/// A symbol, a count and a pay.
type Entry<'a> = (&'a Cell, Node, &'a Cell);

fn is_nothing(cell: &Cell) -> bool {
    ["", "-", "–", "—"].contains(&cell.text.as_str())
}

/// The first number in a header such as `x3`, `3 of a kind` or `8-9`.
fn count_in(cell: &Cell) -> Option<Node> {
    let digits = cell.text.split(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty())?;
    Some(Node::from_text(digits, cell.span))
}

impl Table<'_> {
    pub(super) fn pays(&self) -> Option<Node> {
        let named = |sheet: &Sheet, column: usize| sheet.column(column).filter(|cell| self.names.has(cell)).count();
        let symbols_of = |sheet: &Sheet| {
            let most = (0..sheet.width()).map(|column| named(sheet, column)).max()?;
            let is_named = |&column: &usize| 2 * named(sheet, column) > most && self.names.fill(sheet.column(column));
            let words = (0..sheet.width())
                .filter(is_named)
                .find(|&column| sheet.column(column).any(|cell| self.names.has(cell) && !is_number(cell)));
            words.or((0..sheet.width()).find(is_named)).map(|column| (column, named(sheet, column)))
        };
        let across = self.sheet.transposed();
        let (sheet, column) = match (symbols_of(&self.sheet), symbols_of(&across)) {
            (Some((_, 1)), Some((column, 2..))) => (&across, column),
            (Some((column, _)), _) => (&self.sheet, column),
            _ => return self.reader.error(self.span, "no column of this paytable has the model's symbols"),
        };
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
        // A row above with numbers is the header only if no other is above it: else it is a row with a slip.
        if let [slip, _] = above.clone().take(2).collect::<Vec<_>>()[..]
            && has_pays(slip)
            && above.clone().nth(1).is_some_and(|row| row[column + 1..].iter().filter_map(count_in).count() > 1)
        {
            return self.doubt(slip[column].span, format!("unknown symbol `{}`", slip[column].text), "`range`");
        }
        let is_left_out =
            |&(at, title): &(usize, &Cell)| count_in(title).is_some() && is_number(&sheet.rows[first][at]);
        if let Some((_, title)) =
            above.clone().next().and_then(|row| row[..column].iter().enumerate().find(is_left_out))
        {
            return self.doubt(title.span, "this may be a column of pays, but it is left of the symbols", "`range`");
        }
        let header = above.clone().next().map(|row| &row[column + 1..]);
        let rows: Vec<&[Cell]> = sheet.rows[first..=last]
            .iter()
            .filter(|row| self.names.has(&row[column]) || has_pays(row))
            .map(|row| &row[column..])
            .collect();
        let columns: Vec<usize> = (1..sheet.width() - column)
            .filter(|&at| {
                rows.iter().any(|row| is_number(&row[at]))
                    || header.is_some_and(|header| count_in(&header[at - 1]).is_some())
            })
            .collect();
        let title = |at: usize| header.map(|header| &header[at - 1]);
        let counts = self
            .fields
            .optional("counts", |counts| self.reader.list_of(counts, "counts", |count| Some(count.clone())))?;
        let counts = counts.or_else(|| columns.iter().map(|&at| count_in(title(at)?)).collect());
        let repeats =
            rows.iter().enumerate().any(|(at, row)| rows[..at].iter().any(|other| other[0].text == row[0].text));
        let entries = match (&columns[..], counts) {
            (&[one, other], counts) if repeats || counts.is_none() && header.is_some() => {
                let is_pay = |at: usize| title(at).is_some_and(|title| has_word(title, PAY_WORDS));
                let (count, pay) = if is_pay(one) && !is_pay(other) { (other, one) } else { (one, other) };
                if let Some(row) = above.clone().next().filter(|row| is_number(&row[column + count])) {
                    return self.doubt(row[column].span, format!("unknown symbol `{}`", row[column].text), "`range`");
                }
                rows.iter()
                    .map(|row| {
                        (
                            &row[0],
                            count_in(&row[count])
                                .filter(|_| {
                                    whole(&row[count].text).is_some()
                                        || !is_number(&row[count])
                                        || row[count].text.contains(['x', 'X', '×'])
                                })
                                .unwrap_or(Node::from_text(&row[count].text, row[count].span)),
                            &row[pay],
                        )
                    })
                    .collect()
            }
            (_, Some(counts)) if counts.len() == columns.len() => self.wide(&rows, &columns, &counts)?,
            _ => {
                return self.doubt(
                    rows[0][0].span,
                    format!("nothing says which count each of these {} columns of pays is for", columns.len()),
                    "`counts: [3, 4, 5]` or `range`",
                );
            }
        };
        self.by_symbol(entries)
    }

    fn wide<'a>(&self, rows: &[&'a [Cell]], columns: &[usize], counts: &[Node]) -> Option<Vec<Entry<'a>>> {
        let of_row = |row: &&'a [Cell]| {
            let paying: Vec<usize> = (0..columns.len()).filter(|&at| !is_nothing(&row[columns[at]])).collect();
            if let Some(pair) = paying.windows(2).find(|pair| pair[0] + 1 < pair[1]) {
                return self
                    .reader
                    .error(row[columns[pair[0] + 1]].span, "a pay is missing between two others; write 0, or the pay");
            }
            Some(paying.into_iter().map(|at| (&row[0], counts[at].clone(), &row[columns[at]])).collect::<Vec<_>>())
        };
        Some(all(rows.iter().map(of_row))?.concat())
    }

    /// Pays of 0 below a symbol's first are left out, and so is a symbol that has no other.
    fn by_symbol(&self, mut entries: Vec<Entry>) -> Option<Node> {
        if let Some(only) = self.fields.get("only") {
            let names: Vec<String> =
                entries.iter().filter_map(|entry| self.names.node(entry.0).text().map(String::from)).collect();
            let kept: Vec<&String> = self
                .reader
                .find_each(only, "symbol of this paytable", &names)?
                .into_iter()
                .map(|at| &names[at])
                .collect();
            entries.retain(|entry| kept.iter().any(|name| self.names.node(entry.0).text() == Some(name)));
        }
        let pays = self.numbers(&entries.iter().map(|entry| entry.2).collect::<Vec<_>>())?;
        let mut symbols: Vec<(Node, Vec<(Node, Node)>)> = Vec::new();
        for ((cell, count, _), pay) in entries.into_iter().zip(pays) {
            let symbol = self.names.node(cell);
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
