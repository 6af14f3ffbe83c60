//! The grammar of English conclusions: for each kind, the constructions that express it.
//!
//! These only say what a sentence is about. Whether it asserts that is for [`super::cues`].

use crate::handoff::prose::Phrases;

pub static EXCLUDES: Phrases = Phrases::new(&[
    // A negated cause.
    "@failure @do not depend on",
    "so !i|we|you _ _? _? can not be -ing",
    "so there @be no deadlock|leak|race|contention|corruption|drift|skew|regression",
    "^ it @be not that $",
    "@be a non-issue|bust",
    "so no problem|issue there",
    "not|nowhere * to explain|cause|account|matter",
    "too _ to explain|cause|account|matter",
    "so * @do not matter",
    "not come|enter into it",
    "so * @be not -ing anything|them|it|this $",
    "so we are not -ing out|into",
    "not been|be? the|our|your @real? @cause !you|we|i|in|with|from|to|tracker|number",
    "not been|be? the|our|your source|origin of|here",
    "not been|be? the|our|your source|origin|difference|limit $",
    "@be not a|an !big|real|major|serious|new|small|huge _ _? problem|issue|bug|thing \
     here|after? all? $",
    "@be not a real|contributing? factor|suspect|bug|regression|leak|race|deadlock|vulnerability \
     condition|here|either|at? all? $",
    "@be not a|an issue|problem here , _",
    "not be? to|at blame|fault|play",
    "@be|can not be? responsible|implicated|guilty here|either? $",
    "@be not responsible for * @failure|it|this",
    "@be|can not be? involved|related here|either? $",
    "@be|can not be? behind @it|the",
    "@be|can not be? where|why !i|we|you _",
    "@be|can not be? what !i|we|you|it|the|they|this|that|<quoted> _",
    "@be|can not be? the thing|one? -ing @the? _? @failure|it|this",
    "@be|can not be? causing|caused|triggering|contributing|coming|due",
    "@do|can not have? @causes for|to? the|this|these|those|our * @failure $",
    "@do|can not have? cause|caused|trigger|introduce it|this $",
    "@do|can not explain|account !why|how",
    "@cause|@failure @be|@do|can not be|lie|come? in|on|with|from|related|about|because|inside|at",
    "@the @real? @cause @be not the|our|your|a|an|Name",
    "neither * @be the @real? @cause",
    "neither|none * @be to|at blame|fault",
    "turned|turns out not to be|matter",
    "no part|role|bearing in|on|here",
    "plays|played no part|role",
    "nothing to do with",
    "nothing @be? wrong with|in|on the|our|Name !@approach",
    "doing nothing wrong",
    "@failure * @be unrelated|independent",
    "@be unrelated|irrelevant to * @failure|change|changes|this",
    "@be unrelated|irrelevant here|too? $",
    "@be cosmetic|harmless|benign|expected|intentional|noise * , not a|an real? @failure $",
    // "It is not X", where "it" is the cause.
    "^ it @be|can not be? the|our|your !@idiom _ _? _? either|then|itself? $",
    "^ it can not be a|an !@idiom _ _? _? $",
    "^ it @be not a|an !@idiom _ _? , since|because",
    "^ it @be|can not be? Name either|then? $",
    "so|means it|this @be|can not be? a|an|the !@idiom _ _? _? either|then? $",
    "so|means it|this can not be Name $",
    "so|means it|this @be not !@idiom|@function|@sound|-s|-ing|enough|there|used|set|safe|\
     possible|clear|needed|ready|done|available _ either|then? $",
    "^ can not be the|our|your !@idiom _ _? $",
    "^ not the|a|an? _ _? _? ,? either|then $",
    "so ,? not the|a|an|Name _? _? $",
    "^ _ _? _? _? _? @be|can not be? it either|then? $",
    "so * @be not the answer|fix|solution",
    // Striking a suspect off.
    "i|we can stop looking|blaming|suspecting|chasing|worrying",
    "i|we can forget about? the|Name",
    "no longer suspect|suspects",
    "no longer a suspect|candidate",
    "^ scratch the|Name _? _? $",
    "^ _ _? _? _? eliminated|exonerated|disproved|refuted too? $",
    "rules|ruled out !of",
    "@it|which|result|results|test|run also? rules|ruled * out",
    "i|we have|can|am? also|already|now? rule|ruled|ruling !nothing * out",
    "@it|which also? exonerates|clears|acquits the|our? !@failure|@it|cache|way|state|\
     list|up|the _ _? $",
    "@it|which also? eliminates|excludes the|a|an? !need|@failure|duplication|duplicate|the|all|\
     extra|redundant|unnecessary|unused|second \
     _ _? _? $",
    "eliminates|excludes|eliminated|excluded|clears|cleared * as a|the _? @cause",
    "i|we can also|now? eliminate|exclude|discount|dismiss !duplicate|duplication|@it|<quoted>",
    "cross|crosses|crossed|crossing|strike|strikes|scratch * off",
    "take|takes|took * off|out of? the list|table|equation|picture|running",
    "@be|be also|just? a red|dead|false|blind herring|end|positive|alarm|lead|alley|trail",
    "out to be a red|dead|false|bust",
    "^ red|dead|false herring|end|alarm|lead",
    "@be also|now? innocent|blameless|exonerated|eliminated|cleared as|too? $",
    "off the hook",
    "@be also|now? off|out of? the list|table|picture|running",
    "@be also|now? in the clear",
    "so * @be out too|then|as? well? $",
    "@be fine , so * forget|drop|ignore|elsewhere",
    // A theory that fell.
    "puts|put|lays * @idea to bed|rest",
    "@idea @be wrong|dead|out|disproved|disproven|refuted|busted|false|incorrect",
    "@idea @do not hold|survive|fit|stand|pan",
    "@idea falls|fell apart|down|over",
    "disposes|kills|killed|disproves|refutes|sinks|buries|contradicts * @idea",
    "^ so much for",
    "^ there goes * @idea",
    "^ scratch|forget|drop * @idea $",
    "i|we am|are|have? @undid|dropping|dropped * theory|hypothesis",
]);

