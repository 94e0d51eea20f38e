//! What a project says, apart from where in its files it says so. Two snapshots tell whether something that was
//! worked out from the first still holds for the second, and where its places have gone.
//!
//! Comments and blank lines between statements count for nothing, unless they are directives.

use std::mem::discriminant;

use ruff_python_ast::Expr;
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;
use silu_ir::{Digester, FileId, Span, digest, digest_of_set};

use crate::uses::Uses;
use crate::{Access, Class, DataField, Def, Owner, Project, Reads, Unit, Use, library};

/// Stands for a file, a function, a line or a name, for as long as that is not edited away.
pub type Key = u64;
/// A line, and a number of bytes into it.
pub type Anchor = (Key, u32);

pub struct Snapshot {
    /// Of all that lies outside functions' bodies, and of what the index concludes from those.
    frame: u128,
    /// For each function's body, and for the uses of each name.
    parts: FxHashMap<Key, u128>,
    /// By file.
    outlines: Vec<Outline>,
    starts: FxHashMap<Key, (FileId, u32)>,
}

#[derive(Default)]
struct Outline {
    key: Key,
    /// Where each logical line starts.
    lines: Vec<(u32, Key)>,
    /// Those at module and class level, in source order.
    defs: Vec<(TextRange, Key)>,
    top_level: u128,
}

fn key(value: impl std::hash::Hash) -> Key {
    digest(value) as Key
}

/// Tells equal things apart by their order.
fn distinct(counts: &mut FxHashMap<Key, u32>, shared: Key) -> Key {
    let count = counts.entry(shared).or_default();
    *count += 1;
    shared.wrapping_add((*count).into())
}

impl Outline {
    fn def_at(&self, offset: u32) -> Option<usize> {
        let index = self.defs.partition_point(|it| u32::from(it.0.start()) <= offset).checked_sub(1)?;
        self.defs[index].0.contains(offset.into()).then_some(index)
    }
}

impl Snapshot {
    pub fn new(project: &Project) -> Self {
        let mut snapshot =
            Self { frame: 0, parts: FxHashMap::default(), outlines: vec![], starts: FxHashMap::default() };
        let mut frame = Digester::default();
        for file in (0..project.files.len() as u32).map(FileId) {
            let mut outline = Outline { key: key(&project.files[file.0 as usize].path), ..Outline::default() };
            if !library::contains(file) {
                snapshot.outline(project, file, &mut outline, &mut frame);
            }
            snapshot.starts.insert(outline.key, (file, 0));
            snapshot.starts.extend(outline.lines.iter().map(|&(start, key)| (key, (file, start))));
            snapshot.outlines.push(outline);
        }
        project.classes().iter().for_each(|class| snapshot.add_class(class, &mut frame));
        snapshot.add_uses(project, &mut frame);
        Self { frame: frame.finish(), ..snapshot }
    }

    fn outline(&mut self, project: &Project, file: FileId, outline: &mut Outline, frame: &mut Digester) {
        let (parsed, mut counts) = (project.parsed(file), FxHashMap::default());
        let mut defs = Vec::from_iter(project.scope(file).defs.iter().map(|it| it.0));
        defs.sort_by_key(Def::span);
        for def in &defs {
            let name = (def.class.map(|class| &project[class].name), def.syntax.name.as_str());
            outline.defs.push((def.syntax.range, distinct(&mut counts, key((outline.key, name)))));
        }
        let (mut contents, mut top_level) = (vec![0; defs.len()], 0);
        frame.add((outline.key, project.module_of(file).map(|it| it.digest(project.sources))));
        let mut shapes_project = Vec::new();
        for line in parsed.lines() {
            let (start, def) = (line.range.start(), outline.def_at(line.range.start().into()));
            let owner = def.map_or(outline.key, |index| outline.defs[index].1);
            let said = key((owner, line.depth, &parsed.source.text[line.range]));
            outline.lines.push((start.into(), distinct(&mut counts, said)));
            let sum = def.map_or(&mut top_level, |index| &mut contents[index]);
            *sum = digest((*sum, said));
            match def.filter(|index| start >= defs[*index].syntax.body[0].start()) {
                Some(index) if line.declares => shapes_project.push(index),
                Some(_) if !line.imports => {}
                _ => frame.add(said),
            }
        }
        // The scopes and the classes have such a function's statements.
        shapes_project.into_iter().for_each(|index| frame.add(contents[index]));
        self.parts.extend(outline.defs.iter().map(|it| it.1).zip(contents));
        outline.top_level = top_level;
    }

