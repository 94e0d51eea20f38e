//! Reads the solver's replies.

/// Replies nest only a few levels. Anything deeper is garbage, and must not overflow the stack.
const MAX_DEPTH: usize = 64;

#[derive(Debug, PartialEq)]
pub enum Sexp<'a> {
    Atom(&'a str),
    List(Vec<Sexp<'a>>),
}

/// Nothing unless the whole text is well formed.
pub fn parse(text: &str) -> Option<Vec<Sexp<'_>>> {
    let mut open = vec![Vec::new()];
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '(' | ')' => 1,
            '"' => rest[1..].find('"')? + 2,
            _ => rest.find(|c: char| c.is_whitespace() || c == '(' || c == ')').unwrap_or(rest.len()),
        };
        match first {
            '(' if open.len() < MAX_DEPTH => open.push(Vec::new()),
            '(' => return None,
            ')' => {
                let list = Sexp::List(open.pop()?);
                open.last_mut()?.push(list);
            }
            _ => open.last_mut()?.push(Sexp::Atom(&rest[..length])),
        }
        rest = rest[length..].trim_start();
    }
    open.pop().filter(|_| open.is_empty())
}
