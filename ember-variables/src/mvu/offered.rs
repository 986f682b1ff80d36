//! What a lorebook has already offered to a chat.
//!
//! A value that the variables lack is either new in the book or was removed in play. To tell which,
//! a table remembers a short hash of each path that the book has had. They are one string in the
//! book's list in `initialized_lorebooks`, which MVU copies from table to table and never reads.

use std::collections::BTreeSet;

use serde_json::{Value, json};

const PREFIX: &str = "ember:";
const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
/// 30 bits: in a book of a thousand values, one new value in a million is taken for an old one.
const WIDTH: usize = 5;

/// FNV-1a, since the hashes are stored and must never change.
#[derive(Clone, Copy)]
struct Hash(u64);

impl Hash {
    const START: Self = Self(0xcbf2_9ce4_8422_2325);

    fn with(self, text: &str) -> Self {
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self(text.bytes().chain([0xff]).fold(self.0, step))
    }

    fn short(self) -> String {
        let folded = self.0 ^ (self.0 >> 32);
        let digit = |at| char::from(DIGITS[(folded >> (6 * at)) as usize % 64]);
        (0..WIDTH).map(digit).collect()
    }
}

pub(super) struct Offered {
    /// Of the book's text, so that it is only parsed again when that has changed.
    version: String,
    paths: BTreeSet<String>,
}

impl Offered {
    pub fn version_of<'a>(contents: impl Iterator<Item = &'a str>) -> String {
        contents.fold(Hash::START, Hash::with).short()
    }

    /// `None` for a book that was loaded without this record.
    pub fn read(list: &Value) -> Option<Self> {
        let hashes = list[0].as_str()?.strip_prefix(PREFIX)?.as_bytes();
        let mut hashes = (hashes.chunks(WIDTH)).map(|it| String::from_utf8_lossy(it).into_owned());
        Some(Self {
            version: hashes.next()?,
            paths: hashes.collect(),
        })
    }

    /// Takes all but the top level of `values` as offered.
    pub fn below_the_top(values: &Value) -> Self {
        let mut offered = Self {
            version: String::new(),
            paths: BTreeSet::new(),
        };
        for (key, member) in values.as_object().into_iter().flatten() {
            offered.visit(member, None, Hash::START.with(key));
        }
        offered
    }

    pub fn is_current(&self, version: &str) -> bool {
        self.version == version
    }

    /// Remembers `values`, and gives `state` those that it has neither got nor been offered before.
    /// Says whether there were any.
    pub fn offer(&mut self, values: &Value, state: Option<&mut Value>, version: String) -> bool {
        self.version = version;
        self.visit(values, state, Hash::START)
    }

    pub fn to_list(&self) -> Value {
        let paths: String = self.paths.iter().map(String::as_str).collect();
        json!([format!("{PREFIX}{}{paths}", self.version)])
    }

    fn visit(&mut self, values: &Value, state: Option<&mut Value>, path: Hash) -> bool {
        let (mut state, mut has_added) = (state.and_then(Value::as_object_mut), false);
        let members = values.as_object().into_iter().flatten();
        for (key, value) in members.filter(|it| it.0 != "$meta") {
            let path = path.with(key);
            let is_new = self.paths.insert(path.short());
            if let Some(state) = state.as_mut().filter(|it| is_new && !it.contains_key(key)) {
                state.insert(key.clone(), value.clone());
                has_added = true;
            }
            has_added |= self.visit(value, state.as_mut().and_then(|it| it.get_mut(key)), path);
        }
        has_added
    }
}
