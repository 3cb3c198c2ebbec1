//! The rules of a stage, each with its actions in the order in which they take effect.

use super::formulas::StageWriter;
use super::present;
use parsheet_model::{Action, Among, Becomes, Call, Change, Choice, Formula, Rule, Selection};
use serde_json::{Map, Value, json};

impl StageWriter<'_> {
    pub fn rules(self, rules: &[Rule]) -> Value {
        rules.iter().map(|rule| self.rule(rule)).collect()
    }

    fn rule(self, Rule { span: _, when, chance, repeat, repeat_while, cells, actions }: &Rule) -> Value {
        present(json!({
            "when": self.formula(when),
            "chance": self.formula(chance.as_ref().map(|chance| &chance.formula)),
            "repeat": self.formula(repeat),
            "while": self.formula(repeat_while),
            "for": cells.as_ref().map(|selection| self.selection(selection)),
            "actions": actions.iter().map(|action| present(self.action(action))).collect::<Value>(),
        }))
    }

    fn selection(self, Selection { among, symbols, test, pick, order, limit, choice }: &Selection) -> Value {
        let (among, rule) = match *among {
            Among::Cells => ("cells", None),
            Among::Reels => ("reels", None),
            Among::Neighbours => ("neighbours", None),
            Among::Connected => ("connected", None),
            Among::Wins(rule) => ("wins", Some(&self.slot.win_rules[rule].name)),
        };
        present(json!({
            "among": among,
            "win_rule": rule,
            "symbols": symbols.as_ref().map(|symbols| self.symbols(symbols)),
            "where": self.formula(test),
            "pick": self.formula(pick),
            "order": self.formula(order),
            "limit": self.formula(limit),
            "choose": choice.as_ref().map(|choice| &choice.name),
        }))
    }

    /// Writes assignments to the variables of `owner`, which may be another stage.
    fn assignments(self, owner: StageWriter, values: &[(usize, Formula)]) -> Map<String, Value> {
        values.iter().map(|(var, value)| (owner.var(*var), self.formula(value))).collect()
    }

    fn action(self, action: &Action) -> Value {
        match action {
            Action::Draw(var, table, _) => json!({"do": "draw", "var": self.var(*var), "table": self.values(*table)}),
            Action::Take(take) => {
                json!({"do": "take", "var": self.var(take.var), "table": self.values(take.table), "deck": take.gone.start, "taken": self.var(take.taken)})
            }
            Action::Set(sets) => json!({"do": "set", "values": self.assignments(self, sets)}),
            Action::Change(change) => self.change(change),
            Action::Nudge(stops) => json!({"do": "nudge", "amount": self.formula(stops)}),
            Action::Hold(vars) => {
                json!({"do": "hold", "vars": vars.clone().map(|var| self.var(var)).collect::<Value>()})
            }
            Action::Stake(bets) => json!({"do": "stake", "amount": self.formula(bets)}),
            Action::Pay(pay) => {
                json!({"do": "pay", "amount": self.formula(&pay.amount), "label": pay.label.map(|label| &self.slot.labels[usize::from(label)])})
            }
            Action::AddSpins(spins) => json!({"do": "add_spins", "amount": self.formula(spins)}),
            Action::Respins(respins) => json!({"do": "respins", "amount": self.formula(respins)}),
            Action::Play(Call { span: _, stage, spins, with, returns }) => {
                let called = StageWriter { stage: &self.slot.stages[*stage], ..self };
                let returns: Map<String, Value> =
                    returns.iter().map(|&(own, theirs)| (self.var(own), called.var(theirs).into())).collect();
                json!({"do": "play", "stage": called.stage.name, "spins": self.formula(spins), "with": self.assignments(called, with), "returns": returns})
            }
            Action::Choose(Choice { name, span: _, options, policy: _ }) => {
                let options: Value = options
                    .iter()
                    .map(|option| json!({"name": option.name, "rules": self.rules(&option.rules)}))
                    .collect();
                json!({"do": "choose", "choice": name, "options": options})
            }
            Action::Do(rules) => json!({"do": "rules", "rules": self.rules(rules)}),
            Action::End => json!({"do": "end"}),
        }
    }

    fn change(
        self,
        Change { span: _, becomes, value, builds_on_value, size, cover, mark, to_reel, to_row, to_neighbour, keep }: &Change,
    ) -> Value {
        let (symbol, table) = match becomes {
            Some(Becomes::Symbol(symbol)) => (self.formula(symbol), Value::Null),
            Some(Becomes::Drawn(table)) => (Value::Null, self.table(table, |&symbol| self.symbol(symbol))),
            None => (Value::Null, Value::Null),
        };
        json!({
            "do": "change",
            "become": symbol,
            "table": table,
            "value": self.formula(value),
            "keeps_label": builds_on_value.then_some(true),
            "size": self.formula(size),
            "cover": cover.as_ref().map(|sides| sides.each_ref().map(|side| self.formula(side))),
            "mark": self.formula(mark),
            "to_reel": self.formula(to_reel),
            "to_row": self.formula(to_row),
            "to_neighbour": self.formula(to_neighbour),
            "keep": keep.then_some(true),
        })
    }
}
