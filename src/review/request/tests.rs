use std::time::Duration;

use super::*;
use crate::plan::ListedClass;

const LEDGER: &str = "com.acme.billing.Ledger";
const TAX: &str = "com.acme.billing.tax.TaxRule";
const OLD_LEDGER: &str = "com.acme.web.Ledger";
const SERVICE: &str = "com.acme.web.CartService";
const RUSSIAN: &str = "com.acme.web.Счёт";

fn inventory() -> Inventory {
    let listed = |class: &str, module: &str, methods: &[&str]| ListedClass {
        class: class.into(),
        module: module.into(),
        methods: methods.iter().map(|&it| it.into()).collect(),
        is_skipped: methods.is_empty(),
    };
    Inventory {
        classes: vec![
            listed(LEDGER, "billing", &["post", "refund", "test"]),
            listed("com.acme.billing.Money", "billing", &[]),
            listed(TAX, "billing", &["rateFor", "generate"]),
            listed(OLD_LEDGER, "shop-front", &["post", "render"]),
            listed(SERVICE, "shop-front", &["add", "refund"]),
            listed(RUSSIAN, "shop-front", &["ledger"]),
        ],
        folders: Vec::new(),
    }
}

fn answered(text: &str, answers: &[(&str, &str)]) -> Understood {
    let request = Request {
        text: text.into(),
        answers: answers
            .iter()
            .map(|it| (it.0.into(), it.1.into()))
            .collect(),
    };
    understand(&request, &inventory(), false)
}

fn read(text: &str) -> Understood {
    answered(text, &[])
}

#[test]
fn names_are_matched_as_they_are_typed_or_spoken() {
    let method = |class, name| format!("{class}#{name}");
    let (post, refund) = (method(LEDGER, "post"), method(LEDGER, "refund"));
    let (add, rate) = (method(SERVICE, "add"), method(TAX, "rateFor"));
    let cases: [(&str, &[&str]); 22] = [
        ("test the billing package for a minute", &[LEDGER, TAX]),
        ("Please generate tests for billing.", &[LEDGER, TAX]),
        ("test the tax rule class", &[TAX]),
        ("TaxRule.java,CartService", &[TAX, SERVICE]),
        ("add tests for the tax rules", &[TAX]),
        ("com dot acme dot web dot ledger", &[OLD_LEDGER]),
        ("com/acme/billing/Ledger.java", &[LEDGER]),
        ("the billing ledger", &[LEDGER]),
        ("Ledger in the shop front module", &[OLD_LEDGER]),
        ("all classes in com.acme.billing.*", &[LEDGER]),
        ("*Service", &[SERVICE]),
        ("test money", &["com.acme.billing.Money"]),
        ("test СЧЁТ", &[RUSSIAN]),
        ("billing except the tax package", &[LEDGER]),
        ("everything but not web", &[LEDGER, TAX]),
        (
            "generate tests",
            &[LEDGER, TAX, SERVICE, OLD_LEDGER, RUSSIAN],
        ),
        ("the add method", &[&add]),
        ("test add in CartService", &[&add]),
        ("rate for", &[&rate]),
        ("billing.Ledger#post()", &[&post]),
        ("the billing ledger's post", &[&post]),
        ("post and refund in billing", &[&post, &refund]),
    ];

    for (text, subjects) in cases {
        let it = read(text);

        assert_eq!(it.subjects, subjects, "{text}");
        assert_eq!((it.problem, it.ignored), (None, Vec::new()), "{text}");
    }
}

#[test]
fn each_way_to_leave_a_class_out_leaves_it_out() {
    for text in [
        "everything but TaxRule",
        "all classes other than TaxRule",
        "everything apart from TaxRule",
        "everything aside from the tax rule",
        "don't test TaxRule",
        "Don’t test TaxRule",
        "do not generate tests for TaxRule",
        "no tests for TaxRule",
        "leave out TaxRule",
    ] {
        let it = read(text);

        assert_eq!(
            it.subjects,
            [LEDGER, SERVICE, OLD_LEDGER, RUSSIAN],
            "{text}"
        );
        assert_eq!(it.ignored, [""; 0], "{text}");
    }
    assert_eq!(
        read("skip TaxRule and test CartService").subjects,
        [SERVICE]
    );
    assert_eq!(read("not web, but only TaxRule").subjects, [TAX]);
}

