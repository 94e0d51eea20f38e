//! Facts about a number that stands for one of a few things: a union's member, a class, or a choice.

use silu_ir::{Constant, RecordId, Type};
use silu_smt::Term;

use super::{Binding, Renderer, Shown};
use crate::exec::layout::{Facet, Kind, Owner};
use crate::exec::names::Meaning;

impl Renderer<'_> {
    /// That the term has one of the selected values. Nothing if it is an ordinary number.
    pub(super) fn selection(&self, term: Term, is_selected: &dyn Fn(usize) -> bool) -> Option<Shown> {
        let program = self.program;
        let classes = |record: RecordId| {
            let all = (0..).zip(&program.records).filter(|(_, class)| class.family == program[record].family);
            all.map(|(number, class)| (number, class.spelling.clone())).collect()
        };
        let leaf = self.names.leaf(self.terms, term).map(|leaf| (&leaf.ty, leaf.facet));
        let (options, is_instance): (Vec<(usize, String)>, bool) =
            match (self.names.meanings.get(&self.terms.symbol_of(term)?)?, leaf) {
                (Meaning::ClassOf(record), _) | (_, Some((Type::Class(record), _))) => (classes(*record), false),
                (_, Some((Type::Union(members), _))) => return Some(self.membership(term, members, is_selected)),
                (_, Some((Type::Choice(choice), _))) => {
                    let spell = |position| (position, program.spell(&Constant::Member(*choice, position as u32)));
                    ((0..program[*choice].members.len()).map(spell).collect(), false)
                }
                (_, Some((_, Some(Facet::Kind)))) => ((0..).zip(Kind::NAMES.map(String::from)).collect(), true),
                (_, Some((_, Some(Facet::Owner)))) => {
                    let types = (0..).map_while(|number| {
                        Some((number, program.type_name(&Owner::type_of(program, number as i64)?)))
                    });
                    (types.collect(), true)
                }
                _ => return None,
            };
        let (selected, others): (Vec<_>, Vec<_>) = options.into_iter().partition(|option| is_selected(option.0));
        let is_negated = selected.is_empty() || (1..selected.len()).contains(&others.len());
        let listed = Vec::from_iter(if is_negated { others } else { selected }.into_iter().map(|option| option.1));
        let (name, not) = (self.at_least(term, Binding::Atom), if is_negated { "not " } else { "" });
        Some(match &listed[..] {
            [only] if is_instance && only == Kind::NAMES[Kind::None as usize] => {
                (format!("{name} is {not}None"), Binding::Comparison)
            }
            _ if is_instance => (format!("{not}isinstance({name}, {})", listed.join(" | ")), Binding::Not),
            [only] => (format!("{name} {} {only}", if is_negated { "!=" } else { "==" }), Binding::Comparison),
            _ => (format!("{name} {not}in ({})", listed.join(", ")), Binding::Comparison),
        })
    }

    fn membership(&self, tag: Term, members: &[Type], is_selected: &dyn Fn(usize) -> bool) -> Shown {
        let name = self.at_least(tag, Binding::Atom);
        let selected: Vec<&Type> =
            members.iter().enumerate().filter(|(index, _)| is_selected(*index)).map(|member| member.1).collect();
        let classes: Vec<String> = selected.iter().map(|member| self.program.type_name(member)).collect();
        let others = members.iter().filter(|it| !selected.contains(it)).map(|it| self.program.type_name(it));
        let others = Vec::from_iter(others);
        match selected[..] {
            [Type::None] => (format!("{name} is None"), Binding::Comparison),
            _ if members.contains(&Type::None)
                && selected.len() + 1 == members.len()
                && !selected.contains(&&Type::None) =>
            {
                (format!("{name} is not None"), Binding::Comparison)
            }
            // No user can name that one.
            _ if classes.iter().any(|it| it == silu_ir::OutsideType::UNMODELLED) && !others.is_empty() => {
                (format!("not isinstance({name}, {})", others.join(" | ")), Binding::Not)
            }
            _ => (format!("isinstance({name}, {})", classes.join(" | ")), Binding::Atom),
        }
    }
}
