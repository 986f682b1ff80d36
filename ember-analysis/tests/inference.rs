//! What inference reads from a source, and what it leaves alone.

use ember_analysis::{Analysis, analyze};
use ember_syntax::Permission::{self, *};
use ember_syntax::Runtime::{Html, Javascript};

/// Reads markup as HTML and all else as JavaScript.
fn read(source: &str) -> Analysis {
    let analysis = analyze(
        if source.starts_with('<') {
            Html
        } else {
            Javascript
        },
        source,
    );
    assert_eq!(analysis.syntax_error, None, "{source}");
    analysis
}

fn assert_needs(rows: &[(&str, &[Permission])]) {
    for (source, permissions) in rows {
        assert_eq!(read(source).permissions(), *permissions, "{source}");
    }
}

#[test]
fn a_call_is_seen_however_it_is_reached() {
    for source in [
        "ember.submit({})",
        "window.ember?.submit?.({})",
        "globalThis['ember']['submit']({})",
        "const api = window.ember || {}; api.submit({})",
        "const { submit: send } = ember; send({})",
        "let api; api = ember; api.submit({})",
        "const send = ember.submit.bind(ember); button.onclick = () => send({})",
        "(function (e) { e.submit({}) })(ember)",
        "class A { api = ember; go() { this.api.submit({}) } }",
        "texts.forEach(ember.submit)",
        "root.innerHTML = `<button onclick=\"ember.submit({ text: '${text}', n: ${n} })\">`",
        "html += '<a onclick=\"ember.submit({ text: \\'' + text + '\\' })\">go</a>'",
        "a.setAttribute('onclick', 'ember.submit({})')",
        "setTimeout('ember.submit({})')",
        "<p ONCLICK=ember&period;submit({})>",
        "<p onclick='api.submit({})'></p><script>const api = ember</script>",
        "<a href='javascript:ember.submit({})'>",
        "<script type=text/template><p onclick='ember.submit({})'></script>",
        "<script type=module>await ember.submit({})</script>",
    ] {
        assert_eq!(read(source).permissions(), [Submit], "{source}");
    }
    assert_needs(&[
        ("const { state: { read } } = ember; read()", &[StateRead]),
        (
            "save(ember.state); function save(s) { s.write({}) }",
            &[StateWrite],
        ),
        ("ember.state[verb]({})", &[StateRead, StateWrite]),
        (
            "await ember.generate(); await ember.inject({})",
            &[Inject, Generate],
        ),
    ]);
}

#[test]
fn mentions_and_local_names_need_nothing() {
    for source in [
        "// ember.submit({}) fetch('https://example.com') d3.select()",
        "root.textContent = 'Call ember.submit() or fetch(url), says https://example.com'",
        "const ember = { submit() {} }; ember.submit()",
        "function f(fetch, $, _) { fetch($(_.x)) }",
        "dog.fetch(); form.submit(); const pattern = /ember.submit(x)/",
        "if (typeof fetch === 'function' && ember.submit) ready()",
        "for (const z of zs) z.toFixed()",
        "z = 5; z.toFixed()",
        "<script>const $ = (id) => id</script><p onclick='$(1)'>",
        "<p>ember.submit()</p><!-- <script>fetch(x)</script> -->",
        "<textarea><script>fetch(x)</script></textarea>",
        "plugin({ homepage: 'https://pinia.vuejs.org', errors: 'https://react.dev/errors/' })",
        "<a href='https://example.com'>x</a><svg xmlns='http://www.w3.org/2000/svg'/>",
        "document.createElementNS('http://www.w3.org/2000/svg', 'g'); a.href = 'https://example.com'",
        "<img src='data:image/png;base64,AA'><style>/* url(https://example.com/a) */</style>",
    ] {
        assert_eq!(read(source), Analysis::default(), "{source}");
    }
}

