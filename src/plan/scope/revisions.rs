//! Finds the work of `compare --since`, by building a project as it was and as it is.

use super::history::Past;
use super::in_project::{self, Chosen};
use super::{ModuleScope, Scope};
use crate::Result;
use crate::plan::NewBuild;
use crate::plan::build;
use crate::plan::environment::{self, Environment};
use crate::plan::request::Request;
use crate::project::build::{Module, Project, Stage};
use crate::project::git::Revision;
use crate::project::{ClassPath, Index};
use crate::selection;

pub(super) fn find(request: &Request, project: &Project, reference: &str) -> Result<Scope> {
    let revision = Revision::since(&project.root, reference)?;
    let all = build::run(request, project, Stage::Classes)?;
    let past = Past::build(request, project, revision)?;
    // Classes that were named are compared whether or not they changed.
    let is_by_change = request.flags.classes.iter().all(|name| name.contains('*'));
    let Chosen {
        modules,
        survey,
        mut selection,
    } = in_project::choose(request, project, &all, |wishes, survey, sources| {
        // A getter can change as any method can, and a caller that is left out may hide a difference.
        wishes.skips_trivial = false;
        wishes.max_callers = request.config.max_callers.unwrap_or(usize::MAX);
        wishes.tested.clear();
        wishes.changes = is_by_change
            .then(|| past.changes(&all, survey, sources))
            .transpose()?;
        Ok(())
    })?;

    let mut scope = Scope::new(&project.root, &selection);
    // These tests fail by design, so they stay out of the project's own.
    let out = request.config.out.clone();
    let out = environment::absolute(&out.unwrap_or_else(|| request.own_folder().join("tests")));
    for (module, environment) in &modules {
        // A class may have moved here from another module.
        for before in past.counterpart(module).into_iter().chain(&past.modules) {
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
            earlier.site.name.clone_from(&environment.site.name);
            (earlier.site.style, earlier.problem) = (environment.site.style.clone(), None);
            (earlier.site.out, earlier.site.kotlin_out) = (out.clone(), out.clone());
            // One worker holds both builds.
            earlier
                .site
                .java
                .stand_ins
                .extend_from_slice(&environment.site.java.stand_ins);

            let class_path = ClassPath::from_entries(environment.site.class_path.clone());
            scope.modules.push(ModuleScope {
                new_build: Some(NewBuild {
                    index: Index::build(&class_path, &environment.jdk)?,
                    class_path,
                    friends: module.classes.clone(),
                }),
                ..ModuleScope::new(earlier, choices)
            });
        }
    }

    let is_compared = |old: &&Module| {
        let is_successor = |new: &Module| {
            past.counterpart(new)
                .is_some_and(|own| own.folder == old.folder)
        };
        modules.iter().any(|(new, _)| is_successor(new)) || !all.iter().any(is_successor)
    };
    let compared: Vec<_> = past.modules.iter().filter(is_compared).collect();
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
    scope.not_compared = past
        .survey
        .lost_in(&survey, |class| is_wanted(past.survey.top_level(class)));
    scope.is_comparison = true;
    Ok(scope)
}