pub static TRIED_IN_VAIN: Phrases = Phrases::new(&[
    // A remedy with a negated effect.
    "so i|we have|am? @undid",
    "not worth keeping",
    "@be not any faster|better|quicker|smaller",
    "got|gets us|me nowhere",
    "^ -ing _ * @be even? slower|worse",
    "^ no luck|dice|joy|improvement $",
    "^ no change|difference , still|same",
    "did|does not budge",
    "barely|hardly helped|helps|moved|changed|matters",
    "^ -ing _ * @be no better|faster|help|use|good",
    "^ -ing _ * left * unchanged",
    "@do|has|have not help|helped either|at|with|here|and|so|because|since|much|,",
    "@do|has|have not help|helped $",
    "did|does|has not fix|fixed|solve|solved|resolve|stop|cure it|this|anything|the",
    "@do|has not change|changed|improve|move|moved a? anything|things|thing",
    "did not change|improve|move|affect|reduce the * @failure|result|outcome|number|numbers|needle",
    "made|makes|had|has no|zero measurable|noticeable|real|visible? difference|effect|impact|dent",
    "@do not make a|any _? difference|dent",
    "changed|changes|fixed|fixes|did|bought|buys|gained|gains us? nothing",
    "made|makes it|things|matters worse|slower",
    "^ -ing _ * did|does|will not work|matter",
    "^ -ing _ * only|just hides|hid|masks|masked|delays|delayed|moves|moved",
    "^ no change|difference|improvement|effect|luck with|after|from|when",
    "-ing|with|tried * , no change|difference|improvement|effect|luck",
    "!first|previous|last|the|my|that|this _ change|fix|patch was not sufficient|enough",
    "@approach did|does|will|can not work|scale|fly",
    // The same outcome under another condition.
    "^ i? @changed|swapped|tried * ,? and|but got|get|saw|see the same",
    "^ i? @changed|swapped|tried * ,? but it|that|the * still|no",
    "tried * ,? and|but dropped|reverted|abandoned|backed|removed|undid|gave|no|nothing",
    "@fails identically|equally|regardless",
    "@fails * just the same",
    "@fails * either way",
    "tried * ,? but|and * still|same",
    "tried * , * still|same",
    "tried * ,? but|and it|that did not work",
    "i|we have? already tried _",
    "still * @fails|@failure * without|even",
    "still * @fails|@failure * with * disabled|off|removed|bypassed|reverted|pinned|stubbed",
    "^ with|without|even * , * still @fails",
    "^ even with|without|after * still",
    "same|identical * @failure|result|rate * without",
    "same|identical * @failure|result|rate * with * disabled|off|removed|bypassed|reverted",
    "@fails|same|identical * with and|or without",
]);

