//! The solver reaches what the search cannot.

use crate::workspace::Workspace;

const FLAGS: &str = "--evaluations 20000 --no-mutants";

#[test]
fn each_kind_of_value_is_solved_for_and_any_number_of_workers_writes_the_same() {
    let workspace = Workspace::with("lab.Ciphers");

    let [one, two] = [1, 2].map(|jobs| {
        let flags = format!("{FLAGS} --seed 1 --jobs {jobs}");
        workspace.generate(&format!("out{jobs}"), "lab.Ciphers", &flags)
    });

    let methods = |branches: &serde_json::Value| {
        let branches = branches.as_array().unwrap().iter();
        let mut methods: Vec<_> = branches.map(|it| it["method"].to_string()).collect();
        methods.dedup();
        methods.join(" ").replace('"', "")
    };
    let solver = &one.class()["solver"];
    assert_eq!(
        methods(&solver["reached"]),
        "opens isSigned balances fits isInvoiced"
    );
    assert_eq!(methods(&solver["infeasible"]), "isOddDouble");
    assert_eq!(methods(&one.class()["uncovered"]), "isOddDouble");
    let said = ", and showed 1 branch to be infeasible on the paths tried\n";
    assert!(one.stdout.contains(said), "{}", one.stdout);
    assert_eq!(one.source, two.source);
}

#[cfg(target_os = "linux")]
#[test]
fn a_solver_that_cannot_be_loaded_costs_only_the_solving() {
    let workspace = Workspace::with("lab.Ciphers");
    // A library of the right size is taken to be the one that an earlier run unpacked.
    let packed = std::fs::read(env!("TESTSMITH_SOLVER")).unwrap();
    let size = u32::from_le_bytes(*packed.last_chunk().unwrap());
    let library = concat!("cache/testsmith/", env!("TESTSMITH_SOLVER_NAME"));
    workspace.write(library, vec![0; size as usize]);
    let flags = format!("--classpath classes --class lab.Ciphers {FLAGS} --jobs 1");
    let mut command = workspace.command("out", &flags);

    let output =
        crate::workspace::succeeded(command.env("XDG_CACHE_HOME", workspace.path("cache")));

    let run = workspace.finish("out", output);
    assert!(
        run.stdout.contains("  the solver could not go on: "),
        "{}",
        run.stdout
    );
    assert!(run.count("branches").0 >= 10);
}
