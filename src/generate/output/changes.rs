//! Collects the changes to a class's test files, and applies them together. Each source is formatted
//! and gets its header. A file that somebody has edited in the meantime is left alone.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::generate::earlier::TestFile;
use crate::generate::store::{Checksums, checksum_of, checksum_of_text};
use crate::merge::{header, only_inserts};
use crate::plan::Output;
use crate::project::jvm_command;

use crate::report::files;
use crate::source::Language;
use crate::source::tokens::words;
use crate::{Error, Result};

pub(in crate::generate) struct Changes<'a> {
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

    /// Plans to write a source, with a header unless the file is a person's, which is formatted only if
    /// that changes none of its lines. If the file already has
    /// that source, nothing changes, not even the fingerprint in its header.
    pub fn put(
        &mut self,
        path: &Path,
        file: Option<&TestFile>,
        source: &str,
        fingerprint: Option<u32>,
    ) -> Result<()> {
        let after = match file {
            Some(file) if checksum_of_text(&file.original) == checksum_of_text(source) => {
                return Ok(());
            }
            Some(file) if file.header.is_none() => Some(self.formatted(source, path)?)
                .filter(|formatted| only_inserts(&file.original, formatted))
                .unwrap_or_else(|| source.to_owned()),
            _ => {
                let source = self.formatted(source, path)?;
                let replaced =
                    file.and_then(|it| header::replace_code(&it.original, &source, fingerprint));
                let with_header = match Language::of(path) {
                    Some(Language::Python) => header::with_python_header,
                    _ => header::with_header,
                };
                replaced.unwrap_or_else(|| with_header(&source, &self.output.header, fingerprint))
            }
        };
        self.files.push(Change {
            path: path.into(),
            before: file.map(|it| it.original.clone()),
            after: Some(after),
        });
        Ok(())
    }

    /// A file that a person has put a comment on keeps that, and only loses its code.
    pub fn remove(&mut self, file: &TestFile) -> Result<()> {
        if header::has_persons_comment(&file.original, &self.output.header) {
            return self.put(&file.path, Some(file), &file.class.emptied(), None);
        }
        self.files.push(Change {
            path: file.path.clone(),
            before: Some(file.original.clone()),
            after: None,
        });
        Ok(())
    }

    /// Leaves one of our files with the tests that its class still has.
    pub fn keep_passing(&mut self, file: &TestFile) -> Result<()> {
        if file.class.tests().is_empty() {
            return self.remove(file);
        }
        self.put(
            &file.path,
            Some(file),
            &file.class.text,
            file.header.as_ref().and_then(|it| it.subject),
        )
    }

    /// The checksums that these files and some others will have once the changes are applied.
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
        let encoding = self.output.encoding;
        for change in self.files {
            if files::current_source(&change.path, encoding).ok() != Some(change.before) {
                return Err(files::left_alone(&change.path));
            }
            files::write_or_remove(&change.path, change.after.as_deref(), encoding)?;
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
            crate::spawn::output(jvm_command(program).args(arguments), Stdio::from(input))
        };
        let output = run()
            .map_err(|it| Error::Usage(format!("cannot run the formatter {program}: {it}")))?;
        let formatted = String::from_utf8_lossy(&output.stdout);
        let tests = |text: &str| {
            words(text)
                .filter(|&it| it == "Test" || it == "def")
                .count()
        };
        if !output.status.success() {
            return Err(Error::Failed(format!(
                "the formatter failed: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            )));
        }
        if tests(header::code_of(&formatted)) != tests(source) {
            return Err(Error::Usage(format!(
                "the formatter {program} did not print the tests\n  it must read a source from standard input and print it"
            )));
        }
        Ok(formatted.into_owned())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::plan::Merge;

    const SOURCE: &str = "package a;\n\nclass BTest {\n}\n";

    fn output() -> Output {
        Output {
            header: "Generated.".into(),
            formatter: Vec::new(),
            merge: Merge::Never,
            encoding: Default::default(),
            journal: None,
            accept: false,
            switches_framework: false,
            redo: false,
            joins_handwritten: false,
        }
    }

    #[test]
    fn a_new_suite_is_written_only_on_apply_and_as_its_checksum_foretold() {
        let (folder, output) = (tempfile::tempdir().unwrap(), output());
        let path = folder.path().join("BTest.java");
        let mut changes = Changes::new(&output);
        changes.put(&path, None, SOURCE, Some(7)).unwrap();
        let foretold = changes.checksums(std::iter::empty());
        assert!(!path.exists());

        changes.apply().unwrap();

        let written = header::read(&fs::read_to_string(&path).unwrap()).unwrap();
        assert!(written.is_untouched && written.subject == Some(7));
        assert_eq!(foretold, [(path.clone(), checksum_of(&path))]);
    }

    #[test]
    fn a_file_that_appears_during_the_run_is_left_alone() {
        let (folder, output) = (tempfile::tempdir().unwrap(), output());
        let path = folder.path().join("BTest.java");
        let mut changes = Changes::new(&output);
        changes.put(&path, None, SOURCE, None).unwrap();
        fs::write(&path, "class Mine {}").unwrap();

        assert_eq!(changes.apply(), Err(files::left_alone(&path)));
        assert_eq!(fs::read_to_string(&path).unwrap(), "class Mine {}");
    }
}
