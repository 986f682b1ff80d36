//! What `check` found, as JSON and for a terminal.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::path::Path;

use ember_format::{Form, Permission};
use ember_page::readable_address;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

#[derive(Default, Serialize)]
pub struct FileReport {
    pub file: String,
    pub kind: Option<&'static str>,
    pub apps: Vec<App>,
    /// Blocks that are sanitized and shown, and so ask for nothing.
    #[serde(rename = "static")]
    pub static_blocks: Vec<Place>,
    /// Of each, only its place, permissions, errors and the names that it lacks, as `unsupported`.
    pub templates: Vec<App>,
    pub review: Option<Review>,
    /// Errors that belong to no app.
    pub errors: Vec<Problem>,
}

/// What a card with scripts asks for as a whole.
#[derive(Default, Serialize)]
pub struct Review {
    pub permissions: BTreeSet<Permission>,
    pub origins: BTreeSet<String>,
    pub outside: BTreeSet<String>,
}

#[derive(Clone, Default, Serialize)]
pub struct Place {
    /// The message, greeting or script, in a file that has several. Lines count within it.
    pub within: Option<String>,
    pub line: Option<usize>,
}

#[derive(Default, Serialize)]
pub struct App {
    #[serde(flatten)]
    pub place: Place,
    /// [`Lines::hash`] of the text in which its lines count.
    #[serde(skip)]
    pub text_hash: u64,
    /// The file of a card's folder that it was built from.
    #[serde(skip)]
    pub source_file: Option<String>,
    pub form: Option<Form>,
    pub id: Option<String>,
    pub title: Option<String>,
    /// What readers see it called, which for an app without a title is its first words.
    pub name: Option<String>,
    pub runtime: Option<&'static str>,
    pub digest: Option<String>,
    pub permissions: Vec<Permission>,
    /// What it adds to its card's review beyond those.
    #[serde(skip)]
    pub card_permissions: Vec<Permission>,
    pub reasons: Vec<Reason>,
    pub libraries: Vec<String>,
    pub origins: Vec<String>,
    /// The addresses of its outside code, which is not read here.
    pub outside: Vec<String>,
    pub unsupported: Vec<String>,
    pub errors: Vec<Problem>,
}

#[derive(Serialize)]
pub struct Reason {
    pub permission: Permission,
    pub line: usize,
    pub because: String,
}

#[derive(Serialize)]
pub struct Problem {
    pub message: String,
    remedy: String,
    line: Option<usize>,
    column: Option<usize>,
    /// The line, and the carets to go under it.
    #[serde(skip)]
    excerpt: Option<Box<(String, String)>>,
}

/// A text with the starts of its lines, which count from 0.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    hash: OnceCell<u64>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            starts: [0]
                .into_iter()
                .chain(text.match_indices('\n').map(|(at, _)| at + 1))
                .collect(),
            hash: OnceCell::new(),
        }
    }

    /// Tells this text from others, within one run.
    pub fn hash(&self) -> u64 {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        *self.hash.get_or_init(|| hasher.hash_one(self.text))
    }

    pub fn index_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset) - 1
    }

    pub fn start(&self, index: usize) -> usize {
        self.starts.get(index).copied().unwrap_or(self.text.len())
    }

    /// A line's bytes, without its line break.
    pub fn range(&self, index: usize) -> Range<usize> {
        let start = self.start(index);
        start
            ..start
                + self.text[start..self.start(index + 1)]
                    .trim_end_matches(['\r', '\n'])
                    .len()
    }

    /// A line's bytes, without the blanks around them.
    pub fn words(&self, index: usize) -> Range<usize> {
        let range = self.range(index);
        let line = &self.text[range.clone()];
        let start = range.end - line.trim_start().len();
        start..start + line.trim().len()
    }
}

