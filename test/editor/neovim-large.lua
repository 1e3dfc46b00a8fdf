-- Run by neovim.editor.ts on a large file in which each function has one dead store and one constant. It prints what it saw as JSON.
local seen = {}

local function wait_for(what, test)
  assert(vim.wait(90000, test, 200), 'gave up waiting for ' .. what)
end

local function dead_stores()
  return #vim.tbl_filter(function(diagnostic) return diagnostic.code == 'dse/overwritten' end, vim.diagnostic.get(0))
end

-- The hints on the lines that define %sum.
local function hints()
  local found = vim.tbl_filter(function(hint)
    return vim.fn.getline(hint.inlay_hint.position.line + 1):find('%sum =', 1, true) ~= nil
  end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
  return vim.tbl_map(function(hint) return hint.inlay_hint.label end, found)
end

local function session()
  local functions = vim.fn.searchcount({ pattern = '^define', maxcount = 0 }).total
  wait_for('a dead store in every function', function() return dead_stores() == functions end)
  wait_for('a hint in every function', function() return #hints() == functions end)

  -- Edits in the last function, each answered before the next.
  local line = vim.fn.search('add i32 2, 3', 'bw')
  for operand = 10, 14 do
    vim.fn.setline(line, '  %sum = add i32 2, ' .. operand)
    vim.cmd('silent write')
    wait_for('the new hint', function() return vim.tbl_contains(hints(), '= ' .. (2 + operand)) end)
  end
  wait_for('the findings after the edits', function() return dead_stores() == functions end)
  seen.functions = functions
  seen.hints = #hints()

  local client = vim.lsp.get_clients()[1]
  client:stop()
  wait_for('the server to end', function() return #vim.lsp.get_clients() == 0 end)
  seen.log = vim.lsp.log.get_filename()
end

local ok, failure = pcall(session)
io.stdout:write(vim.json.encode(ok and seen or { failure = failure }))
vim.cmd('qall!')
