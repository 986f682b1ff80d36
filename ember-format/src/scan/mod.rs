//! Finds the blocks in a chat message.
//!
//! We read the raw Markdown because the rendered HTML changes with the user's display settings
//! and other extensions. A grant belongs to a digest of the source, so the same block must always
//! yield the same bytes.
//!
//! This runs on every frame of a streaming reply, so it builds no tree. Some guesses look
//! ahead and come back. What they read in vain is charged to an allowance, which keeps the whole
//! linear: text that uses it up is left to the host.

mod code_span;
mod container;
mod element;
mod fence;
mod language;
mod literal;
mod sheets;
mod tag;
mod text;
mod traits;
mod unfenced;

use code_span::code_span;
use container::{Container, Cursor};
use fence::{Ending, Opener};
use language::Language;
use tag::{Kind, Tag, Token};
use text::{line_end, run_length, starts_with_marker};

use crate::block::{Block, Fence, Prose};
use crate::form::Form;
use crate::header;

/// The blocks in a message, in order. They never overlap.
///
/// ```
/// use ember_format::{Form, scan};
///
/// let message = "Roll!\n\n> ```js\n> root.textContent = 4;\n> ```\n\nNot `<script>this</script>`.";
/// let blocks = scan(message);
/// assert_eq!(blocks.len(), 1);
/// assert_eq!(blocks[0].form, Form::Javascript);
/// assert_eq!(blocks[0].body, "root.textContent = 4;");
/// ```
pub fn scan(text: &str) -> Vec<Block> {
    if !text.contains('<') && !text.contains('`') && !text.contains('~') {
        return Vec::new();
    }
    let Scanner {
        mut fenced,
        unfenced,
        ..
    } = Scanner::run(text);
    fenced.extend(unfenced.into_blocks(text));
    fenced.sort_unstable_by_key(|block| block.span.start);
    for block in &mut fenced {
        if block.form == Form::Static && traits::has_macro(&block.body) {
            block.form = Form::Html;
        }
    }
    fenced
}

/// Whether the text ends inside a fence of any language, as a reply does that was cut off.
///
/// ```
/// assert!(ember_format::ends_inside_fence("```js\nroot.text"));
/// assert!(!ember_format::ends_inside_fence("```js\nroot.textContent = 4;\n```"));
/// ```
pub fn ends_inside_fence(text: &str) -> bool {
    Scanner::run(text).ends_inside_fence
}

/// Whether this would be a block in a fence that names no language.
pub(crate) fn is_markup(body: &str) -> bool {
    traits::bare_form(body, true).is_some()
}

/// Whether `markup` ends before the end tag of a script.
#[cfg(all(feature = "yaml", feature = "code"))]
pub(crate) fn ends_inside_script(markup: &str) -> bool {
    traits::Traits::of(markup).any(traits::Traits::OPEN_SCRIPT)
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    containers: Vec<Container>,
    /// The indent of the current line within its containers, and the offset after it.
    indent: usize,
    line_content: usize,
    in_paragraph: bool,
    /// Where the latest reasoning began.
    reasoning: usize,
    /// Bytes read in vain.
    wasted: usize,
    fenced: Vec<Block>,
    unfenced: unfenced::Groups,
    ends_inside_fence: bool,
}

impl<'a> Scanner<'a> {
    fn run(text: &'a str) -> Self {
        let mut scanner = Self {
            text,
            at: text.len() - text.trim_start_matches('\u{feff}').len(),
            containers: Vec::new(),
            indent: 0,
            line_content: 0,
            in_paragraph: false,
            reasoning: 0,
            wasted: 0,
            fenced: Vec::new(),
            unfenced: unfenced::Groups::default(),
            ends_inside_fence: false,
        };
        scanner.start_line();
        let bytes = text.as_bytes();
        while let Some(found) = bytes[scanner.at..]
            .iter()
            .position(|byte| matches!(byte, b'\n' | b'<' | b'`' | b'~' | b'\\'))
        {
            scanner.at += found;
            match bytes[scanner.at] {
                b'\n' => {
                    scanner.at += 1;
                    scanner.start_line();
                }
                b'<' => scanner.angle_bracket(),
                b'\\' => {
                    scanner.at += 1 + usize::from(matches!(
                        bytes.get(scanner.at + 1),
                        Some(b'<' | b'`' | b'\\')
                    ))
                }
                _ => scanner.marker(),
            }
            if scanner.wasted > scanner.allowance() * 2 {
                break;
            }
        }
        scanner
    }

    /// Past this, unfenced markup is no longer looked for; past twice this, nothing is.
    fn allowance(&self) -> usize {
        self.text.len().saturating_mul(8).saturating_add(1 << 20)
    }

    fn resume(&mut self, at: usize, read: usize) {
        self.wasted += read.saturating_sub(at);
        self.at = at;
    }

    fn start_line(&mut self) {
        let text = self.text;
        let line_start = self.at;
        let mut cursor = Cursor::new(text, line_start);
        let mut depth = cursor.follow(&self.containers);
        while let Some(container) = cursor.open(depth) {
            self.containers.truncate(depth);
            self.containers.push(container);
            self.in_paragraph = false;
            depth += 1;
        }
        let mut content = cursor;
        self.indent = content.skip_blanks(usize::MAX);
        self.at = content.at;
        self.line_content = content.at;
        let rest = &text[self.at..];
        let marker = starts_with_marker(rest);
        let lazy = self.in_paragraph && !content.at_line_end() && !marker && !rest.starts_with('<');
        if !lazy {
            self.containers.truncate(depth);
        }
        if marker
            && self.indent >= 4
            && !self.in_paragraph
            && !text[..line_start].trim_end().ends_with('>')
        {
            self.skip_indented_code();
        } else {
            self.in_paragraph = !content.at_line_end();
        }
    }

