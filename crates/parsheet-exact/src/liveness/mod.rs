//! Finds what the rules can still read at each point. States that agree in that are merged, which keeps them few.
//!
//! A variable or a count is *live* if a later formula may read it. As in a compiler, each list of rules is analyzed
//! backwards: `live before = read by the rule ∪ (live after − surely overwritten by the rule)`.

mod inputs;

pub(crate) use inputs::*;

use crate::odds::{Groups, Interner};
use crate::support;
use crate::value_loops::ValueLoop;
use crate::variables::{has_one_spin, is_scratch};
use parsheet_model::limits::{REELS, ROWS};
use parsheet_model::{
    Action, Call, Expr, Formula, Grid, HoldStage, Over, Reading, Rule, Slot, Stage, StageId, Symbol, nested,
};
use parsheet_play::{BLANK, Cells};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The analysis of a whole slot: its probes, and the inputs of every stage.
pub(crate) struct Liveness<'a> {
    pub slot: &'a Slot,
    /// The stages that are out of reach, which need nothing of their callers.
    left_out: Vec<StageId>,
    pub measures: Interner<WinMeasure>,
    pub probes: Interner<Probe>,
    /// The probe for each count that a formula names.
    pub named: FxHashMap<CountKey, ProbeId>,
    /// For each reel, the most rows that a formula of any stage may name.
    rows: Vec<u8>,
    stages: Vec<Option<StageInputs>>,
}

impl<'a> Liveness<'a> {
    pub fn new(slot: &'a Slot, left_out: Vec<StageId>) -> Liveness<'a> {
        let stages = vec![None; slot.stages.len()];
        let rows = (0..REELS)
            .filter_map(|reel| {
                slot.stages
                    .iter()
                    .filter(|stage| reel < stage.grid.reels())
                    .map(|stage| stage.grid.most_rows(reel))
                    .max()
            })
            .collect();
        let (measures, probes, named) = Default::default();
        let mut liveness = Liveness { slot, left_out, measures, probes, named, rows, stages };
        (0..slot.stages.len()).for_each(|stage| liveness.analyze(stage));
        // The probes of each `given` are added here, so that `of_formula` finds all that it needs.
        let entries = slot.modes.iter().flat_map(|mode| &mode.entries.entries);
        entries
            .filter_map(|entry| entry.given.as_ref())
            .for_each(|given| given.expr.parts().for_each(|part| liveness.intern(part)));
        liveness
    }

    pub fn stage(&self, stage: StageId) -> &StageInputs {
        self.stages[stage].as_ref().expect("every stage is analyzed")
    }

    pub fn probe(&self, id: ProbeId) -> &Probe {
        &self.probes[id as usize]
    }

    /// Returns what a visit reads of its caller's board. `spins` is `None` where they aren't known ahead.
    pub fn of_visit(&self, id: StageId, spins: Option<u32>) -> BoardInputs {
        let (stage, of_stage) = (&self.slot.stages[id], self.stage(id));
        if self.left_out.contains(&id) {
            return BoardInputs::default();
        }
        let mut inputs = of_stage.start.before.board.clone();
        if stage.as_spin().is_some()
            && (spins.is_none_or(|spins| spins == 0) || nested(&stage.start).any(|rule| rule.ends()))
        {
            inputs.extend(&of_stage.finish.before.board);
        }
        // Hits and landed symbols refer to the stage's own spin, so the caller isn't asked for them.
        inputs.cells |= inputs.of_wins.iter().any(|&measure| matches!(self.measures[measure], WinMeasure::Sum(..)));
        inputs.of_wins.clear();
        inputs.probes.retain(|&probe| !self.probe(probe).landed);
        inputs
    }

    pub fn of_formula(&self, formula: &Formula) -> Live {
        self.of_parts(formula.expr.parts())
    }

    /// Returns the probes that one part of an expression may read.
    pub fn probes_of(&self, part: &Expr) -> impl Iterator<Item = ProbeId> + use<'_> {
        self.places(part).into_iter().filter_map(|place| self.named.get(&place).copied())
    }

    /// Returns the probe that a part of an expression is, if it is sure to be that one.
    pub fn fixed_probe(&self, part: &Expr) -> Option<ProbeId> {
        let is_fixed =
            part.operands().iter().all(|place| place.as_number().and_then(|place| place.as_whole()).is_some());
        self.probes_of(part).next().filter(|_| is_fixed)
    }

