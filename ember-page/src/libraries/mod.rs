//! Works out which files a page's libraries consist of, and how the frame sets each up.

mod files;

use std::collections::HashSet;

use ember_analysis::CodeError;
use ember_analysis::catalog::{self, Library};
use ember_text::text;
use indexmap::IndexMap;
use serde::Serialize;

pub use files::verify_library_file;
use files::{CHECKSUMS, Checksum, LibraryFiles};

/// One file of a library. A frame is told only its path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct LibraryUse {
    /// Its path under the libraries folder or, starting with a slash, on SillyTavern's server.
    pub file: String,
    /// The library's name. Several files may share it.
    #[serde(skip)]
    pub title: String,
    /// Its Subresource Integrity hash, unless SillyTavern serves it.
    #[serde(skip)]
    pub integrity: Option<String>,
    /// Its size, or 0 if SillyTavern serves it.
    #[serde(skip)]
    pub bytes: usize,
    /// It is a font, and reaches the frame as base64.
    #[serde(skip)]
    pub binary: bool,
}

/// How the frame sets up one library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct LibrarySetup {
    /// Its name in manifests.
    pub alias: String,
    /// The scripts and stylesheets to load, in order.
    pub entries: Vec<String>,
    /// The entry is a CommonJS module, whose exports become the global.
    pub commonjs: bool,
    /// The entry is an ES module, which runs when it is imported.
    pub module: bool,
    /// Where it puts itself.
    pub global: Option<String>,
    /// JavaScript to run once it has loaded.
    pub after: Option<String>,
    /// The addresses and import specifiers by which the source asks for it.
    pub addresses: Vec<String>,
}

/// The files of the libraries with these aliases, and of all that those need.
pub fn library_files(aliases: &[String]) -> Vec<LibraryUse> {
    let libraries = resolve(aliases, &IndexMap::new()).unwrap_or_default();
    libraries.into_iter().flat_map(files).collect()
}

/// The named libraries, those asked for by address and all that they need, in loading order.
pub(super) fn resolve(
    named: &[String],
    served: &IndexMap<String, &'static str>,
) -> Result<Vec<&'static Library>, CodeError> {
    if let Some(unknown) = named.iter().find(|alias| !catalog::knows(alias)) {
        let known = catalog::aliases().collect::<Vec<_>>().join(", ");
        let message = text!(
            "No library is named {}. Use one of: {}.",
            format!("{unknown:?}"),
            known
        );
        return Err(CodeError {
            message,
            line: None,
        });
    }
    let mut wanted: HashSet<&str> = named
        .iter()
        .map(String::as_str)
        .chain(served.values().copied())
        .collect();
    for library in catalog::libraries().iter().rev() {
        if wanted.contains(&*library.alias) {
            wanted.extend(library.needs.iter().map(String::as_str));
        }
    }
    Ok(catalog::libraries()
        .iter()
        .filter(|library| wanted.contains(&*library.alias))
        .collect())
}

pub(super) fn files(library: &Library) -> Vec<LibraryUse> {
    let entry = LibraryFiles::of(library);
    let describe = |file: String, checksum: Option<&Checksum>| LibraryUse {
        title: entry.title.clone(),
        integrity: checksum.map(|it| it.integrity.clone()),
        bytes: checksum.map_or(0, |it| it.bytes),
        binary: file.ends_with(".woff2"),
        file,
    };
    let served = entry.files.iter().filter(|file| file.starts_with('/'));
    let release = format!("{}@{}", library.package, library.version);
    let checked = CHECKSUMS.get(&release).into_iter().flatten();
    let checked = checked.filter(|(file, _)| entry.commonjs || entry.files.contains(file));
    served
        .map(|file| describe(file.clone(), None))
        .chain(
            checked.map(|(file, checksum)| describe(format!("{release}/{file}"), Some(checksum))),
        )
        .collect()
}

pub(super) fn setup(library: &Library, served: &IndexMap<String, &'static str>) -> LibrarySetup {
    let entry = LibraryFiles::of(library);
    let locate = |file: &String| match file.starts_with('/') {
        true => file.clone(),
        false => format!("{}@{}/{file}", library.package, library.version),
    };
    let addresses = served.iter().filter(|(_, alias)| **alias == library.alias);
    LibrarySetup {
        alias: library.alias.clone(),
        entries: entry
            .files
            .iter()
            .filter(|file| !file.ends_with(".woff2"))
            .map(locate)
            .collect(),
        commonjs: entry.commonjs,
        module: entry.module,
        global: library.global.clone(),
        after: entry.after.clone(),
        addresses: addresses.map(|(address, _)| address.clone()).collect(),
    }
}
