//! Numbers, booleans, text and choices.

use prompt_core::Value;
use prompt_schema::{Json, Kind, Shape, folded};

use super::rules::has_only_bounds_on;
use super::{Fitted, Fitter, Path};
use crate::error::RepairKind;
use crate::scan::tape::{Node, TokenKind};

#[inline]
pub(crate) fn is_null(node: Node<'_>) -> bool {
    node.kind() == TokenKind::Word && matches!(node.text(), "null" | "None" | "NULL" | "Null")
}

fn flag(text: &str) -> Option<bool> {
    [true, false].into_iter().find(|flag| text.eq_ignore_ascii_case(if *flag { "true" } else { "false" }))
}

/// serde_json reads it, so that a float comes out as it does there.
fn number(text: &str) -> Option<serde_json::Number> {
    text.parse()
        .ok()
        .or_else(|| text.strip_prefix('.').and_then(|fraction| format!("0.{fraction}").parse().ok()))
}

#[inline]
fn plain_integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let is_json = matches!(digits.as_bytes(), [b'1'..=b'9', ..]) || text == "0";
    // So few digits cannot overflow.
    if !is_json || digits.len() > 18 {
        return None;
    }
    let add = |number: i64, byte: u8| byte.is_ascii_digit().then(|| number * 10 + i64::from(byte - b'0'));
    digits.bytes().try_fold(0, add).map(|number| i128::from(sign * number))
}

/// A short cut for the commonest values: text, a whole number or a choice that needs no repair.
///
/// The value is handed to `take`, since one that is returned goes through the stack, which stalls the processor.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn exact<'s, T>(
    node: Node<'_>,
    shape: &'s Shape,
    take: impl FnOnce(Fitted<'s>) -> T,
) -> Option<T> {
    Some(match &shape.kind {
        Kind::Integer(int) if node.kind() == TokenKind::Word => {
            let is_allowed = |number: &i128| int.holds(*number) && has_only_bounds_on(shape, *number);
            take(Fitted::Integer(plain_integer(node.text()).filter(is_allowed)?))
        }
        _ if !shape.rules.is_empty() || !node.is_string() => return None,
        Kind::Text => take(Fitted::Text(node.text().to_owned())),
        Kind::Choice(values) => {
            let at = values.iter().position(|value| value.as_str().is_some_and(|text| node.is(text)))?;
            take(Fitted::Choice(at, &values[at]))
        }
        _ => return None,
    })
}

/// The whole number that `text` spells exactly, as `8`, `8.0` and `1e3` do.
fn integer(text: &str) -> Option<i128> {
    if let Some(plain) = plain_integer(text) {
        return Some(plain);
    }
    number(text)?;
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
    let shift = exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
    let scale = 10_i128.checked_pow(shift.unsigned_abs())?;
    if shift >= 0 { digits.checked_mul(scale) } else { (digits % scale == 0).then_some(digits / scale) }
}

impl<'s> Fitter<'s> {
    /// A word that has a meaning whatever the type.
    pub(super) fn literal(&mut self, text: &str, path: &Path<'_>) -> Option<Fitted<'s>> {
        let value = match (flag(text), number(text)) {
            (Some(flag), _) => Fitted::Bool(flag),
            (_, Some(number)) => {
                return number.as_i128().map(Fitted::Integer).or_else(|| number.as_f64().map(Fitted::Float));
            }
            _ if matches!(text, "null" | "None" | "NULL" | "Null") => Fitted::Null,
            _ => return None,
        };
        if !matches!(text, "true" | "false" | "null") {
            self.repair(path, RepairKind::Literal);
        }
        Some(value)
    }

    /// `None` if `node` is not of the kind. That is for the caller to report.
    #[inline]
    pub(super) fn scalar(&mut self, node: Node<'_>, kind: &'s Kind, path: &Path<'_>) -> Option<Fitted<'s>> {
        let (text, is_quoted) = (node.text(), node.is_string());
        if node.is_container() {
            return None;
        }
        let (value, is_converted) = match kind {
            Kind::Text if is_quoted => (Fitted::Text(text.to_owned()), false),
            Kind::Text => (number(text).map(|_| Fitted::Text(text.to_owned()))?, true),
            Kind::Integer(int) => {
                // Much of the world writes a thousand as "1.000".
                let is_unclear =
                    is_quoted && text.trim().split_once('.').is_some_and(|(_, fraction)| fraction.len() == 3);
                let value = integer(if is_quoted { text.trim() } else { text })
                    .filter(|value| int.holds(*value) && !is_unclear)?;
                (
                    Fitted::Integer(value),
                    is_quoted || text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')),
                )
            }
            Kind::Number { is_single } => {
                let value = number(text.trim())?
                    .as_f64()
                    .filter(|value| !is_single || (*value as f32).is_finite())?;
                (Fitted::Float(value), is_quoted || text.starts_with('.'))
            }
            Kind::Bool if is_quoted => (Fitted::Bool(flag(text.trim())?), true),
            Kind::Bool => return flag(text).and_then(|_| self.literal(text, path)),
            Kind::Null if is_null(node) => return self.literal(text, path),
            Kind::Choice(values) => {
                let (at, repair) = choice(values, text, is_quoted)?;
                repair.into_iter().for_each(|kind| self.repair(path, kind));
                return Some(Fitted::Choice(at, &values[at]));
            }
            _ => return None,
        };
        if is_converted {
            self.repair(path, RepairKind::Converted);
        }
        Some(value)
    }
}

/// The position of the value that `text` spells, and the repair that this takes.
pub(super) fn choice(values: &[Json], text: &str, is_quoted: bool) -> Option<(usize, Option<RepairKind>)> {
    let as_text = values.iter().position(|value| value.as_str() == Some(text));
    if is_quoted && as_text.is_some() {
        return as_text.map(|at| (at, None));
    }
    let as_literal = values.iter().position(|value| match value {
        Value::Bool(own) => flag(text) == Some(*own),
        Value::Int(own) => integer(text) == Some(*own),
        Value::F64(own) => number(text).is_some() && text.parse() == Ok(*own),
        _ => false,
    });
    let in_another_case = || {
        let text = folded(text);
        let mut alike =
            (0..values.len()).filter(|at| values[*at].as_str().is_some_and(|value| folded(value) == text));
        alike.next().filter(|_| alike.next().is_none())
    };
    as_literal
        .map(|at| (at, is_quoted.then_some(RepairKind::Converted)))
        .or_else(|| as_text.map(|at| (at, Some(RepairKind::Unquoted))))
        .or_else(|| in_another_case().map(|at| (at, Some(RepairKind::Case))))
}
