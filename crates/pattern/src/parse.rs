//! Python's pattern syntax in, a tree of bounded size and depth out.
//!
//! The first error found must be the one CPython finds first, because not all of its errors are `re.error`.

use crate::Refusal;
use crate::class::{Category, Class, Item, Mode};
use crate::tokens::{Numbered, Token, Tokens, control, invalid, is_identifier};
use crate::tree::{Assertion, Node, Width};

const IGNORECASE: u32 = 2;
const MULTILINE: u32 = 8;
const DOTALL: u32 = 16;
const UNICODE: u32 = 32;
const VERBOSE: u32 = 64;
const ASCII: u32 = 256;
const ALPHABETS: u32 = ASCII | UNICODE;

const MOST_BYTES: usize = 20_000;
const MOST_DEPTH: usize = 32;
const MOST_GROUPS: usize = 200;
const MOST_REPEATS: usize = 100_000;

/// The tree, and the name of each group.
pub fn parse(source: &str, flags: u32) -> Result<(Node, Vec<Option<String>>), Refusal> {
    if source.len() > MOST_BYTES || flags & !(IGNORECASE | MULTILINE | DOTALL | VERBOSE | ALPHABETS) != 0 {
        return Err(Refusal::Unsupported);
    }
    let mut parser = Parser {
        tokens: Tokens::new(source),
        flags,
        names: vec![None],
        widths: vec![None],
        depth: 0,
        open_lookbehinds: 0,
        has_uneven_lookbehind: false,
    };
    let body = Box::new(parser.alternation()?);
    // This one is a `ValueError`.
    if parser.flags & ALPHABETS == ALPHABETS {
        return Err(Refusal::Unsupported);
    }
    parser.tokens.finish()?;
    if parser.tokens.peek().is_some() {
        return invalid("unbalanced parenthesis");
    }
    if parser.has_uneven_lookbehind {
        return invalid("look-behind requires fixed-width pattern");
    }
    Ok((Node::Capture { group: 0, body }, parser.names))
}

struct Parser {
    tokens: Tokens,
    flags: u32,
    names: Vec<Option<String>>,
    /// Of each group, once it is closed.
    widths: Vec<Option<Width>>,
    depth: usize,
    open_lookbehinds: usize,
    has_uneven_lookbehind: bool,
}

impl Parser {
    fn alternation(&mut self) -> Result<Node, Refusal> {
        let mut branches = vec![self.sequence(self.depth == 0)?];
        while self.tokens.eat('|') {
            branches.push(self.sequence(false)?);
        }
        Ok(if branches.len() == 1 { branches.remove(0) } else { Node::Alternation(branches) })
    }

    fn sequence(&mut self, opens_pattern: bool) -> Result<Node, Refusal> {
        let mut items = Vec::new();
        let mut follows_repeat = false;
        while !matches!(self.tokens.peek(), Some(Token::Plain('|' | ')')))
            && let Some(token) = self.tokens.next()
        {
            if let Some((min, max)) = self.counts(token)? {
                if follows_repeat {
                    return invalid("multiple repeat");
                }
                match items.pop() {
                    None | Some(Node::Assertion(_)) => return invalid("nothing to repeat"),
                    Some(body) => items.push(self.repeat(body, min, max)?),
                }
                follows_repeat = true;
            } else if let Some(item) = self.atom(token, opens_pattern && items.is_empty())? {
                items.push(item);
                follows_repeat = false;
            }
        }
        Ok(Node::Sequence(items))
    }

    /// The bounds of the quantifier that starts with `token`, if one does.
    fn counts(&mut self, token: Token) -> Result<Option<(usize, Option<usize>)>, Refusal> {
        match token {
            Token::Plain('?') => return Ok(Some((0, Some(1)))),
            Token::Plain('*') => return Ok(Some((0, None))),
            Token::Plain('+') => return Ok(Some((1, None))),
            Token::Plain('{') if self.tokens.peek() != Some(Token::Plain('}')) => {}
            Token::Plain(_) | Token::Escaped(_) => return Ok(None),
        }
        let start = self.tokens.position;
        let low = self.tokens.digits(10, usize::MAX);
        let high = if self.tokens.eat(',') { self.tokens.digits(10, usize::MAX) } else { low.clone() };
        if !self.tokens.eat('}') {
            self.tokens.position = start;
            return Ok(None);
        }
        let count = |digits: &str| match digits.parse() {
            Ok(count) if count <= MOST_REPEATS && digits.len() < 10 => Ok(Some(count)),
            _ if digits.is_empty() => Ok(None),
            _ => Err(Refusal::Unsupported),
        };
        let (min, max) = (count(&low)?.unwrap_or(0), count(&high)?);
        if max.is_some_and(|max| max < min) {
            return invalid("min repeat greater than max repeat");
        }
        Ok(Some((min, max)))
    }

