//! A model's `tune` key, which says what may be changed and how far.

use super::reader::{Fields, Named, NodeReader, all};
use super::strip_rules;
use crate::read::Node;
use crate::{Spec, StripRules, TunableNumber, TunableStrip, Tunables, stacks_of};
use parsheet_model::{BLANK, Ratio, Reel, Shape, Slot, Symbol};

const RANGE: [&str; 3] = ["step", "at_least", "at_most"];

/// Finds the strips and numbers in the model's text that its `tune` key lets the tuner change.
pub(super) struct TuneReader<'a> {
    pub reader: &'a NodeReader,
    pub spec: &'a Spec,
    /// The model's tree, with its variant, every `extends` and the imported tables written out.
    pub root: &'a Node,
    pub imported: &'a [(&'static str, String)],
    pub slot: Option<&'a Slot>,
}

/// Returns the symbols that pay and do nothing else.
///
/// Scatters, wilds, symbols that carry a value, and those that a modifier or a formula names are not ordinary.
pub fn ordinary_symbols(slot: &Slot) -> Vec<Symbol> {
    // A rule that pays anywhere is taken to pay scatters, unless no other rule has more rows of pays and combos.
    let widest = slot.win_rules.iter().map(|rule| rule.pays.len() + rule.combos().len()).max().unwrap_or(0);
    let main =
        || slot.win_rules.iter().filter(|rule| !matches!(rule.shape, Shape::Anywhere) || rule.pays.len() == widest);
    let pays = |symbol: Symbol| main().any(|rule| rule.pays_of(symbol).is_some() || rule.in_combo(symbol));
    let is_plain = |&symbol: &Symbol| {
        pays(symbol)
            && slot.win_rules.iter().all(|rule| rule.wild(symbol).is_none())
            && slot.tables_of(symbol).next().is_none()
            && !slot.is_modified(symbol)
    };
    let plain: Vec<Symbol> = (0..slot.symbols.len() as Symbol).filter(is_plain).collect();
    let unread: Vec<Symbol> = plain.iter().copied().filter(|&symbol| !slot.is_read(symbol)).collect();
    // A rule that reads every symbol, as `count(any)` does, makes none of them special.
    if unread.is_empty() { plain } else { unread }
}

