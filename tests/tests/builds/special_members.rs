//! Random classes with any mix of special members, as Rust has them and as g++ judges them.

use fastrand::Rng;

use crate::generator::declarations::Declarations;
use crate::property::seeds;
use crate::scratch::Crate;

const COUNT: usize = 80;

/// Each special member's head, and a body for it.
const MEMBERS: [(&str, &str); 5] = [
    ("@()", "{ n = 7; }"),
    ("@(const @ &)", "{ n = 8; }"),
    ("@(@ &&)", "{ n = 9; }"),
    ("@ &operator=(const @ &)", "{ return *this; }"),
    ("~@()", "{}"),
];

struct Class {
    code: String,
    has_pointer: bool,
    /// Others may hold it or derive from it, and still compile whatever their own members are.
    is_usable: bool,
}

fn class(rng: &mut Rng, earlier: &[Class]) -> Class {
    let (mut base, mut body) = (String::new(), "int n;".to_owned());
    let (mut has_pointer, mut is_usable) = (false, true);
    for (field, is_pointer) in
        [("int *p;", true), ("float x = 0.5f;", false), ("virtual void f() {}", true)]
    {
        if rng.usize(..5) == 0 {
            body += field;
            has_pointer |= is_pointer;
        }
    }
    let usable: Vec<usize> = (0..earlier.len()).filter(|&at| earlier[at].is_usable).collect();
    if let (Some(at), 0..3) = (rng.choice(usable), rng.usize(..6)) {
        match rng.bool() {
            true => base = format!(": C{at}"),
            false => body += &format!("C{at} parts[2];"),
        }
        has_pointer |= earlier[at].has_pointer;
    }
    let mut has_constructor = false;
    for (number, (head, code)) in MEMBERS.iter().enumerate().rev() {
        let is_destructor = head.starts_with('~');
        let definition = match rng.usize(..9) {
            0 => "= default;",
            1 | 2 => code,
            3 if !is_destructor => "= delete;",
            _ if number == 0 && has_constructor && rng.bool() => "= default;",
            _ => {
                is_usable &= number != 0 || !has_constructor;
                continue;
            }
        };
        has_constructor |= head.starts_with("@(");
        is_usable &= number != 0 || definition != "= delete;";
        body += &format!("{head} {definition}");
    }
    let code =
        format!("struct @ {base} {{ {body} }};\n").replace('@', &format!("C{}", earlier.len()));
    Class { code, has_pointer, is_usable }
}

/// Prints for each class whether Rust may copy it, and whether it has a `Default`.
const JUDGE: &str = r#"#include <cstdio>
    #include <type_traits>
    #include "k.cu"
    template <class T> void judge(int number, bool has_pointer) {
        bool is_value = __is_trivially_copyable(T) || !has_pointer;
        is_value &= std::is_trivially_destructible<T>::value;
        printf("C%d %d %d\n", number, is_value, is_value && std::is_default_constructible<T>::value);
    }"#;

/// An inherent constant goes before a trait's, but only where its bound holds.
const PROBE: &str = "struct Is<T>(T); trait No { const COPY: u8 = 0; const DEFAULT: u8 = 0; } impl<T> No for Is<T> {}
    impl<T: Copy> Is<T> { const COPY: u8 = 1; } impl<T: Default> Is<T> { const DEFAULT: u8 = 1; }";

#[test]
fn a_class_is_a_value_and_has_a_default_by_the_rule() {
    for seed in seeds(0..1) {
        let (mut rng, mut classes) = (Rng::with_seed(seed), Vec::new());
        while classes.len() < COUNT {
            classes.push(class(&mut rng, &classes));
        }
        let code: String = classes.iter().map(|class| &*class.code).collect();
        let mut user = Crate::with_source("special_members", &code);
        let left_out =
            Declarations::new(user.source(".flag(\"-w\")").declarations().trim_end_matches("()"))
                .left_out;
        let kept: Vec<usize> =
            (0..COUNT).filter(|n| !left_out.contains(&format!("C{n}"))).collect();
        assert!(kept.len() * 10 > COUNT * 9, "seed {seed}: {left_out:?}");

        let calls: String = kept
            .iter()
            .map(|&n| format!("judge<C{n}>({n}, {});", classes[n].has_pointer))
            .collect();
        user.file("judge.cpp", &format!("{JUDGE}\nint main() {{ {calls} }}"));
        let expected = user.shell("g++ -w -std=c++17 judge.cpp -o judge && ./judge");
        let print = |n: &usize| {
            format!("println!(\"C{n} {{}} {{}}\", Is::<C{n}>::COPY, Is::<C{n}>::DEFAULT);\n")
        };
        let actual =
            user.prints(&format!("{PROBE}{}", kept.iter().map(print).collect::<String>())).run();
        assert!(actual.lines().count() > kept.len());
        for ((cpp, rust), &n) in expected.lines().zip(actual.lines()).zip(&kept) {
            assert_eq!(cpp, rust, "seed {seed}: {}", classes[n].code);
        }
    }
}
