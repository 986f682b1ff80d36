//! What commands do. A card with a zod schema has other rules than one without.

mod date;
pub(super) mod meta;
pub(super) mod plain;
pub(super) mod zod;
