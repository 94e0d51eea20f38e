//! Makes claims about random patterns, and has CPython check them. `SILU_PATTERN_CASES` asks for a larger batch.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde_json::{Value, json};
use silu_pattern::{Anchor, Pattern, Piece, Refusal};

const ANCHORS: [Anchor; 3] = [Anchor::Search, Anchor::Match, Anchor::FullMatch];

// Each list is split at its spaces.
const LETTERS: &str = "a b a b c . [ab] [^a] \\w";
const NUMERALS: &str = r"\d \d [0-9] 0 1 - [-+] \. _ e x [\da-f] [\d.] \s \x20 0x \d+ \d+";
const ODDITIES: &str = "k s i K é É ı İ ſ \u{212a} ٣ \n \t # { } ] {} {1,x} \\n \\W \\S \\D [\\s\\S] [^\\W\\d] []a] [a-] \
    [^k] [h-t] [Z-a] [ı-ſ] [^İ] [\\b] [\\0-\\57] \\141 \\0 \\u0061 \\ud800 [b-\\U00010400] [^\\s\\S] (?#\\)) \\-";
const ASSERTIONS: &str = r"^ $ ^ $ \A \Z \b \B \1 \1 \2 (?P=n) (?<=a) (?<!b) (?<=a|b) (?<=(a)|(.))";
/// Engines are most likely to differ in what these leave set after backtracking in a loop.
const CAPTURES: &str =
    r"|a |b |(.) |(a) a b . (a) (b)? (a)?? (a|ab) (a+?) (.)*? (?=(a)) (?!(a)b) (?>(a)|b) (?>(.)+) \1";
const OPENERS: &str = "( ( ( ( ( ( (?: (?: (?: (?P<n> (?> (?= (?! (?i: (?-i: (?s: (?m: (?x: (?a: (?u:";
const QUANTIFIERS: &str = "? ? ? * * + + ?? *? +? {2} {,2} {1,2} {2,} {1,3}? {0} {1} {,}";
const SYNTAX: &str = r"( ( ) ) ) (? (?P (?P< (?P= (?<= (?<! (?# (?i) (?x) < > = ! : [ [ ] ] ^ - - { } , 0 1 2 7 8 \ \ \x
    \u \U0000 \N * + ? | | a b i u L t n d x # $ . é";
const TEMPLATES: &str = r"\ \ \g< \g<n> \g<0> \g<1> \1 \2 > 0 1 4 7 8 n b x g - + é";
const FILLER: &str = "aaabbbc01 \n-._eAkKsSiI\x1c";
const WIDE: &str = "éÉıİſ\u{212a}٣²\u{a0}\u{2003}";

#[test]
fn cpython_agrees() {
    let count = std::env::var("SILU_PATTERN_CASES").map_or(1000, |count| count.parse().expect("a number of cases"));
    let mut python = Command::new("python3")
        .args(["-W", "ignore", "-c", include_str!("check_claims.py")])
        .stdin(Stdio::piped())
        .spawn()
        .expect("python3 starts");
    let mut input = python.stdin.take().unwrap();
    let mut rng = Rng::with_seed(1);
    for _ in 0..count {
        input.write_all(format!("{}\n", case(&mut rng)).as_bytes()).unwrap();
    }
    drop(input);
    assert!(python.wait().unwrap().success(), "CPython disagrees, as printed above");
}

fn case(rng: &mut Rng) -> Value {
    let source = match rng.u8(..10) {
        0 | 1 => soup(rng, SYNTAX),
        2 => alternation(rng, &[NUMERALS], 1),
        3 => alternation(rng, &[LETTERS, ODDITIES, ODDITIES, ASSERTIONS], 1),
        4 | 5 => alternation(rng, &[LETTERS], 3),
        6 | 7 => format!("(?:{}){}{}", soup(rng, CAPTURES), pick(rng, QUANTIFIERS), item(rng, &[CAPTURES], 1)),
        _ => alternation(rng, &[LETTERS, LETTERS, ASSERTIONS], 2),
    };
    let flags = [2, 8, 16, 32, 64, 256].into_iter().filter(|_| rng.u8(..5) == 0).sum();
    match Pattern::parse(&source, flags) {
        Ok(pattern) => json!({"source": source, "flags": flags, "outcome": claims(rng, &pattern)}),
        Err(refusal) => json!({"source": source, "flags": flags, "outcome": refused(&refusal)}),
    }
}

