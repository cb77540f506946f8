//! Finds the source of a class in a report, which holds only its path.

use std::path::{Path, PathBuf};

use crate::project::text::{find_source, read_source, usual_sources};
use crate::report::{ClassReport, Report, source_checksum};
use crate::source::Language;

pub(crate) struct Sources {
    /// The folders and jars to search, either by the path in the report or by the class's package.
    roots: Vec<PathBuf>,
}

pub(crate) struct Source {
    pub text: String,
    /// It has changed since the run.
    pub is_stale: bool,
}

impl Sources {
    /// The `named` roots are tried first. The current folder is tried too, for a report from
    /// another checkout.
    pub fn new(report: &Report, named: &[PathBuf]) -> Self {
        let mut roots = [
            named,
            &[report.source_root.clone(), ".".into()],
            &report.source_path,
        ]
        .concat();
        for module in &report.modules {
            let usual = usual_sources(&module.main_class_path(), "main").into_iter();
            roots.extend(usual.filter(|it| !roots.contains(it)).collect::<Vec<_>>());
        }
        Self { roots }
    }

    /// If several files match, prefers the one whose text is what the run saw.
    pub fn of(&self, class: &ClassReport) -> Option<Source> {
        // A report is not trusted, so it may only bring source files into a page.
        let is_code = |path: &&Path| Language::of(path).is_some();
        let path = class.source.as_deref().filter(is_code);
        let by_path = self
            .roots
            .iter()
            .filter_map(|root| read_source(&root.join(path?), class.encoding).ok());
        let top = class.class.split('$').next().unwrap_or_default();
        let by_name = self
            .roots
            .chunks(1)
            .filter_map(|root| find_source(root, top, class.encoding));
        let mut found = by_path.chain(by_name).map(|text| Source {
            is_stale: class
                .source_checksum
                .is_some_and(|it| it != source_checksum(&text)),
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
        });
        let first = found.next()?;
        match first.is_stale {
            true => found.find(|it| !it.is_stale).or(Some(first)),
            false => Some(first),
        }
    }
}
