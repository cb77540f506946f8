//! Finds the build that a folder belongs to.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{Project, Tool};
use crate::project::python::MARKERS;
use crate::project::text::read_lenient;

const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const GRADLE_BUILDS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?s)<!--.*?-->").expect("a valid pattern"));

impl Project {
    /// The whole build around a folder, since a module needs its siblings. Where several tools have
    /// one, Maven's is taken, then Gradle's, unless `tool` says otherwise.
    pub fn around(folder: &Path, tool: Option<Tool>) -> Option<Self> {
        let has = |folder: &Path, names: &[&str]| names.iter().any(|it| folder.join(it).is_file());
        let mut above = folder.ancestors();
        let (nearest, tool) = above.find_map(|candidate| {
            let gradle = [GRADLE_SETTINGS, GRADLE_BUILDS].concat();
            let markers = [
                (Tool::Maven, &["pom.xml"][..]),
                (Tool::Gradle, &gradle),
                (Tool::Python, &MARKERS),
            ];
            let is_there = |(own, names): &(Tool, &[&str])| {
                tool.is_none_or(|it| it == *own) && has(candidate, names)
            };
            markers
                .into_iter()
                .find(is_there)
                .map(|it| (candidate, it.0))
        })?;
        let root = match tool {
            Tool::Maven => above.fold(
                nearest,
                |root, outer| if lists(outer, root) { outer } else { root },
            ),
            Tool::Python => nearest,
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
    let pom = COMMENT.replace_all(&pom, "");
    // From model 4.1.0 on, an aggregator with no list has every folder beside it that has a POM.
    if !pom.contains("<module") && !pom.contains("<subproject") {
        let is_aggregator = texts(&pom, "packaging").eq(["pom"]);
        let is_maven_3 = texts(&pom, "modelVersion").eq(["4.0.0"]);
        return is_aggregator && !is_maven_3 && module.parent() == Some(outer);
    }
    texts(&pom, "module")
        .chain(texts(&pom, "subproject"))
        .map(|it| outer.join(it.trim_end_matches("pom.xml")))
        .any(|it| crate::paths::real(it).is_ok_and(|it| it == module))
}

/// The text of each element of one name.
fn texts<'a>(xml: &'a str, element: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let rests = Vec::from_iter(xml.split(&format!("<{element}>")).skip(1));
    rests
        .into_iter()
        .filter_map(|it| Some(it.split('<').next()?.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root_of(files: &[(&str, &str)], start: &str, tool: Option<Tool>) -> Option<(String, Tool)> {
        let folder = tempfile::tempdir().unwrap();
        let base = crate::paths::real(folder.path()).unwrap();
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
    fn maven_4_lists_subprojects_or_takes_all_that_are_beside_it() {
        let root = |pom: &str| {
            root_of(&[("pom.xml", pom), ("a/pom.xml", "")], "a", None)
                .unwrap()
                .0
        };
        let aggregator =
            |model| format!("<modelVersion>{model}</modelVersion><packaging>pom</packaging>");

        assert_eq!(
            root("<subprojects><subproject>a</subproject></subprojects>"),
            ""
        );
        assert_eq!(root(&aggregator("4.1.0")), "");
        assert_eq!(root(&(aggregator("4.1.0") + "<subprojects/>")), "a");
        assert_eq!(root(&aggregator("4.0.0")), "a");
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
