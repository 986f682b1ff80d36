//! Brings the apps in line with the page.
//!
//! Several of the host's actions fire no event, so the page is the truth: an app exists exactly
//! while its token is there.

use std::collections::HashMap;
use std::rc::Rc;

use super::cards::Cards;
use super::still_pictures::static_view;
use super::tokens::Tokens;
use crate::chat::identity::avatar_of;
use crate::kernel::{App, FoundBlock, Happening, InMessage, Kernel, Owner, Placement, State};
use crate::protocol::{
    AppId, BlockView, ChatDelta, Effect, MessageView, PageView, SlotId, SlotView,
};
use crate::story::Shift;

pub struct Messages {
    own_host: String,
    slots: HashMap<SlotId, Slot>,
    /// A block of the open chat has been in the page.
    has_drawn: bool,
}

struct Slot {
    /// The revision of its message that this element was drawn from.
    revision: u32,
    /// Its message was streaming. Each new text then keeps the elements whose blocks are the same.
    is_streamed: bool,
    content: Content,
}

enum Content {
    Nothing,
    Outdated,
    /// The block is held so that its token stays known.
    Static {
        _block: Rc<FoundBlock>,
        external_media: bool,
    },
    App(AppId),
}

/// A change in any of these makes it another app: its stamp, revision, ordinal and block.
type AppKey = (String, u32, usize, *const FoundBlock);

/// A message with slots, and what the mirror knows of it.
struct Drawn {
    index: usize,
    revision: u32,
    hidden: bool,
    streaming: bool,
    /// One with apps has a stamp.
    stamp: Option<String>,
    slots: Vec<SlotView>,
}

impl Drawn {
    fn of(view: MessageView, state: &mut State, tokens: &Tokens) -> Option<Self> {
        let story = &mut state.chats.open.as_mut()?.story;
        let is_app = |it: &SlotView| tokens.get(&it.token).is_some_and(|it| it.is_app());
        let stamp = (view.slots.iter().any(is_app)).then(|| story.stamp(view.index));
        let message = story.mirror.messages().get(view.index)?;
        Some(Self {
            index: view.index,
            revision: message.revision,
            hidden: message.hidden,
            streaming: view.streaming,
            stamp: stamp.flatten(),
            slots: view.slots,
        })
    }
}

/// One look at the page.
struct Pass<'a> {
    state: &'a mut State,
    tokens: &'a Tokens,
    cards: &'a Cards,
    external_media: bool,
    earlier_slots: HashMap<SlotId, Slot>,
    unclaimed: HashMap<AppKey, AppId>,
}

impl Messages {
    pub fn new(own_host: String) -> Self {
        Self {
            own_host,
            slots: HashMap::new(),
            has_drawn: false,
        }
    }

    pub fn forget_chat(&mut self) {
        self.slots.clear();
        self.has_drawn = false;
    }

    pub fn reconcile(
        &mut self,
        page: PageView,
        kernel: &mut Kernel,
        tokens: &mut Tokens,
        cards: &Cards,
    ) {
        let Some(moved) = read_chat(page.chat, kernel) else {
            return;
        };
        let state = &mut kernel.state;
        state.external_media = page.external_media;
        let messages: Vec<_> = (page.messages.into_iter())
            .filter_map(|it| Drawn::of(it, state, tokens))
            .collect();
        let key = |it: &App| {
            (
                it.owner.stamp().to_owned(),
                it.owner.revision(),
                it.owner.ordinal(),
                Rc::as_ptr(&it.found),
            )
        };
        let (ended, kept): (Vec<_>, Vec<_>) = (state.apps().filter(|it| it.is_in_message()))
            .partition(|it| moved.iter().any(|stamp| stamp == it.owner.stamp()));
        let mut ended: Vec<_> = ended.into_iter().map(|it| it.id).collect();
        let mut pass = Pass {
            unclaimed: kept.into_iter().map(|it| (key(it), it.id)).collect(),
            earlier_slots: std::mem::take(&mut self.slots),
            external_media: page.external_media,
            state,
            tokens,
            cards,
        };
        let holders = pass.state.apps().filter(|it| it.holds_message);
        let held: Vec<_> = holders.map(App::slot).collect();
        for message in &messages {
            match message.slots.iter().any(|it| held.contains(&it.id)) {
                true => self.hold_message(message, &mut pass),
                false => self.reconcile_message(message, &mut pass),
            }
        }
        ended.extend(pass.unclaimed.into_values());
        drop(pass.earlier_slots);
        state.end(ended);
        for slots in [&mut state.near, &mut state.in_view] {
            slots.retain(|it| self.slots.contains_key(it));
        }
        tokens.forget_unused(state.now);
        state.announce(Happening::PageChanged);

        // A chat opens at its end, so an app that has the last message to itself can start while
        // the host still lays out the page.
        if !self.slots.is_empty() && !std::mem::replace(&mut self.has_drawn, true) {
            let length = state.chats.open.as_ref().map(|it| it.story.mirror.length());
            let newest = messages
                .last()
                .filter(|it| Some(it.index + 1) == length && it.slots.len() == 1);
            state
                .near
                .extend(newest.and_then(|it| it.slots.last()).map(|it| it.id));
        }
    }

    /// An app has changed this message, and all its blocks go on as they were.
    fn hold_message(&mut self, message: &Drawn, pass: &mut Pass) {
        for view in &message.slots {
            self.slots.extend(pass.earlier_slots.remove_entry(&view.id));
            if let Some(id) = pass.state.app_in_slot(view.id) {
                pass.unclaimed.retain(|_, it| *it != id);
                pass.state.place(id, view.id, |owner| {
                    (owner.index, owner.revision) = (message.index, message.revision);
                    owner.hidden = message.hidden;
                });
            }
        }
    }

