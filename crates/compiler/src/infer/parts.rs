//! The shapes of items and fields, each made on its first use.

use prompt_core::limits;
use prompt_core::program::types::Type;

use super::{FieldShape, Inference, Shape, Shapes};
use crate::diagnostics::Problem;
use crate::resolve::FieldName;
use crate::source::Span;

impl Inference<'_> {
    fn child(
        &mut self,
        parent: usize,
        span: Span,
        declared: impl FnOnce(&Type) -> Option<Type>,
    ) -> Option<usize> {
        let shape = &mut self.shapes[parent];
        if shape.depth >= limits::NESTING {
            self.report.add(Problem::too_deep(span, "fields and lists"));
            return None;
        }
        if shape.item.is_none() && shape.fields.is_empty() {
            shape.because = Some(span);
        }
        let child = Shape {
            declared: shape.declared.as_ref().and_then(|ty| declared(ty.required())),
            depth: shape.depth + 1,
            ..Shape::default()
        };
        self.shapes.push(child);
        Some(self.shapes.len() - 1)
    }

    pub(super) fn items(&mut self, lists: &[usize], span: Span) -> Shapes {
        let item = |at: &usize| {
            if self.shapes[*at].item.is_none() {
                self.shapes[*at].item = self.child(*at, span, |ty| ty.item().cloned());
            }
            self.shapes[*at].item
        };
        lists.iter().filter_map(item).collect()
    }

    pub(super) fn values(&mut self, maps: &[usize], span: Span) -> Shapes {
        maps.iter().for_each(|at| self.shapes[*at].is_map = true);
        self.items(maps, span)
    }

    /// Shapes for lists that the template computes from `items`.
    pub(super) fn list_of(&mut self, items: Shapes) -> Shapes {
        let first = self.shapes.len();
        self.shapes.extend(items.into_iter().map(|item| Shape { item: Some(item), ..Shape::default() }));
        (first..self.shapes.len()).collect()
    }

    pub(super) fn fields(&mut self, owners: &[usize], name: &FieldName, span: Span) -> Shapes {
        if name.position().is_some() {
            return self.items(owners, span);
        }
        owners.iter().filter_map(|at| self.field(*at, name, span)).collect()
    }

    fn field(&mut self, at: usize, FieldName { name, written, .. }: &FieldName, span: Span) -> Option<usize> {
        if let Some(known) = self.shapes[at].field_shapes.get(name) {
            return Some(*known);
        }
        let field = self.child(at, span, |ty| match ty {
            Type::Struct(named) => {
                named.fields.iter().find(|field| field.name == *name).map(|field| field.ty.clone())
            }
            _ => None,
        })?;
        self.shapes[at].fields.push(FieldShape {
            name: name.clone(),
            written: written.clone(),
            shape: field,
        });
        self.shapes[at].field_shapes.insert(name.to_owned(), field);
        Some(field)
    }
}
