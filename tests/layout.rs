//! The modules of `src` stand in one order, and each uses only those before it. So no import
//! circle spans two modules. The stages that all languages share do not name the JVM.
//! `docs/design.md` says what each module is for.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const ORDER: [&str; 32] = [
    "error",
    "paths",
    "spawn",
    "unpack",
    "settings",
    "java",
    "source",
    "project",
    "subject",
    "selection",
    "catalog",
    "testcase",
    "runner",
    "goals",
    "seeding",
    "solver",
    "search",
    "suite",
    "findings",
    "render",
    "merge",
    "check",
    "llm",
    "report",
    "plan",
    "generate",
    "review",
    "lsp",
    "mcp",
    "experiment",
    "cli",
    "bench",
];

/// The modules that every language shares, apart from what they have under the name `jvm`.
const SHARED: [&str; 10] = [
    "testcase", "runner", "goals", "solver", "search", "suite", "findings", "check", "report",
    "generate",
];
/// The first two choose by language, and the last is a sample for unit tests.
const MAY_NAME_A_LANGUAGE: [&str; 3] = [
    "generate/backend.rs",
    "findings/classify.rs",
    "search/fixture.rs",
];
const JVM_WORDS: [&str; 6] = ["jvm", "jdk", "Jdk", "ClassPath", "Index", "Classes"];

/// The names that the code reaches from the crate's root, by `crate::` or by enough `super::`.
/// `depth` is the number of modules around the code.
fn names_from_root(code: TokenStream, depth: usize, names: &mut BTreeSet<String>) {
    let tokens: Vec<_> = code
        .into_iter()
        .filter(|it| !matches!(it, TokenTree::Punct(mark) if mark.as_char() == ':'))
        .collect();
    let is_word = |at: usize, word: &str| matches!(&tokens[at], TokenTree::Ident(it) if it == word);
    for (at, token) in tokens.iter().enumerate() {
        let supers = (0..at).rev().take_while(|&it| is_word(it, "super")).count();
        let is_at_root = supers >= depth || (at > 0 && is_word(at - 1, "crate"));
        match token {
            TokenTree::Ident(name) if is_at_root => drop(names.insert(name.to_string())),
            TokenTree::Group(list) if is_at_root => {
                let list = list.stream().to_string();
                let heads = list.split(',').filter_map(|it| it.split(':').next());
                names.extend(heads.map(|it| it.trim().to_owned()));
            }
            TokenTree::Group(group) => {
                let is_module = at > 1 && is_word(at - 2, "mod");
                names_from_root(group.stream(), depth + usize::from(is_module), names);
            }
            _ => {}
        }
    }
}

/// The modules that a file, given by its path below `src`, uses though they come after its own.
fn later_modules_used(path: &Path, code: &str) -> Vec<&'static str> {
    let path = path.with_extension("");
    let modules: Vec<_> = path.iter().filter(|it| *it != "mod").collect();
    let place = ORDER.iter().position(|it| modules[0] == *it);
    let place = place.unwrap_or_else(|| panic!("give {} a place in ORDER", path.display()));
    let mut names = BTreeSet::new();
    names_from_root(code.parse().unwrap(), modules.len(), &mut names);
    let later = ORDER[place + 1..].iter().copied();
    later.filter(|it| names.contains(*it)).collect()
}

/// The words of the code that belong to the JVM. Declaring a module is no use of it, and
/// `Index(..)` is a variant of some enum, not the index of a class path.
fn jvm_words(code: TokenStream) -> Vec<String> {
    let (mut found, mut previous) = (Vec::new(), String::new());
    let mut tokens = code.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let is_called = matches!(tokens.peek(), Some(TokenTree::Group(next))
            if next.delimiter() == Delimiter::Parenthesis);
        match token {
            TokenTree::Group(group) => found.extend(jvm_words(group.stream())),
            TokenTree::Ident(word) if word == "Index" && is_called => {}
            TokenTree::Ident(word) => {
                let word = word.to_string();
                let is_java_reader = previous == "seeding" && word == "java";
                if previous != "mod" && (JVM_WORDS.contains(&&*word) || is_java_reader) {
                    found.push(word.clone());
                }
                previous = word;
            }
            _ => {}
        }
    }
    found
}

/// Each file of a module, by its path below `src`, with its code.
fn sources() -> impl Iterator<Item = (PathBuf, String)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = walkdir::WalkDir::new(&src).sort_by_file_name().into_iter();
    entries.filter_map(move |entry| {
        let file = entry.unwrap().into_path();
        let path = file.strip_prefix(&src).unwrap();
        let is_root = path == "lib.rs" || path == "main.rs";
        (path.extension()? == "rs" && !is_root)
            .then(|| (path.into(), fs::read_to_string(&file).unwrap()))
    })
}

#[test]
fn each_module_uses_only_those_before_it() {
    let mut faults = Vec::new();
    for (path, code) in sources() {
        for module in later_modules_used(&path, &code) {
            faults.push(format!("{} uses {module}", path.display()));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn the_shared_stages_do_not_name_the_jvm() {
    let mut faults = Vec::new();
    for (path, code) in sources() {
        let is_shared = SHARED.iter().any(|module| path.starts_with(module))
            && !path.with_extension("").iter().any(|part| part == "jvm")
            && !MAY_NAME_A_LANGUAGE
                .iter()
                .any(|file| path == Path::new(file));
        for word in jvm_words(code.parse().unwrap())
            .iter()
            .filter(|_| is_shared)
        {
            faults.push(format!("{} names {word}", path.display()));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn a_use_of_the_jvm_is_seen_and_a_mention_is_not() {
    let seen = |code: &str| jvm_words(code.parse().unwrap());

    assert_eq!(seen("use crate::runner::{Mode, jvm::Build};"), ["jvm"]);
    assert_eq!(seen("fn f(job: &Job) { g(job.jdk.version) }"), ["jdk"]);
    assert_eq!(seen("fn f(it: &Index) { Step::Index(0) }"), ["Index"]);
    assert_eq!(seen("use crate::seeding::java::Reader;"), ["java"]);
    assert!(seen(r#"mod jvm; const A: &str = "jvm"; // jvm"#).is_empty());
}

#[test]
fn an_import_in_the_wrong_direction_is_seen_however_it_is_spelt() {
    let seen = |code: &str| later_modules_used(Path::new("search/archive.rs"), code);

    assert_eq!(seen("use crate::report::Report;"), ["report"]);
    assert_eq!(seen("use crate::{goals::Goal, suite::Test};"), ["suite"]);
    assert_eq!(seen("fn f() { g!(crate::cli::run()) }"), ["cli"]);
    assert_eq!(seen("use super::super::render;"), ["render"]);
    assert!(seen("use super::report; mod tests { use super::super::suite; }").is_empty());
    assert!(seen(r#"const A: &str = "crate::cli"; // crate::cli"#).is_empty());
}
