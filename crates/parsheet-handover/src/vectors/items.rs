//! The pays, rules, stages and labels that a slot's vectors are to have between them.

use crate::mode_setup::ModeSetup;
use crate::nearness::{Fact, Want};
use crate::trace::{Step, Trace};

/// Something to cover, with its name.
pub(super) type CoverItem = (String, Vec<Want>);

impl ModeSetup<'_> {
    /// Lists everything that the mode's vectors should cover.
    pub(super) fn items(&self) -> Vec<CoverItem> {
        let (slot, mut items) = (self.slot, Vec::new());
        let win = |range| vec![Want { fact: Fact::Win, range }];
        let is_natural = self.mode.entries.entries.iter().all(|entry| entry.given.is_none() && entry.stage == 0);
        items.extend(is_natural.then(|| ("no win".into(), win(0.0..=0.0))));
        for id in slot.stages_of(&self.mode) {
            let stage = &slot.stages[id];
            items.push((format!("stage {}", stage.name), vec![Want::some(Fact::Visits(id))]));
            for (paid, _) in
                stage.as_spin().into_iter().flat_map(|spin| &spin.wins).flat_map(|&rule| slot.combinations(rule))
            {
                items.push((
                    format!("{} {} by {}", paid.count, slot.combination_name(paid), slot.win_rules[paid.rule].name),
                    vec![Want::some(Fact::Wins(paid))],
                ));
            }
            for (place, (_, line)) in self.rules[id].iter().enumerate() {
                items.push((
                    format!("rule {} of {}, on line {line}", place + 1, stage.name),
                    vec![Want::some(Fact::Firings(id, place))],
                ));
            }
            if stage.as_spin().is_some_and(|spin| spin.cascade.is_some()) {
                items.push((
                    "a chain of three drops".into(),
                    vec![Want { fact: Fact::Drops, range: 3.0..=f64::INFINITY }],
                ));
            }
        }
        // A bought mode may scale its prizes, so each mode has the labels and the cap for itself.
        let of_mode = if self.name == slot.modes[0].name { String::new() } else { format!(", in mode {}", self.name) };
        items.extend(slot.labels_of(&self.mode).into_iter().map(|label| {
            (format!("label {}{of_mode}", slot.labels[usize::from(label)]), vec![Want::some(Fact::Hits(label))])
        }));
        items.extend(slot.max_win.map(|cap| (format!("the cap{of_mode}"), win(cap.to_f64()..=f64::INFINITY))));
        items
    }

    pub(super) fn has(&self, round: &Trace, want: &Want) -> bool {
        let is_it = |step: &Step| match (want.fact, step) {
            (Fact::Visits(stage), Step::Visit { id, .. }) => stage == *id,
            (Fact::Wins(paid), Step::Win { source, .. }) => paid == source.0,
            (Fact::Firings(stage, place), Step::Rule { rule, .. }) => std::ptr::eq(self.rules[stage][place].0, *rule),
            (Fact::Hits(label), Step::Pay { labels, .. }) => labels.contains(&&*self.slot.labels[usize::from(label)]),
            (Fact::Drops, Step::Win { source: (_, Some(drop)), .. }) => want.range.contains(&(*drop).into()),
            _ => false,
        };
        if want.fact == Fact::Win { want.range.contains(&round.win) } else { round.steps.iter().any(is_it) }
    }
}
