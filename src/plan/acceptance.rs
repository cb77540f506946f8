//! The last step in a project: its own formatter runs on our files, and its build is asked whether it
//! accepts them. If it does not, the files that it names are put back as they were, or else all are.

use std::path::{Path, PathBuf};

use super::request::Request;
use crate::merge::{header, only_inserts};
use crate::project::build::{Builder, Failure, Module};
use crate::project::text::{Encoding, files_in, read_source};
use crate::report::journal::{Entry, Journal};
use crate::report::{Report, files};
use crate::source::Language;
use crate::{Result, paths};

/// A build often stops at its first check that fails, so it may name further files next time.
const MAX_WITHDRAWALS: usize = 3;

pub(crate) struct Acceptance {
    builder: Builder,
    modules: Vec<Module>,
    pub journal: Journal,
    /// Where tests that the build rejects are kept for a person to look at.
    rejected_folder: PathBuf,
}

/// One of our files that nobody has edited.
struct GeneratedFile {
    path: PathBuf,
    encoding: Encoding,
    fingerprint: Option<u32>,
}

impl GeneratedFile {
    /// A formatter may change more than the layout, or put a licence in place of our comment.
    fn renew_header(&self) -> Result<()> {
        let text = read_source(&self.path, self.encoding)?;
        if header::is_untouched(&text) {
            return Ok(());
        }
        let renewed = header::replace_code(&text, header::code_of(&text), self.fingerprint)
            .unwrap_or_else(|| header::with_footer(&text, self.fingerprint));
        files::write_source(&self.path, &renewed, self.encoding)
    }
}

/// A person's file that has got new tests.
struct JoinedFile {
    path: PathBuf,
    original: Vec<u8>,
    unformatted: Vec<u8>,
}

impl JoinedFile {
    /// Undoes a formatter's work if it has changed more than the new lines.
    fn keep_persons_lines(&self) -> Result<()> {
        let formatted = std::fs::read(&self.path).unwrap_or_default();
        let text = String::from_utf8_lossy;
        match only_inserts(&text(&self.original), &text(&formatted)) {
            true => Ok(()),
            false => files::replace_source(&self.path, &self.unformatted),
        }
    }
}

/// What came of asking the build.
#[derive(Default)]
pub(crate) struct Verdict {
    pub warnings: Vec<String>,
    /// Why the changes were undone, if they were.
    pub rejection: Option<String>,
    undone: Vec<PathBuf>,
}

impl Verdict {
    pub fn add_to(self, report: &mut Report) {
        for class in &mut report.classes {
            if class
                .file
                .as_ref()
                .is_some_and(|file| self.undone.contains(file))
            {
                class.forget_unwritten();
                class.error.get_or_insert_with(|| {
                    "its tests were not kept, as the build would fail".into()
                });
            }
        }
        if !self.undone.is_empty() {
            report.coverage.clear();
        }
        report.warnings.extend(self.warnings);
        report.errors.extend(self.rejection);
    }
}

impl Acceptance {
    pub fn new(request: &Request, builder: Builder, modules: Vec<Module>) -> Self {
        Self {
            journal: Journal {
                folder: request.journal_folder(),
            },
            rejected_folder: request.report_path().with_extension("rejected"),
            builder,
            modules,
        }
    }

    /// Keeps or undoes the changes in the journal.
    pub fn settle(&self) -> Result<Verdict> {
        let mut verdict = Verdict::default();
        let is_in_build = |entry: &Entry| self.module_of(&entry.path).is_some();
        let has_failed_check = self
            .modules
            .iter()
            .any(|module| !module.failed_checks.is_empty());
        if has_failed_check || self.journal.entries().iter().any(is_in_build) {
            self.format(&mut verdict)?;
            eprintln!(
                "asking {} whether it accepts the tests",
                self.builder.project.tool.name()
            );
            if let Some(failure) = self.withdraw_blamed(&mut verdict)? {
                self.judge(&failure, &mut verdict)?;
            }
        }
        self.journal.clear();
        Ok(verdict)
    }

    fn format(&self, verdict: &mut Verdict) -> Result<()> {
        let formatted = self.modules.iter().filter(|module| module.has_formatter);
        let own: Vec<_> = formatted.flat_map(generated_files).collect();
        let joined = self.joined_files(&own);
        if own.is_empty() && joined.is_empty() {
            return Ok(());
        }
        eprintln!("formatting the tests with the build's formatter");
        let paths = own.iter().map(|file| &file.path);
        let paths = Vec::from_iter(paths.chain(joined.iter().map(|file| &file.path)).cloned());
        let failure = self.journal.record(&paths, || {
            let failure = self.builder.format(&paths)?;
            own.iter().try_for_each(GeneratedFile::renew_header)?;
            joined.iter().try_for_each(JoinedFile::keep_persons_lines)?;
            Ok(failure)
        })?;
        verdict.warnings.extend(
            failure.map(|failure| format!("the build's formatter failed\n{}", failure.excerpt)),
        );
        Ok(())
    }

    /// The person's files that this run has added tests to, in modules that have a formatter.
    fn joined_files(&self, own: &[GeneratedFile]) -> Vec<JoinedFile> {
        let joined = |entry: Entry| {
            let has_formatter = self.module_of(&entry.path)?.0.has_formatter;
            let is_joined = has_formatter && own.iter().all(|it| it.path != entry.path);
            Some(JoinedFile {
                original: entry.old_bytes().filter(|_| is_joined)?,
                unformatted: std::fs::read(&entry.path).ok()?,
                path: entry.path,
            })
        };
        self.journal
            .entries()
            .into_iter()
            .filter_map(joined)
            .collect()
    }

