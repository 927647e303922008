//! A workflow, or a registry's transitions, laid out for the page to draw.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use prompt_core::{Value, object};

use super::watch::Watched;
use crate::graph::Diagram;
use crate::output::Outcome;

type Json = Value<'static>;

/// The id under which the page lists a registry's transitions.
pub const TRANSITIONS: &str = "transitions";
/// Steps and arrows. A layout of more takes too long, and cannot be read.
const MOST_PARTS: usize = 600;
const MARGIN: f64 = 24.0;

/// In the page's fixed-width font, where a character outside ASCII may be twice as wide.
fn width(text: &str) -> f64 {
    text.chars().map(|c| if c.is_ascii() { 8.0 } else { 16.0 }).sum()
}

pub fn drawing(watched: &Watched, id: &str) -> Outcome<Json> {
    let set = &watched.set.compiled;
    let workflow = set.library.workflows.iter().find(|workflow| workflow.id == id);
    let Diagram { steps, arrows } =
        workflow.map_or_else(|| Diagram::of_transitions(&set.transitions), Diagram::of_workflow);
    if steps.is_empty() || steps.len() + arrows.len() > MOST_PARTS {
        return Err(format!(
            "only 1 to {MOST_PARTS} steps and arrows can be drawn here; use `promptc graph`"
        )
        .into());
    }
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    for (at, step) in steps.iter().enumerate() {
        let width = width(&step.name).max(width(&step.call)) + MARGIN;
        graph.set_node(at.to_string(), Some(NodeLabel { width, height: 48.0, ..NodeLabel::default() }));
    }
    for (at, arrow) in arrows.iter().enumerate() {
        let label = EdgeLabel {
            width: width(&arrow.label),
            height: 14.0,
            labelpos: LabelPos::Center,
            ..EdgeLabel::default()
        };
        graph.set_edge(arrow.from.to_string(), arrow.to.to_string(), Some(label), Some(&at.to_string()));
    }
    dagre::layout(
        &mut graph,
        Some(LayoutOptions { marginx: MARGIN, marginy: MARGIN, ..LayoutOptions::default() }),
    );

    let boxes = steps.iter().enumerate().filter_map(|(at, step)| {
        let NodeLabel { x, y, width, height, .. } = graph.node(&at.to_string())?;
        Some(object! { "name": &*step.name, "note": &*step.call, "x": *x, "y": *y, "width": width, "height": height })
    });
    let lines = arrows.iter().enumerate().filter_map(|(at, arrow)| {
        let edge = graph.edge(&arrow.from.to_string(), &arrow.to.to_string(), Some(&at.to_string()))?;
        let points: Json = edge.points.iter().map(|point| [point.x, point.y]).collect();
        Some(object! { "label": &*arrow.label, "x": edge.x, "y": edge.y, "points": points })
    });
    Ok(object! { "nodes": boxes.collect::<Json>(), "edges": lines.collect::<Json>() })
}
