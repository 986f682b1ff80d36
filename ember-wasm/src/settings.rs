//! The methods of the settings section.

use serde_json::{from_str, to_string};
use wasm_bindgen::prelude::*;

use crate::engine::Engine;

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(unchecked_return_type = "P.Json<P.SettingsView>")]
    pub fn settings(&mut self) -> Result<String, JsError> {
        Ok(to_string(&self.0.settings())?)
    }

    #[wasm_bindgen(js_name = setOptions)]
    pub fn set_options(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "P.Json<P.Options>")] options: &str,
    ) -> Result<bool, JsError> {
        Ok(self.0.set_options(from_str(options)?))
    }

    #[wasm_bindgen(unchecked_return_type = "P.Json<P.Records>")]
    pub fn records(&mut self) -> Result<String, JsError> {
        Ok(to_string(&self.0.decisions().records())?)
    }

    #[wasm_bindgen(js_name = revokeRow)]
    pub fn revoke_row(&mut self, key: &str) {
        self.0.decisions().revoke_row(key);
    }

    #[wasm_bindgen(js_name = revokeAll)]
    pub fn revoke_all(&mut self) {
        self.0.decisions().revoke_all();
    }

    #[wasm_bindgen(js_name = undoRevocation)]
    pub fn undo_revocation(&mut self) {
        self.0.decisions().undo();
    }

    #[wasm_bindgen(js_name = clearEvents)]
    pub fn clear_events(&mut self) {
        self.0.decisions().clear_events();
    }

    #[wasm_bindgen(js_name = hasEarlierSavedApps)]
    pub fn has_earlier_saved_apps(&mut self) -> bool {
        self.0.saved_apps().has_earlier_apps()
    }

    #[wasm_bindgen(js_name = loadSavedApps, unchecked_return_type = "P.Json<P.UiResult<string | null>>")]
    pub fn load_saved_apps(&mut self, file: Option<String>) -> Result<String, JsError> {
        Ok(to_string(&self.0.saved_apps().load(file.as_deref()))?)
    }

    #[wasm_bindgen(js_name = searchSavedApps, unchecked_return_type = "P.Json<P.SavedApp[]>")]
    pub fn search_saved_apps(&mut self, words: &str) -> Result<String, JsError> {
        Ok(to_string(&self.0.saved_apps().search(words))?)
    }

    #[wasm_bindgen(js_name = addSavedApp, unchecked_return_type = "P.Json<P.UiResult<P.Addition>>")]
    pub fn add_saved_app(&mut self, text: &str, bytes: f64, now: f64) -> Result<String, JsError> {
        Ok(to_string(&self.0.saved_apps().add(
            text,
            bytes as u64,
            now as u64,
        ))?)
    }

    #[wasm_bindgen(js_name = removeSavedApp)]
    pub fn remove_saved_app(&mut self, key: &str) -> String {
        self.0.saved_apps().remove(key)
    }

    #[wasm_bindgen(js_name = renameSavedApp, unchecked_return_type = "P.Json<P.UiResult<string>>")]
    pub fn rename_saved_app(&mut self, key: &str, name: &str) -> Result<String, JsError> {
        Ok(to_string(&self.0.saved_apps().rename(key, name))?)
    }

    #[wasm_bindgen(js_name = restoreSavedApp, unchecked_return_type = "P.Json<P.UiResult<string>>")]
    pub fn restore_saved_app(&mut self, key: &str) -> Result<String, JsError> {
        Ok(to_string(&self.0.saved_apps().restore(key))?)
    }

    #[wasm_bindgen(js_name = exportSavedApp, unchecked_return_type = "P.Json<P.UiResult<P.TextFile>>")]
    pub fn export_saved_app(&mut self, key: &str) -> Result<String, JsError> {
        Ok(to_string(&self.0.saved_apps().export(key))?)
    }

    #[wasm_bindgen(js_name = composeSavedApp, unchecked_return_type = "P.Json<P.UiResult<string>>")]
    pub fn compose_saved_app(&mut self, key: &str, draft: &str) -> Result<String, JsError> {
        Ok(to_string(&self.0.saved_apps().compose(key, draft))?)
    }

    #[wasm_bindgen(js_name = asPackaged)]
    pub fn as_packaged(&mut self, sent: &str) -> Option<String> {
        self.0.saved_apps().as_packaged(sent)
    }

    #[wasm_bindgen(js_name = mayHoldFence)]
    pub fn may_hold_fence(sent: &str) -> bool {
        ember_runtime::SavedApps::may_hold_fence(sent)
    }

    #[wasm_bindgen(js_name = maxPackageBytes)]
    pub fn max_package_bytes() -> usize {
        ember_runtime::limits::PACKAGE_BYTES
    }
}
