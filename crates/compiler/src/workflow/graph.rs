//! The order in which a workflow's steps run.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use prompt_core::program::workflow::Step;

use super::Draft;
use crate::diagnostics::Code;
use crate::diagnostics::{Help, Problem, Report};
use crate::source::Span;

/// For each step, the steps that it waits for and the place that says so.
type Edges = Vec<Vec<(usize, Span)>>;

/// The steps in running order. The first `injected` of them come before all others.
pub(super) fn order(
    drafts: Vec<Draft>,
    positions: &HashMap<String, usize>,
    injected: usize,
    report: &mut Report,
) -> Vec<Step> {
    let mut edges: Edges = vec![Vec::new(); drafts.len()];
    for (at, draft) in drafts.iter().enumerate() {
        for (dep, span) in &draft.deps {
            match positions.get(dep) {
                Some(position) => edges[at].push((*position, *span)),
                None => {
                    let help =
                        report.hint(dep, drafts[injected..].iter().map(|draft| draft.step.id.as_str()));
                    report.raise(Code::UnknownStep, *span, format!("there is no step `{dep}`"), help);
                }
            }
        }
        if injected > 0 && at >= injected && draft.deps.is_empty() {
            edges[at].push((injected - 1, draft.span));
        }
    }
    let declared = sorted(&edges);
    let uses = captures_used(&drafts, report);
    if declared.len() == drafts.len() {
        wait_for_captures(&drafts, &uses, &declared, &mut edges, report);
    }
    let order = sorted(&edges);
    if order.len() < drafts.len() {
        report_cycles(&drafts, &edges, &order, report);
        return drafts.into_iter().map(|draft| draft.step).collect();
    }
    let mut rank = vec![0; drafts.len()];
    order.iter().enumerate().for_each(|(position, at)| rank[*at] = position);
    let mut steps: Vec<(usize, Step)> =
        rank.iter().copied().zip(drafts.into_iter().map(|draft| draft.step)).collect();
    for ((_, step), deps) in steps.iter_mut().zip(edges) {
        step.deps = deps.into_iter().map(|(dep, _)| rank[dep]).collect();
        step.deps.sort_unstable();
        step.deps.dedup();
    }
    steps.sort_unstable_by_key(|(position, _)| *position);
    steps.into_iter().map(|(_, step)| step).collect()
}

/// Always the first step in file order whose deps are done. Steps in or behind a cycle are left out.
fn sorted(edges: &Edges) -> Vec<usize> {
    let mut waiting: Vec<usize> = edges.iter().map(Vec::len).collect();
    let mut followers: Vec<Vec<usize>> = vec![Vec::new(); edges.len()];
    for (at, deps) in edges.iter().enumerate() {
        deps.iter().for_each(|(dep, _)| followers[*dep].push(at));
    }
    let mut ready: BinaryHeap<Reverse<usize>> =
        (0..edges.len()).filter(|at| waiting[*at] == 0).map(Reverse).collect();
    let mut order = Vec::new();
    while let Some(Reverse(at)) = ready.pop() {
        order.push(at);
        for follower in &followers[at] {
            waiting[*follower] -= 1;
            if waiting[*follower] == 0 {
                ready.push(Reverse(*follower));
            }
        }
    }
    order
}

/// A placeholder that reads a capture.
struct Use<'d> {
    step: usize,
    name: &'d str,
    span: Span,
}

fn producers(drafts: &[Draft]) -> HashMap<&str, Vec<usize>> {
    let mut producers: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, draft) in drafts.iter().enumerate() {
        draft.step.capture_as.iter().for_each(|name| producers.entry(name).or_default().push(at));
    }
    producers
}

fn captures_used<'d>(drafts: &'d [Draft], report: &mut Report) -> Vec<Use<'d>> {
    let producers = producers(drafts);
    let known = ["params", "workflow"]
        .into_iter()
        .chain(drafts.iter().filter_map(|draft| draft.step.capture_as.as_deref()));
    let (mut uses, mut reported) = (Vec::new(), HashSet::new());
    for (step, draft) in drafts.iter().enumerate() {
        for reference in &draft.references {
            match reference.path[0].as_str() {
                "workflow" if reference.path.len() > 1 => report.raise(
                    Code::TypeMismatch,
                    reference.span,
                    "`workflow` is the workflow's id, which has no fields",
                    "write `{{ workflow }}`",
                ),
                "params" | "workflow" => {}
                name if producers.contains_key(name) => uses.push(Use { step, name, span: reference.span }),
                name if reported.insert(name) => {
                    let help = match report.closest(name, known.clone()) {
                        Some(near) => Help::near(name, near),
                        None => format!("give a step `capture_as: {name}`, or write `params.{name}`").into(),
                    };
                    report.raise(
                        Code::UndeclaredVariable,
                        reference.span,
                        format!("no step captures `{name}`"),
                        help,
                    );
                }
                _ => {}
            }
        }
    }
    uses
}

