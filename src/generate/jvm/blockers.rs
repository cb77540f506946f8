//! Finds the types, static calls and closed packages that keep a search from many branches, and that
//! an entry in `testsmith.toml` would get it past.

use std::collections::{BTreeMap, BTreeSet};

use super::problem::with_classes;
use crate::Result;
use crate::catalog::{Catalog, OperationId, Role, TypeId};
use crate::generate::state::ClassState;
use crate::goals::Archive;
use crate::report::{Blocker, Remedy};
use crate::runner::jvm::{Command, Pool};
use crate::runner::{Execution, Frame, Mode, Outcome, Runner};
use crate::search::{Checkpoint, Problem, allowance};
use crate::subject::classes::Classes;
use crate::subject::code::{Code, Goal, GoalKind, MethodId};
use crate::subject::rules;

const MANY_BRANCHES: usize = 4;
const MAX_DIAGNOSED: usize = 200;

/// For each remedy and class name, the methods that it would let the search reach.
type BlockedMethods = BTreeMap<(Remedy, String), BTreeSet<MethodId>>;

pub(super) fn find(
    class: &ClassState,
    end: &Checkpoint,
    pool: &Pool,
    max_steps: u32,
) -> Result<Vec<Blocker>> {
    let (problem, archive) = (&class.problem, &end.archive);
    let goals = problem.code.goals.iter().enumerate();
    // Where tests got as far as a condition and it never went the other way, nothing was in the way.
    let is_unreached = |(id, goal): &(usize, &Goal)| {
        goal.kind == GoalKind::Branch
            && archive.test_for(*id).is_none()
            && !problem.code.methods[goal.method].is_initialiser()
            && (goal.edges.iter()).all(|&edge| archive.frontier.approaches[edge].best.is_none())
    };
    let missed: Vec<_> = goals.filter(is_unreached).collect();
    if missed.len() < MANY_BRANCHES {
        return Ok(Vec::new());
    }
    let is_closed = |outcome: &Outcome| matches!(outcome, Outcome::Unlinked(why) if why.contains("does not export"));
    // A closed package is the likely reason for every other obstacle.
    let blocked = if archive.failures().any(|it| is_closed(&it.trace.outcome)) {
        closed_packages(&problem.code, pool)?
    } else {
        let mut blocked = lacking_types(class, end);
        add_static_calls(class, archive, pool, max_steps, &mut blocked)?;
        blocked
    };
    let blocker = |((remedy, name), methods): (_, BTreeSet<_>)| Blocker {
        branches: missed
            .iter()
            .filter(|it| methods.contains(&it.1.method))
            .count(),
        remedy,
        name,
    };
    Ok(blocked
        .into_iter()
        .map(blocker)
        .filter(|it| it.branches >= MANY_BRANCHES)
        .collect())
}

/// The JDK's internal packages that the measured code calls, and that the JVM does not export.
fn closed_packages(code: &Code, pool: &Pool) -> Result<BlockedMethods> {
    let owners = code.methods.iter().flat_map(|method| &method.calls);
    let is_internal = |name: &&str| {
        ["com.sun.", "jdk.", "sun."]
            .iter()
            .any(|it| name.starts_with(it))
    };
    let owners: BTreeSet<_> = owners.map(|call| &*call.0).filter(is_internal).collect();
    let classes = &Vec::from_iter(owners);
    let packages: Vec<String> = pool.ask(&Command::ClosedPackages { classes })?;
    let blocked = |package| {
        (
            (Remedy::JvmArgs, package),
            (0..code.methods.len()).collect(),
        )
    };
    Ok(packages.into_iter().map(blocked).collect())
}

/// A static call blocks where tests fail on its line, and none has got past that line.
fn add_static_calls(
    class: &ClassState,
    archive: &Archive,
    pool: &Pool,
    max_steps: u32,
    blocked: &mut BlockedMethods,
) -> Result<()> {
    let subject = &class.subject;
    let Problem {
        catalog,
        code,
        hints,
    } = &class.problem;
    let can_mock = |classes: &Classes| can_mock_statics(code, classes);
    if !subject.rules.enabled || !subject.rules.mockito || !with_classes(subject, pool, can_mock)? {
        return Ok(());
    }
    let failures = archive
        .failures()
        .filter(|it| it.trace.outcome != Outcome::Lost)
        .take(MAX_DIAGNOSED);
    let executions: Vec<_> = failures
        .map(|failure| Execution {
            steps: allowance(failure.trace.steps),
            ..failure.test.clone().into()
        })
        .collect();
    let traces = pool.run(
        Mode {
            diagnose: true,
            ..Mode::plain(max_steps)
        },
        &executions,
    )?;
    with_classes(subject, pool, |classes| {
        for (execution, trace) in executions.iter().zip(&traces) {
            let frames = trace.diagnosis.as_ref().map_or(&[][..], |it| &it.frames);
            let call = execution
                .test
                .statements
                .get(trace.completed)
                .and_then(|it| it.operation());
            let Some((at, call)) = frames
                .iter()
                .position(|it| subject.contains(&it.class))
                .zip(call)
            else {
                continue;
            };
            let is_here = |id: MethodId| {
                code.methods[id].class == frames[at].class
                    && code.methods[id].name == frames[at].method
            };
            let mut here = code
                .goals
                .iter()
                .enumerate()
                .filter(|(_, it)| is_here(it.method) && it.line == frames[at].line);
            let Some((_, goal)) = here
                .clone()
                .next()
                .filter(|_| here.all(|it| archive.test_for(it.0).is_none()))
            else {
                continue;
            };
            let callee = at.checked_sub(1).map(|it| &frames[it]);
            if callee.is_none() && !trace.threw() {
                continue;
            }
            let calls = &code.methods[goal.method].calls;
            if let Some(class) = static_callee(callee, calls, trace.failed_on_null_or_cast, classes)
                .filter(|it| !subject.contains(it) && !is_listed(&subject.rules.mock_static, it))
            {
                let reach = hints.reach[catalog[call].member].iter().map(|it| it.0);
                blocked
                    .entry((Remedy::MockStatic, class))
                    .or_default()
                    .extend(reach);
            }
        }
    })
}

