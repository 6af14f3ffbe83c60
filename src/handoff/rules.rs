//! The user's messages in, their standing rules out: word for word, in order, withdrawals too.
//!
//! A rule forbids or requires something, or is an imperative with a scope beyond one step. A missed
//! rule costs more than a stray one, so the patterns are generous. They only ever see what the user
//! typed.

use foldhash::HashSet;

use super::prose::{Phrases, Sentence, Speech, Terms, clip};
use super::{cited, goal};
use crate::transcript::TurnNo;

/// Only a pasted blob is longer than this.
const RULE_WORDS: usize = 150;
/// A permission is compared with this many rules before it, which keeps any input linear.
const MEMORY: usize = 32;
/// A longer sentence than this shares a word with some rule by chance.
const PERMISSION_WORDS: usize = 25;

/// Rules that hold beyond the task at hand.
static LASTING: Phrases = Phrases::new(&[
    "^ never !-s|mind|seen|heard|had|got|saw|knew|thought|been|on|in|once|before",
    "^ do|@habit * , never on|in",
    "^ always !-s|@function|been|around",
    "you|we|should|must|to should|must? never|always !-s|get|got|had|see|saw|have|hit|end|did",
    "from now|here on|onwards",
    "from this point",
    "going|moving forward",
    "in|for the? future",
    "as a rule",
    "house|ground|standing|golden|hard|team|company rule|policy|requirement|constraint",
    "^ in|for this|our @place ,? we|you|@habit",
    "^ around here",
    "^ in general , @habit|@change",
    "in this|our @place ,? never|always|not|no|only",
    "never|always|only * in this|our @place",
    "^ we !-s|@stative|@function|are|do|use|want|need _ * in this|our @place",
    "@be|get|gets always|never -s with|in|by|through|to|from|before !@failure",
]);

/// Something is forbidden.
static PROHIBITION: Phrases = Phrases::new(&[
    "^ !@subject _ _? _? can not change|grow|exceed|break|go _?",
    "i never want",
    "^ all * , no _ _? $",
    "^ do not !@subject|@stative|like|want|ask _",
    "^ do not work|have|pass|show|ask on|in|the|me|any",
    "^ !@subject|these|those _ do not @change|use|touch|commit|push|run",
    "^ let us not|never",
    "^ try not to",
    "^ stop|quit -ing",
    "^ avoid|refrain",
    "^ hands off",
    "^ stay|steer out|away|clear|off",
    "^ leave * alone|untouched|unchanged|is|are|uncommitted|intact|be",
    "^ leave * to me|us",
    "^ no more|new|extra|additional|further|other|-ing !@failure|luck|output|ideas",
    "^ no !@failure|, * please|pls|allowed|ever|anywhere|whatsoever|period",
    "^ no !@failure _ _? _? without|unless|until",
    "^ nothing|nobody|none * may|should|must|goes|gets|leaves|ships",
    "^ you|we may|can not @change|@habit|break|afford|drop|rely|depend",
    "should|shall not !have|happen|matter|take|be|need|work|@fails _",
    "should|shall not be !necessary|needed|hard|a|possible|-ing|this|that|so|the|able|related",
    "can not be changed|modified|touched|edited|renamed|removed|altered",
    "we do not !@stative|-s|yet|even|own|control _ !that|this|it",
    "i|we do not want|allow !that|this|it",
    "^ you do not !@stative|want _",
    "@be not to @change|@habit|be",
    "not allowed|permitted|welcome|accepted|tolerated",
    "i|we can not have|afford|risk any",
    "@be forbidden|banned|prohibited|off-limits|frozen|read-only|confidential|untouchable|\
     sacred|hands-off",
    "@be off limits",
    "@be out of bounds|scope",
    "@be read only",
    "@be not yours",
    "@be set in stone",
    "@be a no-go|no-no",
    "under no circumstances",
    "on no account",
    "would rather you",
    "^ @change|@habit * without -ing",
    ", without -ing",
]);

