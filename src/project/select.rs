//! Resolves `--class` values to subjects.

use std::collections::BTreeSet;

use super::{Index, Jdk};
use crate::error::{Error, Result};

const SUGGESTIONS: usize = 3;

impl Index {
    /// The classes that `patterns` name, sorted, each once.
    pub(crate) fn select(&self, patterns: &[String], jdk: &Jdk) -> Result<Vec<String>> {
        let mut names = BTreeSet::new();
        for pattern in patterns {
            let pattern = self.normalise(pattern);
            if pattern.contains('*') {
                names.extend(self.matching(&pattern)?);
            } else if let Some(damage) = self.damage(&pattern) {
                return Err(Error::Usage(damage));
            } else {
                names.insert(self.exact(&pattern).ok_or_else(|| self.unknown(&pattern))?);
            }
        }
        for name in &names {
            let release = self.get(name).map_or(0, |class| class.release);
            if release > jdk.version {
                return Err(Error::Usage(format!(
                    "{name} was compiled for Java {release}, but {} is JDK {}\n  \
                     name JDK {release} or later with --java-home",
                    jdk.home.display(),
                    jdk.version
                )));
            }
        }
        Ok(names.into_iter().collect())
    }

    fn normalise(&self, pattern: &str) -> String {
        let dotted = pattern.trim().replace(['/', '\\'], ".");
        let dotted = dotted.trim_start_matches('.');
        let stem = dotted
            .strip_suffix(".java")
            .or(dotted.strip_suffix(".class"));
        stem.filter(|_| self.get(dotted).is_none())
            .unwrap_or(dotted)
            .to_owned()
    }

    /// Takes `a.B.C` for `a.B$C` too.
    fn exact(&self, name: &str) -> Option<String> {
        let mut name = name.to_owned();
        while self.get(&name).is_none() {
            let dot = name.rfind('.')?;
            name.replace_range(dot..=dot, "$");
        }
        Some(name)
    }

    fn matching(&self, glob: &str) -> Result<Vec<String>> {
        let prefix = glob.split('*').next().unwrap_or_default();
        let mut names = self.starting_with(prefix);
        // A damaged class is chosen too, so that the run reports it.
        names.extend(self.damaged.keys().map(String::as_str));
        names.retain(|name| self.is_top_level(name));
        let wider = glob.replace('*', "**");
        let wider_matches = !glob.contains("**")
            && names
                .iter()
                .any(|name| matches(wider.as_bytes(), name.as_bytes()));
        names.retain(|name| matches(glob.as_bytes(), name.as_bytes()));
        if names.is_empty() {
            let next_step = if wider_matches {
                "* stays within one package; use ** to include subpackages"
            } else {
                "check the package's name and --classpath"
            };
            return Err(Error::Usage(format!(
                "no class on the class path matches {glob}\n  {next_step}"
            )));
        }
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    /// A dollar sign alone does not make a class nested: Gson has `$Gson$Types`.
    fn is_top_level(&self, name: &str) -> bool {
        name.match_indices('$')
            .map(|(at, _)| &name[..at])
            .all(|outer| self.get(outer).is_none() && !self.damaged.contains_key(outer))
    }

    fn unknown(&self, name: &str) -> Error {
        let near = self.near(name);
        let next_step = if !self.starting_with(&format!("{name}.")).is_empty() {
            format!("it is a package; select its classes with '{name}.**'")
        } else if near.is_empty() {
            "check the name, and that --classpath holds the compiled class".to_owned()
        } else {
            format!("did you mean {}?", near.join(" or "))
        };
        Error::Usage(format!("{name} is not on the class path\n  {next_step}"))
    }

    /// The classes whose simple name is closest to that of `name`, whatever their package.
    fn near(&self, name: &str) -> Vec<&str> {
        let simple = |name: &str| {
            name.rsplit(['.', '$'])
                .next()
                .unwrap_or(name)
                .to_lowercase()
        };
        let wanted = simple(name);
        let mut near: Vec<(usize, usize, &str)> = self
            .starting_with("")
            .into_iter()
            .filter_map(|class| {
                let typos = strsim::osa_distance(&wanted, &simple(class));
                (typos <= wanted.len() / 3)
                    .then(|| (typos, strsim::osa_distance(name, class), class))
            })
            .collect();
        near.sort_unstable();
        near.iter()
            .take_while(|(typos, ..)| *typos == near[0].0)
            .take(SUGGESTIONS)
            .map(|&(.., class)| class)
            .collect()
    }
}

/// `*` matches within a package and `**` across packages, so that `a.**.C` also matches `a.C`.
pub(crate) fn matches(glob: &[u8], name: &[u8]) -> bool {
    match glob {
        [] => name.is_empty(),
        [b'*', b'*', rest @ ..] => {
            rest.strip_prefix(b".")
                .is_some_and(|rest| matches(rest, name))
                || (0..=name.len()).any(|taken| matches(rest, &name[taken..]))
        }
        [b'*', rest @ ..] => {
            let segment = name.iter().take_while(|&&byte| byte != b'.').count();
            (0..=segment).any(|taken| matches(rest, &name[taken..]))
        }
        [first, rest @ ..] => name.first() == Some(first) && matches(rest, &name[1..]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::ClassPath;
    use crate::project::samples::{class_for_release, folder, index, jdk, write};

    fn select(pattern: &str) -> Result<Vec<String>> {
        index().select(&[pattern.to_owned()], &jdk(99))
    }

    #[test]
    fn a_class_may_be_spelt_as_a_name_or_a_file() {
        for spelling in [
            "shop.Cart",
            "shop/Cart",
            "shop/Cart.java",
            "./shop\\Cart.class",
        ] {
            assert_eq!(select(spelling).unwrap(), ["shop.Cart"]);
        }
        assert_eq!(select("shop.Cart.Line").unwrap(), ["shop.Cart$Line"]);
    }

    #[test]
    fn globs_select_top_level_classes() {
        assert_eq!(
            select("shop.*").unwrap(),
            ["shop.Book", "shop.Cart", "shop.Item"]
        );
        assert_eq!(
            select("**.rare.*").unwrap(),
            ["shop.rare.$Odd", "shop.rare.Folio"]
        );
        assert_eq!(
            select("shop.**.*o*").unwrap(),
            ["shop.Book", "shop.rare.Folio"]
        );
        assert_eq!(select("shop.**").unwrap().len(), 5);
    }

    #[test]
    fn a_wrong_name_gets_a_suggestion() {
        let message = |pattern| select(pattern).unwrap_err().to_string();
        assert_eq!(
            message("shop.Folio"),
            "shop.Folio is not on the class path\n  did you mean shop.rare.Folio?"
        );
        assert!(message("shop.Crat").ends_with("did you mean shop.Cart?"));
        assert!(message("shop").ends_with("'shop.**'"));
        assert!(message("*.Folio").contains("use **"));
        assert!(message("").contains("check the name"));
    }

    #[test]
    fn a_class_too_new_for_the_jdk_is_refused() {
        let (_keep, root) = folder();
        write(
            &root.join("shop/Book.class"),
            class_for_release("shop/Book", 21),
        );
        let index = Index::build(&ClassPath::from_entries(vec![root]), &jdk(17)).unwrap();
        let error = index
            .select(&["shop.Book".to_owned()], &jdk(17))
            .unwrap_err();
        assert!(
            error
                .to_string()
                .starts_with("shop.Book was compiled for Java 21")
        );
    }
}