    /// Passes a fence that is shown by indenting it.
    fn skip_indented_code(&mut self) {
        loop {
            self.at = line_end(self.text, self.at);
            if self.at == self.text.len() {
                return;
            }
            let mut cursor = Cursor::new(self.text, self.at + 1);
            if cursor.follow(&self.containers) < self.containers.len()
                || cursor.skip_blanks(4) < 4 && !cursor.at_line_end()
            {
                return;
            }
            self.at += 1;
        }
    }

    fn marker(&mut self) {
        let (text, start) = (self.text, self.at);
        let past_run = start + run_length(text, start);
        let mut read = past_run;
        if past_run - start >= 3 {
            read = line_end(text, start);
            if let Some(opener) = Opener::at(text, start, start != self.line_content) {
                let indent = if start == self.line_content {
                    self.indent
                } else {
                    0
                };
                let ending;
                (ending, read) = opener.close(text, &self.containers, indent);
                if let Some(ending) = ending {
                    self.resume(ending.marker.end, read);
                    return self.fence(&opener, ending, indent);
                }
            }
        }
        match (text.as_bytes()[start] == b'`').then(|| code_span(text, start)) {
            Some(Ok(end)) => self.resume(end, read),
            Some(Err(searched)) => self.resume(past_run, read.max(searched)),
            None => self.resume(past_run, read),
        }
    }

    fn fence(&mut self, opener: &Opener, ending: Ending, indent: usize) {
        let text = self.text;
        let Ending {
            mut content_end,
            marker,
        } = ending;
        let closed = !marker.is_empty();
        self.in_paragraph = false;
        self.line_content = marker.end;
        self.indent = 0;
        self.unfenced.interrupt();
        self.ends_inside_fence = !closed && text[marker.end..].trim_start().is_empty();
        if !closed && text[..marker.end].ends_with('\n') {
            self.at -= 1;
        }
        if matches!(opener.language, Language::Markdown | Language::Other) {
            return;
        }
        // A canonical fence adds a bare line feed, so a carriage return before that is source.
        let crlf = text[..opener.content].ends_with("\r\n");
        if opener.language == Language::Ember && !crlf && text[content_end..].starts_with("\r\n") {
            content_end += 1;
        }
        let content = &text[opener.content..content_end];
        let mid_line = !text[..opener.content].ends_with('\n');
        let body = container::strip(content, &self.containers, indent, mid_line);
        let form = match opener.language {
            _ if closed && body.trim().is_empty() => None,
            Language::Javascript => Some(Form::Javascript),
            Language::Ember => Some(Form::Ember),
            Language::Html => traits::labelled_form(&body, closed),
            _ => traits::bare_form(&body, closed),
        };
        let Some(form) = form else { return };
        // Prefixes are taken only from the starts of lines, so the source's first line ends alike
        // in the body and in the text.
        let source = header::split(form, &body).source;
        let line = body[..source].matches('\n').count();
        let line_start = content.split_inclusive('\n').take(line).map(str::len).sum();
        let source_start = line_end(content, line_start) - (line_end(&body, source) - source);
        self.fenced.push(Block {
            span: opener.start..marker.end.max(content_end),
            source_span: opener.content + source_start..content_end,
            body,
            borrowed_styles: String::new(),
            form,
            closed,
            fence: Some(Fence {
                opener: opener.length,
                closer: marker.len(),
            }),
            prefix: container::prefix(&self.containers, indent),
            prose: Prose::default(),
        });
    }

    fn angle_bracket(&mut self) {
        let (text, start) = (self.text, self.at);
        match tag::token(text, start) {
            Token::Tag(tag) if tag.kind == Kind::Reasoning => self.reasoning(&tag),
            Token::Tag(tag) if tag.closing || self.wasted > self.allowance() => self.at = tag.end,
            Token::Tag(tag) => {
                let in_prose =
                    start != self.line_content && !text[..start].trim_end().ends_with('>');
                let (markup, read) = element::read(text, &tag, in_prose);
                self.resume(
                    markup.as_ref().map_or(tag.end, |markup| markup.span.end),
                    read,
                );
                if let Some(markup) = markup {
                    self.unfenced.add(text, markup, &self.containers);
                }
            }
            Token::Comment(Some(end)) => self.at = end,
            Token::Comment(None) if start == self.line_content => self.at = text.len(),
            Token::Cut(Kind::Script) => {
                let markup = element::Markup {
                    span: start..text.len(),
                    traits: traits::Traits::SCRIPT,
                    cut: true,
                };
                self.unfenced.add(text, markup, &self.containers);
                self.at = text.len();
            }
            Token::Comment(None) | Token::Cut(_) => self.resume(start + 1, text.len()),
            Token::Text(read) => self.resume(start + 1, read),
        }
    }

    fn reasoning(&mut self, tag: &Tag) {
        self.unfenced.interrupt();
        self.at = tag.end;
        if tag.closing {
            // The start tag was in the prompt, or an earlier end tag was only quoted.
            while self
                .fenced
                .pop_if(|block| block.span.start >= self.reasoning)
                .is_some()
            {}
            self.unfenced.forget_from(self.reasoning);
        } else if !tag.inside.ends_with('/') {
            self.reasoning = tag.start;
            self.at = tag.past_end_tag(self.text).unwrap_or(self.text.len());
        }
    }
}
