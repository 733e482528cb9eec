use proptest::prelude::*;

use super::*;

fn changes(source: &str, slips: &Slips) -> Vec<String> {
    let mutants = of_source(source, slips, usize::MAX, &mut fastrand::Rng::with_seed(1));
    mutants.into_iter().map(|mutant| mutant.change).collect()
}

#[test]
fn each_kind_of_mistake_is_made_and_only_in_code() {
    let source = "#include <map>\nint main() {\nmap<int, vector<int>> m; // a < b\nlong long s = a[0];\n\
                  if (a < b && f(c, d))\nputs(\"x > y\");\nx = s / 2.0;\n}";
    let found = changes(source, &rows::C);
    for expected in [
        "int s = a[0];  (and so throughout)",
        "long long s = 0;",
        "if (a <= b && f(c, d))",
        "if (a < b)",
        "if (f(c, d))",
        "if (0)",
        "x = s / 2;",
        ";",
    ] {
        assert!(found.iter().any(|change| change == expected), "{expected} is not in {found:#?}");
    }
    assert!(
        !found.iter().any(|change| change.contains("map") || change.contains("puts")),
        "{found:#?}"
    );

    let found = changes("x = f(*a) // 2  # a < b\ny = x > 0 or z\nif y: break\n", &rows::PYTHON);
    for expected in [
        "y = z",
        "y = x > 0",
        "if True: break",
        "if y: pass",
        "with the quotient rounded towards zero",
    ] {
        assert!(found.iter().any(|change| change == expected), "{expected} is not in {found:#?}");
    }
    assert!(
        !found.iter().any(|change| change.contains("f(+a)") || change.contains("<= b")),
        "{found:#?}"
    );
}

proptest! {
    #![proptest_config(crate::seeded(300))]
    #[test]
    fn any_source_gives_mutants_that_differ_from_it(source in "(if|or|&&|return|[ a1é.=<>()\\[\\]{};:#'\"\n/*]){0,40}") {
        for slips in [&rows::C, &rows::PYTHON] {
            for mutant in of_source(&source, slips, 50, &mut fastrand::Rng::with_seed(1)) {
                prop_assert_ne!(&mutant.source, &source);
            }
        }
    }
}
