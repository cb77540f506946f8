//! Writes the chosen tests of a suite. They must pass first, must go under a test root, and never
//! overwrite a person's changes.

use std::path::{Component, Path, PathBuf};

use super::sandbox::Sandbox;
use super::session::{Session, Suite};
use crate::merge::{ExistingClass, header};
use crate::paths::stem;
use crate::project::lock::{Locks, WhenBusy};
use crate::project::text::Encoding;
use crate::report::ModuleSettings;
use crate::report::files::{current_source, write_or_remove};
use crate::report::summary::counted;
use crate::{Error, Result};

/// A planned write to one file.
struct PlannedWrite {
    /// The new content, or None to remove the file.
    class: Option<ExistingClass>,
    /// The names of the tests that we put in the file.
    tests: Vec<String>,
    /// What the file held when it was read. The write is refused if that has changed.
    before: Option<String>,
}

/// `file` is a name in the suite's own folder. Without one, the suite goes to its usual path.
pub(super) fn apply(
    session: &mut Session,
    at: usize,
    file: Option<&str>,
    sandbox: &mut Sandbox,
) -> Result<()> {
    let (suite, module) = (&session.suites[at], session.module_of(at));
    let target = file.map_or_else(|| Ok(suite.path.clone()), |it| beside(&suite.path, it))?;
    [&target, &suite.path]
        .iter()
        .try_for_each(|it| check_inside(it, module))?;
    let encoding = module.java.encoding;
    let _lock = Locks::on(module.roots(), WhenBusy::Refuse)?;
    check_unchanged(&suite.path, &suite.on_disk, encoding)?;
    let subject = sandbox.subject(module, &session.class_of(at).report.class, suite.language)?;
    let (chosen, tests) = suite.with_only(&subject, |it| suite.tests[it].is_chosen)?;
    let is_moved = target != suite.path;
    // A new file takes over the opening comments. If the target exists, a person's comments stay in
    // the old file.
    let header = session.header.as_deref().unwrap_or(header::DEFAULT_HEADER);
    let leftover = suite
        .on_disk
        .as_deref()
        .filter(|file| header::has_persons_comment(file, header) && target.exists())
        .and_then(|file| header::replace_code(file, &chosen.emptied(), None));
    let planned = match is_moved {
        true => plan_move(suite, chosen, tests, &target, encoding)?,
        false => plan_in_place(suite, chosen, tests),
    };
    // A suite that is unchanged since the run has already been checked.
    if let Some(class) = planned.class.as_ref().filter(|it| it.text != suite.text)
        && let Err(failures) = sandbox.check(module, class, &planned.tests)?
    {
        let reasons: String = failures.iter().map(|it| format!("\n  {it}")).collect();
        return Err(Error::Usage(format!(
            "nothing was written, as the check failed{reasons}"
        )));
    }

    let text = planned.class.map(|it| it.text);
    let leaves_old_file = is_moved && suite.on_disk.is_some();
    let write = || {
        check_unchanged(&suite.path, &suite.on_disk, encoding)?;
        check_unchanged(&target, &planned.before, encoding)?;
        write_or_remove(&target, text.as_deref().or(leftover.as_deref()), encoding)?;
        match leaves_old_file {
            true => write_or_remove(&suite.path, leftover.as_deref(), encoding),
            false => Ok(()),
        }
    };
    let warnings = sandbox
        .planner
        .write_accepted(&[target.clone(), suite.path.clone()], &write)?;
    let (count, place) = (counted(planned.tests.len(), "test"), session.shown(&target));
    let mut message = match (&planned.before, &text) {
        (None, None) => "No test is chosen, so nothing was written.".into(),
        (_, None) if leftover.is_some() => format!("Removed the tests from {place}."),
        (_, None) => format!("Removed {place}."),
        (Some(_), _) if is_moved => format!("Added {count} to {place}."),
        _ => format!("Wrote {count} to {place}."),
    };
    if leaves_old_file {
        let part = if leftover.is_some() {
            "the tests from "
        } else {
            ""
        };
        message += &format!(" Removed {part}{}.", session.shown(&suite.path));
    }
    message.extend(
        warnings
            .iter()
            .map(|warning| format!("\nWarning: {warning}")),
    );
    let suite = &mut session.suites[at];
    // The build's formatter may have changed what was written.
    (suite.on_disk, suite.applied) = (current_source(&suite.path, encoding)?, Some(message));
    Ok(())
}

fn plan_in_place(suite: &Suite, mut chosen: ExistingClass, tests: Vec<String>) -> PlannedWrite {
    // With an edit, the old checksum stays. It no longer fits, which makes the file a person's.
    let has_edit = suite
        .tests
        .iter()
        .any(|it| it.is_chosen && it.edit.is_some());
    if suite.is_ours && !has_edit && chosen.text != suite.text {
        let seal = header::read(&suite.text).and_then(|it| it.subject);
        let restamped = header::replace_code(&suite.text, header::code_of(&chosen.text), seal);
        chosen.text = restamped.unwrap_or(chosen.text);
    }
    PlannedWrite {
        class: (!tests.is_empty() || !suite.is_ours).then_some(chosen),
        before: suite.on_disk.clone(),
        tests,
    }
}