/// Something is required.
static OBLIGATION: Phrases = Phrases::new(&[
    "^ _ -s should !not|have|be|work|now|@stative _",
    "^ _? -s should follow|match|use",
    "^ -s should !not|have|be|work|now|@stative _",
    "^ -s|all _? @be always !-s|-ing|@fails|@function|empty|null|zero|late _",
    "we are stuck|locked|pinned on|to|at|with Name",
    "i review|approve|sign|handle|do @every|all",
    "i|me will? do|handle|run|push|merge|deploy * myself",
    "must !have|be",
    "must be !a|an|the|something|missing|wrong|-ing|in|it|why|because|some",
    "must have !-s|been|the|gone|run|got|lost|hit|left|made",
    "^ you should !see|be|have|get|know|find|look|@change _",
    "^ you need|have to !see|be|have|get|know|find|look|@change _",
    "should|shall only|stay|remain|keep|still",
    "has|have|need|needs|got to stay|remain|keep|continue",
    "has|have|needs to be|work|run|pass|fit|support|build|compile|use !a|an|the|something",
    "-s need to be -s",
    "our|house style|convention|policy|standard|rule is",
    "^ all|@every|new * should|needs|need|goes|go|stays to? _",
    "should be * first $",
    "is|are to be|stay|remain _",
    "@be mandatory|compulsory|non-negotiable",
    "important|essential|critical|vital that you|we",
    "^ !@subject _ _? _? _? stays|stay|remains as|the|put|unchanged|untouched|out|off|under|below",
    "^ !@subject|logs|errors _ _? _? _? belong|belongs|go in|into|under|through|next|beside|behind",
    "^ we @habit|write !@stative * here $",
    "i|we want|expect * @every change|commit|pr|time",
    "^ all -s in Name",
    "^ we only? use|follow|support|target|require|deploy|ship|squash|pin",
    "i|we only want|need|support|use",
    "i|we would? want|expect|need|like all|@every",
    "i|we want|need|like * to stay|remain",
    "i|we want to review|approve|see|know * before|first",
    "^ prefer|favour|favor|remember|ensure !when|how|the|that|we|i",
    "^ remember ,|that",
    "^ make|be sure|careful to|you|not|never|@every|all|nothing|with",
    "^ important|rule|constraint|requirement|reminder|convention|policy , _",
    "one|a more|other|last? rule|constraint|requirement|condition * , _",
    "i told|asked you not|never",
    "^ i told|asked you to",
    "what i said|asked|meant was|is",
    "@be now called|named",
    "call @it * not",
    "messages|comments|docs|replies|strings|text|answers in Name $",
]);

/// A taste, which users expect to be followed like an order.
static PREFERENCE: Phrases = Phrases::new(&[
    "^ !@function|@habit|@change|@subject _ * @every please|pls $",
    "i|we would? much|generally|usually? prefer",
    "i|we would rather",
    "my preference",
    "not a _? fan of",
    "i|we hate|dislike|detest !that|this|it|how|to",
    "i can not stand",
    "i do not like -s|-ing|when",
    "^ i like my|-s",
    "better|easier|best|helps|help|appreciate * if|when you",
    "if you stopped|avoided|kept|stuck",
    "annoys|bugs|bothers me",
    "drives me nuts|crazy|mad",
    "pet peeve",
    "i am allergic|tired|sick to|of",
]);

/// Imperatives that set a limit by themselves.
static LIMIT: Phrases = Phrases::new(&[
    "^ use * instead|rather|not",
    "^ use _ _? for",
    "^ use !@object _ here $",
    "^ use * , not|never",
    "^ only ever? @habit|@change",
    "^ only * may|should|can|gets|get",
    "you|we may|can only",
    "^ limit|restrict|confine|cap * to|at",
    "^ keep * under|below|above|within|out|off|as|short|terse|concise|simple|tidy|atomic|\
     small|minimal|brief|stable|green|intact|\
     unchanged|compatible|backward|backwards|working|passing|separate|focused|private|sorted|same",
    "^ stay|stick compatible|in|on|within|to|with|under|below|inside",
    "^ work on|in one|a|the|this _? branch|worktree",
    "^ follow|match|respect the|our existing|same|current? _? style|conventions|convention|guide",
    "^ treat * as",
    "^ hold off",
    "^ _ _? _? as you go",
    "^ reply|answer|respond|speak|write * in english|japanese|german|french|spanish|chinese|\
     russian",
    "^ one _ _? per _",
    "^ reply|answer|respond in|with !a|the|yes",
]);

