//! An app's text in the message box, beside whatever the user has typed there.
//!
//! The user's own text is never changed and never shown to the app. Ember remembers the one
//! piece that it added, so that a second choice takes the place of the first.

use ember_format::Permission;
use ember_policy::Permit;
use ember_text::text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::kernel::{
    Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed,
};
use crate::limits;
use crate::protocol::CallId;
use crate::refusal::Refusal;
use crate::text::{utf16_len, without_macros};

const DRAFT: Descriptor = Descriptor {
    permission: Some(Permission::Draft),
    click: Some(&[]),
    ..Descriptor::free("draft", r#"{"text":"north"}"#)
};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum DraftRequest {
    /// An empty `text` takes the app's earlier text out of the message box.
    Draft { text: String },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum DraftQuery {
    /// Gives what the box holds.
    ReadComposer,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum DraftTask {
    WriteComposer { text: String },
}

#[derive(Default)]
pub struct Drafts {
    /// In order, until the extension has said what the box holds.
    waiting: Vec<(Option<CallId>, String)>,
    /// The app's last text as it wrote it.
    wanted: Option<(Permit, String)>,
    /// That text as it was put into the box.
    placed: String,
    /// The chat and its last user message at that time. Sending empties the box.
    since: Option<(String, Option<usize>)>,
}

impl Capability for Drafts {
    type Request = DraftRequest;
    type Action = String;
    const CALLS: &[Descriptor] = &[DRAFT];

    fn declare(types: &mut Declarations) {
        types.request::<DraftRequest>();
        types.task::<DraftQuery>();
        types.task::<DraftTask>();
    }

    fn parse(
        &self,
        _: Call,
        request: DraftRequest,
        _: &Context,
    ) -> Result<Parsed<String>, Refusal> {
        let DraftRequest::Draft { text } = request;
        if utf16_len(&text) > limits::TEXT {
            return Err(Refusal::Invalid(text!(
                "a draft has at most {} characters",
                limits::TEXT
            )));
        }
        Ok(DRAFT.plan(text.clone(), text!("draft: {}", text)).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        text: String,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        self.wanted = Some((permit, text.clone()));
        self.waiting.push((Some(call), text));
        cx.query(DraftQuery::ReadComposer);
        Ok(())
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        let composer = finished.result.unwrap_or_default();
        let (Some(composer), Some((permit, _))) = (composer.as_str(), &self.wanted) else {
            return;
        };
        if let Err(refusal) = cx.check(permit) {
            let calls = self.waiting.drain(..).filter_map(|it| it.0);
            return calls.for_each(|call| cx.reject(call, &refusal));
        }
        let now = cx
            .open_chat()
            .map(|it| (it.key.clone(), it.story.mirror.last_user_message()));
        let mut text = composer.to_owned();
        for (call, wanted) in self.waiting.drain(..) {
            // The app's own sending, which is no call, leaves the box as it is.
            if std::mem::replace(&mut self.since, now.clone()) == now || call.is_none() {
                text = without_piece(&text, &self.placed);
            }
            self.placed = inert(&wanted);
            text = with_piece(&text, &self.placed);
            call.into_iter().for_each(|call| cx.resolve(call, ()));
        }
        if text != composer {
            cx.act(permit, None, DraftTask::WriteComposer { text });
        }
    }

    /// Text that an app drafts and then sends must not stay in the box.
    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        if let (Happening::MessageSent(sent), Some((_, wanted))) = (happening, &mut self.wanted)
            && sent == wanted
        {
            wanted.clear();
            self.waiting.push((None, String::new()));
            cx.query(DraftQuery::ReadComposer);
        }
    }
}

/// As the box will hold it, and neither a command nor a macro when the user sends it.
fn inert(text: &str) -> String {
    let text = without_macros(&text.replace("\r\n", "\n").replace('\r', "\n"));
    match text.trim() {
        text if is_command(text) => format!("\u{200B}{text}"),
        text => text.into(),
    }
}

fn is_command(text: &str) -> bool {
    text.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{FEFF}')
        .starts_with('/')
}

fn with_piece(own: &str, piece: &str) -> String {
    if own.is_empty() || piece.is_empty() {
        format!("{own}{piece}")
    } else if is_command(own) {
        // After the user's command, a `|` in the piece would start a command of the app's.
        format!("{piece}\n{own}")
    } else {
        format!("{own}\n{piece}")
    }
}

/// A piece whose lines the user has edited has become theirs, and stays.
fn without_piece(text: &str, piece: &str) -> String {
    match format!("\n{text}\n").rsplit_once(&format!("\n{piece}\n")) {
        Some((before, after)) if !piece.is_empty() => {
            let joined = format!("{before}\n{after}");
            joined.get(1..joined.len() - 1).unwrap_or_default().into()
        }
        _ => text.into(),
    }
}
