//! The claims that are tried for a class.

use std::collections::BTreeSet;

use silu_interp::Datum;
use silu_ir::{Constant, Effect, Op, Operand, Program, RecordId, Stmt, Type};

use crate::analysis::{Analysis, Store, walk_running};
use crate::exec::claims::{Claim, Keys, Quantity, Test, bare};

/// Claims relate pairs of these, so their number is the square of this.
const MAX_QUANTITIES: usize = 8;
const MAX_CONSTANTS: usize = 8;
const MAX_GUARDS: usize = 10;

/// Those that the constructor may set.
pub fn fields_of(analysis: &Analysis, class: RecordId) -> Vec<usize> {
    let (program, mut set) = (analysis.program, BTreeSet::new());
    for function in analysis.graph.reachable(program[class].constructor).into_iter().map(|id| &program[id]) {
        walk_running(function, &mut |stmt| {
            if let Stmt::Effect { effect: Effect::SetField(field), args } = stmt
                && let Type::Record(record) = function.type_of(&args[0])
            {
                set.insert(Store::field(program, record, *field));
            }
        });
    }
    (0..program[class].fields.len()).filter(|field| set.contains(&Store::field(program, class, *field))).collect()
}

/// The bare type of a list's items or of a dict's values.
pub fn item_of<'p>(program: &'p Program, container: &'p Type) -> Option<&'p Type> {
    match container {
        Type::List(item) => Some(bare(program, item)),
        Type::Dict(key, value) if is_simple_key(key) => Some(bare(program, value)),
        _ => None,
    }
}

/// The field, if the claim is about the length of each container inside that.
pub fn measured_rows(program: &Program, class: RecordId, claim: &Claim) -> Option<usize> {
    let (Claim::AtMost(Quantity::OfEach(field), ..) | Claim::AtMost(_, Quantity::OfEach(field), _)) = *claim else {
        return None;
    };
    item_of(program, bare(program, &program[class].fields[field].ty))?.is_container().then_some(field)
}

fn is_simple_key(ty: &Type) -> bool {
    matches!(ty, Type::Int | Type::Str | Type::Bytes | Type::Choice(_))
}

fn is_measured(ty: &Type) -> bool {
    matches!(ty, Type::Int | Type::Str | Type::Bytes) || ty.is_container()
}

pub fn guess(analysis: &Analysis, class: RecordId, fields: &[usize]) -> Vec<Claim> {
    let (program, record) = (analysis.program, &analysis.program[class]);
    let type_of = |field: usize| bare(program, &record.fields[field].ty);
    let having = |test: &dyn Fn(&Type) -> bool| Vec::from_iter(fields.iter().copied().filter(|it| test(type_of(*it))));
    let optional = Vec::from_iter(
        fields.iter().copied().filter(|it| matches!(record.fields[*it].ty.members(), [_, .., Type::None])),
    );
    let mut measured = having(&is_measured);
    // Texts are more often names than buffers.
    measured.sort_by_key(|field| matches!(type_of(*field), Type::Str | Type::Bytes));
    measured.truncate(MAX_QUANTITIES);
    let (numbers, texts) = constants(analysis, class);

    let mut claims = Vec::from_iter(optional.iter().map(|field| Claim::Holds(Test::IsNone(*field, false))));
    claims.extend(fields.iter().filter(|it| record.is_flag(**it)).map(|flag| Claim::Holds(Test::Is(*flag, true))));
    claims.extend(
        having(&|ty| *ty == Type::Float)
            .into_iter()
            .flat_map(|it| [true, false].map(|zero| Claim::IsPositive(it, zero))),
    );
    let rows = having(&|ty| item_of(program, ty).is_some_and(is_measured)).into_iter().take(MAX_QUANTITIES / 2);
    for quantity in measured.iter().copied().map(Quantity::Of).chain(rows.map(Quantity::OfEach)) {
        for limit in numbers.iter().copied().chain([-1, 0, 1]).collect::<BTreeSet<_>>() {
            claims.extend([
                Claim::AtMost(Quantity::Zero, quantity, -limit),
                Claim::AtMost(quantity, Quantity::Zero, limit),
            ]);
            claims.extend((limit > 2).then_some(Claim::AtMost(quantity, Quantity::Zero, limit - 1)));
        }
        for other in measured.iter().copied().map(Quantity::Of).filter(|it| *it != quantity) {
            claims.extend([-1, 0, 1].map(|slack| Claim::AtMost(quantity, other, slack)));
            claims.extend(
                [-1, 0]
                    .map(|slack| Claim::AtMost(other, quantity, slack))
                    .into_iter()
                    .filter(|_| matches!(quantity, Quantity::OfEach(_))),
            );
        }
    }
    for table in having(&|ty| matches!(ty, Type::Dict(key, _) | Type::Set(key) if is_simple_key(key))) {
        let key = type_of(table).item().expect("a table has keys");
        let mut keys = Vec::from_iter(texts.iter().filter(|it| it.ty() == *key).cloned().map(Keys::Constant));
        if let Type::Choice(choice) = key {
            let positions = (0..program[*choice].members.len() as u32).take(4 * MAX_CONSTANTS);
            keys.extend(positions.map(|position| Keys::Constant(Constant::Member(*choice, position))));
        }
        keys.extend(having(&|ty| ty == key).into_iter().map(Keys::Field));
        keys.extend(
            having(&|ty| matches!(ty, Type::Dict(own, _) | Type::Set(own) if **own == *key))
                .into_iter()
                .filter(|it| *it != table)
                .map(Keys::Of),
        );
        keys.extend(having(&|ty| item_of(program, ty) == Some(key)).into_iter().map(Keys::In));
        claims.extend(keys.into_iter().map(|keys| Claim::Within(keys, table)));
    }

    let mut guards = Vec::from_iter(
        having(&|ty| *ty == Type::Bool).into_iter().flat_map(|it| [true, false].map(|value| Test::Is(it, value))),
    );
    guards.extend(optional.iter().flat_map(|it| [false, true].map(|value| Test::IsNone(*it, value))));
    for field in fields {
        let count = if let Type::Choice(choice) = type_of(*field) { program[*choice].members.len() as u32 } else { 0 };
        guards.extend((0..count).map(|position| Test::IsMember(*field, position)));
    }
    guards.truncate(MAX_GUARDS);
    guards.extend(measured.iter().copied().take(MAX_GUARDS / 2).map(Test::IsFilled));
    let mut guarded = Vec::from_iter(optional.iter().map(|field| Test::IsNone(*field, false)));
    guarded.truncate(MAX_GUARDS);
    guarded.extend(measured.iter().copied().take(MAX_GUARDS / 2).map(Test::IsFilled));
    for guard in guards {
        let claim = |test: &Test| Claim::Implies(guard, Claim::Holds(*test).into());
        claims.extend(guarded.iter().map(claim).filter(|it| it.fields()[0] != it.fields()[1]));
        // An index that means something only while there are items.
        if let Test::IsFilled(buffer) = guard
            && type_of(buffer).item().is_some()
        {
            let indices = measured.iter().filter(|it| *type_of(**it) == Type::Int);
            claims
                .extend(indices.map(|it| {
                    Claim::Implies(guard, Claim::AtMost(Quantity::Of(*it), Quantity::Of(buffer), -1).into())
                }));
        }
    }
    claims
}

