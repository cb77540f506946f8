//! Where a project keeps its packages and its tests, and how long its lines may be.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::project::text::{read_lenient, read_text};
use crate::{Error, Result, paths};

/// The files that make a folder a Python project.
pub(crate) const MARKERS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

/// What lies beside a project's code, and is no part of it.
const NOT_CODE: &str = "test tests testing conftest doc docs example examples script scripts tools benchmark benchmarks \
    build dist venv env site setup noxfile tasks fabfile manage migrations node_modules __main__ __pycache__";
const MAX_DEPTH: usize = 24;
const USUAL_LINE_LENGTH: usize = 88;

pub(crate) struct Layout {
    /// The folders that its packages are imported from.
    pub roots: Vec<PathBuf>,
    pub tests: PathBuf,
    pub line_length: usize,
    /// Whether ruff's rule against using private members is on.
    pub avoids_private: bool,
    /// Whether pytest would find the packages without their being installed.
    pub is_on_pytests_path: bool,
}

impl Layout {
    pub fn of(root: &Path) -> Result<Self> {
        let own = table(&root.join("pyproject.toml"))?;
        let folders = |keys: &[&str]| -> Vec<PathBuf> {
            let named = keys.iter().flat_map(|key| texts(lookup(&own, key)));
            named
                .map(|it| paths::canonical(&root.join(it)))
                .filter(|it| it.is_dir())
                .collect()
        };
        let mut roots = folders(&[
            "tool.setuptools.packages.find.where",
            "tool.setuptools.package-dir.",
            "tool.uv.build-backend.module-root",
            "tool.maturin.python-source",
        ]);
        if roots.is_empty() {
            let source = root.join("src");
            let is_root = source.is_dir()
                && !source.join("__init__.py").exists()
                && !modules_in(&source, None).is_empty();
            roots.push(if is_root { source } else { root.into() });
        }
        let mut tests = folders(&["tool.pytest.ini_options.testpaths", "tool.pytest.testpaths"]);
        tests.retain(|it| paths::file_name(it).contains("test"));
        tests.extend(
            ["tests", "test"]
                .map(|it| root.join(it))
                .into_iter()
                .filter(|it| it.is_dir()),
        );
        let tests = tests
            .into_iter()
            .next()
            .unwrap_or_else(|| root.join("tests"));
        let ruff = [
            table(&root.join("ruff.toml"))?,
            table(&root.join(".ruff.toml"))?,
        ];
        let lengths = ruff
            .iter()
            .map(|it| it.get("line-length"))
            .chain(["tool.ruff.line-length", "tool.black.line-length"].map(|it| lookup(&own, it)));
        let length = lengths.flatten().find_map(Value::as_integer);
        let lists_rule = |keys: &[&str]| {
            let tables = ruff
                .iter()
                .chain(lookup(&own, "tool.ruff").and_then(Value::as_table));
            let mut rules =
                tables.flat_map(|table| keys.iter().flat_map(|key| texts(lookup(table, key))));
            rules.any(|it| it == "ALL" || it.starts_with("SLF"))
        };
        let says_path = ["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"]
            .iter()
            .any(|it| read_lenient(&root.join(it)).is_ok_and(|text| text.contains("pythonpath")));
        let adds_root = root.join("conftest.py").is_file() || tests.join("__init__.py").is_file();
        Ok(Self {
            avoids_private: lists_rule(&[
                "lint.select",
                "lint.extend-select",
                "select",
                "extend-select",
            ]) && !lists_rule(&["lint.ignore", "ignore"]),
            is_on_pytests_path: says_path || (adds_root && roots == [root]),
            line_length: length.map_or(USUAL_LINE_LENGTH, |it| it.clamp(60, 320) as usize),
            roots,
            tests,
        })
    }
}

fn table(path: &Path) -> Result<Table> {
    if !path.is_file() {
        return Ok(Table::new());
    }
    crate::settings::parse_toml(&read_text(path)?)
        .map_err(|why| Error::Usage(format!("{}: {why}", path.display())))
}

fn lookup<'a>(table: &'a Table, key: &str) -> Option<&'a Value> {
    let mut parts = key.split('.');
    let first = table.get(parts.next()?)?;
    parts.try_fold(first, |value, part| value.get(part))
}

