//! Secrets go wherever and however they stand, and what only looks like one stays.

use snapctx::LossKind;
use snapctx::transcript::{Role, Turn};

use super::made_up::{self, Secret};
use super::{cleaned, output};
use crate::support::{self, Sandbox};

/// The ways in which a text turns up in a session.
fn guises(Secret { text, parts }: &Secret) -> Vec<Turn> {
    let lines =
        |line: fn((&str, usize)) -> String| text.lines().zip(9..).map(line).collect::<String>();
    let (start, rest) = parts[0].split_at(2);
    let result = |text: String| Turn::result("Bash", None, false, text);
    vec![
        Turn::new(Role::User, format!("Use this:\n{text}\nand go on.")),
        Turn::call("Bash", [("command", text)]),
        result(text.clone()),
        result(serde_json::json!({ "stdout": format!("ok\n{text}\n") }).to_string()),
        result(text.replace(&parts[0], &format!("{start}\x1b[01;31m\x1b[K{rest}\x1b[m"))),
        result(lines(|(line, number)| format!("{number:6}→{line}\n"))),
        result(lines(|(line, _)| format!("+{line}\r\n"))),
    ]
}

fn leaks(secret: &Secret, text: &str) -> bool {
    let ends = |part: &String| {
        [0, part.len().saturating_sub(8)].map(|at| part[at..].chars().take(8).collect::<String>())
    };
    secret.parts.iter().flat_map(ends).any(|end| text.contains(&end))
}

#[test]
fn every_kind_is_redacted_in_every_guise() {
    let mut leaked = Vec::new();
    for secret in (0..8).flat_map(made_up::all) {
        for turn in guises(&secret) {
            let transcript = cleaned([turn]);
            let text = &transcript.turns[0].text;
            if leaks(&secret, text) || transcript.losses.count(LossKind::Secret) == 0 {
                leaked.push(text.clone());
            }
        }
    }
    assert!(leaked.is_empty(), "{leaked:#?}");
}

#[test]
fn no_secret_reaches_a_bundle_or_what_the_commands_print() {
    let secrets = made_up::all(9);
    let message = |role, secret: &Secret| {
        serde_json::json!({"role": role, "content": secret.text}).to_string()
    };
    let lines =
        secrets.iter().flat_map(|secret| [message("user", secret), message("assistant", secret)]);
    let sandbox = Sandbox::new();
    sandbox.write("chat.jsonl", lines.collect::<Vec<_>>().join("\n"));
    let mut all = sandbox.stdout(&["render", "chat.jsonl", "-o", "b", "--images", "always"]);
    all += &sandbox.stdout(&["show", "b", "--drawn"]);
    all += &sandbox.stdout(&["prompt", "b", "--api", "anthropic"]);
    all += &sandbox.stdout(&["report", "b"]);
    let files = sandbox.files("b").into_iter().filter(|(name, _)| !name.ends_with(".png"));
    all.extend(files.map(|(_, bytes)| String::from_utf8(bytes).unwrap()));
    assert!(all.contains("[redacted: GitHub token]"));
    for secret in &secrets {
        let leaked = secret.parts.iter().find(|part| part.len() >= 8 && all.contains(*part));
        assert_eq!(leaked, None, "{}", secret.text);
    }
}

#[test]
fn options_file_names_and_errors_hold_no_secret_either() {
    let token = format!("ghp_{}", &blake3::hash(b"token").to_hex()[..36]);
    let sandbox = Sandbox::new();
    let file = format!("{token}.jsonl");
    sandbox.write(&file, crate::chat::Chat::new(&token).user("rotate it").jsonl());
    let wishes = ["--goal", "--done", "--pin", "--focus"].map(|flag| [flag, &token]).concat();
    let mut all = sandbox.stdout(&[&["render", &file], &wishes[..]].concat());
    let bundle = "[redacted: GitHub token].snap";
    all += &sandbox.stdout(&["prompt", bundle]);
    all += &sandbox.stdout(&["report", bundle]);
    all.extend(sandbox.files(bundle).into_values().map(|bytes| String::from_utf8(bytes).unwrap()));
    sandbox.write("other.jsonl", crate::chat::Chat::new("other").user("hello").jsonl());
    all += &sandbox.failure(&["render", "other.jsonl", "-o", bundle]);
    assert!(!all.contains(&token[4..]));
}

#[test]
fn only_the_secret_goes_and_it_is_counted() {
    let transcript = cleaned([Turn::new(
        Role::User,
        "try https://me:pw@example.com/a, then DB_PASS=\"a b c d\" make",
    )]);
    let expected = "try https://me:[redacted: password]@example.com/a, then DB_PASS=\"[redacted: password]\" make";
    assert_eq!(transcript.turns[0].text, expected);
    assert_eq!(transcript.losses.count(LossKind::Secret), 2);
}

