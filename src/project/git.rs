//! Reads a project's history from git. Nothing here changes the repository.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Error, Result, paths};

/// The commit that the current work is compared with.
#[derive(Clone)]
pub(crate) struct Revision {
    pub repository: PathBuf,
    pub commit: String,
}

impl Revision {
    /// The merge base of `HEAD` and a reference, which is also what a pull request is compared
    /// with.
    pub fn since(folder: &Path, reference: &str) -> Result<Self> {
        let top = line(git(folder, &["rev-parse", "--show-toplevel"]))
            .map_err(Error::cannot_use("read the history of", folder))?;
        let commit = line(git(
            folder,
            &[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{reference}^{{commit}}"),
            ],
        ))
        .map_err(|_| {
            Error::Usage(format!(
                "git knows no commit {reference}\n  in CI, fetch the whole history"
            ))
        })?;
        let commit = line(git(folder, &["merge-base", &commit, "HEAD"])).map_err(|_| {
            Error::Usage(format!(
                "{reference} and HEAD have no common ancestor\n  in CI, fetch the whole history"
            ))
        })?;
        Ok(Self {
            repository: paths::canonical(top.as_ref()),
            commit,
        })
    }

    /// The files that were changed, added or removed since, whether or not that is committed.
    pub fn changed_files(&self) -> Result<BTreeSet<PathBuf>> {
        let mut files = BTreeSet::new();
        for arguments in [
            &[
                "diff",
                "--name-only",
                "-z",
                "--no-renames",
                &self.commit,
                "--",
            ][..],
            &["ls-files", "-z", "--others", "--exclude-standard"],
        ] {
            let listing = self.run(git(&self.repository, arguments))?;
            let listing = String::from_utf8_lossy(&listing);
            files.extend(
                listing
                    .split_terminator('\0')
                    .map(|name| self.repository.join(name)),
            );
        }
        Ok(files)
    }

    /// Where a path of the work tree lies in an export of the commit.
    pub fn counterpart(&self, path: &Path, export: &Path) -> PathBuf {
        match path.strip_prefix(&self.repository) {
            Ok(relative) => export.components().chain(relative.components()).collect(),
            Err(_) => path.into(),
        }
    }

    /// Writes the commit's files into a folder, through an index of its own.
    pub fn export(&self, folder: &Path) -> Result<()> {
        let scratch = tempfile::tempdir()
            .map_err(|it| Error::Failed(format!("cannot make a temporary folder: {it}")))?;
        let prefix = format!("--prefix={}/", folder.display());
        for arguments in [
            &["read-tree", &self.commit][..],
            &["checkout-index", "--all", "--force", &prefix],
        ] {
            let mut command = git(&self.repository, arguments);
            command.env("GIT_INDEX_FILE", scratch.path().join("index"));
            self.run(command)?;
        }
        Ok(())
    }

    fn run(&self, command: Command) -> Result<Vec<u8>> {
        output(command).map_err(|why| {
            Error::Usage(format!(
                "git failed in {}: {why}",
                self.repository.display()
            ))
        })
    }
}

/// The root of the work tree around a folder, found without running git.
pub(crate) fn top(folder: &Path) -> Option<PathBuf> {
    folder
        .ancestors()
        .find(|it| it.join(".git").exists())
        .map(Path::to_path_buf)
}

fn git(folder: &Path, arguments: &[impl AsRef<OsStr>]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(arguments);
    command
}

fn output(mut command: Command) -> std::result::Result<Vec<u8>, String> {
    match crate::spawn::output(&mut command, Stdio::null())
        .map_err(|it| format!("cannot run git: {it}"))?
    {
        output if output.status.success() => Ok(output.stdout),
        output => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
    }
}

fn line(command: Command) -> std::result::Result<String, String> {
    Ok(String::from_utf8_lossy(&output(command)?)
        .trim_end_matches(['\n', '\r'])
        .to_owned())
}
