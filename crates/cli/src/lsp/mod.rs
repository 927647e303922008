//! `promptc lsp`: the protocol round `prompt-ide`.

mod positions;
mod requests;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use prompt_ide::Workspace;
use serde_json::{Value, json};

use self::positions::{Positions, path_of, uri_of};
use crate::output::Outcome;

/// Many editors watch no files for a server, so it looks for itself when it has been idle this long.
const POLL_AFTER: Duration = Duration::from_secs(1);

struct Server {
    connection: Connection,
    workspace: Workspace,
    /// The diagnostics that the editor has.
    published: BTreeMap<PathBuf, Value>,
    is_shut_down: bool,
}

pub fn run() -> Outcome {
    let (connection, threads) = Connection::stdio();
    let (id, client) = connection.initialize_start()?;
    let about = json!({ "name": "promptc", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": requests::capabilities(), "serverInfo": about }))?;
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        let watch = json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": { "watchers": [{ "globPattern": "**/*.{md,txt,prompt,j2,jinja,jinja2,hbs,handlebars,toml,json,yml,yaml,rs}" }] } });
        connection.sender.send(
            Request::new(
                0.into(),
                "client/registerCapability".to_owned(),
                json!({ "registrations": [watch] }),
            )
            .into(),
        )?;
    }
    let folders = list(&client["workspaceFolders"]).iter().map(|folder| &folder["uri"]);
    let mut roots: Vec<PathBuf> = folders.chain([&client["rootUri"]]).filter_map(path_of).collect();
    roots.sort();
    roots.dedup();
    let mut server = Server {
        connection,
        workspace: Workspace::new(roots),
        published: BTreeMap::new(),
        is_shut_down: false,
    };
    server.serve()?;
    let is_shut_down = server.is_shut_down;
    drop(server);
    threads.join()?;
    if is_shut_down { Ok(()) } else { Err("the editor left without `shutdown`".into()) }
}

fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

impl Server {
    fn serve(&mut self) -> Outcome {
        let mut has_changed = true;
        loop {
            // While keystrokes are waiting, their diagnostics would be out of date.
            if self.connection.receiver.is_empty() && std::mem::take(&mut has_changed) {
                self.publish()?;
            }
            match self.connection.receiver.recv_timeout(POLL_AFTER) {
                Ok(Message::Request(request)) => {
                    let response = self.answer(request);
                    self.connection.sender.send(response.into())?;
                }
                Ok(Message::Notification(note)) if note.method != "exit" => {
                    has_changed |= self.take(&note).is_some()
                }
                Ok(Message::Response(_)) => {}
                Err(cause) if cause.is_timeout() => has_changed |= self.workspace.poll(),
                Ok(Message::Notification(_)) | Err(_) => return Ok(()),
            }
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let outcome = match method.as_str() {
            _ if self.is_shut_down => Err((ErrorCode::InvalidRequest, "the server is shut down".to_owned())),
            "shutdown" => Ok(Value::Null),
            _ => requests::answer(&self.workspace, &method, &params),
        };
        self.is_shut_down |= method == "shutdown";
        match outcome {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    /// `None` if the notification changes nothing.
    fn take(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        let path = path_of(&params["textDocument"]["uri"]);
        match method.as_str() {
            "textDocument/didOpen" => {
                let path = path?;
                // An editor forgets the diagnostics of a file that it closes or reloads.
                self.published.entry(path.clone()).and_modify(|sent| *sent = Value::Null);
                self.workspace.edit(&path, params["textDocument"]["text"].as_str()?);
            }
            "textDocument/didChange" => {
                self.workspace.edit(&path?, list(&params["contentChanges"]).last()?["text"].as_str()?)
            }
            "textDocument/didSave" => self.workspace.touch(&path?),
            "textDocument/didClose" => self.workspace.close(&path?),
            "workspace/didChangeWatchedFiles" => list(&params["changes"])
                .iter()
                .filter_map(|change| path_of(&change["uri"]))
                .for_each(|path| self.workspace.touch(&path)),
            "workspace/didChangeWorkspaceFolders" => {
                for (key, is_present) in [("removed", false), ("added", true)] {
                    list(&params["event"][key])
                        .iter()
                        .filter_map(|folder| path_of(&folder["uri"]))
                        .for_each(|root| self.workspace.set_root(root, is_present));
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn publish(&mut self) -> Outcome {
        let positions = Positions::new(&self.workspace);
        let now: BTreeMap<PathBuf, Value> = self
            .workspace
            .problems()
            .into_iter()
            .map(|(path, problems)| {
                (path, problems.iter().map(|problem| json!(positions.diagnostic(problem))).collect())
            })
            .collect();
        let none = json!([]);
        let mended = self.published.keys().filter(|path| !now.contains_key(*path)).map(|path| (path, &none));
        for (path, diagnostics) in now
            .iter()
            .filter(|(path, diagnostics)| self.published.get(*path) != Some(diagnostics))
            .chain(mended)
        {
            let params = json!({ "uri": uri_of(path), "diagnostics": diagnostics });
            self.connection
                .sender
                .send(Notification::new("textDocument/publishDiagnostics".to_owned(), params).into())?;
        }
        self.published = now;
        Ok(())
    }
}
