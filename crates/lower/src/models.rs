//! The library's classes that stand for those of the standard library, such as `datetime.date`.
//!
//! Each names the real class as its last base, so whatever it does not define is outside code with typeshed's types.

use silu_semantic::{Base, ClassId, Known, library};

use crate::ty::Ty;
use crate::world::World;

/// With these a project can change how every `Decimal` rounds, and which operations raise.
const DECIMAL_CONTEXTS: [&str; 4] = ["getcontext", "setcontext", "localcontext", "DefaultContext"];

impl<'a> World<'a> {
    /// The prover and a program that is run each have their own, and only where the project leaves the class as it is.
    pub fn model_of(&self, name: &str) -> Option<ClassId> {
        let project = self.project;
        let mut classes = project.classes().iter().take_while(|class| library::contains(class.file));
        let model = classes.find(|class| {
            self.modelled_name(class.id) == Some(name) && library::is_running(class.file) != self.is_open()
        })?;
        let is_tuned = name == Known::Decimal.name() && DECIMAL_CONTEXTS.iter().any(|it| !project.uses(it).is_empty());
        (!is_tuned && !project.extends_outside(self.modelled_name(model.family)?)).then_some(model.id)
    }

    pub fn modelled_name(&self, class: ClassId) -> Option<&'a str> {
        let class = &self.project[class];
        match class.mro.last().filter(|_| library::contains(class.file))? {
            Base::Outside(name) => Some(name),
            Base::Project(_) => None,
        }
    }

    pub fn modelled(&self, ty: &Ty) -> Option<&'a str> {
        if let Ty::Object(class, _) = ty { self.modelled_name(*class) } else { None }
    }
}
