//! Turns an app's source into the document that its frame loads.
//!
//! A whole document loads as it would in a tab. A fragment goes into `root` and its scripts run
//! after it, and JavaScript is a fragment with one script. The markup keeps a stub in each
//! script's place, and the code travels beside it, where no HTML parser can alter it.

mod front_end;
mod lenient_json;
mod libraries;
mod loop_guard;
pub mod macros;
mod markup;
mod modules;
mod navigation;
mod options;
mod outside;
mod own_code;
mod page;
mod scripts;

pub use ember_analysis::CodeError;
pub use front_end::{Filling, FrontEnd};
pub use libraries::{LibrarySetup, LibraryUse, library_files, verify_library_file};
pub use modules::PageModule;
pub use options::Options;
pub use outside::{Absence, Outside, OutsideFile, Part, Supplied, Wanted, readable_address};
pub use own_code::OwnCode;
pub use page::{Loadable, Page, Sources, build, build_from};
pub use scripts::{PageScript, ScriptWrap};
