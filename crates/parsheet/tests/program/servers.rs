//! A server with a bug is found out, and one that uses the round player or the resolved game has none.

use super::handover::{failing, lines, project};
use super::*;
use parsheet::{Game, GameState, Options};
use std::fs;

const GAME: &str = "format: 1
name: Vault
bet: 1
max_win: 500
grid: {reels: 3, rows: 2}
symbols: [S, C, A, K]
values: {C: {1: 3, 2: 1}}
parameters: {boost: 1}
reels: {base: [S C A K C A, S C K A C K, S C A K C A]}
wins: {line: {type: lines, lines: [[1, 1, 1]], pays: {A: {3: 2}}}}
stages:
  base: {reels: base, each_spin: [{when: count(C) >= 3, play: hold}, {when: count(S) >= 3, play: free, spins: 2}]}
  free: {reels: base, max_spins: 5, each_spin: [{when: count(S) >= 3, add_spins: 2}]}
  hold:
    type: hold_and_win
    hold: [C]
    respins: 2
    lands: {by_held: {0: {C: 1, blank: 5}, 5: {C: 1, blank: 50}}}
    finish: [{pay: total(C) * boost}, {when: empty == 0, pay: 50, label: Grand}]
modes: {base: {}, buy: {cost: 20, given: count(C) >= 3, parameters: {boost: 2}}}
";

/// Returns a source of random numbers that owes nothing to the program's own.
fn source(mut state: u64) -> impl FnMut(u64) -> u64 {
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((u128::from(state) * u128::from(bound)) >> 64) as u64
    }
}

/// Writes the log of a server that plays this game with the round player. Its players decide at random.
fn serve(game: &Game, rounds: usize, log: &Path) {
    let (player, mut random) = (game.round_player(&Options::new()).unwrap(), source(1));
    let (mut state, mut text) = (GameState::default(), String::new());
    for _ in 0..rounds {
        let mut round = player.play("base", &state, &mut random).unwrap();
        while let Some(decision) = round.decision() {
            let option = &decision.options[random(decision.options.len() as u64) as usize];
            round = player.resume(&round.to_json(), option, &mut random).unwrap();
        }
        (state, text) = (round.state_after().unwrap(), text + &round.to_json() + "\n");
    }
    fs::write(log, text).unwrap();
}

#[test]
fn the_vectors_catch_the_classic_bugs() {
    let (folder, game, vectors) = project(GAME);
    json("vectors {} --out {}", &[&game, &vectors]);
    assert!(json("verify {} {}", &[&game, &vectors]).get("frequencies").is_none());
    let server = folder.path().join("server.yaml");
    for (right, wrong) in [
        ("count(S) >= 3, play", "count(S) >= 3 and count(C) < 3, play"),
        ("max_spins: 5, ", ""),
        ("pay: 50,", "pay: 50 * boost,"),
        (", parameters: {boost: 2}", ""),
        ("respins: 2", "respins: 3"),
    ] {
        fs::write(&server, GAME.replace(right, wrong)).unwrap();
        assert!(failing("verify {} {}", &[&server, &vectors])["disagreed"].as_u64() > Some(0), "{wrong}");
    }
}

#[test]
fn wrong_late_odds_fail_by_their_frequency_although_every_round_agrees() {
    let (_folder, game, log) = project(GAME);
    serve(&Game::from_yaml(GAME).unwrap(), 2000, &log);
    assert_eq!(json("verify {} {} --frequencies", &[&game, &log])["agreed"], 2000);
    serve(&Game::from_yaml(&GAME.replace("blank: 50", "blank: 5")).unwrap(), 2000, &log);
    assert_eq!(json("verify {} {}", &[&game, &log])["agreed"], 2000);
    let ran = run("verify {} {} --frequencies", &[&game, &log]);
    let off: Vec<&str> = ran.out.lines().filter(|line| line.ends_with("OFF")).collect();
    assert!(ran.status == 1 && off.len() == 1 && off[0].contains("5 or more held"), "{}", ran.out);
}

#[test]
fn state_pots_and_decisions_go_from_the_round_player_to_verify() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log.jsonl");
    for name in ["gamble", "number-card", "progressive", "meter"] {
        let model = root().join(format!("models/{name}.yaml"));
        serve(&Game::load(&model).unwrap(), 60, &log);
        assert_eq!(json("verify {} {} --frequencies", &[&model, &log])["agreed"], 60, "{name}");
    }
    let mut rounds = lines(&log);
    rounds[30]["state_after"]["jar"] = 1000.into();
    fs::write(&log, rounds.iter().map(|round| format!("{round}\n")).collect::<String>()).unwrap();
    assert_eq!(failing("verify models/meter.yaml {}", &[&log])["first_disagreements"][0]["line"], 31);
}

#[test]
fn the_round_player_refuses_a_bad_source_option_or_replay() {
    let player = Game::load(root().join("models/gamble.yaml")).unwrap().round_player(&Options::new()).unwrap();
    let (reset, mut random) = (GameState::default(), source(2));
    assert!(player.play("base", &reset, |bound| bound).unwrap_err().to_string().contains("was asked for"));
    assert!(player.play("bass", &reset, &mut random).unwrap_err().to_string().contains("`base`"));
    let mut rounds = std::iter::repeat_with(|| player.play("base", &reset, &mut random).unwrap());
    let waiting = rounds.find(|round| round.decision().is_some()).unwrap().to_json();
    assert!(player.resume(&waiting, "triple", source(3)).unwrap_err().to_string().contains("triple"));
    let over = player.resume(&waiting, "collect", |_| panic!("collecting draws nothing")).unwrap();
    assert_eq!(player.replay(&over.to_json()).unwrap().to_json(), over.to_json());
    assert!(player.replay(r#"{"mode": "base", "win": 0, "choices": {"stops": []}}"#).is_err());
}

#[test]
fn every_bundled_game_is_resolved_as_its_schema_says() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str| serde_json::from_slice::<Value>(&fs::read(folder.path().join(name)).unwrap()).unwrap();
    let (mut schemas, mut compiler, mut schema) = (boon::Schemas::new(), boon::Compiler::new(), None);
    for model in bundled_models() {
        Game::load(&model).unwrap().export_to_json(folder.path(), &Options::new()).unwrap();
        let schema = *schema.get_or_insert_with(|| {
            compiler.add_resource("urn:game", read("game.schema.json")).unwrap();
            compiler.compile("urn:game", &mut schemas).unwrap()
        });
        let mut game = read("game.json");
        assert_eq!(schemas.validate(&game, schema).err().map(|error| format!("{error:#}")), None, "{model:?}");
        game["modes"][0]["cost"] = serde_json::json!([]);
        assert!(schemas.validate(&game, schema).is_err());
    }
}
