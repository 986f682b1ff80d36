//! The WebAssembly binding of the Ember runtime. It converts values and decides nothing.
//!
//! Structured values cross as the JSON of the types in [`ember_runtime::protocol`].
//!
//! ```
//! let mut engine = ember_wasm::Engine::new(r#"{"secret":"8c1f","ownHost":"127.0.0.1"}"#).unwrap();
//! let effects = engine.handle(r#"{"kind":"timer"}"#, 0.0).unwrap();
//! assert!(effects.contains("ember.submit"), "the first effects hold the model's guide");
//! ```

#![allow(
    missing_docs,
    reason = "each method is documented where ember-runtime has it"
)]

mod engine;
mod inspector;
mod settings;
mod store;
mod tracker;
mod way_back;

pub use engine::Engine;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const PROTOCOL: &str = "import type * as P from './protocol';";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn error(message: &str);
}

/// A panic is a trap, which has no message of its own.
#[wasm_bindgen(start)]
pub fn log_panics() {
    std::panic::set_hook(Box::new(|panic| error(&format!("Ember {panic}"))));
}

#[wasm_bindgen(js_name = verifyLibraryFile)]
pub fn verify_library_file(file: &str, bytes: &[u8]) -> bool {
    ember_runtime::verify_library_file(file, bytes)
}

#[wasm_bindgen(js_name = permissionWords, unchecked_return_type = "P.Json<P.Translatable>")]
pub fn permission_words(
    #[wasm_bindgen(unchecked_param_type = "P.Permission")] permission: &str,
) -> Result<String, JsError> {
    Ok(serde_json::to_string(&ember_runtime::permission_words(
        permission,
    ))?)
}

#[wasm_bindgen(js_name = chatKey)]
pub fn chat_key(
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.ChatAddress>")] address: &str,
) -> Result<Option<String>, JsError> {
    Ok(ember_runtime::chat_key(&serde_json::from_str(address)?))
}

/// Can be called after a trap.
#[wasm_bindgen(js_name = currentBlock)]
pub fn current_block() -> u32 {
    ember_runtime::current_block()
}