impl TuneReader<'_> {
    /// Reads the `tune` key. If it is absent or empty, the ordinary symbols of every reel set are tunable.
    pub fn tunables(&self, node: Option<&Node>) -> Option<Tunables> {
        let (mut found, nothing) = (Tunables::default(), Node::of_entries([], self.root.span));
        let fields = self.reader.fields(
            node.unwrap_or(&nothing),
            "`tune`",
            &["strips", "pays", "tables", "parameters", "prices"],
        )?;
        let sets = self.slot.iter().flat_map(|slot| &slot.reel_sets);
        for set in sets.filter(|set| fields.entries.is_empty() && !set.reels.is_empty()) {
            self.reel_set(&set.name, &nothing, &mut found)?;
        }
        for section in &fields.entries {
            let of = match section.name {
                "strips" => ("reels", "reel set"),
                "pays" => ("wins", "win rule"),
                "prices" => ("modes", "mode"),
                "tables" => ("tables", "table"),
                _ => ("parameters", "parameter"),
            };
            let known = self.root.get(of.0).and_then(Node::entries).unwrap_or_default();
            let names: Vec<&str> = known.iter().filter_map(|(name, _)| name.text()).collect();
            all(self.reader.filled_map(section.value, "names")?.iter().map(|item| {
                let (index, before) =
                    (self.reader.find(item.key, of.1, &names)?, found.strips.len() + found.numbers.len());
                let node = &known[index].1;
                match section.name {
                    "strips" => self.reel_set(item.name, item.value, &mut found),
                    "pays" => self.pays(item, index, node, &mut found),
                    "tables" => self.table(item, node, &mut found),
                    "prices" => node.get("cost").map_or(Some(()), |cost| {
                        self.numbers(
                            &self.range_of(item.value, &[])?,
                            [(format!("price of {}", item.name), cost, None)],
                            &mut found,
                        )
                    }),
                    _ => {
                        let is_set = self.spec.overrides.parameters.iter().any(|(name, _)| name == item.name);
                        if is_set {
                            return Some(());
                        }
                        self.numbers(
                            &self.range_of(item.value, &[])?,
                            [(format!("parameter {}", item.name), node, None)],
                            &mut found,
                        )
                    }
                }?;
                let message = format!("`{}` has nothing written out that can be tuned", item.name);
                self.reader.require(found.strips.len() + found.numbers.len() > before, item.key.span, message)
            }))?;
        }
        // An alias, or a file that two sets name, is one thing to change.
        let mut seen = std::collections::HashSet::new();
        found.strips.retain(|strip| seen.insert(strip.words[0].0));
        found.numbers.retain(|number| seen.insert(number.span));
        Some(found)
    }

    /// Reads a map that may have `step`, `at_least`, `at_most` and the keys in `more`.
    fn range_of<'n>(&'n self, node: &'n Node, more: &[&str]) -> Option<Fields<'n>> {
        self.reader.fields(node, "what may be tuned", &[&RANGE, more].concat())
    }

    /// Adds each node that is a literal number to `found`, with this range. A number that is computed from a parameter
    /// is skipped, since it changes only with that parameter.
    ///
    /// Each node comes with its name and, if it is a pay, with its win rule, symbol and count.
    fn numbers<'n>(
        &self,
        range: &Fields,
        nodes: impl IntoIterator<Item = (String, &'n Node, Option<(usize, Symbol, u32)>)>,
        found: &mut Tunables,
    ) -> Option<()> {
        let step = range.or("step", Ratio::ONE, |step| self.reader.above_zero(step, "a step"))?;
        let (least, at_most) = (
            range.optional("at_least", |least| self.reader.number(least))?,
            range.optional("at_most", |most| self.reader.number(most))?,
        );
        self.reader.require(
            least.zip(at_most).is_none_or(|(least, most)| least <= most),
            range.span,
            "nothing lies in this range",
        )?;
        for (name, node, pay) in nodes {
            let value = node.text().and_then(Ratio::parse);
            let number = |value: Ratio| TunableNumber {
                name,
                span: node.span,
                value,
                step,
                at_least: least.unwrap_or(step.min(value)),
                at_most,
                pay,
            };
            found.numbers.extend(value.map(number));
        }
        Some(())
    }

    /// Returns the entries of `node` that `only` names, or all of them if there is no `only`.
    fn chosen<'n>(&self, range: &Fields, node: &'n Node) -> Option<Vec<&'n (Node, Node)>> {
        let entries = node.entries().unwrap_or_default();
        let names: Vec<&str> = entries.iter().filter_map(|(name, _)| name.text()).collect();
        let places =
            range.or("only", (0..names.len()).collect(), |only| self.reader.find_each(only, "entry", &names))?;
        Some(places.into_iter().map(|place| &entries[place]).collect())
    }

    fn table(&self, item: &Named, table: &Node, found: &mut Tunables) -> Option<()> {
        let range = self.range_of(item.value, &["only"])?;
        let weight = |(key, entry): &'_ (Node, Node)| {
            (
                format!("weight of {} in {}", key.text().unwrap_or_default(), item.name),
                entry.get("weight").unwrap_or(entry).clone(),
            )
        };
        let weights: Vec<_> = self.chosen(&range, table)?.into_iter().map(weight).collect();
        self.numbers(&range, weights.iter().map(|(name, node)| (name.clone(), node, None)), found)
    }

    fn pays(&self, item: &Named, index: usize, rule: &Node, found: &mut Tunables) -> Option<()> {
        let (range, mut pays) = (self.range_of(item.value, &["only"])?, Vec::new());
        for (symbol, steps) in rule.get("pays").map_or(Some(Vec::new()), |table| self.chosen(&range, table))? {
            let name = symbol.text()?;
            let member = self.root.get("groups").and_then(|groups| groups.get(name)?.items()?.first()?.text());
            for (count, pay) in steps.entries()? {
                let count = self.reader.number(count)?.as_whole()? as u32;
                let place = self.slot?.symbol(member.unwrap_or(name)).map(|symbol| (index, symbol, count));
                pays.push((format!("pay for {count} {name} in {}", item.name), pay, place));
            }
        }
        let combos = if range.get("only").is_none() { rule.get("combos").and_then(Node::items) } else { None };
        for (combo, number) in combos.unwrap_or_default().iter().zip(1..) {
            let name = format!("pay of combo {number} in {}", item.name);
            pays.extend(combo.get("pays").map(|pay| (name, pay, Some((index, BLANK, 0)))));
        }
        self.numbers(&range, pays, found)
    }

    /// Adds the strips of a reel set to `found`, and its weights too if `item` has the key `weights`.
    fn reel_set(&self, name: &str, item: &Node, found: &mut Tunables) -> Option<()> {
        let (reader, slot) = (self.reader, self.slot?);
        let fields = reader.fields(
            item,
            "a reel set to tune",
            &[&["symbols", "locked_reels", "weights"][..], &strip_rules::KEYS].concat(),
        )?;
        let (set, mut node) = (slot.reel_sets.iter().find(|set| set.name == name)?, self.root.get("reels")?.get(name)?);
        let mut source = name;
        while let Some(strips) = node.get("strips") {
            source = strips.text().unwrap_or(source);
            node = strips.text().and_then(|other| self.root.get("reels")?.get(other)).unwrap_or(strips);
        }
        let reels = set.reels.len();
        let locked = fields.or("locked_reels", Vec::new(), |list| {
            reader.list_of(list, "reels", |reel| reader.whole(reel, "a reel", 1..=reels as u32))
        })?;
        let listed = |list: &Node| {
            Some(reader.find_each(list, "symbol", &slot.symbols)?.into_iter().map(|symbol| symbol as Symbol).collect())
        };
        let (ordinary, weights) =
            (ordinary_symbols(slot), fields.optional("weights", |range| self.range_of(range, &[]))?);
        let movable: Vec<Symbol> = fields.or("symbols", ordinary.clone(), listed)?;
        let strips = || {
            set.reels.iter().filter_map(|reel| if let Reel::Strip(strip) = reel { Some(&strip.symbols) } else { None })
        };
        let stacks: Vec<_> = strips().flat_map(|strip| stacks_of(strip)).collect();
        let written_reels = node.items().unwrap_or_default().iter().enumerate();
        for (reel, written) in written_reels.filter(|(reel, _)| !locked.contains(&(*reel as u32 + 1))) {
            let label = format!("reel {} of {name}", reel + 1);
            if let Some(range) = &weights {
                let stops = written.get("weights").and_then(Node::items).unwrap_or_default().iter().zip(1..);
                let stops = stops.map(|(weight, stop)| (format!("weight of stop {stop} on {label}"), weight, None));
                let cells = written.get("cells").and_then(Node::entries).unwrap_or_default().iter();
                let cells = cells.map(|(symbol, weight)| {
                    (format!("weight of {} on {label}", symbol.text().unwrap_or_default()), weight, None)
                });
                self.numbers(range, stops.chain(cells), found)?;
            }
            let written = written.get("strip").unwrap_or(written);
            let (Reel::Strip(strip), Some(words)) = (&set.reels[reel], self.words(written, slot)) else { continue };
            let stages = slot.stages.iter().filter(|stage| stage.as_spin().is_some() && reel < stage.grid.reels());
            let rows = usize::from(stages.map(|stage| stage.grid.most_rows(reel)).max().unwrap_or(1));
            let usual = usual_rules(slot, &strip.symbols, &stacks, &ordinary, rows);
            let rules = reader.strip_rules(&fields, &slot.symbols, (reel, reels), rows, usual)?;
            // A linked or giant reel doesn't show what is written for it.
            let stops = words.iter().flat_map(|&(_, symbol, stops)| std::iter::repeat_n(symbol, stops));
            let is_as_written = stops.eq(strip.symbols.iter().copied());
            if is_as_written && set.leader(reel) == reel {
                let is_pasted = self.imported.contains(&("strips", source.into()));
                let separator = if written.items().is_some() { ", " } else { " " };
                found.strips.push(TunableStrip {
                    name: label,
                    words,
                    separator,
                    is_pasted,
                    weights: strip.weights.as_slice().into(),
                    movable: movable.clone(),
                    rules,
                });
            }
        }
        Some(())
    }

    /// Returns the span, symbol and number of stops of each word of a strip, or `None` if a stack's height is not a
    /// literal whole number.
    fn words(&self, strip: &Node, slot: &Slot) -> Option<Vec<(parsheet_model::Span, Symbol, usize)>> {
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
