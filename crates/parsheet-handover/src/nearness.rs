//! What a round has done, and how near it came to something that it hasn't.

use crate::mode_setup::ModeSetup;
use parsheet_model::{Combination, LabelId, Ratio, Rule, Shape, StageId, Symbol, Winner};
use parsheet_play::plain::{Award, Spin};
use parsheet_play::{Board, BoardChange, BoardSnapshot, Env, Multipliers, Observer, Round};

/// Something that a round has a number of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fact {
    /// The round's win, in bets.
    Win,
    /// The drops of the round's longest cascade.
    Drops,
    Retriggers,
    /// The spins of one stage, or of all stages.
    Spins(Option<StageId>),
    Visits(StageId),
    Hits(LabelId),
    /// The times that this combination won.
    Wins(Combination),
    /// The times that a rule fired. The rule is given by its stage and its place among that stage's rules.
    Firings(StageId, usize),
}

/// A fact, and the values of it that are wanted.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Want {
    pub fact: Fact,
    pub range: std::ops::RangeInclusive<f64>,
}

impl Want {
    /// Makes the want that the fact happens at least once.
    pub fn some(fact: Fact) -> Want {
        Want { fact, range: 1.0..=f64::INFINITY }
    }
}

/// Wants that must all hold, with the rules that lead to them.
pub(super) struct Aim<'a> {
    setup: &'a ModeSetup<'a>,
    wants: Vec<Want>,
    /// The rules that lead to a want. Each comes with the index of its want, and with how many more rules must fire
    /// after it.
    leads: Vec<(&'a Rule, usize, u32)>,
}

impl<'a> Aim<'a> {
    pub fn new(setup: &'a ModeSetup, wants: Vec<Want>) -> Aim<'a> {
        let (slot, mut leads) = (setup.slot, Vec::new());
        for (index, want) in wants.iter().enumerate() {
            let causes = |id: StageId, place: usize, rule: &Rule| match want.fact {
                Fact::Retriggers => rule.add_spins().is_some(),
                Fact::Spins(Some(stage)) | Fact::Visits(stage) => rule.play().is_some_and(|call| call.stage == stage),
                Fact::Hits(label) => slot.labels_of_rule(&slot.stages[id], rule).contains(&label),
                Fact::Wins(paid) => rule
                    .play()
                    .and_then(|call| slot.stages[call.stage].as_spin())
                    .is_some_and(|spin| spin.wins.contains(&paid.rule)),
                Fact::Firings(stage, at) => stage == id && at == place,
                Fact::Win | Fact::Drops | Fact::Spins(None) => false,
            };
            let rules = || {
                let stages = setup.rules.iter().enumerate();
                stages.flat_map(|(id, rules)| rules.iter().enumerate().map(move |(place, rule)| (id, place, rule.0)))
            };
            let mut found: Vec<(StageId, &Rule, u32)> = rules()
                .filter(|&(id, place, rule)| causes(id, place, rule))
                .map(|(id, _, rule)| (id, rule, 0))
                .collect();
            let mut next = 0;
            while let Some(&(stage, inner, calls)) = found.get(next) {
                let leads_there = |rule: &Rule| {
                    rule.play().is_some_and(|call| call.stage == stage)
                        || rule.lists().flatten().any(|own| std::ptr::eq(own, inner))
                };
                let more: Vec<_> = rules()
                    .filter(|(.., rule)| leads_there(rule) && found.iter().all(|known| !std::ptr::eq(known.1, *rule)))
                    .collect();
                found.extend(more.into_iter().map(|(id, _, rule)| (id, rule, calls + 1)));
                next += 1;
            }
            leads.extend(found.into_iter().map(|(_, rule, calls)| (rule, index, calls)));
        }
        Aim { setup, wants, leads }
    }

    pub fn tracker(&self) -> AimTracker<'_> {
        AimTracker {
            aim: self,
            seen: self.wants.iter().map(|_| WantProgress::default()).collect(),
            before_tries: Vec::new(),
        }
    }
}

/// What a round has done towards one want.
#[derive(Clone, Default)]
struct WantProgress {
    count: f64,
    /// How near the best of the rules that lead to the want came to firing, from 0 to 1.
    by_rules: f64,
    /// How much of the wanted win the best board had, from 0 to 1.
    by_boards: f64,
}

/// An observer that measures how far one round is from an aim.
pub(super) struct AimTracker<'a> {
    aim: &'a Aim<'a>,
    seen: smallvec::SmallVec<[WantProgress; 2]>,
    /// What had been seen when each try at a `min_win` that is in progress started.
    before_tries: Vec<smallvec::SmallVec<[WantProgress; 2]>>,
}

