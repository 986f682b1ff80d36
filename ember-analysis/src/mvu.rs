//! The addresses from which cards import what Ember's updater does itself.

/// A module that is never fetched, because the updater takes its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Module {
    /// MagVarUpdate's bundle. Importing it turns the updater on.
    Updater,
    /// The module that exports `registerMvuSchema`.
    ZodHelper,
}

impl Module {
    /// The module at `address`, in any version and on any mirror.
    ///
    /// ```
    /// use ember_analysis::mvu::Module;
    ///
    /// let address = "https://cdn.jsdelivr.net/gh/MagicalAstrogy/MagVarUpdate@beta/artifact/bundle.js";
    /// assert_eq!(Module::at(address), Some(Module::Updater));
    /// ```
    pub fn at(address: &str) -> Option<Self> {
        let address = address
            .trim()
            .split(['?', '#'])
            .next()?
            .to_ascii_lowercase();
        let schemes = ["https://", "http://", "//"];
        let rest = schemes.iter().find_map(|it| address.strip_prefix(it))?;
        let (_host, path) = rest.split_once('/')?;
        let path = path.strip_prefix("gh/").unwrap_or(path);
        let path = path
            .strip_suffix("/+esm")
            .unwrap_or(path)
            .strip_suffix(".js")?;
        let path = path.strip_suffix(".min").unwrap_or(path);
        let is = |repository, file| {
            let rest = path.strip_prefix(repository);
            rest.is_some_and(|it| it.starts_with(['@', '/']) && it.ends_with(file))
        };
        if is("magicalastrogy/magvarupdate", "/artifact/bundle") {
            Some(Self::Updater)
        } else {
            is("stagedog/tavern_resource", "/dist/util/mvu_zod").then_some(Self::ZodHelper)
        }
    }
}
