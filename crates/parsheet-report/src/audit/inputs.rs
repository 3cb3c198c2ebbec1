//! The cells that a reader may change. The strips are inputs too, but are written in `reels.rs`.

use super::rules::{Amount, Atom, Known, fixed};
use super::{Audit, Term};
use crate::number::Style;
use parsheet_model::{Combination, Ratio, TableId, Weights, WildMultiplier, Winner};

/// The cells of a table of values.
#[derive(Clone)]
pub(super) struct TableCells {
    pub values: Vec<Known>,
    pub weights: Vec<Term>,
    pub total: Term,
    /// The mean of the values, unless they are symbols.
    mean: Term,
}

impl Audit<'_> {
    pub fn write_inputs(&mut self) {
        let slot = self.slot;
        self.bet();
        for rule in 0..slot.win_rules.len() {
            self.paytable(rule);
            self.factors(rule);
        }
        self.inputs.table("Symbols", ["Name"]);
        self.names = slot.symbols.iter().map(|name| self.inputs.next_row().text(name)).collect();
        self.write_sets();
    }

    pub fn bet(&mut self) -> Term {
        self.number("Credits in a bet".into(), self.slot.bet)
    }

    /// Returns a win rule's name, with that of the mode in hand if the mode has a version of its own.
    pub fn rule_name(&self, rule: usize) -> String {
        let [own, usual] = [self.slot, self.usual].map(|slot| &slot.win_rules[rule]);
        let is_usual = std::ptr::eq(own, usual) || format!("{own:?}") == format!("{usual:?}");
        if is_usual { own.name.clone() } else { format!("{} of mode {}", own.name, self.mode) }
    }

    /// Returns every entry of a win rule's paytable, including those that pay 0.
    pub fn entries(&self, rule: usize) -> Vec<(Combination, Ratio)> {
        let of_rule = &self.slot.win_rules[rule];
        let of_symbols = of_rule
            .pays
            .iter()
            .flat_map(|(symbol, steps)| steps.0.iter().map(|&(count, pay)| (Winner::Symbol(*symbol), count, pay)));
        let combos = of_rule
            .combos()
            .iter()
            .enumerate()
            .map(|(index, combo)| (Winner::Combo(index), combo.orders[0].len() as u32, combo.pay));
        of_symbols.chain(combos).map(|(winner, count, pay)| (Combination { rule, winner, count }, pay)).collect()
    }

    /// Writes a win rule's paytable once, and returns a cell for each of its [entries](Audit::entries).
    pub fn paytable(&mut self, rule: usize) -> Vec<Term> {
        let (of_rule, entries) = (&self.slot.win_rules[rule], self.entries(rule));
        // Rules with the same pays share their cells, as one that extends another does.
        let listed = |rule: usize| {
            Vec::from_iter(
                self.entries(rule)
                    .into_iter()
                    .map(|(entry, pay)| (self.slot.combination_name(entry), entry.count, pay)),
            )
        };
        let is_alike =
            |other: &usize| self.slot.win_rules[*other].in_bets == of_rule.in_bets && listed(*other) == listed(rule);
        let origin = (0..rule).find(is_alike).unwrap_or(rule);
        let sharing = (rule + 1..self.slot.win_rules.len())
            .filter(is_alike)
            .map(|other| format!(" and {}", self.rule_name(other)));
        let names = self.rule_name(rule) + &sharing.collect::<String>();
        if origin != rule {
            return self.paytable(origin);
        }
        self.once(format!("paytable {}", self.rule_name(rule)), |audit| {
            let mut counts: Vec<u32> = entries.iter().map(|(entry, _)| entry.count).collect();
            counts.sort_unstable();
            counts.dedup();
            let title = format!("Paytable of {names}, in {}", if of_rule.in_bets { "bets" } else { "credits" });
            audit
                .inputs
                .table(title, ["Symbol".into()].into_iter().chain(counts.iter().map(|count| format!("From {count}"))));
            let mut cells = Vec::new();
            for row in entries.chunk_by(|one, other| one.0.winner == other.0.winner) {
                audit.inputs.line(audit.slot.combination_name(row[0].0));
                for (entry, pay) in row {
                    audit.inputs.column = 1 + counts.partition_point(|&count| count < entry.count) as u16;
                    cells.push(audit.inputs.input(pay.to_f64()));
                }
            }
            cells
        })
    }

    /// Returns the multiplier of each of a win rule's wilds. It is 1 for a wild that has no fixed multiplier.
    pub fn factors(&mut self, rule: usize) -> Vec<Term> {
        let (slot, name) = (self.slot, self.rule_name(rule));
        let factor = |wild: &parsheet_model::Wild| match wild.multiplier {
            Some(WildMultiplier::Fixed(factor)) => {
                self.number(format!("{name}, multiplier of {}", slot.name(wild.symbol)), factor)
            }
            _ => Term::number(1),
        };
        slot.win_rules[rule].wilds.iter().map(factor).collect()
    }

    /// Writes a table of weights once, and returns the chance of each entry. A table of one entry needs no cells.
    pub fn chances(&mut self, title: String, names: Vec<String>, weights: &Weights) -> Vec<Term> {
        if names.len() == 1 {
            return vec![Term::number(1)];
        }
        self.once(format!("{title} {weights:?}", weights = weights.as_slice()), |audit| {
            let cells = audit.weights(title, names, weights);
            cells.iter().map(|weight| weight.clone() / Term::sum_of(&cells)).collect()
        })
    }

    /// Writes a table of weights, and returns their cells.
    pub fn weights(&mut self, title: String, names: Vec<String>, weights: &Weights) -> Vec<Term> {
        let title = self.title(title);
        self.inputs.table(title, ["Entry", "Weight"]);
        names
            .into_iter()
            .zip(weights.as_slice())
            .map(|(name, &weight)| self.inputs.line(name).input(weight as f64))
            .collect()
    }

    /// Writes a single number of the rules as an input, once, and returns its cell.
    pub fn number(&mut self, name: String, value: Ratio) -> Term {
        self.once(format!("number {name} {value}"), |audit| {
            let name = audit.title(name);
            audit.inputs.continue_table("Numbers", ["Input", "Value"]).line(name).input(value.to_f64())
        })
    }

    /// Writes a table of values once. `of` names the symbol or the variable that draws from it.
    pub fn table_cells(&mut self, id: TableId, of: &str) -> TableCells {
        let (slot, table, of_symbols) = (self.slot, &self.slot.tables[id], self.slot.symbol_tables.contains(&id));
        self.once(format!("table {of_symbols} {:?} {:?}", table.entries, table.weights.as_slice()), |audit| {
            let (title, mut values, mut weights) = (audit.title(format!("Values of {of}")), Vec::new(), Vec::new());
            audit.inputs.table(title, ["Label", "Value", "Weight"]);
            for (value, &weight) in table.entries.iter().zip(table.weights.as_slice()) {
                let sheet = audit.inputs.line(value.label.map_or("", |label| &slot.labels[usize::from(label)]));
                values.push(if of_symbols {
                    sheet.text(slot.symbols.get(value.amount.floor() as usize).map_or("blank", String::as_str));
                    fixed(value.amount)
                } else {
                    (value.amount, sheet.input(value.amount.to_f64()))
                });
                weights.push(sheet.input(weight as f64));
            }
            let total = audit.inputs.line("All").skip().formula(Term::sum_of(&weights), Style::Plain);
            let amounts = Vec::from_iter(values.iter().map(|value| value.1.clone()));
            let mean = match of_symbols {
                true => Term::number(0),
                false => audit
                    .inputs
                    .line("Mean")
                    .formula(Term::sum_product(&amounts, &weights) / total.clone(), Style::Fixed(6)),
            };
            TableCells { values, weights, total, mean }
        })
    }

    /// Returns the mean amount that one cell of the atom's symbol adds to its count or its total. `values` is the symbol's table.
    pub fn worth(&mut self, (symbol, amount): Atom, values: Option<TableId>) -> Term {
        match values {
            Some(table) if amount == Amount::Total => self.table_cells(table, self.slot.name(symbol)).mean,
            _ => Term::number(u8::from(amount != Amount::Total)),
        }
    }
}
