//! `try` and `raise`. [`crate::unwind`] turns the marks that they leave into branches.

use ruff_python_ast::{self as ast, ExceptHandler, Stmt};
use ruff_text_size::Ranged;
use silu_ir::{CheckKind, Constant, Label, Op, Operand};
use silu_semantic::{Binding, ClassId, Owner, stubs};
use silu_syntax::names::{bound_in, mentioned_in};
use silu_syntax::shapes::is_name;

use super::Body;
use super::call::Call;
use super::emit::{Failure, Flow, Value};
use super::instances::Class;
use crate::fault::Lowering;
use crate::marks::{Catching, Mark, Passing};
use crate::tracked::Tracked;
use crate::ty::Ty;
use crate::world::Source;

pub struct Handling<'a> {
    exception: Value,
    classes: Vec<Class>,
    /// What the handler calls it, unless it gives that name to something else too.
    name: Option<&'a str>,
}

/// Where a `return` goes first, and the local that keeps its value meanwhile.
pub struct Detour {
    pub label: Label,
    pub result: Option<Value>,
}

/// A way out of a block, other than an exception.
#[derive(Clone)]
pub enum Way {
    End,
    Continue,
    Break,
    Return(Option<Value>),
}

pub type Code<'c, 'w, 'a> = &'c mut dyn FnMut(&mut Body<'w, 'a>) -> Lowering<()>;
pub type CleanUp<'c, 'w, 'a> = &'c mut dyn FnMut(&mut Body<'w, 'a>, Option<&Value>) -> Lowering<()>;

pub fn named(class: &str) -> [Class; 1] {
    [Class::Outside(class.into())]
}

impl<'w, 'a> Body<'w, 'a> {
    pub(super) fn try_stmt(&mut self, attempt: &'a ast::StmtTry) -> Lowering<()> {
        match &attempt.finalbody[..] {
            _ if self.world.is_static() => self.unsupported("`try`"),
            _ if attempt.is_star => self.unsupported("`except*`"),
            [] => self.with_handlers(attempt),
            last => {
                self.protected(Catching::Possible, &mut |body| body.with_handlers(attempt), &mut |body, exception| {
                    // A bare `raise` in there means the exception that is passing through.
                    let passing = exception.map(|it| Handling {
                        exception: it.clone(),
                        classes: named("BaseException").into(),
                        name: None,
                    });
                    let depth = body.handling.len();
                    body.handling.extend(passing.filter(|_| !body.world.is_open()));
                    body.stmts(last);
                    body.handling.truncate(depth);
                    exception.into_iter().for_each(|it| body.reraise(it, Passing::Others, &[]));
                    Ok(())
                })
            }
        }
    }

    fn with_handlers(&mut self, attempt: &'a ast::StmtTry) -> Lowering<()> {
        let handlers = Vec::from_iter(attempt.handlers.iter().map(|ExceptHandler::ExceptHandler(it)| {
            let mut classes = Vec::from_iter(it.type_.is_none().then(|| named("BaseException")).into_iter().flatten());
            let read = it
                .type_
                .iter()
                .try_for_each(|listed| self.at(listed.range(), |body| body.classes_in(listed, &mut classes, 0)));
            let is_wrong = |class: &Class| match class {
                Class::Project(class) => {
                    self.world.project[*class].outside_bases().next().is_none()
                        && self.world.project[*class].unmodelled.is_none()
                }
                Class::Outside(name) => {
                    stubs::entity(name) == Some(stubs::Entity::Class) && !stubs::is_subclass(name, "BaseException")
                }
            };
            let fault = || {
                crate::fault::Fault::outside(self.span_of(it.range), "this handler names a class that is no exception")
            };
            (it, read.and_then(|()| if classes.iter().any(is_wrong) { Err(fault()) } else { Ok(classes) }))
        }));
        let all = Vec::from_iter(
            handlers.iter().flat_map(|it| it.1.clone().unwrap_or_else(|_| named("BaseException").into())),
        );
        self.labelled(|body, done| {
            let run = &mut |body: &mut Self| {
                body.try_depth += 1;
                body.stmts(&attempt.body);
                body.try_depth -= 1;
                Ok(())
            };
            body.attempt(Catching::Possible, &all, run, |body, exception| {
                for (handler, classes) in &handlers {
                    let matches = match classes {
                        Ok(classes) => body.test_exception(Mark::Matches, exception, classes),
                        Err(fault)
                            if let Some(listed) = handler.type_.as_deref().filter(|_| body.is_computed(fault)) =>
                        {
                            let caught = body.track(Tracked::Exception("BaseException".into()), exception);
                            body.expr(listed).and_then(|classes| body.is_of_computed(&caught, &classes))?
                        }
                        Err(fault) => {
                            body.record_fault(fault.clone());
                            body.temporary(Ty::Bool)
                        }
                    };
                    body.when(&matches, |body| {
                        body.handle(handler, exception, classes.as_deref().unwrap_or(&all))?;
                        body.exit(done);
                        Ok(())
                    })?;
                }
                let named = handlers.iter().filter_map(|it| it.1.as_ref().ok()).flatten();
                body.reraise(exception, Passing::Others, &Vec::from_iter(named.cloned()));
                Ok(())
            })?;
            body.stmts(&attempt.orelse);
            Ok(())
        })
    }

