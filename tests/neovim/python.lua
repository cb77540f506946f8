-- Asks for the tests of one Python function. `tests/end_to_end/editors.rs` sets it up.

local program, source, line = arg[1], arg[2], tonumber(arg[3])
local message

local function await(what, is_done)
  assert(vim.wait(300000, is_done, 20), "waited in vain for " .. what)
end

vim.lsp.config("testsmith", { cmd = { program, "lsp" } })
vim.lsp.handlers["window/showMessage"] = function(_, params)
  message = params.message
end
vim.ui.select = function(items, _, choose)
  assert(items[2].action.title == "Generate tests for fee()", vim.inspect(items))
  choose(items[2])
end
vim.cmd.edit(source)
await("the server", function()
  return vim.lsp.get_clients({ bufnr = 0 })[1] ~= nil
end)
vim.api.nvim_win_set_cursor(0, { line, 0 })
vim.lsp.buf.code_action()
await("a message", function()
  return message ~= nil
end)
assert(message:find("shop.ledger: ", 1, true), message)
vim.cmd.write()
