//! Finds a JDK, its release and the JVM library that workers load.

use std::env::{self, consts};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{Error, Result};
use crate::paths;

const OLDEST_RELEASE: u32 = 8;
const NEXT_STEP: &str = "install JDK 8 or later, and name it with --java-home or JAVA_HOME";

/// An installed JDK that has a compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Jdk {
    pub home: PathBuf,
    /// The feature release: 8, 17, 25.
    pub version: u32,
    pub libjvm: PathBuf,
}

impl Jdk {
    /// The JDK at `explicit`, else at `JAVA_HOME`, else the one that owns the `java` on `PATH`.
    pub(crate) fn locate(explicit: Option<&Path>) -> Result<Self> {
        if let Some(folder) = explicit {
            return Self::at(folder, "--java-home");
        }
        if let Some(folder) = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
            return Self::at(Path::new(&folder), "JAVA_HOME");
        }
        let java = env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .map(|folder| folder.join(program("java")))
            .find(|java| java.is_file())
            .ok_or_else(|| {
                Error::Usage(format!(
                    "no JDK found: JAVA_HOME is not set and there is no java on PATH\n  {NEXT_STEP}"
                ))
            })?;
        let java = paths::canonical(&java);
        let folder = java.ancestors().nth(2).unwrap_or(&java);
        let origin = "the java on PATH";
        Self::at(folder, origin).or_else(|error| {
            // A version manager's shim, or the stub on macOS, lives outside the JDK that it starts.
            match ask(&java, "java.home") {
                Some(home) => Self::at(Path::new(&home), origin),
                None => Err(error),
            }
        })
    }

    /// The full version, such as `17.0.15`.
    pub(crate) fn full_version(&self) -> String {
        release_note(&self.home).unwrap_or_else(|| self.version.to_string())
    }

    /// The jar that holds the compiler on JDK 8.
    pub(crate) fn tools_jar(&self) -> Option<PathBuf> {
        (self.version == 8).then(|| self.home.join("lib").join("tools.jar"))
    }

    fn at(folder: &Path, origin: &str) -> Result<Self> {
        let unusable = |why: &str| {
            let folder = folder.display();
            Error::Usage(format!("{folder} (from {origin}) {why}\n  {NEXT_STEP}"))
        };
        let folder = paths::real(folder).map_err(|_| unusable("does not exist"))?;
        let (home, libjvm) = homes(&folder)
            .into_iter()
            .find_map(|home| libjvm(&home).map(|libjvm| (home, libjvm)))
            .ok_or_else(|| unusable("is not a JDK: it has no JVM library"))?;
        if !home.join("bin").join(program("javac")).is_file() {
            return Err(unusable("is a JRE, with no compiler to check the tests"));
        }
        let version = version(&home).ok_or_else(|| unusable("does not say which Java it is"))?;
        if version < OLDEST_RELEASE {
            return Err(unusable(&format!("is JDK {version}, which is too old")));
        }
        Ok(Self {
            home,
            version,
            libjvm,
        })
    }
}

fn program(name: &str) -> String {
    format!("{name}{}", consts::EXE_SUFFIX)
}

/// Where the home may be, given a folder that a person would call the JDK.
fn homes(folder: &Path) -> Vec<PathBuf> {
    let around_jre = folder.parent().filter(|_| folder.ends_with("jre"));
    let macos_and_conda = [
        "Contents/Home",
        "libexec/openjdk.jdk/Contents/Home",
        "lib/jvm",
        "Library/lib/jvm",
    ];
    around_jre
        .into_iter()
        .chain([folder])
        .map(Path::to_path_buf)
        .chain(macos_and_conda.map(|inner| folder.join(inner)))
        .collect()
}

fn libjvm(home: &Path) -> Option<PathBuf> {
    let library = format!("{}jvm{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let architecture = match consts::ARCH {
        "x86_64" => "lib/amd64",
        "x86" => "lib/i386",
        "powerpc64" => "lib/ppc64le",
        other => &format!("lib/{other}"),
    };
    [home.to_path_buf(), home.join("jre")]
        .iter()
        .flat_map(|runtime| ["lib", architecture, "bin"].map(|folder| runtime.join(folder)))
        .flat_map(|folder| ["server", "client"].map(|kind| folder.join(kind).join(&library)))
        .find(|path| path.is_file())
}

