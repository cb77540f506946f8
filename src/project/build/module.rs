//! One module, as its build tool describes it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::filter::{Filter, TestFilter};
use super::test_jvm::{BuildSituation, Described, TestJvm};
use super::{JavaOptions, Tool};
use crate::project::text::files_in;
use crate::source::Language;
use crate::{Error, Result, paths};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Module {
    pub name: String,
    pub folder: PathBuf,
    /// The build's output folder. Sources below it are generated.
    pub build_folder: PathBuf,
    pub classes: Vec<PathBuf>,
    /// The folders for the classes and resources of its tests, which need not exist yet.
    pub test_classes: Vec<PathBuf>,
    pub sources: Vec<PathBuf>,
    /// The folders of its resources and its tests' resources, before any filtering.
    pub(super) resources: Vec<PathBuf>,
    pub test_sources: Vec<PathBuf>,
    /// The class path of its tests, without the tests' own classes.
    pub class_path: Vec<PathBuf>,
    /// The entries of the class path that the module's own code cannot see.
    pub test_only: Vec<PathBuf>,
    level: Option<String>,
    pub java_home: Option<PathBuf>,
    /// The options and variables for its tests that the build's own files spell out.
    pub public: TestJvm,
    /// All other options and variables for its tests.
    #[serde(skip)]
    private: TestJvm,
    working_folder: Option<PathBuf>,
    pub java: JavaOptions,
    /// One for each time that the build runs the tests.
    filters: Vec<Filter>,
    pub has_formatter: bool,
    /// The project's checks of style that failed, and that the build had to go without.
    pub failed_checks: Vec<String>,
    pub kotlin_compiler: Vec<PathBuf>,
    /// The version of Surefire or of Gradle.
    pub(super) runner_version: Option<String>,
    /// Whether Gradle's test task is set to the JUnit Platform.
    pub(super) uses_platform: bool,
    /// Whether it is set to TestNG.
    pub(super) uses_testng: bool,
    /// What the POM adds to Surefire, such as a provider that it must use.
    pub(super) runner_dependencies: Vec<String>,
}

impl Module {
    pub(super) fn parse(json: &str) -> Result<Self> {
        // The parser's own message may quote a value, which may be a secret.
        let unreadable = |error: serde_json::Error| {
            Error::Failed(format!(
                "the build's description of a module is unreadable at column {}",
                error.column()
            ))
        };
        let mut module: Self = serde_json::from_str(json).map_err(unreadable)?;
        let described: Described = serde_json::from_str(json).map_err(unreadable)?;
        (module.public, module.private) = described.split();
        module.java.keep_relevant();
        // A build names folders that it had nothing to put in.
        for paths in [
            &mut module.classes,
            &mut module.sources,
            &mut module.class_path,
            &mut module.test_only,
            &mut module.java.runtime_only,
        ] {
            *paths = paths.iter().filter_map(|it| paths::real(it).ok()).collect();
        }
        let folders = [&mut module.folder, &mut module.build_folder];
        for folder in folders
            .into_iter()
            .chain(&mut module.test_classes)
            .chain(&mut module.test_sources)
        {
            *folder = paths::canonical(folder);
        }
        Ok(module)
    }

    /// The language level of its tests, where the build sets one.
    pub fn level(&self) -> Option<u32> {
        let level = self.level.as_deref()?;
        level.strip_prefix("1.").unwrap_or(level).parse().ok()
    }

    pub fn situation(&self) -> BuildSituation {
        BuildSituation {
            working_folder: self.working_folder.as_ref().unwrap_or(&self.folder).clone(),
            private_environment: self.private.environment.clone(),
            private_jvm_args: self.private.options.clone(),
        }
    }

    pub fn filter(&self, tool: Tool) -> TestFilter {
        TestFilter::new(tool, &self.filters)
    }

    /// The names of its top-level classes.
    pub fn class_names(&self) -> Vec<String> {
        let names_below = |root: &PathBuf| -> Vec<String> {
            let name = |file: &PathBuf| {
                let path = file
                    .strip_prefix(root)
                    .ok()?
                    .to_str()?
                    .strip_suffix(".class")?;
                (!path.contains(['$', '-'])).then(|| path.replace(['/', '\\'], "."))
            };
            files_in(root)
                .unwrap_or_default()
                .iter()
                .filter_map(name)
                .collect()
        };
        self.classes.iter().flat_map(names_below).collect()
    }

    /// Where a person would put a test in this language.
    pub fn test_root(&self, language: Language) -> PathBuf {
        let name = match language {
            Language::Java => "java",
            Language::Kotlin => "kotlin",
            Language::Python => "python",
        };
        let mut own = self.test_sources.iter().filter(|it| !self.is_generated(it));
        let root = own.clone().find(|it| it.ends_with(name)).or(own.next());
        root.cloned()
            .unwrap_or_else(|| self.folder.join("src").join("test").join(name))
    }

    pub fn has(&self, class: &str) -> bool {
        let file = class.replace('.', "/") + ".class";
        self.classes.iter().any(|it| it.join(&file).is_file())
    }

    pub fn is_generated(&self, path: &Path) -> bool {
        path.starts_with(&self.build_folder) && self.build_folder != self.folder
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_language_level_loses_its_prefix() {
        let module = Module::parse(r#"{"level": "1.8"}"#).unwrap();

        assert_eq!(module.level(), Some(8));
    }

    #[test]
    fn a_stored_module_holds_no_private_value() {
        let json =
            r#"{"test_jvm": {"options": ["-Dkey=s3cret"], "environment": {"KEY": "s3cret"}}}"#;
        let module = Module::parse(json).unwrap();

        assert_eq!(module.situation().private_jvm_args, ["-Dkey=s3cret"]);
        assert!(!serde_json::to_string(&module).unwrap().contains("s3cret"));
        assert!(!format!("{module:?}").contains("s3cret"));
    }

    #[test]
    fn tests_go_to_the_root_of_their_language_and_never_among_generated_sources() {
        let json = r#"{"folder": "/m", "build_folder": "/m/target", "test_sources": ["/m/target/gen/java", "/m/test", "/m/src/kotlin"]}"#;
        let module = Module::parse(json).unwrap();

        assert_eq!(module.test_root(Language::Java), Path::new("/m/test"));
        assert_eq!(
            module.test_root(Language::Kotlin),
            Path::new("/m/src/kotlin")
        );
    }
}
