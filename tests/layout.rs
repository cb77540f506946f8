//! The modules of `src` stand in one order, and each uses only those before it. So no import
//! circle spans two modules. `docs/design.md` says what each module is for.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

const ORDER: [&str; 27] = [
    "error",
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
    "experiment",
    "cli",
    "bench",
];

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

#[test]
fn each_module_uses_only_those_before_it() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for entry in walkdir::WalkDir::new(&src).sort_by_file_name() {
        let file = entry.unwrap().into_path();
        let path = file.strip_prefix(&src).unwrap();
        let is_root = path == "lib.rs" || path == "main.rs";
        if path.extension().is_some_and(|it| it == "rs") && !is_root {
            let later = later_modules_used(path, &fs::read_to_string(&file).unwrap());
            faults.extend(
                later
                    .iter()
                    .map(|it| format!("{} uses {it}", path.display())),
            );
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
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
