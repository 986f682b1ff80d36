//! One running app and one capability, without messages, settings or any other capability.

use std::rc::Rc;

use serde_json::{Value, json};

use super::app::Placement;
use super::block::FoundBlock;
use super::capability::Capability;
use super::owner::{InMessage, Owner};
use super::registry::{Registrar, Registry};
use super::run::Kernel;
use super::state::State;
use crate::protocol::{Choice, Effect, Input, OpenedChat, Options};

pub struct Bench {
    kernel: Kernel,
    number: u32,
}

impl Bench {
    /// The app declares these permissions, and is allowed whatever it asks for.
    pub fn new<C: Capability>(permissions: &str) -> Self {
        let mut registry = Registry::default();
        registry.add::<C>();
        let state = State::new("tavern.example.org", "page".into(), Options::default());
        let mut kernel = Kernel::new(state, registry, Vec::new(), Vec::new());
        kernel.isolated = true;
        kernel.open_chat(OpenedChat::default());
        let text = format!(
            "```ember\nversion: 2\nruntime: javascript\npermissions: [{permissions}]\n---\nf();\n```"
        );
        let found = FoundBlock::new(ember_format::scan(&text).remove(0), 1, false);
        let chat = kernel.state.chats.open.as_ref().unwrap().key.clone();
        kernel.state.begin(
            Owner::Message(InMessage {
                chat,
                ..InMessage::default()
            }),
            Placement::Inline(1),
            Rc::new(found),
        );
        kernel.state.near.insert(1);
        kernel.settle();
        Self { kernel, number: 0 }
    }

    /// Makes a call after a click, and gives what follows from it as JSON.
    pub fn call(&mut self, request: Value) -> Vec<Value> {
        self.kernel.state.effects.clear();
        self.number += 1;
        let frame = self
            .kernel
            .state
            .apps()
            .next()
            .and_then(|it| it.frame())
            .unwrap()
            .id;
        let input = Input {
            gesture: self.number,
            active: true,
        };
        self.kernel
            .receive_call(frame, input, self.number, &request.to_string(), 0);
        let consent = self
            .kernel
            .state
            .apps()
            .find_map(|it| it.dialogue.request.as_ref());
        if let Some(number) = consent.map(|it| it.shown.number) {
            self.kernel.answer(1, number, Choice::Allow);
        }
        self.kernel.settle();
        let outcome = |effect: &Effect| match effect {
            Effect::Act { work, .. } | Effect::Query { work, .. } => Some(work.clone()),
            Effect::Resolve { json, .. } => serde_json::from_str(json).ok(),
            Effect::Reject { message, .. } => Some(json!(message)),
            _ => None,
        };
        self.kernel
            .state
            .effects
            .iter()
            .filter_map(outcome)
            .collect()
    }
}
