//! The tutorial's model is written, its commands are run, its edits are made, and what it shows of their output is looked for.

use super::*;
use std::fs;

#[test]
fn the_tutorial_can_be_followed() {
    let (folder, text) = (tempfile::tempdir().unwrap(), fs::read_to_string(root().join("docs/tutorial.md")).unwrap());
    let (place, mut output, mut commands) = (folder.path(), String::new(), 0);
    let squeezed = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    for (kind, block) in text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        let side =
            |sign: char| block.lines().filter_map(|line| line.strip_prefix([sign, ' '])).collect::<Vec<_>>().join("\n");
        match kind {
            "yaml" => {
                let model = fs::read_to_string(place.join("game.yaml")).unwrap_or_default();
                fs::write(place.join("game.yaml"), model + block).unwrap();
            }
            "diff" => {
                let model = fs::read_to_string(place.join("tuned.yaml")).unwrap();
                assert!(model.contains(&side('-')), "{block}");
                fs::write(place.join("tuned.yaml"), model.replacen(&side('-'), &side('+'), 1)).unwrap();
            }
            "sh" => {
                for line in block.lines().filter(|line| !line.contains("watch")) {
                    let (line, remark) = line.split_once('#').unwrap_or((line, ""));
                    let ran = command(line.strip_prefix("parsheet ").unwrap().trim(), &[])
                        .current_dir(place)
                        .output()
                        .unwrap();
                    (output, commands) = (String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap(), commands + 1);
                    assert_eq!(ran.status.code(), Some(remark.contains("exits with 1").into()), "{line}\n{output}");
                }
            }
            _ => {
                block.lines().for_each(|line| assert!(squeezed(&output).contains(&squeezed(line)), "{line}\n{output}"))
            }
        }
    }
    assert!(commands >= 7 && place.join("reports/final/par.xlsx").is_file());
}
