//! Finds out, before any search, why a build would not run the tests that we are about to write.

use super::request::Request;
use super::subjects::ModuleSubjects;
use crate::report::summary::counted;

#[derive(Default)]
pub(super) struct Problems {
    /// Each of these makes the run pointless.
    pub fatal: Vec<String>,
    pub warnings: Vec<String>,
}

pub(super) fn find(request: &Request, modules: &[ModuleSubjects], is_comparing: bool) -> Problems {
    let mut problems = Problems::default();
    let busy = || modules.iter().filter(|it| !it.choices.is_empty());
    problems
        .fatal
        .extend(busy().filter_map(|it| it.environment.problem.clone()));
    let mut styles = busy().map(|it| &it.environment.settings.style);
    if styles.any(|it| it.tag.is_some() && !it.framework.has_tags()) {
        problems
            .warnings
            .push("JUnit 4 has no tags, so its suites get none".into());
    }
    for subjects in busy().filter(|it| it.environment.problem.is_none() && !is_comparing) {
        let (name, filter) = (
            &subjects.environment.settings.name,
            &subjects.environment.filter,
        );
        let suite_files = filter.iter().flat_map(|it| it.suite_files());
        problems.warnings.extend(suite_files.map(|file| {
            format!("the build of {name} runs the classes and packages that {file} lists, so see that it has the new suites")
        }));
        match filtered_out(request, subjects) {
            Some((message, true)) => problems.fatal.push(message),
            Some((message, false)) => problems.warnings.push(message),
            None => {}
        }
    }
    problems
}

/// Says which suites the build would not run, and whether that makes the whole run pointless.
fn filtered_out(request: &Request, subjects: &ModuleSubjects) -> Option<(String, bool)> {
    let (settings, config) = (&subjects.environment.settings, &request.config);
    let filter = subjects.environment.filter.as_ref()?;
    let tag = settings
        .style
        .tag
        .as_deref()
        .filter(|_| settings.style.framework.has_tags());
    let classes = subjects.choices.iter().map(|choice| &choice.class);
    let left_out: Vec<_> = classes
        .filter(|class| !filter.runs(class, &settings.suite_name, tag))
        .collect();
    let simple_name = left_out.first()?.rsplit('.').next()?;
    let message = format!(
        "the build of {} filters its tests by name or tag, and would not run {} such as {}",
        settings.name,
        counted(left_out.len(), "suite"),
        settings.suite_name.around(simple_name)
    );
    // A name or a tag that the user chose may well be meant to keep the suites out of this build.
    let is_chosen = config.suffix.is_some() || config.tag.is_some() || request.merges();
    Some(
        match left_out.len() == subjects.choices.len() && !is_chosen {
            true => (
                message + "\n  widen that filter, or give --suffix to write them all the same",
                true,
            ),
            false => (message, false),
        },
    )
}
