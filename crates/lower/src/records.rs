//! The IR's records, choices and outside types, and how code in the entry file's namespace spells things.

use std::sync::Arc;

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::{Expr, Number, UnaryOp};
use silu_ir::{Choice, Construction, Field, FileId, OutsideType, Record, RecordId, Type};
use silu_semantic::{Binding, ClassId, ClassKind, Hint, Known, Member, Owner, Variable};
use silu_syntax::shapes::is_literal;

use crate::catalog::{ChoiceKind, RecordKind};
use crate::world::{Source, World};

/// The value of an enum's member.
#[derive(Clone, Copy)]
pub enum EnumValue<'a> {
    Int(i64),
    /// What `auto()` gives in a `StrEnum`.
    LowerName,
    Literal(&'a Expr),
    /// `object()`, which equals nothing else.
    Unique,
}

/// A member's names, the first of which is its own, and its value.
pub type EnumMember<'a> = (Vec<&'a str>, EnumValue<'a>);

/// The top-level names of the entry file that surely have a meaning.
pub struct Namespace<'a>(Vec<(&'a str, Binding<'a>)>);

impl<'a> World<'a> {
    /// The literal that a name in the class's body stands for, in a program that is run.
    fn constant_behind(&self, class: ClassId, written: &Expr) -> Option<&'a Expr> {
        let (info, name) = (&self.project[class], written.as_name_expr().filter(|_| !self.is_open())?);
        match self.project.lookup(info.file, &name.id) {
            silu_semantic::Binding::Variable(variable) if self.project.own_member(class, &name.id).is_none() => {
                self.project.bindings(&variable, false).only_value.map(|it| it.0).filter(|it| is_literal(it))
            }
            _ => None,
        }
    }

    /// Nothing unless the enum has members, and their values can be told apart without running any code.
    pub fn enum_values(&self, class: ClassId) -> Option<Vec<EnumMember<'a>>> {
        let (info, mut members, mut last) = (&self.project[class], Vec::<EnumMember>::new(), Some(0i64));
        let hooks = ["__new__", "__init__", "_generate_next_value_", "_missing_", "_ignore_"];
        let is_block = |it: &ruff_python_ast::Stmt| {
            silu_syntax::names::mentioned_in(std::slice::from_ref(it)).blocks.len() > 1 && !it.is_function_def_stmt()
        };
        if info.def.body.iter().any(is_block)
            || info.outside_bases().next().is_some()
            || hooks.iter().any(|name| {
                self.project.member(class, name).is_some()
                    && !(*name == "__init__" && self.enum_fields(class).is_some())
            })
        {
            return None;
        }
        if self.project.is_flag(class) {
            return self.flag_values(class);
        }
        for (name, written) in self.project.enum_members(class) {
            let written = self.constant_behind(class, written).unwrap_or(written);
            let value = match written {
                Expr::Call(call) if self.project.known(info.file, &call.func) == Some(Known::Auto) => match info.kind {
                    ClassKind::Enum(Some(Known::StrEnum)) => EnumValue::LowerName,
                    ClassKind::Enum(Some(Known::Str)) => return None,
                    _ => EnumValue::Int(last?.checked_add(1)?),
                },
                Expr::Call(call)
                    if self.project.known(info.file, &call.func) == Some(Known::Object)
                        && call.arguments.is_empty() =>
                {
                    EnumValue::Unique
                }
                _ if let Some(number) = small_int(written) => EnumValue::Int(number),
                Expr::StringLiteral(_) | Expr::BytesLiteral(_) | Expr::NoneLiteral(_) => EnumValue::Literal(written),
                Expr::NumberLiteral(number) if number.value.as_float().is_some_and(|it| it.fract() != 0.0) => {
                    EnumValue::Literal(written)
                }
                Expr::Tuple(items)
                    if is_literal(written)
                        && items.iter().all(|it| it.is_string_literal_expr() || small_int(it).is_some()) =>
                {
                    EnumValue::Literal(written)
                }
                _ if !self.is_open()
                    && let Some(number) = folded_int(written) =>
                {
                    EnumValue::Int(number)
                }
                Expr::NumberLiteral(_) | Expr::UnaryOp(_) | Expr::Tuple(_)
                    if !self.is_open() && is_literal(written) =>
                {
                    EnumValue::Literal(written)
                }
                _ => return None,
            };
            match (info.kind, value) {
                (ClassKind::Enum(None), _) | (ClassKind::Enum(Some(Known::Int)), EnumValue::Int(_)) => {}
                (
                    ClassKind::Enum(Some(Known::Str | Known::StrEnum)),
                    EnumValue::LowerName | EnumValue::Literal(Expr::StringLiteral(_)),
                ) => {}
                _ => return None,
            }
            // Versions of Python differ on what `auto()` gives after anything but rising ints.
            last = if let EnumValue::Int(number) = value {
                last.filter(|last| members.is_empty() || number >= *last).map(|_| number)
            } else {
                None
            };
            let is_same = |other: &&mut EnumMember| match (other.1, value) {
                (EnumValue::Int(a), EnumValue::Int(b)) => a == b,
                (EnumValue::Literal(a), EnumValue::Literal(b)) => ComparableExpr::from(a) == ComparableExpr::from(b),
                _ => false,
            };
            match members.iter_mut().find(is_same) {
                Some(original) => original.0.push(name),
                None => members.push((vec![name], value)),
            }
        }
        (!members.is_empty()).then_some(members)
    }

    /// In a program that is run, the attributes to which an enum's `__init__` assigns its parameters, if it does no more.
    pub fn enum_fields(&self, class: ClassId) -> Option<Vec<&'a str>> {
        let Some(Member::Method(init)) = self.project.member(class, "__init__").filter(|_| !self.is_open()) else {
            return None;
        };
        let stores = init.body().iter().map(|stmt| {
            let pairs = stores_in(stmt)?.into_iter();
            pairs
                .map(|(target, value)| {
                    Some((value.as_name_expr()?.id.as_str(), target.as_attribute_expr()?.attr.as_str()))
                })
                .collect::<Option<Vec<_>>>()
        });
        let stores = stores.collect::<Option<Vec<_>>>()?.concat();
        let names = init
            .syntax
            .parameters
            .args
            .iter()
            .skip(1)
            .map(|it| Some(stores.iter().find(|store| store.0 == it.name().as_str())?.1));
        names.collect::<Option<Vec<_>>>().filter(|names| names.len() == stores.len())
    }

    /// A dataclass that stands alone, and whose objects are exactly its constructor's arguments.
    pub fn is_plain_dataclass(&mut self, class: ClassId) -> bool {
        let (project, info) = (self.project, &self.project[class]);
        let fields = project.data_fields(class);
        let is_field = |name: &str| fields.iter().any(|it| it.name == name);
        let adds_no_field = |name: &&str| {
            is_field(name) || !matches!(project.own_member(class, name), None | Some(Member::Variable(_)))
        };
        // A witness fills the fields of a plain dataclass directly, and may not pass `None` for such a one.
        let outgrows_type = |field: &silu_semantic::DataField<'a>| {
            let hint = project.hint(field.annotation, silu_semantic::Context::of_class(project, field.owner));
            !hint.members().contains(&silu_semantic::Hint::None) && self.is_given_none(class, field.name)
        };
        // Inference may still find that it needs hidden fields.
        info.dataclass.is_some_and(|options| !options.frozen && !self.is_closed())
            && !fields.iter().any(outgrows_type)
            && info.mro.len() == 1
            && info.descendants.len() == 1
            && project.member(class, "__init__") == Some(Member::Derived(class))
            && ["__post_init__", "__new__", "__setattr__"].iter().all(|name| project.member(class, name).is_none())
            && fields
                .iter()
                .all(|it| it.in_init && !it.is_init_only && !it.is_keyword_only && !it.name.starts_with("__"))
            && project.names_in_class(class).iter().all(adds_no_field)
            && project.stored_on_self(class).iter().all(|name| is_field(name))
            && self.built(class).sure.len() == fields.len()
    }

    pub fn namespace(&self) -> Namespace<'a> {
        // No witness is written for an amended program, of which a long file has many.
        if self.amendment.is_some() {
            return Namespace(Vec::new());
        }
        let (project, entry) = (self.project, self.entry);
        let names = project.top_level_names(entry).into_iter().filter(|name| project.is_surely_bound(entry, name));
        Namespace(names.map(|name| (name, project.lookup(entry, name))).collect())
    }

    /// What goes before a name of this file.
    fn prefix(&self, namespace: &Namespace, file: FileId) -> String {
        let is_module =
            |it: &&(_, Binding)| matches!(it.1, Binding::Module(module) if self.project.file_of(module) == Some(file));
        match (namespace.0.iter().find(is_module), self.project.module_of(file)) {
            _ if file == self.entry => String::new(),
            (Some((name, _)), _) => format!("{name}."),
            (None, Some(module)) => format!("__import__(\"importlib\").import_module(\"{}\").", module.name),
            (None, None) => String::new(),
        }
    }

    fn spell_class(&self, namespace: &Namespace, class: ClassId) -> String {
        if let Some((whole, (module, name))) = self.modelled_name(class).and_then(|it| Some((it, it.rsplit_once('.')?)))
        {
            let bound_to = |outside: &str| {
                namespace.0.iter().find(|it| it.1 == Binding::Outside(outside.into())).map(|it| it.0.to_string())
            };
            let module = bound_to(module).unwrap_or_else(|| format!("__import__(\"{module}\")"));
            return bound_to(whole).unwrap_or_else(|| format!("{module}.{name}"));
        }
        let info = &self.project[class];
        let mut names = namespace.0.iter().filter(|it| it.1 == Binding::Class(class)).map(|it| it.0);
        match (names.clone().find(|name| *name == info.name).or(names.next()), info.outer) {
            (Some(name), _) => name.into(),
            (None, Some(outer)) => format!("{}.{}", self.spell_class(namespace, outer), info.def.name),
            (None, None) => self.prefix(namespace, info.file) + &info.name,
        }
    }

    /// Every name that the variable has, the entry file's first.
    pub fn spell_variable(&self, namespace: &Namespace, variable: &Variable) -> Vec<String> {
        if let Some(class) = variable.class {
            return vec![format!("{}.{}", self.spell_class(namespace, class), variable.name)];
        }
        let uses = self
            .project
            .uses_of(variable)
            .into_iter()
            .filter(|it| it.1.owner == Owner::None)
            .map(|(name, it)| (it.unit.file(), name));
        let packages =
            self.project.own_files().filter(|it| self.project.module_of(*it).is_some_and(|it| it.is_package()));
        let files = self
            .imports
            .files
            .iter()
            .copied()
            .chain(packages)
            .filter(|_| self.amendment.is_none())
            .chain([variable.file]);
        let mut names = Vec::from_iter(uses.chain(files.map(|file| (file, variable.name.as_str()))));
        names.sort_by_key(|&(file, name)| (file != self.entry, file, name != variable.name, name));
        names.dedup();
        // To set the name in another file would import that, and run it.
        names.retain(|(file, _)| {
            *file == variable.file
                || self.imports.files.contains(file)
                || self.project.module_of(*file).is_some_and(|it| it.is_package())
        });
        names.retain(|(file, name)| {
            self.project.lookup(*file, name) == Binding::Variable(variable.clone())
                || *file == variable.file && *name == variable.name
        });
        names.into_iter().map(|(file, name)| self.prefix(namespace, file) + name).collect()
    }

    /// `has_unseen_code` says whether some statement of the program could not be lowered.
    pub fn records(
        &mut self,
        namespace: &Namespace,
        frames: &crate::suspend::Frames,
        has_unseen_code: bool,
    ) -> Vec<Record> {
        let (mut records, mut families) = (Vec::new(), rustc_hash::FxHashMap::<ClassId, Arc<[Field]>>::default());
        while let Some(kind) = self.slots.catalog.records.get(records.len()).cloned() {
            let id = RecordId(records.len() as u32);
            let alone = |name: &str, (spelling, construction), fields: Vec<Field>| Record {
                name: name.into(),
                spelling,
                family: id,
                fields: fields.into(),
                instances: vec![id],
                construction,
                constructor: None,
                changers: Vec::new(),
                is_exposed: false,
                compares_by_value: false,
            };
            let held = |ty| Field { is_stable: true, ..Field::plain("contents", ty) };
            records.push(match kind {
                RecordKind::Wrapper(wrapper, container) => Record {
                    compares_by_value: true,
                    ..alone(
                        wrapper.name(),
                        wrapper.spelling(),
                        [held(container)].into_iter().chain(wrapper.state()).collect(),
                    )
                },
                RecordKind::Generator(_, arguments) => {
                    alone("generator", (String::new(), Construction::Constructed), vec![held(arguments)])
                }
                RecordKind::Tracked(kind, held) => {
                    let (ty, kind) = (self.restore(&Type::Record(id)), self.slots.catalog.tracked[kind.0].0.clone());
                    let fields =
                        [self.fields_of_tracked(&kind, held), frames.get(&id).cloned().unwrap_or_default()].concat();
                    alone(&self.type_name(&ty), (String::new(), Construction::Constructed), fields)
                }
                RecordKind::Class(class) => {
                    let (project, family) = (self.project, self.project[class].family);
                    let fields = families.entry(family).or_insert_with(|| self.ir_fields(family)).clone();
                    let mut instances = project.instances(class);
                    instances
                        .extend(project[class].descendants.iter().filter(|it| self.fields.class_values.contains(it)));
                    let mut instances = Vec::from_iter(instances.into_iter().map(|it| self.slots.catalog.class(it)));
                    instances.sort();
                    instances.dedup();
                    Record {
                        name: self.class_name(&crate::ty::Ty::object(class)).into(),
                        spelling: self.spell_class(namespace, class),
                        family: self.slots.catalog.class(family),
                        fields,
                        instances,
                        construction: self.construction(class),
                        constructor: self.declared_as(Source::Constructor(class)),
                        changers: if self.is_open() { self.changers(class) } else { Vec::new() },
                        is_exposed: has_unseen_code || self.is_exposed(class),
                        compares_by_value: project[class].kind == ClassKind::NamedTuple
                            || project.member(class, "__eq__").is_some(),
                    }
                }
            });
        }
        records
    }

    fn ir_fields(&mut self, family: ClassId) -> Arc<[Field]> {
        let fields = self.fields.of_family.get(&family).cloned().unwrap_or_default();
        let fields = fields.into_iter().map(|field| {
            let ty = field.ty.ok().and_then(|ty| self.slots.resolve(&ty).ok()).unwrap_or(Type::None);
            Field { name: field.name, ty, is_stable: field.is_stable, flag: field.flag }
        });
        fields.collect()
    }

    fn construction(&mut self, class: ClassId) -> Construction {
        let (project, info) = (self.project, &self.project[class]);
        let declared = self.fields.of_family.get(&info.family).map_or(&[][..], Vec::as_slice);
        let is_complete =
            project.data_fields(class).iter().all(|field| declared.iter().any(|it| it.name == field.name));
        let is_forgeable = info.mro.len() == 1
            && info.descendants.len() == 1
            && info.kind == ClassKind::Plain
            && !project.is_abstract(class)
            && declared.iter().all(|it| it.flag.is_none())
            && info.dataclass.is_none_or(|options| !options.frozen)
            && project.member(class, "__setattr__").is_none();
        match project.member(class, "__init__") {
            _ if !is_complete || !self.is_nameable(class) => Construction::Constructed,
            _ if info.kind == ClassKind::TypedDict => Construction::TypedDict(
                project.data_fields(class).iter().filter_map(|it| Some(self.field(class, it.name)?.index)).collect(),
            ),
            _ if self.is_plain_dataclass(class) => Construction::Dataclass,
            Some(Member::Method(init)) if is_forgeable && let Some(init) = self.declared_as(Source::Def(init)) => {
                Construction::Init(init)
            }
            _ => Construction::Constructed,
        }
    }

    /// Whether code in another file, or in an outside base, can get hold of an instance.
    fn is_exposed(&self, class: ClassId) -> bool {
        self.project[class].outside_bases().next().is_some()
            || self.project[class].file != self.entry
            || self.project.is_imported_by_others(self.entry)
    }

    pub fn choices(&self, namespace: &Namespace) -> Vec<Choice> {
        let choices = self.slots.catalog.choices.iter().map(|kind| match kind {
            ChoiceKind::Enum(class) => {
                let (members, spelling) =
                    (self.enum_values(*class).unwrap_or_default(), self.spell_class(namespace, *class));
                Choice {
                    name: self.project[*class].name.clone(),
                    members: members.iter().map(|it| format!("{spelling}.{}", it.0.first().unwrap_or(&"_"))).collect(),
                }
            }
            ChoiceKind::Literal(values) => {
                let members = Vec::from_iter(values.iter().map(ToString::to_string));
                Choice { name: format!("Literal[{}]", members.join(", ")), members }
            }
            ChoiceKind::NotImplemented => {
                Choice { name: "NotImplementedType".into(), members: vec![Known::NotImplemented.name().into()] }
            }
        });
        choices.collect()
    }

    pub fn outside_types(&self) -> Vec<OutsideType> {
        self.slots
            .catalog
            .outside_types
            .iter()
            .map(|hint| OutsideType { name: self.hint_name(hint), example: self.example(hint) })
            .collect()
    }

    /// A witness never gets past a use of such a value, so it only has to be of the right class.
    fn example(&self, hint: &Hint) -> Option<String> {
        const FUNCTION: &str = "lambda *args, **kwargs: None";
        Some(match hint {
            Hint::Class(protocol, _) => {
                let names = self.project.ancestors(*protocol).flat_map(|it| self.project.names_in_class(it));
                let entries = Vec::from_iter(names.map(|name| format!("\"{name}\": {FUNCTION}")));
                format!("type(\"{}\", (), {{{}}})()", self.project[*protocol].def.name, entries.join(", "))
            }
            Hint::Outside(name, arguments) => match name.as_str() {
                "typing.Callable" => format!("({FUNCTION})"),
                "dict" | "typing.Mapping" | "typing.MutableMapping" => "{}".into(),
                "set" | "typing.AbstractSet" => "set()".into(),
                "frozenset" | "bytearray" | "Exception" | "BaseException" => format!("{name}()"),
                "range" => "range(0)".into(),
                "datetime.tzinfo" | "datetime.timezone" => "__import__(\"datetime\").timezone.utc".into(),
                "typing.TextIO" | "io.StringIO" => "__import__(\"io\").StringIO()".into(),
                "typing.IO" if arguments[..] == [Hint::named("str")] => "__import__(\"io\").StringIO()".into(),
                "typing.BinaryIO" | "io.BytesIO" => "__import__(\"io\").BytesIO()".into(),
                "logging.Logger" => "__import__(\"logging\").getLogger(\"witness\")".into(),
                "decimal.Decimal" => "__import__(\"decimal\").Decimal(1)".into(),
                _ => return None,
            },
            _ => return None,
        })
    }
}

