//! What the comparison of two functions does not model.

use std::collections::BTreeSet;

use silu_ir::{CheckKind, Construction, FunctionId, Op, Program, Reach, Span, Stmt, Type};

use crate::analysis::{Analysis, types_within, walk_running};

/// Why the function cannot be compared with another, and where. It must not be skipped.
pub fn beyond_comparison(program: &Program, id: FunctionId) -> Option<(String, Span)> {
    let (analysis, mut found, mut types) = (Analysis::new(program), Vec::new(), BTreeSet::new());
    if let Some(site) = analysis.traits[id.index()].blind_check.as_ref().filter(|it| it.kind == CheckKind::NotModelled)
    {
        return Some((site.summary.to_string(), site.span));
    }
    for function in analysis.graph.reachable([id]).into_iter().map(|id| &program[id]) {
        walk_running(function, &mut |stmt| {
            types.extend(stmt.operands().iter().map(|operand| function.type_of(operand)));
            if let Stmt::Assign { op: Op::Outside(outside), .. } = stmt {
                found.push((format!("comparing `{}` is not supported", outside.what), outside.span));
            }
        });
    }
    types.extend(program[id].parameters().iter().map(|parameter| parameter.ty.clone()));
    let unsupported = types_within(program, &types).into_iter().find(|ty| !is_comparable(&analysis, ty));
    let unsupported =
        unsupported.map(|ty| format!("comparing code that uses the type {} is not supported", program.type_name(&ty)));
    let footprint = analysis.footprint(id);
    let is_too_large = footprint.invents || footprint.reach != Reach::Nothing;
    let reason = unsupported.or_else(|| is_too_large.then(|| "it changes too much to be compared".into()));
    found.into_iter().next().or(reason.map(|reason| (reason, program[id].span)))
}

fn is_comparable(analysis: &Analysis, ty: &Type) -> bool {
    fn is_plain_key(key: &Type) -> bool {
        match key {
            Type::Tuple(items) => items.iter().all(is_plain_key),
            _ => matches!(key, Type::Bool | Type::Int | Type::Str | Type::Bytes),
        }
    }
    match ty {
        Type::Any | Type::Outside(_) | Type::Choice(_) | Type::Dynamic => false,
        Type::Record(record) | Type::Class(record) => {
            let record = &analysis.program[*record];
            !analysis.hierarchies.contains(&record.family)
                && !matches!(record.construction, Construction::Constructed | Construction::TypedDict(_))
        }
        Type::Dict(key, _) | Type::Set(key) => is_plain_key(key),
        Type::None | Type::Bool | Type::Int | Type::Float | Type::Str | Type::Bytes => true,
        Type::List(_) | Type::Tuple(_) | Type::Union(_) => true,
    }
}
