//! Excel's limits. It won't open a workbook that passes one of them.

use super::Content;

const MOST_LETTERS: usize = 8_192;
const MOST_NESTED: usize = 64;
const MOST_ARGUMENTS: usize = 255;
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u16 = 1 << 14;

/// Whether Excel takes this formula. Every bracket counts as a function, which errs on the safe side.
pub(super) fn allows_formula(text: &str) -> bool {
    let mut arguments: Vec<usize> = Vec::new();
    for letter in text.bytes() {
        match letter {
            b'(' => arguments.push(1),
            b')' => _ = arguments.pop(),
            b',' => arguments.last_mut().into_iter().for_each(|count| *count += 1),
            _ => {}
        }
        if arguments.len() > MOST_NESTED || arguments.last() > Some(&MOST_ARGUMENTS) {
            return false;
        }
    }
    text.len() < MOST_LETTERS
}

pub(super) fn allows((row, column, content): &(u32, u16, Content)) -> bool {
    let is_sound = match content {
        Content::Formula(term, _) => term.value.is_finite() && allows_formula(&term.text),
        _ => true,
    };
    is_sound && *row < MOST_ROWS && *column < MOST_COLUMNS
}
