//! The rounds of an instant game that are shown, and those that are listed as vectors.

use super::{InstantSetup, Variety};
use crate::find::HowFound;
use crate::given::Given;
use crate::trace::{Step, Trace};
use parsheet_analysis::usage;
use parsheet_model::{Fault, InstantKind, Ratio};
use parsheet_play::instant::InstantStep;

const NATURAL_ROUNDS: usize = 100_000;
/// Of a Hi-Lo strategy's wins, so many of the lowest and of the highest get a vector.
const MOST_WINS: usize = 5;
const HELP: &str = "join with `and` any of: `cap`, `win`, or a comparison of `win` with a number";

type Offer<'o> = dyn FnMut(Trace, Vec<String>, bool) -> Result<(), Fault> + 'o;

impl<'a> InstantSetup<'a> {
    /// Parses a condition on a round's win.
    fn test_of_win(&self, condition: &str) -> Result<impl Fn(f64) -> bool + use<>, Fault> {
        let range = |term: &str| match (term.trim(), self.game.max_win) {
            ("cap" | "max_win", Some(cap)) => Ok(cap.to_f64()..=f64::INFINITY),
            ("cap" | "max_win", None) => Err(usage("the model has no cap", "ask for a win, as in `win >= 1000`")),
            ("win", _) => Ok(f64::MIN_POSITIVE..=f64::INFINITY),
            (term, _) => {
                let comparison = term.strip_prefix("win").unwrap_or_default().trim();
                let number = comparison.trim_start_matches(['<', '>', '=']);
                let range = Ratio::parse(number).and_then(|value| {
                    crate::condition::range(&comparison[..comparison.len() - number.len()], value.to_f64(), false)
                });
                range.ok_or_else(|| usage(format!("cannot read the condition `{term}`"), HELP))
            }
        };
        let ranges: Vec<_> = condition.split(" and ").map(range).collect::<Result<_, _>>()?;
        Ok(move |win: f64| ranges.iter().all(|range| range.contains(&win)))
    }

    /// Returns up to `count` rounds that meet the condition. Natural ones come first.
    pub fn find(&self, count: usize, condition: Option<&str>) -> Result<Vec<(HowFound, Trace<'a>)>, Fault> {
        let test = condition.map(|condition| self.test_of_win(condition)).transpose()?;
        let holds = |win: f64| test.as_ref().is_none_or(|test| test(win));
        let (mut player, mut rng, mut rounds) = (self.player(), self.rng(0), Vec::new());
        for _ in 0..NATURAL_ROUNDS {
            let round = self.play(&mut player, &mut Given::default(), &mut rng)?;
            rounds.extend(holds(round.win).then_some((HowFound::ByPlay, round)));
            if rounds.len() == count {
                return Ok(rounds);
            }
        }
        let cases = self.cases()?;
        for case in cases.iter().filter(|case| holds(case.win.to_f64().value())).cycle().take(count - rounds.len()) {
            let mut given = self.choices_for(case, Variety::Any, &mut rng)?;
            rounds.push((HowFound::BySearch, self.play(&mut player, &mut given, &mut rng)?));
        }
        Ok(rounds)
    }

    /// Offers natural rounds, and then the rounds of the cases. Each comes with the names of what it covers, and with
    /// whether it is wanted even so. The first `extra` natural ones are.
    pub fn vectors(&self, extra: u64, offer: &mut Offer) -> Result<(), Fault> {
        let (mut player, mut rng) = (self.player(), self.rng(1));
        let is_hilo = matches!(self.game.kind, InstantKind::HiLo(..));
        for number in 0..extra.max(if is_hilo { 20_000 } else { 0 }) {
            let round = self.play(&mut player, &mut Given::default(), &mut rng)?;
            let calls: Vec<String> = round.steps.iter().filter_map(call_name).collect();
            offer(round, calls, number < extra)?;
        }
        let cases = if is_hilo { self.cases().unwrap_or_default() } else { self.cases()? };
        let kept_at_ends = match self.game.kind {
            InstantKind::HiLo(..) => MOST_WINS,
            InstantKind::Ladders(_) => 2,
            _ => usize::MAX,
        };
        for (place, case) in
            cases.iter().enumerate().filter(|(place, _)| *place.min(&(cases.len() - 1 - place)) < kept_at_ends)
        {
            let mut ends = Vec::new();
            for variety in [Variety::Lowest, Variety::Highest] {
                let mut rng = self.rng(2 + place as u64);
                ends.push(self.play(&mut player, &mut self.choices_for(case, variety, &mut rng)?, &mut rng)?);
            }
            ends.dedup_by(|one, other| one.choices == other.choices);
            let sides = if ends.len() > 1 { [", low end", ", high end"] } else { ["", ""] };
            for (round, side) in ends.into_iter().zip(sides) {
                offer(round, vec![format!("{}: {}{side}", self.name, case.name)], false)?;
            }
        }
        Ok(())
    }
}

/// Names a Hi-Lo call by its card, its button, and whether the next card is lower, the same or higher.
fn call_name(step: &Step) -> Option<String> {
    let Step::Instant(InstantStep::Call { card, button, next, .. }) = step else { return None };
    let side = ["a lower card", "the same rank", "a higher card"][(next.cmp(card) as i8 + 1) as usize];
    Some(format!("{button} on {card}, then {side}"))
}