fn version(home: &Path) -> Option<u32> {
    release_note(home)
        .and_then(|it| feature_release(&it))
        .or_else(|| {
            // Debian's and conda's builds of JDK 8 have no release file.
            let java = home.join("bin").join(program("java"));
            feature_release(&ask(&java, "java.specification.version")?)
        })
}

/// The version in a JDK's `release` file.
fn release_note(home: &Path) -> Option<String> {
    let notes = fs::read_to_string(home.join("release")).ok()?;
    let version = notes
        .lines()
        .find_map(|it| it.strip_prefix("JAVA_VERSION="))?;
    Some(version.trim().trim_matches('"').into())
}

fn feature_release(version: &str) -> Option<u32> {
    let version = version.trim().trim_matches('"');
    let version = version.strip_prefix("1.").unwrap_or(version);
    version
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

/// A command for a program that may start a JVM, which under the C locale cannot open a path with
/// an accent.
pub(crate) fn jvm_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .iter()
        .find_map(|it| env::var(it).ok().filter(|it| !it.is_empty()));
    if cfg!(target_os = "linux") && locale.is_none_or(|it| it == "C" || it == "POSIX") {
        command.env("LC_ALL", "C.UTF-8");
    }
    command
}

/// Starts `java` to read one of its system properties.
fn ask(java: &Path, property: &str) -> Option<String> {
    let options = ["-XshowSettings:properties", "-version"];
    let output = crate::spawn::output(jvm_command(java).args(options), Stdio::null()).ok()?;
    String::from_utf8_lossy(&output.stderr)
        .lines()
        .find_map(|line| {
            let (name, value) = line.split_once(" = ")?;
            (name.trim() == property).then(|| value.trim().to_owned())
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::samples::{folder, write};

    fn install(home: &Path, runtime: &str, version: &str) {
        let library = format!("{}jvm{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
        write(&home.join(runtime).join("lib/server").join(library), "");
        write(&home.join("bin").join(program("javac")), "");
        write(
            &home.join("release"),
            format!("JAVA_VERSION=\"{version}\"\n"),
        );
    }

    fn refusal(folder: &Path) -> String {
        match Jdk::locate(Some(folder)) {
            Err(Error::Usage(message)) => message,
            other => panic!("expected a usage error, got {other:?}"),
        }
    }

    #[test]
    fn old_and_new_version_strings_give_the_feature_release() {
        assert_eq!(feature_release("\"1.8.0_472\""), Some(8));
        assert_eq!(feature_release("17.0.15"), Some(17));
        assert_eq!(feature_release("25-ea"), Some(25));
        assert_eq!(feature_release("unknown"), None);
    }

    #[test]
    fn the_jre_inside_jdk_8_leads_to_the_jdk() {
        let (_keep, home) = folder();
        install(&home, "jre", "1.8.0_472");
        let jdk = Jdk::locate(Some(&home.join("jre"))).unwrap();
        assert_eq!(jdk.tools_jar(), Some(home.join("lib/tools.jar")));
        assert_eq!((jdk.home, jdk.version), (home, 8));
    }

    #[test]
    fn a_conda_prefix_and_a_macos_bundle_lead_to_the_home_inside() {
        for inner in ["lib/jvm", "Contents/Home"] {
            let (_keep, outer) = folder();
            install(&outer.join(inner), "", "21.0.1");
            assert_eq!(Jdk::locate(Some(&outer)).unwrap().home, outer.join(inner));
        }
    }

    #[test]
    fn each_unusable_folder_gets_its_own_reason() {
        let (_keep, home) = folder();
        assert!(refusal(&home.join("absent")).contains("does not exist"));
        assert!(refusal(&home).contains("is not a JDK"));
        install(&home, "", "1.7.0");
        assert!(refusal(&home).contains("JDK 7, which is too old"));
        fs::remove_file(home.join("bin").join(program("javac"))).unwrap();
        assert!(refusal(&home).contains("is a JRE"));
    }
}
