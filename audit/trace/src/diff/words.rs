//! Takes a line of output apart, and recognises its times and rates.

#[derive(Clone, Copy, PartialEq, Hash, Debug)]
pub enum Word<'a> {
    /// Letters and digits, or one other character.
    Text(&'a str),
    Number(&'a str),
    /// A time or a rate, with its unit.
    Timing,
}

const TIME_UNITS: &str = "s ms us µs μs ns sec secs msec msecs usec usecs nsec second seconds \
                          millisecond milliseconds microsecond microseconds nanosecond nanoseconds";
/// The units of rates that have no `/s`. Each may follow a letter such as `G`.
const RATES: &str = "flops flop fps bps ops iops";
/// With these before `/s`, a number is a velocity.
const DISTANCES: &str = "m km cm mm rad deg";
/// The words that announce a time or a rate.
const LABELS: &str =
    "time runtime walltime elapsed took duration latency throughput speedup timing";
/// How many words before a number may be its label.
const LONGEST_LABEL: usize = 24;
/// What may follow such a word in a label, as in `time spent by the GPU` but not in `time step`.
const LABEL_LINKS: &str = "of for in per to on by is was spent taken used (";

pub fn of(line: &str) -> Vec<Word<'_>> {
    let (tokens, mut words, mut index) = (tokens(line), Vec::new(), 0);
    while let Some(token) = tokens.get(index) {
        index += 1;
        let Word::Number(_) = token else {
            words.push(*token);
            continue;
        };
        let unit = unit_length(&tokens[index..]);
        index += unit;
        words.push(if unit != 0 || is_label(&words) { Word::Timing } else { *token });
    }
    words
}

/// A number's value, and that of one unit in its last digit.
pub fn value(number: &str) -> (f64, f64) {
    if let Some(digits) = number.strip_prefix("0x") {
        return (u128::from_str_radix(digits, 16).map_or(f64::NAN, |it| it as f64), 1.0);
    }
    let (digits, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let unit = 10_f64.powf(exponent.parse().unwrap_or(0.0) - decimals as f64);
    (number.parse().unwrap_or(f64::NAN), unit)
}

pub fn has_decimals(number: &str) -> bool {
    !number.starts_with("0x") && number.contains(['.', 'e', 'E'])
}

fn tokens(line: &str) -> Vec<Word<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next() {
        let (number, letters) = (number_length(rest), run(rest, char::is_alphanumeric));
        let (token, after) =
            rest.split_at(if number != 0 { number } else { letters.max(first.len_utf8()) });
        let is_number = number != 0 || token == "inf";
        tokens.push(if is_number { Word::Number(token) } else { Word::Text(token) });
        rest = after.trim_start();
    }
    tokens
}

/// The length of the number that the text starts with, or 0.
fn number_length(text: &str) -> usize {
    let digits = |from: usize| run(&text[from..], |letter| letter.is_ascii_digit());
    if let Some(hex @ 1..) = text.strip_prefix("0x").map(|it| run(it, |c| c.is_ascii_hexdigit())) {
        return 2 + hex;
    }
    let sign = usize::from(text.starts_with('-'));
    let mut end = sign + digits(sign);
    if end == sign {
        return 0;
    }
    for mark in [".", "e", "e-", "e+", "E", "E-", "E+"] {
        if text[end..].starts_with(mark) && digits(end + mark.len()) != 0 {
            end += mark.len() + digits(end + mark.len());
        }
    }
    end
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|letter| !belongs(letter)).unwrap_or(text.len())
}

