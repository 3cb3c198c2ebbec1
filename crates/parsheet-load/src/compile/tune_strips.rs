//! The strips that `tune` may change, and the rules that they must keep.

use super::strip_rules;
use super::tune::{TuneReader, ordinary_symbols};
use crate::read::{Node, Source};
use crate::{NumberKind, StripRules, TunableStrip, Tunables, stacks_of};
use parsheet_model::{Reel, Slot, Span, Symbol, limits};

impl TuneReader<'_> {
    /// Reads a list of symbols and groups, or one group.
    pub(super) fn symbols_in(&self, list: &Node) -> Option<Vec<Symbol>> {
        let symbols = &self.slot?.symbols;
        let members = |name: &Node| self.root.get("groups")?.get(name.text()?);
        let of_item = |item: &Node| match members(item) {
            Some(members) => self.reader.find_each(members, "symbol", symbols),
            None => Some(vec![self.reader.find(item, "symbol", symbols)?]),
        };
        let found = if members(list).is_some() {
            of_item(list)?
        } else {
            self.reader.list_of(list, "symbols", of_item)?.concat()
        };
        Some(found.into_iter().map(|symbol| symbol as Symbol).collect())
    }

    /// Adds the strips of a reel set to `found`, and its weights too if `item` has the key `weights`.
    pub(super) fn reel_set(&self, name: &str, item: &Node, found: &mut Tunables) -> Option<()> {
        let (reader, slot) = (self.reader, self.slot?);
        let (set, mut node) = (slot.reel_sets.iter().find(|set| set.name == name)?, self.root.get("reels")?.get(name)?);
        // A set that is given by its rules keeps them, and all of its symbols may move.
        let (mut item, is_ordered) = (item.clone(), node.get("length").is_some());
        for (key, rule) in node.entries().unwrap_or_default().iter().filter(|_| is_ordered) {
            if key
                .text()
                .is_some_and(|key| (key == "length" || strip_rules::KEYS.contains(&key)) && item.get(key).is_none())
            {
                item.set(key.clone(), rule.clone());
            }
        }
        let keys = [&["symbols", "locked_reels", "weights", "length"][..], &strip_rules::KEYS].concat();
        let fields = reader.fields(&item, "a reel set to tune", &keys)?;
        let mut source = name;
        while let Some(strips) = node.get("strips") {
            source = strips.text().unwrap_or(source);
            node = strips.text().and_then(|other| self.root.get("reels")?.get(other)).unwrap_or(strips);
        }
        let reels = set.reels.len();
        let locked = fields.or("locked_reels", Vec::new(), |list| {
            reader.list_of(list, "reels", |reel| reader.whole(reel, "a reel", 1..=reels as u32))
        })?;
        let (ordinary, weights) =
            (ordinary_symbols(slot), fields.optional("weights", |range| self.range_of(range, &[]))?);
        let every_symbol: Vec<Symbol> = (0..slot.symbols.len() as Symbol).collect();
        let movable: Vec<Symbol> =
            fields.or("symbols", if is_ordered { every_symbol.clone() } else { ordinary.clone() }, |list| {
                self.symbols_in(list)
            })?;
        let strips = || {
            set.reels.iter().filter_map(|reel| if let Reel::Strip(strip) = reel { Some(&strip.symbols) } else { None })
        };
        let stacks: Vec<_> = strips().flat_map(|strip| stacks_of(strip)).collect();
        let written_reels = node.items().unwrap_or_default().iter().enumerate();
        for (reel, written) in written_reels.filter(|(reel, _)| !locked.contains(&(*reel as u32 + 1))) {
            let label = format!("reel {} of {name}", reel + 1);
            if let Some(range) = &weights {
                let stops = written.get("weights").and_then(Node::items).unwrap_or_default().iter().zip(1..);
                let stops = stops.map(|(weight, stop)| {
                    (format!("weight of stop {stop} on {label}"), weight, NumberKind::Weight(written.span))
                });
                let cells = written
                    .get("cells")
                    .and_then(|cells| cells.text().map_or(Some(cells), |name| self.root.get("tables")?.get(name)));
                let cells = cells.and_then(Node::entries).unwrap_or_default().iter();
                let cells = cells.map(|(symbol, weight)| {
                    (
                        format!("weight of {} on {label}", symbol.text().unwrap_or_default()),
                        weight,
                        NumberKind::Weight(written.span),
                    )
                });
                self.numbers(range, stops.chain(cells), found)?;
            }
            let written = written.get("strip").unwrap_or(written);
            let (Reel::Strip(strip), Some(words)) = (&set.reels[reel], self.words(written, slot)) else { continue };
            let rows = self.rows_of(reel);
            let usual =
                usual_rules(slot, &strip.symbols, &stacks, if is_ordered { &every_symbol } else { &ordinary }, rows);
            let rules = reader.strip_rules(&fields, &slot.symbols, (reel, reels), rows, usual)?;
            // A linked or giant reel doesn't show what is written for it.
            let stops = words.iter().flat_map(|&(_, symbol, stops)| std::iter::repeat_n(symbol, stops));
            let is_as_written = stops.eq(strip.symbols.iter().copied());
            if is_as_written && set.leader(reel) == reel {
                let is_pasted = self.imported.contains(&("strips", source.into()));
                let separator = if written.items().is_some() { ", " } else { " " };
                let stops = strip.symbols.len();
                let length = fields.or("length", stops..=stops, |length| reader.sizes_on(length, (reel, reels), 1))?;
                let (mut whole_file, span) = (None, fields.get("length").map_or(fields.span, |length| length.span));
                if length != (stops..=stops) {
                    reader.require(strip.weights.is_even(), span, "a strip with weights can't change its length")?;
                    let mend = "these strips can't change their length: write them in the model, or in a file or a sheet that has nothing else";
                    whole_file = if is_pasted {
                        Some(self.whole_file(source, node, slot).or_else(|| reader.error(span, mend))?)
                    } else {
                        None
                    };
                }
                found.strips.push(TunableStrip {
                    name: label,
                    set: name.into(),
                    reel,
                    length: *length.start()..=limits::STOPS.min(*length.end()),
                    whole_file,
                    words,
                    separator,
                    is_pasted,
                    weights: strip.weights.as_slice().into(),
                    is_weighted: !strip.weights.is_even(),
                    movable: movable.clone(),
                    rules,
                });
            }
        }
        Some(())
    }

    /// Returns every strip that is written out. Those that can change their length without loss may have any.
    pub(super) fn every_strip(&self) -> Tunables {
        let (mut found, nothing) = (Tunables::default(), Node::of_entries([], self.root.span));
        let Some(slot) = self.slot else { return found };
        for set in slot.reel_sets.iter().filter(|set| !set.reels.is_empty()) {
            let first = found.strips.len();
            self.reel_set(&set.name, &nothing, &mut found);
            let written = self.root.get("reels").and_then(|sets| sets.get(&set.name));
            let written = written.map(|node| node.get("strips").unwrap_or(node));
            let whole_file = written.and_then(|strips| self.whole_file(&set.name, strips, slot));
            for strip in &mut found.strips[first..] {
                let has_weights = written.and_then(|strips| strips.items()?.get(strip.reel)?.get("weights")).is_some();
                let (start, end) = (strip.words[0].0, strip.words[strip.words.len() - 1].0);
                let text = self.spec.sources.text(start.file).get(start.start as usize..end.end as usize);
                let has_comments = text.is_none_or(|text| text.contains(" #"));
                let is_free = !has_weights && if strip.is_pasted { whole_file.is_some() } else { !has_comments };
                strip.length = if is_free { 1..=limits::STOPS } else { strip.weights.len()..=strip.weights.len() };
                strip.whole_file = whole_file.clone().filter(|_| strip.is_pasted);
            }
        }
        found
    }

    /// Returns the strips of a set, if they come from a file that can be written afresh without losing anything.
    fn whole_file(&self, set: &str, strips: &Node, slot: &Slot) -> Option<Vec<Vec<Symbol>>> {
        let resolved = self.reader.resolved(self.spec)?;
        let named = resolved.get("reels")?.get(set)?;
        let named = named.get("strips").unwrap_or(named);
        let (source, _) = Source::of(named)?;
        let mut keys = named.entries().unwrap_or_default().iter().filter_map(|(key, _)| key.text());
        keys.all(|key| ["file", "sheet"].contains(&key)).then_some(())?;
        let reels: Vec<_> = strips.items()?.iter().map(|strip| self.words(strip, slot)).collect::<Option<_>>()?;
        let blanks: Vec<_> = reels.iter().flatten().map(|word| (word.0, String::new())).collect();
        let rest = self.spec.sources.edited(&blanks);
        let mut below_header = rest.text(*self.spec.sheets.get(&source)?.as_ref().ok()?).lines().skip(1);
        let stops = |words: &Vec<(Span, Symbol, usize)>| {
            words.iter().flat_map(|word| std::iter::repeat_n(word.1, word.2)).collect()
        };
        below_header
            .all(|line| line.chars().all(|letter| ",;\t \"".contains(letter)))
            .then(|| reels.iter().map(stops).collect())
    }

    /// Returns the span, symbol and number of stops of each word of a strip, or `None` if a stack's height is not a
    /// literal whole number.
    fn words(&self, strip: &Node, slot: &Slot) -> Option<Vec<(Span, Symbol, usize)>> {
        let words: Vec<Node> = strip
            .items()
            .map(<[_]>::to_vec)
            .or_else(|| Some(super::reels::words(self.spec, strip, strip.text()?).collect()))?;
        let word = |word: &Node| {
            let text = word.text()?;
            let stack = || text.rsplit_once('*').and_then(|(name, stops)| slot.symbol(name).zip(stops.parse().ok()));
            slot.symbol(text).map(|symbol| (symbol, 1)).or_else(stack).map(|(symbol, stops)| (word.span, symbol, stops))
        };
        words.iter().map(word).collect()
    }
}

/// Returns the default limits for tuning a strip.
///
/// No symbol leaves the reel or joins it. A symbol's stacks stay between the smallest and the largest that it has in
/// the reel set. A special symbol that never shows twice in a window keeps that spacing.
fn usual_rules(
    slot: &Slot,
    strip: &[Symbol],
    stacks: &[(Symbol, usize, usize)],
    ordinary: &[Symbol],
    rows: usize,
) -> StripRules {
    let symbols = || 0..slot.symbols.len() as Symbol;
    let sizes = |symbol: Symbol| {
        let sizes = || stacks.iter().filter(|stack| stack.0 == symbol).map(|stack| stack.2);
        sizes().min().unwrap_or(1)..=sizes().max().unwrap_or(1)
    };
    let counts = symbols().map(|symbol| if strip.contains(&symbol) { 1..=usize::MAX } else { 0..=0 }).collect();
    let mut rules = StripRules { counts, stacks: symbols().map(sizes).collect(), apart: Vec::new() };
    for symbol in symbols().filter(|symbol| !ordinary.contains(symbol) && strip.contains(symbol)) {
        rules.apart.push((vec![symbol], rows - 1));
        if !rules.breaches(strip).is_empty() {
            rules.apart.pop();
        }
    }
    rules
}
