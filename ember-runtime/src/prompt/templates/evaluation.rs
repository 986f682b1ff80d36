//! One phase of one prompt: reads what the templates need, and runs each holder's in turn.
//!
//! A run changes nothing outside its worker. So where templates have looked for something that
//! they were not given, that is fetched and they simply run again.

use std::collections::{BTreeMap, VecDeque};

use ember_format::Permission;
use ember_policy::Permit;
use ember_template::Role;
use ember_template::macros::{LIVE, Reach, mark};
use ember_text::{Text, text};
use ember_variables::macros::{self, Scope as MacroScope};
use serde_json::{Value, json};

use super::changes;
use super::news::{cause_of, syntax_fault};
use super::plan::{Batch, Phase, Piece, Purpose, plan};
use super::protocol::{
    PieceEnd, RunEffects, RunEnd, RunWants, SourceKind, StoryReading, TemplateInputs,
    TemplateQuery, TemplateRun, TemplateSources, TemplateTables,
};
use super::realm::{Worker, allows, reads};
use super::shared::Shared;
use super::sources::{Compiled, Source};
use super::tables::Scope;
use super::worksheet::{Results, Worksheet};
use crate::kernel::{Context, Job, Next, Stage};
use crate::limits;
use crate::prompt::budget::has_updater;
use crate::prompt::protocol::{Passage, Prompt, PromptMaker};
use crate::protocol::{Holder, MacroQuery};
use crate::refusal::Refusal;
use crate::story::keeps_books;
use crate::text::parse_json;

/// How long one template may take.
const PIECE_MS: u32 = 2_000;
/// After this many prompts in a row, one that does not end is left out until it is changed.
const MAX_STUCK: u32 = 3;
/// How often templates run again because of what they have looked for or switched on.
const MAX_REPEATS: u32 = 12;
/// How many other messages' variables one run reads.
const MAX_TABLES: usize = 200;

pub struct Evaluation {
    pass: u32,
    prompt: Prompt,
    phase: Phase,
    chat: u32,
    worksheet: Worksheet,
    results: Results,
    /// The first is running.
    batches: VecDeque<Batch>,
    earlier_tables: Vec<(usize, Option<usize>)>,
    repeats: u32,
    /// How many entries were switched on when the batches were planned.
    planned_with: usize,
}

impl Job for Evaluation {
    type Shared = Shared;

    fn permit(&self) -> Option<&Permit> {
        None
    }

    fn start(&mut self, shared: &mut Shared, cx: &mut Context) -> Stage<Self> {
        self.check(shared)?;
        self.worksheet = shared
            .worksheets
            .shift_remove(&self.prompt.number)
            .unwrap_or_default();
        if let Phase::AfterScan(_) = self.phase {
            return self.begin(shared, cx);
        }
        let (pass, known) = (self.pass, shared.sources.versions());
        let task = cx.query(TemplateQuery::ReadTemplateSources { pass, known });
        Next::after(task, Self::take_sources)
    }

    fn end(mut self, outcome: Result<Value, Refusal>, shared: &mut Shared, cx: &mut Context) {
        let mut passage = Passage::default();
        if outcome.is_ok() {
            passage = self.passage(cx);
            match self.phase {
                Phase::CardFields => self.worksheet.fields = self.results,
                Phase::BeforeScan => {
                    let is_condition = |it: &mut (Piece, _)| it.0.purpose == Purpose::Condition;
                    self.worksheet.conditions =
                        self.results.ends.extract_if(.., is_condition).collect();
                    self.worksheet.lore = self.results;
                }
                Phase::AfterScan(_) => self.worksheet.lore = self.results,
            }
            match self.prompt.maker {
                PromptMaker::Opening if self.phase == Phase::BeforeScan => {
                    shared
                        .bulletin
                        .preview(&self.worksheet, &shared.sources, cx)
                }
                _ => shared.keep(self.prompt.number, self.worksheet),
            }
        }
        shared.ended.push((self.pass, passage));
    }
}

