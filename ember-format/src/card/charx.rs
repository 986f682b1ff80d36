//! CHARX: a ZIP archive with a card's JSON and its pictures.

use std::fmt::Display;
use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::error::{Error, ErrorKind};

/// A small archive can unpack to any size.
const MAX_CARD_BYTES: u64 = 128 << 20;
const MAX_ASSET_BYTES: u64 = 512 << 20;
const REMEDY: &str = "download it again, or export it again";

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// A file in a CHARX archive, which the card names as `embeded://` and its path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Asset {
    /// Relative, with forward slashes, and safe to join to a folder on any system.
    pub path: String,
    /// Its content.
    pub bytes: Vec<u8>,
}

/// The mark has control characters, so no JSON holds it.
pub(super) fn is_archive(bytes: &[u8]) -> bool {
    bytes.windows(4).any(|it| it == b"PK\x03\x04")
}

pub(super) fn card(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let mut archive = open(bytes)?;
    let index = card_index(&archive)?;
    unpack(&mut archive, index, MAX_CARD_BYTES)?
        .ok_or_else(|| too_large("the archive's card.json", MAX_CARD_BYTES))
}

pub(super) fn assets(bytes: &[u8]) -> Result<Vec<Asset>, Error> {
    let mut archive = open(bytes)?;
    let card = card_index(&archive)?;
    let names = archive
        .file_names()
        .map(|it| Ok(it.map_err(damaged)?.replace('\\', "/")));
    let names = names.collect::<Result<Vec<_>, Error>>()?;
    let (mut assets, mut room) = (Vec::new(), MAX_ASSET_BYTES);
    for (index, name) in names.iter().enumerate() {
        if index == card || name.ends_with('/') || is_litter(name) {
            continue;
        }
        let path = relative(name)?;
        let bytes = unpack(&mut archive, index, room)?
            .ok_or_else(|| too_large("the archive's content", MAX_ASSET_BYTES))?;
        room -= bytes.len() as u64;
        assets.push(Asset { path, bytes });
    }
    Ok(assets)
}

fn open(bytes: &[u8]) -> Result<Archive<'_>, Error> {
    ZipArchive::new(Cursor::new(bytes)).map_err(damaged)
}

/// SillyTavern takes the first file whose name ends so, in whatever folder.
fn card_index(archive: &Archive) -> Result<usize, Error> {
    (archive.file_names())
        .position(|it| it.is_ok_and(|it| it.ends_with("card.json") && !is_litter(&it)))
        .ok_or_else(|| {
            Error::in_english(
                ErrorKind::Shape,
                "the archive has no card.json",
                "export the card as CHARX, PNG or JSON",
            )
        })
}

fn is_litter(name: &str) -> bool {
    name.starts_with("__MACOSX")
}

fn relative(name: &str) -> Result<String, Error> {
    let parts = Vec::from_iter(name.split('/').filter(|it| !matches!(*it, "" | ".")));
    // Windows reads a colon as a drive, and drops dots and spaces at the end of a name.
    let is_unsafe =
        |part: &&str| part.contains([':', '\0']) || part.trim_matches(['.', ' ']).is_empty();
    if parts.is_empty() || parts.iter().any(is_unsafe) {
        let cause = format!(
            "the archive has a file named {:?}, which could lead out of its folder",
            format!("{name:.80}")
        );
        return Err(Error::in_english(
            ErrorKind::Shape,
            cause,
            "ask its author for a sound copy",
        ));
    }
    Ok(parts.join("/"))
}

/// `None` if it has more than `most` bytes, whatever size the archive gives for it.
fn unpack(archive: &mut Archive, index: usize, most: u64) -> Result<Option<Vec<u8>>, Error> {
    let file = archive.by_index(index).map_err(damaged)?;
    if file.size() > most {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    file.take(most + 1)
        .read_to_end(&mut bytes)
        .map_err(damaged)?;
    Ok((bytes.len() as u64 <= most).then_some(bytes))
}

fn damaged(error: impl Display) -> Error {
    Error::in_english(
        ErrorKind::Syntax,
        format!("the CHARX archive cannot be read: {error}"),
        REMEDY,
    )
}

fn too_large(what: &str, most: u64) -> Error {
    let cause = format!("{what} is over {} MB when unpacked", most >> 20);
    Error::in_english(ErrorKind::TooLarge, cause, "leave something out")
}
