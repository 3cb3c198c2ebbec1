//! Runs a stage's rules: it tests their conditions, and carries out their actions in a fixed order.

mod cells;
mod effects;
mod selection;
mod shares;
mod strips;

pub use selection::sorted_by;
pub use shares::{Shares, Without, shares};

use crate::cells::Cell;
use crate::env::FoundWin;
use crate::round::{EarlyEnd, Flow};
use crate::{Board, BoardChange, BoardSnapshot, Chance, Env, Observer, Offer, Round, Site, Visit};
use parsheet_model::{
    Action, Among, Call, Choice, Diagnostic, Fault, Formula, Pay, Rule, RuleChance, Slot, Take, limits,
};
use smallvec::SmallVec;

/// Whoever runs the rules, and sees to those actions that reach beyond the visit's variables and its board.
pub(crate) trait RuleRunner<'a> {
    fn slot(&self) -> &'a Slot;
    fn round(&self) -> &Round;
    /// Returns the count of the turns of `repeat`, `while` and `for`, which has a limit.
    fn turns(&mut self) -> &mut u32;
    /// Carries out a `pay`.
    fn pay_rule(&mut self, _: &Pay, _: &Target, _: &mut impl Observer) -> Flow {
        Ok(())
    }
    /// Carries out a `stake`.
    fn stake(&mut self, _: &Formula, _: &Target, _: &mut impl Observer) -> Flow {
        Ok(())
    }
    /// Carries out a `play`.
    fn play_stage(&mut self, _: &Call, _: &mut Target, _: &mut impl Chance, _: &mut impl Observer) -> Flow {
        Ok(())
    }

    #[inline]
    fn env<'e>(&'e self, at: &'e Target) -> Env<'e>
    where
        'a: 'e,
    {
        Env { cell: at.cell, win: at.win, ..Env::new(self.slot(), self.round(), at.visit, at.board) }
    }
}

/// The visit, board, cell and win that rules read and change.
pub(crate) struct Target<'v> {
    pub visit: &'v mut Visit,
    pub board: &'v mut Board,
    pub cell: Cell,
    pub win: Option<&'v FoundWin>,
}

impl<'v> Target<'v> {
    #[inline]
    pub fn new(visit: &'v mut Visit, board: &'v mut Board) -> Target<'v> {
        Target { visit, board, cell: (0, 0), win: None }
    }
}

/// Runs the rules before and inside a spin, which have no actions that reach beyond the visit.
struct WithinSpin<'a> {
    slot: &'a Slot,
    round: &'a Round,
    turns: u32,
}

impl<'a> RuleRunner<'a> for WithinSpin<'a> {
    fn slot(&self) -> &'a Slot {
        self.slot
    }

    fn round(&self) -> &Round {
        self.round
    }

    fn turns(&mut self) -> &mut u32 {
        &mut self.turns
    }
}

/// Runs `before_spin`, `on_land`, `on_win`, `on_drop` or `on_settle`.
pub fn run_within_spin(
    slot: &Slot,
    round: &Round,
    rules: &[Rule],
    visit: &mut Visit,
    board: &mut Board,
    chance: &mut impl Chance,
    observer: &mut impl Observer,
) -> Result<(), Fault> {
    let mut runner = WithinSpin { slot, round, turns: 0 };
    match run(&mut runner, rules, &mut Target::new(visit, board), chance, observer) {
        Err(EarlyEnd::Fault(fault)) => Err(fault),
        Ok(_) | Err(EarlyEnd::Over) => Ok(()),
    }
}

