//! Experiments, with the real javac, JUnit, JaCoCo, PIT and Slurm.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::workspace::{Workspace, succeeded};

type Row = BTreeMap<String, String>;

const SMOKE: &str = include_str!("../../experiments/smoke.toml");
const GAUGE: &str =
    "public class Gauge { public static int sign(int x) { return x > 0 ? 1 : x < 0 ? -1 : 0; } }";

/// One test of each kind that the measure has to tell apart.
const MIXED_SUITE: &str = r#"
import java.nio.file.*;
import org.junit.*;
public class GaugeTest {
  @Test public void sound() { Assert.assertEquals(1, Gauge.sign(1)); }
  @Test public void failing() { Assert.assertEquals(5, Gauge.sign(-1)); }
  @Test public void flaky() throws Exception { Files.createFile(Paths.get("once")); Gauge.sign(0); }
  @Test public void refused() throws Exception { Files.createFile(Paths.get("OUTSIDE")); }
}"#;

fn rows(workspace: &Workspace, out: &str) -> Vec<Row> {
    let reader = csv::Reader::from_path(workspace.path(&format!("{out}/results.csv")));
    reader.unwrap().deserialize().map(Result::unwrap).collect()
}

fn timeless(workspace: &Workspace, out: &str) -> Vec<Row> {
    let mut rows = rows(workspace, out);
    rows.iter_mut()
        .for_each(|it| it.retain(|name, _| !name.ends_with("_seconds") && name != "peak_mb"));
    rows
}

fn script(workspace: &Workspace, path: &str, text: &str) {
    workspace.write(path, format!("#!/bin/sh\n{text}\n"));
    std::fs::set_permissions(workspace.path(path), PermissionsExt::from_mode(0o755)).unwrap();
}

fn gauge() -> Workspace {
    let workspace = Workspace::empty();
    for (build, source) in [
        ("buggy", GAUGE.replace("> 0", "> 1")),
        ("fixed", GAUGE.into()),
    ] {
        workspace.write("Gauge.java", source);
        succeeded(
            workspace
                .tool("javac")
                .args(["-g", "-d", build, "Gauge.java"]),
        );
    }
    workspace
}

