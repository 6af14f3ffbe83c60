//! What gives a secret away, as tables; vendors' prefixes are in `tokens`. To teach the cleaner
//! a name or a command, add a word or a row here, and a line to `tests/it/clean/*.txt`.

use super::named::like;
use super::places::Rule::{self, Code, Other, Password};
use super::values::Look::{self, Chosen, Common, Id, Never, Odd, Random, Word};
use super::{GENERIC, places, private_keys};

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
    PASS: "pass pwd pw",
    SECRET: "secret",
    CREDENTIAL: "apikey secretkey accesskey privatekey privkey masterkey authkey appkey",
    TOKEN: "token auth authorization bearer credential credentials creds jwt hmac fernet secrets",
    KEY: "key keys tokens passwords salt pepper seed phrase otp totp",
    COOKIE: "cookie cookies",
    LOGIN: "login authenticate",
    GLUED: "password passwd passphrase passwort secret token apikey secretkey accesskey",
    // Before `key`, `token` or `pass`, these leave no doubt.
    KIND: "access account admin aes api app application auth bearer bot client consumer db deploy jwt \
        seed encryption license licence master personal preshared priv private recovery refresh role root \
        secret service shared signing smtp mail subscription unseal user vault webhook write \
        anthropic aws azure discord github gitlab google npm openai sendgrid slack stripe twilio",
    // After the word, these change nothing. An unknown word there asks for a likelier value.
    STAGE: "prod production stage staging dev development test qa uat live local old new current \
        primary secondary backup base data value plain b hex string confirmation phrase",
    // Before the word, these say that it is no secret.
    PUBLIC: "public pub publishable pk page next continuation cache idempotency existing gpg pgp host \
        foreign partition sort object site design lock dedup routing render compiler first second recv",
    // After the word, or before a value, these say that the value is only about the secret.
    ABOUT: "id ids uuid hash hashed sha digest checksum fingerprint thumbprint commit rev etag name \
        names path file dir url uri endpoint type prefix ref arn label title hint message msg error \
        prompt placeholder description field length len count size policy regex pattern version \
        expiry expires ttl timeout lifetime header stdin algorithm provider method request req trace \
        session kid nonce toolu call color",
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

/// Everyday words that are given as passwords all the same.
pub const WEAK: [&str; 3] = ["secret", "admin", "root"];

/// What can join a name to its value. The first that fits counts.
#[rustfmt::skip]
pub const SIGNS: [&str; 22] = ["===", "!==", "==", "!=", "||", "??", "or ", "=>", ":=", ":-", "<-",
    "::", "=", ":", "：", "是", "为", "は", "|", ",", "(", ">"];

/// What a name says about its value.
#[derive(Clone, Copy)]
#[rustfmt::skip]
pub enum Class { Password, Secret, Credential, Pass, Token, Key, Login }

/// How a value is given to a name.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[rustfmt::skip]
pub enum Form { Variable, Constant, Quoted, Line, Code, Prose, Near }

/// The least that a value must look like to be redacted, by its name and by how it is given.
///
/// Variable is `NAME=x`; Constant `NAME: x` or `--name x`; Quoted `name: "x"` or `name=x`; Line
/// `name: x` alone in its line; Code any other sign; Prose a space; Near a few words further on.
pub fn least(class: Class, form: Form) -> Look {
    #[rustfmt::skip]
    let row = match class {
        //                   Variable Constant Quoted Line    Code    Prose   Near
        Class::Password =>   [Common, Word,   Word,   Word,   Chosen, Chosen, Odd],    // db_pass
        Class::Secret =>     [Common, Word,   Word,   Chosen, Id,     Id,     Odd],    // secretKey
        Class::Credential => [Common, Word,   Chosen, Chosen, Id,     Id,     Odd],    // api_key
        Class::Pass =>       [Word,   Chosen, Chosen, Chosen, Chosen, Odd,    Never],  // setPassword
        Class::Token =>      [Chosen, Id,     Id,     Id,     Id,     Odd,    Odd],    // endToken
        Class::Key =>        [Id,     Odd,    Random, Random, Random, Random, Never],  // map_key
        Class::Login =>      [Never,  Never,  Never,  Never,  Odd,    Odd,    Odd],    // login
    };
    row[form as usize]
}

