//! Terms as Python expressions in the program's own names.

mod selection;

use std::cell::Cell;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};
use silu_ir::text::{float_literal, str_literal};
use silu_ir::{Constant, Program, RecordId, Type};
use silu_smt::{Interval, Linear, Node, Op, Term, Terms};

use crate::analysis::Store;
use crate::exec::heap::Part;
use crate::exec::layout::{Facet, Value, part_range};
use crate::exec::names::{Meaning, Names};

/// A term is a graph, and can be exponentially long as text. Past this many nodes the rest is `...`.
const MAX_NODES: usize = 120;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Choice,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Atom,
}

type Shown = (String, Binding);

/// A call of a builtin as the user would have written it, or nothing for the library's own helpers.
pub fn call(
    names: &Names,
    program: &Program,
    terms: &Terms,
    function: &str,
    arguments: &[(Type, Value)],
) -> Option<String> {
    let renderer = Renderer::new(names, program, terms);
    let mut shown: Vec<String> = arguments.iter().map(|(ty, value)| renderer.value(ty, value)).collect();
    if let "get_slice" | "get_stepped_slice" = function {
        return Some(format!("{}[{}]", shown[0], shown[1..].join(":").replace("None", "")));
    }
    shown.retain(|argument| argument != "None");
    Some(match function.split_once("__") {
        _ if function.ends_with("_contains") && shown.len() == 2 => format!("({} in {})", shown[1], shown[0]),
        _ if function.ends_with("_equal") => format!("({} == {})", shown[0], shown[1]),
        // What it returns is better named by where it was.
        Some(("list", "pop")) => return None,
        _ if function.starts_with("sorted_") => format!("sorted({})", shown[0]),
        _ if function.starts_with("position_of_") => {
            format!("{0}.index({1}({0}))", shown[0], &function["position_of_".len()..])
        }
        Some(("str" | "bytes" | "list", method)) => format!("{}.{method}({})", shown[0], shown[1..].join(", ")),
        Some(("builtin", name)) => format!("{name}({})", shown.join(", ")),
        Some(("math" | "sys", _)) => format!("{}({})", function.replace("__", "."), shown.join(", ")),
        Some(("int", "bit_length")) => format!("{}.bit_length()", shown[0]),
        Some(("abs", _)) => format!("abs({})", shown[0]),
        _ => return None,
    })
}

pub struct Renderer<'a> {
    names: &'a Names,
    program: &'a Program,
    terms: &'a Terms,
    nodes_left: Cell<usize>,
}

impl<'a> Renderer<'a> {
    pub fn new(names: &'a Names, program: &'a Program, terms: &'a Terms) -> Self {
        Self { names, program, terms, nodes_left: MAX_NODES.into() }
    }

    pub fn term(&self, term: Term) -> String {
        self.nodes_left.set(MAX_NODES);
        self.show(term).0
    }

    /// Ready to be joined to others by `and`.
    pub fn conjunct(&self, term: Term) -> String {
        self.nodes_left.set(MAX_NODES);
        self.at_least(term, Binding::And)
    }

    pub fn value(&self, ty: &Type, value: &[Term]) -> String {
        let part = |index: usize, inner: &Type| self.value(inner, &value[part_range(ty, index)]);
        match ty {
            Type::None => "None".into(),
            Type::Tuple(items) => {
                let items: Vec<String> = items.iter().enumerate().map(|(index, item)| part(index, item)).collect();
                format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
            }
            Type::Union(members) => match self.terms.as_small(value[0]) {
                Some(index) => part(index as usize, &members[index as usize]),
                None => self.term(value[0]),
            },
            Type::Choice(choice) if let Some(position) = self.terms.as_small(value[0]) => {
                self.program.spell(&Constant::Member(*choice, position as u32))
            }
            Type::Class(_) if let Some(class) = self.terms.as_small(value[0]) => {
                self.program.spell(&Constant::Class(RecordId(class as u32)))
            }
            Type::Any | Type::Outside(_) => self.object(value[Facet::Identity as usize]),
            _ if ty.is_reference() => self.object(value[0]),
            _ => self.term(value[0]),
        }
    }

    fn object(&self, reference: Term) -> String {
        match self.names.labels.get(&reference) {
            Some(label) => label.clone(),
            None if self.terms.as_int(reference).is_some() => "<new object>".into(),
            None => self.at_least(reference, Binding::Atom),
        }
    }

