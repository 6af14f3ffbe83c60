//! The words of names and values, and what the rules know of each.

use std::sync::LazyLock;

/// What a word means, one bit for each list of [`WORDS`].
pub type Senses = u32;
/// The words that are searched for.
pub const CUE: Senses = PASSWORD | PASS | SECRET | CREDENTIAL | TOKEN | KEY | COOKIE | LOGIN;

macro_rules! lists {
    ($($name:ident: $words:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum List { $($name),* }
        $(pub const $name: Senses = 1 << List::$name as u32;)*
        pub const WORDS: &[(Senses, &str)] = &[$(($name, $words)),*];
    };
}

// Words in lower case. Any listed word also marks a value as more likely code or a message.
lists! {
    // The words of a secret's name. `GLUED` ones may also end a longer word: `PGPASSWORD`.
    PASSWORD: "password passwd passphrase passwort passcode mnemonic psk kennwort senha wachtwoord \
        requirepass masterauth sshpass storepass keypass dbpass dbpwd dbpw rootpw bindpw pword pswd",
    PASS: "pass pwd pw userpwd",
    SECRET: "secret",
    CREDENTIAL: "apikey secretkey accesskey privatekey privkey masterkey authkey appkey",
    TOKEN: "token auth authorization bearer credential credentials creds jwt hmac fernet secrets",
    KEY: "key keys tokens passwords salt pepper seed phrase otp totp",
    COOKIE: "cookie cookies",
    LOGIN: "login authenticate",
    GLUED: "password passwd passphrase passwort secret token apikey secretkey accesskey storepass",
    // Before `key`, `token` or `pass`, these leave no doubt.
    KIND: "access account admin aes api app application auth bearer bot client consumer db deploy jwt \
        seed encryption license licence master personal preshared priv private recovery refresh role root \
        secret service shared signing smtp mail subscription unseal user vault webhook write \
        anthropic aws azure discord github gitlab google npm openai sendgrid slack stripe twilio",
    // Near a value that stands out, these are cue enough, as are those of `KIND`.
    ACCESS: "connect connection conn authentication authorized signin unlock decrypt encrypt cipher \
        init ssh ftp sftp imap ldap vpn wifi mysql mysqli postgres redis localhost database username",
    // After the word, these change nothing. An unknown word there asks for a likelier value.
    STAGE: "prod production stage staging dev development test qa uat live local old new current \
        primary secondary backup base data value plain b hex string confirmation phrase",
    // Before the word, these say that it is no secret.
    PUBLIC: "public pub publishable pk page next continuation cache idempotency existing gpg pgp host \
        foreign partition sort object site design lock dedup routing render compiler first second recv color",
    // After the word, or before a value, these say that the value is only about the secret.
    ABOUT: "id ids uuid hash hashed sha digest checksum fingerprint thumbprint commit rev etag name \
        names path file dir url uri endpoint type prefix ref arn label title hint message msg error \
        prompt placeholder description field length len count size policy regex pattern version \
        expiry expires ttl timeout lifetime header stdin algorithm provider method request req trace \
        session kid nonce toolu call color cursor h jti",
    // At the start of a name, these make it an action's or a switch's.
    VERB: "set get reset forgot change update show hide toggle confirm enter check validate verify \
        has is use allow require skip enable disable invalid missing wrong bad min max on handle",
    // The sibling that holds the value, beside the one that holds the name.
    VALUE: "value val default defaultvalue string body",
    TYPE: "str string text char varchar nvarchar bool boolean int integer number bytes buffer any \
        object option optional unknown void raw plaintext cleartext utf ascii base sha md bcrypt \
        scrypt argon pbkdf aes rsa ed ecdsa hs rs oauth uint vec hash seed",
    SCHEME: "bearer basic token bot apikey key ssws splunk",
    HOLDER: "args argv cfg conf config ctx data env environ form import local module opts options os \
        params process props req request secrets self settings state this var vars",
    FILE: "json pem key crt txt yaml yml toml env js ts tsx py rs go md html css png csv log sh",
    // After `NAME=value`, these begin the command.
    PROGRAM: "npm npx pnpm yarn node bun make cargo go python psql pg mysql docker bash sh sudo java \
        mvn bundle rails php ssh sshpass git curl restic terraform kubectl pytest uv",
    GRAMMAR: "a an the is are was were be been being has have had do does not no never must should \
        can cannot will may to for of in on at by from with without as if or and but that this it its \
        you we when only too than then here there please every each after before de la le du der die das und el",
    // Alone, these say that no value is given.
    STAND_IN: "true false yes no on off none null nil undefined unset set value required missing \
        empty todo tbd hidden masked omitted include omit",
    // Among its words, these make a value a placeholder.
    HINT: "your redacted placeholder here replace changeme",
    EVERYDAY: "example sample dummy fake mock foo bar baz my some change me insert valid \
        incorrect correct mandatory secure insecure strong stronger weak weaker short shorter long \
        longer simple complex random unique unsafe safe stolen broken forgotten chosen written given \
        always already again enough either same other ok done fail blank input output result response \
        entry item arg param attr email username pair store manager server database system files \
        compat basic plain temp tmp candidate clean secure sign log lost found denied match \
        generate create read load parse decode encode fetch await async return function lambda \
        auto manual inherit native internal external custom standard tls ssl cert passe clave parola \
        minimum maximum least characters chars",
}

/// What a word means, in any case.
pub fn senses(word: &str) -> Senses {
    static DICTIONARY: LazyLock<foldhash::HashMap<u128, Senses>> = LazyLock::new(|| {
        let mut all = foldhash::HashMap::with_capacity_and_hasher(800, Default::default());
        for (senses, list) in WORDS {
            list.split(' ').for_each(|word| *all.entry(key(word)).or_default() |= senses);
        }
        all
    });
    if word.len() > 16 { 0 } else { DICTIONARY.get(&key(word)).map_or(0, |senses| *senses) }
}

fn key(word: &str) -> u128 {
    word.bytes().fold(0, |key, byte| key << 8 | u128::from(byte | 0x20))
}

/// Whether a word can start after this, which may end in an escape that is spelled out.
pub fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'[' | b';', b'0'..=b'9', b'm'] | [.., b'[' | b';', _, b'0'..=b'9', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// The words of a name or value: `parseURLPath_2` has `parse`, `URL`, `Path` and `2`.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        text = &text[text.bytes().position(|byte| byte.is_ascii_alphanumeric())?..];
        let bytes = &text.as_bytes()[..text.len().min(64)];
        let span = |from: usize, class: fn(&u8) -> bool| {
            from + bytes[from..].iter().take_while(|byte| class(byte)).count()
        };
        let len = match span(0, u8::is_ascii_uppercase) {
            0 if bytes[0].is_ascii_digit() => span(0, u8::is_ascii_digit),
            capitals @ (0 | 1) => span(capitals, u8::is_ascii_lowercase),
            all => all - usize::from(bytes.get(all).is_some_and(u8::is_ascii_lowercase)),
        };
        let word;
        (word, text) = text.split_at(len);
        Some(word)
    })
}

