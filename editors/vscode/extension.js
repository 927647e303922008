// Starts `promptc lsp`. The server decides which files are its own, so it is offered all that may be.

const { execFile } = require("node:child_process");
const { promisify } = require("node:util");
const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const FILES = "**/*.{md,txt,prompt,j2,jinja,jinja2,hbs,handlebars,toml,json,yml,yaml,rs}";

/** @type {LanguageClient | undefined} */
let client;

async function activate() {
  const command = workspace.getConfiguration("promptc").get("path", "promptc");
  client = new LanguageClient("promptc", "promptc", { command, args: ["lsp"] }, {
    documentSelector: [{ scheme: "file", pattern: FILES }],
    middleware: {
      // Only one extension can colour a file, and Rust's must stay rust-analyzer.
      provideDocumentSemanticTokens: (document, token, next) => (document.languageId === "rust" ? null : next(document, token)),
    },
  });
  try {
    // The client retries a missing program for a long time, and then does not say what is missing.
    await promisify(execFile)(command, ["--version"]);
    await client.start();
  } catch {
    void window.showErrorMessage(`Cannot start "${command} lsp". Install promptc, or set promptc.path.`);
  }
}

function deactivate() {
  return client?.isRunning() ? client.stop() : undefined;
}

module.exports = { activate, deactivate };
