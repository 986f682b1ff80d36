//! Works out what each card shows.

use ember_policy::Question;
use indexmap::IndexSet;

use crate::Engine;
use crate::asks::{Asking, Matter};
use crate::blocks::Found;
use crate::breadcrumb::reading;
use crate::protocol::{About, AppCard, Ask, Card, Effect, Trouble};
use crate::session::Session;

impl Engine {
    pub(crate) fn settle_cards(&mut self) {
        let mut sessions = std::mem::take(&mut self.sessions);
        for session in sessions
            .values_mut()
            .filter(|session| session.card_is_stale)
        {
            session.card_is_stale = false;
            let card = Card::App {
                app: Box::new(self.app_card(session)),
            };
            let Some(slot) = self.slots.get_mut(&session.slot) else {
                continue;
            };
            if slot.shown.as_ref() != Some(&card) {
                slot.shown = Some(card.clone());
                self.effects.push(Effect::Show {
                    slot: session.slot,
                    card,
                });
            }
        }
        self.sessions = sessions;
    }

    pub(crate) fn static_card(&self, found: &Found, external_media: bool) -> Card {
        let html = &found.block.body;
        if found.unreadable {
            let reason = "Ember met an internal error while reading this block".into();
            return Card::Code {
                reason,
                source: html.clone(),
            };
        }
        let options = ember_sanitize::Options {
            external_media,
            own_host: self.own_host.clone(),
        };
        match reading(found.fingerprint, || {
            ember_sanitize::sanitize(html, &options)
        }) {
            Ok(html) => Card::Static { html },
            Err(error) => Card::Code {
                reason: error.to_string(),
                source: html.to_owned(),
            },
        }
    }

    fn app_card(&self, session: &Session) -> AppCard {
        let running = self.settings.options.run_apps;
        let denied = session.opened && self.settings.grants.denied(session.subject()).is_some();
        let trouble = match &session.trouble {
            _ if !running => Some(Trouble::Stopped),
            None if session.height == Some(0) && session.ask.is_none() => {
                Some(Trouble::DrewNothing)
            }
            trouble => trouble.clone(),
        };
        let asks_first = session.frame.is_none() && session.ask.is_some();
        AppCard {
            title: Some(session)
                .filter(|it| it.opened)
                .and_then(|it| it.found.title()),
            staged: running && !session.halted && !asks_first,
            ask: session
                .ask
                .as_ref()
                .filter(|_| running)
                .map(|ask| self.ask_card(session, ask)),
            opened: session.opened,
            drew: session.height > Some(0) && session.frame.is_some(),
            denied,
            source: trouble.is_some().then(|| session.found.block.body.clone()),
            trouble,
        }
    }

    fn ask_card(&self, session: &Session, asking: &Asking) -> Ask {
        let about = match &asking.matter {
            Matter::Permissions(it) | Matter::BeforeStart(it) | Matter::Review(it) => {
                about(session, it)
            }
            Matter::OldMessage { text } => About::OldMessage { text: text.clone() },
            Matter::Download => {
                let (libraries, origins): (IndexSet<_>, IndexSet<_>) =
                    (self.files.to_download(session))
                        .filter_map(|it| {
                            Some((it.title.clone(), self.rules.origin(it.cdn.as_ref()?).ok()?))
                        })
                        .unzip();
                About::Download {
                    libraries: Vec::from_iter(libraries),
                    origins: Vec::from_iter(origins),
                }
            }
        };
        Ask {
            number: asking.number,
            after_click: asking.after_click,
            about,
        }
    }
}

fn about(session: &Session, question: &Question) -> About {
    let subject = session.subject();
    About::Permissions {
        permissions: question
            .permissions
            .iter()
            .map(|it| it.name().to_owned())
            .collect(),
        origins: question.origins.iter().cloned().collect(),
        could_leak: subject.reads_story
            && subject
                .permissions
                .contains(&ember_format::Permission::NetworkFetch),
        always: subject.from_character,
    }
}
