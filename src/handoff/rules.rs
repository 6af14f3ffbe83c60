//! The user's messages in, their standing rules out: word for word, in order, withdrawals too.
//!
//! A missed rule costs more than a stray one, so the patterns are generous. They only ever see
//! what the user typed.

use foldhash::HashSet;

use super::prose::{Phrases, Sentence, Speech, clip};
use super::{cited, goal};
use crate::transcript::TurnNo;

/// Only a pasted blob is longer than this.
const RULE_WORDS: usize = 150;

/// Rules that hold beyond the task at hand.
static LASTING: Phrases = Phrases::new(&[
    "^ never !mind|seen|heard|had|got|happened|happens|worked|works",
    "^ always !fails|failed|returns|gets|has|had|been|the",
    "you|we|should|must|to should|must? never|always !get|got|had|see|saw|have",
    "from now|here on",
    "going|moving forward",
    "in the? future",
    "as a rule",
]);

static RULE: Phrases = Phrases::new(&[
    "^ !i|we|they|you|these|those|which|that|who _ do not @change|use|touch|commit|push|run",
    "^ let us not",
    "^ you should|must !see|be|have|get|know",
    "^ use * instead|rather|not",
    "^ use _ _? for",
    "^ use * , not|never",
    "i|we only want|need|support|use",
    "^ do not !we|you|i|know|think|understand|see|get|have|remember|recall|care|mind|worry|\
     work|seem|match|exist|pass|show|appear|feel",
    "^ do not work|have on|in|the",
    "^ try not to",
    "^ hands off",
    "^ limit|restrict|confine * to",
    "@be not to @change|use|touch|be",
    "is|are to be _",
    "would rather you",
    "important|essential|critical that you|we",
    "^ nothing|nobody may|should|can be|go|touch",
    "^ we use|follow",
    "^ run|@change|check|test|read|back * before -ing",
    "for every|everything|all * you",
    "should always? be * first $",
    "messages|comments|docs|replies in Name",
    "^ stop|quit -ing",
    "^ avoid|prefer|ensure|remember|refrain",
    "^ make|be sure|careful",
    "must|mustn !have|be",
    "must be|have !a|an|the|been|something|missing|wrong",
    "should|shall not !have|happen|matter|take|be",
    "should|shall not be !necessary|needed|hard|a|possible|happening|this|that|so",
    "should|shall only|stay|remain",
    "you|we may|can only",
    "you may not",
    "you can not @change|use|touch|commit|push",
    "we can not change|break|touch|use|add|modify|afford",
    "has|have|need|needs to stay|remain|keep",
    "not allowed|permitted",
    "@be forbidden|off-limits|mandatory|frozen|read-only|non-negotiable",
    "@be off limits",
    "under no circumstances",
    "only use|touch|change|edit|modify|commit|push|run",
    "^ only if|when|after",
    "^ @change * only if|when|after",
    "^ use|touch|change|edit|modify|work|run|commit * only",
    "^ keep !going|working|getting|on|in|trying",
    "^ leave * alone|untouched|unchanged|is|uncommitted",
    "^ stay|stick in|on|within|to|out|away",
    "^ work on|in one|a|the|this _? branch|worktree",
    "^ ask|tell|check|confirm|wait * before|first",
    "^ all|every|each|any * should|needs|need|has|have to? _",
    "^ no more|new|extra|additional|further|other",
    "^ no _ _? _? please|allowed|ever|anywhere",
    "i|we do not want|use|allow|commit|push",
    "^ i|we prefer",
    "^ @change|do|commit * without -ing",
    ", without -ing",
    "before|after every|each|any",
    "before you",
    "^ before|after -ing * , @change|run|ask|check|read",
    "^ every|each time you",
    "^ run|@change|ask|tell|commit|back * every|each time",
    "whenever you|possible",
    "^ when|if you * , @change|use|run|ask|check|read|put|tell|stop|say",
    "when|if in doubt",
    "as you go",
    "next time",
    "i told|asked you to|not",
    "what i said|asked|meant was|is",
    "@be now called|named",
    "call @it * not",
    "^ reply|answer|respond|speak|write * in english|japanese|german|french|spanish|chinese|\
     russian",
    "^ important|rule|constraint|requirement|reminder , _",
]);

/// A habit asked for to spare the user something, which is a rule even as a question.
static SPARES: Phrases = Phrases::new(&[
    "so that? i will|do not have|need to",
    "from now|here on",
    "going|moving forward",
]);
static LIMITS: Phrases = Phrases::new(&["only the|on|in|for|@change|ever"]);

/// A prohibition with no verb: "No mocks!"
static TERSE: Phrases = Phrases::new(&[
    "no !,|problem|worries|idea|luck|change|difference|need|thanks|i|it|we|you|that|just|the|\
     error|errors|not|wait|output|result|results|response|effect _ _? _? $",
]);

