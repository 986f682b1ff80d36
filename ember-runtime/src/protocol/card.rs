//! What the reader sees in the place of a block. The extension words it in their language.

use serde::Serialize;

wire! {
    #[derive(Serialize)]
    pub enum Card {
        /// The message is changing.
        Pending,
        /// Sanitized markup.
        Static { html: String },
        /// Static HTML that shows as code.
        Code { reason: String, source: String },
        App { app: Box<AppCard> },
    }

    #[derive(Serialize, Default)]
    pub struct AppCard {
        /// Whether the code has been read, which waits until the app comes near the viewport.
        pub opened: bool,
        pub title: Option<String>,
        /// Whether the card keeps room for a frame.
        pub staged: bool,
        /// Whether a frame shows something.
        pub drew: bool,
        pub ask: Option<Ask>,
        /// The user has denied something, and can change that.
        pub denied: bool,
        pub trouble: Option<Trouble>,
        /// Comes with any trouble.
        pub source: Option<String>,
    }

    #[derive(Serialize)]
    pub struct Ask {
        /// An answer counts only with the number of the request that was on show.
        pub number: u32,
        /// A click in the app led to this request, so the user is looking for it.
        pub after_click: bool,
        pub about: About,
    }

    #[derive(Serialize)]
    pub enum About {
        Permissions {
            permissions: Vec<String>,
            origins: Vec<String>,
            /// The app reads the story and wants the network.
            could_leak: bool,
            /// "Always in this chat" is on offer.
            always: bool,
        },
        /// The story has moved on since this app's message.
        OldMessage { text: String },
        /// Libraries that are not installed, and where they would come from.
        Download { libraries: Vec<String>, origins: Vec<String> },
    }

    #[derive(Serialize)]
    pub enum Trouble {
        /// `line` counts from 1 in the card's `source`.
        Error { message: String, line: Option<usize> },
        CutOff,
        DrewNothing,
        Stuck,
        /// The app was running when the page froze.
        Suspected,
        /// The user has switched all apps off.
        Stopped,
    }
}
