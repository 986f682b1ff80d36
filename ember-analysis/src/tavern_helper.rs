//! What a call to Tavern Helper's interface needs.

use ember_syntax::Permission;
use ember_syntax::slash::{self, Name};
use ember_text::{Text, text};
use indexmap::IndexMap;
use oxc_ast::AstKind;
use oxc_ast::ast::*;

use crate::findings::Findings;
use crate::helper_names::{self, Role, group_of};
use crate::tree::Tree;
use crate::values::{HOLE, key_name, member_or_call};

const SEARCHES: &str = "getElementById querySelector querySelectorAll getElementsByClassName";
/// The most properties that an option is searched through.
const OPTION_SIZE: usize = 8;
/// The members of a context whose names are hardly ever another object's.
const CONTEXT_CALLS: [&str; 3] = ["saveChat", "deleteLastMessage", "openCharacterChat"];
const SCOPES: &str = "message chat global character preset extension script";

/// The calls that matter to inference, for when only their last name can be seen.
pub(super) fn calls() -> impl Iterator<Item = &'static str> {
    let matters = |role| !matches!(role, Role::Plain | Role::Refused);
    helper_names::all()
        .filter(move |(_, group)| matters(group.role) || !group.needs.is_empty())
        .map(|(name, _)| name)
        .filter(|name| !name.starts_with("SillyTavern."))
}

/// Calls whose option cannot be traced, with their lines, to be judged by [`TavernHelper::finish`].
#[derive(Default)]
pub(super) struct Untraced {
    reads: Vec<(usize, Text)>,
    writes: Vec<(usize, Text)>,
    /// The line of the first `SillyTavern.getContext()`.
    context: Option<usize>,
    /// The line on which `SillyTavern` is first handed on.
    host: Option<usize>,
    /// The refused names, each with its first line.
    refused: IndexMap<String, usize>,
}

pub(super) struct TavernHelper<'t, 'a> {
    pub tree: &'t Tree<'a>,
    pub findings: &'t mut Findings,
    pub untraced: &'t mut Untraced,
}

