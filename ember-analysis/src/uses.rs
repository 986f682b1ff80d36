//! Finds the globals that code uses, and what its strings hold.

use ember_syntax::Permission;
use ember_text::text;
use oxc_ast::AstKind;
use oxc_ast::ast::*;
use oxc_span::GetSpan;

use crate::analysis::OutsideKind;
use crate::catalog;
use crate::findings::{is_web, web_address};
use crate::helper_names::{Role, group_of};
use crate::lines::Lines;
use crate::reader::Reader;
use crate::tavern_helper::{self, TavernHelper};
use crate::tree::{Node, Tree};
use crate::values::{HOLE, key_name, member_or_call, spell};

const API: [(&str, Permission); 11] = [
    ("ember.submit", Permission::Submit),
    ("ember.inject", Permission::Inject),
    ("ember.generate", Permission::Generate),
    ("ember.state.read", Permission::StateRead),
    ("ember.state.write", Permission::StateWrite),
    ("ember.readLorebook", Permission::LorebookRead),
    ("ember.writeLorebook", Permission::LorebookWrite),
    ("ember.ask", Permission::Ask),
    ("ember.editMessage", Permission::ChatWrite),
    ("ember.addMessage", Permission::ChatWrite),
    ("ember.deleteMessage", Permission::ChatWrite),
];
const NETWORK: &str = "fetch XMLHttpRequest Image Audio $.ajax $.get $.getJSON $.post jQuery.ajax \
    jQuery.get jQuery.getJSON jQuery.post d3.json d3.csv d3.tsv d3.text loadImage loadJSON loadStrings";
const MISSING: &str = "WebSocket EventSource RTCPeerConnection navigator.sendBeacon \
    navigator.serviceWorker document.cookie";
const SCRIPT_LOADERS: &str = "$.getScript jQuery.getScript";
const DIALOGS: &str = "confirm prompt confirm.call confirm.apply prompt.call prompt.apply";
/// Members and calls that show a string or link to it, and so never load it.
const SHOWN: &str = "href textContent innerText title placeholder open alert log warn error info \
    text writeText startsWith includes";

/// What is done with a value.
#[derive(Clone, Copy)]
enum Usage<'a> {
    Called(&'a [Argument<'a>]),
    /// Only tested for, or kept in a variable whose uses are seen in their turn.
    Held,
    /// A member of it is taken.
    Opened,
    /// It goes where it cannot be followed.
    Escaped,
}

impl<'a> Reader<'a> {
    pub(super) fn read_node(&mut self, index: usize) {
        let node = self.tree.nodes[index];
        match node.kind {
            AstKind::ImportDeclaration(ImportDeclaration { source, .. })
            | AstKind::ExportAllDeclaration(ExportAllDeclaration { source, .. })
            | AstKind::ExportFromDeclaration(ExportFromDeclaration { source, .. }) => {
                let is_static = self.tree.units[node.unit].quoted == 0;
                self.import(&source.value, self.tree.lines(&node).0, is_static);
            }
            AstKind::ImportExpression(import) => {
                for specifier in self.tree.texts(&import.source) {
                    self.import(&specifier, self.tree.lines(&node).0, false);
                }
            }
            AstKind::AssignmentExpression(assignment) => self.assignment(&node, assignment),
            AstKind::CallExpression(call) => self.method_call(&node, call),
            AstKind::ObjectProperty(property)
                if matches!(key_name(&property.key), Some("class" | "className")) =>
            {
                self.attribute_set(&node, "class", &property.value);
            }
            // Its own node is not an expression: the tag owns it.
            AstKind::TaggedTemplateExpression(tagged) => {
                let parts: Vec<&str> = tagged
                    .quasi
                    .quasis
                    .iter()
                    .map(|quasi| &*quasi.value.raw)
                    .collect();
                self.string(&node, &parts.join(&HOLE.to_string()));
            }
            _ => {}
        }
        let Some(expression) = node.expression else {
            return;
        };
        if is_sum_or_string(node.kind) {
            let parent = self.tree.parent(&node).map(|parent| parent.kind);
            if !matches!(parent, Some(AstKind::BinaryExpression(sum)) if sum.operator == BinaryOperator::Addition)
            {
                self.string(&node, &spell(expression, &|part| self.tree.constant(part)));
            }
        } else if (expression.is_identifier_reference() || member_or_call(expression).0.is_some())
            && let Some(path) = self.tree.path(expression)
        {
            self.global(&node, &path);
        }
    }

