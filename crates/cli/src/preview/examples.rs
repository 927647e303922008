//! Saves the form as an example, or a run as a case.

use std::collections::HashMap;
use std::io;

use prompt_compiler::{
    Code, Compilation, Diagnostic, DirEntry, Disk, EXAMPLES_FOLDER, Example, Files, join_path,
};
use prompt_core::Value;
use prompt_core::program::types::Type;
use prompt_runtime::reply::Stop;

use super::describe::example_files;
use super::form::values;
use super::rendering::{history, parsed};
use super::text;
use super::watch::Watched;
use crate::output::Outcome;

/// The files on disk, with one in place of what is there.
struct Trial<'t> {
    disk: &'t Disk,
    path: &'t str,
    text: &'t str,
}

impl Files for Trial<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if path == self.path { Ok(self.text.into()) } else { self.disk.read(path) }
    }

    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>> {
        let Some(below) = self.path.strip_prefix(&format!("{dir}/")) else { return self.disk.list(dir) };
        let (name, mut entries) =
            (below.split('/').next().unwrap_or(below), self.disk.list(dir).unwrap_or_default());
        entries.retain(|entry| entry.name != name);
        entries.push(DirEntry { name: name.to_owned(), is_dir: name != below });
        Ok(entries)
    }
}

/// `text` as a YAML block, if it has several lines and a block keeps it exactly.
fn block(text: &str, indent: &str) -> Option<String> {
    let (header, body) = text.strip_suffix('\n').map_or(("|-", text), |body| ("|", body));
    let is_plain =
        |c: char| matches!(c, '\n' | ' ') || !(c.is_control() || c.is_whitespace() || c >= '\u{FEFF}');
    let lines = body.split('\n').map(|line| format!("\n{}{line}", if line.is_empty() { "" } else { indent }));
    (text.contains('\n') && !body.is_empty() && body == body.trim() && body.chars().all(is_plain))
        .then(|| header.to_owned() + &lines.collect::<String>())
}

/// `value` on one line. The form sends a number as text, so that it keeps all its digits.
fn flow(value: &Value<'_>, ty: &Type) -> String {
    let entry = |(key, item): &(std::borrow::Cow<'_, str>, Value<'_>)| {
        let inner = match ty.required() {
            Type::Struct(named) => {
                named.fields.iter().find(|field| field.name == **key).map(|field| &field.ty)
            }
            Type::Map(inner) => Some(&**inner),
            _ => None,
        };
        format!(
            "{}: {}",
            Value::from(&**key).to_json(),
            inner.map_or_else(|| item.to_json(), |ty| flow(item, ty))
        )
    };
    match (value, ty.required()) {
        (Value::Text(text), Type::Int(_) | Type::F32 | Type::F64)
            if text.parse::<serde_json::Number>().is_ok() =>
        {
            text.to_string()
        }
        (Value::List(items), Type::List(inner) | Type::Vec(inner)) => {
            format!("[{}]", items.iter().map(|item| flow(item, inner)).collect::<Vec<String>>().join(", "))
        }
        (Value::Map(entries), _) => {
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<String>>().join(", "))
        }
        // JSON is also YAML.
        _ => value.to_json(),
    }
}

