//! What is on the class path and how its classes relate, learnt without loading any of them.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use noak::AccessFlags;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::jar::{Jar, Member};
use super::{ClassPath, Jdk};
use crate::error::Result;
use crate::java::classfile::Header;
use crate::paths;

/// One class on the class path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    /// The Java release that the class file needs.
    pub release: u32,
    /// Its jar or folder, as a position in the class path.
    pub entry: usize,
    pub is_public: bool,
    pub is_interface: bool,
    pub is_abstract: bool,
    pub is_kotlin: bool,
    /// Its jar is signed or seals its package, so no test can live in that package.
    pub closed_package: bool,
}

/// All names are binary names with dots, and all lists are sorted.
#[derive(Debug, Default)]
pub(crate) struct Index {
    classes: BTreeMap<String, Entry>,
    subtypes: FxHashMap<String, Vec<String>>,
    returning: FxHashMap<String, Vec<String>>,
    produced: FxHashSet<String>,
    /// The classes whose files cannot be read, each with the jar or folder that holds it.
    pub(super) damaged: BTreeMap<String, PathBuf>,
}

/// A class file, or the name of the class that a damaged one should hold.
type Reading = std::result::Result<Found, String>;

struct Found {
    header: Header,
    closed_package: bool,
}

impl Index {
    /// Reads every class that `jdk` would find on `class_path`.
    pub(crate) fn build(class_path: &ClassPath, jdk: &Jdk) -> Result<Self> {
        let entries: Vec<Result<Vec<Reading>>> = class_path
            .entries()
            .par_iter()
            .map(|path| {
                if path.is_dir() {
                    Ok(read_folder(path))
                } else {
                    read_jar(path, jdk.version)
                }
            })
            .collect();
        let mut index = Self::default();
        for (entry, classes) in entries.into_iter().enumerate() {
            let is_folder = class_path.entries()[entry].is_dir();
            for class in classes? {
                match class {
                    Ok(class) => index.add(class, entry, is_folder),
                    Err(name) if index.classes.contains_key(&name) => {}
                    Err(name) => {
                        let home = &class_path.entries()[entry];
                        index.damaged.entry(name).or_insert_with(|| home.clone());
                    }
                }
            }
        }
        for names in index
            .subtypes
            .values_mut()
            .chain(index.returning.values_mut())
        {
            names.sort_unstable();
        }
        Ok(index)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Entry> {
        self.classes.get(name)
    }

    /// Why a class cannot be used, if its file or that of a nested class is damaged.
    pub(crate) fn damage(&self, class: &str) -> Option<String> {
        let nested = self.damaged.range(format!("{class}$")..format!("{class}%"));
        let (name, home) = self
            .damaged
            .get_key_value(class)
            .into_iter()
            .chain(nested)
            .next()?;
        Some(format!(
            "{}.class in {} is not a readable class file\n  compile or download it again",
            name.replace('.', "/"),
            home.display()
        ))
    }

    /// The classes that directly extend or implement `name`, which may be a JDK type.
    pub(crate) fn subtypes(&self, name: &str) -> Vec<&str> {
        listed(&self.subtypes, name)
    }

    /// The classes with a method or static field, neither private nor synthetic, of erased type `name`.
    pub(crate) fn returning(&self, name: &str) -> Vec<&str> {
        listed(&self.returning, name)
    }

    /// Whether a `@Bean` or `@Produces` method of the project constructs the class. A library's
    /// configuration of its own classes does not count.
    pub(crate) fn is_produced(&self, name: &str) -> bool {
        self.produced.contains(name)
    }

    /// The classes inside `name`, at any depth, anonymous ones too.
    pub(crate) fn nested(&self, name: &str) -> Vec<&str> {
        self.starting_with(&format!("{name}$"))
    }

    /// The classes of `package`, nested ones too. The unnamed package is `""`.
    pub(crate) fn in_package(&self, package: &str) -> Vec<&str> {
        let prefix = if package.is_empty() {
            String::new()
        } else {
            format!("{package}.")
        };
        let mut names = self.starting_with(&prefix);
        names.retain(|name| !name[prefix.len()..].contains('.'));
        names
    }

    pub(super) fn starting_with(&self, prefix: &str) -> Vec<&str> {
        self.classes
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded))
            .map(|(name, _)| name.as_str())
            .take_while(|name| name.starts_with(prefix))
            .collect()
    }

    fn add(
        &mut self,
        Found {
            header,
            closed_package,
        }: Found,
        entry: usize,
        is_in_folder: bool,
    ) {
        if self.classes.contains_key(&header.name) || self.damaged.contains_key(&header.name) {
            return;
        }
        for supertype in header.supertypes {
            self.subtypes
                .entry(supertype)
                .or_default()
                .push(header.name.clone());
        }
        for returned in header.returned {
            self.returning
                .entry(returned)
                .or_default()
                .push(header.name.clone());
        }
        if is_in_folder {
            self.produced.extend(header.produced);
        }
        let class = Entry {
            release: header.release,
            entry,
            is_public: header.flags.contains(AccessFlags::PUBLIC),
            is_interface: header.flags.contains(AccessFlags::INTERFACE),
            is_abstract: header.flags.contains(AccessFlags::ABSTRACT),
            is_kotlin: header.is_kotlin,
            closed_package,
        };
        self.classes.insert(header.name, class);
    }
}

