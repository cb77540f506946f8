//! Which test framework a module's build runs, and the lines to add if it runs none.

use std::path::PathBuf;

use super::{Module, Tool};
use crate::paths;
use crate::project::jar::Jar;

const JUPITER: &str = "5.14.1";
const SUREFIRE: &str = "3.5.3";

/// The test libraries that a build would run a suite with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Frameworks {
    pub has_five: bool,
    pub has_four: bool,
    pub is_before_4_13: bool,
    /// The build runs TestNG, whose tests it would stop running if JUnit were added.
    pub is_testng: bool,
}

/// The test libraries on a class path.
#[derive(Clone, Copy, Default)]
pub(crate) struct Libraries {
    /// Whether the module has JUnit Jupiter 5.4 or later.
    jupiter: bool,
    pub params: bool,
    jupiter_engine: bool,
    launcher: bool,
    four: bool,
    four_13: bool,
    vintage_engine: bool,
    testng: bool,
    /// Whether its TestNG is 6.9.5 or later, and so has `assertThrows`.
    pub testng_6_9_5: bool,
}

impl Libraries {
    pub fn on<'a>(class_path: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let names: Vec<_> = class_path
            .into_iter()
            .map(|it| (paths::file_name(it), it))
            .collect();
        let named = names
            .iter()
            .filter(|it| it.0.contains("junit") || it.0.contains("testng"));
        let jars: Vec<_> = named.filter_map(|it| Jar::open(it.1).ok()).collect();
        let has = |class: &str| {
            jars.iter()
                .flat_map(|it| &it.files)
                .any(|it| it.path == format!("org/{class}.class"))
        };
        Self {
            jupiter: has("junit/jupiter/api/io/TempDir"),
            params: has("junit/jupiter/params/ParameterizedTest"),
            jupiter_engine: has("junit/jupiter/engine/JupiterTestEngine"),
            launcher: has("junit/platform/launcher/Launcher"),
            four: has("junit/rules/TemporaryFolder"),
            four_13: has("junit/function/ThrowingRunnable"),
            vintage_engine: has("junit/vintage/engine/VintageTestEngine"),
            testng: has("testng/TestNG"),
            testng_6_9_5: has("testng/Assert$ThrowingRunnable"),
        }
    }

    pub fn has_four_before_4_13(self) -> bool {
        self.four && !self.four_13
    }
}

impl Module {
    pub fn framework(&self, tool: Tool) -> Frameworks {
        self.framework_with(tool, self.libraries())
    }

    /// What to add to the module's build file so that it runs this major version of JUnit.
    pub fn advice(&self, tool: Tool, major: u8) -> String {
        self.advice_with(tool, major, self.libraries())
    }

    fn libraries(&self) -> Libraries {
        Libraries::on(&self.class_path)
    }

    fn runner_is_at_least(&self, wanted: [u32; 2]) -> bool {
        let parts = self
            .runner_version
            .iter()
            .flat_map(|it| it.split(['.', '-']));
        let numbers: Vec<u32> = parts.map_while(|it| it.parse().ok()).collect();
        numbers.is_empty() || numbers[..] >= wanted[..]
    }

    fn framework_with(&self, tool: Tool, has: Libraries) -> Frameworks {
        // Surefire uses only the providers that the POM names. Otherwise it prefers the Platform to
        // TestNG, and TestNG to JUnit 4.
        let names = |provider: &str| {
            self.runner_dependencies
                .iter()
                .any(|name| name.starts_with(provider))
        };
        let finds_platform = has.jupiter
            && (self.runner_is_at_least([3, 0])
                || (self.runner_is_at_least([2, 22]) && has.jupiter_engine));
        let is_testng = match tool {
            Tool::Maven if names("surefire-junit") => false,
            Tool::Maven => names("surefire-testng") || (has.testng && !finds_platform),
            _ => self.uses_testng,
        };
        let (has_five, has_four) = match tool {
            _ if is_testng => (false, false),
            Tool::Maven if names("surefire-junit4") && !names("surefire-junit-platform") => {
                (false, has.four)
            }
            // Surefire takes the Platform if it finds it. From 3.0 on it fetches the engines itself.
            Tool::Maven if self.runner_is_at_least([3, 0]) => (has.jupiter, has.four),
            Tool::Maven if self.runner_is_at_least([2, 22]) && has.jupiter_engine => {
                (has.jupiter, has.four && has.vintage_engine)
            }
            Tool::Gradle if self.uses_platform => {
                let can_launch = has.launcher || !self.runner_is_at_least([9, 0]);
                (
                    can_launch && has.jupiter && has.jupiter_engine,
                    can_launch && has.four && has.vintage_engine,
                )
            }
            _ => (false, has.four),
        };
        Frameworks {
            has_five,
            has_four,
            is_before_4_13: !has.four_13,
            is_testng,
        }
    }

