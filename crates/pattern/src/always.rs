//! Whether a pattern matches every text. Backtracking tries every way through a pattern, so showing one is enough,
//! except in an atomic group, which commits to its first.

use crate::Anchor;
use crate::tree::{Assertion, Node};

pub fn matches(root: &Node, anchor: Anchor) -> bool {
    let goals: &[Goal] = match anchor {
        Anchor::Search => &[Goal::Cross, Goal::LeaveStart, Goal::StayAtEnd],
        Anchor::Match => &[Goal::Cross, Goal::LeaveStart],
        Anchor::FullMatch => &[Goal::Cross],
    };
    goals.iter().any(|&goal| achieves(root, goal))
}

/// A way in which a node can match, whatever the text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// From the start, consuming nothing.
    StayAtStart,
    /// From the end.
    StayAtEnd,
    /// From the start to the end.
    Cross,
    /// From the start to anywhere.
    LeaveStart,
    /// From any position to anywhere.
    Proceed,
}

fn achieves(node: &Node, goal: Goal) -> bool {
    match node {
        Node::Class(_) | Node::Backreference { .. } | Node::Look { .. } => false,
        Node::Sequence(items) => match goal {
            Goal::StayAtStart | Goal::StayAtEnd | Goal::Proceed => items.iter().all(|item| achieves(item, goal)),
            Goal::Cross => one_achieves(items, goal, Goal::StayAtEnd),
            Goal::LeaveStart => items.is_empty() || one_achieves(items, goal, Goal::Proceed),
        },
        Node::Alternation(branches) => branches.iter().any(|branch| achieves(branch, goal)),
        Node::Capture { body, .. } => achieves(body, goal),
        Node::Repeat { min, max, body, .. } => match goal {
            Goal::Cross => *min == 0 && max.is_none() && matches!(&**body, Node::Class(class) if class.is_universal),
            Goal::StayAtStart | Goal::StayAtEnd | Goal::LeaveStart | Goal::Proceed => *min == 0,
        },
        Node::Atomic(body) => match goal {
            Goal::StayAtStart | Goal::Cross => false,
            Goal::StayAtEnd | Goal::LeaveStart | Goal::Proceed => achieves(body, goal),
        },
        Node::Assertion(assertion) => match assertion {
            Assertion::TextStart | Assertion::LineStart => matches!(goal, Goal::StayAtStart | Goal::LeaveStart),
            Assertion::TextEnd | Assertion::LastLineEnd | Assertion::LineEnd => goal == Goal::StayAtEnd,
            Assertion::Boundary | Assertion::NotBoundary => false,
        },
    }
}

/// Whether some item achieves `goal` while those before it stay at the start and those after it achieve `afterwards`.
fn one_achieves(items: &[Node], goal: Goal, afterwards: Goal) -> bool {
    let before = items.iter().take_while(|item| achieves(item, Goal::StayAtStart)).count();
    let after = items.iter().rev().take_while(|item| achieves(item, afterwards)).count();
    items.iter().take(before + 1).skip(items.len().saturating_sub(after + 1)).any(|item| achieves(item, goal))
}
