//! The encoding of a project's sources. It comes from the build or a byte order mark, and is never
//! guessed.

use crate::source::Language;

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::str::FromStr;

use encoding_rs::{EncoderResult, UTF_8, UTF_16BE, UTF_16LE};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) struct Encoding(&'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(UTF_8)
    }
}

/// Takes Java's name for an encoding. A rare encoding that the library lacks is read as UTF-8. That
/// keeps all ASCII text, and `encode` still keeps the other bytes of a file.
impl From<String> for Encoding {
    fn from(name: String) -> Self {
        name.parse().unwrap_or_default()
    }
}

impl FromStr for Encoding {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let label = match name {
            // A JVM without a locale reports this, and UTF-8 includes it.
            "US-ASCII" => "UTF-8",
            "UTF-16" => "UTF-16BE",
            "x-mswin-936" => "GBK",
            other => other.strip_prefix("x-").unwrap_or(other),
        };
        let found = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        found
            .map(Self)
            .ok_or_else(|| format!("{name} is no known encoding, as UTF-8 and windows-1252 are"))
    }
}

impl From<Encoding> for String {
    fn from(encoding: Encoding) -> Self {
        encoding.0.name().into()
    }
}

impl Encoding {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// Kotlin's sources are UTF-8, whatever the build says of Java's.
    pub fn for_file(self, path: &Path) -> Self {
        match Language::of(path) {
            Some(Language::Kotlin | Language::Python) => Self::default(),
            _ => self,
        }
    }

    /// A byte order mark overrides the encoding. Malformed bytes become U+FFFD.
    pub fn decode(self, bytes: &[u8]) -> String {
        self.0.decode(bytes).0.into_owned()
    }

    /// None if any byte is malformed.
    pub fn decode_strictly(self, bytes: &[u8]) -> Option<String> {
        let (text, _, is_malformed) = self.0.decode(bytes);
        (!is_malformed).then(|| text.into_owned())
    }

    /// Encodes a source that replaces the bytes `old`. The byte order mark and the bytes of
    /// unchanged lines are kept. Characters that the encoding lacks become Unicode escapes.
    pub fn encode(self, source: &str, old: &[u8]) -> Vec<u8> {
        let (encoding, mark) = encoding_rs::Encoding::for_bom(old).unwrap_or((self.0, 0));
        let mut bytes = old[..mark].to_vec();
        if encoding == UTF_16LE {
            bytes.extend(source.encode_utf16().flat_map(u16::to_le_bytes));
        } else if encoding == UTF_16BE {
            bytes.extend(source.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            let mut old_lines: HashMap<_, VecDeque<_>> = HashMap::new();
            for line in old[mark..].split_inclusive(|&byte| byte == b'\n') {
                let text = encoding.decode_without_bom_handling(line).0;
                old_lines.entry(text).or_default().push_back(line);
            }
            for line in source.split_inclusive('\n') {
                match old_lines.get_mut(line).and_then(VecDeque::pop_front) {
                    Some(unchanged) => bytes.extend(unchanged),
                    None => append_encoded(encoding, line, &mut bytes),
                }
            }
        }
        bytes
    }
}

fn append_encoded(encoding: &'static encoding_rs::Encoding, mut text: &str, bytes: &mut Vec<u8>) {
    let mut encoder = encoding.new_encoder();
    loop {
        bytes.reserve(4 * text.len() + 16);
        let (result, read) = encoder.encode_from_utf8_to_vec_without_replacement(text, bytes, true);
        text = &text[read..];
        match result {
            EncoderResult::InputEmpty => return,
            EncoderResult::OutputFull => {}
            EncoderResult::Unmappable(letter) => {
                for unit in letter.encode_utf16(&mut [0; 2]) {
                    bytes.extend(format!("\\u{unit:04x}").bytes());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str) -> Encoding {
        name.to_owned().into()
    }

    #[test]
    fn a_source_is_read_in_the_builds_encoding_unless_it_has_a_byte_order_mark() {
        assert_eq!(named("windows-1251").decode(b"\xe4\xe0"), "да");
        assert_eq!(named("windows-31j").decode(b"\x95\x5c"), "表");
        assert_eq!(named("ISO-8859-1").decode(b"\xc3\xa9"), "Ã©");
        assert_eq!(named("ISO-8859-1").decode(b"\xef\xbb\xbf\xc3\xa9"), "é");
        assert_eq!(Encoding::default().decode_strictly(b"caf\xe9"), None);
    }

    #[test]
    fn new_lines_take_the_encoding_and_escape_what_it_lacks() {
        assert_eq!(named("ISO-8859-1").encode("é→", b""), b"\xe9\\u2192");
        assert_eq!(
            Encoding::default().encode("é", b"\xff\xfea\0"),
            b"\xff\xfe\xe9\0"
        );
    }

    #[test]
    fn unchanged_lines_keep_bytes_that_could_not_be_decoded() {
        let (encoding, old) = (Encoding::default(), b"// \xe9\n// \xe8\n");
        let source = encoding.decode(old).replacen('\n', "\nnew\n", 1);

        assert_eq!(encoding.encode(&source, old), b"// \xe9\nnew\n// \xe8\n");
    }
}
