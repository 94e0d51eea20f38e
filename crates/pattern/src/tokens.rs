//! The characters and escapes that patterns and replacement templates share.

use crate::Refusal;

/// A backslash pairs with the next character everywhere, even in comments and names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    Plain(char),
    Escaped(char),
}

pub struct Tokens {
    tokens: Vec<Token>,
    pub position: usize,
    has_dangling_backslash: bool,
}

/// What a backslash and digits mean outside a class.
pub enum Numbered {
    Character(char),
    Group(usize),
}

impl Tokens {
    pub fn new(source: &str) -> Tokens {
        let mut result = Tokens { tokens: Vec::new(), position: 0, has_dangling_backslash: false };
        let mut characters = source.chars();
        while let Some(character) = characters.next() {
            if character != '\\' {
                result.tokens.push(Token::Plain(character));
            } else if let Some(escaped) = characters.next() {
                result.tokens.push(Token::Escaped(escaped));
            } else {
                result.has_dangling_backslash = true;
            }
        }
        result
    }

    /// A final backslash is reported last, since what precedes it may raise something other than `re.error`.
    pub fn finish(&self) -> Result<(), Refusal> {
        if self.has_dangling_backslash { invalid("bad escape (end of pattern)") } else { Ok(()) }
    }

    pub fn peek(&self) -> Option<Token> {
        self.tokens.get(self.position).copied()
    }

    pub fn next(&mut self) -> Option<Token> {
        self.peek().inspect(|_| self.position += 1)
    }

    pub fn eat(&mut self, character: char) -> bool {
        let is_next = self.peek() == Some(Token::Plain(character));
        self.position += usize::from(is_next);
        is_next
    }

    /// Skips past `end`, and says whether there was one.
    pub fn skip_past(&mut self, end: char) -> bool {
        std::iter::from_fn(|| self.next()).any(|token| token == Token::Plain(end))
    }

    pub fn digits(&mut self, radix: u32, most: usize) -> String {
        let mut digits = String::new();
        while let Some(Token::Plain(digit)) = self.peek()
            && digit.is_digit(radix)
            && digits.len() < most
        {
            digits.push(digit);
            self.position += 1;
        }
        digits
    }

    /// The text up to `end`, if it is ASCII.
    pub fn name(&mut self, end: char) -> Result<String, Refusal> {
        let mut name = String::new();
        loop {
            match self.next() {
                None => return invalid(format!("missing {end}, unterminated name")),
                Some(Token::Plain(character)) if character == end => break,
                Some(Token::Plain(character)) => name.push(character),
                Some(Token::Escaped(character)) => name.extend(['\\', character]),
            }
        }
        if name.is_ascii() { Ok(name) } else { Err(Refusal::Unsupported) }
    }

    /// Reads on after a backslash and the digit `first`: octal if that is 0 or there are three octal digits.
    pub fn numbered(&mut self, first: char) -> Result<Numbered, Refusal> {
        let start = self.position;
        let is_octal = first == '0' || (first.is_digit(8) && self.digits(8, 2).len() == 2);
        self.position = start;
        if is_octal {
            return self.octal(first).map(Numbered::Character);
        }
        Ok(Numbered::Group(format!("{first}{}", self.digits(10, 1)).parse().expect("one or two digits")))
    }

    pub fn octal(&mut self, first: char) -> Result<char, Refusal> {
        let digits = format!("{first}{}", self.digits(8, 2));
        match u8::from_str_radix(&digits, 8) {
            Ok(code) => Ok(char::from(code)),
            Err(_) => invalid(format!("octal escape value \\{digits} outside of range 0-0o377")),
        }
    }
}

/// The character that a backslash and `letter` stand for, where they are no assertion.
pub fn control(letter: char) -> Option<char> {
    Some(match letter {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        '\\' => '\\',
        _ => return None,
    })
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
}

pub fn invalid<T>(message: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Invalid(message.into()))
}
