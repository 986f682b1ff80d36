//! Goes through a template's syntax: notes its names, and adds the calls that the sandbox serves.

use std::collections::HashSet;
use std::ops::Range;

use ember_analysis::tree::{Node, Tree};
use indexmap::IndexSet;
use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, IdentifierReference, PropertyKey, UnaryOperator};
use oxc_span::{GetSpan, Span};
use serde_json::Value;

use crate::outline::{MACRO, Outline, macro_name};
use crate::{Error, Template, has_tags, names};

/// How deep templates may lie in each other's strings.
const MAX_DEPTH: u8 = 2;

/// Compiles a template that lies this many strings deep in another.
type Nested = fn(&str, u8, &mut Template) -> Result<String, Error>;

pub(crate) struct Rewriter<'r, 'a> {
    tree: &'r Tree<'a>,
    outline: &'r Outline,
    depth: u8,
    template: &'r mut Template,
    nested: Nested,
    edits: Vec<(Range<usize>, String)>,
    /// Where the outermost function around the present node ends.
    function_end: u32,
    vars: IndexSet<&'a str>,
    /// The other top-level names.
    lexical: IndexSet<&'a str>,
    tested: HashSet<&'a str>,
}

impl<'r, 'a> Rewriter<'r, 'a> {
    pub fn new(
        tree: &'r Tree<'a>,
        outline: &'r Outline,
        depth: u8,
        template: &'r mut Template,
        nested: Nested,
    ) -> Self {
        Self {
            tree,
            outline,
            depth,
            template,
            nested,
            edits: Vec::new(),
            function_end: 0,
            vars: IndexSet::new(),
            lexical: tree.units[0].lexical.clone(),
            tested: HashSet::new(),
        }
    }

    pub fn finish(mut self) -> String {
        for node in &self.tree.nodes {
            if node.kind.span().start >= self.function_end {
                self.read_outside_functions(node);
            }
            self.read(node);
        }
        let names = self.vars.iter().chain(&self.lexical);
        self.template
            .declares
            .extend(names.map(|it| it.to_string()));
        self.template
            .uses
            .retain(|name, _| !self.tested.contains(&**name));

        let mut out = self.sharing();
        let mut copied = 0;
        self.edits.sort_by_key(|it| it.0.start);
        for (span, text) in &self.edits {
            out.extend([&self.outline.code[copied..span.start.max(copied)], text]);
            copied = span.end.max(copied);
        }
        out + &self.outline.code[copied..]
    }

    /// A `var` lives in the scope that the entries share. Anything else is reached from there.
    fn sharing(&self) -> String {
        if self.vars.is_empty() && self.lexical.is_empty() {
            return String::new();
        }
        let accessors = (self.lexical.iter())
            .map(|it| format!("get {it}(){{return {it}}},set {it}($ember){{{it}=$ember}},"));
        let vars = Value::from_iter(self.vars.iter().copied());
        format!(
            "$ember.share({vars},{{{}}});\n",
            String::from_iter(accessors)
        )
    }

    fn read_outside_functions(&mut self, node: &Node<'a>) {
        let (span, parent) = (node.kind.span(), self.tree.parent(node).map(|it| it.kind));
        let is_in_list = matches!(parent, None | Some(AstKind::BlockStatement(_)));
        if is_in_list && !matches!(node.kind, AstKind::EmptyStatement(_)) {
            let line = self.line(span);
            self.insert(span.start, format!("$ember.line={line};"));
        }
        match node.kind {
            AstKind::VariableDeclaration(list) if list.kind.is_var() => {
                let names =
                    (list.declarations.iter()).flat_map(|it| it.id.get_binding_identifiers());
                self.vars.extend(names.map(|it| it.name.as_str()));
            }
            AstKind::Function(function) => {
                let name = function.id.as_ref().filter(|_| parent.is_none());
                self.lexical.extend(name.map(|it| it.name.as_str()));
                self.function_end = span.end;
            }
            AstKind::ArrowFunctionExpression(_) | AstKind::Class(_) => self.function_end = span.end,
            _ => {}
        }
    }

