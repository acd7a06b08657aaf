//! "Did you mean …?"

/// Up to three of the `known` names that `wrong` may be a typo or a part of, likeliest first.
pub fn nearest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let wrong: String = wrong.trim().chars().take(100).collect::<String>().to_lowercase();
    let mut scored: Vec<(f64, &str)> = (known.into_iter())
        .map(|name| {
            let contains = wrong.len() >= 3 && (name.contains(&wrong) || wrong.contains(name));
            let likeness = strsim::normalized_damerau_levenshtein(&wrong, name);
            (if contains { likeness.max(0.6) } else { likeness }, name)
        })
        .filter(|(likeness, _)| *likeness >= 0.5)
        .collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.into_iter().take(3).map(|(_, name)| name).collect()
}
