//! The MCP server: lookups in bundles, loading one, drafts of the handoff, and the eye test.
//!
//! A path is only ever opened as a bundle, so no other file can be read through it. Results are
//! plain content blocks, since clients drop text or images that stand beside structured content.

mod eye;
mod lookups;
mod pages;
mod record;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock, Implementation, ServerCapabilities, ServerConfig};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::client::launch;
use crate::client::places::own_path;
use crate::encoded::base64;
use crate::error::{Error, IoContext, Result};
use crate::eval::Answers;
use crate::lookup::Search;
use crate::lookup::query::{Haystack, Query, as_text};
use crate::message::{Lookup, Part};
use crate::settings::Settings;
use crate::store::Folder;
pub(crate) use lookups::{LOOKUPS, look_up, lookup_definitions};

/// Claude Code and pi turn a tool's image into a smaller JPEG if it has a longer side than this.
const INTACT_PX: u32 = 1932;
const INSTRUCTIONS: &str = "If this session opens with a snap record, or names a snap bundle, that bundle holds \
    the exact text of every earlier turn. Look up an id, number, path or command with show or grep before relying on it.";

/// Serves one client on standard input and output until it leaves. `bundle` is for calls that name none.
pub fn serve(bundle: Option<PathBuf>, is_proxied: bool) -> Result<()> {
    drop(bundle.as_ref().map(Folder::open).transpose()?);
    let failed = |cause: &dyn std::fmt::Display| {
        Error::Client(format!("the MCP connection failed: {cause}"))
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|cause| failed(&cause))?;
    let served = runtime.block_on(async {
        let server = Server { bundle, is_proxied, ..Server::default() };
        let service =
            server.serve(rmcp::transport::stdio()).await.map_err(|cause| failed(&cause))?;
        service.waiting().await.map(drop).map_err(|cause| failed(&cause))
    });
    // A read of standard input cannot be cancelled, and must not be waited for.
    runtime.shutdown_background();
    served
}

#[derive(Default)]
struct Server {
    bundle: Option<PathBuf>,
    is_proxied: bool,
    examiner: Mutex<eye::Examiner>,
}

#[derive(Deserialize, JsonSchema)]
struct BundlePage {
    /// The bundle's folder, as the snap record names it.
    bundle: Option<PathBuf>,
    /// Which page of a long result to return, counted from 1.
    page: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct ShowCall {
    /// One turn, such as "41", a range, such as "41-45", or a subagent's, such as "a2.7".
    #[schemars(with = "String")]
    turns: Value,
    #[serde(flatten)]
    place: BundlePage,
}

#[derive(Deserialize, JsonSchema)]
struct GrepCall {
    /// A regular expression, matched against one line at a time.
    pattern: String,
    /// Take the pattern as plain text.
    #[serde(default)]
    fixed: bool,
    /// Let upper and lower case match each other.
    #[serde(default)]
    ignore_case: bool,
    /// How many lines to give before and after each match.
    #[serde(default)]
    context: usize,
    /// Leave out the subagents' turns, which are written a2.41.
    #[serde(default)]
    no_subagents: bool,
    #[serde(flatten)]
    place: BundlePage,
}

#[derive(Deserialize, JsonSchema)]
struct RecordCall {
    /// Markdown, such as `## Verdicts` and then `- RULED OUT: claim. ["exact words of a result"]`.
    /// Leave it empty to be told every form.
    #[serde(default)]
    draft: String,
}

#[derive(Deserialize, JsonSchema)]
struct EyeTestCall {
    /// Your exact model id.
    model: String,
}

#[derive(Deserialize, JsonSchema)]
struct EyeAnswersCall {
    /// What you read, by question number: {"1": "...", "2": "..."}.
    #[schemars(with = "std::collections::BTreeMap<String, String>")]
    answers: Value,
}

#[tool_router]
impl Server {
    /// Returns the exact text of turns of an earlier session, by the numbers in its snap record.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    fn show(&self, Parameters(ShowCall { turns, place }): Parameters<ShowCall>) -> CallToolResult {
        self.look_up(&place, as_text(&turns).parse().map(Query::Turns))
    }

