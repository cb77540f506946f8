//! The obstacles that kept a search from many branches, and the lines of `testsmith.toml` that
//! would remove them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ClassReport;

const MAX_SHOWN: usize = 5;

#[derive(Serialize, Deserialize)]
pub(crate) struct Blocker {
    pub remedy: Remedy,
    /// The class that cannot be made, or whose static methods fail.
    pub name: String,
    /// How many branches were missed because of it.
    pub branches: usize,
}

/// A key of the `[application]` table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Remedy {
    Factories,
    MockStatic,
}

/// Advice for the user: one sentence, followed by valid TOML. Empty if no class has a blocker.
pub(super) fn advice(classes: &[ClassReport]) -> Vec<String> {
    let mut totals = BTreeMap::new();
    for blocker in classes.iter().flat_map(|it| &it.blockers) {
        *totals
            .entry((blocker.remedy, blocker.name.as_str()))
            .or_insert(0) += blocker.branches;
    }
    let mut worst: Vec<_> = totals.into_iter().collect();
    worst.sort_by_key(|it| std::cmp::Reverse(it.1));
    worst.truncate(MAX_SHOWN);
    worst.sort_by_key(|it| it.0.0);
    let mut lines = Vec::new();
    for group in worst.chunk_by(|left, right| left.0.0 == right.0.0) {
        let is_static = group[0].0.0 == Remedy::MockStatic;
        lines.push(format!(
            "  {} = [",
            if is_static {
                "mock_static"
            } else {
                "factories"
            }
        ));
        lines.extend(group.iter().map(|((_, name), branches)| {
            let simple = name.rsplit('.').next().unwrap_or_default();
            let mut blocked = classes.iter().filter(|it| it.blockers.iter().any(|it| it.name == *name));
            let subject = blocked.next().map_or("", |it| &it.class);
            let package = &subject[..subject.rfind('.').map_or(0, |it| it + 1)];
            match is_static {
                true => format!("    {name:?},  # its static methods stop tests short of {branches} branches"),
                false => format!(
                    "    {:?},  # write this class, with a static method that gives a {simple}: {branches} branches need one",
                    format!("{package}Fixtures")
                ),
            }
        }));
        lines.push("  ]".into());
    }
    if !lines.is_empty() {
        lines.splice(
            ..0,
            [
                "To reach more branches, add to testsmith.toml:".into(),
                "  [application]".into(),
            ],
        );
    }
    lines
}
