//! Asks frames something, and waits until each has replied, has gone or is late.

use super::context::Context;
use crate::protocol::{FrameId, GuestEvent, Millis};

/// Open inquiries, each about some `K`, with replies of type `R`.
pub struct Inquiries<K, R>(Vec<Inquiry<K, R>>);

struct Inquiry<K, R> {
    number: u32,
    about: K,
    silent: Vec<FrameId>,
    replies: Vec<R>,
    until: Option<Millis>,
}

impl<K, R> Default for Inquiries<K, R> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K, R> Inquiries<K, R> {
    /// Tells each frame the `event` for a fresh number, which its reply must quote. Without
    /// `patience`, they have for as long as they run.
    pub fn ask(
        &mut self,
        about: K,
        frames: Vec<FrameId>,
        patience: Option<Millis>,
        event: impl Fn(u32) -> GuestEvent,
        cx: &mut Context,
    ) -> u32 {
        let number = cx.fresh_number();
        frames.iter().for_each(|it| cx.tell(*it, event(number)));
        self.0.push(Inquiry {
            number,
            about,
            silent: frames,
            replies: Vec::new(),
            until: patience.map(|it| cx.now() + it),
        });
        number
    }

    /// A reply counts once, and only from a frame that was asked.
    pub fn reply(&mut self, frame: FrameId, number: u32, reply: R) {
        let mut open = self.0.iter_mut();
        if let Some(inquiry) = open.find(|it| it.number == number && it.silent.contains(&frame)) {
            inquiry.silent.retain(|it| *it != frame);
            inquiry.replies.push(reply);
        }
    }

    /// Those that are over, each with the replies that came, in the order of their arrival.
    pub fn take_ended(&mut self, cx: &Context) -> Vec<(K, Vec<R>)> {
        let has_ended = |it: &mut Inquiry<K, R>| {
            it.silent.retain(|frame| cx.is_running(*frame));
            it.silent.is_empty() || it.until.is_some_and(|until| until <= cx.now())
        };
        let ended = self.0.extract_if(.., has_ended);
        ended.map(|it| (it.about, it.replies)).collect()
    }

    /// What the open ones are about.
    pub fn iter(&self) -> impl Iterator<Item = &K> {
        self.0.iter().map(|it| &it.about)
    }

    /// For the capability's own `deadline`.
    pub fn deadline(&self) -> Option<Millis> {
        self.0.iter().filter_map(|it| it.until).min()
    }
}
