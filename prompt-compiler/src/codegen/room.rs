//! The statements that size the output, so that rendering allocates once.

use prompt_core::filters::Filter;
use prompt_core::output::chat::SEPARATOR;
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, Node};

use super::body::{BodyWriter, filter_list};
use super::emit;
use super::expr::Place;

/// A size as a constant, and the terms known only at run time.
#[derive(Default)]
struct Room {
    fixed: usize,
    terms: Vec<String>,
}

impl Room {
    fn sum(&self) -> String {
        match self.terms.as_slice() {
            [] => self.fixed.to_string(),
            [only] => format!("{} + {only}", self.fixed),
            terms => format!("__p::sum(&[{}, {}])", self.fixed, terms.join(", ")),
        }
    }

    fn add_each(&mut self, items: &str, each: &Self) {
        self.terms.push(match each.terms.is_empty() {
            true => format!("{items}.len() * {}", each.fixed),
            false => format!("{items}.iter().map(|item| {}).sum::<usize>()", each.sum()),
        });
    }

    fn print(&mut self, place: &Place) {
        match &place.ty {
            Type::Str | Type::Untrusted | Type::String if !place.optional => {
                self.terms.push(format!("{}.len()", place.code))
            }
            Type::Int(int) => self.fixed += int.max().ilog10() as usize + 1 + usize::from(int.min() < 0),
            Type::Enum(named) => self.fixed += named.values.iter().map(String::len).max().unwrap_or(0),
            _ => self.terms.push(format!("{}.room()", place.scalar())),
        }
    }

    fn json(&mut self, place: &Place) {
        self.fixed += "null".len();
        match &place.ty {
            Type::List(item) => {
                let mut each = Self { fixed: 1, terms: Vec::new() };
                each.json(&Place::of("(*item)".to_owned(), item));
                self.add_each(&place.items(), &each);
            }
            Type::Struct(named) => {
                for field in &named.fields {
                    self.fixed += field.name.len() + "\"\":,".len();
                    self.fixed += field.default.as_ref().map_or(0, |default| default.to_json().len());
                    self.json(&place.field(field));
                }
            }
            _ => self.terms.push(format!("__p::json_room({})", place.scalar())),
        }
    }
}

impl BodyWriter<'_> {
    pub(super) fn reserve(&mut self, nodes: &[Node]) {
        let before = self.out.len();
        let mut room = Room::default();
        self.room(nodes, &mut room);
        if self.out.len() == before {
            emit!(self.out, "out.reserve({});\n", room.sum());
        } else {
            self.out.insert_str(before, "if out.is_unallocated() { let mut size = 0;\n");
            emit!(self.out, "out.reserve(size + {}); }}\n", room.sum());
        }
    }

    /// Writes statements that add the room for `nodes` to `size`.
    fn add_room(&mut self, nodes: &[Node]) {
        let mut room = Room::default();
        self.room(nodes, &mut room);
        emit!(self.out, "size += {};\n", room.sum());
    }

    /// Adds to `room` what one expression can say, and writes statements for the rest.
    fn room(&mut self, nodes: &[Node], room: &mut Room) {
        for node in nodes {
            match node {
                Node::Text(from, to) => room.fixed += to - from,
                Node::Print(expr) => self.print_room(expr, room),
                // Counting both sides is quicker than testing twice, unless loops multiply the excess.
                Node::If(branches, otherwise)
                    if self.scope.loops.len() > 1
                        || node.holds(&|node| matches!(node, Node::For(..) | Node::Filter(..))) =>
                {
                    self.branches(branches, otherwise, Self::add_room);
                }
                Node::If(..) => {
                    let before = room.fixed;
                    let mut most = before;
                    for body in node.children() {
                        room.fixed = before;
                        self.room(body, room);
                        most = most.max(room.fixed);
                    }
                    room.fixed = most;
                }
                Node::For(list, body, otherwise) => self.each(
                    list,
                    otherwise,
                    |writer| writer.add_room(body),
                    |writer| writer.add_room(otherwise),
                ),
                Node::Filter(filters, body)
                    if !filters
                        .iter()
                        .all(|filter| matches!(filter, Filter::Trim | Filter::LimitBlock(_))) =>
                {
                    self.out.push_str("size += { let mut size = 0;");
                    self.add_room(body);
                    emit!(
                        self.out,
                        "__p::filter_room({}, size, __p::Scalar::None) }};\n",
                        filter_list(filters)
                    );
                }
                Node::Filter(_, body) | Node::Trim(body) => self.room(body, room),
                Node::Message(_, body) | Node::Suffix(body) => {
                    room.fixed += SEPARATOR.len();
                    self.room(body, room);
                }
                Node::Cache => {}
            }
        }
    }

    fn print_room(&self, expr: &Expr, room: &mut Room) {
        const LONGEST_COUNT: usize = 20;
        match (expr, self.scope.place(expr)) {
            (_, Some(place)) => room.print(&place),
            (Expr::Join(list, separator), _) => {
                let (items, item) = self.scope.list(list);
                let mut each = Room { fixed: separator.len(), terms: Vec::new() };
                each.print(&Place::of("(*item)".to_owned(), &item));
                room.add_each(&items, &each);
            }
            (Expr::Json(value), _) => match self.scope.place(value) {
                Some(place) => room.json(&place),
                None => room.terms.push(format!("__p::json_room({})", self.scope.scalar(value))),
            },
            (Expr::Filter(value, filters), _) => {
                let mut inner = Room::default();
                self.print_room(value, &mut inner);
                let is_computed = matches!(**value, Expr::Join(..) | Expr::Json(_));
                let sample =
                    if is_computed { "__p::Scalar::None".to_owned() } else { self.scope.scalar(value) };
                room.terms.push(format!(
                    "__p::filter_room({}, {}, {sample})",
                    filter_list(filters),
                    inner.sum()
                ));
            }
            (Expr::Const(_) | Expr::Default(..), _) => {
                room.terms.push(format!("{}.room()", self.scope.scalar(expr)))
            }
            _ => room.fixed += LONGEST_COUNT,
        }
    }
}
