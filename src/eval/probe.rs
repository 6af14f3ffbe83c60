//! What is planted for each kind of question. Nothing here knows the transcript, so the same probes
//! can be tried in a longer or a shorter stretch of it.

use super::squad::NOT_STATED;
use super::words::Vocabulary;
use super::{Kind, Question, Spec, filler};
use crate::turn::{Role, Turn, numbered};

/// Text to plant, and how far through the transcript it goes, from 0 to 1.
pub(super) type Placed<T> = (f64, T);

/// Everything that one test plants.
#[derive(Default)]
pub(super) struct Probes {
    /// Lines that are spread evenly over the text.
    pub by_text: Vec<Placed<String>>,
    /// Lines that are spread evenly over the turns, so that short turns get their share.
    pub by_turn: Vec<Placed<String>>,
    /// Calls with their results.
    pub exchanges: Vec<Placed<[Turn; 2]>>,
    known: Vec<Question>,
    /// Turn and role questions by label: their answers depend on where the line lands.
    located: Vec<(Kind, String)>,
}

impl Probes {
    pub fn new(spec: &Spec, words: &mut Vocabulary) -> Self {
        let mut probes = Self::default();
        for index in 0..spec.values {
            let (kind, value) = match index % 4 {
                0 => (Kind::Hex, words.hex_id()),
                1 => (Kind::Name, words.name()),
                2 => (Kind::Number, words.number()),
                _ => (Kind::Phrase, words.phrase(4)),
            };
            probes.value(words, kind, &value);
        }
        (0..spec.look_alikes).for_each(|_| probes.look_alike(words));
        for &script in &spec.scripts {
            for _ in 0..spec.phrases {
                let phrase = words.foreign_phrase(script);
                probes.value(words, script.kind(), &phrase);
            }
        }
        for _ in 0..spec.structure {
            probes.turn_and_role(words);
            probes.indent(words);
            probes.line_number(words);
            probes.fold(words);
            probes.changed(words);
            let text = value_question(&words.label());
            probes.known.push(Question::new(Kind::Absent, text, NOT_STATED));
        }
        probes
    }

    /// The questions, given the turns in which the probes were planted.
    pub fn questions(&self, turns: &[Turn]) -> Vec<Question> {
        let located = self.located.iter().filter_map(|(kind, label)| {
            let line = marker(label);
            let (number, turn) = numbered(turns).find(|(_, turn)| turn.text.contains(&line))?;
            Some(if *kind == Kind::Turn {
                Question::new(*kind, format!("Which turn holds probe {label}? (a number)"), number)
            } else {
                let roles = ASKED_ROLES.map(Role::name).join(", ");
                let text = format!("What kind of turn holds probe {label}? (one of: {roles})");
                Question::new(*kind, text, turn.role.name())
            })
        });
        self.known.iter().cloned().chain(located).collect()
    }

    fn value(&mut self, words: &mut Vocabulary, kind: Kind, value: &str) {
        let label = words.label();
        self.by_text.push((words.rng.f64(), assignment(&label, value)));
        self.known.push(Question::new(kind, value_question(&label), value));
    }

    /// A word is drawn narrowest where it has lately followed the same word, so a line a little
    /// earlier has both words after `reads`.
    fn look_alike(&mut self, words: &mut Vocabulary) {
        const AHEAD: f64 = 0.05;
        let (label, pair, place) = (words.label(), words.look_alikes(), words.rng.f64());
        let (word, place) = (pair[words.rng.usize(..2)], place * (1.0 - AHEAD));
        self.by_text.push((place, format!("one reads {}, one reads {}", pair[0], pair[1])));
        self.by_text.push((place + AHEAD, format!("probe {label} reads {word}")));
        let text = format!("Which word follows `probe {label} reads`?");
        self.known.push(Question::new(Kind::LookAlike, text, word));
    }

    fn turn_and_role(&mut self, words: &mut Vocabulary) {
        for (kind, lines) in [(Kind::Turn, &mut self.by_text), (Kind::Role, &mut self.by_turn)] {
            let label = words.label();
            lines.push((words.rng.f64(), marker(&label)));
            self.located.push((kind, label));
        }
    }

    fn indent(&mut self, words: &mut Vocabulary) {
        let (label, spaces) = (words.label(), words.rng.usize(..=12));
        let mut lines = filler::code(words, 5);
        lines.insert(3, " ".repeat(spaces) + &marker(&label));
        let command = format!("cat src/{}.js", words.word());
        self.exchanges.push((words.rng.f64(), filler::shell(0, &command, &lines)));
        let text = format!("How many spaces indent the line of probe {label}? (a number)");
        self.known.push(Question::new(Kind::Indent, text, spaces));
    }

    fn line_number(&mut self, words: &mut Vocabulary) {
        let (label, first, at) = (words.label(), words.rng.usize(1..900), words.rng.usize(1..20));
        let mut lines = filler::code(words, 20);
        lines.insert(at, marker(&label));
        let path = format!("src/{}.js", words.word());
        self.exchanges.push((words.rng.f64(), filler::read(0, &path, first, &lines)));
        let text = format!("On which line of {path} is probe {label}? (a number)");
        self.known.push(Question::new(Kind::Line, text, first + at));
    }

