use proptest::prelude::*;
use serde_json::json;

use crate::{codes, compile, messages, seeded, text};

fn hostile() -> impl Strategy<Value = String> {
    let parts = vec![
        "`",
        "```",
        "\n",
        "\r",
        " ",
        "é",
        "🦀",
        "a",
        "<",
        "</doc>",
        "&",
        "\"",
        "{% endmessage %}",
        "{{ v }}",
        "\n\n",
        "~~~",
    ];
    prop::collection::vec(prop::sample::select(parts), 0..24).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_value_closes_its_fence(v in hostile()) {
        let out = text(&[("p.md", "{{ v | fence }}")], json!({"v": v}));
        let fence = out.lines().next().unwrap();
        prop_assert!(fence.len() >= 3 && !v.contains(fence));
        prop_assert_eq!(&out, &format!("{fence}\n{v}\n{fence}"));
    }

    #[test]
    fn no_value_closes_its_xml_or_json(v in hostile()) {
        let out = text(&[("p.md", "{{ v | xml }}")], json!({"v": v}));
        prop_assert!(!out.contains(['<', '>', '"']));
        prop_assert_eq!(&out.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&"), &v);
        prop_assert_eq!(text(&[("p.md", "{{ v | json }}")], json!({"v": v})), json!(v).to_string());
    }

    #[test]
    fn no_value_changes_the_messages(v in hostile()) {
        let set = compile(&[("p.md", "{% message 'system' %}\n{{ v }}\n{% endmessage %}{% message 'user' %}{{ v }}{% endmessage %}")]);
        prop_assert_eq!(messages(&set, &json!({"v": v})).into_iter().map(|m| m.content).collect::<Vec<_>>(), [v.clone(), v]);
    }

    #[test]
    fn limit_never_overruns(v in hostile(), n in 12..60_usize, block: bool) {
        let template = if block { format!("{{% filter limit({n}) %}}{{{{ v }}}}{{% endfilter %}}") } else { format!("{{{{ v | limit({n}) }}}}") };
        let out = text(&[("p.md", &template)], json!({"v": v}));
        prop_assert!(out.chars().count() <= n);
        if v.chars().count() <= n {
            prop_assert_eq!(out, v);
        } else {
            prop_assert!(v.starts_with(out.trim_end().strip_suffix("[truncated]").unwrap()));
        }
    }

    #[test]
    fn patterns_agree_with_the_regex_crate_on_every_path(
        atoms in prop::collection::vec(prop::sample::select(vec!["a", "b+", "é?", ".", "\\b", "^", "$", "(a|-b)*", "\\w{2,3}", "(?i)A", "(?m)", "[^a]", "|", "a.{0,2}", "(?s).{1,3}", "(a|b-){0,2}"]), 1..5),
        parts in prop::array::uniform4("[abé-]{1,3}(\n[ab])?"),
    ) {
        let (pattern, [a, b, c, d]) = (atoms.concat(), parts);
        let regex = regex::Regex::new(&pattern).unwrap();
        let matches = [format!("{a}{b}{d}"), format!("{a}{c}{d}")].map(|path| regex.is_match(&path));
        for (key, holds) in [("require", matches == [true; 2]), ("forbid", matches == [false; 2])] {
            let file = format!("---\ncontract: {{{key}_patterns: ['{pattern}']}}\n---\n{a}{{% if x %}}{b}{{% else %}}{c}{{% endif %}}{d}");
            prop_assert_eq!(codes(&[("p.md", &file)]).is_empty(), holds, "{}", file);
        }
    }
}

fn json_like() -> impl Strategy<Value = String> {
    let scalars = [
        "0",
        "-1.5e+3",
        "01",
        "1.",
        "-",
        "1e",
        "true",
        "nul",
        "null",
        "\"é\"",
        "\"\"",
        "\"\t\"",
        "'a'",
        "",
        "\"a",
        r#""\n\"\\\/\b\f\r\t""#,
        r#""\u00e9\ud83e\udd80""#,
        r#""\ud83e""#,
        r#""\udd80a""#,
        r#""\u+0e9""#,
        r#""\é""#,
    ];
    prop::sample::select(scalars.to_vec()).prop_map(str::to_owned).prop_recursive(2, 6, 2, |inner| {
        let comma = prop::sample::select(vec![",", ",", " ,\r\n", " ", ",,"]);
        (inner.clone(), comma, inner, 0..3).prop_map(|(a, comma, b, form)| match form {
            0 => format!("[{a}]"),
            1 => format!("[{a}{comma}{b}]"),
            _ => format!("{{\"a\": {a}{comma}\"b\":{b}}}"),
        })
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn json_is_read_as_serde_json_reads_it(value in json_like()) {
        let schema = format!("{{\"const\": [{value}]}}");
        let set = compile(&[("p.md", "---\noutput_schema: s.json\n---\nHi"), ("s.json", &schema)]);
        let ours = set.prompts[0].program.output_schema.as_ref().filter(|_| !set.has_errors());
        let read = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok();
        prop_assert_eq!(ours.and_then(|text| read(text)).map(|json| json.to_string().replace(".0", "")), read(&schema).map(|json| json.to_string().replace(".0", "")));
    }
}
