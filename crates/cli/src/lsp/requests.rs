//! The requests that the server answers.

use lsp_server::ErrorCode;
use prompt_compiler::{Class, Highlight};
use prompt_ide::{Completion, CompletionKind, Location, NOT_RENAMABLE, Symbol, SymbolKind, Workspace};
use serde_json::{Value, json};

use super::positions::{Lines, Positions, path_of};

const TOKEN_TYPES: [(Class, &str); 8] = [
    (Class::Keyword, "keyword"),
    (Class::Variable, "variable"),
    (Class::Property, "property"),
    (Class::Function, "function"),
    (Class::String, "string"),
    (Class::Number, "number"),
    (Class::Operator, "operator"),
    (Class::Comment, "comment"),
];

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": [".", "|", "\"", "'", "/", "{", "%", " "] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "semanticTokensProvider": { "legend": { "tokenTypes": TOKEN_TYPES.map(|(_, name)| name), "tokenModifiers": [] }, "full": true },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

pub fn answer(workspace: &Workspace, method: &str, params: &Value) -> Result<Value, (ErrorCode, String)> {
    let positions = Positions::new(workspace);
    // A document that is no file is in no set, and so gets the empty answers.
    let path = &path_of(&params["textDocument"]["uri"]).unwrap_or_default();
    let lines = positions.lines(path);
    let at = lines.offset(&params["position"]);
    let locations =
        |found: Vec<Location>| found.iter().map(|location| positions.location(location)).collect();
    let symbols = |found: Vec<Symbol>| {
        found.iter().map(|each| json!({ "name": each.name, "kind": symbol_kind(each.kind), "location": positions.location(&each.location) })).collect()
    };
    Ok(match method {
        "textDocument/completion" => {
            let found = workspace.completions(path, at);
            found
                .items
                .iter()
                .enumerate()
                .map(|(order, item)| completion(item, order, lines.range(&found.range)))
                .collect()
        }
        "textDocument/hover" => workspace
            .hover(path, at)
            .map(|hover| json!({ "range": lines.range(&hover.range), "contents": markdown(&hover.markdown) }))
            .into(),
        "textDocument/definition" => locations(workspace.definitions(path, at)),
        "textDocument/references" => {
            locations(workspace.references(path, at, params["context"]["includeDeclaration"] != false))
        }
        // On prose, and in another server's file, there is nothing to explain.
        "textDocument/prepareRename" | "textDocument/rename"
            if workspace.renamable(path, at).is_none()
                && !workspace.highlights(path).iter().any(|word| word.range.contains(&at)) =>
        {
            Value::Null
        }
        "textDocument/prepareRename" => lines.range(
            &workspace.renamable(path, at).ok_or((ErrorCode::RequestFailed, NOT_RENAMABLE.to_owned()))?,
        ),
        "textDocument/rename" => {
            let edits = workspace.rename(path, at, params["newName"].as_str().unwrap_or_default());
            positions.edits(&edits.map_err(|cause| (ErrorCode::RequestFailed, cause))?)
        }
        "textDocument/codeAction" => {
            let fixes = workspace
                .fixes(path, lines.offset(&params["range"]["start"])..lines.offset(&params["range"]["end"]));
            fixes.iter().map(|fix| json!({ "title": fix.title, "kind": "quickfix", "isPreferred": fix.is_certain, "edit": positions.edits(&fix.edits) })).collect()
        }
        "textDocument/documentSymbol" => symbols(workspace.symbols(path)),
        "workspace/symbol" => symbols(workspace.search(params["query"].as_str().unwrap_or_default())),
        "textDocument/semanticTokens/full" => json!({ "data": tokens(&lines, &workspace.highlights(path)) }),
        _ => return Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    })
}

fn markdown(text: &str) -> Value {
    json!({ "kind": "markdown", "value": text })
}

fn completion(item: &Completion, order: usize, range: Value) -> Value {
    let kind = match item.kind {
        CompletionKind::Function => 3,
        CompletionKind::Field => 5,
        CompletionKind::Variable => 6,
        CompletionKind::Key => 10,
        CompletionKind::Keyword => 14,
        CompletionKind::File => 17,
        CompletionKind::Value => 20,
        CompletionKind::Type => 22,
    };
    json!({
        "label": item.label, "kind": kind, "detail": item.detail, "documentation": markdown(&item.about),
        "sortText": format!("{order:05}"), "textEdit": { "range": range, "newText": item.label },
    })
}

fn symbol_kind(kind: SymbolKind) -> u8 {
    match kind {
        SymbolKind::Macro => 12,
        SymbolKind::Variable => 13,
        SymbolKind::Heading => 15,
        SymbolKind::Prompt => 23,
        SymbolKind::Step => 24,
    }
}

/// Five numbers a token, each placed from the one before. A token cannot span lines.
fn tokens(lines: &Lines, highlights: &[Highlight]) -> Vec<usize> {
    let (mut data, mut last) = (Vec::new(), lines.position(0));
    for Highlight { range, class, .. } in highlights {
        let (mut start, kind) =
            (range.start, TOKEN_TYPES.iter().position(|(known, _)| known == class).unwrap_or(0));
        for part in lines.text.get(range.clone()).unwrap_or_default().split('\n') {
            let at = lines.position(start);
            start += part.len() + 1;
            if !part.is_empty() {
                data.extend([
                    at.line - last.line,
                    at.character - if at.line == last.line { last.character } else { 0 },
                    part.encode_utf16().count(),
                    kind,
                    0,
                ]);
                last = at;
            }
        }
    }
    data
}