impl AimTracker<'_> {
    fn count(&mut self, such: impl Fn(Fact) -> bool) {
        let wants = self.aim.wants.iter().zip(&mut self.seen);
        wants.filter(|(want, _)| such(want.fact)).for_each(|(_, seen)| seen.count += 1.0);
    }

    /// Returns the round's distance from the aim, which is 0 if every want holds.
    ///
    /// The distances of the wants add up. A win that falls short is off by the missing share of the wanted win. A count
    /// that falls short is off by the missing number, less up to 0.9 for near misses. A value that is too high is off
    /// by `excess / (1 + value)`.
    pub fn distance(&self, round: &Round) -> f64 {
        let of_want = |(want, seen): (&Want, &WantProgress)| {
            let value = match want.fact {
                Fact::Win => self.aim.setup.win(round),
                Fact::Hits(label) => round.labels[usize::from(label)].1.into(),
                Fact::Visits(stage) => round.stages[stage].1.into(),
                _ => seen.count,
            };
            match (want.range.start() - value, value - want.range.end()) {
                (short, _) if short > 0.0 && want.fact == Fact::Win => short / want.range.start(),
                (short, _) if short > 0.0 => {
                    short * (1.0 - (0.4 * seen.by_rules + 0.5 * seen.by_boards) / short.max(1.0))
                }
                (_, over) if over > 0.0 => over / (1.0 + value),
                _ => 0.0,
            }
        };
        self.aim.wants.iter().zip(&self.seen).map(of_want).sum()
    }
}

impl Observer for AimTracker<'_> {
    fn try_starts(&mut self, _: StageId) {
        self.before_tries.push(self.seen.clone());
    }

    fn try_ends(&mut self, _: StageId, is_kept: bool) {
        if let Some(before) = self.before_tries.pop().filter(|_| !is_kept) {
            self.seen = before;
        }
    }

    fn spin_ends(&mut self, stage: StageId, spin: &Spin, _: &Multipliers) {
        self.count(|fact| fact == Fact::Spins(None) || fact == Fact::Spins(Some(stage)));
        let chains = self.aim.wants.iter().zip(&mut self.seen).filter(|(want, _)| want.fact == Fact::Drops);
        chains.for_each(|(_, seen)| seen.count = seen.count.max(spin.drops.into()));
    }

    fn board(&mut self, how: BoardChange, view: BoardSnapshot) {
        if how == BoardChange::Respun {
            self.count(|fact| fact == Fact::Spins(None) || fact == Fact::Spins(Some(view.visit.stage)));
        }
        let slot = self.aim.setup.slot;
        for (want, seen) in self.aim.wants.iter().zip(&mut self.seen) {
            if let (Fact::Wins(paid), Some(spin)) = (want.fact, slot.stages[view.visit.stage].as_spin())
                && spin.wins.contains(&paid.rule)
            {
                seen.by_boards = seen.by_boards.max(likeness(&slot.win_rules[paid.rule], paid, view.board));
            }
        }
    }

    fn award(&mut self, rule: usize, _: Option<u32>, award: &Award) {
        self.count(|fact| fact == Fact::Wins(Combination { rule, winner: award.winner, count: award.step }));
    }

    fn rule(&mut self, _: StageId, rule: &Rule, env: &Env) {
        for &(_, want, calls) in self.aim.leads.iter().filter(|lead| std::ptr::eq(lead.0, rule)) {
            let short = rule.when.as_ref().map_or(0.0, |when| parsheet_analysis::shortfall(&when.expr, true, env));
            // Once the want has been counted, a rule that fires says nothing of how near the next time was.
            let seen = &mut self.seen[want];
            if short > 0.0 || seen.count == 0.0 {
                seen.by_rules = seen.by_rules.max(1.0 / (1.0 + f64::from(calls) + short / (1.0 + short)));
            }
        }
    }

    fn fires(&mut self, stage: StageId, rule: &Rule) {
        let rules = &self.aim.setup.rules;
        self.count(|fact| match fact {
            Fact::Firings(id, place) => id == stage && std::ptr::eq(rules[id][place].0, rule),
            fact => fact == Fact::Retriggers && rule.add_spins().is_some(),
        });
    }

    fn pays(&mut self, _: StageId, _: Ratio, shares: &[(LabelId, Ratio)]) {
        self.count(|fact| shares.iter().any(|share| fact == Fact::Hits(share.0)));
    }
}

/// Returns how much of this win the board has, from 0 to 1.
fn likeness(rule: &parsheet_model::WinRule, paid: Combination, board: &Board) -> f64 {
    let count = paid.count as usize;
    let place =
        |at: usize| if rule.direction() == Some(parsheet_model::Direction::Right) { board.reels - 1 - at } else { at };
    let found = match (&rule.shape, paid.winner) {
        (Shape::Lines { lines, combos, .. }, winner) => {
            let fits = |reel: usize, shown: Symbol| match winner {
                Winner::Symbol(symbol) => shown == symbol,
                Winner::Combo(combo) => {
                    combos[combo].orders[0][reel].as_ref().is_none_or(|symbols| symbols.contains(&shown))
                }
            };
            let on_line = |line: &Vec<u8>| {
                let reels = (0..count.min(board.reels)).map(place);
                reels.filter(|&reel| fits(reel, board.symbols[reel][usize::from(line[reel])])).count()
            };
            lines.iter().map(on_line).max().unwrap_or(0)
        }
        (Shape::Ways { .. }, Winner::Symbol(symbol)) => {
            (0..count.min(board.reels)).filter(|&at| board.count_on_reel(symbol, place(at)) > 0).count()
        }
        (Shape::Cluster, Winner::Symbol(symbol)) => {
            let shows = |reel: usize, row: usize| {
                reel < board.reels && board.rows(reel).contains(&row) && board.symbols[reel][row] == symbol
            };
            board.cells_of(symbol).filter(|&(reel, row)| shows(reel + 1, row) || shows(reel, row + 1)).count() + 1
        }
        (_, Winner::Symbol(symbol)) => board.count(symbol) as usize,
        _ => 0,
    };
    found.min(count) as f64 / count as f64
}
