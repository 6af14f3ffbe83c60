//! A sentence in, its words out, in the form that phrases are matched on.
//!
//! Words are compared by a hash of their lower-case spelling, so nothing is copied. Contractions
//! are spelled out, words of emphasis are dropped, and text in backticks or quotation marks is one
//! opaque word: what a speaker only quotes never matches a phrase.

use std::sync::OnceLock;

use foldhash::HashSet;

/// A word's identity.
pub type Key = u32;

/// Punctuation that ends a clause.
pub const BREAK: Key = key(",");
/// A span of code or a quotation.
const QUOTED: Key = key("<quoted>");

/// Words that may stand before the first real word of a clause.
static LEAD_INS: WordSet = WordSet::new(
    "so ok okay alright well ah oh hmm and but also then now please pls plz just again \
     yes yeah yep thanks good great nice cool right hey btw first next lastly finally",
);
/// Words after which a new clause may begin without punctuation.
static JOINTS: WordSet = WordSet::new("and but so because since please");
/// Words that only add force. They may stand anywhere, so they are left out.
static EMPHASIS: WordSet = WordSet::new(
    "definitely definitively clearly certainly really actually obviously evidently simply indeed \
     completely entirely totally perfectly absolutely conclusively safely confidently exactly \
     precisely genuinely basically effectively officially therefore thus strictly btw though tbh \
     imo fyi honestly anyway",
);
/// Words that say nothing about a subject.
static EMPTY: WordSet = WordSet::new(
    "a an the this that these those it its i we you they he she me us my our your their them is \
     are was were be been being am do does did done doing have has had not no nor can cannot could \
     will would should may might must shall let and or but so if then than as at by for from in \
     into of on onto to with without out up off over about after before because since when while \
     where which what who why how whether there here now also just only still again all any both \
     each either neither some more most other same too very really actually yes yeah ok okay well \
     good great thanks please one isn wasn aren weren doesn didn don won hasn haven couldn ll ve \
     re s t m d get got see look looks looking think try trying make made use using need want like \
     go going found find check checking cause caused causes causing root real actual problem issue \
     culprit bug reason rule ruled rules confirmed confirms decided maybe probably likely wrong \
     eliminate eliminates help difference something anything else explains clearly \
     exactly bingo aha settles smoking gun never always",
);

