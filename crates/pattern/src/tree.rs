//! A parsed pattern. Flags are already applied, and the root is the capture of group 0.

use crate::class::Class;

#[derive(Debug)]
pub enum Node {
    Class(Class),
    Sequence(Vec<Node>),
    Alternation(Vec<Node>),
    Capture { group: usize, body: Box<Node> },
    Repeat { min: usize, max: Option<usize>, is_lazy: bool, body: Box<Node> },
    Atomic(Box<Node>),
    Look { is_behind: bool, is_negated: bool, body: Box<Node> },
    Assertion(Assertion),
    Backreference { group: usize, width: Width, ignores_case: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    TextStart,
    LineStart,
    TextEnd,
    /// `$` without `re.M`: at the end, or before a final newline.
    LastLineEnd,
    LineEnd,
    Boundary,
    NotBoundary,
}

/// Bounds on the number of characters consumed.
#[derive(Clone, Copy, Debug)]
pub struct Width {
    pub shortest: usize,
    pub longest: Option<usize>,
}

impl Node {
    pub fn children(&self) -> &[Node] {
        match self {
            Node::Sequence(nodes) | Node::Alternation(nodes) => nodes,
            Node::Capture { body, .. } | Node::Repeat { body, .. } | Node::Atomic(body) | Node::Look { body, .. } => {
                std::slice::from_ref(body)
            }
            Node::Class(_) | Node::Assertion(_) | Node::Backreference { .. } => &[],
        }
    }

    /// Agrees with CPython's `getwidth`, which decides whether a lookbehind is valid.
    pub fn width(&self) -> Width {
        let exactly = |length| Width { shortest: length, longest: Some(length) };
        match self {
            Node::Class(_) => exactly(1),
            Node::Sequence(items) => items.iter().map(Node::width).fold(exactly(0), |a, b| Width {
                shortest: a.shortest.saturating_add(b.shortest),
                longest: a.longest.zip(b.longest).and_then(|(a, b)| a.checked_add(b)),
            }),
            Node::Alternation(branches) => branches
                .iter()
                .map(Node::width)
                .reduce(|a, b| Width {
                    shortest: a.shortest.min(b.shortest),
                    longest: a.longest.zip(b.longest).map(|(a, b)| a.max(b)),
                })
                .expect("an alternation has branches"),
            Node::Capture { body, .. } | Node::Atomic(body) => body.width(),
            Node::Repeat { min, max, body, .. } => {
                let once = body.width();
                let longest = match (once.longest, *max) {
                    (Some(0), _) | (_, Some(0)) => Some(0),
                    (longest, max) => longest.zip(max).and_then(|(longest, max)| longest.checked_mul(max)),
                };
                Width { shortest: once.shortest.saturating_mul(*min), longest }
            }
            Node::Look { .. } | Node::Assertion(_) => exactly(0),
            Node::Backreference { width, .. } => *width,
        }
    }
}
