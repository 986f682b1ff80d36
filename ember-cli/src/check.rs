//! Finds the apps in a file, and what each will ask for or fail on.

use std::path::Path;
use std::slice;

use ember_analysis::{Analysis, analyze, reason_for_refusing};
use ember_broker::Rules;
use ember_format::card::Script;
use ember_format::card_parts::Parts;
use ember_format::{Artifact, Block, Error, Form, Package, is_stand_in_title, scan};

use crate::input::{self, Input};
use crate::report::{App, FileReport, Lines, Place, Problem, Reason, Review};
use crate::sillytavern::{self, Json, Shown};
use crate::templates;

pub fn file(path: &Path) -> FileReport {
    let mut report = FileReport {
        file: path.to_string_lossy().into_owned(),
        ..FileReport::default()
    };
    match input::read(path) {
        Err(problem) => report.errors.push(problem),
        Ok(Input::Markdown(text)) => {
            report.kind = Some("text");
            message(&mut report, &text, None, false);
        }
        Ok(Input::Source(form, text)) => {
            report.kind = Some("source");
            match Artifact::parse(form, &text) {
                Ok(artifact) => {
                    let lines = Lines::new(&text);
                    report.apps.push(describe(
                        &artifact,
                        &lines,
                        lines.index_of(text.len() - artifact.source().len()),
                        false,
                    ));
                }
                Err(error) => report.errors.push(Problem::of(&error, &text)),
            }
        }
        Ok(Input::Package(text)) => {
            report.kind = Some("package");
            match Package::parse(text.as_bytes()).map(Artifact::from) {
                Ok(artifact) => {
                    let mut app = describe(&artifact, &Lines::new(artifact.source()), 0, false);
                    app.place.within = Some("source".into());
                    report.apps.push(app);
                }
                Err(error) => report.errors.push(Problem::of(&error, &text)),
            }
        }
        Ok(Input::Chat(text)) => chat(&mut report, &text),
        Ok(Input::Tavern(items)) => tavern_items(&mut report, &items),
    }
    report
}

/// One damaged line does not hide the other messages.
fn chat(report: &mut FileReport, text: &str) {
    report.kind = Some("chat");
    let lines = Lines::new(text);
    let mut messages = 0;
    for (index, line) in text
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty())
    {
        match serde_json::from_str::<Json>(line) {
            Ok(item) if item.is_chat_header() => continue,
            Ok(item) if item.kind() == Some("chat") => item
                .shown(messages)
                .into_iter()
                .for_each(|text| shown(report, text)),
            Ok(_) => report.errors.push(
                Problem::new(
                    "this line is not a chat message: it has no `mes`",
                    "export the chat from SillyTavern as JSONL",
                )
                .at(&lines, lines.words(index)),
            ),
            Err(error) => report
                .errors
                .push(sillytavern::invalid(&error, &lines, index)),
        }
        messages += 1;
    }
}

fn tavern_items(report: &mut FileReport, items: &[Json]) {
    report.kind = items.iter().find_map(Json::kind);
    if report.kind.is_none() {
        report.errors.push(Problem::new(
            "this JSON is not a package, chat, character card, lorebook, preset or regex script",
            "give a file that Ember or SillyTavern exported",
        ));
    }
    let headers = usize::from(items.len() > 1 && items[0].is_chat_header());
    let mut is_reviewed = false;
    for (index, item) in items[headers..].iter().enumerate() {
        item.shown(index)
            .into_iter()
            .for_each(|text| shown(report, text));
        report.errors.extend(item.lost_on_import());
        report.templates.extend(templates::check(&item.written()));
        let parts = item.parts().unwrap_or_else(|error| {
            let remedy = "correct `extensions.ember`; Ember runs none of it until then";
            report.errors.push(Problem::new(error.to_string(), remedy));
            None
        });
        let Parts {
            apps, variables, ..
        } = parts.unwrap_or_default();
        let scripts = item.scripts();
        is_reviewed |= variables.is_some() || !apps.is_empty() || !scripts.is_empty();
        for part in &apps {
            let kind = if part.is_panel {
                "panel"
            } else {
                "background app"
            };
            report.apps.push(script(kind, part));
        }
        report
            .apps
            .extend(scripts.iter().map(|it| script("script", it)));
    }
    let needs = Vec::from_iter(
        report
            .templates
            .iter()
            .flat_map(|it| it.permissions.clone()),
    );
    if report.kind == Some("card") && (is_reviewed || !needs.is_empty()) {
        report
            .review
            .insert(review(&report.apps))
            .permissions
            .extend(needs);
    }
}

