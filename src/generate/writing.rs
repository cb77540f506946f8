//! The changes to a class's files: stamped, formatted, and made only if nobody got there first.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::Output;
use super::earlier::Found;
use super::store::{Checksums, checksum_of, checksum_of_text};
use crate::merge::stamp;
use crate::project::jdk::jvm_command;
use crate::project::text::read_source;
use crate::report::files;
use crate::source::tokens::words;
use crate::{Error, Result};

pub(super) struct Changes<'a> {
    output: &'a Output,
    files: Vec<Change>,
}

struct Change {
    path: PathBuf,
    /// None where there is no file.
    before: Option<String>,
    after: Option<String>,
}

impl<'a> Changes<'a> {
    pub fn new(output: &'a Output) -> Self {
        Self {
            output,
            files: Vec::new(),
        }
    }

    /// A source that is what the file already has changes nothing, whatever the seal.
    pub fn put(
        &mut self,
        path: &Path,
        found: Option<&Found>,
        source: &str,
        seal: Option<u32>,
    ) -> Result<()> {
        let after = match found {
            Some(found) if checksum_of_text(&found.original) == checksum_of_text(source) => {
                return Ok(());
            }
            Some(found) if found.stamp.is_none() => source.to_owned(),
            _ => {
                let source = self.formatted(source, path)?;
                let restamped = found.and_then(|it| stamp::restamped(&it.original, &source, seal));
                restamped.unwrap_or_else(|| stamp::stamped(&source, &self.output.header, seal))
            }
        };
        self.files.push(Change {
            path: path.into(),
            before: found.map(|it| it.original.clone()),
            after: Some(after),
        });
        Ok(())
    }

    /// A file that a person has put a comment on keeps that, and only loses its code.
    pub fn remove(&mut self, found: &Found) -> Result<()> {
        if stamp::has_persons_comment(&found.original, &self.output.header) {
            return self.put(&found.path, Some(found), &found.class.emptied(), None);
        }
        self.files.push(Change {
            path: found.path.clone(),
            before: Some(found.original.clone()),
            after: None,
        });
        Ok(())
    }

    /// Leaves one of our files with the tests that its class still has.
    pub fn keep_passing(&mut self, found: &Found) -> Result<()> {
        if found.class.tests().is_empty() {
            return self.remove(found);
        }
        self.put(
            &found.path,
            Some(found),
            &found.class.text,
            found.stamp.as_ref().and_then(|it| it.subject),
        )
    }

    /// How these files and some others will be.
    pub fn checksums<'p>(&self, others: impl Iterator<Item = &'p PathBuf>) -> Checksums {
        let unchanged = others
            .filter(|path| self.files.iter().all(|it| it.path != **path))
            .map(|it| (it.clone(), checksum_of(it)));
        unchanged
            .chain(
                self.files
                    .iter()
                    .map(|it| (it.path.clone(), it.after.as_deref().map(checksum_of_text))),
            )
            .collect()
    }

    pub fn apply(self) -> Result<()> {
        let paths: Vec<_> = self
            .files
            .iter()
            .map(|change| change.path.clone())
            .collect();
        match &self.output.journal {
            Some(journal) => journal.record(&paths, || self.write()),
            None => self.write(),
        }
    }

    fn write(self) -> Result<()> {
        for Change {
            path,
            before,
            after,
        } in self.files
        {
            if path
                .exists()
                .then(|| read_source(&path, self.output.encoding))
                .transpose()
                .map_err(|_| files::left_alone(&path))?
                != before
            {
                return Err(files::left_alone(&path));
            }
            match after {
                Some(text) => files::write_source(&path, &text, self.output.encoding)?,
                None => std::fs::remove_file(&path).map_err(|it| {
                    Error::Failed(format!("cannot remove {}: {it}", path.display()))
                })?,
            }
        }
        Ok(())
    }

    /// The formatter reads a source and prints it. `{file}` in an argument is where it will go.
    fn formatted(&self, source: &str, path: &Path) -> Result<String> {
        let Some((program, arguments)) = self.output.formatter.split_first() else {
            return Ok(source.into());
        };
        let run = || {
            let mut input = tempfile::tempfile()?;
            input.write_all(source.as_bytes())?;
            std::io::Seek::rewind(&mut input)?;
            let arguments = arguments
                .iter()
                .map(|it| it.replace("{file}", &path.to_string_lossy()));
            jvm_command(program)
                .args(arguments)
                .stdin(Stdio::from(input))
                .output()
        };
        let output = run()
            .map_err(|it| Error::Usage(format!("cannot run the formatter {program}: {it}")))?;
        let formatted = String::from_utf8_lossy(&output.stdout);
        let tests = |text: &str| words(text).filter(|&it| it == "Test").count();
        if !output.status.success() {
            return Err(Error::Failed(format!(
                "the formatter failed: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            )));
        }
        if tests(stamp::unstamped(&formatted)) != tests(source) {
            return Err(Error::Usage(format!(
                "the formatter {program} did not print the tests\n  it must read a source from standard input and print it"
            )));
        }
        Ok(formatted.into_owned())
    }
}