    fn advice_with(&self, tool: Tool, major: u8, has: Libraries) -> String {
        let mut wanted = Vec::new();
        if major == 4 {
            wanted.extend((!has.four).then_some(["junit", "junit", "4.13.2"]));
            wanted.extend((has.jupiter_engine && !has.vintage_engine).then_some([
                "org.junit.vintage",
                "junit-vintage-engine",
                JUPITER,
            ]));
        } else if !has.jupiter || (!has.jupiter_engine && tool == Tool::Gradle) {
            wanted.push(["org.junit.jupiter", "junit-jupiter", JUPITER]);
        }
        let mut lines = Vec::new();
        let file = if tool == Tool::Maven {
            for [group, artifact, version] in wanted {
                lines.push(format!("<!-- in <dependencies> -->\n<dependency>\n  <groupId>{group}</groupId>\n  <artifactId>{artifact}</artifactId>\n  <version>{version}</version>\n  <scope>test</scope>\n</dependency>"));
            }
            if major == 5 && !self.runner_is_at_least([3, 0]) {
                lines.push(format!("<!-- in <build><plugins> -->\n<plugin>\n  <artifactId>maven-surefire-plugin</artifactId>\n  <version>{SUREFIRE}</version>\n</plugin>"));
            }
            "pom.xml"
        } else {
            // These lines mean the same in Groovy and in Kotlin.
            let mut dependencies: Vec<_> = wanted
                .iter()
                .map(|it| format!("    testImplementation(\"{}\")\n", it.join(":")))
                .collect();
            if (major == 5 || self.uses_platform) && !has.launcher {
                dependencies.push(
                    "    testRuntimeOnly(\"org.junit.platform:junit-platform-launcher\")\n".into(),
                );
            }
            lines.extend(
                (!dependencies.is_empty())
                    .then(|| format!("dependencies {{\n{}}}", dependencies.concat())),
            );
            lines.extend(
                (major == 5 && !self.uses_platform)
                    .then(|| "tasks.test { useJUnitPlatform() }".into()),
            );
            if self.folder.join("build.gradle.kts").exists() {
                "build.gradle.kts"
            } else {
                "build.gradle"
            }
        };
        format!(
            "add to {}:\n\n    {}\n",
            self.folder.join(file).display(),
            lines.join("\n").replace('\n', "\n    ")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const JUPITER_ALONE: Libraries = Libraries {
        params: false,
        jupiter: true,
        jupiter_engine: true,
        launcher: false,
        four: false,
        four_13: false,
        vintage_engine: false,
        testng: false,
        testng_6_9_5: false,
    };

    fn module(version: &str, uses_platform: bool) -> Module {
        Module::parse(&format!(
            r#"{{"runner_version": "{version}", "uses_platform": {uses_platform}}}"#
        ))
        .unwrap()
    }

    #[test]
    fn a_surefire_that_would_silently_skip_jupiter_is_named_in_the_advice() {
        let old = module("2.12.4", false);
        let advice = old.advice_with(Tool::Maven, 5, JUPITER_ALONE);

        assert!(!old.framework_with(Tool::Maven, JUPITER_ALONE).has_five);
        assert!(
            module("2.22.2", false)
                .framework_with(Tool::Maven, JUPITER_ALONE)
                .has_five
        );
        assert!(advice.contains("maven-surefire-plugin") && !advice.contains("<dependency>"));
    }

    #[test]
    fn a_junit_4_jar_beside_testng_is_not_run() {
        let both = Libraries {
            testng: true,
            four: true,
            ..Libraries::default()
        };

        let framework = module("3.5.3", false).framework_with(Tool::Maven, both);

        assert!(framework.is_testng && !framework.has_four);
    }

    #[test]
    fn gradle_needs_the_platform_switched_on_and_from_9_its_launcher() {
        let runs = |version, platform| {
            module(version, platform)
                .framework_with(Tool::Gradle, JUPITER_ALONE)
                .has_five
        };
        let advice = module("9.3.1", false).advice_with(Tool::Gradle, 5, JUPITER_ALONE);

        assert_eq!(
            [runs("8.14", true), runs("8.14", false), runs("9.3.1", true)],
            [true, false, false]
        );
        assert!(
            advice.contains("junit-platform-launcher") && advice.contains("useJUnitPlatform()")
        );
    }
}
