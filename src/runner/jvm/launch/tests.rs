//! Workers with real JVMs, and `Agent.java` in place of the real agent.

use std::sync::LazyLock;
use std::time::Duration;
use std::{env, thread};

use tempfile::TempDir;

use super::*;
use crate::runner::sandbox::marker::Slot;
use crate::runner::workers::Worker;
use crate::runner::workers::channel::{self, FrameKind};

const AMPLE: Duration = Duration::from_secs(120);

static STAND_IN: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    let source = folder.path().join("Agent.java");
    fs::write(&source, include_str!("Agent.java")).unwrap();
    let javac = Command::new(Jdk::locate(None).unwrap().home.join("bin/javac"))
        .args(["-nowarn", "-source", "8", "-target", "8"])
        .arg(source)
        .output()
        .unwrap();
    assert!(javac.status.success(), "{javac:?}");
    fs::read(folder.path().join("Agent.class")).unwrap()
});

/// A launch whose class path finds the stand-in first, and the folder that holds it.
fn launch(jdk: Jdk) -> (Launch, TempDir) {
    let classes = TempDir::new().unwrap();
    let package = classes.path().join("testsmith/agent");
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Agent.class"), &*STAND_IN).unwrap();
    let class_path = env::join_paths(
        [classes.path().to_owned()]
            .into_iter()
            .chain(jdk.tools_jar()),
    );

    // Cargo tells only integration tests where the binary is.
    let tests = env::current_exe().unwrap();
    let program = tests
        .ancestors()
        .nth(2)
        .unwrap()
        .join(format!("testsmith{}", env::consts::EXE_SUFFIX));
    assert!(
        program.is_file(),
        "run `cargo build` before `cargo test --lib`"
    );
    let jvm_args = vec![format!(
        "-Djava.class.path={}",
        class_path.unwrap().display()
    )];
    (
        Launch {
            java: Default::default(),
            kotlin: None,
            cutoff: Default::default(),
            environment: Default::default(),
            situation: Default::default(),
            program,
            jdk,
            class_path: Vec::new(),
            jvm_args,
            kernel_sandbox: true,
        },
        classes,
    )
}

fn start(adjust: impl FnOnce(&mut Launch)) -> (Worker, TempDir) {
    let (mut launch, classes) = launch(Jdk::locate(None).unwrap());
    adjust(&mut launch);
    (Worker::start(&launch).unwrap(), classes)
}

fn ask(worker: &mut Worker, request: &str) -> String {
    let reply = worker.call(request.as_bytes(), AMPLE).unwrap();
    String::from_utf8(reply.unwrap()).unwrap()
}

#[test]
fn a_worker_starts_with_a_compiler_on_every_jdk() {
    let homes = env::var_os("TESTSMITH_TEST_JDKS").unwrap_or_default();
    let others = env::split_paths(&homes).filter(|home| !home.as_os_str().is_empty());
    for home in others.map(Some).chain([None]) {
        let jdk = Jdk::locate(home.as_deref()).unwrap();
        let (launch, _classes) = launch(jdk.clone());
        let mut worker = Worker::start(&launch).unwrap();
        let version = ask(&mut worker, "property java.specification.version");
        assert_eq!(version.trim_start_matches("1."), jdk.version.to_string());
        assert_eq!(ask(&mut worker, "compiler"), "true");
        assert_eq!(ask(&mut worker, "create café"), "true");
        assert!(worker._scratch.layout().cwd().join("café").is_dir());
    }
}

#[test]
fn requests_of_any_size_and_number_cross_intact() {
    // Local references that leaked would keep every request's buffer object alive in this small heap.
    let (mut worker, _classes) = start(|launch| launch.jvm_args.push("-Xmx8m".to_owned()));
    let large = "x".repeat(200_000);
    assert_eq!(ask(&mut worker, ""), "");
    assert!(ask(&mut worker, &large) == large);
    for number in 0..150_000 {
        assert_eq!(ask(&mut worker, &number.to_string()), number.to_string());
    }
}

#[test]
fn the_subjects_input_and_output_are_not_the_protocol() {
    let (mut worker, _classes) = start(|_| {});
    assert_eq!(ask(&mut worker, "chatter"), "-1");
}

#[test]
fn a_worker_does_not_inherit_the_users_variables() {
    assert!(env::var_os("CARGO_PKG_NAME").is_some());
    let (mut worker, _classes) = start(|_| {});
    assert_eq!(ask(&mut worker, "variable CARGO_PKG_NAME"), "null");
}

#[test]
fn a_death_names_its_test_and_quotes_the_log() {
    let (mut worker, _classes) = start(|_| {});
    let loss = worker.call(b"halt", AMPLE).unwrap().unwrap_err();
    assert_eq!((loss.test, loss.statement), (7, 3));
    assert!(!worker.watchdog.disarm(), "it died, and did not hang");
    assert!(loss.log.contains("last words"), "{loss:?}");
}

#[test]
fn a_blocked_worker_is_killed() {
    let (mut worker, _classes) = start(|_| {});
    let reply = worker.call(b"hang", Duration::from_secs(1)).unwrap();
    assert!(reply.is_err() && worker.watchdog.disarm(), "{reply:?}");
}

#[test]
fn an_exception_in_the_agent_is_a_failure_with_its_stack_trace() {
    let (mut worker, _classes) = start(|_| {});
    let Err(Error::Failed(message)) = worker.call(b"throw", AMPLE) else {
        panic!("expected a failure");
    };
    assert!(message.contains("Agent.obey"), "{message}");
    assert!(message.contains("Caused by: java.lang.ArithmeticException: inner"));
    assert_eq!(ask(&mut worker, "alive"), "alive");
}

#[test]
fn a_bad_option_is_a_usage_error_in_the_jvms_words() {
    for (option, words) in [("-XX:+NoSuchThing", "NoSuchThing"), ("-Xmx1k", "heap")] {
        let (mut worker, _classes) = start(|launch| launch.jvm_args.push(option.to_owned()));
        let result = worker.call(b"", AMPLE);
        assert!(
            matches!(&result, Err(Error::Usage(text)) if text.contains(words)),
            "{result:?}"
        );
    }
}

#[test]
fn a_worker_outlives_the_thread_that_started_it_and_leaves_no_folder() {
    let (mut worker, _classes) = thread::spawn(|| start(|_| {})).join().unwrap();
    let scratch = PathBuf::from(ask(&mut worker, "property testsmith.scratch"));
    assert!(scratch.join("tmp").is_dir());
    drop(worker);
    assert!(!scratch.parent().unwrap().exists());
}

#[test]
fn a_hung_worker_exits_when_the_controllers_lock_is_released() {
    let (mut worker, _classes) = start(|_| {});
    ask(&mut worker, "");
    channel::send(&mut worker.requests, FrameKind::Data, b"hang").unwrap();
    while worker.marker.get(Slot::Test) != 5 {
        thread::yield_now();
    }
    // This is all that the worker sees of `kill -9`, as it is not reading its pipe.
    worker._scratch.abandon();
    worker.watchdog.arm(AMPLE);
    assert!(channel::receive(&mut worker.answers, &mut Vec::new()).is_err());
    assert!(!worker.watchdog.disarm());
}

#[cfg(target_os = "linux")]
#[test]
fn the_kernel_sandbox_is_applied_only_when_asked_for() {
    for kernel_sandbox in [true, false] {
        let (mut worker, _classes) = start(|launch| launch.kernel_sandbox = kernel_sandbox);
        assert_eq!(ask(&mut worker, "protect"), (!kernel_sandbox).to_string());
    }
}
