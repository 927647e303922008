//! The values of expressions.

use std::borrow::Cow;

use super::scope::Scope;
use crate::Value;
use crate::output::writer::Writer;
use crate::program::{Expr, LoopValue};
use crate::value::operation::{position, range};
use crate::value::scalar::{AsScalar as _, Comparison, Scalar};

/// Stored values are borrowed, and computed ones owned.
pub(super) type Evaluated<'e> = Cow<'e, Value<'e>>;

impl Scope<'_> {
    /// The value of the commonest expressions, which only read one. `None` for any other.
    #[inline]
    pub fn stored<'e>(&'e self, expr: &'e Expr) -> Option<&'e Value<'e>> {
        if let Expr::Variable(index) = expr {
            self.run.variables.get(*index)
        } else if let Expr::Item(depth) = expr {
            Some(self.pass(*depth).item)
        } else if let Expr::Field(base, index, _) = expr {
            self.stored_field(base, *index)
        } else {
            None
        }
    }

    #[inline(never)]
    fn stored_field<'e>(&'e self, base: &'e Expr, index: usize) -> Option<&'e Value<'e>> {
        field(self.stored(base)?, index)
    }

    pub fn value<'e>(&'e self, expr: &'e Expr) -> Evaluated<'e> {
        let borrowed = |value: Option<&'e Value<'e>>| Cow::Borrowed(value.unwrap_or(&Value::None));
        match expr {
            Expr::Const(value) => Cow::Borrowed(value),
            Expr::Variable(_) | Expr::Item(_) => borrowed(self.stored(expr)),
            Expr::Local(slot) => borrowed(self.local(*slot)),
            Expr::Own(access) => self.access(access),
            Expr::Key(depth) => owned(self.pass(*depth).key),
            Expr::Loop(depth, which) => Cow::Owned(self.loop_value(*depth, *which)),
            Expr::Field(base, index, _) => part(self.value(base), |owner| field(owner, *index)),
            Expr::Default(first, second) => self.first_if(first, |value| *value != Value::None, second),
            Expr::Or(first, second) => self.first_if(first, is_true, second),
            Expr::And(first, second) => self.first_if(first, |value| !is_true(value), second),
            Expr::Choose(test, yes, no) => self.value(if self.test(test) { yes } else { no }),
            Expr::Length(of) => owned(length(&self.value(of))),
            Expr::Join(..) | Expr::Json(_) | Expr::Filter(..) | Expr::Block(_) => {
                let mut text = Writer::new(String::new());
                self.print(expr, &mut text);
                owned(text.finish())
            }
            Expr::Defined(of) => owned(*self.value(of) != Value::None),
            Expr::Not(of) => owned(!self.test(of)),
            Expr::All(tests) => owned(tests.iter().all(|test| self.test(test))),
            Expr::Any(tests) => owned(tests.iter().any(|test| self.test(test))),
            Expr::Compare(left, comparison, right) => {
                owned(self.value(left).scalar().compare(*comparison, self.value(right).scalar()))
            }
            Expr::In(part, whole) => {
                let part = self.value(part);
                owned(contains(&self.value(whole), part.scalar()))
            }
            Expr::Apply(op, operands) => {
                let values: Vec<Evaluated<'e>> = operands.iter().map(|operand| self.value(operand)).collect();
                let [a, b, c] =
                    [0, 1, 2].map(|at| values.get(at).map_or(Scalar::None, |value| value.scalar()));
                Cow::Owned(op.apply(a, b, c).to_value())
            }
            Expr::Index(of, key) => {
                let (of, key) = (self.value(of), self.value(key));
                part(of, |of| index(of, key.scalar()))
            }
            Expr::Slice(of, from, to) => {
                let of = self.value(of);
                let kept = range(self.value(from).scalar(), self.value(to).scalar(), length(&of));
                retained(of, |at| kept.contains(&at))
            }
            Expr::Reverse(of) => Cow::Owned(match shallow(self.value(of)) {
                Value::List(items) => items.into_iter().rev().collect(),
                other => other,
            }),
            Expr::Select(of, test) => {
                let (of, mut passes) = (self.value(of), Vec::new());
                self.each(&of, |inner, _| passes.push(inner.test(test)));
                retained(of, |at| passes[at])
            }
            Expr::Project(of, value) => {
                let mut values = Vec::new();
                self.each(&self.value(of), |inner, _| {
                    values.push(inner.value(value).into_owned().into_static())
                });
                Cow::Owned(Value::List(values))
            }
        }
    }

    #[inline]
    pub fn test(&self, expr: &Expr) -> bool {
        if let Some(Value::Bool(flag)) = self.stored(expr) { *flag } else { is_true(&self.value(expr)) }
    }

    fn first_if<'e>(
        &'e self,
        first: &'e Expr,
        keep: fn(&Value<'_>) -> bool,
        second: &'e Expr,
    ) -> Evaluated<'e> {
        Some(self.value(first)).filter(|value| keep(value)).unwrap_or_else(|| self.value(second))
    }

    fn loop_value(&self, depth: usize, which: LoopValue) -> Value<'static> {
        let pass = self.pass(depth);
        match which {
            LoopValue::Index => (pass.index + 1).into(),
            LoopValue::Index0 => pass.index.into(),
            LoopValue::First => (pass.index == 0).into(),
            LoopValue::Last => (pass.index + 1 == pass.length).into(),
            LoopValue::Length => pass.length.into(),
        }
    }
}

