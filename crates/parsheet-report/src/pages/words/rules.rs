//! A stage's rules as sentences.

use super::phrases::{Phrases, listed, number};
use parsheet_model::{Becomes, Change, Ratio, Rule, Selection, Table, TableId};

/// A table with more entries than this is left to the section on pays.
const MOST_ENTRIES: usize = 8;

/// Sentences that each come with their depth of indentation.
pub(super) type Sentences = Vec<(u8, String)>;

/// Lists the entries of a table as alternatives, with their weights unless they are equally likely.
pub(super) fn weighted<T>(table: &Table<T>, name: impl Fn(&T) -> String) -> String {
    match table.only() {
        Some(only) => name(only),
        None if table.weights.is_even() => format!("{}, equally likely", listed(table.entries.iter().map(name), "or")),
        None => listed(table.possible().map(|(entry, weight)| format!("{} (weight {weight})", name(entry))), "or"),
    }
}

impl Phrases<'_> {
    /// Appends a sentence for each rule at this depth, with its choices and nested rules indented under it.
    pub fn rules(&self, rules: &[Rule], depth: u8, sentences: &mut Sentences) {
        for rule in rules {
            let mut gates = Vec::from_iter(rule.when.iter().map(|when| format!("if {}", self.test(when))));
            gates.extend(rule.chance.iter().map(|gate| {
                match gate.formula.expr.as_number().filter(|chance| chance.numerator() == 1) {
                    Some(chance) => format!("with a chance of 1 in {}", number(Ratio::whole(chance.denominator()))),
                    None => format!("with a chance of {}", self.amount(&gate.formula)),
                }
            }));
            gates.extend(
                rule.repeat
                    .iter()
                    .map(|times| self.so_many(times, "time"))
                    .chain(rule.cells.iter().map(|cells| self.selection(cells))),
            );
            let goes_on = rule.choice.is_some() || !rule.inner.is_empty();
            let actions = Some(self.actions(rule, goes_on).join("; then ")).filter(|actions| !actions.is_empty());
            let sentence =
                gates.into_iter().chain(actions).collect::<Vec<_>>().join(", ") + if goes_on { ":" } else { "." };
            let mut letters = sentence.chars();
            sentences.push((depth, letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()));
            for option in rule.choice.iter().flat_map(|choice| &choice.options) {
                sentences.push((
                    depth + 1,
                    format!("{}{}", option.name, if option.rules.is_empty() { ": nothing happens." } else { ":" }),
                ));
                self.rules(&option.rules, depth + 2, sentences);
            }
            self.rules(&rule.inner, depth + 1, sentences);
            sentences.extend((goes_on && rule.end).then(|| (depth + 1, "End the visit.".into())));
        }
    }

    fn selection(&self, cells: &Selection) -> String {
        let mut words = cells
            .symbols
            .as_ref()
            .map_or("for each cell".into(), |symbols| format!("for each cell of {}", self.symbols(symbols, "or")));
        words.extend(cells.test.iter().map(|test| format!(" where {}", self.test(test))));
        words.extend(cells.pick.iter().map(|count| format!(", of which {} are picked at random", self.amount(count))));
        words.extend(cells.order.iter().map(|key| format!(", from the lowest {}", key.text)));
        words.extend(cells.limit.iter().map(|count| format!(", but only the first {}", self.amount(count))));
        words
    }

    fn table(&self, id: TableId) -> String {
        let (slot, table) = (self.slot, &self.slot.tables[id]);
        match table.entries.len() {
            _ if slot.symbol_tables.contains(&id) => weighted(table, |value| self.symbol(value.amount.floor() as u8)),
            ..=MOST_ENTRIES => weighted(table, |value| {
                value.label.map_or(String::new(), |label| format!("{} = ", slot.labels[usize::from(label)]))
                    + &number(value.amount)
            }),
            _ => "its table under Pays".into(),
        }
    }

    fn change(&self, change: &Change) -> Vec<String> {
        let becomes = change.becomes.iter().map(|becomes| match becomes {
            Becomes::Symbol(symbol) if symbol.text == "blank" => "remove it".into(),
            Becomes::Symbol(symbol) => format!("turn it into {}", symbol.text),
            Becomes::Drawn(table) => format!("turn it into {}", weighted(table, |&symbol| self.symbol(symbol))),
        });
        let sets = [
            ("set its value to", &change.value),
            ("mark its position with", &change.mark),
            ("move it to reel", &change.to_reel),
            ("move it to row", &change.to_row),
        ];
        let sets =
            sets.into_iter().filter_map(|(verb, formula)| Some(format!("{verb} {}", self.amount(formula.as_ref()?))));
        becomes.chain(sets).chain(change.keep.then(|| "keep it for the next spin".into())).collect()
    }

    /// Returns a phrase for each of a rule's actions. `goes_on` says that a choice or nested rules follow, in which
    /// case the caller describes the rule's `end` after them.
    fn actions(&self, rule: &Rule, goes_on: bool) -> Vec<String> {
        let (slot, names) = (self.slot, &self.stage.var_names);
        let mut actions: Vec<String> =
            rule.draw.iter().map(|&(var, table)| format!("draw {} from {}", names[var], self.table(table))).collect();
        actions.extend(
            rule.take
                .iter()
                .map(|take| format!("take {} without replacement from {}", names[take.var], self.table(take.table))),
        );
        let value = |is_symbol: bool, formula| {
            if is_symbol { parsheet_model::Formula::clone(formula).text } else { self.amount(formula) }
        };
        let sets = rule.set.iter().map(|(var, formula)| {
            format!("{} to {}", names[*var], value(self.stage.symbol_vars.contains(var), formula))
        });
        actions.extend((!rule.set.is_empty()).then(|| format!("set {}", listed(sets, "and"))));
        actions.extend(rule.change.iter().map(|change| listed(self.change(change), "and")));
        actions.extend(rule.pay.iter().map(|pay| {
            let amount = if pay.amount.expr.as_number().is_some() {
                self.so_many(&pay.amount, "bet")
            } else {
                self.amount(&pay.amount)
            };
            format!(
                "pay {amount}{}",
                pay.label.map_or(String::new(), |label| format!(", as {}", slot.labels[usize::from(label)]))
            )
        }));
        actions.extend(rule.add_spins.iter().map(|spins| format!("add {}", self.so_many(spins, "spin"))));
        actions.extend(rule.respins.iter().map(|count| format!("set the respins to {}", self.amount(count))));
        actions.extend(rule.play.iter().map(|call| {
            let stage = &slot.stages[call.stage];
            let with = call.with.iter().map(|(var, formula)| {
                format!("{} = {}", stage.var_names[*var], value(stage.symbol_vars.contains(var), formula))
            });
            let with = if call.with.is_empty() { String::new() } else { format!(", with {}", listed(with, "and")) };
            let spins =
                call.spins.as_ref().map_or(String::new(), |spins| format!(" for {}", self.so_many(spins, "spin")));
            if stage.jackpot.is_some() {
                format!("award the {} jackpot", stage.name)
            } else {
                format!("play {}{spins}{with}", stage.name)
            }
        }));
        actions.extend(rule.choice.iter().map(|choice| format!("the player chooses ({})", choice.name)));
        actions.extend((rule.end && !goes_on).then(|| "end the visit".into()));
        actions
    }
}
