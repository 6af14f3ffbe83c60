use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::cli::options::{GivenInput, RenderOptions, output_path};
use crate::cli::output::{note, table};
use crate::cli::{Output, summary};
use crate::client::Client;
use crate::client::headless::{Stage, failure};
use crate::client::places::own_path;
use crate::client::scratch::ScratchFolder;
use crate::conversation::Options;
use crate::error::IoContext;
use crate::eval::Answers;
use crate::eval::carry::{
    CarryArm, CarryFolder, CarryMiss, CarryRow, CarryScore, Items, Materials, SECOND_PASS, WRITERS,
};
use crate::lookup::query::as_text;
use crate::message::{Message, Part};
use crate::model::Images;
use crate::numbers::thousands;
use crate::settings::Settings;
use crate::{files, mcp, store};

/// Takes the place of the client's system prompt.
const ROLE: &str = "You answer test items about a past coding session, from what is left of it.";
/// Each lookup is one more request, so a reader that runs away is stopped.
const MOST_LOOKUPS_PER_ITEM: usize = 10;

/// Compare ways of carrying a session on, by right answers, lookups and tokens
#[derive(clap::Args)]
#[command(after_help = "Example:
  snap eval carry make              what to ask of the three writers
  snap eval carry make session.jsonl --items items.json --summary summary.md --draft draft.md -o test
  snap eval carry run test --with claude
  snap eval carry score test")]
pub struct Args {
    #[command(subcommand)]
    step: CarryStep,
}

#[derive(clap::Subcommand)]
enum CarryStep {
    /// Check the items and write a folder for each arm; with no FILE, print the writers' instructions
    Make(Box<MakeArgs>),
    /// Have your own client read each arm that has no answers yet; it spends your tokens
    Run(RunArgs),
    /// Look something up as the reader of an arm; the call and its tokens are counted
    Lookup {
        /// The arm's folder
        #[arg(value_name = "DIR/ARM")]
        arm: PathBuf,
        /// The number of the item that it is for
        item: usize,
        #[command(subcommand)]
        call: LookupCall,
        /// Which page of a long result to print
        #[arg(long, value_name = "N", global = true)]
        page: Option<usize>,
    },
    /// Print each arm's results, and the paired difference between snap and each other arm
    Score {
        /// Folders that `snap eval carry make` wrote; their results are pooled
        #[arg(required = true, value_name = "DIR")]
        tests: Vec<PathBuf>,
        /// List each wrong answer
        #[arg(long)]
        misses: bool,
    },
}

#[derive(clap::Args)]
struct MakeArgs {
    /// The transcript
    #[arg(requires_all = ["items", "summary", "draft", "output"])]
    file: Option<PathBuf>,
    /// The items that a model wrote
    #[arg(long, value_name = "FILE", requires = "file")]
    items: Option<PathBuf>,
    /// The summary that a model wrote
    #[arg(long, value_name = "FILE", requires = "file")]
    summary: Option<PathBuf>,
    /// The folder to write
    #[arg(short, long, value_name = "DIR", requires = "file", value_parser = output_path())]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: RenderOptions,
}

#[derive(clap::Args)]
struct RunArgs {
    /// A folder that `snap eval carry make` wrote
    #[arg(value_name = "DIR")]
    test: PathBuf,
    /// The client, which is run on the model that the test was made for
    #[arg(long, value_name = "CLIENT")]
    with: Client,
    /// Only these arms [default: all]
    #[arg(long, value_name = "ARMS", value_delimiter = ',')]
    arms: Vec<CarryArm>,
    /// How long each reader may take
    #[arg(long, value_name = "SECONDS", default_value_t = 1800, alias = "writer-timeout")]
    timeout: u64,
}

#[derive(clap::Subcommand)]
enum LookupCall {
    /// Print turns, such as 41 or 41-45
    Show { turns: String },
    /// Print the lines that match a regular expression
    Grep {
        #[arg(allow_hyphen_values = true)]
        pattern: String,
        /// Take the pattern as plain text
        #[arg(short = 'F')]
        fixed: bool,
        /// Let upper and lower case match each other
        #[arg(short)]
        ignore_case: bool,
        /// Also print this many lines before and after each match
        #[arg(short = 'C', value_name = "LINES", default_value_t = 0)]
        context: usize,
    },
}