fn script(kind: &str, script: &Script) -> App {
    let place = Place {
        within: Some(format!("{kind} \"{:.80}\"", script.name)),
        line: Some(1),
    };
    let mut app = app(&script.block(), &Lines::new(&script.source), place, false);
    if kind == "script" {
        let analysis = analyze(ember_format::Runtime::Javascript, &script.source);
        let needs = analysis.page_use.permissions();
        app.card_permissions.extend(needs);
        let granted = analysis.unsupported.iter();
        for it in granted.filter(|it| !needs.is_empty() && it.is_in_stand_in()) {
            let name = it.name.to_string();
            app.unsupported.retain(|it| *it != name);
            app.errors.retain(|it| !it.message.starts_with(&name));
        }
    }
    if !script.name.is_empty() && app.title.as_deref().is_some_and(is_stand_in_title) {
        app.title = Some(format!("{:.80}", script.name));
        app.name.clone_from(&app.title);
    }
    app
}

/// A disabled regex script draws nothing, so nobody is asked about it.
fn review(apps: &[App]) -> Review {
    let is_disabled = |app: &&App| {
        app.place
            .within
            .as_ref()
            .is_some_and(|it| it.ends_with(sillytavern::DISABLED))
    };
    let mut review = Review::default();
    for app in apps.iter().filter(|it| !is_disabled(it)) {
        review
            .permissions
            .extend(app.permissions.iter().chain(&app.card_permissions));
        review.outside.extend(app.outside.iter().cloned());
        review.origins.extend(app.origins.iter().cloned());
    }
    review
}

fn shown(
    report: &mut FileReport,
    Shown {
        place,
        text,
        template,
    }: Shown,
) {
    message(report, text, Some(place), template);
}

fn message(report: &mut FileReport, text: &str, within: Option<String>, template: bool) {
    let lines = Lines::new(text);
    for mut block in scan(text) {
        let place = Place {
            within: within.clone(),
            line: Some(lines.index_of(block.span.start) + 1),
        };
        if block.form == Form::Static && block.closed {
            // A sheet that its card has borrowed draws nothing itself.
            report
                .static_blocks
                .extend((!block.body.is_empty()).then_some(place));
            continue;
        }
        // A regex script may open a fence that the message, or another script, closes.
        block.closed |= template && block.fenced() && block.body.trim_end().ends_with("</html>");
        report.apps.push(app(&block, &lines, place, template));
    }
}

fn app(block: &Block, lines: &Lines, place: Place, template: bool) -> App {
    let app = match block.artifact() {
        Ok(artifact) => describe(
            &artifact,
            lines,
            lines.index_of(block.source_span.start),
            template,
        ),
        Err(error) => App {
            errors: vec![block_problem(&error, block, lines)],
            ..App::default()
        },
    };
    App {
        place,
        form: Some(block.form),
        text_hash: lines.hash(),
        ..app
    }
}

/// Moves an error from a block's body to the text, where lines may have a prefix.
pub fn block_problem(error: &Error, block: &Block, lines: &Lines) -> Problem {
    let problem = Problem::new(error.cause(), error.remedy());
    let Some(span) = error.span() else {
        return problem.at(lines, block.span.clone());
    };
    let body = Lines::new(&block.body);
    let in_body = body.index_of(span.start);
    let index =
        (lines.index_of(block.source_span.start) + in_body).saturating_sub(block.source_line());
    let line = lines.range(index);
    let start = line
        .end
        .min(block.source_span.end)
        .saturating_sub(body.range(in_body).end.saturating_sub(span.start))
        .max(line.start);
    problem.at(lines, start..start + span.len())
}

