//! The server for coding agents, driven by the official TypeScript client.

use std::path::Path;

use crate::workspace::{Workspace, succeeded};

#[test]
#[ignore = "needs Node.js, and `npm ci` first"]
fn an_agent_previews_writes_compares_and_cancels() {
    let shop = Workspace::copy_of("shop");
    shop.write(".gitignore", "target/\n");
    shop.commit();

    succeeded(
        shop.tool("node")
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mcp/client.js"))
            .arg(env!("CARGO_BIN_EXE_testsmith")),
    );
}
