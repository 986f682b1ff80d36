//! What a lorebook entry's title and decorators make of it.

use crate::has_tags;

/// A lorebook entry, as templates see it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    /// What it is for.
    pub role: Role,
    /// Its text after the decorators, as the host cuts them off.
    pub body: &'a str,
    /// How many lines the decorators take.
    pub skipped_lines: usize,
    /// The expression of its `@@if`.
    pub condition: Option<&'a str>,
    /// Its names are not shared with other entries.
    pub is_private: bool,
    /// It has `@@always_enabled`.
    always: bool,
}

/// What an entry is for. All but `Lore` are kept out of the host's scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The host puts it in the prompt, if it is triggered.
    Lore,
    /// It is joined to the prompt, or to its message with this number.
    Edge(Side, Option<usize>),
    /// It gives the variables that lie under the chat's.
    InitialVariables,
    /// It only defines things for other templates.
    Setup,
    /// It has this mark, which Ember does not follow.
    LeftOut(&'static str),
}

/// One end of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Its start.
    Before,
    /// Its end.
    After,
}

impl<'a> Entry<'a> {
    /// A card's field or a preset's prompt, which has neither a title's tags nor decorators.
    pub fn of_field(content: &'a str) -> Self {
        Self {
            role: Role::Lore,
            body: content,
            skipped_lines: 0,
            condition: None,
            is_private: false,
            always: false,
        }
    }

    /// Reads the tags in an entry's title, and the `@@` lines with which its content starts.
    pub fn read(title: &str, content: &'a str) -> Self {
        let mut entry = Self {
            role: role_in(title),
            is_private: title.contains("[Preprocessing]"),
            ..Self::of_field(content)
        };
        while let Some(marked) = entry.body.strip_prefix("@@") {
            let (line, rest) = marked.split_once('\n').unwrap_or((marked, ""));
            let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let argument = argument.trim();
            match &*name.to_ascii_lowercase() {
                "if" if !argument.is_empty() => entry.condition = Some(argument),
                "private" | "preprocessing" => entry.is_private = true,
                "always_enabled" => entry.always = true,
                "generate_before" => entry.role = Role::Edge(Side::Before, argument.parse().ok()),
                "generate_after" => entry.role = Role::Edge(Side::After, argument.parse().ok()),
                "initial_variables" => entry.role = Role::InitialVariables,
                "only_preload" => entry.role = Role::Setup,
                "render_before" => entry.role = Role::LeftOut("@@render_before"),
                "render_after" => entry.role = Role::LeftOut("@@render_after"),
                _ => {}
            }
            (entry.body, entry.skipped_lines) = (rest, entry.skipped_lines + 1);
        }
        entry
    }

    /// Whether it is the host's business alone.
    pub fn is_plain(&self) -> bool {
        self.role == Role::Lore && self.condition.is_none() && !has_tags(self.body)
    }

    /// Whether it works, given its switch in the lorebook. One that the host must not send by
    /// itself works while it is switched off.
    pub fn is_in_force(&self, is_enabled: bool) -> bool {
        match self.role {
            Role::Lore | Role::Setup => is_enabled,
            _ => self.always || !is_enabled,
        }
    }

    /// A template that prints `true` or `false` for its `@@if`.
    pub fn condition_source(&self) -> Option<String> {
        let expression = self.condition?.trim_end_matches(';');
        Some(format!("<%- Boolean({expression}\n) %>"))
    }

    /// A template that prints the body only if its `@@if` holds.
    pub fn guarded_source(&self) -> Option<String> {
        let expression = self.condition?.trim_end_matches(';');
        Some(format!("<% if (!({expression})) return %>{}", self.body))
    }
}

fn role_in(title: &str) -> Role {
    let title = title.trim_start().to_ascii_uppercase();
    let generate = title
        .split_once("[GENERATE:")
        .and_then(|it| it.1.split_once(']'));
    if let Some((tag, _)) = generate {
        let (number, side) = tag.rsplit_once(':').unwrap_or(("", tag));
        return match (side, number.parse().ok()) {
            (_, None) if !number.is_empty() => Role::LeftOut("[GENERATE:REGEX]"),
            ("BEFORE", number) => Role::Edge(Side::Before, number),
            ("AFTER", number) => Role::Edge(Side::After, number),
            _ => Role::Lore,
        };
    }
    let rendered = ["[RENDER:BEFORE]", "[RENDER:AFTER]"];
    match rendered.into_iter().find(|it| title.contains(it)) {
        Some(mark) => Role::LeftOut(mark),
        None if title.starts_with("@INJECT") => Role::LeftOut("@INJECT"),
        None if title.contains("[INITIALVARIABLES]") => Role::InitialVariables,
        None => Role::Lore,
    }
}