pub(super) fn owned<'e>(value: impl Into<Value<'e>>) -> Evaluated<'e> {
    Cow::Owned(value.into())
}

/// `value`, with its lists and maps made anew but no text copied.
pub(super) fn shallow(value: Evaluated<'_>) -> Value<'_> {
    match value {
        Cow::Borrowed(value) => value.into(),
        Cow::Owned(value) => value,
    }
}

/// What `pick` finds in `whole`, or else an absent value.
pub(super) fn part<'e>(
    whole: Evaluated<'e>,
    pick: impl for<'w> FnOnce(&'w Value<'e>) -> Option<&'w Value<'e>>,
) -> Evaluated<'e> {
    match whole {
        Cow::Borrowed(whole) => Cow::Borrowed(pick(whole).unwrap_or(&Value::None)),
        Cow::Owned(whole) => Cow::Owned(pick(&whole).cloned().unwrap_or_default()),
    }
}

/// The items or entries of `of` whose positions pass `keep`.
pub(super) fn retained(of: Evaluated<'_>, keep: impl Fn(usize) -> bool) -> Evaluated<'_> {
    let (mut of, mut positions) = (shallow(of), 0..);
    let mut is_kept = || positions.next().is_some_and(&keep);
    match &mut of {
        Value::List(items) => items.retain(|_| is_kept()),
        Value::Map(entries) => entries.retain(|_| is_kept()),
        _ => {}
    }
    Cow::Owned(of)
}

fn field<'w, 'e>(owner: &'w Value<'e>, index: usize) -> Option<&'w Value<'e>> {
    if let Value::Map(fields) = owner { fields.get(index).map(|(_, value)| value) } else { None }
}

pub(super) fn index<'w, 'e>(of: &'w Value<'e>, key: Scalar<'_>) -> Option<&'w Value<'e>> {
    match of.as_list() {
        Some(items) => items.get(position(key, items.len())?),
        None => of.get(key.text()?),
    }
}

pub(super) fn length(value: &Value<'_>) -> usize {
    match value {
        Value::List(items) => items.len(),
        Value::Map(entries) => entries.len(),
        other => other.scalar().length(),
    }
}

pub(super) fn contains(whole: &Value<'_>, part: Scalar<'_>) -> bool {
    match whole {
        Value::List(items) => items.iter().any(|item| item.scalar().compare(Comparison::Eq, part)),
        Value::Map(_) => index(whole, part).is_some(),
        other => other.scalar().contains(part),
    }
}

pub(super) fn is_true(value: &Value<'_>) -> bool {
    match value {
        Value::List(_) | Value::Map(_) => length(value) > 0,
        Value::Object(object) => object.is_true,
        other => other.scalar().is_true(),
    }
}
