//! Every bundled model reconciles, and its formulas give the engine's figures.

use super::{Content, sheets};
use parsheet_analysis::{Engines, Settings, Verdict, report};
use parsheet_load::{Spec, compile};
use std::path::Path;

/// The models that have no engine constant between their inputs and their RTP before the cap.
const LIVE: [&str; 4] = ["classic-stepper", "lines-free-spins", "plinko", "crash"];

#[test]
fn every_bundled_model_reconciles_and_its_formulas_agree_with_the_engine() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let (settings, mut models, mut compared) = (Settings { effort: 0.015, ..Settings::default() }, 0, 0);
    for path in paths {
        let model = compile(&Spec::read(&path).unwrap()).unwrap();
        let mut engine = Engines::new(&model, &settings);
        let sheet = report(&mut engine, &[model.base_mode()], Some(20_000)).unwrap();
        assert_ne!(sheet.reconciliation.verdict, Verdict::Failed, "{path:?}");
        let returns = sheets(&sheet, &model).into_iter().find(|sheet| sheet.name == "Returns");
        // The formulas take every round to have the same price.
        assert_eq!(returns.is_none(), engine.has_stakes(model.base_mode()), "{path:?}");
        let returns = returns.map_or(Vec::new(), |sheet| sheet.cells);
        let mut has_live_rtp = false;
        for cells in returns.windows(3) {
            if let [
                (_, _, Content::Text(name)),
                (_, _, Content::Formula(live, _)),
                (_, _, Content::Constant(engine, _)),
            ] = cells
            {
                let rtp = sheet.analysis.modes[0].rtp.as_ref();
                let bound = if name == "RTP" { rtp.map_or(0.0, |rtp| 2.0 * rtp.error()) } else { 0.0 };
                assert!(
                    (live.value - engine).abs() <= 1e-9 * engine.max(1.0) + bound,
                    "{path:?}, {name}: {} for {engine}",
                    live.value
                );
                (compared, has_live_rtp) = (compared + 1, has_live_rtp || name == "RTP");
            }
        }
        assert!(has_live_rtp || !LIVE.iter().any(|name| path.file_stem().unwrap() == *name), "{path:?}");
        models += 1;
    }
    assert!(models >= 27 && compared > 80, "{models} models, {compared} figures");
}
