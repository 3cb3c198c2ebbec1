//! Amounts that outgrow 64 bits under a cap, held against the same sums in big integers.

use dashu_ratio::RBig;
use parsheet_load::Model;
use parsheet_model::{Fault, Ratio};
use parsheet_play::plain::Award;
use parsheet_play::simulate::{Control, Run, simulate};
use parsheet_play::{BoardSnapshot, Kernels, Observer, Player, Rng, Round};

const CAP: i64 = 20_000;

fn game(text: &str) -> Model {
    Model::from_text(&format!("format: 1\nname: T\nbet: 1\nmax_win: {CAP}\nsymbols: [W, A, B]\n{text}")).unwrap()
}

/// A game in which every cell shows `A`.
fn certain(stage: &str) -> String {
    format!(
        "grid: {{reels: 3, rows: 1}}\nreels: {{r: [A, A, A]}}\nvalues: {{A: 1}}
wins: {{p: {{type: anywhere, pays: {{A: {{3: 1}}}}}}}}\nstages: {{base: {{reels: r, vars: {{x: 1, y: 0}}, {stage}}}}}"
    )
}

/// One round, which the plain player and the kernels must agree on.
fn play(model: &Model) -> Result<Round, Fault> {
    let slot = model.slot().unwrap();
    let [plain, fast] = [Kernels::none(), Kernels::best(slot)]
        .map(|kernels| Player::new(slot, &slot.modes[0], &kernels).play(&mut Rng::new(1, 0, 0), &mut ()).cloned());
    assert_eq!(plain.as_ref().ok(), fast.as_ref().ok());
    plain
}

fn win(model: &Model) -> Result<Ratio, Fault> {
    play(model).map(|round| model.slot().unwrap().to_bets(round.win).unwrap())
}

#[derive(Default)]
struct Seen {
    /// By reel and row: the symbol and its value.
    board: Vec<Vec<(u8, RBig)>>,
    awards: Vec<Award>,
}

impl Observer for Seen {
    fn board(&mut self, _: parsheet_play::BoardChange, BoardSnapshot { board, .. }: BoardSnapshot) {
        let cell = |reel: usize, row: usize| (board.symbols[reel][row], board.values[reel][row].amount.to_big());
        self.board = (0..board.reels).map(|reel| board.rows(reel).map(|row| cell(reel, row)).collect()).collect();
    }

    fn award(&mut self, _: usize, _: Option<u32>, award: &Award) {
        self.awards.push(award.clone());
    }
}

#[test]
fn wild_multipliers_reach_the_cap_just_where_big_integers_do() {
    for shape in ["lines, lines: [[1, 1, 1, 1], [2, 2, 2, 2]], direction: both", "ways", "anywhere", "cluster"] {
        let model = game(&format!(
            "grid: {{reels: 4, rows: 2}}\nreels: {{r: {{cells: {{W: 3, A: 1, B: 1}}}}}}
values: {{W: {{0: 1, 2: 4, 10000000000: 6}}}}
wins: {{p: {{type: {shape}, wilds: {{W: {{multiplier: value}}}}, pays: {{A: {{4: 3}}}}}}}}\nstages: {{base: {{reels: r}}}}"
        ));
        let (slot, kernels) = (model.slot().unwrap(), Kernels::none());
        let (mut player, mut rng, mut beyond) = (Player::new(slot, &slot.modes[0], &kernels), Rng::new(1, 0, 0), 0);
        for _ in 0..2_000 {
            let mut seen = Seen::default();
            let win = slot.to_bets(player.play(&mut rng, &mut seen).unwrap().win).unwrap();
            // The same cells are multiplied out again. A win that the player lost would be missed, but for ways.
            let factor = |(reel, row): (usize, usize)| match &seen.board[reel][row] {
                (0, value) => value.clone(),
                (symbol, _) => RBig::from(u8::from(*symbol == 1)),
            };
            let product =
                |cells: &mut dyn Iterator<Item = (usize, usize)>| cells.map(factor).fold(RBig::from(3), |a, b| a * b);
            let truth = if shape == "ways" {
                let ways = (0..16).map(|way| (0..4).map(move |reel| (reel, way >> reel & 1)));
                let real = ways.filter(|way| way.clone().any(|(reel, row)| seen.board[reel][row].0 == 1));
                real.fold(RBig::ZERO, |sum, mut way| sum + product(&mut way))
            } else {
                seen.awards.iter().fold(RBig::ZERO, |sum, award| sum + product(&mut award.cells.iter()))
            };
            beyond += usize::from(truth > RBig::from(i64::MAX));
            assert_eq!(win.to_big(), truth.min(RBig::from(CAP)), "{shape}: {:?}", seen.board);
        }
        assert!(beyond > 50, "{shape}: {beyond}");
    }
}

/// It makes `x` 2 to the power of 200.
const GROW: &str = "start: [{repeat: 200, set: {x: x * 2}}]";

