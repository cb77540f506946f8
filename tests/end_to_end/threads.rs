//! Code that runs on other threads, or that only the JDK calls.

use crate::workspace::Workspace;

#[test]
fn joined_work_is_asserted_but_races_and_forgotten_tasks_are_not() {
    let workspace = Workspace::with("lab.Couriers");
    let flags = "--evaluations 1500 --seed 1";

    let run = workspace.generate("out", "lab.Couriers", &format!("{flags} --jobs 1"));

    assert_eq!(run.count("branches"), (5, 6), "{}", run.source);
    assert_eq!(run.class()["dropped_tests"], 0);
    for expected in [
        "assertEquals(90, couriers.fee(",
        "} finally {\n            couriers.close();",
        "assertEquals(\"express\", Couriers.label(true).join());",
    ] {
        assert!(run.source.contains(expected), "{expected}\n{}", run.source);
    }
    for unexpected in ["delivered()", "dispatch(true)"] {
        let mut code = run.source.lines().filter(|line| line.starts_with(' '));
        assert!(
            code.all(|line| !line.contains(unexpected)),
            "{}",
            run.source
        );
    }
}

#[test]
fn listeners_and_serialisation_hooks_are_reached_and_no_window_opens() {
    let workspace = Workspace::with("lab.Doorbell");

    let run = workspace.generate(
        "out",
        "lab.Doorbell",
        "--evaluations 2000 --seed 1 --jobs 1",
    );

    run.assert_complete();
    for expected in [
        "doorbell.muted.doClick(0);",
        "JButton.class).get(0).doClick(0);\n        SwingUtilities.invokeAndWait(() -> {});",
        "assertEquals(\"Flash\", children(doorbell, JLabel.class).get(0).getText());",
        " = roundTrip(volume);",
        "assertEquals(11, result.getLevel());",
    ] {
        assert!(run.source.contains(expected), "{expected}\n{}", run.source);
    }
    assert!(!run.source.contains("JButton.class).get(1).doClick"));
}