    fn at_least(&self, term: Term, binding: Binding) -> String {
        let (text, own) = self.show(term);
        if own < binding { format!("({text})") } else { text }
    }

    fn joined(&self, parts: &[Term], operator: &str, binding: Binding, each: Binding) -> Shown {
        (
            parts.iter().map(|part| self.at_least(*part, each)).collect::<Vec<_>>().join(&format!(" {operator} ")),
            binding,
        )
    }

    fn show(&self, term: Term) -> Shown {
        let atom = |text: String| (text, Binding::Atom);
        let Some(left) = self.nodes_left.get().checked_sub(1) else { return atom("...".into()) };
        self.nodes_left.set(left);
        let (op, args) = match self.terms.node(term) {
            Node::Bool(value) => return atom(if *value { "True" } else { "False" }.into()),
            Node::Int(value) => {
                return (
                    crate::witness::int_literal(value),
                    if value.is_negative() { Binding::Product } else { Binding::Atom },
                );
            }
            Node::Float(bits) => return atom(float_literal(f64::from_bits(*bits))),
            _ if let Some(codes) = self.terms.as_literal(term) => return atom(text_literal(&codes)),
            _ if let Some(label) = self.names.labels.get(&term) => return atom(label.clone()),
            Node::Apply(symbol, args) => return self.application(self.names.meanings.get(symbol), args),
            Node::Sum(..) => return (self.sum(&self.terms.linear(term)), Binding::Sum),
            Node::Literal(_) => unreachable!("a literal was shown above"),
            Node::Op(op, args) => (*op, args),
        };
        let call = |name: &str| atom(format!("{name}({})", self.show(args[0]).0));
        match op {
            Op::Not => self.fact(args[0], false),
            Op::And | Op::Or | Op::Equal | Op::AtMost | Op::FloatEqual | Op::FloatLess | Op::FloatAtMost => {
                self.fact(term, true)
            }
            Op::Ite => {
                let [condition, then, otherwise] = [0, 1, 2].map(|index| self.at_least(args[index], Binding::Or));
                (format!("{then} if {condition} else {otherwise}"), Binding::Choice)
            }
            Op::Product | Op::FloatMul => self.joined(args, "*", Binding::Product, Binding::Atom),
            Op::FloorDiv => self.joined(args, "//", Binding::Product, Binding::Atom),
            Op::FloorMod => self.joined(args, "%", Binding::Product, Binding::Atom),
            Op::FloatDiv => self.joined(args, "/", Binding::Product, Binding::Atom),
            Op::FloatAdd => match self.terms.operands(args[1], Op::FloatNegate) {
                Some([subtracted]) => self.joined(&[args[0], subtracted], "-", Binding::Sum, Binding::Product),
                None => self.joined(args, "+", Binding::Sum, Binding::Product),
            },
            Op::FloatNegate => (format!("-{}", self.at_least(args[0], Binding::Atom)), Binding::Product),
            Op::FloatAbs => call("abs"),
            Op::FloatSame => self.joined(args, "is", Binding::Comparison, Binding::Sum),
            Op::FloatSqrt => call("math.sqrt"),
            Op::FloatFloor | Op::FloorToInt => call("math.floor"),
            Op::ToFloat => call("float"),
            Op::TextLength => call("len"),
            Op::TextCode => atom(format!("ord({})", self.character(term))),
            Op::Char => atom(self.character(args[0])),
            Op::ForAll | Op::Store | Op::Lambda | Op::Patch | Op::Text => atom("...".into()),
        }
    }

    fn character(&self, code: Term) -> String {
        match self.terms.operands(code, Op::TextCode) {
            Some([text, at]) => format!("{}[{}]", self.at_least(text, Binding::Atom), self.position(at)),
            None => format!("chr({})", self.show(code).0),
        }
    }

    /// Lowering makes an index that may be negative into a choice. It reads better as it was written.
    fn position(&self, at: Term) -> String {
        let written = self.terms.operands::<3>(at, Op::Ite).filter(|[test, _, index]| {
            self.terms
                .operands::<2>(*test, Op::AtMost)
                .is_some_and(|[sum, _]| self.terms.linear(sum).parts == self.terms.linear(*index).parts)
        });
        self.show(written.map_or(at, |choice| choice[2])).0
    }

