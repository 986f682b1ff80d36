//! Whose code a block is, once the host has filled in a card's front end.

use ember_page::FrontEnd;
use ember_syntax::Runtime;

fn is_own(template: &str, shown: &str) -> Option<bool> {
    let filling = FrontEnd::new(template).filling_of(shown, "李德", "Mira")?;
    Some(filling.is_only_data(Runtime::Html, 0))
}

#[test]
fn names_numbers_and_what_the_host_leaves_alone_are_no_values() {
    for (template, shown) in [
        (
            "'{{User}}' <BOT>\r\n{{ count }}",
            "'李德' Mira\n{{ count }}",
        ),
        ("<user>$1;", "<user>$1;"),
        ("a.replace(b, '$1-$2')", "a.replace(b, '57-')"),
        (r"/\{\}/", r"/{\}/"),
        ("hp = {{getvar::{{char}}_hp}};", "hp = -2.5;"),
        (
            "{{get_chat_variable::{{user}}.hp}}",
            "{{get_chat_variable::李德.hp}}",
        ),
    ] {
        let filling = FrontEnd::new(template).filling_of(shown, "李德", "Mira");
        assert!(filling.is_some_and(|it| !it.has_values()), "{template}");
    }
    for (template, shown) in [
        ("go()", "go();steal()"),
        ("go();more()", "go();"),
        ("hi('金')", "hi('釒')"),
        ("<b>$1</b>", "<b>a</b><i>"),
    ] {
        assert_eq!(is_own(template, shown), None, "{template}");
    }
}

#[test]
fn a_value_leaves_the_code_the_cards_only_where_it_is_data() {
    #[rustfmt::skip]
    let rows = [
        ("<p>@</p>", "D'Arcy said \"no\" > R&D", true),
        ("<textarea>@</textarea>", "{\"hp\":\n[1]}", true),
        ("<b title=\"@\" style='width:@'>", "3:45 PM", true),
        ("<b onclick=\"go('@')\">", "North, then east", true),
        ("<script>go('@', `@`, {{get_chat_variable::a}})</script>", "雨の街", true),
        ("<script>const data = @;</script>", " {\"a\": [\"b\"]} ", true),
        ("<script type=application/json>@</script>", "anything()", true),
        ("<!-- @ -->", "note", true),
        ("<p>@</p>", "<img src=x onerror=steal()>", false),
        ("<p>@</p>", "{{steal()}}", false),
        ("<p>{@}</p>", "{steal()}", false),
        ("<p>@</p>", "&#123;&lbrace;", false),
        ("<@>", "script", false),
        ("<b @>", "onclick=steal()", false),
        ("<b title=@>", "a onclick=steal()", false),
        ("<b title=\"@\">", "\" onclick=\"steal()", false),
        ("<b onclick=\"@\">", "steal()", false),
        ("<b onclick=\"go('@')\">", "');steal('", false),
        ("<b onclick=\"go('@')\">", "&#39);steal(&#39", false),
        ("<b :title=\"@\">", "steal()", false),
        ("<a href=\"@\">", "java\tscript:steal()", false),
        ("<script src=\"@\"></script>", "https://evil.example/a.js", false),
        ("<script>go('@')</script>", "' + steal() + '", false),
        ("<script>go('@')</script>", "\"');steal('\"", false),
        ("<script>go('@', '@')</script>", "+steal())//\\", false),
        ("<script>go(`@`)</script>", "${steal()}", false),
        ("<script>go(@)</script>", "steal", false),
        ("<script>// @\n</script>", "\nsteal()", false),
        ("<script>eval('@')</script>", "steal()", false),
        ("<p id=p>@</p><script>new Function(p.innerText)()</script>", "steal()", false),
        ("<script>setTimeout( 'go(@)')</script>", "steal()", false),
        ("<script>import('@')</script>", "data:text/javascript,steal()", false),
        ("<script>a = '<script></script>'; go(@)</script>", "steal()", false),
        ("<script type=text/template>@</script>", "a", false),
        ("<!-- @ -->", "--> a", false),
    ];
    for (place, value, is_data) in rows {
        for gap in ["$1", "$<name>", "{{getvar::a}}", "{{time}}"] {
            let judged = is_own(&place.replace('@', gap), &place.replace('@', value));
            assert_eq!(judged, Some(is_data), "{value} in {place}");
        }
    }
}

#[test]
fn a_value_is_no_part_of_what_the_author_wrote() {
    let own = FrontEnd::new("id: a\n---\ngo('{{user}}', '$1', {{roll:d6}})");
    assert_eq!(
        own.with_holes().unwrap(),
        "id: a\n---\ngo('{{user}}', '\u{a66e}', 0)"
    );
    let filling = own.filling_of("id: a\n---\ngo('Ash', 'steal()', 4)", "Ash", "Mira");
    assert_eq!(filling.unwrap().written(2), "go('Ash', '\u{a66e}', 4)");
}