#[test]
fn times_are_read_in_figures_and_in_words() {
    for (text, seconds) in [
        ("for a minute", 60),
        ("for half a minute", 30),
        ("in 90s", 90),
        ("for 1.5m", 90),
        ("for 1,5 minutes", 90),
        ("for a minute and a half", 90),
        ("for two and a half minutes", 150),
        ("for forty-five seconds", 45),
        ("for 2 minutes and 10 seconds", 130),
        ("for a couple of hours", 7200),
    ] {
        let overrides = read(&format!("test billing {text}"))
            .into_overrides()
            .unwrap();

        assert_eq!(
            overrides.total_budget,
            Some(Duration::from_secs(seconds)),
            "{text}"
        );
    }
}

#[test]
fn settings_are_taken_and_shown() {
    let text = "billing for 5 minutes, ten seconds each, with JUnit 4 and seed 7, by simulated annealing without mutants, what changed since origin/my-Branch";

    let it = read(text);

    assert_eq!(it.subjects, [LEDGER, TAX]);
    assert_eq!(
        it.settings,
        [
            "up to 5m in all",
            "up to 10s of search for each class",
            "seed 7",
            "simulated annealing",
            "JUnit 4",
            "only what changed since origin/my-Branch",
            "no mutants"
        ]
    );
    assert_eq!(
        read("TaxRule for a minute").settings,
        ["up to 1m of search"]
    );
    assert_eq!(
        read("TaxRule, 20,000 evaluations").overrides.evaluations,
        Some(20_000)
    );
}

#[test]
fn an_ambiguous_or_misheard_name_is_asked_about_and_not_run() {
    let options = |text| read(text).questions.remove(0).options;
    let chosen = format!("class {OLD_LEDGER}");

    assert_eq!(
        options("test the ledger"),
        [format!("class {LEDGER}"), chosen.clone()]
    );
    assert_eq!(options("test refund").len(), 2);
    assert_eq!(
        options("test the cart servise"),
        [format!("class {SERVICE}")]
    );
    assert_eq!(options("test the cart"), [format!("class {SERVICE}")]);
    assert!(read("test the ledger").into_overrides().is_err());
    assert_eq!(
        answered("test the ledger", &[("ledger", &chosen)]).subjects,
        [OLD_LEDGER]
    );
    assert_eq!(
        answered("test the ledger", &[("ledger", "*")]).subjects,
        [LEDGER, OLD_LEDGER]
    );
    assert_eq!(answered("tax and cart", &[("cart", "")]).subjects, [TAX]);
    assert!(
        answered("test the ledger", &[("ledger", "class Other")])
            .into_overrides()
            .is_err()
    );
}

#[test]
fn what_cannot_be_run_says_why() {
    for (text, why) in [
        (" ", "what to test"),
        ("help", "Not understood"),
        ("please", "Not understood"),
        ("can you do it?", "Not understood"),
        ("test the shipping package", "called “shipping”"),
        ("billing except billing", "no class"),
        ("TaxRule and render", "separate requests"),
        ("billing for 9999999999999999999999 hours", "a day"),
        ("billing with the model", "--llm"),
        (&"a ".repeat(MAX_LENGTH), "up to"),
    ] {
        assert!(
            read(text).into_overrides().unwrap_err().contains(why),
            "{text}"
        );
    }
    assert_eq!(read("test billing thoroughly").ignored, ["thoroughly"]);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_can_be_run_names_known_classes(text in "((and|a|half|in|dot|except|seed|since|minute|each|ledger|tax|post|method|twenty|9|[*,.#'é-]) ?){0,12}") {
        if let Ok(overrides) = read(&text).into_overrides() {
            let known = inventory().classes;
            proptest::prop_assert!(!overrides.classes.is_empty());
            proptest::prop_assert!(overrides.classes.iter().all(|class| known.iter().any(|it| it.class == *class)));
        }
    }
}
