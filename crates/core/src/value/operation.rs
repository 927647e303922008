//! Arithmetic, and the operations on text that give a part of it. None can fail.

use std::ops::Range;

use super::scalar::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Abs,
    /// To the second operand's number of decimals.
    Round,
    StartsWith,
    EndsWith,
    /// The character of a text at a position.
    Character,
    /// A text from one position to another, either of which may be absent.
    Substring,
}

impl Op {
    /// Operands that it does not take are absent. So is the result, where there is none.
    #[inline]
    pub fn apply<'a>(self, first: Scalar<'a>, second: Scalar<'_>, third: Scalar<'_>) -> Scalar<'a> {
        let texts = || first.wording().zip(second.wording());
        match self {
            Self::Add => number(first, second, |a, b| Some(a.saturating_add(b)), |a, b| Some(a + b)),
            Self::Subtract => number(first, second, |a, b| Some(a.saturating_sub(b)), |a, b| Some(a - b)),
            Self::Multiply => number(first, second, |a, b| Some(a.saturating_mul(b)), |a, b| Some(a * b)),
            Self::Divide => float(first, second, |a, b| Some(a / b)),
            Self::FloorDivide => number(
                first,
                second,
                |a, b| {
                    (b != 0).then(|| a.saturating_div(b) - i128::from(remainder(a, b) != a.wrapping_rem(b)))
                },
                |a, b| (b != 0.0).then(|| ((a - float_remainder(a, b)) / b).round()),
            ),
            Self::Remainder => number(
                first,
                second,
                |a, b| (b != 0).then(|| remainder(a, b)),
                |a, b| (b != 0.0).then(|| float_remainder(a, b)),
            ),
            Self::Abs => number(first, first, |a, _| Some(a.saturating_abs()), |a, _| Some(a.abs())),
            Self::Round => number(first, second, |a, _| Some(a), |a, decimals| Some(round(a, decimals))),
            Self::StartsWith => Scalar::Bool(texts().is_some_and(|(text, part)| text.starts_with(&*part))),
            Self::EndsWith => Scalar::Bool(texts().is_some_and(|(text, part)| text.ends_with(&*part))),
            Self::Character => {
                let at = first.text().zip(position(second, first.length()));
                at.map_or(Scalar::None, |(text, at)| Scalar::Text(characters(text, at..at + 1)))
            }
            Self::Substring => first.text().map_or(Scalar::None, |text| {
                Scalar::Text(characters(text, range(second, third, first.length())))
            }),
        }
    }
}

#[inline]
fn number(
    a: Scalar<'_>,
    b: Scalar<'_>,
    on_integers: fn(i128, i128) -> Option<i128>,
    on_floats: fn(f64, f64) -> Option<f64>,
) -> Scalar<'static> {
    match a.integer().zip(b.integer()) {
        Some((a, b)) => on_integers(a, b).map_or(Scalar::None, Scalar::Int),
        None => float(a, b, on_floats),
    }
}

#[inline]
fn float(a: Scalar<'_>, b: Scalar<'_>, compute: fn(f64, f64) -> Option<f64>) -> Scalar<'static> {
    match a.float().zip(b.float()).and_then(|(a, b)| compute(a, b)) {
        None => Scalar::None,
        // An `f32` has no more digits to give, and would print noise as an `f64`.
        Some(result) if matches!((a, b), (Scalar::F32(_), _) | (_, Scalar::F32(_))) => {
            Scalar::F32(result as f32)
        }
        Some(result) => Scalar::F64(result),
    }
}

/// As in Jinja, division rounds down, so the remainder has the sign of the divisor.
#[inline]
fn remainder(a: i128, b: i128) -> i128 {
    let rest = a.wrapping_rem(b);
    if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest }
}

fn float_remainder(a: f64, b: f64) -> f64 {
    let rest = a % b;
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest + 0.0 }
}

fn round(number: f64, decimals: f64) -> f64 {
    let scale = 10_f64.powi(decimals as i32);
    if (number * scale).is_finite() { (number * scale).round() / scale } else { number }
}

fn characters(text: &str, range: Range<usize>) -> &str {
    let offset = |text: &str, count: usize| text.char_indices().nth(count).map_or(text.len(), |(at, _)| at);
    let rest = &text[offset(text, range.start)..];
    &rest[..offset(rest, range.len())]
}

/// Where `index` is among `length` items. A negative one counts from the end.
#[inline]
pub fn position(index: Scalar<'_>, length: usize) -> Option<usize> {
    let index = index.integer()?;
    usize::try_from(if index < 0 { index + length as i128 } else { index }).ok().filter(|at| *at < length)
}

/// The items among `length` that `[from:to]` takes.
#[inline]
pub fn range(from: Scalar<'_>, to: Scalar<'_>, length: usize) -> Range<usize> {
    let clamped = |index: i128| {
        (if index < 0 { index + length as i128 } else { index }).clamp(0, length as i128) as usize
    };
    let start = from.integer().map_or(0, clamped);
    start..to.integer().map_or(length, clamped).max(start)
}
