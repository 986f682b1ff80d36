//! Events in, effects out.

use serde_json::{from_str, to_string};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Engine(pub(crate) ember_runtime::Engine);

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "P.Json<P.Setup>")] setup: &str,
    ) -> Result<Engine, JsError> {
        Ok(Self(ember_runtime::Engine::new(from_str(setup)?)))
    }

    #[wasm_bindgen(unchecked_return_type = "P.Json<P.Effect[]>")]
    pub fn handle(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "P.Json<P.Event>")] event: &str,
        now: f64,
    ) -> Result<String, JsError> {
        Ok(to_string(&self.0.handle(from_str(event)?, now as u64))?)
    }

    #[wasm_bindgen(unchecked_return_type = "P.Json<P.Formatted | null>")]
    pub fn format(
        &mut self,
        text: &str,
        #[wasm_bindgen(unchecked_param_type = "P.Json<P.Formatting>")] message: &str,
        now: f64,
    ) -> Result<String, JsError> {
        Ok(to_string(&self.0.format(
            text,
            &from_str(message)?,
            now as u64,
        ))?)
    }

    #[wasm_bindgen(js_name = stillPicture)]
    pub fn still_picture(&self, token: &str, external_media: bool) -> Option<String> {
        self.0.still_picture(token, external_media)
    }

    #[wasm_bindgen(js_name = tableAt)]
    pub fn table_at(&self, index: usize) -> Option<usize> {
        self.0.table_at(index)
    }

    #[wasm_bindgen(js_name = chatsNamed, unchecked_return_type = "P.Json<P.ChatAddress[]>")]
    pub fn chats_named(
        &mut self,
        name: &str,
        #[wasm_bindgen(unchecked_param_type = "P.Json<string[]>")] journal_chats: &str,
    ) -> Result<String, JsError> {
        Ok(to_string(
            &self
                .0
                .chats_named(name, &from_str::<Vec<_>>(journal_chats)?),
        )?)
    }
}
