use moorline_episodes::{Moment, Speech};

macro_rules! cases {
    ($($name:ident: $moment:ident => $speech:ident: $($text:literal),+;)+) => {$(
        #[test]
        fn $name() {
            $(assert_eq!(Speech::of($text, Moment::$moment), Speech::$speech, $text);)+
        }
    )+};
}

cases! {
    an_objection_corrects: Finished => Correction:
        "No, keep the old name.", "no - use tabs", "Don’t touch the generated file", "Hmm, wait, that breaks the API",
        "Stop using mocks here", "Revert that, the cache is on purpose", "Actually we need UTC", "不对，要用整数";
    a_reproach_corrects: Finished => Correction:
        "I told you to leave the tests alone", "That's not what I asked for", "You forgot the migration";
    a_rule_corrects: Finished => Correction:
        "Use Decimal instead of float", "We never log tokens in this repo", "Prices are cents, not dollars",
        "Add it to the config instead";
    praise_with_a_but_corrects: Finished => Correction: "Looks good, but keep the retry loop", "Thanks. Never import from tests though";
    a_courtesy_is_no_correction: Finished => Request:
        "No problem. Add a changelog line", "Don't forget to add the docs page", "Stop the dev server and clean up";
    a_new_request_may_have_rules: Finished => Request:
        "Now add a cache. Don't touch the API.", "Great! Next, use Redis instead of the dict",
        "Add an export command. It should be fast.", "The login page crashes on Safari", "How does the cache expire?";
    thanks_and_consent_say_nothing: Finished => Assent: "Thanks!", "yes, go ahead", "No, thanks", "ok", "LGTM", "";
    a_complaint_carries_the_work_on: Finished => Reply: "It still fails on CI", "that didn't work";
    an_answer_carries_the_work_on: Asking => Reply: "No.", "Remove them entirely, the origin ignores them", "Yes, on both ports of the gateway";
    talk_carries_on: Talking => Reply: "The window is sixty samples long";
    a_question_after_talk_is_new: Talking => Request: "Where is the parser?";
    anything_after_a_stop_corrects: Stopped => Correction: "utilise des entiers ici", "Move it to the client";
    going_on_after_a_stop_does_not: Stopped => Assent: "continue", "sorry, go on";
}
