//! Numbers as spreadsheets show them: `1.000,5`, `5x`, `96,5 %`.

use super::sheet::Cell;
use dashu_ratio::RBig;
use parsheet_model::Ratio;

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
pub(super) fn read(text: &str, decimal: char) -> Option<Ratio> {
    let (digits, is_percent) = bare(text)?;
    let (whole, places) = digits.split_at(digits.find(decimal).unwrap_or(digits.len()));
    let groups: Vec<&str> = whole.split(if decimal == '.' { ',' } else { '.' }).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let plain = format!("{}{}{}", groups.concat(), places.replacen(decimal, ".", 1), if is_percent { "%" } else { "" });
    if groups.len() == 1 || is_grouped { Ratio::parse(&plain).or_else(|| meant_by(&plain)) } else { None }
}

/// Returns the number that a spreadsheet's fifteen digits stand for, if there are more places than an exact number may
/// have. That is the simple fraction with those digits, as 1/30000 is for 0.0000333333333333333. Without one, it is the
/// number to eighteen places. Returns `None` for a number with fewer than fourteen digits, which is meant as it is.
pub(super) fn meant_by(text: &str) -> Option<Ratio> {
    let (number, digits) = (text.parse::<f64>().ok()?, text.split(['e', 'E']).next()?.replace('.', ""));
    (digits.trim_start_matches('0').len() >= 14 && (1e-12..1e6).contains(&number)).then_some(())?;
    let [low, high] = [1.0 - 1e-14, 1.0 + 1e-14].map(|factor| RBig::try_from(number * factor).ok());
    let simplest = Ratio::from_big(&RBig::simplest_in(low?, high?));
    let is_simple = |fraction: &Ratio| (fraction.numerator() as f64 * fraction.denominator() as f64) < 1e12;
    simplest.filter(is_simple).or_else(|| Ratio::parse(text)).or_else(|| Ratio::parse(&format!("{number:.18}")))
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