    /// Searches the exact text of an earlier session. Each matching line comes as turn:role:text.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    fn grep(&self, Parameters(call): Parameters<GrepCall>) -> CallToolResult {
        let GrepCall { pattern, fixed, ignore_case, context, no_subagents, place } = call;
        let search = Search { pattern, fixed, ignore_case, context };
        self.look_up(&place, Ok(Query::Lines { search, in_subagents: !no_subagents }))
    }

    /// Loads a whole bundle: the history as frames, then the handoff. Read every page. It is large,
    /// and not needed if this session already opens with that record.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    fn load(&self, Parameters(place): Parameters<BundlePage>) -> CallToolResult {
        self.in_bundle(&place, |folder| {
            let path = std::path::absolute(folder.path()).cannot("find", folder.path())?;
            if folder.manifest.frames.iter().any(|frame| frame.width.max(frame.height) > INTACT_PX) {
                return Err(Error::Bundle(format!(
                    "clients blur frames over {INTACT_PX} px in a tool's result; use `snap resume`, or render with a smaller --frame"
                )));
            }
            let lookup = Lookup::Command { program: own_path()?.into(), bundle: path };
            blocks(folder.load()?.message(&lookup).parts, place.page)
        })
    }

    /// Keeps what you have ruled out, confirmed or decided, and the user's standing rules, for the
    /// session that follows this one. Quotes are checked, and the reply names any refused line.
    // It changes nothing: the call stays in the transcript, where the next render finds it.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    fn record(&self, Parameters(RecordCall { draft }): Parameters<RecordCall>) -> CallToolResult {
        outcome(record::check(&draft, self.is_proxied).map(|text| vec![ContentBlock::text(text)]))
    }

    /// Starts the eye test, which finds the densest frames that you can read. Only when the user asks for it.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    fn eye_test(
        &self,
        Parameters(EyeTestCall { model }): Parameters<EyeTestCall>,
    ) -> CallToolResult {
        let model = Settings::load().map(|settings| settings.model(Some(&model)));
        outcome(model.and_then(|model| blocks(self.examiner().hand_out(model)?, None)))
    }

    /// Hands in your answers to a page of the eye test. Returns the next page, or what was saved for your model.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    fn eye_test_answer(
        &self,
        Parameters(EyeAnswersCall { answers }): Parameters<EyeAnswersCall>,
    ) -> CallToolResult {
        let answers = Answers::parse(&as_text(&answers));
        outcome(answers.and_then(|answers| blocks(self.examiner().mark(&answers)?, None)))
    }
}

#[tool_handler(router = self.offered())]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("snap", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }
}

impl Server {
    /// Every definition is paid for in each request, so a proxied session gets only those that it uses.
    fn offered(&self) -> ToolRouter<Self> {
        let mut router = Self::tool_router();
        router.map.retain(|name, _| !self.is_proxied || launch::TOOLS.contains(&&**name));
        router
    }

    fn look_up(&self, place: &BundlePage, query: Result<Query>) -> CallToolResult {
        self.in_bundle(place, |folder| {
            blocks(vec![Part::Text(query?.text(Haystack::Bundle(folder.into()))?)], place.page)
        })
    }

    fn in_bundle(
        &self,
        place: &BundlePage,
        work: impl FnOnce(Folder) -> Result<Vec<ContentBlock>>,
    ) -> CallToolResult {
        let path = place.bundle.as_ref().or(self.bundle.as_ref());
        let path = path.ok_or_else(|| {
            Error::Input("pass `bundle`: the folder that the snap record names".into())
        });
        outcome(path.and_then(Folder::open).and_then(work))
    }

    fn examiner(&self) -> std::sync::MutexGuard<'_, eye::Examiner> {
        self.examiner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn blocks(parts: Vec<Part>, page: Option<usize>) -> Result<Vec<ContentBlock>> {
    let block = |part| match part {
        Part::Text(text) => ContentBlock::text(text),
        Part::Frame(png) => ContentBlock::image(base64(png), "image/png"),
    };
    Ok(pages::page(parts, page.unwrap_or(1))?.into_iter().map(block).collect())
}

/// A failure goes to the model, which can correct its call.
fn outcome(result: Result<Vec<ContentBlock>>) -> CallToolResult {
    result.map_or_else(
        |error| CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        CallToolResult::success,
    )
}
