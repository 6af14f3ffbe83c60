//! Time and peak memory of `snap render` as ordinary and awkward inputs grow a hundredfold.

use serde_json::json;

use crate::inputs::{Language, MODEL, Session, Writer, record};
use crate::site::{FILE, Site};
use crate::support::{heading, peak_mib, row};

const MEGABYTES: [usize; 3] = [2, 20, 200];

/// Makes an input of about so many bytes.
type Maker = fn(usize) -> String;

pub fn run() -> anyhow::Result<()> {
    heading(&["Input", "2 MB", "20 MB", "200 MB", "Peak at 200 MB, over its size"]);
    let shapes: [(&str, Maker); 6] = [
        ("Ordinary session", |bytes| Session::new(Language::English, bytes).transcript()),
        ("Japanese session", |bytes| Session::new(Language::Japanese, bytes).transcript()),
        ("One huge line", |bytes| one_result(prose(bytes))),
        ("Repeated lines", |bytes| {
            one_result("waiting for the lock on /var/db/queue\n".repeat(bytes / 39))
        }),
        ("Tiny turns (a million at 200 MB)", tiny_turns),
        ("Plain text", |bytes| prose(bytes).replace(". ", ".\n")),
    ];
    for (name, make) in shapes {
        let (mut cells, mut share) = (vec![name.to_owned()], 0.0);
        for megabytes in MEGABYTES {
            let input = make(megabytes * 1_000_000);
            let site = Site::new(&input, None)?;
            let line = format!("render {FILE} -o b --model {MODEL}");
            let mib = peak_mib(&site.snap(&line)?)?;
            let ms = site.best_ms(|| site.remove("b"), || site.run(&line))?;
            cells.push(format!("{ms:.0} ms, {mib:.0} MiB"));
            share = mib * f64::from(1 << 20) / input.len() as f64;
        }
        cells.push(format!("{share:.1}"));
        row(&cells);
    }
    Ok(())
}

fn prose(bytes: usize) -> String {
    let (mut writer, mut text) = (Writer::new(Language::English), String::new());
    while text.len() < bytes {
        text += &(writer.prose(120) + " ");
    }
    text
}

fn one_result(output: String) -> String {
    let call =
        json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "cat log"}});
    let messages = [
        json!({"role": "user", "content": "Read the log."}),
        json!({"role": "assistant", "content": [call]}),
        json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": output}]}),
    ];
    messages.iter().enumerate().map(|(index, message)| record(index, message)).collect()
}

fn tiny_turns(bytes: usize) -> String {
    let mut writer = Writer::new(Language::English);
    let line = |index: usize| {
        let (role, text) = (["user", "assistant"][index % 2], writer.prose(3));
        let message = json!({"role": role, "content": text});
        let parent = index.checked_sub(1).map(|parent| format!("{parent:036}"));
        format!(
            "{}\n",
            json!({"type": role, "uuid": format!("{index:036}"), "parentUuid": parent, "message": message})
        )
    };
    (0..bytes / 200).map(line).collect()
}
