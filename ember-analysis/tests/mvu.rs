//! MVU's modules, by their addresses.

use ember_analysis::mvu::Module;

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
