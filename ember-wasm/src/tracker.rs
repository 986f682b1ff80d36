//! What the tracker's form needs, none of which depends on the engine's state.

use ember_runtime::tracker;
use serde_json::{Value, from_str, to_string};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = checkTracker, unchecked_return_type = "P.Json<{ Ok: P.TrackerSetup } | { Err: P.Translatable }>")]
pub fn check_tracker(
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.TrackerSetup>")] setup: &str,
    table: &str,
) -> Result<String, JsError> {
    Ok(to_string(&tracker::check(
        from_str(setup)?,
        &from_str(table)?,
    ))?)
}

#[wasm_bindgen(js_name = proposalPrompt)]
pub fn proposal_prompt(
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.StorySource>")] source: &str,
    is_chinese: bool,
) -> Result<String, JsError> {
    Ok(tracker::proposal_prompt(&from_str(source)?, is_chinese))
}

#[wasm_bindgen(js_name = readProposal, unchecked_return_type = "P.Json<P.TrackerField[]>")]
pub fn read_proposal(answer: &str) -> Result<String, JsError> {
    Ok(to_string(&tracker::read_proposal(answer))?)
}

#[wasm_bindgen(js_name = storyParts, unchecked_return_type = "P.Json<string[]>")]
pub fn story_parts(
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.StorySource>")] source: &str,
) -> Result<String, JsError> {
    Ok(to_string(&tracker::story_parts(&from_str(source)?))?)
}

#[wasm_bindgen(js_name = fillPrompt)]
pub fn fill_prompt(
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.TrackerField[]>")] fields: &str,
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.JsonValue>")] values: &str,
    part: &str,
    user: &str,
) -> Result<String, JsError> {
    let (fields, values): (Vec<_>, Option<Value>) = (from_str(fields)?, from_str(values)?);
    Ok(tracker::fill_prompt(&fields, values.as_ref(), part, user))
}

#[wasm_bindgen(js_name = readFill, unchecked_return_type = "P.Json<P.JsonValue>")]
pub fn read_fill(
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.TrackerField[]>")] fields: &str,
    #[wasm_bindgen(unchecked_param_type = "P.Json<P.JsonValue>")] values: &str,
    answer: &str,
) -> Result<String, JsError> {
    let (fields, values): (Vec<_>, Option<Value>) = (from_str(fields)?, from_str(values)?);
    Ok(to_string(&tracker::read_fill(
        &fields,
        values.as_ref(),
        answer,
    ))?)
}
