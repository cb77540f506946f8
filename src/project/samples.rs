//! Small class paths for unit tests.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::{ClassPath, Index, Jdk};

const SOURCES: [(&str, &str); 5] = [
    (
        "Item",
        "package shop; public interface Item extends Runnable {}",
    ),
    (
        "Book",
        "package shop; public class Book implements Item { public void run() {} }",
    ),
    (
        "Cart",
        "package shop; public class Cart {
           Book held;
           Runnable task = new Runnable() { public void run() {} };
           private Book secret() { return null; }
           Book[] all(Book like) { return null; }
           protected static class Line { Book book() { return null; } }
         }",
    ),
    (
        "Folio",
        "package shop.rare; public class Folio extends shop.Book { static shop.Book FIRST; }",
    ),
    ("$Odd", "package shop.rare; class $Odd {}"),
];

/// Class files by path, compiled once.
static CLASSES: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let (_keep, root) = folder();
    let mut javac = Command::new(Jdk::locate(None).unwrap().home.join("bin/javac"));
    javac.arg("-d").arg(&root);
    for (name, text) in SOURCES {
        let file = root.join(format!("{name}.java"));
        write(&file, text);
        javac.arg(file);
    }
    assert!(javac.status().unwrap().success());
    [
        "shop/Item",
        "shop/Book",
        "shop/Cart",
        "shop/Cart$1",
        "shop/Cart$Line",
        "shop/rare/Folio",
        "shop/rare/$Odd",
    ]
    .map(|name| {
        (
            name.to_owned(),
            fs::read(root.join(format!("{name}.class"))).unwrap(),
        )
    })
    .into()
});

/// An empty folder, and its real path.
pub(crate) fn folder() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = crate::paths::real(folder.path()).unwrap();
    (folder, path)
}

pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub(crate) fn jar(path: &Path, manifest: &str, files: &[(&str, Vec<u8>)]) {
    write(path, "");
    let mut jar = zip::ZipWriter::new(File::create(path).unwrap());
    let manifest = format!("Manifest-Version: 1.0\n{manifest}").into_bytes();
    for (name, content) in [("META-INF/MANIFEST.MF", manifest)].iter().chain(files) {
        jar.start_file(*name, SimpleFileOptions::default()).unwrap();
        jar.write_all(content).unwrap();
    }
    jar.finish().unwrap();
}

pub(super) fn class(name: &str) -> Vec<u8> {
    CLASSES[name].clone()
}

pub(super) fn class_for_release(name: &str, release: u8) -> Vec<u8> {
    let mut bytes = class(name);
    bytes[7] = release + 44;
    bytes
}

/// A class folder with all the samples.
pub(super) fn shop() -> (TempDir, PathBuf) {
    let (keep, root) = folder();
    for (name, bytes) in CLASSES.iter() {
        write(&root.join(format!("{name}.class")), bytes);
    }
    (keep, root)
}

pub(super) fn index() -> Index {
    let (_keep, root) = shop();
    Index::build(&ClassPath::from_entries(vec![root]), &jdk(17)).unwrap()
}

/// Enough of a JDK for code that reads only its version.
pub(super) fn jdk(version: u32) -> Jdk {
    Jdk {
        home: "jdk".into(),
        version,
        libjvm: PathBuf::new(),
    }
}