    fn add_class(&self, class: &Class, frame: &mut Digester) {
        // The rest follows from the lines in the frame, and from these.
        let Class { kind, mro, dataclass, derives_ordering, enforces_abstract, unmodelled, hooks, .. } = class;
        frame.add((kind, mro, dataclass, derives_ordering, enforces_abstract, unmodelled, class.tests_instances));
        frame.add((&hooks.assigned, Vec::from_iter(hooks.defs.iter().map(|def| self.anchor(def.span())))));
        for field in class.data_fields.iter().flatten() {
            let DataField { name, owner, annotation: _, default, in_init, in_repr, in_comparison, .. } = field;
            frame.add((name, owner, default.as_ref().map(discriminant), in_init, in_repr, in_comparison));
            frame.add((field.is_keyword_only, field.is_init_only, field.is_hidden, field.is_optional));
        }
    }

    fn add_uses(&mut self, project: &Project, frame: &mut Digester) {
        let Uses {
            by_name,
            reflections,
            state_copies,
            rebound,
            patched,
            reflected_files,
            looks_up_names,
            lookups,
            reflected,
            suppliers,
            passed_modules,
            tampered,
            set_on_any_class,
            set_through_alias,
            taken_from_any_module,
            borrowed,
            set_on_any_module,
            assigned_through_receiver,
            // These follow from the import statements.
            aliases: _,
            local_imports: _,
            // These serve only while the index is built.
            computed_bases: _,
            set_by_helpers: _,
            tamperers: _,
            texts: _,
        } = &project.uses;
        frame.add([patched, set_on_any_class, taken_from_any_module, set_on_any_module].map(digest_of_set));
        frame.add(([rebound, tampered].map(digest_of_set), [reflected_files, looks_up_names].map(digest_of_set)));
        frame.add(([set_through_alias, assigned_through_receiver].map(digest_of_set), passed_modules, borrowed));
        suppliers.iter().for_each(|(unit, files)| frame.add((self.key_of(*unit), files)));
        frame.add(digest_of_set(reflected.iter().map(|(place, object)| (self.anchor(*place), object))));
        for found in reflections {
            self.add_use(project, found, frame);
        }
        for (found, prefix) in lookups {
            frame.add(prefix);
            self.add_use(project, found, frame);
        }
        state_copies.iter().for_each(|it| frame.add((self.key_of(it.0.unit), self.parts.get(&self.key_of(it.0.unit)))));
        for (name, all) in by_name {
            let mut uses = Digester::default();
            all.iter().for_each(|found| self.add_use(project, found, &mut uses));
            self.parts.insert(key(name), uses.finish());
        }
    }

    fn add_use(&self, project: &Project, &Use { unit, access, owner, is_deferred }: &Use, sum: &mut Digester) {
        let text = |expr: &Expr| &project.files[unit.file().0 as usize].text[expr.range()];
        sum.add((self.key_of(unit), discriminant(&access), discriminant(&owner), is_deferred));
        if let Access::Store(value) = access {
            sum.add(value.map(text));
        }
        match owner {
            Owner::None => {}
            Owner::Instance(class) | Owner::Class(class) => sum.add(class),
            Owner::Other(expr) => sum.add(text(expr)),
        }
    }

    fn key_of(&self, unit: Unit) -> Key {
        match unit {
            Unit::Def(def) => self.key_around(def.span()),
            Unit::Module(file) => self.outlines[file.0 as usize].key,
        }
    }

    /// That of the function around the place, or else of its file.
    fn key_around(&self, span: Span) -> Key {
        let outline = &self.outlines[span.file.0 as usize];
        outline.def_at(span.start).map_or(outline.key, |index| outline.defs[index].1)
    }

    pub fn keys(&self, reads: &Reads) -> impl Iterator<Item = Key> {
        reads.bodies.iter().map(|span| self.key_around(*span)).chain(reads.names.iter().map(key))
    }

    /// It is the same in two snapshots only if a reader of just these parts gets the same from both.
    pub fn state_of(&self, keys: &[Key]) -> u128 {
        digest((self.frame, Vec::from_iter(keys.iter().map(|key| self.parts.get(key)))))
    }

    /// Of the function around the place.
    pub fn code_around(&self, span: Span) -> Option<u128> {
        self.parts.get(&self.key_around(span)).copied()
    }

    /// Of the lines that belong to no function.
    pub fn top_level_code(&self, file: FileId) -> u128 {
        self.outlines[file.0 as usize].top_level
    }

    pub fn anchor(&self, Span { file, start, end }: Span) -> [Anchor; 2] {
        let Some(outline) = self.outlines.get(file.0 as usize) else { return [(0, 0); 2] };
        // An empty span at the very start stands for the file.
        let lines = if end == 0 { &[] } else { &outline.lines[..] };
        [start, end].map(|offset| match lines.partition_point(|it| it.0 <= offset).checked_sub(1) {
            Some(index) => (lines[index].1, offset - lines[index].0),
            None => (outline.key, offset),
        })
    }

    /// Nothing if its lines are gone.
    pub fn span_at(&self, [start, end]: [Anchor; 2]) -> Option<Span> {
        let ((file, first), (_, last)) = (self.starts.get(&start.0)?, self.starts.get(&end.0)?);
        Some(Span { file: *file, start: first + start.1, end: last + end.1 }).filter(|it| it.start <= it.end)
    }
}