/// An approach is dropped. It is a verdict only together with a reason.
pub static ABANDONS: Phrases = Phrases::new(&[
    "will|can not work",
    "@be not going to work",
    "@be not an? option|viable|feasible|workable",
    "@be a non-starter|no-go",
    "i|we have|am? @undid",
    "i|we have|am? dropped|dropping|rejected * @approach",
    "i|we have|am? rolled|rolling|backed|backing * back|out",
    "i|we have|am? decided|gave|giving against|up",
    "^ reverted|abandoning|scrapping",
    "^ backing|backed|rolling|rolled * out|back",
    "need|have|let to|me revert|undo",
]);

pub static PROVES: Phrases = Phrases::new(&[
    // A cause, named.
    "root|real|actual|true|underlying @cause here? @be !@vague _",
    "root|real|actual|true|underlying @cause of|for|behind * @be !@vague _",
    "the|our cause|culprit|bottleneck|trigger|offender here? @be !@vague _",
    "the cause|culprit|source of|behind * @failure * @be !@vague _",
    "@be the|our|your @real? cause|culprit|bottleneck|trigger|offender",
    "@be to|at blame|fault",
    "the guilty|offending|breaking _ @be",
    "@be responsible $",
    "@be responsible for the * @failure",
    "blame|fault lies with|in",
    "@be a|the direct? result|consequence|symptom|side of|effect",
    "pins it|this on|down",
    "@be the * all along",
    "@be being? caused|triggered by",
    "@failure @be introduced by|in",
    "@be what @causes|-s|made @object|this|these|those|it",
    "@be what is @causes|making",
    "@it|which causes|caused the|our * @failure",
    "^ _ _? _? _? @be causing the|these|those|this|our * @failure",
    "explains|accounts for? the|all|both|every * @failure $",
    "@cause|@failure|it turned|turns out to be",
    "^ it? turns|turned out ,|that? the|<quoted>|our|it|we",
    "traced|tracked|narrowed|bisected @it|the * to",
    "@failure|it|this all? comes|came|boils|goes|traces down|back to",
    "^ the * @be down to the|a|an|how",
    "^ so it is the|a|an !@idiom _ _? , _ _ _",
    // A discovery, announced. What was found follows.
    "^ mystery solved",
    "^ we have our|the answer|culprit|cause",
    "^ here|this is what is|was happening|going|wrong on|wrong? , _",
    "^ what is|was|went going? wrong|happening|on is",
    "^ the? root cause found|identified|confirmed? , _",
    "^ the? @real @cause ,",
    "^ the? cause|culprit|diagnosis ,",
    "^ i? have? found|identified|got|located the|our @real? cause|culprit $",
    "^ i? have? found|identified|located the @real? @cause $",
    "^ i? have? found it $",
    "^ there it is $",
    "^ bingo|gotcha $",
    "smoking gun",
    "^ @it|there|here is the|our|your @real? bug|problem|cause|leak|race|culprit $",
    // A theory that held.
    "^ confirmed|proven|proved _? _? , _ _ _",
    "^ confirmed $",
    "^ @it confirms|proves|nails|pins|settles _",
    "@cause|@failure|@idea @be? now? confirmed $",
    "@idea @be right|correct $",
    "confirms|confirming|proves the|my|our|your _? _? @cause|@idea|diagnosis",
    "confirmed it|that? , _ _ _",
    "confirmed that? the @real? @cause",
]);

pub static DIAGNOSES: Phrases = Phrases::new(&[
    "^ @the @real? problem|issue|bug|trouble here? @be \
     that|in|with|the|we|i|a|an|our|how|Name|, !progress _",
    "^ @the @real? problem|issue|bug @be -ing",
    "^ @the _? failure|crash|error|leak|regression @be just? in|on|from|the|that \
     !line|same|expected _",
    "^ what @causes _ _? _? @be !not _",
    "@failure happens|occurs when * , because",
    "^ now it makes|is sense|clear , _",
    "^ the reason * @be that|because",
    "^ @the _? _? @failure @arises from|in|inside",
    "^ it all @arises from",
    "^ @the _? _? @failure @be @arises|due from|to",
    "^ @the _? @failure @be just? a|an _ _? issue|problem|bug|mismatch|race $",
    "@failure * @be|comes because",
    "@failure * happens|happened|occurs|occurred * because",
    "!happens|happened|occurs|occurred @fails * because !i|you",
    "@be being? blocked by * , not",
    "i? see|found the @real? problem|issue|bug * , _ _ _",
    "@it|which explains it|why|the|everything * , _",
    "which|that|this is|explains why * @fails|@failure|never|only|twice",
    "^ hence the * @failure",
    "@failure * @be|all? pre-existing|preexisting|pre-exist",
]);

