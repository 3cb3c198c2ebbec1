//! What users of Windows meet, as far as it can be tried on any system.

use super::*;
use sha2::{Digest, Sha256};
use std::fs;

#[test]
fn line_endings_change_no_hash_and_merge_takes_a_wildcard() {
    let (folder, released) = (tempfile::tempdir().unwrap(), root().join("crates/parsheet/tests/released/0.1"));
    let texts = ["slot.yaml", "strips.csv"]
        .map(|name| (name, fs::read_to_string(released.join(name)).unwrap().replace('\n', "\r\n")));
    texts.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let (lf, crlf) = (released.join("slot.yaml"), folder.path().join("slot.yaml"));
    let [first, second, both] = ["s-1.json", "s-2.json", "s-*.json"].map(|name| folder.path().join(name));
    json("simulate {} --rounds 1e5 --shard 1/2 --checkpoint {}", &[&lf, &first]);
    json("simulate {} --rounds 1e5 --shard 2/2 --checkpoint {}", &[&crlf, &second]);
    let whole = json("simulate {} --rounds 1e5", &[&lf]);
    assert_eq!(json("merge {} {}", &[&crlf, &both]), whole);

    // Release 0.1 hashed the bytes as they were, so its shards of this model on Windows have this hash.
    let in_hex = |digest: Sha256| String::from_iter(digest.finalize().iter().map(|byte| format!("{byte:02x}")));
    let of_bytes = texts.iter().fold(Sha256::new(), |digest, (_, text)| {
        digest.chain_update((text.len() as u64).to_le_bytes()).chain_update(text)
    });
    let stored: std::collections::BTreeMap<String, Box<serde_json::value::RawValue>> =
        serde_json::from_slice(&fs::read(&second).unwrap()).unwrap();
    let old = stored["run"].get().replace(whole["model_hash"].as_str().unwrap(), &in_hex(of_bytes));
    assert_ne!(old, stored["run"].get());
    let sum = in_hex(Sha256::new_with_prefix(&old));
    fs::write(&second, format!(r#"{{"parsheet_run": {}, "sha256": "{sum}", "run": {old}}}"#, stored["parsheet_run"]))
        .unwrap();
    assert_eq!(json("merge {} {}", &[&crlf, &both]), whole);
}
