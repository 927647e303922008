//! Cycles among shapes.

use crate::{Id, Kind, Schema};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    Open,
    Done,
}

/// A shape on each cycle of `edges`.
///
/// In a depth-first walk, every cycle has an edge back to an open shape. Lists, maps and nullables have
/// one child each, so a cycle through one also goes through the first struct or union below it. That
/// is the one to give, since it has a name.
pub(crate) fn on_cycles(schema: &Schema, edges: impl Fn(&Kind) -> Vec<Id>) -> Vec<Id> {
    let (mut visits, mut found) = (vec![Visit::New; schema.shapes.len()], Vec::new());
    let mut starts: Vec<Id> = (0..schema.shapes.len()).rev().collect();
    let mut path: Vec<(Id, Vec<Id>)> = Vec::new();
    loop {
        let Some(next) = path.last_mut().map_or(&mut starts, |(_, children)| children).pop() else {
            let Some((id, _)) = path.pop() else { return found };
            visits[id] = Visit::Done;
            continue;
        };
        match visits[next] {
            Visit::New => {
                visits[next] = Visit::Open;
                path.push((next, edges(&schema[next].kind)));
            }
            Visit::Open => {
                let mut cycle = path.iter().map(|(id, _)| *id).skip_while(|id| *id != next);
                found.push(cycle.find(|id| schema[*id].kind.is_compound()).unwrap_or(next));
            }
            Visit::Done => {}
        }
    }
}
