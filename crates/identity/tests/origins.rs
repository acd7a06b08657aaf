//! The ways in which one remote can be spelt.

use moorline_identity::{Identity, Kinship, normalise_origin};

#[test]
fn every_spelling_of_a_remote_is_one_origin() {
    for url in [
        "git@example.com:acme/shop.git",
        "example.com:/acme/shop",
        "https://user:p@ss@Example.COM:8443/acme/shop.git/",
        "ssh://git@example.com:22/acme/shop",
    ] {
        assert_eq!(normalise_origin(url).as_deref(), Some("example.com/acme/shop"), "{url}");
    }
    for path in ["/srv/shop.git", "../shop", r"C:\shop", "file:///srv/shop"] {
        assert_eq!(normalise_origin(path), None, "{path}");
    }
}

/// Each case is two remotes of one history.
macro_rules! remotes {
    ($($name:ident: $one:literal, $other:literal => $kinship:ident;)+) => {$(
        #[test]
        fn $name() {
            let [one, other] = [$one, $other].map(|url| Identity {
                origins: Vec::from_iter(normalise_origin(url)),
                first_commits: vec!["a1".to_owned()],
            });
            assert_eq!([one.kinship(&other), other.kinship(&one)], [Kinship::$kinship; 2]);
        }
    )+};
}

remotes! {
    letter_case: "https://github.com/Acme/Shop.GIT", "git@github.com:acme/shop" => Same;
    ssh_on_the_port_of_https: "ssh://git@ssh.github.com:443/acme/shop", "https://www.github.com/acme/shop" => Same;
    alias_without_a_dot: "git@work:acme/shop", "https://github.com/acme/shop" => Same;
    alias_after_the_host: "git@github.com-work:acme/shop", "https://github.com/acme/shop" => Same;
    alias_before_the_host: "git@work.github.com:acme/shop", "https://github.com/acme/shop" => Same;
    azure_devops: "git@ssh.dev.azure.com:v3/acme/My%20Web/shop", "https://acme@dev.azure.com/acme/My Web/_git/shop" => Same;
    azure_devops_by_its_old_name: "https://acme.visualstudio.com/DefaultCollection/_git/shop", "acme@vs-ssh.visualstudio.com:v3/acme/shop/shop" => Same;
    bitbucket_data_center: "https://git.acme.com/scm/web/shop.git", "ssh://git@git.acme.com:7999/web/shop.git" => Same;
    gerrit: "https://review.acme.com/a/web/shop", "ssh://review.acme.com:29418/web/shop" => Same;
    another_owner: "git@work:me/shop", "https://github.com/acme/shop" => Fork;
    another_forge: "git@gitlab.com:acme/shop", "https://github.com/acme/shop" => Fork;
    another_companys_forge: "git@git.one.example:web/site", "git@git.two.example:web/site" => Fork;
    an_owner_called_a: "https://github.com/a/shop", "https://github.com/shop" => Fork;
}
