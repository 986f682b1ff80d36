//! Runs html5lib's tree-construction inputs. They are not part of the repository.

mod common;

use std::fs;

#[test]
#[ignore = "needs the conformance data"]
fn every_tree_construction_input_comes_out_stable_and_within_the_allow_list() {
    let folder =
        std::env::var("EMBER_CONFORMANCE").expect("EMBER_CONFORMANCE names the data's folder");
    let files = fs::read_dir(format!("{folder}/tree-construction")).unwrap();
    let mut cases = 0;
    for file in files {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        for case in format!("\n{text}").split("\n#data\n").skip(1) {
            let (input, _) = case.split_once("#errors").unwrap();
            let input = input.strip_suffix('\n').unwrap_or(input);
            for context in ["", "<p><button>", "<table>", "<svg>", "<math>"] {
                common::clean(&format!("{context}{input}"));
            }
            cases += 1;
        }
    }
    println!("{cases} cases");
    assert!(cases > 1700, "only {cases} cases were read");
}
