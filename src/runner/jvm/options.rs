//! The options of a worker's JVM.

use std::path::{Path, PathBuf};

use super::Launch;
use super::embedded::{AGENT, KOTLIN, RUNTIME};
use crate::paths;
use crate::project::jvm_options;
use crate::runner::sandbox::scratch::WorkerFolder;

const ALWAYS: [&str; 10] = [
    // A worker lives for seconds, in which the optimising compiler costs far more than it gains.
    "-XX:TieredStopAtLevel=1",
    "-ea",
    // Otherwise an exception loses its message once the code that throws it is hot.
    "-XX:-OmitStackTraceInFastThrow",
    // Probes push many methods over HotSpot's limit of 8,000 bytes.
    "-XX:-DontCompileHugeMethods",
    "-XX:-UsePerfData",
    "-Xshare:auto",
    "-Xrs",
    // With -Xrs the JVM would open its attach socket at once.
    "-XX:+DisableAttachMechanism",
    "-Xss2m",
    // Otherwise loading the compiler and JUnit sets off several full collections.
    "-XX:MetaspaceSize=128m",
];

/// A small young generation stays in the processor's cache, and takes fewer pages from the system.
const HEAP: [&str; 3] = ["-Xmx768m", "-Xms192m", "-Xmn16m"];

pub(super) fn for_worker(launch: &Launch, jars: &Path, layout: &WorkerFolder) -> Vec<String> {
    let given = jvm_options::for_embedded_jvm(&launch.jvm_args);
    let mut options: Vec<String> = ALWAYS.map(str::to_owned).into();

    // The JVM refuses two collectors, or a start size above the maximum, so ours give way.
    if !given.iter().any(|arg| chooses_collector(arg)) {
        options.push("-XX:+UseSerialGC".to_owned());
    }
    if !given.iter().any(|arg| sizes_heap(arg)) {
        options.extend(HEAP.map(str::to_owned));
    }
    if !given
        .iter()
        .any(|arg| arg.starts_with("-Djava.awt.headless"))
    {
        // The second hides the first from the subject, whose build does not set it.
        options
            .extend(["-Djava.awt.headless=true", "-Dtestsmith.headless=true"].map(str::to_owned));
    }
    if launch.kotlin.is_some() {
        // With the quick compiler alone the default is 48 MB, which Kotlin's compiler outgrows.
        options.push("-XX:ReservedCodeCacheSize=160m".to_owned());
    }
    if launch.jdk.version >= 9 {
        options.push("-XX:-CreateCoredumpOnCrash".to_owned());
        // Much of what is warm while classes load never runs again.
        options.push("-XX:CompileThresholdScaling=3".to_owned());
    }
    if launch.jdk.version >= 23 {
        options.push("--sun-misc-unsafe-memory-access=allow".to_owned());
    }

    let class_path: Vec<PathBuf> = [jars.join(AGENT)]
        .into_iter()
        .chain(launch.kotlin.as_ref().map(|_| jars.join(KOTLIN)))
        .chain(launch.jdk.tools_jar())
        .collect();
    options.extend([
        // The user of the search's made-up machine, for code that finds a way past the hooks.
        "-Duser.name=user".into(),
        "-Duser.home=/home/user".into(),
        format!(
            "-XX:ErrorFile={}",
            layout.scratch().join("crash.log").display()
        ),
        format!("-Djava.io.tmpdir={}", layout.tmp().display()),
        format!("-Dtestsmith.scratch={}", layout.scratch().display()),
        format!("-Djava.class.path={}", paths::joined(&class_path)),
        format!("-Xbootclasspath/a:{}", jars.join(RUNTIME).display()),
        format!("-javaagent:{}", jars.join(AGENT).display()),
    ]);
    options.extend(given);
    options
}

fn chooses_collector(arg: &str) -> bool {
    let collectors = [
        "Serial",
        "Parallel",
        "ConcMarkSweep",
        "G1",
        "Z",
        "Shenandoah",
        "Epsilon",
    ];
    let name = arg
        .strip_prefix("-XX:+Use")
        .and_then(|rest| rest.strip_suffix("GC"));
    name.is_some_and(|name| collectors.contains(&name))
}

fn sizes_heap(arg: &str) -> bool {
    ["-Xmx", "-Xms", "-XX:MaxHeapSize=", "-XX:MaxRAM"]
        .iter()
        .any(|prefix| arg.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Jdk;

    fn options(jvm_args: &[&str]) -> Vec<String> {
        let launch = Launch {
            java: Default::default(),
            kotlin: None,
            cutoff: Default::default(),
            environment: Default::default(),
            situation: Default::default(),
            program: PathBuf::new(),
            jdk: Jdk {
                home: PathBuf::new(),
                version: 17,
                libjvm: PathBuf::new(),
            },
            class_path: Vec::new(),
            jvm_args: jvm_args.iter().map(|&arg| arg.to_owned()).collect(),
            kernel_sandbox: true,
        };
        for_worker(&launch, Path::new("jars"), &WorkerFolder("folder".into()))
    }

    #[test]
    fn the_users_heap_and_collector_replace_ours() {
        let is_memory = |arg: &String| arg.starts_with("-Xm") || arg.ends_with("GC");
        let memory = |args| {
            options(args)
                .into_iter()
                .filter(is_memory)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            memory(&["-Xmx64m", "-XX:+UseG1GC"]),
            ["-Xmx64m", "-XX:+UseG1GC"]
        );
        assert_eq!(
            memory(&[]),
            ["-XX:+UseSerialGC", "-Xmx768m", "-Xms192m", "-Xmn16m"]
        );
    }

    #[test]
    fn module_options_are_joined_to_their_values() {
        let options = options(&["--add-opens", "a/b=c", "--add-modules d", "-Dx=y z"]);
        assert!(
            options
                .ends_with(&["--add-opens=a/b=c", "--add-modules=d", "-Dx=y z"].map(str::to_owned))
        );
    }
}
