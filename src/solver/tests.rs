//! The agent's terms and their scripts, checked with Z3 against what the JVM really computes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::json;
use tempfile::TempDir;

use super::query::terms_of;
use super::script::{Encoding, Freedom, Reply, Script};
use super::z3::{self, Z3};
use super::*;
use crate::runner::{Operator, Part, PathCondition, Sort};

const SEED: u64 = 18;
/// For each operation. One in four is asked about its own arguments.
const SAMPLES: usize = 8;
const AMPLE: u64 = 50_000_000;

static LIBRARY: LazyLock<Z3> = LazyLock::new(|| {
    let beside_jars = Path::new(env!("TESTSMITH_JARS")).parent().unwrap();
    Z3::load(&z3::unpack(beside_jars).unwrap()).unwrap()
});

/// An operation's name, a description, whether the arguments are the path's own, and their parts.
type Sample = (String, String, bool, Vec<BTreeMap<String, String>>);

fn samples() -> Vec<(Sample, PathCondition)> {
    let folder = TempDir::new().unwrap();
    let source = folder.path().join("Operations.java");
    fs::write(&source, include_str!("Operations.java")).unwrap();
    let jars = ["agent.jar", "runtime.jar"].map(|it| Path::new(env!("TESTSMITH_JARS")).join(it));
    let class_path = env::join_paths(jars.iter().map(|it| &**it).chain([folder.path()])).unwrap();
    let run = |tool: &str, arguments: &[String]| {
        let output = Command::new(tool)
            .arg("-cp")
            .arg(&class_path)
            .args(arguments)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    run("javac", &[source.display().to_string()]);
    let output = run(
        "java",
        &["Operations".into(), SEED.to_string(), SAMPLES.to_string()],
    );
    let lines: Vec<_> = output.lines().collect();
    let parse = |[sample, path]: &[&str; 2]| {
        (
            serde_json::from_str(sample).unwrap(),
            serde_json::from_str(path).unwrap(),
        )
    };
    lines.as_chunks().0.iter().map(parse).collect()
}

/// Whether conditions without inputs all hold. None if the encoding cannot state them.
fn all_hold(
    path: &PathCondition,
    conditions: &[(usize, bool)],
    encoding: Encoding,
) -> Option<bool> {
    let query = Query {
        path,
        conditions: conditions.to_vec(),
        used: terms_of(path, conditions),
        follows_assumption: false,
    };
    let script = Script {
        query: &query,
        encoding,
        freedom: Freedom::Any,
        only: None,
        is_older: false,
    };
    let output = LIBRARY.run(&script.text()?, AMPLE);
    let (reply, _) = script.read(&output);
    assert_ne!(reply, Reply::Unknown, "{output}");
    Some(reply != Reply::Unsatisfiable)
}

#[test]
fn a_path_predicts_what_the_jvm_computes_for_any_inputs_that_follow_it() {
    let (mut wrong, mut all, mut checked) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for ((name, description, is_own, arguments), mut path) in samples() {
        assert!(!path.is_cut, "{name}: {description}");
        for term in &mut path.terms {
            assert_ne!(term.operator, Operator::Observed, "{name} is not followed");
            let Some(variable) = term.input.take() else {
                continue;
            };
            if let Some(other) = arguments[variable.statement].get(&format!("{:?}", variable.part))
            {
                term.value = other.clone();
            }
        }
        let approach = path.approaches[0];
        let earlier = path.conditions[..approach.after]
            .iter()
            .map(|it| (it.1, true));
        let with_goal = |holds| Vec::from_iter(earlier.clone().chain([(approach.term, holds)]));
        let has_floats = path.terms.iter().any(|it| it.sort.is_float());
        let encodings = [Encoding::Bits, Encoding::Modular, Encoding::Arithmetic];
        for encoding in encodings.into_iter().take(if has_floats { 1 } else { 3 }) {
            let Some(is_right) = all_hold(&path, &with_goal(true), encoding) else {
                continue;
            };
            // Other arguments may take another path, and only without overflow is arithmetic exact.
            let must_follow = is_own && encoding != Encoding::Arithmetic;
            if is_right {
                checked.extend((!is_own).then(|| name.clone()));
            } else if must_follow || all_hold(&path, &with_goal(false), encoding) == Some(true) {
                wrong.push(format!("{name} as {encoding:?}: {description}"));
            }
        }
        all.insert(name);
    }

    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(all.len() > 190, "{}", all.len());
    assert_eq!(all.difference(&checked).next(), None);
}

/// Builds a path from terms in prefix form, such as `less x 5`. `x`, `y` and `z` are inputs.
struct Builder(PathCondition, Sort);

impl Builder {
    fn term(&mut self, words: &mut dyn Iterator<Item = &str>) -> usize {
        let (word, sort) = (
            words.next().unwrap(),
            format!("{:?}", self.1).to_uppercase(),
        );
        let term = match (word, "xyz".find(word)) {
            (_, Some(at)) => json!(["input", sort, [], "0", [at, "value", i32::MIN, i32::MAX]]),
            _ if word.parse::<f64>().is_ok() => json!(["constant", sort, [], word, null]),
            ("seen", _) => json!(["observed", sort, [], "3", null]),
            ("less" | "equal", _) => {
                json!([word, "BOOL", [self.term(words), self.term(words)], "", null])
            }
            _ => json!([word, sort, [self.term(words), self.term(words)], "", null]),
        };
        let (term, terms) = (
            serde_json::from_value::<crate::runner::Term>(term).unwrap(),
            &mut self.0.terms,
        );
        let same = terms
            .iter()
            .position(|it| it.input.is_some() && it.input == term.input);
        same.unwrap_or_else(|| {
            terms.push(term);
            terms.len() - 1
        })
    }
}

fn solve(sort: Sort, decisions: &[&str], goal: &str) -> Answer {
    let mut builder = Builder(PathCondition::default(), sort);
    for decision in decisions {
        let term = builder.term(&mut decision.split(' '));
        builder
            .0
            .conditions
            .push((crate::runner::ConditionKind::Decision, term));
    }
    let goal = builder.term(&mut goal.split(' '));
    let query = Query::new(&builder.0, decisions.len(), goal, true).unwrap();
    let mut run = |script: &str, limit| Ok(LIBRARY.run(script, limit));
    Solver::default().solve(&query, 0, &mut run).unwrap()
}

fn values(answer: Answer) -> Vec<(usize, Number)> {
    let Answer::Solved(solution) = answer else {
        panic!("{answer:?}");
    };
    assert!(solution.iter().all(|it| it.0.part == Part::Value));
    solution
        .into_iter()
        .map(|(variable, value)| (variable.statement, value))
        .collect()
}

#[test]
fn only_the_inputs_that_bear_on_the_goal_are_changed() {
    let answer = solve(
        Sort::I32,
        &["less z 5", "equal sub x y 10"],
        "equal add x y 30",
    );

    assert_eq!(
        values(answer),
        [(0, Number::Integer(20)), (1, Number::Integer(10))]
    );
}

#[test]
fn a_goal_that_needs_an_overflow_is_solved() {
    let answer = solve(Sort::I32, &[], "less add x 1 x");

    assert_eq!(values(answer), [(0, Number::Integer(i32::MAX.into()))]);
}

#[test]
fn a_goal_that_needs_rounding_is_solved() {
    let answer = solve(Sort::F32, &["less 0 x", "less x 1e30"], "equal add x 1 x");

    assert!(matches!(values(answer)[..], [(0, Number::Float(x))] if x >= 16_777_216.0));
}

#[test]
fn a_goal_is_infeasible_only_if_every_term_was_followed() {
    assert_eq!(
        solve(Sort::I32, &["less 5 x"], "less x 3"),
        Answer::Infeasible
    );
    assert_eq!(
        solve(Sort::I32, &["less 5 x"], "less x seen"),
        Answer::Unknown
    );
}

#[test]
fn a_hard_query_stops_at_the_same_count_of_resources_every_time() {
    let factors = "(declare-const a (_ BitVec 64))(declare-const b (_ BitVec 64))\
        (assert (and (bvult a #x00000000ffffffff) (bvult b #x00000000ffffffff) (= (bvmul a b) #x7ffffffd80000003)))\
        (check-sat-using (then simplify bit-blast sat))(get-info :rlimit)";

    let outputs = [(); 2].map(|()| LIBRARY.run(factors, 200_000));

    assert!(
        outputs[0].starts_with("unknown\n(:rlimit 20"),
        "{outputs:?}"
    );
    assert_eq!(outputs[0], outputs[1]);
}