    fn global(&mut self, node: &Node<'a>, path: &str) {
        if !self.deferred.notable.contains_key(path) {
            let notable = self.first_sight(path);
            self.deferred.notable.insert(path.into(), notable);
        }
        if !self.deferred.notable[path] {
            return;
        }
        let line = self.tree.lines(node).0;
        let arguments = match usage(&self.tree, node) {
            Usage::Held => return,
            Usage::Opened if matches!(path, "ember" | "ember.state" | "TavernHelper" | "Mvu") => {
                return;
            }
            Usage::Opened if listed(DIALOGS, path) => return,
            Usage::Called(arguments) => Some(arguments),
            Usage::Opened | Usage::Escaped => None,
        };
        let findings = &mut self.findings;
        match path {
            "ember" | "ember.state" | "TavernHelper" | "Mvu" => {
                self.deferred.escaped.entry(path.into()).or_insert(line);
            }
            _ if let Some(prefix) = path.strip_suffix('?') => {
                for (_, permission) in API.iter().filter(|(name, _)| name.starts_with(prefix)) {
                    findings.need(
                        *permission,
                        line,
                        &text!("picks a call of ember's at run time"),
                    );
                }
            }
            _ if let Some((_, permission)) = API.iter().find(|(name, _)| *name == path) => {
                findings.need(*permission, line, &text!("calls {}", path));
            }
            _ if listed(NETWORK, path) => {
                findings.need(Permission::NetworkFetch, line, &text!("calls {}", path));
            }
            _ if listed(DIALOGS, path) => match arguments {
                Some(_) => findings.analysis.dialogs = true,
                None => _ = self.deferred.dialogs.insert(path.into()),
            },
            _ if listed(MISSING, path) => findings.unsupported(path, line),
            _ if listed(SCRIPT_LOADERS, path) => self.script_loader(path, arguments, line),
            "eval" | "Function" | "setTimeout" | "setInterval" => {
                let code = arguments.and_then(|list| {
                    if path == "Function" {
                        list.last()
                    } else {
                        list.first()
                    }
                });
                self.code_in(node, code);
            }
            _ if path.starts_with("document.") => {
                if let Some(member) = node.expression.and_then(|it| member_or_call(it).0) {
                    self.tavern_helper().host_document(member, arguments, line);
                }
            }
            _ => self.tavern_helper().call(path, arguments, line),
        }
    }

    /// Notes what the mere presence of a global means, and says whether its uses matter too.
    fn first_sight(&mut self, path: &str) -> bool {
        let findings = &mut self.findings;
        findings
            .used
            .extend(catalog::triggered_by(path).map(|library| &*library.alias));
        findings.analysis.storage |= matches!(path, "localStorage" | "sessionStorage");
        findings.viewport |= matches!(path, "innerHeight" | "windowHeight");
        let helpers = group_of(path);
        findings.analysis.tavern_helper |= helpers.is_some_and(|it| it.role != Role::Refused);
        helpers.is_some()
            || path.starts_with("document.")
            || matches!(path, "ember" | "ember.state" | "ember.?" | "ember.state.?")
            || matches!(path, "eval" | "Function" | "setTimeout" | "setInterval")
            || API.iter().any(|(name, _)| *name == path)
            || listed(NETWORK, path)
            || listed(DIALOGS, path)
            || listed(MISSING, path)
            || listed(SCRIPT_LOADERS, path)
    }

