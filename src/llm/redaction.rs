//! Keeps the user's secrets and home folder out of what a model is sent, and of what is stored.

use std::path::Path;

use super::Settings;

/// A shorter value is a placeholder or a switch, and may well occur in a text by chance.
const MIN_SECRET: usize = 8;

/// A variable whose name has one of these parts is taken to hold a secret.
const SECRET_NAMES: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "AUTH"];

/// Texts that must not appear, each with what stands in for it. The longest come first.
#[derive(Clone)]
pub(super) struct Redaction(Vec<(String, &'static str)>);

impl Redaction {
    pub fn new(
        settings: &Settings,
        home: Option<&Path>,
        environment: impl Iterator<Item = (String, String)>,
    ) -> Self {
        let url = &settings.base_url.0;
        let mut hidden = vec![
            (settings.api_key.0.clone(), "[key]"),
            (url.clone(), "[url]"),
        ];
        let query = url.split_once('?').map_or("", |(_, query)| query);
        let values = query.split('&').filter_map(|pair| pair.split_once('='));
        hidden.extend(values.map(|(_, value)| (value.to_owned(), "[secret]")));
        hidden.extend(password_in(url).map(|password| (password.to_owned(), "[secret]")));
        for (name, value) in environment {
            hidden.extend(password_in(&value).map(|password| (password.to_owned(), "[secret]")));
            let name = name.to_uppercase();
            if SECRET_NAMES.iter().any(|part| name.contains(part)) {
                hidden.push((value, "[secret]"));
            }
        }
        hidden.retain(|(text, _)| text.len() >= MIN_SECRET);
        // A folder such as `/root` names nobody, and may just as well be data of the subject's.
        let home = home.filter(|home| home.components().count() > 2);
        if let Some(home) = home.and_then(Path::to_str) {
            let as_in_url = home.replace('\\', "/").replace(' ', "%20");
            let spellings = [home.to_owned(), home.replace('\\', "\\\\"), as_in_url];
            hidden.extend(spellings.map(|spelling| (spelling, "~")));
        }
        hidden.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        Self(hidden)
    }

    pub fn of_this_user(settings: &Settings) -> Self {
        let environment = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Self::new(settings, dirs::home_dir().as_deref(), environment)
    }

    pub fn apply(&self, text: &str) -> String {
        let hide =
            |text: String, (hidden, stand_in): &(String, &str)| text.replace(hidden, stand_in);
        self.0.iter().fold(text.to_owned(), hide)
    }
}

/// The password of an address such as `postgres://user:password@host`.
fn password_in(url: &str) -> Option<&str> {
    let authority = url.split_once("://")?.1.split('/').next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_and_the_home_folder_are_hidden_and_ordinary_values_are_not() {
        let mut settings = Settings::default();
        settings.api_key.0 = "sk-0123456789".into();
        let environment = [
            ("Deploy_Token", "ghp_abcdefgh"),
            ("DATABASE_URL", "postgres://app:opensesame@db/main"),
            ("STAGE", "production"),
            ("USE_AUTH", "true"),
        ];
        let environment = environment.map(|(name, value)| (name.into(), value.into()));
        let home = Path::new("/home/ada l");

        let redaction = Redaction::new(&settings, Some(home), environment.into_iter());

        assert_eq!(
            redaction.apply("sk-0123456789 ghp_abcdefgh opensesame production true /home/ada l/a file:/home/ada%20l/b"),
            "[key] [secret] [secret] production true ~/a file:~/b"
        );
    }
}
