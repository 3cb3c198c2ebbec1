//! A stage's rules as sentences.

use super::phrases::{Phrases, counted, listed, number};
use parsheet_model::{
    Action, Among, Becomes, Call, Change, Formula, Pay, Ratio, Rule, Selection, Stage, Table, TableId,
};

/// A table with more entries than this is left to the section on pays.
const MOST_ENTRIES: usize = 8;

/// Sentences that each come with their depth of indentation.
pub(super) type Sentences = Vec<(u8, String)>;

/// Lists the entries of a table as alternatives, with their weights unless they are equally likely.
pub(super) fn weighted<T>(table: &Table<T>, name: impl Fn(&T) -> String) -> String {
    match table.only() {
        Some(only) => name(only),
        None if table.weights.vary() => {
            let entries = table.entries.iter().zip(table.weights.formulas());
            listed(entries.map(|(entry, weight)| format!("{} (weight {})", name(entry), weight.text)), "or")
        }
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
            gates.extend(rule.repeat.iter().map(|times| self.so_many(times, "time")));
            gates.extend(rule.repeat_while.iter().map(|test| format!("for as long as {}", self.test(test))));
            gates.extend(rule.cells.iter().map(|cells| self.selection(cells)));
            let goes_on = rule.choice().is_some() || !rule.inner().is_empty();
            let actions: Vec<String> = rule.actions.iter().filter_map(|action| self.action(action, goes_on)).collect();
            let actions = (!actions.is_empty()).then(|| actions.join("; then "));
            let sentence =
                gates.into_iter().chain(actions).collect::<Vec<_>>().join(", ") + if goes_on { ":" } else { "." };
            let mut letters = sentence.chars();
            sentences.push((depth, letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()));
            for option in rule.choice().into_iter().flat_map(|choice| &choice.options) {
                sentences.push((
                    depth + 1,
                    format!("{}{}", option.name, if option.rules.is_empty() { ": nothing happens." } else { ":" }),
                ));
                self.rules(&option.rules, depth + 2, sentences);
            }
            self.rules(rule.inner(), depth + 1, sentences);
            sentences.extend((goes_on && rule.ends()).then(|| (depth + 1, "End the feature.".into())));
        }
    }

    fn selection(&self, cells: &Selection) -> String {
        let mut words = match (cells.among, &cells.symbols) {
            (Among::Cells, None) => "for each cell".into(),
            (Among::Cells, Some(symbols)) => format!("for each cell of {}", self.symbols(symbols, "or")),
            (Among::Reels, _) => "for each reel".into(),
            (Among::Neighbours, _) => "for each cell beside it".into(),
            (Among::Connected, _) => "for it, and each cell that is joined to it by cells".into(),
            (Among::Wins(rule), _) => format!("for each win by {}", self.slot.win_rules[rule].name),
        };
        words.extend(cells.test.iter().map(|test| format!(" where {}", self.test(test))));
        words.extend(cells.pick.iter().map(|count| format!(", of which {} are picked at random", self.amount(count))));
        words.extend(cells.order.iter().map(|key| format!(", in rising order of {}", self.amount(key))));
        words.extend(cells.limit.iter().map(|count| format!(", but only the first {}", self.amount(count))));
        words.extend(
            cells.choice.iter().map(|choice| format!(", but only the one that the player chooses ({})", choice.name)),
        );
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
            Becomes::Symbol(symbol) => format!("turn it into {}", self.symbol_in(symbol)),
            Becomes::Drawn(table) => format!("turn it into {}", weighted(table, |&symbol| self.symbol(symbol))),
        });
        let sets = [
            ("set its value to", &change.value),
            ("make it count as this many symbols:", &change.size),
            ("mark its position with", &change.mark),
            ("move it to reel", &change.to_reel),
            ("move it to row", &change.to_row),
        ];
        let sets =
            sets.into_iter().filter_map(|(verb, formula)| Some(format!("{verb} {}", self.amount(formula.as_ref()?))));
        let cover = change.cover.iter().map(|[reels, rows]| {
            format!(
                "make it the top left of a giant of {} by {}",
                self.so_many(reels, "reel"),
                self.so_many(rows, "row")
            )
        });
        let step = change
            .to_neighbour
            .iter()
            .map(|test| format!("move it to a random cell beside it where {}", self.test(test)));
        becomes
            .chain(sets)
            .chain(cover)
            .chain(step)
            .chain(change.keep.then(|| "keep it for the next spin".into()))
            .collect()
    }

    /// Returns the phrase for an action. `goes_on` says that a choice or nested rules follow, in which case the caller
    /// describes those, and the rule's `end` after them.
    fn action(&self, action: &Action, goes_on: bool) -> Option<String> {
        let (slot, names) = (self.slot, &self.stage.var_names);
        let assignments = |stage: &Stage, values: &[(usize, Formula)], sign: &str| {
            let phrase = |(var, formula): &(usize, Formula)| {
                let value =
                    if stage.symbol_vars.contains(var) { self.symbol_in(formula) } else { self.amount(formula) };
                format!("{} {sign} {value}", stage.var_names[*var])
            };
            listed(values.iter().map(phrase), "and")
        };
        Some(match action {
            Action::Draw(var, table, _) if slot.tables[*table].only().is_some() => {
                format!("set {} to {}", names[*var], self.table(*table))
            }
            Action::Draw(var, table, _) => format!("draw {} from {}", names[*var], self.table(*table)),
            Action::Take(take) => {
                format!("take {} without replacement from {}", names[take.var], self.table(take.table))
            }
            Action::Set(sets) => format!("set {}", assignments(self.stage, sets, "to")),
            Action::Change(change) => listed(self.change(change), "and"),
            Action::Nudge(stops) => match stops.expr.as_number().filter(|stops| stops.is_negative()) {
                Some(up) => format!("move its strip up by {}", counted(-up.floor(), "stop")),
                None => format!("move its strip down by {}", self.so_many(stops, "stop")),
            },
            Action::Hold(vars) if vars.start < slot.state.len() => {
                "hold it for the next spin, even if that is in the next round".into()
            }
            Action::Hold(_) => "hold it for the next spin".into(),
            Action::Stake(bets) => format!("stake {}", self.so_many(bets, "bet")),
            Action::Pay(Pay { amount, label, .. }) => {
                let amount =
                    if amount.expr.as_number().is_some() { self.so_many(amount, "bet") } else { self.amount(amount) };
                let label = label.map(|label| format!(", as {}", slot.labels[usize::from(label)]));
                format!("pay {amount}{}", label.unwrap_or_default())
            }
            Action::AddSpins(spins) => format!("add {}", self.so_many(spins, "spin")),
            Action::Respins(count) => format!("set the respins to {}", self.amount(count)),
            Action::Play(call) if slot.stages[call.stage].jackpot.is_some() => {
                format!("award the {} jackpot", slot.stages[call.stage].name)
            }
            Action::Play(Call { stage, spins, with, returns, .. }) => {
                let (stage, mut words) = (&slot.stages[*stage], format!("play {}", slot.stages[*stage].name));
                words.extend(spins.iter().map(|spins| format!(" for {}", self.so_many(spins, "spin"))));
                words.extend((!with.is_empty()).then(|| format!(", with {}", assignments(stage, with, "="))));
                let returned = returns
                    .iter()
                    .map(|&(var, source)| format!("{} to its last {}", names[var], stage.var_names[source]));
                words.extend((!returns.is_empty()).then(|| format!(", and set {}", listed(returned, "and"))));
                words
            }
            Action::Choose(choice) => format!("the player chooses ({})", choice.name),
            Action::End if !goes_on => "end the feature".into(),
            Action::Do(_) | Action::End => return None,
        })
    }
}
