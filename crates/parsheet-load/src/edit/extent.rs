//! Finds the whole text of a map's value. A node's own span is only its first line.

use crate::Spec;
use crate::read::Node;
use parsheet_model::Span;

/// Returns where the comment of a line of YAML starts, or the line's length if it has none. `depth` follows the brackets,
/// and the line is cut short where they all close.
fn end_of_code(line: &str, depth: &mut Option<usize>) -> usize {
    let (mut quote, mut before) = (None, ' ');
    for (at, letter) in line.char_indices() {
        match (quote, letter, depth.as_mut()) {
            (Some(open), ..) => quote = (letter != open).then_some(open),
            (_, '\'' | '"', _) if " \t[{,:'".contains(before) => quote = Some(letter),
            (_, '#', _) if before.is_whitespace() => return at,
            (_, '[' | '{', Some(depth)) => *depth += 1,
            (_, ']' | '}', Some(depth @ 1)) => {
                *depth = 0;
                return at + 1;
            }
            (_, ']' | '}', Some(depth)) => *depth = depth.saturating_sub(1),
            _ => {}
        }
        before = letter;
    }
    line.len()
}

impl Spec {
    /// Returns the place of the value that follows `key` in the model's text, from just after its colon or its anchor.
    /// Also returns each line within that place which has a comment. Returns `None` if the value is an alias.
    pub(super) fn extent_of(&self, key: &Node, value: &Node) -> Option<(Span, Vec<String>)> {
        let (text, key) = (self.sources.text(0), self.replacing(key.span, String::new()).0);
        let mut rest = text[key.end as usize..].trim_start_matches(' ').strip_prefix(':')?;
        if let Some(anchor) = rest.trim_start_matches(' ').strip_prefix('&') {
            rest = anchor.trim_start_matches(|letter: char| !letter.is_whitespace());
        }
        let (start, first) = (text.len() - rest.len(), rest.trim_start().chars().next()?);
        if first == '*' {
            return None;
        } else if value.text().is_some_and(|text| !text.contains('\n')) {
            return Some((Span::new(0, start..self.replacing(value.span, String::new()).0.end as usize), Vec::new()));
        }
        let column = text[..key.start as usize].rsplit('\n').next()?.len();
        let (mut depth, mut at, mut end) = (['[', '{'].contains(&first).then_some(0), start, start);
        let mut comments = Vec::new();
        for line in rest.split_inclusive('\n') {
            let code = line[..end_of_code(line, &mut depth)].trim_end();
            let indent = line.len() - line.trim_start().len();
            let is_within = indent > column || indent == column && code.trim_start().starts_with('-');
            if depth.is_none() && at > start && !code.is_empty() && !is_within {
                break;
            } else if !code.is_empty() {
                end = at + code.len();
            }
            if depth == Some(0) && !code.is_empty() {
                break;
            }
            comments.extend((code != line.trim_end()).then(|| (at, line.trim().to_owned())));
            at += line.len();
        }
        // In a block, the comment of the last line speaks of that line, and so goes with it.
        if depth.is_none() {
            end += text[end..].lines().next().map_or(0, str::len);
        }
        Some((
            Span::new(0, start..end),
            comments.into_iter().filter(|(at, _)| *at < end).map(|(_, line)| line).collect(),
        ))
    }
}
