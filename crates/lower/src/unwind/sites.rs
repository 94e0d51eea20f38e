//! The places where an exception can start, and the classes that they raise.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use silu_ir::{Check, CheckKind, Constant, Detail, Operand, Span, Type};
use silu_semantic::{ClassId, Hint, stubs};

use crate::body::Class;
use crate::catalog::RecordKind;
use crate::world::World;

/// An exception is known by one number: its kind in the upper bits, and its site below. Zero is no exception.
pub const KIND_STRIDE: i64 = 1 << 32;

/// What is known of an exception's class.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Kind {
    pub class: Class,
    /// Otherwise it may be of any subclass.
    pub is_exact: bool,
}

pub type KindId = usize;
pub type SiteId = usize;

#[derive(Clone)]
pub struct Site {
    pub kind: KindId,
    pub ending: Ending,
}

/// What becomes of a run in which nothing catches the exception.
#[derive(Clone)]
pub enum Ending {
    Fails(Check),
    /// At a check on a value of unknown type.
    StaysOpen(Check),
    /// It is no failure of the project's: `sys.exit`, or outside code raised it. In a program that is run every site is of
    /// this sort, since there the exception itself says how it ends.
    Leaves,
}

#[derive(Default)]
pub struct Sites {
    pub kinds: Vec<Kind>,
    pub all: Vec<Site>,
    ids: FxHashMap<(KindId, Option<CheckKey>), SiteId>,
    answers: FxHashMap<(KindId, Class), Option<bool>>,
}

impl Kind {
    pub fn exactly(name: &str) -> Self {
        Self { class: Class::Outside(stubs::canonical(name)), is_exact: true }
    }

    pub fn any(base: &str) -> Self {
        Self { is_exact: false, ..Self::exactly(base) }
    }

    /// Nothing if CPython raises nothing there. `object` is the type of what a `raise` was given.
    pub fn of_check(world: &World, check: &Check, is_blind: bool, object: Option<&Type>) -> Option<Self> {
        let catalog = &world.slots.catalog;
        Some(match object {
            _ if check.silu_only || matches!(check.kind, CheckKind::NotModelled | CheckKind::MissingReturn) => {
                return None;
            }
            None | Some(Type::None) => {
                Self { is_exact: !is_blind || &*check.class != "Exception", ..Self::exactly(&check.class) }
            }
            Some(Type::Record(record)) if let RecordKind::Class(class) = catalog.records[record.index()] => {
                Self { class: Class::Project(class), is_exact: true }
            }
            Some(Type::Outside(outside)) if let Hint::Outside(name, _) = &*catalog.outside_types[outside.index()] => {
                Self::any(name)
            }
            Some(_) => Self::any("BaseException"),
        })
    }
}

impl Ending {
    pub fn check(&self) -> Option<&Check> {
        match self {
            Ending::Fails(check) | Ending::StaysOpen(check) => Some(check),
            Ending::Leaves => None,
        }
    }

    pub fn with_check(&self, change: impl FnOnce(&mut Check)) -> Self {
        let mut ending = self.clone();
        if let Ending::Fails(check) | Ending::StaysOpen(check) = &mut ending {
            change(check);
        }
        ending
    }
}

impl Sites {
    pub fn kind(&mut self, kind: Kind) -> KindId {
        self.kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
            self.kinds.push(kind);
            self.kinds.len() - 1
        })
    }

    pub fn site(&mut self, kind: KindId, ending: Ending) -> SiteId {
        let key = (kind, ending.check().map(|it| (it.span, it.kind, it.summary.clone())));
        *self.ids.entry(key).or_insert_with(|| {
            // Its message was worded from locals of another frame.
            let wordless = Detail { code: Vec::new(), text: Operand::Constant(Constant::text("")) };
            self.all.push(Site { kind, ending: ending.with_check(|check| check.detail = wordless) });
            self.all.len() - 1
        })
    }

    pub fn number(&self, site: SiteId) -> i64 {
        self.all[site].kind as i64 * KIND_STRIDE + site as i64 + 1
    }

    /// Whether such an exception is an instance of one of the classes, if that is certain either way.
    pub fn matches(&mut self, world: &World, kind: KindId, classes: &[Class]) -> Option<bool> {
        let mut answer = |class: &Class| {
            *self.answers.entry((kind, class.clone())).or_insert_with(|| is_instance(world, &self.kinds[kind], class))
        };
        any(classes.iter().map(&mut answer))
    }
}

fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let answers = Vec::from_iter(answers);
    if answers.contains(&Some(true)) { Some(true) } else { (!answers.contains(&None)).then_some(false) }
}

fn is_instance(world: &World, kind: &Kind, wanted: &Class) -> Option<bool> {
    let project = world.project;
    let inherits = |class: &str, base: &str| match stubs::entity(class) {
        _ if class == base || base == "BaseException" => Some(true),
        Some(_) => Some(stubs::is_subclass(class, base)),
        None => None,
    };
    let is_read = |class: ClassId| project[class].unmodelled.is_none();
    let answer = match (&kind.class, wanted) {
        (Class::Project(class), Class::Project(base)) => {
            Some(project.is_subclass(*class, *base)).filter(|holds| *holds || is_read(*class))
        }
        (Class::Project(class), Class::Outside(base)) => {
            any(project[*class].outside_bases().map(|it| inherits(it, base))).filter(|holds| *holds || is_read(*class))
        }
        (Class::Outside(_), Class::Project(_)) => Some(false),
        (Class::Outside(class), Class::Outside(base)) => inherits(class, base),
    };
    answer.filter(|holds| *holds || kind.is_exact)
}

/// What tells one check from another.
type CheckKey = (Span, CheckKind, Arc<str>);
