-- Starts testsmith's language server in Neovim 0.11 or later.
vim.lsp.config("testsmith", {
  cmd = { "testsmith", "lsp" },
  filetypes = { "java", "kotlin", "python" },
  root_markers = { "pom.xml", "settings.gradle", "settings.gradle.kts", "pyproject.toml", "setup.py", ".git" },
})
vim.lsp.enable("testsmith")
