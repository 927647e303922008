-- Copy this to `lsp/promptc.lua` in your Neovim folder, and call `vim.lsp.enable("promptc")`.
return {
  cmd = { "promptc", "lsp" },
  filetypes = { "markdown", "jinja", "handlebars", "text", "toml", "json", "yaml", "rust" },
  root_markers = { "Cargo.toml", "prompts.toml", "steps_registry.json", ".git" },
}
