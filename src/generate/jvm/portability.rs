//! Keeps facts about this machine's JDK and folders out of the written tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::problem::with_classes;
use crate::Result;
use crate::java::source::ClassName;
use crate::runner::jvm::Pool;
use crate::subject::Subject;
use crate::suite::Scenario;

/// The first two names of each path, as a text or a URL would hold them. Reruns in made-up
/// environments do not move the classes or the JDK, so they would not show that these vary.
pub(super) fn path_prefixes<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> BTreeSet<String> {
    let starts = paths.filter_map(|path| {
        let below_top = path
            .ancestors()
            .filter(|it| it.parent().and_then(Path::parent).is_some());
        below_top.last().unwrap_or(path).to_str()
    });
    starts
        .filter(|prefix| prefix.len() > 1)
        .flat_map(|prefix| {
            [
                prefix.to_owned(),
                prefix.replace('\\', "/").replace(' ', "%20"),
            ]
        })
        .collect()
}

/// The JDK may throw a class that the tests' release does not have. They expect its superclass.
pub(super) fn expect_known_exceptions(
    subject: &Subject,
    scenarios: &mut [Scenario],
    jdk_version: u32,
    pool: &Pool,
) -> Result<()> {
    let newest = Subject {
        release: jdk_version,
        ..subject.clone()
    };
    for thrown in scenarios.iter_mut().filter_map(|it| it.thrown.as_mut()) {
        while thrown.package().starts_with("java") && thrown.nested().next().is_none() {
            let name = &thrown.to_string();
            if subject.release >= newest.release
                || with_classes(subject, pool, |it| it.get(name).is_some())?
            {
                break;
            }
            let parent = with_classes(&newest, pool, |classes| {
                classes
                    .get(name)?
                    .supertypes
                    .first()?
                    .class_name()
                    .map(|it| ClassName::top_level(it))
            })?;
            let Some(parent) = parent else { break };
            *thrown = parent;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_path_is_known_by_its_first_two_names_also_inside_a_url() {
        let paths = ["/home/ada lovelace/shop/classes", "/jdk", "/"].map(PathBuf::from);

        let prefixes = Vec::from_iter(path_prefixes(paths.iter()));

        assert_eq!(
            prefixes,
            ["/home/ada lovelace", "/home/ada%20lovelace", "/jdk"]
        );
    }
}
