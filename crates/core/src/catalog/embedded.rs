//! The statics that generated code declares.
//!
//! A prompt points to its set, and the set points only to its summaries, so the linker drops prompts that nothing uses. A prompt
//! knows nothing of its position in the set, so adding one changes the code of no other.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::codec::Codec;
use crate::program::Program;

/// Gives the JSON Schema of one of the user's own types, which only their crate can make.
pub type OwnSchema = fn() -> String;

/// What all the prompts of a set share. Generated code writes this struct out, so it can gain no field.
pub struct Set {
    pub editions: &'static [&'static str],
    pub models: &'static [&'static str],
    /// An encoded list of [`Tool`]s.
    pub tools: &'static str,
    /// By the prompt's id.
    pub own_replies: &'static [(&'static str, OwnSchema)],
    /// By the tool's name.
    pub own_arguments: &'static [(&'static str, OwnSchema)],
    /// The prompts that other prompts name as their `summary`.
    pub summaries: &'static [&'static Entry],
}

/// A summary's entry points back to its set, so a derived `Debug` would never end.
impl std::fmt::Debug for Set {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Set")
            .field("editions", &self.editions)
            .field("models", &self.models)
            .finish_non_exhaustive()
    }
}

#[derive(Debug)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// The id of the prompt that describes it.
    pub prompt: Option<String>,
    /// That of its arguments, unless they are of the user's own type.
    pub schema: Option<String>,
}

/// One prompt. Generated code writes this struct out, so it can gain no field.
///
/// It has no interior mutability, so the optimiser can read its text at build time.
#[derive(Debug)]
pub struct Entry {
    pub set: &'static Set,
    pub id: &'static str,
    pub text: &'static str,
    pub code: &'static str,
}

impl Entry {
    /// The prompt's program, decoded on first use.
    pub fn program(&'static self) -> &'static Program {
        static PROGRAMS: Memo<Program> = Memo::new();
        PROGRAMS.get(self, || Program { text: Cow::Borrowed(self.text), ..decoded(self.code) })
    }
}

/// What generated code holds as `code`.
pub fn decoded<T: Codec>(code: &str) -> T {
    T::decode(code).expect("generated code was edited; generate it again")
}

/// Keeps what has been computed from each static, by that static's address. Reading takes no lock.
pub struct Memo<T>([Chain<T>; 256]);

type Chain<T> = OnceLock<Box<Link<T>>>;

struct Link<T> {
    address: usize,
    value: OnceLock<T>,
    next: Chain<T>,
}

impl<T> Memo<T> {
    #[expect(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> Self {
        Self([const { OnceLock::new() }; 256])
    }

    #[inline]
    pub fn get<K>(&self, key: &'static K, compute: impl FnOnce() -> T) -> &T {
        let address = std::ptr::from_ref(key).addr();
        let mut chain = &self.0[address / size_of::<K>() % self.0.len()];
        loop {
            let link = chain
                .get_or_init(|| Box::new(Link { address, value: OnceLock::new(), next: OnceLock::new() }));
            if link.address == address {
                return link.value.get_or_init(compute);
            }
            chain = &link.next;
        }
    }
}