/// Something is found in order. It clears a suspect only if that suspect was being examined.
pub static FINDS_SOUND: Phrases = Phrases::new(&[
    "^ !@subject|@it|everything|all|@check _ _? _? _? _? @be|looks|look also|all|both? @sound \
     too|here? $",
    "^ !@it|everything|all _ _? _? _? checks|check out $",
    "^ !@it|everything|all _ _? _? _? works|behaves|working correctly|fine $",
    "^ no sign|evidence|trace of _",
]);

/// A sentence that opens so denies something, which may be a suspect.
pub static DENIES: Phrases = Phrases::new(&[
    "not the|a|an? !yet|@idiom|quite|sure|much|good|great|bad|@sound|for|in|-ing _ _? _? $",
    "it|this @be not a|an? !a|an|@idiom|yet|there|@sound|clear|enough|-ing|-s|set|found|\
     in _ _? , _",
]);

/// The user sets something aside, which is a rejection if the agent had brought it up.
pub static TURNS_DOWN: Phrases = Phrases::new(&[
    "^ not the|a|an|option|with|Name _? _? _? $",
    "^ no to? !,|problem|worries|idea|luck|change|need|thanks|@failure|@subject _ _? _? $",
    "^ forget|ditch|scrap|scratch|nix|lose about? !that|what|my|it _ _? _? _? $",
    "^ drop|skip the _ _? @approach",
    "let us drop|skip|forget|ditch|scrap",
    "i am against",
    "^ do not use|add|bother|go|mock|stub|switch|introduce|bring|pull",
    "@be out $",
    "^ _ out $",
    "@be way|far|much? too _",
    "@be a no $",
    "@be not a|the _? fix|solution|answer",
    "no on|to the",
    "not worth|happening",
    "not a fan",
]);

/// Something is picked. From the agent it is a verdict only together with a reason.
pub static CHOOSES: Phrases = Phrases::new(&[
    "i|we have? decided|chose|chosen|opted|picked|settled",
    "i|we am|are|will|have? go|going|went|gone|stick|sticking|stuck|stay|staying with|for|on",
    "i|we am|are|will choose|choosing|pick|picking|opt|opting",
    "^ going|sticking|staying|went with",
    "^ chose|choosing|picked|opted|opting|settled|settling|decided _",
    "i|we am|are|will|have? switch|switching|switched to",
    "i|we will use !<quoted> Name",
    "i|we am|are going to use|go a|an|with|Name",
    "i|we will use a|an",
    "i|we have? kept the",
    "i|we will take the * @approach",
    "i|we will use|keep|put|store * ,? instead|rather|over",
    "i|we am|are|have? using|used|keeping|kept|switched|switching|put|putting|storing|stored * ,? \
     instead|rather|over",
    "^ using|keeping|switching * instead|rather",
    "i|we will !check|look|search|read|run|test|grep|use _ * instead|rather of|than",
    "^ _ _? it is $",
    "@be the right|better|safer|simpler choice|option|fit|call|approach|way|tool",
    "the fix was switching|moving|replacing",
]);

/// Words that mark a choice as one, whoever speaks.
pub static DECLARES: Phrases = Phrases::new(&[
    "^ the|design|final? decision is|made? , _",
    "^ decided|settled , _",
    "i|we have? decided|chose|opted * ,? instead|rather|over",
]);

pub static USER_DECIDES: Phrases = Phrases::new(&[
    "^ let us just? go|stick|stay with|for|on|to",
    "^ we will|are use|keep|go|going|stick|sticking|stay|staying|keeping|take !to|a|it _",
    "^ let us just? use|keep|switch !going|this|that|-ing|on",
    "we should just? stick|stay|go with|to",
    "^ go|stick|stay|going with",
    "i|we have? decided|chose|agreed|settled|picked",
    "^ _ _? _? it is $",
    "^ use|keep * instead|rather",
    "^ use|keep * , not|since|because|as",
    "i will take|go * ,? * ,? because|since",
    "^ use|keep * since|because",
    "^ let us !check|see|look|try|wait|stop|run|start * ,? because|since",
    "^ no|nope|nah ,? we should|need|must !not",
]);