/// How many of the tokens after a number are a unit of time or of rate, such as `(ms)` or `GB/s`.
fn unit_length(after: &[Word]) -> usize {
    let start = usize::from(matches!(after, [Word::Text("(" | "["), ..]));
    let is_per = |word: &Word| matches!(word, Word::Text("/" | "per"));
    let length = match &after[start..] {
        // That is the name of the next number.
        [_, Word::Text("="), ..] => return 0,
        [unit, ..] if is_time_unit(unit) || is_rate(unit) => 1,
        [Word::Text(unit), ..] if DISTANCES.split(' ').any(|it| it == *unit) => return 0,
        [per, unit, ..] if is_per(per) && is_time_unit(unit) => 2,
        [Word::Text(_), per, unit, ..] if is_per(per) && is_time_unit(unit) => 3,
        [a, Word::Text(_), per, unit, ..] if is_name(a) && is_per(per) && is_time_unit(unit) => 4,
        _ => return 0,
    };
    start + length
}

/// Whether these words end with a label such as `Total time:` or `GB/s =`.
fn is_label(before: &[Word]) -> bool {
    let ends_label = |word: &Word| !matches!(word, Word::Text(it) if !",;|.".contains(it));
    let before = &before[before.len().saturating_sub(LONGEST_LABEL)..];
    let label = before.rsplit(ends_label).next().unwrap_or_default();
    for (index, word) in label.iter().enumerate() {
        let (earlier, later) = (&label[..index], &label[index + 1..]);
        let is_unit = is_time_unit(word) && is_among(earlier.last(), "/ per in");
        let is_subject = !later.iter().any(is_name) || is_among(later.first(), LABEL_LINKS);
        let is_time = is_label_word(word) && !is_among(earlier.last(), "over at");
        if is_subject && (is_unit || is_time || is_rate(word)) {
            return true;
        }
    }
    false
}

fn is_name(word: &Word) -> bool {
    matches!(word, Word::Text(text) if text.starts_with(char::is_alphabetic))
}

fn is_time_unit(word: &Word) -> bool {
    is_among(Some(word), TIME_UNITS)
}

fn is_among(word: Option<&Word>, list: &str) -> bool {
    matches!(word, Some(Word::Text(text)) if list.split(' ').any(|it| it.eq_ignore_ascii_case(text)))
}

fn is_rate(word: &Word) -> bool {
    let Word::Text(text) = word else { return false };
    let unit = text.strip_prefix(['k', 'K', 'M', 'G', 'T', 'P', 'm', 'g']).unwrap_or(text);
    // `ops` alone is a count.
    *text != "ops" && is_among(Some(&Word::Text(unit)), RATES)
}

/// It may be the last part of a name such as `kernelTime`.
fn is_label_word(word: &Word) -> bool {
    let Word::Text(text) = word else { return false };
    let last_part = &text[text.rfind(char::is_uppercase).unwrap_or(0)..];
    is_among(Some(word), LABELS) || is_among(Some(&Word::Text(last_part)), LABELS)
}

#[test]
fn times_and_rates_are_told_from_other_numbers() {
    for (line, numbers) in [
        ("Average kernel execution time: 0.25 (us)", vec![]),
        ("step 3: loss 10.8 (took 2.5ms, 4100 tok/s)", vec!["3", "10.8"]),
        ("kernel_time=1e-3 error=-2.5E+07", vec!["-2.5E+07"]),
        ("GB/s: 12.5, GFLOPS = 3, inf M elements per second, sum 7", vec!["7"]),
        ("Time step 4, learning rate 0.1, x = 3 s = 4", vec!["4", "0.1", "3", "4"]),
        ("time spent by the GPU: 1.5; time series sum: 3; error(s): 2", vec!["3", "2"]),
        (
            "Mean lifetime: 1, bus stops: 2, 3 m/s, sum over time: 4, kernelTime 5",
            vec!["1", "2", "3", "4"],
        ),
        ("5 ms loss 3.2 at 0x7f00 on an H100.", vec!["3.2", "0x7f00"]),
    ] {
        let found = of(line).into_iter().filter(|word| matches!(word, Word::Number(_)));
        assert!(found.eq(numbers.into_iter().map(Word::Number)), "{:?}", of(line));
    }
    assert_eq!([value("1.25e2"), value("-7")], [(125.0, 1.0), (-7.0, 1.0)]);
}