impl Evaluation {
    pub fn new(pass: u32, prompt: Prompt, phase: Phase, chat: u32) -> Self {
        Self {
            pass,
            prompt,
            phase,
            chat,
            worksheet: Worksheet::default(),
            results: Results::default(),
            batches: VecDeque::new(),
            earlier_tables: Vec::new(),
            repeats: 0,
            planned_with: 0,
        }
    }

    fn check(&self, shared: &Shared) -> Result<(), Refusal> {
        (self.chat == shared.chat)
            .then_some(())
            .ok_or(Refusal::CLOSED)
    }

    fn take_sources(
        &mut self,
        read: Result<TemplateSources, Text>,
        shared: &mut Shared,
        cx: &mut Context,
    ) -> Stage<Self> {
        self.check(shared)?;
        let read = read.map_err(Refusal::Failed)?;
        shared.bulletin.run_elsewhere = read.run_elsewhere;
        shared.bulletin.can_swap_fields = read.can_swap_fields;
        self.worksheet.active = shared.sources.update(read.sources);
        let has_templates = self
            .worksheet
            .active
            .iter()
            .any(|it| it.templates().next().is_some());
        if read.run_elsewhere || !has_templates {
            return Next::done(Value::Null);
        }
        shared.add_needs(&self.worksheet.active);
        shared.ask(cx);
        let generation = &*self.prompt.generation;
        // The host deletes the reply that it writes again only after it has read the card.
        let is_replaced = generation == "swipe"
            || generation == "regenerate"
                && self.phase == Phase::CardFields
                && read.ends_with_reply;
        self.worksheet.length = read.chat_length.saturating_sub(is_replaced.into());
        let is_continued = generation == "continue" && read.ends_with_reply && read.chat_length > 1;
        self.worksheet.message = self
            .worksheet
            .length
            .checked_sub(1 + usize::from(is_continued));
        let reading = cx.story().and_then(|it| it.bookkeeping.position());
        if let Some(reply) = reading.filter(|_| self.prompt.maker == PromptMaker::Bookkeeper) {
            (self.worksheet.length, self.worksheet.message) = (reply + 1, reply.checked_sub(1));
        }
        let (message, since) = (
            self.worksheet.message,
            changes::last_written(self.worksheet.message, cx),
        );
        Next::after(
            cx.query(TemplateQuery::ReadTemplateInputs { message, since }),
            Self::take_inputs,
        )
    }

    fn take_inputs(
        &mut self,
        inputs: Result<TemplateInputs, Text>,
        shared: &mut Shared,
        cx: &mut Context,
    ) -> Stage<Self> {
        self.check(shared)?;
        self.worksheet.inputs = inputs.map_err(Refusal::Failed)?;
        if let Some(story) = cx
            .story()
            .filter(|_| self.prompt.maker == PromptMaker::Bookkeeper)
        {
            let variables = &mut self.worksheet.inputs.message;
            *variables = story.bookkeeping.before_reply(variables);
        }
        self.worksheet.base = changes::without_earlier_try(&self.worksheet, cx);
        self.worksheet.macros.clear();
        self.worksheet.activated.clear();
        self.begin(shared, cx)
    }

