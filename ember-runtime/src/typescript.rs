//! Writes the protocol as TypeScript declarations.

use ember_format::Permission;
use ts_rs::TypeVisitor;

use crate::kernel::Declarations;
use crate::protocol::*;
use crate::{capabilities, prompt, services, tracker};

/// Every type that the extension sends or receives, as one module.
pub fn typescript() -> String {
    let mut types = Declarations::default();
    services::register(&mut types);
    capabilities::register(&mut types);
    prompt::register(&mut types);
    tracker::register(&mut types);
    macro_rules! visit {
        ($($name:ty),*) => { $(types.visit::<$name>();)* };
    }
    visit!(Setup, Event, Effect, Formatting, Formatted, Notice);
    visit!(FileVerdict, OwnChange, OwnChangePlace);
    visit!(
        AppDetails,
        Inspection,
        Records,
        SettingsView,
        StoredMessage,
        UiError
    );
    visit!(MadeChange, KeptChange, Undoing);
    visit!(Addition, Hunk, RepairPrompt, Rewrite, SavedApp, TextFile);
    // An alias leaves no trace in the types that use it.
    for name in ["AppId", "CallId", "FrameId", "SlotId", "TaskId"] {
        types.alias(name, "number");
    }
    types.alias(
        "Permission",
        &Vec::from_iter(Permission::ALL.iter().map(|it| format!("{:?}", it.name()))).join(" | "),
    );
    types.alias("Json<T>", "string & { readonly of?: T }");
    types.alias("UiResult<T>", "{ Ok: T } | { Err: UiError }");
    types.finish()
}
