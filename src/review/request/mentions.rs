//! Finds the phrases of a request that name code, and what each may mean.

use std::collections::BTreeSet;
use std::ops::Range;

use super::names::{Name, NameKind, Names};
use super::words::Word;

/// A spoken name has no more words than this.
const MAX_WORDS: usize = 16;

/// These words count as names only next to a word such as "method".
const FILLER: &str = "a about add all also an and any are at by can check code could cover \
    coverage create do entire everything find fill for from generate get give has have i in inside is it \
    its just junit kotlin java let like make me more most my need new now of on only our out over please plus \
    project regression run search some spend test testing tests than that the them then these this to \
    under unit up use using want we what whole with within would write you ,";
const NEVER_FIRST: &str = "a all an each every test tests the this";
const EXCLUDING: &str = "apart aside avoid avoiding bar besides but dont except exclude excluding ignore \
    ignoring leave leaving minus never no not omit omitting other skip skipping without";
/// These end an exclusion, as in "skip Ledger and test Cart" or "billing, but only Ledger".
const INCLUDING: &str = "cover generate include including just only test";
const SEPARATORS: &str = "and also plus ,";
const CLAUSE_ENDS: &str = "and but do then ,";
const WITHIN: &str = "in inside of from within under";
const KINDS: [(&str, NameKind); 4] = [
    ("class classes file", NameKind::Class),
    ("package packages folder", NameKind::Package),
    ("module modules subproject", NameKind::Module),
    ("method methods function functions", NameKind::Method),
];

pub(super) struct Mention {
    pub phrase: String,
    /// The names that the phrase may refer to. There is at least one.
    pub names: Vec<Name>,
    /// No name matches exactly, so these are the most similar ones.
    pub is_guess: bool,
    pub is_excluded: bool,
    span: Range<usize>,
}

/// Returns the mentions, and the words that were not understood.
pub(super) fn find(words: &[Word], names: &Names) -> (Vec<Mention>, Vec<String>) {
    let (mut mentions, mut ignored) = (Vec::new(), Vec::new());
    let (mut at, mut is_excluded) = (0, false);
    while let Some(word) = words.get(at) {
        let previous = words[..at].last();
        if word.is_in(INCLUDING) && previous.is_some_and(|it| it.is_in(CLAUSE_ENDS)) {
            is_excluded = false;
        }
        let exact = exact(words, at, names);
        let is_guess = exact.is_none();
        let Some((length, meanings)) = exact.or_else(|| guessed(words, at, names)) else {
            is_excluded |= word.is_in(EXCLUDING);
            ignored.extend((!is_grammar(word)).then(|| word.text.clone()));
            at += 1;
            continue;
        };
        let span = at..at + length;
        let texts: Vec<_> = words[span.clone()]
            .iter()
            .map(|it| it.text.as_str())
            .collect();
        let mention = Mention {
            phrase: texts.join(" "),
            names: hinted(words, &span, meanings),
            is_guess,
            is_excluded,
            span,
        };
        add(mention, &mut mentions, words);
        at += length;
    }
    mentions.iter_mut().for_each(Mention::simplify);
    (mentions, ignored)
}

fn kind_of(word: Option<&Word>) -> Option<NameKind> {
    let word = word?;
    KINDS.iter().find(|it| word.is_in(it.0)).map(|it| it.1)
}

fn is_grammar(word: &Word) -> bool {
    [FILLER, EXCLUDING, NEVER_FIRST]
        .iter()
        .any(|it| word.is_in(it))
        || kind_of(Some(word)).is_some()
        || word.folded.is_empty()
}

