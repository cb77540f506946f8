//! Finds the build that a folder belongs to.

use std::path::Path;

use super::{Project, Tool};
use crate::project::text::read_lenient;

const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const GRADLE_BUILDS: [&str; 2] = ["build.gradle", "build.gradle.kts"];

impl Project {
    /// The whole build around a folder, since a module needs its siblings. Where both tools have
    /// one, Maven's is taken unless `tool` says otherwise.
    pub fn around(folder: &Path, tool: Option<Tool>) -> Option<Self> {
        let has = |folder: &Path, names: &[&str]| names.iter().any(|it| folder.join(it).is_file());
        let mut above = folder.ancestors();
        let (nearest, tool) = above.find_map(|candidate| {
            if has(candidate, &["pom.xml"]) && tool != Some(Tool::Gradle) {
                Some((candidate, Tool::Maven))
            } else {
                (has(candidate, &[GRADLE_SETTINGS, GRADLE_BUILDS].concat())
                    && tool != Some(Tool::Maven))
                .then_some((candidate, Tool::Gradle))
            }
        })?;
        let root = match tool {
            Tool::Maven => above.fold(
                nearest,
                |root, outer| if lists(outer, root) { outer } else { root },
            ),
            Tool::Gradle => nearest
                .ancestors()
                .find(|it| has(it, &GRADLE_SETTINGS))
                .unwrap_or(nearest),
        };
        Some(Self {
            root: root.into(),
            tool,
        })
    }
}

/// Whether the POM in one folder has another folder among its modules.
fn lists(outer: &Path, module: &Path) -> bool {
    let pom = read_lenient(&outer.join("pom.xml")).unwrap_or_default();
    let uncommented: String = pom
        .split("<!--")
        .enumerate()
        .map(|(at, part)| {
            if at == 0 {
                part
            } else {
                part.split_once("-->").map_or("", |it| it.1)
            }
        })
        .collect();
    let names = uncommented
        .split("<module>")
        .skip(1)
        .filter_map(|it| it.split('<').next());
    names
        .map(|it| outer.join(it.trim().trim_end_matches("pom.xml")))
        .any(|it| dunce::canonicalize(it).is_ok_and(|it| it == module))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root_of(files: &[(&str, &str)], start: &str, tool: Option<Tool>) -> Option<(String, Tool)> {
        let folder = tempfile::tempdir().unwrap();
        let base = dunce::canonicalize(folder.path()).unwrap();
        for (path, text) in files {
            std::fs::create_dir_all(base.join(path).parent().unwrap()).unwrap();
            std::fs::write(base.join(path), text).unwrap();
        }
        let project = Project::around(&base.join(start), tool)?;
        Some((
            project.root.strip_prefix(base).ok()?.display().to_string(),
            project.tool,
        ))
    }

    #[test]
    fn a_module_belongs_to_the_pom_that_lists_it_and_to_no_other() {
        let files = [
            (
                "pom.xml",
                "<module> libs/a </module><!-- <module>b</module> -->",
            ),
            ("libs/a/pom.xml", ""),
            ("b/pom.xml", ""),
        ];

        assert_eq!(
            root_of(&files, "libs/a/src", None),
            Some(("".into(), Tool::Maven))
        );
        assert_eq!(root_of(&files, "b", None), Some(("b".into(), Tool::Maven)));
    }

    #[test]
    fn a_gradle_build_starts_at_its_settings() {
        let files = [
            ("x/settings.gradle.kts", ""),
            ("x/a/build.gradle.kts", ""),
            ("x/a/pom.xml", ""),
        ];

        assert_eq!(
            root_of(&files, "x/a", Some(Tool::Gradle)),
            Some(("x".into(), Tool::Gradle))
        );
        assert_eq!(
            root_of(&files, "x/a", None),
            Some(("x/a".into(), Tool::Maven))
        );
    }
}
