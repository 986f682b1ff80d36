//! Code from elsewhere: it is built in, the catalog stands in for it, or it is listed for fetching.

use std::borrow::Cow;

use ember_syntax::html::Tag;
use ember_text::text;

use crate::analysis::{OutsideKind, OutsideUse};
use crate::catalog;
use crate::findings::{is_font_service, is_web, join_address, web_address};
use crate::reader::{OutsideTag, Reader};
use crate::values::HOLE;

/// More than any app may load, so that the list shows when it passes that limit.
const MAX_USES: usize = 1000;

/// What becomes of an address.
enum Supply {
    /// Ember has its own copy.
    Own,
    Fetched(String),
    /// It is no whole web address.
    Unknown,
}

/// The address that a relative import in the file at `base` means. Nothing for any other import.
pub fn absolute_import(base: &str, specifier: &str) -> Option<String> {
    let is_relative = ["/", "./", "../"]
        .iter()
        .any(|it| specifier.starts_with(it));
    is_relative.then(|| join_address(base, specifier))?
}

impl Reader<'_> {
    /// A script tag of the markup that has an address.
    pub(super) fn script_tag(&mut self, tag: &Tag, address: &str, kind: OutsideKind, line: usize) {
        let address = self.absolute(address);
        match self.supply(&address, &address, kind, line, true) {
            Supply::Own => {}
            Supply::Fetched(address) => self.outside_tag(tag, address, kind),
            Supply::Unknown => {
                let message = text!(
                    "The script {} cannot be loaded, since that is no web address. \
                     Give its whole address, or put its code in the block.",
                    address
                );
                self.refuse(message, Some(line));
            }
        }
    }

    /// A script tag in a string, which is often meant for another document. Nothing is fetched for it.
    pub(super) fn quoted_script_tag(&mut self, address: &str, line: usize) {
        let library = web_address(address).and_then(|url| catalog::at_address(&url));
        if !self.findings.serve(address, library) {
            self.findings.unsupported(address, line);
        }
    }

    /// A stylesheet's link in the markup. A font service answers each browser in its own way, so
    /// its sheets are left to the network.
    pub(super) fn stylesheet_tag(&mut self, tag: &Tag, address: &str, line: usize) {
        let (address, kind) = (self.absolute(address), OutsideKind::Stylesheet);
        let is_file = web_address(&address)
            .is_some_and(|url| url.path().ends_with(".css") && !is_font_service(&url));
        if is_file
            && let Supply::Fetched(address) = self.supply(&address, &address, kind, line, true)
        {
            self.outside_tag(tag, address, kind);
        }
    }

    /// A script or a page that a call loads.
    pub(super) fn loaded_by_call(&mut self, address: &str, kind: OutsideKind, line: usize) {
        let address = self.absolute(address);
        self.supply(&address, &address, kind, line, false);
    }

    /// A refused static import stops the app. A dynamic one may never be reached, or be caught.
    pub(super) fn import(&mut self, specifier: &str, line: usize, is_static: bool) {
        if specifier.starts_with(HOLE) {
            self.deferred.open_loads.insert(OutsideKind::Module);
            return;
        }
        if specifier.starts_with("data:") || specifier.starts_with("blob:") {
            return;
        }
        let specifier = without_open_query(specifier);
        let absolute = (self.base.filter(|_| !specifier.contains(HOLE)))
            .and_then(|base| absolute_import(base, specifier));
        let specifier = absolute.as_deref().unwrap_or(specifier);
        let mapped = self.mapped(specifier);
        let address = mapped.as_deref().unwrap_or(specifier);
        if !is_web(address) && self.findings.serve(specifier, catalog::in_package(address)) {
            return;
        }
        let supply = self.supply(specifier, address, OutsideKind::Module, line, is_static);
        if is_static && matches!(supply, Supply::Unknown) {
            let message = text!(
                "The module {} cannot be loaded, since that is neither a web address nor \
                 a name in Ember's catalog. Import it by its whole address.",
                address
            );
            self.refuse(message, Some(line));
        }
    }

    /// Code that tries a list of mirrors loads from a variable that cannot be followed. Any address
    /// in its strings that ends as such a file would may then be the one.
    pub(super) fn guess_open_loads(&mut self) {
        for (address, line) in std::mem::take(&mut self.deferred.addresses) {
            let file = address.split(['?', '#']).next().unwrap_or_default();
            let kinds: &[OutsideKind] = match file.rsplit(['.', '/']).next() {
                // Bundles link to the repositories of their libraries, whose names often end so.
                _ if file.contains(HOLE) || file.contains("//github.com/") => &[],
                Some("js") => &[OutsideKind::Module, OutsideKind::Script],
                Some("mjs" | "+esm") => &[OutsideKind::Module],
                Some("html") => &[OutsideKind::Page],
                _ => &[],
            };
            for &kind in kinds {
                if self.deferred.open_loads.contains(&kind) {
                    self.loaded_by_call(&address, kind, line);
                    self.findings
                        .analysis
                        .unsupported
                        .retain(|it| !loaders(kind).contains(&&*it.name));
                }
            }
        }
    }

    fn mapped(&self, specifier: &str) -> Option<String> {
        let folders = specifier
            .rmatch_indices('/')
            .take(8)
            .map(|(at, _)| specifier.split_at(at + 1));
        [(specifier, "")]
            .into_iter()
            .chain(folders)
            .find_map(|(key, rest)| {
                let address = self.import_map.get(key).filter(|to| to.len() < 2000)?;
                Some(format!("{address}{rest}"))
            })
    }

    /// In a fetched file, an address may be relative to the file's own.
    pub(super) fn absolute<'t>(&self, address: &'t str) -> Cow<'t, str> {
        let base = (self.base).filter(|_| !is_web(address) && !address.contains(HOLE));
        base.and_then(|base| join_address(base, address))
            .map_or(address.into(), Cow::Owned)
    }

    fn outside_tag(&mut self, tag: &Tag, address: String, kind: OutsideKind) {
        self.outside_tags.push(OutsideTag {
            tag: tag.range.start,
            address,
            kind,
            deferred: tag.get("defer").is_some(),
        });
    }

    fn supply(
        &mut self,
        written: &str,
        address: &str,
        kind: OutsideKind,
        line: usize,
        at_start: bool,
    ) -> Supply {
        let (written, address) = (without_open_query(written), without_open_query(address));
        let (findings, url) = (&mut self.findings, web_address(address));
        if findings.serve_built_in(written, address, line) {
            return Supply::Own;
        }
        let library =
            (url.as_ref().filter(|_| kind != OutsideKind::Page)).and_then(catalog::at_address);
        findings.serve(written, library);
        let mut url = match (url.filter(|_| !address.contains(HOLE)), library) {
            (Some(url), None) => url,
            (Some(url), Some(library)) if catalog::is_other_version_at(library, &url) => url,
            (_, Some(_)) => return Supply::Own,
            (None, None) => {
                findings.unsupported(address, line);
                return Supply::Unknown;
            }
        };
        url.set_fragment(None);
        let (uses, address) = (&mut findings.analysis.outside, String::from(url));
        let is_same =
            |it: &OutsideUse| (&it.address, it.kind, it.at_start) == (&address, kind, at_start);
        if uses.len() < MAX_USES && !uses.iter().any(is_same) {
            uses.push(OutsideUse {
                address: address.clone(),
                kind,
                line,
                at_start,
                stand_in: library.map(|it| it.alias.clone()),
            });
        }
        findings.spellings.insert(written.into(), address.clone());
        Supply::Fetched(address)
    }
}

/// The calls that load this kind of file, as they are listed when no address is found for them.
fn loaders(kind: OutsideKind) -> &'static [&'static str] {
    match kind {
        OutsideKind::Page => &["$(…).load"],
        OutsideKind::Script => &["$.getScript", "jQuery.getScript"],
        OutsideKind::Module | OutsideKind::Stylesheet => &[],
    }
}

/// A query that is made at run time, as in `?t=${Date.now()}`, only serves to get past caches.
fn without_open_query(address: &str) -> &str {
    let known = address.split(HOLE).next().unwrap_or_default();
    let endings = [".js", ".mjs", ".html", ".css", "/+esm"];
    match address.split_once('?') {
        Some((file, query)) if query.contains(HOLE) => file,
        // As in `${url}${url.includes('?') ? '&' : '?'}t=…`.
        _ if endings.iter().any(|it| known.ends_with(it)) => known,
        _ => address,
    }
}