#[test]
fn origins_are_listed_as_far_as_they_can_be_read() {
    for (source, origins) in [
        (
            "fetch('HTTPS://Example.com:443/a')",
            &["https://example.com"][..],
        ),
        (
            "fetch(`https://example.com:8443/${id}`)",
            &["https://example.com:8443"],
        ),
        (
            "fetch(`https://example.com${path}`)",
            &["https://example.com"],
        ),
        ("fetch(`https://${shard}.example.com/`)", &[]),
        ("fetch('https://api.' + domain)", &[]),
        ("fetch(address)", &[]),
        (
            "xhr.open('GET', 'http://example.org/a')",
            &["http://example.org"],
        ),
        (
            "const cast = [{ face: 'https://example.net/a.png' }]",
            &["https://example.net"],
        ),
        ("root.innerHTML = `<img src=\"${face}\">`", &[]),
        ("a.style.background = `url(${face})`", &[]),
        (
            "<img srcset='https://example.com/1 1x, //example.org/2 2x'>",
            &["https://example.com", "https://example.org"],
        ),
        (
            "<p style='background:URL( \"https://example.com/a b\" )'>",
            &["https://example.com"],
        ),
    ] {
        let analysis = read(source);
        assert_eq!(analysis.permissions(), [NetworkFetch], "{source}");
        assert_eq!(analysis.origins, origins, "{source}");
    }
}

