//! Every kind of task that the extension can be given, with what it takes.
//!
//! `Context::act` and `Context::query` refuse a kind that is not listed here for them. So this is
//! all that Ember ever does to the host without a permit, and all that each permit is good for.

use ember_format::Permission::{self, *};

use self::Takes::{NoPermission, NoPermit, Permit};
use self::Unpermitted::{Looks, OwnData, OwnPrompt, Sealed, Shows, TakesBack, UserAsked};

/// What it takes to give the extension a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// A permit for any one of these.
    Permit(&'static [Permission]),
    /// The permit of a call that the user is not asked about.
    NoPermission,
    /// Nothing, for this reason.
    NoPermit(Unpermitted),
}

/// Why a task needs no permit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unpermitted {
    /// It changes nothing, and its result goes to the runtime and not to an app.
    Looks,
    /// It stops or removes what an earlier task began.
    TakesBack,
    /// It changes only what the reader sees.
    Shows,
    /// It touches only Ember's own files and cache.
    OwnData,
    /// It is Ember's own part in a prompt, which holds no app's text.
    OwnPrompt,
    /// It runs a template where nothing but its answer to the runtime can get out.
    Sealed,
    /// The user has just asked for this very thing, or agreed to it.
    UserAsked,
}

/// By the `kind` of the task.
#[rustfmt::skip]
pub const WORK: &[(&str, Takes)] = &[
    // Turns and the message box
    ("prepareTurn", NoPermit(Looks)),
    ("sendMessage", Permit(&[Submit])),
    ("generate", Permit(&[Generate, Submit])),
    ("readComposer", NoPermit(Looks)),
    ("writeComposer", Permit(&[Draft])),

    // Messages
    ("prepareChatEdit", NoPermit(Looks)),
    ("changeChat", Permit(&[ChatWrite])),
    ("leaveOutMessages", Permit(&[ChatWrite])),
    ("showChatEdit", NoPermit(Shows)),
    ("undoChatEdit", NoPermit(UserAsked)),
    ("pickGreeting", Permit(&[Greeting])),
    ("showGreeting", NoPermit(Shows)),
    ("makeBranch", Permit(&[Branch])),
    ("makeCheckpoint", Permit(&[Branch])),
    ("openLinkedChat", Permit(&[Branch])),

    // Variables and the updater
    ("followChatValues", NoPermit(Looks)),
    ("storySettled", NoPermit(TakesBack)),
    ("readSwipeVariables", NoPermit(Looks)),
    ("readUpdateInputs", NoPermit(Looks)),
    ("expandMacros", NoPermit(Looks)),
    ("showUpdateFaults", NoPermit(Shows)),
    ("showTracker", NoPermit(Shows)),
    ("showDeleted", NoPermit(Shows)),
    ("offerChanges", NoPermit(Shows)),
    ("showTurn", NoPermit(Shows)),
    ("showValues", NoPermit(Shows)),
    ("correctionEnded", NoPermit(Shows)),
    ("askBookkeeper", NoPermit(UserAsked)),
    ("stopBookkeeper", NoPermit(TakesBack)),
    ("storeTable", Permit(&[VariablesWrite])),
    ("storeText", Permit(&[VariablesWrite])),
    // Saving
    ("readTable", NoPermit(Looks)),
    ("writeTable", Permit(&[VariablesWrite])),
    ("readSharedTable", NoPermit(Looks)),
    ("writeGlobals", Permit(&[SharedVariablesWrite])),
    ("layOverCard", NoPermit(OwnData)),
    ("listCardFiles", NoPermit(OwnData)),
    ("handOverVariables", NoPermit(UserAsked)),

    // Lorebooks
    ("listLorebooks", NoPermit(Looks)),
    ("loadLorebook", Permit(&[LorebookRead, LorebookWrite])),
    ("saveLorebook", Permit(&[LorebookWrite])),
    ("createChatLorebook", Permit(&[LorebookWrite])),

    // The prompt and the model
    ("setPrompt", Permit(&[Inject])),
    ("removePrompt", NoPermit(TakesBack)),
    ("awaitStory", NoPermit(Looks)),
    ("refreshApps", NoPermit(Looks)),
    ("openGate", NoPermit(OwnPrompt)),
    ("setGuide", NoPermit(OwnPrompt)),
    ("setVariablesGuide", NoPermit(OwnPrompt)),
    ("askModel", Permit(&[Ask])),
    ("stopAsking", NoPermit(TakesBack)),
    ("showStopButton", NoPermit(Shows)),

    // Templates
    ("readTemplateSources", NoPermit(Looks)),
    ("readTemplateInputs", NoPermit(Looks)),
    ("runTemplates", NoPermit(Sealed)),
    ("endTemplates", NoPermit(TakesBack)),
    ("placeReview", NoPermit(Shows)),
    ("showTemplateNews", NoPermit(Shows)),
    ("listTemplates", NoPermit(Shows)),

    // The network
    ("fetch", Permit(&[NetworkFetch])),
    ("readHostMedia", NoPermission),
    ("abortFetch", NoPermit(TakesBack)),

    // The page
    ("copy", NoPermission),
    ("saveFile", NoPermission),
    ("showScriptButtons", NoPermit(Shows)),
    ("sendAvatar", NoPermit(Shows)),
    ("openStandIn", Permit(&[Page])),
    ("showWish", Permit(&[Page])),
    ("closeStandIn", NoPermit(TakesBack)),

    // Libraries
    ("loadFile", NoPermit(OwnData)),
    ("keepFile", NoPermit(OwnData)),
    ("recallMirror", NoPermit(OwnData)),
    ("rememberMirror", NoPermit(OwnData)),
    ("fetchCombined", NoPermit(UserAsked)),
    ("abortFile", NoPermit(TakesBack)),

    // Outside code
    ("readCodeList", NoPermit(OwnData)),
    ("writeCodeList", NoPermit(OwnData)),
    ("readCopy", NoPermit(OwnData)),
    ("writeCopy", NoPermit(OwnData)),
    ("protectCopies", NoPermit(OwnData)),
    ("fetchCode", NoPermit(UserAsked)),
    ("abortCode", NoPermit(TakesBack)),
];

/// `None` for a kind that is not listed.
pub fn takes(kind: &str) -> Option<Takes> {
    WORK.iter().find(|it| it.0 == kind).map(|it| it.1)
}
