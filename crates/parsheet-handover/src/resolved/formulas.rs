//! The formulas of a stage as trees, so that a server needs no parser.

use super::present;
use crate::state::exact_json;
use parsheet_model::{
    Arithmetic, BLANK, Comparison, Expr, FIRST_SYMBOL_VAR, Formula, Over, Ratio, Reading, Slot, Stage, Steps, Symbol,
    Table, Weights,
};
use serde_json::{Value, json};

/// Writes the parts of one stage, whose variables it knows by name.
#[derive(Clone, Copy)]
pub(super) struct StageWriter<'w> {
    pub slot: &'w Slot,
    pub stage: &'w Stage,
}

impl StageWriter<'_> {
    pub fn var(self, var: usize) -> String {
        self.stage.var_names.get(var).cloned().unwrap_or_else(|| format!("#{var}"))
    }

    /// Writes a symbol as its name, a blank as `null`, and a variable that holds a symbol as that variable.
    pub fn symbol(self, symbol: Symbol) -> Value {
        match symbol {
            BLANK => Value::Null,
            FIRST_SYMBOL_VAR.. => {
                json!(["var", self.var(self.stage.symbol_vars[usize::from(symbol - FIRST_SYMBOL_VAR)])])
            }
            _ => self.slot.name(symbol).into(),
        }
    }

    pub fn symbols(self, symbols: &[Symbol]) -> Value {
        symbols.iter().map(|&symbol| self.symbol(symbol)).collect()
    }

    pub fn formula<'f>(self, formula: impl Into<Option<&'f Formula>>) -> Value {
        json!(formula.into().map(|formula| json!({"text": formula.text, "expr": self.expr(&formula.expr)})))
    }

    pub fn weight(self, weights: &Weights, entry: usize) -> Value {
        weights.formulas().get(entry).map_or(weights.as_slice()[entry].into(), |formula| self.formula(formula))
    }

    /// Writes a table as a list of its entries, each with its weight.
    pub fn table<T>(self, table: &Table<T>, value: impl Fn(&T) -> Value) -> Value {
        table
            .entries
            .iter()
            .enumerate()
            .map(|(at, entry)| json!({"value": value(entry), "weight": self.weight(&table.weights, at)}))
            .collect()
    }

    pub fn pays(self, table: &[(Symbol, Steps<Ratio>)]) -> Value {
        let steps = |steps: &Steps<Ratio>| {
            steps.0.iter().map(|&(count, pay)| json!({"count": count, "pay": exact_json(pay)})).collect::<Value>()
        };
        Value::Object(table.iter().map(|(symbol, own)| (self.slot.name(*symbol).into(), steps(own))).collect())
    }

    /// Writes a table of numbers with their labels, or of symbols.
    pub fn values(self, id: usize) -> Value {
        let table = &self.slot.tables[id];
        let entry = |(at, value): (usize, &parsheet_model::Value)| {
            let shown = if self.slot.symbol_tables.contains(&id) {
                self.symbol(value.amount.floor() as Symbol)
            } else {
                exact_json(value.amount)
            };
            let label = value.label.map(|label| &self.slot.labels[usize::from(label)]);
            present(json!({"value": shown, "label": label, "weight": self.weight(&table.weights, at)}))
        };
        table.entries.iter().enumerate().map(entry).collect()
    }

    fn expr(self, expr: &Expr) -> Value {
        let call = |name: &str, first: Option<Value>, operands: &[Expr]| {
            Value::Array(
                [name.into()]
                    .into_iter()
                    .chain(first)
                    .chain(operands.iter().map(|operand| self.expr(operand)))
                    .collect(),
            )
        };
        let (one, of) = (std::slice::from_ref, |symbol: &Symbol| Some(self.symbol(*symbol)));
        match expr {
            Expr::Number(number) => exact_json(*number),
            Expr::Var(var) => json!(["var", self.var(*var)]),
            Expr::Count(symbol) => call("count", of(symbol), &[]),
            Expr::CountOnReel(symbol, reel) => call("count_on_reel", of(symbol), one(reel)),
            Expr::Shows(symbol, cell) => call("shows", of(symbol), &cell[..]),
            Expr::Total(symbol) => call("total", of(symbol), &[]),
            Expr::Win => json!(["win"]),
            Expr::Drops => json!(["drops"]),
            Expr::Spin => json!(["spin"]),
            Expr::Empty => json!(["empty"]),
            Expr::Reading(reading) => self.reading(*reading),
            Expr::Pays(table, operands) => call("pays", Some(self.pays(table)), &operands[..]),
            Expr::Arithmetic(sign, pair) => {
                let signs = [
                    (Arithmetic::Add, "+"),
                    (Arithmetic::Subtract, "-"),
                    (Arithmetic::Multiply, "*"),
                    (Arithmetic::Divide, "/"),
                ];
                call(signs.iter().find(|known| known.0 == *sign).map_or("", |known| known.1), None, &pair[..])
            }
            Expr::Compare(comparison, pair) => call(Comparison::sign(*comparison), None, &pair[..]),
            Expr::Not(test) => call("not", None, one(test)),
            Expr::And(all) => call("and", None, all),
            Expr::Or(all) => call("or", None, all),
            Expr::Min(all) => call("min", None, all),
            Expr::Max(all) => call("max", None, all),
            Expr::Floor(number) => call("floor", None, one(number)),
            Expr::If(parts) => call("if", None, &parts[..]),
            Expr::Nth(parts) => call("nth", None, parts),
            Expr::Sum(Over::Cells, term) => call("sum_cells", None, one(term)),
            Expr::Sum(Over::Wins(rule), term) => {
                call("sum_wins", Some(json!(self.slot.win_rules[*rule].name)), one(term))
            }
        }
    }

    fn reading(self, reading: Reading) -> Value {
        let name = match reading {
            Reading::Pot(pot) => return json!(["pot", self.slot.labels[usize::from(self.slot.jackpots[pot].label)]]),
            Reading::Paid(rule) => return json!(["paid", self.slot.win_rules[rule].name]),
            Reading::Hits(rule) => return json!(["hits", self.slot.win_rules[rule].name]),
            Reading::Landed(symbol) => return json!(["landed", self.symbol(symbol)]),
            Reading::RoundWin => "round_win",
            Reading::Respins => "respins",
            Reading::Reel => "reel",
            Reading::Row => "row",
            Reading::Symbol => "symbol",
            Reading::Value => "value",
            Reading::Mark => "mark",
            Reading::New => "new",
            Reading::Winning => "winning",
            Reading::Size => "size",
            Reading::InGiant => "in_giant",
            Reading::FirstCell => "first_cell",
            Reading::InWin => "in_win",
            Reading::WinSymbol => "win_symbol",
            Reading::WinCount => "win_count",
            Reading::WinWays => "win_ways",
            Reading::WinLine => "win_line",
            Reading::WinPay => "win_pay",
        };
        json!([name])
    }
}
