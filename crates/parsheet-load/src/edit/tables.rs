//! Lists a model's strips and numbers as tables, each cell with its place in the model's files.

use crate::Model;
use crate::read::Node;
use parsheet_model::{Ratio, Span};
use std::collections::HashSet;

/// The keys at the top of a model under which there is no value of the game's math.
const NOT_MATH: [&str; 14] = [
    "format", "stream", "name", "names", "pictures", "game", "symbols", "groups", "targets", "tune", "variants",
    "wallet", "settings", "labels",
];
/// The keys whose numbers are places on the board, or rules for `tune`.
const NOT_AMOUNTS: [&str; 12] =
    ["grid", "lines", "reel", "reels", "row", "rows", "linked", "pay_order", "length", "counts", "stacks", "apart"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TableKind {
    Parameters,
    Pays,
    Strips,
    Weights,
    OtherNumbers,
}

/// A table of a model's values, as an editor shows it.
#[derive(Clone, Debug)]
pub struct EditableTable {
    pub kind: TableKind,
    /// The name of the win rule, reel set or table, or else the keys that lead to it.
    pub name: String,
    pub columns: Vec<String>,
    /// Each row's title and its cells.
    pub rows: Vec<(String, Vec<Option<EditableCell>>)>,
    /// For strips, whether each reel may change its length.
    pub can_grow: Vec<bool>,
}

#[derive(Clone, Debug)]
pub struct EditableCell {
    pub text: String,
    /// Where the value is written. It is `None` for one that can't be changed here, such as a formula.
    pub place: Option<Span>,
}

/// The values of a row, each under the title of its column.
type Row<'n> = Vec<(String, &'n Node)>;

fn number(node: &Node) -> Option<Ratio> {
    Ratio::parse(node.text()?)
}

/// Returns the entries of a map by their keys, or the items of a list by their numbers from 1.
fn parts(node: Option<&Node>) -> Row<'_> {
    let entries = node.and_then(Node::entries).unwrap_or_default().iter();
    let items = node.and_then(Node::items).unwrap_or_default().iter().zip(1..);
    let entries = entries.map(|(key, value)| (key.text().unwrap_or_default().to_owned(), value));
    entries.chain(items.map(|(item, place): (_, u32)| (place.to_string(), item))).collect()
}

fn joined(before: &str, key: &str) -> String {
    if before.is_empty() { key.into() } else { format!("{before} · {key}") }
}

/// Returns a row for each innermost list or map under `node`, with the keys that lead to it as its title.
fn rows_under<'n>(title: &str, node: &'n Node) -> Vec<(String, Row<'n>)> {
    let row = parts(Some(node));
    if row.iter().all(|(_, value)| value.text().is_some()) {
        return Vec::from_iter((!row.is_empty()).then(|| (title.into(), row)));
    }
    row.into_iter().flat_map(|(key, below)| rows_under(&joined(title, &key), below)).collect()
}

/// Makes rows of columns, and columns of rows.
fn turned(rows: Vec<(String, Row)>) -> Vec<(String, Row)> {
    let mut turned: Vec<(String, Row)> = Vec::new();
    for (title, row) in rows {
        for (at, (key, value)) in row.into_iter().enumerate() {
            let is_own = |own: &(String, Row)| own.0 == key;
            let place = turned.get(at).filter(|own| is_own(own)).map(|_| at).or_else(|| turned.iter().position(is_own));
            match place {
                Some(place) => turned[place].1.push((title.clone(), value)),
                None => turned.push((key, vec![(title.clone(), value)])),
            }
        }
    }
    turned
}

/// Gathers the tables of one model.
struct Lister<'m> {
    model: &'m Model,
    tables: Vec<EditableTable>,
    /// The places of the numbers that some table has.
    listed: HashSet<Span>,
    /// The numbers that belong to no table, each with the keys that lead to it.
    loose: Row<'m>,
}

