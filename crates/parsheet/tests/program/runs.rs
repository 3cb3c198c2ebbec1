use super::*;
use std::fs;
use std::time::Duration;

fn shards(folder: &Path, words: &str, count: u32) -> Vec<PathBuf> {
    let shard = |number: u32| {
        let file = folder.join(format!("{number}-of-{count}.json"));
        json(&format!("{words} --shard {number}/{count} --threads {} --checkpoint {{}}", number % 2 + 1), &[&file]);
        file
    };
    (1..=count).rev().map(shard).collect()
}

fn merge(model: &str, files: &[&PathBuf]) -> Ran {
    let paths: Vec<&Path> = files.iter().map(|file| file.as_path()).collect();
    run(&format!("merge models/{model}.yaml --json{}", " {}".repeat(files.len())), &paths)
}

#[test]
fn shards_merge_to_the_very_result_of_one_run() {
    for (command, model, flags, count) in [
        ("simulate", "hold-and-win", "--rounds 1e5", 3),
        ("simulate", "meter", "--rounds 3e4", 3),
        // This has more shards than batches.
        ("simulate", "plinko", "--rounds 7e4", 4),
        ("simulate", "multiplier-spots", "--mode base --rounds 1e5 --stream 2", 3),
        ("simulate", "fruit-machine", "--rounds 3e4 --stream 2", 2),
        // The first is estimated, the second has state and so plays whole rounds, and the third is exact.
        ("analyze", "multiplier-spots", "--mode base --rounds 2e5 --effort 0.01", 3),
        ("analyze", "meter", "--rounds 3e4 --effort 0", 2),
        ("analyze", "classic-stepper", "--rounds 1e4", 2),
    ] {
        let (folder, words) = (tempfile::tempdir().unwrap(), format!("{command} models/{model}.yaml {flags} --seed 5"));
        let files = shards(folder.path(), &words, count);
        assert_eq!(merge(model, &files.iter().collect::<Vec<_>>()).out, run(&format!("{words} --json"), &[]).out);
    }
}

#[test]
fn merge_refuses_what_is_not_one_whole_run() {
    let [folder, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [two, one] = &shards(folder.path(), "simulate models/plinko.yaml --rounds 1e5", 2)[..] else { panic!() };
    let (reseeded, thirds) = (
        shards(other.path(), "simulate models/plinko.yaml --rounds 1e5 --seed 2", 2),
        shards(other.path(), "simulate models/plinko.yaml --rounds 1e5", 3),
    );
    let (edited, cut, text) = (other.path().join("edited"), other.path().join("cut"), fs::read_to_string(two).unwrap());
    fs::write(&edited, text.replacen("\"capped\":0", "\"capped\":1", 1)).unwrap();
    fs::write(&cut, &text[..500]).unwrap();
    for (model, files, cause) in [
        ("plinko", &[one][..], "missing: 2"),
        ("plinko", &[one, two, one], "overlap"),
        ("plinko", &[one, &reseeded[0]], "seed 2, and not 1"),
        ("plinko", &[one, &thirds[1]], "shard [2,3], and not [2,2]"),
        ("crash", &[one, two], "another model"),
        ("plinko", &[one, &edited], "damaged or edited"),
        ("plinko", &[one, &cut], "not a whole checkpoint"),
    ] {
        let ran = merge(model, files);
        assert!(ran.status == 2 && ran.err.contains(cause), "{cause}: {}", ran.err);
    }
}

#[test]
fn a_killed_run_resumes_to_the_same_result() {
    let folder = tempfile::tempdir().unwrap();
    let (file, words) = (folder.path().join("run.json"), "simulate models/cascade.yaml --rounds 2e6 --threads 1");
    let resumable = format!("{words} --checkpoint {{}}");
    let mut child = command(&resumable, &[&file]).stdout(std::process::Stdio::null()).spawn().unwrap();
    while !fs::read_to_string(&file).is_ok_and(|text| text.contains("ticks_per_bet")) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().and(child.wait()).unwrap();
    assert!(merge("cascade", &[&file]).err.contains("unfinished"));
    assert_eq!(json(&resumable, &[&file]), json(words, &[]));

    let saved = fs::read(&file).unwrap();
    assert!(run(&format!("{resumable} --seed 3"), &[&file]).err.contains("seed 1, and not 3"));
    assert!(fs::read(&file).unwrap() == saved);
}

#[test]
fn a_precision_is_played_until_it_is_met() {
    let words = "simulate models/classic-stepper.yaml";
    let run_to = json(&format!("{words} --precision 0.3%"), &[]);
    let (base, rounds) = (&run_to["modes"]["base"], run_to["modes"]["base"]["rounds"].as_u64().unwrap());
    assert!(
        (0.0025..=0.003).contains(&(1.96 * base["rtp"]["std_error"].as_f64().unwrap())) && rounds > 11_000_000,
        "{base}"
    );
    assert_eq!(*base, json(&format!("{words} --rounds {rounds}"), &[])["modes"]["base"]);
    assert_eq!(run(&format!("{words} --precision 0.01% --rounds 1e5"), &[]).status, 1);
}

#[test]
fn an_estimate_is_played_to_its_precision_and_resumes_to_the_same_result() {
    let folder = tempfile::tempdir().unwrap();
    let words = "analyze models/adding-multipliers.yaml --mode base --effort 0.01 --precision 0.25%";
    let (file, whole) = (folder.path().join("run.json"), json(words, &[]));
    let half_width = 1.96 * whole["modes"]["base"]["rtp"]["std_error"].as_f64().unwrap();
    assert!(whole["converged"] == true && (0.001..=0.0025).contains(&half_width), "{half_width}");

    let resumable = format!("{words} --threads 1 --checkpoint {{}}");
    let mut child = command(&resumable, &[&file]).stdout(std::process::Stdio::null()).spawn().unwrap();
    while !fs::read_to_string(&file).is_ok_and(|text| text.contains("capped_paths")) {
        assert!(child.try_wait().unwrap().is_none_or(|status| status.success()));
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().and(child.wait()).unwrap();
    assert_eq!(json(&resumable, &[&file]), whole);
    assert_eq!(run(&resumable.replace("analyze", "simulate"), &[&file]).status, 2);
    assert_eq!(run(&format!("{} --rounds 2e5", words.replace("0.25%", "0.001%")), &[]).status, 1);
}
