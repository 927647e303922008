//! The state of one generated function: its loops, and its temporaries.
//!
//! An expression of a program becomes some statements, and then a Rust expression that borrows from
//! them. What it borrows must outlive any branch in which it was computed, so a temporary is declared
//! at the start of a *scope*, and assigned where its value is known.

use std::collections::HashMap;

use prompt_core::program::types::Field;
use prompt_core::program::{Expr, Program};

use super::operand::{Element, Operand};
use super::writer::Writer;

pub(super) struct Function<'f> {
    out: &'f mut String,
    pub program: &'f Program,
    /// The variables, with the types that the struct holds them as.
    pub fields: &'f [Field],
    /// Whether this code repeats what other code asks of Rust values, so that rustc need not check it again.
    pub is_repeat: bool,
    /// Whether the value that is being described lies inside one that `json` is given.
    pub is_serialized: bool,
    /// What each enclosing loop is at.
    pub loops: Vec<Element>,
    /// The expressions that a body has computed at its start.
    pub bound: Vec<(Expr, Operand)>,
    /// By slot.
    pub locals: HashMap<usize, Operand>,
    /// The declarations that last as long as the innermost frame's locals.
    frame: String,
    /// How many regions with their own `Edges` enclose this point.
    pub regions: usize,
    /// The declarations that the innermost scope needs so far.
    declarations: String,
    names: usize,
}

impl Writer for Function<'_> {
    fn buffer(&mut self) -> &mut String {
        self.out
    }
}

impl<'f> Function<'f> {
    pub fn new(out: &'f mut String, program: &'f Program, fields: &'f [Field]) -> Self {
        Self {
            out,
            program,
            fields,
            is_repeat: false,
            is_serialized: false,
            loops: Vec::new(),
            bound: Vec::new(),
            locals: HashMap::new(),
            frame: String::new(),
            regions: 0,
            declarations: String::new(),
            names: 0,
        }
    }

    /// A name that nothing else in this function has.
    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}_{}", self.names)
    }

    /// Declares a temporary that lives to the end of the scope, for the caller to assign.
    pub fn declare(&mut self) -> String {
        let name = self.fresh("value");
        self.declarations.line(format_args!("let {name};"));
        name
    }

    /// A temporary that holds `code`.
    pub fn temporary(&mut self, code: impl std::fmt::Display) -> String {
        let name = self.declare();
        self.line(format_args!("{name} = {code};"));
        name
    }

    /// Runs `write`, whose temporaries end when it does.
    pub fn scope(&mut self, write: impl FnOnce(&mut Self)) {
        let (start, outer) = (self.out.len(), std::mem::take(&mut self.declarations));
        write(self);
        let declarations = std::mem::replace(&mut self.declarations, outer);
        if !declarations.is_empty() {
            let statements = self.out.split_off(start);
            self.short_block("", format_args!("{declarations}{statements}"));
        }
    }

    /// Runs `write`, whose temporaries last to the end of the enclosing block.
    pub fn inline_scope(&mut self, write: impl FnOnce(&mut Self)) {
        let (start, outer) = (self.out.len(), std::mem::take(&mut self.declarations));
        write(self);
        let declarations = std::mem::replace(&mut self.declarations, outer);
        self.out.insert_str(start, &declarations);
    }

    /// Runs `write`, whose locals end when it does.
    pub fn frame(&mut self, write: impl FnOnce(&mut Self)) {
        let (start, outer) = (self.out.len(), std::mem::take(&mut self.frame));
        write(self);
        let declarations = std::mem::replace(&mut self.frame, outer);
        self.out.insert_str(start, &declarations);
    }

    /// Fills a slot. It may be read after the branch that fills it, so it and its temporaries belong to the frame.
    pub fn keep(&mut self, slot: usize, value: &Expr) {
        let outer = std::mem::take(&mut self.declarations);
        let (value, name) = (self.operand(value), self.fresh("local"));
        let temporaries = std::mem::replace(&mut self.declarations, outer);
        let (empty, code, kept) = if value.is_scalar() {
            (Operand::absent().code, value.scalar(), Operand::of_scalar(name.clone()))
        } else {
            ("__p::None".to_owned(), value.option(), Operand { code: name.clone(), optional: true, ..value })
        };
        self.frame.line(format_args!("{temporaries}let mut {name} = {empty};"));
        self.line(format_args!("{name} = {code};"));
        self.locals.insert(slot, kept);
    }

    /// Runs `write`, and takes back the statements that it wrote, for the caller to place.
    pub fn aside<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let start = self.out.len();
        let result = write(self);
        (self.out.split_off(start), result)
    }

    /// What `write` returns, as one Rust expression with the statements that it needs inside it.
    /// The result must borrow no temporary.
    pub fn expression(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let (start, outer) = (self.out.len(), std::mem::take(&mut self.declarations));
        let result = write(self);
        let (declarations, statements) =
            (std::mem::replace(&mut self.declarations, outer), self.out.split_off(start));
        if statements.is_empty() {
            return result;
        }
        // Before the 2024 edition, a block's last expression outlives the block's variables.
        format!("({{ {declarations}{statements} let result = {result}; result }})")
    }
}