/// FNV-1a over the lower-case bytes.
pub const fn key(word: &str) -> Key {
    let (bytes, mut hash, mut at) = (word.as_bytes(), 0x811c_9dc5_u32, 0);
    while at < bytes.len() {
        hash = (hash ^ bytes[at].to_ascii_lowercase() as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash
}

/// Words separated by spaces, hashed on first use.
pub struct WordSet(&'static str, OnceLock<HashSet<Key>>);

impl WordSet {
    pub const fn new(words: &'static str) -> Self {
        Self(words, OnceLock::new())
    }

    pub fn has(&self, word: Key) -> bool {
        self.1.get_or_init(|| self.0.split(' ').map(key).collect()).contains(&word)
    }
}

/// One word of a sentence.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub key: Key,
    /// Nothing but lead-ins such as "so" or "please" stands before it in its clause.
    pub opens: bool,
    /// It ends in "ing".
    pub gerund: bool,
    /// It ends in "s" or "ed", so it is no imperative.
    pub inflected: bool,
    /// It has a capital letter first, or is code.
    pub name: bool,
}

impl Word {
    pub fn is_lead_in(self) -> bool {
        self.key == BREAK || LEAD_INS.has(self.key)
    }
}

/// Splits a sentence into words and clause breaks.
pub fn split(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::with_capacity(text.len() / 4 + 1);
    let mut push = |key: Key, spelling: &str| {
        let gerund =
            spelling.len() > 4 && spelling.ends_with("ing") && !spelling.ends_with("thing");
        let name = key == QUOTED
            || spelling.len() > 1 && spelling.starts_with(|c: char| c.is_ascii_uppercase());
        let opens = words.last().is_none_or(|last| {
            last.key == BREAK || JOINTS.has(last.key) || (last.opens && LEAD_INS.has(last.key))
        });
        let ends = |ending| spelling.len() > 3 && spelling.ends_with(ending);
        let inflected = ends("s") && !ends("ss") && !ends("us") || ends("ed") && !ends("eed");
        words.push(Word { key, opens, gerund, inflected, name });
    };
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let mut len = first.len_utf8();
        if first.is_alphanumeric() {
            len = word_len(rest);
            let (word, second) = expand(&rest[..len]);
            let word_key = key(word);
            if !EMPHASIS.has(word_key) {
                push(word_key, word);
            }
            second.into_iter().for_each(|second| push(key(second), second));
        } else if let Some(quoted) = quoted_len(rest) {
            len = quoted;
            push(QUOTED, "");
        } else if matches!(first, ',' | ';' | ':' | '(' | ')' | '—' | '–' | '→')
            || rest.starts_with("- ")
        {
            push(BREAK, "");
        }
        rest = &rest[len..];
    }
    words
}

/// The length of the code span or quotation that `text` opens with.
pub fn quoted_len(text: &str) -> Option<usize> {
    /// A mark that is not closed by here is a stray one. The bound keeps a line of them linear.
    const MAX_BYTES: usize = 400;
    let (open, close) = match text.as_bytes().first()? {
        b'`' => (1, '`'),
        b'"' => (1, '"'),
        0xe2 if text.starts_with('“') => ('“'.len_utf8(), '”'),
        _ => return None,
    };
    let inside = text[open..text.floor_char_boundary(MAX_BYTES)].find(close)?;
    Some(open + inside + close.len_utf8())
}

/// A word runs on through the marks inside `don't`, `src/a.rs` and `pre-existing`.
fn word_len(text: &str) -> usize {
    let mut len = 0;
    for (at, c) in text.char_indices() {
        if c.is_alphanumeric() {
            len = at + c.len_utf8();
        } else if at > len || !matches!(c, '\'' | '’' | '.' | '/' | '-' | '_') {
            break;
        }
    }
    len
}

/// Spells a contraction out.
fn expand(word: &str) -> (&str, Option<&'static str>) {
    /// Contractions typed without their apostrophe.
    const BARE: &[(Key, &str, &str)] = &[
        (key("lets"), "let", "us"),
        (key("cant"), "can", "not"),
        (key("cannot"), "can", "not"),
        (key("wont"), "will", "not"),
        (key("its"), "it", "is"),
        (key("thats"), "that", "is"),
        (key("theres"), "there", "is"),
        (key("im"), "i", "am"),
        (key("ive"), "i", "have"),
        (key("youre"), "you", "are"),
    ];
    static NEGATED: WordSet = WordSet::new("dont doesnt didnt isnt wasnt arent shouldnt havent");
    let is = |text: &str, other: &str| text.eq_ignore_ascii_case(other);
    let Some(mark) = word.bytes().position(|byte| byte == b'\'' || byte == 0xe2) else {
        let word_key = key(word);
        return match BARE.iter().find(|bare| bare.0 == word_key) {
            Some(&(_, first, second)) => (first, Some(second)),
            None if word.ends_with("nt") && NEGATED.has(word_key) => {
                (&word[..word.len() - 2], Some("not"))
            }
            None => (word, None),
        };
    };
    let (stem, ending) = (&word[..mark], word[mark..].trim_start_matches(['\'', '’']));
    static PRONOUNS: WordSet = WordSet::new("it that there here what");
    match ending {
        "t" | "T" if is(stem, "can") => ("can", Some("not")),
        "t" | "T" if is(stem, "won") => ("will", Some("not")),
        "t" | "T" => (stem.trim_end_matches(['n', 'N']), Some("not")),
        "s" if is(stem, "let") => (stem, Some("us")),
        "s" if PRONOUNS.has(key(stem)) => (stem, Some("is")),
        "m" => (stem, Some("am")),
        "re" => (stem, Some("are")),
        "ll" => (stem, Some("will")),
        "ve" => (stem, Some("have")),
        "d" => (stem, Some("would")),
        _ => (word, None),
    }
}

/// The stems of the words that carry a subject, with paths and identifiers taken apart.
pub fn stems(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric()).flat_map(humps);
    words.filter(|word| !EMPTY.has(key(word))).map(|word| {
        let stem = ["ing", "ed", "es", "s", "e"].iter().find_map(|end| word.strip_suffix(end));
        stem.filter(|stem| stem.len() >= 3).unwrap_or(word)
    })
}

/// Cuts `camelCase` at its capitals and `45ms` after its digits.
fn humps(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let cut = word.as_bytes().windows(2).position(|pair| {
            (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
                || (pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic())
        });
        let (hump, rest) = word.split_at(cut.map_or(word.len(), |at| at + 1));
        word = rest;
        Some(hump).filter(|hump| !hump.is_empty())
    })
}

/// What a text is about: the set of its stems.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Terms(Vec<Key>);

impl Terms {
    pub fn of(text: &str) -> Self {
        let mut keys: Vec<Key> = stems(text).map(key).collect();
        keys.sort_unstable();
        keys.dedup();
        Self(keys)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, term: Key) -> bool {
        self.0.binary_search(&term).is_ok()
    }

    /// How many terms the two have in common.
    pub fn shared(&self, other: &Self) -> usize {
        self.0.iter().filter(|term| other.has(**term)).count()
    }

    /// Whether `other` holds at least two thirds of these terms, which "cache size" and "pool size"
    /// do not of each other.
    pub fn is_within(&self, other: &Self) -> bool {
        !self.is_empty() && self.shared(other) * 3 >= self.len() * 2
    }

    /// Whether `other` holds at least half of these terms.
    pub fn mostly_in(&self, other: &Self) -> bool {
        !self.is_empty() && self.shared(other) * 2 >= self.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(text: &str) -> Vec<Key> {
        split(text).iter().map(|word| word.key).collect()
    }

    #[test]
    fn contractions_equal_their_long_forms() {
        assert_eq!(
            keys("It’s fine, I can't; DON'T, dont"),
            keys("it is fine, i can not, do not, do not")
        );
    }

    #[test]
    fn a_quotation_is_one_word() {
        assert_eq!(keys("it said \"never push\" and `must`"), keys("it said “x” and `y`"));
    }

    #[test]
    fn identifiers_share_terms_with_prose() {
        assert_eq!(Terms::of("the connection pools"), Terms::of("ConnectionPool connection_pool"));
    }
}
