//! Gives each app its outside files before it starts, and takes the user's word about them.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::rc::Rc;

use ember_analysis::{OutsideKind, OutsideUse};
use ember_page::{Absence, Outside, Part, Wanted, readable_address};
use ember_policy::{Need, Ruling};
use ember_text::text;
use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::{TS, TypeVisitor};

use super::copies::CopyQuery;
use super::downloads::{self, CodeQuery, CodeResponse};
use super::list::{Entry, ListQuery};
use super::store::Store;
use super::updates::Check;
use crate::kernel::{
    Capability, Context, Declarations, Finished, FoundBlock, Happening, Party, reading,
};
use crate::protocol::{
    AppId, Command, ConsentTopic, Inspection, LogTopic, Millis, Note, OutsideInspection, OutsideRow,
};

/// How long a download runs before it is shown, and between two reports of it.
const PROGRESS_MS: Millis = 700;

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum OutsideReport {
    /// Another part of a file has arrived.
    CodeReceived { download: u32, bytes: u64 },
    /// The user pressed a button in the Inspector.
    OutsideCode { app: AppId, action: OutsideAction },
}

#[derive(Clone, Copy, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
enum OutsideAction {
    Check,
    Update,
    GoBack,
    /// Deletes the copies and the answer, so that the app asks again.
    Forget,
}

#[derive(Default)]
pub struct OutsideCode {
    store: Store,
    /// The addresses in the request that each app shows.
    asked: HashMap<AppId, Vec<String>>,
    /// The apps that wait for a download, and when they are next told how far it is.
    waiting: IndexSet<AppId>,
    progress_at: Option<Millis>,
    checks: HashMap<AppId, Check>,
}

impl Capability for OutsideCode {
    type Request = ();
    type Action = Infallible;
    const REPORTS: &[&str] = &["codeReceived", "outsideCode"];

    fn declare(types: &mut Declarations) {
        types.task::<CodeQuery>();
        types.task::<CopyQuery>();
        types.task::<ListQuery>();
        types.report::<OutsideReport>();
        types.visit::<CodeResponse>();
    }

    fn link(&mut self, id: AppId, cx: &mut Context) -> bool {
        let blocks = cx
            .party(id)
            .map(blocks_with_outside_code)
            .unwrap_or_default();
        if blocks.is_empty() {
            return true;
        }
        if !self.store.list.load(cx) || !self.is_answered(id, &blocks, cx) {
            return false;
        }
        let mut is_complete = true;
        for block in &blocks {
            let Some(own) = block.own_analysis() else {
                continue;
            };
            let mut supply = |wanted: Wanted| {
                let address = &wanted.named.address;
                match downloads::request(address, cx) {
                    Err(reason) => Some(Err(Absence::Failed(reason))),
                    Ok(_) if wanted.is_direct && self.store.is_open(address) => {
                        let reason = text!("it is kept once the app may contact its site");
                        Some(Err(Absence::Failed(reason)))
                    }
                    Ok(_) => self.store.supply(wanted, cx),
                }
            };
            match reading(block.fingerprint, || Outside::gather(own, &mut supply)) {
                Some(outside) => cx.link_outside_code(block, outside),
                None => is_complete = false,
            }
        }
        if !is_complete {
            self.waiting.insert(id);
        } else if self.waiting.shift_remove(&id) {
            report_arrival(id, cx);
        }
        is_complete
    }

    /// A card's review has no page, and is linked for all its blocks at once.
    fn prepare_review(&mut self, id: AppId, cx: &mut Context) -> bool {
        self.link(id, cx)
    }

    fn answered(&mut self, party: AppId, allowed: bool, cx: &mut Context) {
        let addresses = self.asked.remove(&party).unwrap_or_default();
        for address in &addresses {
            match allowed {
                true => self.store.agree(address),
                false => self.store.set(address, Some(Entry::Declined)),
            }
        }
        let text = match allowed {
            true => text!("allowed: outside code from {}", addresses.join(", ")),
            false => text!("denied: outside code from {}", addresses.join(", ")),
        };
        cx.record(party, LogTopic::Permission, text);
        // Other apps may have been asking for the same files.
        cx.withdraw_requests();
    }

