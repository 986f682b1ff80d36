//! What variable macros mean for inference, which never sees their values.

use std::borrow::Cow;

use ember_syntax::Permission;
use ember_syntax::macros::{Macro, Scope, find};
use ember_text::text;

use crate::analysis::{Analysis, Need, Unsupported};

/// `source` with `null` for each variable macro, so that it parses.
pub fn without_macros(source: &str) -> Cow<'_, str> {
    let (mut plain, mut copied) = (String::new(), 0);
    for Macro { span, .. } in find(source) {
        plain.extend([&source[copied..span.start], "null"]);
        copied = span.end;
    }
    match copied {
        0 => source.into(),
        _ => (plain + &source[copied..]).into(),
    }
}

/// Adds what the macros in `source` need.
pub fn infer_macros(source: &str, analysis: &mut Analysis) {
    let mut seen = vec![Scope::Message];
    for Macro { span, scope, .. } in find(source) {
        analysis.tavern_helper = true;
        if seen.contains(&scope) {
            continue;
        }
        seen.push(scope);
        let line = 1 + source[..span.start].matches('\n').count();
        let scope_name = scope.to_string();
        if scope == Scope::Preset {
            let name = text!("{} variables", scope_name);
            analysis.unsupported.push(Unsupported { name, line });
        } else {
            analysis.needs.push(Need {
                permission: Permission::VariablesRead,
                line,
                because: text!("shows {} variables", scope_name),
                synchronous: true,
            });
        }
    }
}
