//! Code from elsewhere: what stands in for it, and how a fetched copy joins a page.

use ember_format::Runtime::Javascript;
use ember_format::{Permission, code};
use ember_page::Options;

const MVU: &str = "https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate/artifact/bundle.js";
const ZOD_HELPER: &str =
    "https://cdn.jsdelivr.net/gh/StageDog/tavern_resource/dist/util/mvu_zod.js";

#[test]
fn the_modules_of_mvu_are_built_in() {
    for (source, address) in [
        (format!("import '{MVU}'"), MVU),
        (format!("const url = '{MVU}'; await import(url)"), MVU),
        (
            format!("import {{ registerMvuSchema }} from '{ZOD_HELPER}'"),
            ZOD_HELPER,
        ),
    ] {
        let analysis = code::analyze(Javascript, &source);
        let flags = (analysis.mvu, analysis.mvu_schema);
        assert_eq!(flags, (address == MVU, address == ZOD_HELPER), "{source}");
        assert_eq!(analysis.permissions(), [Permission::VariablesWrite]);
        assert!(analysis.tavern_helper && analysis.needs[0].synchronous);
        assert_eq!(analysis.unsupported, []);

        let page = ember_page::build(Javascript, &source, &[], Options::default()).unwrap();
        assert_eq!(page.modules[0].specifier, address);
        assert_eq!(page.modules[0].code.is_empty(), address == MVU);
    }
}
