//! Which facts each app may read, and keeping its frame supplied with them.
//!
//! Only what some running app may read is asked of the extension, so the length of a chat costs
//! nothing until an app is allowed to read all of it.

use std::borrow::Cow;

use ember_format::{Permission, Runtime};
use ember_page::macros;
use ember_policy::{Grants, Need, Verdict};
use indexmap::IndexMap;
use serde_json::Value;

use crate::Engine;
use crate::limits;
use crate::protocol::{Effect, Fact, FrameId, HelperTask, News, Outline, Part, PartKind, Snapshot};
use crate::session::{Session, SessionId};
use crate::text::short_hash;

#[derive(Default)]
pub(super) struct Story {
    viewers: Vec<Viewer>,
    /// What the latest `Follow` was worked out from.
    plan: Vec<Access>,
    asked: u32,
    answered: u32,
    outline: Outline,
    facts: IndexMap<Part, Known>,
    /// Counts the reports, so that a frame is sent only what changed since it was last told.
    clock: u32,
    written: bool,
    events: Vec<(String, Option<u32>)>,
}

struct Known {
    tag: u32,
    json: String,
    changed: u32,
}

/// An app that uses the interface, and is running or about to.
struct Viewer {
    session: SessionId,
    frame: Option<FrameId>,
    /// It starts after the answer to this `Follow`, so never with an old snapshot.
    due: u32,
    /// What its last snapshot covered, and when that was.
    told: Option<(Access, u32)>,
    outline: Outline,
    /// A hash of its source as the variable macros last made it.
    expanded: Option<String>,
}

/// What one app may read, in a chat of this shape.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Access {
    own: usize,
    length: usize,
    latest: usize,
    messages: bool,
    variables: bool,
    read_only: bool,
}

impl Access {
    fn of(session: &Session, grants: &Grants, outline: &Outline) -> Self {
        let (subject, write) = (session.subject(), Permission::VariablesWrite);
        let writing = grants.authorize(subject, Need::Permission(write));
        Self {
            own: session.index,
            length: outline.length,
            latest: outline.latest,
            messages: grants.allows(subject, Permission::ChatRead),
            variables: grants.allows(subject, Permission::VariablesRead),
            read_only: matches!(writing, Verdict::Denied(_)),
        }
    }

    fn free_messages(&self) -> [usize; 3] {
        [self.own, self.latest, self.length.saturating_sub(1)]
    }

    fn covers(&self, Part { of, index }: Part) -> bool {
        let shortly_before = |it: usize| index <= it && it - index < limits::VARIABLE_MESSAGES;
        match of {
            PartKind::Text => index == self.own || self.messages,
            PartKind::Swipes => index == self.own,
            PartKind::Message if self.free_messages().contains(&index) => true,
            PartKind::Message => {
                self.variables
                    && (index == 0 || self.free_messages().into_iter().any(shortly_before))
            }
            PartKind::Chat | PartKind::Character | PartKind::Global => self.variables && index == 0,
        }
    }
}

impl Story {
    pub fn see(&mut self, number: u32, outline: Outline, facts: Vec<Fact>, written: bool) {
        self.clock += 1;
        (self.answered, self.outline, self.written) = (number, outline, written);
        let mut before = std::mem::take(&mut self.facts);
        for Fact { part, tag, json } in facts {
            let changed = self.clock;
            let fresh = json.map(|json| Known { tag, json, changed });
            if let Some(known) = fresh.or_else(|| before.swap_remove(&part)) {
                self.facts.insert(part, known);
            }
        }
    }

    pub fn hear(&mut self, name: String, argument: Option<u32>) {
        self.events.push((name, argument));
    }

    /// The host may be ahead of the page, with another message where this one was.
    fn is_current_for(&self, session: &Session) -> bool {
        let own = self.facts.get(&Part {
            of: PartKind::Text,
            index: session.index,
        });
        self.answered == self.asked && own.is_some_and(|it| it.tag == session.key.revision)
    }