fn plan_move(
    suite: &Suite,
    chosen: ExistingClass,
    tests: Vec<String>,
    target: &Path,
    encoding: Encoding,
) -> Result<PlannedWrite> {
    let unfit = |why: String| Error::Usage(format!("cannot apply to {}: {why}", stem(target)));
    if !suite.is_ours
        || suite
            .on_disk
            .as_deref()
            .is_some_and(|it| !header::is_untouched(it))
    {
        return Err(unfit(format!(
            "these tests belong to {}, which a person has written or edited",
            stem(&suite.path)
        )));
    }
    if tests.is_empty() {
        return Err(unfit("no test is chosen".into()));
    }
    let Some(before) = current_source(target, encoding)? else {
        let class = chosen
            .with_text(&header::without_checksum(&chosen.text))
            .renamed(&stem(target));
        return Ok(PlannedWrite {
            class: Some(class.ok_or_else(|| unfit("that is no name for a class".into()))?),
            before: None,
            tests,
        });
    };
    let host = ExistingClass::new(chosen.subject(), &stem(target), &before)
        .filter(|it| it.package() == chosen.package())
        .ok_or_else(|| {
            unfit("it must declare the class of its name, in the same package".into())
        })?;
    if let Some(junit) = host.junit().filter(|&it| Some(it) != chosen.junit()) {
        let version = junit as u8;
        return Err(unfit(format!(
            "it uses JUnit {version}\n  ask for the tests again, “with JUnit {version}”"
        )));
    }
    let (class, tests) = host
        .joined_by(&chosen)
        .ok_or_else(|| unfit("its layout is not understood".into()))?;
    Ok(PlannedWrite {
        class: Some(class),
        before: Some(before),
        tests,
    })
}

/// Tests must stay in their package, so a name is all that the page may give.
fn beside(suite_path: &Path, file: &str) -> Result<PathBuf> {
    let extension = suite_path.extension().unwrap_or_default().to_string_lossy();
    let file = file.trim();
    let name = file.strip_suffix(&format!(".{extension}")).unwrap_or(file);
    let is_name = name.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    match is_name || name == stem(suite_path) {
        true => Ok(suite_path.with_file_name(format!("{name}.{extension}"))),
        false => Err(Error::Usage(format!(
            "“{file}” is no name for a test class\n  give one such as LedgerTest.{extension}, which goes in the same package"
        ))),
    }
}

/// Refuses a path outside the test roots. Links are resolved first, because one may lead out of a
/// root.
fn check_inside(path: &Path, module: &ModuleSettings) -> Result<()> {
    let real = |path: &Path| {
        let there = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
        let rest = path.strip_prefix(there).ok()?;
        let is_plain = rest
            .components()
            .all(|it| matches!(it, Component::Normal(_)));
        Some(dunce::canonicalize(there).ok()?.join(rest)).filter(|_| is_plain)
    };
    let mut roots = module.roots().into_iter().filter_map(real);
    match real(path).is_some_and(|path| roots.any(|it| path.starts_with(it))) {
        true => Ok(()),
        false => Err(Error::Usage(format!(
            "{} is not under the test root {}, so it is left alone",
            path.display(),
            module.out.display()
        ))),
    }
}

fn check_unchanged(path: &Path, expected: &Option<String>, encoding: Encoding) -> Result<()> {
    match current_source(path, encoding)? == *expected {
        true => Ok(()),
        false => Err(Error::Usage(format!(
            "{} has changed since it was read, so it is left alone\n  ask for its tests again",
            path.display()
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_a_class_name_and_never_a_path() {
        let suite_path = Path::new("/t/a/AGeneratedTest.java");

        for name in ["ТестTest", " ТестTest.java "] {
            assert_eq!(
                beside(suite_path, name).unwrap(),
                Path::new("/t/a/ТестTest.java")
            );
        }
        for name in [
            "",
            "..",
            "../B",
            "/t/B.java",
            "a\\B",
            "B.sh",
            "1B",
            "B C",
            "B\0",
        ] {
            assert!(beside(suite_path, name).is_err(), "{name}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn no_link_and_no_parent_folder_leads_out_of_the_test_root() {
        let folder = tempfile::tempdir().unwrap();
        let path = |it: &str| folder.path().join(it);
        for name in ["tests/a", "main"] {
            std::fs::create_dir_all(path(name)).unwrap();
        }
        std::os::unix::fs::symlink(path("main"), path("tests/b")).unwrap();
        std::os::unix::fs::symlink(path("main/T.java"), path("tests/a/L.java")).unwrap();
        let module = serde_json::json!({"name": "", "class_path": [], "test_only": [], "out": path("tests"),
            "kotlin_out": path("kotlin"), "junit": 5, "is_before_4_13": false, "java_home": "", "jvm_args": []});
        let module: ModuleSettings = serde_json::from_value(module).unwrap();

        for inside in ["tests/a/T.java", "tests/new/T.java", "kotlin/a/T.kt"] {
            assert!(check_inside(&path(inside), &module).is_ok(), "{inside}");
        }
        for outside in [
            "main/T.java",
            "tests/b/T.java",
            "tests/a/L.java",
            "tests/../T.java",
            "tests/x/../../T.java",
        ] {
            assert!(check_inside(&path(outside), &module).is_err(), "{outside}");
        }
    }
}
