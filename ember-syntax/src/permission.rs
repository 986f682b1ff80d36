//! The things an app can ask to be allowed.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Something an app may do only after the user has allowed it.
///
/// Inferred permissions are listed in this order, which therefore feeds digests. The first six
/// are Ember 4's. Any release may add to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
#[non_exhaustive]
pub enum Permission {
    /// Send a message as the user.
    Submit,
    /// Add text to the prompt.
    Inject,
    /// Start a generation.
    Generate,
    /// Read the app's own state.
    StateRead,
    /// Write the app's own state.
    StateWrite,
    /// Contact the public internet.
    NetworkFetch,
    /// Add text to the message box.
    Draft,
    /// Read messages other than the app's own.
    ChatRead,
    /// Read variables other than those of the app's own and the latest message.
    VariablesRead,
    /// Change the variables of messages and of the chat.
    VariablesWrite,
    /// Pick one of the character's greetings.
    Greeting,
    /// Change global or character variables, which outlast the chat.
    SharedVariablesWrite,
    /// Read the lorebooks of the character and the chat.
    LorebookRead,
    /// Change those lorebooks.
    LorebookWrite,
    /// Ask the model something, without adding a message.
    Ask,
    /// Edit, add and delete messages.
    ChatWrite,
}

impl Permission {
    /// Every permission, in order.
    pub const ALL: &[Self] = &[
        Self::Submit,
        Self::Inject,
        Self::Generate,
        Self::StateRead,
        Self::StateWrite,
        Self::NetworkFetch,
        Self::Draft,
        Self::ChatRead,
        Self::VariablesRead,
        Self::VariablesWrite,
        Self::Greeting,
        Self::SharedVariablesWrite,
        Self::LorebookRead,
        Self::LorebookWrite,
        Self::Ask,
        Self::ChatWrite,
    ];

    /// The name that manifests use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Submit => "host.submit",
            Self::Inject => "host.inject",
            Self::Generate => "host.generate",
            Self::StateRead => "host.state.read",
            Self::StateWrite => "host.state.write",
            Self::NetworkFetch => "network.fetch",
            Self::Draft => "host.draft",
            Self::ChatRead => "host.chat.read",
            Self::VariablesRead => "host.variables.read",
            Self::VariablesWrite => "host.variables.write",
            Self::Greeting => "host.greeting",
            Self::SharedVariablesWrite => "host.variables.shared.write",
            Self::LorebookRead => "host.lorebook.read",
            Self::LorebookWrite => "host.lorebook.write",
            Self::Ask => "host.ask",
            Self::ChatWrite => "host.chat.write",
        }
    }

    /// Whether it shows an app some of the story, which the app could then send out.
    pub const fn reveals_story(self) -> bool {
        matches!(
            self,
            Self::ChatRead | Self::VariablesRead | Self::LorebookRead | Self::Ask
        )
    }

    /// The permission with exactly this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|permission| permission.name() == name)
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl From<Permission> for &'static str {
    fn from(permission: Permission) -> Self {
        permission.name()
    }
}

impl TryFrom<String> for Permission {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::named(&name).ok_or_else(|| format!("no permission is named {name:?}"))
    }
}
