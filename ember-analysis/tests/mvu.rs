//! MVU's modules, by their addresses.

use ember_analysis::analyze;
use ember_analysis::mvu::Module;
use ember_syntax::Runtime;

#[test]
fn only_the_two_well_known_modules_are_recognized() {
    for (path, module) in [
        (
            "gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js",
            Some(Module::Updater),
        ),
        (
            "gh/magicalastrogy/MagVarUpdate@0.193.0/artifact/bundle.min.js?v=2",
            Some(Module::Updater),
        ),
        (
            "MagicalAstrogy/MagVarUpdate/refs/heads/beta/artifact/bundle.js",
            Some(Module::Updater),
        ),
        (
            "gh/StageDog/tavern_resource/dist/util/mvu_zod.js",
            Some(Module::ZodHelper),
        ),
        ("gh/StageDog/tavern_resource/dist/util/common.js", None),
        ("gh/MagicalAstrogy/MagVarUpdate2/artifact/bundle.js", None),
        ("gh/other/MagVarUpdate/artifact/bundle.js", None),
    ] {
        assert_eq!(
            Module::at(&format!("https://mirror.example/{path}")),
            module,
            "{path}"
        );
    }
}

#[test]
fn a_script_has_nothing_to_run_only_if_it_imports_the_updater_and_does_no_more() {
    let import =
        "import 'https://mirror.example/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js'";
    let only_mvu = |source: String| analyze(Runtime::Javascript, &source).only_mvu;
    assert!(only_mvu(import.into()));
    assert!(only_mvu(format!("// MVU\r\n{import};;\r\n")));
    for more in ["start()", "import './other.js'", "let a", "("] {
        assert!(!only_mvu(format!("{import}; {more}")), "{more}");
    }
    assert!(!only_mvu("import 'https://mirror.example/other.js'".into()));
    let page = format!("<p>Hello</p><script type=module>{import}</script>");
    assert!(!analyze(Runtime::Html, &page).only_mvu);
}
