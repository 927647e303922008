//! Parts of lists and maps, and lists that are made from others. No item is ever copied.

use prompt_core::program::Expr;
use prompt_core::program::types::Type;

use super::function::Function;
use super::operand::{ELEMENT, Element, Operand};

impl Function<'_> {
    pub fn index(&mut self, of: &Expr, key: &Expr) -> Operand {
        let (whole, key) = (self.operand(of), self.operand(key).scalar());
        let Element { item, key: own_key } = whole.element().at("found");
        let found = match own_key {
            Some(own) => format!(
                "{}.iter().find(|found| {}.compare(__p::Comparison::Eq, {key}))",
                whole.slice(),
                own.scalar()
            ),
            None => format!("__p::item({}, {key})", whole.slice()),
        };
        if item.is_scalar() {
            return Operand::of_scalar(format!(
                "{found}.map_or(__p::Scalar::None, |found| {})",
                item.scalar()
            ));
        }
        Operand { code: format!("{found}.and_then(|found| {})", item.option()), optional: true, ..item }
    }

    pub fn slice(&mut self, of: &Expr, from: &Expr, to: &Expr) -> Operand {
        let (whole, from, to) = (self.operand(of), self.operand(from).scalar(), self.operand(to).scalar());
        let name = self.temporary(format_args!("__p::slice({}, {from}, {to})", whole.slice()));
        match whole.ty() {
            Some(list @ Type::List(_)) => Operand::stored(name, list),
            _ => Operand::of_elements(&name, whole.element()),
        }
    }

    pub fn reverse(&mut self, of: &Expr) -> Operand {
        let whole = self.operand(of);
        self.references(&whole, &format!("{}.iter().rev()", whole.slice()))
    }

    pub fn select(&mut self, of: &Expr, test: &Expr) -> Operand {
        let (whole, name) = (self.operand(of), self.fresh("candidate"));
        self.loops.push(whole.element().at(&name));
        let test = self.test(test);
        self.loops.pop();
        self.references(&whole, &format!("{}.iter().filter(|&{name}| {test})", whole.slice()))
    }

    /// `each` only reads a part of an item, so this changes how the elements are read, and not the slice.
    pub fn project(&mut self, of: &Expr, each: &Expr) -> Operand {
        let whole = self.operand(of);
        self.loops.push(whole.element());
        let item = self.operand(each);
        self.loops.pop();
        Operand::of_elements(&whole.slice(), Element { item, key: None })
    }

    /// The list of the elements of `whole` that `iterator` refers to.
    fn references(&mut self, whole: &Operand, iterator: &str) -> Operand {
        let name = self.temporary(format_args!("{iterator}.collect::<__p::Vec<_>>()"));
        Operand::of_elements(&name, whole.element().at(&format!("(*{ELEMENT})")))
    }
}
