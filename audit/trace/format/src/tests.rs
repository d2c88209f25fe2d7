//! Whatever is written reads back the same, and no text makes a parser panic.

use crate::pieces::Header;
use crate::spool::Spooled;
use crate::*;

const TEXTS: [&str; 5] = ["", "k(int, float*)", "a) = b @1", "é \\\" \\\\ -> {[=,", "NULL"];

/// A xorshift generator.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }

    fn maybe<T>(&mut self, value: T) -> Option<T> {
        (self.below(2) == 0).then_some(value)
    }

    fn place(&mut self) -> Place<'static> {
        let name = Name { kind: self.pick(&["device", "stream"]), number: self.bits() as u32 };
        name.at(self.below(3) * 40)
    }

    fn value(&mut self) -> Value<'static> {
        let (bits, size) = (self.bits(), 1 + self.below(8));
        match self.below(10) {
            0 => self.pick(&[Value::Null, Value::Unreadable, Value::Opaque, Value::Unset]),
            1 => Value::Memory(self.pick(&Kind::ALL)),
            2 => Value::Place(self.place()),
            3 => self.pick(&[Value::signed(bits, size), Value::Integer(bits.into())]),
            4 => Value::Float(Float::new(f64::from_bits(bits))),
            5 => Value::Float(Float::of_single(f32::from_bits(bits as u32))),
            6 => {
                Value::Float(Float::new(self.pick(&[-0.0, 1e16, f64::NAN, 1.0 / 0.0, -1.0 / 0.0])))
            }
            7 => Value::Bytes(Bytes { bits: bits >> (64 - 8 * size), size }),
            8 => Value::Text(self.pick(&TEXTS)),
            _ => Value::Word(self.pick(&["cudaMemcpyDefault", "function", "infinity"])),
        }
    }

    fn item(&mut self, depth: usize, tokens: &mut Vec<Token<'static>>) {
        if depth == 0 || self.below(3) != 0 {
            return tokens.push(Token::Value(self.value()));
        }
        let bracket = self.pick(&[Bracket::Struct, Bracket::List]);
        tokens.push(Token::Open(bracket));
        for _ in 0..self.below(4) {
            tokens.extend(self.maybe(Token::Field("x")));
            self.item(depth - 1, tokens);
        }
        tokens.push(Token::Close(bracket));
    }

    fn arguments(&mut self) -> Vec<Token<'static>> {
        let mut tokens = Vec::new();
        for _ in 0..self.below(5) {
            match self.below(3) {
                0 => tokens.push(Token::Field("size")),
                1 => tokens.push(Token::Output("cudaPointer")),
                _ => tokens.extend([
                    Token::Field("mode"),
                    Token::Value(self.value()),
                    Token::Becomes,
                ]),
            }
            self.item(3, &mut tokens);
        }
        tokens
    }

    fn data(&mut self) -> Data<'static> {
        let target = Target { name: self.place().name, address: self.bits(), size: self.bits() };
        let targets = vec![target; 1 + self.below(3)];
        let pointers = Pointers { offsets: self.bits(), order: self.bits() >> 40, targets };
        let seen = match self.below(3) {
            0 => Seen::Unread(self.pick(&Unread::ALL).0),
            _ => Seen::Read { hash: self.bits(), pointers: self.maybe(pointers) },
        };
        let (text, rows) = (self.pick(&TEXTS), self.bits());
        Data {
            direction: self.pick(&[Direction::Input, Direction::Result]),
            memory: self.value(),
            variable: self.maybe(text),
            rows: self.maybe(rows),
            is_after_host_function: self.below(2) == 0,
            size: self.bits(),
            is_unchanged: self.below(2) == 0,
            seen,
        }
    }

    fn line<'a>(&mut self, arguments: &'a str) -> Line<'a> {
        let number = self.bits() as u32;
        let text = format!("\"\\\n\t\u{1b}{}", self.pick(&TEXTS));
        match self.below(6) {
            0 => Line::Data(self.data()),
            1 => Line::Adjoins(Adjoins { end: self.place(), start: self.place() }),
            2 => Line::Site(
                number,
                Site { function: text.clone(), file: text.clone(), line: 7, text, caller: Some(3) },
            ),
            3 => [
                Line::Note(" x"),
                Line::Stopped("y"),
                Line::Program(self.pick(&TEXTS)),
                Line::Marked,
                Line::Output(self.pick(&TEXTS)),
                Line::Declaration(Declaration {
                    is_kernel: number.is_multiple_of(2),
                    name: self.pick(&TEXTS),
                    types: "{8 a@0 u8 }",
                }),
            ][self.below(6)]
            .clone(),
            4 => Line::End(self.pick(&[Ending::Exit(-1), Ending::Signal(6)])),
            _ => {
                let arguments = self.maybe(arguments);
                let known = self.pick(&[Value::Word("cudaSuccess"), Value::Integer(1001)]);
                Line::Call(Call {
                    thread: Thread { process: 1 + number % 2, number },
                    library: self.maybe("cublasSgemm_v2"),
                    function: "cudaMalloc",
                    status: if arguments.is_some() { known } else { Value::Opaque },
                    arguments,
                    site: self.maybe(number),
                })
            }
        }
    }
}

#[test]
fn what_is_written_reads_back() {
    let mut random = Random(1);
    for _ in 0..5000 {
        let (tokens, mut arguments) = (random.arguments(), String::new());
        tokens.iter().for_each(|token| token.write(&mut arguments));
        assert_eq!(Vec::from_iter(Tokens::new(&arguments)), tokens, "{arguments}");

        let line = random.line(&arguments);
        let text = line.to_string();
        assert_eq!(Line::parse(&text), Some(line), "{text}");

        let (number, module) = (random.bits(), random.pick(&TEXTS));
        let spooled = random.pick(&[
            Spooled::Frame { offset: number, module },
            Spooled::Late { call: number, line: &text },
            Spooled::Kernel { symbol: "_Z1kv", name: &text },
            Spooled::Stop(module),
            Spooled::Line(&text),
        ]);
        assert_eq!(Spooled::parse(&spooled.to_string()), Some(spooled));
        let header = Header { hash: random.bits(), size: number };
        assert_eq!(Header::parse(header.to_bytes()), header);
    }
}

#[test]
fn a_damaged_line_ends_in_fewer_tokens_than_it_has_bytes() {
    let mut random = Random(2);
    for _ in 0..5000 {
        let mut arguments = String::new();
        random.arguments().iter().for_each(|token| token.write(&mut arguments));
        let mut letters = Vec::from_iter(random.line(&arguments).to_string().chars());
        let at = random.below(letters.len());
        letters[at] = random.pick(&['"', '\\', '=', '>', '-', '{', ']', 'é', '#', ')']);
        let text = String::from_iter(&letters[..=at.max(random.below(letters.len()))]);
        Line::parse(&text);
        assert!(Tokens::new(&text).take(text.len() + 1).count() <= text.len(), "{text}");
    }
}

#[test]
fn the_table_is_sorted_and_each_known_wait_has_a_claim() {
    assert!(ROWS.is_sorted_by(|a, b| a.function < b.function));
    for row in ROWS {
        let is_known = ![functions::Wait::Never, functions::Wait::Unknown].contains(&row.wait);
        assert_eq!(row.claim.is_some(), is_known, "{}", row.function);
    }
}
