//! Structs and maps.

use std::collections::HashMap;

use prompt_schema::{ENTRY_KEY, ENTRY_VALUE, Field, Id, JSON_KEY, Kind, Struct};

use super::likeness::Likeness;
use super::{Fitted, Fitter, Path, expected, is_null};
use crate::error::RepairKind;
use crate::scan::tape::{Node, TokenKind};

impl<'s> Fitter<'s> {
    #[inline(never)]
    pub(super) fn structure(
        &mut self,
        node: Node<'_>,
        shape: &'s Struct,
        path: &Path<'_>,
    ) -> Option<Fitted<'s>> {
        // While the keys come in order, as they nearly always do, each value is pushed in its turn.
        let mut values: Vec<Fitted<'s>> =
            Vec::with_capacity(shape.fields.len() + usize::from(shape.extra.is_some()));
        let (mut entries, mut is_whole) = (node.entries(), true);
        let mut next = entries.next();
        for field in &shape.fields {
            let Some((_, value)) = next.filter(|(key, _)| key.is(&field.key)) else { break };
            if self.exact(value, field.shape, |exact| values.push(exact)).is_none() {
                let fitted = self.field(value, field, path);
                is_whole &= fitted.is_some();
                values.push(fitted.unwrap_or(Fitted::Absent));
            }
            next = entries.next();
        }
        if values.len() < shape.fields.len() || next.is_some() || shape.extra.is_some() {
            is_whole &= self.remaining(next.into_iter().chain(entries), shape, &mut values, path).is_some();
        }
        is_whole.then_some(Fitted::Struct(shape, values.into()))
    }

    fn field(&mut self, node: Node<'_>, field: &'s Field, path: &Path<'_>) -> Option<Fitted<'s>> {
        // Strict APIs have the model write null for an optional that it leaves out.
        if !field.is_required
            && is_null(node)
            && !matches!(self.schema[field.shape].kind, Kind::Nullable(_) | Kind::Null)
        {
            return Some(Fitted::Absent);
        }
        self.fit(node, field.shape, &Path::Key(path, &field.key))
    }

    /// Adds `entries`, in whatever order and case, to the `values` of the first fields.
    #[inline(never)]
    fn remaining<'t>(
        &mut self,
        entries: impl Iterator<Item = (Node<'t>, Node<'t>)>,
        shape: &'s Struct,
        values: &mut Vec<Fitted<'s>>,
        path: &Path<'_>,
    ) -> Option<()> {
        let mut is_given: Vec<bool> = (0..shape.fields.len()).map(|at| at < values.len()).collect();
        values.resize(shape.fields.len(), Fitted::Absent);
        let (mut others, mut is_whole) = (Vec::new(), true);
        for (key, node) in entries {
            // Where other keys are kept, one in another case is such a key, unless a field would then be missing.
            let is_field = |at: &usize| {
                shape.extra.is_none()
                    || *shape.fields[*at].key == *key.text()
                    || (shape.fields[*at].is_required && !is_given[*at])
            };
            let Some(at) = shape.position(key.text()).filter(is_field) else {
                others.push((key, node));
                continue;
            };
            let (field, place) = (&shape.fields[at], Path::Key(path, key.text()));
            if *field.key != *key.text() {
                self.repair(&place, RepairKind::Case);
            }
            match (self.field(node, field, path), std::mem::replace(&mut is_given[at], true)) {
                (Some(value), false) => values[at] = value,
                (Some(value), true) => is_whole &= self.repeated(&values[at], &value, &place).is_some(),
                (None, _) => is_whole = false,
            }
        }
        for (field, _) in
            shape.fields.iter().zip(&is_given).filter(|(field, is_given)| field.is_required && !**is_given)
        {
            is_whole = false;
            self.fail::<()>(
                &Path::Key(path, &field.key),
                format!("missing; expected {}", expected(self.schema, field.shape)),
            );
        }
        if let Some(extra) = shape.extra {
            values.push(
                self.entries(others.into_iter(), path, |fitter, node, path| fitter.fit(node, extra, path))?,
            );
        } else if is_whole && !others.is_empty() && !shape.fields.is_empty() && !is_given.contains(&true) {
            // Were they all dropped, `{"error": "…"}` would pass for an answer with no optionals.
            return self.fail(
                path,
                format!(
                    "no key is known; expected {}",
                    prompt_core::names::listed(shape.fields.iter().map(|field| &*field.key))
                ),
            );
        } else if !others.is_empty() {
            let absent = shape.fields.iter().zip(&is_given).filter(|(_, is_given)| !**is_given);
            let likeness = Likeness::of(self.schema, absent.map(|(field, _)| field));
            for (key, value) in others {
                self.whole_key(key, path)?;
                if let Some(advice) = Self::misplaced(key, value, shape, &likeness) {
                    return self.fail(&Path::Key(path, key.text()), format!("unknown key; {advice}"));
                }
                self.repair(&Path::Key(path, key.text()), RepairKind::UnknownKey);
            }
        }
        is_whole.then_some(())
    }

    /// What to tell the model, if an unknown key holds a part of the answer, which dropping it would lose.
    fn misplaced(key: Node<'_>, value: Node<'_>, shape: &Struct, absent: &Likeness<'_>) -> Option<String> {
        let holds_fields = |object: Node<'_>| {
            2 * object.entries().filter(|(inner, _)| shape.position(inner.text()).is_some()).count()
                > object.entries().count()
        };
        if holds_fields(value) || (value.kind() == TokenKind::List && value.children().any(holds_fields)) {
            return Some("give what it holds beside the other keys, and once".to_owned());
        }
        absent.advice(key.text()).filter(|_| !is_null(value))
    }

    fn whole_key(&mut self, key: Node<'_>, path: &Path<'_>) -> Option<()> {
        match key.kind() {
            TokenKind::Unclear => self.unclear(path),
            TokenKind::Word if matches!(key.text(), "..." | "…") => {
                self.fail(path, "`...` stands for what was left out; write it all")
            }
            _ => Some(()),
        }
    }

    fn repeated(&mut self, first: &Fitted<'s>, second: &Fitted<'s>, path: &Path<'_>) -> Option<()> {
        if !first.is_same(second) {
            return self.fail(path, "given twice, with different values");
        }
        self.repair(path, RepairKind::RepeatedKey);
        Some(())
    }

    /// A map of `entries`, whose values `fit` reads.
    pub(super) fn entries<'t>(
        &mut self,
        entries: impl Iterator<Item = (Node<'t>, Node<'t>)>,
        path: &Path<'_>,
        mut fit: impl FnMut(&mut Self, Node<'t>, &Path<'_>) -> Option<Fitted<'s>>,
    ) -> Option<Fitted<'s>> {
        let (mut map, mut positions, mut is_whole) =
            (Vec::<(String, Fitted<'s>)>::new(), HashMap::new(), true);
        for (key, node) in entries {
            self.whole_key(key, path)?;
            let place = Path::Key(path, key.text());
            let Some(value) = fit(self, node, &place) else {
                is_whole = false;
                continue;
            };
            match map.get(*positions.entry(key.text()).or_insert(map.len())) {
                Some((_, first)) => is_whole &= self.repeated(first, &value, &place).is_some(),
                None => map.push((key.text().to_owned(), value)),
            }
        }
        is_whole.then_some(Fitted::Map(map))
    }

    /// An object, or one of the forms in which a strict API carries a map.
    pub(super) fn map(&mut self, node: Node<'_>, id: Id, value: Id, path: &Path<'_>) -> Option<Fitted<'s>> {
        let fit = |fitter: &mut Self, node: Node<'_>, path: &Path<'_>| fitter.fit(node, value, path);
        if let Some(text) =
            node.only(JSON_KEY).filter(|text| text.is_string() && self.schema.is_free_object(id))
        {
            return self.inside_string(text, path, |fitter, node| fitter.of_kind(node, id, path));
        }
        if node.kind() == TokenKind::Object {
            return self.entries(node.entries(), path, fit);
        }
        let pairs = node.children().map(|item| {
            let key = item.get(ENTRY_KEY).filter(|key| key.is_string() && item.entries().count() == 2);
            key.zip(item.get(ENTRY_VALUE))
        });
        match pairs.collect::<Option<Vec<_>>>() {
            Some(pairs) => {
                self.repair(path, RepairKind::Converted);
                self.entries(pairs.into_iter(), path, fit)
            }
            None => self.mismatch(node, id, path),
        }
    }
}
