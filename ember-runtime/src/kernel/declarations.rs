//! Collects the TypeScript declarations of all that crosses as JSON.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use ts_rs::{Config, TS, TypeVisitor};

pub struct Declarations {
    config: Config,
    types: BTreeMap<String, String>,
    unions: BTreeMap<&'static str, Vec<String>>,
}

impl Default for Declarations {
    fn default() -> Self {
        Self {
            config: Config::new().with_large_int("number"),
            types: BTreeMap::new(),
            unions: BTreeMap::new(),
        }
    }
}

impl Declarations {
    /// Adds a type to the union of what frames can ask for.
    pub fn request<T: TS + DeserializeOwned + 'static>(&mut self) {
        self.member::<T>("Request");
    }

    /// Adds a type to the union of what the extension must be able to do.
    pub fn task<T: TS + 'static>(&mut self) {
        self.member::<T>("Task");
    }

    /// Adds a type to the union of what the extension can report.
    pub fn report<T: TS + DeserializeOwned + 'static>(&mut self) {
        self.member::<T>("Report");
    }

    pub fn alias(&mut self, name: &str, definition: &str) {
        self.types
            .insert(name.into(), format!("type {name} = {definition};"));
    }

    /// One module with all of it.
    pub fn finish(mut self) -> String {
        for (name, members) in std::mem::take(&mut self.unions) {
            self.alias(name, &members.join(" | "));
        }
        self.types
            .into_values()
            .map(|it| format!("export {it}\n\n"))
            .collect()
    }

    fn member<T: TS + 'static>(&mut self, union: &'static str) {
        self.visit::<T>();
        self.unions
            .entry(union)
            .or_default()
            .push(T::ident(&self.config));
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only named types have a path; containers bring their contents along by themselves.
        if T::output_path().is_some()
            && self
                .types
                .insert(T::ident(&self.config), T::decl(&self.config))
                .is_none()
        {
            T::visit_dependencies(self);
        }
    }
}