    fn repeat(&mut self, body: Node, min: usize, max: Option<usize>) -> Result<Node, Refusal> {
        let is_lazy = self.tokens.eat('?');
        let is_possessive = !is_lazy && self.tokens.eat('+');
        // CPython 3.11 can lose its position and its captures in a possessive repeat of more than one character.
        if is_possessive && !matches!(body, Node::Class(_)) {
            return Err(Refusal::Unsupported);
        }
        let repeat = Node::Repeat { min, max, is_lazy, body: Box::new(body) };
        if repeat.width().shortest > MOST_REPEATS {
            return Err(Refusal::Unsupported);
        }
        Ok(if is_possessive { Node::Atomic(Box::new(repeat)) } else { repeat })
    }

    /// `None` for comments, ignored space and global flags.
    fn atom(&mut self, token: Token, opens_pattern: bool) -> Result<Option<Node>, Refusal> {
        Ok(Some(match token {
            Token::Plain(' ' | '\t'..='\r') if self.has(VERBOSE) => return Ok(None),
            Token::Plain('#') if self.has(VERBOSE) => {
                self.tokens.skip_past('\n');
                return Ok(None);
            }
            Token::Plain('(') if self.tokens.eat('?') => return self.extension(opens_pattern),
            Token::Plain('(') => self.capture(None)?,
            Token::Plain('[') => Node::Class(self.class()?),
            Token::Plain('.') if self.has(DOTALL) => Node::Class(Class::all_but(&[], Mode::default())),
            Token::Plain('.') => Node::Class(Class::all_but(&[Item::single('\n')], Mode::default())),
            Token::Plain('^') if self.has(MULTILINE) => Node::Assertion(Assertion::LineStart),
            Token::Plain('$') if self.has(MULTILINE) => Node::Assertion(Assertion::LineEnd),
            Token::Plain('^') | Token::Escaped('A') => Node::Assertion(Assertion::TextStart),
            Token::Plain('$') => Node::Assertion(Assertion::LastLineEnd),
            Token::Escaped('Z') => Node::Assertion(Assertion::TextEnd),
            Token::Escaped('b') => Node::Assertion(Assertion::Boundary),
            Token::Escaped('B') => Node::Assertion(Assertion::NotBoundary),
            Token::Escaped(digit @ '0'..='9') => match self.tokens.numbered(digit)? {
                Numbered::Character(character) => Node::Class(Class::of(&[Item::single(character)], self.mode())),
                Numbered::Group(group) => self.backreference(group)?,
            },
            Token::Plain(_) | Token::Escaped(_) => Node::Class(Class::of(&[self.item(token)?], self.mode())),
        }))
    }

    /// What follows `(?`.
    fn extension(&mut self, opens_pattern: bool) -> Result<Option<Node>, Refusal> {
        let Some(Token::Plain(kind)) = self.tokens.next() else { return invalid("unknown extension") };
        Ok(Some(match kind {
            ':' => self.enclosed()?,
            '>' => Node::Atomic(Box::new(self.enclosed()?)),
            '#' if self.tokens.skip_past(')') => return Ok(None),
            '#' => return invalid("missing ), unterminated comment"),
            '=' | '!' => self.lookahead(kind == '!')?,
            '<' if self.tokens.eat('=') => self.lookbehind(false)?,
            '<' if self.tokens.eat('!') => self.lookbehind(true)?,
            'P' if self.tokens.eat('<') => {
                let name = self.tokens.name('>')?;
                if !is_identifier(&name) {
                    return invalid(format!("bad group name '{name}'"));
                }
                if self.group_named(&name).is_some() {
                    return invalid(format!("redefinition of group name '{name}'"));
                }
                self.capture(Some(name))?
            }
            'P' if self.tokens.eat('=') => {
                let name = self.tokens.name(')')?;
                let Some(group) = self.group_named(&name) else {
                    return invalid(format!("unknown group name '{name}'"));
                };
                self.backreference(group)?
            }
            '(' => return Err(Refusal::Unsupported),
            _ => {
                self.tokens.position -= 1;
                return self.flagged(opens_pattern);
            }
        }))
    }

    /// The rest of `(?i)` or `(?i-s:...)`.
    fn flagged(&mut self, opens_pattern: bool) -> Result<Option<Node>, Refusal> {
        let added = self.flag_letters()?;
        if added & ALPHABETS == ALPHABETS {
            return invalid("bad inline flags: flags 'a' and 'u' are incompatible");
        }
        if added != 0 && self.tokens.eat(')') {
            self.flags |= added;
            return if opens_pattern { Ok(None) } else { invalid("global flags not at the start of the expression") };
        }
        let has_minus = self.tokens.eat('-');
        let removed = if has_minus { self.flag_letters()? } else { 0 };
        if (has_minus && removed == 0) || removed & (ALPHABETS | added) != 0 || !self.tokens.eat(':') {
            return invalid("unknown extension or bad inline flags");
        }
        // `search` picks the first character by the global alphabet, so it misses matches of `(?a:\W)`.
        if added & (if self.has(ASCII) { UNICODE } else { ASCII }) != 0 {
            return Err(Refusal::Unsupported);
        }
        let outer = self.flags;
        self.flags = (outer | added) & !removed;
        let body = self.enclosed()?;
        self.flags = outer;
        Ok(Some(body))
    }

