-- Run by neovim.editor.ts on an open copy of the tour. It works through Neovim's own commands, and prints what it saw as JSON.
local seen = {}

local function wait_for(what, test)
  assert(vim.wait(90000, test, 20), 'gave up waiting for ' .. what)
end

local function holds(text)
  return vim.fn.search('\\V' .. text, 'cnw') > 0
end

local function go_to(text)
  assert(vim.fn.search('\\V' .. text, 'cw') > 0, 'no ' .. text)
end

local function has_diagnostic(group)
  return vim.iter(vim.diagnostic.get(0)):any(function(diagnostic) return vim.startswith(diagnostic.code, group) end)
end

local function session()
  wait_for('the dead store', function() return has_diagnostic('dse/') end)
  wait_for('hints', function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0 end)
  seen.hints = vim.tbl_map(function(hint) return hint.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 }))

  go_to('%fast, label')
  wait_for('semantic tokens', function() return #(vim.lsp.semantic_tokens.get_at_pos() or {}) > 0 end)
  seen.token = vim.lsp.semantic_tokens.get_at_pos()[1].type
  vim.lsp.buf.definition()
  wait_for('the jump', function() return vim.startswith(vim.api.nvim_get_current_line(), 'fast:') end)

  go_to('%answer = phi')
  vim.lsp.buf.hover()
  wait_for('the hover', function() return #vim.api.nvim_list_wins() > 1 end)
  seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, true), '\n')

  go_to('store i32 0')
  vim.lsp.buf.code_action({ filter = function(action) return action.title == 'Remove dead store' end, apply = true })
  wait_for('the fix', function() return not holds('store i32 0') end)

  go_to('%start')
  vim.lsp.buf.rename('first value')
  wait_for('the rename', function() return holds('store i32 %"first value"') end)

  vim.fn.append('.', '  wrong')
  wait_for('the error', function() return has_diagnostic('syntax/') end)
  vim.cmd('+1delete')
  wait_for('the error to go', function() return not has_diagnostic('syntax/') end)

  vim.lsp.buf.code_action({ context = { only = { 'source.fixAll.irlens' } }, apply = true })
  wait_for('fix-all', function() return holds('ret i32 42') end)
  vim.cmd('silent write')
  seen.log = vim.lsp.log.get_filename()
end

local ok, failure = pcall(session)
io.stdout:write(vim.json.encode(ok and seen or { failure = failure }))
vim.cmd('qall!')
