//! The two things that the tracker's form can ask a model: which fields suit a story, and what
//! values the story so far gives them.

use ember_variables::mvu::for_readers;
use ember_variables::mvu::tracker::{self, Field, Kind, folded, items_in, numbers_in};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use super::wording::{self, Language};

const MOST_PROPOSED: usize = 16;
/// What the instructions and the answer take of a request, and the most that its story does.
const RESERVED_TOKENS: usize = 1_500;
const STORY_TOKENS: usize = 24_000;
const PROPOSAL_TOKENS: usize = 3_000;

/// What a request can tell the model of the open chat.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StorySource {
    /// The name of the player's character.
    pub user: String,
    /// What the cards say of their characters.
    pub about: String,
    /// Each speaker with their text.
    pub messages: Vec<(String, String)>,
    /// The most that a prompt may have.
    pub tokens: usize,
}

/// Asks for fields that suit the story.
pub fn proposal_prompt(source: &StorySource, is_chinese: bool) -> String {
    let half = source
        .tokens
        .saturating_sub(RESERVED_TOKENS)
        .clamp(400, PROPOSAL_TOKENS)
        / 2;
    let about = pieces(&source.about, half).next().unwrap_or_default();
    let (story, user) = (parts(source, half).pop().unwrap_or_default(), &source.user);
    match is_chinese {
        false => format!(
            "<story>\n{about}\n\n{story}\n</story>\n\n\
             The player of this role-play is {user}. Propose 5 to 9 things that are worth keeping track of in it. \
             Use the story's language for the names. Write one per line and nothing else, as: name | kind | when it changes\n\
             The kinds are number, meter, text, choice and list. Put \"each person\" before a kind to keep it for every character.\n\
             Example, for another story:\n\
             Fuel | meter 0 to 100 | Falls with each jump\n\
             Credits | number | Changes with trade\n\
             Port | text | Where the ship is\n\
             Alert | choice: green, amber, red | Follows the danger\n\
             Cargo | list | What is in the hold\n\
             Loyalty | each person meter 0 to 10 | Rises when the captain keeps a promise"
        ),
        true => format!(
            "<story>\n{about}\n\n{story}\n</story>\n\n\
             这段角色扮演的玩家是{user}。请提出 5 到 9 项值得追踪的内容。每行一项，不要写别的，格式为：名称 | 类型 | 何时变化\n\
             类型有：数字、量表、文字、选择、列表。在类型前加“每人”表示为每个角色分别记录。\n\
             另一个故事的示例：\n\
             燃料 | 量表 0 到 100 | 每次跃迁后减少\n\
             信用点 | 数字 | 交易时变化\n\
             港口 | 文字 | 飞船所在的地方\n\
             警戒 | 选择：绿色、黄色、红色 | 随危险程度变化\n\
             货物 | 列表 | 货舱里的东西\n\
             忠诚 | 每人 量表 0 到 10 | 船长守信时上升"
        ),
    }
}

/// The fields in an answer to [`proposal_prompt`]. Lines that are none are passed over.
pub fn read_proposal(answer: &str) -> Vec<Field> {
    let answer = answer.rsplit_once("</think>").map_or(answer, |it| it.1);
    let (mut fields, mut parts) = (Vec::<Field>::new(), Vec::<Field>::new());
    for (field, is_for_each) in answer.lines().filter_map(proposed).take(MOST_PROPOSED) {
        let list = if is_for_each { &mut parts } else { &mut fields };
        if list.iter().all(|it| !it.is_named(&field.name)) {
            list.push(field);
        }
    }
    let name = Language::of(&parts).say("People", "人物");
    if !parts.is_empty() {
        fields.retain(|it| !it.is_named(name));
        fields.push(Field {
            name: name.into(),
            kind: Kind::People,
            parts,
            ..Field::default()
        });
    }
    fields
}

/// The whole story in as few parts as fit a request each, oldest first. The last is a full one.
pub fn story_parts(source: &StorySource) -> Vec<String> {
    parts(
        source,
        source
            .tokens
            .saturating_sub(RESERVED_TOKENS)
            .clamp(400, STORY_TOKENS),
    )
}

