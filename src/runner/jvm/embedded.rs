//! The jars inside the binary, unpacked to where a JVM can read them.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::error::Result;
use crate::project::build::Jars;
use crate::unpack::{create_own_folder, in_cache, write_unless_whole};

pub(super) const RUNTIME: &str = "runtime.jar";
pub(super) const AGENT: &str = "agent.jar";
pub(super) const KOTLIN: &str = "kotlin.jar";
const JUNIT: &str = "junit.jar";

const MAVEN: &str = "maven.jar";
const RECORDER: &str = "recorder.jar";

macro_rules! embedded {
    ($name:literal) => {
        (
            $name,
            include_bytes!(concat!(env!("TESTSMITH_JARS"), "/", $name)),
        )
    };
}

const JARS: [(&str, &[u8]); 6] = [
    embedded!("runtime.jar"),
    embedded!("agent.jar"),
    embedded!("junit.jar"),
    embedded!("kotlin.jar"),
    embedded!("maven.jar"),
    embedded!("recorder.jar"),
];

/// What a build tool needs from us.
pub(crate) fn build_jars() -> Result<Jars> {
    let folder = folder()?;
    Ok(Jars {
        maven_extension: folder.join(MAVEN),
        recorder: folder.join(RECORDER),
    })
}

/// The JUnit Platform with its Jupiter and Vintage engines, for the final check.
pub(crate) fn junit_jar() -> Result<PathBuf> {
    Ok(folder()?.join(JUNIT))
}

/// The folder that holds this build's jars.
pub(super) fn folder() -> Result<PathBuf> {
    static FOLDER: OnceLock<Result<PathBuf>> = OnceLock::new();
    FOLDER
        .get_or_init(|| in_cache("the Java agent", unpack))
        .clone()
}

fn unpack(root: &Path) -> io::Result<PathBuf> {
    let folder = std::path::absolute(root)?.join(env!("TESTSMITH_JARS_DIGEST"));
    // -javaagent ends its path at '=', and class paths have no escape for their separator.
    let reserved = ['=', if cfg!(windows) { ';' } else { ':' }];
    if folder.to_str().is_none_or(|path| path.contains(reserved)) {
        return Err(io::Error::other(
            "the JVM cannot take this path as an option",
        ));
    }
    create_own_folder(root)?;
    fs::create_dir_all(&folder)?;
    for (name, bytes) in JARS {
        let jar = folder.join(name);
        let is_intact = || fs::read(&jar).is_ok_and(|found| found == bytes);
        write_unless_whole(&jar, is_intact, |file| file.write_all(bytes))?;
    }
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    fn unpack_in_first(roots: impl IntoIterator<Item = PathBuf>) -> Result<PathBuf> {
        crate::unpack::in_first("the Java agent", roots, unpack)
    }

    #[test]
    fn a_damaged_jar_is_unpacked_again() {
        let root = tempfile::tempdir().unwrap();
        let jar = unpack(root.path()).unwrap().join(RUNTIME);
        fs::write(&jar, "damaged").unwrap();
        unpack(root.path()).unwrap();
        assert!(fs::read(jar).unwrap() == JARS[0].1);
    }

    #[test]
    fn folders_that_cannot_be_written_or_named_to_the_jvm_are_passed_over() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("file"), "").unwrap();
        let roots = ["file/cache", "a=b", "with space"].map(|name| root.path().join(name));
        assert!(
            unpack_in_first(roots.clone())
                .unwrap()
                .starts_with(&roots[2])
        );
        assert!(matches!(
            unpack_in_first(roots[..2].to_vec()),
            Err(Error::Usage(_))
        ));
    }
}
