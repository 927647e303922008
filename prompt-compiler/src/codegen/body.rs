//! The statements that write a prompt's text.

use prompt_core::filters::Filter;
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, Node, Program};

use super::edges::Reach;
use super::emit;
use super::expr::{Place, Scope};

/// Past this, `else if` would nest deeper than rustc likes.
const LONGEST_CHAIN: usize = 32;

pub(super) struct BodyWriter<'p> {
    pub out: String,
    pub uses_marks: bool,
    pub(super) scope: Scope<'p>,
    reach: Reach<'p>,
    /// How many stretches with their own `Edges` enclose this point.
    stretches: usize,
}

/// Whether trimming could reach a point from the start of its stretch, and from the end.
#[derive(Clone, Copy, PartialEq)]
enum Exposure {
    Sides(bool, bool),
    /// In a filter block, which needs to know of every value.
    Always,
}

const SHIELDED: Exposure = Exposure::Sides(false, false);

impl<'p> BodyWriter<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            out: String::new(),
            uses_marks: false,
            scope: Scope::new(&program.variables),
            reach: Reach(&program.text),
            stretches: 0,
        }
    }

    pub fn body(&mut self, nodes: &[Node]) {
        self.reserve(nodes);
        if nodes
            .iter()
            .any(|node| node.holds(&|node| matches!(node, Node::Message(..) | Node::Suffix(_) | Node::Cache)))
        {
            self.uses_marks = true;
            self.out.push_str("let mut chat = __p::Chat::new(marks);\n");
        }
        self.nodes(nodes, SHIELDED);
    }

    fn nodes(&mut self, nodes: &[Node], exposure: Exposure) {
        let solid = |node: &Node| exposure != SHIELDED && self.reach.is_solid(node);
        let (first, last) = (nodes.iter().position(solid), nodes.iter().rposition(solid));
        for (at, node) in nodes.iter().enumerate() {
            let exposure = match exposure {
                Exposure::Sides(front, back) => Exposure::Sides(
                    front && first.is_none_or(|first| at <= first),
                    back && last.is_none_or(|last| at >= last),
                ),
                Exposure::Always => exposure,
            };
            self.node(node, exposure);
        }
    }

    fn node(&mut self, node: &Node, exposure: Exposure) {
        let is_value = exposure != SHIELDED && matches!(node, Node::Print(_) | Node::Trim(_));
        if is_value {
            self.out.push_str("{ let from = out.position();");
        }
        match node {
            Node::Text(from, to) => emit!(self.out, "out.text(text, {from}, {to});\n"),
            Node::Print(expr) => self.scope.print(expr, &mut self.out),
            Node::If(branches, otherwise) => {
                self.branches(branches, otherwise, |writer, body| writer.nodes(body, exposure))
            }
            Node::For(list, body, otherwise) => self.each(
                list,
                otherwise,
                |writer| writer.nodes(body, exposure),
                |writer| writer.nodes(otherwise, exposure),
            ),
            Node::Filter(filters, body) if exposure == SHIELDED => {
                self.out.push_str("{ let start = out.position();");
                self.nodes(body, SHIELDED);
                emit!(self.out, "out.filter(start, {}); }}\n", filter_list(filters));
            }
            Node::Filter(filters, body) => {
                let depth = self.stretch(body, Exposure::Always);
                emit!(
                    self.out,
                    "edges{depth}.filter(&mut out, {}, &mut edges{}); }}\n",
                    filter_list(filters),
                    depth - 1
                );
            }
            Node::Trim(body) if !self.reach.needs_trimming(body) => self.nodes(body, SHIELDED),
            Node::Trim(body) => {
                let depth = self.stretch(body, Exposure::Sides(true, true));
                if node.holds(&|node| *node == Node::Cache) {
                    emit!(
                        self.out,
                        "let removed = edges{depth}.close(&mut out); chat.trimmed(edges{depth}.start, removed, out.position()); }}\n"
                    );
                } else {
                    emit!(self.out, "edges{depth}.close(&mut out); }}\n");
                }
            }
            Node::Message(role, body) => {
                self.out.push_str("chat.open(&mut out);\n");
                self.nodes(body, SHIELDED);
                emit!(self.out, "chat.close(__p::Role::{role:?}, out.position());\n");
            }
            Node::Suffix(body) => {
                self.out.push_str("{ let start = out.position();");
                self.nodes(body, SHIELDED);
                self.out.push_str("chat.suffix(&mut out, start); }\n");
            }
            Node::Cache => self.out.push_str("chat.cache(out.position());\n"),
        }
        if is_value {
            emit!(self.out, "edges{}.value(from, out.position()); }}\n", self.stretches);
        }
    }

    /// Opens a block with its own `Edges`, writes `body` in it, and returns the number of those edges.
    fn stretch(&mut self, body: &[Node], exposure: Exposure) -> usize {
        self.stretches += 1;
        emit!(self.out, "{{ let mut edges{} = __p::Edges::open(&out);\n", self.stretches);
        self.nodes(body, exposure);
        self.stretches -= 1;
        self.stretches + 1
    }

    pub(super) fn branches(
        &mut self,
        branches: &[(Expr, Vec<Node>)],
        otherwise: &[Node],
        write: impl Fn(&mut Self, &[Node]),
    ) {
        let is_long = branches.len() > LONGEST_CHAIN;
        self.out.push_str(if is_long { "'chain: {" } else { "" });
        for (at, (test, body)) in branches.iter().enumerate() {
            emit!(
                self.out,
                "{}if {} {{",
                if at > 0 && !is_long { "else " } else { "" },
                self.scope.test(test)
            );
            write(self, body);
            self.out.push_str(if is_long { "break 'chain; }" } else { "}" });
        }
        if is_long || !otherwise.is_empty() {
            self.out.push_str(if is_long { "" } else { "else {" });
            write(self, otherwise);
            self.out.push('}');
        }
    }

    pub(super) fn each(
        &mut self,
        list: &Expr,
        otherwise: &[Node],
        body: impl Fn(&mut Self),
        empty: impl Fn(&mut Self),
    ) {
        let (items, item) = self.scope.list(list);
        let depth = self.scope.loops.len();
        emit!(
            self.out,
            "{{ let list{depth} = {items}; for (index{depth}, item{depth}) in list{depth}.iter().enumerate() {{\n"
        );
        self.scope.loops.push(item);
        body(self);
        self.scope.loops.pop();
        self.out.push('}');
        if !otherwise.is_empty() {
            emit!(self.out, "if list{depth}.is_empty() {{");
            empty(self);
            self.out.push('}');
        }
        self.out.push_str("}\n");
    }
}

