//! Keeps code from the real `location`, which a frame cannot replace.
//!
//! No reading of the source can tell `page.location`, an address, from `hero.location`, an inn. So
//! whatever may be a location, or is asked for one, passes through a function of the frame. That
//! gives a stand-in for the real `location`, `window` and `document`, and anything else as it is.
//! Aliases and libraries then get the stand-in too, without being followed.

use ember_analysis::tree::{Node, Tree};
use oxc_ast::AstKind;
use oxc_ast::ast::{
    Argument, AssignmentTarget, AssignmentTargetProperty, BindingPattern, CallExpression,
    Expression, ObjectPropertyKind, PropertyKey,
};
use oxc_span::{GetSpan, Span};

const LOCATION: &str = "location";
/// Opens the call of that function. The fallback lets a function's text also run in a worker. It
/// starts with a name, since a bracket would continue a previous line that has no semicolon.
const OPENING: &str = "globalThis.Object(globalThis.__emberStandIn??(it=>it))((";
const CLOSING: &str = "))";
/// These read or write members of their first argument, which the second one names.
const REFLECTING: [&str; 3] = ["Object.assign", "Reflect.get", "Reflect.set"];

/// What to put in the place of a span.
type Edit = (Span, String);

/// The edits that keep one node from the real `location`.
pub(crate) fn edits<'a>(tree: &Tree<'a>, node: &Node<'a>) -> Vec<Edit> {
    let is_location = |key: &'a PropertyKey<'a>| names_location(tree, key);
    match node.kind {
        AstKind::IdentifierReference(name) if name.name == LOCATION => {
            vec![(name.span, replace_name(tree, node))]
        }
        AstKind::StaticMemberExpression(it) if it.property.name == LOCATION => {
            let dot = Span::new(it.object.span().end, it.property.span.start);
            wrap_owner(tree, node, &it.object, (!it.optional).then_some(dot))
        }
        AstKind::ComputedMemberExpression(it) if tree.may_spell(&it.expression, LOCATION) => {
            let gap = Span::empty(it.object.span().end);
            wrap_owner(tree, node, &it.object, (!it.optional).then_some(gap))
        }
        AstKind::VariableDeclarator(it)
            if let (BindingPattern::ObjectPattern(pattern), Some(owner)) = (&it.id, &it.init)
                && pattern.properties.iter().any(|it| is_location(&it.key)) =>
        {
            wrap(owner.span(), false)
        }
        AstKind::AssignmentExpression(it)
            if let AssignmentTarget::ObjectAssignmentTarget(pattern) = &it.left
                && pattern.properties.iter().any(|property| {
                    matches!(property, AssignmentTargetProperty::AssignmentTargetPropertyProperty(it)
                        if is_location(&it.name))
                }) =>
        {
            wrap(it.right.span(), false)
        }
        AstKind::CallExpression(call) if let Some(owner) = reflected_owner(tree, call) => {
            wrap(owner.span(), false)
        }
        _ => Vec::new(),
    }
}

/// Whether the text of an edit ends what another has opened.
pub(crate) fn is_closing(text: &str) -> bool {
    text.bytes().all(|byte| byte == b')')
}

fn names_location<'a>(tree: &Tree<'a>, key: &'a PropertyKey<'a>) -> bool {
    key.is_specific_id(LOCATION)
        || key
            .as_expression()
            .is_some_and(|key| tree.may_spell(key, LOCATION))
}

/// What takes the place of the bare name, which may also be a variable of the author's.
fn replace_name<'a>(tree: &Tree<'a>, node: &Node<'a>) -> String {
    let parent = tree.parent(node).map(|parent| parent.kind);
    let replacement = if node.expression.is_some() {
        let (opening, closing) = brackets(is_constructed(tree, node));
        format!("{opening}{LOCATION}{closing}")
    } else if tree.is_declared_in_unit(node) {
        return LOCATION.into();
    } else {
        format!("{OPENING}globalThis{CLOSING}.{LOCATION}")
    };
    let is_shorthand = match parent {
        Some(AstKind::ObjectProperty(it)) => it.shorthand,
        Some(AstKind::AssignmentTargetPropertyIdentifier(_)) => node.expression.is_none(),
        _ => false,
    };
    match is_shorthand {
        true => format!("{LOCATION}:{replacement}"),
        false => replacement,
    }
}

/// Wraps the object of a member. `link` is where a `?.` would stand after it, if none does.
fn wrap_owner<'a>(
    tree: &Tree<'a>,
    member: &Node<'a>,
    owner: &'a Expression<'a>,
    link: Option<Span>,
) -> Vec<Edit> {
    if owner.is_super() {
        return Vec::new();
    }
    let mut edits = wrap(owner.span(), is_constructed(tree, member));
    // The brackets end the chain, and what follows must still be skipped with it.
    edits.extend(
        link.filter(|_| is_in_optional_chain(owner))
            .map(|link| (link, "?.".into())),
    );
    edits
}

fn wrap(span: Span, is_constructed: bool) -> Vec<Edit> {
    let (opening, closing) = brackets(is_constructed);
    vec![
        (Span::empty(span.start), opening),
        (Span::empty(span.end), closing),
    ]
}

fn brackets(is_constructed: bool) -> (String, String) {
    match is_constructed {
        true => (format!("({OPENING}"), format!("{CLOSING})")),
        false => (OPENING.into(), CLOSING.into()),
    }
}

/// Whether a node starts what follows a `new`, which would take our call for its own.
fn is_constructed<'a>(tree: &Tree<'a>, node: &Node<'a>) -> bool {
    let mut inner = node;
    while let Some(outer) = tree.parent(inner) {
        let first = match outer.kind {
            AstKind::NewExpression(it) => return it.callee.span() == inner.kind.span(),
            AstKind::StaticMemberExpression(it) => &it.object,
            AstKind::ComputedMemberExpression(it) => &it.object,
            AstKind::PrivateFieldExpression(it) => &it.object,
            AstKind::TaggedTemplateExpression(it) => &it.tag,
            _ => break,
        };
        if first.span() != inner.kind.span() {
            break;
        }
        inner = outer;
    }
    false
}

fn is_in_optional_chain(mut expression: &Expression) -> bool {
    loop {
        let (is_optional, earlier) = match (expression, expression.as_member_expression()) {
            (Expression::CallExpression(call), _) => (call.optional, &call.callee),
            (_, Some(member)) => (member.optional(), member.object()),
            _ => return false,
        };
        if is_optional {
            return true;
        }
        expression = earlier;
    }
}

/// The `window` of `Object.assign(window, { location })` and its like.
fn reflected_owner<'a>(
    tree: &Tree<'a>,
    call: &'a CallExpression<'a>,
) -> Option<&'a Expression<'a>> {
    let [owner, named, ..] = &call.arguments[..] else {
        return None;
    };
    let is_named = match named {
        Argument::StringLiteral(key) => key.value == LOCATION,
        Argument::ObjectExpression(object) => object.properties.iter().any(|property| {
            matches!(property, ObjectPropertyKind::ObjectProperty(it) if names_location(tree, &it.key))
        }),
        _ => false,
    };
    let is_reflecting = is_named && REFLECTING.contains(&&*tree.path(&call.callee)?);
    owner.as_expression().filter(|_| is_reflecting)
}
