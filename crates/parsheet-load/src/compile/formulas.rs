//! Expressions, and what each may read where it stands.

use super::reader::all;
use super::slot::Compiler;
use crate::formula::{Names, Type, Vars};
use crate::read::Node;
use parsheet_model::{Among, Expr, Formula, Over, Ratio, Reading, limits};

/// The point in a stage at which a list of rules runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Start,
    BeforeSpin,
    /// The moment of the rules in `on_land`, `on_win`, `on_drop` and `on_settle`.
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
    /// Whether there is a cell in hand, as there is under a `for` over cells.
    pub on_cell: bool,
    /// Whether there is a reel in hand, as there is under a `for` over reels or cells.
    pub on_reel: bool,
    pub on_win: bool,
}

impl<'a> RuleSite<'a> {
    /// Returns the site of a rule after a spin, outside any `for`.
    pub fn after_spin(vars: &'a Vars, hold: bool) -> RuleSite<'a> {
        RuleSite { vars, hold, moment: Moment::AfterSpin, on_cell: false, on_reel: false, on_win: false }
    }

    pub fn at(self, moment: Moment) -> RuleSite<'a> {
        RuleSite { moment, ..self }
    }

    /// Returns the site under a `for` over these.
    pub fn under(self, among: Among) -> RuleSite<'a> {
        match among {
            Among::Cells | Among::Neighbours | Among::Connected => RuleSite { on_cell: true, on_reel: true, ..self },
            Among::Reels => RuleSite { on_cell: false, on_reel: true, ..self },
            Among::Wins(_) => RuleSite { on_win: true, ..self },
        }
    }
}

impl Compiler<'_> {
    pub fn condition(&self, node: &Node, site: RuleSite) -> Option<Formula> {
        self.formula(node, site, Type::Test)
    }

    /// Compiles a pay or a multiplier. A negative constant is a mistake.
    pub fn amount(&self, node: &Node, site: RuleSite) -> Option<Formula> {
        let formula = self.formula(node, site, Type::Number)?;
        let negative = formula.expr.as_number().is_some_and(|number| number.is_negative());
        self.require(!negative, node.span, "a pay, stake or multiplier can't be negative").and(Some(formula))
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
        self.formula_with(node, site, wanted, &self.parameters)
    }

    /// Compiles a formula in which these names stand for these numbers.
    pub fn formula_with(
        &self,
        node: &Node,
        site: RuleSite,
        wanted: Type,
        parameters: &[(String, Ratio)],
    ) -> Option<Formula> {
        let names = Names {
            symbols: &self.symbols,
            groups: &self.groups,
            parameters,
            vars: Some(site.vars),
            win_rules: &self.compiled_wins,
            jackpots: &self.jackpots,
            sure_rows: self.grid().map_or(&[][..], |grid| &grid.sure_rows),
        };
        let formula = self.parsed(node, names, wanted)?;
        self.check_parts(&formula.expr, site, node)?;
        let message = "this runs before the reels land, so it can't read the board";
        let reads_board = formula.expr.parts().any(Expr::reads_board);
        self.require(site.moment != Moment::BeforeSpin || !reads_board, node.span, message).and(Some(formula))
    }

    /// Reports each part of an expression that can't be read at this site.
    fn check_parts(&self, expr: &Expr, site: RuleSite, node: &Node) -> Option<()> {
        let (own, inner) = match *expr {
            Expr::Total(symbol) => (self.require_values(symbol, node.span, true), site),
            Expr::Sum(Over::Cells, _) => (Some(()), site.under(Among::Cells)),
            Expr::Sum(Over::Wins(rule), _) => (Some(()), site.under(Among::Wins(rule))),
            _ => (misplaced(expr, site).map_or(Some(()), |reason| self.error(node.span, reason)), site),
        };
        all(expr.operands().iter().map(|operand| self.check_parts(operand, inner, node))).and(own)
    }
}

/// Returns the reason why this part of an expression can't stand at `site`, if there is one.
fn misplaced(part: &Expr, site: RuleSite) -> Option<&'static str> {
    use Reading::*;
    Some(match *part {
        Expr::Empty if !site.hold => "`empty` has a meaning only in a hold-and-win stage",
        Expr::Reading(Respins) if !site.hold => "`respins` has a meaning only in a hold-and-win stage",
        Expr::Reading(reading) if reading.is_of_win() && !site.on_win => {
            "`in_win` and the names that start with `win_` are those of the win in hand: add `for: {win: rule}`"
        }
        Expr::Reading(reading)
            if reading.is_of_cell() && !matches!(reading, Reel | New) && site.on_reel && !site.on_cell =>
        {
            "`for: reels` has a reel in hand, and no cell: read the reel with `count(S, reel)` or `at(reel, 1)`"
        }
        Expr::Reading(Size | InGiant | FirstCell | InWin) if !site.on_cell => {
            "`size`, `in_giant`, `first_cell` and `in_win` are those of the cell in hand: add a `for`, or count with `cells(…)`"
        }
        Expr::Reading(reading) if reading.is_of_cell() && !site.on_reel => {
            "`reel`, `row`, `symbol`, `value`, `mark`, `new` and `winning` are those of the cell in hand: add a `for`, and test it with `where`"
        }
        Expr::Win | Expr::Reading(Paid(_)) if site.moment == Moment::InSpin => {
            "the spin's win isn't known until it is over: read it in `each_spin`, or multiply each board's wins with the cascade's `multiplier`"
        }
        Expr::Reading(Paid(_) | Hits(_) | Landed(_) | New | Winning) if site.moment == Moment::Start => {
            "this is about the stage's own spin, and `start` comes before any: let the caller pass it by `with`"
        }
        Expr::Reading(Paid(_) | Hits(_) | Winning) if site.hold => "a hold-and-win stage has no win rules",
        _ => return None,
    })
}
