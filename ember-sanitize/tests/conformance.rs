//! Runs html5lib's tree-construction inputs, when they are beside the repository.

mod common;

use std::fs;

#[test]
fn every_tree_construction_input_comes_out_stable_and_within_the_allow_list() {
    let folder = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../shared/conformance/tree-construction"
    );
    let Ok(files) = fs::read_dir(folder) else {
        println!("skipped: the tree-construction data is not present");
        return;
    };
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
