//! Secrets that give themselves away by their place in a URL, a command or a file.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::Regex;

use super::extent::{argument, behind, line, trim, until};
use super::values::{Look, is_placeholder, look};
use super::words::*;
use super::{GENERIC, Sighting, Sightings, loose, named, shapes};
use crate::slice::offset_in;
use PlaceRule::{Code, Like, Other, Password};

/// How far a pattern looks on each side of its cue, and how far a manifest's data may be.
const COMMAND_BYTES: usize = 400;
const MANIFEST_BYTES: usize = 4096;

/// Where a secret stands, given its cue.
pub enum PlaceRule {
    /// A password, in the last group of a pattern that matches on the cue's line. An empty group
    /// is where an argument begins. The pattern is compiled when its cue is first met.
    Password(&'static str),
    /// The same for any other kind.
    Other(&'static str, &'static str),
    /// As after a name's word of these senses.
    Like(Senses),
    /// It adds what it finds, and may give up with `?`.
    Code(fn(&str, Range<usize>, &mut Sightings) -> Option<()>),
}

/// What the patterns of [`PLACES`] may use, beside `CUE` for the row's cues.
const SHORTHANDS: [(&str, &str); 3] = [
    ("…", r"(?:\\\r?\n|[^\n|;&])*?"),
    ("ARG", r#"(?:\\*"[^"\n]*"|'[^'\n]*'|[^\s|;&>]+) +"#),
    ("PAIR", r#"[ =]*(?:\\*["'][^"'\n:%]*[:%]([^"'\\\n]+)|[^\s:%]*[:%]())"#),
];

/// Exact cues of three bytes or more, and where the secret then stands.
#[rustfmt::skip]
pub const PLACES: &[(&[&str], PlaceRule)] = &[
    (&["://"], Code(url)),
    (&["hooks.slack.com/", "hooks.zapier.com/", "/api/webhooks/"], Other("webhook", r"CUE(?:[a-z]+/)*([A-Z0-9][\w/-]{20,})")),
    (&[":AA"], Other("Telegram token", r"(\d{8,12}CUE[\w-]{30,})")),
    (&["?sig=", "&sig=", "&signature=", "&Signature=", "-Signature=", "?code=", "&code="], Other(GENERIC, r"CUE([\w%+/=~-]{20,})")),
    (&["@tcp("], Password(r"\w:([^\s/]+)CUE")),
    (&[":5432:", "*:*:"], Password(r"CUE[\w*-]+:[\w*-]+:()[^\s:]{4}")),
    (&["sqlplus ", ":thin:"], Password(r"CUE(?:-\w+ )*\w+/(\S+)@")),
    (&["curl "], Password(r#"CUE…(?:-u|--user|--proxy-user)(?:[ "']*([\w-]{20,}):["'\s]|PAIR)"#)),
    (&["http -a ", "https -a ", "lftp -u "], Password(r"CUE[\w.@-]+[:,]()")),
    (&[" -b "], Code(loose::cookies)),
    (&["smbclient ", "smbget ", "rpcclient ", "samba-tool ", "winexe "], Password(r"CUE…(?:-U|--user)PAIR")),
    (&["mysql", "mariadb", "7z ", "7za ", "unrar "], Password(r"CUE… -p()")),
    (&["sshpass "], Password(r"CUE-p ?()")),
    (&["mongo", "cqlsh", "cypher-shell", "rabbitmqadmin", "twine ", "rdesktop", "influx ", "useradd ", "psexec"], Password(r"CUE… -p ()(?:[^\d]|\d+[^\d:.])")),
    (&["docker login", "podman login", "registry login", "oras login", "az login", "oc login", "cf login"], Password(r"CUE… -p ()")),
    (&["sqlcmd", "osql ", "isql ", "bcp ", "zip -", "ipmitool", "mosquitto_"], Password(r"CUE(?:…-)?P ()")),
    (&["ssh-keygen"], Password(r"CUE… -[NP] ()")),
    (&["ldap", "add-generic-password"], Password(r"CUE… -w ()")),
    (&["redis-cli", "valkey-cli"], Password(r"CUE… -a ()")),
    (&["openssl ", "nuget push"], Password(r"CUE…(?:pass:| -[kK] )()")),
    (&["snmpwalk ", "snmpget "], Password(r"CUE…-[cA] ()")),
    (&["rtmp://", "rtmps://"], Other(GENERIC, r"CUE[^\s/]+/\w+/([\w-]{12,})")),
    (&["ConvertTo-SecureString ", "rocommunity ", "snmp-server community "], Password(r"CUE(?:-String )?()")),
    (&["net user ", "ctl add_user ", "ctl change_password ", "wpa_passphrase "], Password(r"CUEARG()")),
    (&["htpasswd -"], Password(r"CUE(?:(?:\w*n\w*b|\w*b\w*n)\w* (?:[-\d]\w* )*|(?:\w+ (?:\d+ )?-)*\w*b\w* (?:[-\d]\w* )*ARG)ARG()")),
    (&["IDENTIFIED ", "identified by '", "identified with "], Password(r"CUE(?:WITH \w+ )?BY ()|(?:identified with \w+|identified) by ()'")),
    (&["chpasswd"], Password(r"echo (?:-\w )?PAIR…\| *(?:sudo )?CUE")),
    (&["sudo -S", "--password-stdin", "--with-token", "--passphrase-fd", "passwd --stdin"], Password(r"(?:echo|printf) (?:-\w |'%s' )?()…\|…CUE")),
    (&["getConnection", "mysqli_connect", "new PDO", "WiFi.begin", ".connect(", "Stripe(", "Bot(", "log in", "Log in", "sign in", "Sign in"], Like(LOGIN)),
    (&["ароль", "ontraseña", "ot de passe", "密码", "パスワード", "비밀번호", "ecovery phrase", "eed phrase"], Like(PASSWORD)),
    (&["ecovery code", "ackup code", "_PAT", " PAT ", "_pat="], Like(CREDENTIAL)),
    (&["secret_id", "SECRET_ID"], Like(KEY)),
    (&["PIN=", "PIN: ", "PIN is ", "pin: "], Password(r#"CUE["']?(\d{4,8})\b"#)),
    (&["kind: Secret", "kind\": \"Secret", "kind\":\"Secret", r#"kind\":\"Secret"#], Code(kubernetes)),
    (&["PRIVATE KEY"], Code(shapes::pem)),
    (&["Private-Lines:"], Code(shapes::putty)),
];

/// Applies this row of [`PLACES`].
pub fn find(row: usize, text: &str, cue: Range<usize>, found: &mut Sightings) -> Option<()> {
    static COMPILED: [OnceLock<Regex>; PLACES.len()] = [const { OnceLock::new() }; PLACES.len()];
    let (kind, pattern) = match PLACES[row].1 {
        Code(rule) => return rule(text, cue, found),
        Like(sense) => return named::find(text, cue, sense, found),
        Password(pattern) => ("password", pattern),
        Other(kind, pattern) => (kind, pattern),
    };
    let before = behind(text, cue.start, COMMAND_BYTES).rsplit('\n').next()?;
    let start = cue.start - before.len();
    let near = &text[start..text.floor_char_boundary(cue.end + COMMAND_BYTES)];
    // Most cues are only a word in a sentence, or a name as in `find -name mysql -print`.
    let may_match = !pattern.starts_with("CUE…") || line(&text[cue.start..]).contains(" -");
    (may_match && !before.ends_with("name ")).then_some(())?;
    let pattern = COMPILED[row].get_or_init(|| {
        let cues: Vec<_> = PLACES[row].0.iter().map(|cue| regex::escape(cue)).collect();
        let cues = format!("(?:{})", cues.join("|"));
        let full = SHORTHANDS.iter().fold(pattern.to_owned(), |all, it| all.replace(it.0, it.1));
        Regex::new(&format!("(?-u){}", full.replace("CUE", &cues))).expect("each is tested")
    });
    let mut matches = pattern.captures_iter(near.as_bytes());
    let group = matches.find(|it| it.get_match().end() > before.len())?.iter().flatten().last()?;
    let rest = text.get(start + group.start()..)?;
    add(text, if group.is_empty() { argument(rest) } else { rest.get(..group.len())? }, kind, found)
}

/// `scheme://user:password@host`, or a token in the user's place.
fn url(text: &str, cue: Range<usize>, found: &mut Sightings) -> Option<()> {
    let rest = line(&text[cue.end..]);
    memchr::memchr(b'@', rest.as_bytes())?;
    let url = until(rest, b" \t\"'`\\<");
    let (user, rest) = url.split_at(url.find([':', '@', '/'])?);
    if ["@", ":@", ":x-oauth-basic@"].iter().any(|end| rest.starts_with(end)) {
        return (look(user) >= Look::Id).then(|| add(text, user, GENERIC, found))?;
    }
    // A password may hold `@` and, against the standard, `/`; after a port, `/` starts the path.
    let rest = rest.strip_prefix(':')?;
    let has_port = until(rest, b"/?,").bytes().all(|byte| byte.is_ascii_digit());
    let first = rest.find('@').filter(|_| !has_port && !user.starts_with('['))?;
    add(text, &rest[..first + until(&rest[first..], b"/?,").rfind('@')?], "password", found)
}

/// Every value under the `data` of a Kubernetes Secret, which may come before its kind.
fn kubernetes(text: &str, cue: Range<usize>, found: &mut Sightings) -> Option<()> {
    (!text[cue.end..].starts_with(char::is_alphabetic)).then_some(())?;
    let ends = ["---", "kind", "apiVersion"];
    let earlier = behind(text, cue.start, MANIFEST_BYTES);
    let earlier = ends.iter().filter_map(|end| earlier.rsplit(end).next()).map(str::len).min()?;
    // Its own `apiVersion` may come straight after its kind.
    let [from, to] = [16, MANIFEST_BYTES].map(|bytes| text.floor_char_boundary(cue.end + bytes));
    let later = ends.iter().filter_map(|end| text[from..to].find(end)).min();
    let manifest = &text[cue.start - earlier..later.map_or(to, |len| from + len)];
    let indent = |line: &str| line.chars().position(char::is_alphabetic);
    for data in words(manifest).filter(|word| matches!(*word, "data" | "Data")).take(16) {
        let (before, rest) = manifest.split_at(offset_in(manifest, data) + data.len());
        let Some(rest) = trim(rest, b"\\\"").strip_prefix(':') else { continue };
        let own = indent(before.rsplit('\n').next()?);
        let is_outside = |line: &&str| indent(line).is_some_and(|it| Some(it) <= own);
        let next = rest.lines().skip(1).find(is_outside);
        let block = &rest[..next.map_or(rest.len(), |it| offset_in(rest, it))];
        let object = trim(rest, b" ").strip_prefix('{').map(|it| until(it, b"}").split(','));
        for entry in object.unwrap_or(block.split('\n')) {
            let value = entry.split_once(": ").or(entry.split_once(':')).map(|it| argument(it.1));
            value.filter(|it| look(it) > Look::Common).and_then(|it| add(text, it, GENERIC, found));
        }
    }
    None
}

/// Adds `value`, a slice of `text`, unless it only shows where one would go.
fn add(text: &str, value: &str, kind: &'static str, found: &mut Sightings) -> Option<()> {
    let is_word = senses(value) & (CUE | GRAMMAR) != 0 && value != "secret" && value != "pw";
    let is_other = is_word || value.starts_with(['-', '[', '/']) && is_wordy(value);
    (!is_other && !is_placeholder(value))
        .then(|| found.push(Sighting::secret_in(text, value, kind)))
}
