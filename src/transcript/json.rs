//! A lazy view of JSON that has been checked once and is opened one level at a time.
//!
//! Clients change their records from release to release, so nothing here fails: a field that is
//! absent, null or of another type reads as empty. What a reader does not ask for is never decoded.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// One value, as it is spelled in the input. The default is an absent value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// A value that has been parsed before.
    pub fn checked(text: &'a str) -> Self {
        Self(text)
    }

    pub fn raw(self) -> &'a str {
        self.0
    }

    /// Where the value starts in the text that it was read from.
    pub fn offset_in(self, text: &str) -> usize {
        crate::slice::offset_in(text, self.0)
    }

    /// Whether the value is there and is not null.
    pub fn is_some(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }

    /// A whole number, also if it is written `1.0` or `"1"`.
    pub fn integer(self) -> Option<i64> {
        self.0.trim_matches('"').trim_end_matches(".0").parse().ok()
    }

    /// A count of tokens or turns; 0 if there is none. Small enough that sums cannot overflow.
    pub fn count(self) -> u64 {
        self.integer().and_then(|count| u32::try_from(count).ok()).map_or(0, u64::from)
    }

    /// A string with its escapes left in, which is enough to compare kinds and ids.
    pub fn word(self) -> &'a str {
        if self.is_string() { &self.0[1..self.0.len() - 1] } else { "" }
    }

    /// A string's text, or the empty string.
    pub fn str(self) -> Cow<'a, str> {
        self.decode(&mut 0)
    }

    /// A string's text. Each lone surrogate becomes U+FFFD and adds one to `invalid`.
    ///
    /// `serde_json` would refuse such a string, and would hold a second copy of a huge one.
    pub fn decode(self, invalid: &mut u64) -> Cow<'a, str> {
        let mut rest = self.word();
        let mut text = String::new();
        while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
            text.reserve(rest.len());
            text.push_str(&rest[..at]);
            let (character, length) = unescape(&rest[at..]);
            *invalid += u64::from(character.is_none());
            text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
            rest = &rest[at + length..];
        }
        if text.is_empty() {
            return Cow::Borrowed(rest);
        }
        text.push_str(rest);
        Cow::Owned(text)
    }

    pub fn object(self) -> Object<'a> {
        if self.is_object() { self.open() } else { Object::default() }
    }

    pub fn items(self) -> Vec<Json<'a>> {
        if self.is_list() { self.open() } else { Vec::new() }
    }

    /// A list of objects, opened in one pass. `None` if this is anything else.
    pub fn objects(self) -> Option<Vec<Object<'a>>> {
        self.is_list().then(|| serde_json::from_str(self.0).ok())?
    }

    /// One field of an object. To read several, open it with [`Json::object`].
    pub fn get(self, key: &str) -> Json<'a> {
        self.object().get(key)
    }

    pub fn first(self) -> Json<'a> {
        self.items().first().copied().unwrap_or_default()
    }

    fn open<T: Deserialize<'a> + Default>(self) -> T {
        serde_json::from_str(self.0).unwrap_or_default()
    }
}

/// The character that a checked escape stands for, and the escape's length.
fn unescape(escape: &str) -> (Option<char>, usize) {
    let unit =
        |at: usize| u16::from_str_radix(escape.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let plain = match escape.as_bytes()[1] {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\x08',
        b'f' => '\x0c',
        b'u' => {
            let units = [0, 6].into_iter().map_while(unit);
            let character = char::decode_utf16(units).next().and_then(Result::ok);
            return (character, 6 * character.map_or(1, char::len_utf16));
        }
        other => char::from(other),
    };
    (Some(plain), 2)
}

impl<'de> Deserialize<'de> for Json<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(input).map(|raw| Self(raw.get()))
    }
}

/// An object's keys and values, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Object<'a>(Vec<(Json<'a>, Json<'a>)>);

impl<'a> Object<'a> {
    pub fn get(&self, key: &str) -> Json<'a> {
        let field = self.0.iter().find(|(name, _)| name.word() == key);
        field.map_or_else(Json::default, |&(_, value)| value)
    }

    /// The value of the first of these keys that has one.
    pub fn any_of(&self, keys: &[&str]) -> Json<'a> {
        keys.iter().fold(Json::default(), |found, key| found.or(self.get(key)))
    }

    /// Whether the key is there, even as null.
    pub fn has(&self, key: &str) -> bool {
        !self.get(key).0.is_empty()
    }

    pub fn word(&self, key: &str) -> &'a str {
        self.get(key).word()
    }

    /// Changes a field that is there.
    pub fn set(&mut self, key: &str, value: Json<'a>) {
        self.0.iter_mut().filter(|(name, _)| name.word() == key).for_each(|field| field.1 = value);
    }

    /// The `type` field.
    pub fn kind(&self) -> &'a str {
        self.word("type")
    }

    pub fn fields(&self) -> &[(Json<'a>, Json<'a>)] {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Fields { open_body: false }).map(|record| record.top)
    }
}

/// A record of a session file. Most of one is its body, so both are opened in a single pass.
#[derive(Debug, Default)]
pub(crate) struct JsonRecord<'a> {
    pub top: Object<'a>,
    /// Its `message` or `payload`.
    pub body: Object<'a>,
}

const BODY_KEYS: [&str; 2] = ["message", "payload"];

impl<'a> From<Json<'a>> for JsonRecord<'a> {
    fn from(item: Json<'a>) -> Self {
        let top = item.object();
        let body = top.get(BODY_KEYS[0]).or(top.get(BODY_KEYS[1])).object();
        Self { top, body }
    }
}

impl<'de> Deserialize<'de> for JsonRecord<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Fields { open_body: true })
    }
}

/// A record's body, which reads as empty if it is not an object.
struct RecordBody<'a>(Object<'a>);

impl<'de> Deserialize<'de> for RecordBody<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Fields { open_body: false }).map(|record| Self(record.top))
    }
}

struct Fields {
    open_body: bool,
}

impl<'de> Visitor<'de> for Fields {
    type Value = JsonRecord<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut fields, mut body) = (Vec::with_capacity(8), Object::default());
        while let Some(key) = map.next_key::<Json>()? {
            if self.open_body && BODY_KEYS.contains(&key.word()) {
                RecordBody(body) = map.next_value()?;
            } else {
                fields.push((key, map.next_value()?));
            }
        }
        Ok(JsonRecord { top: Object(fields), body })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| JsonRecord::default())
    }

    fn visit_str<E>(self, _: &str) -> Result<Self::Value, E> {
        Ok(JsonRecord::default())
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(JsonRecord::default())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn decodes_what_serde_json_encodes(text in any::<String>(), controls in "[\\x00-\\x1f\"\\\\/]*") {
            let text = text + &controls;
            let escaped: String = text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
            for spelled in [serde_json::to_string(&text).unwrap(), format!("\"{escaped}\"")] {
                prop_assert_eq!(Json::parse(&spelled).unwrap().str(), text.as_str());
            }
        }
    }

    #[test]
    fn lone_surrogates_are_replaced_and_counted() {
        let mut invalid = 0;
        let json = Json::parse(r#""\ud83d\u0041 \ude00\ud83d\ude00\ud83d""#).unwrap();
        assert_eq!(json.decode(&mut invalid), "\u{fffd}A \u{fffd}😀\u{fffd}");
        assert_eq!(invalid, 3);
    }
}
