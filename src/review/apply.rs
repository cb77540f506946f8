//! Writes the chosen tests of a suite. They must pass first, must go under a test root, and never
//! overwrite a person's changes.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::sandbox::Sandbox;
use super::session::{Snapshot, shown};
use super::suite::{Move, Suite};
use crate::merge::{ExistingClass, header};
use crate::paths::stem;
use crate::project::lock::{Locks, WhenBusy};
use crate::report::ModuleSettings;
use crate::report::files::{check_unchanged, current_source, write_or_remove};
use crate::report::summary::counted;
use crate::{Error, Result};

/// What the file that is applied to will hold.
struct Content {
    /// None to remove the file.
    class: Option<ExistingClass>,
    /// The names of the tests that we put in it.
    tests: Vec<String>,
}

/// Applying again starts from what each file held before, so it gives what a first time would.
pub(super) fn apply(snapshot: &mut Snapshot, sandbox: &mut Sandbox) -> Result<()> {
    let Snapshot { suite, module, .. } = &*snapshot;
    let encoding = module.java.encoding;
    let target = match &suite.target.text {
        Some(name) if suite.tests.iter().any(|it| it.is_chosen) => beside(&suite.path, name)?,
        _ => suite.path.clone(),
    };
    let is_moved = target != suite.path;
    let _lock = Locks::on(module.roots(), WhenBusy::Refuse)?;
    // Each file that may change, with what it must still hold.
    let mut expected = BTreeMap::from([(suite.path.clone(), suite.on_disk.clone())]);
    expected.extend(suite.moved.clone().map(|it| (it.path, it.after)));
    if !expected.contains_key(&target) {
        expected.insert(target.clone(), current_source(&target, encoding)?);
    }
    let check_files = || {
        expected.iter().try_for_each(|(path, text)| {
            check_inside(path, module).and_then(|()| check_unchanged(path, text, encoding))
        })
    };
    check_files()?;
    let before = match &suite.moved {
        Some(earlier) if earlier.path == target => earlier.before.clone(),
        _ => expected[&target].clone(),
    };

    let subject = sandbox.subject(module, &snapshot.class, suite.language)?;
    let (chosen, tests) = suite.with_only(&subject, |it| suite.tests[it].is_chosen)?;
    // A new file takes over the opening comments. If the target exists, a person's comments stay in
    // the old file.
    let header = snapshot.header.as_deref().unwrap_or(header::DEFAULT_HEADER);
    let leftover = suite
        .on_disk
        .as_deref()
        .filter(|file| header::has_persons_comment(file, header) && before.is_some())
        .and_then(|file| header::replace_code(file, &chosen.emptied(), None));
    let content = match is_moved {
        true => moved(suite, chosen, tests, &target, before.as_deref())?,
        false => in_place(suite, chosen, tests),
    };
    check_passes(snapshot, &content, sandbox)?;

    let mut texts = BTreeMap::from([(suite.path.clone(), leftover)]);
    texts.extend(suite.moved.clone().map(|it| (it.path, it.before)));
    texts.extend(content.class.map(|it| (target.clone(), Some(it.text))));
    let write = || {
        check_files()?;
        // Whatever happens later, the tests are then in some file.
        write_or_remove(&target, texts[&target].as_deref(), encoding)?;
        let mut others = texts.iter().filter(|it| *it.0 != target);
        others.try_for_each(|(path, text)| write_or_remove(path, text.as_deref(), encoding))
    };
    let paths = Vec::from_iter(texts.keys().cloned());
    let warnings = sandbox.planner.write_accepted(&paths, &write)?;

    let sentence = |path: &PathBuf| {
        let (count, place) = (
            counted(content.tests.len(), "test"),
            shown(path, &snapshot.root),
        );
        let has_tests = *path == target && (is_moved || !content.tests.is_empty());
        Some(match &texts[path] {
            _ if has_tests && is_moved && before.is_some() => format!("Added {count} to {place}."),
            _ if has_tests => format!("Wrote {count} to {place}."),
            text if *text == expected[path] => return None,
            Some(_) => format!("Removed the tests from {place}."),
            None => format!("Removed {place}."),
        })
    };
    let paths = [&target]
        .into_iter()
        .chain(paths.iter().filter(|it| **it != target));
    let mut message = Vec::from_iter(paths.filter_map(sentence)).join(" ");
    if message.is_empty() {
        message = "No test is chosen, so nothing was written.".into();
    }
    message.extend(warnings.iter().map(|it| format!("\nWarning: {it}")));
    // The build's formatter may have changed what was written.
    let after = current_source(&target, encoding)?;
    let suite = &mut snapshot.suite;
    suite.on_disk = current_source(&suite.path, encoding)?;
    suite.moved = is_moved.then_some(Move {
        path: target,
        before,
        after,
    });
    suite.applied = Some(message);
    Ok(())
}

fn check_passes(snapshot: &Snapshot, content: &Content, sandbox: &mut Sandbox) -> Result<()> {
    let Snapshot { suite, module, .. } = snapshot;
    let chosen = suite.tests.iter().filter(|it| it.is_chosen);
    let mut failures = Vec::from_iter(chosen.flat_map(|it| it.failures()).cloned());
    // A suite that is unchanged since the run has already been checked.
    if let Some(class) = content
        .class
        .as_ref()
        .filter(|it| it.text != suite.text && failures.is_empty())
    {
        failures = sandbox
            .check(module, class, &content.tests)?
            .err()
            .unwrap_or_default();
    }
    let reasons: String = failures.iter().map(|it| format!("\n  {it}")).collect();
    match failures.is_empty() {
        true => Ok(()),
        false => Err(Error::Usage(format!(
            "nothing was written, as the check failed{reasons}"
        ))),
    }
}

fn in_place(suite: &Suite, mut chosen: ExistingClass, tests: Vec<String>) -> Content {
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
    Content {
        class: (!tests.is_empty() || !suite.is_ours).then_some(chosen),
        tests,
    }
}

fn moved(
    suite: &Suite,
    chosen: ExistingClass,
    tests: Vec<String>,
    target: &Path,
    before: Option<&str>,
) -> Result<Content> {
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
    let Some(before) = before else {
        let class = chosen
            .with_text(&header::without_checksum(&chosen.text))
            .renamed(&stem(target));
        return Ok(Content {
            class: Some(class.ok_or_else(|| unfit("that is no name for a class".into()))?),
            tests,
        });
    };
    let host = ExistingClass::new(chosen.subject(), &stem(target), before)
        .filter(|it| it.package() == chosen.package())
        .ok_or_else(|| {
            unfit("it must declare the class of its name, in the same package".into())
        })?;
    if let Some(framework) = host
        .framework()
        .filter(|&it| Some(it) != chosen.framework())
    {
        return Err(unfit(format!(
            "it uses {framework}\n  ask for the tests again, “with {framework}”"
        )));
    }
    let (class, tests) = host
        .joined_by(&chosen)
        .ok_or_else(|| unfit("its layout is not understood".into()))?;
    Ok(Content {
        class: Some(class),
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
        Some(crate::paths::real(there).ok()?.join(rest)).filter(|_| is_plain)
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
