//! Writes the protocol as TypeScript declarations.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use super::{Effect, Event, Formatted, Formatting, Notice, Request, Setup};

/// Every type that the extension sends or receives, as one module.
pub fn typescript() -> String {
    let mut all = Declarations {
        config: Config::new().with_large_int("number"),
        found: BTreeMap::new(),
    };
    all.visit::<Setup>();
    all.visit::<Event>();
    all.visit::<Effect>();
    all.visit::<Formatting>();
    all.visit::<Formatted>();
    all.visit::<Request>();
    all.visit::<Notice>();
    all.visit::<super::Step>();
    // An alias leaves no trace in the types that use it.
    for alias in ["CallId", "FrameId", "SlotId"] {
        all.found
            .insert(alias.into(), format!("type {alias} = number;"));
    }
    all.found
        .into_values()
        .map(|declaration| format!("export {declaration}\n\n"))
        .collect()
}

struct Declarations {
    config: Config,
    found: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only named types have a path; containers bring their contents along by themselves.
        if T::output_path().is_some()
            && self
                .found
                .insert(T::ident(&self.config), T::decl(&self.config))
                .is_none()
        {
            T::visit_dependencies(self);
        }
    }
}