    fn handle(
        &mut self,
        handler: &'a ast::ExceptHandlerExceptHandler,
        exception: &Value,
        classes: &[Class],
    ) -> Lowering<()> {
        let name = handler.name.as_deref();
        if let Some(name) = name {
            self.at(handler.range, |body| {
                body.caught_object(exception, classes).and_then(|it| body.store_name(name, it))
            })?;
        }
        let is_rebound = |name: &&str| bound_in(&handler.body).bindings.iter().any(|it| it.name == *name);
        self.handling.push(Handling {
            exception: exception.clone(),
            classes: classes.into(),
            name: name.filter(|it| !is_rebound(it)),
        });
        let mut run = |body: &mut Self| body.suite(&handler.body).map(drop);
        let handled = match name.filter(|name| self.is_read_after_handler(name)) {
            Some(name) => self.protected(Catching::Onward, &mut run, &mut |body, exception| {
                body.unbind(name)?;
                exception.into_iter().for_each(|it| body.reraise(it, Passing::Others, &[]));
                Ok(())
            }),
            None => run(self),
        };
        self.handling.pop();
        handled
    }

    /// Whether it matters that the name is deleted when its handler ends.
    fn is_read_after_handler(&self, name: &str) -> bool {
        let Source::Def(def) = self.world.routine(self.id).source else { return true };
        let (mentions, bound) = (mentioned_in(def.body()), bound_in(def.body()));
        if bound.globals.contains(name) || bound.nonlocals.contains(name) {
            return true;
        }
        let in_handler = |place: &ast::ExprName| {
            mentions.handlers.iter().any(|it| it.name.as_deref() == Some(name) && it.range.contains_range(place.range))
        };
        mentions.places.iter().any(|place| place.id == name && !in_handler(place))
    }

    fn caught_object(&mut self, exception: &Value, classes: &[Class]) -> Lowering<Value> {
        let (class, rest) = match classes {
            _ if !self.world.is_open() => return self.caught_value(exception, classes),
            [Class::Project(class), rest @ ..] => (*class, rest),
            [Class::Outside(only)] => return Ok(self.track(Tracked::Exception(only.clone()), exception)),
            _ => return Ok(self.track(Tracked::Exception("BaseException".into()), exception)),
        };
        let is_this = if rest.is_empty() {
            Value::bool(true)
        } else {
            self.test_exception(Mark::Matches, exception, &classes[..1])
        };
        self.choose(&is_this, |body| body.raised_object(exception, class), |body| body.caught_object(exception, rest))
    }

    /// The object of an exception that is known to be of this class.
    pub(super) fn raised_object(&mut self, exception: &Value, class: ClassId) -> Lowering<Value> {
        let object = self.tuple_item(exception, 1)?;
        let is_own = self.is_member(&object, &Ty::Any);
        let own = |body: &mut Self| {
            let any = body.unwrap(&object, &Ty::Any);
            Ok(body.op(Op::Cast, &[&any], Ty::object(class)))
        };
        self.choose(&is_own, own, |body| body.unknown(Ty::object(class)))
    }

    fn marked_classes(&mut self, classes: &[Class]) -> Vec<Operand> {
        let constant = |class: &Class| {
            Operand::Constant(match class {
                Class::Outside(name) => Constant::text(name),
                Class::Project(class) => Constant::Class(self.world.slots.catalog.class(*class)),
            })
        };
        classes.iter().map(constant).collect()
    }

