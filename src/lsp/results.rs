//! What runs have found in one source file, mapped to its current lines as it is edited.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use gen_lsp_types::{Code, Diagnostic, DiagnosticSeverity, Position, Range};
use serde_json::json;
use similar::{Algorithm, DiffOp};
use xxhash_rust::xxh3::xxh3_64;

use crate::findings::Severity;
use crate::java::names::is_within;
use crate::project::text::read_source;
use crate::report::{ClassReport, FindingReport, Report, files, source_checksum};
use crate::{Result, paths};

const DIFF_TIMEOUT: Duration = Duration::from_millis(200);

/// Each report that has been read, with the time of its file. None for one that is unusable.
#[derive(Default)]
pub(super) struct ReportCache(BTreeMap<PathBuf, (SystemTime, Option<Arc<Report>>)>);

pub(super) struct SourceResults {
    source: PathBuf,
    /// The report that the command line writes.
    report: PathBuf,
    /// Where the reports of the editor's own runs on this source go.
    folder: PathBuf,
    /// The reports that were last read and their times, the newest first.
    seen: Vec<(SystemTime, PathBuf)>,
    pub runs: Vec<Run>,
    is_outdated: bool,
}

/// A run that was about this source.
pub(super) struct Run {
    report: Arc<Report>,
    classes: Vec<usize>,
    /// The text of the source at the time of the run.
    text: String,
    /// Maps each line number of the run to a row of the editor, if the line is unchanged.
    rows: BTreeMap<u32, u32>,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

impl ReportCache {
    fn read(&mut self, path: &Path, time: SystemTime) -> Option<Arc<Report>> {
        if self.0.get(path).is_none_or(|it| it.0 != time) {
            self.0
                .insert(path.into(), (time, Report::read(path).ok().map(Arc::new)));
        }
        self.0.get(path)?.1.clone()
    }
}

impl SourceResults {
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

    /// Saves a run's report under a name made from its scope, and removes the reports of other
    /// versions of the source.
    pub fn save(&self, report: &Report, scope: &str) -> Result<()> {
        files::create_ignored_folder(&self.folder.with_file_name(""))?;
        let checksum = report.classes.iter().find_map(|it| it.source_checksum);
        let version = format!("{:08x}-", checksum.unwrap_or_default());
        let is_stale = |path: &PathBuf| !paths::file_name(path).starts_with(&version);
        self.saved()
            .filter(is_stale)
            .for_each(|it| drop(std::fs::remove_file(it)));
        report.write(
            &self
                .folder
                .join(format!("{version}{:016x}.json", xxh3_64(scope.as_bytes()))),
        )
    }

    fn saved(&self) -> impl Iterator<Item = PathBuf> + use<> {
        paths::entries(&self.folder).filter(|it| it.extension().is_some_and(|it| it == "json"))
    }

    /// Reads new reports and maps their lines to `text`, which is the editor's. Returns whether
    /// anything has changed.
    pub fn refresh(&mut self, text: &str, reports: &mut ReportCache) -> bool {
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
                .for_each(|it| it.rows = line_map(&it.text, text));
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
            rows: BTreeMap::new(),
            report,
            classes,
        })
    }

    /// The findings of all runs, without duplicates. Findings on lines that have been edited are
    /// left out.
    pub fn diagnostics(&self, text: &str) -> Vec<Diagnostic> {
        let (lines, mut shown): (Vec<_>, _) = (text.lines().collect(), BTreeSet::new());
        let placed = self.runs.iter().flat_map(|run| {
            run.findings()
                .filter_map(|it| Some((*run.rows.get(&it.line)?, it)))
        });
        let diagnostic = |(row, finding): (u32, &FindingReport)| {
            let line = lines
                .get(row as usize)
                .copied()
                .unwrap_or_default()
                .trim_end();
            let after = |text: &str| Position::new(row, text.encode_utf16().count() as u32);
            let indentation = &line[..line.len() - line.trim_start().len()];
            let thrown = finding.exception.iter().chain(&finding.message);
            let thrown: String = thrown.map(|it| format!(": {it}")).collect();
            let message = format!(
                "{}{thrown}\n{}",
                finding.summary,
                finding.reproducer.trim_end()
            );
            Diagnostic {
                range: Range::new(after(indentation), after(line)),
                severity: Some(match finding.severity {
                    Severity::High | Severity::Medium => DiagnosticSeverity::Warning,
                    Severity::Low => DiagnosticSeverity::Information,
                    Severity::Info => DiagnosticSeverity::Hint,
                }),
                source: Some("testsmith".into()),
                code: json!(finding.kind)
                    .as_str()
                    .map(|kind| Code::String(kind.into())),
                message: message.into(),
                ..Diagnostic::default()
            }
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

    /// The line number that a row of the editor had at the time of the run.
    pub fn line_at(&self, row: u32) -> Option<u32> {
        self.rows.iter().find(|it| *it.1 == row).map(|it| *it.0)
    }

    /// The findings in this source, including those that the tests of other subjects made.
    fn findings(&self) -> impl Iterator<Item = &FindingReport> {
        let all = self.report.classes.iter().flat_map(|it| &it.findings);
        all.filter(|found| self.classes().any(|it| is_within(&found.class, &it.class)))
    }
}

/// Maps unchanged lines, counted from 1 in `before`, to rows, counted from 0 in `after`.
/// Indentation is ignored.
fn line_map(before: &str, after: &str) -> BTreeMap<u32, u32> {
    let [before, after] = [before, after].map(|it| it.lines().map(str::trim).collect::<Vec<_>>());
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let mut rows = BTreeMap::new();
    for op in similar::capture_diff_slices_deadline(Algorithm::Myers, &before, &after, deadline) {
        if let DiffOp::Equal {
            old_index,
            new_index,
            len,
        } = op
        {
            rows.extend((0..len).map(|it| ((old_index + it + 1) as u32, (new_index + it) as u32)));
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_followed_as_it_moves_and_lost_once_it_is_edited() {
        assert_eq!(
            line_map("a\r\nb\r\nc\r\n", "new\n  a\nB\nc"),
            [(1, 1), (3, 3)].into()
        );
    }
}
