//! Compiles other versions of a subject, and tells one state of a class path from another.

use std::path::PathBuf;

use crate::check::jvm::model::compile_subject;
use crate::generate::backend::CompiledSubject;
use crate::generate::store::{self, digest_of_files};
use crate::plan::Job;
use crate::project::Jdk;
use crate::project::text::files_in;
use crate::runner::Scratch;
use crate::runner::jvm::Pool;
use crate::subject::Subject;
use crate::{Error, Result};

/// Compiles another version of the subject's source. The inner error is the compiler's.
pub(super) fn compile(
    job: &Job,
    pool: &Pool,
    subject: &Subject,
    source: &str,
) -> Result<std::result::Result<CompiledSubject, String>> {
    let classes = match compile_subject(pool, subject, source)? {
        Ok(classes) => classes,
        Err(error) => return Ok(Err(error)),
    };
    let folder = Scratch::create()
        .map_err(|it| Error::Failed(format!("cannot store a mutant's classes: {it}")))?;
    for (name, bytes) in &classes {
        crate::paths::write(
            &folder.path().join(name.replace('.', "/") + ".class"),
            bytes,
        )?;
    }
    let paths = [&[folder.path()], &job.module.class_path[..]].concat();
    Ok(Ok(CompiledSubject { paths, folder }))
}

/// Covers the whole class path, since any class may change what a subject does.
pub(super) fn digest(job: &Job, jdk: &Jdk) -> u64 {
    let module = &job.module;
    // Test classes are left out, as each build adds our suites to them. Test resources count.
    let inputs = |entry: &PathBuf| match entry.is_dir() && module.test_only.contains(entry) {
        true => {
            let mut files = files_in(entry).unwrap_or_default();
            files.retain(|file| {
                file.extension()
                    .is_none_or(|kind| kind != "class" && kind != "kotlin_module")
            });
            files
        }
        false => vec![entry.clone()],
    };
    let libraries: Vec<_> = module.class_path.iter().flat_map(inputs).collect();
    store::digest(&(
        digest_of_files(&libraries),
        &module.jvm_args,
        &module.environment,
        &module.withheld,
        &module.java,
        jdk.version,
    ))
}
