//! The part of a rule that goes over cells, and changes them.

use super::formulas::Place;
use super::reader::{Fields, all};
use super::slot::{Compiler, names};
use crate::expr::Type;
use crate::read::Node;
use crate::{BLANK, Becomes, Change, Expr, Formula, Reading, Selection, Symbol};

const STEPS: [(&str, (&str, &str)); 4] = [
    ("left", ("reel", "reel - 1")),
    ("right", ("reel", "reel + 1")),
    ("up", ("row", "row - 1")),
    ("down", ("row", "row + 1")),
];

impl Compiler<'_> {
    pub fn selection(&self, node: &Node, fields: &Fields, outside: Place) -> Option<Selection> {
        let on_cell = Place { on_cell: true, ..outside };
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

    fn is_blank(&self, node: &Node) -> bool {
        node.text() == Some("blank") && !self.symbols.iter().any(|name| name == "blank")
    }

    pub fn change(&self, fields: &Fields, place: Place) -> Option<Change> {
        let becomes = fields.optional("become", |node| self.becomes(node, place));
        let [value, mark] =
            ["value", "mark"].map(|key| fields.optional(key, |node| self.formula(node, place, Type::Number)));
        let to = fields.or("move", [None, None], |node| self.destination(node, place));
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

    fn becomes(&self, node: &Node, place: Place) -> Option<Becomes> {
        let is_table =
            |name: &str| names(&self.named_tables).contains(&name) && !self.symbols.iter().any(|known| known == name);
        if node.text().is_some_and(|text| !is_table(text) && self.group(text).is_none()) {
            return self.formula(node, place, Type::Symbol).map(Becomes::Symbol);
        }
        self.symbol_table(node, |key| if self.is_blank(key) { Some(BLANK) } else { self.symbol(key) })
            .map(Becomes::Drawn)
    }

    /// The reel and the row; one that is left out stays as it is.
    fn destination(&self, node: &Node, place: Place) -> Option<[Option<Formula>; 2]> {
        if node.text().is_some() {
            let (axis, to) = self.choice(node, "direction", &STEPS)?;
            let is_shadowed = place
                .vars
                .names
                .iter()
                .chain(self.parameters.iter().map(|(name, _)| name))
                .chain(&self.symbols)
                .any(|name| name == axis);
            self.require(
                !is_shadowed,
                node.span,
                format!("this needs the cell's `{axis}`, and the model has a name of its own for that word"),
            )?;
            return self.destination(&Node::of_entries([(axis, Node::from_text(to, node.span))], node.span), place);
        }
        self.filled_map(node, "`reel` or `row`")?;
        let fields = self.fields(node, "a move", &["reel", "row"])?;
        all(["reel", "row"].map(|key| fields.optional(key, |to| self.formula(to, place, Type::Number))))?
            .try_into()
            .ok()
    }
}