#[test]
fn a_weak_password_goes_where_its_place_gives_it_away() {
    let lines = r#"the password is «hunter2»
The password is «swordfish».
my password is "«correct horse battery»"
The root password for the staging db is: «Tr0ub4dor&3»
the password was «Winter2024!»
PASSWORD=«plainword»
DB_PASSWORD=«admin»
DB_PASSWORD=«Summer.Time»
POSTGRES_PASSWORD: «Sword»
API_TOKEN=«abc123»
API_KEY=«12345678»
export API_KEY=«plainword» && make
STRIPE_KEY="«two words»"
docker run -e GITHUB_TOKEN=«test» image
{"env": {"API_KEY": "«plainword»"}}
  API_KEY: «12345678»
DB_PASS=«word»
PASS=«word»
PASSWORD=«my.secret»
ENV API_KEY «plainword»
config.yml:12:  password: «Sword_fish»
PASSWORD=«secret»
MYSQL_PWD=«pw»
DB_PASSWORD=«MY_DOG_REX»
POSTGRES_PASSWORD: «password»
  password: «Swordfish»
password = «BlueHorse»
password: «secret»
machine example.com login ada password «swordfish»
machine example.com password «swordfish» login ada
default login ada password «swordfish»
default login ada password "«café»"
htpasswd -b .htpasswd ada «swordfish»
htpasswd -c -B -C 10 -b "my file" ada '«open sesame»' && ls
htpasswd -nbB ada «swordfish» > users
smbclient //host/share -U ada%«swordfish» -c ls
smbclient -U 'WORK\ada%«open sesame»' //host/share
rpcclient --user=WORK\ada%«b» host
user=ada password=«swordfish» dbname=shop
requirepass «swordfish»
mysql --password=«abc»
cd db && /usr/bin/mysql -u root -p«1234» shop
sshpass -p «1234» ssh host
docker login -u me -p «123456»
mongodump -u ada -p «abc»
sqlcmd -U sa -P «Hunter2!»
ldapsearch -x -w «hunter2»
7z a -p«hunter2» a.7z
openssl enc -pass pass:«hunter2»
keytool -list -storepass «hunter2»
echo 'ada:«hunter2»' | sudo chpasswd
echo «hunter2» | sudo -S ls
CREATE USER ada WITH PASSWORD '«swordfish»';
CREATE USER ada IDENTIFIED BY '«swordfish»';
Пароль: «hunter2»
Passwort: «hunter2»
密码是 «hunter2»"#;
    for line in lines.lines() {
        let [before, password, after] = line.split(['«', '»']).collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let kind =
            if before.contains("TOKEN") || before.contains("KEY") { "secret" } else { "password" };
        let expected = format!("{before}[redacted: {kind}]{after}");
        assert_eq!(output(&format!("{before}{password}{after}")), expected);
    }
}

#[test]
fn a_netrc_entry_over_several_lines_loses_its_password_in_every_guise() {
    let text = "machine example.com\n  login ada\n  password swordfish".to_owned();
    for turn in guises(&Secret { text, parts: vec!["swordfish".into()] }) {
        let text = cleaned([turn]).turns.remove(0).text;
        assert!(text.contains("password [redacted: password]") && text.contains("ada"), "{text}");
    }
}

#[test]
fn the_name_of_an_argument_is_context() {
    let args = [
        ("user", "ada lovelace"),
        ("login.password", "open sesame"),
        ("args[0]", "--password"),
        ("args[1]", "swordfish"),
        ("env[0].name", "DB_PASSWORD"),
        ("env[0].value", "letmein"),
        ("pattern", "password"),
    ];
    let call = cleaned([Turn::call("login", args)]).turns.remove(0);
    let values: Vec<_> = call.args().map(|(_, value)| value).collect();
    let gone = "[redacted: password]";
    assert_eq!(values, ["ada lovelace", gone, "--password", gone, "DB_PASSWORD", gone, "password"]);
}

#[test]
fn a_secret_seen_once_goes_everywhere() {
    let value = &blake3::hash(b"deploy").to_hex()[..32];
    let turns = [format!("it printed {value}"), format!("DEPLOY_TOKEN={value}")];
    let transcript = cleaned(turns.map(|text| Turn::new(Role::Result, text)));
    assert_eq!(transcript.turns[0].text, "it printed [redacted: secret]");
}

#[test]
fn titles_and_paths_are_cleaned_too() {
    let token = made_up::all(1).remove(0).text;
    let mut transcript = cleaned([Turn::result("Write", None, false, "ok")]);
    transcript.session.title = Some(format!("\x1b[1muse {token}"));
    transcript.turns[0].tool.as_mut().unwrap().changed.push(format!("keys/{token}"));
    snapctx::clean::transcript(&mut transcript);
    assert_eq!(transcript.session.title.unwrap(), "use [redacted: Anthropic key]");
    assert_eq!(transcript.turns[0].changed(), ["keys/[redacted: Anthropic key]"]);
}

