//! Time and peak memory as ordinary and awkward inputs grow a hundredfold.

use serde_json::json;

use crate::home::{FILE, Home};
use crate::inputs::{Language, MODEL, Session, Writer, record};
use crate::support::{figure, heading, peak_mib, row};

const MEGABYTES: [usize; 3] = [1, 10, 100];
const RULES: [usize; 3] = [1_000, 10_000, 100_000];

/// Makes an input of about so many bytes.
type Maker = fn(usize) -> String;

pub fn run() -> anyhow::Result<()> {
    sizes()?;
    println!();
    rules()
}

fn sizes() -> anyhow::Result<()> {
    heading(&["`snap render` of", "1 MB", "10 MB", "100 MB", "Memory at 100 MB"]);
    let shapes: [(&str, Maker); 6] = [
        ("An ordinary session", |bytes| Session::new(Language::English, bytes).transcript()),
        ("Turns of three words", tiny_turns),
        ("One line of prose", |bytes| results([prose(bytes)])),
        ("Random hex words, as plain text", |bytes| hex_lines(bytes).join("\n")),
        ("The same, as one tool result", |bytes| results([hex_lines(bytes).join("\n")])),
        ("The same, as many", |bytes| {
            results(hex_lines(bytes).chunks(100).map(|it| it.join("\n")))
        }),
    ];
    let line = format!("render {FILE} -o b --model {MODEL}");
    for (name, make) in shapes {
        let (mut cells, mut mib) = (vec![name.to_owned()], 0.0);
        for megabytes in MEGABYTES {
            let home = Home::new(&make(megabytes * 1_000_000), None)?;
            mib = peak_mib(&home.snap(&line)?)?;
            cells.push(figure(home.best_ms(|| home.remove("b"), || home.run(&line))?) + " ms");
        }
        cells.push(figure(mib) + " MiB");
        row(&cells);
    }
    Ok(())
}

fn rules() -> anyhow::Result<()> {
    let mut rows = ["`snap render --draft`", "`snap check`"].map(|name| vec![name.to_owned()]);
    for count in RULES {
        let rules: Vec<_> = (0..count).map(|at| format!("Never change module m{at}.")).collect();
        let message = json!({"role": "user", "content": rules.join("\n")});
        let mut home = Home::new(&record(0, &message), None)?;
        home.runs = 3;
        let quoted: String = rules.iter().map(|rule| format!("- \"{rule}\" [turn 1]\n")).collect();
        std::fs::write(home.path("draft.md"), format!("## Constraints\n{quoted}"))?;
        // No window holds the largest of these handoffs.
        let render = format!("render {FILE} -o b --draft draft.md --budget 9000000");
        let times = [
            home.best_ms(|| home.remove("b"), || home.run(&render))?,
            home.best_ms(|| Ok(()), || home.run("check b"))?,
        ];
        rows.iter_mut().zip(times).for_each(|(cells, ms)| cells.push(figure(ms) + " ms"));
    }
    heading(&["Rules quoted from one message", "1,000", "10,000", "100,000"]);
    rows.iter().for_each(|cells| row(cells));
    Ok(())
}

fn hex_lines(bytes: usize) -> Vec<String> {
    let mut writer = Writer::new(Language::English);
    let line_bytes = writer.random_hex().len() + 1;
    (0..bytes / line_bytes).map(|_| writer.random_hex()).collect()
}

fn prose(bytes: usize) -> String {
    let (mut writer, mut text) = (Writer::new(Language::English), String::new());
    while text.len() < bytes {
        text += &(writer.prose(120) + " ");
    }
    text
}

/// A session in which a command prints each of these.
fn results(outputs: impl IntoIterator<Item = String>) -> String {
    let steps = outputs.into_iter().enumerate().flat_map(|(id, output)| {
        let (id, input) = (id.to_string(), json!({"command": "cat log"}));
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
        [
            json!({"role": "assistant", "content": [call]}),
            json!({"role": "user", "content": [result]}),
        ]
    });
    let messages = [json!({"role": "user", "content": "Read the log."})].into_iter().chain(steps);
    messages.enumerate().map(|(index, message)| record(index, &message)).collect()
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
