//! Parts of a Rust value that are read only when the template reaches them.
//!
//! The evaluator cannot name the user's types, so generated code describes each value as an
//! [`Object`]. A member that runs the user's code, such as a method, is only a ticket there, and the
//! evaluator hands the ticket in when it needs the member.
//!
//! What a method returns must stay alive for the rest of the rendering, since later tickets borrow from
//! it. Safe Rust can keep a value together with its borrowers only in a suspended `async` block. So
//! each such call is a task: it keeps the result, answers with a description of it, and then waits for
//! the tickets in that description. Nothing here needs an executor, or waits for anything else. The
//! tasks form a tree, and a ticket is the path from the root to one of them, and then to one of its reads.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use crate::Value;
use crate::value::Object;

pub type Task<'v> = Pin<Box<dyn Future<Output = ()> + 'v>>;

/// The ticket that has been handed in, and then its answer.
#[derive(Default)]
struct Exchange {
    ticket: Vec<usize>,
    answer: Value<'static>,
}

/// Where a task stands in its tree.
pub struct Position {
    exchange: Rc<RefCell<Exchange>>,
    path: Vec<usize>,
}

enum Read<'v> {
    Plain(Box<dyn Fn() -> Value<'static> + 'v>),
    Task(Box<dyn Fn(Position) -> Task<'v> + 'v>),
}

/// The reads that are put off on values which live for `'v`.
pub struct Lazy<'v> {
    position: Position,
    reads: RefCell<Vec<Read<'v>>>,
    tasks: RefCell<Vec<Task<'v>>>,
}

/// The trees of one rendering. A ticket's first number says which it belongs to.
#[derive(Clone, Copy)]
pub enum Tree {
    Variables,
    Functions,
}

/// A [`Lazy`] without its lifetime.
pub trait Redeem {
    /// The value that `ticket` stands for. Each call reads it again.
    fn redeem(&self, ticket: &[usize]) -> Value<'static>;
}

impl<'v> Lazy<'v> {
    pub fn root(tree: Tree) -> Self {
        Self::at(Position { exchange: Rc::default(), path: vec![tree as usize] })
    }

    pub fn at(position: Position) -> Self {
        Self { position, reads: RefCell::default(), tasks: RefCell::default() }
    }

    /// A ticket for what `read` gives, which must hold no tickets itself.
    pub fn plain(&self, read: impl Fn() -> Value<'static> + 'v) -> Value<'static> {
        self.ticket(Read::Plain(Box::new(read)))
    }

    /// A ticket for a task, which must end in [`serve`](Self::serve).
    pub fn task(&self, start: impl Fn(Position) -> Task<'v> + 'v) -> Value<'static> {
        self.ticket(Read::Task(Box::new(start)))
    }

    fn ticket(&self, read: Read<'v>) -> Value<'static> {
        let mut reads = self.reads.borrow_mut();
        let ticket = [&self.position.path[..], &[reads.len()]].concat();
        reads.push(read);
        Value::Object(Box::new(Object { ticket, ..Object::default() }))
    }

    /// Answers with `value`, and then takes one of its tickets each time that the task is polled.
    pub async fn serve(self, value: Value<'static>) {
        self.position.exchange.borrow_mut().answer = value;
        let mut is_first_poll = true;
        std::future::poll_fn(|_| {
            if !std::mem::take(&mut is_first_poll) {
                self.take_ticket();
            }
            Poll::Pending
        })
        .await
    }

    /// Starts a task now, and returns its answer.
    pub(super) fn run(&self, start: impl FnOnce(Position) -> Task<'v>) -> Value<'static> {
        self.start(start);
        std::mem::take(&mut self.position.exchange.borrow_mut().answer)
    }

    fn start(&self, start: impl FnOnce(Position) -> Task<'v>) {
        let Position { exchange, path } = &self.position;
        let number = self.tasks.borrow().len();
        let task = start(Position { exchange: exchange.clone(), path: [&path[..], &[number]].concat() });
        self.tasks.borrow_mut().push(task);
        self.poll(number);
    }

    fn poll(&self, task: usize) {
        let _ = self.tasks.borrow_mut()[task].as_mut().poll(&mut Context::from_waker(Waker::noop()));
    }

    /// Does the read that the ticket names, or passes it to the task that it lies below.
    fn take_ticket(&self) {
        let Position { exchange, path } = &self.position;
        let (number, is_ours) = {
            let ticket = &exchange.borrow().ticket;
            (ticket[path.len()], ticket.len() == path.len() + 1)
        };
        if !is_ours {
            return self.poll(number);
        }
        match &self.reads.borrow()[number] {
            Read::Plain(read) => exchange.borrow_mut().answer = read(),
            Read::Task(start) => self.start(start),
        }
    }
}

impl Redeem for Lazy<'_> {
    fn redeem(&self, ticket: &[usize]) -> Value<'static> {
        ticket.clone_into(&mut self.position.exchange.borrow_mut().ticket);
        self.take_ticket();
        std::mem::take(&mut self.position.exchange.borrow_mut().answer)
    }
}
