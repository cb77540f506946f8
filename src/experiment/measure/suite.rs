//! The sources that a tool has written.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::project::text::{files_in, read_lenient};
use crate::source::Language;

#[derive(Clone)]
pub(in crate::experiment) struct Suite {
    /// The path of each source below the suite's root, and its text.
    pub sources: Vec<(PathBuf, String)>,
}

impl Suite {
    pub fn read(root: &Path, language: Language) -> Result<Self> {
        let files = if root.is_dir() {
            files_in(root)?
        } else {
            Vec::new()
        };
        let one = |path: &PathBuf| {
            Ok((
                path.strip_prefix(root).unwrap_or(path).into(),
                read_lenient(path)?,
            ))
        };
        let own = files.iter().filter(|it| Language::of(it) == Some(language));
        Ok(Self {
            sources: own.map(one).collect::<Result<_>>()?,
        })
    }

    pub fn lines(&self) -> usize {
        self.sources
            .iter()
            .flat_map(|it| it.1.lines())
            .filter(|it| !it.trim().is_empty())
            .count()
    }
}