    /// Some builds rewrite sources as they run, which must not make our files look like a person's.
    fn check(&self) -> Result<Option<Failure>> {
        let entries = self.journal.entries();
        entries
            .iter()
            .for_each(|entry| self.remove_classes_if_gone(&entry.path));
        let own: Vec<_> = self
            .modules
            .iter()
            .flat_map(generated_files)
            .map(|file| file.path)
            .collect();
        let changed: Vec<_> = entries
            .into_iter()
            .map(|entry| entry.path)
            .filter(|path| own.contains(path))
            .collect();
        self.journal.record(&changed, || self.builder.check())
    }

    /// Undoes the files that the build names, for as long as others are left. Gives the failure that
    /// remains, if there is one.
    fn withdraw_blamed(&self, verdict: &mut Verdict) -> Result<Option<Failure>> {
        for _ in 0..MAX_WITHDRAWALS {
            let Some(failure) = self.check()? else {
                return Ok(None);
            };
            let entries = self.journal.entries().into_iter();
            let (blamed, others): (Vec<_>, Vec<_>) =
                entries.partition(|it| failure.blames(&it.path));
            if blamed.is_empty() || others.is_empty() {
                return Ok(Some(failure));
            }
            for entry in &blamed {
                if let Ok(bytes) = std::fs::read(&entry.path) {
                    self.keep_copy(&entry.path, &bytes)?;
                }
            }
            self.undo(&blamed)?;
            verdict.undone.extend(blamed.into_iter().map(|it| it.path));
            verdict.rejection = Some(self.explain(
                "some of the new tests, so their files were left as they were",
                &failure,
            ));
        }
        self.check()
    }

    /// Undoes the run, unless the build fails without our changes too and has nothing against them.
    fn judge(&self, failure: &Failure, verdict: &mut Verdict) -> Result<()> {
        let entries = self.journal.entries();
        if !entries.is_empty() {
            let contents: Vec<_> = entries
                .iter()
                .map(|entry| std::fs::read(&entry.path).ok())
                .collect();
            let undone = self.undo(&entries)?;
            let is_blamed = entries.iter().any(|entry| failure.blames(&entry.path));
            if is_blamed || self.builder.check()?.is_none() {
                verdict.rejection =
                    Some(self.explain("the new tests, so the project was left as it was", failure));
                verdict
                    .undone
                    .extend(entries.iter().map(|entry| entry.path.clone()));
                let mut written = entries
                    .iter()
                    .zip(contents)
                    .filter_map(|(entry, bytes)| Some((&entry.path, bytes?)));
                return written.try_for_each(|(path, bytes)| self.keep_copy(path, &bytes));
            }
            self.undo(&undone)?;
        }
        verdict.warnings.push(format!(
            "the build fails, and did so before this run changed anything\n{}",
            failure.excerpt
        ));
        Ok(())
    }

    fn undo(&self, entries: &[Entry]) -> Result<Vec<Entry>> {
        let mut undone = Vec::new();
        for entry in entries {
            undone.extend(entry.undo()?);
            self.remove_classes_if_gone(&entry.path);
        }
        Ok(undone)
    }

    fn keep_copy(&self, source: &Path, bytes: &[u8]) -> Result<()> {
        let relative = source.strip_prefix(&self.builder.project.root).ok();
        let relative = relative.unwrap_or(Path::new(source.file_name().unwrap_or_default()));
        files::write_atomically(&self.rejected_folder.join(relative), bytes)
    }

    fn explain(&self, what: &str, failure: &Failure) -> String {
        format!(
            "the build rejects {what}\n{}\n  \
             the tests are in {}\n  \
             give a licence with --header, or have that check pass over generated tests, and run again",
            failure.excerpt,
            self.rejected_folder.display()
        )
    }

    /// Maven leaves the classes of a module's last test behind, and Surefire would still run them.
    fn remove_classes_if_gone(&self, source: &Path) {
        let Some((module, root)) = self.module_of(source).filter(|_| !source.exists()) else {
            return;
        };
        let name = paths::stem(source);
        let package = source.strip_prefix(root).ok().and_then(Path::parent);
        let folders = module.test_classes.iter();
        let folders = folders.filter_map(|classes| Some(classes.join(package?)));
        for file in folders.flat_map(|folder| paths::entries(&folder)) {
            let file_name = paths::file_name(&file);
            if file_name.ends_with(".class") && file_name.split(['$', '.']).next() == Some(&name) {
                drop(std::fs::remove_file(file));
            }
        }
    }

    /// The module that compiles a test source, and the root that it lies below.
    fn module_of(&self, source: &Path) -> Option<(&Module, &Path)> {
        self.modules.iter().find_map(|module| {
            let root = module
                .test_sources
                .iter()
                .find(|root| source.starts_with(root))?;
            Some((module, root.as_path()))
        })
    }
}

fn generated_files(module: &Module) -> Vec<GeneratedFile> {
    let roots = module
        .test_sources
        .iter()
        .filter(|root| !module.is_generated(root));
    let own = |path: PathBuf| {
        Language::of(&path)?;
        let encoding = module.java.encoding;
        let stamp = header::read(&read_source(&path, encoding).ok()?)?;
        stamp.is_untouched.then_some(GeneratedFile {
            path,
            encoding,
            fingerprint: stamp.subject,
        })
    };
    roots
        .flat_map(|root| files_in(root).unwrap_or_default())
        .filter_map(own)
        .collect()
}
