//! Sends changes of a page's own address to the frame, since `location` cannot be replaced.

use ember_format::code::tree::Tree;
use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentTarget, Expression};
use oxc_span::Span;

/// The name of the member by which a node navigates, and the frame's stand-in for it.
pub(crate) fn navigating_member<'a>(
    tree: &Tree<'a>,
    node: AstKind<'a>,
) -> Option<(Span, &'static str)> {
    let (member, is_call) = match node {
        AstKind::CallExpression(call) => match &call.callee {
            Expression::StaticMemberExpression(member) => (member, true),
            _ => return None,
        },
        AstKind::AssignmentExpression(assignment) => match &assignment.left {
            AssignmentTarget::StaticMemberExpression(member) => (member, false),
            _ => return None,
        },
        _ => return None,
    };
    let stand_in = match (member.property.name.as_str(), is_call) {
        ("replace" | "assign", true) => "__emberGo",
        ("href", false) => "__emberHref",
        _ => return None,
    };
    (tree.path(&member.object)? == "location").then_some((member.property.span, stand_in))
}
