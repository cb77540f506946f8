//! Documents, files and syntax trees, built from what the subject reads.

use crate::applications::assert_has;
use crate::workspace::{Workspace, fixtures, succeeded};

#[test]
fn a_document_has_the_keys_that_are_read_and_no_others() {
    let post = Workspace::with_dependencies("post");

    let flags = "--classpath @path --class post.Parcels --evaluations 2500 --jobs 1 --no-mutants";
    let run = post.finish("out", succeeded(&mut post.command("out", flags)));

    run.assert_complete();
    assert_has(
        &run.source,
        &[
            r#"new StringReader("{\"weights_in_grams\":["#,
            r#"readTree("{\"recipient\":{\"country\":\"NZ\"}}")"#,
            r#""<root fragile='yes'/>""#,
            "void zone_countryIsNz_returnsFar()",
        ],
    );
}

#[test]
fn a_command_gets_the_files_that_it_asks_for_and_its_output_is_asserted() {
    let lab = Workspace::with("lab.Publisher");

    let run = lab.generate(
        "out",
        "lab.Publisher",
        "--evaluations 4000 --jobs 1 --no-mutants",
    );

    run.assert_complete();
    assert_has(
        &run.source,
        &[
            "new Publisher(tempDir.toString())",
            r#"Files.write(tempDir.resolve("conf/site.properties"),"#,
            r#""enabled=true\n""#,
            r#"List.of("1 pages")"#,
            r#"Files.readAllLines(tempDir.resolve("out/INDEX.txt"))"#,
            "try (InputStream result = publisher.logo()) {",
        ],
    );
}

#[test]
fn a_file_is_closed_if_a_test_can_close_it_and_else_the_test_stays_off_windows() {
    let lab = Workspace::with("lab.Diary");

    let run = lab.generate(
        "out",
        "lab.Diary",
        "--evaluations 2000 --jobs 1 --no-mutants",
    );

    run.assert_complete();
    let tests = Vec::from_iter(run.source.split("@Test\n"));
    let with = |call: &'static str| tests.iter().filter(move |it| it.contains(call));
    let is_skipped = |test: &&str| test.contains("@DisabledOnOs(OS.WINDOWS)");
    assert!(
        with(".open(").any(|it| it.contains("try (Diary ")),
        "{tests:?}"
    );
    for tidy in [".open(", "Diary.lines("] {
        assert!(!with(tidy).any(is_skipped), "{tidy} in {tests:?}");
    }
    for leaky in ["Diary.isBlank(", "Diary.firstByte(", "Diary.entries("] {
        assert!(with(leaky).any(is_skipped), "{leaky} in {tests:?}");
    }
}

#[test]
fn the_compilers_trees_and_elements_come_from_a_compiled_sample() {
    let lab = Workspace::with("lab.Lints");

    let run = lab.generate(
        "out",
        "lab.Lints",
        "--evaluations 6000 --jobs 1 --no-mutants",
    );

    run.assert_complete();
    assert_has(
        &run.source,
        &["BinaryTree.class", "ExecutableElement.class", "= pathTo("],
    );
}

#[test]
fn a_closed_package_of_the_jdk_is_named_and_used_once_it_is_exported() {
    let lab = Workspace::empty();
    let export = "--add-exports=jdk.compiler/com.sun.tools.javac.code=ALL-UNNAMED";
    let source = fixtures().join("lab/Symbols.java");
    succeeded(
        lab.tool("javac")
            .args([export, "-d", "classes"])
            .arg(source),
    );
    let flags = "--evaluations 3000 --jobs 1 --no-mutants";

    let closed = lab
        .command(
            "closed",
            &format!("--classpath classes --class lab.Symbols {flags}"),
        )
        .output()
        .unwrap();
    let open = lab.generate("out", "lab.Symbols", &format!("{flags} --jvm-arg={export}"));

    assert_has(&String::from_utf8_lossy(&closed.stdout), &[export]);
    open.assert_complete();
}
