//! Instruments a subject once, and reads what a suite covered in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use quick_xml::events::Event;
use serde::{Deserialize, Serialize};

use super::junit::attribute;
use super::{Attempt, Measurer, MeasuringTools, failure};
use crate::experiment::library::sha256;
use crate::experiment::record;
use crate::experiment::subjects::Subject;
use crate::experiment::supervise::Ending;
use crate::experiment::workspace::{self, Workspace, words};
use crate::paths::{joined, text};
use crate::project::bytecode::Bytecode;
use crate::project::text::read_lenient;
use crate::report::Count;
use crate::{Error, Result, project};

/// A subject's classes, ready to be measured.
pub(in crate::experiment) struct Target {
    pub(super) folder: PathBuf,
    /// The class path. A signed or sealed jar is unpacked, so that instrumented classes can join
    /// its packages.
    pub(super) class_path: Vec<PathBuf>,
    pub features: Features,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::experiment) struct Features {
    pub lines: usize,
    pub branches: usize,
    pub complexity: usize,
    /// How many classes outside the JDK the subject calls.
    pub dependencies: usize,
}

impl Target {
    /// Instruments the subject, unless an earlier call has left the result in `root`.
    pub fn prepare(
        subject: &Subject,
        root: &Path,
        measuring_tools: &MeasuringTools,
        workspace: &Workspace,
    ) -> Result<Self> {
        let folder = root.join(format!(
            "{}-{}",
            subject.slug(),
            &sha256(format!("{:?}", (&subject.checksums, &subject.measured)))[..8]
        ));
        let (home, is_closed) = &subject.home;
        let unpacked = |entry: &PathBuf| {
            if entry == home && *is_closed {
                folder.join("unpacked")
            } else {
                entry.clone()
            }
        };
        let class_path = subject.class_path.iter().map(unpacked).collect();
        let stored = folder.join("features.json");
        if let Some(features) = record::read(&stored)? {
            return Ok(Self {
                folder,
                class_path,
                features,
            });
        }
        workspace::remove(&folder)?;
        let files: Vec<_> = subject
            .measured
            .iter()
            .map(|it| it.replace('.', "/") + ".class")
            .collect();
        project::extract(home, &folder.join("original"), |path| {
            files.iter().any(|file| file == path)
        })?;
        if *is_closed {
            project::extract(home, &folder.join("unpacked"), |path| {
                path != "META-INF/MANIFEST.MF"
            })?;
        }
        workspace.clear()?;
        let (original, log) = (text(&folder.join("original")), folder.join("jacoco.log"));
        for arguments in [
            &["instrument", &original, "--dest", "instrumented"][..],
            &["report", "--classfiles", &original, "--xml", "jacoco.xml"],
        ] {
            if workspace
                .quick_task(command(measuring_tools, arguments))
                .run(&log)?
                .ending
                != Ending::Finished
            {
                return Err(Error::Usage(format!(
                    "JaCoCo cannot read {}\n  see {}",
                    subject.class,
                    log.display()
                )));
            }
        }
        workspace::copy(
            &workspace.folder.join("instrumented"),
            &folder.join("instrumented"),
            |_| true,
        )?;
        let totals = totals(&read_lenient(&workspace.folder.join("jacoco.xml"))?);
        let total = |kind: &str| totals.get(kind).map_or(0, |it| it.total);
        let bytecode = Bytecode::read(&[folder.join("original")], |_| true)?;
        let called: BTreeSet<_> = bytecode
            .methods(&subject.class)
            .flat_map(|it| &it.1.calls)
            .filter_map(|it| it.owner.split('$').next())
            .collect();
        let is_foreign = |class: &&str| {
            *class != subject.class
                && !["java.", "javax.", "["]
                    .iter()
                    .any(|it| class.starts_with(it))
        };
        let features = Features {
            lines: total("LINE"),
            branches: total("BRANCH"),
            complexity: total("COMPLEXITY"),
            dependencies: called.into_iter().filter(is_foreign).count(),
        };
        workspace::remove(&workspace.folder)?;
        record::write(&stored, &features)?;
        Ok(Self {
            folder,
            class_path,
            features,
        })
    }

    pub(super) fn original(&self) -> PathBuf {
        self.folder.join("original")
    }

    pub(super) fn instrumented(&self) -> PathBuf {
        self.folder.join("instrumented")
    }
}

impl Measurer<'_> {
    pub(super) fn run_jacoco(&self) -> Attempt<(Count, Count)> {
        let ending = self
            .run(command(
                self.measuring_tools,
                &[
                    "report",
                    "jacoco.exec",
                    "--classfiles",
                    &text(&self.target.original()),
                    "--xml",
                    "jacoco.xml",
                ],
            ))?
            .ending;
        if ending != Ending::Finished {
            return failure("JaCoCo", &ending);
        }
        workspace::copy(
            &self.scratch("jacoco.xml"),
            &self.folder.join("jacoco.xml"),
            |_| true,
        )?;
        let totals = totals(&read_lenient(&self.scratch("jacoco.xml"))?);
        let count = |kind: &str| totals.get(kind).copied().unwrap_or_default();
        Ok(Ok((count("LINE"), count("BRANCH"))))
    }
}

fn command(measuring_tools: &MeasuringTools, arguments: &[&str]) -> Vec<String> {
    words([
        &text(&measuring_tools.java),
        "-jar",
        &joined(&measuring_tools.jacoco),
    ])
    .into_iter()
    .chain(arguments.iter().map(|it| it.to_string()))
    .collect()
}

/// The counters of the whole report come last.
fn totals(xml: &str) -> BTreeMap<String, Count> {
    let (mut reader, mut totals) = (quick_xml::Reader::from_str(xml), BTreeMap::new());
    loop {
        match reader.read_event() {
            Ok(Event::Empty(element)) if element.name().as_ref() == "counter" => {
                let [covered, missed] =
                    ["covered", "missed"].map(|it| attribute(&element, it).parse().unwrap_or(0));
                totals.insert(
                    attribute(&element, "type"),
                    Count {
                        covered,
                        total: covered + missed,
                    },
                );
            }
            Ok(Event::Eof) | Err(_) => return totals,
            Ok(_) => {}
        }
    }
}