    fn follow(&mut self, plan: Vec<Access>) -> HelperTask {
        use PartKind::*;
        let end = plan.iter().map(|it| it.length.max(it.own + 1)).max();
        let mut parts = Vec::new();
        for index in 0..end.unwrap_or(0) {
            let all = [Text, Message, Swipes, Chat, Character, Global].map(|of| Part { of, index });
            parts.extend((all.iter()).filter(|&&part| plan.iter().any(|it| it.covers(part))));
        }
        let often = plan.iter().flat_map(Access::free_messages).collect();
        self.plan = plan;
        self.asked += 1;
        HelperTask::Follow {
            number: self.asked,
            parts,
            often,
        }
    }

    /// `None` when the viewer knows all of it.
    fn snapshot(&mut self, at: usize, access: Access) -> Option<Snapshot> {
        let viewer = &mut self.viewers[at];
        let told = viewer.told.replace((access, self.clock));
        if told == viewer.told {
            return None;
        }
        let mut facts = Vec::new();
        for (&part, known) in self.facts.iter().filter(|(part, _)| access.covers(**part)) {
            let knows = told.is_some_and(|(then, at)| then.covers(part) && known.changed <= at);
            facts.push(Fact {
                part,
                tag: known.tag,
                json: (!knows).then(|| known.json.clone()),
            });
        }
        let outline = self.outline.clone();
        let same = told.is_some_and(|(then, _)| then == access) && viewer.outline == outline;
        if same && facts.iter().all(|it| it.json.is_none()) {
            return None;
        }
        viewer.outline = outline.clone();
        Some(Snapshot {
            own: access.own,
            macros: vec![
                ("user".into(), outline.user.clone()),
                ("char".into(), outline.character.clone()),
                ("lastmessageid".into(), outline.last.to_string()),
                ("newline".into(), "\n".into()),
            ],
            outline,
            facts,
            read_only: access.read_only,
            written: self.written,
        })
    }

    /// A value that the app may not read is null, like one that is not there.
    fn expand<'a>(&self, access: Access, runtime: Runtime, source: &'a str) -> Cow<'a, str> {
        let mut tables: [Option<Value>; 4] = Default::default();
        let mut room = limits::MACRO_VALUES;
        macros::expand(runtime, source, &mut |found| {
            let (slot, of, index) = match found.scope.name() {
                "message" => (0, PartKind::Message, access.own),
                "chat" => (1, PartKind::Chat, 0),
                "character" => (2, PartKind::Character, 0),
                "global" => (3, PartKind::Global, 0),
                scope => return format!("({scope} variables are not available in Ember)").into(),
            };
            let part = Part { of, index };
            let table = tables[slot].get_or_insert_with(|| {
                let known = self.facts.get(&part).filter(|_| access.covers(part));
                let table = known.and_then(|it| serde_json::from_str(&it.json).ok());
                table.unwrap_or_default()
            });
            if room > 0 {
                room = room.saturating_sub(found.look_up(table).to_string().len());
            }
            match room {
                0 => "(Ember: this app's macros give too much text)".into(),
                _ => found.look_up(table),
            }
        })
    }
}

impl Engine {
    /// Whether the app's first snapshot can be made. If not, the facts for it are on their way.
    pub(crate) fn has_snapshot(&mut self, id: SessionId) -> bool {
        let story = &mut self.helper.story;
        let mut viewers = story.viewers.iter();
        let Some(viewer) = viewers.find(|it| it.session == id && it.frame.is_none()) else {
            story.viewers.push(Viewer {
                session: id,
                frame: None,
                due: story.asked + 1,
                told: None,
                outline: Outline::default(),
                expanded: None,
            });
            return false;
        };
        let session = &self.sessions[&id];
        let access = Access::of(session, &self.settings.grants, &story.outline);
        viewer.due <= story.answered
            && story.plan.contains(&access)
            && story.is_current_for(session)
    }

    /// The snapshot that the app starts with, and its source if macros have changed that.
    pub(crate) fn first_snapshot(
        &mut self,
        id: SessionId,
        frame: FrameId,
    ) -> Option<(Snapshot, Option<String>)> {
        let (story, session) = (&mut self.helper.story, self.sessions.get(&id)?);
        let mut viewers = story.viewers.iter();
        let at = viewers.position(|it| it.session == id && it.frame.is_none())?;
        let access = Access::of(session, &self.settings.grants, &story.outline);
        let artifact = &session.found.parsed().ok()?.artifact;
        let source =
            match story.expand(access, artifact.manifest().runtime, &artifact.page_source()) {
                Cow::Owned(source) => Some(source),
                Cow::Borrowed(_) => None,
            };
        story.viewers[at].frame = Some(frame);
        story.viewers[at].expanded = source.as_ref().map(|it| short_hash(&[it]));
        Some((story.snapshot(at, access)?, source))
    }