/// An imperative about the way of working, which [`SCOPE`] makes a rule.
static HABIT: Phrases = Phrases::new(&[
    "^ @habit !@subject|not|failed|fails|is|was|ahead|on|in",
    "^ in|for * please @habit",
    "^ in|for * , @habit",
]);
static SCOPE: Phrases = Phrases::new(&[
    "@every !idea|ideas|other|else|more|of|@fails",
    "only|unless",
    "before -ing|you|we|anything",
    "after -ing",
    "me|us before",
    "ask|with me|us first",
    "for all|new",
    "at all times",
    "by default",
    "when|if you|unsure|possible",
]);
/// A scope that makes any imperative a rule.
static RECURS: Phrases = Phrases::new(&[
    "before|after|with every|each|any",
    "every|each time",
    "^ if|when a|any _ fails|breaks , tell|ask|stop",
    "whenever|wherever",
    "any time you",
    "anytime you",
    "for @every|all * you",
    "@every * you add|write|touch|change|create|make|edit|modify",
    "^ before|after -ing|you",
    "when|if in doubt",
    "^ next time",
    "!it _ throughout|everywhere|consistently",
    "in this|our @place",
    "as a habit|default|matter",
    "for the rest of",
    "until i|further say|tell|notice|give|confirm",
]);
/// The same, at the start of a sentence.
static OCCASION: Phrases =
    Phrases::new(&["when|if|while you|-ing|unsure|anything|something !want|need|ever|can|like"]);
static ORDER: Phrases = Phrases::new(&[
    "^ @habit|@change !@subject|failed|fails|is|was",
    "^ !@function|@subject|@every|-s|-ing _ @object",
    "please @habit|@change",
    "^ when|if|whenever|before|after * @habit|@change @object",
    "in doubt _",
]);

/// A habit asked for to spare the user something, which is a rule even as a question.
static SPARES: Phrases = Phrases::new(&[
    "so that? i will|do not have|need to",
    "from now|here on",
    "going|moving forward",
]);

/// A prohibition with no verb: "No mocks!"
static TERSE: Phrases = Phrases::new(&[
    "no !,|@failure|@subject|worries|idea|luck|change|difference|need|thanks|just|the|not|wait|\
     output|result|results|response|effect|rush|hurry|clue|dice|longer|joy|one|way|such _ _? _? $",
    "no !,|@failure|@subject|change|difference|need|output|luck _ _? in|on|to * $",
]);

/// Wording that looks like a rule but covers one moment, or only describes what happens.
static PASSING: Phrases = Phrases::new(&[
    "for this|that one|run",
    "this time $",
    "before|after you _ that|this|it $",
    "@habit * that|this _ first $",
    "do not bother * now|today",
    "just this once",
    "keep in mind i",
    ", everything works|@fails",
    "^ if|when * , everything|it|that|this works|@fails",
]);

/// A heading or a lead-in whose list items are all rules.
static LIST_OF_RULES: Phrases =
    Phrases::new(&["rule|rules|constraints|restrictions|conventions|guidelines|non-goals * $"]);

/// A rule is taken back in so many words.
static WITHDRAWAL: Phrases = Phrases::new(&[
    "^ forget|ignore|disregard|scratch that|what|my",
    "^ forget|ignore|disregard|drop|lift|scratch|scrap|relax * rule|earlier|previous|restriction|\
     constraint|requirement|ban",
    "rule|restriction|constraint|freeze|ban * @be lifted|gone|over|dropped|off|void",
    "i am? lifting|withdraw|withdrawing|relaxing",
    "i take that|it? back",
    "changed my mind",
    "^ never mind that|what|my",
    "you|we can|may * after all",
    "you can|may @habit|@change * now $",
    "no longer applies|apply|holds|frozen|off",
]);
/// Leave to do or to skip something. It withdraws a rule only if it speaks of the same thing.
static PERMISSION: Phrases = Phrases::new(&[
    "you|we can|may !not|see|find",
    "you are free|welcome|allowed|cleared to",
    "^ go ahead",
    "^ feel free",
    "^ never mind",
    "^ nevermind|skip|ignore",
    "^ forget about",
    "no need",
    "no longer|more",
    "anymore",
    "do not need|have to",
    "fine|ok|okay|allowed to|now|after|again",
    "@be fine|ok|okay|allowed|unfrozen",
    "fair game",
]);

