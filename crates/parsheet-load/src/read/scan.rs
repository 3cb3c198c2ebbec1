//! Scans YAML text before it is parsed, for two things that serde_yaml handles badly.
//!
//! Its scanner takes quadratic time on deep brackets, before its own limit can apply. And it refuses the pairs of
//! surrogates, such as `\ud83c\udfb0`, by which JSON escapes a character beyond U+FFFF.

use parsheet_model::{Diagnostic, Span, limits};

/// Returns the text that serde_yaml is to read. All that is outside double quotes keeps its byte offset.
pub(super) fn prepared(file: u32, source: &str) -> Result<String, Diagnostic> {
    let mut scanner = Scanner { bytes: source.as_bytes(), at: 0, line_start: 0, depth: 0, parent_column: None };
    let (mut prepared, mut key_column) = (String::with_capacity(source.len()), None);
    while let Some(byte) = scanner.peek(0) {
        let (start, column) = (scanner.at, scanner.at - scanner.line_start);
        let is_indicator = scanner.is_space(1) || scanner.depth > 0 && byte != b'-';
        match byte {
            b'\n' | b'\r' if scanner.depth == 0 => {
                key_column = None;
                scanner.advance();
            }
            b' ' | b'\t' | b'\n' | b'\r' => scanner.advance(),
            b'#' => scanner.skip_line(),
            b'-' if column == 0 && source[start..].starts_with("---") && scanner.is_space(3) => scanner.at += 3,
            b'-' | b'?' | b':' if is_indicator => {
                if scanner.depth == 0 {
                    scanner.parent_column = key_column.take().or(Some(column));
                }
                scanner.advance();
            }
            _ => {
                key_column.get_or_insert(column);
                scanner.skip_token(byte);
            }
        }
        if scanner.depth > limits::NESTING {
            let message = format!("brackets are nested more than {} deep", limits::NESTING);
            return Err(Diagnostic::error(Span::new(file, start..start + 1), message));
        }
        let token = &source[start..scanner.at];
        if byte == b'"' { push_without_surrogates(&mut prepared, token) } else { prepared.push_str(token) }
    }
    Ok(prepared)
}

/// Appends a quoted text with each pair of surrogates written as YAML's own escape. Spaces after the closing quote make
/// up the length.
fn push_without_surrogates(prepared: &mut String, quoted: &str) {
    let end = prepared.len() + quoted.len();
    let unit = |escape: Option<&str>| u16::from_str_radix(escape?.strip_prefix("\\u")?, 16).ok();
    let mut rest = quoted;
    while let Some(at) = rest.find('\\') {
        prepared.push_str(&rest[..at]);
        rest = &rest[at..];
        let pair = unit(rest.get(..6)).zip(unit(rest.get(6..12)));
        let length = match pair.and_then(|pair| char::decode_utf16(<[u16; 2]>::from(pair)).next()?.ok()) {
            Some(letter) if letter.len_utf16() == 2 => {
                prepared.push_str(&format!("\\U{:08X}", u32::from(letter)));
                12
            }
            _ => {
                let escape = &rest[..rest.ceil_char_boundary(2)];
                prepared.push_str(escape);
                escape.len()
            }
        };
        rest = &rest[length..];
    }
    prepared.push_str(rest);
    prepared.push_str(&" ".repeat(end - prepared.len()));
}

/// A cursor that knows just enough YAML to tell brackets from the text in quotes, comments and plain values.
struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    line_start: usize,
    /// The number of brackets that are open.
    depth: usize,
    /// The column of the latest key or dash outside brackets. Its text goes on over the lines that are indented
    /// further.
    parent_column: Option<usize>,
}

