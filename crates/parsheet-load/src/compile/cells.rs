//! The part of a rule that goes over cells, and changes them.

use super::formulas::RuleSite;
use super::reader::{Fields, all};
use super::slot::{Compiler, names};
use crate::formula::Type;
use crate::read::Node;
use parsheet_model::{Among, BLANK, Becomes, Change, Diagnostic, Expr, Formula, Reading, Selection, Symbol, limits};

/// Each direction of a `move`, with the coordinate that it changes and the formula for that coordinate.
const STEPS: [(&str, (&str, &str)); 4] = [
    ("left", ("reel", "reel - 1")),
    ("right", ("reel", "reel + 1")),
    ("up", ("row", "row - 1")),
    ("down", ("row", "row + 1")),
];

/// The words of `for` that name something other than symbols. A name that the model declares hides any of them.
const OTHERS: [(&str, Among); 3] =
    [("reels", Among::Reels), ("neighbours", Among::Neighbours), ("connected", Among::Connected)];

/// Whether a rule's `choose` lets the player pick one of the cells of its `for`, and not an option.
pub(super) fn picks_cell(rule: &Fields) -> bool {
    rule.get("choose").is_some()
        && rule.get("for").is_some()
        && rule.get("options").is_none()
        && !rule.misspelt("options")
}

