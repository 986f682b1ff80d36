//! The names that a template can use, and what each takes.

use ember_format::Permission;

/// What the sandbox gives a template, apart from the functions for variables.
const GIVEN: &str = "_ YAML activateWorldInfo activewi alert assistantName charLoreBook charName \
    chatId chatLoreBook console define evalTemplate generateType getChatMessage getChatMessages \
    getPromptsInjected getWorldInfo getwi groupId hasPromptsInjected injectPrompt isDryRun \
    lastCharMessage lastCharMessageId lastMessageId lastUserMessage lastUserMessageId \
    matchChatMessages message_id model print runType swipe_id toastr userLoreBook userName \
    variables window world_info";

/// What ST-Prompt-Template has and Ember leaves out.
const LEFT_OUT: &str = "$ SillyTavern TavernHelper activateRegex activateWorldInfoByKeywords \
    document eval execute faker fetch Function getCharData getchar getchr getEnabledWorldInfoEntries \
    getPresetPrompt getpreset getprp getqr getQuickReply getWorldInfoData include jsonPatch \
    localStorage parseJSON patchVariables setVariableSchema z";

const JAVASCRIPT: &str = "AggregateError Array ArrayBuffer BigInt Boolean DataView Date Error \
    Float32Array Float64Array Infinity Int16Array Int32Array Int8Array Intl JSON Map Math NaN Number \
    Object Promise Proxy RangeError ReferenceError Reflect RegExp Set String Symbol SyntaxError \
    TextDecoder TextEncoder TypeError URL URLSearchParams Uint16Array Uint32Array Uint8Array WeakMap \
    WeakSet arguments atob btoa clearInterval clearTimeout crypto decodeURI decodeURIComponent \
    encodeURI encodeURIComponent escape globalThis isFinite isNaN parseFloat parseInt performance \
    queueMicrotask self setInterval setTimeout structuredClone undefined unescape";

const VERBS: [(&str, &str); 6] = [
    ("getvar", "get"),
    ("setvar", "set"),
    ("incvar", "inc"),
    ("decvar", "dec"),
    ("delvar", "del"),
    ("insvar", "insert"),
];
const SCOPES: [&str; 3] = ["LocalVar", "GlobalVar", "MessageVar"];

/// Whether a template can use the name without declaring it.
pub fn is_provided(name: &str) -> bool {
    is_in(GIVEN, name) || is_in(JAVASCRIPT, name) || variable_function(name).is_some()
}

/// Whether the name works under ST-Prompt-Template, and on purpose not here.
pub fn is_left_out(name: &str) -> bool {
    is_in(LEFT_OUT, name)
}

/// What it takes to use the name. `call` is the source of the call, or empty if it is not called.
pub(crate) fn permissions(name: &str, call: &str) -> &'static [Permission] {
    let Some((verb, scope)) = variable_function(name) else {
        return &[];
    };
    let names = |word: &str| {
        let is_quoted = |quote: char| call.contains(&format!("{quote}{word}{quote}"));
        scope.is_empty() && ['\'', '"', '`'].into_iter().any(is_quoted)
    };
    match (verb, scope == "GlobalVar" || names("global")) {
        ("get", true) => &[Permission::VariablesRead],
        ("get", false) => &[],
        (_, true) => &[Permission::VariablesRead, Permission::SharedVariablesWrite],
        _ if names("cache") => &[],
        _ => &[Permission::VariablesWrite],
    }
}

/// Its verb, and its scope if the name has one.
fn variable_function(name: &str) -> Option<(&'static str, &str)> {
    VERBS.into_iter().find_map(|(short, verb)| {
        let scope = name.strip_prefix(verb).filter(|it| SCOPES.contains(it));
        Some((verb, scope.or((name == short).then_some(""))?))
    })
}

fn is_in(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == name)
}
