//! Splits C++ text into tokens.

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Token<'t> {
    /// An identifier or a keyword.
    Word(&'t str),
    /// A number, a character or a string.
    Literal(&'t [u8]),
    /// One byte of punctuation, or the line break that ends a preprocessor directive.
    Mark(u8),
}

/// Yields the tokens of a text, without its comments.
#[derive(Clone)]
pub struct Lexer<'t> {
    rest: &'t [u8],
    is_in_directive: bool,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        Self { rest: text, is_in_directive: false }
    }

    /// The text that it has not yet split.
    pub fn rest(&self) -> &'t [u8] {
        self.rest
    }

    fn take(&mut self, length: usize) -> &'t [u8] {
        let (taken, rest) = self.rest.split_at(length.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Takes all up to and with the first `end` that starts at `from` or later.
    fn take_through(&mut self, from: usize, end: &[u8]) -> &'t [u8] {
        let found = self.rest[from..].windows(end.len()).position(|window| window == end);
        self.take(found.map_or(usize::MAX, |at| from + at + end.len()))
    }

    fn mark(&mut self) -> Token<'t> {
        let byte = self.take(1)[0];
        self.is_in_directive |= byte == b'#';
        Token::Mark(byte)
    }

    fn quoted(&mut self, quote: u8) -> Token<'t> {
        let mut at = 1;
        while let Some(&byte) = self.rest.get(at).filter(|byte| ![quote, b'\n'].contains(byte)) {
            at += if byte == b'\\' { 2 } else { 1 };
        }
        Token::Literal(self.take(at + 1))
    }

    fn word(&mut self) -> Token<'t> {
        let is_number = self.rest[0].is_ascii_digit();
        let continues = |byte: &&u8| is_word(**byte) || is_number && b".'".contains(byte);
        let word = self.take(self.rest.iter().take_while(continues).count());
        if word.ends_with(b"R") && self.rest.starts_with(b"\"") {
            let delimiter = self.rest[1..].split(|byte| *byte == b'(').next().unwrap_or_default();
            return Token::Literal(self.take_through(1, &[b")", delimiter, b"\""].concat()));
        }
        match str::from_utf8(word) {
            Ok(word) if !is_number => Token::Word(word),
            _ => Token::Literal(word),
        }
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

impl<'t> Iterator for Lexer<'t> {
    type Item = Token<'t>;

    fn next(&mut self) -> Option<Token<'t>> {
        loop {
            match self.rest {
                [] => return None,
                [b'\n', ..] if std::mem::take(&mut self.is_in_directive) => {
                    return Some(self.mark());
                }
                [b'\\', b'\r', b'\n', ..] => self.take(3),
                [b'\\', b'\n', ..] => self.take(2),
                [b'/', b'/', ..] => {
                    self.take(self.rest.iter().take_while(|byte| **byte != b'\n').count())
                }
                [b'/', b'*', ..] => self.take_through(2, b"*/"),
                [byte, ..] if byte.is_ascii_whitespace() => self.take(1),
                [quote @ (b'"' | b'\''), ..] => return Some(self.quoted(*quote)),
                [byte, ..] if is_word(*byte) => return Some(self.word()),
                _ => return Some(self.mark()),
            };
        }
    }
}

#[test]
fn braces_in_comments_and_literals_are_no_marks() {
    let text = br#"{ a/*}*/ 1'000 "\"}" '}' R"x()"})x" // }
        }"#;
    let tokens: Vec<Token> = Lexer::new(text).collect();
    assert_eq!(tokens[..3], [Token::Mark(b'{'), Token::Word("a"), Token::Literal(b"1'000")]);
    assert_eq!((tokens.len(), tokens[6]), (7, Token::Mark(b'}')));
}