/// A heading or a lead-in whose list items are all rules.
static LIST_OF_RULES: Phrases =
    Phrases::new(&["rule|rules|constraints|restrictions|conventions|guidelines|non-goals * $"]);

static WITHDRAWAL: Phrases = Phrases::new(&[
    "^ forget|ignore|disregard|scratch that|what|my|about",
    "^ forget|ignore|disregard|drop|lift * rule|earlier|previous|restriction",
    "^ never mind",
    "^ nevermind",
    "i take that|it back",
    "changed my mind",
    "you|we can|may now|skip|stop",
    "you can|may !see|find * now $",
    "you can|may * after all",
    "you may !want|need|have|be|not",
    "no longer need|needed|have|applies|apply|required|necessary",
    "no need to|for",
    "do not need|have to * anymore|more|longer",
    "@be fine|ok|okay|allowed to|now|after",
    "^ feel free to",
    "^ skip the|all|those",
]);

/// One of the user's rules.
pub struct Rule<'a> {
    pub turn: TurnNo,
    pub sentence: &'a Sentence<'a>,
}

impl Rule<'_> {
    pub fn line(&self) -> String {
        format!("- {}", cited(&clip(self.sentence.text, RULE_WORDS), self.turn))
    }

    /// Whether it is worded for every session rather than for this task.
    pub fn is_lasting(&self) -> bool {
        LASTING.matches(self.sentence)
    }

    pub fn is_withdrawal(&self) -> bool {
        WITHDRAWAL.matches(self.sentence)
    }
}

/// The rules in order. A repeat is left out, unless a withdrawal came between.
pub fn find<'a>(speeches: &'a [Speech<'a>]) -> Vec<Rule<'a>> {
    let mut rules = Vec::new();
    let mut seen = HashSet::default();
    for speech in speeches.iter().filter(|speech| speech.is_users()) {
        let is_listed = |sentence: &Sentence| {
            let heads_list = sentence.is_label() && LIST_OF_RULES.matches(sentence);
            heads_list || is_rule(sentence) && !goal::is_criterion(sentence)
        };
        for sentence in with_their_items(speech, is_listed) {
            let rule = Rule { turn: speech.turn, sentence };
            if seen.contains(sentence.text)
                || rule.is_withdrawal() && rules.is_empty() && !RULE.matches(sentence)
            {
                continue;
            }
            if rule.is_withdrawal() {
                seen = HashSet::default();
            }
            seen.insert(sentence.text);
            rules.push(rule);
        }
    }
    rules
}

/// Whether a sentence lays down or withdraws a rule.
pub fn is_rule(sentence: &Sentence) -> bool {
    static POLITE: Phrases =
        Phrases::new(&["can|could|would you|we please? not|never|always|stop|avoid|keep|only"]);
    if sentence.is_question() {
        return POLITE.matches(sentence) || SPARES.matches(sentence) || RULE.opens(sentence);
    }
    if SPARES.matches(sentence) || LIMITS.opens(sentence) {
        return true;
    }
    [&LASTING, &RULE, &WITHDRAWAL].iter().any(|kind| kind.matches(sentence))
        || sentence.word_count() <= 4 && TERSE.opens(sentence)
}

/// The sentences that `wanted` picks. One that heads a list brings its items; a short one, such as
/// "Rules:", gives way to them.
pub fn with_their_items<'a>(
    speech: &'a Speech<'a>,
    wanted: impl Fn(&Sentence) -> bool,
) -> Vec<&'a Sentence<'a>> {
    let mut picked = Vec::new();
    let mut heading_line = None;
    for sentence in &speech.sentences {
        // What follows the lead-in on its own line, or in the next paragraph, belongs to it too.
        let belongs = heading_line.is_some_and(|line| sentence.item || sentence.line <= line + 1)
            && !sentence.heading;
        if belongs {
            picked.push(sentence);
            continue;
        }
        let is_wanted = wanted(sentence);
        let heads = is_wanted && sentence.is_label() && !sentence.item;
        heading_line = heads.then_some(sentence.line);
        let is_title = heads && !RULE.matches(sentence) && !LASTING.matches(sentence);
        picked.extend(Some(sentence).filter(|_| is_wanted && !is_title));
    }
    picked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_told_from_remarks() {
        for rule in [
            "Never push to main.",
            "and please don't touch the migrations",
            "Back up before every edit.",
            "stop committing everything",
            "No new dependencies.",
            "The public API must stay as it is.",
            "From now on answer briefly.",
            "Can you not reformat files?",
            "Leave the lock file alone.",
            "forget that, skip the backups",
        ] {
            assert!(is_rule(&Sentence::new(rule, 0)), "{rule}");
        }
        for remark in [
            "I don't know why it fails.",
            "It must be a race.",
            "It never returns.",
            "Why must it be sorted?",
            "The docs say \"never call this twice\".",
            "Keep going.",
            "No problem.",
        ] {
            assert!(!is_rule(&Sentence::new(remark, 0)), "{remark}");
        }
    }
}
