//! The things an app can ask to be allowed.

use std::fmt;

use ember_text::{Text, text};
use serde::{Deserialize, Serialize};

const PLAIN: u8 = 0;
const ONLY_READS: u8 = 1;
const REVEALS_STORY: u8 = 2;
const BY_LOREBOOK: u8 = 4;

/// Makes the type and all that is known of each permission from one table.
macro_rules! permissions {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $traits:expr, $words:expr;)*) => {
        /// Something an app may do only after the user has allowed it.
        ///
        /// Inferred permissions are listed in this order, which therefore feeds digests. The first six
        /// are Ember 4's. Any release may add to them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(into = "&'static str", try_from = "String")]
        #[non_exhaustive]
        pub enum Permission {
            $($(#[$doc])* $variant,)*
        }

        impl Permission {
            /// Every permission, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that manifests use.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// What the reader is told, to follow "This app asks to".
            #[doc(hidden)]
            pub fn words(self) -> Text {
                match self {
                    $(Self::$variant => $words,)*
                }
            }

            const fn has(self, wanted: u8) -> bool {
                let traits = match self {
                    $(Self::$variant => $traits,)*
                };
                traits & wanted != 0
            }
        }
    };
}

// A new row goes last.
permissions! {
    /// Send a message as the user.
    Submit = "host.submit", PLAIN,
        text!("send a message as you, and have the model reply to it");
    /// Add text to the prompt.
    Inject = "host.inject", PLAIN,
        text!("add text to the model's prompt");
    /// Start a generation.
    Generate = "host.generate", PLAIN,
        text!("ask the model for a reply");
    /// Read the app's own state.
    StateRead = "host.state.read", ONLY_READS,
        text!("read what it saved in this chat");
    /// Write the app's own state.
    StateWrite = "host.state.write", PLAIN,
        text!("save its own data in this chat");
    /// Contact the public internet.
    NetworkFetch = "network.fetch", ONLY_READS,
        text!("use the internet, asking first for each site");
    /// Add text to the message box.
    Draft = "host.draft", PLAIN,
        text!("add text to your message box");
    /// Read messages other than the app's own.
    ChatRead = "host.chat.read", ONLY_READS | REVEALS_STORY,
        text!("read the other messages of this chat");
    /// Read variables other than those of the app's own and the latest message.
    VariablesRead = "host.variables.read", ONLY_READS | REVEALS_STORY,
        text!("read your chat, character and global variables");
    /// Change the variables of messages and of the chat.
    VariablesWrite = "host.variables.write", PLAIN,
        text!("change the variables of this chat");
    /// Pick one of the character's greetings.
    Greeting = "host.greeting", PLAIN,
        text!("pick a greeting for this chat");
    /// Change global or character variables, which outlast the chat.
    SharedVariablesWrite = "host.variables.shared.write", PLAIN,
        text!("change your global variables and this character's, which every chat shares");
    /// Read the lorebooks of the character and the chat.
    LorebookRead = "host.lorebook.read", ONLY_READS | REVEALS_STORY | BY_LOREBOOK,
        text!("read the lorebooks of this character and this chat");
    /// Change those lorebooks.
    LorebookWrite = "host.lorebook.write", BY_LOREBOOK,
        text!("change the lorebooks of this character and this chat, which you can restore in Ember's settings");
    /// Ask the model something, without adding a message.
    Ask = "host.ask", REVEALS_STORY,
        text!("ask your model its own questions about the story, which uses your tokens");
    /// Edit, add and delete messages.
    ChatWrite = "host.chat.write", PLAIN,
        text!("edit, add and delete messages of this chat, which you can undo");
    /// Make branches and checkpoints of the chat, and open them.
    Branch = "host.branch", PLAIN,
        text!("make branches and checkpoints of this chat, and open them");
    /// Have what a card's script does to its stand-in for the page shown in the real one.
    Page = "host.page", PLAIN,
        text!("add its own buttons and windows to the chat, and hide or redraw messages on screen");
}

impl Permission {
    /// Whether it shows an app some of the story, which the app could then send out.
    pub const fn reveals_story(self) -> bool {
        self.has(REVEALS_STORY)
    }

    /// Whether it changes nothing in SillyTavern, so that it need not wait for a reply to end.
    #[doc(hidden)]
    pub const fn only_reads(self) -> bool {
        self.has(ONLY_READS)
    }

    /// Whether an answer about it holds only for the lorebooks that the request named.
    #[doc(hidden)]
    pub const fn reaches_lorebooks(self) -> bool {
        self.has(BY_LOREBOOK)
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
