//! What the options of the `java` command mean.

/// These take a value, which may be the next word.
const MODULE_OPTIONS: [&str; 6] = [
    "--add-exports",
    "--add-modules",
    "--add-opens",
    "--add-reads",
    "--enable-native-access",
    "--limit-modules",
];
const PATH_OPTIONS: [&str; 4] = [
    "--module-path",
    "--patch-module",
    "--upgrade-module-path",
    "--class-path",
];

/// The `java` launcher handles these itself, and an embedded JVM refuses to start with them.
const LAUNCHER_ONLY: [&str; 14] = [
    "-server",
    "-client",
    "-d32",
    "-d64",
    "-showversion",
    "--show-version",
    "--show-module-resolution",
    "--disable-@files",
    "-Xdiag",
    "-XshowSettings",
    "-XstartOnFirstThread",
    "-Xdock",
    "-splash",
    "--class-path",
];

/// Old spellings that only the launcher knows, each with the JVM's own.
const OLD_SPELLINGS: [(&str, &str); 9] = [
    ("-noverify", "-Xverify:none"),
    ("-verify", "-Xverify:all"),
    ("-verifyremote", "-Xverify:remote"),
    ("-verbosegc", "-verbose:gc"),
    ("-noclassgc", "-Xnoclassgc"),
    ("-debug", "-Xdebug"),
    ("-p", "--module-path"),
    ("-cp", "--class-path"),
    ("-classpath", "--class-path"),
];

/// The options with each value joined to its name, and with old spellings replaced.
pub(crate) fn normalised(words: &[String]) -> Vec<String> {
    let takes_value = |name: &str| MODULE_OPTIONS.contains(&name) || PATH_OPTIONS.contains(&name);
    let mut options: Vec<String> = Vec::new();
    for word in words {
        match (options.last_mut(), word.split_once(' ')) {
            (Some(last), _) if takes_value(last) => *last = format!("{last}={word}"),
            (_, Some((name, value))) if takes_value(name) => {
                options.push(format!("{name}={value}"));
            }
            _ => options.push(respelled(word)),
        }
    }
    options
}

fn respelled(option: &str) -> String {
    let is_old_size = ["-mx", "-ms", "-ss"].iter().any(|name| {
        let size = option.strip_prefix(name);
        size.is_some_and(|size| size.starts_with(|first: char| first.is_ascii_digit()))
    });
    match OLD_SPELLINGS.iter().find(|(old, _)| *old == option) {
        Some((_, new)) => (*new).into(),
        None if is_old_size => format!("-X{}", &option[1..]),
        None => option.into(),
    }
}

/// What a JVM that is started through JNI needs to behave as `java` does with these words.
pub(crate) fn for_embedded_jvm(words: &[String]) -> Vec<String> {
    let mut options = normalised(words);
    options.retain(|option| !LAUNCHER_ONLY.contains(&name(option)));
    options
}

/// An option without its value.
pub(crate) fn name(option: &str) -> &str {
    let is_named_up_to_equals = option.starts_with("-D") || option.starts_with("-XX:");
    let is_end = |letter| letter == '=' || (letter == ':' && !is_named_up_to_equals);
    option.split(is_end).next().unwrap_or(option)
}

/// Whether an option only sets up the JVM, and has no room for a password or a path.
pub(crate) fn is_free_of_secrets(option: &str) -> bool {
    let name = name(option);
    let is_size = |value: &str| {
        let number = value.trim_end_matches(['k', 'K', 'm', 'M', 'g', 'G']);
        number.parse::<f64>().is_ok()
    };
    match option[name.len()..].get(1..) {
        _ if !option.starts_with('-') => false,
        None => true,
        Some(value) if name.starts_with("-XX:") => is_size(value),
        Some(_) => {
            let switches = ["-ea", "-da", "-Xverify", "-Xshare", "--illegal-access"];
            MODULE_OPTIONS.contains(&name) || switches.contains(&name)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_of_the_launcher_are_dropped_or_translated() {
        let line = "-server -noverify -mx64m -cp lib -XshowSettings:vm --add-opens a/b=c -Dx=y";
        let words: Vec<_> = line.split(' ').map(String::from).collect();

        assert_eq!(
            for_embedded_jvm(&words),
            ["-Xverify:none", "-Xmx64m", "--add-opens=a/b=c", "-Dx=y"]
        );
    }

    #[test]
    fn only_options_without_free_text_are_free_of_secrets() {
        let plain = [
            "-Xmx1g",
            "--enable-preview",
            "--add-opens=a/b=c",
            "-XX:MaxRAM=2g",
            "-XX:+UseG1GC",
        ];
        let open = [
            "-Dpin=1234",
            "-javaagent:a.jar=key",
            "-XX:OnError=mail me",
            "word",
        ];

        assert!(plain.into_iter().all(is_free_of_secrets));
        assert!(!open.into_iter().any(is_free_of_secrets));
    }
}
