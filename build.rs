//! Builds the Java agent with Maven, so that the binary can embed its jars and Z3's library, and
//! lists the Python agent's files for the same end.

use std::hash::{DefaultHasher, Hasher};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

const JARS: [&str; 6] = [
    "runtime.jar",
    "agent.jar",
    "junit.jar",
    "kotlin.jar",
    "maven.jar",
    "recorder.jar",
];

/// The builds of later versions need a newer C library than Debian 12 and Ubuntu 22.04 have.
const Z3_VERSION: &str = "4.14.1";

/// Maven lives for a few seconds, too short for the optimising compiler to pay.
const QUICK_START: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=jvm-agent/pom.xml");
    println!("cargo::rerun-if-changed=jvm-agent/src/main");
    println!("cargo::rerun-if-changed=python-agent/main.py");
    println!("cargo::rerun-if-changed=python-agent/testsmith_agent");
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<(), String> {
    let out = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set\n  build with cargo")?;
    list_python_agent(&Path::new(&out).join("python_agent.rs"))?;
    let output = PathBuf::from(out).join("jvm-agent");
    let z3 = z3_library();
    run_maven(&output, z3.as_deref())?;

    let packed = output.join(format!("z3-{Z3_VERSION}.gz"));
    if z3.is_none() {
        println!(
            "cargo::warning=Z3 is not published for this platform, so testsmith will not solve"
        );
        fs::write(&packed, [])
            .map_err(|error| format!("cannot write {}: {error}", packed.display()))?;
    }
    let name = z3.unwrap_or_default().replace('/', "-");
    println!("cargo::rustc-env=TESTSMITH_SOLVER={}", packed.display());
    println!("cargo::rustc-env=TESTSMITH_SOLVER_NAME=z3-{Z3_VERSION}-{name}");

    let jars = output.join("jars");
    let mut digest = DefaultHasher::new();
    for name in JARS {
        let jar = jars.join(name);
        let bytes = fs::read(&jar)
            .map_err(|error| format!("Maven did not write {}: {error}", jar.display()))?;
        digest.write(&bytes);
    }
    let digest = digest.finish();
    println!("cargo::rustc-env=TESTSMITH_JARS={}", jars.display());
    println!("cargo::rustc-env=TESTSMITH_JARS_DIGEST={digest:016x}");
    Ok(())
}

/// Writes an array that has the path and the text of each source.
fn list_python_agent(listing: &Path) -> Result<(), String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("python-agent");
    let package = walkdir::WalkDir::new(root.join("testsmith_agent")).sort_by_file_name();
    let mut entries = String::new();
    for file in package
        .into_iter()
        .flatten()
        .map(|it| it.into_path())
        .chain([root.join("main.py")])
    {
        if let Ok(relative) = file.strip_prefix(&root)
            && file.extension() == Some("py".as_ref())
        {
            entries += &format!("({relative:?}, include_str!({file:?})),\n");
        }
    }
    fs::write(listing, format!("&[{entries}]"))
        .map_err(|error| format!("cannot write {}: {error}", listing.display()))
}

/// Where z3-turnkey's jar has the library for the target, if it has one.
fn z3_library() -> Option<String> {
    let [os, processor, c_library] = ["OS", "ARCH", "ENV"]
        .map(|key| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default());
    let processor = match &*processor {
        "x86_64" => "amd64",
        "aarch64" if os != "windows" => "aarch64",
        _ => return None,
    };
    let (os, extension) = match &*os {
        "linux" if c_library == "gnu" => ("linux", "so"),
        "macos" => ("osx", "dylib"),
        "windows" => ("windows", "dll"),
        _ => return None,
    };
    Some(format!("{os}/{processor}/libz3.{extension}"))
}

fn run_maven(output: &Path, z3_library: Option<&str>) -> Result<(), String> {
    let mut maven = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
    maven
        .args(["--batch-mode", "--quiet", "--file", "jvm-agent/pom.xml"])
        .arg(format!("-Dagent.output={}", output.display()))
        .arg(format!("-Dsolver.version={Z3_VERSION}"))
        .args(z3_library.map(|path| format!("-Dsolver.library={path}")))
        .arg("process-classes");
    if env::var_os("MAVEN_OPTS").is_none() {
        maven.env("MAVEN_OPTS", QUICK_START);
    }
    let result = maven.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => "Maven builds testsmith's Java agent, and `mvn` is not on PATH\n  \
             install Maven 3.6.3 or later and a JDK, then build again"
            .to_owned(),
        _ => format!("cannot run Maven: {error}"),
    })?;
    if result.status.success() {
        return Ok(());
    }
    Err(format!(
        "Maven could not build the Java agent in jvm-agent\n{}{}",
        String::from_utf8_lossy(&result.stdout),
        String::from_utf8_lossy(&result.stderr)
    ))
}
