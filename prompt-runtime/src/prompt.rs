use std::fmt;
use std::marker::PhantomData;

use prompt_core::catalog::embedded::Entry;
use prompt_core::output::chat::{Conversation, Marks};
use prompt_core::program::Variant;
use prompt_core::{Info, Message, Value};

use crate::__v3::{Choice, Lazy, Marking};

/// A prompt with its values. Every generated struct is one, and it works as `dyn Prompt`.
///
/// Only generated code can implement it. To share one between threads, write `dyn Prompt + Sync`.
///
/// ```
/// # mod prompts { prompt_runtime::prompts!("prompts"); }
/// use prompt_runtime::{Prompt, Role};
///
/// let prompt: &dyn Prompt = &prompts::FixIssue { issue_number: 7 };
/// assert_eq!(prompt.render(), "Fix issue #7.");
/// assert_eq!(prompt.messages()[0].role, Role::User);
/// ```
pub trait Prompt {
    /// The text. Messages are joined by a blank line.
    #[must_use]
    #[inline]
    fn render(&self) -> String {
        self.__write(String::new(), self.__variant(), None)
    }

    /// Appends the text to `out`, which allocates nothing if it has the room.
    #[inline]
    fn render_into(&self, out: &mut String) {
        *out = self.__write(std::mem::take(out), self.__variant(), None);
    }

    /// The text as chat messages. A prompt with no message tags is a single one.
    #[must_use]
    fn messages(&self) -> Vec<Message> {
        conversation(self).messages
    }

    /// All that a model is sent. Here the reply is text; a generated struct's own `request` is typed.
    #[cfg(feature = "reply")]
    fn request(&self) -> crate::reply::Request {
        crate::reply::Request::new(self.__entry().id, conversation(self), self.__setup())
    }

    /// What the compiler knew about this prompt.
    #[must_use]
    fn info(&self) -> Info {
        Info::new(self.__entry(), self.__variant())
    }

    #[doc(hidden)]
    fn __entry(&self) -> &'static Entry;

    #[doc(hidden)]
    fn __write(&self, buffer: String, variant: Variant, marks: Marking<'_>) -> String;

    #[doc(hidden)]
    #[inline]
    fn __variant(&self) -> Variant {
        Variant::default()
    }

    /// Generated only for `reload`, whose handle no other code can get.
    #[doc(hidden)]
    fn __values<'v>(&'v self, _: &Lazy<'v>) -> Value<'v> {
        Value::None
    }

    #[cfg(feature = "reply")]
    #[doc(hidden)]
    fn __setup(&self) -> crate::__v3::reply::Setup {
        Default::default()
    }
}

fn conversation(prompt: &(impl Prompt + ?Sized)) -> Conversation {
    let mut marks = Marks::default();
    let text = prompt.__write(String::new(), prompt.__variant(), Some(&mut marks));
    marks.split(text, prompt.__entry().program().body(prompt.__variant()).role)
}

/// A prompt in a chosen edition, or for a chosen model. `E` and `M` are its set's `Edition` and `Model`.
/// `P` is the prompt's struct where that holds your own types, which may not be `Sync`.
///
/// ```
/// # mod prompts { prompt_runtime::prompts!("prompts"); }
/// let prompt = prompts::FixIssue { issue_number: 7 };
/// assert_eq!(prompt.edition(prompts::Edition::Brief).render(), "Fix #7.");
/// ```
pub struct View<'p, E, M, P: ?Sized = dyn Prompt + Sync + 'p> {
    prompt: &'p P,
    variant: Variant,
    choices: PhantomData<fn(E, M)>,
}

impl<E, M, P: ?Sized> Copy for View<'_, E, M, P> {}

impl<E, M, P: ?Sized> Clone for View<'_, E, M, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'p, E: Choice, M: Choice, P: Prompt + ?Sized> View<'p, E, M, P> {
    pub(crate) fn new(prompt: &'p P) -> Self {
        Self { prompt, variant: Variant::default(), choices: PhantomData }
    }

    /// Chooses an edition. A prompt that lacks it uses its own file.
    #[must_use]
    pub fn edition(mut self, edition: E) -> Self {
        self.variant.edition = edition.index() + 1;
        self
    }

    /// Chooses a model.
    #[must_use]
    pub fn model(mut self, model: M) -> Self {
        self.variant.model = model.index();
        self
    }

    /// The text.
    #[must_use]
    pub fn render(&self) -> String {
        Prompt::render(self)
    }
}

impl<E, M, P: Prompt + ?Sized> Prompt for View<'_, E, M, P> {
    fn __entry(&self) -> &'static Entry {
        self.prompt.__entry()
    }

    fn __write(&self, buffer: String, variant: Variant, marks: Marking<'_>) -> String {
        self.prompt.__write(buffer, variant, marks)
    }

    fn __variant(&self) -> Variant {
        self.variant
    }

    fn __values<'v>(&'v self, lazy: &Lazy<'v>) -> Value<'v> {
        self.prompt.__values(lazy)
    }

    #[cfg(feature = "reply")]
    fn __setup(&self) -> crate::__v3::reply::Setup {
        self.prompt.__setup()
    }
}

impl<E, M, P: Prompt + ?Sized> fmt::Display for View<'_, E, M, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::__v3::display(self, f)
    }
}

impl<E, M, P: Prompt + ?Sized> fmt::Debug for View<'_, E, M, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("View").field(&self.info()).finish()
    }
}
