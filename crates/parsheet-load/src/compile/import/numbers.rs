//! Numbers as spreadsheets show them: `1.000,5`, `5x`, `96,5 %`.

use super::TableImport;
use super::sheet::Cell;
use crate::read::Node;
use parsheet_model::{Diagnostic, Ratio};

/// Strips a number of any `%`, `x` and spaces or apostrophes between thousands. Also returns whether it had a `%`.
fn bare(text: &str) -> Option<(String, bool)> {
    let (text, is_percent) = text.strip_suffix('%').map_or((text, false), |text| (text, true));
    let text = text.trim().trim_matches(['x', 'X', '×']).trim().replace('−', "-");
    let mut groups = text.split(|letter: char| letter.is_whitespace() || matches!(letter, '\'' | '’'));
    let first = groups.next()?;
    let digits = groups.try_fold(first.to_owned(), |digits, group| {
        (first.len() <= 3 && group.split(['.', ',']).next()?.len() == 3).then(|| digits + group)
    })?;
    Some((digits, is_percent))
}

/// Parses a number with this decimal mark. The other mark may only separate thousands.
fn read(text: &str, decimal: char) -> Option<Ratio> {
    let (digits, is_percent) = bare(text)?;
    let (whole, places) = digits.split_at(digits.find(decimal).unwrap_or(digits.len()));
    let groups: Vec<&str> = whole.split(if decimal == '.' { ',' } else { '.' }).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let plain = format!("{}{}{}", groups.concat(), places.replacen(decimal, ".", 1), if is_percent { "%" } else { "" });
    if groups.len() == 1 || is_grouped { Ratio::parse(&plain) } else { None }
}

/// Parses a cell with whichever decimal mark fits first, which is good enough to tell a table's layout.
pub(super) fn number_in(cell: &Cell) -> Option<Ratio> {
    ['.', ','].iter().find_map(|&decimal| read(&cell.text, decimal))
}

pub(super) fn is_number(cell: &Cell) -> bool {
    number_in(cell).is_some()
}

/// Parses a whole number such as `7` or `7.0`. It refuses `7.000`, which may mean seven thousand.
pub(super) fn whole(text: &str) -> Option<i64> {
    let (digits, zeros) = text.split_once(['.', ',']).unwrap_or((text, ""));
    if zeros.len() != 3 && zeros.bytes().all(|digit| digit == b'0') { digits.parse().ok() } else { None }
}

impl TableImport<'_> {
    /// Reads these cells as numbers. They are read together, since one of them may show which mark is the decimal one.
    pub(super) fn numbers(&self, cells: &[&Cell]) -> Option<Vec<Node>> {
        let only_as = |decimal: char, other: char| {
            cells.iter().find(|cell| read(&cell.text, decimal).is_some() && read(&cell.text, other).is_none())
        };
        let decimal = match (self.decimal, only_as('.', ','), only_as(',', '.')) {
            (Some(decimal), ..) => Some(decimal),
            (None, Some(point), Some(comma)) => {
                let message = format!("this has a decimal comma, but `{}` has a decimal point", point.text);
                return self
                    .reader
                    .report(Diagnostic::error(comma.span, message).help("write all the numbers in one way"));
            }
            (None, point, comma) => point.map(|_| '.').or(comma.map(|_| ',')),
        };
        let number = |cell: &&Cell| {
            let [with_point, with_comma] = ['.', ','].map(|decimal| read(&cell.text, decimal));
            // A comma that separates the cells is not the decimal mark.
            let is_plain = with_point == with_comma || self.sheet.delimiter == b',' && cell.text.contains(',');
            match (decimal, with_point, with_comma) {
                (Some('.'), Some(number), _) | (Some(','), _, Some(number)) => Some(number),
                (None, Some(number), _) if is_plain => Some(number),
                (None, Some(one), Some(other)) => self.ambiguous(
                    cell.span,
                    format!("`{}` may be {one} or {other}", cell.text),
                    "`decimal: point` or `decimal: comma`",
                ),
                _ if cell.is_blank() => self.reader.error(cell.span, "a number is missing here"),
                _ => self.reader.error(cell.span, format!("`{}` is not a number", cell.text)),
            }
            .map(|number| Node::from_text(&number.to_string(), cell.span))
        };
        super::all(cells.iter().map(number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_only_as_its_marks_allow() {
        for (text, with_point, with_comma) in [
            ("5x", "5", "5"),
            ("×2,5", "", "2.5"),
            ("96,5 %", "", "0.965"),
            ("1,000", "1000", "1"),
            ("0,125", "", "0.125"),
            ("1.000,5", "", "1000.5"),
            ("1,000,000", "1000000", ""),
            ("12\u{a0}500", "12500", "12500"),
            ("1'250.5", "1250.5", ""),
            ("1 2", "", ""),
            ("1,2,3", "", ""),
            ("x", "", ""),
        ] {
            assert_eq!(
                ['.', ','].map(|decimal| read(text, decimal)),
                [with_point, with_comma].map(Ratio::parse),
                "{text}"
            );
        }
    }
}
