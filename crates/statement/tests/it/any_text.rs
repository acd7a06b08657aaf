use moorline_statement::{Change, Role, Statement, declared_names};

const PIECES: &str = "` ``` ( ) , \" ' \\ # // /* */ \"\"\" : -> = * << . - -- / @ 's ’ é 語 ² ٣ 1 2.5 1e999 0x 5k ms v1 \
                      a no not is def f_g F takes arguments half make run true \n \r\n \t \u{feff}";

fn text(random: &mut fastrand::Rng) -> String {
    let pieces: Vec<&str> = PIECES.split(' ').chain([" "; 12]).collect();
    (0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

#[test]
fn any_note_and_change_get_a_short_assessment() {
    let mut random = fastrand::Rng::with_seed(19);
    for _ in 0..3000 {
        let [note, before, added] = std::array::from_fn(|_| text(&mut random));
        let cut = before.floor_char_boundary(random.usize(..=before.len()));
        let after = &format!("{}{added}{}", &before[..cut], &before[cut..]);
        let path = ["a.py", "a.ts", "a.yml"][random.usize(..3)];
        let (role, before) = (Role::Subject, &before);
        let change = Change {
            path,
            is_program: true,
            name: "f_g",
            role,
            before,
            after,
            elsewhere: &note,
            others_before: "",
        };
        let found = Statement::of("", &format!("{note} {before}")).assess(&change);
        assert!(found.excerpt.lines().count() <= 7, "{change:?}");
        assert!(declared_names(after).all(|name| after.contains(name)));
    }
}
