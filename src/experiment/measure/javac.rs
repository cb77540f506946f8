//! Compiles a suite, leaving out the files that do not.

use std::path::Path;

use super::{Attempt, Measurer, Suite, failure};
use crate::experiment::supervise::Ending;
use crate::experiment::workspace::{self, words};
use crate::paths::{joined, text};
use crate::project::text::read_lenient;
use crate::report::files::write_atomically;

impl Measurer<'_> {
    /// Compiles a suite into a scratch folder, and returns the part of it that compiled.
    pub(super) fn compile(&self, mut suite: Suite, classes: &str) -> Attempt<Suite> {
        let place = |path: &Path| Path::new("src").join(path);
        for (path, source) in &suite.sources {
            write_atomically(&self.workspace.folder.join(place(path)), source)?;
        }
        while !suite.sources.is_empty() {
            workspace::remove(&self.scratch(classes))?;
            workspace::make(&self.scratch(classes))?;
            let mut command = words([
                &self.workspace.program("javac"),
                "-J-Duser.language=en",
                "-proc:none",
                "-nowarn",
                "-Xmaxerrs",
                "10000",
                "-encoding",
                "UTF-8",
                "-sourcepath",
                "tmp",
                "-d",
                classes,
                "-cp",
                &joined(&self.class_path(&self.target.class_path)),
            ]);
            command.extend(suite.sources.iter().map(|it| text(&place(&it.0))));
            let before = read_lenient(&self.log()).unwrap_or_default().len();
            let ending = self.run(command)?.ending;
            if ending == Ending::Finished {
                break;
            }
            let (log, count) = (read_lenient(&self.log())?, suite.sources.len());
            let errors = log
                .get(before..)
                .unwrap_or(&log)
                .lines()
                .filter_map(|it| it.split_once(": error:")?.0.rsplit_once(':'));
            let broken: Vec<_> = errors.map(|it| Path::new(it.0)).collect();
            suite
                .sources
                .retain(|it| !broken.contains(&place(&it.0).as_path()));
            if suite.sources.len() == count {
                return failure("javac", &ending);
            }
        }
        Ok(Ok(suite))
    }
}
