//! Reads a script for `triggerSlash`, and runs none of it: the frame makes a call for each command.

use std::convert::Infallible;

use ember_format::slash;
use serde::Deserialize;
use serde_json::json;
use ts_rs::{TS, TypeVisitor};

use crate::kernel::{Call, Capability, Context, Declarations, Descriptor, Parsed};
use crate::refusal::Refusal;

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum SlashRequest {
    Slash { script: String },
}

#[derive(Default)]
pub struct Slash;

impl Capability for Slash {
    type Request = SlashRequest;
    type Action = Infallible;
    const CALLS: &[Descriptor] = &[Descriptor::free("slash", r#"{"script":"/send north"}"#)];

    fn declare(types: &mut Declarations) {
        types.request::<SlashRequest>();
        types.visit::<slash::Command>();
    }

    fn parse(
        &self,
        _: Call,
        request: SlashRequest,
        _: &Context,
    ) -> Result<Parsed<Infallible>, Refusal> {
        let SlashRequest::Slash { script } = request;
        match slash::parse(&script) {
            Ok(commands) => Ok(Parsed::Answer(json!(commands))),
            Err(error) if error.is_unsupported() => Err(Refusal::Unsupported(error.text())),
            Err(error) => Err(Refusal::Invalid(error.text())),
        }
    }
}
