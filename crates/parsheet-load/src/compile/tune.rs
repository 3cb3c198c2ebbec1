//! A model's `tune` key, which says what may be changed and how far.

use super::reader::{Fields, Named, NodeReader, all};
use crate::read::Node;
use crate::{NumberKind, Spec, TunableNumber, Tunables};
use parsheet_model::{BLANK, Game, Ratio, Shape, Slot, Symbol, limits};

const RANGE: [&str; 3] = ["step", "at_least", "at_most"];

/// Finds the strips and numbers in the model's text that its `tune` key lets the tuner change.
pub(super) struct TuneReader<'a> {
    pub reader: &'a NodeReader,
    pub spec: &'a Spec,
    /// The model's tree, with its variant, every `extends` and the imported tables written out.
    pub root: &'a Node,
    pub imported: &'a [(&'static str, String)],
    pub game: &'a Game,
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
        let keys = ["strips", "pays", "tables", "parameters", "prices", "versions", "same"];
        let fields = self.reader.fields(node.unwrap_or(&nothing), "`tune`", &keys)?;
        let sections: Vec<&Named> = fields.entries.iter().filter(|entry| keys[..5].contains(&entry.name)).collect();
        found.versions =
            fields.or("versions", Vec::new(), |list| self.reader.list_of(list, "RTPs", |rtp| self.version(rtp)))?;
        found.same = fields.optional("same", |figures| self.same(figures))?;
        for section in &sections {
            if section.name == "pays" && self.slot.is_none() {
                let range = self.reader.fields(section.value, "the pays that may be tuned", &RANGE[..2])?;
                found.pay_step = range.optional("step", |step| self.reader.above_zero(step, "a step"))?;
                found.least_pay = range.optional("at_least", |least| self.reader.above_zero(least, "the least pay"))?;
                continue;
            }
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
                let is_unwritten =
                    |rules: &str, written: &str| node.get(rules).is_some() && node.get(written).is_none();
                if section.name == "strips" && is_unwritten("length", "strips")
                    || section.name == "pays" && is_unwritten("pay_order", "pays")
                {
                    return Some(());
                }
                match section.name {
                    "strips" => self.reel_set(item.name, item.value, &mut found),
                    "pays" => self.pays(item, index, node, &mut found),
                    "tables" => self.table(item, node, &mut found),
                    "prices" => node.get("cost").map_or(Some(()), |cost| {
                        self.numbers(
                            &self.range_of(item.value, &[])?,
                            [(format!("price of {}", item.name), cost, NumberKind::Price)],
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
                            [(format!("parameter {}", item.name), node, NumberKind::Parameter)],
                            &mut found,
                        )
                    }
                }?;
                let message = format!("`{}` has nothing written out that can be tuned", item.name);
                self.reader.require(found.strips.len() + found.numbers.len() > before, item.key.span, message)
            }))?;
        }
        // What is given by its rules may be tuned within them.
        let of_section = |key: &str| self.root.get(key).and_then(Node::entries).unwrap_or_default().iter();
        for (index, (key, rule)) in of_section("wins").enumerate() {
            let (Some(order), Some(name), Some(_)) = (rule.get("pay_order"), key.text(), rule.get("pays")) else {
                continue;
            };
            let (range, first) = (
                Node::of_entries(order.get("step").map(|step| ("step", step.clone())), order.span),
                found.numbers.len(),
            );
            self.pays(&Named { name, key, value: &range }, index, rule, &mut found)?;
            let ranks = self.reader.pay_order(name, order, &self.slot?.symbols)?.ranks;
            found.alike.extend(ranks.into_iter().map(|symbols| (index, symbols)));
            let top = order.get("top").and_then(|top| self.reader.number(top));
            let best = (first..found.numbers.len()).rev().max_by_key(|&at| found.numbers[at].value);
            for (at, number) in found.numbers.iter_mut().enumerate().skip(first) {
                (number.at_least, number.at_most) = (top.filter(|_| Some(at) == best).unwrap_or(number.at_least), top);
            }
        }
        let is_ordered = |set: &str| self.root.get("reels").and_then(|sets| sets.get(set)?.get("length")).is_some();
        for set in self.slot.iter().flat_map(|slot| &slot.reel_sets).filter(|set| !set.reels.is_empty()) {
            if sections.is_empty() || is_ordered(&set.name) {
                self.reel_set(&set.name, &nothing, &mut found)?;
            }
        }
        // An alias, or a file that two sets name, is one thing to change.
        let mut seen = std::collections::HashSet::new();
        found.strips.retain(|strip| seen.insert(strip.words[0].0));
        found.numbers.retain(|number| seen.insert(number.span));
        Some(found)
    }

    fn version(&self, node: &Node) -> Option<Ratio> {
        let rtp = self.reader.above_zero(node, "an RTP")?;
        self.reader.require(rtp <= limits::RTP, node.span, "write an RTP like `94%` or `0.94`").and(Some(rtp))
    }

    fn same(&self, node: &Node) -> Option<Vec<(String, Ratio)>> {
        all(self.reader.map(node, "figures, each with the share by which it may differ")?.iter().map(|figure| {
            self.reader.dotted_figure(figure.name, figure.key.span, Some(self.game))?;
            Some((figure.name.into(), self.reader.above_zero(figure.value, "a tolerance")?))
        }))
    }

    /// Reads a map that may have `step`, `at_least`, `at_most` and the keys in `more`.
    pub(super) fn range_of<'n>(&'n self, node: &'n Node, more: &[&str]) -> Option<Fields<'n>> {
        self.reader.fields(node, "what may be tuned", &[&RANGE, more].concat())
    }

    /// Adds each node that is a literal number to `found`, with this range. A number that is computed from a parameter
    /// is skipped, since it changes only with that parameter.
    pub(super) fn numbers<'n>(
        &self,
        range: &Fields,
        nodes: impl IntoIterator<Item = (String, &'n Node, NumberKind)>,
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
        for (name, node, kind) in nodes {
            let value = node.text().and_then(Ratio::parse);
            let number = |value: Ratio| TunableNumber {
                name,
                span: node.span,
                value,
                step,
                at_least: least.unwrap_or(step.min(value)),
                at_most,
                kind,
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
        self.numbers(
            &range,
            weights.iter().map(|(name, node)| (name.clone(), node, NumberKind::Weight(table.span))),
            found,
        )
    }

    fn pays(&self, item: &Named, index: usize, rule: &Node, found: &mut Tunables) -> Option<()> {
        let (range, mut pays) = (self.range_of(item.value, &["only"])?, Vec::new());
        for (symbol, steps) in rule.get("pays").map_or(Some(Vec::new()), |table| self.chosen(&range, table))? {
            let name = symbol.text()?;
            let member = self.root.get("groups").and_then(|groups| groups.get(name)?.items()?.first()?.text());
            for (count, pay) in steps.entries()? {
                let count = self.reader.number(count)?.as_whole()? as u32;
                let place = NumberKind::Pay(index, self.slot?.symbol(member.unwrap_or(name)).unwrap_or(BLANK), count);
                pays.push((format!("pay for {count} {name} in {}", item.name), pay, place));
            }
        }
        let combos = if range.get("only").is_none() { rule.get("combos").and_then(Node::items) } else { None };
        for (combo, number) in combos.unwrap_or_default().iter().zip(1..) {
            let name = format!("pay of combo {number} in {}", item.name);
            pays.extend(combo.get("pays").map(|pay| (name, pay, NumberKind::Pay(index, BLANK, 0))));
        }
        self.numbers(&range, pays, found)
    }
}