impl Problem {
    pub fn new(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            remedy: remedy.into(),
            line: None,
            column: None,
            excerpt: None,
        }
    }

    /// An error whose span, if it has one, is in `text`.
    pub fn of(error: &ember_format::Error, text: &str) -> Self {
        let problem = Self::new(error.cause(), error.remedy());
        match error.span() {
            Some(span) => problem.at(&Lines::new(text), span),
            None => problem,
        }
    }

    pub fn at(mut self, lines: &Lines, span: Range<usize>) -> Self {
        /// How many characters of a long line are shown before the place, and from it on.
        const CONTEXT: (usize, usize) = (40, 80);
        let text = lines.text;
        let index = lines.index_of(span.start);
        let line = lines.range(index);
        let start = text.floor_char_boundary(span.start.min(line.end));
        let end = text.ceil_char_boundary(span.end.clamp(start, line.end));
        let column = text[line.start..start].chars().count();
        let before: String = text[line.start..start]
            .chars()
            .skip(column.saturating_sub(CONTEXT.0))
            .collect();
        let marked: String = text[start..end].chars().take(CONTEXT.1).collect();
        let carets = format!(
            "{}{}",
            " ".repeat(printable(&before).width()),
            "^".repeat(printable(&marked).width().max(1))
        );
        self.excerpt = Some(Box::new((
            format!("{before}{:.*}", CONTEXT.1, &text[start..line.end]),
            carets,
        )));
        self.line = Some(index + 1);
        self.column = Some(column + 1);
        self
    }

    pub fn render(&self, file: &Path) -> String {
        self.render_in(&file.to_string_lossy(), None)
    }

    fn render_in(&self, file: &str, within: Option<&str>) -> String {
        let mut out = format!(
            "error: {}\n  --> {}",
            printable(&readable(&self.message)),
            location(file, within, self.line)
        );
        if let (Some(line), Some(column), Some((text, carets))) =
            (self.line, self.column, self.excerpt.as_deref())
        {
            let gutter = " ".repeat(line.to_string().len());
            _ = write!(
                out,
                ":{column}\n  {line} | {}\n  {gutter} | {carets}",
                printable(text)
            );
        }
        format!("{out}\n  help: {}\n", printable(&self.remedy))
    }
}

/// For an error that has no place.
impl From<ember_format::Error> for Problem {
    fn from(error: ember_format::Error) -> Self {
        Self::new(error.cause(), error.remedy())
    }
}

impl App {
    /// Counts its lines in `file`, where each comes `shift` lines later than in its text.
    pub fn move_to(&mut self, file: String, shift: isize) {
        let reasons = self.reasons.iter_mut().map(|it| &mut it.line);
        let errors = self.errors.iter_mut().filter_map(|it| it.line.as_mut());
        for line in reasons.chain(errors).chain(&mut self.place.line) {
            *line = line.saturating_add_signed(shift).max(1);
        }
        (self.source_file, self.place.within) = (Some(file), None);
    }
}

impl FileReport {
    pub fn error_count(&self) -> usize {
        self.errors.len()
            + self
                .apps
                .iter()
                .chain(&self.templates)
                .map(|it| it.errors.len())
                .sum::<usize>()
    }
}

pub fn render(files: &[FileReport]) -> String {
    let mut out = String::new();
    for report in files {
        for app in &report.apps {
            render_app(&mut out, &report.file, app);
        }
        for template in &report.templates {
            render_template(&mut out, &report.file, template);
        }
        for place in &report.static_blocks {
            _ = writeln!(
                out,
                "{}: static HTML, which asks for nothing\n",
                location(&report.file, place.within.as_deref(), place.line)
            );
        }
        if let Some(Review {
            permissions,
            origins,
            outside,
        }) = &report.review
        {
            let names = permissions
                .iter()
                .map(|it| it.name())
                .chain(origins.iter().map(String::as_str))
                .chain(
                    (!outside.is_empty()).then_some("its outside code, and whatever that needs"),
                );
            let needs = Some(Vec::from_iter(names).join(", ")).filter(|it| !it.is_empty());
            _ = writeln!(
                out,
                "{}\n",
                printable(&format!(
                    "{}: the card's review asks for {}",
                    report.file,
                    needs.as_deref().unwrap_or("nothing")
                ))
            );
        }
        for problem in &report.errors {
            _ = writeln!(out, "{}", problem.render_in(&report.file, None));
        }
        if report.apps.is_empty()
            && report.templates.is_empty()
            && report.static_blocks.is_empty()
            && report.errors.is_empty()
        {
            _ = writeln!(out, "{}: no apps\n", printable(&report.file));
        }
    }
    let count = |number: usize, noun: &str| {
        format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
    };
    let apps = count(files.iter().map(|file| file.apps.len()).sum(), "app");
    let errors = count(files.iter().map(FileReport::error_count).sum(), "error");
    let templates = match files.iter().map(|file| file.templates.len()).sum() {
        0 => String::new(),
        number => format!(" and {}", count(number, "template")),
    };
    format!(
        "{out}{apps}{templates} in {}, {errors}\n",
        count(files.len(), "file")
    )
}