/// What the patterns of [`PLACES`] may use, beside `CUE` for the row's cues.
pub const SHORTHANDS: [(&str, &str); 3] = [
    ("…", r"(?:\\\r?\n|[^\n|;&])*?"),
    ("ARG", r#"(?:\\*"[^"\n]*"|'[^'\n]*'|[^\s|;&>]+) +"#),
    ("PAIR", r#"[ =]*(?:\\*["'][^"'\n:%]*[:%]([^"'\\\n]+)|[^\s:%]*[:%]())"#),
];

/// Exact cues of three bytes or more, and where the secret then stands.
#[rustfmt::skip]
pub const PLACES: &[(&[&str], Rule)] = &[
    (&["://"], Code(places::url)),
    (&["hooks.slack.com/", "hooks.zapier.com/", "/api/webhooks/"], Other("webhook", r"CUE(?:[a-z]+/)*([A-Z0-9][\w/-]{20,})")),
    (&[":AA"], Other("Telegram token", r"(\d{8,12}CUE[\w-]{30,})")),
    (&["?sig=", "&sig=", "&signature=", "&Signature=", "-Signature=", "?code=", "&code="], Other(GENERIC, r"CUE([\w%+/=~-]{20,})")),
    (&["@tcp("], Password(r"\w:([^\s/]+)CUE")),
    (&[":5432:", "*:*:"], Password(r"CUE[\w*-]+:[\w*-]+:()[^\s:]{4}")),
    (&["sqlplus ", ":thin:"], Password(r"CUE(?:-\w+ )*\w+/(\S+)@")),
    (&["curl "], Password(r#"CUE…(?:-u|--user|--proxy-user)(?:[ "']*([\w-]{20,}):["'\s]|PAIR)"#)),
    (&[" -b "], Code(places::cookies)),
    (&["smbclient ", "smbget ", "rpcclient ", "samba-tool ", "winexe "], Password(r"CUE…(?:-U|--user)PAIR")),
    (&["mysql", "mariadb", "7z ", "7za ", "unrar "], Password(r"CUE… -p()")),
    (&["sshpass "], Password(r"CUE-p ?()")),
    (&["mongo", "cqlsh", "cypher-shell", "rabbitmqadmin"], Password(r"CUE… -p ()(?:[^\d]|\d+[^\d:.])")),
    (&["docker login", "podman login", "registry login", "oras login", "az login", "oc login", "cf login"], Password(r"CUE… -p ()")),
    (&["sqlcmd", "bcp ", "zip -", "ipmitool", "mosquitto_"], Password(r"CUE(?:…-)?P ()")),
    (&["ssh-keygen"], Password(r"CUE… -[NP] ()")),
    (&["ldap", "add-generic-password"], Password(r"CUE… -w ()")),
    (&["redis-cli", "valkey-cli"], Password(r"CUE… -a ()")),
    (&["openssl "], Password(r"CUE…(?:pass:|-[kK] )()")),
    (&["ConvertTo-SecureString ", "rocommunity ", "snmp-server community "], Password(r"CUE(?:-String )?()")),
    (&["net user ", "ctl add_user ", "ctl change_password ", "wpa_passphrase "], Password(r"CUEARG()")),
    (&["htpasswd -"], Password(r"CUE(?:(?:\w*n\w*b|\w*b\w*n)\w* (?:[-\d]\w* )*|(?:\w+ (?:\d+ )?-)*\w*b\w* (?:[-\d]\w* )*ARG)ARG()")),
    (&["IDENTIFIED ", "identified by '", "identified with "], Password(r"CUE(?:WITH \w+ )?BY ()|(?:identified with \w+|identified) by ()'")),
    (&["chpasswd"], Password(r"echo (?:-\w )?PAIR…\| *(?:sudo )?CUE")),
    (&["sudo -S", "--password-stdin", "--with-token", "--passphrase-fd", "passwd --stdin"], Password(r"(?:echo|printf) (?:-\w |'%s' )?()…\|…CUE")),
    (&["getConnection", "mysqli_connect", "new PDO", "WiFi.begin", "log in", "sign in"], Code(like::<LOGIN>)),
    (&["ароль", "ontraseña", "ot de passe", "密码", "パスワード", "비밀번호"], Code(like::<PASSWORD>)),
    (&["ecovery phrase", "eed phrase"], Code(like::<PASSWORD>)),
    (&["ecovery code", "ackup code", "_PAT", "_pat="], Code(like::<CREDENTIAL>)),
    (&["PIN=", "PIN: ", "PIN is ", "pin: "], Password(r#"CUE["']?(\d{4,8})\b"#)),
    (&["kind: Secret", "kind\": \"Secret\""], Code(places::kubernetes)),
    (&["PRIVATE KEY"], Code(private_keys::pem)),
    (&["Private-Lines:"], Code(private_keys::putty)),
];