    /// Two files with a `serial` each, then a copy of one of them. The copy is drawn as a reference,
    /// and only following it tells which serial is meant.
    fn fold(&mut self, words: &mut Vocabulary) {
        let mut file = || {
            let serial = words.number();
            let mut lines: Vec<_> =
                (0..8).map(|_| format!("{}: {}", words.word(), words.phrase(4))).collect();
            lines.insert(4, format!("serial: {serial}"));
            (format!("cat {}.yml", words.label()), lines, serial)
        };
        let ((command, lines, serial), (other_command, other_lines, _)) = (file(), file());
        let copy = format!("{}.bak", words.label());
        let [a, b, last] = ascending(words);
        let (at, other_at) = if words.rng.bool() { (a, b) } else { (b, a) };
        self.exchanges.extend([
            (at, filler::shell(0, &command, &lines)),
            (other_at, filler::shell(0, &other_command, &other_lines)),
            (last, filler::shell(0, &format!("cat {copy}"), &lines)),
        ]);
        let text = format!("What is the serial in the output of `cat {copy}`?");
        self.known.push(Question::new(Kind::Fold, text, serial));
    }

    fn changed(&mut self, words: &mut Vocabulary) {
        let label = words.label();
        let values = [(); 4].map(|()| words.number());
        let lines = values.iter().map(|value| assignment(&label, value));
        self.by_text.extend(ascending::<4>(words).into_iter().zip(lines));
        let text = format!("Probe {label} is set several times. What is its last value?");
        self.known.push(Question::new(Kind::Changed, text, &values[3]));
    }
}

/// The roles of the turns that a role question can be about.
pub(super) const ASKED_ROLES: [Role; 4] = [Role::User, Role::Assistant, Role::Call, Role::Result];

fn assignment(label: &str, value: &str) -> String {
    format!("probe {label} = {value}")
}

fn marker(label: &str) -> String {
    format!("probe {label} is here")
}

fn value_question(label: &str) -> String {
    format!("What is the value of probe {label}?")
}

fn ascending<const N: usize>(words: &mut Vocabulary) -> [f64; N] {
    let mut places = [(); N].map(|()| words.rng.f64());
    places.sort_by(f64::total_cmp);
    places
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clean;
    use crate::eval::{Script, plant};
    use crate::fold::{self, Passage};
    use crate::model::{Profile, Size};
    use crate::turn::Losses;

    /// Answers a question as a perfect reader would, from the turns alone.
    fn look_up(question: &Question, turns: &[Turn]) -> String {
        let mut words = question.text.split([' ', '?', '`']);
        let label = words.find(|word| word.contains('-')).unwrap();
        let lines = numbered(turns)
            .flat_map(|(number, turn)| turn.text.lines().map(move |line| (number, turn, line)));
        let Some((number, turn, line)) = lines.rev().find(|(.., line)| line.contains(label)) else {
            return NOT_STATED.to_owned();
        };
        match question.kind {
            Kind::Turn => number.to_string(),
            Kind::Role => turn.role.name().to_owned(),
            Kind::Indent => (line.len() - line.trim_start().len()).to_string(),
            Kind::Line => line.split('\t').next().unwrap().to_owned(),
            Kind::LookAlike => line.rsplit(' ').next().unwrap().to_owned(),
            Kind::Fold => {
                let output = turns.iter().find(|turn| turn.call_turn() == Some(number)).unwrap();
                output.text.split_once("serial: ").unwrap().1[..7].to_owned()
            }
            _ => line.split_once(" = ").unwrap().1.to_owned(),
        }
    }

    #[test]
    fn every_answer_can_be_read_from_what_is_drawn() {
        let spec = Spec {
            profile: Profile::Balanced,
            frame: Size { width: 896, height: 672 },
            pages: 1,
            seed: 0,
            values: 40,
            lines: 0,
            folded: 0,
            look_alikes: 5,
            structure: 4,
            scripts: vec![Script::Japanese, Script::Chinese, Script::Russian],
            phrases: 2,
        };
        for seed in 0..20 {
            let mut words = Vocabulary::new(seed);
            let (source, probes) =
                (filler::session(&mut words, 9_000), Probes::new(&spec, &mut words));
            let turns = plant::plant(plant::stretch(&source, 3, seed as usize * 500), &probes, 7);
            let document = fold::fold(&turns, None, &[]);
            let drawn: String = document.passages.iter().map(Passage::drawn).collect();
            for turn in &turns {
                assert_eq!(clean::text(&turn.text, &mut Losses::default()), turn.text);
            }
            let questions = probes.questions(&turns);
            assert_eq!(questions.len(), 40 + 5 + 7 * 4 + 3 * 2);
            for question in &questions {
                let expected = &question.expected[0];
                assert_eq!(&look_up(question, &turns), expected, "seed {seed}: {question:?}");
                if expected.len() >= 7 && ![Kind::Role, Kind::LookAlike].contains(&question.kind) {
                    let times = usize::from(question.kind != Kind::Absent);
                    assert_eq!(drawn.matches(expected).count(), times, "seed {seed}: {question:?}");
                }
            }
        }
    }
}
