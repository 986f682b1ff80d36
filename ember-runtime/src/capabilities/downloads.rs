//! Saves a file after a click.

use ember_policy::{Permit, Privilege};
use ember_text::text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::kernel::{Call, Capability, Context, Declarations, Descriptor, Parsed};
use crate::limits;
use crate::protocol::CallId;
use crate::refusal::Refusal;

const SAVE_FILE: Descriptor = Descriptor {
    click: Some(&[Privilege::SaveFile]),
    ..Descriptor::free("saveFile", r#"{"name":"map.png"}"#)
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum DownloadRequest {
    /// The file's bytes travel beside the request.
    SaveFile { name: String },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum DownloadTask {
    SaveFile { call: CallId, name: String },
}

#[derive(Default)]
pub struct Downloads;

impl Capability for Downloads {
    type Request = DownloadRequest;
    type Action = String;
    const CALLS: &[Descriptor] = &[SAVE_FILE];

    fn declare(types: &mut Declarations) {
        types.request::<DownloadRequest>();
        types.task::<DownloadTask>();
    }

    fn parse(
        &self,
        call: Call,
        request: DownloadRequest,
        _: &Context,
    ) -> Result<Parsed<String>, Refusal> {
        if call.body_bytes > limits::SAVED_FILE {
            return Err(Refusal::Invalid(text!(
                "a saved file has at most {} bytes",
                limits::SAVED_FILE
            )));
        }
        let DownloadRequest::SaveFile { name } = request;
        let name = file_name(&name);
        Ok(SAVE_FILE.plan(name.clone(), text!("save {}", name)).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        name: String,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        cx.act(&permit, Some(call), DownloadTask::SaveFile { call, name });
        Ok(())
    }
}

/// A name without folders, and without the direction marks that disguise an extension.
fn file_name(wanted: &str) -> String {
    let plain = |it: char| it.is_alphanumeric() || " .,_-()[]+".contains(it);
    let name: String = wanted
        .chars()
        .take(120)
        .map(|it| if plain(it) { it } else { '_' })
        .collect();
    match name.trim_matches([' ', '.']) {
        "" => "download".into(),
        name => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Downloads;
    use crate::kernel::testing::Bench;

    #[test]
    fn a_file_name_holds_no_folder_and_no_disguise() {
        let mut bench = Bench::new::<Downloads>("");
        for (wanted, name) in [
            ("../地图.png", "_地图.png"),
            ("a\u{202E}gnp.exe", "a_gnp.exe"),
            (" . ", "download"),
        ] {
            assert_eq!(
                bench.call(json!({ "kind": "saveFile", "name": wanted }))[0]["name"],
                name
            );
        }
    }
}