    fn application(&self, meaning: Option<&Meaning>, args: &[Term]) -> Shown {
        let keys = || args[1..].iter().map(|key| self.position(*key)).collect::<Vec<_>>().join(", ");
        let text = match meaning {
            Some(Meaning::Variable(name, leaf)) => format!("{name}{}", leaf.suffix),
            Some(Meaning::Of(object, inner)) => return self.application(Some(inner), &[&[*object], args].concat()),
            Some(Meaning::ClassOf(_)) if args.len() == 1 => format!("type({})", self.object(args[0])),
            Some(Meaning::Key(leaf)) if args.len() == 2 => {
                format!("list({})[{}]{}", self.at_least(args[0], Binding::Atom), keys(), leaf.suffix)
            }
            Some(Meaning::Function(template)) => {
                args.iter().enumerate().fold(template.clone(), |text, (index, arg)| {
                    let is_argument = text.contains(&format!("({{{index}}})"));
                    match format!("chr({{{index}}})") {
                        character if text.contains(&character) => text.replace(&character, &self.character(*arg)),
                        _ => text.replace(
                            &format!("{{{index}}}"),
                            &self.at_least(*arg, if is_argument { Binding::Choice } else { Binding::Atom }),
                        ),
                    }
                })
            }
            Some(Meaning::Cell(Store::Global(global), Part::Leaf(leaf))) => {
                format!("{}{}", self.program[*global].name, leaf.suffix)
            }
            Some(Meaning::Cell(Store::Global(global), _)) => {
                let (namespace, name) = crate::witness::namespace_of(&self.program[*global].name);
                return (format!("\"{name}\" in {namespace}"), Binding::Comparison);
            }
            Some(Meaning::Cell(store, part)) if !args.is_empty() => match (store, part, self.object(args[0])) {
                (Store::Field(record, field), Part::Leaf(leaf), object) => {
                    self.program[*record].member(&object, *field) + &leaf.suffix
                }
                (_, Part::Leaf(leaf), object) => format!("{object}[{}]{}", keys(), leaf.suffix),
                (_, Part::Has, object) if args.len() == 2 => {
                    return (format!("{} in {object}", keys()), Binding::Comparison);
                }
                (_, Part::Has, object) => return (format!("({}) in {object}", keys()), Binding::Comparison),
                (_, Part::Length, object) => format!("len({object})"),
                (_, _, object) => format!("{object}.keys()"),
            },
            _ => "...".into(),
        };
        (text, Binding::Atom)
    }

    fn is_reference(&self, term: Term) -> bool {
        self.names.leaf(self.terms, term).is_some_and(|leaf| leaf.is_reference())
    }

    fn sum(&self, linear: &Linear) -> String {
        let mut parts: Vec<(bool, String)> = Vec::new();
        for (term, coefficient) in &linear.parts {
            let factor =
                if coefficient.magnitude().is_one() { String::new() } else { format!("{} * ", coefficient.abs()) };
            parts.push((
                coefficient.is_negative(),
                factor.clone()
                    + &self.at_least(*term, if factor.is_empty() { Binding::Product } else { Binding::Atom }),
            ));
        }
        if !linear.constant.is_zero() || parts.is_empty() {
            parts.push((linear.constant.is_negative(), crate::witness::int_literal(&linear.constant.abs())));
        }
        parts.sort_by_key(|part| part.0);
        let signed = parts.iter().enumerate().map(|(index, (is_negative, text))| match (index, is_negative) {
            (0, false) => text.clone(),
            (0, true) if text.contains([' ', '*']) => format!("-({text})"),
            (0, true) => format!("-{text}"),
            _ => format!(" {} {text}", if *is_negative { '-' } else { '+' }),
        });
        signed.collect()
    }

