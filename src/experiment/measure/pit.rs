//! Has PIT run its default mutants against a suite.

use std::collections::BTreeSet;

use super::{Attempt, Measurer, Suite, failure};
use crate::experiment::platform::Platform;
use crate::experiment::record::Mutants;
use crate::experiment::supervise::Ending;
use crate::experiment::tools::without_runner;
use crate::experiment::workspace::{self, words};
use crate::paths::{joined, text};
use crate::project::text::read_lenient;
use crate::report::files::write_atomically;

/// PIT's own classes run in the JVM of the tests, and need at least this JDK.
const OLDEST_JDK: u32 = 11;

impl Measurer<'_> {
    pub(super) fn run_pit(
        &self,
        suite: &Suite,
        sound: &BTreeSet<String>,
        unsound: &BTreeSet<String>,
    ) -> Attempt<Mutants> {
        let plain = Suite {
            sources: suite
                .sources
                .iter()
                .map(|(path, source)| (path.clone(), without_runner(source)))
                .collect(),
        };
        if plain.sources != suite.sources
            && let Err(why) = self.compile(plain, "classes")?
        {
            return Ok(Err(why));
        }
        // PIT splits its lists at commas, which the experiment's path may contain.
        let mutable = self.scratch("mutable");
        workspace::copy(&self.target.original(), &mutable, |_| true)?;
        let is_junit_5 = suite
            .sources
            .iter()
            .any(|it| it.1.contains("org.junit.jupiter"));
        let plugin = self
            .measuring_tools
            .pit_for_junit_5
            .iter()
            .filter(|_| is_junit_5);
        let class_path = [
            vec![mutable.clone(), self.scratch("classes")],
            self.class_path(&self.target.class_path),
        ]
        .concat();
        write_atomically(
            &self.scratch("class-path"),
            class_path
                .iter()
                .map(|it| text(it) + "\n")
                .collect::<String>(),
        )?;
        let list = |part: fn((&str, &str)) -> String| {
            Vec::from_iter(BTreeSet::from_iter(
                sound.iter().filter_map(|it| it.split_once('#')).map(part),
            ))
            .join(",")
        };
        let java = match &self.workspace.platform {
            Platform::Jvm(jdk) if jdk.version >= OLDEST_JDK => self.workspace.program("java"),
            _ => text(&self.measuring_tools.java),
        };
        let mut command = words([
            &text(&self.measuring_tools.java),
            "-cp",
            &joined(
                self.measuring_tools
                    .pit
                    .iter()
                    .chain(plugin)
                    .chain([&self.measuring_tools.junit]),
            ),
            "org.pitest.mutationtest.commandline.MutationCoverageReport",
            "--classPathFile=class-path",
            "--includeLaunchClasspath=false",
            &format!("--mutableCodePaths={}", text(&mutable)),
            "--sourceDirs=tmp",
            "--reportDir=pit",
            "--outputFormats=CSV",
            "--timestampedReports=false",
            "--failWhenNoMutations=false",
            "--skipFailingTests=true",
            &format!(
                "--jvmArgs={}",
                ["-ea".into()]
                    .into_iter()
                    .chain(self.mockito_agent().filter(|it| !it.contains(',')))
                    .collect::<Vec<String>>()
                    .join(",")
            ),
            &format!("--jvmPath={java}"),
            &format!("--threads={}", self.workspace.cores.len()),
            &format!("--targetClasses={}", self.subject.measured.join(",")),
            &format!("--targetTests={}", list(|it| it.0.into())),
        ]);
        command.extend(
            (!unsound.is_empty())
                .then(|| format!("--includedTestMethods={}", list(|it| it.1.into()))),
        );
        let (ending, table) = (self.run(command)?.ending, self.scratch("pit/mutations.csv"));
        if ending != Ending::Finished {
            return failure("PIT", &ending);
        }
        let table = read_lenient(&table).unwrap_or_default();
        write_atomically(&self.folder.join("mutations.csv"), &table)?;
        let statuses: Vec<_> = table
            .lines()
            .filter_map(|it| it.split(',').nth(5))
            .collect();
        let without = |some: &[&str]| statuses.iter().filter(|it| !some.contains(it)).count();
        Ok(Ok(Mutants {
            killed: without(&["SURVIVED", "NO_COVERAGE"]),
            covered: without(&["NO_COVERAGE"]),
            total: statuses.len(),
        }))
    }
}
