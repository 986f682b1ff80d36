//! The text chunks in which a PNG carries a character card. The pixels are never decoded.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};

use crate::error::{Error, ErrorKind};

pub(super) const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const REMEDY: &str =
    "export the card from SillyTavern again; picture editors and chat apps strip its data";

/// A PNG with its card set apart.
#[derive(Clone, Debug)]
pub struct Picture {
    /// All that comes before the end chunk, but for the card.
    head: Vec<u8>,
    /// The end chunk, and whatever follows it.
    tail: Vec<u8>,
    /// The chunks that hold a card, in order.
    pub cards: Vec<Chunk>,
}

/// A text chunk that holds a card.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// One of [`KEYWORDS`](Self::KEYWORDS), in any letter case.
    pub keyword: String,
    /// Base64, unless it is damaged.
    pub text: Vec<u8>,
}

impl Picture {
    /// Reads the chunks of a PNG file, which need not hold a card.
    pub fn read(png: &[u8]) -> Result<Self, Error> {
        let mut rest = png.strip_prefix(SIGNATURE).ok_or_else(|| {
            Error::in_english(
                ErrorKind::Syntax,
                "this is not a PNG file",
                "save the picture in the PNG format",
            )
        })?;
        let (mut head, mut cards) = (SIGNATURE.to_vec(), Vec::new());
        while let Some(length) = rest.first_chunk::<4>() {
            let length = u32::from_be_bytes(*length) as usize;
            let Some((chunk, next)) = rest.split_at_checked(length.saturating_add(12)) else {
                return Err(Error::in_english(
                    ErrorKind::CutOff,
                    "the PNG file is cut off",
                    "download it again",
                ));
            };
            match chunk[4..length + 8].split_at(4) {
                (b"IEND", _) => break,
                (b"tEXt", data) if let Some(card) = Chunk::read(data) => cards.push(card),
                _ => head.extend(chunk),
            }
            rest = next;
        }
        let tail = rest.to_vec();
        Ok(Self { head, tail, cards })
    }

    /// The chunk that SillyTavern reads.
    pub fn main_chunk(&self) -> Result<&Chunk, Error> {
        let named = |name| (self.cards.iter()).find(|it| it.keyword.eq_ignore_ascii_case(name));
        (Chunk::KEYWORDS.into_iter().find_map(named)).ok_or_else(|| {
            Error::in_english(
                ErrorKind::Shape,
                "the picture holds no character card",
                REMEDY,
            )
        })
    }

    /// The file with these chunks in place of its own.
    pub fn with_cards(&self, cards: &[Chunk]) -> Vec<u8> {
        let mut png = self.head.clone();
        for Chunk { keyword, text } in cards {
            let chunk = [b"tEXt", keyword.as_bytes(), b"\0", text].concat();
            png.extend(((chunk.len() - 4) as u32).to_be_bytes());
            png.extend(&chunk);
            png.extend(crc32fast::hash(&chunk).to_be_bytes());
        }
        png.extend(&self.tail);
        png
    }
}

impl Chunk {
    /// The keywords of a card's chunks. SillyTavern prefers the first.
    pub const KEYWORDS: [&str; 2] = ["ccv3", "chara"];

    /// Whether a chunk with this keyword holds a card.
    pub fn is_keyword(word: &str) -> bool {
        Self::KEYWORDS
            .iter()
            .any(|it| it.eq_ignore_ascii_case(word))
    }

    /// A chunk with this card in it.
    pub fn new(keyword: &str, json: &str) -> Self {
        Self {
            keyword: keyword.into(),
            text: STANDARD.encode(json).into(),
        }
    }

    fn read(data: &[u8]) -> Option<Self> {
        let (keyword, text) = data.split_at(data.iter().position(|byte| *byte == 0)?);
        let keyword = str::from_utf8(keyword)
            .ok()
            .filter(|it| Self::is_keyword(it))?;
        Some(Self {
            keyword: keyword.into(),
            text: text[1..].to_vec(),
        })
    }

    /// The card's JSON.
    pub fn json(&self) -> Result<Vec<u8>, Error> {
        let digits =
            (self.text.iter().copied()).filter(|it| !it.is_ascii_whitespace() && *it != b'=');
        STANDARD_NO_PAD
            .decode(Vec::from_iter(digits))
            .map_err(|error| {
                Error::in_english(
                    ErrorKind::Syntax,
                    format!("the card in the picture is damaged: {error}"),
                    REMEDY,
                )
            })
    }
}
