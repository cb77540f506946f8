//! Runs over many classes: shards, deadlines and kills.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::workspace::Workspace;

const CLASSES: [&str; 4] = ["lab.Vault", "lab.Gate", "lab.Ticket", "lab.Tariff"];

fn lab() -> Workspace {
    let workspace = Workspace::with(CLASSES[0]);
    CLASSES[1..].iter().for_each(|it| workspace.compile(it));
    workspace.write(
        "class list.txt",
        format!("\u{feff}# all\r\n{}\r\n", CLASSES.join("\r\n")),
    );
    workspace.write(
        "testsmith.toml",
        "classes = ['@class list.txt']\nevaluations = 1500\njobs = 1\n",
    );
    workspace
}

#[test]
fn shards_and_a_killed_run_write_what_an_unbroken_one_does() {
    let lab = lab();
    lab.run(
        "generate --classpath classes --out whole --report whole.json --jobs 2",
        0,
    );

    for shard in 1..=2 {
        lab.run(
            &format!(
                "generate --classpath classes --out shards --report {shard}.json --shard {shard}/2"
            ),
            0,
        );
    }
    lab.run("merge 1.json 2.json --out merged.json", 0);

    assert_eq!(lab.files("whole").len(), CLASSES.len());
    assert_eq!(lab.files("shards"), lab.files("whole"));
    assert_eq!(
        lab.json("merged.json")["coverage"],
        lab.json("whole.json")["coverage"]
    );

    let mut run = lab
        .command("killed", "--classpath classes")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut progress = BufReader::new(run.stderr.take().unwrap()).lines();
    assert!(progress.any(|it| it.unwrap().starts_with("[2/4]")));
    run.kill().unwrap();
    run.wait().unwrap();
    let summary = lab.run(
        "generate --classpath classes --out killed --report killed.json",
        0,
    );

    assert!(
        summary.contains("unchanged since an earlier run"),
        "{summary}"
    );
    assert_eq!(lab.files("killed"), lab.files("whole"));
}

#[test]
fn classes_that_miss_the_deadline_are_left_for_the_next_run() {
    let summary = lab().run(
        "generate --classpath classes --budget 1s --total-budget 1ms",
        1,
    );

    assert!(
        summary.contains("not reached in time (run again to go on): 4"),
        "{summary}"
    );
}
