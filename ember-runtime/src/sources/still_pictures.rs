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
    match sanitized(found, options) {
        Ok(html) => BlockView::Static {
            lacks_pictures: lacks_pictures(found, &html, options),
            html,
        },
        Err(error) => as_code(error.text()),
    }
}

fn sanitized(
    found: &FoundBlock,
    options: &ember_sanitize::Options,
) -> Result<String, ember_sanitize::Error> {
    reading(found.fingerprint, || {
        ember_sanitize::sanitize(&found.block.body, options)
    })
}

/// Whether there would be more to see if SillyTavern allowed external media.
fn lacks_pictures(found: &FoundBlock, shown: &str, options: &ember_sanitize::Options) -> bool {
    let allowing = || ember_sanitize::Options {
        external_media: true,
        own_host: options.own_host.clone(),
    };
    !options.external_media
        && found.block.body.contains("//")
        && sanitized(found, &allowing()).is_ok_and(|it| it != shown)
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
    (has_picture && !found.unreadable).then(|| sanitized(found, options).ok())?
}