    fn begin(&mut self, shared: &mut Shared, cx: &mut Context) -> Stage<Self> {
        let worksheet = &self.worksheet;
        if shared.bulletin.run_elsewhere {
            return Next::done(Value::Null);
        }
        self.planned_with = worksheet.activated.len();
        self.batches = plan(
            &worksheet.active,
            &self.phase,
            &worksheet.activated,
            &shared.sources,
        )
        .into();
        // The scan has triggered no more than was certain, or nothing new since its last round.
        let planned = self
            .batches
            .iter()
            .flat_map(|it| &it.pieces)
            .map(|it| (&it.run, &it.joined));
        if matches!(self.phase, Phase::AfterScan(_))
            && planned.eq(worksheet
                .lore
                .ends
                .iter()
                .map(|it| (&it.0.run, &it.0.joined)))
        {
            self.results = worksheet.lore.clone();
            return Next::done(Value::Null);
        }
        let mut tables = worksheet.base.clone();
        if self.phase != Phase::CardFields {
            tables.follow(&worksheet.fields.before, &worksheet.fields.after);
        }
        self.results = Results::starting_from(tables);
        if self.phase != Phase::CardFields {
            self.results.writers = worksheet.fields.writers.clone();
            self.results.injected = worksheet.fields.injected.clone();
        }
        self.run_next(shared, cx)
    }

    fn run_next(&mut self, shared: &mut Shared, cx: &mut Context) -> Stage<Self> {
        let Some(batch) = self.batches.front().cloned() else {
            let has_more = self.phase == Phase::BeforeScan
                && self.worksheet.activated.len() > self.planned_with;
            return match has_more && self.may_repeat() {
                true => self.begin(shared, cx),
                false => Next::done(Value::Null),
            };
        };
        let obstacles = Vec::from_iter(batch.pieces.iter().map(|it| self.obstacle(it, shared, cx)));
        let pieces = batch
            .pieces
            .iter()
            .zip(&obstacles)
            .filter(|it| it.1.is_none());
        let pieces = Vec::from_iter(pieces.map(|it| it.0.clone()));
        if pieces.is_empty() {
            return self.finish_batch(obstacles, |_| unreachable!("no piece has run"), shared, cx);
        }

        let realm = shared.realms.entry(batch.holder.clone()).or_default();
        let books = realm.books(&batch.holder, &self.worksheet.active, cx);
        let worker = realm.worker.get_or_insert_with(|| {
            shared.workers += 1;
            Worker::new(shared.workers, reads(&batch.holder, cx))
        });
        let mut codes = Vec::from_iter(pieces.iter().filter_map(|it| worker.code(&it.compiled)));
        let own = self
            .worksheet
            .active
            .iter()
            .filter(|it| it.holder == batch.holder);
        let reads_entries = own.flat_map(|it| it.templates()).any(|it| it.reads_entries);
        let books = worker.books(&books, reads_entries, &shared.sources, &mut codes);
        let with_macros = pieces
            .iter()
            .map(|it| &it.compiled)
            .chain(&worker.with_macros);
        let with_macros = Vec::from_iter(with_macros.filter(|it| !it.macros().is_empty()).cloned());

        let reads_shared = worker.reads.contains(&Permission::VariablesRead);
        let json = |scope| self.results.after.json(scope).to_owned();
        let run = TemplateRun {
            codes,
            books,
            macros: BTreeMap::new(),
            tables: TemplateTables {
                message: Some(json(Scope::Message)),
                chat: Some(json(Scope::Chat)),
                global: reads_shared.then(|| json(Scope::Global)),
            },
            withheld_keys: if reads_shared {
                Vec::new()
            } else {
                self.worksheet.inputs.global_keys.clone()
            },
            message: self.worksheet.message,
            seed: self.worksheet.inputs.seed,
            pieces: pieces.iter().map(|it| it.run.clone()).collect(),
        };
        let sending = Sending {
            holder: batch.holder,
            realm: worker.number,
            messages: realm.messages,
            run,
            with_macros,
            obstacles,
        };
        self.expand_macros(sending, cx)
    }

    /// Why a piece is not even tried.
    fn obstacle(&self, piece: &Piece, shared: &Shared, cx: &Context) -> Option<Text> {
        let times_stuck = shared
            .stuck
            .get(&piece.compiled.number)
            .copied()
            .unwrap_or(0);
        if let Err(error) = &*piece.compiled.result {
            Some(syntax_fault(error, piece, &shared.sources))
        } else if !cx.options().run_apps {
            Some(text!("Stop all apps is ticked in Ember's settings"))
        } else if self.worksheet.stuck.contains(&piece.compiled.number)
            || times_stuck >= if piece.run.is_trial { 1 } else { MAX_STUCK }
        {
            Some(text!("it did not end within {} seconds", PIECE_MS / 1000))
        } else {
            None
        }
    }

