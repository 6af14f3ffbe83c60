# shellcheck shell=bash
# What the areas' scripts share. Sourced from the root of the checkout.

# One build serves the tests, the command and both packages. It is optimised lightly, which costs
# minutes less than the tests take without, and keeps debug assertions and overflow checks.
export CARGO_PROFILE_TEST_OPT_LEVEL=1 CARGO_INCREMENTAL=0 PYO3_BUILD_EXTENSION_MODULE=1
# A run judges the change, not its luck. A plain `cargo test` tries new cases each time.
export PROPTEST_RNG_SEED=1
# Left to search PATH, PyO3 is compiled again whenever PATH changes.
PYO3_PYTHON=$(command -v python3)
export PYO3_PYTHON
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
built=$target/debug

# Leaves the command and the native modules in $built. With the whole workspace and an example,
# cargo picks the features that it picks for the tests, and so compiles nothing twice.
build() {
  cargo build --locked --profile test --workspace --lib --bins --examples
  export SNAP_BUILT=$built
}

# Usage: python_tools NAME PIP_ARGUMENTS...
# Installs them in an environment that lasts, and sets $tools to the folder of its programs.
python_tools() {
  tools=$target/venvs/$1/bin
  [ -x "$tools/pip" ] || python3 -m venv "${tools%/bin}"
  "$tools/pip" install --quiet --disable-pip-version-check "${@:2}"
}

# Installs this folder's locked packages, unless they are there.
node_tools() {
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund
}