#[test]
fn the_smoke_experiment_gives_the_same_results_unbroken_and_after_a_kill() {
    let workspace = Workspace::empty();
    workspace.write("smoke.toml", SMOKE);
    workspace.run("experiment smoke.toml --out whole", 0);
    let whole = timeless(&workspace, "whole");
    assert!(
        whole.len() == 4
            && whole.iter().all(
                |it| it["status"] == "ok" && it["branch_coverage"] == it["own_branch_coverage"]
            ),
        "{whole:#?}"
    );
    assert!(
        workspace
            .read("whole/tables/wins.tex")
            .contains("dynamosa & random")
    );
    assert!(
        workspace
            .read("whole/plots/over-time.svg")
            .contains("<polyline")
    );
    // Maven and JaCoCo need not do their part again.
    std::fs::create_dir(workspace.path("killed")).unwrap();
    let prepared = ["whole/experiment.json", "whole/lib", "whole/subjects"];
    succeeded(workspace.tool("cp").arg("-R").args(prepared).arg("killed"));

    let mut run = workspace
        .testsmith()
        .args(["experiment", "smoke.toml", "--out", "killed"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert!(
        BufReader::new(run.stderr.take().unwrap())
            .lines()
            .any(|it| it.unwrap().starts_with("[1/4]"))
    );
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(
        !workspace
            .run("experiment smoke.toml --out killed", 0)
            .contains("/4]")
    );
    assert_eq!(timeless(&workspace, "killed"), whole);

    let folder = format!("whole/{}", whole[0]["folder"]);
    workspace.run(
        &format!("generate --replay {folder}/report.json --out replayed --jobs 1"),
        0,
    );
    assert_eq!(
        workspace.files("replayed"),
        workspace.files(&format!("{folder}/tests"))
    );
}

#[test]
#[ignore = "needs Slurm, which .ci/with-slurm starts"]
fn an_experiment_gives_the_same_results_through_slurm_though_a_task_fails_once() {
    let workspace = gauge();
    workspace.write(
        "plan.toml",
        "seeds = 2\nevaluations = [200]\nmeasure = { runs = 1, mutation = false }\n\
         [[subjects]]\nclasspath = 'fixed'\nclasses = ['Gauge']\n[[tools]]\nname = 'ours'",
    );
    workspace.run("experiment plan.toml --out here", 0);
    // The first task fails once, as it would on a bad node.
    script(
        &workspace,
        "bin/sbatch",
        "PATH=${PATH#*:}\nfor last; do :; done\nmkdir once 2>/dev/null && sed -i 's/^0) exec /0) exit 1; /' \"$last\"\nexec sbatch \"$@\"",
    );
    let path = format!(
        "{}:{}",
        workspace.path("bin").display(),
        std::env::var("PATH").unwrap()
    );

    let output = succeeded(
        workspace
            .testsmith()
            .args(["experiment", "plan.toml", "--out", "spread", "--slurm"])
            .env("PATH", path),
    );

    let said = String::from_utf8(output.stderr).unwrap();
    assert!(said.contains("resubmitting 1 task"), "{said}");
    assert_eq!(timeless(&workspace, "spread"), timeless(&workspace, "here"));
}

#[test]
#[ignore = "needs Slurm, which .ci/with-slurm starts"]
fn a_projects_shards_go_through_slurm_and_merge() {
    let shop = Workspace::copy_of("shop");

    let summary = shop.run("generate --evaluations 500 --slurm 2", 0);

    assert!(
        summary.contains("for 2 of 2 classes") && summary.matches("building").count() == 1,
        "{summary}"
    );
}

#[test]
fn only_tests_that_compile_and_always_pass_in_the_sandbox_earn_anything() {
    let workspace = gauge();
    let outside = workspace.path("outside").display().to_string();
    workspace.write("GaugeTest.java", MIXED_SUITE.replace("OUTSIDE", &outside));
    script(
        &workspace,
        "runtool",
        "echo READY; while read -r line; do [ \"$line\" = Gauge ] && break; done\ncp GaugeTest.java temp/testcases; echo \"class Broken { $PASSWORD\" > temp/testcases/Broken.java; echo READY",
    );
    workspace.write("plan.toml", "budgets = [5]\nmeasure.runs = 2\n[[subjects]]\nclasspath = 'fixed'\nbuggy_classpath = 'buggy'\nclasses = ['Gauge']\n\
        [[tools]]\nname = 'mixed'\nkind = 'juge'\npath = 'runtool'\nfiles = ['GaugeTest.java']");
    let run = |flags: &[&str]| {
        succeeded(
            workspace
                .testsmith()
                .args(["experiment", "plan.toml", "--out", "out"])
                .args(flags)
                .env("PASSWORD", "opensesame"),
        )
    };

    run(&[]);

    let files = walkdir::WalkDir::new(workspace.path("out/runs"))
        .into_iter()
        .flatten();
    let mut texts = files.filter_map(|file| std::fs::read_to_string(file.path()).ok());
    assert!(!texts.any(|text| text.contains("opensesame")));
    let row = rows(&workspace, "out").remove(0);
    let names = [
        "compilation_rate",
        "tests",
        "failing_tests",
        "flaky_tests",
        "refused_tests",
        "branch_coverage",
        "mutation_score",
        "fault_detected",
    ];
    assert_eq!(
        names.map(|it| &row[it]),
        ["50.0", "4", "2", "1", "1", "25.0", "25.0", "1"],
        "{row:#?}"
    );
    assert!(row["flags"].contains("sandbox") && !workspace.path("outside").exists());

    std::fs::remove_file(workspace.path("runtool")).unwrap();
    workspace.edit(
        "plan.toml",
        "measure.runs = 2",
        "measure = { runs = 1, mutation = false }",
    );
    run(&["--remeasure"]);
    assert_eq!(rows(&workspace, "out")[0]["flaky_tests"], "0");

    workspace.edit("plan.toml", "files =", "args = ['new']\nfiles =");
    assert!(
        workspace
            .run("experiment plan.toml --out out", 2)
            .contains("other settings")
    );
}

#[test]
fn we_speak_juge_and_a_crash_a_time_out_and_an_import_are_each_a_marked_row() {
    let workspace = gauge();
    script(&workspace, "hangs", "sleep 1000");
    workspace.write(
        "kex/kex.py",
        "import sys\nprint(*sys.argv[1:])\nsys.exit(3)\n",
    );
    workspace.write(
        "paper.csv",
        "\u{feff}Class;Budget;Branch Coverage\r\nGauge;60;62,5\r\n",
    );
    let plan = |top: &str, tools: &str| {
        workspace.write("plan.toml", format!("{top}\nmeasure = {{ runs = 1, mutation = false }}\n[[subjects]]\nclasspath = 'fixed'\nclasses = ['Gauge']\n{tools}"))
    };
    let others = "[[tools]]\nname = 'hangs'\nkind = 'juge'\npath = 'hangs'\n[[tools]]\nname = 'kex'\nkind = 'kex'\npath = 'kex'\nargs = ['--extra']\n\
        [[tools]]\nname = 'paper'\nkind = 'published'\npath = 'paper.csv'\nsource = 'A paper'\n";
    plan("budgets = [20]\ntimeout = 3", others);
    workspace.run("experiment plan.toml --out out", 0);

    plan(
        "budgets = [20]",
        &format!(
            "[[tools]]\nname = 'ours'\nkind = 'juge'\npath = '{}'\nargs = ['runtool']\n{others}",
            env!("CARGO_BIN_EXE_testsmith")
        ),
    );
    workspace.run("experiment plan.toml --out out", 0);

    let rows = rows(&workspace, "out");
    let found: Vec<_> = rows
        .iter()
        .map(|row| {
            ["tool", "origin", "status", "branch_coverage"]
                .map(|it| row[it].as_str())
                .join(" ")
        })
        .collect();
    assert_eq!(
        found,
        [
            "ours side_by_side ok 100.0",
            "hangs side_by_side timed_out 0.0",
            "kex side_by_side crashed 0.0",
            "paper published ok 62.5"
        ]
    );
    assert!(
        workspace
            .read("out/runs/kex/Gauge/20s-seed-1/tool.log")
            .contains("--target Gauge --mode concolic")
    );
    assert!(
        workspace
            .read("out/runs/ours/Gauge/20s-seed-1/tests/GaugeGeneratedTest.java")
            .contains("public class")
    );
    assert!(
        workspace
            .read("out/tables/wins.md")
            .contains("paper 60s (published)")
    );
}

#[test]
fn a_harness_with_no_class_is_answered() {
    let workspace = Workspace::empty();
    workspace.write("said", "BENCHMARK\r\nsrc\r\nbin\r\n1\r\nlib.jar\r\n0\r\n");

    let output = succeeded(
        workspace
            .testsmith()
            .arg("runtool")
            .stdin(std::fs::File::open(workspace.path("said")).unwrap()),
    );

    assert_eq!(output.stdout, b"READY\n");
}

#[test]
#[ignore = "needs Python in TESTSMITH_TEST_PYTHONS"]
fn python_suites_are_measured_alike_whoever_wrote_them() {
    let lab = crate::python::project("shop");
    lab.write(
        "src/gauge.py",
        "def is_high(level):\n    if level > 9:\n        return True\n    return False\n",
    );
    let suite = "import gauge\ndef test_low(): assert not gauge.is_high(1)\ndef test_wrong(): assert gauge.is_high(2)";
    let text = format!(
        "[ $4$PYNGUIN_DANGER_AWARE = gauge1 ] && mkdir $6 && echo '{suite}' > $6/test_gauge.py"
    );
    script(&lab, "pynguin", &text);
    lab.write(
        "lab.toml",
        "python = '.venv/bin/python'\nbudgets = [1]\nmeasure.runs = 1\n\
         [[subjects]]\nmodules = ['gauge']\nclasspath = 'src'\n\
         [[tools]]\nname = 'ours'\n[[tools]]\nname = 'peer'\nkind = 'pynguin'\npath = 'pynguin'\n",
    );

    lab.run("experiment lab.toml --out out --jobs 1", 0);

    let rows = rows(&lab, "out");
    let figures =
        |row: &Row| ["status", "branch_coverage", "failing_tests"].map(|it| row[it].clone());
    assert_eq!(figures(&rows[0]), ["ok", "100.0", "0"]);
    assert_eq!(figures(&rows[1]), ["ok", "50.0", "1"]);
    let score = |row: &Row| row["mutation_score"].parse::<f64>().unwrap();
    assert!(
        score(&rows[0]) > score(&rows[1]) && score(&rows[1]) > 0.0,
        "{rows:?}"
    );
}