    fn flag_letters(&mut self) -> Result<u32, Refusal> {
        let mut flags = 0;
        while let Some(Token::Plain(letter)) = self.tokens.peek() {
            flags |= match letter {
                'i' => IGNORECASE,
                'm' => MULTILINE,
                's' => DOTALL,
                'x' => VERBOSE,
                'a' => ASCII,
                'u' => UNICODE,
                't' => return Err(Refusal::Unsupported),
                _ => break,
            };
            self.tokens.position += 1;
        }
        Ok(flags)
    }

    /// The contents of a group, and its closing parenthesis.
    fn enclosed(&mut self) -> Result<Node, Refusal> {
        if self.depth == MOST_DEPTH {
            return Err(Refusal::Unsupported);
        }
        self.depth += 1;
        let body = self.alternation()?;
        self.depth -= 1;
        if self.tokens.eat(')') { Ok(body) } else { invalid("missing ), unterminated subpattern") }
    }

    fn capture(&mut self, name: Option<String>) -> Result<Node, Refusal> {
        let group = self.names.len();
        if group > MOST_GROUPS {
            return Err(Refusal::Unsupported);
        }
        self.names.push(name);
        self.widths.push(None);
        let body = Box::new(self.enclosed()?);
        self.widths[group] = Some(body.width());
        Ok(Node::Capture { group, body })
    }

    fn lookahead(&mut self, is_negated: bool) -> Result<Node, Refusal> {
        Ok(Node::Look { is_behind: false, is_negated, body: Box::new(self.enclosed()?) })
    }

    fn lookbehind(&mut self, is_negated: bool) -> Result<Node, Refusal> {
        self.open_lookbehinds += 1;
        let body = Box::new(self.enclosed()?);
        self.open_lookbehinds -= 1;
        let width = body.width();
        self.has_uneven_lookbehind |= width.longest != Some(width.shortest);
        Ok(Node::Look { is_behind: true, is_negated, body })
    }

    fn backreference(&self, group: usize) -> Result<Node, Refusal> {
        match self.widths.get(group) {
            None => invalid(format!("invalid group reference {group}")),
            Some(None) => invalid("cannot refer to an open group"),
            Some(Some(width)) if self.open_lookbehinds > 0 || width.shortest > MOST_REPEATS => {
                Err(Refusal::Unsupported)
            }
            Some(&Some(width)) => Ok(Node::Backreference { group, width, ignores_case: self.has(IGNORECASE) }),
        }
    }

    /// What follows `[`.
    fn class(&mut self) -> Result<Class, Refusal> {
        let is_negated = self.tokens.eat('^');
        let mut items = Vec::new();
        while items.is_empty() || !self.tokens.eat(']') {
            let first = self.next_item()?;
            if !self.tokens.eat('-') {
                items.push(first);
            } else if self.tokens.peek() == Some(Token::Plain(']')) {
                items.extend([first, Item::single('-')]);
            } else {
                match (first, self.next_item()?) {
                    (Item::Range(first, _), Item::Range(last, _)) if first <= last => {
                        items.push(Item::Range(first, last));
                    }
                    _ => return invalid("bad character range"),
                }
            }
        }
        Ok(if is_negated { Class::all_but(&items, self.mode()) } else { Class::of(&items, self.mode()) })
    }

    fn next_item(&mut self) -> Result<Item, Refusal> {
        let Some(token) = self.tokens.next() else { return invalid("unterminated character set") };
        self.item(token)
    }

    /// One character or category, read as inside a class.
    fn item(&mut self, token: Token) -> Result<Item, Refusal> {
        let letter = match token {
            Token::Plain(character) => return Ok(Item::single(character)),
            Token::Escaped(letter) => letter,
        };
        let category = |category| Ok(Item::Category { category, is_negated: letter.is_ascii_uppercase() });
        match letter {
            'd' | 'D' => category(Category::Digit),
            's' | 'S' => category(Category::Space),
            'w' | 'W' => category(Category::Word),
            'x' => self.hexadecimal(2),
            'u' => self.hexadecimal(4),
            'U' => self.hexadecimal(8),
            'N' => Err(Refusal::Unsupported),
            '0'..='7' => self.tokens.octal(letter).map(Item::single),
            _ => match control(letter) {
                None if letter.is_ascii_alphanumeric() => invalid(format!("bad escape \\{letter}")),
                character => Ok(Item::single(character.unwrap_or(letter))),
            },
        }
    }

    fn hexadecimal(&mut self, length: usize) -> Result<Item, Refusal> {
        let digits = self.tokens.digits(16, length);
        match u32::from_str_radix(&digits, 16) {
            Ok(code) if digits.len() == length && code <= u32::from(char::MAX) => Ok(Item::single(code)),
            // From 2**31 on, this is an `OverflowError`.
            Ok(_) if digits.len() == length => Err(Refusal::Unsupported),
            _ => invalid("incomplete escape"),
        }
    }

    fn group_named(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known.as_deref() == Some(name))
    }

    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    fn mode(&self) -> Mode {
        Mode { ignores_case: self.has(IGNORECASE), is_ascii: self.has(ASCII) }
    }
}
