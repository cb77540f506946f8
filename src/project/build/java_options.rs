//! How a build compiles and loads its tests, beyond their class path.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::project::jvm_options;
use crate::project::text::Encoding;

/// The options of javac that decide whether a test compiles. Others, such as those for annotation
/// processors, may hold a secret or name a file.
const RELEVANT_OPTIONS: [&str; 9] = [
    "-Xlint",
    "-Werror",
    "-deprecation",
    "-nowarn",
    "-parameters",
    "--enable-preview",
    "--add-exports",
    "--add-modules",
    "--add-reads",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct JavaOptions {
    /// The arguments for javac.
    pub compiler_args: Vec<String>,
    /// The encoding of the Java sources.
    pub encoding: Encoding,
    /// The entries of the class path that tests run with, but are not compiled against.
    pub runtime_only: Vec<PathBuf>,
    /// Folders with redacted copies of the resources that hold private values. They come first on
    /// the class path.
    pub stand_ins: Vec<PathBuf>,
    /// Whether javac patches the tests into the module that their class path declares first.
    pub compiles_in_module: bool,
    /// Whether they also run in that module, and not on the class path.
    pub runs_in_module: bool,
}

impl JavaOptions {
    pub fn exported_packages(&self) -> Vec<String> {
        let package = |option: &String| {
            let (name, readers) = option.strip_prefix("--add-exports=")?.split_once('=')?;
            let package = name.split_once('/')?.1;
            readers.contains("ALL-UNNAMED").then(|| package.into())
        };
        self.compiler_args.iter().filter_map(package).collect()
    }

    /// Leaves out the compiler's options that the final check has no use for.
    pub(super) fn keep_relevant(&mut self) {
        self.compiler_args = jvm_options::normalised(&self.compiler_args);
        self.compiler_args
            .retain(|option| RELEVANT_OPTIONS.contains(&jvm_options::name(option)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_for_plugins_and_processors_are_left_out() {
        let line = "-Xlint:all,-serial -Atoken=s3cret -Xplugin:ErrorProne --add-modules a -Werror";
        let mut options = JavaOptions {
            compiler_args: line.split(' ').map(String::from).collect(),
            ..JavaOptions::default()
        };

        options.keep_relevant();

        assert_eq!(
            options.compiler_args,
            ["-Xlint:all,-serial", "--add-modules=a", "-Werror"]
        );
    }
}