fn texts(value: Option<&Value>) -> Vec<&str> {
    match value {
        Some(Value::Array(all)) => all.iter().filter_map(Value::as_str).collect(),
        other => other.and_then(Value::as_str).into_iter().collect(),
    }
}

pub(crate) fn is_module_name(name: &str) -> bool {
    name.split('.').all(|part| {
        part.starts_with(|it: char| it.is_alphabetic() || it == '_')
            && part.chars().all(|it| it.is_alphanumeric() || it == '_')
    })
}

/// The source of a module, from the first root that has it.
pub(crate) fn path_of(module: &str, roots: &[PathBuf]) -> Option<PathBuf> {
    let places = roots
        .iter()
        .map(|root| root.join(module.split('.').collect::<PathBuf>()));
    places
        .flat_map(|it| [it.join("__init__.py"), it.with_extension("py")])
        .find(|it| it.is_file())
}

/// The modules below a root by name, without tests and scripts. `package` limits them to one
/// top-level name.
pub(crate) fn modules_in(root: &Path, package: Option<&str>) -> BTreeMap<String, PathBuf> {
    let is_code = |entry: &walkdir::DirEntry| {
        let (name, path) = (paths::stem(entry.path()), entry.path());
        let is_test = name.starts_with("test_") || name.ends_with("_test");
        let is_beside = NOT_CODE.split_whitespace().any(|it| it == name)
            && (entry.depth() == 1
                || ["test", "tests", "conftest", "migrations", "__main__"].contains(&&*name));
        let is_environment = path.join("pyvenv.cfg").exists() || path.join("conda-meta").exists();
        let is_project = MARKERS[..2].iter().any(|it| path.join(it).is_file())
            && !path.join("__init__.py").exists();
        match package {
            _ if entry.depth() == 0 => true,
            _ if entry.file_type().is_dir() && path.extension().is_some() => false,
            Some(package) if entry.depth() == 1 => name == package,
            _ => is_module_name(&name) && !(is_test || is_beside || is_environment || is_project),
        }
    };
    let entries = walkdir::WalkDir::new(root)
        .max_depth(MAX_DEPTH)
        .into_iter()
        .filter_entry(is_code);
    let files = entries.flatten().map(walkdir::DirEntry::into_path);
    let named = |file: PathBuf| {
        let relative = file.strip_prefix(root).ok()?.with_extension("");
        let parts: Vec<_> = relative
            .iter()
            .map(|it| it.to_string_lossy())
            .filter(|it| it != "__init__")
            .collect();
        Some((parts.join("."), file)).filter(|it| is_module_name(&it.0))
    };
    files
        .filter(|it| it.extension() == Some("py".as_ref()) && it.is_file())
        .filter_map(named)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project(files: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let root = paths::canonical(folder.path());
        files
            .iter()
            .for_each(|(name, text)| paths::write(&root.join(name), text.as_bytes()).unwrap());
        (folder, root)
    }

    #[test]
    fn tests_scripts_and_environments_are_no_modules() {
        let names = [
            "shop/__init__.py",
            "shop/tools/pay.py",
            "shop/tests/a.py",
            "shop/__main__.py",
            "shop/test_pay.py",
            "single.py",
            "setup.py",
            "docs/conf.py",
            "own/pyvenv.cfg",
            "own/lib/six.py",
            "shop.egg-info/a.py",
            "my-script.py",
        ];
        let (_folder, root) = project(&names.map(|it| (it, "")));
        assert_eq!(
            Vec::from_iter(modules_in(&root, None).into_keys()),
            ["shop", "shop.tools.pay", "single"]
        );
        assert_eq!(
            Vec::from_iter(modules_in(&root, Some("single")).into_keys()),
            ["single"]
        );
    }

    #[test]
    fn the_configuration_is_read_however_it_was_saved() {
        let text = "\u{feff}[tool.ruff]\r\nline-length = 100\r\n[tool.pytest.ini_options]\r\ntestpaths = ['src', 'unit_tests']\r\n";
        let (_folder, root) = project(&[
            ("pyproject.toml", text),
            ("src/shop/pay.py", ""),
            ("unit_tests/a.py", ""),
        ]);
        let layout = Layout::of(&root).unwrap();
        assert_eq!(
            (layout.roots, layout.tests, layout.line_length),
            (vec![root.join("src")], root.join("unit_tests"), 100)
        );
    }
}
