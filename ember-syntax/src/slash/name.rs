//! The commands that Ember runs: how each is spelled, its options and what it needs.

use crate::Permission;

/// A command without its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name {
    pub(super) verb: Verb,
    /// It is the command for a global variable.
    pub(super) is_global: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Send,
    Trigger,
    Regenerate,
    Continue,
    Swipe,
    SetInput,
    Echo,
    Pass,
    Buttons,
    Narrate,
    SendAs,
    Hide,
    Unhide,
    Cut,
    Delete,
    Branch,
    Checkpoint,
    OpenCheckpoint,
    OpenParent,
    GetVariable,
    SetVariable,
    AddToVariable,
    Increment,
    Decrement,
    DeleteVariable,
}

impl Name {
    /// The command that this word names, in any letter case.
    pub fn of(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        let global = word.strip_suffix("globalvar").map(|it| format!("{it}var"));
        let verb = match global.as_ref().unwrap_or(&word).strip_prefix('/')? {
            "send" => Verb::Send,
            "trigger" => Verb::Trigger,
            "regenerate" | "regen" => Verb::Regenerate,
            "continue" | "cont" => Verb::Continue,
            "swipe" => Verb::Swipe,
            "setinput" => Verb::SetInput,
            "echo" => Verb::Echo,
            "pass" | "return" => Verb::Pass,
            "buttons" => Verb::Buttons,
            "sys" | "nar" => Verb::Narrate,
            "sendas" => Verb::SendAs,
            "hide" => Verb::Hide,
            "unhide" => Verb::Unhide,
            "cut" => Verb::Cut,
            "del" | "delete" => Verb::Delete,
            "branch-create" => Verb::Branch,
            "checkpoint-create" => Verb::Checkpoint,
            "checkpoint-go" => Verb::OpenCheckpoint,
            "checkpoint-exit" => Verb::OpenParent,
            "getvar" | "getchatvar" => Verb::GetVariable,
            "setvar" | "setchatvar" => Verb::SetVariable,
            "addvar" | "addchatvar" => Verb::AddToVariable,
            "incvar" | "incchatvar" => Verb::Increment,
            "decvar" | "decchatvar" => Verb::Decrement,
            "flushvar" | "flushchatvar" => Verb::DeleteVariable,
            _ => return None,
        };
        Some(Self {
            verb,
            is_global: global.is_some(),
        })
    }

    /// The permissions that it takes.
    pub fn needs(self) -> &'static [Permission] {
        use {Permission as P, Verb::*};
        match self.verb {
            Echo | Pass | Buttons => &[],
            Send => &[P::Submit],
            Trigger | Regenerate | Continue | Swipe => &[P::Generate],
            SetInput => &[P::Draft],
            Narrate | SendAs | Hide | Unhide | Cut | Delete => &[P::ChatWrite],
            Branch | Checkpoint | OpenCheckpoint | OpenParent => &[P::Branch],
            GetVariable => &[P::VariablesRead],
            SetVariable | AddToVariable | Increment | Decrement | DeleteVariable => {
                match self.is_global {
                    true => &[P::VariablesRead, P::SharedVariablesWrite],
                    false => &[P::VariablesRead, P::VariablesWrite],
                }
            }
        }
    }

    /// Any other `word=` starts the command's text.
    pub(super) fn has_option(self, option: &str) -> bool {
        let options = match self.verb {
            Verb::Send | Verb::Narrate => "compact raw return name at",
            Verb::SendAs => "compact raw return name at avatar",
            Verb::Trigger | Verb::Regenerate | Verb::Continue => "await",
            Verb::Swipe => "await direction",
            Verb::Echo => {
                "title severity timeout extendedTimeout preventDuplicates awaitDismissal cssClass \
                 color escapeHtml raw"
            }
            Verb::Buttons => "labels multiple",
            Verb::Hide | Verb::Unhide => "name",
            Verb::Cut | Verb::Delete => "toolcalls",
            Verb::Branch | Verb::Checkpoint | Verb::OpenCheckpoint => "mesId",
            Verb::GetVariable | Verb::SetVariable => "key name index as",
            Verb::AddToVariable => "key name",
            _ => "",
        };
        options.split_whitespace().any(|known| known == option)
    }
}