fn listed<'a>(lists: &'a FxHashMap<String, Vec<String>>, name: &str) -> Vec<&'a str> {
    lists
        .get(name)
        .into_iter()
        .flatten()
        .map(String::as_str)
        .collect()
}

fn is_class(path: &str) -> bool {
    path.ends_with(".class")
        && !path.ends_with("module-info.class")
        && !path.ends_with("package-info.class")
}

/// The class in `bytes`, if a class loader would find it at `path`.
fn class_at(path: &str, bytes: &[u8], closed_package: bool) -> Option<Reading> {
    let path = path.strip_suffix(".class")?;
    match Header::parse(bytes) {
        Ok(header) => (path == header.name.replace('.', "/")).then_some(Ok(Found {
            header,
            closed_package,
        })),
        // No class has a dot in its path. macOS leaves files such as `._Cart.class` in archives.
        Err(_) => (!path.contains('.')).then(|| Err(path.replace('/', "."))),
    }
}

fn read_jar(path: &Path, release: u32) -> Result<Vec<Reading>> {
    let jar = Jar::open(path)?;
    let manifest = jar.manifest();
    let signed = jar.is_signed();
    let multi_release = manifest.is_multi_release();

    let mut visible: Vec<(u32, &str, &Member)> = jar
        .files
        .iter()
        .filter(|member| is_class(&member.path))
        .filter_map(
            |member| match member.path.strip_prefix("META-INF/versions/") {
                None => Some((0, member.path.as_str(), member)),
                Some(versioned) => {
                    let (version, path) = versioned.split_once('/')?;
                    let version = version.parse().ok()?;
                    (multi_release && (9..=release).contains(&version))
                        .then_some((version, path, member))
                }
            },
        )
        .collect();
    // The first class of each name wins, so the newest version goes first.
    visible.sort_by_key(|&(version, ..)| std::cmp::Reverse(version));

    let found = visible.into_par_iter().filter_map(|(_, path, member)| {
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        let bytes = jar.read(member).unwrap_or_default();
        class_at(path, &bytes, signed || manifest.seals(folder))
    });
    Ok(found.collect())
}

