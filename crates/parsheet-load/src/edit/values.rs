//! Writes other strips and numbers in the places of those that may be tuned.

use super::as_yaml;
use crate::{Model, Spec, TunableStrip, Tunables};
use parsheet_model::{Ratio, Span, Symbol};

impl TunableStrip {
    /// Returns the stops as they are written.
    pub fn stops(&self) -> Vec<Symbol> {
        self.words.iter().flat_map(|&(_, symbol, height)| std::iter::repeat_n(symbol, height)).collect()
    }

    /// Returns the edit that writes these stops in place of the words from `first` to `last`.
    fn edit(&self, spec: &Spec, names: &[String], [first, last]: [Span; 2], stops: &[Symbol]) -> (Span, String) {
        let is_listed = first.file == 0 && self.separator != " " && !self.is_pasted;
        let word = |run: &[Symbol]| {
            let name = &names[usize::from(run[0])];
            let word = if run.len() > 1 { format!("{name}*{}", run.len()) } else { name.clone() };
            match first.file {
                _ if is_listed => as_yaml(&word),
                1.. => as_cell(&word),
                _ => word,
            }
        };
        let text = stops.chunk_by(|one, other| one == other).map(word).collect::<Vec<_>>().join(self.separator);
        let [first, last] = [first, last]
            .map(|span| if is_listed || span.file > 0 { spec.replacing(span, String::new()).0 } else { span });
        (Span { end: last.end, ..first }, text)
    }
}

fn as_cell(word: &str) -> String {
    if word.contains([',', ';', '"', '\t', '|']) { format!("\"{}\"", word.replace('"', "\"\"")) } else { word.into() }
}

/// Writes strips as a CSV table with a column for each reel.
fn as_table(names: &[String], strips: &[Vec<Symbol>]) -> String {
    let header: Vec<String> = (1..=strips.len()).map(|reel| format!("Reel {reel}")).collect();
    let cell = |strip: &Vec<Symbol>, stop: usize| {
        strip.get(stop).map_or(String::new(), |&symbol| as_cell(&names[usize::from(symbol)]))
    };
    let rows = (0..strips.iter().map(Vec::len).max().unwrap_or(0))
        .map(|stop| strips.iter().map(|strip| cell(strip, stop)).collect());
    [header].into_iter().chain(rows).map(|row: Vec<String>| row.join(",") + "\n").collect()
}

impl Spec {
    /// Returns the edit that writes a number in the place of another, and in its style.
    pub fn with_number(&self, span: Span, value: Ratio) -> (Span, String) {
        let old = &self.sources.text(span.file)[span.start as usize..span.end as usize];
        let percent =
            if old.ends_with('%') && value.to_decimal().is_some() { value.mul(Ratio::whole(100)) } else { None };
        // In a table from a file, a fraction is read alike whatever the decimal mark is. But a spreadsheet may take it for a
        // date, so a decimal is written where commas part the cells, and where it can't be read as thousands.
        let first_row = self.sources.text(span.file).lines().next().unwrap_or_default();
        let has_points =
            first_row.contains(',') && !first_row.contains([';', '\t']) && !self.sources.text(span.file).contains('"');
        let is_plain = value.to_string().split_once('.').is_some_and(|(_, places)| places.len() != 3);
        let is_fraction =
            value.as_whole().is_none() && (span.file > 0 && !(has_points && is_plain) || old.contains(['/', ',']));
        let text = match percent {
            _ if is_fraction => format!("{}/{}", value.numerator(), value.denominator()),
            Some(percent) => format!("{percent}%"),
            None => value.to_string(),
        };
        (span, text)
    }
}

impl Tunables {
    /// Returns the spans of the model's files that must be replaced to give these strips and numbers, each with its text.
    pub fn edits(&self, model: &Model, strips: &[Vec<Symbol>], numbers: &[Ratio]) -> Vec<(Span, String)> {
        let (spec, names, mut edits) = (&model.spec, model.slot().map_or(&[][..], |slot| &slot.symbols), Vec::new());
        let (all, file_of) = (|| self.strips.iter().zip(strips), |strip: &TunableStrip| strip.words[0].0.file);
        let mut rewritten = Vec::new();
        for (strip, stops) in all().filter(|(strip, stops)| strip.weights.len() != stops.len()) {
            let (Some(mut whole), file) = (strip.whole_file.clone(), file_of(strip)) else {
                edits.push(strip.edit(spec, names, [strip.words[0].0, strip.words[strip.words.len() - 1].0], stops));
                continue;
            };
            all()
                .filter(|(other, _)| file_of(other) == file)
                .for_each(|(other, stops)| whole[other.reel].clone_from(stops));
            edits.push((Span::new(file, 0..spec.sources.text(file).len()), as_table(names, &whole)));
            rewritten.push(file);
        }
        for (strip, stops) in
            all().filter(|(strip, stops)| strip.weights.len() == stops.len() && !rewritten.contains(&file_of(strip)))
        {
            let mut rest = &stops[..];
            for &(span, symbol, height) in &strip.words {
                let now = rest.split_off(..height).expect("the strip has kept its length");
                edits.extend(now.iter().any(|&shown| shown != symbol).then(|| strip.edit(spec, names, [span; 2], now)));
            }
        }
        let changed = self.numbers.iter().zip(numbers).filter(|(number, now)| number.value != **now);
        edits.extend(changed.map(|(number, &now)| spec.with_number(number.span, now)));
        edits
    }
}
