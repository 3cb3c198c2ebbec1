//! The fast player of stream 2 against the plain player.

use crate::generator::{self, Size};
use crate::kernels;
use crate::oracle::every_way;
use parsheet_fast::{Draws, Game, Host, LANDING_TABLES, Landing, Player, TableId};
use parsheet_load::Model;
use parsheet_model::{Mode, Ratio, Slot, Weights};
use parsheet_play::simulate::{Control, Run};
use parsheet_play::{Chance, Kernels, Rng, Round, Site, Walk, instruction_sets};
use parsheet_stats::significance::binomial;

/// Makes choices that depend only on the round and on the weights, so that the order of the draws doesn't matter.
struct ByWeights<'g> {
    round: u64,
    game: &'g Game<'g>,
}

impl ByWeights<'_> {
    fn choose(&self, weights: &Weights) -> usize {
        let weights = weights.as_slice();
        let mut possible: Vec<usize> = (0..weights.len()).filter(|&entry| weights[entry] > 0).collect();
        possible.sort_by_key(|&entry| weights[entry]);
        possible
            [Rng::new(self.round, possible.len() as u64, weights.iter().sum()).below(possible.len() as u64) as usize]
    }
}

impl Chance for ByWeights<'_> {
    fn pick(&mut self, _: Site, weights: &Weights) -> usize {
        self.choose(weights)
    }

    fn below(&mut self, _: u64) -> u64 {
        unreachable!("these models draw only from tables")
    }

    fn retries(&self) -> bool {
        false
    }
}

impl Host for ByWeights<'_> {
    fn rng(&mut self) -> &mut Rng {
        unreachable!("these models draw only from tables")
    }

    fn pick(&mut self, table: TableId) -> usize {
        self.choose(&self.game.tables[table].weights)
    }

    fn land(&mut self, landing: &Landing, entries: &mut [u64; LANDING_TABLES]) {
        for (entry, &table) in entries.iter_mut().zip(&landing.tables) {
            *entry = Host::pick(self, table) as u64;
        }
    }

    fn pick_bytes(&mut self, table: TableId, _: usize) -> u64 {
        u64::from_le_bytes([Host::pick(self, table) as u8; 8])
    }

    fn retries(&self) -> bool {
        false
    }
}

#[test]
fn on_the_same_choices_it_plays_the_same_round_on_large_boards() {
    let (mut modes, mut wins) = (0, 0);
    for (text, model) in kernels::models(200) {
        let (slot, kernels) = (model.slot().unwrap(), Kernels::none());
        for (mode, level) in slot.modes.iter().flat_map(|mode| instruction_sets().into_iter().map(move |of| (mode, of)))
        {
            let Some(game) = Game::new(slot, mode).map(|game| game.for_level(level)) else { continue };
            let (mut fast, mut plain) = (Player::new(&game), parsheet_play::Player::new(slot, mode, &kernels));
            for round in 0..25 {
                let counted = |round: &Round| (!round.void).then(|| round.clone());
                let expected = plain.play(&mut ByWeights { round, game: &game }, &mut ()).ok().map(counted);
                let played = fast.play(&mut ByWeights { round, game: &game }).ok().map(counted);
                assert_eq!(played, expected, "round {round} of {} on {level:?} in\n{text}", mode.name);
                wins += u32::from(played.flatten().is_some_and(|round| !round.win.is_zero()));
            }
            modes += 1;
        }
    }
    assert!(modes > 350 * instruction_sets().len() && wins as usize > 10 * modes, "{modes} modes, {wins} wins");
}

/// Holds the rounds of a mode against all that it can have. Returns `None` if those can't be written out.
fn compare_with_every_way(slot: &Slot, mode: &Mode, seed: u64) -> Option<Result<(), String>> {
    const ROUNDS: u64 = 2_000;
    let mode = mode.in_state(&Vec::from_iter(slot.state.iter().map(|(_, value)| *value)));
    let mut outcomes: Vec<((Round, Vec<Ratio>), f64, u64)> = Vec::new();
    for way in every_way(slot, &mode, Walk::default()).ok()? {
        let outcome = (way.round, way.state_after);
        match outcomes.iter_mut().find(|known| known.0 == outcome) {
            Some(known) => known.1 += way.chance,
            None => outcomes.push((outcome, way.chance, 0)),
        }
    }
    let game = Game::new(slot, &mode)?;
    let (mut player, mut draws) = (Player::new(&game), Draws::new(&game.tables, Rng::new(seed, 0, 0)));
    for _ in 0..ROUNDS {
        let outcome = match player.play(&mut draws).cloned() {
            Ok(round) => (round, player.position.state().to_vec()),
            Err(fault) => return Some(Err(format!("no round has this mistake: {fault:?}"))),
        };
        match outcomes.iter_mut().find(|known| known.0 == outcome) {
            Some(known) => known.2 += 1,
            None => return Some(Err(format!("no round goes like this: {outcome:?}"))),
        }
    }
    let unlikely = outcomes.iter().find(|(_, chance, seen)| binomial(*seen, ROUNDS, chance.min(1.0)) < 1e-9);
    Some(unlikely.map_or(Ok(()), |unlikely| Err(format!("this came up too often or too seldom: {unlikely:?}"))))
}

#[test]
fn it_plays_only_rounds_that_can_happen_and_each_as_often_as_it_should() {
    let mut compared = 0;
    for seed in crate::seeds(400) {
        let text = generator::model(seed, Size::Tiny);
        let Ok(model) = Model::from_text(&text) else { continue };
        for index in 0..model.modes().len() {
            let slot = model.slot_of(index).unwrap();
            if let Some(result) = compare_with_every_way(slot, &slot.modes[index], seed) {
                result.unwrap_or_else(|failure| panic!("model {seed}, mode {index}: {failure}\n{text}"));
                compared += 1;
            }
        }
    }
    assert!(compared > crate::seeds(400).count(), "{compared}");
}

#[test]
fn every_instruction_set_gives_the_same_tally() {
    let mut tallies = 0;
    for text in crate::seeds(100).map(|seed| generator::model(4 * seed, Size::ForKernels)) {
        let Ok(model) = Model::from_text(&text) else { continue };
        let slot = model.slot().unwrap();
        let mode = slot.modes[0].in_state(&Vec::from_iter(slot.state.iter().map(|(_, value)| *value)));
        let tally = |level| {
            let game = Game::new(slot, &mode).unwrap().for_level(level);
            parsheet_fast::simulate(&game, Run::new(300, 1, 0), &Control::default()).ok()
        };
        let all: Vec<_> = instruction_sets().into_iter().map(tally).collect();
        assert!(all.iter().all(|tally| *tally == all[0]), "{text}");
        tallies += usize::from(all[0].is_some());
    }
    assert!(2 * tallies > crate::seeds(100).count(), "{tallies}");
}
