//! The reader, on classes that need no JVM. Every call returns, and shows nothing.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index as Position, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::types::TypeResolver;
use super::*;
use crate::catalog::{self, Constants};
use crate::project::Index;
use crate::runner::Marks;
use crate::source::STACK_BYTES;
use crate::source::syntax::SourceFile;
use crate::subject::classes::Classes;
use crate::subject::code::{Code, Method};
use crate::subject::{Subject, sample};
use crate::testcase::tests::assert_well_typed;
use crate::testcase::{Literal, Statement};

const SAMPLE: &str = r#"package shop;
import static org.junit.jupiter.api.Assertions.*;
class CrateTest extends Base<String> {
    static final int SIZE = 2 << 3;
    static long[][] grid;
    static { grid = new long[][] {{1}, {}}; }
    Crate<String> crate;
    @BeforeEach void open() { crate = new Crate<>(SIZE + 1); }
    // edge: several at once
    @ParameterizedTest @CsvSource({"a, 1", "'b,c', 2"}) void puts(String name, int weight) {
        for (int i = 0; i < 2; i++) { crate.put(name + i, i > 0 ? 0.5 : -1); }
        byte[] bytes = new byte[3];
        bytes[1] = 'x';
        try { crate.putAll(new String[] {"\u00e9\n", null}, bytes); } catch (Exception e) { fail(); } finally { help(crate); }
        assertThrows(IllegalStateException.class, () -> crate.map(x -> x).map(new Rule<String>() {
            public String apply(String x) { throw new IllegalStateException(); }
        }));
        switch (weight) { case 1: assertEquals("a", Crate.label((Crate<?>) crate, grid)); break; default: }
    }
}
abstract class Base<T> { <U> void help(Crate<String> it, U... rest) { assertTrue(it.holds(rest)); } }
"#;

fn with_reader<R>(work: impl FnOnce(Reader) -> R) -> R {
    let (index, classes) = (Index::default(), Classes::new(&sample::describe, "shop"));
    let code = Code {
        methods: vec![Method::default()],
        ..Code::default()
    };
    let subject = Subject::new("shop.Crate", &index);
    let base = catalog::resolve(&subject, &code, &classes, &index);
    let hints = Hints::new(&base, &code, &classes);
    let mut run = |_: &Catalog, test: &Test| Ok(Trace::passed(0, test.len(), Marks::default()));
    let reader = Reader::new(
        Extension::new(base.clone(), &subject, &code, &classes, &index),
        (&base, &hints),
        1,
        &mut run,
    );
    work(reader)
}

/// Resolves names as the first method of the class `T` in a source sees them.
pub(super) fn with_types<R>(source: &str, work: impl FnOnce(TypeResolver) -> R) -> R {
    with_reader(|reader| {
        let file = SourceFile::parse(source).unwrap();
        let outline = Outline::new([&file]);
        let class = outline.find("T", 0).unwrap();
        work(TypeResolver {
            method: outline.methods(class).first().map(|&(_, method)| method),
            outline: &outline,
            extension: &reader.extension,
            class,
        })
    })
}

/// Each test that a source gives, as its literals and the names of its calls, and each flaw.
fn read(source: &str) -> (Vec<String>, Vec<String>) {
    with_reader(|mut reader| {
        let file = SourceFile::parse(source).unwrap();
        harvest(source, &mut Constants::default());
        let outline = Outline::new([&file]);
        let all = (0..outline.classes.len()).flat_map(|it| cases(&outline, it));
        let readings: Vec<_> = all.map(|it| reader.read(&outline, it).unwrap()).collect();
        let tests = || readings.iter().flat_map(|it| &it.tests);
        let catalog = reader.extension.finish(tests().flat_map(Test::operations));
        tests().for_each(|it| assert_well_typed(it, &catalog));
        let word = |statement: &Statement| match statement {
            Statement::Literal(_, Literal::Text(text)) => String::from_utf16_lossy(text),
            Statement::Literal(_, Literal::Integer(value)) => value.to_string(),
            Statement::Literal(_, Literal::Float(value)) => format!("{value:?}"),
            Statement::Literal(..) => "null".into(),
            Statement::Call(id, _) => format!("{}()", catalog[*id].name),
        };
        let shown = tests().map(|it| it.statements.iter().map(word).collect::<Vec<_>>().join(" "));
        (
            shown.collect(),
            readings.iter().filter_map(|it| it.flaw.clone()).collect(),
        )
    })
}

#[test]
fn set_up_constants_rows_and_loops_become_plain_statements() {
    let (tests, _) = read(SAMPLE);

    assert!(
        tests.contains(&"17 <init>() a0 -1.0 put() a1 0.5 put()".into()),
        "{tests:#?}"
    );
    assert!(
        tests.contains(&"17 <init>() b,c0 -1.0 put()".into()),
        "{tests:#?}"
    );
    assert!(
        tests
            .iter()
            .any(|it| it.contains("é\n null () \0x\0 putAll()")),
        "{tests:#?}"
    );
}

#[test]
fn a_truncated_test_keeps_its_last_call_and_an_unknown_call_costs_only_itself() {
    let (tests, flaws) =
        read("@Test void t() { Crate<Integer> c = new Crate<>(3); c.shake(); c.holds(\"cut sho");

    assert_eq!(tests.last().unwrap(), "3 <init>() cut sho holds()");
    assert_eq!(flaws, ["`c.shake();` could not be read"]);
}

#[test]
fn endless_and_bottomless_sources_end_with_what_came_before() {
    let deep = format!("{}1{}", "(".repeat(20_000), ")".repeat(20_000));
    for rest in [
        "t();",
        "while (true) {}",
        "int[][][] a = new int[9999][9999][9999];",
        &format!("int i = {deep};"),
    ] {
        let (tests, flaws) = with_stack(format!(
            "class T {{ @Test void t() {{ new Crate<>(3); {rest} }} }}"
        ));

        assert_eq!((tests[0].as_str(), flaws.len()), ("3 <init>()", 1));
    }
}

fn with_stack(source: String) -> (Vec<String>, Vec<String>) {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || read(&source)).unwrap().join().unwrap()
}

#[test]
fn any_mangling_of_a_source_gives_only_well_typed_tests() {
    let pieces: Vec<_> = crate::source::tokens::tokens(SAMPLE)
        .map(|it| it.text.to_owned())
        .collect();
    let insertion =
        prop_oneof![4 => select(pieces.clone()), 1 => "[\"'\\\\u0-9é𝒳<>{}()\\[\\];\\n\\x00]{0,4}"];
    let edits = vec((any::<Position>(), 0..4_usize, insertion), 1..8);
    let config = Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };

    let outcome = TestRunner::new(config).run(&(edits, any::<Position>()), |(edits, end)| {
        let mut pieces = pieces.clone();
        for (position, removed, inserted) in edits {
            let at = position.index(pieces.len());
            pieces.splice(at..pieces.len().min(at + removed), [inserted]);
        }
        pieces.truncate(end.index(2 * pieces.len()));
        with_stack(
            pieces
                .iter()
                .map(|piece| {
                    piece.to_owned()
                        + if piece.starts_with(char::is_alphanumeric) || piece.starts_with("//") {
                            "\n"
                        } else {
                            ""
                        }
                })
                .collect(),
        );
        Ok(())
    });

    outcome.unwrap();
}
