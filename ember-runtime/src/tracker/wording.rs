//! The tracker's values and rules as a model reads them: one format, and one example of it.

use ember_variables::mvu::tracker::{CHOICES, Field, Kind};
use serde_json::Value;

use super::setup::TrackerSetup;

/// Picks the words in the language of the fields' names. A small model answers in that of its
/// instructions.
#[derive(Clone, Copy)]
pub struct Language {
    pub is_chinese: bool,
}

impl Language {
    pub fn of(fields: &[Field]) -> Self {
        let is_han = |it: char| ('\u{4e00}'..='\u{9fff}').contains(&it);
        let is_kana = |it: char| ('\u{3040}'..='\u{30ff}').contains(&it);
        let count = |test: &dyn Fn(char) -> bool| {
            let words = fields.iter().map(|it| format!("{}{}", it.name, it.rule));
            words.filter(|it| it.contains(test)).count()
        };
        let is_chinese = 2 * count(&is_han) > fields.len() && count(&is_kana) == 0;
        Self { is_chinese }
    }

    pub fn say<T>(self, english: T, chinese: T) -> T {
        if self.is_chinese { chinese } else { english }
    }
}

/// One line for each field, and one for each person.
pub fn values(fields: &[Field], state: &Value) -> String {
    let language = Language::of(fields);
    let mut lines = Vec::new();
    for field in fields {
        let value = &state[&field.name];
        let Some(people) = value.as_object().filter(|it| !it.is_empty()) else {
            lines.push(format!("{}: {}", field.name, shown(field, value, language)));
            continue;
        };
        lines.push(format!("{}:", field.name));
        for (name, person) in people {
            let part =
                |it: &Field| format!("{} {}", it.name, shown(it, &person[&it.name], language));
            let parts = Vec::from_iter(field.parts.iter().map(part));
            lines.push(format!("- {name}: {}", parts.join("; ")));
        }
    }
    lines.join("\n")
}

/// How to write the changes of a reply.
pub fn rules(setup: &TrackerSetup) -> String {
    let language = Language::of(&setup.fields);
    let mut example = example(&setup.fields, language, false);
    let mut how = String::from(language.say(
        "List what changed in a <TrackerUpdate> block, one change per line. Leave out what did not \
         change, but fill in a \"none\" once the story tells it. + adds and - takes away; a value \
         without a sign replaces the old one.",
        "把发生的变化写在 <TrackerUpdate> 块里，每行一项，没有变化的不要写；值为“无”的，故事交代后就填上。+ 表示增加，- 表示减少，不带符号的值会替换原值。",
    ));
    if setup.choices {
        how += language.say(
            " Always end the block with three short things that the player could do next, in their own voice.",
            "块的最后一行总是写三个玩家接下来可以做的简短行动，用玩家的口吻。",
        );
        example.push(language.say(
            format!("{}: first idea | second idea | third idea", CHOICES[0]),
            format!("{}: 行动一 | 行动二 | 行动三", CHOICES[1]),
        ));
    }
    format!(
        "{how}\n{}\n{}\n{}",
        described(&setup.fields),
        language.say("Example of the form:", "格式示例："),
        block(&example)
    )
}

/// Each field with its kind, its limits and its line for the model.
pub fn described(fields: &[Field]) -> String {
    let language = Language::of(fields);
    let line = |prefix: &str, field: &Field| {
        let range = match (field.min, field.max) {
            (Some(min), Some(max)) => {
                language.say(format!("{min} to {max}"), format!("{min} 到 {max}"))
            }
            (Some(min), None) => language.say(
                format!("number, at least {min}"),
                format!("数字，不小于 {min}"),
            ),
            (None, Some(max)) => language.say(
                format!("number, at most {max}"),
                format!("数字，不大于 {max}"),
            ),
            (None, None) => language.say("number", "数字").into(),
        };
        let kind = match field.kind {
            Kind::Number | Kind::Meter => range,
            Kind::Text => language.say("a few words", "简短文字").into(),
            Kind::Choice => {
                language.say("one of: ", "只能是：").to_owned() + &field.options.join(", ")
            }
            Kind::List => language.say("list", "列表").into(),
            Kind::People => language
                .say(
                    "write the person's own name for Name; a new one adds them",
                    "把“人名”换成此人的名字，新名字即加入此人",
                )
                .into(),
        };
        let colon = if field.rule.is_empty() { "" } else { ": " };
        format!("- {prefix}{} ({kind}){colon}{}", field.name, field.rule)
    };
    let mut lines = vec![language.say("The fields:", "字段：").to_owned()];
    for field in fields {
        lines.push(line("", field));
        let prefix = person_prefix(field, fields, language);
        lines.extend(field.parts.iter().map(|it| line(&prefix, it)));
    }
    lines.join("\n")
}

/// One line for each kind of field that there is. `is_whole` shows values, and not changes.
pub fn example(fields: &[Field], language: Language, is_whole: bool) -> Vec<String> {
    let line = |prefix: &str, field: &Field| {
        let middle = (field.min.unwrap_or(0.0) + field.max.unwrap_or(20.0)) / 2.0;
        let value = match field.kind {
            Kind::Number | Kind::Meter if is_whole => middle.round().to_string(),
            Kind::Meter if prefix.is_empty() => "-2".into(),
            Kind::Number | Kind::Meter => "+1".into(),
            Kind::Text => language.say("what it is now", "现在的内容").into(),
            Kind::Choice => field.options.last()?.clone(),
            Kind::List if is_whole => language
                .say("one thing; another thing", "某一项; 另一项")
                .into(),
            Kind::List => language
                .say("+something gained, -something lost", "+得到的, -失去的")
                .into(),
            Kind::People => return None,
        };
        Some(format!("{prefix}{}: {value}", field.name))
    };
    let is_first = |it: &&Field| fields.iter().find(|other| other.kind == it.kind) == Some(it);
    let lines = fields
        .iter()
        .filter(is_first)
        .filter_map(|field| match field.parts.first() {
            Some(part) => line(&person_prefix(field, fields, language), part),
            None => line("", field),
        });
    lines.collect()
}

pub fn block(lines: &[String]) -> String {
    format!("<TrackerUpdate>\n{}\n</TrackerUpdate>", lines.join("\n"))
}

/// What stands before a part's name. The only group needs no name of its own there.
fn person_prefix(group: &Field, fields: &[Field], language: Language) -> String {
    let name = language.say("Name", "人名");
    match fields.iter().filter(|it| it.kind == Kind::People).count() {
        1 => format!("{name}/"),
        _ => format!("{}/{name}/", group.name),
    }
}

fn shown(field: &Field, value: &Value, language: Language) -> String {
    let text = match value {
        Value::Number(number) => {
            // A model that copies the line must not thereby subtract.
            let equals = if number.as_f64() < Some(0.0) { "=" } else { "" };
            let max = field.max.filter(|_| field.kind == Kind::Meter);
            format!(
                "{equals}{number}{}",
                max.map(|it| format!("/{it}")).unwrap_or_default()
            )
        }
        Value::Array(items) => Vec::from_iter(items.iter().filter_map(Value::as_str)).join("; "),
        _ => value.as_str().unwrap_or_default().into(),
    };
    match text.is_empty() {
        true => language.say("none", "无").into(),
        false => text,
    }
}
