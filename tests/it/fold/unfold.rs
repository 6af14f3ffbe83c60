//! Rebuilds turns from their drawn form alone, by the rules in `docs/folding.md`. It shares no code
//! with the folder.

use std::collections::HashMap;

use snapctx::internals::fold::Document;

#[derive(Clone, Debug, Default, PartialEq)]
enum Gutter {
    #[default]
    None,
    Number(String, u32),
    Edit,
    Side(char),
}

#[derive(Clone, Default)]
struct Line {
    gutter: Gutter,
    body: String,
    /// A reference may start here.
    is_drawn: bool,
}

#[derive(Default)]
struct Reader<'a> {
    turns: HashMap<u32, Vec<Line>>,
    root: Option<String>,
    as_text: std::slice::Iter<'a, (u32, String)>,
}

/// The text of each turn that is drawn whole. It panics on a reference to anything else.
pub fn unfold(document: &Document) -> HashMap<u32, String> {
    let mut reader = Reader { as_text: document.as_text.iter(), ..Reader::default() };
    for passage in &document.passages {
        let drawn = passage.drawn();
        let (badge, drawn) = drawn.strip_prefix('⟪').unwrap().split_once('⟫').unwrap();
        if badge.split(' ').nth(1) == Some("cut") || drawn.contains("⟦cut ") {
            let aside = drawn.matches("⟦as text⟧").count();
            assert_eq!(reader.as_text.by_ref().take(aside).count(), aside);
            continue;
        }
        let turn = badge.split(' ').next().unwrap().parse().unwrap();
        drawn.split('\n').for_each(|line| reader.read_line(turn, line));
    }
    assert!(reader.as_text.next().is_none());
    reader.turns.iter().map(|(turn, lines)| (*turn, assemble(lines))).collect()
}

impl Reader<'_> {
    fn read_line(&mut self, turn: u32, drawn: &str) {
        let above = self.turns.entry(turn).or_default().last().cloned().unwrap_or_default();
        let gutter = match above.gutter {
            Gutter::Edit | Gutter::Side(_) => Gutter::Side(' '),
            other => next(&other),
        };
        let drawn = spelled_out(drawn);
        let mut pieces = drawn.into_iter();
        let body = pieces.next().unwrap().1;
        self.lines(turn).push(Line { gutter, body, is_drawn: true });
        for (mark, text) in pieces {
            match (mark.starts_with('='), &numbers(mark)[..]) {
                (true, &[from]) => self.copy_phrase(turn, from as u32, &text),
                (true, &[from, more]) => {
                    self.copy_lines(turn, from as u32, more);
                    let last = &self.line(turn).body;
                    assert!(!text.is_empty() && last.ends_with(&text), "{last:?} ends in {text:?}");
                    continue;
                }
                _ => self.read_mark(turn, mark, &above.body),
            }
            if mark == "root=" {
                assert!(self.root.replace(text.clone()).is_none());
            }
            self.line(turn).body.push_str(&text);
        }
    }

    fn read_mark(&mut self, turn: u32, mark: &str, above: &str) {
        let added = match mark {
            "root=" | ";" => String::new(),
            "root" => self.root.clone().expect("the root was shown"),
            "as text" => self.as_text.next().filter(|line| line.0 == turn).unwrap().1.to_owned(),
            "·" => {
                let mut above = self.turns[&turn].iter().rev().map(|line| &line.body);
                let above = above.find(|body| !body.is_empty()).unwrap();
                above.chars().take_while(|c| matches!(c, ' ' | '\t')).collect()
            }
            "^" => file_of(above).unwrap().to_owned(),
            "^/" => format!("{}/", file_of(above).unwrap_or(above).rsplit_once('/').unwrap().0),
            _ if mark.starts_with("last ") => {
                let [chars, times] = numbers(mark).try_into().unwrap();
                let body = &self.line(turn).body;
                body[body.char_indices().nth_back(chars - 1).unwrap().0..].repeat(times - 1)
            }
            _ if mark.starts_with('x') => {
                let body = self.line(turn).body.clone();
                return (1..numbers(mark)[0]).for_each(|_| self.follow(turn, body.clone()));
            }
            _ => return read_gutter(&mut self.line(turn).gutter, mark),
        };
        self.line(turn).body.push_str(&added);
    }

    /// Matches as much as it can of the words before the mark, and demands that every such place
    /// goes on alike up to the words `after` it.
    fn copy_phrase(&mut self, turn: u32, from: u32, after: &str) {
        let before = self.line(turn).body.clone().into_bytes();
        let (opening, closing) = (&before[before.len() - 10..], &after.as_bytes()[..5]);
        let mut places = Vec::new();
        for (at, line) in self.turns[&from].iter().enumerate() {
            let is_own = from == turn && at + 1 == self.turns[&from].len();
            let body = line.body.as_bytes();
            let ends = (10..body.len() + usize::from(!is_own))
                .filter(|&end| body[..end].ends_with(opening));
            // In the line itself, a later place may not have got as far as the closing words yet.
            let is_whole = |&end: &usize| !is_own || body[end..].windows(5).any(|it| it == closing);
            for end in ends.filter(|_| line.gutter != Gutter::Edit).filter(is_whole) {
                let pairs = body[..end].iter().rev().zip(before.iter().rev());
                places.push((pairs.take_while(|(a, b)| a == b).count(), &body[end..]));
            }
        }
        let most = places.iter().map(|place| place.0).max().expect("the words stand in that turn");
        let hidden = |rest: &[u8]| {
            let len = rest.windows(5).position(|words| words == closing).expect("it closes");
            String::from_utf8(rest[..len].to_vec()).unwrap()
        };
        let mut found: Vec<_> =
            places.iter().filter(|it| it.0 == most).map(|it| hidden(it.1)).collect();
        found.dedup();
        assert_eq!(found.len(), 1, "{found:?}");
        self.line(turn).body.push_str(&found[0]);
    }

    fn copy_lines(&mut self, turn: u32, from: u32, more: usize) {
        let shown = self.line(turn).body.clone();
        self.line(turn).is_drawn = false;
        let (mut gained, opening) = margin(&shown);
        let opens_alike = |line: &Line| line.is_drawn && margin(&line.body).1.starts_with(opening);
        let first = self.turns[&from].iter().position(opens_alike).expect("a line opens alike");
        let source = self.turns[&from][first].clone();
        let (mut lost, core) = margin(&source.body);
        assert!(opening.len() >= 8);
        self.line(turn).body = format!("{gained}{core}");
        while !lost.is_empty() && lost.bytes().last() == gained.bytes().last() {
            (lost, gained) = (&lost[..lost.len() - 1], &gained[..gained.len() - 1]);
        }
        for offset in 1..=more {
            let was = &self.turns[&from][first + offset].body;
            let body = match if was.is_empty() { "" } else { was.strip_prefix(lost).unwrap() } {
                "" if gained != " " => gained.trim_end().to_owned(),
                rest => format!("{gained}{rest}"),
            };
            self.follow(turn, body);
        }
    }

    fn follow(&mut self, turn: u32, body: String) {
        let gutter = next(&self.line(turn).gutter);
        self.lines(turn).push(Line { gutter, body, is_drawn: false });
    }

    fn lines(&mut self, turn: u32) -> &mut Vec<Line> {
        self.turns.get_mut(&turn).unwrap()
    }

    fn line(&mut self, turn: u32) -> &mut Line {
        self.lines(turn).last_mut().unwrap()
    }
}