#[test]
fn whatever_grows_comes_to_the_cap_and_is_an_error_without_one() {
    let cascade = "remove: [p], max_drops: 80";
    for stage in [
        format!("{GROW}, multiplier: x"),
        format!("{GROW}, spins: 9, multiplier: x + 1"),
        format!("{GROW}, cascade: {{{cascade}, final_multiplier: x}}"),
        format!("{GROW}, each_spin: [{{when: x > 1000, pay: 'max(3, floor(x / 1000) - 5)'}}]"),
        format!("{GROW}, multiplier: x, credit_wins: false, each_spin: [{{pay: win / 2 + paid(p)}}]"),
        "start: [{repeat: 200, set: {x: x * 1.5}}], multiplier: x".into(),
        format!("multiplier: 4000000000, cascade: {{{cascade}, multiplier: [4000000000]}}"),
        format!("cascade: {{{cascade}, multiplier: {{start: 1, step: 1000000000000000000}}}}"),
        "each_spin: [{repeat: 99, do: [{for: A, value: value * 2}]}, {pay: total(A)}]".into(),
    ] {
        let model = game(&certain(&stage));
        assert_eq!(win(&model).unwrap(), Ratio::whole(CAP), "{stage}");
        let mut slot = model.slot().unwrap().clone();
        let played = |slot: &parsheet_model::Slot| {
            simulate(slot, &slot.modes[0], &Kernels::best(slot), Run::new(50, 1, 0), &Control::default())
        };
        assert_eq!(
            played(&slot).unwrap().slot_figures(&slot, &slot.modes[0]).rtp.unwrap().value,
            CAP as f64,
            "{stage}"
        );
        slot.max_win = None;
        assert!(played(&slot).is_err_and(|fault| fault.is_overflow), "{stage}");
    }
}

#[test]
fn a_result_that_does_not_depend_on_the_true_size_is_exact() {
    for (pay, bets) in [("min(x, 7)", 7), ("x * y + 2", 2), ("if(x > 5 and x != 9, 3, 4)", 3), ("y / x + 1", 1)] {
        let model = game(&certain(&format!("{GROW}, credit_wins: false, each_spin: [{{pay: '{pay}'}}]")));
        assert_eq!(win(&model).unwrap(), Ratio::whole(bets), "{pay}");
    }
}

#[test]
fn a_result_that_depends_on_the_true_size_is_an_error() {
    for rule in [
        "pay: x - x",
        "pay: 'max(0, 5 - x)'",
        "pay: 1000 / x",
        "pay: x / x",
        "pay: x / 1000000000000000000",
        "pay: x * 0.000000000000000001",
        "pay: 'min(x / 1000000000000000000, 100)'",
        "when: x > x + 1, pay: 1",
        "when: x / 1000000000000000000 > 100, pay: 1",
        "pay: 'nth(x, 1, 2)'",
        "for: A, order: x, limit: 1, pay: reel",
    ] {
        let model = game(&certain(&format!("{GROW}, each_spin: [{{{rule}}}]")));
        assert!(win(&model).is_err_and(|fault| fault.is_overflow), "{rule}");
    }
}

#[test]
fn a_label_keeps_its_share_under_a_saturated_multiplier() {
    let rules = |pay: &str| {
        let draw = "draw: {y: {Mini: {value: 3, weight: 1}}}";
        game(&certain(&format!("{GROW}, credit_wins: false, each_spin: [{{{draw}, pay: '{pay}'}}]")))
    };
    let model = rules("(y + 1) * x");
    assert_eq!(model.slot().unwrap().to_bets(play(&model).unwrap().labels[0].0), Some(Ratio::whole(CAP * 3 / 4)));
    assert!(play(&rules("y + x")).is_err_and(|fault| fault.is_overflow));
}

#[test]
fn the_better_of_two_saturated_wins_on_a_line_is_found() {
    // Both wins have the marks of the first three cells, and `A` has that of the fourth too.
    for (doublings, wild_pay, last_mark, count) in [(30, 9, 2, 3), (30, 9, 10, 4), (99, 9, 2, 3), (99, 9, 9, 4)] {
        let model = game(&format!(
            "grid: {{reels: 4, rows: 1}}\nreels: {{r: [W, W, W, A]}}
wins: {{p: {{type: lines, lines: [[1, 1, 1, 1]], wilds: [W], marks: product, pays: {{W: {{3: {wild_pay}}}, A: {{4: 1}}}}}}}}
stages: {{base: {{reels: r, on_land: [{{for: W, mark: 1}}, {{repeat: {doublings}, do: [{{for: W, mark: mark * 2}}]}}, {{for: A, mark: {last_mark}}}]}}}}"
        ));
        let (slot, kernels, mut seen) = (model.slot().unwrap(), Kernels::none(), Seen::default());
        assert!(Player::new(slot, &slot.modes[0], &kernels).play(&mut Rng::new(1, 0, 0), &mut seen).unwrap().capped);
        assert_eq!(seen.awards.iter().map(|award| award.count).collect::<Vec<_>>(), [count]);
    }
}
