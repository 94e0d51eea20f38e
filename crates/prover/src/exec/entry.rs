//! The state that a function is verified from: arbitrary arguments, arbitrary globals, and the constants.

use rustc_hash::FxHashMap;
use silu_interp::{Datum, Object};
use silu_ir::{FunctionId, Global, GlobalId, Origin, Receiver, Type};
use silu_smt::Term;

use super::heap::Heap;
use super::layout::{Value, wrap};
use super::state::{Source, State};
use super::{Duty, Executor, Frame, Step};
use crate::analysis::{Analysis, types_within};
use crate::analysis::{Footing, Store};
use std::cell::LazyCell;
use std::mem::discriminant;

/// A larger constant is given its length and arbitrary contents, since every read would mention all of it.
const MAX_CONSTANT_ITEMS: usize = 2_000;

/// The symbols that a witness has to give values to.
pub struct Inputs {
    pub arguments: Vec<Value>,
    /// Each with its leaves, and whether it is set.
    pub globals: Vec<(GlobalId, Value, Term)>,
    /// The list that `sys.argv` is, if the function reads it.
    pub command_line: Option<Term>,
}

/// The objects of constants, by their indices.
#[derive(Default)]
struct Loaded {
    objects: FxHashMap<usize, Term>,
    /// The next ones get references that an argument can have too.
    is_exposed: bool,
}