/// A drawn line as marks and the text after each, with escapes and runs of a character written out.
fn spelled_out(drawn: &str) -> Vec<(&str, String)> {
    let mut pieces = drawn.split('⟦');
    let mut all = vec![("", pieces.next().unwrap().to_owned())];
    for (mark, text) in pieces.map(|piece| piece.split_once('⟧').unwrap()) {
        let last = &mut all.last_mut().unwrap().1;
        if let Some(hex) = mark.strip_prefix("U+") {
            last.extend(char::from_u32(u32::from_str_radix(hex, 16).unwrap()));
        } else if mark.starts_with('*') {
            *last += &last.chars().next_back().unwrap().to_string().repeat(numbers(mark)[0] - 1);
        } else {
            all.push((mark, String::new()));
        }
        all.last_mut().unwrap().1.push_str(text);
    }
    all
}

fn read_gutter(gutter: &mut Gutter, mark: &str) {
    *gutter = match (mark, mark.split_once(' '), &*gutter) {
        ("end", ..) => Gutter::None,
        ("diff", ..) => Gutter::Edit,
        ("-" | "+", ..) => Gutter::Side(mark.parse().unwrap()),
        (_, Some((format, number)), _) => Gutter::Number(format.into(), numbers(number)[0] as u32),
        (_, None, Gutter::Number(format, _)) => {
            Gutter::Number(format.clone(), numbers(mark)[0] as u32)
        }
        _ => panic!("unknown mark {mark}"),
    };
}

fn next(gutter: &Gutter) -> Gutter {
    match gutter {
        Gutter::Number(format, number) => Gutter::Number(format.clone(), number + 1),
        other => other.clone(),
    }
}

fn numbers(mark: &str) -> Vec<usize> {
    mark.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

fn margin(line: &str) -> (&str, &str) {
    line.split_at(line.len() - line.trim_start_matches([' ', '\t', '+', '-']).len())
}

fn file_of(line: &str) -> Option<&str> {
    static FILE: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| regex::Regex::new(r"^([^ \t]*?)(:|-[0-9]+-)").unwrap());
    Some(FILE.captures(line)?.get(1)?.as_str()).filter(|file| file.contains(['/', '.']))
}

fn assemble(lines: &[Line]) -> String {
    let mut text = Vec::new();
    for (at, Line { gutter, body, .. }) in lines.iter().enumerate() {
        match gutter {
            Gutter::None => text.push(body.clone()),
            Gutter::Number(format, number) => text.push(printf(format, *number) + body),
            Gutter::Edit => text.extend(edit(body, &lines[at + 1..])),
            Gutter::Side(_) => {}
        }
    }
    text.join("\n")
}

fn printf(format: &str, number: u32) -> String {
    let (padding, separator) = format[1..].split_once('d').unwrap();
    let width = padding.parse().unwrap_or(0);
    let separator = separator.replace('>', "→").replace("\\t", "\t").replace('_', " ");
    match padding.starts_with('0') {
        true => format!("{number:0width$}{separator}"),
        false => format!("{number:width$}{separator}"),
    }
}

fn edit(name: &str, lines: &[Line]) -> [String; 2] {
    let argument = |name: &str| {
        let other = Gutter::Side(if name.contains("old") { '+' } else { '-' });
        let diff = lines.iter().take_while(|line| matches!(line.gutter, Gutter::Side(_)));
        let value: Vec<_> = diff.filter(|l| l.gutter != other).map(|l| l.body.as_str()).collect();
        format!("{name}:{}{}", if value.len() > 1 { '\n' } else { ' ' }, value.join("\n"))
    };
    let (from, to) = if name.contains("old") { ("old", "new") } else { ("new", "old") };
    [argument(name), argument(&name.replace(from, to))]
}