/// Before version 5, which gave matchers a `type`, Mockito mocks statics only if it is set up to.
fn can_mock_statics(code: &Code, classes: &Classes) -> bool {
    let matcher = classes.get("org.mockito.ArgumentMatcher");
    let is_five = matcher.is_some_and(|it| it.members.iter().any(|member| member.name == "type"));
    classes.get("org.mockito.MockedStatic").is_some()
        && code.toolkit.as_ref().map_or(is_five, |it| it.mocks_finals)
}

fn is_listed(entries: &[String], class: &str) -> bool {
    entries.iter().any(|entry| rules::split(entry).0 == class)
}

/// The class whose static method failed. If the caller itself failed, this is the class of a static
/// getter that it calls, such as `SecurityContextHolder.getContext()`.
fn static_callee(
    failed: Option<&Frame>,
    calls: &[(String, String, String)],
    failed_on_null: bool,
    classes: &Classes,
) -> Option<String> {
    let is_suspect = |(owner, name, descriptor): &&(String, String, String)| {
        let is_failing_call = match failed {
            // A null that a method was given is the test's fault, and mocking it would only hide that.
            Some(frame) => {
                frame.class == *owner
                    && frame.method == *name
                    && (descriptor.starts_with("()") || !failed_on_null)
            }
            None => {
                descriptor.starts_with("()L")
                    && (name.starts_with("get") || name.starts_with("current"))
            }
        };
        is_failing_call
            && classes.get(owner).is_some_and(|class| {
                !class.platform
                    && class.members.iter().any(|member| {
                        member.name == *name
                            && member.descriptor == *descriptor
                            && member.access.is_static()
                    })
            })
    };
    calls.iter().find(is_suspect).map(|it| it.0.clone())
}

/// Whether no test could make a value of a type, where a factory of the team's could.
fn needs_factory(ty: TypeId, class: &ClassState, end: &Checkpoint) -> bool {
    let (catalog, factories): (&Catalog, _) =
        (&class.problem.catalog, &class.subject.rules.factories);
    let is_in_vain = |&(maker, _): &(OperationId, f32)| {
        let owner = &catalog.members[catalog[maker].member].owner;
        end.guide.has_only_failed(maker) && !is_listed(factories, owner)
    };
    let is_jdks = |name: &str| {
        ["java.", "javax.", "org.w3c."]
            .iter()
            .any(|it| name.starts_with(it))
    };
    catalog[ty]
        .java
        .class_name()
        .is_some_and(|name| !is_jdks(name))
        && catalog[ty].source_type.is_some()
        && catalog[ty].height != Some(0)
        && catalog[ty].makers.iter().all(is_in_vain)
        && catalog
            .injection()
            .is_none_or(|bean| catalog[bean].result != ty)
}

/// The types that a call or a stub takes and that need a factory.
fn lacking_types(class: &ClassState, end: &Checkpoint) -> BlockedMethods {
    let Problem {
        catalog,
        hints,
        code,
    } = &class.problem;
    let name = |ty: TypeId| {
        let name = catalog[ty]
            .java
            .class_name()
            .filter(|_| needs_factory(ty, class, end))?;
        Some((Remedy::Factories, name.to_string()))
    };
    let reach = |id: OperationId| hints.reach[catalog[id].member].iter().map(|it| it.0);
    let mut blocked = BlockedMethods::new();
    for id in catalog
        .operation_ids()
        .filter(|&it| catalog[it].role == Role::Target)
    {
        let operation = &catalog[id];
        let is_read = |&slot: &usize| {
            operation.is_receiver(slot)
                || hints
                    .parameter(operation, slot, code)
                    .is_none_or(|it| it.is_read)
        };
        let slots = (0..operation.required()).filter(is_read);
        for key in slots.filter_map(|slot| name(operation.inputs[slot])) {
            let lost = catalog
                .withdrawn
                .iter()
                .filter(|_| Some(id) == catalog.injection());
            blocked
                .entry(key)
                .or_default()
                .extend(lost.chain([&id]).flat_map(|&it| reach(it)));
        }
        for (slot, input) in operation
            .optional_positions()
            .filter(|_| !operation.is_stub())
        {
            if let Some(key) = name(operation.inputs[slot])
                .filter(|_| catalog[operation.inputs[slot]].height.is_none())
            {
                blocked.entry(key).or_default().extend(&input.readers);
            }
        }
    }
    blocked
}
