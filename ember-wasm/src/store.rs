//! What is decided about files without the engine's state.

use ember_runtime::protocol::{MessagePrint, OwnChange};
use serde_json::{from_str, to_string};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = fileVerdict, unchecked_return_type = "P.Json<P.FileVerdict>")]
pub fn file_verdict(
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.FileComparison>")] comparison: &str,
) -> Result<String, JsError> {
    let verdict = ember_runtime::file_verdict(&from_str(comparison)?);
    Ok(to_string(&verdict)?)
}

#[wasm_bindgen(js_name = placeOwnChanges, unchecked_return_type = "P.Json<P.OwnChangePlace[]>")]
pub fn place_own_changes(
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.OwnChange[]>")] changes: &str,
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.MessagePrint[]>")] file: &str,
) -> Result<String, JsError> {
    let (changes, file): (Vec<OwnChange>, Vec<MessagePrint>) =
        (from_str(changes)?, from_str(file)?);
    let places = ember_runtime::place_own_changes(&changes, &file);
    Ok(to_string(&places)?)
}

#[wasm_bindgen(js_name = chatFileName)]
pub fn chat_file_name(name: &str) -> String {
    ember_runtime::chat_file_name(name)
}

#[wasm_bindgen]
pub fn overlaid(overlay: &str, base: &str) -> String {
    ember_runtime::overlaid(overlay, base)
}
