//! A report arranged for people to read. The HTML and the PDF both show this.

pub(super) mod graph;
pub(super) mod layout;
pub(super) mod sources;
pub(super) mod tests_of;
pub(super) mod timeline;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::coverage::{ClassCoverage, SourceFile, lines_run, source_files};
use super::summary::{outcome, overview};
use super::{ClassReport, Count, FindingReport, Report};
use crate::findings::Severity;

pub(super) struct View<'a> {
    pub report: &'a Report,
    /// The classes, in the same order as in the report.
    pub classes: Vec<ClassView<'a>>,
}

/// A subject, with its nested classes.
#[derive(Serialize)]
pub(super) struct ClassView<'a> {
    #[serde(skip)]
    pub report: &'a ClassReport,
    /// What all suites together cover of the class. Empty if that was not measured.
    #[serde(skip)]
    pub coverage: Vec<&'a ClassCoverage>,
    pub name: &'a str,
    /// The name of its module. Empty if the run has only one module.
    pub module: &'a str,
    /// Why it has no ordinary suite, if it has none.
    pub remark: Option<String>,
    pub has_failed: bool,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Figures {
    pub tests: usize,
    pub branches: Count,
    pub lines: Count,
    pub mutants: Count,
    pub findings: usize,
    /// How many of the findings are of medium or high severity.
    pub bugs: usize,
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report) -> Self {
        let subjects = report.classes.iter().map(|it| (&*it.module, &*it.class));
        let positions: BTreeMap<_, _> = subjects.zip(0..).collect();
        let mut coverage = vec![Vec::new(); report.classes.len()];
        for it in &report.coverage {
            let outers = it.class.rmatch_indices('$').map(|(at, _)| &it.class[..at]);
            let mut names = [&*it.class].into_iter().chain(outers);
            if let Some(&at) = names.find_map(|name| positions.get(&(&*it.module, name))) {
                Vec::push(&mut coverage[at], it);
            }
        }
        let has_modules = report
            .classes
            .windows(2)
            .any(|it| it[0].module != it[1].module);
        let classes = report.classes.iter().zip(coverage);
        Self {
            classes: classes
                .map(|(it, coverage)| ClassView::new(it, coverage, has_modules))
                .collect(),
            report,
        }
    }

    pub fn title(&self) -> String {
        let folder = self
            .report
            .project
            .as_ref()
            .and(self.report.source_root.file_name());
        match (&self.classes[..], folder) {
            ([only], _) => format!("Tests of {}", only.name),
            (_, Some(folder)) => format!("Tests of {}", folder.to_string_lossy()),
            _ => "Generated tests".into(),
        }
    }

    /// The settings that tell one run from another.
    pub fn subtitle(&self) -> String {
        let Report {
            version,
            seed,
            framework,
            java_version,
            search,
            ..
        } = self.report;
        let algorithm = format!("{:?}", search.algorithm).to_lowercase();
        let python = self
            .report
            .modules
            .first()
            .and_then(|it| it.python.as_ref());
        let runtime = python.map_or(format!("{framework} · Java {java_version}"), |it| {
            format!("pytest · Python {}", it.version)
        });
        format!("testsmith {version} · {algorithm} · seed {seed} · {runtime}")
    }

    pub fn remarks(&self) -> Vec<String> {
        overview(self.report)
    }

    pub fn totals(&self) -> Figures {
        let all = || self.classes.iter().map(|it| it.figures);
        let sum = |of: fn(Figures) -> usize| all().map(of).fold(0, usize::saturating_add);
        Figures {
            tests: sum(|it| it.tests),
            branches: all().map(|it| it.branches).sum(),
            lines: all().map(|it| it.lines).sum(),
            mutants: all().map(|it| it.mutants).sum(),
            findings: sum(|it| it.findings),
            bugs: sum(|it| it.bugs),
        }
    }

    /// All findings, the most severe first, each with the index of the class whose search found it.
    pub fn findings(&self) -> Vec<(usize, &'a FindingReport)> {
        let classes = self.report.classes.iter().enumerate();
        let mut all: Vec<_> = classes
            .flat_map(|(at, it)| it.findings.iter().map(move |it| (at, it)))
            .collect();
        all.sort_by_key(|it| Reverse(it.1.severity));
        all
    }
}

impl<'a> ClassView<'a> {
    fn new(report: &'a ClassReport, coverage: Vec<&'a ClassCoverage>, has_modules: bool) -> Self {
        let mutants = report.mutation.iter().map(|mutation| Count {
            covered: mutation.score.killed,
            total: mutation.score.total,
        });
        let is_ordinary = report.error.is_none() && report.comparison.is_none() && report.tests > 0;
        let mut view = Self {
            name: &report.class,
            module: if has_modules { &report.module } else { "" },
            remark: (!is_ordinary).then(|| outcome(report)),
            has_failed: report.error.is_some(),
            figures: Figures {
                tests: report.tests,
                branches: report.branches,
                lines: report.lines,
                mutants: mutants.sum(),
                findings: report.findings.len(),
                bugs: report.findings.iter().filter(|it| is_bug(it)).count(),
            },
            report,
            coverage,
        };
        if let Some(file) = view.file() {
            view.figures.lines = lines_run(file.lines.values());
            let methods = view.coverage.iter().flat_map(|it| &it.methods);
            view.figures.branches = methods.map(|it| it.branches).sum();
        }
        view
    }

    pub fn file(&self) -> Option<SourceFile<'a>> {
        source_files(self.coverage.iter().copied())
            .into_iter()
            .next()
    }
}

/// Most findings of lower severity are a null that a caller should not have passed.
pub(super) fn is_bug(finding: &FindingReport) -> bool {
    finding.severity >= Severity::Medium
}