    /// Runs the code, and if it raises one of the classes the handler. Both go on to what follows.
    pub(super) fn attempt(
        &mut self,
        catching: Catching,
        classes: &[Class],
        run: Code<'_, 'w, 'a>,
        handle: impl FnOnce(&mut Self, &Value) -> Lowering<()>,
    ) -> Lowering<()> {
        if classes.is_empty() || !self.flow.is_reachable() {
            return run(self);
        }
        let exception = self.exception_ty().map(|ty| self.temporary(ty))?;
        let operands =
            [vec![exception.operand.clone(), Value::int(catching as i64).operand], self.marked_classes(classes)]
                .concat();
        self.labelled(|body, done| {
            body.labelled(|body, caught| {
                let jump = body.arm(|body| {
                    body.exit(caught);
                    Ok(())
                })?;
                let tried = body.arm(|body| run(body))?;
                body.code.push(Mark::Try.stmt(operands, [jump.code, tried.code].concat()));
                body.flow = tried.flow;
                body.exit(done);
                Ok(())
            })?;
            handle(body, &exception)
        })
    }

    pub(super) fn test_exception(&mut self, test: Mark, exception: &Value, classes: &[Class]) -> Value {
        if test == Mark::Matches && classes.contains(&named("BaseException")[0]) {
            return Value::bool(true);
        }
        let result = self.temporary(Ty::Bool);
        let operands = [vec![result.operand.clone(), exception.operand.clone()], self.marked_classes(classes)].concat();
        self.code.push(test.stmt(operands, Vec::new()));
        result
    }

    pub(super) fn reraise(&mut self, exception: &Value, passing: Passing, classes: &[Class]) {
        if std::mem::replace(&mut self.flow, Flow::unreachable()).is_reachable() {
            let operands =
                [vec![exception.operand.clone(), Value::int(passing as i64).operand], self.marked_classes(classes)]
                    .concat();
            self.code.push(Mark::Reraise.stmt(operands, Vec::new()));
        }
    }

    /// In a program that is run.
    pub(super) fn has_handlers(&mut self) -> bool {
        let flag = self.world.flag(&crate::helpers::Hidden::Handlers);
        self.world.slots.read(&flag).is_some()
    }

    /// Runs the code, and `on_the_way` before an exception from it gets to a handler.
    pub(super) fn if_caught_later(
        &mut self,
        mut run: impl FnMut(&mut Self) -> Lowering<Value>,
        on_the_way: impl FnOnce(&mut Self) -> Lowering<()>,
    ) -> Lowering<Value> {
        if !self.world.is_open() && !self.has_handlers() {
            return run(self);
        }
        let mut result = Value::none();
        let run = &mut |body: &mut Self| run(body).map(|value| result = value);
        self.attempt(Catching::Onward, &named("BaseException"), run, |body, exception| {
            let added = body.arm(on_the_way)?;
            body.code.push(Mark::IfRaised.stmt(vec![exception.operand.clone()], added.code));
            body.reraise(exception, Passing::Others, &[]);
            Ok(())
        })?;
        Ok(result)
    }

    /// Runs the code, and `otherwise` in place of its rest if it raises one of the classes.
    pub(super) fn unless_raised(
        &mut self,
        classes: &[Class],
        run: Code<'_, 'w, 'a>,
        otherwise: impl FnOnce(&mut Self) -> Lowering<()>,
    ) -> Lowering<()> {
        self.attempt(Catching::Possible, classes, run, |body, exception| {
            let matches = body.test_exception(Mark::Matches, exception, classes);
            let is_other = body.not(&matches);
            body.when(&is_other, |body| {
                body.reraise(exception, Passing::Others, classes);
                Ok(())
            })?;
            otherwise(body)
        })
    }

    /// Runs the code, of whose exceptions those of the classes go on in another way.
    pub(super) fn passing_on(&mut self, passing: Passing, classes: &[Class], run: Code<'_, 'w, 'a>) -> Lowering<()> {
        self.attempt(Catching::Certain, if !self.world.is_static() { classes } else { &[] }, run, |body, exception| {
            body.reraise(exception, passing, &[]);
            Ok(())
        })
    }

    /// Runs the code, and `clean_up` on each way out of it. That is given the exception, if there is one, and swallows
    /// it by coming to its end.
    pub(super) fn protected(
        &mut self,
        catching: Catching,
        run: Code<'_, 'w, 'a>,
        clean_up: CleanUp<'_, 'w, 'a>,
    ) -> Lowering<()> {
        self.labelled(|body, done| {
            let mut raised = None;
            body.labelled(|body, failed| {
                let guarded = &mut |body: &mut Self| {
                    body.attempt(catching, &named("BaseException"), run, |body, exception| {
                        raised = Some(exception.clone());
                        body.exit(failed);
                        Ok(())
                    })
                };
                body.intercepting(guarded, &mut |body, way| {
                    clean_up(body, None)?;
                    body.leave(way, done)
                })
            })?;
            raised.map_or(Ok(()), |exception| clean_up(body, Some(&exception)))
        })
    }

