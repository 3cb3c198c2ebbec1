//! The cells that a reader may change. The strips are inputs too, but are written in `reels.rs`.

use super::{Audit, Term};
use crate::number::Style;
use parsheet_model::{Combination, Ratio, TableId, Weights, WildMultiplier, Winner};

impl Audit<'_> {
    pub fn write_inputs(&mut self) {
        let slot = self.slot;
        self.inputs.table("The game", ["Input", "Value"]);
        self.bet = self.inputs.line("Credits in a bet").input(slot.bet.to_f64());
        for rule in 0..slot.win_rules.len() {
            self.paytable(rule);
            self.factors(rule);
        }
        self.inputs.table("Symbols", ["Name"]);
        self.names = slot.symbols.iter().map(|name| self.inputs.next_row().text(name)).collect();
        self.write_sets();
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
        self.once(format!("paytable {rule}"), |audit| {
            let (of_rule, entries) = (&audit.slot.win_rules[rule], audit.entries(rule));
            let mut counts: Vec<u32> = entries.iter().map(|(entry, _)| entry.count).collect();
            counts.sort_unstable();
            counts.dedup();
            let title =
                format!("Paytable of {}, in {}", of_rule.name, if of_rule.in_bets { "bets" } else { "credits" });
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
        self.once(format!("factors {rule}"), |audit| {
            let factor = |wild: &parsheet_model::Wild| match wild.multiplier {
                Some(WildMultiplier::Fixed(factor)) => {
                    audit.inputs.line(format!("Multiplier of {}", audit.slot.name(wild.symbol))).input(factor.to_f64())
                }
                _ => Term::number(1),
            };
            audit.slot.win_rules[rule].wilds.iter().map(factor).collect()
        })
    }

    /// Writes a table of weights once, and returns the chance of each entry. A table of one entry needs no cells.
    pub fn chances(&mut self, title: String, names: Vec<String>, weights: &Weights) -> Vec<Term> {
        if names.len() == 1 {
            return vec![Term::number(1)];
        }
        self.once(title.clone(), |audit| {
            let cells = audit.weights(title, names, weights);
            cells.iter().map(|weight| weight.clone() / Term::sum_of(&cells)).collect()
        })
    }

    /// Writes a table of weights, and returns their cells.
    pub fn weights(&mut self, title: String, names: Vec<String>, weights: &Weights) -> Vec<Term> {
        self.inputs.table(title, ["Entry", "Weight"]);
        names
            .into_iter()
            .zip(weights.as_slice())
            .map(|(name, &weight)| self.inputs.line(name).input(weight as f64))
            .collect()
    }

    /// Writes a single number of the rules as an input, once, and returns its cell.
    pub fn number(&mut self, name: String, value: f64) -> Term {
        self.once(name.clone(), |audit| vec![audit.inputs.next_row().line(name).input(value)]).remove(0)
    }

    /// Writes a table of values once, and returns the cell of its mean. `of` names the symbol that carries them.
    pub fn mean_value(&mut self, id: TableId, of: &str) -> Term {
        if !self.means.contains_key(&id) {
            let (slot, mut values, mut weights) = (self.slot, Vec::new(), Vec::new());
            self.inputs.table(format!("Values of {of}, in bets"), ["Label", "Value", "Weight"]);
            for (value, &weight) in slot.tables[id].entries.iter().zip(slot.tables[id].weights.as_slice()) {
                self.inputs.line(value.label.map_or("", |label| &slot.labels[usize::from(label)]));
                values.push(self.inputs.input(value.amount.to_f64()));
                weights.push(self.inputs.input(weight as f64));
            }
            let mean = self
                .inputs
                .line("Mean")
                .formula(Term::sum_product(&values, &weights) / Term::sum_of(&weights), Style::Fixed(6));
            self.means.insert(id, mean);
        }
        self.means[&id].clone()
    }
}
