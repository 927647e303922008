//! Chooses each type from the evidence.

use std::sync::Arc;

use prompt_core::program::types::{Field, IntType, StructType, Type};

use super::{Inference, Pair, Relation, Shape};
use crate::source::Span;

impl Inference<'_> {
    pub(super) fn solve(&mut self) {
        self.share_between_compared();
        if self.make_ordered_numeric() {
            self.share_between_compared();
        }
    }

    pub(super) fn suggest(&mut self, at: usize, ty: Option<Type>, span: Span) {
        let shape = &mut self.shapes[at];
        if ty.is_some()
            && (shape.scalar.is_none()
                || (ty == Some(Type::F64) && matches!(shape.scalar, Some(Type::Int(_)))))
        {
            (shape.scalar, shape.because) = (ty, Some(span));
        }
    }

    /// Gives a number's or a boolean's type to what it is compared with.
    fn share_between_compared(&mut self) {
        let mut peers: Vec<Vec<usize>> = vec![Vec::new(); self.shapes.len()];
        for &Pair { left, right, relation } in &self.pairs {
            if let Some(right) = if relation == Relation::Contained {
                self.shapes[right].item.filter(|_| !self.shapes[right].is_map)
            } else {
                Some(right)
            } {
                peers[left].push(right);
                peers[right].push(left);
            }
        }
        let known =
            |shape: &Shape| shape.declared.as_ref().or(shape.scalar.as_ref()).map(|ty| ty.required().clone());
        let mut pending: Vec<usize> = (0..peers.len()).collect();
        while let Some(at) = pending.pop() {
            let Some(ty) = known(&self.shapes[at]).filter(|ty| ty.is_number() || *ty == Type::Bool) else {
                continue;
            };
            for &peer in &peers[at] {
                if known(&self.shapes[peer]).is_none() {
                    self.shapes[peer].scalar = Some(ty.clone());
                    pending.push(peer);
                }
            }
        }
    }

    /// As text, `round < limit` would find "10" less than "9", so two untyped sides are numbers.
    /// Returns whether there were any.
    fn make_ordered_numeric(&mut self) -> bool {
        let mut changed = false;
        for Pair { left, right, relation } in self.pairs.clone() {
            let is_open = |at: usize| self.shapes[at].declared.is_none() && self.shapes[at].scalar.is_none();
            if let Relation::Ordered(span) = relation
                && is_open(left)
                && is_open(right)
            {
                self.suggest(left, Some(Type::Int(IntType::I64)), span);
                changed = true;
            }
        }
        changed
    }

    pub(super) fn is_tested_text(&self, at: usize) -> bool {
        let shape = &self.shapes[at];
        match shape.item {
            _ if shape.declared.is_some() => false,
            Some(item) => self.is_tested_text(item),
            None => shape.tested && shape.fields.is_empty() && *self.ty(at).required() == Type::Str,
        }
    }

    pub(super) fn ty(&self, at: usize) -> Type {
        let shape = &self.shapes[at];
        if let Some(declared) = &shape.declared {
            return declared.clone();
        }
        // Shapes are numbered by first use. Handlebars reads a list's `length` as a field.
        let is_list = shape.item.filter(|item| {
            shape.is_map || shape.fields.iter().all(|field| field.name == "length" || field.shape > *item)
        });
        let scalar = shape.scalar.as_ref().or(shape.of_default.as_ref().filter(|_| shape.tested));
        let ty = match (is_list, scalar) {
            (Some(item), _) if shape.is_map => Type::Map(Box::new(self.ty(item))),
            (Some(item), _) => Type::List(Box::new(self.ty(item))),
            _ if !shape.fields.is_empty() => {
                let fields = shape
                    .fields
                    .iter()
                    .map(|field| Field {
                        is_tested_text: self.is_tested_text(field.shape),
                        ..Field::new(field.name.clone(), self.ty(field.shape)).spelt(&field.written)
                    })
                    .collect();
                let ty = Type::Struct(Arc::new(StructType { name: String::new(), shared: false, fields }));
                if shape.tested { ty.optional() } else { ty }
            }
            (_, Some(scalar)) => scalar.clone(),
            _ if shape.tested && !shape.valued => Type::Bool,
            _ => Type::Str,
        };
        if shape.optional { ty.optional() } else { ty }
    }
}
