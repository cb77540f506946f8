//! Chooses how a file names what it uses, and writes its imports.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::render::PytestStyle;
use crate::source::python::{Import, Module};

pub(super) static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("«([^:»]*):([^».]*)([^»]*)»").expect("a valid pattern"));

/// People write `asyncio.run`, and do not import `run`.
const QUALIFIED: &str = "asyncio copy io itertools math pytest re sys";
const STANDARD: &str = "__future__ _io _thread abc aifc annotationlib argparse array ast asynchat asyncio asyncore \
    atexit audioop base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk \
    cmath cmd code codecs codeop collections colorsys compileall compression concurrent \
    configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses \
    datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno \
    faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath \
    getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http imaplib imghdr \
    imp importlib inspect io ipaddress itertools json keyword linecache locale logging lzma \
    mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc \
    nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb \
    pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile \
    pstats pty pwd py_compile pyclbr pydoc pyexpat queue quopri random re readline reprlib \
    resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site \
    smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse \
    ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog \
    tabnanny tarfile telnetlib tempfile termios textwrap threading time timeit tkinter token \
    tokenize tomllib trace traceback tracemalloc tty turtle types typing unicodedata unittest \
    urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml \
    xmlrpc zipapp zipfile zipimport zlib zoneinfo";
/// The builtins and the fixtures that tests use, which neither an import nor a variable may hide.
pub(super) const RESERVED: &str = "abs bool bytearray bytes callable complex dict divmod float format frozenset hash int isinstance iter \
    len list max memoryview next object pow range repr reversed round set slice str tuple type ValueError collect enter \
    monkeypatch request tmp_path";

pub(super) struct Imports {
    /// By the name that each binds.
    bound: BTreeMap<String, Import>,
    /// What the file that the tests join has imported or defined.
    of_host: BTreeSet<String>,
}

impl Imports {
    pub fn new(host: Option<&str>) -> Self {
        let mut imports = Self {
            bound: BTreeMap::new(),
            of_host: BTreeSet::new(),
        };
        let host = host.unwrap_or_default();
        for statement in Module::parse(host).statements() {
            imports
                .of_host
                .extend(statement.name.map(|it| host[it].to_owned()));
            imports.bound.extend(
                statement
                    .imports
                    .into_iter()
                    .map(|it| (it.bound_name().to_owned(), it)),
            );
        }
        imports
    }

    /// Replaces the placeholders in some code.
    pub fn resolve(&mut self, code: &str) -> String {
        PLACEHOLDER
            .replace_all(code, |found: &Captures| {
                self.name(&found[1], &found[2]) + &found[3]
            })
            .into_owned()
    }

    fn name(&mut self, module: &str, member: &str) -> String {
        let (module, member) = match (module, member) {
            ("" | "builtins", _) => return member.into(),
            _ if has(QUALIFIED, module) && !member.is_empty() => {
                return format!("{}.{member}", self.name(module, ""));
            }
            (_, "") => module
                .rsplit_once('.')
                .map_or((module, None), |it| (it.0, Some(it.1))),
            _ => (module, Some(member)),
        };
        let mut import = Import {
            module: module.into(),
            member: member.map(String::from),
            alias: None,
        };
        let is_same =
            |known: &&Import| (&known.module, &known.member) == (&import.module, &import.member);
        if let Some(known) = self.bound.values().find(is_same) {
            return known.bound_name().into();
        }
        let (own, home) = (
            import.bound_name().to_owned(),
            module
                .rsplit('.')
                .next()
                .unwrap_or_default()
                .trim_matches('_'),
        );
        let aliases = (1..).map(|number| match (member, number) {
            (Some(_), 1) => format!("{home}_{own}"),
            (None, 1) => format!("{own}_module"),
            _ => format!("_{own}_{number}"),
        });
        // pytest would take an imported `test_x` or `TestX` for a test.
        let is_free = |name: &String| {
            let is_modules = member.is_some() && has(QUALIFIED, name);
            !(self.bound.contains_key(name)
                || self.of_host.contains(name)
                || has(RESERVED, name)
                || is_modules
                || name.to_lowercase().starts_with("test"))
        };
        let name = [own.clone()]
            .into_iter()
            .chain(aliases)
            .find(is_free)
            .unwrap_or_default();
        import.alias = Some(name.clone()).filter(|it| *it != own);
        self.bound.insert(name.clone(), import);
        name
    }

    /// The standard library's, then other packages', then the project's own.
    pub fn block(&self, style: &PytestStyle) -> String {
        let section = |import: &Import| match import.module.split('.').next().unwrap_or_default() {
            top if style.first_party.iter().any(|it| it == top) => 2,
            top if has(STANDARD, top) => 0,
            _ => 1,
        };
        let lines = |number| {
            Import::statements(
                self.bound.values().filter(|it| section(it) == number),
                style.line_length,
            )
            .join("\n")
        };
        Vec::from_iter((0..3).map(lines).filter(|it| !it.is_empty())).join("\n\n")
    }
}

pub(super) fn has(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_taken_or_that_pytest_would_collect_gets_an_alias() {
        let mut imports = Imports::new(Some("from other import Item\n"));
        let code = imports.resolve(
            "«a.b:Item.X» «a.b:list» «a.b:test_it» «a.b:» «asyncio:run» «a.b:Item» «:tmp_path»",
        );
        assert_eq!(
            code,
            "b_Item.X b_list b_test_it b asyncio.run b_Item tmp_path"
        );
    }
}
