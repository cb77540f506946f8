//! The report's counts, against JaCoCo's own agent and command line.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::workspace::{Workspace, succeeded};

pub const JUNIT: &str = "org.junit.platform:junit-platform-console-standalone:1.14.5";

pub fn fetch(artifact: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(artifact.replace(':', "_"));
    if !folder.exists() {
        succeeded(
            Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" })
                .args([
                    "--batch-mode",
                    "--quiet",
                    "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy",
                ])
                .args([
                    format!("-Dartifact={artifact}"),
                    format!("-DoutputDirectory={}", folder.display()),
                ]),
        );
    }
    folder.read_dir().unwrap().next().unwrap().unwrap().path()
}

/// JaCoCo's XML report on the class files named, after it has watched a compiled suite run.
pub fn measure(
    workspace: &Workspace,
    class_path: &OsStr,
    suite: &str,
    classes: &[PathBuf],
) -> String {
    let agent = fetch("org.jacoco:org.jacoco.agent:0.8.16:jar:runtime");
    let cli = fetch("org.jacoco:org.jacoco.cli:0.8.16:jar:nodeps");
    let package = suite.split('.').next().unwrap();
    succeeded(
        workspace
            .tool("java")
            .arg(format!(
                "-javaagent:{}=includes={package}.*",
                agent.display()
            ))
            .args(["-ea", "-cp"])
            .arg(class_path)
            .args([
                "org.junit.platform.console.ConsoleLauncher",
                "execute",
                "-c",
                suite,
            ]),
    );
    let mut report = workspace.tool("java");
    report
        .arg("-jar")
        .arg(cli)
        .args(["report", "jacoco.exec", "--xml", "jacoco.xml"]);
    for path in classes {
        report.arg("--classfiles").arg(path);
    }
    succeeded(&mut report);
    workspace.read("jacoco.xml")
}

/// How many of a kind a whole report has as covered, and in all.
pub fn counter(xml: &str, kind: &str) -> (u64, u64) {
    let attributes: Vec<_> = xml
        .rsplit(&format!("type=\"{kind}\""))
        .next()
        .unwrap()
        .split('"')
        .collect();
    let [missed, covered] = [1, 3].map(|at| attributes[at].parse::<u64>().unwrap());
    (covered, covered + missed)
}

#[test]
fn reported_branches_and_lines_equal_jacocos() {
    let junit = fetch(JUNIT);
    let workspace = Workspace::with("lab.Idioms");
    let run = workspace.generate("out", "lab.Idioms", "--evaluations 8000 --jobs 1");

    let class_path =
        std::env::join_paths([Path::new("classes"), Path::new("tests"), &junit]).unwrap();
    succeeded(
        workspace
            .tool("javac")
            .args(["-encoding", "US-ASCII", "-d", "tests", "-cp"])
            .arg(&class_path)
            .arg(&run.file),
    );
    let xml = measure(
        &workspace,
        &class_path,
        "lab.IdiomsGeneratedTest",
        &["classes".into()],
    );

    assert_eq!(run.count("branches"), counter(&xml, "BRANCH"));
    assert_eq!(run.count("lines"), counter(&xml, "LINE"));
    let ours = workspace.run("report out.json --format jacoco-xml", 0);
    let elements = |xml: &str| {
        let package = &xml[xml.find("<package").unwrap()..];
        let mut all: Vec<_> = package.split('<').map(|it| it.trim().to_owned()).collect();
        // JaCoCo also lists classes that have no code.
        all.retain(|it| !(it.starts_with("class ") && it.ends_with("/>")));
        all.sort();
        all
    };
    assert_eq!(elements(&ours), elements(&xml));

    let (covered, total) = run.count("branches");
    assert_eq!(total - covered, 7, "{:#}", run.class()["uncovered"]);
}
