//! Responses on disk, one to a file.
//!
//! A file is put in place by one rename. So a kill loses no finished recording, two runs at once need no lock,
//! and two branches that record different requests merge with no conflict.

#![cfg_attr(not(feature = "files"), allow(dead_code, reason = "only `files` lists and prunes them"))]

use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::time::Duration;

use atomic_write_file::AtomicWriteFile;
use prompt_client::{Completion, Error, ErrorKind, Finish, Post, Server, Usage};
use prompt_core::names::RECORDINGS_FOLDER;
use prompt_core::{Api, Message};
use serde::{Deserialize, Serialize};

/// Users commit recordings, so every later release must read each format that has been released.
const FORMAT: u32 = 1;
const SCRIPT: &str = "script ";
const MODELS_FAULTS: [ErrorKind; 4] =
    [ErrorKind::Refused, ErrorKind::Filtered, ErrorKind::CutOff, ErrorKind::BadReply];

#[derive(Clone, Debug)]
pub(crate) struct Recordings {
    folder: PathBuf,
}

/// One response. It holds nothing of the request but the file's name, which is a hash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recording {
    format: u32,
    /// The id of the prompt whose case this served.
    pub prompt: String,
    pub api: Api,
    pub model: String,
    /// A hash of the server's host, or of a script. The first recordings have neither this nor `served_model`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The model that the server said it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub served_model: Option<String>,
    /// Which time of asking this was, from 1.
    pub repeat: u32,
    /// `promptc` cannot see the cases in Rust, so it never prunes their recordings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_rust: bool,
    milliseconds: u64,
    #[serde(flatten)]
    usage: Usage,
    response: Response,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Response {
    Finished(Message),
    CutOff(Message),
    /// The API did not say why the model stopped.
    Stopped(Message),
    Paused(Message),
    /// The model refused, or its provider held the reply back. This says why.
    Withheld(String),
}

impl Recording {
    /// It gives the error back if the call got no answer, since that says nothing about the prompt.
    pub(crate) fn new(
        prompt: &str,
        post: &Post,
        repeat: u32,
        from_rust: bool,
        latency: Duration,
        outcome: Result<Completion, Error>,
    ) -> Result<Self, Error> {
        let usage = outcome.as_ref().map_or_else(Error::usage, |completion| completion.usage);
        let served_model =
            outcome.as_ref().ok().map(|completion| completion.model.clone()).filter(|name| !name.is_empty());
        // The recording itself says who answered, and at what cost.
        let unsigned = |mut completion: Completion| {
            completion.message.author = None;
            completion
        };
        let response = match outcome.map(unsigned) {
            Ok(Completion { message, finish: Finish::Paused, .. }) => Response::Paused(message),
            Ok(Completion { message, finish: Finish::Done, .. }) => Response::Finished(message),
            Ok(Completion { message, finish: Finish::CutOff, .. }) => Response::CutOff(message),
            Ok(Completion { message, .. }) => Response::Stopped(message),
            Err(error) if is_the_models_fault(&error) => {
                Response::Withheld(format!("{}: {}", error.kind().as_str(), error.message()))
            }
            Err(error) => return Err(error),
        };
        Ok(Self {
            format: FORMAT,
            prompt: prompt.to_owned(),
            api: post.api,
            model: post.model().unwrap_or_default().to_owned(),
            host: host_of(post),
            served_model,
            repeat,
            from_rust,
            milliseconds: u64::try_from(latency.as_millis()).unwrap_or(u64::MAX),
            usage,
            response,
        })
    }

    pub fn is_scripted(&self) -> bool {
        self.host.as_ref().is_some_and(|host| host.starts_with(SCRIPT))
    }

    pub(crate) fn latency(&self) -> Duration {
        Duration::from_millis(self.milliseconds)
    }

    pub(crate) fn usage(&self) -> Usage {
        self.usage
    }

