//! Finds the subjects of `compare --since`, by building a project as it was and as it is.

use super::history::EarlierBuild;
use super::in_project::{self, Chosen};
use super::{ModuleSubjects, Subjects};
use crate::plan::environment::Environment;
use crate::plan::request::Request;
use crate::plan::{NewBuild, build};
use crate::project::build::{Module, Project, Stage};
use crate::project::git::Revision;
use crate::project::{ClassPath, Index};
use crate::{Result, paths, selection};

pub(super) fn find(request: &Request, project: &Project, reference: &str) -> Result<Subjects> {
    let revision = Revision::since(&project.root, reference)?;
    let all = build::run(request, project, Stage::Classes)?;
    let earlier_build = EarlierBuild::build(request, project, revision)?;
    // Classes that were named are compared whether or not they changed.
    let is_by_change = request.flags.classes.iter().all(|name| name.contains('*'));
    let Chosen {
        modules,
        bytecode,
        mut selection,
    } = in_project::choose(request, project, &all, |criteria, bytecode, sources| {
        // A getter can change as any method can, and a caller that is left out may hide a difference.
        criteria.skips_trivial = false;
        criteria.max_callers = request.config.max_callers.unwrap_or(usize::MAX);
        criteria.tested.clear();
        criteria.changes = is_by_change
            .then(|| earlier_build.changes(&all, bytecode, sources))
            .transpose()?;
        Ok(())
    })?;

    let mut found = Subjects {
        folder: project.root.clone(),
        is_comparison: true,
        ..Subjects::default()
    };
    // These tests fail by design, so they stay out of the project's own.
    let out = request.config.out.clone();
    let out = paths::absolute(&out.unwrap_or_else(|| request.own_folder().join("tests")));
    for (module, environment) in &modules {
        // A class may have moved here from another module.
        for before in earlier_build
            .counterpart(module)
            .into_iter()
            .chain(&earlier_build.modules)
        {
            let choices: Vec<_> = selection
                .chosen
                .extract_if(.., |choice| {
                    module.has(&choice.class) && before.has(&choice.class)
                })
                .collect();
            if choices.is_empty() {
                continue;
            }
            let mut earlier = Environment::of_module(request, before, project.tool)?;
            earlier.settings.name.clone_from(&environment.settings.name);
            (earlier.settings.style, earlier.problem) = (environment.settings.style.clone(), None);
            earlier.settings.write_to(&out);
            // One worker holds both builds.
            earlier
                .settings
                .java
                .stand_ins
                .extend_from_slice(&environment.settings.java.stand_ins);

            let class_path = ClassPath::from_entries(environment.settings.class_path.clone());
            found.modules.push(ModuleSubjects {
                new_build: Some(NewBuild {
                    index: Index::build(&class_path, environment.runtime.jdk()?)?,
                    class_path,
                    friends: module.classes.clone(),
                }),
                ..ModuleSubjects::new(earlier, choices)
            });
        }
    }

    let is_compared = |old: &&Module| {
        let is_successor = |new: &Module| {
            earlier_build
                .counterpart(new)
                .is_some_and(|own| own.folder == old.folder)
        };
        modules.iter().any(|(new, _)| is_successor(new)) || !all.iter().any(is_successor)
    };
    let compared: Vec<_> = earlier_build.modules.iter().filter(is_compared).collect();
    let is_wanted = |class: &str| {
        let is_among = |patterns: &[String]| {
            patterns
                .iter()
                .any(|pattern| selection::names(pattern, class))
        };
        (request.patterns.is_empty() || is_among(&request.patterns))
            && !is_among(&request.excludes)
            && compared.iter().any(|module| module.has(class))
    };
    found.not_compared = earlier_build.bytecode.lost_in(&bytecode, |class| {
        is_wanted(earlier_build.bytecode.top_level(class))
    });
    found.selection = selection;
    Ok(found)
}
