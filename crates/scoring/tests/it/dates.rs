use moorline_scoring::dates::NamedDates;

const DAY: i64 = 86_400_000_000;
/// Noon on 7 July 2023.
const NOON: i64 = 19_545 * DAY + DAY / 2;

#[test]
fn dates_are_read_in_their_usual_forms() {
    for (text, days_after) in [
        ("on 7 July, 2023?", Some(0)),
        ("July 4th 2023", Some(3)),
        ("the 9th of July", Some(-2)),
        ("2023-07-06", Some(1)),
        ("in June", Some(7)),
        ("May 2023", Some(37)),
        ("during 2022", Some(188)),
        ("am 5. Juli 2023", Some(2)),
        ("el 1 de julio de 2023", Some(6)),
        ("在2023年7月3日说了什么", Some(4)),
        ("between 1 March and 6 July", Some(1)),
        ("yesterday", Some(-9)),
        ("two weeks ago", Some(1)),
        ("what may April want on port 8080?", None),
    ] {
        assert_eq!(NamedDates::new(text, NOON + 10 * DAY).days_after(NOON), days_after, "{text}");
    }
}

#[test]
fn no_text_or_time_is_too_odd() {
    let mut rng = fastrand::Rng::with_seed(5);
    let words =
        ["31", "feb", "0", "2024", "99999", "月", "年", "ago", "days", "last", "in", "é", "-"];
    for _ in 0..2000 {
        let text: Vec<&str> =
            (0..rng.usize(..8)).map(|_| words[rng.usize(..words.len())]).collect();
        let dates = NamedDates::new(&text.join(" "), rng.i64(..));
        for time in [i64::MIN, 0, rng.i64(..), i64::MAX] {
            assert!(!dates.is_empty() || dates.days_after(time).is_none());
        }
    }
}