/// Makes each step wait for the captures that it uses, and reports those that `deps` left out.
fn wait_for_captures(
    drafts: &[Draft],
    uses: &[Use<'_>],
    order: &[usize],
    edges: &mut Edges,
    report: &mut Report,
) {
    let producers = producers(drafts);
    let mut indirect: Vec<&Use<'_>> = uses.iter().collect();
    indirect.retain(|each| {
        !edges[each.step]
            .iter()
            .take(8)
            .any(|(dep, _)| drafts[*dep].step.capture_as.as_deref() == Some(each.name))
    });
    indirect.sort_by_key(|each| each.name);
    let by_name: Vec<&[&Use<'_>]> = indirect.chunk_by(|a, b| a.name == b.name).collect();
    let mut unmet: Vec<&Use<'_>> = Vec::new();
    // One bit a capture, so that a pass over the graph settles 128 of them.
    for batch in by_name.chunks(u128::BITS as usize) {
        let (mut own, mut inherited) = (vec![0_u128; drafts.len()], vec![0_u128; drafts.len()]);
        for (bit, group) in batch.iter().enumerate() {
            producers[group[0].name].iter().for_each(|at| own[*at] |= 1 << bit);
        }
        for at in order {
            inherited[*at] = edges[*at].iter().fold(0, |bits, (dep, _)| bits | own[*dep] | inherited[*dep]);
        }
        for (bit, group) in batch.iter().enumerate() {
            unmet.extend(group.iter().filter(|each| inherited[each.step] & 1 << bit == 0));
        }
    }
    for each in unmet {
        let candidates = &producers[each.name];
        let earlier = candidates[..candidates.partition_point(|at| *at < each.step)].last();
        let producer = *earlier.or(candidates.iter().find(|at| **at != each.step)).unwrap_or(&each.step);
        edges[each.step].push((producer, each.span));
        if producer != each.step {
            let (user, source) = (&drafts[each.step].step.id, &drafts[producer].step.id);
            let message =
                format!("`{user}` uses `{}` but does not depend on `{source}`, which captures it", each.name);
            let problem = Problem::new(
                Code::MissingDependency,
                each.span,
                message,
                format!("add `{source}` to its `deps`; it waits for that step all the same"),
            );
            report.add(problem.see(drafts[producer].span, "the capturing step"));
        }
    }
}

fn report_cycles(drafts: &[Draft], edges: &Edges, order: &[usize], report: &mut Report) {
    let mut stuck = vec![true; drafts.len()];
    order.iter().for_each(|at| stuck[*at] = false);
    let mut visited = vec![false; drafts.len()];
    for start in (0..drafts.len()).filter(|at| stuck[*at]) {
        // A stuck step always waits for another, so following them must come round.
        let (mut path, mut at): (Vec<(usize, Span)>, usize) = (Vec::new(), start);
        while !std::mem::replace(&mut visited[at], true) {
            let Some((dep, span)) = edges[at].iter().find(|(dep, _)| stuck[*dep]) else { break };
            path.push((at, *span));
            at = *dep;
        }
        if let Some(from) = path.iter().position(|(step, _)| *step == at) {
            let ids: Vec<&str> = path[from..]
                .iter()
                .map(|(step, _)| *step)
                .chain([at])
                .map(|step| drafts[step].step.id.as_str())
                .collect();
            let message = format!("these steps wait for one another: {}", ids.join(" -> "));
            let problem = Problem::new(
                Code::DependencyCycle,
                path[from].1,
                message,
                "remove one of the `deps`, or a use of a later step's capture",
            );
            report
                .add(problem.see_if(path[from + 1..].last().map(|(_, span)| *span), "the cycle closes here"));
        }
    }
}