impl Compiler<'_> {
    /// Reads what a `for` goes over. `outside` is the site of the rule itself.
    pub fn among(&self, node: &Node, outside: RuleSite) -> Option<Among> {
        if node.entries().is_some() {
            let rule = self.fields(node, "a `for` over wins", &["win"])?.need("win")?;
            return self.find(rule, "win rule", &names(&self.win_rules)).map(Among::Wins);
        }
        let is_declared = |name: &str| {
            self.group(name).is_some() || self.symbols.iter().chain(&outside.vars.names).any(|known| known == name)
        };
        let is_win_rule = |word: &str| self.win_rules.iter().any(|rule| rule.name == word);
        let help = match node.text().filter(|word| !is_declared(word)) {
            Some("reel") => Some("write `for: reels`, and narrow that with `where: reel == 2`"),
            Some(word)
                if ["win", "wins"].contains(&word)
                    || is_win_rule(word) && !OTHERS.iter().any(|other| other.0 == word) =>
            {
                Some("to go over the wins of a win rule, write `for: {win: rule}`")
            }
            _ => None,
        };
        if let Some(help) = help {
            return self.report(Diagnostic::error(node.span, "this is no symbol, group or variable").help(help));
        }
        let Some(&(word, among)) = OTHERS.iter().find(|(word, _)| node.text() == Some(word) && !is_declared(word))
        else {
            return Some(Among::Cells);
        };
        let message =
            format!("`{word}` starts from the cell in hand: put this rule under the `do` of a `for` over cells");
        self.require(among == Among::Reels || outside.on_cell, node.span, message).and(Some(among))
    }

    /// Compiles a rule's `for`, with its `where`, `order`, `pick`, `limit`, and any `choose` of one cell.
    pub fn selection(&self, node: &Node, among: Among, fields: &Fields, outside: RuleSite) -> Option<Selection> {
        let on_cell = outside.under(among);
        let named = |node: &Node| -> Option<Vec<Symbol>> {
            let var = outside.vars.names.iter().position(|name| Some(name.as_str()) == node.text());
            match var.and_then(|var| outside.vars.held(var)) {
                Some(held) => Some(vec![held]),
                None if self.is_blank(node) => Some(vec![BLANK]),
                None => self.members(node),
            }
        };
        let symbols = match node.items() {
            _ if among != Among::Cells => Some(None),
            Some(_) => self.list_of(node, "symbols", named).map(|each| Some(each.concat())),
            None if node.text() == Some("any") => Some(None),
            None => named(node).map(Some),
        };
        let test = fields.optional("where", |test| self.condition(test, on_cell));
        let order = fields.optional("order", |key| self.formula(key, on_cell, Type::Number));
        let [pick, limit] =
            ["pick", "limit"].map(|key| fields.optional(key, |count| self.count_of("cells", count, outside)));
        let choice = if picks_cell(fields) {
            fields.optional("choose", |name| self.cell_choice(name, on_cell))
        } else {
            Some(None)
        };
        Some(Selection {
            among,
            symbols: symbols?,
            test: test?,
            pick: pick?,
            order: order?,
            limit: limit?,
            choice: choice?,
        })
    }

    /// Whether the node means an empty cell: it says `blank`, and the model has no symbol of that name.
    fn is_blank(&self, node: &Node) -> bool {
        node.text() == Some("blank") && !self.symbols.iter().any(|name| name == "blank")
    }

    /// Compiles the keys that act on a cell: `become`, `value`, `size`, `cover`, `mark`, `move` and `keep`.
    pub fn change(&self, fields: &Fields, site: RuleSite) -> Option<Change> {
        let becomes = fields.optional("become", |node| self.becomes(node, site));
        let [value, mark] =
            ["value", "mark"].map(|key| fields.optional(key, |node| self.formula(node, site, Type::Number)));
        let size = fields.optional("size", |size| self.extent(size, "a size", limits::SIZE, site));
        let cover = fields.optional("cover", |block| self.cover(block, site));
        let to = fields.or("move", [None, None, None], |node| self.destination(node, site));
        let keep = fields.or("keep", false, |keep| self.flag(keep));
        if fields.get("cover").is_some() {
            fields.refuse("move", "doesn't go with `cover`: move the giant's cells in a rule of its own");
        }
        let ([to_reel, to_row, to_neighbour], value) = (to?, value?);
        let builds_on_value =
            value.iter().flat_map(|value| value.expr.parts()).any(|part| *part == Expr::Reading(Reading::Value));
        let span = fields.get("become").map_or(fields.span, |node| node.span);
        Some(Change {
            span,
            becomes: becomes?,
            value,
            builds_on_value,
            size: size?,
            cover: cover?,
            mark: mark?,
            to_reel,
            to_row,
            to_neighbour,
            keep: keep?,
        })
    }

    /// Compiles a number of symbols, reels or rows. A constant must be whole, and from 1 to `most`.
    fn extent(&self, node: &Node, what: &str, most: u32, site: RuleSite) -> Option<Formula> {
        let formula = self.formula(node, site, Type::Number)?;
        if let Some(number) = formula.expr.as_number() {
            self.whole(&Node::from_text(&number.to_string(), node.span), what, 1..=most)?;
        }
        Some(formula)
    }

    /// Reads the reels and the rows of a `cover`, which may be one number for both.
    fn cover(&self, node: &Node, site: RuleSite) -> Option<[Formula; 2]> {
        let side = |node: &Node| self.extent(node, "a giant's side", limits::ROWS as u32, site);
        if node.entries().is_none() {
            return side(node).map(|side| [side.clone(), side]);
        }
        let fields = self.fields(node, "a `cover`", &["reels", "rows"])?;
        all(["reels", "rows"].map(|key| side(fields.need(key)?)))?.try_into().ok()
    }

    fn becomes(&self, node: &Node, site: RuleSite) -> Option<Becomes> {
        let is_table =
            |name: &str| names(&self.named_tables).contains(&name) && !self.symbols.iter().any(|known| known == name);
        if node.text().is_some_and(|text| !is_table(text) && self.group(text).is_none()) {
            return self.formula(node, site, Type::Symbol).map(Becomes::Symbol);
        }
        let symbol = |key: &Node| if self.is_blank(key) { Some(BLANK) } else { self.symbol(key) };
        self.varying_table(node, site, |table| self.symbol_table(table, symbol)).map(Becomes::Drawn)
    }

    /// Reads a `move` as the formulas of its reel and its row, or as its test of a neighbour. A coordinate without a
    /// formula stays as it is.
    fn destination(&self, node: &Node, site: RuleSite) -> Option<[Option<Formula>; 3]> {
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
        self.filled_map(node, "`reel`, `row` or `neighbour`")?;
        let fields = self.fields(node, "a move", &["reel", "row", "neighbour"])?;
        if fields.get("neighbour").is_some() {
            ["reel", "row"].iter().for_each(|key| fields.refuse(key, "doesn't go with `neighbour`"));
        }
        let keys = [("reel", Type::Number), ("row", Type::Number), ("neighbour", Type::Test)];
        all(keys.map(|(key, wanted)| fields.optional(key, |to| self.formula(to, site, wanted))))?.try_into().ok()
    }
}