/// Each target of an assignment, with its value.
fn stores_in(stmt: &ruff_python_ast::Stmt) -> Option<Vec<(&Expr, &Expr)>> {
    match stmt {
        ruff_python_ast::Stmt::AnnAssign(assign) => Some(vec![(&assign.target, assign.value.as_deref()?)]),
        ruff_python_ast::Stmt::Assign(assign) => match (&assign.targets[..], &*assign.value) {
            ([Expr::Tuple(targets)], Expr::Tuple(values)) if targets.len() == values.len() => {
                Some(targets.iter().zip(values).collect())
            }
            ([target], value) => Some(vec![(target, value)]),
            _ => None,
        },
        _ => None,
    }
}

/// Such as `1 << 3` or `24 * 60`.
pub fn folded_int(expr: &Expr) -> Option<i64> {
    let Expr::BinOp(binary) = expr else { return small_int(expr) };
    let (left, right) = (folded_int(&binary.left)?, folded_int(&binary.right)?);
    match binary.op {
        ruff_python_ast::Operator::Add => left.checked_add(right),
        ruff_python_ast::Operator::Mult => left.checked_mul(right),
        ruff_python_ast::Operator::Pow => left.checked_pow(right.try_into().ok()?),
        ruff_python_ast::Operator::LShift => left.checked_mul(2i64.checked_pow(right.try_into().ok()?)?),
        _ => None,
    }
}

fn small_int(expr: &Expr) -> Option<i64> {
    match expr {
        Expr::NumberLiteral(literal) if let Number::Int(number) = &literal.value => number.as_i64(),
        Expr::UnaryOp(negated) if negated.op == UnaryOp::USub => small_int(&negated.operand)?.checked_neg(),
        _ => None,
    }
}
