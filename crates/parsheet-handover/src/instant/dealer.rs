//! A dealer that takes the choices that are given, draws the others, and writes all of them down.

use crate::frequencies::Frequencies;
use crate::given::{ChoiceName, Choices, Given, OF_INSTANT_GAMES, number_in};
use parsheet_model::{Ratio, Rounding};
use parsheet_play::Uniform;
use parsheet_play::instant::{DrawKind, InstantDealer, InstantStep};
use rust_decimal::Decimal;
use serde_json::Value;

/// A crash point that no rule rounds is written with so many places, which a number in JSON holds exactly.
const POINT_PLACES: u32 = 8;

pub(super) struct LoggedDealer<'d> {
    pub given: &'d mut Given,
    pub random: &'d mut dyn Uniform,
    /// Where the given draws are counted, if they are.
    pub frequencies: Option<&'d mut Frequencies>,
    pub choices: Choices<'static>,
    pub steps: Vec<InstantStep>,
}

impl LoggedDealer<'_> {
    fn take<T>(&mut self, kind: DrawKind, find: impl Fn(&Value) -> Option<T>) -> Option<T> {
        self.given.take(OF_INSTANT_GAMES[kind as usize], String::new, find)
    }

    /// Returns where to count the latest draw, if it was given. What the player chooses is never counted.
    fn counter(&mut self, kind: DrawKind) -> Option<&mut Frequencies> {
        let is_chosen = matches!(kind, DrawKind::Picks | DrawKind::Turned | DrawKind::Buttons);
        self.frequencies.as_deref_mut().filter(|_| self.given.is_on_track() && !is_chosen)
    }

    fn write(&mut self, kind: DrawKind, name: ChoiceName<'static>) {
        self.choices.entry(OF_INSTANT_GAMES[kind as usize]).or_default().push(name);
    }
}

impl InstantDealer for LoggedDealer<'_> {
    fn one_of(&mut self, kind: DrawKind, bound: u64, taken: u128) -> u64 {
        let first = u64::from(kind != DrawKind::Roll);
        let is_free = |&number: &u64| number < bound && (taken == 0 || taken >> number & 1 == 0);
        let given = self.take(kind, |name| name.as_u64()?.checked_sub(first).filter(is_free));
        let number = given.unwrap_or_else(|| self.random.one_of(kind, bound, taken));
        // A log may sort the balls of a round. They spread less than independent draws do, so they can count as such.
        if let Some(frequencies) = self.counter(kind) {
            frequencies.count_uniform(
                &format!("the `{}`", OF_INSTANT_GAMES[kind as usize]),
                bound,
                number,
                Some(first),
            );
        }
        self.write(kind, ChoiceName::Whole(number + first));
        number
    }

    fn pick(&mut self, kind: DrawKind, bound: u64, taken: u128) -> u64 {
        self.one_of(kind, bound, taken)
    }

    fn happens(&mut self, kind: DrawKind, chance: Ratio) -> bool {
        let is_possible = |&happens: &bool| chance != if happens { Ratio::ZERO } else { Ratio::ONE };
        let read = |name: &Value| if kind == DrawKind::Bounces { Some(name == "R") } else { name.as_bool() };
        let happens =
            self.take(kind, |name| read(name).filter(is_possible)).unwrap_or_else(|| self.random.happens(kind, chance));
        if let Some(frequencies) = self.counter(kind) {
            let (name, names) = (
                OF_INSTANT_GAMES[kind as usize],
                if kind == DrawKind::Bounces { ["R", "L"] } else { ["true", "false"] },
            );
            let weights = [chance.numerator(), chance.denominator() - chance.numerator()].map(|weight| weight as u64);
            frequencies.count(
                format!("the `{name}`, at a chance of {chance}"),
                || names.map(String::from).into(),
                &weights,
                (!happens).into(),
            );
        }
        let side = ChoiceName::Text(if happens { "R" } else { "L" });
        self.write(kind, if kind == DrawKind::Bounces { side } else { ChoiceName::Flag(happens) });
        happens
    }

    fn crash_point(&mut self, pays_back: Decimal, rounding: Option<Rounding>) -> Decimal {
        let is_as_shown = |point: &Decimal| rounding.is_none_or(|rounding| rounding.of(*point) == *point);
        let given = self.take(DrawKind::Point, |name| number_in(name)?.to_string().parse().ok().filter(is_as_shown));
        let point = given
            .unwrap_or_else(|| self.random.crash_point(pays_back, rounding.or(Some(Rounding::Down(POINT_PLACES)))));
        if let Some(frequencies) = self.counter(DrawKind::Point) {
            count_point(frequencies, point, pays_back, rounding);
        }
        self.write(DrawKind::Point, ChoiceName::Number(point.to_string().parse().unwrap_or(f64::MAX)));
        point
    }

    fn show(&mut self, step: impl FnOnce() -> InstantStep) {
        self.steps.push(step());
    }
}

/// Counts a crash point by its range. A server may show any point below 1 as 1, so the first range ends above that.
fn count_point(frequencies: &mut Frequencies, point: Decimal, pays_back: Decimal, rounding: Option<Rounding>) {
    let edges = [11, 15, 20, 30, 50, 100, 200, 1000, 10_000].map(|tenths| Decimal::new(tenths, 1).normalize());
    let edges: Vec<Decimal> =
        edges.into_iter().filter(|&edge| rounding.is_none_or(|rounding| rounding.of(edge) == edge)).collect();
    let half = if let Some(Rounding::Nearest(places)) = rounding { Decimal::new(5, places + 1) } else { Decimal::ZERO };
    let reaching = |edge: &Decimal| {
        u64::try_from((pays_back / (edge - half)).min(Decimal::ONE) * Decimal::from(1u64 << 50)).unwrap_or(0)
    };
    let from_each: Vec<u64> = [1 << 50].into_iter().chain(edges.iter().map(reaching)).chain([0]).collect();
    let weights: Vec<u64> = from_each.windows(2).map(|pair| pair[0] - pair[1]).collect();
    let names =
        || [format!("under {}", edges[0])].into_iter().chain(edges.iter().map(|edge| format!("from {edge}"))).collect();
    let name = format!("the `point`, at a return of {}", pays_back.normalize());
    frequencies.count(name, names, &weights, edges.partition_point(|&edge| edge <= point));
}
