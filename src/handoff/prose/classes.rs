//! The classes of words that patterns name with `@`.
//!
//! A class holds words that can stand for each other in a sentence, so a word added here widens
//! every pattern that uses it.

/// The members of a class, separated by `|`.
pub fn members(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix('@')? {
        "be" => "is|was|are|were",
        "do" => "do|does|did",
        "the" => "the|our|your|my|this|that",
        "it" => "it|this|that|these|those|them|they",
        "subject" => "i|we|you|he|she|they|it|that|which|who|there",
        // With these left out, a word that opens a clause and takes an object is a verb.
        "function" => {
            "a|an|the|all|both|half|some|not|no|and|but|so|or|if|when|while|once|since|because|as|\
             in|on|at|of|for|to|from|with|without|by|about|after|before|during|under|over|into|\
             like|than|then|now|also|only|just|even|still|maybe|perhaps|probably|is|was|are|were|\
             has|have|had|can|could|will|would|should|did|got|saw|found|ran|made|took|what|why|how|\
             where|here|yes|yeah|ok|okay|thanks|please|today|yesterday|until|unless|whenever|such"
        }
        "object" => "the|a|an|all|every|each|any|my|our|your|me|them|it|everything|anything",
        "place" => "repo|repository|project|codebase|team|crate|package|service|app|module|house",
        "stative" => {
            "know|think|understand|see|get|have|remember|recall|care|mind|worry|panic|work|seem|\
             match|exist|pass|show|appear|feel|need|believe|expect|mean|follow|recognize|notice"
        }
        "every" => "every|each|any|anything|everything|whatever|everywhere|anywhere",
        "real" => "root|real|actual|true|underlying|main|core|remaining|whole",
        "cause" => {
            "cause|culprit|problem|issue|bug|reason|bottleneck|trigger|explanation|offender|\
             blocker|suspect|factor"
        }
        "causes" => {
            "cause|causes|caused|causing|explain|explains|trigger|triggers|triggered|triggering|\
             break|breaks|broke|breaking|account|accounts|driving|producing|introduced|contribute|\
             contributing|slowing|eating|killing|leaking"
        }
        "failure" => {
            "failure|failures|error|errors|crash|crashes|bug|regression|leak|hang|hangs|deadlock|\
             flake|flakes|flakiness|slowdown|slowness|timeout|timeouts|mismatch|discrepancy|panic|\
             warning|warnings|problem|issue|outage|spike|spikes|rejections|drops|resets|latency|\
             corruption|duplicates|symptom|symptoms|stall|stalls|freeze|segfault|exception|race|\
             growth|drift|delay|lag|gap|oom|breakage|flicker"
        }
        "fails" => {
            "fail|fails|failed|failing|crash|crashes|crashed|crashing|hang|hangs|hung|hanging|\
             broke|breaks|broken|leaks|leaking|panics|deadlocks|segfaults|stalls|freezes|flakes|\
             flaky|errors|throws|dies|reproduces|reproduced|repros|persists|happens|happened|\
             occurs|occurred|slow|missing|wrong|stuck|rejected|dropped"
        }
        "arises" => {
            "come|comes|came|coming|stem|stems|stemmed|originates|originated|arises|arose|results|\
             lives|lies|sits|starts"
        }
        "sound" => {
            "fine|healthy|correct|ok|okay|clean|intact|normal|valid|sound|innocent|flat|stable"
        }
        "undid" => {
            "reverted|reverting|undid|undone|abandoned|abandoning|discarded|discarding|scrapped|\
             scrapping"
        }
        "idea" => "theory|hypothesis|idea|guess|hunch|suspicion|lead|explanation",
        "approach" => "approach|idea|strategy|workaround|option|route|plan|design|solution|attempt",
        // Verbs that ask for a piece of work.
        "change" => {
            "add|implement|fix|build|create|write|rewrite|refactor|remove|delete|rename|move|\
             update|change|convert|migrate|port|upgrade|replace|support|improve|simplify|optimize|\
             optimise|speed|make|set|design|plan|investigate|debug|diagnose|figure|find|review|\
             analyze|analyse|audit|document|release|deploy|split|extract|integrate|generate|edit|\
             modify|clean|resolve|address|translate|compare|research|summarize|summarise|finish|\
             install|configure|track|draft|wire|bump|reduce|cut|extend|expose|enable|disable|swap|\
             switch|profile|prepare|redo|rework|tackle|backfill|automate|harden|trim|shrink|dig"
        }
        "changed" => {
            "added|implemented|fixed|built|created|wrote|rewrote|refactored|removed|deleted|\
             renamed|moved|updated|changed|converted|migrated|ported|upgraded|replaced|improved|\
             simplified|made|split|extracted|switched|wired|bumped|reduced|extended|wrapped|\
             patched|raised|lowered|disabled|enabled|dropped|pinned|documented|introduced"
        }
        // Verbs that say how to work.
        "habit" => {
            "use|keep|run|rerun|ask|tell|check|confirm|test|verify|read|back|commit|push|merge|\
             put|place|name|prefix|format|lint|follow|treat|leave|pin|wrap|show|send|store|\
             mark|sign|tag|touch|work|pass|include|mention|note|record|report|cite|quote|squash|\
             rebase|target|call|go|route|give|let|ping|stop|wait|say|answer|reply|take|start|end|\
             spell|indent|match|preserve|return|save|list|get|do"
        }
        "idiom" => {
            "same|case|first|only|best|right|default|last|end|way|point|time|big|good|problem|\
             whole|full|final|latest|most|one|kind|sort"
        }
        "vague" => {
            "not|still|unknown|unclear|elsewhere|somewhere|something|fixed|now|deeper|gone|solved|\
             resolved|clear|open|closed|reproducible"
        }
        "check" => "test|tests|suite|check|checks|ci|build|lint|linter|typecheck",
        _ => return None,
    })
}
