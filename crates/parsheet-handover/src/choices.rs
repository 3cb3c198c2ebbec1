//! A slot's choices by their names, as vectors and books hold them and as a server's log gives them.

use crate::given::{ChoiceName, Choices};
use crate::mode_setup::ModeSetup;
use parsheet_model::{BLANK, Becomes, Reel, Symbol, Weights};
use parsheet_play::{Chance, Site};

/// A choice that was made, as its site and the entry that was chosen. A choice whose odds vary has no site.
pub(super) type Pick = (Option<Site>, u64);

/// Returns whether a draw is recorded as a choice. A table of one entry is no choice, but a spin lists every stop.
#[inline]
pub(super) fn is_choice(site: Site, weights: &Weights) -> bool {
    weights.as_slice().len() > 1 || matches!(site, Site::Stop { .. } | Site::Top { .. })
}

pub(super) fn kind_of(site: Option<Site>) -> &'static str {
    match site {
        Some(Site::Entry) => "entry",
        Some(Site::ReelSet { .. }) => "reel_sets",
        Some(Site::Height { .. }) => "heights",
        Some(Site::Stop { .. } | Site::Top { .. }) => "stops",
        Some(Site::Cell { .. }) => "cells",
        Some(Site::Reveal { .. }) => "reveals",
        Some(Site::Value { .. }) => "values",
        Some(Site::Land { .. }) => "lands",
        Some(Site::Draw { .. }) => "draws",
        Some(Site::Chance { .. }) => "chances",
        Some(Site::Become { .. }) => "becomes",
        None => "others",
        Some(Site::Decision) => "decisions",
    }
}

impl<'a> ModeSetup<'a> {
    pub(super) fn name(&self, (site, entry): Pick) -> Option<ChoiceName<'a>> {
        let (slot, at) = (self.slot, entry as usize);
        let symbol =
            |symbol: Symbol| if symbol == BLANK { ChoiceName::Blank } else { ChoiceName::Text(slot.name(symbol)) };
        let Some(site) = site else { return Some(ChoiceName::Whole(entry)) };
        Some(match site {
            Site::Entry | Site::Stop { .. } | Site::Top { .. } => ChoiceName::Whole(entry + 1),
            Site::ReelSet { stage } => {
                ChoiceName::Text(&slot.reel_sets[slot.stages[stage].as_spin()?.reels.entries[at]].name)
            }
            Site::Height { stage, reel } => {
                ChoiceName::Whole(slot.stages[stage].grid.heights[usize::from(reel)].entries[at].into())
            }
            Site::Cell { set, reel, .. } => match &slot.reel_sets[set].reels[usize::from(reel)] {
                Reel::Cells(table) => symbol(table.entries[at]),
                Reel::Strip(_) => return None,
            },
            Site::Reveal { stage, modifier } => match &slot.stages[stage].as_spin()?.modifiers[modifier] {
                parsheet_model::Modifier::Reveal { becomes, .. } => symbol(becomes.entries[at]),
                _ => return None,
            },
            Site::Value { table, .. } | Site::Draw { table, .. } => match slot.tables[table].entries[at] {
                value if slot.symbol_tables.contains(&table) => symbol(value.amount.floor() as Symbol),
                parsheet_model::Value { label: Some(label), .. } => ChoiceName::Text(&slot.labels[usize::from(label)]),
                value => value
                    .amount
                    .as_whole()
                    .and_then(|whole| whole.try_into().ok())
                    .map_or(ChoiceName::Number(value.amount.to_f64()), ChoiceName::Whole),
            },
            Site::Decision => return None,
            Site::Chance { .. } => ChoiceName::Flag(entry == 0),
            Site::Become { stage, at: place } => {
                let mut changes = slot.stages[stage].rules().filter_map(|rule| rule.change());
                let change = changes.find(|change| change.span.start == place)?;
                if let Some(Becomes::Drawn(table)) = &change.becomes { symbol(table.entries[at]) } else { return None }
            }
            Site::Land { stage, step, table, .. } => symbol(
                slot.stages[stage].as_hold()?.lands.at(step.into())?.tables[usize::from(table)].entries[at]
                    .unwrap_or(BLANK),
            ),
        })
    }

    /// Names the picks and lists them by kind. The stops of one spin are grouped into one list. Decisions are
    /// left out, since only the rules know their names.
    pub(super) fn choices(&self, picks: &[Pick]) -> Choices<'a> {
        let (mut choices, mut latest) = (Choices::new(), usize::MAX);
        for &pick in picks.iter().filter(|pick| pick.0 != Some(Site::Decision)) {
            let list = choices.entry(kind_of(pick.0)).or_default();
            let reel = match pick.0 {
                Some(Site::Stop { reel, .. }) => reel.into(),
                Some(Site::Top { .. }) => usize::MAX - 1,
                _ => {
                    list.extend(self.name(pick));
                    continue;
                }
            };
            match list.last_mut() {
                Some(ChoiceName::List(stops)) if latest < reel => stops.push(pick.1 + 1),
                _ => list.push(ChoiceName::List(vec![pick.1 + 1])),
            }
            latest = reel;
        }
        choices
    }
}

/// A source of chance that repeats the picks of a round that has been played already.
pub(super) struct ReplayChance<'p>(pub std::slice::Iter<'p, Pick>);

impl Chance for ReplayChance<'_> {
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        if is_choice(site, weights) { self.below(0) as usize } else { 0 }
    }

    fn below(&mut self, _: u64) -> u64 {
        self.0.next().map_or(0, |pick| pick.1)
    }

    fn among(&mut self, _: &[u64]) -> usize {
        self.below(0) as usize
    }

    fn decide(&mut self, _: usize) -> Option<usize> {
        self.0.as_slice().first().is_some_and(|pick| pick.0 == Some(Site::Decision)).then(|| self.below(0) as usize)
    }

    fn retries(&self) -> bool {
        false
    }
}