/// The numbers that construction compares with or counts by, and the keys that it stores.
fn constants(analysis: &Analysis, class: RecordId) -> (Vec<i64>, Vec<Constant>) {
    let (program, record) = (analysis.program, &analysis.program[class]);
    let (mut numbers, mut keys) = (Vec::new(), Vec::new());
    let own = record.constructor.into_iter().chain(record.changers.iter().map(|it| it.0));
    for id in analysis.graph.reachable(own).into_iter().filter(|id| !program[*id].is_library()) {
        walk_running(&program[id], &mut |stmt| match (stmt, stmt.operands()) {
            (Stmt::Effect { effect: Effect::Put, .. }, [_, Operand::Constant(key), ..]) if !keys.contains(key) => {
                keys.push(key.clone())
            }
            (Stmt::Assign { op: Op::NewList, .. }, items) => numbers.push(items.len() as i64),
            (_, operands) => {
                for operand in operands {
                    numbers.extend(if let Operand::Constant(Constant::Int(number)) = operand {
                        Some(*number)
                    } else {
                        None
                    });
                }
            }
        });
        for global in &analysis.footprint(id).globals {
            match analysis.constants.values.get(global) {
                Some(Datum::Scalar(Constant::Int(number))) => numbers.push(*number),
                Some(Datum::Tuple(items)) => numbers.push(items.len() as i64),
                Some(Datum::Object(index)) => {
                    numbers.push(analysis.constants.objects.0[*index].contents().len() as i64)
                }
                _ => {}
            }
        }
    }
    let mut seen = BTreeSet::from([-1, 0, 1]);
    numbers.retain(|number| number.unsigned_abs() < 1 << 40 && seen.insert(*number));
    numbers.truncate(MAX_CONSTANTS);
    keys.truncate(2 * MAX_CONSTANTS);
    (numbers, keys)
}

/// Without those that another one plainly implies.
pub fn strongest(claims: Vec<Claim>) -> Vec<Claim> {
    let is_implied = |claim: &Claim| match claim {
        Claim::AtMost(low, high, slack) => {
            claims.iter().any(|it| matches!(it, Claim::AtMost(a, b, less) if (a, b) == (low, high) && less < slack))
        }
        Claim::IsPositive(field, true) => claims.contains(&Claim::IsPositive(*field, false)),
        Claim::Implies(_, inner) if claims.contains(inner) => true,
        Claim::Implies(Test::IsNone(field, true), _) => claims.contains(&Claim::Holds(Test::IsNone(*field, false))),
        Claim::Implies(_, inner) if let Claim::Holds(Test::IsFilled(field)) = **inner => {
            claims.contains(&Claim::AtMost(Quantity::Zero, Quantity::Of(field), -1))
        }
        _ => false,
    };
    claims.iter().filter(|claim| !is_implied(claim)).cloned().collect()
}