#[test]
fn fonts_need_the_network_and_catalog_addresses_do_not() {
    let analysis = read(
        "<link rel=stylesheet href='https://fonts.example.com/a?x=1&amp;y=2'>
        <script src='https://unpkg.com/lodash'></script>
        <style>@import url('https://fonts.example.com/b?w@4;7');
        @font-face { src: url(https://example.com/c) }</style>",
    );
    let fonts = [
        "https://fonts.example.com/a?x=1&y=2",
        "https://fonts.example.com/b?w@4;7",
        "https://example.com/c",
    ];
    assert_eq!(analysis.fonts, fonts);
    assert_eq!(analysis.permissions(), [NetworkFetch]);
    assert_eq!(
        analysis.origins,
        ["https://fonts.example.com", "https://example.com"]
    );
    assert_eq!(
        read("<style>@import '//fonts.googleapis.com/css2?family=Lora';</style>").origins,
        ["https://fonts.googleapis.com", "https://fonts.gstatic.com"]
    );
    assert_needs(&[
        ("<script src='https://unpkg.com/lodash'></script>", &[]),
        (
            "<style>@font-face { src: local(A), url(data:font/woff2,a) }</style>",
            &[],
        ),
        (
            "css = `@font-face { src: url(https://example.com/${name}) }`",
            &[NetworkFetch],
        ),
    ]);
}

#[test]
fn commands_need_what_they_do() {
    assert_needs(&[
        (
            "triggerSlash(`/send I ${move}.|/trigger`)",
            &[Submit, Generate],
        ),
        (
            "const command = '/SEND ' + text; TavernHelper.triggerSlash(command)",
            &[Submit],
        ),
        (
            "triggerSlash('/send a \\\\|/trigger {{pick::b|/setinput}}')",
            &[Submit],
        ),
        (
            "function run(c) { parent.triggerSlash(c) } run('/setinput a'); run('/echo b')",
            &[Draft],
        ),
        (
            "triggerSlash(button.dataset.command)",
            &[Submit, Generate, Draft],
        ),
        (
            "let c = '/send a'; c += more; triggerSlash(c)",
            &[Submit, Generate, Draft],
        ),
        ("createChatMessages([{ role: 'user', message }])", &[Submit]),
        (
            "parent.document.getElementById('send_textarea').value = a",
            &[Draft],
        ),
        ("top.document.querySelector('#send_but').click()", &[Submit]),
        (
            "setChatMessages([{ message_id: 0, swipe_id: 1 }])",
            &[Greeting],
        ),
    ]);
}

#[test]
fn a_status_bar_reads_its_own_and_the_latest_message_freely() {
    for source in [
        "getChatMessages(getCurrentMessageId())",
        "const id = await getCurrentMessageId(); getChatMessages(`${id}`)",
        "let id = null; id = getCurrentMessageId(); getChatMessages(Number(id))",
        "getChatMessages(typeof getCurrentMessageId === 'function' ? getCurrentMessageId() : 0)",
        "function load(id) { getChatMessages(id) } load(getCurrentMessageId())",
        "getVariables({ type: 'message' })",
        "Mvu.getMvuData({ type: 'message', message_id: 'latest' })",
        "const message_id = getCurrentMessageId(); getVariables({ type: 'message', message_id })",
        "stores.define({ type: 'message', message_id: -1 }, (option) => getVariables(option))",
    ] {
        let analysis = read(source);
        assert!(
            analysis.tavern_helper && analysis.needs.is_empty(),
            "{source}: {:?}",
            analysis.needs
        );
    }
}

#[test]
fn other_reads_must_be_allowed_before_the_app_mounts_and_writes_need_not() {
    for (source, permission, synchronous) in [
        ("getChatMessages(0)", ChatRead, true),
        ("getChatMessages(getCurrentMessageId() - 1)", ChatRead, true),
        (
            "getChatMessages(`0-${getCurrentMessageId()}`)",
            ChatRead,
            true,
        ),
        (
            "let id = getCurrentMessageId(); id--; getChatMessages(id)",
            ChatRead,
            true,
        ),
        ("ids.map(getChatMessages)", ChatRead, true),
        ("getVariables()", VariablesRead, true),
        ("getAllVariables()", VariablesRead, false),
        ("getVariables({ type: 'global' })", VariablesRead, true),
        (
            "getVariables({ type: 'message', message_id: 3 })",
            VariablesRead,
            true,
        ),
        (
            "define({ type: 'chat' }, (option) => getVariables(option))",
            VariablesRead,
            true,
        ),
        (
            "Mvu.replaceMvuData(data, { type: 'message' })",
            VariablesWrite,
            false,
        ),
    ] {
        let needs: Vec<_> = read(source)
            .needs
            .iter()
            .map(|need| (need.permission, need.synchronous))
            .collect();
        assert_eq!(needs, [(permission, synchronous)], "{source}");
    }
}

#[test]
fn a_write_needs_the_right_to_read_its_table() {
    for source in [
        "updateVariablesWith(f)",
        "deleteVariable('a', { type: 'chat' })",
    ] {
        assert_eq!(
            read(source).permissions(),
            [VariablesRead, VariablesWrite],
            "{source}"
        );
    }
}

#[test]
fn libraries_are_inferred_in_the_catalogs_order() {
    for (source, libraries) in [
        (
            "anime({}); Matter.x; new Chart(); THREE.x; d3.x; new p5()",
            "d3 three p5 anime chartjs matter",
        ),
        ("function setup() { createCanvas(1, 1) }", "p5"),
        ("new THREE.OrbitControls()", "three three-orbit"),
        (
            "const { createApp } = Vue; z.object(YAML.parse(_.trim(a)))",
            "lodash vue zod yaml",
        ),
        (
            "$('p').draggable(); toastr.info('a')",
            "jquery jquery-ui toastr",
        ),
        ("panel.draggable()", ""),
        ("<i class='fa-solid fa-heart'></i>", "fontawesome"),
        ("icon.className = `fas ${name}`", "fontawesome"),
        ("<p class='flex md:p-4'>", "tailwind"),
        (
            "<p class='flex hidden mt-2'><style>.mt-2 { margin: 2px }</style>",
            "",
        ),
        (
            "<script src=https://unpkg.com/vue@2></script><script>new Vue()</script>",
            "vue2",
        ),
    ] {
        assert_eq!(read(source).libraries.join(" "), libraries, "{source}");
    }
}

#[test]
fn what_will_be_refused_is_named_with_its_line() {
    let source = "<iframe></iframe>\r\n<script>\r\ngetPreset({});\r\ntriggerSlash('/delchat');\r\n\
        getVariables({ type: 'preset' });\r\n$('body').load(address)</script>";
    let found: Vec<_> = read(source)
        .unsupported
        .iter()
        .map(|each| format!("{} {}", each.line, each.name))
        .collect();
    assert_eq!(
        found,
        [
            "1 <iframe>",
            "3 getPreset",
            "4 /delchat",
            "5 preset variables",
            "6 $(…).load"
        ]
    );
}

#[test]
fn reaching_into_the_host_page_is_named() {
    let source =
        "const host = window.parent.document; host.body.append(a); document.body.append(a);
        top.document.querySelector('#chat'); host.querySelector('#send_but')";
    let names: Vec<_> = read(source)
        .unsupported
        .into_iter()
        .map(|each| each.name)
        .collect();
    assert_eq!(
        names,
        [
            "parent.document.body",
            "parent.document.querySelector('#chat')"
        ]
    );
}

#[test]
fn a_need_has_its_first_line_and_a_reason() {
    let needs =
        read("const a = '\\n\\n';\nhtml = `\n<p onclick='ember.generate()'>`;\nember.generate()")
            .needs;
    assert_eq!(needs.len(), 1);
    assert_eq!(
        (needs[0].line, &*needs[0].because),
        (3, "calls ember.generate")
    );
}

#[test]
fn buttons_are_wired_only_in_markup_without_code() {
    assert_needs(&[
        ("<button>North</button>", &[Submit]),
        (
            "<button data-inject-content=x>North</button>",
            &[Submit, Inject, Generate],
        ),
        ("<button onclick='this.remove()'>North</button>", &[]),
        ("<button>North</button><script>1</script>", &[]),
    ]);
    assert!(read("<button>North</button>").buttons);
}

#[test]
fn storage_and_the_helpers_extras_are_noticed() {
    assert!(read("window.sessionStorage.a").storage);
    assert!(read("<div class='a user_avatar'>").tavern_helper);
    assert!(read("window.top.document").tavern_helper);
    assert!(!read("const { top, parent } = box; top + parent").tavern_helper);
}

#[test]
fn a_write_that_may_outlast_the_chat_has_a_permission_of_its_own() {
    let (own, shared) = (&[VariablesWrite][..], &[SharedVariablesWrite][..]);
    let both = &[VariablesWrite, SharedVariablesWrite][..];
    for (source, expected) in [
        ("replaceVariables(v)", own),
        ("replaceVariables(v, {})", own),
        ("replaceVariables(v, { type: a ? 'chat' : 'message' })", own),
        (
            "define({ type: 'message' }, (option) => replaceVariables(v, option))",
            own,
        ),
        ("insertVariables(v, { type: 'global' })", shared),
        (
            "const type = 'character'; deleteVariable('a', { type })",
            shared,
        ),
        (
            "define({ type: 'global' }, (option) => replaceVariables(v, option))",
            shared,
        ),
        ("replaceVariables(v, { type: a ? 'chat' : 'global' })", both),
        ("replaceVariables(v, { type: select.value })", both),
        ("replaceVariables(v, { ...option })", both),
        ("replaceVariables(v, option)", both),
        ("replaceVariables(...all)", both),
    ] {
        let mut permissions = read(source).permissions();
        permissions.retain(|it| *it != VariablesRead);
        assert_eq!(permissions, expected, "{source}");
    }
}

#[test]
fn dialogs_are_seen_however_they_are_called() {
    for (source, dialogs) in [
        ("if (confirm('Pay?')) pay()", true),
        ("name = window.prompt('Name?')", true),
        ("self.confirm?.(a); globalThis.x", true),
        ("parent.confirm(a)", true),
        ("const { prompt: ask } = globalThis; ask()", true),
        ("const ask = confirm.bind(window); ask()", true),
        ("confirm.call(window, a)", true),
        ("questions.filter(confirm)", true),
        ("<a onclick='return confirm(1)'>", true),
        ("root.innerHTML = '<a onclick=\"prompt()\">'", true),
        ("function confirm() {} confirm()", false),
        ("const send = (prompt) => go(prompt)", false),
        ("prompt = 'A castle'; go(prompt)", false),
        ("dialog.confirm(); alert('confirm(a)') // prompt()", false),
        (
            "<p id=confirm></p><script>confirm.hidden = true</script>",
            false,
        ),
    ] {
        assert_eq!(read(source).dialogs, dialogs, "{source}");
    }
}

#[test]
fn avatars_are_seen_by_class_macro_and_path() {
    for (source, user, character) in [
        ("<p class='a user-avatar'>", true, false),
        ("a.classList.add('char_avatar')", false, true),
        ("html = `<p class='${who}_avatar'>`", true, true),
        ("<img src='{{userAvatarPath}}'>", true, false),
        (
            "<style>p { background: url({{CHARAVATARPATH}}) }</style>",
            false,
            true,
        ),
        ("<img src='/User Avatars/me.png'>", true, false),
        (
            "<p style='background: url(User%20Avatars/me.png)'>",
            true,
            false,
        ),
        ("face = `./characters/${name}.png`", false, true),
        (
            "<img src='/thumbnail?type=avatar&amp;file=a.png'>",
            false,
            true,
        ),
        (
            "face = 'thumbnail?file=' + file + '&type=persona'",
            true,
            false,
        ),
        (
            "<img src='https://example.com/characters/a.png'>",
            false,
            false,
        ),
        (
            "<p class=avatar>/characters/ and user_avatar</p>",
            false,
            false,
        ),
    ] {
        let Analysis {
            avatars,
            tavern_helper,
            ..
        } = read(source);
        let found = (avatars.user, avatars.character, tavern_helper);
        assert_eq!(found, (user, character, user || character), "{source}");
    }
}

#[test]
fn jquery_loads_only_what_the_source_names_and_needs_no_network_for_it() {
    for (source, refused) in [
        ("$('body').load('https://example.com/a')", &[][..]),
        (
            "const box = jQuery('#a').empty(); box.load(address)",
            &["$(…).load"],
        ),
        ("$.getScript('https://example.com/a.js')", &[]),
        ("addresses.map($.getScript)", &["$.getScript"]),
        ("$.getScript('https://d3js.org/d3.v7.min.js')", &[]),
        ("$(window).load(() => start()); loader().load(name)", &[]),
    ] {
        let analysis = read(source);
        let names: Vec<_> = analysis.unsupported.iter().map(|it| &it.name).collect();
        assert_eq!(names, refused, "{source}");
        assert_eq!(analysis.needs, [], "{source}");
    }
}

#[test]
fn a_source_with_macros_is_understood_and_only_other_scopes_need_a_permission() {
    let own = read("ember.submit({{get_message_variable::a}})");
    assert!(own.tavern_helper);
    assert_eq!(own.permissions(), [Submit]);
    let others = read("<p>{{get_chat_variable::a}}\n{{get_preset_variable::a}}");
    assert_eq!(others.permissions(), [VariablesRead]);
    assert_eq!(others.unsupported[0].line, 2);
}

#[test]
fn calls_that_change_the_story_ask_for_no_more_than_their_arguments_need() {
    use ember_syntax::Permission::*;
    for (source, expected) in [
        ("generateRaw({}); stopAllGeneration()", &[Ask][..]),
        ("injectPrompts([prompt])", &[Inject]),
        ("getCharWorldbookNames('current')", &[LorebookRead]),
        (
            "TavernHelper.updateWorldbookWith(name, f)",
            &[LorebookRead, LorebookWrite],
        ),
        (
            "ember.writeLorebook({}); ember.editMessage({})",
            &[LorebookWrite, ChatWrite],
        ),
        (
            "setChatMessages([{ message_id: 0, message }])",
            &[ChatWrite],
        ),
        (
            "setChatMessages([{ message_id: last, swipe_id: 1 }])",
            &[Greeting, ChatWrite],
        ),
        ("setChatMessages(changes)", &[Greeting, ChatWrite]),
        ("setChatMessage(text, 0, { swipe_id: 1 })", &[Greeting]),
        (
            "createChatMessages([{ role: 'user', message }], { refresh: 'none' })",
            &[Submit],
        ),
        (
            "createChatMessages([{ role: 'user', message, data }])",
            &[Submit, ChatWrite],
        ),
        (
            "createChatMessages([{ role: 'assistant', message }])",
            &[ChatWrite],
        ),
        ("show(SillyTavern.getContext().name1)", &[]),
        ("show(SillyTavern.chat[0].swipe_id)", &[ChatRead]),
        (
            "SillyTavern.chat[0].swipe_id = 1; SillyTavern.saveChat()",
            &[ChatRead, Greeting],
        ),
        (
            "const host = first([() => window.SillyTavern]), it = host?.getContext?.();
            it.chat[1].mes = pick(it.chat[1].swipe_id); it.saveChat()",
            &[ChatRead, ChatWrite],
        ),
        ("show(SillyTavern, canvas.getContext('2d'), my.chat)", &[]),
        (
            "const { chat } = parent.SillyTavern.getContext()",
            &[ChatRead],
        ),
    ] {
        let needs = read(&format!("<script>{source}</script>")).needs;
        let found = std::collections::BTreeSet::from_iter(needs.iter().map(|it| it.permission));
        assert_eq!(Vec::from_iter(found), expected, "{source}");
    }
}

#[test]
fn an_app_that_names_a_media_folder_counts_as_seeing_the_story() {
    for (source, expected) in [
        ("<img src='/backgrounds/inn.jpg'>", true),
        ("<img src='characters/Mira/joy.png'>", true),
        ("<img src='/thumbnail?type=bg&file=a.png'>", true),
        ("<p :style=\"{ background: pick('/backgrounds/') }\">", true),
        (
            "<style>p { background: url('./User/Images/雨.png') }</style>",
            true,
        ),
        ("new Audio('assets/bgm/' + name + '.mp3')", true),
        ("a.style.background = `url(/backgrounds/${name})`", true),
        ("chunks = ['assets/index-4f.js']", false),
        ("tab = 'characters'", false),
        ("<img src='https://example.com/backgrounds/a.png'>", false),
    ] {
        let found = read(source);
        assert_eq!(found.tavern_helper, expected, "{source}");
        assert!(!found.avatars.any(), "{source}");
    }
}

#[test]
fn a_refused_name_is_listed_unless_the_source_has_its_own() {
    let refused = |source| read(source).unsupported.len();
    assert_eq!(refused("importRawCharacter('a', b); loadPreset('c')"), 2);
    assert_eq!(refused("getCharacter('current'); replaceScriptInfo('')"), 0);
    assert_eq!(refused("if (typeof getPreset === 'function') go()"), 0);
    let own =
        read("<b onclick=createCharacter()></b><script>window.createCharacter = () => 1</script>");
    assert!(own.unsupported.is_empty() && !own.tavern_helper);
}

#[test]
fn a_key_sent_to_the_message_box_may_send_it() {
    let write = "const box = parent.document.querySelector('#send_textarea'); box.value = 'a';";
    let enter = format!("{write} box.dispatchEvent(new KeyboardEvent('keydown', {{ key }}))");
    assert_needs(&[(write, &[Draft]), (&enter, &[Submit, Draft])]);
}

#[test]
fn a_query_that_is_added_to_an_address_does_not_hide_its_file() {
    for query in [
        "?t=${Date.now()}",
        "${url.includes('?') ? '&' : '?'}t=${now}",
    ] {
        let source = format!("const url = 'https://a.example/x.js'; import(`${{url}}{query}`)");
        let analysis = read(&source);
        assert_eq!(analysis.outside[0].address, "https://a.example/x.js");
        assert_eq!(analysis.unsupported, []);
    }
}