    /// A call that runs the script at an address.
    fn script_loader(&mut self, path: &str, arguments: Option<&'a [Argument<'a>]>, line: usize) {
        let address = arguments.and_then(|list| list.first()?.as_expression());
        for address in address.map_or_else(|| vec![HOLE.into()], |it| self.tree.texts(it)) {
            match web_address(&address) {
                Some(_) => self.loaded_by_call(&address, OutsideKind::Script, line),
                None => {
                    self.deferred.open_loads.insert(OutsideKind::Script);
                    self.findings.unsupported(path, line);
                }
            }
        }
    }

    fn assignment(&mut self, node: &Node<'a>, assignment: &'a AssignmentExpression<'a>) {
        if let AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left {
            self.findings.assigned.extend(
                Tree::binding_of(name)
                    .is_none()
                    .then(|| name.name.to_string()),
            );
        }
        let Some(member) = assignment.left.as_member_expression() else {
            return;
        };
        let Some(name) = member.static_property_name() else {
            return;
        };
        match self.tree.path(member.object()).as_deref() {
            // `window.$ = window.$ || parent.$` still counts on the library.
            Some("window" | "globalThis") if self.tree.path(&assignment.right).is_none() => {
                self.findings.assigned.insert(name.into());
            }
            Some("tailwind") => {
                self.findings.used.insert("tailwind");
            }
            _ => {}
        }
        self.attribute_set(node, name, &assignment.right);
    }

    fn method_call(&mut self, node: &Node<'a>, call: &'a CallExpression<'a>) {
        let Some(member) = member_or_call(&call.callee).0 else {
            return;
        };
        let Some(method) = member.static_property_name() else {
            return;
        };
        if !self.findings.methods.contains(method) {
            self.findings.methods.insert(method.into());
        }
        let argument = |index: usize| call.arguments.get(index).and_then(Argument::as_expression);
        match (method, argument(0), argument(1)) {
            (
                "setAttribute" | "attr" | "prop",
                Some(Expression::StringLiteral(name)),
                Some(value),
            ) => {
                if name.value.starts_with("on") {
                    self.code_in(node, call.arguments.get(1));
                }
                self.attribute_set(node, &name.value.to_ascii_lowercase(), value);
            }
            ("createElement", Some(name), _) if name.is_specific_string_literal("script") => {
                self.deferred.open_loads.insert(OutsideKind::Script);
            }
            ("add" | "addClass", Some(classes), _) => self.attribute_set(node, "class", classes),
            (_, Some(address), _) if loads_page(&self.tree, call) => {
                for address in self.tree.texts(address) {
                    // A selector may follow the address.
                    let address = address.split_ascii_whitespace().next().unwrap_or_default();
                    let line = self.tree.lines(node).0;
                    if is_web(&self.absolute(address)) {
                        self.loaded_by_call(address, OutsideKind::Page, line);
                    } else {
                        self.deferred.open_loads.insert(OutsideKind::Page);
                        self.findings.unsupported("$(…).load", line);
                    }
                }
            }
            _ => {}
        }
    }

    fn attribute_set(&mut self, node: &Node<'a>, name: &str, value: &'a Expression<'a>) {
        match name {
            "src" | "srcset" | "poster" => {
                let line = self.tree.lines(node).0;
                self.findings.need(
                    Permission::NetworkFetch,
                    line,
                    &text!("sets the source of an element"),
                );
                for address in self.tree.texts(value) {
                    let path = web_address(&address).map(|url| url.path().to_ascii_lowercase());
                    if path.is_some_and(|it| it.ends_with(".js") || it.ends_with(".mjs")) {
                        self.loaded_by_call(&address, OutsideKind::Script, line);
                    }
                }
            }
            "class" | "className" => {
                self.each_text(value, |this, text| this.findings.classes(text))
            }
            "id" => self.each_text(value, |this, text| this.findings.own_root |= text == "root"),
            _ => {}
        }
    }

    fn each_text(&mut self, value: &'a Expression<'a>, read: fn(&mut Self, &str)) {
        for text in self.tree.texts(value) {
            read(self, &text);
        }
    }

    fn code_in(&mut self, node: &Node<'a>, code: Option<&'a Argument<'a>>) {
        let Some(code) = code.and_then(Argument::as_expression) else {
            return;
        };
        let code = spell(code, &|_| None);
        if code.contains('(') {
            let (first, last) = self.tree.lines(node);
            self.quoted_code(
                &code,
                Lines::between(&code, first, last),
                self.tree.units[node.unit].quoted + 1,
            );
        }
    }

    fn string(&mut self, node: &Node<'a>, text: &str) {
        let (first, last) = self.tree.lines(node);
        let quoted = self.tree.units[node.unit].quoted + 1;
        let is_selector = |id: &str| {
            text.strip_suffix(id)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('#'))
        };
        if is_selector("send_textarea") {
            self.findings.need(
                Permission::Draft,
                first,
                &text!("writes to the message box"),
            );
        } else if is_selector("send_but") {
            self.findings
                .need(Permission::Submit, first, &text!("presses the send button"));
        } else if is_web(text) && !text.contains(char::is_whitespace) {
            if is_never_requested(&self.tree, node) {
                let library = web_address(text).and_then(|url| catalog::at_address(&url));
                self.findings.serve(text, library);
            } else if !is_shown(&self.tree, node) {
                self.findings.address(text, first);
                self.deferred.addresses.entry(text.into()).or_insert(first);
            }
        } else if text.contains('<') {
            self.quoted_markup(text, &Lines::between(text, first, last), quoted);
        } else if text.trim_start().starts_with("on") && text.contains("=\"") {
            self.quoted_markup(
                &format!("<a {text}>"),
                &Lines::between(text, first, last),
                quoted,
            );
        } else {
            self.findings.possible_classes(text);
            self.findings.analysis.avatars.see_path(text);
            if text.contains(['(', '{', '@']) || text.contains("vh") {
                self.findings.css(text, &Lines::between(text, first, last));
            }
        }
    }

    /// Once `ember` has been handed on, any method with the name of one of its calls may be it.
    pub(super) fn judge_deferred(&mut self) {
        for (object, line) in std::mem::take(&mut self.deferred.escaped) {
            let prefix = if object == "TavernHelper" {
                String::new()
            } else {
                format!("{object}.")
            };
            let methods = &self.findings.methods;
            let may_call = |path: &str| {
                path.starts_with(&prefix)
                    && path
                        .rsplit('.')
                        .next()
                        .is_some_and(|last| methods.contains(last))
            };
            let api: Vec<_> = API
                .iter()
                .filter(|(path, _)| !prefix.is_empty() && may_call(path))
                .collect();
            let calls: Vec<_> = tavern_helper::calls()
                .filter(|path| may_call(path))
                .collect();
            for (path, permission) in api {
                self.findings
                    .need(*permission, line, &text!("calls {}", path));
            }
            for path in calls {
                self.tavern_helper().call(path, None, line);
            }
        }
        self.tavern_helper().finish();
        self.judge_enter_key();
        self.findings.analysis.page_use = crate::host_page::page_use(&self.tree);
        self.findings.analysis.dialogs |= !self.deferred.dialogs.is_subset(&self.findings.assigned);
    }

    /// Code that writes to the message box and makes a key's event sends with that.
    fn judge_enter_key(&mut self) {
        let makers = ["KeyboardEvent", "$.Event", "jQuery.Event"];
        let mut needs = self.findings.analysis.needs.iter();
        let line = needs.find_map(|it| (it.permission == Permission::Draft).then_some(it.line));
        if let Some(line) = line
            && makers
                .iter()
                .any(|it| self.deferred.notable.contains_key(*it))
        {
            let because = text!("presses Enter in the message box");
            self.findings.need(Permission::Submit, line, &because);
        }
    }

    fn tavern_helper(&mut self) -> TavernHelper<'_, 'a> {
        TavernHelper {
            tree: &self.tree,
            findings: &mut self.findings,
            untraced: &mut self.deferred.untraced,
        }
    }
}