/// Follows links, as a class loader does, but not into a folder that it is already inside.
fn read_folder(root: &Path) -> Vec<Reading> {
    let name = |path: &Path| paths::text(path.strip_prefix(root).unwrap_or(path));
    let walk = walkdir::WalkDir::new(root).follow_links(true).into_iter();
    let walk = walk.filter_entry(|it| !it.file_type().is_dir() || !name(it.path()).contains('.'));
    let mut classes: Vec<_> = walk.flatten().map(|it| name(it.path())).collect();
    classes.retain(|it| is_class(it));
    let found = classes.into_par_iter().filter_map(|path| {
        let bytes = fs::read(root.join(&path)).unwrap_or_default();
        class_at(&path.replace('\\', "/"), &bytes, false)
    });
    found.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;
    use crate::project::samples::{class, class_for_release, folder, index, jar, jdk, shop, write};

    fn build(entries: &[&Path], release: u32) -> Result<Index> {
        let entries = entries.iter().map(|path| path.to_path_buf()).collect();
        Index::build(&ClassPath::from_entries(entries), &jdk(release))
    }

    #[test]
    fn subtypes_are_direct_and_may_extend_the_jdk() {
        assert_eq!(index().subtypes("shop.Item"), ["shop.Book"]);
        assert_eq!(index().subtypes("shop.Book"), ["shop.rare.Folio"]);
        assert_eq!(
            index().subtypes("java.lang.Runnable"),
            ["shop.Cart$1", "shop.Item"]
        );
    }

    #[test]
    fn private_members_instance_fields_and_arrays_produce_nothing() {
        assert_eq!(
            index().returning("shop.Book"),
            ["shop.Cart$Line", "shop.rare.Folio"]
        );
    }

    #[test]
    fn a_package_excludes_its_subpackages() {
        assert_eq!(
            index().nested("shop.Cart"),
            ["shop.Cart$1", "shop.Cart$Line"]
        );
        assert_eq!(
            index().in_package("shop.rare"),
            ["shop.rare.$Odd", "shop.rare.Folio"]
        );
        assert_eq!(index().in_package("shop").len(), 5);
        assert!(index().in_package("").is_empty());
    }

    #[test]
    fn modifiers_are_those_of_the_source() {
        let index = index();
        let item = index.get("shop.Item").unwrap();
        assert!(item.is_public && item.is_interface && item.is_abstract);
        assert!(!index.get("shop.Cart$Line").unwrap().is_public);
    }

    #[test]
    fn the_first_entry_wins() {
        let (_keep, root) = folder();
        jar(
            &root.join("a.jar"),
            "",
            &[("shop/Book.class", class_for_release("shop/Book", 11))],
        );
        let (_keep_shop, shop) = shop();
        let index = build(&[&root.join("a.jar"), &shop], 17).unwrap();
        let book = index.get("shop.Book").unwrap();
        assert_eq!((book.entry, book.release), (0, 11));
        assert_eq!(index.get("shop.Item").unwrap().entry, 1);
        assert_eq!(index.subtypes("shop.Item"), ["shop.Book"]);
    }

    #[test]
    fn a_multi_release_jar_shows_the_newest_version_that_the_jdk_runs() {
        let (_keep, root) = folder();
        let path = root.join("a.jar");
        let files = [
            ("shop/Book.class", class_for_release("shop/Book", 8)),
            (
                "META-INF/versions/11/shop/Book.class",
                class_for_release("shop/Book", 11),
            ),
            (
                "META-INF/versions/25/shop/Book.class",
                class_for_release("shop/Book", 25),
            ),
        ];
        let seen_by = |jdk| {
            build(&[&path], jdk)
                .unwrap()
                .get("shop.Book")
                .unwrap()
                .release
        };
        jar(&path, "Multi-Release: true\n", &files);
        assert_eq!([8, 17, 25].map(seen_by), [8, 11, 25]);
        jar(&path, "", &files);
        assert_eq!(seen_by(25), 8);
    }

    #[test]
    fn signing_or_sealing_closes_a_package() {
        let (_keep, root) = folder();
        let path = root.join("a.jar");
        let closed = |manifest, other| {
            jar(
                &path,
                manifest,
                &[("shop/Book.class", class("shop/Book")), (other, vec![])],
            );
            build(&[&path], 17)
                .unwrap()
                .get("shop.Book")
                .unwrap()
                .closed_package
        };
        assert!(!closed("", "readme"));
        assert!(closed("", "META-INF/KEY.SF"));
        assert!(closed("\nName: shop/\nSealed: true\n", "readme"));
    }

    #[test]
    fn a_misplaced_class_is_skipped_and_a_damaged_one_is_named() {
        let (_keep, root) = folder();
        let files = [
            ("shop/Book.class", class("shop/Book")),
            ("shop/Cart.class", class("shop/Cart")[..40].to_vec()),
            ("BOOT-INF/classes/shop/Item.class", class("shop/Item")),
        ];
        jar(&root.join("a.jar"), "", &files);

        let index = build(&[&root.join("a.jar")], 17).unwrap();

        assert_eq!(index.starting_with(""), ["shop.Book"]);
        assert_eq!(index.damage("shop.Book"), None);
        assert!(
            index
                .damage("shop.Cart")
                .unwrap()
                .starts_with("shop/Cart.class in")
        );
        let select = |pattern: &str| index.select(&[pattern.into()], &jdk(99));
        assert_eq!(select("shop.*").unwrap(), ["shop.Book", "shop.Cart"]);
        assert!(
            select("shop.Cart")
                .unwrap_err()
                .to_string()
                .contains("not a readable class file")
        );
    }

    #[test]
    fn a_broken_jar_is_named() {
        let (_keep, root) = folder();
        for content in ["", "<html>Not found</html>"] {
            write(&root.join("bad.jar"), content);
            let error = build(&[&root.join("bad.jar")], 17).unwrap_err();
            assert!(
                matches!(error, Error::Usage(text) if text.contains("bad.jar is not a readable jar"))
            );
        }
    }
}
