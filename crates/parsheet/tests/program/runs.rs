use super::*;
use std::fs;
use std::time::Duration;

fn shards(folder: &Path, words: &str, count: u32) -> Vec<PathBuf> {
    let shard = |number: u32| {
        let file = folder.join(format!("{number}-of-{count}.json"));
        json(
            &format!("simulate {words} --shard {number}/{count} --threads {} --checkpoint {{}}", number % 2 + 1),
            &[&file],
        );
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
    // The last has more shards than batches.
    for (model, flags, count) in
        [("hold-and-win", "--rounds 1e5", 3), ("meter", "--rounds 3e4", 3), ("plinko", "--rounds 7e4", 4)]
    {
        let (folder, words) = (tempfile::tempdir().unwrap(), format!("models/{model}.yaml {flags} --seed 5"));
        let files = shards(folder.path(), &words, count);
        assert_eq!(
            merge(model, &files.iter().collect::<Vec<_>>()).out,
            run(&format!("simulate {words} --json"), &[]).out
        );
    }
}

#[test]
fn merge_refuses_what_is_not_one_whole_run() {
    let [folder, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [two, one] = &shards(folder.path(), "models/plinko.yaml --rounds 1e5", 2)[..] else { panic!() };
    let (reseeded, thirds) = (
        shards(other.path(), "models/plinko.yaml --rounds 1e5 --seed 2", 2),
        shards(other.path(), "models/plinko.yaml --rounds 1e5", 3),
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