    fn read(&mut self, node: &Node<'a>) {
        let span = node.kind.span();
        match node.kind {
            AstKind::IdentifierReference(it) if Tree::binding_of(it).is_none() => {
                self.read_name(it, node)
            }
            AstKind::StringLiteral(it) if node.expression.is_some() && !self.is_key(node) => {
                let quoted = self.open_quoted(it.value.as_str(), span);
                if it.value.contains(MACRO) {
                    self.insert(span.start, " $ember.fill(".into());
                    self.insert(span.end, ")".into());
                }
                self.close_quoted(quoted, span);
            }
            AstKind::TemplateLiteral(it) if node.expression.is_some() => {
                let whole = it.single_quasi();
                let quoted = whole.and_then(|it| self.open_quoted(it.as_str(), span));
                self.close_quoted(quoted, span);
            }
            AstKind::TemplateElement(_) => {
                let range = self.range(span);
                let raw = &self.outline.code[range.clone()];
                for (at, _) in raw.match_indices(MACRO) {
                    let digits = raw[at + MACRO.len()..]
                        .split_once('_')
                        .map_or("", |it| it.0);
                    if let Ok(name) = digits.parse().map(macro_name)
                        && raw[at..].starts_with(&name)
                    {
                        let start = range.start + at;
                        let call = format!("${{$ember.fill('{name}')}}");
                        self.edits.push((start..start + name.len(), call));
                    }
                }
            }
            AstKind::RegExpLiteral(it) if it.regex.pattern.text.contains(MACRO) => {
                let source = Value::from(it.regex.pattern.text.as_str());
                let call = format!("$ember.pattern({source},'{}')", it.regex.flags);
                self.edits.push((self.range(span), format!(" {call}")));
            }
            AstKind::ObjectProperty(it) if !it.computed && !it.shorthand => {
                let name = match &it.key {
                    PropertyKey::StaticIdentifier(key) => key.name.as_str(),
                    PropertyKey::StringLiteral(key) => key.value.as_str(),
                    _ => "",
                };
                if name.contains(MACRO) {
                    let key = format!("[$ember.fill({})]", Value::from(name));
                    self.edits.push((self.range(it.key.span()), key));
                }
            }
            AstKind::StaticMemberExpression(it) if it.property.name.contains(MACRO) => {
                let name = self.range(it.property.span);
                let before = self.outline.code[..name.start].trim_end();
                if let Some(object) = before.strip_suffix('.') {
                    let dot = if it.optional { "." } else { "" };
                    let key = Value::from(it.property.name.as_str());
                    let member = format!("{dot}[$ember.fill({key})]");
                    self.edits.push((object.len()..name.end, member));
                }
            }
            _ => {}
        }
    }

    fn read_name(&mut self, reference: &'a IdentifierReference<'a>, node: &Node<'a>) {
        let (name, span) = (reference.name.as_str(), reference.span);
        let mut call = "";
        match self.tree.parent(node).map(|it| it.kind) {
            _ if name == "$ember" => return,
            Some(AstKind::ObjectProperty(it)) if it.shorthand => {}
            _ if name.contains(MACRO) && node.expression.is_some() => {
                let value = format!("$ember.value({})", Value::from(name));
                return self.edits.push((self.range(span), value));
            }
            Some(AstKind::UnaryExpression(it)) if it.operator == UnaryOperator::Typeof => {
                self.tested.insert(name);
            }
            Some(AstKind::AssignmentExpression(it)) if it.left.span() == span => {
                self.template.declares.insert(name.into());
            }
            Some(AstKind::CallExpression(it)) if it.callee.span() == span => {
                // The first argument is a key or a name, and never an option.
                let rest = it.arguments.first().map_or(it.span.end, |it| it.span().end);
                call = &self.outline.code[self.range(Span::new(rest, it.span.end))];
                if let ("define", Some(Argument::StringLiteral(defined))) =
                    (name, it.arguments.first())
                {
                    let first = defined.value.split(['.', '[']).next();
                    self.template.declares.extend(first.map(String::from));
                }
            }
            _ => {}
        }
        self.template
            .permissions
            .extend(names::permissions(name, call));
        if !self.template.uses.contains_key(name) {
            self.template.uses.insert(name.into(), self.line(span));
        }
    }

    /// `evalTemplate` runs only what is compiled here, so no text from elsewhere can be run.
    fn open_quoted(&mut self, value: &str, span: Span) -> Option<String> {
        if self.depth == MAX_DEPTH || !has_tags(value) {
            return None;
        }
        // Its names may come with the call, and it may never be run.
        let uses = std::mem::take(&mut self.template.uses);
        let code = (self.nested)(value, self.depth + 1, self.template);
        self.template.uses = uses;
        code.ok()
            .inspect(|_| self.insert(span.start, " $ember.quoted(".into()))
    }

    fn close_quoted(&mut self, code: Option<String>, span: Span) {
        if let Some(code) = code {
            self.insert(span.end, format!(",{})", Value::from(code)));
        }
    }

    /// Whether a string names a member, where no call can stand.
    fn is_key(&self, node: &Node<'a>) -> bool {
        let (key, computed) = match self.tree.parent(node).map(|it| it.kind) {
            Some(AstKind::ObjectProperty(it)) => (&it.key, it.computed),
            Some(AstKind::BindingProperty(it)) => (&it.key, it.computed),
            Some(AstKind::MethodDefinition(it)) => (&it.key, it.computed),
            Some(AstKind::PropertyDefinition(it)) => (&it.key, it.computed),
            Some(AstKind::AssignmentTargetPropertyProperty(it)) => (&it.name, it.computed),
            _ => return false,
        };
        !computed && key.span() == node.kind.span()
    }

    fn insert(&mut self, at: u32, text: String) {
        self.edits.push((self.range(Span::empty(at)), text));
    }

    fn range(&self, span: Span) -> Range<usize> {
        let shift = self.tree.units[0].shift;
        span.start as usize - shift..span.end as usize - shift
    }

    fn line(&self, span: Span) -> usize {
        self.outline.line_at(self.range(span).start)
    }
}