fn usage<'a>(tree: &Tree<'a>, start: &Node<'a>) -> Usage<'a> {
    let mut node = start;
    // The bound keeps a long chain of `||` linear.
    for _ in 0..16 {
        let Some(parent) = tree.parent(node) else {
            break;
        };
        let is = |child: &Expression| child.span() == node.kind.span();
        match parent.kind {
            AstKind::CallExpression(call) if is(&call.callee) => {
                return Usage::Called(&call.arguments);
            }
            AstKind::NewExpression(new) if is(&new.callee) => return Usage::Called(&new.arguments),
            AstKind::StaticMemberExpression(_) => return Usage::Opened,
            AstKind::ComputedMemberExpression(member) if is(&member.object) => {
                return Usage::Opened;
            }
            AstKind::LogicalExpression(both) if both.operator.is_and() && is(&both.left) => {
                return Usage::Held;
            }
            AstKind::ConditionalExpression(choice) if is(&choice.test) => return Usage::Held,
            AstKind::AssignmentExpression(AssignmentExpression {
                left: AssignmentTarget::AssignmentTargetIdentifier(name),
                ..
            }) if Tree::binding_of(name).is_some() => return Usage::Held,
            AstKind::UnaryExpression(_)
            | AstKind::BinaryExpression(_)
            | AstKind::IfStatement(_)
            | AstKind::WhileStatement(_)
            | AstKind::ExpressionStatement(_)
            | AstKind::VariableDeclarator(_) => return Usage::Held,
            AstKind::LogicalExpression(_)
            | AstKind::ConditionalExpression(_)
            | AstKind::SequenceExpression(_)
            | AstKind::ChainExpression(_) => node = parent,
            _ => break,
        }
    }
    Usage::Escaped
}

