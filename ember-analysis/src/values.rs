//! What an expression may stand for, following variables, destructuring and parameters.
//!
//! The answers are guesses that decide what an app is asked for, never what it is allowed: each
//! call is checked again when it is made. Every question has a small budget, so cycles end and
//! the whole stays linear.

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::*;
use oxc_span::GetSpan;

use crate::lines::Lines;
use crate::script::{self, Form};
use crate::tree::{Tree, Value};

/// Stands for a part of a string that is known only at run time. It is a letter, so code with a
/// hole in it still parses.
pub const HOLE: char = '\u{a66e}';

const BUDGET: usize = 64;
/// Far more steps than any real bundle takes. Past it, variables are no longer followed.
const MAX_EFFORT: usize = 2_000_000;
const MAX_NAME: usize = 64;
const MAX_KEYS: usize = 4;
/// Longer strings are not worth copying each time that a variable is followed to them.
const MAX_FOLLOWED_TEXT: u32 = 2000;
/// Objects whose members are also globals.
const WINDOWS: [&str; 6] = [
    "window",
    "self",
    "globalThis",
    "parent",
    "top",
    "TavernHelper",
];

impl<'a> Tree<'a> {
    /// The tree of one piece of code alone, if it is valid in any of `forms`.
    pub fn parse(arena: &'a Allocator, code: &str, forms: &[Form]) -> Option<Self> {
        let mut tree = Self::new();
        let parsed = script::parse(arena, code, forms).ok()?;
        tree.add(&parsed, Lines::new(code, 1), 0).ok()?;
        tree.link();
        Some(tree)
    }

    /// Resolves the names of the units added since the last call, and records what they assign or
    /// pass to each binding.
    pub(super) fn link(&mut self) {
        let nodes = self.resolve_names();
        for index in nodes.clone() {
            match self.nodes[index].kind {
                AstKind::VariableDeclarator(VariableDeclarator {
                    id,
                    init: Some(init),
                    ..
                }) => {
                    self.assign(id, init, &[]);
                }
                AstKind::FormalParameter(parameter)
                    if let Some(default) = &parameter.initializer =>
                {
                    self.assign(&parameter.pattern, default, &[]);
                }
                AstKind::IdentifierReference(name)
                    if let Some(binding) = Self::binding_of(name) =>
                {
                    match self.parent(&self.nodes[index]).map(|parent| parent.kind) {
                        _ if self.nodes[index].expression.is_some() => {}
                        Some(AstKind::AssignmentExpression(assignment))
                            if assignment.operator.is_assign()
                                || assignment.operator.is_logical() =>
                        {
                            self.give(binding, &assignment.right, &[]);
                        }
                        _ => self.bindings[binding].opaque = true,
                    }
                }
                _ => {}
            }
        }
        for index in nodes {
            let AstKind::CallExpression(call) = self.nodes[index].kind else {
                continue;
            };
            let parameters = match &call.callee {
                Expression::Identifier(name) => {
                    Self::binding_of(name).and_then(|binding| self.bindings[binding].parameters)
                }
                callee => parameters_of(callee),
            };
            let arguments = call.arguments.iter().map_while(Argument::as_expression);
            for (parameter, argument) in parameters
                .iter()
                .flat_map(|list| &list.items)
                .zip(arguments)
            {
                // A large pattern would be walked again for every call.
                if parameter.span.size() <= 200 {
                    self.assign(&parameter.pattern, argument, &[]);
                }
            }
        }
    }

