//! The ways back for messages and lorebooks, which need nothing of the engine's state.

use serde_json::{Value, from_str, to_string};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = keepChange, unchecked_return_type = "P.Json<P.KeptChange | null>")]
pub fn keep_change(
    history: &str,
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.MadeChange>")] change: &str,
    now: f64,
) -> Result<String, JsError> {
    let kept = ember_runtime::keep_change(&from_str(history)?, &from_str(change)?, now as u64);
    Ok(to_string(&kept)?)
}

#[wasm_bindgen(js_name = undoRows, unchecked_return_type = "P.Json<P.UndoRow[]>")]
pub fn undo_rows(history: &str) -> Result<String, JsError> {
    Ok(to_string(&ember_runtime::undo_rows(&from_str(history)?))?)
}

#[wasm_bindgen(js_name = undoStep, unchecked_return_type = "P.Json<P.Undoing | null>")]
pub fn undo_step(history: &str, step: f64, chat: &str) -> Result<String, JsError> {
    let chat: Vec<Value> = from_str(chat)?;
    let undoing = ember_runtime::undo_step(&from_str(history)?, step as u64, &chat);
    Ok(to_string(&undoing)?)
}

#[wasm_bindgen(js_name = restoredLorebook)]
pub fn restored_lorebook(file: &str) -> Option<String> {
    ember_runtime::restored_lorebook(file)
}

#[wasm_bindgen(js_name = restoredCopy)]
pub fn restored_copy(file: &str, entries: &str) -> Option<String> {
    ember_runtime::restored_copy(file, entries)
}