impl<'m> Lister<'m> {
    fn add(&mut self, kind: TableKind, name: &str, rows: Vec<(String, Row)>) {
        let mut columns: Vec<String> = Vec::new();
        for (title, _) in rows.iter().flat_map(|(_, row)| row) {
            columns.extend((!columns.contains(title)).then(|| title.clone()));
        }
        if columns.iter().all(|title| Ratio::parse(title).is_some()) {
            columns.sort_by_key(|title| Ratio::parse(title));
        }
        let cell = |node: &Node| EditableCell {
            text: node.text().unwrap_or_default().into(),
            place: number(node).map(|_| node.span),
        };
        self.listed.extend(rows.iter().flat_map(|(_, row)| row).map(|(_, node)| node.span));
        let cells = |row: &Row| {
            columns.iter().map(|column| row.iter().find(|own| own.0 == *column).map(|own| cell(own.1))).collect()
        };
        let rows: Vec<_> = rows.iter().map(|(title, row)| (title.clone(), cells(row))).collect();
        if !columns.is_empty() {
            self.tables.push(EditableTable { kind, name: name.into(), columns, rows, can_grow: Vec::new() });
        }
    }

    fn add_weights(&mut self, name: &str, table: &Node) {
        let row = |(key, entry): (String, _)| {
            let parts = [("Weight", Node::get(entry, "weight").or(Some(entry))), ("Value", entry.get("value"))];
            (key, parts.into_iter().filter_map(|(title, node)| Some((title.to_owned(), node?))).collect())
        };
        self.add(TableKind::Weights, name, parts(Some(table)).into_iter().map(row).collect());
    }

    fn add_instant_pays(&mut self, name: &str, pays: &Node) {
        let mut rows = rows_under("", pays);
        if let [(title, _)] = &mut rows[..]
            && title.is_empty()
        {
            *title = if pays.items().is_some() { "Pay" } else { "Count" }.into();
            rows = turned(rows);
        }
        self.add(TableKind::Pays, name, rows);
    }

    fn add_reel_weights(&mut self, name: &str, set: &'m Node) {
        let reels = set.get("strips").unwrap_or(set);
        let of_reels = |key: &str| {
            let reels = parts(Some(reels).filter(|reels| reels.items().is_some())).into_iter();
            turned(reels.map(|(reel, node)| (format!("Reel {reel}"), parts(node.get(key)))).collect())
        };
        self.add(TableKind::Weights, &format!("stops of {name}"), of_reels("weights"));
        self.add(TableKind::Weights, &format!("cells of {name}"), of_reels("cells"));
        reels.get("cells").into_iter().for_each(|cells| self.add_weights(&format!("cells of {name}"), cells));
    }

    fn add_strips(&mut self) {
        let (all, Some(slot)) = (self.model.written_strips().strips, self.model.slot()) else { return };
        for strips in all.chunk_by(|one, other| one.set == other.set) {
            let cell = |&(span, symbol, stops)| {
                std::iter::repeat_n(EditableCell { text: slot.name(symbol).into(), place: Some(span) }, stops)
            };
            let reels: Vec<Vec<EditableCell>> =
                strips.iter().map(|strip| strip.words.iter().flat_map(cell).collect()).collect();
            let row =
                |stop: usize| ((stop + 1).to_string(), reels.iter().map(|reel| reel.get(stop).cloned()).collect());
            self.tables.push(EditableTable {
                kind: TableKind::Strips,
                name: strips[0].set.clone(),
                columns: strips.iter().map(|strip| format!("Reel {}", strip.reel + 1)).collect(),
                rows: (0..reels.iter().map(Vec::len).max().unwrap_or(0)).map(row).collect(),
                can_grow: strips.iter().map(|strip| strip.length.start() < strip.length.end()).collect(),
            });
        }
    }

