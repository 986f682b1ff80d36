//! What the player and the author are told of templates: faults above the message box, and each
//! template beside its output in the Inspector.

use ember_template::macros::unseal;
use ember_template::names::is_left_out;
use ember_template::{Error, Role};
use ember_text::{Text, text};

use super::plan::{Piece, Purpose};
use super::protocol::{
    PieceEnd, SourceKind, TemplateFault, TemplateNews, TemplateQuery, TemplateRow,
};
use super::sources::{Source, SourceEntry, Sources};
use super::worksheet::{Results, Worksheet};
use crate::kernel::Context;
use crate::limits;
use crate::prompt::protocol::EntryAddress;

#[derive(Default)]
pub struct Bulletin {
    pub run_elsewhere: bool,
    pub can_swap_fields: bool,
    shown: TemplateNews,
    /// What came of the card's fields, and of all else, in the last prompt.
    last: [Results; 2],
}

impl Bulletin {
    /// As a chat opens, only faults in the source count. Its variables may not be there yet.
    pub fn preview(&mut self, worksheet: &Worksheet, sources: &Sources, cx: &mut Context) {
        self.show(
            worksheet,
            sources,
            |piece| piece.compiled.result.is_err(),
            cx,
        );
    }

    pub fn publish(&mut self, worksheet: Worksheet, sources: &Sources, cx: &mut Context) {
        self.show(&worksheet, sources, |_| true, cx);
        self.last = [worksheet.fields, worksheet.lore];
    }

    pub fn clear(&mut self, cx: &mut Context) {
        self.replace(TemplateNews::default(), cx);
    }

    pub fn rows(&self, sources: &Sources) -> Vec<TemplateRow> {
        let entries = sources
            .iter()
            .flat_map(|source| source.templates().map(move |it| (source, it)));
        let rows = entries.map(|(source, entry)| {
            let mut row = TemplateRow {
                source: source.name.clone(),
                title: title_of(entry),
                text: entry.data.content.clone(),
                output: None,
                fault: self.left_out(source, entry).map(Into::into),
            };
            for results in &self.last {
                for (_, end) in results.of(&entry.address) {
                    match end {
                        Err(cause) => row.fault = Some(cause.clone().into()),
                        Ok(text) => row.output = Some(unseal(&results.finished(text)).into()),
                    }
                }
            }
            row
        });
        rows.collect()
    }

    fn show(
        &mut self,
        worksheet: &Worksheet,
        sources: &Sources,
        counts: impl Fn(&Piece) -> bool,
        cx: &mut Context,
    ) {
        let fault = |source: &Source, entry: &SourceEntry, cause: Text| TemplateFault {
            source: source.name.clone(),
            title: title_of(entry),
            cause: cause.into(),
        };
        let mut news = TemplateNews {
            run_elsewhere: self.run_elsewhere,
            ..TemplateNews::default()
        };
        let ends = worksheet.fields.ends.iter().chain(&worksheet.lore.ends);
        for (piece, end) in ends.chain(&worksheet.conditions).filter(|it| counts(&it.0)) {
            if let (Err(cause), Some((source, entry))) = (end, sources.entry(&piece.run.entry)) {
                news.faults.push(fault(source, entry, cause.clone()));
            }
        }
        for source in &worksheet.active {
            let mut in_force = source.templates().filter(|it| it.is_in_force()).peekable();
            if in_force.peek().is_some() && !news.sources.contains(&source.name) {
                news.sources.push(source.name.clone());
            }
            let left_out =
                in_force.filter_map(|it| Some(fault(source, it, self.left_out(source, it)?)));
            news.faults.extend(left_out);
        }
        self.replace(news, cx);
    }

    fn left_out(&self, source: &Source, entry: &SourceEntry) -> Option<Text> {
        match (source.kind, entry.role) {
            _ if self.run_elsewhere => None,
            (_, Role::LeftOut(mark)) => Some(text!("Ember leaves out entries with {}", mark)),
            (SourceKind::Greetings, _) => Some(text!(
                "Ember runs no template in a message, so it stays as text"
            )),
            (SourceKind::CardFields | SourceKind::Preset, _) if !self.can_swap_fields => {
                Some(text!(
                    "a template here needs the Experimental Macro Engine, in SillyTavern's User Settings"
                ))
            }
            _ => None,
        }
    }

    fn replace(&mut self, mut news: TemplateNews, cx: &mut Context) {
        if news.sources.is_empty() {
            news = TemplateNews::default();
        }
        if news != self.shown {
            self.shown = news.clone();
            cx.query(TemplateQuery::ShowTemplateNews { news });
        }
    }
}

pub fn syntax_fault(error: &Error, piece: &Piece, sources: &Sources) -> Text {
    match piece.purpose {
        Purpose::Condition => text!("in its @@if: {}", error.message),
        _ => at_line(error.line, &piece.run.entry, error.message.clone(), sources),
    }
}

/// Why the template of `entry` has failed as it ran.
pub fn cause_of(end: PieceEnd, entry: &EntryAddress, sources: &Sources) -> Text {
    let PieceEnd::Failed {
        message,
        line,
        within,
        unknown_name,
    } = end
    else {
        return Text::default();
    };
    let cause = match unknown_name {
        Some(name) if is_left_out(&name) => text!("Ember gives templates no `{}`", name),
        _ => Text::verbatim(message).clipped(limits::LOG_TEXT),
    };
    let Some((_, inner)) = within.as_ref().and_then(|it| sources.entry(it)) else {
        return at_line(line, entry, cause, sources);
    };
    let (line, cause) = match &*sources.compile(inner.read().body).result {
        Err(error) => (error.line, error.message.clone()),
        Ok(_) => (line, cause),
    };
    text!(
        "it runs {}, which fails at {}",
        title_of(inner),
        at_line(line, &inner.address, cause, sources)
    )
}

fn at_line(line: usize, entry: &EntryAddress, cause: Text, sources: &Sources) -> Text {
    let skipped = sources
        .entry(entry)
        .map_or(0, |it| it.1.read().skipped_lines);
    text!("line {}: {}", line.saturating_add(skipped), cause)
}

fn title_of(entry: &SourceEntry) -> String {
    match entry.data.title.trim() {
        "" => format!("#{}", entry.data.uid),
        title => title.into(),
    }
}