/// Adds the example to the end of its file, which keeps the comments and the layout there.
pub fn save(watched: &Watched, asked: &Value<'static>) -> Outcome<Value<'static>> {
    let (id, name) = (text(asked, "id"), text(asked, "name").trim());
    let prompt =
        watched.current(id).filter(|prompt| !prompt.broken).ok_or("mend the prompt's errors first")?;
    if !prompt_compiler::is_example_name(name) {
        return Err("name it with letters, digits, spaces, `_` and `-`".into());
    }
    if prompt.examples.iter().any(|example| example.name.to_lowercase() == name.to_lowercase()) {
        return Err(format!("there is already an example `{name}`").into());
    }
    let folder = join_path(&watched.set.compiled.root, EXAMPLES_FOLDER);
    let [usual, other] = example_files(watched, id);
    let path = if watched.disk.folder().join(&other).exists() { other } else { usual };
    // A file with no example yet has an error too, which this save will mend.
    let is_blank = watched
        .set
        .text(&path)
        .is_some_and(|text| text.lines().all(|line| line.trim().is_empty() || line.starts_with('#')));
    if !is_blank
        && watched
            .set
            .compiled
            .diagnostics
            .iter()
            .any(|problem| problem.is_error && problem.place.file == path)
    {
        return Err(format!("not saved: `{path}` has an error; mend it first").into());
    }
    let file = watched.disk.folder().join(&path);
    let old = if file.exists() {
        std::fs::read_to_string(&file).map_err(|cause| format!("cannot add to `{path}`: {cause}"))?
    } else {
        String::new()
    };

    let fields = prompt_compiler::form_fields(&prompt.program);
    let line = |(name, value): (String, Value<'_>)| {
        let field = fields.iter().find(|field| field.name == name)?;
        let written =
            value.as_str().and_then(|text| block(text, "      ")).unwrap_or_else(|| flow(&value, &field.ty));
        (value != Value::None).then(|| format!("\n    {name}: {written}"))
    };
    let lines: String = values(asked, &fields)?.into_iter().filter_map(line).collect();
    let reply = Some(text(asked, "reply")).filter(|reply| !reply.trim().is_empty()).map(|reply| {
        format!("  reply: {}\n", block(reply, "    ").unwrap_or_else(|| Value::from(reply).to_json()))
    });
    if reply.is_some()
        && parsed(watched, asked, Stop::Unknown).is_err()
        && parsed(watched, asked, Stop::Finished).is_ok()
    {
        return Err("not saved: the reply parses only if the model is known to have finished, which an example does not record; write the reply to its end".into());
    }
    let run = asked.get("run").map(|_| super::run::as_case(watched, asked)).transpose()?;
    let (earlier, checks) = run.map(|case| (case.history, case.checks)).unwrap_or_default();
    let messages = history(asked)?
        .into_iter()
        .chain(earlier)
        .map(|message| Ok(format!("    - {}\n", serde_json::to_string(&message)?)));
    let history = Some(messages.collect::<Outcome<String>>()?).filter(|lines| !lines.is_empty());
    // A blank line would become a part of a block that keeps its last line ends.
    let is_spaced = !old.is_empty() && !old.contains("|+") && !old.contains(">+");
    let gap = "\n".repeat(usize::from(!old.is_empty() && !old.ends_with('\n')) + usize::from(is_spaced));
    let added = format!(
        "{gap}{name}:\n  vars:{}\n{}{}{checks}",
        if lines.is_empty() { " {}" } else { &lines },
        history.map(|lines| format!("  history:\n{lines}")).unwrap_or_default(),
        reply.unwrap_or_default()
    );

    let compile_with = |text: &str| {
        let files = Trial { disk: &watched.disk, path: &path, text };
        prompt_compiler::compile(&files, &prompt_ide::options_with_examples(watched.disk.folder()))
    };
    let check = |trial: &Compilation| {
        let is_here = |problem: &&Diagnostic| problem.code == Code::Example && problem.place.file == path;
        let problem = trial.diagnostics.iter().find(is_here);
        problem.map_or(Ok(()), |problem| Err(format!("not saved: {}", problem.message)))
    };
    // Alone first, so that a fault of the new example is not blamed on the file.
    check(&compile_with(&added))?;
    let new = old.clone() + &if old.contains("\r\n") { added.replace('\n', "\r\n") } else { added };
    let trial = compile_with(&new);
    let after = trial.prompts.iter().filter(|other| other.program.id == id).flat_map(|other| &other.examples);
    let after: HashMap<&str, &Example> = after.map(|new| (new.name.as_str(), new)).collect();
    let is_kept = |old: &Example| {
        after.get(old.name.as_str()).is_some_and(|new| {
            new.values == old.values && new.reply == old.reply && new.history == old.history
        })
    };
    if !prompt.examples.iter().all(is_kept) {
        return Err(format!(
            "not saved: adding to `{path}` would change its other examples; \
             start each of them on a line of its own, not indented, and end the file with a line end"
        )
        .into());
    }
    check(&trial)?;
    if !path.starts_with(&folder) {
        return Err(format!("the id `{id}` cannot name a file of examples").into());
    }
    crate::files::write(&file, new).map_err(|cause| format!("cannot write `{path}`: {cause}"))?;
    Ok(join_path(&watched.set.base, &path).into())
}
