//! Expressions, and what each may read where it stands.

use super::reader::all;
use super::slot::Compiler;
use crate::formula::{Names, Type, Vars};
use crate::read::Node;
use parsheet_model::{Expr, Formula, Reading, limits};

/// The point in a stage at which a list of rules runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Start,
    BeforeSpin,
    /// The moment of the rules in `on_land`, `on_win` and `on_drop`.
    InSpin,
    AfterSpin,
    Finish,
}

/// The context of a rule or an expression, which decides what it may read and do.
#[derive(Clone, Copy)]
pub(super) struct RuleSite<'a> {
    pub vars: &'a Vars,
    /// Whether the stage is a hold-and-win stage.
    pub hold: bool,
    pub moment: Moment,
    /// Whether there is a current cell, as there is under a `for`.
    pub on_cell: bool,
}

impl Compiler<'_> {
    pub fn condition(&self, node: &Node, site: RuleSite) -> Option<Formula> {
        self.formula(node, site, Type::Test)
    }

    /// Compiles a pay or a multiplier. A negative constant is a mistake.
    pub fn amount(&self, node: &Node, site: RuleSite) -> Option<Formula> {
        let formula = self.formula(node, site, Type::Number)?;
        let negative = formula.expr.as_number().is_some_and(|number| number.is_negative());
        self.require(!negative, node.span, "a pay or multiplier can't be negative").and(Some(formula))
    }

    /// Compiles a count of spins, repeats or cells. A constant must be whole and within the limit.
    pub fn count_of(&self, what: &str, node: &Node, site: RuleSite) -> Option<Formula> {
        let formula = self.formula(node, site, Type::Number)?;
        if let Some(number) = formula.expr.as_number() {
            let number = Node::from_text(&number.to_string(), node.span);
            self.whole(&number, &format!("a count of {what}"), 0..=limits::SPINS)?;
        }
        Some(formula)
    }

    /// Compiles a value for variable `var` of `owner`. The value is a symbol if the variable holds symbols.
    pub fn value_for(&self, owner: &Vars, var: usize, node: &Node, site: RuleSite) -> Option<Formula> {
        self.formula(node, site, if owner.symbols.contains(&var) { Type::Symbol } else { Type::Number })
    }

    pub fn formula(&self, node: &Node, site: RuleSite, wanted: Type) -> Option<Formula> {
        let names = Names {
            symbols: &self.symbols,
            groups: &self.groups,
            parameters: &self.parameters,
            vars: Some(site.vars),
            win_rules: &self.compiled_wins,
            jackpots: &self.jackpots,
            sure_rows: self.grid().map_or(&[][..], |grid| &grid.sure_rows),
        };
        let formula = self.parsed(node, names, wanted)?;
        all(formula.expr.parts().map(|part| match *part {
            Expr::Total(symbol) => self.require_values(symbol, node.span, true),
            _ => misplaced(part, site).map_or(Some(()), |reason| self.error(node.span, reason)),
        }))?;
        let message = "this runs before the reels land, so it can't read the board";
        let reads_board = formula.expr.parts().any(Expr::reads_board);
        self.require(site.moment != Moment::BeforeSpin || !reads_board, node.span, message).and(Some(formula))
    }
}

/// Returns the reason why this part of an expression can't stand at `site`, if there is one.
fn misplaced(part: &Expr, site: RuleSite) -> Option<&'static str> {
    use Reading::*;
    Some(match *part {
        Expr::Empty if !site.hold => "`empty` has a meaning only in a hold-and-win stage",
        Expr::Reading(Respins) if !site.hold => "`respins` has a meaning only in a hold-and-win stage",
        Expr::Reading(reading) if reading.is_of_cell() && !site.on_cell => {
            "`reel`, `row`, `symbol`, `value`, `mark`, `new` and `winning` are those of the cell in hand: add a `for`, and test it with `where`"
        }
        Expr::Win | Expr::Reading(Paid(_)) if site.moment == Moment::InSpin => {
            "the spin's win isn't known until it is over: read it in `each_spin`"
        }
        Expr::Reading(Paid(_) | Hits(_) | Landed(_) | New | Winning) if site.moment == Moment::Start => {
            "this is about the stage's own spin, and `start` comes before any: let the caller pass it by `with`"
        }
        Expr::Reading(Paid(_) | Hits(_) | Winning) if site.hold => "a hold-and-win stage has no win rules",
        _ => return None,
    })
}