    /// The pictures for the avatar classes that the app's source names.
    pub(crate) fn avatars(&self, id: SessionId) -> Vec<Effect> {
        let session = &self.sessions[&id];
        let source = session.found.block.source();
        let pictures = [
            (true, ["user_avatar", "user-avatar"]),
            (false, ["char_avatar", "char-avatar"]),
        ];
        let mut effects = Vec::new();
        for (user, classes) in pictures {
            if let Some(frame) = &session.frame
                && classes.iter().any(|class| source.contains(class))
            {
                let (frame, message) = (frame.id, session.index);
                let task = HelperTask::Avatar {
                    frame,
                    message,
                    user,
                };
                effects.push(Effect::Helper { task });
            }
        }
        effects
    }

    /// The size of the table with this tag, if the app may read it.
    pub(super) fn readable_table(&self, id: SessionId, of: PartKind, tag: u32) -> Option<usize> {
        let story = &self.helper.story;
        let access = Access::of(&self.sessions[&id], &self.settings.grants, &story.outline);
        let mut facts = story.facts.iter();
        let found =
            facts.find(|&(&part, it)| part.of == of && it.tag == tag && access.covers(part));
        found.map(|(_, known)| known.json.len())
    }

    /// Tells each frame what has changed for it. It runs before frames are settled.
    pub(crate) fn tell_viewers(&mut self) {
        self.follow_story();
        let story = &mut self.helper.story;
        if story.answered != story.asked {
            return;
        }
        let events = std::mem::take(&mut story.events);
        let mut outdated = Vec::new();
        for at in 0..story.viewers.len() {
            let Viewer {
                session: id, frame, ..
            } = story.viewers[at];
            let (session, access) = (&self.sessions[&id], story.plan[at]);
            let Some(frame) = frame.filter(|_| story.is_current_for(session)) else {
                continue;
            };
            if let Some(snapshot) = story.snapshot(at, access) {
                // Macros are part of the source, so new values need a new start. That must not
                // undo what the user did in the app, or answer the app's own write.
                if let Some(before) = &story.viewers[at].expanded
                    && let Ok(parsed) = session.found.parsed()
                    && session.touched.is_none()
                    && !story.written
                {
                    let (runtime, source) = (
                        parsed.artifact.manifest().runtime,
                        &parsed.artifact.page_source(),
                    );
                    if short_hash(&[&story.expand(access, runtime, source)]) != *before {
                        outdated.push(id);
                    }
                }
                let news = News::Snapshot {
                    snapshot: Box::new(snapshot),
                };
                self.effects.push(Effect::Tell { frame, news });
            }
            for (name, argument) in events.iter().cloned() {
                let news = News::Heard { name, argument };
                self.effects.push(Effect::Tell { frame, news });
            }
        }
        for id in outdated {
            self.restart(id);
        }
    }

    /// Asks for other facts if the apps, their places or their permissions have changed.
    pub(crate) fn follow_story(&mut self) {
        let story = &mut self.helper.story;
        story.viewers.retain(|viewer| {
            self.sessions.get(&viewer.session).is_some_and(|session| {
                let near = self.slots.get(&session.slot).is_some_and(|it| it.near);
                let waits = (near || session.eager) && !session.halted;
                session.frame.as_ref().map(|it| it.id) == viewer.frame
                    && (waits || viewer.frame.is_some())
            })
        });
        let access = |it: &Viewer| {
            Access::of(
                &self.sessions[&it.session],
                &self.settings.grants,
                &story.outline,
            )
        };
        let plan: Vec<_> = story.viewers.iter().map(access).collect();
        if plan != story.plan || story.viewers.iter().any(|it| it.due > story.asked) {
            let task = story.follow(plan);
            self.helper_task(task);
        }
    }
}