    /// A macro has one value for the whole prompt, so that a roll is the same in both runs.
    fn expand_macros(&mut self, sending: Sending, cx: &mut Context) -> Stage<Self> {
        let reads_shared = sending.run.tables.global.is_some();
        let (mut tables, mut for_host) = (BTreeMap::new(), Vec::new());
        for compiled in &sending.with_macros {
            if self.worksheet.macros.contains_key(&compiled.number) {
                continue;
            }
            let mut values = Vec::new();
            for written in compiled.macros() {
                let whole = macros::find(written).find(|it| it.span.len() == written.len());
                values.push(match (Reach::of(written), whole) {
                    (Reach::Unknown, _) => mark(written),
                    (Reach::Shared, _) if !reads_shared => String::new(),
                    (_, Some(found)) => {
                        let table = tables
                            .entry(found.scope)
                            .or_insert_with(|| self.table_for(found.scope));
                        found.text(&found.look_up(table), 0).replace(LIVE, "")
                    }
                    (_, None) => {
                        for_host.push((compiled.number, values.len(), written.clone()));
                        String::new()
                    }
                });
            }
            self.worksheet.macros.insert(compiled.number, values);
        }
        if for_host.is_empty() {
            return self.send(sending, cx);
        }
        let macros = for_host.iter().map(|it| it.2.clone()).collect();
        let task = cx.query(MacroQuery::ExpandMacros { macros });
        Next::after(
            task,
            |job: &mut Self, values: Result<Vec<String>, Text>, shared, cx| {
                job.check(shared)?;
                for ((template, at, _), value) in
                    for_host.into_iter().zip(values.unwrap_or_default())
                {
                    job.worksheet
                        .macros
                        .entry(template)
                        .and_modify(|it| it[at] = value.replace(LIVE, ""));
                }
                job.send(sending, cx)
            },
        )
    }

    fn table_for(&self, scope: MacroScope) -> Value {
        match scope {
            MacroScope::Message => self.worksheet.base.value(Scope::Message),
            MacroScope::Chat => self.worksheet.base.value(Scope::Chat),
            MacroScope::Global => self.worksheet.base.value(Scope::Global),
            MacroScope::Character => {
                parse_json(&self.worksheet.inputs.character).unwrap_or_default()
            }
            MacroScope::Preset => parse_json(&self.worksheet.inputs.preset).unwrap_or_default(),
        }
    }

    fn send(&mut self, mut sending: Sending, cx: &mut Context) -> Stage<Self> {
        let values =
            |it: &Compiled| Some((it.number, self.worksheet.macros.get(&it.number)?.clone()));
        sending.run.macros = sending.with_macros.iter().filter_map(values).collect();
        let task = cx.query(TemplateQuery::RunTemplates {
            realm: sending.realm,
            piece_ms: PIECE_MS,
            run: json!(sending.run).to_string(),
            story: StoryReading {
                generation: self.prompt.generation.clone(),
                length: self.worksheet.length,
                messages: sending.messages,
                tables: self.earlier_tables.clone(),
            },
        });
        Next::after(task, |job: &mut Self, end, shared, cx| {
            job.take_end(sending, end, shared, cx)
        })
    }

