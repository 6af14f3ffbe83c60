//! `snapctx.node`: the shared calls as promises, worked off the event loop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use napi::bindgen_prelude::{AsyncTask, Buffer, Either, ToNapiValue, TypeName};
use napi::{Env, Error, Result, Task};
use napi_derive::napi;
use snapctx_bindings::{self as shared, Source};

/// Work for one of Node's own worker threads.
pub struct Job<T>(Option<Box<dyn FnOnce() -> shared::Result<T> + Send>>);

type Promised<T> = AsyncTask<Job<T>>;

impl<T: ToNapiValue + TypeName + Send + 'static> Task for Job<T> {
    type Output = T;
    type JsValue = T;

    fn compute(&mut self) -> Result<T> {
        let work = self.0.take().ok_or_else(|| failure("the job has already run"))?;
        // A panic that reached Node would end the host's process.
        let done = catch_unwind(AssertUnwindSafe(work));
        done.map_err(|_| failure("snapctx failed internally"))?.map_err(failure)
    }

    fn resolve(&mut self, _: Env, output: T) -> Result<T> {
        Ok(output)
    }
}

fn promise<T: ToNapiValue + TypeName + Send + 'static>(
    work: impl FnOnce() -> shared::Result<T> + Send + 'static,
) -> Promised<T> {
    AsyncTask::new(Job(Some(Box::new(work))))
}

fn failure(cause: impl ToString) -> Error {
    Error::from_reason(cause.to_string())
}

/// Content is copied, since JavaScript may change a buffer while another thread reads it.
fn source(given: Either<String, &[u8]>) -> Source<Vec<u8>> {
    match given {
        Either::A(path) => Source::Path(path.into()),
        Either::B(content) => Source::Content(content.to_vec()),
    }
}

#[napi]
pub fn cost(
    given: Either<String, &[u8]>,
    assumptions: String,
    options: String,
) -> Promised<String> {
    let source = source(given);
    promise(move || shared::cost(&source, &assumptions, &options))
}

#[napi]
pub fn check(given: Either<String, &[u8]>, handoff: Option<String>) -> Promised<String> {
    let source = source(given);
    promise(move || shared::check(&source, handoff))
}

#[napi]
pub fn render(
    given: Either<String, &[u8]>,
    output: Option<String>,
    options: String,
) -> Promised<Bundle> {
    let source = source(given);
    promise(move || {
        let bundle = shared::Bundle::render(&source, output.as_deref().map(Path::new), &options)?;
        Ok(Bundle { shared: bundle.into() })
    })
}

#[napi]
pub fn open(path: String) -> Promised<Bundle> {
    promise(move || Ok(Bundle { shared: shared::Bundle::open(path.as_ref())?.into() }))
}

#[napi]
pub struct Bundle {
    shared: Arc<shared::Bundle>,
}

#[napi]
impl Bundle {
    #[napi]
    pub fn manifest(&self) -> String {
        self.shared.manifest()
    }

    #[napi]
    pub fn frames(&self) -> Vec<Buffer> {
        self.shared.frames().iter().map(|png| png.clone().into()).collect()
    }

    #[napi]
    pub fn handoff(&self) -> &str {
        self.shared.handoff()
    }

    #[napi]
    pub fn message(&self, api: String, tool: Option<String>) -> Promised<String> {
        let bundle = self.shared.clone();
        promise(move || bundle.message(&api, tool))
    }

    #[napi]
    pub fn show(&self, turns: String) -> Promised<String> {
        let bundle = self.shared.clone();
        promise(move || bundle.show(&turns))
    }

    #[napi]
    pub fn grep(&self, search: String) -> Promised<String> {
        let bundle = self.shared.clone();
        promise(move || bundle.grep(&search))
    }
}

#[napi(object)]
pub struct Compacted {
    pub body: Buffer,
    pub rest: String,
}

#[napi]
pub struct Compactor {
    shared: Arc<shared::Compactor>,
}

#[napi]
impl Compactor {
    #[napi(constructor)]
    pub fn new(compacting: String, rendering: String) -> Result<Self> {
        Ok(Self {
            shared: shared::Compactor::new(&compacting, &rendering).map_err(failure)?.into(),
        })
    }

    #[napi]
    pub fn compact(&self, request: &[u8]) -> Promised<Compacted> {
        let (compactor, request) = (self.shared.clone(), request.to_vec());
        promise(move || {
            let (body, rest) = compactor.compact(&request)?;
            Ok(Compacted { body: body.into(), rest })
        })
    }

    #[napi]
    pub fn lookup(&self, input: String) -> Promised<String> {
        let compactor = self.shared.clone();
        promise(move || compactor.lookup(&input))
    }

    #[napi]
    pub fn tool(api: String) -> Result<String> {
        shared::Compactor::tool(&api).map_err(failure)
    }
}

#[napi(object)]
pub struct Intercepted {
    pub body: Option<Buffer>,
    pub rest: String,
}

#[napi]
pub struct Interceptor {
    shared: Arc<shared::Interceptor>,
}

#[napi]
impl Interceptor {
    #[napi(constructor)]
    pub fn new(compacting: String, rendering: String, most: Option<u32>) -> Result<Self> {
        let shared = shared::Interceptor::new(&compacting, &rendering, most.map(|it| it as usize));
        Ok(Self { shared: shared.map_err(failure)?.into() })
    }

    #[napi]
    pub fn takes(method: String, path: String, headers: Vec<String>) -> bool {
        shared::Interceptor::takes(&method, &path, &headers)
    }

    #[napi]
    pub fn lookup_slip(input: String) -> String {
        shared::Interceptor::lookup_slip(&input)
    }

    #[napi]
    pub fn rewrite(&self, path: String, body: &[u8]) -> Promised<Intercepted> {
        let (interceptor, body) = (self.shared.clone(), body.to_vec());
        promise(move || {
            let (body, rest) = interceptor.rewrite(&path, body);
            Ok(Intercepted { body: body.map(Into::into), rest })
        })
    }
}