    fn reconcile_message(&mut self, message: &Drawn, pass: &mut Pass) {
        let (mut must_redraw, mut ordinal) = (false, 0);
        for view in message
            .slots
            .iter()
            .filter(|it| pass.tokens.is_ours(&it.token))
        {
            let mut slot = pass.earlier_slots.remove(&view.id).unwrap_or(Slot {
                revision: message.revision,
                is_streamed: false,
                content: Content::Nothing,
            });
            let was_streamed = std::mem::replace(&mut slot.is_streamed, message.streaming);
            if was_streamed || message.streaming {
                slot.revision = message.revision;
            }
            let is_current = slot.revision == message.revision;
            let stamp = message.stamp.clone();
            let external_media = pass.external_media;
            let mut show = |view_of_block| {
                pass.state.effects.push(Effect::Show {
                    slot: view.id,
                    view: view_of_block,
                })
            };
            match (pass.tokens.get(&view.token).filter(|_| is_current), stamp) {
                (Some(found), _) if !found.is_app() => {
                    if !matches!(slot.content, Content::Static { external_media: it, .. } if it == external_media)
                    {
                        show(static_view(found, &self.sanitizer_options(external_media)));
                        slot.content = Content::Static {
                            _block: found.clone(),
                            external_media,
                        };
                    }
                }
                (Some(found), Some(stamp)) => {
                    let known = match slot.content {
                        Content::App(id) if was_streamed => {
                            let is_it = |key: &AppKey, it: &mut AppId| *it == id && key.0 == stamp;
                            pass.unclaimed.extract_if(is_it).next().map(|it| it.1)
                        }
                        _ => {
                            let key = (stamp.clone(), message.revision, ordinal, Rc::as_ptr(found));
                            pass.unclaimed.remove(&key)
                        }
                    };
                    let owner = InMessage {
                        stamp,
                        ..InMessage::default()
                    };
                    let id = known.unwrap_or_else(|| {
                        begin(pass.state, pass.cards, owner, message.index, view.id, found)
                    });
                    pass.state.place(id, view.id, |owner| {
                        (owner.index, owner.hidden) = (message.index, message.hidden);
                        (owner.revision, owner.ordinal) = (message.revision, ordinal);
                        owner.is_streaming = message.streaming;
                    });
                    slot.content = Content::App(id);
                    ordinal += 1;
                }
                // The text has changed under this element, or the token is one we have forgotten.
                _ => {
                    must_redraw |= !message.streaming;
                    if !matches!(
                        std::mem::replace(&mut slot.content, Content::Outdated),
                        Content::Outdated
                    ) {
                        show(BlockView::Pending);
                    }
                }
            }
            self.slots.insert(view.id, slot);
        }
        if must_redraw {
            pass.state.effects.push(Effect::Redraw {
                message: message.index,
            });
        }
    }

    pub fn sanitizer_options(&self, external_media: bool) -> ember_sanitize::Options {
        ember_sanitize::Options {
            external_media,
            own_host: self.own_host.clone(),
        }
    }
}

/// Gives the stamps of the messages that were moved, whose answers are forgotten.
fn read_chat(delta: ChatDelta, kernel: &mut Kernel) -> Option<Vec<String>> {
    let state = &mut kernel.state;
    let chat = state.chats.open.as_mut()?;
    let Shift { moved, deleted } = chat.story.take(delta, &chat.store);
    let (length, key) = (chat.story.mirror.length(), chat.key.clone());
    state.place_cards(length.saturating_sub(1));
    if !deleted.is_empty() {
        state.announce(Happening::SwipesDeleted(deleted));
    }
    if !moved.is_empty() {
        kernel.change_grants(|grants| {
            grants
                .decisions
                .retain(|it| it.chat != key || !moved.contains(&it.message))
        });
    }
    Some(moved)
}

fn begin(
    state: &mut State,
    cards: &Cards,
    mut owner: InMessage,
    index: usize,
    slot: SlotId,
    found: &Rc<FoundBlock>,
) -> AppId {
    if let Some(chat) = &state.chats.open {
        (owner.chat, owner.chat_identity) = (chat.key.clone(), chat.identity.clone());
        owner.from_character = !chat.story.mirror.is_user(index);
    }
    let avatar = avatar_of(&owner.chat);
    let character = cards.names().find(|it| Some(&it.avatar) == avatar.as_ref());
    owner.character_created = character.map(|it| it.created);
    owner.lorebooks = cards.names().filter_map(|it| it.lorebook.clone()).collect();
    // Format 1 filed an answer under the digest, which changes when inference does.
    let is_here =
        |it: &&mut ember_policy::Decision| it.message == owner.stamp && it.chat == owner.chat;
    for decision in state
        .grants
        .decisions
        .iter_mut()
        .filter(|it| it.digested_with.is_some())
        .filter(is_here)
    {
        if let (Ok(code), Some(permissions)) = (found.code(), &decision.digested_with)
            && code.artifact.inferred()
            && code.digest_with_permissions(permissions) == decision.source
        {
            (decision.source, decision.digested_with) = (code.source_key(), None);
        }
    }
    let owner = match cards.origin_of(found) {
        Some(origin) => origin.owner(owner),
        None => Owner::Message(owner),
    };
    state.begin(owner, Placement::Inline(slot), found.clone())
}
