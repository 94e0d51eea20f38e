//! The fields that a dataclass, a named tuple or a typed dict declares in its body.

use ruff_python_ast::{self as ast, Expr, Stmt};

use crate::{ClassId, ClassKind, Context, Known, Project};

/// The arguments of `@dataclass(...)`.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Options {
    pub init: bool,
    pub repr: bool,
    pub eq: bool,
    pub order: bool,
    pub unsafe_hash: bool,
    pub frozen: bool,
    pub match_args: bool,
    pub kw_only: bool,
    pub slots: bool,
}

#[derive(Clone, Copy)]
pub struct DataField<'a> {
    pub name: &'a str,
    /// The last class to declare it.
    pub owner: ClassId,
    pub annotation: &'a Expr,
    pub default: Option<FieldDefault<'a>>,
    pub in_init: bool,
    pub in_repr: bool,
    pub in_comparison: bool,
    pub is_keyword_only: bool,
    /// An `InitVar`, which is passed to `__post_init__` and not stored.
    pub is_init_only: bool,
    /// The class keeps no value under its name, although its body assigns one.
    pub is_hidden: bool,
    /// A typed dict may lack it.
    pub is_optional: bool,
}

#[derive(Clone, Copy)]
pub enum FieldDefault<'a> {
    Value(&'a Expr),
    Factory(&'a Expr),
    /// The options of `field(...)` are not all literals.
    Unknown,
}

impl Default for Options {
    fn default() -> Self {
        let (order, unsafe_hash, frozen, kw_only, slots) = Default::default();
        Self { init: true, repr: true, eq: true, order, unsafe_hash, frozen, match_args: true, kw_only, slots }
    }
}

impl Options {
    /// Nothing unless each option is a known one, and a literal.
    pub(crate) fn of(call: Option<&ast::ExprCall>) -> Option<Self> {
        let mut options = Self::default();
        for keyword in call.iter().flat_map(|call| &call.arguments.keywords) {
            let option = match keyword.arg.as_deref()? {
                "init" => &mut options.init,
                "repr" => &mut options.repr,
                "eq" => &mut options.eq,
                "order" => &mut options.order,
                "unsafe_hash" => &mut options.unsafe_hash,
                "frozen" => &mut options.frozen,
                "match_args" => &mut options.match_args,
                "kw_only" => &mut options.kw_only,
                "slots" => &mut options.slots,
                "weakref_slot" => continue,
                _ => return None,
            };
            *option = keyword.value.as_boolean_literal_expr()?.value;
        }
        Some(options)
    }
}

impl<'a> Project<'a> {
    /// In order, inherited ones first. Empty for any other kind of class.
    pub fn data_fields(&self, class: ClassId) -> Vec<DataField<'a>> {
        self.listed_data_fields(class).to_vec()
    }

    fn listed_data_fields(&self, class: ClassId) -> &[DataField<'a>] {
        self[class].data_fields.as_ref().expect("building the index asks for no fields")
    }

    pub(crate) fn list_data_fields(&mut self) {
        for class in (0..self.classes.len() as u32).map(ClassId) {
            self.classes[class.index()].data_fields = Some(self.find_data_fields(class));
        }
    }

    fn find_data_fields(&self, class: ClassId) -> Vec<DataField<'a>> {
        let mut fields: Vec<DataField> = Vec::new();
        for field in self.ancestors(class).rev().flat_map(|base| self.own_data_fields(base)) {
            match fields.iter_mut().find(|it| it.name == field.name) {
                // A field that is declared again without a value still sees the one in its base.
                Some(old) => {
                    *old = DataField { default: field.default.or(old.default.filter(|_| !old.is_hidden)), ..field }
                }
                None => fields.push(field),
            }
        }
        // The default of a field without a value is whatever the class has under that name, and a `ClassVar` unmakes a field.
        for field in fields.iter_mut().filter(|_| self[class].dataclass.is_some()) {
            let overrides = |base: &ClassId| {
                !self[*base].scope.definitions(field.name).is_empty()
                    && self.own_data_fields(*base).iter().all(|it| it.name != field.name)
            };
            let is_bare =
                self.own_data_fields(field.owner).iter().any(|it| it.name == field.name && it.default.is_none());
            let is_unmade = |base: &ClassId| {
                let mut declared = self[*base].def.body.iter().filter_map(Stmt::as_ann_assign_stmt);
                self[*base].dataclass.is_some()
                    && declared.any(|it| it.target.as_name_expr().is_some_and(|it| it.id == field.name))
            };
            let mut later = self.ancestors(class).take_while(|base| *base != field.owner);
            if is_bare && self.ancestors(field.owner).any(|base| overrides(&base)) || later.any(|base| is_unmade(&base))
            {
                field.default = Some(FieldDefault::Unknown);
            }
        }
        fields
    }

    pub fn data_field(&self, class: ClassId, name: &str) -> Option<DataField<'a>> {
        self.listed_data_fields(class).iter().find(|field| field.name == name).copied()
    }

    fn own_data_fields(&self, class: ClassId) -> Vec<DataField<'a>> {
        let (info, context, mut fields) = (&self[class], Context::of_class(self, class), Vec::new());
        let is_tuple = info.kind == ClassKind::NamedTuple && info.mro.len() == 1;
        if info.dataclass.is_none() && !is_tuple && info.kind != ClassKind::TypedDict {
            return fields;
        }
        let mut is_keyword_only = info.dataclass.is_some_and(|options| options.kw_only);
        let is_partial =
            info.def.keywords().iter().any(|it| it.value.as_boolean_literal_expr().is_some_and(|total| !total.value));
        for declared in info.def.body.iter().filter_map(Stmt::as_ann_assign_stmt) {
            let (Expr::Name(name), qualifiers) = (&*declared.target, self.qualifiers(&declared.annotation, context))
            else {
                continue;
            };
            is_keyword_only |= qualifiers.contains(&Known::KeywordOnly);
            if qualifiers.contains(&Known::KeywordOnly) || qualifiers.contains(&Known::ClassVar) {
                continue;
            }
            let mut field = DataField {
                name: &name.id,
                owner: class,
                annotation: &declared.annotation,
                default: declared.value.as_deref().map(FieldDefault::Value),
                in_init: true,
                in_repr: true,
                in_comparison: true,
                is_keyword_only,
                is_init_only: qualifiers.contains(&Known::InitVar),
                is_hidden: is_tuple || info.dataclass.is_some_and(|options| options.slots),
                is_optional: qualifiers.contains(&Known::NotRequired)
                    || (is_partial && !qualifiers.contains(&Known::Required)),
            };
            if let Some(Expr::Call(call)) = declared.value.as_deref()
                && self.known(info.file, &call.func) == Some(Known::Field)
            {
                (field.default, field.is_hidden) = (None, true);
                if call.arguments.keywords.iter().try_for_each(|option| field.set_option(option)).is_none() {
                    field.default = Some(FieldDefault::Unknown);
                }
            }
            let values = Self::live(info.scope.definitions(&name.id), crate::names::Phase::Running).len();
            if values > usize::from(declared.value.is_some()) {
                field.default = Some(FieldDefault::Unknown);
            }
            fields.push(field);
        }
        fields
    }
}

impl<'a> DataField<'a> {
    fn set_option(&mut self, option: &'a ast::Keyword) -> Option<()> {
        let flag = || Some(option.value.as_boolean_literal_expr()?.value);
        match option.arg.as_deref()? {
            "default" => self.default = Some(FieldDefault::Value(&option.value)),
            "default_factory" => self.default = Some(FieldDefault::Factory(&option.value)),
            "init" => self.in_init = flag()?,
            "repr" => self.in_repr = flag()?,
            "compare" => self.in_comparison = flag()?,
            "kw_only" => self.is_keyword_only = flag()?,
            "hash" | "metadata" => {}
            _ => return None,
        }
        Some(())
    }
}