/// Whether it reads as words and small numbers. Random characters change case and class every
/// two or three, or not at all, and cannot be pronounced.
pub fn is_wordy(value: &str) -> bool {
    let (mut count, mut letters, mut odd, mut known, mut is_long) = (0, 0, 0, 0, false);
    for word in words(value) {
        let is_number = word.as_bytes()[0].is_ascii_digit();
        is_long |= word.len() > if is_number { 8 } else { 15 };
        let is_known = word.len() > 1 && senses(word) != 0;
        known += if is_known && word.len() > 3 { word.len() } else { 0 };
        let weight = if is_number { word.len().min(4) } else { word.len() };
        odd += if is_known || is_pronounceable(word) { 0 } else { weight };
        (count, letters) = (count + 1, letters + word.len());
    }
    let room = letters + 2 * value.bytes().filter(|byte| b" _-./:".contains(byte)).count();
    known * 3 >= letters || !is_long && (odd == 0 || (room + 2 >= 4 * count && odd * 5 <= room * 2))
}

pub fn is_pronounceable(word: &str) -> bool {
    let is_vowel = |byte: &u8| matches!(byte | 0x20, b'a' | b'e' | b'i' | b'o' | b'u' | b'y');
    let count = |run: &[u8], of: &[u8]| run.iter().filter(|it| of.contains(&(*it | 0x20))).count();
    // `h` and `s` join any cluster, as in "lengths".
    let is_easy = |cluster: &[u8]| cluster.len() < 4 || cluster.len() - count(cluster, b"hs") < 4;
    let word = word.as_bytes();
    let has_vowel = word.len() > 2 && word.iter().any(is_vowel);
    has_vowel && word.split(is_vowel).all(is_easy) && count(word, b"jqxz") < 2
}
