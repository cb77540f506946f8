//! The obstacles that kept a search from many branches, and the lines of `testsmith.toml` that
//! would remove them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::ClassReport;

const MAX_SHOWN: usize = 5;

#[derive(Serialize, Deserialize)]
pub(crate) struct Blocker {
    pub remedy: Remedy,
    /// The class that cannot be made or whose static methods fail, or the closed `module/package`.
    pub name: String,
    /// How many branches were missed because of it.
    pub branches: usize,
}

/// A key of `testsmith.toml`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Remedy {
    Factories,
    MockStatic,
    JvmArgs,
}

/// Advice for the user: one sentence, followed by valid TOML. Empty if no class has a blocker.
pub(super) fn advice(classes: &[ClassReport]) -> Vec<String> {
    let mut lines = Vec::new();
    let types = worst(classes, Remedy::Factories);
    if let Some(fixtures) = fixtures_class(classes) {
        lines.extend(types.iter().map(|(name, branches)| {
            let simple = name.rsplit(['.', '$']).next().unwrap_or_default();
            format!(
                "  # {branches} branches need a public static method there that gives a {simple}"
            )
        }));
        lines.insert(
            0,
            format!("  factories = [{fixtures:?}]  # write this class among your tests"),
        );
    }
    let statics = worst(classes, Remedy::MockStatic);
    if !statics.is_empty() {
        lines.push("  mock_static = [".into());
        lines.extend(statics.iter().map(|(name, branches)| {
            format!("    {name:?},  # its static methods stop tests short of {branches} branches")
        }));
        lines.push("  ]".into());
    }
    if !lines.is_empty() {
        lines.insert(0, "  [application]".into());
    }
    lines.splice(..0, exports(classes));
    if !lines.is_empty() {
        lines.insert(0, "To reach more branches, add to testsmith.toml:".into());
    }
    lines
}

fn exports(classes: &[ClassReport]) -> Vec<String> {
    let blockers = classes.iter().flat_map(|it| &it.blockers);
    let closed = blockers.filter(|it| it.remedy == Remedy::JvmArgs);
    let option = |it: &Blocker| {
        format!(
            "    {:?},",
            format!("--add-exports={}=ALL-UNNAMED", it.name)
        )
    };
    let mut lines = Vec::from_iter(closed.map(option).collect::<BTreeSet<_>>());
    if !lines.is_empty() {
        lines.insert(
            0,
            "  jvm_args = [  # a build must also compile and run its tests with these".into(),
        );
        lines.push("  ]".into());
    }
    lines
}

/// The classes that a remedy is for, each once, with the most branches first.
fn worst(classes: &[ClassReport], remedy: Remedy) -> Vec<(&str, usize)> {
    let mut totals = BTreeMap::new();
    for blocker in classes.iter().flat_map(|it| &it.blockers) {
        if blocker.remedy == remedy {
            *totals.entry(blocker.name.as_str()).or_insert(0) += blocker.branches;
        }
    }
    let mut worst: Vec<_> = totals.into_iter().collect();
    worst.sort_by_key(|it| std::cmp::Reverse(it.1));
    worst.truncate(MAX_SHOWN);
    worst
}

/// One class holds all the factories. It goes beside the first subject that needs one.
fn fixtures_class(classes: &[ClassReport]) -> Option<String> {
    let needs_one = |class: &&ClassReport| {
        class
            .blockers
            .iter()
            .any(|it| it.remedy == Remedy::Factories)
    };
    let subject = &classes.iter().find(needs_one)?.class;
    let package = &subject[..subject.rfind('.').map_or(0, |dot| dot + 1)];
    Some(format!("{package}Fixtures"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocked(class: &str, blockers: &[(Remedy, &str, usize)]) -> ClassReport {
        let blocker = |&(remedy, name, branches): &(Remedy, &str, usize)| Blocker {
            remedy,
            name: name.into(),
            branches,
        };
        ClassReport {
            class: class.into(),
            blockers: blockers.iter().map(blocker).collect(),
            ..ClassReport::default()
        }
    }

    #[test]
    fn the_advice_is_toml_that_names_each_class_once() {
        let (licence, session) = (
            (Remedy::Factories, "a.Licence", 4),
            (Remedy::MockStatic, "a.Session", 5),
        );
        let classes = [
            blocked(
                "a.Till",
                &[licence, session, (Remedy::Factories, "a.Key", 6)],
            ),
            blocked("b.Safe", &[licence, session, (Remedy::JvmArgs, "m/p", 9)]),
        ];

        let lines = advice(&classes);

        let table: toml::Table = lines[1..].join("\n").parse().unwrap();
        assert_eq!(table["application"]["factories"], vec!["a.Fixtures"].into());
        assert_eq!(
            table["application"]["mock_static"],
            vec!["a.Session"].into()
        );
        assert_eq!(
            table["jvm_args"],
            vec!["--add-exports=m/p=ALL-UNNAMED"].into()
        );
        let licences = Vec::from_iter(lines.iter().filter(|it| it.contains("Licence")));
        assert_eq!(
            licences,
            ["  # 8 branches need a public static method there that gives a Licence"]
        );
        assert_eq!(advice(&[blocked("a.Till", &[])]), [""; 0]);
    }
}
