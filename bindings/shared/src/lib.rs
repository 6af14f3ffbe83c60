//! The library's calls in a form that any language can take: options and figures as JSON, frames
//! and request bodies as bytes. Nothing here decides anything.

mod options;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once};

use serde::Serialize;
use serde_json::json;
use snapctx::compact;
use snapctx::cost::{self, Counting};
use snapctx::lookup::{self, Search};
pub use snapctx::{Error, Result};
use snapctx::{Folder, Handoff, Input, Lookup};

/// A render has about this many frames to share out; more threads would only take time to start.
const MAX_THREADS: usize = 8;

/// glibc keeps up to twice the largest block that was freed, and hands back the rest. Without one
/// this large, every call would fault its memory in again, which is a fifth of a render's time.
const HEAP_BYTES: usize = 16 << 20;
static KEEP_HEAP: Once = Once::new();

/// A transcript: its path, or its content.
pub enum Source<B> {
    Path(PathBuf),
    Content(B),
}

impl<B: AsRef<[u8]>> Source<B> {
    fn input(&self) -> Input<'_> {
        match self {
            Self::Path(path) => Input::Path(path),
            Self::Content(bytes) => Input::Bytes(bytes.as_ref()),
        }
    }

    /// The bundle that it names, if it names a folder.
    fn folder(&self) -> Result<Option<Folder>> {
        match self {
            Self::Path(path) if path.is_dir() => Folder::open(path).map(Some),
            _ => Ok(None),
        }
    }
}

/// What each way of carrying on costs.
pub fn cost(source: &Source<impl AsRef<[u8]>>, assumptions: &str, options: &str) -> Result<String> {
    let (input, assumptions) = (source.input(), options::parse(assumptions)?);
    let rendered = source.folder()?.map(|folder| folder.manifest);
    let options = options::rendering_as(rendered.as_ref(), options)?;
    with_threads(|| {
        let loaded = snapctx::load(input, options.format)?;
        Ok(to_json(&cost::compare(&loaded, &options, assumptions, Counting::Exact)?))
    })
}

/// Holds a handoff against a history; by default a bundle's own.
pub fn check(source: &Source<impl AsRef<[u8]>>, markdown: Option<String>) -> Result<String> {
    let handoff = match (markdown, source.folder()?) {
        (Some(markdown), _) => Handoff::new(markdown),
        (None, Some(folder)) => folder.handoff()?,
        (None, None) => return Err(Error::Options("give a bundle, or a handoff to check".into())),
    };
    let input = source.input();
    with_threads(|| Ok(to_json(&snapctx::load(input, None)?.check(&handoff))))
}

/// A rendered session.
pub struct Bundle(snapctx::Bundle);

impl Bundle {
    /// Renders in memory, or into the folder `output`.
    pub fn render(
        source: &Source<impl AsRef<[u8]>>,
        output: Option<&Path>,
        options: &str,
    ) -> Result<Self> {
        let (input, options) = (source.input(), options::rendering(options)?);
        let Some(output) = output else {
            return with_threads(|| snapctx::render(input, &options).map(Self));
        };
        with_threads(|| snapctx::render_into(input, output, &options))?;
        Self::open(output)
    }

    pub fn open(path: &Path) -> Result<Self> {
        with_threads(|| snapctx::Bundle::open(path).map(Self))
    }

    pub fn manifest(&self) -> String {
        to_json(&self.0.manifest)
    }

    pub fn frames(&self) -> &[Vec<u8>] {
        &self.0.frames
    }

    pub fn handoff(&self) -> &str {
        &self.0.handoff.markdown
    }

    /// The user message that carries the bundle. `tool` names the caller's lookup tool.
    pub fn message(&self, api: &str, tool: Option<String>) -> Result<String> {
        let (api, lookup) =
            (options::parse(&to_json(&api))?, tool.map_or(Lookup::None, Lookup::Tool));
        with_threads(|| Ok(to_json(&self.0.message(&lookup).to_api(api))))
    }

    pub fn show(&self, turns: &str) -> Result<String> {
        Ok(to_json(&lookup::show(&self.0.turns, turns.parse()?)?))
    }

    pub fn grep(&self, search: &str) -> Result<String> {
        Ok(to_json(&options::parse::<Search>(search)?.run(&self.0.turns)?))
    }
}

/// One conversation's compactor. Calls from several threads take turns.
/// It is boxed because it needs a wider alignment than Python gives its objects.
pub struct Compactor(Box<Mutex<compact::Compactor>>);

impl Compactor {
    pub fn new(compacting: &str, rendering: &str) -> Result<Self> {
        let options = options::compacting(compacting, rendering)?;
        Ok(Self(Box::new(Mutex::new(compact::Compactor::new(options)))))
    }

    /// The body to send, and JSON with the handoff and the figures. They are apart so that a
    /// caller who only sends the body never parses its megabytes.
    pub fn compact(&self, request: &[u8]) -> Result<(Vec<u8>, String)> {
        let request = str::from_utf8(request)
            .map_err(|cause| Error::Input(format!("the request is not UTF-8: {cause}")))?;
        let compactor = &mut *self.locked()?;
        let done = with_threads(|| compactor.compact(request))?;
        let rest = json!({"handoff": done.handoff, "figures": done.figures});
        Ok((done.request.into_bytes(), rest.to_string()))
    }

    pub fn lookup(&self, arguments: &str) -> Result<String> {
        self.locked()?.lookup(arguments)
    }

    /// The definition of the lookup tool.
    pub fn tool(api: &str) -> Result<String> {
        Ok(compact::Compactor::tool(options::parse(&to_json(&api))?).to_string())
    }

    fn locked(&self) -> Result<MutexGuard<'_, compact::Compactor>> {
        self.0.lock().map_err(|_| Error::Input("an earlier call broke this compactor".into()))
    }
}

/// The compactor of an HTTP client, for all its conversations.
pub struct Interceptor(Box<compact::Interceptor>);

impl Interceptor {
    pub fn new(compacting: &str, rendering: &str, conversations: Option<usize>) -> Result<Self> {
        let options = options::compacting(compacting, rendering)?;
        let conversations = conversations.unwrap_or(compact::MAX_CONVERSATIONS);
        Ok(Self(Box::new(compact::Interceptor::new(options, conversations))))
    }

    pub fn takes(method: &str, path: &str, headers: &[String]) -> bool {
        compact::Interceptor::takes(method, path, headers.iter().map(String::as_str))
    }

    pub fn lookup_slip(arguments: &str) -> String {
        compact::Interceptor::lookup_slip(arguments)
    }

    /// The body to send in place of this one, and JSON with the figures and a warning.
    pub fn rewrite(&self, path: &str, body: Vec<u8>) -> (Option<Vec<u8>>, String) {
        match with_threads(|| Ok(self.0.rewrite(path, body))) {
            Ok(mut done) => (done.body.take().map(String::into_bytes), to_json(&done)),
            Err(error) => {
                (None, json!({"figures": null, "warning": error.to_string()}).to_string())
            }
        }
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results are plain data")
}

/// Runs `work` on threads that end with it. rayon's global pool would outlive the call, and after
/// a fork the child would wait for ever on threads that it does not have.
fn with_threads<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    KEEP_HEAP.call_once(|| drop(std::hint::black_box(Vec::<u8>::with_capacity(HEAP_BYTES))));
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build_scoped(|thread| thread.run(), |pool| pool.install(work))
        .map_err(|cause| Error::Input(format!("cannot start threads: {cause}")))?
}