/// The longest run of words that is a name, or its plural.
fn exact(words: &[Word], at: usize, names: &Names) -> Option<(usize, Vec<Name>)> {
    let (first, next) = (&words[at], words.get(at + 1));
    if first.text.contains('*') && !first.folded.is_empty() {
        return Some((1, vec![names.matching(&first.text)?]));
    }
    let is_pointed_at = kind_of(words[..at].last()).is_some() && !first.is_in(WITHIN)
        || !first.is_in(NEVER_FIRST)
            && kind_of(Some(first)).is_none()
            && (kind_of(next).is_some() || next.is_some_and(|it| it.is_in(WITHIN)));
    let run = words[at..]
        .iter()
        .take(MAX_WORDS)
        .take_while(|it| !it.folded.is_empty());
    (1..=run.count()).rev().find_map(|length| {
        let own = &words[at..at + length];
        let is_spoken_dot =
            |it: &(usize, &Word)| it.1.is_in("dot") && (1..length - 1).contains(&it.0);
        let parts = own.iter().enumerate().filter(|it| !is_spoken_dot(it));
        let key: String = parts.map(|it| it.1.folded.as_str()).collect();
        // Only a name has a capital in the middle of a sentence.
        let is_capital =
            at > 0 && first.text.starts_with(char::is_uppercase) && first.text != "JUnit";
        let is_plain = own.iter().all(is_grammar) && !is_pointed_at && !is_capital;
        let keys = [
            Some(key.as_str()),
            key.strip_suffix('s'),
            key.strip_suffix("es"),
        ];
        let mut found = keys.into_iter().flatten().map(|it| names.called(it));
        Some((length, found.find(|it| !it.is_empty() && !is_plain)?))
    })
}

fn guessed(words: &[Word], at: usize, names: &Names) -> Option<(usize, Vec<Name>)> {
    let run = words[at..].iter().take(3).take_while(|it| !is_grammar(it));
    (1..=run.count()).rev().find_map(|length| {
        let key: String = words[at..at + length]
            .iter()
            .map(|it| it.folded.as_str())
            .collect();
        Some((length, names.resembling(&key))).filter(|it| !it.1.is_empty())
    })
}

/// Narrows the meanings by a word such as "package" next to the phrase, if any is of that kind.
fn hinted(words: &[Word], span: &Range<usize>, mut meanings: Vec<Name>) -> Vec<Name> {
    let mut hints = [words.get(span.end), words[..span.start].last()]
        .into_iter()
        .filter_map(kind_of);
    if let Some(kind) = hints.find(|&kind| meanings.iter().any(|it| it.kind == kind)) {
        meanings.retain(|it| it.kind == kind);
    }
    meanings
}

/// Two mentions with no "and" between them are one, if either lies inside the other.
fn add(mut mention: Mention, mentions: &mut Vec<Mention>, words: &[Word]) {
    let is_linked = |last: &&mut Mention| {
        let between = &words[last.span.end..mention.span.start];
        last.is_excluded == mention.is_excluded && !between.iter().any(|it| it.is_in(SEPARATORS))
    };
    let Some(last) = mentions.last_mut().filter(is_linked) else {
        return mentions.push(mention);
    };
    if last.narrow_to(&mention) {
        last.span.end = mention.span.end;
        // As in "post and refund in Ledger".
        for earlier in mentions
            .iter_mut()
            .filter(|it| it.is_excluded == mention.is_excluded)
        {
            earlier.narrow_to(&mention);
        }
        return;
    }
    if mention.narrow_to(last) {
        mentions.pop();
    }
    mentions.push(mention);
}

impl Mention {
    /// Keeps the meanings that lie inside another mention, if there are any.
    fn narrow_to(&mut self, outer: &Self) -> bool {
        let is_inside = |own: &Name| {
            let mut around = outer.names.iter().filter(|it| !it.is_method());
            around
                .any(|it| own.classes.is_subset(&it.classes) && (it.is_group() || !own.is_group()))
        };
        let has_some = self.names.iter().any(is_inside);
        self.names.retain(|it| !has_some || is_inside(it));
        has_some
    }

    /// Drops the methods if a word also names something else, and merges meanings that select the
    /// same classes.
    fn simplify(&mut self) {
        if self.names.iter().any(|it| !it.is_method()) {
            let mut seen = BTreeSet::new();
            self.names
                .retain(|it| !it.is_method() && seen.insert(it.classes.clone()));
        }
    }
}
