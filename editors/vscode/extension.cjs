// Starts `testsmith lsp`, which does all the work.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("testsmith");
  const command = settings.get("path", "testsmith");
  const args = ["lsp", ...settings.get("arguments", /** @type {string[]} */ ([]))];
  await deactivate();
  client = new LanguageClient(
    "testsmith",
    { command, args },
    {
      documentSelector: [{ scheme: "file", pattern: "**/*.{java,kt,py}" }],
      middleware: {
        // The build reads the sources from the disk.
        async executeCommand(name, parameters, next) {
          await vscode.workspace.saveAll();
          return next(name, parameters);
        },
      },
    },
  );
  await client.start().catch(() => {
    vscode.window.showErrorMessage(`Cannot start ${command}. Set testsmith.path to the program.`);
  });
}

/** @param {vscode.ExtensionContext} context */
async function activate(context) {
  let started = start();
  context.subscriptions.push(
    vscode.commands.registerCommand("testsmith.choose", async () => {
      // There are no actions until the server is up.
      await started;
      await vscode.commands.executeCommand("editor.action.codeAction", {
        kind: "refactor.testsmith",
        apply: "ifSingle",
      });
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("testsmith")) started = started.then(start);
    }),
  );
  await started;
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

module.exports = { activate, deactivate };