    fn finished(&mut self, finished: Finished, cx: &mut Context) {
        self.store.finished(finished, cx);
    }

    fn report(&mut self, report: &Value, cx: &mut Context) {
        match OutsideReport::deserialize(report) {
            Ok(OutsideReport::CodeReceived { download, bytes }) => {
                self.store.downloads.received(download, bytes, cx);
            }
            Ok(OutsideReport::OutsideCode { app, action }) => self.act(app, action, cx),
            Err(_) => {}
        }
    }

    fn observe(&mut self, happening: &Happening, cx: &mut Context) {
        match *happening {
            Happening::Command(app, command) => self.try_again(app, command, cx),
            Happening::AppReset(app) => {
                self.asked.remove(&app);
                self.checks.remove(&app);
                self.waiting.shift_remove(&app);
            }
            _ => {}
        }
    }

    fn settle(&mut self, cx: &mut Context) {
        self.store.downloads.expire(cx);
        for check in self.checks.values_mut() {
            check.advance(&mut self.store, cx);
        }
        self.store.settle(cx);
        if self.waiting.is_empty() || self.store.downloads.is_idle() {
            self.progress_at = None;
            return;
        }
        let next = cx.now() + PROGRESS_MS;
        if *self.progress_at.get_or_insert(next) <= cx.now() {
            self.progress_at = Some(next);
            for &app in &self.waiting {
                cx.note(app, Some(self.store.downloads.progress()));
            }
        }
    }

    fn deadline(&self) -> Option<Millis> {
        let deadlines = [
            self.progress_at,
            self.store.downloads.deadline(),
            self.store.list.deadline(),
            self.store.copies.deadline(),
        ];
        deadlines.into_iter().flatten().min()
    }

    fn inspect(&self, id: AppId, inspection: &mut Inspection, cx: &Context) {
        let parts = parts_of(&whole_card(id, cx));
        let row = |(address, part): (&String, &Part)| OutsideRow {
            address: readable_address(address),
            bytes: part.file.as_ref().map_or(0, |it| it.bytes),
            hash: match self.store.list.get(address) {
                Some(Entry::Kept { hash, .. }) => Some(hash.clone()),
                _ => None,
            },
            problem: part
                .file
                .as_ref()
                .err()
                .map(|it| it.explain(address).into()),
        };
        inspection.outside = OutsideInspection {
            files: parts.iter().map(row).collect(),
            check: self.checks.get(&id).map(|it| it.state.clone()),
            can_go_back: parts.keys().any(|it| self.earlier(it).is_some()),
        };
    }
}

impl OutsideCode {
    /// Whether nothing is left to ask about. If something is, the user is asked.
    fn is_answered(&mut self, id: AppId, blocks: &[Rc<FoundBlock>], cx: &mut Context) -> bool {
        let Ok(app) = cx.party(id) else { return false };
        let uses = blocks.iter().filter_map(|it| it.own_analysis());
        let open: Vec<(&OutsideUse, String)> = (uses.flat_map(|it| &it.outside))
            .filter(|it| self.store.is_open(&it.address))
            .filter_map(|it| Some((it, cx.network_rules().origin(&it.address).ok()?)))
            .take(Outside::MAX_FILES)
            .collect();
        // A look is not worth holding an app back for. Its link asks for the site as it loads.
        let is_look = |it: &OutsideUse| it.kind == OutsideKind::Stylesheet && it.stand_in.is_none();
        if open.iter().all(|(it, _)| is_look(it)) {
            for (it, origin) in open {
                if cx.grants().ruling(app.subject(), &Need::Origin(origin)) == Ruling::Allowed {
                    self.store.agree(&it.address);
                }
            }
            self.asked.remove(&id);
            return true;
        }
        if !app.is_asking() {
            let (addresses, origins): (IndexSet<_>, IndexSet<_>) = open
                .into_iter()
                .map(|(it, origin)| (it.address.clone(), origin))
                .unzip();
            let about = ConsentTopic::OutsideCode {
                addresses: addresses.iter().map(|it| readable_address(it)).collect(),
                origins: Vec::from_iter(origins),
            };
            self.asked.insert(id, Vec::from_iter(addresses));
            cx.request(id, about);
        }
        false
    }

