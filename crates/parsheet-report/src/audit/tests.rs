//! The formulas give the engine's figures, for every bundled model and for each construct together with the others.

use super::{Content, Formulas, formulas, limits};
use parsheet_analysis::{Engines, ParSheet, Settings, Verdict, report};
use parsheet_load::{Model, Spec, compile};
use std::path::Path;

/// The bundled models whose RTP before the cap the formulas derive in full.
const DERIVED: [&str; 7] =
    ["classic-stepper", "lines-free-spins", "hold-and-win", "pick-jackpot", "wheel", "plinko", "crash"];

/// Holds each formula of the sheet Returns against the engine's figure beside it, and returns how many there were.
fn compared(formulas: &Formulas, sheet: &ParSheet, subject: &str) -> usize {
    let returns = formulas.sheets.iter().find(|sheet| sheet.name == "Returns").expect("there is an RTP to show");
    let bound = sheet
        .analysis
        .modes
        .values()
        .filter_map(|mode| mode.rtp.as_ref())
        .map(|rtp| 2.0 * rtp.error())
        .fold(0.0, f64::max);
    let agrees = |cells: &&[(u32, u16, Content)]| match cells {
        [(.., Content::Text(name)), (.., Content::Formula(live, _)), (.., Content::Constant(engine, _))] => {
            let bound = 1e-9 * engine.max(1.0) + if name == "RTP" { bound } else { 0.0 };
            assert!((live.value - engine).abs() <= bound, "{subject}, {name}: {} for {engine}", live.value);
            true
        }
        _ => false,
    };
    returns.cells.windows(3).filter(agrees).count()
}

#[test]
fn every_bundled_model_reconciles_and_its_formulas_agree_with_the_engine() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let (settings, mut models, mut figures) = (Settings { effort: 0.015, ..Settings::default() }, 0, 0);
    for path in paths {
        let (model, name) =
            (compile(&Spec::read(&path).unwrap()).unwrap(), path.file_stem().unwrap().to_str().unwrap());
        let sheet = report(&mut Engines::new(&model, &settings), &[model.base_mode()], Some(20_000)).unwrap();
        assert_ne!(sheet.reconciliation.verdict, Verdict::Failed, "{name}");
        let formulas = formulas(&sheet, &model);
        assert!(formulas.shares[0] > 1.0 - 1e-12 || !DERIVED.contains(&name), "{name}: {:?}", formulas.shares);
        (models, figures) = (models + 1, figures + compared(&formulas, &sheet, name));
    }
    assert!(models >= 27 && figures > 80, "{models} models, {figures} figures");
}

const GAME: &str = include_str!("every-construct.yaml");

fn of_text(text: &str) -> (ParSheet, Formulas) {
    let (model, settings) = (Model::from_text(text).unwrap(), Settings::default());
    let sheet =
        report(&mut Engines::new(&model, &settings), &Vec::from_iter(0..model.modes().len()), Some(500)).unwrap();
    let formulas = formulas(&sheet, &model);
    (sheet, formulas)
}

#[test]
fn features_entries_and_bought_spins_are_derived_in_full() {
    let (sheet, formulas) = of_text(GAME);
    assert!(formulas.shares.values().all(|share| (share - 1.0).abs() < 1e-12), "{:?}", formulas.shares);
    assert!(compared(&formulas, &sheet, "every construct") > 60);
    // The wedge's values decide what follows, so they are no inputs. Their weights are.
    let inputs = &formulas.sheets[0].cells;
    let wedges =
        inputs.iter().position(|cell| matches!(&cell.2, Content::Title(title) if title == "Values of wedge")).unwrap();
    assert!(matches!(inputs[wedges + 5..wedges + 7], [(.., Content::Fixed(0.0, _)), (.., Content::Input(4.0, _))]));
    // The engine's rows by multiplier can be worked out again.
    let wins = &sheet.analysis.modes["base"].stages["free"].wins["ways"];
    let parts = Vec::from_iter(
        wins.combinations.iter().flat_map(|row| row.by_multiplier.iter().map(move |part| (row.pay, part))),
    );
    assert!(parts.len() > 2 * wins.combinations.len());
    for (pay, part) in parts {
        let again = part.hits.value * pay / 4.0 * part.multiplier * wins.spins.as_ref().unwrap().value;
        assert!((again - part.rtp.value).abs() < 1e-12, "{part:?}");
    }
}

#[test]
fn a_stage_that_the_formulas_cannot_follow_lowers_their_share() {
    let (sheet, formulas) = of_text(
        &GAME.replace("pay: 50,", "pay: 'min(total(C), 9)',").replace("  buy: {", "  #").replace("  some: {", "  #"),
    );
    let base = &sheet.analysis.modes["base"];
    let lost = ["hold", "pick"].map(|stage| base.stages[stage].rtp.as_ref().unwrap().value).iter().sum::<f64>();
    assert!((formulas.shares["base"] - 1.0 + lost / base.rtp.as_ref().unwrap().value).abs() < 1e-9);
    assert!(compared(&formulas, &sheet, "with a constant") > 20);
}

#[test]
fn a_line_with_hundreds_of_candidates_stays_within_excels_limits() {
    let symbols = Vec::from_iter((1..=20).map(|symbol| format!("S{symbol}")));
    let pairs = symbols.iter().flat_map(|one| symbols.iter().map(move |other| (one, other)));
    let combos = Vec::from_iter(
        pairs.zip(1..).map(|((one, other), pay)| format!("{{match: [[{one}, W], [{other}, W]], pays: {pay}}}")),
    );
    let (listed, strip, combos) = (symbols.join(", "), symbols.join(" "), combos.join(", "));
    let (sheet, formulas) = of_text(&format!(
        "{{format: 1, name: Combos, bet: 1, grid: {{reels: 2, rows: 1}}, symbols: [W, {listed}], reels: {{base: [W {strip}, W {strip}]}},
          wins: {{line: {{type: lines, lines: [[1, 1]], wilds: [W], combos: [{combos}]}}}}, stages: {{base: {{reels: base}}}}}}"
    ));
    assert_eq!((formulas.shares[0], compared(&formulas, &sheet, "combos")), (1.0, 4));
    let nested = |depth: usize| "IF(1,".repeat(depth) + &")".repeat(depth);
    assert_eq!(
        [nested(64), nested(65), "1+".repeat(4096), format!("MAX({}1)", "1,".repeat(255))]
            .map(|text| limits::allows_formula(&text)),
        [true, false, false, false]
    );
}
