//! The names of a slot's tables and of their entries.

use crate::given::ChoiceName;
use crate::mode_setup::ModeSetup;
use parsheet_play::Site;

/// Names the table of a site, and each of its `entries`. If it `is_own`, the table is the mode's alone.
pub(super) fn of_site(setup: &ModeSetup, site: Option<Site>, entries: usize, is_own: bool) -> (String, Vec<String>) {
    let slot = setup.slot;
    let Some(site) = site else {
        return ("the random picks of cells".into(), vec!["picked".into(), "passed over".into()]);
    };
    let line = |stage: usize, at: u32| {
        let has = |rule: &parsheet_model::Rule| {
            rule.chance.as_ref().is_some_and(|chance| chance.formula.span.start == at)
                || rule.change().is_some_and(|change| change.span.start == at)
        };
        setup.rules[stage].iter().find(|(rule, _)| has(rule)).map_or(0, |(_, line)| *line)
    };
    let (table, stage) = match site {
        Site::Entry | Site::Decision => ("the entries".into(), None),
        Site::ReelSet { stage } => ("the choice of reel set".into(), Some(stage)),
        Site::Height { stage, reel } => (format!("the height of reel {}", reel + 1), Some(stage)),
        Site::Stop { stage, set, reel } => {
            (format!("the stops of reel {} of {}", reel + 1, slot.reel_sets[set].name), Some(stage))
        }
        Site::Cell { stage, set, reel } => {
            (format!("the cells of reel {} of {}", reel + 1, slot.reel_sets[set].name), Some(stage))
        }
        Site::Top { stage, set } => (format!("the stops of the top reel of {}", slot.reel_sets[set].name), Some(stage)),
        Site::Reveal { stage, modifier } => (format!("what modifier {} reveals", modifier + 1), Some(stage)),
        Site::Value { stage, table, .. } => {
            let symbols =
                (0..slot.symbols.len() as u8).filter(|&symbol| slot.tables_of(symbol).any(|own| own == table));
            (
                format!("the values of {}", symbols.map(|symbol| slot.name(symbol)).collect::<Vec<_>>().join(", ")),
                Some(stage),
            )
        }
        Site::Draw { stage, table } => {
            let (var, _) = slot.stages[stage].drawn().find(|(_, own)| *own == table).unwrap_or_default();
            (format!("the draw of `{}`", slot.stages[stage].var_names.get(var).map_or("", String::as_str)), Some(stage))
        }
        Site::Chance { stage, at } => (format!("the chance on line {}", line(stage, at)), Some(stage)),
        Site::Become { stage, at } => (format!("the `become` on line {}", line(stage, at)), Some(stage)),
        Site::Land { stage, step, table, .. } => {
            let lands = slot.stages[stage].as_hold().map(|hold| &hold.lands);
            let held =
                lands.filter(|lands| lands.0.len() > 1).map_or(String::new(), |_| format!(" with {step} or more held"));
            let has_several =
                lands.and_then(|lands| lands.at(step.into())).is_some_and(|landing| landing.tables.len() > 1);
            let which = if has_several { format!(", table {}", table + 1) } else { String::new() };
            (format!("what lands{held}{which}"), Some(stage))
        }
    };
    let stage = stage.map_or(String::new(), |stage| format!(", in stage {}", slot.stages[stage].name));
    let mode = if is_own { format!(", in mode {}", setup.name) } else { String::new() };
    let entry = |entry: usize| match setup.name((Some(site), entry as u64)) {
        Some(ChoiceName::Text(name)) => name.into(),
        Some(ChoiceName::Blank) | None => "blank".into(),
        Some(name) => serde_json::json!(name).to_string(),
    };
    (table + &stage + &mode, (0..entries).map(entry).collect())
}
