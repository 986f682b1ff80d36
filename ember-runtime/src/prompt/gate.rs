//! Takes a prompt through its stages, in one order, and then lets the host go on.
//!
//! The host builds a prompt in steps and waits only between them, so the stages are spread over
//! several checkpoints. Passes overlap: a listener that the gate waits for may ask the model.

use ember_policy::Permit;
use ember_text::Text;
use serde::Deserialize;
use serde_json::{Value, json};

use super::listeners::{self, ListenerRequest, Listeners};
use super::macros;
use super::protocol::{Checkpoint, GateQuery, GateReport, Passage, Prompt, PromptMaker};
use super::templates::{Phase, Templates};
use crate::kernel::{
    Call, Capability, Context, Declarations, Descriptor, Finished, Happening, Parsed,
};
use crate::protocol::{CallId, Millis, TaskId};
use crate::refusal::Refusal;
use crate::story::{has_own_rules, keeps_books};

/// The host says nothing of some prompts that it gives up, so nobody waits for one for longer.
const TURN_MS: Millis = 30_000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// The story's variables catch up with the chat.
    Update,
    /// The second model finishes what it is doing to them.
    Books,
    /// Apps get those variables, if any listens for this event.
    Refresh(&'static str),
    /// They hear of it, and do what they do about it.
    Event(&'static str),
    Templates,
    /// Apps say which of their injected texts count.
    Filters,
    /// The host has one place for the lore of a prompt, so one is put together at a time.
    Turn,
    Macros,
}

fn stages(prompt: &Prompt, at: &Checkpoint) -> Vec<Stage> {
    let event = |name| [Stage::Refresh(name), Stage::Event(name)];
    // The updater may be waiting for the very listener that asks.
    let is_aside = prompt.maker != PromptMaker::Host || prompt.generation == "quiet";
    let update = if is_aside { &[][..] } else { &[Stage::Update] };
    let books = if is_aside { &[][..] } else { &[Stage::Books] };
    // The reply that is being read may be about to go, which ends the wait for nothing.
    let replaces = matches!(&*prompt.generation, "regenerate" | "swipe");
    match at {
        Checkpoint::Started => event(listeners::STARTED).into(),
        Checkpoint::AfterCommands
            if matches!(
                prompt.maker,
                PromptMaker::Onlooker | PromptMaker::Bookkeeper
            ) =>
        {
            vec![Stage::Templates]
        }
        Checkpoint::AfterCommands => [
            update,
            if replaces { &[] } else { books },
            &event(listeners::AFTER_COMMANDS),
            &[Stage::Templates],
        ]
        .concat(),
        Checkpoint::MessageSent { .. } => {
            [update, &event(listeners::MESSAGE_SENT), &[Stage::Templates]].concat()
        }
        Checkpoint::Assembling if prompt.maker == PromptMaker::Bookkeeper => vec![Stage::Turn],
        Checkpoint::Assembling => [books, &[Stage::Filters, Stage::Turn]].concat(),
        Checkpoint::LoreLoaded | Checkpoint::Scanned { .. } => vec![Stage::Templates],
        Checkpoint::Built { .. } => vec![Stage::Macros],
    }
}

#[derive(Default)]
pub struct Gate {
    passes: Vec<Pass>,
    /// The prompts that are being put together, each with the time at which it is given up.
    turns: Vec<(Prompt, Millis)>,
    listeners: Listeners,
    templates: Templates,
}

/// A prompt at one checkpoint.
struct Pass {
    number: u32,
    prompt: Prompt,
    at: Checkpoint,
    may_have_templates: bool,
    stages: std::vec::IntoIter<Stage>,
    wait: Option<Wait>,
    passage: Passage,
}

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    Task(TaskId),
    Books,
    Frames,
    Templates,
    Turn,
}

impl Capability for Gate {
    type Request = ListenerRequest;
    type Action = ListenerRequest;
    const CALLS: &[Descriptor] = &[listeners::HEED, listeners::DONE];
    const REPORTS: &[&str] = &["atGate", "promptAbandoned", "templatesWanted"];

    fn declare(types: &mut Declarations) {
        types.request::<ListenerRequest>();
        types.report::<GateReport>();
        types.task::<GateQuery>();
        Templates::declare(types);
    }

    fn parse(
        &self,
        _: Call,
        request: ListenerRequest,
        _: &Context,
    ) -> Result<Parsed<ListenerRequest>, Refusal> {
        Ok(request.descriptor().plan(request, Text::default()).into())
    }

