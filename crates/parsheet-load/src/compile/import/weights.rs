//! Tables of weights. A row has an entry and its weight, or else a label (which may be empty), a value and a weight.

use super::numbers::{is_number, number_in};
use super::sheet::{Cell, Row, count_up};
use super::titles::{Title, title};
use super::{TableImport, all, map};
use crate::read::Node;
use parsheet_model::{Diagnostic, Ratio};

pub(super) const KEYS: &[&str] = &["weights_in", "totals"];

impl TableImport<'_> {
    pub(super) fn weights(&self) -> Option<Node> {
        let (header, rows) = self.body(&self.sheet, 1)?;
        if let Some(header) = header.iter().find(|row| row.iter().all(|cell| cell.text.starts_with(char::is_numeric))) {
            return self.ambiguous(header[0].span, "this row is neither a header nor plain numbers", "`range`");
        }
        let first_titled = rows.iter().rposition(|row| self.summary_title(row).is_none()).map_or(0, |last| last + 1);
        let titles: Vec<Title> = match &header {
            Some(header) => header.iter().map(|cell| title(cell)).collect(),
            None => vec![Title::Unknown; rows.first().map_or(0, Vec::len)],
        };
        let sure_entries = if first_titled == 0 { &rows } else { &rows[..first_titled] };
        let columns = self.columns_of_weights(header.as_deref(), &titles, sure_entries)?;
        let rows = self.without_totals(rows, first_titled, &columns)?;
        let mut rows: Vec<Row> = rows.iter().map(|row| columns.iter().map(|&column| row[column]).collect()).collect();
        self.mark_used(rows.iter().flatten().copied());
        let width = columns.len();
        if width == 3 && rows.iter().all(|row| is_number(row[0])) && !rows.iter().all(|row| is_number(row[1])) {
            rows.iter_mut().for_each(|row| row.swap(0, 1));
        }
        let is_value = |cell: &Cell| width == 3 || is_number(cell) && !self.names.has(cell);
        let cells =
            rows.iter().flat_map(|row| [Some(row[width - 1]), Some(row[width - 2]).filter(|cell| is_value(cell))]);
        let (mut numbers, mut weights) = (self.numbers(&cells.flatten().collect::<Vec<_>>())?.into_iter(), Vec::new());
        let entry = |row: &Row| {
            let weight = numbers.next()?;
            weights.extend(weight.text().and_then(Ratio::parse));
            let key = if is_value(row[width - 2]) { numbers.next()? } else { self.names.node(row[0]) };
            match row[0] {
                label if width == 3 && is_number(label) => {
                    self.ambiguous(label.span, "a label can't be a number", "`range`")
                }
                label if width == 3 && !label.is_blank() => Some((
                    Node::from_text(&label.text, label.span),
                    Node::of_entries([("value", key), ("weight", weight)], label.span),
                )),
                _ => Some((key, weight)),
            }
        };
        let entries = all(rows.iter().map(entry))?;
        if let Some(last) = rows.last() {
            self.refuse_untitled_total(&weights, last[width - 1])?;
        }
        Some(map(entries, self.span))
    }

    /// Returns the two or three columns that make up the table, with the column of weights last.
    fn columns_of_weights(&self, header: Option<&[&Cell]>, titles: &[Title], rows: &[Row]) -> Option<Vec<usize>> {
        let cells = |column: usize| rows.iter().map(move |row| row[column]);
        let has_numbers = |column: usize| cells(column).any(is_number);
        let titled = |such: Title| (0..titles.len()).rfind(|&column| titles[column] == such && has_numbers(column));
        let is_first = self
            .fields
            .optional("weights_in", |side| self.reader.choice(side, "column", &[("first", true), ("last", false)]))?;
        let weight = if is_first.is_none() { titled(Title::Weight).or(titled(Title::Frequency)) } else { None };
        let is_beside = |column: usize| match titles[column] {
            Title::Derived => weight.is_some(),
            Title::Frequency => titles.len() > 2 && column > 0 && weight.is_some_and(|weight| weight < column),
            Title::Index => titles.len() > 2 && count_up(cells(column)),
            _ => false,
        };
        let mut columns: Vec<usize> = (0..titles.len()).filter(|&column| !is_beside(column)).collect();
        // Words after the weights are notes, unless their title says that they are labels.
        while columns.len() > 2 && columns.pop_if(|last| titles[*last] != Title::Label && !has_numbers(*last)).is_some()
        {
        }
        if !(2..=3).contains(&columns.len()) {
            let cause = "a table has two columns, of entries and weights, or three, of labels, values and weights";
            return self.ambiguous(self.span, cause, "`range`");
        }
        let mut numbered = columns.iter().copied().filter(|&column| has_numbers(column));
        let (first, last) = (numbered.next().unwrap_or(0), numbered.next_back());
        let ascends = |column: usize| cells(column).map(number_in).is_sorted();
        let weight = match (weight, last, header) {
            (Some(weight), ..) => weight,
            (_, None, _) => columns[if is_first == Some(true) { 0 } else { columns.len() - 1 }],
            (_, Some(last), _) if is_first.is_some() => [last, first][usize::from(is_first == Some(true))],
            (_, Some(last), _) if titles[last] == Title::Value && titles[first] != Title::Value => first,
            (_, Some(last), Some(header)) if titles[first] != Title::Value && ascends(last) && !ascends(first) => {
                let cause = "the titles don't say which column has the weights";
                return self.ambiguous(header[first].span, cause, "`weights_in: first` or `weights_in: last`");
            }
            (_, Some(last), _) => last,
        };
        if let Some(header) = header
            && titles[weight] == Title::Derived
        {
            return self.not_weights(header[weight]);
        }
        columns.retain(|&column| column != weight);
        columns.push(weight);
        Some(columns)
    }

    pub(super) fn not_weights<T>(&self, title: &Cell) -> Option<T> {
        let mistake = Diagnostic::error(title.span, format!("a column titled `{}` doesn't hold weights", title.text));
        self.reader.report(mistake.help("give each entry's own weight, under the title `Weight`"))
    }
}
