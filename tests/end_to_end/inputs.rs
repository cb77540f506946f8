//! Documents and files, built from what the subject reads.

use crate::applications::assert_has;
use crate::workspace::{Workspace, succeeded};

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