/// Asks what the values are at the end of one of those parts. `values` are those before it, if known.
pub fn fill_prompt(fields: &[Field], values: Option<&Value>, part: &str, user: &str) -> String {
    let language = Language::of(fields);
    let before = values.map(|values| {
        let heading = language.say("Before this part of the story:", "这段故事之前：");
        format!(
            "{heading}\n{}\n\n",
            wording::values(fields, &complete(fields, values))
        )
    });
    let order = language.say(
        format!(
            "The player is {user}. Write each field's value as it is at the end of this story, one per line, \
             in a <TrackerUpdate> block and nothing else. Where the story does not say, make a fair guess."
        ),
        format!("玩家是{user}。请写出故事结尾时每个字段的值，每行一项，放在 <TrackerUpdate> 块里，不要写别的。故事没有说明的，请合理推测。"),
    );
    format!(
        "{}<story>\n{part}\n</story>\n\n{order}\n{}\n{}\n{}",
        before.unwrap_or_default(),
        wording::described(fields),
        language.say("Example of the form:", "格式示例："),
        wording::block(&wording::example(fields, language, true)),
    )
}

/// `values` with those in an answer to [`fill_prompt`]. `None` if it has none.
pub fn read_fill(fields: &[Field], values: Option<&Value>, answer: &str) -> Option<Value> {
    let mut all = values
        .and_then(Value::as_object)
        .cloned()
        .unwrap_or_default();
    let state = complete(fields, &all.clone().into());
    let mut read = tracker::read_values(answer, fields, &state);
    all.append(read.as_object_mut().filter(|it| !it.is_empty())?);
    Some(all.into())
}

fn complete(fields: &[Field], values: &Value) -> Value {
    let value = |it: &Field| values.get(&it.name).cloned().unwrap_or(it.first_value());
    fields
        .iter()
        .map(|it| (it.name.clone(), value(it)))
        .collect()
}

/// With whether it is to be kept for each person.
fn proposed(line: &str) -> Option<(Field, bool)> {
    let line = line.trim().trim_matches(['|', '｜']);
    let mut cells = line
        .split(['|', '｜'])
        .map(|it| it.trim_matches([' ', '*', '`', '"']));
    let (name, written, rule) = (
        cells.next()?,
        cells.next()?,
        cells.next().unwrap_or_default(),
    );
    let name = name.trim_start_matches(|it: char| it.is_ascii_digit() || "-•.、) *".contains(it));
    let (head, options) = written
        .split_once([':', '：', '(', '（'])
        .unwrap_or((written, ""));
    let says = |words: &[&str]| words.iter().any(|it| folded(head).contains(it));
    let mut field = Field {
        name: name.replace(['/', ':', '：'], " "),
        rule: rule.into(),
        ..Field::default()
    };
    if let [min, max, ..] = numbers_in(written)[..] {
        (field.min, field.max) = (Some(min), Some(max));
    }
    field.options = items_in(&options.trim_end_matches([')', '）']).replace('/', ","));
    field.kind = match () {
        () if says(&["choice", "enum", "选择", "选项"]) && field.options.len() > 1 => {
            Kind::Choice
        }
        () if says(&["meter", "bar", "scale", "percent", "量表", "进度"]) => Kind::Meter,
        () if says(&["number", "integer", "count", "数字", "数值"]) => Kind::Number,
        () if says(&["list", "列表", "清单"]) => Kind::List,
        () if says(&["text", "string", "choice", "文字", "文本", "选择"]) => Kind::Text,
        () => return None,
    };
    let field = tracker::checked(vec![field]).ok()?.pop()?;
    let is_for_each = says(&["each", "perperson", "percharacter", "每人", "每个"]);
    Some((
        Field {
            id: String::new(),
            ..field
        },
        is_for_each,
    ))
}

fn parts(source: &StorySource, tokens: usize) -> Vec<String> {
    let said =
        |(name, text): &(String, String)| format!("{name}: {}", for_readers(text, Vec::new).trim());
    let (mut parts, mut room) = (Vec::<Vec<String>>::new(), 0);
    for message in source.messages.iter().rev().map(said) {
        for piece in Vec::from_iter(pieces(&message, tokens)).into_iter().rev() {
            let size = piece.chars().map(quarter_tokens).sum::<usize>();
            if size > room {
                parts.push(Vec::new());
                room = 4 * tokens;
            }
            room = room.saturating_sub(size);
            parts
                .last_mut()
                .into_iter()
                .for_each(|it| it.push(piece.into()));
        }
    }
    let joined = |part: Vec<String>| Vec::from_iter(part.into_iter().rev()).join("\n\n");
    parts.into_iter().rev().map(joined).collect()
}

fn pieces(mut text: &str, tokens: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut size = 0;
        let end = text.char_indices().find(|it| {
            size += quarter_tokens(it.1);
            size > 4 * tokens
        });
        let piece;
        (piece, text) = text.split_at(end.map_or(text.len(), |it| it.0));
        (!piece.is_empty()).then_some(piece)
    })
}

/// On the high side for other scripts than Latin, which small models' vocabularies split finely.
fn quarter_tokens(character: char) -> usize {
    match character.len_utf8() {
        1 => 1,
        2 => 3,
        _ => 5,
    }
}
