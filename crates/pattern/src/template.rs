//! The replacement string of `re.sub`, as text and group numbers. No two pieces of text are adjacent.

use crate::tokens::{Numbered, Token, Tokens, control, invalid, is_identifier};
use crate::{Group, Piece, Refusal};

pub fn parse(replacement: &str, groups: &[Group]) -> Result<Vec<Piece>, Refusal> {
    let mut tokens = Tokens::new(replacement);
    let mut pieces = Vec::new();
    while let Some(token) = tokens.next() {
        let piece = match token {
            Token::Plain(character) => Piece::Text(character.into()),
            Token::Escaped('g') => Piece::Group(bracketed_group(&mut tokens, groups)?),
            Token::Escaped(digit @ '0'..='9') => match tokens.numbered(digit)? {
                Numbered::Character(character) => Piece::Text(character.into()),
                Numbered::Group(group) => Piece::Group(group),
            },
            Token::Escaped(other) => match control(other) {
                Some(character) => Piece::Text(character.into()),
                None if other.is_ascii_alphabetic() => return invalid(format!("bad escape \\{other}")),
                None => Piece::Text(format!("\\{other}")),
            },
        };
        match (pieces.last_mut(), piece) {
            (_, Piece::Group(group)) if group >= groups.len() => {
                return invalid(format!("invalid group reference {group}"));
            }
            (Some(Piece::Text(text)), Piece::Text(more)) => text.push_str(&more),
            (_, piece) => pieces.push(piece),
        }
    }
    tokens.finish()?;
    Ok(pieces)
}

fn bracketed_group(tokens: &mut Tokens, groups: &[Group]) -> Result<usize, Refusal> {
    if !tokens.eat('<') {
        return invalid("missing <");
    }
    let name = tokens.name('>')?;
    if is_identifier(&name) {
        return groups.iter().position(|group| group.name.as_ref() == Some(&name)).ok_or(Refusal::Unsupported);
    }
    match name.chars().filter(char::is_ascii_digit).count() {
        0 => invalid(format!("bad group name '{name}'")),
        digits if digits == name.len() && digits < 10 => Ok(name.parse().expect("a few digits")),
        // CPython reads the name with `int`, which also takes signs, spaces and underscores.
        _ => Err(Refusal::Unsupported),
    }
}