impl<'a> TavernHelper<'_, 'a> {
    /// `arguments` is `None` where the function is handed on instead of called.
    pub fn call(&mut self, path: &str, arguments: Option<&'a [Argument<'a>]>, line: usize) {
        let Some(group) = group_of(path) else { return };
        let because = text!("calls {}", path);
        let argument = |index: usize| arguments?.get(index)?.as_expression();
        if path == "SillyTavern" {
            self.untraced.host.get_or_insert(line);
        }
        for permission in &group.needs {
            self.findings.need(*permission, line, &because);
        }
        match group.role {
            Role::RunsCommands => match argument(0) {
                Some(command) => {
                    for text in self.tree.texts(command) {
                        self.commands(&text, line);
                    }
                }
                None => self.commands(&HOLE.to_string(), line),
            },
            Role::ReadsCard => self.findings.analysis.reads_card = true,
            Role::ShowsCharacter => self.findings.analysis.avatars.character = true,
            Role::ShowsUser => self.findings.analysis.avatars.user = true,
            Role::SavesChat => {
                let permission = match self.sets_member("swipe_id") {
                    true => Permission::Greeting,
                    false => Permission::ChatWrite,
                };
                self.findings.need(permission, line, &because);
            }
            Role::HoldsVariables => {
                (self.findings).need_at_once(Permission::VariablesRead, line, &because)
            }
            Role::AddsMessages => self.adds_messages(arguments, line, &because),
            Role::SetsMessages => self.sets_messages(path, arguments, line, &because),
            Role::ReadsChat => self.findings.need_at_once(
                Permission::ChatRead,
                line,
                &text!("reads SillyTavern.chat"),
            ),
            Role::GivesContext => _ = self.untraced.context.get_or_insert(line),
            Role::ReadsMessages if !argument(0).is_some_and(|id| self.is_own(id, false, 2)) => {
                let because = text!("calls getChatMessages for other messages");
                self.findings
                    .need_at_once(Permission::ChatRead, line, &because);
            }
            // Most status bars want only their message's table from it, which is free.
            Role::ReadsAllVariables => {
                self.findings
                    .need(Permission::VariablesRead, line, &because)
            }
            Role::ReadsVariables => self.read(arguments, 0, line, because),
            Role::WritesVariables => {
                self.write(arguments, line, &because);
                // A write starts from the stored table, and most return it.
                self.read(arguments, 1, line, because);
            }
            Role::Refused => _ = self.untraced.refused.entry(path.into()).or_insert(line),
            Role::Plain | Role::ReadsMessages => {}
        }
    }

    /// One plain message of the user's at the end is a turn. Anything else changes the chat.
    fn adds_messages(
        &mut self,
        arguments: Option<&'a [Argument<'a>]>,
        line: usize,
        because: &Text,
    ) {
        let message = arguments.and_then(|it| self.only_item(it));
        let roles = message
            .and_then(|it| property(it, "role"))
            .map(|it| self.tree.texts(it));
        let roles = roles.unwrap_or_else(|| vec![HOLE.into()]);
        let option = arguments.and_then(|it| it.get(1));
        let is_at_end = option.is_none_or(
            |it| matches!(it, Argument::ObjectExpression(option) if has_only(option, "refresh")),
        );
        if roles.iter().any(|it| it == "user" || it.contains(HOLE)) {
            self.findings.need(Permission::Submit, line, because);
        }
        if !(is_at_end
            && roles == ["user"]
            && message.is_some_and(|it| has_only(it, "role message")))
        {
            self.findings.need(Permission::ChatWrite, line, because);
        }
    }

    /// Choosing a swipe of message 0 picks a greeting. Anything else changes the chat.
    fn sets_messages(
        &mut self,
        path: &str,
        arguments: Option<&'a [Argument<'a>]>,
        line: usize,
        because: &Text,
    ) {
        let argument = |index: usize| arguments?.get(index)?.as_expression();
        let (id, picks) = if path == "setChatMessages" {
            let change = arguments.and_then(|it| self.only_item(it));
            (
                change.and_then(|it| property(it, "message_id")),
                change.map(|it| has_only(it, "message_id swipe_id")),
            )
        } else {
            let picks = match argument(2) {
                Some(Expression::ObjectExpression(option)) => {
                    Some(property(option, "swipe_id").is_some())
                }
                None if arguments.is_some() => Some(false),
                _ => None,
            };
            (argument(1), picks)
        };
        let is_first = |id: &'a Expression<'a>| {
            (self.tree.origins(id).iter()).all(|it| it.is_some_and(|it| it.is_number_value(0.0)))
        };
        if picks != Some(false) {
            self.findings.need(Permission::Greeting, line, because);
        }
        if picks != Some(true) || !id.is_some_and(is_first) {
            self.findings.need(Permission::ChatWrite, line, because);
        }
    }

    /// The object in a first argument that can only be a list of that one.
    fn only_item(&self, arguments: &'a [Argument<'a>]) -> Option<&'a ObjectExpression<'a>> {
        let only = |expression: &'a Expression<'a>| match self.tree.origins(expression)[..] {
            [origin] => origin,
            _ => None,
        };
        let Expression::ArrayExpression(list) = only(arguments.first()?.as_expression()?)? else {
            return None;
        };
        let [item] = &list.elements[..] else {
            return None;
        };
        match only(item.as_expression()?)? {
            Expression::ObjectExpression(object) => Some(object),
            _ => None,
        }
    }

    /// A context is handed around, so any `chat` that the source reads may be its messages.
    fn judge_context(&mut self) {
        let handed_on = self.untraced.host.take().filter(|_| self.gets_context());
        let Some(line) = self.untraced.context.take().or(handed_on) else {
            return;
        };
        for name in CONTEXT_CALLS {
            if self.names_member(name) {
                self.call(&format!("SillyTavern.{name}"), None, line);
            }
        }
        self.findings.analysis.reads_card |= self.names_member("characters");
        if self.names_member("chat") {
            self.findings.need_at_once(
                Permission::ChatRead,
                line,
                &text!("reads SillyTavern.chat"),
            );
        }
    }

    /// A canvas's `getContext` takes an argument.
    fn gets_context(&self) -> bool {
        self.tree.nodes.iter().any(|node| {
            matches!(node.kind, AstKind::CallExpression(call)
                if call.arguments.is_empty() && call.callee_name() == Some("getContext"))
        })
    }

    fn sets_member(&self, name: &str) -> bool {
        self.tree.nodes.iter().any(|node| match node.kind {
            AstKind::AssignmentExpression(assignment) => (assignment.left.as_member_expression())
                .is_some_and(|it| it.static_property_name() == Some(name)),
            AstKind::ObjectProperty(property) => key_name(&property.key) == Some(name),
            _ => false,
        })
    }

    fn names_member(&self, name: &str) -> bool {
        self.tree.nodes.iter().any(|node| match node.kind {
            AstKind::StaticMemberExpression(member) => member.property.name == name,
            AstKind::BindingProperty(property) => key_name(&property.key) == Some(name),
            _ => false,
        })
    }

    /// Many a page has a `createCharacter` of its own.
    fn judge_refused(&mut self) {
        for (name, line) in std::mem::take(&mut self.untraced.refused) {
            if !self.findings.assigned.contains(&name) {
                self.findings.analysis.tavern_helper = true;
                self.findings.unsupported(&name, line);
            }
        }
    }

    /// A call that changes the table which its second argument names, or else the chat's.
    fn write(&mut self, arguments: Option<&'a [Argument<'a>]>, line: usize, because: &Text) {
        let origins = match arguments {
            Some(list) if !list.iter().any(Argument::is_spread) => match list.get(1) {
                Some(option) => self.tree.origins(option.to_expression()),
                None => return self.write_to("chat", line, because),
            },
            _ => vec![None],
        };
        for origin in origins {
            match origin {
                Some(Expression::ObjectExpression(option)) => {
                    for scope in self.possible_scopes(option) {
                        self.write_to(&scope, line, because);
                    }
                }
                Some(blank) if blank.is_null_or_undefined() => self.write_to("chat", line, because),
                _ => self.untraced.writes.push((line, because.clone())),
            }
        }
    }

    /// A `scope` that is none of the known ones may be any.
    fn write_to(&mut self, scope: &str, line: usize, because: &Text) {
        let is_shared = matches!(scope, "global" | "character" | "script");
        if !is_shared {
            self.findings
                .need(Permission::VariablesWrite, line, because);
        }
        if is_shared || !listed(SCOPES, scope) {
            self.findings
                .need(Permission::SharedVariablesWrite, line, because);
        }
    }

    /// What an option's `type` may be, with a hole where it cannot be told.
    fn possible_scopes(&self, option: &'a ObjectExpression<'a>) -> Vec<String> {
        let is_plain =
            |each: &ObjectPropertyKind| each.as_property().is_some_and(|it| !it.computed);
        match property(option, "type") {
            Some(scope) => self.tree.texts(scope),
            None if option.properties.len() <= OPTION_SIZE
                && option.properties.iter().all(is_plain) =>
            {
                vec!["chat".into()]
            }
            None => vec![HOLE.into()],
        }
    }

    /// A call that reads the table which its argument at `index` names.
    fn read(
        &mut self,
        arguments: Option<&'a [Argument<'a>]>,
        index: usize,
        line: usize,
        because: Text,
    ) {
        let option = arguments.and_then(|list| list.get(index)?.as_expression());
        match self.is_free_option(option, line) {
            Some(true) => {}
            None if arguments.is_none_or(|list| list.len() > index) => {
                self.untraced.reads.push((line, because))
            }
            _ => self
                .findings
                .need_at_once(Permission::VariablesRead, line, &because),
        }
    }

    /// Bundled status bars hand their option through several functions. It is taken to be one of
    /// the options that stand in the source, if there are any.
    pub fn finish(&mut self) {
        self.judge_context();
        self.judge_refused();
        if self.untraced.reads.is_empty() && self.untraced.writes.is_empty() {
            return;
        }
        let options: Vec<_> = self
            .tree
            .nodes
            .iter()
            .filter_map(|node| match node.kind {
                AstKind::ObjectExpression(object) => {
                    self.scope(object).map(|scope| (object, scope))
                }
                _ => None,
            })
            .collect();
        let mut scopes: Vec<&str> = options.iter().map(|(_, scope)| *scope).collect();
        scopes.sort_unstable();
        scopes.dedup();
        if scopes.is_empty() {
            scopes.push("");
        }
        for (line, because) in std::mem::take(&mut self.untraced.writes) {
            for scope in &scopes {
                self.write_to(scope, line, &because);
            }
        }
        if options.is_empty()
            || !options
                .iter()
                .all(|(object, scope)| self.is_free(object, scope))
        {
            for (line, because) in self.untraced.reads.drain(..) {
                self.findings
                    .need_at_once(Permission::VariablesRead, line, &because);
            }
        }
    }

    /// A use of the host's document, of which only the message box and its button are imitated.
    pub fn host_document(
        &mut self,
        member: &'a MemberExpression<'a>,
        arguments: Option<&'a [Argument<'a>]>,
        line: usize,
    ) {
        let name = member.static_property_name().unwrap_or_default();
        let selector = match arguments {
            Some([Argument::StringLiteral(selector)]) if listed(SEARCHES, name) => {
                selector.value.as_str()
            }
            _ if matches!(name, "body" | "head" | "addEventListener") => "",
            _ => return,
        };
        let is_hosts = |origin: Option<&'a Expression<'a>>| {
            let window = origin
                .and_then(|origin| member_or_call(origin).0)
                .map(MemberExpression::object);
            matches!(
                window.and_then(|window| self.tree.path(window)).as_deref(),
                Some("parent" | "top")
            )
        };
        if !selector.contains("send_")
            && self.tree.origins(member.object()).into_iter().any(is_hosts)
        {
            let detail = if selector.is_empty() {
                String::new()
            } else {
                format!("('{selector}')")
            };
            self.findings
                .unsupported(&format!("parent.document.{name}{detail}"), line);
        }
    }

    fn commands(&mut self, script: &str, line: usize) {
        for piece in slash::split(script, &['/', HOLE]) {
            let word = slash::first_word(&piece.text).0.to_ascii_lowercase();
            let because = text!("runs {}", word);
            match Name::of(&word) {
                Some(name) => {
                    for &permission in name.needs() {
                        match permission {
                            Permission::VariablesRead => {
                                self.findings.need_at_once(permission, line, &because)
                            }
                            _ => self.findings.need(permission, line, &because),
                        }
                    }
                }
                None if word.contains(HOLE) => {
                    for permission in [Permission::Submit, Permission::Generate, Permission::Draft]
                    {
                        self.findings.need(
                            permission,
                            line,
                            &text!("runs a command that it builds"),
                        );
                    }
                }
                None if word.starts_with('/') => self.findings.unsupported(&word, line),
                None => {}
            }
        }
    }

    /// Whether an option needs no permission to read, or `None` if it cannot be traced.
    fn is_free_option(&mut self, option: Option<&'a Expression<'a>>, line: usize) -> Option<bool> {
        let mut verdict = Some(true);
        for origin in self.tree.origins(option?) {
            let scoped = match origin {
                Some(Expression::ObjectExpression(object)) => Some((object, self.scope(object))),
                _ => None,
            };
            match scoped {
                Some((_, Some(scope @ ("extension" | "preset")))) => {
                    self.findings
                        .unsupported_in_words(text!("{} variables", scope), line);
                }
                Some((object, Some(scope))) if self.is_free(object, scope) => {}
                Some(_) => verdict = Some(false),
                None => verdict = verdict.filter(|free| !free),
            }
        }
        verdict
    }

    fn scope(&self, option: &'a ObjectExpression<'a>) -> Option<&'a str> {
        let scope = match property(option, "type")? {
            Expression::StringLiteral(scope) => scope.value.as_str(),
            other => self.tree.constant(other)?,
        };
        listed(SCOPES, scope).then_some(scope)
    }

    fn is_free(&self, option: &'a ObjectExpression<'a>, scope: &str) -> bool {
        scope == "script"
            || scope == "message"
                && property(option, "message_id").is_none_or(|id| self.is_own(id, true, 2))
    }

    /// Whether `id` can only be the app's own message or, with `or_latest`, the latest.
    fn is_own(&self, id: &'a Expression<'a>, or_latest: bool, depth: u8) -> bool {
        let origins = self.tree.origins(id);
        let is_blank =
            |origin: &Option<&Expression>| origin.is_some_and(Expression::is_null_or_undefined);
        let inner = |id: &'a Expression<'a>| {
            depth > 0 && origins.len() < 4 && self.is_own(id, or_latest, depth - 1)
        };
        let fits = |origin: &'a Expression<'a>| match origin {
            _ if let Some(call) = member_or_call(origin).1 => {
                match self.tree.path(&call.callee).as_deref() {
                    Some("getCurrentMessageId" | "getMessageId") => true,
                    Some("getLastMessageId") => or_latest,
                    Some("Number" | "String" | "parseInt") => call
                        .arguments
                        .first()
                        .and_then(Argument::as_expression)
                        .is_some_and(inner),
                    _ => false,
                }
            }
            Expression::TemplateLiteral(template) => {
                let frame = template
                    .quasis
                    .iter()
                    .all(|quasi| matches!(&*quasi.value.raw, "" | "-"));
                frame
                    && template.quasis[0].value.raw.is_empty()
                    && template.expressions.len() <= 2
                    && !template.expressions.is_empty()
                    && template.expressions.iter().all(inner)
            }
            Expression::StringLiteral(text) => or_latest && text.value == "latest",
            Expression::UnaryExpression(negative)
                if negative.operator == UnaryOperator::UnaryNegation =>
            {
                or_latest && negative.argument.is_number_value(1.0)
            }
            _ => false,
        };
        (or_latest || !origins.iter().all(is_blank))
            && origins
                .iter()
                .all(|origin| is_blank(origin) || origin.is_some_and(fits))
    }
}

/// A property among the first few of an object. Options are small, and data can be huge.
fn property<'a>(object: &'a ObjectExpression<'a>, name: &str) -> Option<&'a Expression<'a>> {
    let mut properties = object
        .properties
        .iter()
        .take(OPTION_SIZE)
        .filter_map(|each| each.as_property());
    properties
        .find(|each| key_name(&each.key) == Some(name))
        .map(|each| &each.value)
}

/// Whether all that an object has is among these names.
fn has_only(object: &ObjectExpression, names: &str) -> bool {
    object.properties.iter().all(|each| {
        let name = each.as_property().and_then(|it| key_name(&it.key));
        name.is_some_and(|it| listed(names, it))
    })
}

fn listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|each| each == name)
}
