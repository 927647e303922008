//! Constants as Rust.

use prompt_core::Value;
use prompt_core::program::types::Type;

use crate::naming::variant_name;

/// `value` as Rust. With a type, that is the type of the result; without, numbers keep their full width.
pub(super) fn literal(value: &Value<'_>, ty: Option<&Type>) -> String {
    let float = |number: f64, digits: String, name: &str| match number {
        _ if number.is_nan() => format!("{name}::NAN"),
        f64::INFINITY => format!("{name}::INFINITY"),
        f64::NEG_INFINITY => format!("{name}::NEG_INFINITY"),
        _ => format!("({digits}{name})"),
    };
    match (value, ty) {
        (Value::Text(text), Some(Type::Enum(named))) => format!("{}::{}", named.name, variant_name(text)),
        (Value::Text(text), Some(Type::Display)) => format!("(&{text:?} as &dyn __p::Displayable)"),
        (Value::Text(text), _) => format!("{text:?}"),
        (Value::Int(number), Some(Type::Int(int))) => format!("({number}{})", int.name()),
        (Value::Int(number), _) => format!("({number}i128)"),
        (Value::U128(number), _) => format!("{number}u128"),
        (Value::F32(number), _) => float((*number).into(), format!("{number:?}"), "f32"),
        (Value::F64(number), _) => float(*number, format!("{number:?}"), "f64"),
        // A `String` cannot be a constant.
        (Value::List(items), Some(Type::List(item))) if **item == Type::String && !items.is_empty() => {
            format!(
                "{{ static LIST: __p::LazyLock<[__p::String; {}]> = __p::LazyLock::new(|| [{}].map(__p::String::from)); &LIST[..] }}",
                items.len(),
                items.iter().map(|each| literal(each, None)).collect::<Vec<String>>().join(", ")
            )
        }
        (Value::List(items), _) => {
            let item = if let Some(Type::List(item)) = ty { Some(&**item) } else { None };
            let items: Vec<String> = items.iter().map(|each| literal(each, item)).collect();
            let untyped_and_empty = items.is_empty() && item.is_none();
            format!("(&[{}] as &[{}])", items.join(", "), if untyped_and_empty { "&str" } else { "_" })
        }
        _ => value.to_json(),
    }
}
