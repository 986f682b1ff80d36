//! The methods of the Inspector and the repair dialog.

use serde_json::{from_str, to_string};
use wasm_bindgen::prelude::*;

use crate::engine::Engine;

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(js_name = openInspector, unchecked_return_type = "P.Json<P.UiResult<P.AppDetails>>")]
    pub fn open_inspector(
        &mut self,
        slot: u32,
        #[wasm_bindgen(unchecked_param_type = "P.Json<P.StoredMessage>")] message: &str,
    ) -> Result<String, JsError> {
        Ok(to_string(
            &self.0.inspector().open(slot, &from_str(message)?),
        )?)
    }

    #[wasm_bindgen(unchecked_return_type = "P.Json<P.UiResult<P.Inspection>>")]
    pub fn inspect(&mut self, app: u32) -> Result<String, JsError> {
        Ok(to_string(&self.0.inspector().inspect(app))?)
    }

    #[wasm_bindgen(js_name = restartApp, unchecked_return_type = "P.Json<P.UiResult<null>>")]
    pub fn restart_app(&mut self, app: u32) -> Result<String, JsError> {
        Ok(to_string(&self.0.inspector().restart(app))?)
    }

    #[wasm_bindgen(js_name = exportApp, unchecked_return_type = "P.Json<P.UiResult<P.TextFile>>")]
    pub fn export_app(&mut self, app: u32) -> Result<String, JsError> {
        Ok(to_string(&self.0.inspector().export(app))?)
    }

    #[wasm_bindgen(js_name = fenceOfApp, unchecked_return_type = "P.Json<P.UiResult<string>>")]
    pub fn fence_of_app(&mut self, app: u32) -> Result<String, JsError> {
        Ok(to_string(&self.0.inspector().fence(app))?)
    }

    #[wasm_bindgen(js_name = revokeForApp, unchecked_return_type = "P.Json<P.UiResult<null>>")]
    pub fn revoke_for_app(
        &mut self,
        app: u32,
        #[wasm_bindgen(unchecked_param_type = "P.Json<P.Wanted>")] wanted: &str,
    ) -> Result<String, JsError> {
        Ok(to_string(
            &self.0.decisions().revoke_for_app(app, from_str(wanted)?),
        )?)
    }

    #[wasm_bindgen(js_name = compareRepair, unchecked_return_type = "P.Json<P.UiResult<P.Hunk[]>>")]
    pub fn compare_repair(&mut self, app: u32, text: &str) -> Result<String, JsError> {
        Ok(to_string(&self.0.repair(app).compare(text))?)
    }

    #[wasm_bindgen(js_name = repairQuestion, unchecked_return_type = "P.Json<P.UiResult<P.RepairPrompt>>")]
    pub fn repair_question(&mut self, app: u32, text: &str) -> Result<String, JsError> {
        Ok(to_string(&self.0.repair(app).question(text))?)
    }

    #[wasm_bindgen(js_name = readRepairAnswer, unchecked_return_type = "P.Json<P.UiResult<string>>")]
    pub fn read_repair_answer(
        &mut self,
        app: u32,
        text: &str,
        answer: &str,
    ) -> Result<String, JsError> {
        Ok(to_string(&self.0.repair(app).read_answer(text, answer))?)
    }

    #[wasm_bindgen(js_name = previewRepair, unchecked_return_type = "P.Json<P.UiResult<null>>")]
    pub fn preview_repair(&mut self, app: u32, slot: u32, text: String) -> Result<String, JsError> {
        Ok(to_string(&self.0.repair(app).preview(slot, text))?)
    }

    #[wasm_bindgen(js_name = stopPreview)]
    pub fn stop_preview(&mut self, app: u32) {
        self.0.repair(app).stop_preview();
    }

    #[wasm_bindgen(js_name = applyRepair, unchecked_return_type = "P.Json<P.UiResult<P.Rewrite>>")]
    pub fn apply_repair(
        &mut self,
        app: u32,
        text: &str,
        #[wasm_bindgen(unchecked_param_type = "P.Json<P.StoredMessage>")] message: &str,
        #[wasm_bindgen(unchecked_param_type = "P.Json<P.FileComparison | null>")] file: &str,
    ) -> Result<String, JsError> {
        Ok(to_string(&self.0.repair(app).apply(
            text,
            &from_str(message)?,
            from_str::<Option<_>>(file)?.as_ref(),
        ))?)
    }

    #[wasm_bindgen(js_name = checkShownRepair, unchecked_return_type = "P.Json<P.UiResult<null>>")]
    pub fn check_shown_repair(
        &mut self,
        app: u32,
        before: &str,
        after: &str,
    ) -> Result<String, JsError> {
        Ok(to_string(&self.0.repair(app).check_shown(before, after))?)
    }

    #[wasm_bindgen(js_name = rollBackRepair, unchecked_return_type = "P.Json<P.UiResult<P.Rewrite>>")]
    pub fn roll_back_repair(
        &mut self,
        app: u32,
        #[wasm_bindgen(unchecked_param_type = "P.Json<P.StoredMessage>")] message: &str,
        #[wasm_bindgen(unchecked_param_type = "P.Json<P.FileComparison | null>")] file: &str,
    ) -> Result<String, JsError> {
        Ok(to_string(&self.0.repair(app).roll_back(
            &from_str(message)?,
            from_str::<Option<_>>(file)?.as_ref(),
        ))?)
    }
}