fn render_app(out: &mut String, file: &str, app: &App) {
    let file = app.source_file.as_deref().unwrap_or(file);
    let within = app.place.within.as_deref();
    if let Some(runtime) = app.runtime {
        let id = app
            .id
            .as_ref()
            .map(|id| format!(", id {id}"))
            .unwrap_or_default();
        _ = writeln!(
            out,
            "{}: {} ({runtime}{id})",
            location(file, within, app.place.line),
            printable(app.name.as_deref().unwrap_or("untitled"))
        );
        let mut row = |label: &str, items: &[String]| {
            _ = writeln!(
                out,
                "  {label:<12} {}",
                if items.is_empty() {
                    "none".into()
                } else {
                    printable(&Vec::from_iter(items.iter().map(|it| readable(it))).join(", "))
                }
            );
        };
        let explained = |permission: &Permission| match app
            .reasons
            .iter()
            .find(|reason| reason.permission == *permission)
        {
            Some(reason) => format!("{permission} (line {} {})", reason.line, reason.because),
            None => permission.to_string(),
        };
        row(
            "permissions:",
            &app.permissions.iter().map(explained).collect::<Vec<_>>(),
        );
        row("libraries:", &app.libraries);
        for (label, items) in [
            ("contacts:", &app.origins),
            ("downloads:", &app.outside),
            ("unsupported:", &app.unsupported),
        ] {
            if !items.is_empty() {
                row(label, items);
            }
        }
        out.push('\n');
    }
    for problem in &app.errors {
        _ = writeln!(out, "{}", problem.render_in(file, within));
    }
}

fn render_template(out: &mut String, file: &str, template: &App) {
    let (file, within) = (
        template.source_file.as_deref().unwrap_or(file),
        template.place.within.as_deref(),
    );
    _ = writeln!(out, "{}: a template", location(file, within, None));
    let permissions = Vec::from_iter(template.permissions.iter().map(|it| it.to_string()));
    for (label, items) in [
        ("permissions:", &permissions),
        ("lacks:", &template.unsupported),
    ] {
        if !items.is_empty() {
            _ = writeln!(out, "  {label:<12} {}", printable(&items.join(", ")));
        }
    }
    out.push('\n');
    for problem in &template.errors {
        _ = writeln!(out, "{}", problem.render_in(file, within));
    }
}

fn location(file: &str, within: Option<&str>, line: Option<usize>) -> String {
    let within = within
        .map(|within| format!(" [{within}]"))
        .unwrap_or_default();
    printable(&format!(
        "{file}{within}{}",
        line.map(|line| format!(":{line}")).unwrap_or_default()
    ))
}

/// With the letters of its addresses as a reader knows them.
fn readable(text: &str) -> String {
    Vec::from_iter(text.split(' ').map(readable_address)).join(" ")
}

/// A stranger's text must not steer the terminal, or forge a line of the report.
fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| {
            if c == '\t' {
                ' '
            } else if steers(c) {
                char::REPLACEMENT_CHARACTER
            } else {
                c
            }
        })
        .collect()
}