pub fn run(args: Args, out: Output) -> anyhow::Result<()> {
    match args.step {
        CarryStep::Make(args) => make(*args, out),
        CarryStep::Run(args) => read_arms(&args, out),
        CarryStep::Score { tests, misses } => score(&tests, misses, out),
        CarryStep::Lookup { arm: path, item, call, page } => {
            let path = dunce::canonicalize(&path).cannot("find", &path)?;
            let arm = CarryArm::ALL.into_iter().find(|arm| path.ends_with(arm.name()));
            let arm = arm.with_context(|| format!("{} is no arm's folder", path.display()))?;
            let test = CarryFolder::open(path.parent().unwrap_or(&path))?;
            let (name, arguments) = match call {
                LookupCall::Show { turns } => ("show", json!({"turns": turns, "page": page})),
                LookupCall::Grep { pattern, fixed, ignore_case, context } => (
                    "grep",
                    json!({"pattern": pattern, "fixed": fixed, "ignore_case": ignore_case,
                           "context": context, "page": page}),
                ),
            };
            let text = look_up(&test, (arm, item), name, &arguments)?;
            out.result(&text, || text.clone())
        }
    }
}

fn make(args: MakeArgs, out: Output) -> anyhow::Result<()> {
    let (Some(file), Some(items), Some(summary), Some(path)) =
        (args.file, args.items, args.summary, args.output)
    else {
        return out.result(&BTreeMap::from(WRITERS), || {
            let texts = WRITERS.map(|(option, text)| format!("\n===== --{option} =====\n{text}"));
            "Give each of three fresh agents the whole session, as `snap show` prints its bundle, \
             and one of these texts. None may see another's work.\n"
                .to_owned()
                + &texts.concat()
        });
    };
    let (items, summary) = (Items::read(&items)?, files::read_text(&summary)?);
    ensure!(!summary.trim().is_empty(), "the summary is empty");
    let (given, options) = (GivenInput::new(Some(&file))?, args.options.resolve()?);
    let whole = store::render(given.input(), &options)?;
    let model = options.settings.model(whole.manifest.model.as_deref());
    let bare = store::render(given.input(), &Options { images: Images::Never, ..options })?;
    summary::warn_if_unknown(&model);
    summary::note_refusals(&whole.manifest, &path.display().to_string());
    let materials = Materials { whole, bare, summary, model };
    let (test, refused) = CarryFolder::create(&path, &items, &materials, own_path()?.as_ref())?;
    refused.iter().for_each(|line| note(&format!("refused {line}")));

    let (count, arms) = (test.key.items.len(), &test.key.arms);
    out.result(&json!({"folder": path, "items": count, "refused": refused, "arms": arms}), || {
        let rows = arms.iter().map(|(arm, context)| {
            let frames = context.files.iter().filter(|name| name.ends_with(".png")).count();
            [arm.name(), frames.to_string(), thousands(context.tokens)]
        });
        let (table, path) = (table(["arm", ">frames", ">~tokens"], rows), path.display());
        format!(
            "{table}\n\n{count} items. Next: snap eval carry run {path} --with CLIENT\n\
             or tell a fresh agent for each arm to follow {path}/ARM/start.txt"
        )
    })
}

/// The same lookups as those of `snap mcp`, in the same pages.
fn look_up(
    test: &CarryFolder,
    asker: (CarryArm, usize),
    name: &str,
    arguments: &Value,
) -> anyhow::Result<String> {
    let model = Settings::load()?.model(test.key.model.as_deref());
    let call = json!({name: arguments});
    Ok(test.look_up(asker, call, &model, |bundle| mcp::look_up(bundle, name, arguments))?)
}

