//! The user's own seeds: test sources, and sample values.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::catalog::{Constants, MAX_TEXT};
use crate::project::text::{Encoding, files_in, is_source, read_source_strictly, read_text};
use crate::source::syntax::last_part;
use crate::source::tokens::words;
use crate::testcase::units;
use crate::{Error, Result, paths};

/// The most files that are parsed for one subject.
const MAX_RELATED: usize = 150;
const MAX_VALUE_LINES: usize = 100_000;

/// The files below some folders, in the order of their paths.
#[derive(Default)]
pub(crate) struct TestFiles {
    /// Each Java file's stem and text.
    sources: Vec<(String, String)>,
    /// The paths of the other files, by file name.
    resources: BTreeMap<String, Vec<PathBuf>>,
}

/// A test source that is relevant to a subject.
pub(crate) struct Related<'a> {
    pub text: &'a str,
    pub relevance: Relevance,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relevance {
    /// It is named after the subject.
    Dedicated,
    /// It uses the subject.
    Mentions,
    /// One of the others refers to it.
    Helper,
}

impl TestFiles {
    /// Leaves out the generated suites below `out`. The run replaces them, so a run that was seeded
    /// by them could not be replayed.
    pub fn read(
        folders: &[PathBuf],
        out: &Path,
        encoding: Encoding,
        is_generated: fn(&str) -> bool,
    ) -> Result<Self> {
        let out = paths::real(out).ok();
        let is_output = |path: &Path| {
            out.as_ref()
                .is_some_and(|out| paths::real(path).is_ok_and(|it| it.starts_with(out)))
        };
        let mut files = Self::default();
        for folder in folders {
            let (paths, mut others): (Vec<_>, _) =
                files_in(folder)?.into_iter().partition(|it| is_source(it));
            let beside = folder.with_file_name("resources");
            if folder.ends_with("java") && beside.is_dir() {
                others.extend(files_in(&beside)?);
            }
            for path in others {
                let name = paths::file_name(&path);
                files.resources.entry(name).or_default().push(path);
            }
            if paths.is_empty() {
                return Err(Error::Usage(format!(
                    "{} holds no .java file\n  give --seed-tests the sources of the tests, not their classes",
                    folder.display()
                )));
            }
            for path in paths {
                match read_source_strictly(&path, encoding) {
                    Ok(text) if is_generated(&text) && is_output(&path) => {}
                    Ok(text) => files.sources.push((paths::stem(&path), text)),
                    Err(error) => eprintln!("warning: {error}"),
                }
            }
        }
        Ok(files)
    }

    /// The first bytes of the file that a test means by a name, one in each unit.
    pub fn resource(&self, name: &str) -> Option<Vec<u16>> {
        let named = self.resources.get(name.rsplit('/').next()?)?;
        let path = named
            .iter()
            .find(|it| it.ends_with(name.trim_start_matches('/')))
            .or(named.first())?;
        let mut bytes = Vec::new();
        File::open(path)
            .ok()?
            .take(MAX_TEXT as u64)
            .read_to_end(&mut bytes)
            .ok()?;
        Some(bytes.into_iter().map(u16::from).collect())
    }

    /// The files that are relevant to a class, the most relevant first.
    pub fn related(&self, class: &str) -> Vec<Related<'_>> {
        let name = last_part(class);
        let relevance = |(number, (stem, text)): (usize, &(String, String))| {
            let rest = stem.trim_start_matches("Test").strip_prefix(name);
            let is_dedicated = rest.is_some_and(|suffix| {
                suffix.is_empty() || suffix.starts_with("Test") || suffix.starts_with("Generated")
            });
            let mentions = text.contains(name) && words(text).any(|it| it == name);
            (is_dedicated || mentions).then_some((
                if is_dedicated {
                    Relevance::Dedicated
                } else {
                    Relevance::Mentions
                },
                rest.is_none(),
                number,
            ))
        };
        let mut found: Vec<_> = self
            .sources
            .iter()
            .enumerate()
            .filter_map(relevance)
            .collect();
        found.sort_unstable();
        found.truncate(MAX_RELATED / 5);
        let mut by_stem: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        self.sources
            .iter()
            .enumerate()
            .for_each(|(number, it)| by_stem.entry(&it.0).or_default().push(number));
        let mut seen: BTreeSet<_> = found.iter().map(|it| it.2).collect();
        let mut next = 0;
        while next < found.len() && found.len() < MAX_RELATED {
            let named = words(&self.sources[found[next].2].1)
                .filter_map(|it| by_stem.get(it))
                .flatten();
            found.extend(
                named
                    .filter(|&&it| seen.insert(it))
                    .map(|&it| (Relevance::Helper, true, it)),
            );
            next += 1;
        }
        let related = |(relevance, _, number): (_, _, usize)| Related {
            text: &self.sources[number].1,
            relevance,
        };
        found.into_iter().take(MAX_RELATED).map(related).collect()
    }
}

/// Each line of each file, then the words and numbers in the lines.
pub(crate) fn sample_values(paths: &[PathBuf]) -> Result<Constants> {
    let texts = paths
        .iter()
        .map(|path| read_text(path))
        .collect::<Result<Vec<_>>>()?;
    Ok(values_in(&texts.join("\n")))
}

fn values_in(text: &str) -> Constants {
    let lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|it| !it.is_empty());
    let lines: Vec<_> = lines.take(MAX_VALUE_LINES).collect();
    // A log's first lines are seldom typical, so the sample is spread over all of them.
    let sample = lines
        .iter()
        .step_by(lines.len().div_ceil(Constants::MAX_SEEDED / 2).max(1));
    let mut values = Constants::default();
    sample
        .clone()
        .for_each(|line| values.add_text(&units(line)));
    let is_gap = |it: char| it.is_whitespace() || ",;=|\"'()[]{}".contains(it);
    for word in sample
        .flat_map(|line| line.split(is_gap))
        .filter(|it| !it.is_empty())
    {
        values.add_text(&units(word));
        match (word.parse(), word.parse::<f64>()) {
            (Ok(integer), _) => values.add_integer(integer),
            (_, Ok(float)) if float.is_finite() => values.add_float(float),
            _ => {}
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_line_gives_itself_its_words_and_its_numbers() {
        let values = values_in("pay id=DE89 -7 2.5 \r\n\r\n");

        let texts: Vec<_> = values
            .texts
            .iter()
            .map(|it| String::from_utf16_lossy(it))
            .collect();
        assert_eq!(
            texts,
            ["pay id=DE89 -7 2.5", "pay", "id", "DE89", "-7", "2.5"]
        );
        assert_eq!((values.integers, values.floats), (vec![-7], vec![2.5]));
    }

    #[test]
    fn a_subjects_own_test_comes_first_and_brings_its_helpers() {
        let files = [
            ("Base", "base"),
            ("Other", "Ledger l;"),
            ("LedgerTest", "extends Base"),
            ("Idle", "// Ledger"),
        ];
        let files = TestFiles {
            sources: files.map(|(stem, text)| (stem.into(), text.into())).into(),
            ..TestFiles::default()
        };

        let texts: Vec<_> = files.related("a.Ledger").iter().map(|it| it.text).collect();

        assert_eq!(texts, ["extends Base", "Ledger l;", "base"]);
    }
}
