//! That the facts are strong enough to be useful. `tests/against_cpython.rs` checks that they are true.

use crate::{Anchor, Group, Pattern, Piece, Refusal};

fn pattern(source: &str) -> Pattern {
    Pattern::parse(source, 0).unwrap_or_else(|refusal| panic!("{source}: {refusal:?}"))
}

fn group(source: &str, number: usize) -> Group {
    pattern(source).groups()[number].clone()
}

fn chars(text: &str) -> Vec<char> {
    text.chars().collect()
}

#[test]
fn numerals() {
    for (source, expected) in [
        (r"-?\d+", [true, true, true]),
        (r" *[0-9]{2}(?:_\d+)* ?", [true, true, true]),
        (r"(?a)\s*\d+", [true, true, true]),
        (r"\s*\d+", [false, false, false]),
        (r"\d*", [false, false, false]),
        (r"(?i)(?:0x)?[0-9a-f]+", [false, true, false]),
        (r"\dx\d", [false, false, false]),
        (r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", [false, false, true]),
        (r"\d+(?:\.\d+)?", [false, false, true]),
        (r"\d+(?:\.\d+)*", [false, false, false]),
        (r"[\d.]+", [false, false, false]),
    ] {
        let whole = group(source, 0);
        assert_eq!([whole.suits_int, whole.suits_hex, whole.suits_float], expected, "{source}");
    }
    assert!(group(r"-(\d+)", 1).is_unsigned);
    assert!(!group(r"([+-9])", 1).is_unsigned);
}

#[test]
fn lengths_and_choices() {
    let bounded = group("(?P<unit>ms|s{1,3})", 1);
    assert_eq!((bounded.name.as_deref(), bounded.shortest, bounded.longest), (Some("unit"), 1, Some(3)));
    assert_eq!(bounded.choices.unwrap(), ["ms", "s", "ss", "sss"]);
    assert_eq!(group("(?i)k", 0).choices.unwrap(), ["K", "k", "\u{212a}"]);
    assert_eq!(group("(?i)i", 0).choices.unwrap(), ["I", "i", "\u{130}", "\u{131}"]);
    assert_eq!(group("(?ai)s", 0).choices.unwrap(), ["S", "s"]);
    assert_eq!(group(r"\d", 0).choices, None);
}

#[test]
fn optional_groups() {
    let nested = pattern("(a)(?:(b)(c)?(d))?");
    let facts: Vec<_> = nested.groups().iter().map(|group| (group.is_optional, group.implied_by.clone())).collect();
    assert_eq!(facts, [(false, vec![]), (false, vec![]), (true, vec![3, 4]), (true, vec![]), (true, vec![2, 3])]);
    assert_eq!(pattern("(a)|(b)(c)").one_is_set(), [[1, 2], [1, 3]]);
    assert!(pattern("(a)|(b)|c").one_is_set().is_empty());
    assert!(pattern("(?:(a)|(b))?").one_is_set().is_empty());
}

#[test]
fn always_matches() {
    for (source, expected) in [
        (r"^(\s*)(.*)", [true, true, false]),
        (r"\s*$", [true, false, false]),
        (r"^(.*)$", [false, false, false]),
        (r"(?s)^(\s*)(.*)$", [true, true, true]),
        (r"\s*+^", [false, false, false]),
        (r"\s+", [false, false, false]),
    ] {
        let anchors = [Anchor::Search, Anchor::Match, Anchor::FullMatch];
        assert_eq!(anchors.map(|anchor| pattern(source).always_matches(anchor)), expected, "{source}");
    }
}

#[test]
fn samples_reach_the_edges() {
    for (source, expected) in [
        (r"elapsed=([\d.]+)", &["elapsed=0", "elapsed=.", "elapsed=00"][..]),
        (r"\d{2}", &["00", "99"]),
        (r"(a|b)(c)?", &["a", "b", "ac"]),
        (r"(?<=:)([xy])\1", &[":xx", ":yy"]),
    ] {
        let samples = pattern(source).samples();
        assert!(expected.iter().all(|text| samples.contains(&text.to_string())), "{source}: {samples:?}");
    }
}

#[test]
fn a_match_may_follow_an_empty_one_in_place() {
    let found = pattern("|a").find_all(&chars("a")).unwrap();
    assert_eq!(found, [[Some((0, 0))], [Some((0, 1))], [Some((1, 1))]]);
}

#[test]
fn backtracking_is_pythons() {
    for (source, text, expected) in [
        ("a?a|a?b", "ab", Some((0, 1))),
        ("(?:a+?)?(?:b(?>c))+", "aabc", Some((0, 4))),
        (r"(?<=(a)|(.))b\2", "aba", None),
    ] {
        let found = pattern(source).find(Anchor::Search, &chars(text), 0);
        assert_eq!(found.map(|found| found.and_then(|spans| spans[0])), Some(expected), "{source}");
    }
}

#[test]
fn doubt_is_not_an_answer() {
    assert_eq!(pattern("a").find(Anchor::Search, &chars("é"), 0), None);
    assert_eq!(pattern("(a*)*").find(Anchor::Search, &chars("a"), 0), None);
    assert_eq!(pattern(r"(a|aa)+\1b").find(Anchor::Search, &['a'; 60], 0), None);
}

#[test]
fn templates() {
    let named = pattern("(?P<n>a)");
    assert_eq!(named.template(r"\n\.\g<n>\1"), Ok(vec![Piece::Text("\n\\.".into()), Piece::Group(1), Piece::Group(1)]));
    assert!(matches!(named.template(r"\2"), Err(Refusal::Invalid(_))));
    assert_eq!(named.template(r"\g<m>"), Err(Refusal::Unsupported));
}

#[test]
fn size_is_bounded() {
    for source in ["(".repeat(10_000), "a{99999999999999999999}".into(), "((a{999}){999}){999}".into()] {
        assert_eq!(Pattern::parse(&source, 0), Err(Refusal::Unsupported));
    }
    for tail in [")", "|b){1,99999}", "){0,99999}"] {
        let deep = pattern(&format!("{}a{}", "(".repeat(32), tail.repeat(32)));
        assert!(deep.samples().len() <= 40);
        assert!(!deep.always_matches(Anchor::FullMatch));
    }
}

#[test]
fn patterns_cross_threads() {
    fn shared(_: impl Send + Sync) {}
    shared(pattern("a"));
}
