//! Finds the places in a model at which a table comes from a file.

use super::Node;
use parsheet_model::{Ratio, Span};

/// The keys of a table that is read from a file, or pasted.
pub(crate) const TABLE_KEYS: [&str; 2] = ["file", "text"];

/// The keys that may go beside `file` or `text`, and say how one kind of table or another is read.
const READING_KEYS: &[&str] = &[
    "sheet",
    "range",
    "delimiter",
    "decimal",
    "header",
    "reels_in",
    "lines_in",
    "weights",
    "weights_in",
    "totals",
    "counts",
    "only",
    "rows_from",
];

/// The file, sheet and encoding from which a table's text comes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Source {
    pub path: String,
    pub sheet: Option<String>,
    pub encoding: Option<String>,
}

impl Source {
    /// Returns the source of a table, with the place of its path. It returns `None` if the table is pasted or written
    /// out.
    pub fn of(node: &Node) -> Option<(Source, Span)> {
        let path = node.get("file").unwrap_or(node);
        let option = |key: &str| node.get(key).and_then(Node::text).map(String::from);
        let text = path.text().filter(|text| node.is_imported() && !text.contains('\n'))?;
        Some((Source { path: text.into(), sheet: option("sheet"), encoding: option("encoding") }, path.span))
    }

    pub fn is_workbook(&self) -> bool {
        [".xlsx", ".xlsm"].iter().any(|ending| self.path.to_lowercase().ends_with(ending))
    }
}

impl Node {
    /// Whether this node, which stands where a table is expected, is a path, pasted text, or a map with either.
    pub(crate) fn is_imported(&self) -> bool {
        let is_text = |node: &Node| {
            node.text().is_some_and(|text| !["", "null", "~"].contains(&text) && Ratio::parse(text).is_none())
        };
        // A symbol may be named `file`, and have a weight.
        let has_path = |node: &Node| is_text(node) && node.text().is_some_and(|text| text.contains(['.', '\n']));
        is_text(self) || TABLE_KEYS.iter().filter_map(|key| self.get(key)).any(has_path)
    }

    /// Whether this node is the path of a table's file, or a map with one. It is asked where a text may also be an
    /// expression.
    pub(crate) fn names_file(&self) -> bool {
        let path = self.get("file").unwrap_or(self).text().unwrap_or_default().to_lowercase();
        [".csv", ".tsv", ".txt", ".xlsx", ".xlsm"].iter().any(|ending| path.ends_with(ending))
    }

    /// Whether this is a map of nothing but keys that say how a table is read, such as `{sheet: Free, only: [S]}`.
    pub(crate) fn is_source_keys(&self) -> bool {
        let is_such = |(key, value): &(Node, Node)| {
            key.text().is_some_and(|key| READING_KEYS.contains(&key)) && value.entries().is_none()
        };
        self.entries().is_some_and(|entries| !entries.is_empty() && entries.iter().all(is_such))
    }
}

/// Lists the files that the model and its variants name. The strips come first, and the model's hash depends on this
/// order.
pub(crate) fn named_in(root: &Node) -> Vec<(Source, Node)> {
    tables_in(root).into_iter().filter_map(|node| Some((Source::of(node)?.0, node.clone()))).collect()
}

/// Lists each `sheet` that has no `file` beside it. It is merged into another table's keys, and gets its file there.
pub(crate) fn sheets_without_file(root: &Node) -> Vec<Node> {
    tables_in(root)
        .into_iter()
        .filter(|node| node.is_source_keys())
        .filter_map(|node| node.get("sheet").cloned())
        .collect()
}

/// Lists the nodes that stand where a table is expected, in the model and in its variants.
fn tables_in(root: &Node) -> Vec<&Node> {
    let variants = root.get("variants").and_then(Node::entries).unwrap_or_default().iter().map(|(_, variant)| variant);
    let models = [root].into_iter().chain(variants);
    let section = |key: &'static str| models.clone().filter_map(move |model| model.get(key)?.entries()).flatten();
    let names: Vec<_> = section("reels").filter_map(|(name, _)| name.text()).collect();
    let strips = section("reels").filter_map(|(_, set)| match set.get("strips") {
        Some(strips) => strips.text().is_none_or(|text| !names.contains(&text)).then_some(strips),
        None => Some(set),
    });
    let of_rules = section("wins").flat_map(|(_, rule)| ["pays", "lines"].map(|key| rule.get(key))).flatten();
    let of_instant = models.clone().chain(section("modes").map(|(_, mode)| mode)).filter_map(|owner| owner.get("pays"));
    let others = of_instant
        .chain(root.get("parameters"))
        .filter(|node| node.names_file() || node.is_source_keys() && node.get("sheet").is_some());
    strips.chain(of_rules).chain(section("tables").map(|(_, table)| table)).chain(others).collect()
}
