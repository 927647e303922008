//! Which references lead back to themselves.

use std::collections::{HashMap, HashSet};

use super::embed::Target;

/// The targets that lie on a cycle of `graph`, which maps each to those that it refers to.
///
/// This is Kosaraju's algorithm. Walking the reversed graph, latest finished first, reaches exactly
/// one group of targets that all lead to one another at a time.
pub(super) fn on_cycles(graph: &HashMap<Target, Vec<Target>>) -> HashSet<Target> {
    let mut referrers: HashMap<&Target, Vec<&Target>> = HashMap::new();
    for (from, targets) in graph {
        for target in targets {
            referrers.entry(target).or_default().push(from);
        }
    }
    let (mut placed, mut cyclic) = (HashSet::new(), HashSet::new());
    for start in finishing_order(graph).into_iter().rev() {
        let mut group: Vec<&Target> = Vec::from_iter(placed.insert(start).then_some(start));
        let mut next = 0;
        while let Some(target) = group.get(next) {
            let found = referrers.get(target).into_iter().flatten().filter(|from| placed.insert(**from));
            group.extend(found.copied().collect::<Vec<_>>());
            next += 1;
        }
        if group.len() > 1 || graph.get(start).is_some_and(|targets| targets.contains(start)) {
            cyclic.extend(group.into_iter().cloned());
        }
    }
    cyclic
}

/// The order in which a depth-first walk leaves each target.
fn finishing_order(graph: &HashMap<Target, Vec<Target>>) -> Vec<&Target> {
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    let mut pending: Vec<(&Target, bool)> = graph.keys().map(|target| (target, false)).collect();
    while let Some((target, is_finished)) = pending.pop() {
        if is_finished {
            order.push(target);
        } else if seen.insert(target) {
            pending.push((target, true));
            pending.extend(graph.get(target).into_iter().flatten().map(|next| (next, false)));
        }
    }
    order
}