/// `first` is the index in `lines` of the source's first line.
fn describe(artifact: &Artifact, lines: &Lines, first: usize, template: bool) -> App {
    let mut analysis = analyze(artifact.manifest().runtime, artifact.source());
    let mut manifest = artifact.manifest().clone();
    if template
        && analysis.syntax_error.is_some()
        && let Ok(filled) = artifact.with_source(&fill_placeholders(artifact.source()))
    {
        analysis = analyze(manifest.runtime, filled.source());
        manifest = filled.manifest().clone();
    }
    let undeclared = undeclared_libraries(artifact, &manifest.libraries, &analysis.libraries);
    let at_line = |problem: Problem, line: usize| {
        problem.at(lines, lines.words((first + line).saturating_sub(1)))
    };
    let card_permissions = analysis.card_permissions().to_vec();
    let Analysis {
        needs,
        origins,
        outside,
        unsupported,
        syntax_error,
        ..
    } = analysis;
    let mut errors = Vec::new();
    if let Some(error) = syntax_error {
        let problem = Problem::new(
            error.message,
            "correct the source; a snippet that is only to be read belongs in a `text` fence",
        );
        errors.push(at_line(problem, error.line.unwrap_or(1)));
    }
    for refused in &unsupported {
        let remedy = reason_for_refusing(&refused.name.to_string()).unwrap_or(
            "Ember refuses this when the app runs; use its API or a library from its catalog",
        );
        let problem = Problem::new(format!("{} is unsupported", refused.name), remedy);
        errors.push(at_line(problem, refused.line));
    }
    for file in &outside {
        if let Err(refusal) = Rules::new("").public_url(&file.address) {
            let cause = format!("{} cannot be downloaded: {refusal}", file.address);
            errors.push(at_line(
                Problem::new(cause, "publish the file, and give its public address"),
                file.line,
            ));
        }
    }
    for alias in undeclared {
        errors.push(Problem::new(
            format!("the app uses the library {alias}, but its manifest does not declare it"),
            format!("add {alias} to `libraries`"),
        ));
    }
    let mut reasons = Vec::new();
    let mut missing = Vec::new();
    for need in needs {
        if manifest.permissions.contains(&need.permission) {
            reasons.push(Reason {
                permission: need.permission,
                line: first + need.line,
                because: need.because.into(),
            });
        } else if !missing.contains(&need.permission) {
            missing.push(need.permission);
            let cause = format!(
                "the app {}, but its manifest does not declare {}",
                need.because, need.permission
            );
            errors.push(at_line(
                Problem::new(cause, format!("add {} to `permissions`", need.permission)),
                need.line,
            ));
        }
    }
    App {
        id: manifest.id,
        title: Some(manifest.title.to_string()),
        name: artifact.name(),
        runtime: Some(manifest.runtime.name()),
        digest: Some(artifact.digest()),
        permissions: manifest.permissions,
        card_permissions,
        reasons,
        libraries: manifest.libraries,
        origins,
        outside: outside.into_iter().map(|it| it.address).collect(),
        unsupported: unsupported
            .into_iter()
            .map(|refused| refused.name.into())
            .collect(),
        errors,
        ..App::default()
    }
}

/// The libraries in `used` that the app's page would lack. One that it asks for by URL, or that
/// another needs, is loaded without being declared.
fn undeclared_libraries(artifact: &Artifact, declared: &[String], used: &[String]) -> Vec<String> {
    let files = |libraries: &[String]| {
        ember_page::build(
            artifact.manifest().runtime,
            artifact.source(),
            libraries,
            ember_page::Options::default(),
        )
        .map_or(0, |page| page.libraries.len())
    };
    let lacks = |alias: &&String| {
        !declared.contains(alias)
            && files(&[declared, slice::from_ref(*alias)].concat()) > files(declared)
    };
    used.iter().filter(lacks).cloned().collect()
}

/// Puts a value in the place of each `{{macro}}`, `$<group>` and `$1`, as the host will.
fn fill_placeholders(source: &str) -> String {
    const LONGEST: usize = 200;
    let mut filled = String::with_capacity(source.len());
    let mut rest = source;
    while let Some(at) = rest.find(['{', '$']) {
        filled.push_str(&rest[..at]);
        rest = &rest[at..];
        let near = rest[..rest.floor_char_boundary(LONGEST)]
            .lines()
            .next()
            .unwrap_or_default();
        let length = match near.as_bytes() {
            [b'{', b'{', b'a'..=b'z' | b'A'..=b'Z' | b'.' | b'$', ..] => macro_length(near),
            [b'$', b'<', ..] => near.find('>').map(|end| end + 1),
            [b'$', b'0'..=b'9', ..] => Some(
                near.len()
                    - near[1..]
                        .trim_start_matches(|c: char| c.is_ascii_digit())
                        .len(),
            ),
            _ => None,
        };
        // An identifier fits where a value goes, and where a key does, as in `{$1}`.
        filled.push_str(if length.is_some() {
            "filled"
        } else {
            &rest[..1]
        });
        rest = &rest[length.unwrap_or(1)..];
    }
    filled + rest
}

/// Macros nest, as in `{{getvar::{{char}}_mood}}`.
fn macro_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    Some(end + 1)
}
