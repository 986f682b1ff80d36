//! The text chunks in which a PNG carries a character card. The pixels are never decoded.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};

use crate::report::Problem;

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The keywords of a card's chunks. The host prefers the first.
pub const KEYWORDS: [&str; 2] = ["ccv3", "chara"];
const REMEDY: &str =
    "export the card from SillyTavern again; picture editors and chat apps strip its data";

/// A PNG with its card set apart.
pub struct Picture {
    /// All that comes before the end chunk, but for the card.
    head: Vec<u8>,
    /// The end chunk, and whatever follows it.
    tail: Vec<u8>,
    pub cards: Vec<CardChunk>,
}

pub struct CardChunk {
    pub keyword: String,
    /// Base64, unless it is damaged.
    pub text: Vec<u8>,
}

impl Picture {
    pub fn read(png: &[u8]) -> Result<Self, Problem> {
        let mut rest = png.strip_prefix(SIGNATURE).ok_or_else(|| {
            Problem::new(
                "this is not a PNG file",
                "save the picture in the PNG format",
            )
        })?;
        let (mut head, mut cards) = (SIGNATURE.to_vec(), Vec::new());
        while let Some(length) = rest.first_chunk::<4>() {
            let length = u32::from_be_bytes(*length) as usize;
            let Some((chunk, next)) = rest.split_at_checked(length.saturating_add(12)) else {
                return Err(Problem::new("the PNG file is cut off", "download it again"));
            };
            match chunk[4..length + 8].split_at(4) {
                (b"IEND", _) => break,
                (b"tEXt", data) if let Some(card) = CardChunk::read(data) => cards.push(card),
                _ => head.extend(chunk),
            }
            rest = next;
        }
        let tail = rest.to_vec();
        Ok(Self { head, tail, cards })
    }

    /// The chunk that the host reads.
    pub fn main_chunk(&self) -> Result<&CardChunk, Problem> {
        let named = |name| (self.cards.iter()).find(|it| it.keyword.eq_ignore_ascii_case(name));
        (KEYWORDS.into_iter().find_map(named))
            .ok_or_else(|| Problem::new("the picture holds no character card", REMEDY))
    }

    /// The file with these chunks in place of its own.
    pub fn with_cards(&self, cards: &[CardChunk]) -> Vec<u8> {
        let mut png = self.head.clone();
        for CardChunk { keyword, text } in cards {
            let chunk = [b"tEXt", keyword.as_bytes(), b"\0", text].concat();
            png.extend(((chunk.len() - 4) as u32).to_be_bytes());
            png.extend(&chunk);
            png.extend(crc32fast::hash(&chunk).to_be_bytes());
        }
        png.extend(&self.tail);
        png
    }
}

impl CardChunk {
    pub fn new(keyword: &str, json: &str) -> Self {
        Self {
            keyword: keyword.into(),
            text: STANDARD.encode(json).into(),
        }
    }

    fn read(data: &[u8]) -> Option<Self> {
        let (keyword, text) = data.split_at(data.iter().position(|byte| *byte == 0)?);
        let keyword = str::from_utf8(keyword).ok().filter(|it| is_keyword(it))?;
        Some(Self {
            keyword: keyword.into(),
            text: text[1..].to_vec(),
        })
    }

    pub fn json(&self) -> Result<Vec<u8>, Problem> {
        let digits =
            (self.text.iter().copied()).filter(|it| !it.is_ascii_whitespace() && *it != b'=');
        STANDARD_NO_PAD
            .decode(Vec::from_iter(digits))
            .map_err(|error| {
                Problem::new(
                    format!("the card in the picture is damaged: {error}"),
                    REMEDY,
                )
            })
    }
}

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(word))
}
