//! Every size, count and time that the broker enforces.

/// The longest address, in bytes.
pub const URL_BYTES: usize = 32_000;
/// The most headers in one request.
pub const HEADERS: usize = 100;
/// The most bytes in one request's header names and values together.
pub const HEADER_BYTES: usize = 32_000;
/// The largest request body, in bytes.
pub const UPLOAD_BYTES: u64 = 1_000_000;
/// The largest response body, in bytes.
pub const DOWNLOAD_BYTES: u64 = 12_000_000;
/// The same for a file from SillyTavern's own media folders.
pub const HOST_FILE_BYTES: u64 = 64_000_000;
/// How many requests of one queue run at a time.
pub const RUNNING: usize = 4;
/// How many more may wait for their turn.
pub const WAITING: usize = 512;
/// The most bytes in the bodies of all waiting requests together.
pub const WAITING_BYTES: u64 = 16_000_000;
/// How long a server may send nothing, in milliseconds.
pub const SILENCE_MS: u64 = 12_000;
/// How long a picture or a recording may take to begin. Some hosts draw it only when asked.
pub const MEDIA_START_MS: u64 = 60_000;
/// The slowest upload that is waited for. A browser does not report how far one has come.
pub const UPLOAD_BYTES_PER_SECOND: u64 = 10_000;
/// How long a request may run in all, in milliseconds. Waiting for its turn does not count.
pub const TOTAL_MS: u64 = 600_000;
