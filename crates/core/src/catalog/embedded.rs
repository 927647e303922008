//! The statics that generated code declares.
//!
//! A prompt points to its set and never the other way, so the linker drops prompts that nothing uses.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::codec::Codec;
use crate::program::Program;

#[derive(Debug)]
pub struct Set {
    pub(crate) editions: &'static [&'static str],
    pub(crate) models: &'static [&'static str],
    count: usize,
    decoded: OnceLock<Vec<OnceLock<Box<Program>>>>,
}

impl Set {
    pub const fn new(
        editions: &'static [&'static str],
        models: &'static [&'static str],
        count: usize,
    ) -> Self {
        Self { editions, models, count, decoded: OnceLock::new() }
    }
}

/// One prompt. Generated code writes this struct out, so it can gain no field.
///
/// It has no interior mutability, so the optimiser can read its text at build time.
#[derive(Debug)]
pub struct Entry {
    pub set: &'static Set,
    pub index: usize,
    pub id: &'static str,
    pub text: &'static str,
    pub code: &'static str,
}

impl Entry {
    /// The prompt's program, decoded on first use.
    #[inline]
    pub fn program(&self) -> &'static Program {
        let set = self.set;
        let slots = set.decoded.get_or_init(|| (0..set.count).map(|_| OnceLock::new()).collect());
        slots[self.index].get_or_init(|| {
            let program = Program::decode(self.code).expect("generated code was edited; generate it again");
            Box::new(Program { text: Cow::Borrowed(self.text), ..program })
        })
    }
}