/// Runs a list of rules in order, and says whether an `end` was met.
#[inline]
pub(crate) fn run<'a>(
    runner: &mut impl RuleRunner<'a>,
    rules: &[Rule],
    at: &mut Target,
    chance: &mut impl Chance,
    observer: &mut impl Observer,
) -> Flow<bool> {
    for rule in rules {
        let env = runner.env(at);
        observer.rule(at.visit.stage, rule, &env);
        if rule.when.as_ref().map_or(Ok(true), |when| when.holds(&env))? && fire(runner, rule, at, chance, observer)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Runs a rule whose `when` holds, if its `chance` does too. Says whether an `end` was met.
#[inline(never)]
fn fire<'a>(
    runner: &mut impl RuleRunner<'a>,
    rule: &Rule,
    at: &mut Target,
    chance: &mut impl Chance,
    observer: &mut impl Observer,
) -> Flow<bool> {
    let env = runner.env(at);
    if !rule.chance.as_ref().map_or(Ok(true), |rule_chance| chance_holds(rule_chance, &env, chance))? {
        return Ok(false);
    }
    observer.fires(at.visit.stage, rule);
    if !rule.loops() {
        return act(runner, rule, at, chance, observer);
    }
    let Some(selection) = &rule.cells else {
        let mut left = rule.repeat.as_ref().map_or(Ok(u32::MAX), |times| times.count_of("repeats", &env))?;
        while left > 0 && rule.repeat_while.as_ref().map_or(Ok(true), |test| test.holds(&runner.env(at)))? {
            if turn(runner, rule, at, chance, observer)? {
                return Ok(true);
            }
            left -= 1;
        }
        return Ok(false);
    };
    let (outer_cell, outer_moves, mut ended) = (at.cell, at.visit.latest.moves.len(), false);
    if let Among::Wins(win_rule) = selection.among {
        let found = env.wins(win_rule).ok_or_else(|| Diagnostic::overflow(rule.span))?;
        for index in selection::wins(selection, &found, env, chance, observer)? {
            let mut at = Target { visit: at.visit, board: at.board, cell: outer_cell, win: Some(&found[index]) };
            ended = ended || turn(runner, rule, &mut at, chance, observer)?;
        }
    } else {
        for cell in selection::cells(selection, env, chance, observer)? {
            at.cell = cell;
            ended = ended || turn(runner, rule, at, chance, observer)?;
        }
    }
    at.cell = outer_cell;
    cells::make_moves(at, outer_moves);
    observer.board(BoardChange::Changed, BoardSnapshot { visit: at.visit, board: at.board, from_reels: false });
    Ok(ended)
}

/// Carries out one turn of a `repeat`, a `while` or a `for`, and says whether an `end` was met.
#[inline]
fn turn<'a>(
    runner: &mut impl RuleRunner<'a>,
    rule: &Rule,
    at: &mut Target,
    chance: &mut impl Chance,
    observer: &mut impl Observer,
) -> Flow<bool> {
    *runner.turns() += 1;
    if *runner.turns() > limits::TURNS {
        return Err(rule.runs_too_often().into());
    }
    act(runner, rule, at, chance, observer)
}

fn chance_holds(rule_chance: &RuleChance, env: &Env, chance: &mut impl Chance) -> Result<bool, Fault> {
    let site = Site::Chance { stage: env.visit.stage, at: rule_chance.formula.span.start };
    let taken = match &rule_chance.weights {
        Some(weights) => chance.pick(site, weights),
        None => {
            let odds = rule_chance.formula.probability(env)?;
            chance.among_at(site, &[odds.numerator() as u64, (odds.denominator() - odds.numerator()) as u64])
        }
    };
    Ok(taken == 0)
}

/// Carries out a rule's actions once, and says whether an `end` was met.
fn act<'a>(
    runner: &mut impl RuleRunner<'a>,
    rule: &Rule,
    at: &mut Target,
    chance: &mut impl Chance,
    observer: &mut impl Observer,
) -> Flow<bool> {
    let (slot, mut ended) = (runner.slot(), false);
    observer.acts(rule);
    for action in &rule.actions {
        let env = runner.env(at);
        match action {
            &Action::Draw(var, table, _) => {
                let (site, values) = (Site::Draw { stage: at.visit.stage, table }, &slot.tables[table]);
                at.visit.vars[var] = values.entries[env.pick(site, &values.weights, chance)?];
            }
            Action::Take(deck) => take(slot, deck, at.visit, chance)?,
            Action::Set(sets) => {
                env.values(sets)?.into_iter().for_each(|(var, value)| at.visit.vars[var] = value.into())
            }
            Action::Change(change) => cells::Changes::read(change, env, chance)?.write(at),
            Action::Nudge(stops) => strips::nudge(slot, stops.stops(&env)?, at, chance),
            Action::Hold(vars) => strips::hold(vars, at),
            Action::Stake(bets) => runner.stake(bets, at, observer)?,
            Action::Pay(pay) => runner.pay_rule(pay, at, observer)?,
            Action::AddSpins(spins) => at.visit.spins_left = at.visit.spins_left.saturating_add(spins.spins(&env)?),
            Action::Respins(respins) => at.visit.spins_left = respins.spins(&env)?,
            Action::Play(call) => runner.play_stage(call, at, chance, observer)?,
            Action::Choose(choice) => {
                let chosen = choose(choice, &env, chance, observer)?;
                ended = run(runner, chosen, at, chance, observer)?;
            }
            Action::Do(rules) => ended = run(runner, rules, at, chance, observer)?,
            Action::End => (at.visit.ended, ended) = (true, true),
        }
        if ended {
            break;
        }
    }
    Ok(ended)
}

fn take(slot: &Slot, take: &Take, visit: &mut Visit, chance: &mut impl Chance) -> Result<(), Fault> {
    let left: SmallVec<[u64; 16]> = take.left(slot, &visit.vars)?.collect();
    let entry = chance.among_at(Site::Draw { stage: visit.stage, table: take.table }, &left);
    take.remove(slot, entry, &mut visit.vars);
    Ok(())
}

fn choose<'r>(
    choice: &'r Choice,
    env: &Env,
    chance: &mut impl Chance,
    observer: &mut impl Observer,
) -> Result<&'r [Rule], Fault> {
    let offer = Offer {
        choice: &choice.name,
        options: choice.options.len(),
        name: &|option| choice.options[option].name.clone(),
    };
    let option = selection::decide(&offer, || choice.by_strategy(env), chance, observer)?;
    Ok(&choice.options[option].rules)
}
