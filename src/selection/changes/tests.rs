//! Each test compiles a small project twice with the real compiler, and compares the results.

use std::path::Path;
use std::process::Command;

use super::*;
use crate::project::Jdk;
use crate::project::samples::{folder, jar, write};

/// Compiles sources, each of which starts with its keyword and its name, into `root/classes`.
fn compile(root: &Path, sources: &[String], class_path: &Path) -> PathBuf {
    let classes = root.join("classes");
    std::fs::create_dir_all(&classes).unwrap();
    let mut javac = Command::new(Jdk::locate(None).unwrap().home.join("bin/javac"));
    javac.arg("-d").arg(&classes).arg("-cp").arg(class_path);
    for source in sources {
        let name = source.split_whitespace().nth(1).unwrap();
        let file = root.join(format!("src/{name}.java"));
        write(&file, source);
        javac.arg(file);
    }
    assert!(javac.status().unwrap().success());
    classes
}

fn compiled<'a>(bytecode: &'a Bytecode, classes: &Path, libraries: &[&Path]) -> Compiled<'a> {
    Compiled {
        bytecode,
        outputs: [classes.into()].into(),
        libraries: vec![libraries.iter().map(PathBuf::from).collect()],
    }
}

/// The changes that some replacements in the sources make.
fn changes(sources: &[&str], edits: &[(&str, &str)]) -> Changes {
    let (_keep, root) = folder();
    let old: Vec<_> = sources.iter().map(ToString::to_string).collect();
    let edited = |source: &String| {
        edits
            .iter()
            .fold(source.clone(), |text, (old, new)| text.replace(old, new))
    };
    let new: Vec<_> = old.iter().map(edited).collect();
    let classes = [("old", &old), ("new", &new)]
        .map(|(name, sources)| compile(&root.join(name), sources, &root));
    let builds = classes
        .each_ref()
        .map(|folder| Bytecode::read(std::slice::from_ref(folder), |_| true).unwrap());
    let source_root = root.join("new/src");
    let files = crate::project::text::files_in(&source_root).unwrap();
    Changes::between(
        &compiled(&builds[0], &classes[0], &[]),
        &compiled(&builds[1], &classes[1], &[]),
        &files.into_iter().collect(),
        &Sources::in_folders([&source_root].into_iter()).unwrap(),
    )
    .unwrap()
}

fn changed(changes: &Changes) -> Vec<&str> {
    changes.changed.keys().map(String::as_str).collect()
}

fn callers(changes: &Changes) -> Vec<&str> {
    changes
        .callers
        .iter()
        .map(|(class, _)| class.as_str())
        .collect()
}

#[test]
fn comments_layout_and_the_names_of_variables_are_no_change() {
    let source = "class A { int f(int x) { Runnable r = () -> {}; switch (x) { case 1: return 2; } int y = x + 1; return y; } }";

    let changes = changes(&[source], &[("; ", "; // why\n\n"), (" y", " sum")]);

    assert!(changes.changed.is_empty() && !changes.may_break_tests);
    assert_eq!(changes.harmless.len(), 1);
}

#[test]
fn changed_code_is_found_on_its_new_line_and_callers_come_nearest_first() {
    let sources = [
        "class Low {\nstatic int f(int x) {\nint y = x + 1;\nreturn y > 3 ? 1 : 0;\n}\nint g() { return 1; }\n}",
        "class Middle { static int f() { return Low.f(1); } }",
        "class High { int f() { return Middle.f(); } }",
        "class Apart { int f() { return new Low().g(); } }",
    ];

    let changes = changes(&sources, &[("return y > 3", "\nreturn y >= 3")]);

    assert_eq!(changed(&changes), ["Low"]);
    assert_eq!(changes.changed["Low"].lines, [5].into());
    assert_eq!(callers(&changes), ["Middle", "High"]);
    assert!(changes.may_break_tests);
}

#[test]
fn a_change_that_no_edited_method_shows_reaches_the_code_that_it_affects() {
    let sources = [
        "class Units { static final int minute = 60; static final int HOUR = 60 * minute; }",
        "class Clock { int f(int x) { return x * Units.HOUR; } }",
        "enum Plan { PRO(20); private final int price; Plan(int p) { price = p; }\nint price() { return price; } }",
        "class Bill { int f(Plan plan) { return plan.price(); } }",
        "class Rates { static final java.util.List<Object> ALL = new java.util.ArrayList<>();\nstatic { ALL.add(\"a\"); } }",
        "class Lookup { Object f() { return Rates.ALL.get(0); } }",
        "class Base { int fee() { return 2; } }",
        "class Special extends Base { int fee() { return 3; } }",
        "class Shop { int f(Special special) { return special.fee(); } }",
        "class Marked { int f() { return 7; } }",
        "class Catcher { void f(Runnable r) { try { r.run(); } catch (Error e) {} } }",
        "class Apart { int f() { return 1; } }",
    ];
    let edits = [
        ("= 60;", "= 61;"),
        ("PRO(20)", "PRO(25)"),
        ("\"a\"", "\"b\""),
        ("int fee() { return 3; }", ""),
        ("Marked { int", "Marked { @Deprecated int"),
        ("(Error e)", "(Exception e)"),
    ];

    let changes = changes(&sources, &edits);

    assert_eq!(
        changed(&changes),
        [
            "Catcher", "Clock", "Marked", "Plan", "Rates", "Special", "Units"
        ]
    );
    assert_eq!(callers(&changes), ["Bill", "Lookup", "Shop"]);
    assert!(changes.changed["Plan"].lines.contains(&2));
}

#[test]
fn a_changed_resource_or_indirect_library_reaches_the_code_that_uses_it() {
    let (_keep, root) = folder();
    let libraries = [
        "class Inner { static int f() { return 1; } }",
        "class Outer { static int f() { return Inner.f(); } }",
        "class Other { static int f() { return 3; } }",
    ];
    let library_classes = compile(&root.join("lib"), &libraries.map(String::from), &root);
    let packed = |class: &str, version: u8| {
        let (file, path) = (
            format!("{class}.class"),
            root.join(format!("{class}-{version}.jar")),
        );
        let bytes = std::fs::read(library_classes.join(&file)).unwrap();
        jar(&path, "", &[(&file, bytes), ("version", vec![version])]);
        path
    };
    let sources = [
        "class Direct { int f() { return Outer.f(); } }",
        "class Apart { int f() { return Other.f(); } }",
        "class Loader { Object f(String name) { return getClass().getResource(name); } }",
        "class Namer { String f(String name) { return \"mail/\" + name; } }",
    ];
    let new = compile(
        &root.join("new"),
        &sources.map(String::from),
        &library_classes,
    );
    let bytecode = Bytecode::read(std::slice::from_ref(&new), |_| true).unwrap();
    write(&root.join("old/mail/welcome.txt"), "Hello");
    write(&new.join("mail/welcome.txt"), "Hi");
    write(&new.join("logo.svg"), "");
    let (outer, other) = (packed("Outer", 1), packed("Other", 1));

    let changes = Changes::between(
        &compiled(
            &bytecode,
            &root.join("old"),
            &[&outer, &other, &packed("Inner", 1)],
        ),
        &compiled(&bytecode, &new, &[&outer, &other, &packed("Inner", 2)]),
        &[root.join("pom.xml")].into(),
        &Sources::default(),
    )
    .unwrap();

    assert_eq!(changed(&changes), ["Direct", "Loader", "Namer"]);
    assert_eq!(changes.unread, ["logo.svg"]);
}