    fn of_parts<'e>(&self, parts: impl Iterator<Item = &'e Expr>) -> Live {
        let mut live = Live::default();
        for part in parts {
            live.board.probes.extend(self.probes_of(part));
            live.board.of_wins.extend(WinMeasure::of(part).and_then(|measure| self.measures.get_index_of(&measure)));
            match *part {
                Expr::Var(var) => _ = live.vars.insert(var),
                Expr::Total(symbol) => _ = live.board.totals.insert(symbol),
                Expr::Win => live.board.win = true,
                Expr::Sum(Over::Cells, _) => live.board.cells = true,
                Expr::Drops => live.board.drops = true,
                _ => {}
            }
        }
        live
    }

    /// Lists the counts that one part of an expression may read. A reel or row that isn't a constant may be any.
    fn places(&self, part: &Expr) -> Vec<CountKey> {
        let choices = |place: &Expr, count: usize| {
            let fixed = place.as_number().map(|place| (place.floor() as usize).wrapping_sub(1));
            (0..count).filter(move |&index| fixed.is_none_or(|fixed| fixed == index))
        };
        let rows = &self.rows;
        match part {
            Expr::Count(symbol) => vec![(*symbol, None, None, false)],
            Expr::Reading(Reading::Landed(symbol)) => vec![(*symbol, None, None, true)],
            Expr::CountOnReel(symbol, reel) => {
                choices(reel, rows.len()).map(|reel| (*symbol, Some(reel), None, false)).collect()
            }
            Expr::Shows(symbol, cell) => choices(&cell[0], rows.len())
                .flat_map(|reel| {
                    choices(&cell[1], rows[reel].into()).map(move |row| (*symbol, Some(reel), Some(row), false))
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    fn add_probe(&mut self, symbols: impl IntoIterator<Item = Symbol>, cells: Cells) -> ProbeId {
        self.probes.insert_full(Probe { symbols: symbols.into_iter().collect(), cells, landed: false }).0 as ProbeId
    }

    /// Adds a probe for each count that this part of an expression may read.
    fn intern(&mut self, part: &Expr) {
        self.measures.extend(WinMeasure::of(part));
        for place @ (symbol, on_reel, in_row, landed) in self.places(part) {
            let mut cells = Cells::default();
            let chosen =
                |&(reel, row): &(usize, usize)| on_reel.unwrap_or(reel) == reel && in_row.unwrap_or(row) == row;
            let all = (0..REELS).flat_map(|reel| (0..ROWS).map(move |row| (reel, row)));
            all.filter(chosen).for_each(|(reel, row)| cells.insert(reel, row));
            let probe = self.probes.insert_full(Probe { symbols: [symbol].into(), cells, landed }).0 as ProbeId;
            self.named.insert(place, probe);
        }
    }

    /// Works out the inputs of a stage, after those of the stages that it plays.
    fn analyze(&mut self, id: StageId) {
        let stage = &self.slot.stages[id];
        if self.stages[id].is_some() {
            return;
        }
        stage.calls().for_each(|call| self.analyze(call.stage));
        let cascade = stage.as_spin().and_then(|spin| spin.cascade.as_ref());
        let of_boards = cascade.and_then(|cascade| cascade.board_multiplier.as_ref());
        let of_stage = stage.as_spin().and_then(|spin| spin.final_multiplier.as_ref());
        let final_multipliers =
            cascade.and_then(|cascade| cascade.final_multiplier.as_ref()).into_iter().chain(of_stage);
        let is_of_boards = |formula: &&Formula| of_boards.is_some_and(|of_boards| std::ptr::eq(of_boards, *formula));
        let of_keys = stage.formulas_of_keys().into_iter().filter(|formula| !is_of_boards(formula));
        let formulas = stage.formulas();
        formulas.clone().flat_map(|formula| formula.expr.parts()).for_each(|part| self.intern(part));
        if stage.as_hold().is_some() {
            stage.rules().filter_map(ValueLoop::of).flat_map(ValueLoop::counts).for_each(|count| self.intern(&count));
        }

        // A variable that holds a symbol is read wherever that symbol is, and the state wherever a stage is played.
        let uses_state = support::uses_state(self.slot, id);
        let always: BTreeSet<usize> =
            (0..self.slot.state.len()).filter(|_| uses_state).chain(stage.symbol_vars.iter().copied()).collect();
        let at_end = Live { board: BoardInputs::default(), vars: always.clone() };
        let finish = self.of_list(&stage.finish, at_end.clone(), &at_end, &always);
        let landing_rules = || nested(stage.as_spin().map_or(&[][..], |spin| &spin.on_land));
        let on_land = || landing_rules().flat_map(Rule::formulas).chain(of_boards);
        // A variable that `on_land` may leave as it is must be known to it too.
        let of_landing =
            on_land().flat_map(|formula| self.of_formula(formula).vars).chain(landing_rules().flat_map(Rule::assigned));
        let on_land_vars: BTreeSet<usize> = of_landing
            .chain(stage.symbol_vars.iter().copied())
            .filter(|&var| !is_scratch(self.slot, id, var))
            .collect();
        let on_land = (on_land_vars, on_land().any(|formula| formula.expr.parts().any(|part| *part == Expr::Spin)));
        let mut of_spin = Live { board: BoardInputs::default(), vars: &always | &on_land.0 };
        let mut before_spin;
        of_keys.for_each(|formula| of_spin.extend(&self.of_formula(formula)));
        // What a spin reads is live at the end of the spin before it, so go round until nothing is added.
        let mut after = finish.before.clone();
        let (mut hold, has_one_spin) = (HoldInputs::default(), has_one_spin(self.slot, id));
        let each_spin = loop {
            let each_spin = self.of_list(&stage.each_spin, after.clone(), &finish.before, &always);
            of_spin.extend(&each_spin.before);
            let known = after.clone();
            let at_spin = Live { board: BoardInputs::default(), vars: of_spin.vars.clone() };
            before_spin = self.of_list(&stage.before_spin, at_spin, &at_end, &always);
            after.vars.extend(&before_spin.before.vars);
            if let Some(rules) = stage.as_hold() {
                hold = self.of_hold(rules, &stage.grid, &of_spin.board);
                after.board.extend(&of_spin.board);
                after.board.probes.extend(hold.from_caller.iter().map(|&(own, _)| own));
            }
            if after == known || has_one_spin {
                break each_spin;
            }
        };
        let mut entering = Live { board: BoardInputs::default(), vars: after.vars };
        entering.board.probes.extend(hold.from_caller.iter().map(|&(_, of_caller)| of_caller));
        entering.board.totals.extend(&hold.totals);
        let on_end = if stage.as_hold().is_some() { &entering } else { &finish.before };
        let mut start = self.of_list(&stage.start, entering.clone(), on_end, &always);
        // A visit of no spins finishes on its caller's board. `of_visit` asks the caller for that only where needed.
        start.keep_live(&Live { board: finish.before.board.clone(), vars: BTreeSet::new() });
        start.before.board.cells |= stage.as_hold().is_some();
        self.stages[id] = Some(StageInputs {
            last_distinct_spin: formulas.map(|formula| last_distinct_spin(&formula.expr)).max().unwrap_or(0),
            final_multiplier_totals: final_multipliers.flat_map(|last| self.of_formula(last).board.totals).collect(),
            spin_vars: before_spin.before.vars.clone(),
            before_spin,
            on_land,
            uses_state,
            spin: of_spin.board,
            start,
            each_spin,
            finish,
            hold,
        });
    }

    /// Works backwards from what is live after the last rule, or after an `end`.
    fn of_list(&self, rules: &[Rule], mut live: Live, on_end: &Live, always: &BTreeSet<usize>) -> ListInputs {
        let mut inputs = Vec::new();
        for rule in rules.iter().rev() {
            if nested([rule]).any(|rule| rule.ends()) {
                live.extend(on_end);
            }
            let after = live.clone();
            let of_call = |rule: &Rule| {
                rule.play()
                    .map(|call| self.of_visit(call.stage, spins_ahead(call, &self.slot.stages)))
                    .unwrap_or_default()
            };
            let call = of_call(rule);
            let of = |formulas: &mut dyn Iterator<Item = &Formula>| {
                formulas.fold(Live::default(), |mut live, formula| {
                    live.extend(&self.of_formula(formula));
                    live
                })
            };
            let gates = rule.when.iter().count() + rule.chance.iter().count();
            let (when, mut actions) = (of(&mut rule.formulas().take(gates)), of(&mut rule.formulas().skip(gates)));
            actions.vars.extend(nested([rule]).flat_map(|rule| rule.takes()).flat_map(|take| take.gone.clone()));
            let when_totals = when.board.totals.iter().copied().collect();
            if is_compound(rule) {
                // Nothing is forgotten inside it, and the player who chooses has seen every value.
                live.extend(&actions);
                live.extend(&of(&mut nested([rule]).flat_map(Rule::formulas)));
                nested([rule]).for_each(|rule| live.board.extend(&of_call(rule)));
                live.board.cells |= nested([rule]).any(|rule| rule.cells.is_some());
                let of_loops: Vec<Expr> =
                    nested([rule]).filter_map(ValueLoop::of).flat_map(ValueLoop::counts).collect();
                live.extend(&self.of_parts(of_loops.iter()));
                let lists = rule.lists().map(|list| self.of_list(list, live.clone(), &live, always)).collect();
                let sees_all = rule.play().is_some() || nested([rule]).any(|rule| rule.choice().is_some());
                let action_totals = if sees_all { &live } else { &actions }.board.totals.iter().copied().collect();
                inputs.push(RuleInputs { when_totals, action_totals, call, after, inside: live.clone(), lists });
                continue;
            } else if gates == 0 {
                rule.sets().iter().for_each(|(var, _)| _ = live.vars.remove(var));
            }
            live.extend(&actions);
            let drawn: Vec<usize> =
                rule.drawn().map(|draw| draw.0).chain(rule.takes().map(|take| take.taken)).collect();
            live.vars.retain(|var| !drawn.contains(var) || gates > 0 && after.vars.contains(var));
            let draws = rule.actions.iter().filter(|action| matches!(action, Action::Draw(..)));
            live.extend(&of(&mut draws.flat_map(Action::formulas)));
            live.vars.extend(always);
            live.extend(&when);
            live.board.extend(&call);
            // A total that both the callee and a later rule read must be the same for both.
            let shared = call.totals.intersection(&after.board.totals);
            let action_totals = actions.board.totals.iter().chain(shared).copied().collect();
            inputs.push(RuleInputs { when_totals, action_totals, call, after, ..RuleInputs::default() });
        }
        inputs.reverse();
        ListInputs { before: live, rules: inputs }
    }

    /// Splits the grid into zones, and pairs each probe of the held board with one of the caller's board.
    fn of_hold(&mut self, rules: &HoldStage, grid: &Grid, inputs: &BoardInputs) -> HoldInputs {
        let mut alike: Groups<Vec<u8>, Cells> = Groups::default();
        for (reel, row) in
            (0..grid.reels()).flat_map(|reel| (0..grid.most_rows(reel).into()).map(move |row| (reel, row)))
        {
            let tables = rules.lands.0.iter().map(|(_, landing)| landing.of_cell[reel][row]);
            let areas = inputs.probes.iter().map(|&probe| self.probe(probe).cells.contains(reel, row).into());
            alike.entry(tables.chain(areas).collect()).or_default().insert(reel, row);
        }
        let (symbols, varies) = (0..self.slot.symbols.len() as Symbol, !grid.is_fixed());
        let zones: Vec<Zone> = (alike.into_values())
            .map(|cells| Zone {
                cells,
                held: self.add_probe(symbols.clone().filter(|symbol| !rules.passing.contains(symbol)), cells),
                size: varies.then(|| self.add_probe(symbols.clone().chain([BLANK]), cells)),
            })
            .collect();
        let mut own = inputs.probes.clone();
        own.extend(zones.iter().flat_map(|zone| zone.size.into_iter().chain([zone.held])));
        let from_caller = own.into_iter().map(|own| {
            let Probe { symbols, cells, landed } = self.probe(own).clone();
            let is_size = symbols.contains(&BLANK);
            (
                own,
                self.add_probe(
                    symbols.into_iter().filter(|symbol| is_size || !landed && rules.hold.contains(symbol)),
                    cells,
                ),
            )
        });
        let totals = inputs.totals.iter().copied().filter(|symbol| rules.hold.contains(symbol)).collect();
        HoldInputs { from_caller: from_caller.collect(), zones, totals }
    }
}

/// Says whether a rule repeats, goes over cells, offers a choice or holds other rules.
pub(crate) fn is_compound(rule: &Rule) -> bool {
    rule.loops() || rule.choice().is_some() || !rule.inner().is_empty()
}

/// Returns the number of spins that a call awards, if that is a constant.
fn spins_ahead(call: &Call, stages: &[Stage]) -> Option<u32> {
    call.spins.as_ref().map_or(Some(stages[call.stage].spins), |spins| Some(spins.expr.as_number()?.floor() as u32))
}

/// Returns the spin from which an expression doesn't change with `spin`.
///
/// `nth(spin, …)`, and a comparison or `min` with a constant, stop changing. Any other use is taken never to stop.
fn last_distinct_spin(expr: &Expr) -> u32 {
    let of_all = |operands: &[Expr]| operands.iter().map(last_distinct_spin).max().unwrap_or(0);
    let past = |limit: &parsheet_model::Ratio| limit.floor().saturating_add(1).clamp(1, u32::MAX.into()) as u32;
    match (expr, expr.operands()) {
        (Expr::Spin, _) => u32::MAX,
        (Expr::Nth(_), [Expr::Spin, entries @ ..]) => of_all(entries).max(entries.len() as u32),
        (Expr::Compare(..) | Expr::Min(_), [Expr::Spin, Expr::Number(limit)] | [Expr::Number(limit), Expr::Spin]) => {
            past(limit)
        }
        (_, operands) => of_all(operands),
    }
}
