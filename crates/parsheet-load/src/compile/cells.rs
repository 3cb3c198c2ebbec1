//! The part of a rule that goes over cells, and changes them.

use super::formulas::RuleSite;
use super::reader::{Fields, all};
use super::slot::{Compiler, names};
use crate::formula::Type;
use crate::read::Node;
use parsheet_model::{BLANK, Becomes, Change, Expr, Formula, Reading, Selection, Symbol};

/// Each direction of a `move`, with the coordinate that it changes and the formula for that coordinate.
const STEPS: [(&str, (&str, &str)); 4] = [
    ("left", ("reel", "reel - 1")),
    ("right", ("reel", "reel + 1")),
    ("up", ("row", "row - 1")),
    ("down", ("row", "row + 1")),
];

impl Compiler<'_> {
    /// Compiles a rule's `for`, with its `where`, `order`, `pick` and `limit`. `outside` is the site of the rule
    /// itself.
    pub fn selection(&self, node: &Node, fields: &Fields, outside: RuleSite) -> Option<Selection> {
        let on_cell = RuleSite { on_cell: true, ..outside };
        let named = |node: &Node| -> Option<Vec<Symbol>> {
            let var = outside.vars.names.iter().position(|name| Some(name.as_str()) == node.text());
            match var.and_then(|var| outside.vars.held(var)) {
                Some(held) => Some(vec![held]),
                None if self.is_blank(node) => Some(vec![BLANK]),
                None => self.members(node),
            }
        };
        let symbols = match node.items() {
            Some(_) => self.list_of(node, "symbols", named).map(|each| Some(each.concat())),
            None if node.text() == Some("any") => Some(None),
            None => named(node).map(Some),
        };
        let test = fields.optional("where", |test| self.condition(test, on_cell));
        let order = fields.optional("order", |key| self.formula(key, on_cell, Type::Number));
        let [pick, limit] =
            ["pick", "limit"].map(|key| fields.optional(key, |count| self.count_of("cells", count, outside)));
        Some(Selection { symbols: symbols?, test: test?, pick: pick?, order: order?, limit: limit? })
    }

    /// Whether the node means an empty cell: it says `blank`, and the model has no symbol of that name.
    fn is_blank(&self, node: &Node) -> bool {
        node.text() == Some("blank") && !self.symbols.iter().any(|name| name == "blank")
    }

    /// Compiles the keys that act on a cell: `become`, `value`, `mark`, `move` and `keep`.
    pub fn change(&self, fields: &Fields, site: RuleSite) -> Option<Change> {
        let becomes = fields.optional("become", |node| self.becomes(node, site));
        let [value, mark] =
            ["value", "mark"].map(|key| fields.optional(key, |node| self.formula(node, site, Type::Number)));
        let to = fields.or("move", [None, None], |node| self.destination(node, site));
        let keep = fields.or("keep", false, |keep| self.flag(keep));
        if self.grid().is_some_and(|grid| !grid.is_fixed()) {
            ["mark", "keep"]
                .iter()
                .for_each(|key| fields.refuse(key, "needs fixed heights, or the cell may not be there next time"));
        }
        let ([to_reel, to_row], value) = (to?, value?);
        let builds_on_value =
            value.iter().flat_map(|value| value.expr.parts()).any(|part| *part == Expr::Reading(Reading::Value));
        let span = fields.get("become").map_or(fields.span, |node| node.span);
        Some(Change { span, becomes: becomes?, value, builds_on_value, mark: mark?, to_reel, to_row, keep: keep? })
    }

    fn becomes(&self, node: &Node, site: RuleSite) -> Option<Becomes> {
        let is_table =
            |name: &str| names(&self.named_tables).contains(&name) && !self.symbols.iter().any(|known| known == name);
        if node.text().is_some_and(|text| !is_table(text) && self.group(text).is_none()) {
            return self.formula(node, site, Type::Symbol).map(Becomes::Symbol);
        }
        self.symbol_table(node, |key| if self.is_blank(key) { Some(BLANK) } else { self.symbol(key) })
            .map(Becomes::Drawn)
    }

    /// Reads a `move` as the formulas of its reel and its row. A coordinate without a formula stays as it is.
    fn destination(&self, node: &Node, site: RuleSite) -> Option<[Option<Formula>; 2]> {
        if node.text().is_some() {
            let (axis, to) = self.choice(node, "direction", &STEPS)?;
            let parameters = self.parameters.iter().map(|(name, _)| name);
            let is_shadowed = site.vars.names.iter().chain(parameters).chain(&self.symbols).any(|name| name == axis);
            self.require(
                !is_shadowed,
                node.span,
                format!("this needs the cell's `{axis}`, and the model has a name of its own for that word"),
            )?;
            return self.destination(&Node::of_entries([(axis, Node::from_text(to, node.span))], node.span), site);
        }
        self.filled_map(node, "`reel` or `row`")?;
        let fields = self.fields(node, "a move", &["reel", "row"])?;
        all(["reel", "row"].map(|key| fields.optional(key, |to| self.formula(to, site, Type::Number))))?.try_into().ok()
    }
}
