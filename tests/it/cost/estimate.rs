//! The token estimate, against a tokenizer and against bills.

use snapctx::internals::Counter;
use snapctx::internals::model::Vocabulary;

use super::{bills, model};
use crate::support::corpus;

#[test]
fn the_estimate_follows_the_tokenizer_in_every_kind_of_text() {
    let model = model("gpt-5.5");
    for text in [
        include_str!("../../../LICENSE-MIT"),
        include_str!("bills.rs"),
        "Горячая клавиша не срабатывает, когда включена русская раскладка. Проверь обработчик \
         событий клавиатуры и исправь ошибку, но не меняй остальные настройки приложения.",
        "設定ファイルを読み込むときにエラーが発生します。原因を調べて、テストを追加してから修正してください。",
        "读取配置文件的时候出现了错误。请先查明原因，添加测试，然后再修改代码，不要改动其他的设置。",
        "2026-11-04T09:12:55Z 10.0.3.17 GET /v1/jobs/5e0c71b8 502 1833ms retry=3/5",
    ] {
        let exact = Counter::exact_if_possible(&model).text(text);
        let ratio = model.estimate_tokens(text) as f64 / exact as f64;
        assert!((0.8..1.4).contains(&ratio), "{ratio:.2} times the {exact} tokens of {text:.40}");
    }
}

#[test]
#[ignore = "needs SNAP_CORPUS"]
fn the_claude_estimate_is_close_to_bills_that_it_was_not_fitted_on() {
    let folder = corpus();
    let sessions = bills::sessions(&folder);
    // The table in docs/cost.md, in tenths of a percent.
    for (vocabulary, bills, most) in
        [(Vocabulary::Claude, 662, [41, 177]), (Vocabulary::Claude47, 87, [94, 260])]
    {
        let [_, held_out] = bills::halves(&sessions, vocabulary);
        let names: Vec<_> = held_out.iter().map(|session| &session.name).collect();
        let (count, errors) = bills::errors(&held_out).unwrap();
        let [median, p90] = errors.map(|error| (error * 1000.0).round() as u32);
        println!("{names:?}: {count} bills, off by {median} and {p90} thousandths");
        assert!(count >= bills && median <= most[0] && p90 <= most[1]);
    }
}
