//! A recursive-descent parser that builds a tree, for JSON with whole numbers and no \u escapes.
//!
//! The size is how many times a document of 200 entries is parsed.

const ENTRIES: i64 = 200;
const LARGEST_PREFIX: i64 = 10_i64.pow(17);

enum Json {
    Null,
    Boolean(bool),
    Number(i64),
    Text(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

/// Each parse method returns `None` if the text is malformed.
struct Parser<'a> {
    text: &'a [u8],
    position: usize,
}

impl Parser<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.get(self.position).copied()
    }

    fn skip_space(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\r' | b'\n')) {
            self.position += 1;
        }
    }

    fn accept(&mut self, wanted: u8) -> bool {
        self.skip_space();
        if self.peek() == Some(wanted) {
            self.position += 1;
            return true;
        }
        false
    }

    fn accept_word(&mut self, word: &str) -> bool {
        if self.text[self.position..].starts_with(word.as_bytes()) {
            self.position += word.len();
            return true;
        }
        false
    }

    fn parse_number(&mut self) -> Option<i64> {
        let negative = self.accept(b'-');
        let start = self.position;
        let mut value = 0;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            if value >= LARGEST_PREFIX {
                return None;
            }
            value = value * 10 + i64::from(digit - b'0');
            self.position += 1;
        }
        (self.position > start).then_some(if negative { -value } else { value })
    }

    /// Starts after the opening quote.
    fn parse_string(&mut self) -> Option<String> {
        let mut result = Vec::new();
        loop {
            let mut c = self.peek()?;
            self.position += 1;
            if c == b'"' {
                return String::from_utf8(result).ok();
            }
            if c == b'\\' {
                c = unescape(self.peek()?);
                self.position += 1;
            }
            result.push(c);
        }
    }

    fn parse_array(&mut self) -> Option<Json> {
        let mut items = Vec::new();
        if self.accept(b']') {
            return Some(Json::Array(items));
        }
        loop {
            items.push(self.parse_value()?);
            if self.accept(b']') {
                return Some(Json::Array(items));
            }
            if !self.accept(b',') {
                return None;
            }
        }
    }

    fn parse_object(&mut self) -> Option<Json> {
        let mut members = Vec::new();
        if self.accept(b'}') {
            return Some(Json::Object(members));
        }
        loop {
            if !self.accept(b'"') {
                return None;
            }
            let key = self.parse_string()?;
            if !self.accept(b':') {
                return None;
            }
            members.push((key, self.parse_value()?));
            if self.accept(b'}') {
                return Some(Json::Object(members));
            }
            if !self.accept(b',') {
                return None;
            }
        }
    }

    fn parse_value(&mut self) -> Option<Json> {
        if self.accept(b'{') {
            self.parse_object()
        } else if self.accept(b'[') {
            self.parse_array()
        } else if self.accept(b'"') {
            self.parse_string().map(Json::Text)
        } else if self.accept_word("true") {
            Some(Json::Boolean(true))
        } else if self.accept_word("false") {
            Some(Json::Boolean(false))
        } else if self.accept_word("null") {
            Some(Json::Null)
        } else {
            self.parse_number().map(Json::Number)
        }
    }
}

fn unescape(c: u8) -> u8 {
    match c {
        b'n' => b'\n',
        b't' => b'\t',
        b'r' => b'\r',
        b'b' => 0x08,
        b'f' => 0x0c,
        _ => c,
    }
}

fn parse(text: &str) -> Option<Json> {
    let mut parser = Parser { text: text.as_bytes(), position: 0 };
    let value = parser.parse_value()?;
    parser.skip_space();
    (parser.position == text.len()).then_some(value)
}

fn checksum(node: &Json) -> i64 {
    match node {
        Json::Null => 0,
        Json::Boolean(flag) => 1 + i64::from(*flag),
        Json::Number(number) => *number,
        Json::Text(text) => text.len() as i64,
        Json::Array(items) => items.iter().map(checksum).sum(),
        Json::Object(members) => members.iter().map(|(key, value)| key.len() as i64 + checksum(value)).sum(),
    }
}

fn document(entries: i64) -> String {
    let mut parts = Vec::new();
    for i in 0..entries {
        parts.push(format!(
            concat!(
                r#"{{"id": {}, "name": "user \"{}\"\n", "active": {}, "manager": null, "#,
                r#""scores": [{}, {}, {}], "address": {{"city": "Springfield", "tags": []}}}}"#
            ),
            i,
            i * 7919 % 1000,
            i % 3 == 0,
            i % 100,
            -1 - i,
            i * i
        ));
    }
    format!("[{}]", parts.join(",\n  "))
}

fn main() {
    let rounds: i64 = std::env::args().nth(1).expect("a size").parse().expect("a number");
    let text = document(ENTRIES);
    let mut total = 0;
    for _ in 0..rounds {
        total += checksum(&parse(&text).expect("a well-formed document"));
    }
    println!("{} {total}", text.len());
}
