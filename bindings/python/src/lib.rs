//! `snapctx._native`: the shared calls, with the interpreter lock released while they work.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use snapctx_bindings::{self as shared, Source};

pyo3::create_exception!(snapctx, SnapError, PyException, "A call failed; the message says why.");

/// How many calls are working without the interpreter lock.
static WORKING: AtomicUsize = AtomicUsize::new(0);

struct Working;

impl Drop for Working {
    fn drop(&mut self) {
        WORKING.fetch_sub(1, SeqCst);
    }
}

fn detached<T: Send>(py: Python, work: impl FnOnce() -> shared::Result<T> + Send) -> PyResult<T> {
    WORKING.fetch_add(1, SeqCst);
    let done = py.detach(|| {
        let _working = Working;
        work()
    });
    done.map_err(|error| SnapError::new_err(error.to_string()))
}

/// Waits for other threads' calls, so that a child inherits no held lock or half-built table. The
/// interpreter lock is kept meanwhile, so no new call can start.
#[pyfunction]
fn before_fork() {
    while WORKING.load(SeqCst) > 0 {
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn source<'a>(given: &'a Bound<PyAny>) -> PyResult<Source<&'a [u8]>> {
    match given.cast::<PyBytes>() {
        Ok(content) => Ok(Source::Content(content.as_bytes())),
        Err(_) => given.extract().map(Source::Path),
    }
}

#[pyfunction]
fn cost(given: &Bound<PyAny>, assumptions: &str, options: &str) -> PyResult<String> {
    let source = source(given)?;
    detached(given.py(), || shared::cost(&source, assumptions, options))
}

#[pyfunction]
fn check(given: &Bound<PyAny>, handoff: Option<String>) -> PyResult<String> {
    let source = source(given)?;
    detached(given.py(), || shared::check(&source, handoff))
}

#[pyclass(frozen, module = "snapctx._native")]
struct Bundle(shared::Bundle);

#[pymethods]
impl Bundle {
    #[staticmethod]
    fn render(given: &Bound<PyAny>, output: Option<PathBuf>, options: &str) -> PyResult<Self> {
        let source = source(given)?;
        detached(given.py(), || shared::Bundle::render(&source, output.as_deref(), options))
            .map(Self)
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, || shared::Bundle::open(&path)).map(Self)
    }

    fn manifest(&self) -> String {
        self.0.manifest()
    }

    fn frames(&self) -> &[Vec<u8>] {
        self.0.frames()
    }

    fn handoff(&self) -> &str {
        self.0.handoff()
    }

    fn message(&self, py: Python, api: &str, tool: Option<String>) -> PyResult<String> {
        detached(py, || self.0.message(api, tool))
    }

    fn show(&self, py: Python, turns: &str) -> PyResult<String> {
        detached(py, || self.0.show(turns))
    }

    fn grep(&self, py: Python, search: &str) -> PyResult<String> {
        detached(py, || self.0.grep(search))
    }
}

#[pyclass(frozen, module = "snapctx._native")]
struct Compactor(shared::Compactor);

#[pymethods]
impl Compactor {
    #[new]
    fn new(py: Python, compacting: &str, rendering: &str) -> PyResult<Self> {
        detached(py, || shared::Compactor::new(compacting, rendering)).map(Self)
    }

    fn compact(&self, py: Python, request: &[u8]) -> PyResult<(Vec<u8>, String)> {
        detached(py, || self.0.compact(request))
    }

    fn lookup(&self, py: Python, arguments: &str) -> PyResult<String> {
        detached(py, || self.0.lookup(arguments))
    }

    #[staticmethod]
    fn tool(py: Python, api: &str) -> PyResult<String> {
        detached(py, || shared::Compactor::tool(api))
    }
}

#[pyclass(frozen, module = "snapctx._native")]
struct Interceptor(shared::Interceptor);

#[pymethods]
impl Interceptor {
    #[new]
    fn new(py: Python, compacting: &str, rendering: &str, most: Option<usize>) -> PyResult<Self> {
        detached(py, || shared::Interceptor::new(compacting, rendering, most)).map(Self)
    }

    #[staticmethod]
    fn takes(method: &str, path: &str, headers: Vec<String>) -> bool {
        shared::Interceptor::takes(method, path, &headers)
    }

    #[staticmethod]
    fn lookup_slip(arguments: &str) -> String {
        shared::Interceptor::lookup_slip(arguments)
    }

    fn rewrite(&self, py: Python, path: &str, body: &[u8]) -> PyResult<(Option<Vec<u8>>, String)> {
        detached(py, || Ok(self.0.rewrite(path, body.to_vec())))
    }
}

#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{Bundle, Compactor, Interceptor, SnapError, before_fork, check, cost};
}
