//! Plants each kind of fault in the transforms' own output, and expects the validator to name it.

use std::path::Path;

use silu_ir::{LocalId, Op};

use super::routine::{Action, Step};
use super::validate::{Fault, validate};
use crate::unit::Unit;

const SOURCE: &str = r#"
def shout(text: str) -> str:
    return text + "!"

def clear(text: str, texts: list[str]) -> int:
    texts.clear()
    return len(text)

def lend_item(texts: list[str]) -> int:
    return clear(texts[0], texts)

def churn(xs: list[int]) -> None:
    xs.append(0)
    xs.pop()

def total(xs: list[int], alias: list[int]) -> int:
    sum = 0
    for i in range(len(xs)):
        churn(alias)
        sum += xs[i]
    return sum

def twice(n: int) -> list[str]:
    text = str(n)
    return [text, text]

def pair(n: int) -> list[int]:
    return [n, n]

def size(n: int) -> int:
    text = str(n)
    return len(text)
"#;

/// Rewrites each step of the function, which must be valid before and must change.
fn fault_after(function: &str, plant: impl Fn(Step) -> Vec<Step>) -> Fault {
    fn rewrite(steps: Vec<Step>, plant: &impl Fn(Step) -> Vec<Step>) -> Vec<Step> {
        let planted = steps.into_iter().flat_map(|step| match step {
            Step::If { condition, then, otherwise } => {
                vec![Step::If { condition, then: rewrite(then, plant), otherwise: rewrite(otherwise, plant) }]
            }
            Step::Loop(body) => vec![Step::Loop(rewrite(body, plant))],
            Step::Block(label, body) => vec![Step::Block(label, rewrite(body, plant))],
            step => plant(step),
        });
        planted.collect()
    }
    let lowered = silu_lower::lower_text(Path::new("planted.si"), SOURCE, Default::default()).expect("it parses");
    let unit = Unit::of_program(lowered.program);
    let mut routine = super::routine(&unit, unit.function_named(function));
    assert_eq!(validate(&routine, &unit.effects), Ok(()));
    routine.steps = rewrite(routine.steps, &plant);
    validate(&routine, &unit.effects).expect_err("the validator accepts the fault")
}

fn without(is_dropped: impl Fn(&Step) -> bool) -> impl Fn(Step) -> Vec<Step> {
    move |step| if is_dropped(&step) { Vec::new() } else { vec![step] }
}

#[test]
fn appending_in_place_to_a_borrowed_string() {
    let fault = fault_after("shout", |mut step| {
        if let Step::Do { action: Action::Op(Op::Concat), args, .. } = &mut step {
            args[0].is_moved = true;
        }
        vec![step]
    });
    assert_eq!(fault, Fault::NotOwned(LocalId(0)));
}

#[test]
fn releasing_a_parameter_on_return() {
    let fault = fault_after("shout", |step| match step {
        Step::Do { action: Action::Return, .. } => vec![Step::Release(LocalId(0)), step],
        _ => vec![step],
    });
    assert_eq!(fault, Fault::NotOwned(LocalId(0)));
}

#[test]
fn lending_an_item_to_a_callee_that_clears_its_list() {
    let fault = fault_after("lend_item", without(|step| matches!(step, Step::Retain(_) | Step::Release(_))));
    assert!(matches!(fault, Fault::Dangling(_)), "{fault:?}");
}

#[test]
fn removing_the_guard() {
    assert_eq!(fault_after("total", without(|step| matches!(step, Step::Guard(_)))), Fault::StaleHeader(LocalId(0)));
}

#[test]
fn moving_one_count_twice() {
    let fault = fault_after("twice", without(|step| matches!(step, Step::Retain(_))));
    assert!(matches!(fault, Fault::Dangling(_)), "{fault:?}");
}

#[test]
fn storing_without_a_count() {
    let fault = fault_after("twice", |mut step| {
        if let Step::Do { action: Action::Op(Op::NewList), args, .. } = &mut step {
            args[0].is_moved = false;
        }
        vec![step]
    });
    assert!(matches!(fault, Fault::Uncounted(_)), "{fault:?}");
}

#[test]
fn using_after_a_release() {
    let fault = fault_after("size", |step| match &step {
        Step::Do { action: Action::Op(Op::Len), args, .. } => {
            vec![Step::Release(args[0].operand.local().unwrap()), step]
        }
        _ => vec![step],
    });
    assert!(matches!(fault, Fault::Dangling(_)), "{fault:?}");
}

#[test]
fn returning_a_list_that_is_in_the_frame() {
    let lowered = silu_lower::lower_text(Path::new("planted.si"), SOURCE, Default::default()).expect("it parses");
    let unit = Unit::of_program(lowered.program);
    let mut routine = unit.routine(unit.function_named("pair"));
    assert!(routine.framed.is_empty());
    routine.framed.insert(LocalId(1), 2);
    assert_eq!(validate(&routine, &unit.effects), Err(Fault::Escape(LocalId(1))));
}

#[test]
fn leaking() {
    let fault = fault_after("size", without(|step| matches!(step, Step::Release(_))));
    assert!(matches!(fault, Fault::Leak(_)), "{fault:?}");
}
