use std::fmt;
use std::marker::PhantomData;

use prompt_core::catalog::embedded::Entry;
use prompt_core::output::chat::{Marks, Rendered};
use prompt_core::program::Variant;
use prompt_core::{Info, Message, Value};

use crate::__v4::{Choice, Lazy, Marking};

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

    /// All that a model is sent. Here the reply is text. A generated struct's own `request` is typed.
    #[cfg(feature = "reply")]
    fn request(&self) -> crate::reply::Request {
        request_data(self).into()
    }

    /// What the compiler knew about this prompt.
    #[must_use]
    fn info(&self) -> Info {
        self.__entry().info(self.__variant())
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
}

/// A prompt whose request has the type `R`, which holds the types of its reply and its tool calls.
///
/// Every generated struct is one, and so is its [`View`]. For `dyn Prompt`, the reply is text.
#[cfg(feature = "reply")]
pub trait Typed<R>: Prompt {
    #[doc(hidden)]
    fn __typed(&self, request: crate::reply::Request) -> R;
}

#[cfg(feature = "reply")]
mod typed {
    use super::{Prompt, Typed, View};
    use crate::reply::{Request, ToolPrompt};

    macro_rules! as_text {
        ($([$($parameter:tt)*] $ty:ty),*) => {$(
            impl<$($parameter)*> Typed<Request> for $ty {
                fn __typed(&self, request: Request) -> Request {
                    request
                }
            }
        )*};
    }

    as_text!([] dyn Prompt + '_, [] dyn Prompt + Sync + '_, [] dyn Prompt + Send + '_, [] dyn Prompt + Send + Sync + '_, [E, M, P: Prompt + ?Sized] View<'_, E, M, P>);

    impl<E, M, P: Typed<Request<T, Q, C>>, T, Q, C> Typed<Request<T, Q, C>>
        for View<'_, E, M, P, Request<T, Q, C>>
    {
        fn __typed(&self, request: Request) -> Request<T, Q, C> {
            self.prompt.__typed(request)
        }
    }

    impl<E, M, P: Typed<Request<T, Q, C>>, T, Q, C> View<'_, E, M, P, Request<T, Q, C>> {
        /// All that a model is sent, with the prompt's types for the reply and the tool calls.
        pub fn request(&self) -> Request<T, Q, C> {
            self.__typed(Prompt::request(self))
        }
    }

    impl<E, M, P: Prompt + ToolPrompt, R> ToolPrompt for View<'_, E, M, P, R> {
        fn __describe(&self) -> (&'static str, String) {
            (self.__entry().id, Prompt::render(self))
        }
    }
}

#[cfg(feature = "reply")]
pub(crate) fn request_data(prompt: &(impl Prompt + ?Sized)) -> crate::reply::RequestData {
    let entry = prompt.__entry();
    crate::reply::RequestData::built_in(entry, entry.program(), prompt.__variant(), conversation(prompt))
}

fn conversation(prompt: &(impl Prompt + ?Sized)) -> Rendered {
    let mut marks = Marks::default();
    let text = prompt.__write(String::new(), prompt.__variant(), Some(&mut marks));
    marks.split(text, prompt.__entry().program().body(prompt.__variant()).role)
}

/// A prompt in a chosen edition, or for a chosen model. `E` and `M` are its set's `Edition` and `Model`.
/// `P` is the prompt's struct where that holds your own types, or has a reply type or tools. `R` is then its request.
///
/// ```
/// # mod prompts { prompt_runtime::prompts!("prompts"); }
/// let prompt = prompts::FixIssue { issue_number: 7 };
/// assert_eq!(prompt.edition(prompts::Edition::Brief).render(), "Fix #7.");
/// ```
pub struct View<'p, E, M, P: ?Sized = dyn Prompt + Sync + 'p, R = ()> {
    prompt: &'p P,
    variant: Variant,
    choices: PhantomData<fn(E, M) -> R>,
}

impl<E, M, P: ?Sized, R> Copy for View<'_, E, M, P, R> {}

impl<E, M, P: ?Sized, R> Clone for View<'_, E, M, P, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'p, E: Choice, M: Choice, P: Prompt + ?Sized, R> View<'p, E, M, P, R> {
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

impl<E, M, P: Prompt + ?Sized, R> Prompt for View<'_, E, M, P, R> {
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
}

impl<E, M, P: Prompt + ?Sized, R> fmt::Display for View<'_, E, M, P, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::__v4::display(self, f)
    }
}

impl<E, M, P: Prompt + ?Sized, R> fmt::Debug for View<'_, E, M, P, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("View").field(&self.info()).finish()
    }
}
