//! Writes a card and its assets as a CHARX archive.

use std::fmt::Display;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::layout;
use crate::input;
use crate::report::Problem;

/// The files below `folder`, in order and with forward slashes. A link to a folder is not followed.
pub fn names_in(folder: &Path) -> Result<Vec<String>, Problem> {
    let unlisted = |error| {
        Problem::new(
            format!("cannot list the assets: {error}"),
            "check the folder",
        )
    };
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).map_err(unlisted)? {
        let entry = entry.map_err(unlisted)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if layout::is_litter(&name) {
            continue;
        }
        if entry.file_type().map_err(unlisted)?.is_dir() {
            names.extend(
                names_in(&entry.path())?
                    .iter()
                    .map(|it| format!("{name}/{it}")),
            );
        } else {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

/// `assets` has each file's name in the archive, and where it is. The card comes first, since
/// SillyTavern takes the first file whose name ends like the card's.
pub fn write(json: &str, assets: &[(String, PathBuf)]) -> Result<Vec<u8>, Problem> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut size = 0;
    let mut add = |name: &str, bytes: &[u8]| {
        size += bytes.len() as u64;
        if size > input::MAX_BYTES {
            return Err(unwritten(
                name,
                format!("the card is over {} MB", input::MAX_BYTES >> 20),
            ));
        }
        (archive.start_file(name, SimpleFileOptions::default()))
            .map_err(|it| unwritten(name, it))?;
        archive.write_all(bytes).map_err(|it| unwritten(name, it))
    };
    add("card.json", json.as_bytes())?;
    for (name, path) in assets {
        add(name, &input::read_bytes(path)?)?;
    }
    let written = archive
        .finish()
        .map_err(|it| unwritten("its list of files", it))?;
    Ok(written.into_inner())
}

fn unwritten(name: &str, cause: impl Display) -> Problem {
    Problem::new(
        format!("cannot put {name} into the archive: {cause}"),
        "rename it, or leave it out",
    )
}