    /// Whether a map is a table that is written in place: its keys are amounts or symbols, and its values are numbers.
    fn is_table(&self, node: &Node) -> bool {
        let is_entry = |key: &str| {
            Ratio::parse(key).is_some()
                || key == "blank"
                || self.model.slot().is_some_and(|slot| slot.symbol(key).is_some())
        };
        let is_weighted = |(key, value): &(Node, Node)| {
            value.get("weight").is_some() || key.text().is_some_and(is_entry) && number(value).is_some()
        };
        node.entries().is_some_and(|entries| entries.len() > 1 && entries.iter().all(is_weighted))
    }

    /// Adds whatever numbers lie under `node` and are in no table yet.
    fn add_rest(&mut self, keys: &str, node: &'m Node) {
        let below = parts(Some(node));
        if self.is_table(node) {
            return self.add_weights(keys, node);
        } else if node.entries().is_some()
            && below.len() > 1
            && below.iter().all(|(key, value)| Ratio::parse(key).is_some() && self.is_table(value))
        {
            return self.add(TableKind::Weights, keys, rows_under("", node));
        } else if number(node).is_some() && self.listed.insert(node.span) {
            self.loose.push((keys.into(), node));
        }
        let is_paytable = |key: &str, value: &Node| key == "pays" && value.text().is_none();
        for (key, value) in
            below.into_iter().filter(|(key, value)| !NOT_AMOUNTS.contains(&&**key) && !is_paytable(key, value))
        {
            self.add_rest(&joined(keys, &key), value);
        }
    }
}

impl Model {
    /// Returns the model's parameters, pays, strips, weights and other numbers as tables.
    pub fn editable_tables(&self) -> Vec<EditableTable> {
        let (root, mut lister) =
            (&*self.written_out, Lister { model: self, tables: Vec::new(), listed: HashSet::new(), loose: Vec::new() });
        lister.add(TableKind::Parameters, "", turned(vec![("Value".into(), parts(root.get("parameters")))]));
        for (name, rule) in parts(root.get("wins")) {
            lister.add(TableKind::Pays, &name, rule.get("pays").map(|pays| rows_under("", pays)).unwrap_or_default());
            let combo = |(place, combo): (String, _)| {
                let symbols = parts(Node::get(combo, "match")).into_iter().map(|(_, one)| match one.text() {
                    Some(symbol) => symbol.to_owned(),
                    None => Vec::from_iter(parts(Some(one)).iter().filter_map(|(_, symbol)| symbol.text())).join("/"),
                });
                let title = Some(Vec::from_iter(symbols).join(" ")).filter(|title| !title.is_empty()).unwrap_or(place);
                Some((title, vec![("Pay".to_owned(), combo.get("pays")?)]))
            };
            lister.add(
                TableKind::Pays,
                &format!("combos of {name}"),
                parts(rule.get("combos")).into_iter().filter_map(combo).collect(),
            );
        }
        let of_modes = parts(root.get("modes")).into_iter().filter_map(|(name, mode)| Some((name, mode.get("pays")?)));
        for (name, pays) in root.get("pays").map(|pays| (String::new(), pays)).into_iter().chain(of_modes) {
            lister.add_instant_pays(&name, pays);
        }
        lister.add_strips();
        parts(root.get("reels")).into_iter().for_each(|(name, set)| lister.add_reel_weights(&name, set));
        parts(root.get("tables")).into_iter().for_each(|(name, table)| lister.add_weights(&name, table));
        for (key, node) in parts(Some(root)) {
            let is_listed = ["parameters", "reels", "tables", "pays", "grid"].contains(&&*key);
            if !is_listed && !NOT_MATH.contains(&&*key) {
                lister.add_rest(&key, node);
            }
        }
        let loose = std::mem::take(&mut lister.loose);
        lister.add(TableKind::OtherNumbers, "", turned(vec![("Value".into(), loose)]));
        lister.tables.sort_by_key(|table| table.kind);
        lister.tables
    }
}