    /// Runs the code, and then `leave` for each way out of it. That must jump somewhere.
    pub(super) fn intercepting(
        &mut self,
        run: Code<'_, 'w, 'a>,
        leave: &mut dyn FnMut(&mut Self, Way) -> Lowering<()>,
    ) -> Lowering<()> {
        let mut after = |body: &mut Self, way| if body.flow.is_reachable() { leave(body, way) } else { Ok(()) };
        let mut result = None;
        self.labelled(|body, returned| {
            body.labelled(|body, broken| {
                body.labelled(|body, continued| {
                    let outer = body.detour.replace(Detour { label: returned, result: None });
                    body.loops.push((broken, continued));
                    let ran = run(body);
                    body.loops.pop();
                    result = std::mem::replace(&mut body.detour, outer).and_then(|it| it.result);
                    ran.and_then(|()| after(body, Way::End))
                })?;
                after(body, Way::Continue)
            })?;
            after(body, Way::Break)
        })?;
        after(self, Way::Return(result))
    }

    /// `end` is where the block ends.
    pub(super) fn leave(&mut self, way: Way, end: Label) -> Lowering<()> {
        match (way, self.loops.last().copied()) {
            _ if !self.flow.is_reachable() => {}
            (Way::End, _) => self.exit(end),
            (Way::Return(result), _) => self.return_value(result.unwrap_or(Value::none()))?,
            (Way::Break, Some((label, _))) | (Way::Continue, Some((_, label))) => self.exit(label),
            (Way::Break | Way::Continue, None) => unreachable!("the parser allows these only in loops"),
        }
        Ok(())
    }

    pub(super) fn raise_value(&mut self, raise: &'a ast::StmtRaise) -> Lowering<()> {
        let is_meant = |it: &&Handling| {
            raise.exc.as_deref().is_none_or(|exception| it.name.is_some_and(|name| is_name(exception, name)))
        };
        let again = self.handling.iter().rfind(is_meant).map(|it| (it.exception.clone(), it.classes.clone()));
        if !self.world.is_open() {
            return match (again, raise.exc.as_deref()) {
                (Some((exception, classes)), _) if raise.cause.is_none() => {
                    self.reraise(&exception, Passing::Those, &classes);
                    Ok(())
                }
                (_, Some(exception)) => self.raise_anew(exception, raise.cause.as_deref()),
                (_, None) => self.unsupported("a bare `raise` outside its handler"),
            };
        }
        let cause = |body: &mut Self| {
            raise.cause.iter().try_for_each(|cause| {
                let is_plain = |it: &Ty| {
                    it.is_number() || matches!(it, Ty::Str | Ty::Bytes | Ty::List(_) | Ty::Dict(..) | Ty::Tuple(_))
                };
                let cause = body.expr(cause)?;
                match cause.ty.members().iter().any(is_plain) {
                    true => body.unsupported("a cause that may be no exception"),
                    false => body.keep_in_exception(&[cause], "__cause__"),
                }
            })
        };
        let exception = match (again, raise.exc.as_deref()) {
            (Some((exception, classes)), _) => {
                return cause(self).map(|()| self.reraise(&exception, Passing::Those, &classes));
            }
            (None, None) => return self.unsupported("a bare `raise` outside its handler"),
            (None, Some(exception)) => exception,
        };
        let (head, call) =
            exception.as_call_expr().map_or((exception, Call::default()), |it| (&*it.func, Call::from(it)));
        let binding = self.top_level(head);
        let plain = binding.clone().and_then(|it| self.exception_name(it)).filter(|_| call.keywords.is_empty());
        let raised = match &binding {
            Some(class) if plain.is_some() => {
                self.require_defined(head)?;
                let arguments = call.positional.iter().map(|it| self.argument(it)).collect::<Lowering<Vec<_>>>()?;
                self.keep_in_exception(&arguments, "args")?;
                match class {
                    Binding::Outside(name) if name == "SystemExit" => {
                        return self.halt(arguments.first().unwrap_or(&Value::none())).map(drop);
                    }
                    Binding::Class(class) => self.blank(*class),
                    _ => Value::none(),
                }
            }
            Some(Binding::Class(_) | Binding::Outside(_)) => self.call(head, &call, &Ty::None)?,
            _ => self.expr(exception)?,
        };
        cause(self)?;
        match binding {
            // Given an error's number, it makes an instance of the subclass for that.
            Some(Binding::Outside(name))
                if matches!(name.as_str(), "OSError" | "IOError" | "EnvironmentError") && call.positional.len() > 1 =>
            {
                self.outside_value(&silu_semantic::Hint::named("OSError"))
                    .and_then(|it| self.raise_object(&it))
                    .map(drop)
            }
            Some(Binding::Outside(name)) if plain.is_some() || stubs::is_subclass(&name, "BaseException") => {
                self.raise_class(&name, None);
                Ok(())
            }
            _ => self.raise_object(&raised).map(drop),
        }
    }

