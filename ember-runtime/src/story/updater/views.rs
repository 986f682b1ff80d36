//! Tells the extension what the replies in view have changed.
//!
//! Nothing is stored for this, and nothing is worked out for a reply that nobody looks at.

use std::collections::HashMap;

use ember_text::text;

use super::bookkeeper::Bookkeeper;
use super::changes_protocol::{
    BooksView, ChangeView, ChangesQuery, DifferenceView, Offer, TurnDetails, TurnView,
};
use super::desk::{Desk, Wait};
use super::tables::Tables;
use crate::kernel::Context;
use crate::protocol::MessageKey;
use crate::story::account::{Account, Entry};
use crate::story::costs::{SideCost, costs_at};
use crate::story::keeps_books;
use crate::story::seal::Line;
use crate::story::step::Books;
use crate::story::values::{Difference, Reader};

/// As many differences as one line can hold.
const BRIEF: usize = 8;

#[derive(Default)]
pub struct Views {
    offer: Offer,
    messages: Vec<MessageKey>,
    opened: Vec<MessageKey>,
    has_values: bool,
    shown: HashMap<MessageKey, Basis>,
    /// The changes that the open lines list.
    entries: HashMap<MessageKey, Vec<Entry>>,
    shown_values: Option<Line>,
}

/// All that a view is made from.
#[derive(PartialEq)]
struct Basis {
    lines: Vec<Option<Line>>,
    books: Option<BooksView>,
    /// While it is open: its requests, and what has been taken back.
    details: Option<(Vec<SideCost>, Vec<String>)>,
}

impl Views {
    /// `is_on` says whether the updater keeps this chat's variables. Returns whether that is news.
    pub fn offer(&mut self, is_on: bool, cx: &mut Context) -> bool {
        let offer = match () {
            () if !is_on => Offer::Nothing,
            () if cx.options().show_changes => Offer::Changes,
            () if keeps_books(cx) => Offer::Bookkeeping,
            () => Offer::Corrections,
        };
        let is_news = std::mem::replace(&mut self.offer, offer) != offer;
        if is_news {
            self.shown.clear();
            cx.query(ChangesQuery::OfferChanges { offer });
        }
        is_news
    }

    pub fn follow(&mut self, messages: Vec<MessageKey>, opened: Vec<MessageKey>, has_values: bool) {
        self.entries.retain(|key, _| opened.contains(key));
        (self.shown).retain(|key, it| it.details.is_none() || opened.contains(key));
        self.shown_values.take_if(|_| !has_values);
        (self.messages, self.opened, self.has_values) = (messages, opened, has_values);
    }

    pub fn entry(&self, id: &str) -> Option<&Entry> {
        self.entries.values().flatten().find(|it| it.id == id)
    }

    pub fn advance(
        &mut self,
        bookkeeper: &Bookkeeper,
        tables: &mut Tables,
        desk: &mut Desk,
    ) -> Result<(), Wait> {
        let mirror = &desk.story().mirror;
        let positions = (self.messages.iter()).filter_map(|it| Some((mirror.index_of(*it)?, *it)));
        let mut positions = Vec::from_iter(positions);
        // A fold goes forwards, so each starts from what the one before it has left.
        positions.sort_unstable();
        for (index, message) in positions {
            self.show_turn(index, message, bookkeeper, tables, desk)?;
        }
        if self.has_values
            && let Some((stamp, line)) = tables.present(desk)?
            && self.shown_values != Some(line)
        {
            let table = tables.result(&stamp, line, desk)?;
            let rows = Reader::of(&table).rows(&table, &desk.story().locks_at(&stamp));
            desk.cx.query(ChangesQuery::ShowValues { rows });
            self.shown_values = Some(line);
        }
        Ok(())
    }

    fn show_turn(
        &mut self,
        index: usize,
        message: MessageKey,
        bookkeeper: &Bookkeeper,
        tables: &mut Tables,
        desk: &mut Desk,
    ) -> Result<(), Wait> {
        let stamps = desk.story().turn_at(index);
        let basis = Basis {
            lines: stamps.iter().map(|it| desk.story().line(it)).collect(),
            books: stamps.first().and_then(|it| books(it, bookkeeper, desk)),
            details: (desk
                .cx
                .open_chat()
                .filter(|_| self.opened.contains(&message)))
            .map(|chat| {
                let taken_back = chat.story.taken_back_differences().into_iter();
                let costs = stamps.iter().flat_map(|it| costs_at(it, &chat.store));
                (costs.collect(), taken_back.map(Into::into).collect())
            }),
        };
        if self.shown.get(&message) == Some(&basis) {
            return Ok(());
        }
        let mut turn = TurnView {
            books: basis.books.clone(),
            ..TurnView::default()
        };
        if let Some(first) = stamps.first().filter(|_| self.offer == Offer::Changes) {
            let start = tables.start_of(first, desk)?;
            let account = desk.story().account(&stamps, start);
            (turn.count, turn.skipped) = (Some(account.net.len()), account.skipped.len());
            if let Some(setup) = desk.story().tracker() {
                // The card's own variables stay a number, since its author may hide some.
                let is_field = |key: &String| setup.live_fields().iter().any(|it| it.name == *key);
                let net = account.net.iter();
                let brief = net.filter(|it| it.place.path.first().is_some_and(is_field));
                let brief = brief.take(BRIEF);
                turn.brief = brief.map(|it| view(it, account.reader)).collect();
            }
            if let Some((requests, taken_back)) = &basis.details {
                turn.details = Some(details(&account, requests, taken_back));
                self.entries.insert(message, account.entries);
            }
        }
        desk.cx.query(ChangesQuery::ShowTurn { message, turn });
        self.shown.insert(message, basis);
        Ok(())
    }
}

fn books(stamp: &str, bookkeeper: &Bookkeeper, desk: &mut Desk) -> Option<BooksView> {
    let is_chosen = keeps_books(desk.cx);
    let story = desk.story();
    Some(
        match story.step(stamp)?.books.clone().filter(|_| is_chosen)? {
            Books::Due if bookkeeper.is_at(stamp) => BooksView::Working {
                is_awaited: story.bookkeeping.is_awaited,
            },
            Books::Due => BooksView::Failed {
                cause: text!("it was interrupted").into(),
            },
            Books::Failed(cause) => BooksView::Failed { cause },
            Books::Kept => BooksView::Kept,
        },
    )
}

fn details(account: &Account, requests: &[SideCost], taken_back: &[String]) -> TurnDetails {
    let change = |entry: &Entry| ChangeView {
        id: entry.id.clone(),
        by: entry.by,
        app: entry.app.clone(),
        difference: view(&entry.difference, account.reader),
        is_taken_back: taken_back.contains(&entry.id),
    };
    TurnDetails {
        changes: account.entries.iter().map(change).collect(),
        locks: account.locks.clone(),
        skipped: account.skipped.clone(),
        requests: requests.into(),
    }
}

fn view(difference: &Difference, reader: Reader) -> DifferenceView {
    DifferenceView {
        names: difference.place.names.clone(),
        is_item: difference.item.is_some(),
        old: difference.old.as_ref().map(|it| reader.words(it)),
        new: difference.new.as_ref().map(|it| reader.words(it)),
    }
}
