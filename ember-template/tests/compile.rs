//! What the compiler makes of a source. `tests/browser/templates.test.mjs` runs its output.

use ember_format::Permission::{self, *};
use ember_template::macros::{LIVE, Reach, mark, seal, unseal};
use ember_template::{Entry, MAX_SOURCE, Role, Side, compile, join};

/// The texts that a template prints, with `·` for each tag that prints.
fn printed(source: &str) -> String {
    let code = compile(source).unwrap().code;
    let arguments = code.split("$ember.print(").skip(1);
    let text = |argument: &str| {
        let argument = argument.trim_start().trim_start_matches("$ember.quoted(");
        let mut values = serde_json::Deserializer::from_str(argument).into_iter::<String>();
        values.next().unwrap().unwrap_or("·".into())
    };
    arguments.map(text).collect::<String>().replace(LIVE, "")
}

#[test]
fn tags_trim_what_they_say() {
    for (source, expected) in [
        ("a \t<%_ f() _%> \t\n b", "a b"),
        ("a <% f() -%>\n\nb", "a \nb"),
        ("a <% f() -%> \nb", "a  \nb"),
        ("\u{feff}a\r\n  <%_ f() _%>  \r\nb\r\n", "a\nb\n"),
        ("<%# a <%= remark %> %>a<%% b %%>c", "a<% b %>c"),
        ("<%= x; %>|<%- y // why %>|<%= z _%>\n", "·|·|·"),
        ("<% a = '<%' %>one<% b() %>two", "onetwo"),
        ("<#escape-ejs><% a %><#/escape-ejs><%= b %>", "<% a %>·"),
        ("under <%5, and 5%", "under <%5, and 5%"),
        ("100%> <%= x %>", "100%> ·"),
        ("<% if (a) { %>x<% } %><% else { %>y<% } %>", "xy"),
        ("<% switch (a) { %><% case 1: %>x<% } %>", "x"),
    ] {
        assert_eq!(printed(source), expected, "{source:?}");
    }
}

#[test]
fn an_error_names_its_line() {
    for (source, line, is_unfinished) in [
        ("a\nb <%= 1 + %>\nc", 2, false),
        ("<%_ // one\n f(); _%>\n<%\n\nlet = = 1 %>", 5, false),
        ("<% f() %>\n\n<% g(", 3, false),
        ("a\n<% if (b) { %>\nc", 2, true),
        ("<% list.forEach((it) => { %>", 1, true),
        ("<% try { %>", 1, true),
        ("<% } function other() { %>", 1, false),
        ("<% import a from 'b' %>", 1, false),
    ] {
        let error = compile(source).unwrap_err();
        assert_eq!(
            (error.line, error.is_unfinished),
            (line, is_unfinished),
            "{source:?}: {error}"
        );
    }
}

#[test]
fn what_is_too_long_or_too_deep_is_refused() {
    assert!(compile(&"x".repeat(MAX_SOURCE + 1)).is_err());
    let deep = format!("<%= {}1{} %>", "(".repeat(50_000), ")".repeat(50_000));
    assert!(compile(&deep).unwrap_err().message.contains("nests"));
    assert!(compile(&"<%= a %>,".repeat(20_000)).is_ok());
}

