//! The requests that the server answers.

use ls_types::request::{self, Request as _};
use ls_types::{self as lsp, SemanticTokenType};
use lsp_server::ErrorCode;
use prompt_compiler::{Class, Highlight};
use prompt_ide::{Completion, CompletionKind, Location, NOT_RENAMABLE, Symbol, SymbolKind, Workspace};
use serde::Deserialize;
use serde_json::{Value, json};

use super::positions::{Lines, Positions, path_of};

const TOKEN_TYPES: [(Class, SemanticTokenType); 8] = [
    (Class::Keyword, SemanticTokenType::KEYWORD),
    (Class::Variable, SemanticTokenType::VARIABLE),
    (Class::Property, SemanticTokenType::PROPERTY),
    (Class::Function, SemanticTokenType::FUNCTION),
    (Class::String, SemanticTokenType::STRING),
    (Class::Number, SemanticTokenType::NUMBER),
    (Class::Operator, SemanticTokenType::OPERATOR),
    (Class::Comment, SemanticTokenType::COMMENT),
];

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::FULL, "save": true },
        "completionProvider": { "triggerCharacters": [".", "|", "\"", "'", "/", "{", "%", " "] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "codeActionProvider": { "codeActionKinds": [lsp::CodeActionKind::QUICKFIX] },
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
    let offset = |position: &Value| lines.offset(lsp::Position::deserialize(position).unwrap_or_default());
    let at = offset(&params["position"]);
    let locations = |found: Vec<Location>| {
        json!(Vec::from_iter(found.iter().filter_map(|each| positions.location(each))))
    };
    let symbols = |found: Vec<Symbol>| {
        json!(Vec::from_iter(found.into_iter().filter_map(|each| symbol(each, &positions))))
    };
    Ok(match method {
        request::Completion::METHOD => {
            let found = workspace.completions(path, at);
            let items = found.items.iter().enumerate();
            items.map(|(order, item)| json!(completion(item, order, lines.range(&found.range)))).collect()
        }
        request::HoverRequest::METHOD => json!(workspace.hover(path, at).map(|hover| lsp::Hover {
            range: Some(lines.range(&hover.range)),
            contents: lsp::HoverContents::Markup(markdown(&hover.markdown)),
        })),
        request::GotoDefinition::METHOD => locations(workspace.definitions(path, at)),
        request::References::METHOD => {
            locations(workspace.references(path, at, params["context"]["includeDeclaration"] != false))
        }
        // On prose, and in another server's file, there is nothing to explain.
        request::PrepareRenameRequest::METHOD | request::Rename::METHOD
            if workspace.renamable(path, at).is_none()
                && !workspace.highlights(path).iter().any(|word| word.range.contains(&at)) =>
        {
            Value::Null
        }
        request::PrepareRenameRequest::METHOD => {
            let name =
                workspace.renamable(path, at).ok_or((ErrorCode::RequestFailed, NOT_RENAMABLE.to_owned()))?;
            json!(lines.range(&name))
        }
        request::Rename::METHOD => {
            let edits = workspace.rename(path, at, params["newName"].as_str().unwrap_or_default());
            json!(positions.edits(&edits.map_err(|cause| (ErrorCode::RequestFailed, cause))?))
        }
        request::CodeActionRequest::METHOD => {
            let fixes =
                workspace.fixes(path, offset(&params["range"]["start"])..offset(&params["range"]["end"]));
            let action = |fix: prompt_ide::Fix| lsp::CodeAction {
                kind: Some(lsp::CodeActionKind::QUICKFIX),
                is_preferred: Some(fix.is_certain),
                edit: positions.edits(&fix.edits),
                title: fix.title,
                ..Default::default()
            };
            json!(Vec::from_iter(fixes.into_iter().map(action)))
        }
        request::DocumentSymbolRequest::METHOD => symbols(workspace.symbols(path)),
        request::WorkspaceSymbolRequest::METHOD => {
            symbols(workspace.search(params["query"].as_str().unwrap_or_default()))
        }
        request::SemanticTokensFullRequest::METHOD => {
            json!(lsp::SemanticTokens { result_id: None, data: tokens(&lines, &workspace.highlights(path)) })
        }
        _ => return Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    })
}

fn markdown(text: &str) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: text.to_owned() }
}

fn completion(item: &Completion, order: usize, range: lsp::Range) -> lsp::CompletionItem {
    let kind = match item.kind {
        CompletionKind::Function => lsp::CompletionItemKind::FUNCTION,
        CompletionKind::Field => lsp::CompletionItemKind::FIELD,
        CompletionKind::Variable => lsp::CompletionItemKind::VARIABLE,
        CompletionKind::Key => lsp::CompletionItemKind::PROPERTY,
        CompletionKind::Keyword => lsp::CompletionItemKind::KEYWORD,
        CompletionKind::File => lsp::CompletionItemKind::FILE,
        CompletionKind::Value => lsp::CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Type => lsp::CompletionItemKind::STRUCT,
    };
    lsp::CompletionItem {
        kind: Some(kind),
        documentation: Some(lsp::Documentation::MarkupContent(markdown(&item.about))),
        sort_text: Some(format!("{order:05}")),
        text_edit: Some(lsp::TextEdit::new(range, item.label.clone()).into()),
        ..lsp::CompletionItem::new_simple(item.label.clone(), item.detail.clone())
    }
}

fn symbol(symbol: Symbol, positions: &Positions<'_>) -> Option<lsp::WorkspaceSymbol> {
    let kind = match symbol.kind {
        SymbolKind::Macro => lsp::SymbolKind::FUNCTION,
        SymbolKind::Variable => lsp::SymbolKind::VARIABLE,
        SymbolKind::Heading => lsp::SymbolKind::STRING,
        SymbolKind::Prompt => lsp::SymbolKind::STRUCT,
        SymbolKind::Step => lsp::SymbolKind::EVENT,
    };
    let location = lsp::OneOf::Left(positions.location(&symbol.location)?);
    Some(lsp::WorkspaceSymbol {
        name: symbol.name,
        kind,
        location,
        tags: None,
        container_name: None,
        data: None,
    })
}

/// Each token is placed from the one before, and cannot span lines.
fn tokens(lines: &Lines, highlights: &[Highlight]) -> Vec<lsp::SemanticToken> {
    let (mut data, mut last) = (Vec::new(), lines.position(0));
    for Highlight { range, class, .. } in highlights {
        let (mut start, kind) =
            (range.start, TOKEN_TYPES.iter().position(|(known, _)| known == class).unwrap_or(0));
        for part in lines.text.get(range.clone()).unwrap_or_default().split('\n') {
            let at = lines.position(start);
            start += part.len() + 1;
            if !part.is_empty() {
                data.push(lsp::SemanticToken {
                    delta_line: at.line - last.line,
                    delta_start: at.character - if at.line == last.line { last.character } else { 0 },
                    length: part.encode_utf16().count() as u32,
                    token_type: kind as u32,
                    token_modifiers_bitset: 0,
                });
                last = at;
            }
        }
    }
    data
}
