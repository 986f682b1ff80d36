//! Copies text after a click.

use ember_policy::{Permit, Privilege};
use ember_text::text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::kernel::{Call, Capability, Context, Declarations, Descriptor, Parsed};
use crate::protocol::CallId;
use crate::refusal::Refusal;

const COPY: Descriptor = Descriptor {
    click: Some(&[Privilege::Copy]),
    ..Descriptor::free("copy", r#"{"text":"north"}"#)
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum ClipboardRequest {
    Copy { text: String },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum ClipboardTask {
    Copy { text: String },
}

#[derive(Default)]
pub struct Clipboard;

impl Capability for Clipboard {
    type Request = ClipboardRequest;
    type Action = String;
    const CALLS: &[Descriptor] = &[COPY];

    fn declare(types: &mut Declarations) {
        types.request::<ClipboardRequest>();
        types.task::<ClipboardTask>();
    }

    fn parse(
        &self,
        _: Call,
        request: ClipboardRequest,
        _: &Context,
    ) -> Result<Parsed<String>, Refusal> {
        let ClipboardRequest::Copy { text } = request;
        Ok(COPY.plan(text, text!("copy to the clipboard")).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        text: String,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        cx.act(&permit, Some(call), ClipboardTask::Copy { text });
        Ok(())
    }
}
