//! How each type is laid out in C. A value of all zero bits is blank, and can be released whatever its type.

use silu_ir::proof::GHOST_PREFIX;
use silu_ir::{RecordId, Type};

use super::Emitter;
use super::literal::suffix;
use crate::own::is_counted;
use crate::unit::Unit;

/// A unit, and for runtime code the user's types that its `Key` and `Item` stand for.
#[derive(Clone)]
pub struct Scope<'a> {
    pub unit: &'a Unit,
    pub key: Type,
    pub item: Type,
}

impl<'a> Scope<'a> {
    pub fn of(unit: &'a Unit) -> Self {
        Self { unit, key: Type::None, item: Type::None }
    }

    /// An embedded file, for working on a value of this type.
    pub fn runtime(file: &str, container: &Type, checks: bool) -> Option<Self> {
        let (key, item) = match container {
            Type::List(item) => (&Type::None, &**item),
            Type::Set(key) => (&**key, &Type::None),
            Type::Dict(key, item) => (&**key, &**item),
            _ => (&Type::None, &Type::None),
        };
        Some(Self { unit: Unit::embedded(file, checks)?, key: key.clone(), item: item.clone() })
    }

    /// The type with the stand-ins replaced, unless it is the runtime's own.
    pub fn resolve(&self, ty: &Type) -> Option<Type> {
        match ty {
            _ if !self.unit.is_raw => Some(ty.clone()),
            Type::Record(record) => match self.unit.program[*record].name.as_str() {
                "Key" => Some(self.key.clone()),
                "Item" => Some(self.item.clone()),
                _ => None,
            },
            Type::Tuple(parts) => parts.iter().map(|part| self.resolve(part)).collect::<Option<_>>().map(Type::Tuple),
            Type::List(_) => None,
            _ => Some(ty.clone()),
        }
    }
}

/// The member besides `None`, if the union is that member's own word with zero for `None`.
pub fn nullable(union: &Type) -> Option<&Type> {
    match union.members() {
        [member, Type::None] if is_counted(member) && !matches!(member, Type::Tuple(_)) => Some(member),
        _ => None,
    }
}

impl Emitter<'_> {
    pub(super) fn c_type_in(&mut self, scope: &Scope, ty: &Type) -> String {
        match (scope.resolve(ty), ty) {
            (Some(ty), _) => self.c_type(&ty),
            (None, Type::Record(record)) => format!("{} *", self.raw_struct(scope, *record)),
            (None, Type::List(cell)) if matches!(**cell, Type::Tuple(_)) => "uint8_t *".into(),
            (None, Type::List(cell)) if cell.members()[0] == Type::Tuple([Type::Int].into()) => "int32_t *".into(),
            (None, Type::List(cell)) => format!("{} *", self.c_type_in(scope, &cell.members()[0])),
            _ => panic!("the runtime cannot have a value of type {ty:?}"),
        }
    }

    pub(super) fn c_type(&mut self, ty: &Type) -> String {
        match ty {
            Type::Outside(_) | Type::Any => unreachable!("{}", crate::REFUSED),
            Type::Class(_) | Type::Choice(_) => "int32_t".into(),
            Type::None => "Unit".into(),
            Type::Bool => "bool".into(),
            Type::Int => "int64_t".into(),
            Type::Float => "double".into(),
            Type::Str | Type::Bytes => "Text".into(),
            Type::Dynamic => self.c_type(&Type::Tuple([Type::Int, Type::Int].into())),
            Type::Union(_) if let Some(member) = nullable(ty) => self.c_type(member),
            Type::Tuple(_) | Type::Union(_) => format!("struct {}", self.type_name(ty)),
            Type::List(_) | Type::Dict(..) | Type::Set(_) | Type::Record(_) => {
                format!("struct {} *", self.type_name(ty))
            }
        }
    }

    /// Whether an object says which class of its family it has.
    pub(super) fn has_class_tag(&self, record: RecordId) -> bool {
        let program = &self.user.program;
        program.records.iter().filter(|other| other.family == program[record].family).count() > 1
    }

    /// What the type's struct and its functions are named after. A family of classes shares them.
    pub(super) fn type_name(&mut self, ty: &Type) -> String {
        let (ty, next) = (&self.user.effects.in_heap(ty), self.type_numbers.len());
        let number = *self.type_numbers.entry(ty.clone()).or_insert(next);
        let name = format!("t{number}{}", suffix(&self.user.program.type_name(ty)));
        match ty {
            _ if number < next => {}
            Type::Tuple(parts) => {
                let members = self.members(parts.iter());
                self.structs += &format!("struct {name} {{{members} }};\n");
            }
            Type::Union(members) if nullable(ty).is_none() => {
                let members = self.members(members.iter());
                self.structs += &format!("struct {name} {{ int tag; union {{{members} }}; }};\n");
            }
            _ if ty.is_reference() => self.undefined.push_back(ty.clone()),
            _ => {}
        }
        name
    }

    fn members<'t>(&mut self, types: impl Iterator<Item = &'t Type>) -> String {
        types.enumerate().map(|(index, ty)| format!(" {} m{index};", self.c_type(ty))).collect()
    }

    /// A header comes before the count. With it anywhere else, GCC 12 can take `list->raw.len` and the same field through
    /// a pointer to the header for different cells, and move a read of one past a write to the other.
    pub(super) fn define_object(&mut self, ty: &Type) {
        let (header, rest) = match ty {
            Type::Record(record) => {
                let members = self.members(self.user.program[*record].fields.iter().map(|field| &field.ty));
                (None, if self.has_class_tag(*record) { format!(" int32_t class;{members}") } else { members })
            }
            _ if self.user.rings.types.contains(ty) => (Some("RawList"), " Size head; bool is_ring;".into()),
            Type::List(_) => (Some("RawList"), String::new()),
            _ => (Some("RawDict"), String::new()),
        };
        let header = header.map_or(String::new(), |class| format!(" {} raw;", self.placeholder(ty, class)));
        let name = self.type_name(ty);
        self.structs += &format!("struct {name} {{{header} uint64_t count;{rest} }};\n");
    }

    pub(super) fn raw_struct(&mut self, scope: &Scope, record: RecordId) -> String {
        let record = &scope.unit.program[record];
        let define = |this: &mut Self, name: &str| {
            let fields = record.fields.iter().filter(|field| !field.name.starts_with(GHOST_PREFIX)).map(|field| {
                let ty = if field.ty == Type::Int { "Size".into() } else { this.c_type_in(scope, &field.ty) };
                format!(" {ty} {};", field.name)
            });
            let fields: String = fields.collect();
            this.structs += &format!("{name} {{{fields} }};\n");
        };
        let key = format!("struct {} {:?} {:?}", record.name, scope.key, scope.item);
        self.once(key, |number| format!("struct {}{number}", record.name), define)
    }
}