/// The user's first words turn down what the agent just did or offered.
pub static REFUSES: Phrases = Phrases::new(&[
    "no|nope|nah ,? please? do not !worry|know|think",
    "no|nope|nah ,? just|please? remove|revert|undo|drop|stop|take|back",
    "no|nope|nah ,? i|we|you should|can|must|are|do not !know|think|have|see|get",
    "no|nope|nah ,? not|no the|a|an|that|Name",
    "can|could? you? remove * again",
    "revert|undo|scrap|ditch @it|the|your",
    "roll|back|take|rip @it|the * back|out",
    "do not go|bother with|down",
    "no !,|problem|worries|idea|luck _ _? , it|they|that|we _ _",
]);

pub static DISLIKES: Phrases = Phrases::new(&[
    "@be not good|acceptable|viable $",
    "@be not an option",
    "@be a bad|terrible|wrong idea|approach",
    "@be a non-starter|no-go|hack|band-aid",
    "@be overkill|unacceptable",
    "@be out of the question",
    "@approach|fix @be wrong",
    "@be not what i|we want|wanted|asked|meant",
    "@be the wrong @approach|place|way|fix|answer|tool|call",
    "@be off the cards",
    "@be not the right @approach|place|way|fix",
    "will not fly|do|cut|scale",
    "will not work for|here|because|with",
    "just|only hide|hides|mask|masks|paper|papers",
    "@be not going to work|fly",
    "@be way? too|to much|complex|complicated|hacky|risky|fragile|invasive|heavy $",
    "i|we do not want|like !you|how|to",
    "we are not -ing a|an|another|to|Name",
    "^ let us not",
    "i|we would rather not",
]);

pub static SUSPECTS: Phrases = Phrases::new(&[
    "i|we suspect",
    "my|one|another|first|next|second _? hypothesis|theory|guess|suspect|suspicion|candidate is|,",
    "likely|probable|possible|plausible @cause",
    "maybe|perhaps|probably|think the|it @real? @cause is",
    "@cause|@failure might|may|could be|come|lie",
    "might|may|could also? be the|a @real? @cause",
    "might|may|could also? be causing|caused|related|due|responsible",
    "^ it might|may|could also? be the|a|an",
    "^ maybe|perhaps it is the|a|an",
    "whether|if * @be the @real? @cause",
    "looks|seems|look|seem suspicious",
    "@be the|a obvious|prime|likely|main? suspect",
]);

pub static LEAVES_OPEN: Phrases = Phrases::new(&[
    "can|could|have|has|@do|@be not yet|fully? been|be? rule|ruled * out",
    "inconclusive",
    "not sure|clear|certain yet? whether|if|why",
    "unclear|unknown whether|if|why",
    "can|could not yet? tell|say whether|if|why|yet",
    "^ i|we have? looked at|into",
    "^ i|we have? investigated|examined|explored",
    "i|we have not yet? looked|checked|investigated|examined",
    "nothing conclusive",
    "no conclusion",
]);

pub static RETRACTS: Phrases = Phrases::new(&[
    "i|we was|were wrong|mistaken",
    "i|we spoke too soon",
    "ruled|dismissed|excluded|cleared * too early|soon|quickly|fast",
    "too quick|hasty|early to",
    "should not have ruled|dismissed|cleared",
    "take that|it|this back",
    "take back",
    "^ scratch that",
    "^ correction ,",
    "reopen|reopening|reopens|retract|retracting !issue|pr",
    "earlier|previous * diagnosis|conclusion|verdict|analysis|test|check * \
     wrong|incorrect|premature|flawed|invalid",
    "back on the table|list",
    "after all $",
]);

pub static REASON: Phrases = Phrases::new(&[
    "because|since|given|require|requires|caused|broke|breaks",
    "so that|we|it|the|there|no|nothing",
    ", as|which|it|they|that|the|a|an|no|we|-s",
    "to avoid|keep|prevent",
]);

/// The agent has seen the cause, if one is being looked for. What it is follows.
pub static REALISES: Phrases = Phrases::new(&[
    "got it $",
    "that is it $",
    "aha|ah-ha $",
    "it is the|a|an !@idiom _ _? , _ _ _ _",
]);
