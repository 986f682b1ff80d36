//! Whether code would work on SillyTavern's page, if it ran as a card's script.
//!
//! There `$('#chat')` is the host's chat. In a message it is the app's own element, so this is
//! kept apart from the needs, for whoever knows where the code runs.

use ember_syntax::Permission;
use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, CallExpression, Expression};
use serde::Serialize;

use crate::tree::Tree;
use crate::values::member_or_call;

/// The parts of the page that scripts look for. The message box alone takes no stand-in.
const PARTS: &str = "#chat #sheld #send_form #form_sheld #nonQRFormItems #leftSendForm #rightSendForm \
    #qr--bar #extensionsMenu #extensions_settings #extensions_settings2 #top-bar #movingDivs \
    .mes .last_mes .mes_block .mes_text .mes_buttons .extraMesButtons [mesid";
/// The most bytes of a selector. A longer string is a style sheet or markup.
const SELECTOR: usize = 300;

/// What a card's script does with SillyTavern's page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub enum PageUse {
    /// Nothing.
    #[default]
    None,
    /// It hides messages, or adds things of its own.
    Arranges,
    /// It also works on the text of messages.
    Reads,
}

impl PageUse {
    /// What the script needs for that.
    pub const fn permissions(self) -> &'static [Permission] {
        match self {
            Self::None => &[],
            Self::Arranges => &[Permission::Page],
            Self::Reads => &[Permission::Page, Permission::ChatRead],
        }
    }
}

#[derive(Default)]
struct Signs {
    names_part: bool,
    names_text: bool,
    takes_document: bool,
    takes_body: bool,
    selects_body: bool,
    fixes: bool,
    hears_clicks: bool,
    matches_targets: bool,
    delegates: bool,
}

pub(super) fn page_use(tree: &Tree) -> PageUse {
    let mut signs = Signs::default();
    for node in &tree.nodes {
        match node.kind {
            AstKind::StringLiteral(text) => signs.string(&text.value),
            AstKind::TemplateLiteral(it) => {
                it.quasis.iter().for_each(|it| signs.string(&it.value.raw));
            }
            AstKind::IdentifierReference(it) => signs.name(&it.name),
            AstKind::StaticMemberExpression(it) => {
                signs.name(&it.property.name);
                signs.takes_document |= it.property.name == "document"
                    && matches!(tree.path(&it.object).as_deref(), Some("parent" | "top"));
            }
            AstKind::CallExpression(call) => signs.call(tree, call),
            _ => {}
        }
    }
    let listens =
        signs.delegates || signs.takes_document && signs.hears_clicks && signs.matches_targets;
    let arranges = signs.names_part
        || signs.takes_document && signs.takes_body
        || signs.selects_body && signs.fixes;
    match (listens || signs.names_text, arranges) {
        (true, _) => PageUse::Reads,
        (false, true) => PageUse::Arranges,
        (false, false) => PageUse::None,
    }
}

impl Signs {
    fn string(&mut self, text: &str) {
        self.fixes |= text.contains("fixed");
        if text.len() > SELECTOR || text.contains(['{', '<']) {
            return;
        }
        self.selects_body |= text == "body";
        self.names_text |= has_part(text, ".mes_text") || text == "stream_token_received";
        self.names_part |= PARTS.split_ascii_whitespace().any(|part| {
            // `getElementById` takes the bare name, but `chat` is also a scope of variables.
            has_part(text, part)
                || part.len() > "#sheld".len() && part.strip_prefix('#') == Some(text)
        });
    }

    fn name(&mut self, name: &str) {
        match name {
            "retrieveDisplayedMessage" | "STREAM_TOKEN_RECEIVED" => self.names_text = true,
            "body" | "head" | "documentElement" => self.takes_body = true,
            "closest" | "matches" | "classList" | "dataset" => self.matches_targets = true,
            _ => {}
        }
    }

    fn call<'a>(&mut self, tree: &Tree<'a>, call: &'a CallExpression<'a>) {
        let text = |argument: Option<&'a Argument<'a>>| match argument {
            Some(Argument::StringLiteral(it)) => Some(it.value.as_str()),
            _ => None,
        };
        // As in `$('body', parent.document)`.
        self.takes_body |= matches!(text(call.arguments.first()), Some("body" | "head"));
        self.names_part |= call.callee_name() == Some("getElementById")
            && matches!(text(call.arguments.first()), Some("chat" | "sheld"));
        let Some(member) = member_or_call(&call.callee).0 else {
            return;
        };
        let is_click = text(call.arguments.first())
            .is_some_and(|it| it.starts_with("click") || it.starts_with("change"));
        match member.static_property_name() {
            Some("addEventListener") => self.hears_clicks |= is_click,
            Some("on") if is_click && call.arguments.len() > 2 => {
                self.delegates |= selects_page(tree, member.object());
            }
            _ => {}
        }
    }
}

/// Whether this is jQuery's object for the document, its body or the chat, perhaps after `.off()`.
fn selects_page<'a>(tree: &Tree<'a>, mut expression: &'a Expression<'a>) -> bool {
    for _ in 0..4 {
        let mut origins = tree.origins(expression).into_iter().flatten();
        let Some(call) = origins.find_map(|it| member_or_call(it).1) else {
            break;
        };
        if matches!(tree.path(&call.callee).as_deref(), Some("$" | "jQuery")) {
            let target = call.arguments.first().and_then(Argument::as_expression);
            return target.is_some_and(|it| {
                matches!(tree.path(it).as_deref(), Some("document" | "document.body"))
                    || matches!(tree.constant(it), Some("body" | "#chat"))
                    || it.is_specific_string_literal("body")
                    || it.is_specific_string_literal("#chat")
            });
        }
        match member_or_call(&call.callee).0 {
            Some(member) => expression = member.object(),
            None => break,
        }
    }
    false
}

/// `.mes` is in `div.mes:last`, and not in `.message`.
fn has_part(selector: &str, part: &str) -> bool {
    let goes_on = |it: char| it.is_alphanumeric() || it == '_' || it == '-';
    (selector.match_indices(part)).any(|(at, _)| !selector[at + part.len()..].starts_with(goes_on))
}
