//! What the recordings alone say. The preview shows it, and `--prune` keeps what it reads.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use prompt_client::Caller;
use prompt_compiler::{Compilation, Inputs, Prompt};
use prompt_core::Api;
use prompt_core::program::Variant;

use super::{Cases, Side};
use crate::recordings::Recordings;
use crate::{Eval, Report, Session};

/// One model on one API that has answered for a prompt.
#[derive(Debug)]
pub struct Recorded {
    /// The API.
    pub api: Api,
    /// The model that was asked for.
    pub model: String,
    /// The most times that any case was asked.
    pub repeats: u32,
}

/// The models that have recordings below `examples`, for the prompt `id` or for any.
pub fn models(examples: &Path, id: Option<&str>) -> Vec<Recorded> {
    let mut found: BTreeMap<(&str, String), Recorded> = BTreeMap::new();
    for (_, recording) in
        Recordings::below(examples).list(id).filter(|(_, recording)| !recording.is_scripted())
    {
        let (api, model) = (recording.api, recording.model);
        let known = found.entry((api.as_str(), model.clone())).or_insert(Recorded { api, model, repeats: 1 });
        known.repeats = known.repeats.max(recording.repeat.min(super::MOST_REPEATS));
    }
    found.into_values().collect()
}

/// Each edition of `prompt`, for each of the set's models.
pub fn variants(prompt: &Prompt) -> impl Iterator<Item = Variant> {
    prompt.program.bodies.iter().map(|body| Inputs::example(body, &Vec::new()).variant)
}

/// The report of `side` with no call made, and the recordings that it looked for.
pub fn replay(
    examples: &Path,
    cases: &Cases<'_>,
    side: &Side<'_>,
    api: Api,
    repeats: u32,
) -> (Report, HashSet<PathBuf>) {
    let session = Session::new(Eval::new(Caller::new(api), examples).offline(true).repeat(repeats), false);
    // The preview is already inside tokio's runtime, and a replay waits for nothing that needs it.
    (futures_executor::block_on(cases.score(side, &session, &|| ())), session.used())
}

/// Removes each recording that is not in `used`, and that no case would use in any variant on any recorded model.
///
/// It takes only those of the prompts that were `scored`. With no `id`, it also takes those of prompts that are gone.
/// It gives how many it removed.
pub fn prune(
    examples: &Path,
    set: &Compilation,
    id: Option<&str>,
    scored: &[&str],
    mut used: HashSet<PathBuf>,
) -> Result<usize, String> {
    let recordings = Recordings::below(examples);
    let is_beside = |prompt: &&Prompt| id.is_none_or(|id| recordings.share_a_folder(id, &prompt.program.id));
    for prompt in set.prompts.iter().filter(is_beside) {
        let recorded = models(examples, Some(&prompt.program.id));
        for (Recorded { api, model, repeats }, variant) in
            recorded.iter().flat_map(|each| variants(prompt).map(move |variant| (each, variant)))
        {
            let side = Side { set, prompt, variant, model: Some(model) };
            // One model may have judged another's answers.
            for judge in recorded.iter().filter(|judge| judge.api == *api) {
                let cases = Cases::of(Side { model: Some(&judge.model), ..side }, usize::MAX);
                if judge.model == *model || cases.all.iter().any(|case| case.checks.judge.is_some()) {
                    used.extend(replay(examples, &cases, &side, *api, *repeats).1);
                }
            }
        }
    }
    let mut removed = 0;
    let is_gone = |owner: &str| id.is_none() && set.prompts.iter().all(|prompt| prompt.program.id != owner);
    let is_ours = |owner: &str| scored.contains(&owner) || is_gone(owner);
    for (path, _) in recordings.list(id).filter(|(path, recording)| {
        is_ours(&recording.prompt) && !recording.from_rust && !used.contains(path)
    }) {
        match std::fs::remove_file(&path) {
            Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
                return Err(format!("cannot remove `{}`: {cause}", path.display()));
            }
            _ => removed += 1,
        }
    }
    Ok(removed)
}