    /// A handler that reads the attribute gets these values back as `Any`, and may change them.
    fn keep_in_exception(&mut self, values: &[Value], attribute: &str) -> Lowering<()> {
        let is_read = self.world.is_open()
            && self.world.project.uses(attribute).iter().any(|it| matches!(it.owner, Owner::Other(_)));
        for value in values.iter().filter(|_| is_read) {
            let is_mutable = |ty: &Ty| matches!(ty, Ty::List(_) | Ty::Dict(..) | Ty::Set(_) | Ty::Object(..));
            if self.world.slots.any_part(&value.ty, is_mutable) {
                self.hand_over(value.clone(), &Ty::Any)?;
            }
        }
        Ok(())
    }

    fn raise_object(&mut self, raised: &Value) -> Lowering<Value> {
        self.dispatch(raised, |body, raised| match (&raised.ty, body.world.tracked(&raised.ty)) {
            (Ty::Class(_), _) | (_, Some(Tracked::Outside(_))) => {
                body.call_value(&raised, &Call::default(), false).and_then(|it| body.raise_object(&it))
            }
            (_, Some(Tracked::Exception(_))) => body.blurred(&raised).and_then(|it| body.raise_object(&it)),
            (Ty::Object(..), _) => body.by_class(
                &raised,
                |_, class| class,
                |body, class, object| {
                    let info = &body.world.project[*class];
                    if info.unmodelled.is_none() && info.outside_bases().next().is_none() {
                        return body.inapplicable("exceptions must derive from BaseException");
                    }
                    let exact = Ty::object(*class);
                    let object =
                        if object.ty.shape() == exact.shape() { object } else { body.op(Op::Cast, &[&object], exact) };
                    Ok(body.raise_class(&info.def.name, Some(&object)))
                },
            ),
            (Ty::Any, _) => Ok(body.raise_class("an exception", Some(&raised))),
            (ty @ Ty::Outside(..), _) => {
                let name = body.world.type_name(ty);
                Ok(body.raise_class(&name, Some(&raised)))
            }
            _ => body.inapplicable("exceptions must derive from BaseException"),
        })
    }

    fn raise_class(&mut self, class: &str, object: Option<&Value>) -> Value {
        let in_next =
            matches!(self.world.routine(self.id).source, Source::Def(def) if def.syntax.name.as_str() == "__next__");
        let failure = match class {
            // Whoever calls `__next__` has to expect that, and nobody chose to let it through.
            "StopIteration" if in_next => Failure::new(CheckKind::StopIteration, ""),
            _ => Failure::new(CheckKind::Raise, "")
                .class(class)
                .summary(&format!("raises {}", class.rsplit('.').next().unwrap_or(class))),
        };
        self.check(&Value::bool(false), failure);
        if let Some(object) = object {
            let check = Vec::from_iter(self.code.pop());
            self.code.push(Mark::Raise.stmt(vec![object.operand.clone()], check));
        }
        Value::none()
    }

    /// Only a `try` around an import expects it to fail.
    pub(super) fn note_import(&mut self, stmt: &'a Stmt) -> Lowering<()> {
        let is_standard = |it: &silu_semantic::Imported| matches!(&it.source, Binding::Outside(name) if stubs::entity(name).is_some());
        if self.world.is_open()
            && self.try_depth > 0
            && !self.world.project.imported_by(self.span.file, stmt).iter().all(is_standard)
        {
            self.outside(&[], Ty::None, silu_ir::Reach::Nothing, silu_ir::Replay::Unknown)?;
            self.may_have_raised();
        }
        Ok(())
    }

    /// Says so of the outside code that was emitted last.
    pub(super) fn may_have_raised(&mut self) {
        self.code.extend(self.world.is_open().then(|| Mark::Foreign.stmt(Vec::new(), Vec::new())));
    }
}