fn claims(rng: &mut Rng, pattern: &Pattern) -> Value {
    let samples = pattern.samples();
    let texts: Vec<_> = (0..16).map(|_| text(rng, &samples)).collect();
    let runs = texts.iter().map(|text| {
        let from = if rng.u8(..4) == 0 { rng.usize(..text.len() + 2) } else { 0 };
        // A list of no or one match, so that `null` means only "not known".
        let found = ANCHORS.map(|anchor| pattern.find(anchor, text, from).map(Vec::from_iter));
        json!({"text": String::from_iter(text), "from": from, "found": found, "all": pattern.find_all(text)})
    });
    let runs: Vec<_> = runs.collect();
    let groups = pattern.groups().iter().map(|group| {
        json!({
            "name": group.name, "is_optional": group.is_optional, "shortest": group.shortest, "longest": group.longest,
            "int": group.suits_int, "hex": group.suits_hex, "float": group.suits_float,
            "is_unsigned": group.is_unsigned, "choices": group.choices, "implied_by": group.implied_by,
        })
    });
    let replacement = soup(rng, TEMPLATES);
    let piece = |piece| match piece {
        Piece::Text(text) => json!(text),
        Piece::Group(group) => json!(group),
    };
    let pieces = match pattern.template(&replacement) {
        Ok(pieces) => pieces.into_iter().map(piece).collect(),
        Err(refusal) => refused(&refusal),
    };
    json!({
        "groups": groups.collect::<Vec<_>>(), "one_is_set": pattern.one_is_set(), "runs": runs,
        "always": ANCHORS.map(|anchor| pattern.always_matches(anchor)), "replacement": replacement, "pieces": pieces,
    })
}

fn refused(refusal: &Refusal) -> Value {
    match refusal {
        Refusal::Invalid(_) => json!("invalid"),
        Refusal::Unsupported => json!("unsupported"),
    }
}

fn alternation(rng: &mut Rng, atoms: &[&'static str], depth: usize) -> String {
    let branches = rng.choice([1, 1, 1, 2, 2, 3]).unwrap();
    let branch = |_| (0..rng.choice([0, 1, 1, 1, 2, 2, 3]).unwrap()).map(|_| item(rng, atoms, depth)).collect();
    (0..branches).map(branch).collect::<Vec<String>>().join("|")
}

fn item(rng: &mut Rng, atoms: &[&'static str], depth: usize) -> String {
    let is_group = depth > 0 && rng.u8(..5) < 2;
    let list = *rng.choice(atoms).unwrap();
    let atom = if is_group {
        format!("{}{})", pick(rng, OPENERS), alternation(rng, atoms, depth - 1))
    } else {
        pick(rng, list).to_owned()
    };
    match rng.u8(..20) {
        _ if !is_group && list == ASSERTIONS => atom,
        0 if !is_group => atom + pick(rng, "*+ ++ ?+ {1,2}+"),
        0..7 => atom + pick(rng, QUANTIFIERS),
        _ => atom,
    }
}

/// A few samples in a row, slightly damaged.
fn text(rng: &mut Rng, samples: &[String]) -> Vec<char> {
    let mut text: Vec<_> = (0..rng.u8(..4)).filter_map(|_| rng.choice(samples)).flat_map(|part| part.chars()).collect();
    text.truncate(8);
    for _ in 0..rng.u8(..3) {
        let alphabet: Vec<_> = if rng.u8(..6) == 0 { WIDE } else { FILLER }.chars().collect();
        let start = rng.usize(..=text.len());
        let end = text.len().min(start + rng.usize(..2));
        text.splice(start..end, rng.choice(alphabet));
    }
    text
}

fn soup(rng: &mut Rng, list: &'static str) -> String {
    (0..rng.u8(1..8)).map(|_| pick(rng, list)).collect()
}

fn pick(rng: &mut Rng, list: &'static str) -> &'static str {
    rng.choice(list.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>()).unwrap()
}