impl Scanner<'_> {
    fn peek(&self, ahead: usize) -> Option<u8> {
        self.bytes.get(self.at + ahead).copied()
    }

    /// Whether the byte so far ahead is white space. The end of the text counts as a space.
    fn is_space(&self, ahead: usize) -> bool {
        self.peek(ahead).is_none_or(|byte| byte.is_ascii_whitespace())
    }

    fn is_line_end(&self) -> bool {
        matches!(self.peek(0), None | Some(b'\n' | b'\r'))
    }

    fn advance(&mut self) {
        if self.is_line_end() {
            self.line_start = self.at + 1;
        }
        self.at = (self.at + 1).min(self.bytes.len());
    }

    fn skip_line(&mut self) {
        while !self.is_line_end() {
            self.advance();
        }
    }

    fn skip_token(&mut self, first: u8) {
        self.advance();
        match first {
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            b',' => {}
            b'"' | b'\'' => self.skip_quoted(first),
            b'&' | b'*' | b'!' => {
                while !self.is_space(0) && !self.peek(0).is_some_and(|byte| b",[]{}".contains(&byte)) {
                    self.advance();
                }
            }
            b'|' | b'>' if self.depth == 0 => self.skip_indented_lines(),
            _ => self.skip_plain(),
        }
    }

    /// Moves past the closing quote. A doubled single quote is taken as the end of one text and the start of the next.
    fn skip_quoted(&mut self, quote: u8) {
        while let Some(byte) = self.peek(0) {
            self.advance();
            if byte == quote {
                break;
            } else if byte == b'\\' && quote == b'"' {
                self.advance();
            }
        }
    }

    fn skip_plain(&mut self) {
        while let Some(byte) = self.peek(0) {
            let ends_key = byte == b':' && self.is_space(1);
            let starts_comment = byte == b'#' && self.bytes[self.at - 1].is_ascii_whitespace();
            if ends_key || starts_comment || self.depth > 0 && b",[]{}".contains(&byte) {
                return;
            } else if self.depth == 0 && self.is_line_end() {
                return self.skip_indented_lines();
            }
            self.advance();
        }
    }

    fn skip_indented_lines(&mut self) {
        self.skip_line();
        let Some(parent_column) = self.parent_column else { return };
        while self.at < self.bytes.len() {
            let next_line = &self.bytes[self.at + 1..];
            let indent = next_line.iter().take_while(|&&byte| byte == b' ').count();
            if indent <= parent_column && !matches!(next_line.get(indent), None | Some(b'\n' | b'\r')) {
                return;
            }
            self.advance();
            self.skip_line();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::yaml::parse;

    #[test]
    fn brackets_count_only_where_they_open_a_list_or_a_map() {
        for line in [
            "K: 1  # u in [0, 1)",
            "K: [1, 2]  # it's in [0, 1)",
            "K: 'u in [0, 1), isn''t it ['",
            r#"K: "a \" [ \\""#,
            "K: u in [0, 1) {",
            "K: it's in\n  [0, 1) or \"so",
            "K: |\n  [ 'a\n\n  {",
            "K:\n  - a: >-  # [\n      [[\n    b: &x ['[', \"{\", it's]\n  - [a,  # [\n     b]",
            r#"K: {"a":"[","b":["{"]}"#,
            "K: É[\r",
        ] {
            let text: String = (0..100).map(|key| line.replace('K', &format!("k{key}")) + "\n").collect();
            assert_eq!(parse(0, &text).expect(line).entries().unwrap().len(), 100, "{line}");
            let deep = parse(0, &format!("{text}deep: {}", "[']', ".repeat(50_000))).expect_err(line);
            assert!(deep.message.contains("nested more than 64"), "{line}: {}", deep.message);
        }
    }

    #[test]
    fn a_pair_of_surrogates_is_one_character_and_moves_no_place() {
        let text = r#"{"\ud83c\udf52": "é\uD83C\uDFB0\u00e9\ud83c\udfb0", "b": "\\ud83c\\udfb0", "c": '\ud83c\udfb0', "d": end}"#;
        let root = parse(0, text).unwrap();
        let found = ["🍒", "b", "c"].map(|key| root.get(key).unwrap().text().unwrap());
        assert_eq!(found, ["é🎰é🎰", r"\ud83c\udfb0", r"\ud83c\udfb0"]);
        assert_eq!(root.get("d").unwrap().span.start as usize, text.find("end").unwrap());
        assert!(parse(0, r#"{"a": "\ud83c alone"}"#).unwrap_err().message.contains("Unicode"));
    }
}
