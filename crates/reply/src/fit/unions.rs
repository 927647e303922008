//! Which arm of a union a value is.

use prompt_schema::{Field, Id, Kind, Schema, Tag, Union, folded};

use super::{Attempt, Fitted, Fitter, Path, scalars};
use crate::error::{RepairKind, excerpt};
use crate::scan::tape::{Node, TokenKind};

impl<'s> Fitter<'s> {
    /// An arm that takes the value as it stands comes before one that converts it, and that before one
    /// that drops a key. Two arms that do equally well, and differ, are two readings.
    pub(super) fn union(
        &mut self,
        node: Node<'_>,
        union: &'s Union,
        id: Id,
        path: &Path<'_>,
    ) -> Option<Fitted<'s>> {
        if let Some(tag) = union.tag.as_ref().filter(|_| node.kind() == TokenKind::Object) {
            let arm = self.named_arm(node, tag, path)?;
            return Some(Fitted::Arm(arm, Box::new(self.fit(node, union.arms[arm], path)?)));
        }
        let schema = self.schema;
        let mut possible: Vec<usize> =
            (0..union.arms.len()).filter(|arm| may_fit(schema, node, union.arms[*arm])).collect();
        if possible.is_empty() {
            // They all fail, and the nearest says why.
            possible.extend(0..union.arms.len());
        }
        let mut tried: Vec<(usize, Attempt<'s>)> = Vec::new();
        for arm in possible {
            let attempt = self.attempt(|fitter| fitter.fit(node, union.arms[arm], path));
            let is_final = attempt.value.is_some() && attempt.repairs.is_empty() && !union.is_exclusive;
            tried.push((arm, attempt));
            if is_final {
                break;
            }
        }
        self.best_of(tried, node, union, id, path)
    }

    /// The arm that the object `node` names with its tag.
    fn named_arm(&mut self, node: Node<'_>, tag: &Tag, path: &Path<'_>) -> Option<usize> {
        let given = node.get(&tag.key).or_else(|| {
            node.entries().find(|(key, _)| folded(key.text()) == folded(&tag.key)).map(|(_, value)| value)
        });
        let Some(arm) = given.and_then(|given| Self::tagged_arm(tag, given.text())) else {
            let values = tag.values.iter().map(|value| excerpt(value)).collect::<Vec<String>>().join(" or ");
            let message = given.map_or(format!("missing; expected {values}"), |given| {
                format!("expected {values}, found {}", super::found(given))
            });
            return self.fail(&Path::Key(path, &tag.key), message);
        };
        Some(arm)
    }

    /// Chooses among the arms that were `tried`. It is apart from `union`, whose frame is on the stack at every level.
    #[inline(never)]
    fn best_of(
        &mut self,
        tried: Vec<(usize, Attempt<'s>)>,
        node: Node<'_>,
        union: &Union,
        id: Id,
        path: &Path<'_>,
    ) -> Option<Fitted<'s>> {
        let schema = self.schema;
        let best = tried.iter().map(|(_, attempt)| Loss::of(attempt)).min()?;
        let (mut equal, worse): (Vec<_>, Vec<_>) =
            tried.into_iter().partition(|(_, attempt)| Loss::of(attempt) == best);
        if best == Loss::Unfit {
            // An arm with a problem inside the value is nearer than one of another kind.
            let here = path.spelt();
            let inside = equal.into_iter().map(|(_, attempt)| attempt).filter(|attempt| {
                attempt.problems.iter().all(|problem| problem.path != here || !problem.is_mismatch)
            });
            return match inside.min_by_key(|attempt| attempt.problems.len()) {
                Some(nearest) => self.keep(nearest),
                None => self.mismatch(node, id, path),
            };
        }
        let (arm, chosen) = equal.remove(0);
        let is_same = |other: &Attempt<'s>| {
            chosen.value.as_ref().zip(other.value.as_ref()).is_some_and(|(ours, theirs)| ours.is_same(theirs))
        };
        if equal.iter().any(|(_, other)| (union.is_exclusive && best == Loss::None) || !is_same(other)) {
            return self.fail(path, "this fits more than one of the alternatives; give the keys of just one");
        }
        // A key that this arm drops may be why another failed, and so what the model meant.
        let is_meant = |other: &usize| {
            node.entries().any(|(key, value)| {
                !super::is_null(value)
                    && has_key(schema, union.arms[*other], key)
                    && !has_key(schema, union.arms[arm], key)
            })
        };
        if let Some((_, meant)) = worse
            .into_iter()
            .find(|(other, attempt)| best == Loss::Dropped && attempt.value.is_none() && is_meant(other))
        {
            return self.keep(meant);
        }
        Some(Fitted::Arm(arm, Box::new(self.keep(chosen)?)))
    }

    /// The arm whose tag is `text`, in that case or in another.
    pub fn tagged_arm(tag: &Tag, text: &str) -> Option<usize> {
        tag.values.iter().position(|value| value == text).or_else(|| {
            let mut alike = (0..tag.values.len()).filter(|arm| folded(&tag.values[*arm]) == folded(text));
            alike.next().filter(|_| alike.next().is_none())
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    None,
    Converted,
    Dropped,
    Unfit,
}

impl Loss {
    fn of(attempt: &Attempt<'_>) -> Self {
        let of_repair =
            |kind: RepairKind| if kind == RepairKind::UnknownKey { Self::Dropped } else { Self::Converted };
        attempt.value.as_ref().map_or(Self::Unfit, |_| {
            attempt.repairs.iter().map(|repair| of_repair(repair.kind)).max().unwrap_or(Self::None)
        })
    }
}

fn has_key(schema: &Schema, id: Id, key: Node<'_>) -> bool {
    matches!(&schema[id].kind, Kind::Struct(shape) if shape.position(key.text()).is_some())
}

/// Whether `node` has no wrong constant for the shape `id`, and not only keys of other shapes. This
/// looks no deeper, which keeps a recursive union from trying every arm at every level.
fn may_fit(schema: &Schema, node: Node<'_>, id: Id) -> bool {
    let Kind::Struct(shape) = &schema[id].kind else { return true };
    let allows = |field: &Field| match (&schema[field.shape].kind, node.get(&field.key)) {
        (Kind::Choice(values), Some(given)) if values.len() == 1 && field.is_required => {
            scalars::choice(values, given.text(), given.is_string()).is_some()
        }
        _ => true,
    };
    let is_related = node.entries().next().is_none()
        || shape.extra.is_some()
        || shape.fields.is_empty()
        || node.entries().any(|(key, _)| has_key(schema, id, key));
    is_related && shape.fields.iter().all(allows)
}
