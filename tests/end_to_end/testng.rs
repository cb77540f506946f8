//! A project whose tests are TestNG, through the real builds and the real TestNG.

use crate::workspace::{Workspace, succeeded, tool_named_by};

const GENERATE: &str = "generate --evaluations 3000 --jobs 1";
const TESTS: &str = "src/test/java/kiosk";

#[track_caller]
fn assert_has(source: &str, parts: &[&str]) {
    for part in parts {
        assert!(source.contains(part), "{part} in {source}");
    }
}

#[test]
fn suites_are_written_merged_and_renewed_in_testng() {
    let kiosk = Workspace::copy_of("kiosk");
    let suite = |name: &str| kiosk.read(&format!("{TESTS}/{name}.java"));
    let by_hand = suite("VoucherTest");

    kiosk.run(&format!("{GENERATE} --merge"), 0);

    let report = kiosk.json("testsmith-out/report.json");
    assert_eq!(report["junit"], "testng");
    for class in report["classes"].as_array().unwrap() {
        assert_eq!(class["branches"]["covered"], class["branches"]["total"]);
        assert_eq!(class["drop_reasons"], serde_json::json!([]));
    }
    assert_has(
        &suite("BandsGeneratedTest"),
        &[
            "@DataProvider\n    public Object[][] ofCases() {",
            r#", "high"}"#,
            r#"@Test(dataProvider = "ofCases")"#,
            "assertEquals(Bands.of(score), expected);",
        ],
    );
    assert_has(
        &suite("TallyGeneratedTest"),
        &[
            "@Test(singleThreaded = true)\npublic class",
            "public void setUp() {\n        tally = new Tally();",
            "public void deleteTempDir()",
        ],
    );
    let merged = suite("VoucherTest");
    let mut lines = merged.lines();
    assert!(by_hand.lines().all(|line| lines.any(|it| it == line)));
    assert!(merged.contains("Voucher.isLong(") && !merged.contains("junit"));

    kiosk.edit("src/main/java/kiosk/Bands.java", "\"high\"", "\"top\"");
    let bands = format!("{GENERATE} --class kiosk.Bands");
    assert_has(&kiosk.run(&bands, 1), &["expected [high] but found [top]"]);
    kiosk.run(&format!("{bands} --accept"), 0);

    let renewed = suite("BandsGeneratedTest");
    assert!(renewed.contains("\"top\"") && !renewed.contains("\"high\""));
    succeeded(kiosk.tool("mvn").args(["--batch-mode", "--quiet", "test"]));
    let results = kiosk.read("target/surefire-reports/TEST-TestSuite.xml");
    for class in ["BandsGeneratedTest", "TallyGeneratedTest", "VoucherTest"] {
        assert_has(&results, &[&format!("classname=\"kiosk.{class}\"")]);
    }
}

#[test]
#[ignore = "needs Gradle in TESTSMITH_TEST_GRADLE"]
fn gradle_with_isolated_projects_runs_a_suite_that_a_data_provider_has_seeded() {
    tool_named_by("TESTSMITH_TEST_GRADLE");
    let kiosk = Workspace::copy_of("kiosk");
    kiosk.write("gradlew", "exec \"$TESTSMITH_TEST_GRADLE\" \"$@\"\n");

    kiosk.run(
        &format!("{GENERATE} --build-tool gradle --class kiosk.Voucher --seed-tests src/test/java"),
        0,
    );

    assert_has(
        &kiosk.read(&format!("{TESTS}/VoucherGeneratedTest.java")),
        &[
            r#"@Test(groups = "fast")"#,
            r#"assertEquals(Voucher.worth("spring-sale-77"), 50);"#,
        ],
    );
    succeeded(kiosk.tool("sh").args(["gradlew", "--quiet", "test"]));
    let results = kiosk.read("build/test-results/test/TEST-kiosk.VoucherGeneratedTest.xml");
    assert_has(&results, &["failures=\"0\""]);
}