    fn perform(
        &mut self,
        call: CallId,
        permit: Permit,
        request: ListenerRequest,
        cx: &mut Context,
    ) -> Result<(), Refusal> {
        self.listeners.take(cx.app(permit.app())?, request);
        cx.resolve(call, ());
        Ok(())
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        match GateReport::deserialize(report) {
            Ok(GateReport::AtGate {
                pass,
                prompt,
                at,
                may_have_templates,
            }) => self.passes.push(Pass {
                number: pass,
                stages: stages(&prompt, &at).into_iter(),
                prompt,
                at,
                may_have_templates,
                wait: None,
                passage: Passage::default(),
            }),
            Ok(GateReport::PromptAbandoned { number }) => self.end_turn(number),
            Ok(GateReport::TemplatesWanted) => self.templates.list(cx),
            Err(_) => {}
        }
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        let wait = Some(Wait::Task(finished.task));
        match self.passes.iter_mut().find(|it| it.wait == wait) {
            Some(pass) => pass.wait = None,
            None => self.templates.finished(finished, cx),
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        self.listeners.observe(happening);
        self.templates.observe(happening, cx);
    }

    fn settle(&mut self, cx: &mut Context) {
        self.turns.retain(|it| it.1 > cx.now());
        // One pass can end the wait of another.
        while self.advance(cx) {}
        let waits = |it: &Pass| {
            it.wait == Some(Wait::Books) || it.stages.as_slice().contains(&Stage::Books)
        };
        if let Some(story) = cx.story() {
            story.bookkeeping.is_awaited = self.passes.iter().any(waits);
        }
    }

    fn deadline(&self) -> Option<Millis> {
        let is_awaited = self.passes.iter().any(|it| it.wait == Some(Wait::Turn));
        let turns = self.turns.iter().map(|it| it.1).filter(|_| is_awaited);
        turns.chain(self.listeners.deadline()).min()
    }
}

impl Gate {
    /// Takes each pass one step on, and returns whether any has moved.
    fn advance(&mut self, cx: &mut Context) -> bool {
        let heard = self.listeners.take_ended(cx);
        let mut evaluated = self.templates.take_ended(cx);
        let mut has_moved = false;
        for mut pass in std::mem::take(&mut self.passes) {
            if let Some((_, passage)) = evaluated.extract_if(.., |it| it.0 == pass.number).next() {
                (pass.passage, pass.wait) = (passage, None);
            }
            if heard.contains(&pass.number)
                || pass.wait == Some(Wait::Books) && have_books_closed(cx)
                || pass.wait == Some(Wait::Turn) && self.take_turn(&pass.prompt, cx)
            {
                pass.wait = None;
            }
            if pass.wait.is_none() {
                has_moved = true;
                let Some(stage) = pass.stages.next() else {
                    let (pass, passage) = (pass.number, pass.passage);
                    cx.query(GateQuery::OpenGate { pass, passage });
                    continue;
                };
                pass.wait = self.begin(stage, &mut pass, cx);
            }
            self.passes.push(pass);
        }
        has_moved
    }

    /// Gives what the stage waits for, unless it is over.
    fn begin(&mut self, stage: Stage, pass: &mut Pass, cx: &mut Context) -> Option<Wait> {
        match stage {
            Stage::Update => Some(Wait::Task(cx.query(GateQuery::AwaitStory))),
            Stage::Books => {
                let lacks_rules = keeps_books(cx) && has_own_rules(cx);
                let is_last = matches!(pass.at, Checkpoint::Assembling);
                let bookkeeping = &mut cx.story()?.bookkeeping;
                if is_last && pass.prompt.tells_the_story() {
                    bookkeeping.begin_prompt(lacks_rules, !pass.prompt.starts_a_reply());
                }
                bookkeeping.is_busy.then_some(Wait::Books)
            }
            Stage::Refresh(name) => {
                (self.listeners.heed(name)).then(|| Wait::Task(cx.query(GateQuery::RefreshApps)))
            }
            Stage::Event(name) => {
                let arguments = match pass.at {
                    Checkpoint::MessageSent { index } => json!([index]),
                    _ => json!([pass.prompt.generation, {}, false]),
                };
                (self.listeners.ask(pass.number, name, arguments, cx)).then_some(Wait::Frames)
            }
            Stage::Filters => {
                let topic = listeners::FILTERS;
                (self.listeners.ask(pass.number, topic, json!([]), cx)).then_some(Wait::Frames)
            }
            Stage::Templates => {
                let phase = match &mut pass.at {
                    Checkpoint::LoreLoaded => Phase::BeforeScan,
                    Checkpoint::Scanned { triggered } => {
                        Phase::AfterScan(std::mem::take(triggered))
                    }
                    _ => Phase::CardFields,
                };
                let prompt = pass.prompt.clone();
                (self.templates)
                    .begin(pass.number, prompt, phase, pass.may_have_templates, cx)
                    .then_some(Wait::Templates)
            }
            Stage::Turn => Some(Wait::Turn),
            Stage::Macros => {
                if let Checkpoint::Built { texts, tables } = &pass.at {
                    pass.passage.texts = macros::fill_in(&pass.prompt, texts, tables, cx);
                }
                self.templates.built(&pass.prompt, cx);
                self.end_turn(pass.prompt.number);
                None
            }
        }
    }

    /// The host's prompts never wait for each other: an extension may ask for one within another.
    fn take_turn(&mut self, prompt: &Prompt, cx: &Context) -> bool {
        let is_hosts = |it: &Prompt| it.maker == PromptMaker::Host;
        let is_free = self
            .turns
            .iter()
            .all(|it| is_hosts(&it.0) && is_hosts(prompt));
        if is_free {
            self.turns.push((prompt.clone(), cx.now() + TURN_MS));
        }
        is_free
    }

    fn end_turn(&mut self, prompt: u32) {
        self.turns.retain(|it| it.0.number != prompt);
    }
}

/// Whether a prompt that has waited for the second model can go on.
fn have_books_closed(cx: &mut Context) -> bool {
    let Some(story) = cx.story() else { return true };
    if !story.bookkeeping.is_busy {
        story.forget_late_clicks();
    }
    !story.bookkeeping.is_busy
}
