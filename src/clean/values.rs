//! Tells a value that could be a secret from words, code and placeholders.

/// How much of a value is looked at to tell whether it is a secret. If it is, all of it goes.
pub const JUDGED_BYTES: usize = 128;

/// What stands in for a secret in examples and tests, and the types and constants of code.
const STAND_INS: &str = "a access an any api auth bar bearer bool boolean bytes change changeme \
    client db default dummy empty env example fake false foo here hidden invalid key masked me missing \
    mock my new nil no none not null number old omitted option optional options or pass passwd password placeholder \
    pw pwd refresh replace required sample secret set some str string test text the todo token true \
    undefined unknown unset user username valid value wrong yes";

/// The words of a name or value: `parseURLPath_2` has `parse`, `URL`, `Path` and `2`.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
        let bytes = text.as_bytes();
        let span = |from: usize, class: fn(&u8) -> bool| {
            from + bytes[from..].iter().take_while(|byte| class(byte)).count()
        };
        let len = match span(0, u8::is_ascii_uppercase) {
            0 if bytes.first()?.is_ascii_digit() => span(0, u8::is_ascii_digit),
            capitals @ (0 | 1) => span(capitals, u8::is_ascii_lowercase),
            capitals => {
                capitals - usize::from(bytes.get(capitals).is_some_and(u8::is_ascii_lowercase))
            }
        };
        let word;
        (word, text) = text.split_at(len);
        Some(word)
    })
}