    /// The response, or why it was withheld.
    pub(crate) fn completion(self) -> Result<Completion, Error> {
        let usage = self.usage();
        let (message, finish) = match self.response {
            Response::Finished(message) => (message, Finish::Done),
            Response::CutOff(message) => (message, Finish::CutOff),
            Response::Stopped(message) => (message, Finish::Unknown),
            Response::Paused(message) => (message, Finish::Paused),
            Response::Withheld(cause) => {
                let kind = MODELS_FAULTS.into_iter().find(|kind| cause.starts_with(kind.as_str()));
                let message = cause.split_once(": ").map_or(&*cause, |(_, message)| message);
                return Err(Error::new(kind.unwrap_or(ErrorKind::Refused), message).with_usage(usage));
            }
        };
        let mut completion = Completion::from(message);
        (completion.finish, completion.usage) = (finish, usage);
        completion.model = self.served_model.unwrap_or_default();
        Ok(completion)
    }
}

/// What a recording notes of where `post` goes. A host's name may be private, so it is hashed.
pub(crate) fn host_of(post: &Post) -> Option<String> {
    match &post.server {
        Server::Host(name) => Some(hash(name)),
        Server::Script(text) => Some(format!("{SCRIPT}{}", hash(text))),
        _ => None,
    }
}

pub(crate) fn is_scripted(post: &Post) -> bool {
    matches!(post.server, Server::Script(_))
}

/// Whether `error` says something about the prompt. The other errors are about the server, and are never recorded.
pub(crate) fn is_the_models_fault(error: &Error) -> bool {
    MODELS_FAULTS.contains(&error.kind())
}

fn hash(text: &str) -> String {
    hmac_sha256::Hash::hash(text.as_bytes())[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Recordings {
    pub fn below(examples: &Path) -> Self {
        Self { folder: examples.join(RECORDINGS_FOLDER) }
    }

    /// An id may hold any character, and this name is valid on every system. Two ids may share it.
    fn folder_of(&self, prompt: &str) -> PathBuf {
        let plain =
            |c: char| if c.is_ascii_alphanumeric() || c == '-' { c.to_ascii_lowercase() } else { '_' };
        self.folder.join(prompt.chars().take(60).map(plain).collect::<String>())
    }

    /// Whether the recordings of these two prompts lie together, so that one file may serve both.
    pub fn share_a_folder(&self, a: &str, b: &str) -> bool {
        self.folder_of(a) == self.folder_of(b)
    }

    /// A script's answers have names of their own, so that they neither replace a model's nor pass for one.
    pub(crate) fn path(&self, prompt: &str, post: &Post, repeat: u32, is_scripted: bool) -> PathBuf {
        let hash = hash(&[post.api.as_str(), post.model().unwrap_or_default(), &post.question()].join("\0"));
        self.folder_of(prompt)
            .join(format!("{hash}-{repeat}{}.json", if is_scripted { "-script" } else { "" }))
    }

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Recording>, String> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let unreadable = |cause: &dyn std::fmt::Display| {
            format!(
                "cannot read the recording `{}`: {cause}; restore it, or delete it to call again",
                path.display()
            )
        };
        let text = match std::fs::read_to_string(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            outcome => outcome.map_err(|cause| unreadable(&cause))?,
        };
        let text = text.trim_start_matches('\u{FEFF}');
        match serde_json::from_str(text).map_err(|cause| unreadable(&cause))? {
            Version { format: FORMAT } => {
                serde_json::from_str(text).map(Some).map_err(|cause| unreadable(&cause))
            }
            Version { format } => Err(format!(
                "the recording `{}` has format {format}, and this version reads format {FORMAT}; upgrade it",
                path.display()
            )),
        }
    }

    pub(crate) fn write(path: &Path, recording: &Recording) -> io::Result<()> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all((serde_json::to_string_pretty(recording)? + "\n").as_bytes())?;
        file.commit()
    }

    /// The recordings that can be read, in one prompt's folder or in all, in order of path.
    pub fn list(&self, prompt: Option<&str>) -> impl Iterator<Item = (PathBuf, Recording)> {
        let inside =
            |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let folders: Vec<PathBuf> =
            prompt.map_or_else(|| inside(self.folder.clone()).collect(), |id| vec![self.folder_of(id)]);
        let mut paths: Vec<PathBuf> = folders
            .into_iter()
            .flat_map(inside)
            .filter(|path| path.extension().is_some_and(|end| end == "json"))
            .collect();
        paths.sort();
        paths.into_iter().filter_map(|path| Self::read(&path).ok()?.map(|recording| (path, recording)))
    }
}