/// One of the user's rules.
pub struct Rule<'a> {
    pub turn: TurnNo,
    pub sentence: &'a Sentence<'a>,
    pub is_withdrawal: bool,
}

impl Rule<'_> {
    pub fn line(&self) -> String {
        format!("- {}", cited(&clip(self.sentence.text, RULE_WORDS), self.turn))
    }

    /// Whether it is worded for every session rather than for this task.
    pub fn is_lasting(&self) -> bool {
        LASTING.matches(self.sentence)
    }
}

/// The rules in order. A repeat is left out, unless a withdrawal came between.
pub fn find<'a>(speeches: &'a [Speech<'a>]) -> Vec<Rule<'a>> {
    let mut rules: Vec<Rule> = Vec::new();
    let mut seen = HashSet::default();
    for speech in speeches.iter().filter(|speech| speech.is_users()) {
        let earlier = &rules[rules.len().saturating_sub(MEMORY)..];
        let is_listed = |sentence: &Sentence| {
            let heads_list = sentence.is_label() && LIST_OF_RULES.matches(sentence);
            let is_laid_down = lays_down(sentence) && !goal::is_criterion(sentence);
            heads_list || is_laid_down || withdraws(sentence, earlier)
        };
        let listed = with_their_items(speech, is_listed).into_iter().map(|sentence| Rule {
            turn: speech.turn,
            sentence,
            is_withdrawal: withdraws(sentence, earlier),
        });
        for rule in listed.collect::<Vec<_>>() {
            if seen.contains(rule.sentence.text) {
                continue;
            }
            if rule.is_withdrawal {
                seen = HashSet::default();
            }
            seen.insert(rule.sentence.text);
            rules.push(rule);
        }
    }
    rules
}

fn withdraws(sentence: &Sentence, earlier: &[Rule]) -> bool {
    let is_brief = sentence.word_count() <= PERMISSION_WORDS;
    let names_one = || {
        let terms = Terms::of(sentence.text);
        earlier.iter().any(|rule| Terms::of(rule.sentence.text).shared(&terms) > 0)
    };
    !earlier.is_empty()
        && !sentence.is_question()
        && (WITHDRAWAL.matches(sentence) || is_brief && PERMISSION.matches(sentence) && names_one())
}

/// Whether a sentence lays down or withdraws a rule.
pub fn is_rule(sentence: &Sentence) -> bool {
    lays_down(sentence) || WITHDRAWAL.matches(sentence)
}

fn lays_down(sentence: &Sentence) -> bool {
    const TERSE_WORDS: usize = 8;
    static POLITE: Phrases = Phrases::new(&[
        "can|could|would you|we please? not|never|always|stop|avoid|keep|only|quit|refrain|stick",
        "mind not|keeping|sticking|avoiding",
    ]);
    let has = |kind: &Phrases| kind.matches(sentence);
    if sentence.is_question() {
        static ASKS_TO: Phrases = Phrases::new(&["can|could|would you"]);
        return has(&POLITE)
            || has(&SPARES)
            || has(&ASKS_TO) && has(&RECURS)
            || PROHIBITION.opens(sentence);
    }
    let kinds = [&LASTING, &PROHIBITION, &OBLIGATION, &PREFERENCE, &LIMIT, &SPARES, &POLITE];
    let is_worded_so = kinds.into_iter().any(has)
        || has(&SCOPE) && HABIT.opens(sentence)
        || (has(&RECURS) || OCCASION.opens(sentence)) && has(&ORDER)
        || sentence.word_count() <= TERSE_WORDS && TERSE.opens(sentence);
    is_worded_so && !has(&PASSING)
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
        let is_title = heads && (!lays_down(sentence) || LIST_OF_RULES.matches(sentence));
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
            "we dont fix flakes with retries here",
            "I'm not a fan of long names",
            "Sanitise the input whenever you build a query.",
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
            "never fails on my machine",
            "Show me the diff before you fix that.",
            "Add a test for each of the three cases.",
            "remove the section and just keep the link",
        ] {
            assert!(!is_rule(&Sentence::new(remark, 0)), "{remark}");
        }
    }
}
