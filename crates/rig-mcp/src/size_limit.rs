//! Keeps a result from flooding a model's context. What is cut is marked where it was.

use serde_json::{Value, json};

/// Shorter texts are never cut, so that ids, paths and summaries stay whole.
const SHORTEST_CUT: usize = 1024;

/// `value`, made to fit `most_bytes` bytes of JSON. Long texts lose their middles; then long lists do.
pub(crate) fn cut_to_fit(value: Value, most_bytes: usize) -> Value {
    let fits = |value: &Value| value.to_string().len() <= most_bytes;
    if fits(&value) {
        return value;
    }
    let halves = |from: usize| std::iter::successors(Some(from), |most| Some(most / 2));
    let texts =
        halves(most_bytes * 7 / 8).take_while(|&it| it > SHORTEST_CUT).map(|it| (it, usize::MAX));
    let lists = halves(512).take_while(|&it| it > 0).map(|it| (SHORTEST_CUT, it));
    let mut attempts = texts.chain(lists).map(|(bytes, entries)| cut(&value, bytes, entries));
    attempts.find(fits).unwrap_or_else(|| json!("[the result is too large to show]"))
}

fn cut(value: &Value, bytes: usize, entries: usize) -> Value {
    let inner = |value| cut(value, bytes, entries);
    match value {
        Value::String(text) if text.len() > bytes => {
            let head = text.floor_char_boundary(bytes / 2);
            let tail = text.ceil_char_boundary(text.len() - bytes / 2);
            json!(format!("{}[… {} bytes left out …]{}", &text[..head], tail - head, &text[tail..]))
        }
        Value::Array(all) if all.len() > entries => {
            let (head, tail) = (&all[..entries / 2], &all[all.len() - entries.div_ceil(2)..]);
            let gap = json!(format!("[… {} entries left out …]", all.len() - entries));
            head.iter().map(inner).chain([gap]).chain(tail.iter().map(inner)).collect()
        }
        Value::Array(all) => all.iter().map(inner).collect(),
        Value::Object(all) => all.iter().map(|(key, value)| (key.clone(), inner(value))).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_keeps_both_ends_and_says_what_is_missing() {
        let text = format!("start {} end", "é".repeat(50_000));
        let fitted = cut_to_fit(json!({"id": "q-1", "text": text}), 8000);
        let text = fitted["text"].as_str().unwrap();
        assert!(text.starts_with("start") && text.ends_with("end") && text.contains("left out"));
        assert!(fitted["id"] == "q-1" && (4000..=8000).contains(&fitted.to_string().len()));
    }

    #[test]
    fn a_long_list_keeps_both_ends_and_says_what_is_missing() {
        let fitted = cut_to_fit((0..100_000).collect(), 1000);
        let list = fitted.as_array().unwrap();
        assert_eq!((&list[0], list.last().unwrap()), (&json!(0), &json!(99_999)));
        assert_eq!(list[64], "[… 99872 entries left out …]");
    }
}
