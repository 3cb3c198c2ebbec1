//! The long run of a state, and the best and worst choices, against every round written out.

use crate::brute_force::MOST_ROUNDS;
use crate::random::Dice;
use parsheet_exact::{Exact, Scope};
use parsheet_model::{Mode, Model, Ratio, Slot};
use parsheet_play::simulate::Control;
use parsheet_play::{Fork, Kernels, Player, Walk};

/// Each way that a round can go: its forks, its win in bets, and the state that it leaves.
type Ways = Vec<(Vec<Fork>, f64, Vec<Ratio>)>;

fn every_way(slot: &Slot, mode: &Mode, mut walk: Walk) -> Option<Ways> {
    let (kernels, mut ways) = (Kernels::none(), Ways::new());
    let mut player = Player::new(slot, mode, &kernels);
    while ways.len() < MOST_ROUNDS / 3 {
        let win = player.play(&mut walk, &mut ()).ok()?.win.to_f64() / slot.ticks as f64;
        ways.push((walk.forks().into(), win, player.state().into()));
        if !walk.advance() {
            return Some(ways);
        }
    }
    None
}

fn chance(forks: &[Fork]) -> f64 {
    forks.iter().map(|fork| fork.weight as f64 / fork.total as f64).product()
}

fn models(count: u64) -> impl Iterator<Item = (String, Model)> {
    crate::seeds(count).map(|seed| {
        let text = Dice::new(seed).model_beyond(2, 2, false);
        (text.clone(), Model::from_text(&text).unwrap())
    })
}

#[test]
fn the_long_run_is_that_of_the_chain_written_out() {
    let mut compared = 0;
    for (text, model) in models(400) {
        let (slot, mode) = (model.slot().unwrap(), &model.slot().unwrap().modes[0]);
        let in_state = |state: i64| every_way(slot, &mode.in_state(&[Ratio::whole(state)]), Walk::default());
        let Some(by_state) =
            (0..3).map(|state| in_state(state).filter(|_| slot.carries(mode))).collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let mut moves = [[0.0; 3]; 3];
        for (from, ways) in by_state.iter().enumerate() {
            ways.iter().for_each(|(forks, _, left)| moves[from][left[0].floor() as usize] += chance(forks));
        }
        // Staying put half of the time changes no long run, and settles one that would go round in a cycle.
        let step = |shares: [f64; 3], _| {
            [0, 1, 2].map(|to| (shares[to] + (0..3).map(|from| shares[from] * moves[from][to]).sum::<f64>()) / 2.0)
        };
        let shares = (0..20_000).fold([1.0, 0.0, 0.0], step);
        // So many steps let the sum drift from 1.
        let shares = shares.map(|share| share / shares.iter().sum::<f64>());
        let means: Vec<f64> =
            by_state.iter().map(|ways| ways.iter().map(|(forks, win, _)| chance(forks) * win).sum()).collect();
        let figures =
            Exact::new(slot, 1.0).figures(&slot.modes[..1], Scope::Everything, &Control::default()).unwrap().remove(0);
        let long_run = (0..3).map(|state| shares[state] * means[state]).sum::<f64>();
        let by_row = figures.state.states.iter().map(|row| (Some(&row.rtp), means[row.state["g"] as usize]));
        for (figure, truth) in
            [(figures.rtp.as_ref(), long_run), (figures.state.reset_rtp.as_ref(), means[0])].into_iter().chain(by_row)
        {
            assert!(
                figure.is_none_or(|figure| (figure.value - truth).abs() < 1e-9 + figure.error()),
                "{figure:?} for {truth} in\n{text}"
            );
        }
        compared += u32::from(figures.rtp.is_some() && figures.state.states.len() > 1);
    }
    assert!(compared > 15, "{compared}");
}

/// Of ways that agree in their first `depth` forks.
fn expectimax(ways: &[(Vec<Fork>, f64, Vec<Ratio>)], depth: usize, better: fn(f64, f64) -> f64) -> f64 {
    let Some(fork) = ways[0].0.get(depth) else { return ways[0].1 };
    let branches = ways.chunk_by(|one, other| one.0[depth].taken == other.0[depth].taken);
    let worths = branches.map(|ways| chance(&ways[0].0[depth..=depth]) * expectimax(ways, depth + 1, better));
    if fork.is_decision { worths.reduce(better).unwrap() } else { worths.sum() }
}

#[test]
fn the_best_and_worst_choices_are_those_of_the_tree_written_out() {
    let mut compared = 0;
    for (text, model) in models(1000).filter(|(text, _)| text.contains("choose")) {
        let slot = Slot { max_win: None, ..model.slot().unwrap().clone() };
        let mode = slot.modes[0].at_reset();
        let Some(ways) = every_way(&slot, &mode, Walk::with_decisions()) else { continue };
        let figures = Exact::new(&slot, 1.0).best_and_worst(&mode, &Control::default()).unwrap();
        let [best, worst] = [f64::max, f64::min].map(|better| expectimax(&ways, 0, better));
        for (figure, truth) in [(&figures.best_rtp_uncapped, best), (&figures.worst_rtp_uncapped, worst)] {
            assert!(
                figure.as_ref().is_some_and(|figure| (figure.value - truth).abs() < 1e-9),
                "{figure:?} for {truth} in\n{text}"
            );
        }
        compared += u32::from(best > worst);
    }
    assert!(compared > 50, "{compared}");
}