impl<'a> Executor<'a, '_> {
    pub fn enter(&mut self, id: FunctionId) -> (Inputs, State) {
        let (analysis, mut state) = (self.analysis, State::default());
        let (function, footprint) = (&analysis.program[id], analysis.footprint(id));
        let mut inputs = Inputs { arguments: Vec::new(), globals: Vec::new(), command_line: None };
        (self.footing, self.is_top_level) =
            (Footing::new(analysis, id), matches!(function.origin, Origin::Module { .. }));
        self.tracks_nans = analysis.traits[id.index()].compares_nans;
        let (mut loaded, mut globals) = (
            Loaded::default(),
            Vec::from_iter(footprint.globals.iter().map(|it| (may_be_changed_as_argument(analysis, id, *it), *it))),
        );
        // Those come first, since they may share objects with the others.
        globals.sort_by_key(|(is_exposed, _)| !is_exposed);
        for (is_exposed, global) in globals {
            loaded.is_exposed = is_exposed;
            let (declared, store) = (&analysis.program[global], Store::Global(global));
            let mut parts = self.read_all(&state.heap, &store, &[]).to_vec();
            let is_set = parts.pop().expect("the last part of a global says whether it is set");
            let (value, is_set) = match analysis.constants.values.get(&global) {
                _ if self.is_top_level => (parts.into(), Term::FALSE),
                Some(datum) if may_be_filled_as_argument(analysis, id, global, datum) => {
                    (self.arbitrary(&declared.ty, &declared.name), Term::TRUE)
                }
                Some(datum) => {
                    (self.load(datum, &declared.ty, &declared.name, &mut loaded, &mut state.heap), Term::TRUE)
                }
                None => {
                    let is_set = if declared.stays_set { Term::TRUE } else { is_set };
                    inputs.globals.push((global, parts[..].into(), is_set));
                    (parts.into(), is_set)
                }
            };
            self.write_all(&mut state.heap, &store, &[], &[&value[..], &[is_set]].concat());
        }
        self.seal_constants(&state.heap);
        if footprint.reads_arguments {
            let list = self.command_line();
            let length = self.length(&state.heap, &Type::List(Type::Str.into()), list);
            let names_program = self.terms.at_least(length, u8::from(!may_shorten_command_line(analysis, id)));
            self.assume(names_program, &mut state);
            inputs.command_line = Some(list);
        }
        for parameter in function.parameters() {
            inputs.arguments.push(self.arbitrary_up_to(
                &parameter.ty,
                parameter.name.as_deref().unwrap_or("?"),
                0,
                true,
            ));
        }
        (inputs, state)
    }

    /// Holds the first argument to these classes, if there are any.
    pub fn assume_receiver(&mut self, id: FunctionId, receivers: &[Receiver], inputs: &Inputs, state: &mut State) {
        let first = self.analysis.program[id].parameters().first().filter(|_| !receivers.is_empty());
        let class = match first.map(|parameter| &parameter.ty) {
            Some(Type::Record(record)) => self.class_of(*record, inputs.arguments[0][0]),
            Some(Type::Class(_)) => inputs.arguments[0][0],
            _ => return,
        };
        let mut classes = Vec::from_iter(receivers.iter().map(|receiver| receiver.class));
        classes.sort();
        let is_receiver = self.is_among(class, &classes);
        state.path.push(&mut self.terms, is_receiver, Source::Declared);
    }

    /// For a call at any moment of a run: a global may not be set yet, and `sys.argv` may have been emptied.
    pub fn enter_at_any_time(&mut self, id: FunctionId) -> (Inputs, State) {
        let (inputs, State { mut heap, .. }) = self.enter(id);
        for &global in &self.analysis.footprint(id).globals {
            let cell = *self.cells_of(&Store::Global(global)).last().expect("a global has that part");
            self.write(&mut heap, cell, &[], self.cell(cell).initial);
        }
        (inputs, State { heap, ..State::default() })
    }

    /// The state on return, and the result.
    pub fn run(&mut self, id: FunctionId, inputs: &Inputs, state: State) -> Step<Option<(State, Value)>> {
        self.call(Frame::new(self.analysis, id, None, Duty::Prove), &inputs.arguments, state)
    }

    /// The condition for meeting the preconditions.
    pub fn admission(&mut self, id: FunctionId, inputs: &Inputs, state: State) -> Step<Term> {
        let mut frame = Frame::new(self.analysis, id, None, Duty::Assume);
        let state = State { locals: frame.locals(&inputs.arguments), ..state };
        Ok(self.block(&frame.function.requires, state, &mut frame)?.map_or(Term::FALSE, |state| state.path.condition()))
    }

    pub fn command_line(&mut self) -> Term {
        self.function_named("argv", |this| this.arbitrary_up_to(&Type::List(Type::Str.into()), "sys.argv", 0, true)[0])
    }

    fn load(&mut self, datum: &Datum, ty: &Type, name: &str, loaded: &mut Loaded, heap: &mut Heap) -> Value {
        let (program, objects) = (self.analysis.program, &self.analysis.constants.objects);
        let index = match (datum, ty) {
            // A field that is not set, or an item that was put there under another type.
            _ if objects.member_holding(datum, ty, program).is_none() => return self.arbitrary(ty, name),
            (_, Type::Union(members)) if let Some(index) = objects.member_holding(datum, ty, program) => {
                let member = self.load(datum, &members[index], name, loaded, heap);
                return wrap(&mut self.terms, ty, index, &member);
            }
            (Datum::Scalar(constant), Type::Any) if !matches!(constant.ty(), Type::Choice(_)) => {
                let value = self.constant(constant);
                return self.make_opaque(&value, &constant.ty(), ty);
            }
            (_, Type::Any | Type::Outside(_)) => return self.arbitrary(ty, name),
            (Datum::Scalar(constant), _) => return self.constant(constant),
            (Datum::Tuple(items), Type::Tuple(types)) => {
                return items
                    .iter()
                    .zip(types.iter())
                    .flat_map(|(item, ty)| self.load(item, ty, name, loaded, heap).to_vec())
                    .collect();
            }
            (Datum::Object(index), _) if let Some(object) = loaded.objects.get(index) => return [*object].into(),
            (Datum::Object(index), _) => *index,
            (Datum::Tuple(_) | Datum::Absent, _) => unreachable!("it was found to have the type"),
        };
        let is_large = |count: usize, loaded: &Loaded| count + loaded.objects.len() > MAX_CONSTANT_ITEMS;
        let object = if loaded.is_exposed {
            self.terms.int(-1 - loaded.objects.len() as i64)
        } else {
            self.allocate_arbitrary(heap, ty)
        };
        loaded.objects.insert(index, object);
        self.names.label(object, name);
        match (&objects.0[index], ty) {
            (Object::List(items), Type::List(item)) if !is_large(items.len(), loaded) => {
                let items: Vec<Value> = items.iter().map(|datum| self.load(datum, item, name, loaded, heap)).collect();
                self.fill_list(heap, ty, object, &items);
            }
            (Object::Table(_, entries), _) if !is_large(entries.len(), loaded) => {
                self.clear_table(heap, ty, object);
                for (key, value) in entries {
                    let key = self.load(key, ty.item().expect("a table has keys"), name, loaded, heap);
                    let key = self.filed_key(ty, &key);
                    let value =
                        if let Type::Dict(_, ty) = ty { self.load(value, ty, name, loaded, heap) } else { [].into() };
                    self.put(heap, ty, object, &key, &value);
                }
            }
            (Object::Record(record, fields), _) => {
                self.set_class(object, *record);
                for (field, datum) in fields.iter().enumerate() {
                    let value = self.load(datum, &program[*record].fields[field].ty, name, loaded, heap);
                    self.write_all(heap, &Store::field(program, *record, field), &[object], &value);
                }
            }
            (Object::List(items), _) => self.set_known_length(heap, ty, object, items.len()),
            (Object::Table(_, entries), _) => self.set_known_length(heap, ty, object, entries.len()),
            (Object::Outside(_) | Object::Recipe(..), _) => unreachable!("one is opaque, and no run makes the other"),
        }
        [object].into()
    }

    fn set_known_length(&mut self, heap: &mut Heap, ty: &Type, object: Term, length: usize) {
        let length = self.terms.int(length);
        self.set_length(heap, ty, object, length);
    }
}

