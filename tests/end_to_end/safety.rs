//! A run survives its subject, and harms nothing.

use std::fs;
use std::net::TcpListener;

use crate::workspace::{Workspace, succeeded};

fn does_no_harm(flags: &str) {
    let workspace = Workspace::with("lab.Reckless");
    let folder = workspace.path("precious");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("keep.txt"), "keep").unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let mut command = workspace.command(
        "out",
        &format!("--classpath classes --class lab.Reckless --evaluations 4000 {flags}"),
    );
    let port = listener.local_addr().unwrap().port();
    command.arg(format!("--jvm-arg=-Dfixture.folder={}", folder.display()));
    command.arg(format!("--jvm-arg=-Dfixture.port={port}"));

    let run = workspace.finish("out", succeeded(&mut command));

    let names: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().file_name())
        .collect();
    assert_eq!(names, ["keep.txt"]);
    assert!(listener.accept().is_err());
    // Only the default case, although the subject swallows every refusal.
    assert_eq!(run.count("branches"), (1, 16), "{}", run.source);
    assert_eq!(run.source.matches("Reckless.act(").count(), 1);
    assert_eq!(run.class()["dropped_tests"], 0);
    assert_eq!(run.class()["backstop_kills"], 0);
    assert!(
        run.class()["uncovered"]
            .to_string()
            .contains("stopped by a guard: the code leaves a thread running")
    );
}

#[test]
fn no_harmful_deed_happens_or_is_written() {
    does_no_harm("--jobs 2");
}

#[test]
fn the_guards_are_enough_without_the_kernel() {
    does_no_harm("--jobs 1 --no-kernel-sandbox");
}

#[test]
fn a_hung_worker_is_replaced_and_the_rest_is_covered() {
    let run =
        Workspace::with("lab.Stuck").generate("out", "lab.Stuck", "--evaluations 2000 --jobs 1");

    assert_eq!(run.count("branches"), (2, 2));
    assert!(
        run.class()["backstop_kills"].as_u64().unwrap() > 0
            && run.stdout.contains("given up as slow, or for a hang")
    );
    assert!(!run.source.contains("spin"));
}

#[test]
fn a_subject_that_tampers_with_the_jdks_objects_costs_only_those_tests() {
    let flags = "--evaluations 3000 --jobs 1 --jvm-arg=--add-opens=java.base/java.lang=ALL-UNNAMED";

    let run = Workspace::with("lab.Meddler").generate("out", "lab.Meddler", flags);

    assert!(
        run.source.contains("assertEquals(1, Meddler.sign("),
        "{}",
        run.source
    );
    assert!(!run.source.contains(".swap("), "{}", run.source);
}

#[cfg(target_os = "linux")]
mod signals {
    use std::io::{BufRead, BufReader};
    use std::path::Path;
    use std::process::{Child, Stdio};
    use std::thread;
    use std::time::Duration;

    use super::*;

    /// Starts a search that would never end, and returns once it has begun.
    fn searching(workspace: &Workspace) -> Child {
        fs::create_dir(workspace.path("tmp")).unwrap();
        let mut command = workspace.command(
            "out",
            "--classpath classes --class lab.Idioms --budget 1h --jobs 2",
        );
        let mut child = command
            .env("TMPDIR", workspace.path("tmp"))
            .stderr(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        assert!(
            BufReader::new(child.stderr.as_mut().unwrap())
                .lines()
                .any(|line| line.unwrap().ends_with("searching"))
        );
        child
    }

    fn children(child: &Child) -> Vec<String> {
        let is_child = |pid: &String| {
            let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
            status.contains(&format!("\nPPid:\t{}\n", child.id()))
        };
        fs::read_dir("/proc")
            .unwrap()
            .map(|it| it.unwrap().file_name().into_string().unwrap())
            .filter(is_child)
            .collect()
    }

    fn is_running(pid: &String) -> bool {
        fs::read_to_string(format!("/proc/{pid}/status"))
            .is_ok_and(|status| !status.contains("State:\tZ"))
    }

    fn is_empty(folder: &Path) -> bool {
        folder.read_dir().unwrap().next().is_none()
    }

    #[test]
    fn ctrl_c_ends_the_search_and_still_writes_the_suite() {
        let workspace = Workspace::with("lab.Idioms");
        let child = searching(&workspace);

        // SAFETY: `kill` has no preconditions, and the process is this test's own child.
        assert_eq!(unsafe { libc::kill(child.id() as i32, libc::SIGINT) }, 0);

        let run = workspace.finish("out", child.wait_with_output().unwrap());
        assert_eq!(run.class()["stopped_by"], "interrupted");
        assert!(run.source.contains("@Test") && is_empty(&workspace.path("tmp")));
    }

    #[test]
    fn no_worker_outlives_a_killed_controller_and_the_next_run_sweeps_its_folders() {
        let workspace = Workspace::with("lab.Idioms");
        let mut child = searching(&workspace);
        let workers = children(&child);
        assert!(!workers.is_empty());

        child.kill().unwrap();
        child.wait().unwrap();

        let have_ended = |_| {
            thread::sleep(Duration::from_millis(50));
            !workers.iter().any(is_running)
        };
        assert!((0..1200).any(have_ended), "{workers:?}");
        let mut next = workspace.command(
            "next",
            "--classpath classes --class lab.Idioms --evaluations 100 --jobs 1",
        );
        succeeded(next.env("TMPDIR", workspace.path("tmp")));
        assert!(is_empty(&workspace.path("tmp")));
    }
}
