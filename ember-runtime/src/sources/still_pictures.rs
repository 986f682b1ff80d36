//! Blocks as inert markup: static HTML, and what shows of any block while its message streams.

use ember_format::Form;
use ember_syntax::html;
use ember_text::{Text, text};

use crate::kernel::{FoundBlock, reading};
use crate::protocol::BlockView;

pub fn static_view(found: &FoundBlock, options: &ember_sanitize::Options) -> BlockView {
    let source = &found.block.body;
    let as_code = |reason: Text| BlockView::Code {
        reason: reason.into(),
        source: source.clone(),
    };
    if found.unreadable {
        return as_code(text!(
            "Ember met an internal error while reading this block"
        ));
    }
    match reading(found.fingerprint, || {
        ember_sanitize::sanitize(source, options)
    }) {
        Ok(html) => BlockView::Static { html },
        Err(error) => as_code(error.text()),
    }
}

/// `None` for a block that would show nothing, or only the holes of a template.
pub fn still_picture(found: &FoundBlock, options: &ember_sanitize::Options) -> Option<String> {
    let block = &found.block;
    let has_picture = match block.form {
        _ if block.fenced() && !block.closed || block.body.contains("<%") => false,
        Form::Static => true,
        Form::Html => {
            let texts = Vec::from_iter(html::texts(&block.body).filter(|it| it.0 != "title"));
            !texts.is_empty() && texts.iter().all(|it| !it.1.contains("{{"))
        }
        Form::Javascript | Form::Ember => false,
    };
    match has_picture.then(|| static_view(found, options))? {
        BlockView::Static { html } => Some(html),
        _ => None,
    }
}
