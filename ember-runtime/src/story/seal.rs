//! The note beside a table that the updater has stored. It tells a table that is merely out of
//! date, which is made again, from one that another tool has written, which is kept.

use ember_variables::mvu::table;
use serde_json::{Value, json};

/// Names the line of steps that leads to some variables. Equal lines give equal variables.
pub type Line = u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Seal {
    pub line: Line,
    table: u64,
}

impl Seal {
    pub fn new(line: Line, table: &Value) -> Self {
        let table = fingerprint(table);
        Self { line, table }
    }

    pub fn read(text: &str) -> Option<Self> {
        let (line, table) = text.split_once('.')?;
        Some(Self {
            line: u64::from_str_radix(line, 16).ok()?,
            table: u64::from_str_radix(table, 16).ok()?,
        })
    }

    pub fn text(self) -> String {
        format!("{:x}.{:x}", self.line, self.table)
    }

    pub fn fits(self, table: &Value) -> bool {
        self.table == fingerprint(table)
    }
}

/// The part of a message's variables that is the story's.
pub fn table_in(variables: &Value) -> Value {
    let mut table = json!({});
    table::store(variables, &mut table);
    table
}

/// Survives a trip through JavaScript, which reorders numeric keys and turns `1.0` into `1`.
pub fn fingerprint(value: &Value) -> u64 {
    let of_text = |text: &str| text.bytes().map(u64::from).fold(1, mix);
    match value {
        Value::Null => 2,
        Value::Bool(it) => 3 + u64::from(*it),
        // Adding zero turns -0 into 0.
        Value::Number(it) => mix(5, (it.as_f64().unwrap_or(0.0) + 0.0).to_bits()),
        Value::String(text) => of_text(text),
        Value::Array(items) => items.iter().map(fingerprint).fold(6, mix),
        Value::Object(members) => (members.iter())
            .map(|(key, it)| mix(of_text(key), fingerprint(it)))
            .fold(7, u64::wrapping_add),
    }
}

/// Chat files keep what this gives, so it is spelled out here and not left to a library's version.
pub fn mix(sum: u64, next: u64) -> u64 {
    let product = (sum.rotate_left(23) ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 29)
}
