use std::fmt;

/// Why an id, a variant or values given at run time were refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    problems: Vec<ValueProblem>,
}

/// The sort of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The set has no prompt with that id.
    UnknownPrompt,
    /// The set has no such edition.
    UnknownEdition,
    /// The set has no such model.
    UnknownModel,
    /// Values are missing, unknown or mistyped; [`Error::problems`] lists them.
    InvalidValues,
}

/// What is wrong with one value. Each `name` is a path, such as `items[2].title`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueProblem {
    /// The prompt needs a value that was not given.
    #[non_exhaustive]
    Missing {
        /// The variable or field.
        name: String,
        /// Its type.
        expected: String,
    },
    /// The prompt has no use for a value that was given.
    #[non_exhaustive]
    Unknown {
        /// The name as given.
        name: String,
        /// The name that it most likely misspells.
        suggestion: Option<String>,
    },
    /// A value was given twice, perhaps under two spellings.
    #[non_exhaustive]
    Duplicate {
        /// The variable or field.
        name: String,
    },
    /// A value does not fit its type.
    #[non_exhaustive]
    Mistyped {
        /// The variable or field.
        name: String,
        /// Its type.
        expected: String,
        /// A short description of what was given.
        found: String,
    },
    /// The prompt calls a method of a value that was given as data, which has no key for its result.
    #[non_exhaustive]
    Method {
        /// The call, as the template writes it.
        name: String,
    },
    /// The prompt calls one of `[functions]`, which cannot be reached from here.
    #[non_exhaustive]
    Function {
        /// Its name in the template.
        name: String,
    },
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message, problems: Vec::new() }
    }

    pub(crate) fn values(id: &str, problems: Vec<ValueProblem>) -> Self {
        Self { problems, ..Self::new(ErrorKind::InvalidValues, format!("cannot render `{id}`:")) }
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Every missing, unknown and mistyped value.
    pub fn problems(&self) -> &[ValueProblem] {
        &self.problems
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n  - {problem}"))
    }
}

impl std::error::Error for Error {}

impl ValueProblem {
    /// The path of the value, or the name of the function.
    pub fn name(&self) -> &str {
        match self {
            Self::Missing { name, .. }
            | Self::Unknown { name, .. }
            | Self::Duplicate { name }
            | Self::Mistyped { name, .. }
            | Self::Method { name }
            | Self::Function { name } => name,
        }
    }
}

impl fmt::Display for ValueProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing { name, expected } => write!(f, "`{name}` is missing; it takes `{expected}`"),
            Self::Unknown { name, suggestion: Some(near) } => {
                write!(f, "`{name}` is unknown; did you mean `{near}`?")
            }
            Self::Unknown { name, suggestion: None } => write!(f, "`{name}` is unknown"),
            Self::Function { name } => write!(
                f,
                "the Rust function `{name}` cannot be called here; render through the prompt's struct, or through the catalog with only text, numbers and booleans as its arguments"
            ),
            Self::Method { name } => {
                write!(f, "`{name}` has no value; give what it returns under the method's name")
            }
            Self::Duplicate { name } => write!(f, "`{name}` is given twice"),
            Self::Mistyped { name, expected, found } => write!(f, "`{name}` takes `{expected}`, not {found}"),
        }
    }
}
