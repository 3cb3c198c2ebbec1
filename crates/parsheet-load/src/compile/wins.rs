//! Win rules.

use super::reader::{Fields, Named, all};
use super::slot::Compiler;
use crate::read::Node;
use parsheet_model::{
    Combine, Combo, Diagnostic, Direction, Ratio, Shape, Steps, Symbol, Wild, WildMultiplier, WinOptions, WinRule,
    limits,
};
use std::collections::BTreeSet;

const KEYS: &[&str] = &[
    "extends",
    "type",
    "lines",
    "combos",
    "direction",
    "unit",
    "wilds",
    "wild_multipliers",
    "wilds_alone",
    "multiply",
    "multipliers",
    "paid_by",
    "ties",
    "marks",
    "multiplied",
    "pays",
    "pay_order",
];

type Pays = Vec<(Symbol, Steps<Ratio>)>;

#[derive(Clone, Copy, PartialEq)]
enum WinType {
    Lines,
    Ways,
    Anywhere,
    Cluster,
}

impl Compiler<'_> {
    pub fn win_rule(&self, rule: Named, bet: Ratio) -> Option<WinRule> {
        let fields = self.fields(rule.value, "a win rule", KEYS)?.named_at(rule.key.span);
        let types = [
            ("lines", WinType::Lines),
            ("ways", WinType::Ways),
            ("anywhere", WinType::Anywhere),
            ("cluster", WinType::Cluster),
        ];
        let kind = fields.need("type").and_then(|kind| self.choice(kind, "type", &types));
        let shape = kind.and_then(|kind| self.shape(kind, &fields));
        let credit = (false, Ratio::ONE.div(bet)?);
        let units = [("credit", credit), ("bet", (true, Ratio::ONE)), ("none", (false, Ratio::ZERO))];
        let unit = fields.or("unit", credit, |unit| self.choice(unit, "unit", &units));
        let wilds = fields.or("wilds", Vec::new(), |wilds| self.wilds(wilds));
        let ways_to_combine = [("product", Combine::Product), ("sum", Combine::Sum), ("max", Combine::Max)];
        let wild_multipliers =
            fields.or("wild_multipliers", Combine::Product, |how| self.choice(how, "way to combine", &ways_to_combine));
        let order = fields.optional("pay_order", |order| self.pay_order(rule.name, order, &self.symbols))?;
        let pays = match fields.get("pays") {
            // One step for every win stands in for the pays that `tune` is to write.
            None if let Some(order) = order => {
                let steps = Steps(order.counts.iter().map(|&count| (count, order.step)).collect());
                Some(order.ranks.concat().into_iter().map(|symbol| (symbol, steps.clone())).collect())
            }
            None if fields.get("combos").is_some() || fields.misspelt("combos") => Some(Vec::new()),
            _ => fields.need("pays").and_then(|pays| self.pays(pays)),
        };
        let marks = fields.optional("marks", |how| self.choice(how, "way to combine", &ways_to_combine));
        let multiplied = fields.or("multiplied", true, |flag| self.flag(flag));
        let options = self.win_options(kind?, &fields);
        let (mut pays, wilds, (in_bets, unit)) = (pays?, wilds?, unit?);
        if let Some(how) = fields.get("wilds_alone").filter(|how| how.text() == Some("best")) {
            self.pay_wild_as_best(how, &wilds, &mut pays)?;
        }
        Some(WinRule {
            name: rule.name.into(),
            span: rule.key.span,
            shape: shape?,
            in_bets,
            unit,
            pays,
            wilds,
            marks: marks?,
            multiplied: multiplied?,
            wild_multipliers: wild_multipliers?,
            options: options?,
        })
    }

    fn win_options(&self, kind: WinType, fields: &Fields) -> Option<WinOptions> {
        let is_second = |key: &str, what: &str, [usual, other]: [&str; 2]| {
            fields.or(key, false, |node| self.choice(node, what, &[(usual, false), (other, true)]))
        };
        let direction = fields.get("direction").and_then(Node::text);
        if kind != WinType::Lines {
            ["paid_by", "ties"].iter().for_each(|key| fields.refuse(key, "needs `type: lines`"));
        } else if direction == Some("any") {
            fields.refuse("paid_by", "doesn't go with `direction: any`, where a run has no first reel");
        }
        if kind != WinType::Ways {
            fields.refuse("multiply", "needs `type: ways`; any other win is multiplied as a whole already");
        }
        let wilds_need_no_symbol = is_second("wilds_alone", "way to pay wilds", ["best", "multiplied"]);
        let multiplies_whole_win = is_second("multiply", "way to multiply", ["each_way", "whole_win"]);
        let pays_first_symbol = is_second("paid_by", "way to pay a line", ["best", "first_symbol"]);
        let ties_to_shorter = is_second("ties", "way to break a tie", ["longer", "shorter"]);
        let multipliers = fields.or("multipliers", Vec::new(), |node| {
            let listed =
                self.by_symbol(&self.filled_map(node, "symbols and their multipliers")?, |node| Some(node.clone()))?;
            all(listed.iter().map(|(symbol, node)| Some((*symbol, self.symbol_multiplier(*symbol, node)?))))
        });
        Some(WinOptions {
            wilds_need_no_symbol: wilds_need_no_symbol?,
            multiplies_whole_win: multiplies_whole_win?,
            pays_better_side: direction == Some("better"),
            pays_first_symbol: pays_first_symbol?,
            ties_to_shorter: ties_to_shorter?,
            multipliers: multipliers?,
        })
    }

    fn symbol_multiplier(&self, symbol: Symbol, node: &Node) -> Option<WildMultiplier> {
        match node.text() {
            Some("value") => self.value_multiplier(symbol, node),
            _ => self.at_least_zero(node, "a multiplier").map(WildMultiplier::Fixed),
        }
    }

    fn shape(&self, kind: WinType, fields: &Fields) -> Option<Shape> {
        let directions = [
            ("left", Direction::Left),
            ("right", Direction::Right),
            ("both", Direction::Both),
            ("better", Direction::Both),
            ("any", Direction::Any),
        ];
        let direction = fields.or("direction", Direction::Left, |node| self.choice(node, "direction", &directions));
        if kind != WinType::Lines {
            ["lines", "combos"].iter().for_each(|key| fields.refuse(key, "needs `type: lines`"));
        }
        if let WinType::Anywhere | WinType::Cluster = kind {
            fields.refuse("direction", "applies only to lines and ways");
        }
        Some(match kind {
            WinType::Lines => {
                let lines = fields.need("lines").and_then(|lines| self.lines(lines));
                let combos = fields.or("combos", Vec::new(), |all| self.list_of(all, "combos", |one| self.combo(one)));
                Shape::Lines { lines: lines?, combos: combos?, direction: direction? }
            }
            WinType::Ways => Shape::Ways { direction: direction? },
            WinType::Anywhere => Shape::Anywhere,
            WinType::Cluster => Shape::Cluster,
        })
    }

    fn lines(&self, node: &Node) -> Option<Vec<Vec<u8>>> {
        let count = node.items().map_or(0, <[Node]>::len);
        self.require(count <= limits::LINES, node.span, format!("a win rule may have {} lines", limits::LINES))?;
        if node.items().is_some_and(|items| !items.is_empty() && items.iter().all(|item| item.text().is_some())) {
            let help = "each line is a list of its own, as in `lines: [[2, 2, 2]]`";
            return self.report(Diagnostic::error(node.span, "expected a list of lines").help(help));
        }
        self.list_of(node, "lines", |line| self.by_reel(line, "this line", |reel, row| self.row(reel, row)))
    }

    /// Reads a payline's row on this reel. The model counts rows from 1, and the result counts from 0.
    fn row(&self, reel: usize, node: &Node) -> Option<u8> {
        let row = self.number(node)?;
        let sure = *self.grid()?.sure_rows.get(reel)?;
        match row.as_whole() {
            Some(row) if (1..=sure.into()).contains(&row) => Some(row as u8 - 1),
            Some(0) => {
                self.report(Diagnostic::error(node.span, "there is no row 0").help("rows count from 1, at the top"))
            }
            _ => self.error(node.span, format!("reel {} is only sure to have rows 1 to {sure}, not {row}", reel + 1)),
        }
    }

    fn combo(&self, node: &Node) -> Option<Combo> {
        let fields = self.fields(node, "a combo", &["match", "any_order", "pays", "multiplied"])?;
        let position = |_, node: &Node| match node.text() {
            Some("any") => Some(None),
            Some(_) => self.members(node).map(Some),
            None => self.list_of(node, "symbols", |symbol| self.members(symbol)).map(|each| Some(each.concat())),
        };
        let positions = fields.need("match").and_then(|line| self.by_reel(line, "this combo", position));
        let pay = fields.need("pays").and_then(|pay| self.at_least_zero(pay, "a pay"));
        let (any_order, mut orders) = (fields.or("any_order", false, |flag| self.flag(flag))?, vec![positions?]);
        // Every order can be reached by swapping neighbours. `orders[..next]` have had all their swaps added.
        let mut next = 0;
        while any_order && let Some(order) = orders.get(next).cloned() {
            for reel in 1..order.len() {
                let mut swapped = order.clone();
                swapped.swap(reel - 1, reel);
                orders.extend((!orders.contains(&swapped)).then_some(swapped));
            }
            self.require(
                orders.len() <= limits::ORDERS,
                node.span,
                format!("a combo may have {} orders", limits::ORDERS),
            )?;
            next += 1;
        }
        Some(Combo { orders, pay: pay?, multiplied: fields.or("multiplied", true, |flag| self.flag(flag))? })
    }

    fn pays(&self, node: &Node) -> Option<Pays> {
        let entries = self.filled_map(node, "symbols and their pays")?;
        self.by_symbol(&entries, |steps| self.steps(steps, 1, |pay| self.at_least_zero(pay, "a pay")))
    }

    /// Gives the wild a row of its own: at each count, the best pay of a symbol that it stands for.
    fn pay_wild_as_best(&self, node: &Node, wilds: &[Wild], pays: &mut Pays) -> Option<()> {
        let [wild] = wilds else {
            return self.error(node.span, "this needs exactly one wild; give several their own rows in `pays`");
        };
        self.require(
            pays.iter().all(|row| row.0 != wild.symbol),
            node.span,
            "the wild has its own row in `pays` already",
        )?;
        let rows = || pays.iter().filter(|(symbol, _)| !wild.except.contains(symbol)).map(|(_, steps)| steps);
        let counts: BTreeSet<u32> = rows().flat_map(|steps| &steps.0).map(|&(count, _)| count).collect();
        let best =
            counts.into_iter().filter_map(|count| Some((count, *rows().filter_map(|steps| steps.at(count)).max()?)));
        let row = (wild.symbol, Steps(best.collect()));
        pays.push(row);
        Some(())
    }

    fn wilds(&self, node: &Node) -> Option<Vec<Wild>> {
        if node.entries().is_none() {
            let plain = |symbol| Wild { symbol, multiplier: None, except: Vec::new() };
            return Some(self.symbol_list(node)?.into_iter().map(plain).collect());
        }
        let wild = |(symbol, node): (Symbol, Node)| {
            let fields = self.fields(&node, "a wild", &["multiplier", "except"])?;
            let multiplier = fields.optional("multiplier", |multiplier| self.symbol_multiplier(symbol, multiplier));
            let except = fields.or("except", Vec::new(), |except| self.symbol_list(except));
            Some(Wild { symbol, multiplier: multiplier?, except: except? })
        };
        all(self.by_symbol(&self.map(node, "wilds")?, |keys| Some(keys.clone()))?.into_iter().map(wild))
    }

    /// Checks a wild that multiplies by its own value. The model must give it values, and none may be negative.
    fn value_multiplier(&self, symbol: Symbol, node: &Node) -> Option<WildMultiplier> {
        self.require_values(symbol, node.span, false)?;
        let table = self.values_of_symbol(self.values_node(self.root, symbol)?)?;
        let negative = self.tables.borrow()[table].possible().any(|(value, _)| value.amount.is_negative());
        self.require(!negative, node.span, "this wild has a negative value, and a multiplier can't be negative")?;
        Some(WildMultiplier::Value)
    }
}