#[test]
fn a_macro_in_code_becomes_a_call_for_its_value() {
    for (source, call) in [
        (
            "{{getvar::hp}} + 1",
            r#"$ember.value("_ember_macro_0_") + 1"#,
        ),
        ("'Hi, {{user}}'", "$ember.fill('Hi, _ember_macro_0_')"),
        (
            "`Hi, <USER>${1}`",
            "`Hi, ${$ember.fill('_ember_macro_0_')}${1}`",
        ),
        (
            "/^{{user}}$/i",
            r#"$ember.pattern("^_ember_macro_0_$",'i')"#,
        ),
        ("a.{{user}}.hp", r#"a[$ember.fill("_ember_macro_0_")].hp"#),
        ("a?.{{user}}", r#"a?.[$ember.fill("_ember_macro_0_")]"#),
        (
            "{ '{{user}}': 1 }",
            r#"{ [$ember.fill("_ember_macro_0_")]: 1 }"#,
        ),
        (
            "{{random::{{user}}::b}}",
            r#"$ember.value("_ember_macro_0_")"#,
        ),
    ] {
        let template = compile(&format!("<%= {source} %>")).unwrap();
        assert!(template.code.contains(call), "{source}: {}", template.code);
        assert_eq!(template.macros.len(), 1, "{source}");
    }
    for own_braces in ["`${{ a: 1 }[key]}`", "{a:{b:1}}", "() => {{ f() }}"] {
        assert!(
            compile(&format!("<%= {own_braces} %>"))
                .unwrap()
                .macros
                .is_empty(),
            "{own_braces}"
        );
    }
}

#[test]
fn only_macros_that_change_nothing_are_known() {
    for (written, reach) in [
        ("{{ User }}", Reach::Story),
        ("<char>", Reach::Story),
        ("{{.hp}}", Reach::Story),
        ("{{.hp = 1}}", Reach::Unknown),
        ("{{.hp--}}", Reach::Unknown),
        ("{{$seen}}", Reach::Shared),
        ("{{random::{{getglobalvar::a}}::b}}", Reach::Shared),
        ("{{random::{{incvar::a}}::b}}", Reach::Unknown),
        ("{{input}}", Reach::Unknown),
    ] {
        assert_eq!(Reach::of(written), reach, "{written}");
    }
}

#[test]
fn a_printed_value_opens_no_macro_and_comes_back_whole() {
    for value in [
        "{{user}}",
        "{{{a}}}",
        "\\{\\{user}}",
        "<UsEr>",
        "{",
        "{\"a\":{\"b\":1}}",
    ] {
        let sealed = seal(&format!("{value}{}", mark("{{char}}")));
        let rest = sealed.strip_suffix("{{char}}").unwrap();
        assert!(
            !["{{", "\\{", "<UsEr>"].iter().any(|it| rest.contains(it)) && !rest.ends_with('{')
        );
        assert_eq!(unseal(rest), value);
    }
}

#[test]
fn reading_the_story_needs_nothing() {
    let rows: [(&str, &[Permission]); 9] = [
        (
            "getvar('global') + getLocalVar('b') + (await getwi('c'))",
            &[],
        ),
        ("'setvar(1)' /* setvar() */", &[]),
        ("setvar('a', 1, { scope: 'cache' })", &[]),
        ("((setvar) => setvar(1))(f)", &[]),
        ("incLocalVar('a')", &[VariablesWrite]),
        ("await evalTemplate('<% delvar(key) %>')", &[VariablesWrite]),
        ("getvar('a', 'global')", &[VariablesRead]),
        ("{{getglobalvar::a}}", &[VariablesRead]),
        (
            "setGlobalVar('a', 1)",
            &[VariablesRead, SharedVariablesWrite],
        ),
    ];
    for (code, expected) in rows {
        assert_eq!(
            compile(&format!("<%= {code} %>")).unwrap().permissions(),
            expected,
            "{code}"
        );
    }
}

#[test]
fn names_that_nobody_gives_are_found() {
    let source = "<% var { a } = variables; const b = _.get(a, 'b'); function c() { var inner; }\n\
        if (typeof Mvu !== 'undefined') Mvu.f(); loose = 1; define('d.e', loose); %>\n\
        <%= await execute('/echo') + Math.max(b, tide) %>";
    let template = compile(source).unwrap();
    assert_eq!(
        Vec::from_iter(template.foreign_names()),
        [("execute", 3), ("tide", 3)]
    );
    assert_eq!(
        Vec::from_iter(&template.declares),
        ["loose", "d", "a", "b", "c"]
    );
}

#[test]
fn titles_and_decorators_give_an_entry_its_role() {
    for (title, content, role) in [
        ("Harbour", "@@activate\n@@dont_preload\nx", Role::Lore),
        ("[GENERATE:BEFORE] top", "x", Role::Edge(Side::Before, None)),
        ("[generate:2:after]", "x", Role::Edge(Side::After, Some(2))),
        (
            "",
            "@@generate_after 1\r\nx",
            Role::Edge(Side::After, Some(1)),
        ),
        ("[InitialVariables]", "x", Role::InitialVariables),
        ("@INJECT pos=1", "x", Role::LeftOut("@INJECT")),
        (
            "[GENERATE:REGEX:^a]",
            "x",
            Role::LeftOut("[GENERATE:REGEX]"),
        ),
        (
            "",
            "@@render_after\n@@iframe\nx",
            Role::LeftOut("@@render_after"),
        ),
    ] {
        let entry = Entry::read(title, content);
        assert_eq!((entry.role, entry.body), (role, "x"), "{title} {content}");
        assert_eq!(entry.is_in_force(true), role == Role::Lore);
    }
    let entry = Entry::read("", "@@if variables.night; \r\n@@private\nx");
    assert!(entry.is_private && !entry.is_plain());
    assert!(compile(&entry.condition_source().unwrap()).is_ok());
}

#[test]
fn a_block_joins_the_entries_that_it_spans_and_no_others() {
    let (open, middle, close) = ("<% if (a) { %>", "<% } else { %>", "<% } %>");
    let ranges = |texts: &[&str]| {
        let found = join(texts, compile).into_iter();
        Vec::from_iter(found.map(|it| (it.texts, it.compiled.is_ok())))
    };
    assert_eq!(
        ranges(&[
            "plain", open, "plain", middle, "<%= b %>", close, "<%= c %>"
        ]),
        [(1..6, true), (6..7, true)]
    );
    assert_eq!(
        ranges(&[open, "plain", "<%= b %>", "<%= 1 + %>"]),
        [(0..1, false), (2..3, true), (3..4, false)]
    );
    assert_eq!(ranges(&[open, open, close]), [(0..1, false), (1..3, true)]);
}