fn read_arms(args: &RunArgs, out: Output) -> anyhow::Result<()> {
    let test = CarryFolder::open(&args.test)?;
    let mut failed = Vec::new();
    for (&arm, context) in &test.key.arms {
        if test.answers_file(arm).exists() || !(args.arms.is_empty() || args.arms.contains(&arm)) {
            continue;
        }
        let (name, tokens) = (arm.name(), thousands(context.tokens));
        note(&format!("Asking {} to read `{name}`: ~{tokens} tokens.", args.with.name()));
        // The full text may not fit in the window, which says nothing about the other arms.
        if let Err(error) = read_arm(&test, arm, &context.files, args) {
            note(&format!("  failed: {error}"));
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "no answers for {}; run this again to retry", failed.join(", "));
    score(std::slice::from_ref(&args.test), false, out)
}

fn read_arm(
    test: &CarryFolder,
    arm: CarryArm,
    names: &[String],
    args: &RunArgs,
) -> anyhow::Result<()> {
    let read = |name: &String| fs::read(test.file(arm, name)).cannot("read", test.file(arm, name));
    let contents = names.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let parts = names.iter().zip(&contents).map(|(name, bytes)| match name.ends_with(".png") {
        true => Part::Frame(bytes),
        false => Part::Text(String::from_utf8_lossy(bytes).into_owned()),
    });
    let mut tools = mcp::lookup_definitions();
    for tool in &mut tools {
        let schema = &mut tool["inputSchema"];
        schema["properties"]["item"] =
            json!({"type": "integer", "description": "The number of the item that this is for."});
        schema["required"].as_array_mut().into_iter().for_each(|it| it.push("item".into()));
    }
    let folder = ScratchFolder::new()?;
    let mut dialogue = args.with.start_writer(&Stage {
        timeout_advice: "",
        role: ROLE,
        model: test.key.model.as_deref(),
        message: Message { parts: parts.collect(), detail: test.key.detail.clone() },
        tools,
        folder: folder.path(),
        timeout: Duration::from_secs(args.timeout),
    })?;
    let (most, mut calls) = (MOST_LOOKUPS_PER_ITEM * test.key.items.len(), 0);
    let mut ask = |prompt: &str, may_look_up: bool| {
        dialogue.ask(prompt, &mut |name, arguments| {
            calls += 1;
            if calls > most {
                return Err(failure(format!("it went on past {most} lookups")));
            }
            if !may_look_up {
                return Ok("There are no lookups now. Answer from what you were given.".into());
            }
            let arguments: Value = serde_json::from_str(&as_text(arguments)).unwrap_or_default();
            let item = as_text(&arguments["item"]).parse().unwrap_or(0);
            let text = look_up(test, (arm, item), &as_text(name), &arguments);
            Ok(text.unwrap_or_else(|mistake| mistake.to_string()))
        })
    };
    let mut answers = Answers::parse(&ask(&test.questions(arm)?, false)?)?;
    test.seal(arm, &answers)?;
    if arm.has_lookups() {
        // A reader may give only what it changed, or say that nothing did.
        answers.0.extend(Answers::parse(&ask(SECOND_PASS, true)?).unwrap_or_default().0);
    }
    Ok(files::replace_json(&test.answers_file(arm), &answers)?)
}

fn score(tests: &[PathBuf], lists_misses: bool, out: Output) -> anyhow::Result<()> {
    let tests = tests.iter().map(|path| CarryFolder::open(path));
    let mut score = CarryScore::of(&tests.collect::<Result<Vec<_>, _>>()?)?;
    ensure!(!score.rows.is_empty(), "no arm has answers yet; see `snap eval carry run --help`");
    if !score.unread.is_empty() {
        note(&format!("note: left out, having no answers.json: {}", score.unread.join(", ")));
    }
    score.misses.retain(|_| lists_misses);
    out.result(&score, || {
        let accuracy = |is_unaided| {
            let headings =
                ["kind", "arm", ">right", ">%", ">95% interval", ">snap leads by", ">95% interval"];
            table(headings, score.rows.iter().map(|row| accuracy_cells(row, is_unaided)))
        };
        let costs = score.rows.iter().map(|row| {
            let counts = [row.context_tokens, row.lookups as u64, row.lookup_tokens];
            let ([kind, arm], [context, lookups, returned]) = (label(row), counts.map(thousands));
            [kind, arm, context, lookups, returned]
        });
        let costs = table(["kind", "arm", ">~context tokens", ">lookups", ">~their tokens"], costs);
        let misses: String = score.misses.iter().map(missed_line).collect();
        let (last, first) = (accuracy(false), accuracy(true));
        format!(
            "Final answers\n{last}\n\nBefore any lookup\n{first}\n\n\
             Summed over the sessions; both kinds share one context\n{costs}\n{misses}"
        )
    })
}

fn label(row: &CarryRow) -> [String; 2] {
    [format!("{:?}", row.kind).to_lowercase(), row.arm.name()]
}

fn accuracy_cells(row: &CarryRow, is_unaided: bool) -> [String; 7] {
    let accuracy = if is_unaided { &row.unaided } else { &row.answers };
    let ([kind, arm], [low, high]) = (label(row), accuracy.interval.map(|it| it * 100.0));
    let lead = accuracy.snap_leads_by.as_ref().map(|lead| {
        let [low, high] = lead.interval.map(|it| it * 100.0);
        (format!("{:+.1}", lead.share * 100.0), format!("{low:+.1} to {high:+.1}"))
    });
    let (lead, around) = lead.unwrap_or_default();
    let (right, share) = (format!("{}/{}", accuracy.right, row.asked), accuracy.share * 100.0);
    [kind, arm, right, format!("{share:.1}"), format!("{low:.1} to {high:.1}"), lead, around]
}

fn missed_line(CarryMiss { folder, item, turn, expected, given }: &CarryMiss) -> String {
    let given = given.as_ref().map_or("no answer".to_owned(), |given| format!("got {given:?}"));
    format!("\n{folder}, item {item} (turn {turn}): expected {expected:?}, {given}")
}