    fn take_end(
        &mut self,
        sent: Sending,
        end: Result<RunEnd, Text>,
        shared: &mut Shared,
        cx: &mut Context,
    ) -> Stage<Self> {
        self.check(shared)?;
        let cause = match end {
            Ok(RunEnd::Done {
                pieces,
                tables,
                effects,
                wants,
            }) if pieces.len() == sent.run.pieces.len() => {
                if self.supply(&sent.holder, wants, shared, cx) && self.may_repeat() {
                    return self.run_next(shared, cx);
                }
                self.take_tables(&sent.holder, tables, shared, cx);
                self.take_effects(&sent.holder, effects, shared, cx);
                for piece in &sent.run.pieces {
                    shared.stuck.remove(&piece.template);
                }
                let ends = pieces
                    .into_iter()
                    .zip(&sent.run.pieces)
                    .map(|(end, piece)| match end {
                        PieceEnd::Printed { text } => Ok(text),
                        failed => Err(cause_of(failed, &piece.entry, &shared.sources)),
                    });
                let mut ends = Vec::from_iter(ends).into_iter();
                let next = |_: &Piece| ends.next().expect("there is an end for each piece");
                return self.finish_batch(sent.obstacles, next, shared, cx);
            }
            Ok(RunEnd::Stuck { piece: Some(at) }) if at < sent.run.pieces.len() => {
                let template = sent.run.pieces[at].template;
                self.worksheet.stuck.insert(template);
                *shared.stuck.entry(template).or_default() += 1;
                None
            }
            Ok(RunEnd::Interrupted) => None,
            // An earlier template may have left a timer that never ends.
            Ok(RunEnd::Stuck { .. }) if sent.run.books.is_none() => None,
            Ok(_) => Some(text!("the sandbox for templates did not answer")),
            Err(cause) => Some(cause),
        };
        shared.realms.entry(sent.holder).or_default().worker = None;
        cx.query(TemplateQuery::EndTemplates {
            realm: Some(sent.realm),
        });
        match cause {
            Some(cause) => self.finish_batch(sent.obstacles, |_| Err(cause.clone()), shared, cx),
            None => self.run_next(shared, cx),
        }
    }

    fn finish_batch(
        &mut self,
        obstacles: Vec<Option<Text>>,
        mut end_of: impl FnMut(&Piece) -> Result<String, Text>,
        shared: &mut Shared,
        cx: &mut Context,
    ) -> Stage<Self> {
        let pieces = self
            .batches
            .pop_front()
            .into_iter()
            .flat_map(|it| it.pieces);
        for (piece, obstacle) in pieces.zip(obstacles) {
            let end = obstacle.map_or_else(|| end_of(&piece), Err);
            self.results.ends.push((piece, end));
        }
        self.run_next(shared, cx)
    }

    /// Returns whether the templates get more in another run.
    fn supply(
        &mut self,
        holder: &Holder,
        wants: RunWants,
        shared: &mut Shared,
        cx: &mut Context,
    ) -> bool {
        let realm = shared.realms.entry(holder.clone()).or_default();
        let before = (
            realm.messages,
            realm.books(holder, &self.worksheet.active, cx).len(),
            self.earlier_tables.len(),
        );
        if wants.messages > realm.messages {
            // With room to spare, for a template that walks back through the chat.
            realm.messages = wants.messages.saturating_mul(2);
        }
        for table in wants.tables.into_iter().take(10 * MAX_TABLES) {
            if self.earlier_tables.len() < MAX_TABLES && !self.earlier_tables.contains(&table) {
                self.earlier_tables.push(table);
            }
        }
        for source in self
            .worksheet
            .active
            .iter()
            .filter(|it| it.can_be_lent_to(holder))
        {
            if wants.books.contains(&source.key) {
                realm.other_books.insert(source.key.clone());
                realm.needs.insert(Permission::LorebookRead);
            }
        }
        realm
            .needs
            .extend(wants.global.then_some(Permission::VariablesRead));
        // An answer from an earlier chat counts as soon as the review knows of the need.
        shared.ask(cx);
        let realm = &mut shared.realms[holder];
        let allowed = reads(holder, cx);
        let reads_more = (realm.worker.as_mut())
            .is_some_and(|it| std::mem::replace(&mut it.reads, allowed.clone()) != allowed);
        reads_more
            || before
                != (
                    realm.messages,
                    realm.books(holder, &self.worksheet.active, cx).len(),
                    self.earlier_tables.len(),
                )
    }

