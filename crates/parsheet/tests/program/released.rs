//! What users of a release have stored, or have written programs against. The files under `tests/released` never change.

use super::*;
use std::fs;

/// Words for people, which may be improved, and what names a release.
const FREE: [&str; 3] = ["version", "notes", "help"];

fn assert_holds(kept: &Value, now: &Value, by_value: bool, place: &str) {
    match (kept, now) {
        (Value::Object(kept), Value::Object(now)) => {
            // A figure may come to be known better.
            let is_open =
                |key: &str| FREE.contains(&key) || !by_value && ["std_error", "error_bound", "fraction"].contains(&key);
            for (key, kept) in kept.iter().filter(|(key, _)| !is_open(key)) {
                let place = format!("{place}/{key}");
                assert_holds(kept, now.get(key).unwrap_or_else(|| panic!("{place} is gone")), by_value, &place);
            }
        }
        (Value::Array(kept), Value::Array(now)) => {
            assert!(if by_value { kept.len() == now.len() } else { kept.is_empty() || !now.is_empty() }, "{place}");
            let items = kept.iter().zip(now).take(if by_value { usize::MAX } else { 1 });
            items.for_each(|(kept, now)| assert_holds(kept, now, by_value, place));
        }
        (Value::Number(kept), Value::Number(now)) => {
            let [kept, now] = [kept, now].map(|number| number.as_f64().unwrap());
            assert!(!by_value || (kept - now).abs() <= 1e-9 * kept.abs() + 1e-12, "{place}: {kept}, and now {now}");
        }
        _ if by_value => assert_eq!(kept, now, "{place}"),
        _ => assert_eq!(std::mem::discriminant(kept), std::mem::discriminant(now), "{place}"),
    }
}

#[test]
fn every_releases_files_open_and_its_json_holds() {
    for release in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").read_dir().unwrap() {
        let (release, folder) = (release.unwrap().path(), tempfile::tempdir().unwrap());
        for file in release.read_dir().unwrap().map(Result::unwrap).filter(|file| file.path().is_file()) {
            fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
        for line in fs::read_to_string(release.join("commands.txt")).unwrap().lines().skip(1) {
            let [name, how, words] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let output = command(&format!("{words} --json"), &[]).current_dir(&folder).output().unwrap();
            assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
            let kept = fs::read(release.join(format!("json/{name}.json"))).unwrap();
            let [kept, now] = [kept, output.stdout].map(|bytes| serde_json::from_slice(&bytes).unwrap());
            assert_holds(&kept, &now, how == "=", name);
        }
    }
}
