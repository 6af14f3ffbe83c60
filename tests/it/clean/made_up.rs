//! Secrets of every kind, assembled at run time so that no scanner finds one in the repository.

/// In a template, `~` is dropped and `{a40}` is 40 random characters: `a` letters and digits, `l`
/// lower-case letters, `U` capitals and digits, `h` hex, `d` digits, `u` URL-safe and `b` plain
/// base64, `s` letters, digits and signs. `{p4}` is four words, `{k4}` the same with dashes, `{w}` a
/// word, a number and a sign, and `{i}` a UUID. `«»` hold a secret that is not random.
const TEMPLATES: &[&str] = &[
    "sk~-ant-api03-{u93}AA",
    "sk~-proj-{u120}",
    "sk~-{a48}",
    "sk~-or-v1-{h64}",
    "API_KEY=sk~-test-{l40}",
    "gs~k_{a52}",
    "xa~i-{a80}",
    "pp~lx-{a48}",
    "r8~_{a37}",
    "hf~_{a34}",
    "gh~p_{a36}",
    "gh~s_{a36}",
    "github~_pat_{a22}_{a59}",
    "gl~pat-{u20}",
    "AT~ATT3{u180}={U8}",
    "AK~IA{U16}",
    "aws_secret_access_key = {b40}",
    "AWS_SESSION_TOKEN={b300}",
    "AI~za{u35}",
    "ya~29.{u100}",
    "GOC~SPX-{u28}",
    "AccountName=logs;Account~Key={b86}==;EndpointSuffix=core.windows.net",
    "https://logs.blob.core.windows.net/a?sv=2024&si~g={a43}%3D&sp=r",
    "do~p_v1_{h64}",
    "da~pi{h32}",
    "hv~s.{u90}",
    "{a14}.atlas~v1.{a67}",
    "dp~.pt.{a43}",
    "ts~key-auth-{a12}-{a32}",
    "AGE-SECRET~-KEY-1{U58}",
    "np~m_{a36}",
    "//registry.npmjs.org/:_auth~Token={h8}-{h4}-{h4}-{h4}-{h12}",
    "py~pi-AgEIcHlwaS5vcmc{u70}",
    "ruby~gems_{h48}",
    "dckr~_pat_{u27}",
    "sk~_live_{a24}",
    "wh~sec_{a32}",
    "sq0~atp-{u22}",
    "shp~at_{h32}",
    "xo~xb-{d12}-{d13}-{a24}",
    "https://hooks.slack~.com/services/T{U8}/B{U8}/{a24}",
    "https://discord~.com/api/webhooks/{d18}/{u68}",
    "https://api.telegram.org/bot{d10}:A~A{u33}/getMe",
    "S~G.{u22}.{u43}",
    "ke~y-{h32}",
    "S~K{h32}",
    "lin~_api_{a40}",
    "nt~n_{a46}",
    "PM~AK-{h24}-{h34}",
    "gl~sa_{a32}_{h8}",
    "https://{h32}@o1.ingest.sentry.io/2",
    "ey~J{u33}.ey~J{u400}.{u43}",
    "-----BEGIN RSA PRIVATE~ KEY-----\n{b64}\n{b64}\n{b10}==\n-----END RSA PRIVATE~ KEY-----",
    "-----BEGIN OPENSSH PRIVATE~ KEY-----\n{b70}\n{b70}\n{b33}",
    "-----BEGIN PGP PRIVATE~ KEY BLOCK-----\nVersion: 2\n\n{b64}\n={b4}\n-----END PGP PRIVATE~ KEY BLOCK-----",
    "Private~-Lines: 2\n{b64}\n{b44}",
    "https://me:«pw4»@example.com",
    "postgres://app:{a6}@{a6}@db:5432/shop",
    "redis://:{a16}@cache",
    "Server=db;User Id=sa;Pass~word=«Winter2026!»;Encrypt=true",
    "curl -H 'Authorization: Bearer {a32}' api",
    "Authorization: Basic {b26}==",
    "curl -s -u admin:{a9} api",
    "x-api-key: {h32}",
    "Cookie: theme=dark; sid={a32}",
    "mysql -u root -p{a10} shop",
    "sshpass -p '«open sesame»' ssh db",
    "docker login -u me -p {a12}",
    "redis-cli -u redis://app:{a9}@cache -a {a12} ping",
    "deploy --token {h40}",
    "deploy --password=«swordfish»",
    "export DB_PASS~WORD=«correct-horse-battery»",
    "SMTP_PASS='«p@$$ w0rd(»'",
    "JWT_SECRET=«keyboardcat»",
    "SECRET_KEY = 'django-insecure-{a10}(#{a20}'",
    "secret_key_base: {h128}",
    "  pass~word: «swordfish»",
    "spring.datasource.pass~word=«hunter22»",
    "{\"client_secret\": \"{u34}\", \"id\": 1}",
    "const API_KEY: &str = \"{a24}\";",
    "os.environ[\"MAPS_KEY\"] = \"{h32}\"",
    "os.Setenv(\"DEPLOY_TOKEN\", \"{a20}\")",
    "<pass~word>«tr0ub4dor&3»</pass~word>",
    "- name: DB_PASSWORD\n  value: {a12}",
    "client-key-data: {b120}",
    "machine api.example.com login me pass~word «hunter22»",
    "my pass~word is «Hunter2!», please log in",
    "STRIPE_KEY_PROD={a32}",
];

