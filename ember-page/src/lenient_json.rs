//! Finds where code reads text as a value by running it, as it does with JSON that a model spelled
//! badly: `eval('(' + text + ')')`, or `Function('return ' + text)()`.

use ember_analysis::tree::{Node, Tree};
use ember_analysis::{HOLE, spell};
use oxc_ast::AstKind;
use oxc_span::{GetSpan, Span};

/// The argument that the frame has to check.
pub(crate) fn evaluated<'a>(tree: &Tree<'a>, node: &Node<'a>) -> Option<Span> {
    let (callee, arguments) = match node.kind {
        AstKind::CallExpression(it) => (&it.callee, &it.arguments),
        AstKind::NewExpression(it) => (&it.callee, &it.arguments),
        _ => return None,
    };
    let [argument] = &arguments[..] else {
        return None;
    };
    let argument = argument.as_expression()?;
    let name = (callee.get_identifier_reference().map(|it| it.name.as_str()))
        .or_else(|| callee.as_member_expression()?.static_property_name())?;
    let forms: &[&str] = match name {
        "eval" => &["(?)"],
        "Function" => &["return?", "return(?)"],
        _ => return None,
    };
    let mut form = spell(argument, &|_| None).replace(HOLE, "?");
    form.retain(|it| !it.is_whitespace() && !"'\";".contains(it));
    let is_global = tree.path(callee).as_deref() == Some(name);
    (is_global && forms.contains(&form.trim_start_matches("usestrict"))).then(|| argument.span())
}
