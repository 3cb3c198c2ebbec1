//! The words in which a round is asked for, such as `cap` or `retriggers >= 2 and win > 100`.

use crate::mode_setup::ModeSetup;
use crate::nearness::{Fact, Want};
use parsheet_analysis::usage;
use parsheet_model::{Fault, Ratio, did_you_mean, nearest_name};

const HELP: &str = "join with `and` any of: `cap`, a stage, a label, or a comparison of `win`, `drops`, `retriggers`, `spins`, `spins(stage)`, `visits(stage)` or `hits(label)` with a number";

/// Returns the numbers that stand in this comparison to `value`. With `is_count`, only whole ones are meant.
pub(crate) fn range(comparison: &str, value: f64, is_count: bool) -> Option<std::ops::RangeInclusive<f64>> {
    let (above, below) =
        if is_count { (value.floor() + 1.0, value.ceil() - 1.0) } else { (value.next_up(), value.next_down()) };
    Some(match comparison {
        ">=" => value..=f64::INFINITY,
        ">" => above..=f64::INFINITY,
        "<=" => f64::NEG_INFINITY..=value,
        "<" => f64::NEG_INFINITY..=below,
        "=" | "==" => value..=value,
        _ => return None,
    })
}

impl ModeSetup<'_> {
    /// Parses a condition into its terms, all of which must hold.
    pub(super) fn wants(&self, condition: &str) -> Result<Vec<Want>, Fault> {
        condition.split(" and ").map(|term| self.want(term.trim())).collect()
    }

    fn want(&self, term: &str) -> Result<Want, Fault> {
        let Some(at) = term.find(['<', '>', '=']) else {
            return match (term, self.slot.max_win) {
                ("cap" | "max_win", Some(cap)) => Ok(Want { fact: Fact::Win, range: cap.to_f64()..=f64::INFINITY }),
                ("cap" | "max_win", None) => Err(usage("the model has no cap", "ask for a win, as in `win >= 1000`")),
                ("win", _) => Ok(Want { fact: Fact::Win, range: f64::MIN_POSITIVE..=f64::INFINITY }),
                _ => self.fact(term).map(Want::some),
            };
        };
        let (fact, number) = (self.fact(term[..at].trim())?, term[at..].trim_start_matches(['<', '>', '=']));
        let unreadable = || usage(format!("cannot read the condition `{term}`"), HELP);
        let value = Ratio::parse(number).ok_or_else(unreadable)?.to_f64();
        let range = range(&term[at..term.len() - number.len()], value, fact != Fact::Win).ok_or_else(unreadable)?;
        Ok(Want { fact, range })
    }

    fn fact(&self, text: &str) -> Result<Fact, Fault> {
        let (stages, labels) = (
            || self.slot.stages.iter().map(|stage| stage.name.as_str()),
            || self.slot.labels.iter().map(String::as_str),
        );
        let stage = |name: &str| {
            stages()
                .position(|known| known == name)
                .ok_or_else(|| usage(format!("the model has no stage `{name}`"), did_you_mean(name, stages())))
        };
        let label = |name: &str| {
            labels()
                .position(|known| known == name)
                .ok_or_else(|| usage(format!("the model has no label `{name}`"), did_you_mean(name, labels())))
        };
        Ok(match text.strip_suffix(')').and_then(|call| call.split_once('(')).unwrap_or((text, "")) {
            ("win", "") => Fact::Win,
            ("drops", "") => Fact::Drops,
            ("retriggers", "") => Fact::Retriggers,
            ("spins", "") => Fact::Spins(None),
            ("spins", name) => Fact::Spins(Some(stage(name)?)),
            ("visits", name) => Fact::Visits(stage(name)?),
            ("hits", name) => Fact::Hits(label(name)? as u16),
            _ => match (label(text), stage(text)) {
                (Ok(label), _) => Fact::Hits(label as u16),
                (_, Ok(stage)) => Fact::Visits(stage),
                _ => {
                    let names = || stages().chain(labels()).chain(["cap", "win", "drops", "retriggers"]);
                    let help = nearest_name(text, names()).map_or(HELP.into(), |_| did_you_mean(text, names()));
                    return Err(usage(format!("cannot read the condition `{text}`"), help));
                }
            },
        })
    }
}