pub struct Secret {
    pub text: String,
    /// The parts that must not survive.
    pub parts: Vec<String>,
}

pub fn all(seed: u8) -> Vec<Secret> {
    fill(TEMPLATES, seed)
}

pub fn fill(templates: &[impl AsRef<str>], seed: u8) -> Vec<Secret> {
    let mut random = blake3::Hasher::new().update(&[seed]).finalize_xof();
    let slot = regex::Regex::new(r"\{([alUhdubspk]\d+|[wi])\}|«(.*?)»").unwrap();
    let mut make = |template: &str| {
        let (template, mut parts) = (template.replace('~', ""), Vec::new());
        let text = slot.replace_all(&template, |slot: &regex::Captures| {
            let part = slot.get(2).map_or_else(
                || value(&mut random, &slot[1][..1], slot[1][1..].parse().unwrap_or(0)),
                |fixed| fixed.as_str().to_owned(),
            );
            parts.push(part.clone());
            part
        });
        // What comes before a Terraform token's prefix is only its id.
        parts.drain(..usize::from(template.contains("atlas")));
        Secret { text: text.into_owned(), parts }
    };
    templates.iter().map(|template| make(template.as_ref())).collect()
}

fn value(random: &mut blake3::OutputReader, class: &str, len: usize) -> String {
    const WORDS: &str = "marble otter lantern pickle walrus violet anchor meadow copper tunnel \
        falcon ginger harbor pebble saddle thunder window river purple monkey";
    let mut bytes = [0; 2];
    if "pkw".contains(class) {
        random.fill(&mut bytes);
    }
    let mut words = WORDS.split(' ').cycle().skip(bytes[0].into());
    match class {
        "p" => words.take(len).collect::<Vec<_>>().join(" "),
        "k" => words.take(len).collect::<Vec<_>>().join("-"),
        "w" => {
            let (word, sign) = (words.next().unwrap(), b"!#$%*@&?"[usize::from(bytes[1] % 8)]);
            format!("{}{}{}{}", word[..1].to_uppercase(), &word[1..], bytes[1], char::from(sign))
        }
        "i" => [8, 4, 4, 4, 12].map(|len| draw(random, "h", len)).join("-"),
        _ => draw(random, class, len),
    }
}

fn draw(random: &mut blake3::OutputReader, class: &str, len: usize) -> String {
    let letters = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let alphabet = match class {
        "a" => letters.to_owned(),
        "l" => letters[..26].to_owned(),
        "U" => letters[26..].to_owned(),
        "d" => letters[26..36].to_owned(),
        "h" => "0123456789abcdef".to_owned(),
        "u" => format!("{letters}-_"),
        "s" => format!("{letters}!@#$%^&*()-_=+"),
        _ => format!("{letters}+/"),
    };
    let mut bytes = vec![0; len];
    random.fill(&mut bytes);
    bytes
        .iter()
        .map(|&byte| char::from(alphabet.as_bytes()[usize::from(byte) % alphabet.len()]))
        .collect()
}
