//! The limits that apps meet. Those on the network are in `ember-broker`.

/// UTF-16 units in a submitted message or one injection.
pub const TEXT: usize = 20_000;
/// Messages from the end of the chat at which text can be injected.
pub const INJECTION_DEPTH: u32 = 100;
/// Characters in an injection's id.
pub const INJECTION_ID: usize = 64;
/// Injections that one app holds at a time.
pub const INJECTIONS: usize = 20;
/// The same with `injectPrompts`, by which cards trigger lorebook entries one by one.
pub const PROMPTS: usize = 200;
/// Messages from the end of the chat at which those can stand. The host goes no further.
pub const PROMPT_DEPTH: u32 = 10_000;
/// Messages that one call adds.
pub const ADDED_MESSAGES: usize = 100;

/// Characters in a key of `ember.state`.
pub const STATE_KEY: usize = 128;
/// Bytes of JSON in one value.
pub const STATE_VALUE: usize = 100_000;
/// Keys of one app in one scope.
pub const STATE_KEYS: usize = 100;
/// Bytes of JSON of one app in one scope.
pub const STATE_TOTAL: usize = 500_000;
/// Bytes of JSON in all the changes that one app has made to the story.
pub const STORY_HISTORY: usize = 5_000_000;
/// UTF-16 units in `localStorage`, and again in `sessionStorage`, for each chat.
pub const STORAGE: usize = 250_000;
/// Bytes of JSON in the IndexedDB databases of one chat.
pub const INDEXED_DB: usize = 5_000_000;
/// IndexedDB databases that the apps of one chat may open.
pub const DATABASES: usize = 200;

/// Bytes of JSON that writes may bring one table of variables to.
pub const VARIABLES: usize = 2_000_000;
/// `host.variables.read` covers this many messages up to the app's own, as many up to the last,
/// and the first. MVU can leave the whole state in every message.
pub const VARIABLE_MESSAGES: usize = 50;
/// Bytes of JSON that the variable macros of one app give.
pub const MACRO_VALUES: usize = 500_000;

/// Entries that apps may bring one lorebook to.
pub const LOREBOOK_ENTRIES: usize = 5_000;
/// The same for bytes of JSON.
pub const LOREBOOK: usize = 5_000_000;

/// UTF-16 units in one message from a frame. As JSON, a full storage can take six times its size.
pub const MESSAGE: usize = 2_000_000;
/// Bytes in a file that an app saves.
pub const SAVED_FILE: u64 = 50_000_000;
/// Calls at once, and each second after that. Further ones are refused.
pub const CALLS: (u32, u32) = (500, 100);
/// Messages of any kind at once, and each second after that. One more stops the app.
/// They are counted as they are handled, so the rate must be one that a slow phone can exceed.
pub const MESSAGES: (u32, u32) = (20_000, 300);
/// Calls of one app that wait for the user.
pub const WAITING_CALLS: usize = 300;
/// CSS pixels.
pub const HEIGHT: u32 = 20_000;
/// Times in a row that an app may reload itself without a click.
pub const RELOADS: u32 = 3;

/// Milliseconds for which what a frame saved as it was taken away is still accepted. It may be
/// queued behind the drawing of another chat.
pub const CLOSING_MS: u64 = 10_000;

/// An app that the user has not touched may inject only from this many last messages.
pub const RECENT_MESSAGES: usize = 10;
/// The apps touched last keep their frames wherever the user scrolls.
pub const KEPT_FRAMES: usize = 20;

/// Milliseconds after which an app that has not started is taken to hang.
pub const START_MS: u64 = 5_000;
/// Apps of one message that start at the same time.
pub const STARTING_TOGETHER: usize = 16;
/// Pins of all characters together. The oldest goes first.
pub const PINS: usize = 200;
/// Characters in a name that the user gives a saved app.
pub const APP_NAME: usize = 100;

/// Scripts of one card that run.
pub const CARD_SCRIPTS: usize = 50;
/// Buttons of one script.
pub const SCRIPT_BUTTONS: usize = 50;
/// Items of one script in the wand menu.
pub const WAND_ITEMS: usize = 10;
/// Things that one script has floating over the chat.
pub const FLOATS: usize = 40;
/// Places of the page in which one script draws.
pub const PIECES: usize = 2_000;
/// Nodes in one of those.
pub const PIECE_NODES: usize = 10_000;
/// Bytes in all the pictures and fonts of those.
pub const PAGE_PICTURES: u64 = 100_000_000;
/// Values that one card has on `parent`.
pub const SHARED_VALUES: usize = 500;
/// Bytes of JSON in those.
pub const SHARED_BYTES: usize = 4_000_000;

/// Bytes in a package's file.
pub const PACKAGE_BYTES: usize = ember_format::Package::MAX_BYTES;
/// Apps in the library.
pub const LIBRARY_ENTRIES: usize = 200;
/// Bytes in the files of those apps.
pub const LIBRARY_BYTES: usize = 8_000_000;

/// Entries in one log. The oldest go first.
pub const LOG_ENTRIES: usize = 200;
/// Characters in one log entry or error message.
pub const LOG_TEXT: usize = 2_000;
