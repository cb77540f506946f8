//! What runs have found out about one source, kept in step with its lines as they are edited.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};
use similar::{Algorithm, DiffOp};
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::findings::Severity;
use crate::project::text::read_source;
use crate::report::{ClassReport, FindingReport, Report, files, source_checksum};

const DIFF_PATIENCE: Duration = Duration::from_millis(200);

/// Each report that has been read, with the time of its file. None for one that is unusable.
#[derive(Default)]
pub(super) struct Reports(BTreeMap<PathBuf, (SystemTime, Option<Arc<Report>>)>);

pub(super) struct Insight {
    source: PathBuf,
    /// The command line's.
    report: PathBuf,
    /// Where the reports of the editor's own runs on this source go.
    folder: PathBuf,
    /// The newest first.
    seen: Vec<(SystemTime, PathBuf)>,
    pub runs: Vec<Run>,
    is_outdated: bool,
}

/// A run that was about this source.
pub(super) struct Run {
    report: Arc<Report>,
    classes: Vec<usize>,
    /// The source as it was then.
    text: String,
    /// From its numbers of lines to the editor's positions, for the lines that are unchanged.
    moves: BTreeMap<u32, u32>,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

impl Reports {
    fn read(&mut self, path: &Path, time: SystemTime) -> Option<Arc<Report>> {
        if self.0.get(path).is_none_or(|it| it.0 != time) {
            self.0
                .insert(path.into(), (time, Report::read(path).ok().map(Arc::new)));
        }
        self.0.get(path)?.1.clone()
    }
}

impl Insight {
    pub fn new(report: PathBuf, source: &Path) -> Self {
        let own = format!("{:016x}", xxh3_64(source.as_os_str().as_encoded_bytes()));
        Self {
            folder: report.with_extension("editor").join(own),
            source: source.into(),
            seen: Vec::new(),
            runs: Vec::new(),
            is_outdated: true,
            report,
        }
    }

    pub fn outdate(&mut self) {
        self.is_outdated = true;
    }

    /// Keeps a run's report under a name for its aim, in place of those of other versions of the source.
    pub fn save(&self, report: &Report, aim: &str) -> Result<()> {
        let ignore = self.folder.with_file_name(".gitignore");
        if !ignore.exists() {
            files::write_atomically(&ignore, "*\n")?;
        }
        let checksum = report.classes.iter().find_map(|it| it.source_checksum);
        let version = format!("{:08x}-", checksum.unwrap_or_default());
        let is_stale = |it: &PathBuf| {
            !it.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .starts_with(&version)
        };
        self.saved()
            .filter(is_stale)
            .for_each(|it| drop(std::fs::remove_file(it)));
        report.write(
            &self
                .folder
                .join(format!("{version}{:016x}.json", xxh3_64(aim.as_bytes()))),
        )
    }

    fn saved(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let paths = self
            .folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path());
        paths.filter(|it| it.extension().is_some_and(|it| it == "json"))
    }

    /// Whether anything has changed. `text` is the editor's.
    pub fn refresh(&mut self, text: &str, reports: &mut Reports) -> bool {
        let paths = self.saved().chain([self.report.clone()]);
        let mut seen: Vec<_> = paths.filter_map(|it| Some((modified(&it)?, it))).collect();
        seen.sort_by(|left, right| right.cmp(left));
        if seen != self.seen {
            let runs = seen
                .iter()
                .filter_map(|(time, path)| self.run(reports.read(path, *time)?, *time));
            (self.runs, self.is_outdated) = (runs.collect(), true);
            self.seen = seen;
        }
        if self.is_outdated {
            self.runs
                .iter_mut()
                .for_each(|it| it.moves = moves(&it.text, text));
        }
        std::mem::take(&mut self.is_outdated)
    }