    /// Running an app again repeats its failed downloads. The user who does that, or who wants to
    /// change an answer, is asked again about what they declined.
    fn try_again(&mut self, app: AppId, command: Command, cx: &mut Context) {
        let mut changed = Vec::new();
        for (address, part) in parts(app, cx) {
            match (command, part.file) {
                (Command::Review | Command::Restart, Err(Absence::Declined)) => {
                    self.store.set(&address, None);
                }
                (Command::Restart, Err(_)) if self.store.list.get(&address).is_some() => {
                    self.store.agree(&address);
                }
                _ => continue,
            }
            changed.push(address);
        }
        restart_users(&changed, cx);
    }

    fn act(&mut self, app: AppId, action: OutsideAction, cx: &mut Context) {
        let blocks = whole_card(app, cx);
        let mut changed = Vec::from_iter(parts_of(&blocks).into_keys());
        match action {
            OutsideAction::Check => {
                self.checks.insert(app, Check::new(blocks));
                return;
            }
            OutsideAction::Update => {
                let check = self.checks.remove(&app);
                changed = check.map_or_else(Vec::new, |it| it.accept(&mut self.store, cx));
            }
            OutsideAction::GoBack => changed.retain(|address| {
                let earlier = None;
                let entry = self
                    .earlier(address)
                    .map(|hash| Entry::Kept { hash, earlier });
                entry.map(|it| self.store.set(address, Some(it))).is_some()
            }),
            OutsideAction::Forget => changed.iter().for_each(|it| self.store.set(it, None)),
        }
        restart_users(&changed, cx);
    }

    fn earlier(&self, address: &str) -> Option<String> {
        match self.store.list.get(address)? {
            Entry::Kept { earlier, .. } => earlier.clone(),
            _ => None,
        }
    }
}

fn blocks_with_outside_code(party: &dyn Party) -> Vec<Rc<FoundBlock>> {
    let blocks = party
        .blocks()
        .iter()
        .filter(|it| it.shows(|it| !it.outside.is_empty()));
    blocks.cloned().collect()
}

/// The blocks that have been given outside files: the app's or, for a part of a card, all the
/// card's. A script and its front end have to be updated together.
fn whole_card(id: AppId, cx: &Context) -> Vec<Rc<FoundBlock>> {
    let card = cx.party(id).ok().and_then(|it| it.card());
    let apps = (cx.parties()).filter(|it| it.id() == id || card.is_some() && it.card() == card);
    let mut digests = HashSet::new();
    (apps.flat_map(Party::blocks))
        .filter(|it| it.outside().is_some_and(|it| it.parts().next().is_some()))
        .filter(|&it| digests.insert(it.digest()))
        .cloned()
        .collect()
}

/// The outside files that the app last started with, by address.
fn parts(id: AppId, cx: &Context) -> IndexMap<String, Part> {
    parts_of(cx.party(id).into_iter().flat_map(Party::blocks))
}

fn parts_of<'a>(blocks: impl IntoIterator<Item = &'a Rc<FoundBlock>>) -> IndexMap<String, Part> {
    let outside = blocks.into_iter().flat_map(|it| it.outside());
    (outside.flat_map(Outside::parts))
        .map(|(address, part)| (address.into(), part.clone()))
        .collect()
}

fn restart_users(addresses: &[String], cx: &mut Context) {
    let uses_any = |id: &AppId| parts(*id, cx).keys().any(|it| addresses.contains(it));
    let users = Vec::from_iter(cx.parties().map(Party::id).filter(uses_any));
    users.into_iter().for_each(|id| cx.restart(id));
}

/// Takes the progress away, and logs what did not arrive.
fn report_arrival(id: AppId, cx: &mut Context) {
    let note = cx.party(id).ok().and_then(|it| it.dialogue().note.as_ref());
    if matches!(note, Some((Note::Downloading { .. }, _))) {
        cx.note(id, None);
    }
    for (address, part) in parts(id, cx) {
        if let Err(absence) = part.file {
            cx.record(id, LogTopic::Refusal, absence.explain(&address));
        }
    }
}