#[test]
fn hashes_code_and_placeholders_stay() {
    let harmless = r#"commit 9fceb02d0ae598e95dc970b74767f19372d61af8
9fceb02 Rotate the token: 3e1f0aa follows
request_id: 3f2b8c1e-7d4a-4e9b-a6c5-0d1e2f3a4b5c
"key": "3f2b8c1e-7d4a-4e9b-a6c5-0d1e2f3a4b5c"
checksum = "5a15f179cd60c4584b8a8c596927aadc462e27f2ca70c04e0071964a73ba7a75"
"integrity": "sha512-v2kDEe57lecTulaDIuNTPy3Ry4gLGJ6Z1O3vE1krgXZNrsQ+LFTGHVxVjcXPs17LhbZVGedAJv8XZ1tvj5FvSg=="
golang.org/x/oauth2 v0.21.0 h1:tsimM75w1tF/uws5rbeHzjWxEqMdjOgD8YSk5fDy3Fs=
"js-tokens": "^4.0.0", "next-auth": "5.0.0-beta.25", "jsonwebtoken": "9.0.2"
cache key: 9fceb02d0ae598e95dc970b74767f19372d61af8
token = getToken()
pwd = os.getcwd()
let secret = vec![0u8; 32];
let key_pair = Ed25519KeyPair::generate();
const STATUS_WRONG_PASSWORD: NTSTATUS = 0xC000006A;
const url = `postgres://${user}:${pw}@db`
password = request.form["password"]
password: string;
  password: hashedPassword,
  password: Optional[str] = None
connect(user=user, password=db_password)
Token: auth.BearerToken,
const apiKey = process.env.OPENAI_API_KEY;
const tokenVariable = "GITHUB_TOKEN"
secret: ${{ secrets.DEPLOY_KEY }}
API_KEY=your-api-key-here
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
export GITHUB_TOKEN=$(gh auth token)
DB_PASSWORD=$DB_PASSWORD
API_KEY=<key> API_TOKEN=<api token> SECRET_KEY=your_key_here AUTH_TOKEN=token-goes-here
API_KEY=OPENAI_API_KEY TOKEN=`cat file` API_KEY= make
API_KEY=getKey() SECRET=process.env.SECRET SSH_KEY=~/.ssh/deploy
dict(API_KEY=api_key, TOKEN=token)
line.startsWith("API_KEY=") || grep "TOKEN=" .env | cut -d"=" -f2
USE_AUTH=basic SORT_KEY=name MAX_TOKEN=4096 API_TOKEN=false KEY=value PASS=12 FAIL=0
const THEME_KEY = "theme", ACCESS_TOKEN = "access_token", BAD_TOKEN = "Try again";
export ANTHROPIC_API_KEY=sk-ant-...
API_KEY: string
const ERROR_WRONG_PASSWORD: WIN32_ERROR = 1323u32;
TLS_KEY=server.pem
src/user.ts:12:  password: string;
API_KEY = None
  password: String
  password: SecretStr
  password: Required
The default login and password are in the manual, as is the login page password field.
htpasswd -c .htpasswd ada && htpasswd -D .htpasswd bob
htpasswd -b .htpasswd ada $PASSWORD
smbclient -U ada%$PASSWORD && psql -U ada%b && smbclient -U ada //host/100%
password: <your password>
"password": "Enter your password"
Password: ********
Authorization: Bearer $TOKEN
postgres://user:password@localhost:5432/db
https://registry.npmjs.org:443/@types/node
git@github.com:owner/repo.git ssh://git@host:22/repo
PWD=/home/dev/shop
max_tokens: 4096, token_count=12345678
--- PASS: TestTokenRefresh2 (0.00s)
The password is stored in the keychain, and the token is refreshed.
The password is incorrect.
If the password is missing, or the password for this account was expired, ask again.
error: password is required
密码是必填项
cargo test login -p auth && find / -name mysql -print && cd mongo && install -p a b
docker run --name mongo -p 27017:27017 mongo
DB_PASSWORD=settings.db_password
DB_PASSWORD: Database password for the shop
The --username and --password options are gone.
pip install sk-learn-is-not-the-right-package-name task-9fceb02d0ae598e95dc970b7
hf_hub_download_with_retries_and_backoff npm_config_cache
if key.starts_with("-----BEGIN PRIVATE KEY-----") && key.ends_with("-----END PRIVATE KEY-----")
docker run -u 1000:1000 -p 3306:3306 mysql && mkdir -p build/out
src/auth/token.rs:123:fn parse_v2() {"#;
    for line in harmless.lines() {
        assert_eq!(output(line), line);
    }
}

/// The corpus was redacted before it was published, so each of these is false or a test's dummy.
/// With `--nocapture` this lists them.
#[test]
#[ignore = "needs SNAP_CORPUS"]
fn little_is_redacted_in_the_corpus() {
    let corpus = support::corpus();
    let mut count = 0;
    for (name, transcript) in crate::fold::read_all(&corpus) {
        let after = cleaned(transcript.turns.clone());
        for (before, after) in transcript.turns.iter().zip(&after.turns) {
            for (before, after) in before.text.lines().zip(after.text.lines()) {
                if let Some(at) = after.find("[redacted: ") {
                    let from = before.floor_char_boundary(at.saturating_sub(40));
                    println!("{name}: {:.110}", &before[from..]);
                }
            }
        }
        count += after.losses.count(LossKind::Secret);
    }
    println!("{count} redactions");
    assert!(count <= 20);
}
