//! The modules that a page's imports resolve to, other than the catalog's.

use ember_analysis::mvu::Module;
use serde::Serialize;

/// A module in the frame's import map.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct PageModule {
    /// What imports call it.
    pub specifier: String,
    /// Its code.
    pub code: String,
}

/// A module whose import fails with these words.
pub(crate) fn failing(specifier: &str, message: &str) -> PageModule {
    PageModule {
        specifier: specifier.into(),
        code: format!("throw new Error({})", serde_json::json!(message)),
    }
}

/// What stands in for one of MVU's modules. The updater itself runs outside the frame.
pub(crate) fn built_in(specifier: &str, module: Module) -> PageModule {
    let code = match module {
        Module::Updater => "",
        Module::ZodHelper => "export const { registerMvuSchema } = globalThis;",
    };
    PageModule {
        specifier: specifier.into(),
        code: code.into(),
    }
}
