//! The primitives. None of them can fail: lowering puts a check before each one that has a domain.

use std::sync::Arc;

use crate::unicode::{Case, CharClass};
use crate::{GlobalId, Outside, RecordId, SystemCall, Type};

/// Computes a value. Arguments are listed in parentheses where their order is not obvious.
#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Op {
    Copy,
    Not,
    /// Of two ints, floats, strings or byte strings; equality also of two bools.
    Compare(Comparison),
    /// Identity of references, and equality of the bits of anything else.
    Same,
    /// Whether two floats are one NaN object, which CPython's containers find although it equals nothing.
    SameNan,

    Int(IntOp),
    /// Whether the operation's result lies in the 64-bit range.
    Fits(IntOp),
    /// (counter, step): their sum, or any value at least as far on as the 64-bit limit that it passes.
    Advance,
    /// The correctly rounded quotient of two ints.
    IntDivide,
    BoolToInt,
    /// Rounds to nearest; infinite when the int is too large.
    IntToFloat,
    /// (int, float): a float with the sign of their exact difference, or NaN.
    MixedSign,

    Float(FloatOp),
    Math(MathFunction),
    FloatToInt(Rounding),

    /// Of a string, byte string, list, dict or set.
    Len,
    /// (index, length): whether `-length <= index < length`.
    InBounds,
    /// (index, length): the position that a possibly negative index means.
    FromEnd,
    /// (sequence, position)
    Item,
    /// (sequence, first, count, step): a new sequence.
    Slice,
    Concat,
    /// (sequence, times), with `times >= 0`.
    Repeat,
    NewList,

    Chr,
    Ord,
    /// (code point)
    CharIs(CharClass),
    /// (code point): a string of one to three characters.
    CharCase(Case),
    Encode,
    IsUtf8,
    Decode,
    /// Whether an int has more decimal digits than CPython agrees to write.
    IsHuge,
    /// (int, base): an optional minus sign, then lower-case digits.
    IntToStr,
    /// (text, base)
    IsInt,
    /// (text, base): whether the number lies in the 64-bit range.
    IntTextFits,
    /// (text, base)
    ParseInt,
    IsFloat,
    ParseFloat,
    /// (float, precision)
    FloatToStr(FloatStyle),

    /// An empty dict or set. Dynamic keys hold `None`, bools, ints, strings or tuples of those. A bool equals the int
    /// that it counts as, and of two equal keys a table keeps the first.
    NewTable,
    /// A shallow copy of a dict or set.
    CopyTable,
    /// (table, key)
    Contains,
    /// (dict, key)
    Lookup,
    /// (table): a number that changes whenever its set of keys does.
    Version,
    /// (table, slot): the first occupied slot from there on, or -1.
    Seek,
    /// (table, slot, ordinal): the key in that slot, which is the ordinal-th key unless the ordinal is -1.
    KeyAt,

    NewTuple,
    TupleItem(usize),
    /// An object of exactly the destination's class. With no arguments its fields are left for `__init__` to set.
    NewRecord,
    Field(usize),

    /// Of an object. It never changes.
    ClassOf,
    /// (class): whether it is one of these, which are sorted.
    IsClass(Arc<[RecordId]>),
    /// The same value, seen as the destination's type. Neither type is a union.
    ///
    /// - Between records, or classes, of one family.
    /// - Between lists, dicts or sets with other items. It stays one object, and a change shows under both types.
    /// - Between bytes and text, as Latin-1.
    /// - Into `Any` or an outside type, from anything.
    /// - Out of those, into anything. Where the value is not known to have that type, the prover takes any value of it,
    ///   the same each time, and the interpreter stops.
    Cast,
    /// (`Any`): whether `isinstance` holds for a bool, an int that is no bool, a float, a str, bytes, a record or a choice;
    /// for a list, dict, set or tuple whatever its items; or whether it is `None`.
    IsInstance(Type),
    Outside(Arc<Outside>),
    /// Makes a member into a value of the destination's type, which is a union or dynamic.
    Wrap,
    /// Whether a union or a dynamic value holds this member.
    Holds(Type),
    /// The member that a union or a dynamic value is known to hold.
    Unwrap,

    Global(GlobalId),
    GlobalIsSet(GlobalId),
    /// The next line of standard input with its line break; empty at the end.
    ReadLine,
    ReadAll,
    /// The command line: the same list each time.
    Arguments,

    // Only a program that is run has these.
    System(SystemCall),
    /// Stands where there is no value, such as the result of a call that raised. It is carried, and never looked into.
    Blank,
    /// An int that is not negative, and is the same for values that are [`Op::Same`].
    Hash,
    /// Does nothing but need its operand, so that the value lives until here.
    Keep,
    /// (list, position): whether nothing else holds the record that stands there.
    IsSoleHolder,
}

/// Changes an object, a global or the outside world.
#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Effect {
    /// (list, position, value)
    SetItem,
    /// (list, position, value), with `0 <= position <= len`.
    Insert,
    /// (list, value)
    Append,
    /// (list, start, stop), with `0 <= start <= stop <= len`.
    Delete,
    /// (list, start, stop, items): replaces that part. `items` may be the list itself.
    Splice,
    /// (dict, key, value) or (set, key)
    Put,
    /// (table, key), for a key that is present.
    Remove,
    ClearTable,
    /// (record, value)
    SetField(usize),
    SetGlobal(GlobalId),
    UnsetGlobal(GlobalId),
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Less,
    LessOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    FloorDiv,
    Mod,
    Pow,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Mod,
    Pow,
    Atan2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MathFunction {
    Negate,
    Abs,
    Floor,
    Sqrt,
    Exp,
    Log,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Log1p,
    Expm1,
    Exp2,
    Erf,
    Erfc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    TowardZero,
    Down,
    Up,
    NearestEven,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatStyle {
    /// As `repr` writes it; the precision is ignored.
    Shortest,
    Fixed,
    Exponent,
}