    /// A formula or its negation.
    fn fact(&self, term: Term, holds: bool) -> Shown {
        let pick = |yes, no| if holds { yes } else { no };
        let compared = |args: &[Term], operator| self.joined(args, operator, Binding::Comparison, Binding::Sum);
        match self.terms.node(term) {
            Node::Op(Op::Not, inner) => self.fact(inner[0], !holds),
            Node::Op(op @ (Op::And | Op::Or), parts) => {
                let (word, binding) =
                    if (*op == Op::And) == holds { (" and ", Binding::And) } else { (" or ", Binding::Or) };
                let parts = parts.iter().take(self.nodes_left.get().max(1)).map(|part| {
                    self.nodes_left.set(self.nodes_left.get().saturating_sub(1));
                    let (text, own) = self.fact(*part, holds);
                    if own < binding || (own == Binding::And && binding == Binding::Or) {
                        format!("({text})")
                    } else {
                        text
                    }
                });
                (parts.collect::<Vec<_>>().join(word), binding)
            }
            Node::Op(op @ (Op::AtMost | Op::Equal), args) if let Some(bound) = self.terms.as_int(args[1]) => {
                self.int_fact(args[0], *op == Op::Equal, bound, holds)
            }
            Node::Op(Op::FloatEqual, args) if args[0] == args[1] => {
                (format!("{}math.isnan({})", pick("not ", ""), self.show(args[0]).0), Binding::Not)
            }
            Node::Op(Op::Equal | Op::FloatEqual, args)
                if self.terms.children(args[0]).next().is_none() && self.terms.symbol_of(args[0]).is_none() =>
            {
                compared(&[args[1], args[0]], pick("==", "!="))
            }
            Node::Op(Op::Equal | Op::FloatEqual, args) => compared(args, pick("==", "!=")),
            Node::Op(Op::FloatLess, args) if holds => compared(args, "<"),
            Node::Op(Op::FloatAtMost, args) if holds => compared(args, "<="),
            _ => match self.show(term) {
                shown if holds => shown,
                (ref text, Binding::Comparison)
                    if self.terms.symbol_of(term).is_some()
                        && let Some((key, table)) = text.rsplit_once(" in ") =>
                {
                    (format!("{key} not in {table}"), Binding::Comparison)
                }
                (text, binding) => {
                    (if binding < Binding::Not { format!("not ({text})") } else { format!("not {text}") }, Binding::Not)
                }
            },
        }
    }

    fn int_fact(&self, sum: Term, is_equation: bool, bound: &BigInt, holds: bool) -> Shown {
        let is_selected = |index: usize| {
            (if is_equation { BigInt::from(index) == *bound } else { BigInt::from(index) <= *bound }) == holds
        };
        if let Some(shown) = self.selection(sum, &is_selected) {
            return shown;
        }
        let (range, exact) = (self.terms.range(sum), Interval::of(bound).low);
        let (operator, bound) = match (is_equation, holds) {
            (true, _) => (if holds { "==" } else { "!=" }, bound.clone()),
            (_, true) => (if range.low == exact { "==" } else { "<=" }, bound.clone()),
            (_, false) if range.high.checked_sub(1) == Some(exact) => ("==", bound + 1),
            (_, false) => (">", bound.clone()),
        };
        if self.terms.operands::<2>(sum, Op::TextCode).is_some()
            && let Some(code) = u32::try_from(&bound).ok().filter(|code| char::from_u32(*code).is_some())
        {
            return (format!("{} {operator} {}", self.character(sum), text_literal(&[code])), Binding::Comparison);
        }
        // `x <= -1` reads better as `x < 0`.
        let (operator, constant) = match operator {
            "<=" if bound == BigInt::from(-1) => ("<", BigInt::ZERO),
            ">" if bound == BigInt::from(-1) => (">=", BigInt::ZERO),
            _ => (operator, bound),
        };
        let (positive, negative) = self
            .terms
            .linear(sum)
            .parts
            .into_iter()
            .partition::<std::collections::BTreeMap<_, _>, _>(|part| part.1.is_positive());
        let is_identity = is_equation && positive.keys().chain(negative.keys()).any(|part| self.is_reference(*part));
        let left = self.sum(&Linear { parts: positive, constant: BigInt::ZERO });
        let right =
            Linear { parts: negative.into_iter().map(|(term, coefficient)| (term, -coefficient)).collect(), constant };
        let text = match (is_identity, right.parts.is_empty()) {
            (false, _) if self.is_reference(sum) => {
                format!("{}is_new({left})", if holds { "not " } else { "" })
            }
            (false, _) => format!("{left} {operator} {}", self.sum(&right)),
            (true, false) => format!("{left} is {}{}", if holds { "" } else { "not " }, self.sum(&right)),
            (true, true) => {
                let label =
                    self.names.labels.iter().find(|(term, _)| self.terms.as_int(**term) == Some(&right.constant));
                format!(
                    "{left} is {}{}",
                    if holds { "" } else { "not " },
                    label.map_or("<new object>", |label| label.1)
                )
            }
        };
        (text, Binding::Comparison)
    }
}

fn text_literal(codes: &[u32]) -> String {
    str_literal(codes.iter().map(|code| char::from_u32(*code).unwrap_or(char::REPLACEMENT_CHARACTER)))
}
