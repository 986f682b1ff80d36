//! The WebAssembly binding of the Ember runtime. It converts values and decides nothing.
//!
//! Structured values cross as the JSON of the types in [`ember_runtime::protocol`].
//!
//! ```
//! let setup = r#"{"secret":"8c1f","ownHost":"127.0.0.1","settings":null,"suspects":[]}"#;
//! let mut engine = ember_wasm::Engine::new(setup).unwrap();
//! let effects = engine.step(r#"{"kind":"timer"}"#, 0.0).unwrap();
//! assert!(effects.contains("ember.submit"), "the first effects hold the model's guide");
//! ```

use ember_runtime::protocol::from_json;
use serde_json::to_string;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Engine(ember_runtime::Engine);

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &str) -> Result<Engine, JsError> {
        Ok(Self(ember_runtime::Engine::new(from_json(setup)?)))
    }

    /// Takes an `Event` and gives a list of `Effect`s.
    pub fn step(&mut self, event: &str, now: f64) -> Result<String, JsError> {
        Ok(to_string(&self.0.step(from_json(event)?, now as u64))?)
    }

    /// Takes a `Formatting` and gives a `Formatted` or null.
    pub fn format(&mut self, text: &str, message: &str, now: f64) -> Result<String, JsError> {
        Ok(to_string(&self.0.format(
            text,
            &from_json(message)?,
            now as u64,
        ))?)
    }
}

/// Whether these bytes are the catalog's file of that name.
#[wasm_bindgen(js_name = verifyLibraryFile)]
pub fn verify_library_file(file: &str, bytes: &[u8]) -> bool {
    ember_runtime::verify_library_file(file, bytes)
}

/// Can be called after a trap.
#[wasm_bindgen(js_name = blockBeingRead)]
pub fn block_being_read() -> u32 {
    ember_runtime::block_being_read()
}
