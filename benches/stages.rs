//! Each stage of a render on its own, in a warm process: `cargo bench --bench stages`.
//!
//! The input is `fixtures/sample.jsonl`, or the transcript that `SNAP_BENCH_INPUT` names. Throughput
//! is in bytes of the file for reading, and in characters for every other stage.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use snapctx::internals::Models;
use snapctx::internals::transcript::Transcript;
use snapctx::internals::{clean, fold, formats, frame, plan_frames};
use snapctx::{Input, Options, Profile, Settings};

const MODEL: &str = "claude-fable-5-2";

fn input() -> Vec<u8> {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/sample.jsonl");
    std::fs::read(std::env::var_os("SNAP_BENCH_INPUT").unwrap_or(sample.into())).unwrap()
}

fn cleaned() -> Transcript {
    snapctx::internals::cleaned(Input::Bytes(&input())).unwrap()
}

fn reading(c: &mut Criterion) {
    let bytes = input();
    let mut group = c.benchmark_group("file");
    group.throughput(Throughput::Bytes(bytes.len() as u64));
    group.bench_function("read", |b| b.iter(|| formats::read(&bytes, None)));
    let options = Options { model: Some(MODEL.into()), ..Options::default() };
    group.bench_function("whole render", |b| {
        b.iter(|| snapctx::render(Input::Bytes(&bytes), &options).unwrap());
    });
}

fn text(c: &mut Criterion) {
    let (raw, transcript) = (formats::read(&input(), None).unwrap(), cleaned());
    let (turns, root) = (&transcript.turns, transcript.session.cwd.as_deref());
    let model = Settings::default().model(Some(MODEL));
    let document = fold::fold(turns, root, &[]);

    let mut group = c.benchmark_group("text");
    let chars: usize = turns.iter().map(|turn| turn.text.chars().count()).sum();
    group.throughput(Throughput::Elements(chars as u64));
    group.bench_function("clean", |b| {
        b.iter_batched_ref(|| raw.clone(), clean::transcript, BatchSize::LargeInput);
    });
    group.bench_function("estimate tokens", |b| b.iter(|| model.estimate_turns(turns)));
    group.bench_function("handoff", |b| {
        b.iter(|| {
            snapctx::internals::write_handoff(&transcript, &Default::default(), None, None, None)
        });
    });
    group.bench_function("fold", |b| b.iter(|| fold::fold(turns, root, &[])));
    group.bench_function("lay out", |b| {
        b.iter(|| frame::layout(&document, model.profile, model.frame, usize::MAX).pages());
    });
    for (name, total) in [("plan, all fits", model.default_budget()), ("plan, two frames", 7000)] {
        let plan = || plan_frames(turns, &model, model.profile, model.frame, total);
        group.bench_function(name, |b| b.iter(|| plan().unwrap()));
    }
}

fn drawing(c: &mut Criterion) {
    let (transcript, model) = (cleaned(), Settings::default().model(Some(MODEL)));
    let budget = model.default_budget();
    for profile in Profile::ALL {
        let plan = plan_frames(&transcript.turns, &model, profile, model.frame, budget).unwrap();
        let page = &plan.pages[0];
        let mut group = c.benchmark_group(format!("one {profile} frame"));
        group.throughput(Throughput::Elements(page.chars as u64));
        group.bench_function("blit", |b| b.iter(|| page.bitmap()));
        group.bench_function("reference blit", |b| {
            b.iter(|| snapctx::internals::frame::reference_bitmap(page))
        });
        group.bench_function("blit and encode", |b| b.iter(|| page.png()));
    }
}

fn models(c: &mut Criterion) {
    let settings = Settings::default();
    c.bench_function("look a model up", |b| b.iter(|| settings.model(black_box(Some(MODEL)))));
}

criterion_group!(stages, reading, text, drawing, models);
criterion_main!(stages);
