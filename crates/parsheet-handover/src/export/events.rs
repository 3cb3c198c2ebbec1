//! Turning a round's steps into a book's events, with its amounts cut at the cap.

use super::book::{Event, EventKind, Meta, MultipliedWin, MultiplierCell, MultiplierCells, Position, Prize, Tile, Win};
use crate::trace::{BoardChange, Step, Trace, TraceCell};
use parsheet_model::{Expr, Reel, Shape, Slot, StageId, Symbol};

/// The wins, in bets, at which the win levels 1 to 9 start, for a spin and for a feature. Level 10 is the cap.
const SPIN_LEVELS: [f64; 9] = [0.0, 0.1, 1.0, 2.0, 5.0, 15.0, 30.0, 50.0, 100.0];
const FEATURE_LEVELS: [f64; 9] = [0.0, 1.0, 5.0, 10.0, 20.0, 50.0, 100.0, 500.0, 2000.0];

/// For each symbol, whether it is wild, whether it is a scatter, and whether its value is a multiplier.
pub(super) struct Roles(Vec<[bool; 3]>);

impl Roles {
    pub fn of(slot: &Slot) -> Roles {
        let (scatters, finals) = (
            parsheet_analysis::scatters(slot),
            slot.stages.iter().filter_map(|stage| stage.as_spin()).flat_map(|spin| spin.multipliers()),
        );
        let of_symbol = |symbol: Symbol| {
            let is_wild = slot.win_rules.iter().any(|rule| rule.wild(symbol).is_some());
            [
                is_wild,
                scatters.contains(&symbol),
                is_wild
                    || slot.win_rules.iter().any(|rule| rule.value_wilds().any(|multiplier| multiplier == symbol))
                    || finals.clone().flat_map(|formula| formula.expr.parts()).any(|part| *part == Expr::Total(symbol)),
            ]
        };
        Roles((0..slot.symbols.len() as Symbol).map(of_symbol).collect())
    }
}

struct EventWriter<'a> {
    slot: &'a Slot,
    roles: &'a Roles,
    events: Vec<Event<'a>>,
    /// The visits in progress. Each has its stage, whether it is shown as free spins, the round's win before it, and
    /// its board.
    visits: Vec<(StageId, bool, f64, &'a [Vec<TraceCell<'a>>])>,
    /// The round's win so far, in bets.
    total: f64,
    /// The current cascade's win so far, in bets.
    chain: f64,
    multiplier: f64,
    /// The multiplier that the current cascade's final board puts on its win.
    final_multiplier: f64,
    /// The respins of hold and win since its counter was last full, and the full counter.
    respins: (u32, u32),
    /// The cells that the condition of the latest rule counted.
    trigger: Vec<Position>,
}

fn positions(cells: &[(usize, usize)]) -> Vec<Position> {
    cells.iter().map(|&(reel, row)| Position { reel: reel - 1, row }).collect()
}

/// Returns the total spins of the visit, as its next board has them.
fn spins_ahead(steps: &[Step]) -> Option<u32> {
    let own = steps.iter().take_while(|step| !matches!(step, Step::End { .. } | Step::Visit { .. }));
    own.into_iter().find_map(|step| {
        if let Step::Board { how: BoardChange::Landed | BoardChange::Held, spin, spins_left, .. } = step {
            Some(spin + spins_left)
        } else {
            None
        }
    })
}

pub(super) fn events<'a>(slot: &'a Slot, roles: &'a Roles, round: &'a Trace) -> Vec<Event<'a>> {
    let mut writer = EventWriter {
        slot,
        roles,
        events: Vec::new(),
        visits: Vec::new(),
        total: 0.0,
        chain: 0.0,
        multiplier: 1.0,
        final_multiplier: 1.0,
        respins: (0, 0),
        trigger: Vec::new(),
    };
    let mut steps = &round.steps[..];
    while !steps.is_empty() {
        steps = &steps[writer.write_step(steps)..];
    }
    while !writer.visits.is_empty() {
        writer.end_visit();
    }
    if writer.hundredths(round.win) != writer.hundredths(writer.total) {
        // The round's win has been rounded.
        writer.push(EventKind::SetTotalWin { amount: writer.hundredths(round.win) });
    }
    writer.push(EventKind::FinalWin { amount: writer.hundredths(round.win) });
    writer.events
}

impl<'a> EventWriter<'a> {
    fn push(&mut self, kind: EventKind<'a>) {
        self.events.push(Event { index: self.events.len(), kind });
    }

    fn cap(&self) -> f64 {
        self.slot.max_win.map_or(f64::INFINITY, |cap| cap.to_f64())
    }

    fn hundredths(&self, bets: f64) -> u64 {
        (100.0 * bets.min(self.cap())).round() as u64
    }

