-- Drives `promptc lsp` from Neovim, with the settings that we publish. `promptc` must be on the path.
-- usage: nvim --clean --headless -l .ci/neovim.lua

local root = vim.fn.tempname() .. " é"
vim.fn.mkdir(root, "p")
vim.fn.writefile({}, root .. "/prompts.toml")
vim.fn.writefile({ "---", "variables:", "  issue: {type: u32, description: The ticket.}", "  user: {name: str}", "---", "😀 {{ isue }} {% include '_who.md' %}" }, root .. "/p.md")
vim.fn.writefile({ "{{ user.name }} #{{ issue }}" }, root .. "/_who.md")

vim.opt.runtimepath:append(vim.fn.getcwd() .. "/editors/neovim")
vim.lsp.enable("promptc")
vim.cmd.edit(vim.fn.fnameescape(root .. "/p.md"))

local function wait(what, is_done)
  assert(vim.wait(20000, is_done, 10), "timed out: " .. what)
end

local function ask(method)
  local answers = vim.lsp.buf_request_sync(0, "textDocument/" .. method, vim.lsp.util.make_position_params(0, "utf-16"), 20000)
  return select(2, next(answers)).result
end

wait("a diagnostic", function() return #vim.diagnostic.get(0) == 1 end)
vim.cmd("edit!")
vim.diagnostic.reset()
wait("the diagnostic after a reload", function() return #vim.diagnostic.get(0) == 1 end)
local found = vim.diagnostic.get(0)[1]
assert(vim.fn.getline(6):sub(found.col + 1, found.end_col) == "isue")

vim.api.nvim_win_set_cursor(0, { 6, found.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == "Change to `issue`" end })
wait("the fix", function() return #vim.diagnostic.get(0) == 0 end)
assert(ask("hover").contents.value:find("The ticket.", 1, true))
wait("colours", function() return (vim.lsp.semantic_tokens.get_at_pos(0, 5, found.col) or {})[1] ~= nil end)

vim.lsp.buf.rename("ticket")
wait("the rename", function() return vim.fn.getline(3):find("ticket:") ~= nil end)
assert(vim.fn.getbufline(root .. "/_who.md", 1)[1] == "{{ user.name }} #{{ ticket }}")

vim.fn.append("$", "{% include '_new.md' %}")
wait("a missing file", function() return #vim.diagnostic.get(0) == 1 end)
vim.fn.writefile({ "New." }, root .. "/_new.md")
wait("a file that another program wrote", function() return #vim.diagnostic.get(0) == 0 end)

vim.fn.append("$", "{{ user. ")
vim.api.nvim_win_set_cursor(0, { 8, 8 })
assert(ask("completion")[1].label == "name")

vim.fn.setline(8, "{% macro idle() %}{% endmacro %}")
local function prepare_rename(line, character)
  local place = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = line, character = character } }
  return select(2, next(vim.lsp.buf_request_sync(0, "textDocument/prepareRename", place, 10000)))
end
local refusal = prepare_rename(7, 10)
assert((refusal.err or refusal.error).message:find("a macro that a prompt uses", 1, true))
vim.fn.delete(root, "rf")
print("neovim: ok\n")
