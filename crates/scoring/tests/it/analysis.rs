use std::collections::HashSet;

use moorline_scoring::analysis::{self, Kind, QueryTerm, QueryTerms};

/// The query's terms, each with whether the text holds it.
fn held(text: &str, query: &str) -> Vec<(QueryTerm, bool)> {
    let mut terms = HashSet::new();
    analysis::terms(text, |term, _| {
        terms.insert(term);
    });
    let holds = |term: &QueryTerm| term.forms.iter().any(|form| terms.contains(form));
    QueryTerms::new(query).as_slice().iter().map(|term| (term.clone(), holds(term))).collect()
}

#[test]
fn other_spellings_match_in_full() {
    for (text, query) in [
        ("Deploying the services", "deployed service"),
        ("Café Zürich Straße", "cafe ZURICH strasse"),
        ("cafe\u{301}", "café"),
        ("ＡＢＣ ｶﾞｲﾄﾞ", "abc ガイド"),
        ("parseHTTPResponse", "parse http response"),
        ("getUserName", "get_user_name"),
        ("GitHub", "github"),
        ("see src/billing/cart.py:10", "cart.py"),
        ("https://tracker.example/browse/PROJ-1234.", "PROJ-1234"),
        ("upgrade to v1.22.3", "1.22.3"),
        ("缓存每天凌晨清理", "缓存"),
        ("設定ファイルを更新する", "設定"),
        ("我的猫很好", "猫"),
        ("데이터베이스를 백업한다", "데이터베이스"),
        ("новые серверы", "новый сервер"),
        ("phase: beta needs C++ (draft)", "\"beta AND C++ (draft*"),
        ("to be or not to be", "not to be"),
    ] {
        let held = held(text, query);
        assert!(
            !held.is_empty() && held.iter().all(|(term, held)| *held || term.kind == Kind::Prefix),
            "{query} in {text}"
        );
    }
}

#[test]
fn near_identifiers_are_told_apart() {
    for (text, query) in [
        ("PROJ-12345", "PROJ-1234"),
        ("PROJ-1 and OPS-1234", "PROJ-1234"),
        ("12.3", "1.23"),
        ("get_users", "get_user"),
        ("lib/cart.py", "src/cart.py"),
        ("port 7100", "7200"),
    ] {
        let exact = |text| {
            held(text, query).iter().any(|(term, held)| term.kind == Kind::Identifier && *held)
        };
        assert!(exact(query) && !exact(text), "{query} in {text}");
    }
}

#[test]
fn prose_is_no_identifier() {
    let terms = QueryTerms::new("a long-term plan, e.g. URLs and/or the 3rd of May 2024");
    assert!(terms.as_slice().iter().all(|term| term.kind != Kind::Identifier));
}

#[test]
fn any_text_holds_all_its_own_query_terms() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text = crate::odd_text(&mut rng);
        assert!(held(&text, &text).iter().all(|(_, held)| *held), "{text:?}");
    }
}
