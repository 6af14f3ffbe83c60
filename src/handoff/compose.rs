//! A transcript's facts, the writers' checked lines and the user's pins in, the sheet out.

use super::carried::LostBundle;
use super::facts::{files, notes, requests, todo, work};
use super::focus::Ranking;
use super::markdown::{Entry, Markdown};
use super::notebook::{Notebook, after};
use super::project::Project;
use super::sheet::Section;
use super::stored::Pins;
use super::text::{cited, squeezed};
use crate::transcript::Transcript;

const PUBLISHED_SHOWN: usize = 5;
const LEADS_SHOWN: usize = 8;

pub fn compose(
    transcript: &Transcript,
    notebook: &Notebook,
    pins: &Pins,
    focus: Option<&str>,
    project: Option<&Project>,
) -> Markdown {
    let (turns, ledger) = (&transcript.turns, &notebook.ledger);
    let ranking = focus.map(|focus| Ranking::new(focus, turns)).unwrap_or_default();
    let lost = LostBundle::find(turns);
    let carried = |section| lost.iter().flat_map(move |lost| lost.lines(section));
    let mut sheet = Markdown::parse("# Handoff");

    for (section, pin) in [(Section::Goal, &pins.goal), (Section::DoneMeans, &pins.done)] {
        match (pin, ledger.lines(section)) {
            (Some(pin), _) => sheet.add(section, pin.clone()),
            (None, written) if written.is_empty() => sheet.list(section, carried(section)),
            (None, written) => sheet.list(section, written),
        }
    }
    // Neither a pinned goal nor a writer's hides a later request.
    let mut asked = requests::after(turns, ledger.written_at(Section::Goal));
    match pins.goal {
        Some(_) => sheet.list(Section::Notes, asked.pop()),
        None => sheet.list(Section::Goal, asked),
    }
    for section in [Section::Constraints, Section::Verdicts] {
        sheet.list(section, carried(section));
        sheet.list(section, ledger.lines(section));
    }
    sheet.add(Section::Constraints, pins.rules.clone());
    let leads = ranking.best(after(&notebook.leads, ledger.saw.unwrap_or(0)), LEADS_SHOWN);
    sheet.list(Section::Leads, leads.iter().map(|(turn, sentence)| cited(sentence, *turn)));

    let focused = focus.map(|focus| format!("Focus, set by the user: \"{}\"", squeezed(focus)));
    sheet.list(Section::Next, focused);
    for section in [Section::Done, Section::Open, Section::Next] {
        sheet.list(section, ledger.lines(section));
    }
    let described = ledger.written_at(Section::Done);
    let published = ranking.best(after(&notebook.published, described), PUBLISHED_SHOWN);
    sheet.list(Section::Done, published.into_iter().map(|(_, line)| line));
    // A writer has described the work that it saw, but a failure is told all the same.
    let check =
        notebook.last_check.filter(|&turn| turn > described || turns[turn as usize - 1].failed());
    if let Some((section, line)) = check.and_then(|turn| work::check_line(turns, turn)) {
        sheet.list(section, [line]);
    }
    sheet.list(Section::Open, work::unanswered(turns));
    sheet.list(Section::Open, ledger.unsupported.iter().map(|(it, reason)| it.unsupported(reason)));
    sheet.list(Section::Files, files::lines(&notebook.edited, project, &ranking));
    sheet.list(Section::Next, todo::open(turns, &notebook.todo, ledger.written_at(Section::Next)));

    sheet.list(Section::Notes, focus.map(|_| notes::focus(&ranking)));
    sheet.list(Section::Notes, lost.as_ref().map(LostBundle::note));
    sheet.list(Section::Notes, notes::others(transcript, &notebook.skills, project));
    sheet.list(Section::Notes, [notes::writer(ledger.saw)]);
    for part in sheet.parts.iter_mut().filter(|part| !part.entries.is_empty()) {
        part.entries.splice(..0, part.section().and_then(Section::legend).map(Entry::new));
    }
    sheet
}
