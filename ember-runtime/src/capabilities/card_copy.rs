//! Gives an app that uses Tavern Helper's interface a copy of its character's card.
//!
//! Any app may have what the reader sees of a card anyway. What the card tells the model, and its
//! code, go only to its own parts.

use std::convert::Infallible;

use crate::chat::identity::avatar_of;
use crate::kernel::{Capability, Context, Declarations};
use crate::protocol::{AppId, CardStart, FrameId, Start};

#[derive(Default)]
pub struct CardCopy;

impl Capability for CardCopy {
    type Request = ();
    type Action = Infallible;

    fn declare(_: &mut Declarations) {}

    fn start(
        &mut self,
        app: AppId,
        _: FrameId,
        start: &mut Start,
        cx: &mut Context,
    ) -> Option<String> {
        let app = (cx.app(app).ok()).filter(|it| it.found.shows(|it| it.tavern_helper))?;
        let own = app.owner.card().map(str::to_owned);
        let (reads, is_part) = (app.found.shows(|it| it.reads_card), own.is_some());
        let card = cx.card(&own.or_else(|| avatar_of(app.owner.chat()))?)?;
        start.card = Some(CardStart {
            avatar: card.avatar.clone(),
            name: card.name.clone(),
            lorebook: card.lorebook.clone(),
            has_regex_on: card.has_regex_on,
            greetings: card.greetings.iter().filter(|_| reads).cloned().collect(),
            credits: reads.then(|| card.credits.clone()),
            definition: (reads && is_part).then(|| card.definition.clone()),
            extensions: (reads && is_part).then(|| card.extensions.clone()),
        });
        None
    }
}
