//! The words between the tags.

use super::token::Token;
use super::tokens::Tokens;

/// The pieces of text that markup shows, each with the name of the tag before it.
pub fn texts(markup: &str) -> impl Iterator<Item = (String, &str)> {
    let (mut tag, mut from) = (String::new(), 0);
    let tokens = Tokens::new(markup).map(Some).chain([None]);
    tokens.flat_map(move |token| {
        let range = token.as_ref().map_or(markup.len()..0, Token::range);
        let before = (
            tag.clone(),
            markup.get(from..range.start).unwrap_or_default(),
        );
        from = range.end;
        let mut title = None;
        match token {
            Some(Token::Start(start)) if start.name == "title" => {
                title = start.text.map(|it| ("title".into(), &markup[it]));
            }
            // A sign or a bold word in a heading does not end that.
            Some(Token::Start(start) | Token::End(start))
                if matches!(&*start.name, "b" | "i" | "span" | "strong" | "em") => {}
            Some(Token::Start(start)) => tag = start.name.into_owned(),
            _ => tag.clear(),
        }
        let pieces = [before].into_iter().chain(title);
        pieces.filter(|it| !it.1.trim().is_empty())
    })
}
