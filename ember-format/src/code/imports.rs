//! Code from elsewhere: the catalog stands in for it, or it is refused by name.

use super::findings::web_address;
use super::reader::Reader;
use super::values::HOLE;
use crate::catalog;

impl Reader<'_> {
    /// Whether the catalog stands in for a script. If not, it is listed as unsupported.
    pub(super) fn outside_script(&mut self, address: &str, line: usize) -> bool {
        if self.findings.serve_built_in(address, address, line) {
            return true;
        }
        let served = self.findings.serve(
            address,
            web_address(address).and_then(|url| catalog::at_address(&url)),
        );
        if !served {
            self.findings.unsupported(address, line);
        }
        served
    }

    /// A refused static import stops the app. A dynamic one may never be reached, or be caught.
    pub(super) fn import(&mut self, specifier: &str, line: usize, is_static: bool) {
        if specifier.starts_with(HOLE)
            || specifier.starts_with("data:")
            || specifier.starts_with("blob:")
        {
            return;
        }
        let folders = specifier
            .rmatch_indices('/')
            .take(8)
            .map(|(at, _)| specifier.split_at(at + 1));
        let mapped = [(specifier, "")]
            .into_iter()
            .chain(folders)
            .find_map(|(key, rest)| {
                Some(format!(
                    "{}{rest}",
                    self.import_map.get(key).filter(|to| to.len() < 2000)?
                ))
            });
        let address = mapped.as_deref().unwrap_or(specifier);
        if self.findings.serve_built_in(specifier, address, line) {
            return;
        }
        let library = match web_address(address) {
            Some(url) => catalog::at_address(&url),
            None => catalog::in_package(address),
        };
        if !self.findings.serve(specifier, library) {
            self.findings.unsupported(address, line);
            if is_static {
                self.refuse(outside("module", address), Some(line));
            }
        }
    }
}

pub(super) fn outside(kind: &str, address: &str) -> String {
    format!(
        "The outside {kind} {address} is not one of Ember's libraries, so it is not loaded. \
         Put its code in the block itself."
    )
}