    /// What a holder may not store, only its own templates have seen.
    fn take_tables(
        &mut self,
        holder: &Holder,
        changed: TemplateTables,
        shared: &mut Shared,
        cx: &mut Context,
    ) {
        for (scope, json) in
            Scope::ALL
                .into_iter()
                .zip([changed.message, changed.chat, changed.global])
        {
            let is_table = |it: &String| {
                it.len() <= limits::VARIABLES && parse_json(it).is_ok_and(|it| it.is_object())
            };
            let Some(json) = json.filter(is_table) else {
                continue;
            };
            shared
                .realms
                .entry(holder.clone())
                .or_default()
                .needs
                .insert(scope.permission());
            shared.ask(cx);
            let has_seen_it =
                scope != Scope::Global || allows(holder, Permission::VariablesRead, cx);
            if has_seen_it && allows(holder, scope.permission(), cx) {
                self.results.after.set(scope, &json);
                self.results.writers[scope as usize] = Some(holder.clone());
            }
        }
    }

    fn take_effects(
        &mut self,
        holder: &Holder,
        effects: RunEffects,
        shared: &mut Shared,
        cx: &Context,
    ) {
        self.results.injected.extend(effects.injected);
        let books = shared.realms.entry(holder.clone()).or_default().books(
            holder,
            &self.worksheet.active,
            cx,
        );
        for activation in effects.activated {
            let mut entries = books
                .iter()
                .filter(|it| it.key == activation.entry.book)
                .flat_map(|it| &*it.entries);
            if entries.any(|it| it.address == activation.entry && it.role == Role::Lore)
                && !self.worksheet.activated.contains(&activation)
            {
                self.worksheet.activated.push(activation);
            }
        }
    }

    fn may_repeat(&mut self) -> bool {
        self.repeats += 1;
        self.repeats <= MAX_REPEATS
    }

    fn passage(&self, cx: &mut Context) -> Passage {
        let mut passage = Passage {
            activated: self.worksheet.activated.clone(),
            ..Passage::default()
        };
        self.results.add_to(&mut passage);
        if self.phase != Phase::BeforeScan {
            return passage;
        }
        let (has_run, has_updater) = (!self.worksheet.inputs.message.is_empty(), has_updater(cx));
        let books = self.worksheet.active.iter().filter(|it| it.is_lorebook());
        let is_tagged = |book: &Source| book.entries.iter().any(|it| it.audience.is_named());
        let is_shared_out = keeps_books(cx)
            && cx.story().is_some_and(|it| it.is_folded)
            && books.clone().any(|it| is_tagged(it));
        if let Some(story) = cx.story().filter(|_| self.prompt.tells_the_story()) {
            story.bookkeeping.lacks_rules |= is_shared_out;
        }
        for source in books {
            // The user's own books are about the story, unless they say otherwise.
            let is_aside = self.prompt.maker == PromptMaker::Bookkeeper
                && source.kind == SourceKind::UserLore
                && !is_tagged(source);
            let is_cards = matches!(source.holder, Holder::Card { .. });
            for entry in &*source.entries {
                let is_left_out = is_shared_out && entry.audience.is_left_out_of(&self.prompt);
                if has_run && entry.role != Role::Lore || is_left_out || is_aside {
                    passage.dropped.push(entry.address.clone());
                } else if has_updater && is_cards && entry.serves_the_variables {
                    passage.exempt.push(entry.address.clone());
                }
            }
        }
        passage
    }
}

/// A run on its way to a worker.
struct Sending {
    holder: Holder,
    realm: u32,
    messages: usize,
    run: TemplateRun,
    with_macros: Vec<Compiled>,
    /// For each piece of the batch, why it is not part of the run.
    obstacles: Vec<Option<Text>>,
}
