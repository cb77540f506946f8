//! Coverage by function and by line, in the form that reports have for any language.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;

use crate::report::{ClassCoverage, Count, Line, MethodCoverage};
use crate::runner::python::{Command, Launch, Pool};
use crate::subject::code::{Goal, GoalKind};
use crate::{Result, paths};

#[derive(Deserialize)]
struct Module {
    /// The owner and the name of each function.
    methods: Vec<(String, String)>,
    goals: Vec<Goal>,
    path: PathBuf,
}

/// A statement counts as an instruction. No module is imported.
pub(super) fn of(
    launch: &Launch,
    modules: &[String],
    probes: &BTreeSet<usize>,
) -> Result<Vec<ClassCoverage>> {
    let mut pool = Pool::start(launch, 1)?;
    if pool.load_all(&[], modules)?.is_err() {
        return Ok(Vec::new());
    }
    let mut classes: BTreeMap<String, ClassCoverage> = BTreeMap::new();
    for module in pool.query::<Vec<Module>>(&Command::LayOut)? {
        let mut by_method = vec![Vec::new(); module.methods.len()];
        module
            .goals
            .iter()
            .for_each(|goal| by_method[goal.method].push(goal));
        for ((owner, name), goals) in module.methods.into_iter().zip(by_method) {
            let lines = lines(&goals, probes);
            let Some(first) = lines.first() else { continue };
            let class = classes
                .entry(owner.clone())
                .or_insert_with(|| ClassCoverage {
                    class: owner,
                    module: String::new(),
                    source: None,
                    source_name: Some(paths::file_name(&module.path)),
                    methods: Vec::new(),
                    lines: Vec::new(),
                });
            let has_run = Count::of([first.instructions.covered > 0].into_iter());
            let decisions = lines
                .iter()
                .filter(|it| it.branches.total > 0)
                .map(|it| Count::of([it.branches.covered == it.branches.total].into_iter()));
            class.methods.push(MethodCoverage {
                name,
                descriptor: "()".into(),
                line: first.number as u32,
                instructions: lines.iter().map(|it| it.instructions).sum(),
                branches: lines.iter().map(|it| it.branches).sum(),
                lines: Count::of(lines.iter().map(|it| it.instructions.covered > 0)),
                complexity: decisions.chain([has_run]).sum(),
            });
            class.lines.extend(lines);
        }
    }
    classes
        .values_mut()
        .for_each(|it| it.lines.sort_by_key(|line| line.number));
    Ok(classes.into_values().collect())
}

fn lines(goals: &[&Goal], probes: &BTreeSet<usize>) -> Vec<Line> {
    let mut lines = BTreeMap::new();
    for goal in goals {
        let number = goal.line as usize;
        let line = lines.entry(number).or_insert(Line {
            number,
            ..Line::default()
        });
        let count = match goal.kind {
            GoalKind::Line => &mut line.instructions,
            GoalKind::Branch => &mut line.branches,
        };
        count.total += 1;
        count.covered += usize::from(goal.is_covered(|it| probes.contains(&it)));
    }
    lines.into_values().collect()
}
