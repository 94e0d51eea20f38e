//! Plants faults in the transforms' own output, and expects the validators to name them.

use std::path::Path;

use silu_ir::{Comparison, Constant, IntOp, Op, Operand};

use super::validate::{self, Fault};
use super::{branches, ranges};
use crate::own::{self, Action, Routine, Step};
use crate::unit::Unit;

const SOURCE: &str = r#"
def shift(rows: list[list[int]], y: int, n: int) -> None:
    for x in range(n):
        rows[y][x] = rows[y][x + 1]

def gather(xs: list[int], order: list[int], n: int) -> None:
    for i in range(n):
        xs[i] = xs[order[i]]

def squares(xs: list[int], ys: list[int], n: int) -> None:
    for i in range(-n, n):
        xs[i + n] = ys[n * n - i * i]

def drain(xs: list[int], ys: list[float], n: int) -> None:
    for i in range(n):
        ys[i] = float(xs[i])
        del xs[:1]

def either(xs: list[bool], n: int) -> None:
    for i in range(n):
        xs[i] = xs[i] or xs[i + 1]

def collatz(n: int, is_even: bool) -> int:
    return n // 2 if is_even else 3 * n + 1
"#;

fn lowered(function: &str) -> (Unit, Routine) {
    let lowered = silu_lower::lower_text(Path::new("planted.si"), SOURCE, Default::default()).expect("it parses");
    let unit = Unit::of_program(lowered.program);
    let routine = own::routine(&unit, unit.function_named(function));
    (unit, routine)
}

fn first(routine: &Routine, is_wanted: impl Fn(&Step) -> bool) -> Step {
    let mut all = Vec::new();
    routine.steps.iter().for_each(|step| step.walk(&mut |inner| all.push(inner)));
    all.into_iter().find(|step| is_wanted(step)).expect("the function has one").clone()
}

/// `plant` gets the guard and the fast copy, which must be valid before.
fn fault_in_loop(function: &str, plant: impl Fn(&mut Vec<Step>, &mut Vec<Step>)) -> Result<(), Fault> {
    let (unit, mut routine) = lowered(function);
    let Step::Loop(slow) = first(&routine, |step| matches!(step, Step::Loop(_))) else { unreachable!() };
    let (mut guard, mut fast) = ranges::guarded_copy(&slow, &[], &mut routine, &unit).expect("it is copied");
    assert_eq!(validate::copied_loop(&guard, &fast, &slow, &routine, &unit.effects), Ok(()));
    plant(&mut guard, &mut fast);
    validate::copied_loop(&guard, &fast, &slow, &routine, &unit.effects)
}

fn fault_in_branch(plant: impl Fn(&mut Vec<Step>)) -> Result<(), Fault> {
    let (_, routine) = lowered("collatz");
    let branch = first(&routine, |step| matches!(step, Step::If { .. }));
    let temporaries = branches::temporaries(&branch, &routine, &branches::mentions_in(&routine.steps));
    let mut hoisted = branches::with_checks_hoisted(&branch, &routine, &temporaries).expect("it is small");
    assert_eq!(validate::hoisted_checks(&hoisted, &branch, &temporaries), Ok(()));
    plant(&mut hoisted);
    validate::hoisted_checks(&hoisted, &branch, &temporaries)
}

fn fault_without_a_kept_check(function: &str) -> Result<(), Fault> {
    fault_in_loop(function, |_, fast| {
        let Some(Step::If { condition, .. }) = fast.iter_mut().rfind(|step| step.is_check()) else {
            panic!("none is kept")
        };
        *condition = Operand::Constant(Constant::Bool(true));
    })
}

#[test]
fn leaving_out_any_one_test_of_a_guard() {
    let tests = std::cell::Cell::new(0);
    _ = fault_in_loop("shift", |guard, _| tests.set(guard.iter().filter(|it| matches!(it, Step::If { .. })).count()));
    assert!(tests.get() > 4);
    for left_out in 0..tests.get() {
        let fault = fault_in_loop("shift", |guard, _| {
            let mut places = (0..guard.len()).filter(|at| matches!(guard[*at], Step::If { .. }));
            guard.remove(places.nth(left_out).unwrap());
        });
        assert!(matches!(fault, Err(Fault::Unguarded | Fault::Unsafe)), "{left_out}: {fault:?}");
    }
}

#[test]
fn a_guard_that_reads_one_past_the_end() {
    let fault = fault_in_loop("shift", |guard, _| {
        for step in guard {
            if let Step::Do { action: Action::Op(Op::Compare(test @ Comparison::Less)), .. } = step {
                *test = Comparison::LessOrEqual;
            }
        }
    });
    assert_eq!(fault, Err(Fault::Unsafe));
}

#[test]
fn trusting_an_index_that_is_read_from_a_list() {
    assert_eq!(fault_without_a_kept_check("gather"), Err(Fault::Unguarded));
}

#[test]
fn trusting_an_index_that_rises_and_falls() {
    assert_eq!(fault_without_a_kept_check("squares"), Err(Fault::Unguarded));
}

#[test]
fn trusting_the_length_of_a_list_that_shrinks() {
    assert_eq!(fault_without_a_kept_check("drain"), Err(Fault::Unguarded));
}

#[test]
fn reading_early_from_one_item_further() {
    let fault = fault_in_loop("either", |_, fast| {
        let Some(Step::Block(_, reads)) = fast.iter_mut().find(|step| matches!(step, Step::Block(..))) else {
            panic!()
        };
        let Step::Do { args, .. } = &mut reads[0] else { panic!() };
        args[1].operand = Operand::Constant(Constant::Int(2));
    });
    assert_eq!(fault, Err(Fault::Unsafe));
}

#[test]
fn losing_a_store() {
    let fault = fault_in_loop("shift", |_, fast| fast.retain(|it| !matches!(it, Step::Do { dest: None, .. })));
    assert_eq!(fault, Err(Fault::Different));
}

#[test]
fn failing_although_the_branch_is_not_taken() {
    let fault = fault_in_branch(|steps| {
        let Some(Step::If { otherwise, .. }) = steps.iter_mut().find(|step| step.is_check()) else { panic!() };
        let Step::If { otherwise: failure, .. } = otherwise[0].clone() else { panic!() };
        *otherwise = failure;
    });
    assert_eq!(fault, Err(Fault::Different));
}

#[test]
fn losing_a_hoisted_check() {
    assert_eq!(fault_in_branch(|steps| steps.retain(|step| !step.is_check())), Err(Fault::Different));
}

#[test]
fn hoisting_a_product_that_may_overflow() {
    let fault = fault_in_branch(|steps| {
        for step in steps {
            if let Step::Do { action: action @ Action::Wrapping(IntOp::Mul), .. } = step {
                *action = Action::Op(Op::Int(IntOp::Mul));
            }
        }
    });
    assert_eq!(fault, Err(Fault::Unsafe));
}