/// Whether a caller could pass the constant, or a part of it, to where the function changes an object.
fn may_be_changed_as_argument(analysis: &Analysis, function: FunctionId, global: GlobalId) -> bool {
    let (program, writes) = (analysis.program, &analysis.footprint(function).writes);

    let is_written = |store: Store| writes.get(&store).is_some_and(|targets| targets.reaches_old_objects());
    let given = LazyCell::new(|| types_within(program, program[function].parameters().iter().map(|it| &it.ty)));
    is_public(&program[global])
        && analysis.constants.values.contains_key(&global)
        && types_within(program, [&program[global].ty])
            .iter()
            .any(|ty| Store::of_object(program, ty).into_iter().any(is_written) && given.contains(ty))
}

/// The same for a constant that is empty. Nothing says what its items are, so it fits parameters of other types too.
fn may_be_filled_as_argument(analysis: &Analysis, function: FunctionId, global: GlobalId, value: &Datum) -> bool {
    let (program, objects) = (analysis.program, &analysis.constants.objects.0);
    let object = |datum: &Datum| if let Datum::Object(index) = datum { Some(&objects[*index]) } else { None };
    let container = match object(value) {
        Some(Object::Record(record, fields)) if program[*record].is_builtin() => fields.first().and_then(object),
        other => other,
    };
    if !is_public(&program[global]) || !container.is_some_and(|it| it.contents().is_empty()) {
        return false;
    }
    let (own, writes) = (types_within(program, [&program[global].ty]), &analysis.footprint(function).writes);
    types_within(program, program[function].parameters().iter().map(|it| &it.ty)).iter().any(|given| {
        given.is_container()
            && !own.contains(given)
            && own.iter().any(|it| discriminant(it) == discriminant(given))
            && writes.get(&Store::Shape(given.clone())).is_some_and(|targets| targets.reaches_old_objects())
    })
}

fn is_public(global: &Global) -> bool {
    !global.hidden && !global.name.rsplit('.').next().is_some_and(|it| it.starts_with('_'))
}

/// Whether some other function may have taken items out of `sys.argv`.
fn may_shorten_command_line(analysis: &Analysis, function: FunctionId) -> bool {
    let shape = Store::Shape(Type::List(Type::Str.into()));
    let changes_it = |id: &FunctionId| {
        analysis.footprint(*id).reads_arguments && analysis.footprint(*id).writes.contains_key(&shape)
    };
    // A caller has that footprint only for calling it.
    analysis.program.function_ids().filter(|id| *id != function && changes_it(id)).any(|id| {
        analysis.footprint(id).writes[&shape].reaches_old_objects()
            && !analysis.graph.callees(id).iter().any(changes_it)
    })
}