pub(super) fn filter_list(filters: &[Filter<String>]) -> String {
    format!(
        "&[{}]",
        filters.iter().map(|filter| format!("__p::Filter::{filter:?}")).collect::<Vec<String>>().join(", ")
    )
}

impl Scope<'_> {
    /// Statements that write the value of `expr` to `out`.
    pub(super) fn print(&self, expr: &Expr, code: &mut String) {
        match expr {
            Expr::Join(list, separator) => {
                let (items, item) = self.list(list);
                emit!(
                    *code,
                    "for (index, item) in {items}.iter().enumerate() {{ out.separate(index, {separator:?});"
                );
                print_place(&Place::of("(*item)".to_owned(), &item), code);
                code.push_str("}\n");
            }
            Expr::Json(value) => match self.place(value).filter(|place| !place.ty.is_scalar()) {
                Some(place) => json(&place, code),
                None => emit!(*code, "out.json({});\n", self.scalar(value)),
            },
            Expr::Filter(value, filters) => {
                code.push_str("{ let start = out.position();");
                self.print(value, code);
                emit!(*code, "out.filter(start, {}); }}\n", filter_list(filters));
            }
            _ => match self.place(expr) {
                Some(place) => print_place(&place, code),
                None => emit!(*code, "out.print({});\n", self.scalar(expr)),
            },
        }
    }
}

fn print_place(place: &Place, code: &mut String) {
    let value = &place.code;
    match &place.ty {
        ty if place.optional => {
            emit!(*code, "if let __p::Some(value) = {value} {{");
            print_place(&Place::of("(*value)".to_owned(), ty), code);
            code.push_str("}\n");
        }
        Type::Str | Type::Untrusted => emit!(*code, "out.push({value});\n"),
        Type::String | Type::Enum(_) => emit!(*code, "out.push({value}.as_str());\n"),
        Type::Int(int) if int.max() <= u64::MAX.into() && int.min() == 0 => {
            emit!(*code, "out.unsigned({value} as u64);\n")
        }
        Type::Int(int) if int.max() <= u64::MAX.into() => emit!(*code, "out.signed({value} as i64);\n"),
        _ => emit!(*code, "out.print({});\n", place.scalar()),
    }
}

fn json(place: &Place, code: &mut String) {
    match &place.ty {
        ty if ty.is_scalar() => emit!(*code, "out.json({});\n", place.scalar()),
        ty if place.optional => {
            emit!(*code, "if let __p::Some(value) = {} {{", place.code);
            json(&Place::of("(*value)".to_owned(), ty), code);
            code.push_str("} else { out.push(\"null\"); }\n");
        }
        Type::List(item) => {
            emit!(
                *code,
                "out.push(\"[\"); for (index, item) in {}.iter().enumerate() {{ out.separate(index, \",\");",
                place.code
            );
            json(&Place::of("(*item)".to_owned(), item), code);
            code.push_str("} out.push(\"]\");\n");
        }
        Type::Struct(named) => {
            code.push_str("out.push(\"{\");");
            for (at, field) in named.fields.iter().enumerate() {
                emit!(
                    *code,
                    "out.push({:?});",
                    format!("{}\"{}\":", if at > 0 { "," } else { "" }, field.name)
                );
                let value = place.field(field);
                if let Some(default) = &field.default {
                    emit!(
                        *code,
                        "if {}.is_none() {{ out.push({:?}); }} else {{",
                        value.code,
                        default.to_json()
                    );
                }
                json(&value, code);
                code.push_str(if field.default.is_some() { "}\n" } else { "" });
            }
            code.push_str("out.push(\"}\");\n");
        }
        _ => {}
    }
}