/// Whether this is `$(…).load(address)`, jQuery's way to run a page from elsewhere.
fn loads_page<'a>(tree: &Tree<'a>, call: &'a CallExpression<'a>) -> bool {
    let Some(member) = member_or_call(&call.callee).0 else {
        return false;
    };
    let is_address = |argument: &'a Argument<'a>| {
        let origins = argument.as_expression().map(|it| tree.origins(it));
        origins.is_some_and(|all| !all.into_iter().flatten().any(Expression::is_function))
    };
    member.static_property_name() == Some("load")
        && call.arguments.first().is_some_and(is_address)
        && is_jquery_object(tree, member.object())
}

/// Whether `expression` is `$(…)`, or the end of a short chain of calls on it.
fn is_jquery_object<'a>(tree: &Tree<'a>, mut expression: &'a Expression<'a>) -> bool {
    for _ in 0..8 {
        let mut origins = tree.origins(expression).into_iter().flatten();
        let Some(call) = origins.find_map(|origin| member_or_call(origin).1) else {
            break;
        };
        if matches!(tree.path(&call.callee).as_deref(), Some("$" | "jQuery")) {
            return true;
        }
        match member_or_call(&call.callee).0 {
            Some(member) => expression = member.object(),
            None => break,
        }
    }
    false
}

/// Whether an address is given to a call that is refused or gets a kept copy, so that the app
/// itself never contacts it.
fn is_never_requested<'a>(tree: &Tree<'a>, node: &Node<'a>) -> bool {
    let Some(AstKind::CallExpression(call)) = tree.parent(node).map(|parent| parent.kind) else {
        return false;
    };
    loads_page(tree, call)
        || (tree.path(&call.callee))
            .is_some_and(|path| listed(MISSING, &path) || listed(SCRIPT_LOADERS, &path))
}

/// Whether an address is only displayed, compared or linked to, or is an import's.
fn is_shown<'a>(tree: &Tree<'a>, node: &Node<'a>) -> bool {
    let name = match tree.parent(node).map(|parent| parent.kind) {
        Some(AstKind::ImportExpression(_) | AstKind::BinaryExpression(_)) => return true,
        Some(AstKind::AssignmentExpression(assignment)) => assignment
            .left
            .as_member_expression()
            .and_then(MemberExpression::static_property_name),
        Some(AstKind::ObjectProperty(property)) => {
            key_name(&property.key).filter(|key| *key == "href")
        }
        Some(AstKind::CallExpression(call)) => match (call.callee_name(), &call.arguments[..]) {
            (Some("setAttribute" | "attr"), [Argument::StringLiteral(name), _]) => {
                Some(name.value.as_str())
            }
            // A request's `open` has its method first.
            (name, [first, ..]) if name != Some("open") || first.span() == node.kind.span() => name,
            _ => None,
        },
        _ => None,
    };
    name.is_some_and(|name| listed(SHOWN, name))
}

fn is_sum_or_string(kind: AstKind) -> bool {
    match kind {
        AstKind::BinaryExpression(sum) => sum.operator == BinaryOperator::Addition,
        _ => matches!(
            kind,
            AstKind::StringLiteral(_) | AstKind::TemplateLiteral(_)
        ),
    }
}

fn listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|each| each == name)
}
