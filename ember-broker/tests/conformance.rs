//! Runs the WHATWG URL cases through the rules. They are not part of the repository.

use std::net::Ipv4Addr;

use ember_broker::Rules;
use serde_json::Value;

#[test]
#[ignore = "needs the conformance data"]
fn every_whatwg_url_case_is_judged_by_what_a_browser_would_parse() {
    let folder =
        std::env::var("EMBER_CONFORMANCE").expect("EMBER_CONFORMANCE names the data's folder");
    let text = std::fs::read_to_string(format!("{folder}/urltestdata.json")).unwrap();
    let rules = Rules::new("localhost");
    let cases: Vec<Value> = serde_json::from_str(&text).unwrap();
    let (mut passed, mut refused) = (0, 0);
    for case in cases.iter().filter(|case| case.is_object()) {
        let field = |name: &str| case[name].as_str().unwrap_or_default();
        let expected = is_public(case).then(|| {
            let port = if field("port").is_empty() { "" } else { ":" };
            [
                field("protocol"),
                "//",
                field("hostname").trim_end_matches('.'),
                port,
                field("port"),
            ]
            .concat()
        });
        if case["failure"] != true {
            assert_eq!(rules.origin(field("href")).ok(), expected, "{case}");
        }
        // The rules take no base, and an input without `//` can mean something else with one.
        if case["base"].is_null() || field("input").contains("://") {
            assert_eq!(rules.origin(field("input")).ok(), expected, "{case}");
        }
        *if expected.is_some() {
            &mut passed
        } else {
            &mut refused
        } += 1;
    }
    println!("{passed} allowed, {refused} refused");
    assert!(passed > 100 && passed + refused > 800);
}

/// Judges by the parts that the case lists, with no URL parser.
fn is_public(case: &Value) -> bool {
    let host = case["hostname"]
        .as_str()
        .unwrap_or_default()
        .trim_end_matches('.');
    let public_host = match host.parse::<Ipv4Addr>() {
        Ok(address) => {
            !(address.is_private()
                || address.is_loopback()
                || matches!(address.octets()[0], 0 | 224..)
                || address.is_documentation())
        }
        Err(_) => {
            host.contains('.')
                && !host.split('.').any(str::is_empty)
                && !host.ends_with(".test")
                && !host
                    .rsplit('.')
                    .take(1)
                    .any(|last| last.parse::<u64>().is_ok())
        }
    };
    (case["protocol"] == "http:" || case["protocol"] == "https:")
        && case["username"] == ""
        && case["password"] == ""
        && public_host
}
