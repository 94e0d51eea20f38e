//! Lists and demands the code that can call each private function of the entry file, and change each of its fields.

use silu_ir::{Invocation, Keepers, Private, Span};
use silu_semantic::{Access, ClassId, ClassKind, Entrances, Owner, Unit, Use, library};
use silu_syntax::span_in;

use crate::fields::Field;
use crate::ty::Ty;
use crate::world::World;
use crate::wrappers::Wrapper;

/// Each is lowered with all that it calls, and run for every question about the function or the field.
const MAX_ENTRANCES: usize = 40;
const MAX_FOREIGN_ENTRANCES: usize = 8;

impl<'a> World<'a> {
    /// False when that demanded no further code.
    pub fn demand_entrances(&mut self) -> bool {
        if self.amendment.is_some() || !self.is_python(self.entry) {
            return false;
        }
        self.renew_allowance(2);
        self.slots.reader = self.main;
        for (def, _) in self.project.defs(self.entry) {
            if let Some((calls, is_all)) = self.project.known_calls_of_private(def) {
                let entrances = self.project.entrances_to(&calls);
                let (callers, is_whole) = self.spans_of(&entrances.units);
                let is_in_sight =
                    is_all && entrances.helpers.iter().chain([&def]).all(|it| !self.is_called_unseen(*it));
                let is_complete = is_whole && is_in_sight && !entrances.is_deferred && self.is_run_when_called(def);
                let extent = span_in(def.file, def.syntax.range);
                self.access.private.insert(def.span(), Private { extent, callers, is_complete });
            }
        }
        let mut families =
            Vec::from_iter(self.fields.of_family.iter().map(|(family, fields)| (*family, fields.clone())));
        families.sort_by_key(|it| it.0);
        self.access.fields.clear();
        for (family, fields) in families.into_iter().filter(|it| self.can_have_invariants(it.0)).collect::<Vec<_>>() {
            let record = self.slots.catalog.class(family);
            for field in &fields {
                let Some(keepers) =
                    self.keepers(field).filter(|_| fields.iter().all(|it| it.flag != Some(field.index)))
                else {
                    continue;
                };
                let indices = [field.index].into_iter().chain(field.flag);
                self.access.fields.extend(indices.map(|index| ((record, index), keepers.clone())));
            }
        }
        self.has_work_left()
    }

    fn is_run_when_called(&self, def: silu_semantic::Def<'a>) -> bool {
        !def.syntax.is_async && !silu_syntax::names::bound_in(def.body()).yields && self.delegate(def).is_none()
    }

    /// Whether the name is looked up on a value of unknown type. Such a call is taken for one of outside code.
    fn is_called_unseen(&self, def: silu_semantic::Def<'a>) -> bool {
        let name = self.stored_name(def);
        self.fields.read_unseen.contains(&name) || self.fields.is_stored_unseen(&name)
    }

    fn can_have_invariants(&self, family: ClassId) -> bool {
        let info = &self.project[family];
        matches!(info.kind, ClassKind::Plain | ClassKind::Protocol) && !library::contains(info.file)
    }

    /// Nothing unless all the code that assigns the field can be run as part of some entrance.
    fn keepers(&mut self, field: &Field) -> Option<Keepers> {
        let project = self.project;
        let mut classes = field.owners.iter().flat_map(|owner| &project[*owner].descendants);
        if !field.is_in_sight
            || self.fields.is_stored_unseen(&field.name)
            || classes.any(|it| project.is_forged(*it) || project[*it].unmodelled.is_some())
        {
            return None;
        }
        let ty = self.slots.read(field.ty.as_ref().ok()?)?;
        let concerns = |it: &&Use| match it.owner {
            Owner::Instance(class) => field.owners.iter().any(|owner| project.are_related(*owner, class)),
            owner => matches!(owner, Owner::Other(_)),
        };
        let uses = |is_wanted: fn(Access) -> bool| {
            project.entrances_to(&Vec::from_iter(
                project.uses(&field.name).iter().filter(concerns).filter(|it| is_wanted(it.access)).copied(),
            ))
        };
        let is_own = field.owners.iter().all(|owner| project[*owner].file == self.entry);
        let mut keepers = Keepers { setters: Vec::new(), users: None, is_frozen: false, stays_on_self: true };
        if !field.is_stable {
            let setters = is_own.then(|| uses(|access| access.binds()))?;
            (keepers.setters, keepers.stays_on_self) = (self.all_of(&setters)?, setters.stays_on_self);
        }
        match ty.members() {
            [Ty::Wrapper(Wrapper::Tuple | Wrapper::FrozenSet, _)]
            | [Ty::Wrapper(Wrapper::Tuple | Wrapper::FrozenSet, _), Ty::None] => keepers.is_frozen = true,
            [Ty::List(_) | Ty::Dict(..) | Ty::Set(_) | Ty::Wrapper(..), ..]
                if is_own
                    && !self.fields.is_used_unseen(&field.name)
                    && !field.owners.iter().any(|it| project.is_taken_by_name(*it, &field.name)) =>
            {
                let users = uses(|access| matches!(access, Access::Change | Access::Escape));
                keepers.users = self.all_of(&users);
                keepers.stays_on_self &= users.stays_on_self;
            }
            _ => {}
        }
        Some(keepers)
    }

    fn all_of(&mut self, entrances: &Entrances<'a>) -> Option<Vec<Span>> {
        let is_usable = !entrances.helpers.iter().any(|it| self.is_called_unseen(*it))
            && !entrances.is_deferred
            && !entrances.is_interrupted
            && self.are_few(&entrances.units);
        is_usable.then(|| self.spans_of(&entrances.units)).and_then(|(spans, is_whole)| is_whole.then_some(spans))
    }

    fn are_few(&self, units: &[Unit<'a>]) -> bool {
        units.len() <= MAX_ENTRANCES
            && units.iter().filter(|it| it.file() != self.entry).count() <= MAX_FOREIGN_ENTRANCES
    }

    /// Those that can be had, and whether that is all of them.
    fn spans_of(&mut self, units: &[Unit<'a>]) -> (Vec<Span>, bool) {
        let are_few = self.are_few(units);
        let wanted = Vec::from_iter(units.iter().filter(|it| are_few || it.file() == self.entry).take(MAX_ENTRANCES));
        let mut spans = Vec::from_iter(wanted.into_iter().filter_map(|unit| self.entrance(*unit)));
        spans.sort_by_key(|span| (span.file != self.entry, *span));
        let is_whole = spans.len() == units.len();
        (spans, is_whole)
    }

    fn entrance(&mut self, unit: Unit<'a>) -> Option<Span> {
        let def = match unit {
            Unit::Module(file) => return (file == self.entry).then(|| self.routine(self.main).span),
            Unit::Def(def) => self.project.defs(def.file).find(|it| it.0 == def)?.0,
        };
        let is_listed = def.file == self.entry && !self.is_skipped(def);
        if !is_listed && self.access.entrances.iter().all(|it| it.span != def.span()) {
            let why = format!("it is reached through '{}'", self.project.name_of(def));
            let target = silu_ir::Target { invocation: Invocation::None(why), ..self.target_of(def, false) };
            self.access.entrances.push(target);
        }
        Some(def.span())
    }
}
