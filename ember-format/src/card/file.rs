//! Finds a card's JSON in any of the files that carry one.

use super::charx::{self, Asset};
use super::png::{self, Picture};
use crate::error::{Error, ErrorKind};

/// What carries a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Container {
    /// A picture, with the card in a text chunk.
    Png,
    /// The JSON alone.
    Json,
    /// A ZIP archive with a `card.json`, which may follow a JPEG picture.
    Charx,
}

impl Container {
    /// Tells by the content, whatever the file is called. What is nothing else counts as JSON.
    pub fn of(bytes: &[u8]) -> Self {
        if bytes.starts_with(png::SIGNATURE) {
            Self::Png
        } else if charx::is_archive(bytes) {
            Self::Charx
        } else {
            Self::Json
        }
    }
}

/// A card as it is stored, for tools that must keep every letter. [`Card`](super::Card) parses it.
#[derive(Clone, Debug)]
pub struct CardFile<'a> {
    bytes: &'a [u8],
    container: Container,
    json: String,
}

impl<'a> CardFile<'a> {
    /// Finds the JSON that SillyTavern would import.
    pub fn read(bytes: &'a [u8]) -> Result<Self, Error> {
        let container = Container::of(bytes);
        let json = match container {
            Container::Png => Picture::read(bytes)?.main_chunk()?.json()?,
            Container::Charx => charx::card(bytes)?,
            Container::Json => bytes.to_vec(),
        };
        let mut json = String::from_utf8(json).map_err(|error| {
            Error::in_english(
                ErrorKind::Syntax,
                format!("the card is not UTF-8 text: {error}"),
                "save it as UTF-8, or export it as PNG, JSON or CHARX",
            )
        })?;
        json.drain(..json.len() - json.trim_start_matches('\u{feff}').len());
        Ok(Self {
            bytes,
            container,
            json,
        })
    }

    /// What kind of file it is.
    pub fn container(&self) -> Container {
        self.container
    }

    /// The card's text, without a byte order mark. It has not been parsed.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// A CHARX file's other files, unpacked. More than 512 MB in all are refused.
    pub fn assets(&self) -> Result<Vec<Asset>, Error> {
        match self.container {
            Container::Charx => charx::assets(self.bytes),
            Container::Png | Container::Json => Ok(Vec::new()),
        }
    }
}