    /// None unless the report is of this source, in a version whose text is still known.
    fn run(&self, report: Arc<Report>, time: SystemTime) -> Option<Run> {
        let is_own = |class: &ClassReport| {
            class
                .source
                .as_ref()
                .is_some_and(|it| report.source_root.join(it) == self.source)
        };
        let classes: Vec<_> = (0..report.classes.len())
            .filter(|&it| is_own(&report.classes[it]))
            .collect();
        let first = &report.classes[*classes.first()?];
        let checksum = first.source_checksum;
        let on_disk = read_source(&self.source, first.encoding).ok();
        let mut known = on_disk
            .into_iter()
            .chain(self.runs.iter().map(|it| it.text.clone()));
        let text = match checksum {
            Some(checksum) => known.find(|it| source_checksum(it) == checksum),
            None => known
                .next()
                .filter(|_| modified(&self.source) <= Some(time)),
        };
        Some(Run {
            text: text?,
            moves: BTreeMap::new(),
            report,
            classes,
        })
    }

    /// The findings of all runs, each once. A line that has been edited loses its own.
    pub fn diagnostics(&self, text: &str) -> Vec<Value> {
        let (lines, mut shown): (Vec<_>, _) = (text.lines().collect(), BTreeSet::new());
        let placed = self.runs.iter().flat_map(|run| {
            run.findings()
                .filter_map(|it| Some((*run.moves.get(&it.line)?, it)))
        });
        let diagnostic = |(row, finding): (u32, &FindingReport)| {
            let line = lines
                .get(row as usize)
                .copied()
                .unwrap_or_default()
                .trim_end();
            let column =
                |text: &str| json!({ "line": row, "character": text.encode_utf16().count() });
            let thrown = finding.exception.iter().chain(&finding.message);
            let thrown: String = thrown.map(|it| format!(": {it}")).collect();
            json!({
                "range": { "start": column(&line[..line.len() - line.trim_start().len()]), "end": column(line) },
                "severity": match finding.severity {
                    Severity::High | Severity::Medium => 2,
                    Severity::Low => 3,
                    Severity::Info => 4,
                },
                "source": "testsmith",
                "code": finding.kind,
                "message": format!("{}{thrown}\n{}", finding.summary, finding.reproducer.trim_end()),
            })
        };
        placed
            .filter(|it| shown.insert((it.0, &it.1.summary)))
            .map(diagnostic)
            .collect()
    }
}

impl Run {
    pub fn classes(&self) -> impl Iterator<Item = &ClassReport> {
        self.classes.iter().map(|&it| &self.report.classes[it])
    }

    /// The number that the run knows a row of the editor by.
    pub fn line_at(&self, row: u32) -> Option<u32> {
        self.moves.iter().find(|it| *it.1 == row).map(|it| *it.0)
    }

    /// Another subject's test may have found one in this source.
    fn findings(&self) -> impl Iterator<Item = &FindingReport> {
        let all = self.report.classes.iter().flat_map(|it| &it.findings);
        all.filter(|finding| {
            let mut rests = self
                .classes()
                .filter_map(|it| finding.class.strip_prefix(&it.class));
            rests.any(|it| it.is_empty() || it.starts_with('$'))
        })
    }
}

/// Lines are counted from 1 before, and from 0 after. Indentation does not count.
fn moves(before: &str, after: &str) -> BTreeMap<u32, u32> {
    let [before, after] = [before, after].map(|it| it.lines().map(str::trim).collect::<Vec<_>>());
    let deadline = Some(Instant::now() + DIFF_PATIENCE);
    let mut moves = BTreeMap::new();
    for op in similar::capture_diff_slices_deadline(Algorithm::Myers, &before, &after, deadline) {
        if let DiffOp::Equal {
            old_index,
            new_index,
            len,
        } = op
        {
            moves.extend((0..len).map(|it| ((old_index + it + 1) as u32, (new_index + it) as u32)));
        }
    }
    moves
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_followed_as_it_moves_and_lost_once_it_is_edited() {
        assert_eq!(
            moves("a\r\nb\r\nc\r\n", "new\n  a\nB\nc"),
            [(1, 1), (3, 3)].into()
        );
    }
}
