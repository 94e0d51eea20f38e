//! Bounds the depth of the syntax tree from the tokens alone, since even dropping a deep tree overflows the stack.

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer::lex};
use ruff_text_size::{TextRange, TextSize};

use super::Rejection;

/// CPython's own limits.
const MAX_BRACKETS: usize = 200;
const MAX_BLOCKS: usize = 100;
/// CPython's compiler gives up at about 3,000.
const MAX_OPERATORS: usize = 5_000;

pub fn check(text: &str) -> Result<(), Rejection> {
    let Some(message) = excess(text) else { return Ok(()) };
    // The lexer does not give positions, so find the shortest prefix that is already too deep.
    let (mut fine, mut too_deep) = (0, text.len());
    while too_deep - fine > 1 {
        let middle = fine.midpoint(too_deep);
        if excess(&text[..text.floor_char_boundary(middle)]).is_some() { too_deep = middle } else { fine = middle }
    }
    Err((TextRange::empty(TextSize::new(text.floor_char_boundary(fine) as u32)), message))
}

/// The operators that can still be ancestors of the next token, within one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Chain {
    operators: usize,
    /// These outlast a comma, which may only separate their parameters or targets.
    binders: usize,
}

fn excess(text: &str) -> Option<String> {
    let mut lexer = lex(text, Mode::Module);
    let (mut blocks, mut chain) = (0usize, Chain::default());
    let mut enclosing: Vec<Chain> = Vec::new();
    loop {
        match lexer.next_token() {
            TokenKind::EndOfFile => return None,
            TokenKind::Indent => blocks += 1,
            TokenKind::Dedent => blocks = blocks.saturating_sub(1),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                chain.operators += 1;
                enclosing.push(chain);
                chain = Chain { operators: 0, binders: chain.operators + chain.binders };
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => chain = enclosing.pop().unwrap_or_default(),
            TokenKind::Comma => chain.operators = 0,
            TokenKind::Newline | TokenKind::Semi if enclosing.is_empty() => chain = Chain::default(),
            TokenKind::Lambda | TokenKind::For | TokenKind::Yield => chain.binders += 1,
            kind if kind.is_operator() || kind.is_keyword() => chain.operators += 1,
            _ => {}
        }
        if enclosing.len() > MAX_BRACKETS {
            return Some(format!("brackets are nested too deeply: the limit is {MAX_BRACKETS}"));
        }
        if blocks > MAX_BLOCKS {
            return Some(format!("blocks are nested too deeply: the limit is {MAX_BLOCKS}"));
        }
        if chain.operators + chain.binders > MAX_OPERATORS {
            return Some(format!("an expression is nested too deeply: the limit is {MAX_OPERATORS} chained operators"));
        }
    }
}
