//! How to fix a problem: in words, and where we can, as data that a tool acts on.

use prompt_core::names;

/// The words are only for people. Tools use the other fields, so rewording changes no fix.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Help {
    pub text: String,
    pub respelling: Option<Box<Respelling>>,
    /// The variable or parameter whose declaration would mend the problem.
    pub declare: Option<String>,
}

/// A word at a problem's place, and what should stand there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Respelling {
    pub wrong: String,
    pub right: String,
    /// Whether `wrong` may be right after all, and the mistake somewhere else.
    pub is_guess: bool,
}

impl Help {
    /// Suggests `right` in place of `wrong`.
    pub fn near(wrong: &str, right: &str) -> Self {
        Self {
            text: format!("did you mean `{right}`?"),
            respelling: Some(Box::new(Respelling {
                wrong: wrong.to_owned(),
                right: right.to_owned(),
                is_guess: false,
            })),
            declare: None,
        }
    }

    /// What to tell someone who wrote `name` where one of `known` belongs.
    pub fn hint<'n>(name: &str, known: impl Iterator<Item = &'n str> + Clone) -> Self {
        match names::closest(name, known.clone()) {
            Some(near) => Self::near(name, near),
            None => names::choices(known).into(),
        }
    }

    /// The same fix in other words, which `word` makes from the present ones.
    pub fn reworded(self, word: impl FnOnce(&str) -> String) -> Self {
        Self { text: word(&self.text), ..self }
    }

    /// Keeps `promptc check --fix` from applying the respelling.
    pub fn as_guess(&self) -> Self {
        let respelling = self.respelling.clone().map(|each| Box::new(Respelling { is_guess: true, ..*each }));
        Self { respelling, ..self.clone() }
    }

    pub fn or_declare(self, name: &str) -> Self {
        Self { declare: Some(name.to_owned()), ..self }
    }
}

impl<T: Into<String>> From<T> for Help {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}