    fn level(&self, bets: f64, levels: &[f64]) -> usize {
        if bets + 1e-9 >= self.cap() { 10 } else { levels.partition_point(|&level| level <= bets + 1e-9) }
    }

    fn tile(&self, symbol: Symbol, value: Option<f64>) -> Tile<'a> {
        let [wild, scatter, multiplies] = self.roles.0.get(usize::from(symbol)).copied().unwrap_or_default();
        let name = self.slot.symbols.get(usize::from(symbol)).map_or("blank", String::as_str);
        Tile {
            name,
            wild,
            scatter,
            multiplier: if multiplies { value } else { None },
            prize: if multiplies { None } else { value.map(|bets| self.hundredths(bets)) },
        }
    }

    /// Returns the symbol that shows just above or below a reel. Above, that is whatever falls in next, so that a
    /// tumble goes on from the padding.
    fn padding(&self, steps: &[Step], reel: usize, is_above: bool) -> Tile<'a> {
        let Step::Board { reels, strips, .. } = &steps[0] else { unreachable!("only a board is padded") };
        let later = steps[1..].iter().take_while(|step| {
            !matches!(step, Step::Board { how: BoardChange::Landed, .. } | Step::Pay { .. } | Step::End { .. })
        });
        let falls = later.zip(&steps[2.min(steps.len())..]).filter(|_| is_above).find_map(|pair| match pair {
            (Step::Remove { cells }, Step::Board { reels, .. }) => {
                reels[reel].get(cells.iter().filter(|cell| cell.0 == reel + 1).count().checked_sub(1)?)
            }
            _ => None,
        });
        let on_strip = strips.as_ref().and_then(|(set, tops)| match &self.slot.reel_sets[*set].reels[reel] {
            Reel::Strip(strip) => {
                let stops = strip.symbols.len();
                Some(
                    strip.symbols[(tops[reel]
                        + if is_above {
                            stops - 1
                        } else {
                            reels[reel].len() - self.slot.reel_sets[*set].first_row(reel)
                        })
                        % stops],
                )
            }
            // Nothing lies beyond a reel of cells, and the front end needs a symbol that it has there.
            Reel::Cells(table) => table
                .possible()
                .filter(|(symbol, _)| self.roles.0.get(usize::from(**symbol)).is_some())
                .max_by_key(|(_, weight)| *weight)
                .map(|(symbol, _)| *symbol),
        });
        falls.map_or_else(
            || self.tile(on_strip.unwrap_or(parsheet_model::BLANK), None),
            |cell| self.tile(cell.id, cell.value),
        )
    }

    fn board(&self, steps: &[Step], reels: &[Vec<TraceCell>]) -> Vec<Vec<Tile<'a>>> {
        let padded = |(reel, cells): (usize, &Vec<TraceCell>)| {
            let [above, below] = [true, false].map(|is_above| self.padding(steps, reel, is_above));
            [above].into_iter().chain(cells.iter().map(|cell| self.tile(cell.id, cell.value))).chain([below]).collect()
        };
        reels.iter().enumerate().map(padded).collect()
    }

    fn prizes(&self, reels: &'a [Vec<TraceCell>], such: impl Fn(usize, usize, &TraceCell) -> bool) -> Vec<Prize<'a>> {
        let cells = reels
            .iter()
            .enumerate()
            .flat_map(|(reel, cells)| cells.iter().enumerate().map(move |(row, cell)| (reel, row, cell)));
        let prize = |(reel, row, cell): (usize, usize, &'a TraceCell)| {
            Some(Prize { reel, row: row + 1, name: cell.symbol?, prize: self.hundredths(cell.value.unwrap_or(0.0)) })
        };
        cells.filter(|&(reel, row, cell)| such(reel, row, cell)).filter_map(prize).collect()
    }

    fn end_visit(&mut self) {
        if let Some((_, true, before, _)) = self.visits.pop() {
            let win = self.total - before;
            self.push(EventKind::FreeSpinEnd {
                amount: self.hundredths(win),
                win_level: self.level(win, &FEATURE_LEVELS),
            });
        }
    }

    /// Writes the events of the first step, or of the wins that start there. Returns the number of steps that it has
    /// used.
    fn write_step(&mut self, steps: &'a [Step<'a>]) -> usize {
        let (stage, is_feature, _, board) = self.visits.last().copied().unwrap_or_default();
        match &steps[0] {
            Step::Visit { id, .. } => {
                let spins = spins_ahead(&steps[1..]).filter(|&spins| spins > 1 || !self.visits.is_empty());
                let positions = std::mem::take(&mut self.trigger);
                if let Some(total_fs) = spins {
                    self.push(EventKind::FreeSpinTrigger { total_fs, positions });
                }
                self.visits.push((*id, spins.is_some(), self.total, board));
            }
            Step::End { .. } => self.end_visit(),
            Step::Decision { choice, option } => self.push(EventKind::Decision { choice, option }),
            Step::Stake { .. } | Step::Discarded { .. } | Step::Instant(_) => {}
            Step::Board { .. } => self.write_board(steps),
            Step::Win { .. } => return self.write_wins(steps),
            Step::Remove { cells } => {
                let Some(Step::Board { reels, strips, .. }) = steps.get(1) else { return 1 };
                let entering = |(reel, column): (usize, &Vec<TraceCell>)| {
                    let gone = cells.iter().filter(|cell| cell.0 == reel + 1).count();
                    let fallen = column.iter().map(|cell| self.tile(cell.id, cell.value));
                    [self.padding(&steps[1..], reel, true)].into_iter().chain(fallen).take(gone).collect()
                };
                let new_symbols = reels.iter().enumerate().map(entering).collect();
                self.push(EventKind::TumbleBoard { exploding_symbols: positions(cells), new_symbols });
                if strips.as_ref().is_some_and(|(set, _)| self.slot.reel_sets[*set].top.is_some()) {
                    self.push(EventKind::UpdateBoard { board: self.board(&steps[1..], reels) });
                }
            }
            Step::Rule { rule, .. } => {
                let symbol_of = |part: &Expr| match *part {
                    Expr::Count(symbol) | Expr::CountOnReel(symbol, _) => Some(symbol),
                    _ => None,
                };
                let counted = Vec::from_iter(rule.when.iter().flat_map(|when| when.expr.parts()).filter_map(symbol_of));
                let cells = self
                    .prizes(board, |_, _, cell| counted.contains(&cell.id))
                    .into_iter()
                    .map(|cell| Position { reel: cell.reel, row: cell.row });
                self.trigger = cells.collect();
                if let Some(total_fs) = spins_ahead(&steps[1..])
                    && rule.add_spins().is_some()
                {
                    let positions = std::mem::take(&mut self.trigger);
                    self.push(if is_feature {
                        EventKind::FreeSpinRetrigger { total_fs, positions }
                    } else {
                        EventKind::FreeSpinTrigger { total_fs, positions }
                    });
                    self.visits.last_mut().into_iter().for_each(|visit| visit.1 = true);
                }
            }
            Step::Pay { win, by_rule, labels } => {
                let credited = win.min(self.cap() - self.total);
                self.write_final_multiplier(board);
                if *by_rule {
                    let wins = self.prizes(board, |_, _, cell| {
                        cell.value.is_some() && self.slot.stages[stage].as_hold().is_some()
                    });
                    self.push(EventKind::PrizeWinInfo { total_win: self.hundredths(*win), wins, labels });
                }
                if credited > 0.0 {
                    self.push(EventKind::SetWin {
                        amount: self.hundredths(credited),
                        win_level: self.level(credited, &SPIN_LEVELS),
                    });
                }
                self.total += credited;
                if self.total + 1e-9 >= self.cap() {
                    self.push(EventKind::Wincap { amount: self.hundredths(self.total) });
                }
                self.push(EventKind::SetTotalWin { amount: self.hundredths(self.total) });
            }
        }
        1
    }

    fn write_board(&mut self, steps: &'a [Step<'a>]) {
        let (Step::Board { how, spin, spins_left, reels, strips, .. }, Some(visit)) =
            (&steps[0], self.visits.last_mut())
        else {
            return;
        };
        let (is_feature, before) = (visit.1, std::mem::replace(&mut visit.3, reels));
        if matches!(how, BoardChange::Held | BoardChange::Respun) {
            return self.write_respin(steps, before);
        } else if is_feature && *how == BoardChange::Landed {
            // The kit counts a feature's spins from 0.
            self.push(EventKind::UpdateFreeSpin { amount: spin - 1, total: spin + spins_left });
        }
        let kind = match how {
            BoardChange::Refilled | BoardChange::Held | BoardChange::Respun => return,
            BoardChange::Changed => EventKind::UpdateBoard { board: self.board(steps, reels) },
            BoardChange::Landed => {
                self.chain = 0.0;
                let (padding_positions, game_type) = (
                    strips.clone().map(|(_, tops)| tops).unwrap_or_default(),
                    if is_feature { "freegame" } else { "basegame" },
                );
                EventKind::Reveal {
                    board: self.board(steps, reels),
                    padding_positions,
                    game_type,
                    anticipation: vec![0; reels.len()],
                }
            }
        };
        self.push(kind);
    }

    /// Writes the start of hold and win, or one respin: its counter, its board, what is newly held, and then the counter's
    /// return to full.
    fn write_respin(&mut self, steps: &'a [Step<'a>], before: &[Vec<TraceCell>]) {
        let Step::Board { how, spins_left, reels, .. } = &steps[0] else { return };
        let is_first = *how == BoardChange::Held;
        if !is_first {
            self.respins = (self.respins.0 + 1, self.respins.1.max(self.respins.0 + 1));
            self.push(EventKind::UpdateFreeSpin { amount: self.respins.0, total: self.respins.1 });
            let (padding_positions, anticipation) = (vec![0; reels.len()], vec![0; reels.len()]);
            self.push(EventKind::Reveal {
                board: self.board(steps, reels),
                padding_positions,
                game_type: "superspin",
                anticipation,
            });
        }
        let new_prizes = self.prizes(reels, |reel, row, cell| is_first || before[reel][row] != *cell);
        if !new_prizes.is_empty() {
            self.push(EventKind::NewStickySymbols { new_prizes });
        }
        if is_first || self.respins.0 + spins_left != self.respins.1 {
            self.respins = (0, *spins_left);
            self.push(EventKind::UpdateFreeSpin { amount: 0, total: *spins_left });
        }
    }

    /// Writes what the multipliers on a cascade's final board make of its win, if they change it.
    fn write_final_multiplier(&mut self, board: &[Vec<TraceCell>]) {
        let board_mult = std::mem::replace(&mut self.final_multiplier, 1.0);
        if board_mult == 1.0 {
            return;
        }
        let cells = board
            .iter()
            .enumerate()
            .flat_map(|(reel, cells)| cells.iter().zip(1..).map(move |(cell, row)| (reel, row, cell)));
        let multiplying = cells.filter_map(|(reel, row, cell)| {
            Some(MultiplierCell { reel, row, multiplier: self.tile(cell.id, cell.value).multiplier? })
        });
        let mult_info = MultiplierCells { positions: multiplying.collect() };
        let win_info = MultipliedWin {
            tumble_win: self.hundredths(self.chain),
            board_mult,
            total_win: self.hundredths(self.chain * board_mult),
        };
        self.push(EventKind::BoardMultiplierInfo { mult_info, win_info });
    }

    /// Writes the events for consecutive wins of one board, which are either all part of the cascade or all outside it.
    /// Returns the number of those wins.
    fn write_wins(&mut self, steps: &'a [Step<'a>]) -> usize {
        let Step::Win { source: (_, drop), multiplier, final_multiplier, .. } = steps[0] else { return 1 };
        // The final board's multiplier isn't known yet when a drop is paid, and has an event of its own.
        let last = if final_multiplier > 0.0 { final_multiplier } else { 1.0 };
        self.final_multiplier = if drop.is_some() { last } else { self.final_multiplier };
        let (first, mut wins, mut total, mut shown) = (multiplier / last, Vec::new(), 0.0, Vec::new());
        while let Some(Step::Win { symbol, count, line, ways, pay, multiplier, cells, source, .. }) =
            steps.get(wins.len())
            && source.1 == drop
        {
            let (shape, multiplier) = (&self.slot.win_rules[source.0.rule].shape, multiplier / last);
            let is_run = matches!(shape, Shape::Lines { .. } | Shape::Ways { .. });
            let meta = Meta {
                line_index: line.or(ways.map(|_| 0)),
                ways: *ways,
                win_without_mult: self.hundredths(*pay),
                global_mult: multiplier,
                multiplier: is_run.then_some(multiplier),
                line_multiplier: is_run.then_some(1.0),
                overlay: if is_run { None } else { positions(cells).into_iter().nth(cells.len() / 2) },
                cluster_mult: (!is_run).then_some(1.0),
            };
            // The front end animates all the clusters of a board at once, and hangs on a cell that two of them share.
            let own: Vec<(usize, usize)> =
                cells.iter().copied().filter(|cell| is_run || !shown.contains(cell)).collect();
            shown.extend(&own);
            let (kind, cluster_size) =
                if matches!(shape, Shape::Cluster) { (None, Some(*count)) } else { (Some(*count), None) };
            wins.push(Win {
                symbol,
                kind,
                cluster_size,
                win: self.hundredths(pay * multiplier),
                positions: positions(&own),
                meta,
            });
            total += pay * multiplier;
        }
        if std::mem::replace(&mut self.multiplier, first) != first {
            self.push(EventKind::UpdateGlobalMult { global_mult: first });
        }
        let written = wins.len();
        self.push(EventKind::WinInfo { total_win: self.hundredths(total), wins });
        if drop.is_some() {
            self.chain += total;
            self.push(EventKind::UpdateTumbleWin { amount: self.hundredths(self.chain) });
        }
        written
    }
}
