//! Tables whose keys the program compares by its own functions. A table itself knows such a key only by its identity.

use silu_ir::{Effect, Keying, Op, Type};

use crate::Value;
use crate::machine::{Machine, Stop};

impl<'a> Machine<'a> {
    /// For the type of an operation's first operand.
    pub(crate) fn keying_of(&self, table: impl FnOnce() -> Type) -> Option<&'a Keying> {
        if self.program.keyings.is_empty() { None } else { self.program.keying(table().item()?) }
    }

    pub(crate) fn keyed_op(&mut self, keying: &Keying, op: &Op, args: &[Value], ty: &Type) -> Result<Value, Stop> {
        match self.stored_key(keying, &args[0], &args[1])?.1 {
            Some(key) => self.op(op, &[args[0].clone(), key], ty),
            None if *op == Op::Contains => Ok(Value::Bool(false)),
            None => Err(lost_key()),
        }
    }

    pub(crate) fn keyed_effect(&mut self, keying: &Keying, effect: &Effect, args: &[Value]) -> Result<(), Stop> {
        let ((hash, stored), mut args) = (self.stored_key(keying, &args[0], &args[1])?, args.to_vec());
        let Value::Table(table) = args[0].clone() else { panic!("validated IR took {:?} for a table", args[0]) };
        match (stored, effect) {
            (Some(key), Effect::Remove) => {
                table.borrow_mut().by_hash.entry(hash).or_default().retain(|other| !other.is_same(&key));
                args[1] = key;
            }
            (Some(key), _) => args[1] = key,
            (None, Effect::Remove) => return Err(lost_key()),
            (None, _) => table.borrow_mut().by_hash.entry(hash).or_default().push(args[1].clone()),
        }
        self.effect(effect, &args)
    }

    /// The key's hash, and the table's own key that equals it.
    fn stored_key(&mut self, keying: &Keying, table: &Value, key: &Value) -> Result<(i64, Option<Value>), Stop> {
        let Value::Table(table) = table else { panic!("validated IR took {table:?} for a table") };
        let hash = self.call(keying.hash, vec![key.clone()], None)?.clamped();
        let candidates = table.borrow().by_hash.get(&hash).cloned().unwrap_or_default();
        for candidate in candidates {
            if let Value::Bool(true) = self.call(keying.equal, vec![candidate.clone(), key.clone()], None)? {
                return Ok((hash, Some(candidate)));
            }
        }
        Ok((hash, None))
    }
}

fn lost_key() -> Stop {
    Stop::Exit(1, Some("RuntimeError: a key's hash changed while it was in a table".into()))
}