    fn assign(
        &mut self,
        pattern: &'a BindingPattern<'a>,
        from: &'a Expression<'a>,
        keys: &[&'a str],
    ) {
        match pattern {
            BindingPattern::BindingIdentifier(name) if let Some(binding) = name.symbol_id.get() => {
                self.give(binding.index(), from, keys);
            }
            BindingPattern::AssignmentPattern(pattern) => self.assign(&pattern.left, from, keys),
            BindingPattern::ObjectPattern(pattern) if keys.len() < MAX_KEYS => {
                for property in &pattern.properties {
                    if let Some(key) = key_name(&property.key) {
                        self.assign(&property.value, from, &[keys, &[key]].concat());
                    }
                }
            }
            _ => {}
        }
    }

    fn give(&mut self, binding: usize, expression: &'a Expression<'a>, keys: &[&'a str]) {
        let binding = &mut self.bindings[binding];
        binding.parameters = binding.parameters.or(parameters_of(expression));
        if binding.values.len() < BUDGET {
            binding.values.push(Value {
                expression,
                keys: keys.to_vec(),
            });
        } else {
            binding.opaque = true;
        }
    }

    /// The expressions that `expression` may evaluate to. `None` is one that cannot be seen.
    pub fn origins(&self, expression: &'a Expression<'a>) -> Vec<Option<&'a Expression<'a>>> {
        let mut found = Vec::new();
        let complete = self.follow(expression, false, |value| {
            found.push(value.keys.is_empty().then_some(value.expression));
            false
        });
        found.extend((!complete).then_some(None));
        found
    }

    /// The global, or member of one, that `expression` may be: `ember.state.read` for `read` in
    /// `const { read } = window.ember.state`.
    pub fn path(&self, expression: &'a Expression<'a>) -> Option<String> {
        let mut path = None;
        self.follow(expression, true, |value| {
            let Expression::Identifier(name) = value.expression else {
                return false;
            };
            let mut parts = [&[name.name.as_str()], &value.keys[..]].concat();
            while parts.len() > 1 && WINDOWS.contains(&parts[0]) {
                parts.remove(0);
            }
            let is_name =
                parts[0] != "undefined" && parts.iter().all(|part| part.len() <= MAX_NAME);
            path = is_name.then(|| parts.join("."));
            path.is_some()
        });
        path
    }

    /// Shows `done` each value that `expression` may have until it returns true, and says
    /// whether there can be no others. With `members`, `a.b` is followed as key `b` of `a`.
    fn follow(
        &self,
        expression: &'a Expression<'a>,
        members: bool,
        mut done: impl FnMut(&Value<'a>) -> bool,
    ) -> bool {
        let mut pending = vec![Value {
            expression,
            keys: Vec::new(),
        }];
        let mut complete = true;
        for _ in 0..BUDGET {
            let Some(value) = pending.pop() else {
                return complete;
            };
            self.afford(1);
            let mut then = |expression: &'a Expression<'a>, keys: &[&'a str]| {
                pending.push(Value {
                    expression,
                    keys: [keys, &value.keys].concat(),
                });
            };
            let (member, call) = member_or_call(value.expression);
            match value.expression {
                _ if members && value.keys.len() > 2 * MAX_KEYS => {}
                _ if members && let Some(member) = member => {
                    then(
                        member.object(),
                        &[member.static_property_name().unwrap_or("?")],
                    );
                }
                _ if members
                    && let Some(bound) =
                        call.and_then(|call| call.callee.as_member_expression())
                    && bound.static_property_name() == Some("bind") =>
                {
                    then(bound.object(), &[]);
                }
                Expression::Identifier(name) if let Some(binding) = Self::binding_of(name) => {
                    let binding = &self.bindings[binding];
                    let count = binding.values.len().min(if members { 4 } else { BUDGET });
                    let count = if self.afford(count) { count } else { 0 };
                    complete &= !binding.opaque && count > 0;
                    for each in binding.values[..count].iter().rev() {
                        then(each.expression, &each.keys);
                    }
                }
                Expression::AwaitExpression(it) => then(&it.argument, &[]),
                Expression::AssignmentExpression(it) if it.operator.is_assign() => {
                    then(&it.right, &[])
                }
                Expression::SequenceExpression(it) if let Some(last) = it.expressions.last() => {
                    then(last, &[]);
                }
                Expression::LogicalExpression(it) => {
                    then(&it.right, &[]);
                    if !it.operator.is_and() {
                        then(&it.left, &[]);
                    }
                }
                Expression::ConditionalExpression(it) => {
                    let known = self.tests_for_message_id(&it.test);
                    if known != Some(true) {
                        then(&it.alternate, &[]);
                    }
                    if known != Some(false) {
                        then(&it.consequent, &[]);
                    }
                }
                _ if done(&value) => return false,
                _ => {}
            }
        }
        false
    }

    fn afford(&self, steps: usize) -> bool {
        self.effort.set(self.effort.get().saturating_add(steps));
        self.effort.get() <= MAX_EFFORT
    }

    /// The outcome of `typeof getCurrentMessageId === 'function'` and its variants, which cards
    /// use to fall back on some other message when they are previewed outside a chat.
    fn tests_for_message_id(&self, test: &Expression<'a>) -> Option<bool> {
        let Expression::BinaryExpression(test) = test else {
            return None;
        };
        let ((Expression::UnaryExpression(probe), Expression::StringLiteral(kind))
        | (Expression::StringLiteral(kind), Expression::UnaryExpression(probe))) =
            (&test.left, &test.right)
        else {
            return None;
        };
        let name = match &probe.argument {
            Expression::Identifier(name) => name.name.as_str(),
            other => member_or_call(other).0?.static_property_name()?,
        };
        let equal = matches!(
            test.operator,
            BinaryOperator::Equality | BinaryOperator::StrictEquality
        );
        (name == "getCurrentMessageId").then_some(equal == (kind.value == "function"))
    }

    /// Each string that `expression` may be, with a hole for what is unknown.
    pub(super) fn texts(&self, expression: &'a Expression<'a>) -> Vec<String> {
        let spell = |origin: Option<&'a Expression<'a>>| match origin {
            Some(origin)
                if origin.span().size() <= MAX_FOLLOWED_TEXT
                    && self.afford(origin.span().size() as usize / 2) =>
            {
                spell(origin, &|part| self.constant(part))
            }
            _ => HOLE.into(),
        };
        self.origins(expression).into_iter().map(spell).collect()
    }

    /// Whether `expression` may be the string `text`, as far as the source shows.
    pub fn may_spell(&self, expression: &'a Expression<'a>, text: &str) -> bool {
        spell(expression, &|_| None) == text || self.texts(expression).iter().any(|it| it == text)
    }

    /// The one string literal that a variable holds.
    pub(super) fn constant(&self, expression: &'a Expression<'a>) -> Option<&'a str> {
        let Expression::Identifier(name) = expression else {
            return None;
        };
        let binding = &self.bindings[Self::binding_of(name)?];
        match &binding.values[..] {
            [
                Value {
                    expression: Expression::StringLiteral(text),
                    keys,
                },
            ] if keys.is_empty()
                && !binding.opaque
                && text.value.len() <= 200
                && self.afford(text.value.len() / 4) =>
            {
                Some(text.value.as_str())
            }
            _ => None,
        }
    }
}

/// Joins a string, a template or a sum of them. A part that is not `known` becomes one odd letter.
pub fn spell<'a>(
    expression: &'a Expression<'a>,
    known: &dyn Fn(&'a Expression<'a>) -> Option<&'a str>,
) -> String {
    let mut text = String::new();
    let fill = |text: &mut String, part| match known(part) {
        Some(value) => text.push_str(value),
        None => text.push(HOLE),
    };
    let mut pending = vec![expression];
    while let Some(part) = pending.pop() {
        match part {
            Expression::StringLiteral(literal) => text.push_str(&literal.value),
            Expression::TemplateLiteral(template) => {
                for (index, quasi) in template.quasis.iter().enumerate() {
                    text.push_str(quasi.value.cooked.as_ref().unwrap_or(&quasi.value.raw));
                    if let Some(part) = template.expressions.get(index) {
                        fill(&mut text, part);
                    }
                }
            }
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
                pending.extend([&sum.right, &sum.left]);
            }
            _ => fill(&mut text, part),
        }
    }
    text
}

/// `expression` as a member access or a call, with or without `?.`.
pub(crate) fn member_or_call<'a>(
    expression: &'a Expression<'a>,
) -> (
    Option<&'a MemberExpression<'a>>,
    Option<&'a CallExpression<'a>>,
) {
    match expression {
        Expression::CallExpression(call) => (None, Some(call)),
        Expression::ChainExpression(chain) => match &chain.expression {
            ChainElement::CallExpression(call) => (None, Some(call)),
            element => (element.as_member_expression(), None),
        },
        _ => (expression.as_member_expression(), None),
    }
}

pub(crate) fn key_name<'a>(key: &PropertyKey<'a>) -> Option<&'a str> {
    match key {
        PropertyKey::StaticIdentifier(name) => Some(name.name.as_str()),
        PropertyKey::StringLiteral(name) => Some(name.value.as_str()),
        _ => None,
    }
}

fn parameters_of<'a>(expression: &'a Expression<'a>) -> Option<&'a FormalParameters<'a>> {
    match expression {
        Expression::FunctionExpression(function) => Some(&function.params),
        Expression::ArrowFunctionExpression(function) => Some(&function.params),
        _ => None,
    }
}