/// Whether a word is in a list of words with spaces between them, in any case.
pub fn is_among(word: &str, list: &str) -> bool {
    let mut list = list.as_bytes().split(|&byte| byte == b' ');
    list.any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether it reads as words and small numbers. Random characters change case and class every
/// two or three, or not at all, and cannot be pronounced.
pub fn is_wordy(value: &str) -> bool {
    let (mut count, mut letters, mut odd) = (0, 0, 0);
    for word in words(value) {
        let is_number = word.as_bytes()[0].is_ascii_digit();
        if word.len() > if is_number { 4 } else { 15 } {
            return false;
        }
        odd += if is_word(word) { 0 } else { word.len() };
        (count, letters) = (count + 1, letters + word.len());
    }
    let room = letters + 2 * value.bytes().filter(|byte| b" _-./:".contains(byte)).count();
    odd == 0 || (room + 2 >= 4 * count && odd * 5 <= room * 2)
}

fn is_word(word: &str) -> bool {
    if word.len() < 3 {
        return is_among(word, "as at by db id in is my no of on or to up");
    }
    let (mut vowels, mut rare, mut consonants) = (0, 0, 0);
    for byte in word.bytes().map(|byte| byte.to_ascii_lowercase()) {
        match byte {
            b'a' | b'e' | b'i' | b'o' | b'u' | b'y' => (vowels, consonants) = (vowels + 1, 0),
            // These join any cluster, as in "lengths".
            b'h' | b's' => {}
            _ if consonants == 3 => return false,
            _ => consonants += 1,
        }
        rare += usize::from(matches!(byte, b'j' | b'q' | b'x' | b'z'));
    }
    vowels > 0 && rare < 2
}

/// Whether the body of a vendor's token is only an example's, or the rest of a name.
pub fn is_made_up(body: &str) -> bool {
    let last = body.rsplit(['-', '_']).next().unwrap_or(body);
    let is_crossed_out = last.len() >= 8 && is_crosses(last);
    let is_name =
        body.contains(['-', '_', '.', '/']) && !body.contains(|c: char| c.is_ascii_digit());
    is_crossed_out || (is_name && is_wordy(body))
}

/// Whether it refers to a secret that is kept elsewhere, or shows where one would go.
pub fn is_placeholder(value: &str) -> bool {
    let is_variable = match value.as_bytes() {
        [b'$', b'{' | b'(', ..] | [b'{', b'{', ..] | [b'%' | b'#', b'(' | b'{', ..] => true,
        // What follows a quote that closed a string, as in `"password=" + password`.
        [b'+' | b',' | b')', ..] | [b' ', b'+', ..] => is_wordy(value),
        [b'$' | b'%', ..] => {
            value.len() <= 3 || is_wordy(value) || is_constant(value[1..].trim_end_matches('%'))
        }
        [b'<', .., b'>'] | [b'{', .., b'}'] | [b'[', .., b']'] => true,
        _ => false,
    };
    let is_template = value.split_once("${").is_some_and(|(_, name)| name.contains('}'));
    let is_masked = ["***", "...", "…", "•••", "[redacted"].iter().any(|mask| value.contains(mask));
    let is_hint = |word: &str| {
        is_among(word, "your redacted placeholder")
            || (word.len() >= 3 && word.len() * 3 >= value.len() && is_crosses(word))
    };
    is_variable
        || is_template
        || is_masked
        || words(value).any(is_hint)
        || !value.contains(char::is_alphanumeric)
}

/// Whether it is spelled like `AWS_KMS_KEY`.
pub fn is_constant(name: &str) -> bool {
    name.contains('_') && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

fn is_crosses(word: &str) -> bool {
    word.bytes().all(|byte| matches!(byte, b'x' | b'X'))
}

/// Whether all of it is words such as `test` and `secret`.
pub fn is_stand_in(value: &str) -> bool {
    value.is_ascii() && words(value).all(|word| is_among(word, STAND_INS))
}

/// Whether it names a file or a page.
pub fn is_location(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
    value.contains("://") || value.get(1..3) == Some(":\\") || (is_path && is_wordy(value))
}

/// Whether, unquoted, it is code: a call, an index, a field, a type, a variable or a number.
pub fn is_code(value: &str) -> bool {
    let value = value.trim_start_matches(['&', '*', '!', '(', '[', '{', '@', ':']);
    let in_path = |c: char| in_identifier(c) || c == '.';
    let (path, rest) = value.split_at(value.find(|c| !in_path(c)).unwrap_or(value.len()));
    let is_about_secrets = || words(path).any(|word| is_among(word, "key token credentials auth"));
    if rest.is_empty() {
        let is_field = path.contains('.') && is_wordy(path);
        let is_flag = path.starts_with("0x") && path.len() <= "0x00000000".len();
        let is_type = path.len() < 12 && path.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_variable = is_about_secrets() && !path.ends_with(char::is_numeric);
        let is_number = path
            .strip_suffix("u32")
            .or(path.strip_suffix("i32"))
            .is_some_and(|n| n.parse::<u32>().is_ok());
        return is_field || is_number || is_flag || is_type || is_variable;
    }
    let signs = ["(", "[", "<", "{", "::", "?.", "!(", "![", "->"];
    let is_name = || !path.contains(char::is_uppercase) || is_wordy(path) || is_about_secrets();
    signs.iter().any(|sign| rest.starts_with(sign))
        && (rest.starts_with("::")
            || rest == "("
            || (path.len() >= 3 && is_name())
            || is_wordy(value))
}

/// Whether it has a word for a secret, or for a place where a program keeps one.
pub fn names_secrets(value: &str) -> bool {
    let names = "key token secret secrets credentials auth env config settings self this args";
    words(value).any(|word| is_among(word, names))
}

/// Whether it has a word for a password.
pub fn names_password(value: &str) -> bool {
    words(value).any(|word| is_among(word, "password passwd pass pwd pw"))
}

/// Whether it is spelled like the type of a field that holds a secret, such as `SecretStr`.
pub fn is_type(value: &str) -> bool {
    let endings = "any bool boolean buffer bytes data field hash input int integer number object \
        option optional ref str string text type unknown varchar";
    value == "Secret" || words(value).last().is_some_and(|word| is_among(word, endings))
}

fn in_identifier(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether these characters would be the same secret wherever they stood.
pub fn is_unique(secret: &str) -> bool {
    let has_digit = secret.contains(|c: char| c.is_ascii_digit());
    let is_mixed = has_digit && secret.contains(|c: char| c.is_ascii_alphabetic());
    let least = if is_mixed { 10 } else { 16 };
    (least..=256).contains(&secret.len())
        && (!is_wordy(secret) || (has_digit && words(secret).count() > 2))
}
